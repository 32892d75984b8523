use std::sync::Arc;

use super::*;

fn place(file: &Arc<SourceFile>, text: &str) -> Location {
    let start = file.text.find(text).unwrap();
    Location {
        file: file.clone(),
        range: start..start + text.len(),
        is_guess: false,
        rendered: None,
    }
}

fn file(text: &str) -> Arc<SourceFile> {
    Arc::new(SourceFile::new("f", None, text.to_owned()))
}

fn last_line(text: &str) -> String {
    let quote = Redactor::new(Vec::new()).quote(&place(&file(text), text.lines().last().unwrap()));
    quote.before + &quote.focus + &quote.after
}

#[test]
fn credentials_in_code_are_masked() {
    for line in [
        "curl -u admin:hunter2 http://a",
        "curl -su 'admin:a hunter2' http://a",
        "curl --user=admin:hunter2 http://a",
        "curl -uadmin:hunter2 http://a",
        "curl -u admin:\"hunter2\" http://a",
        "curl -u \\\n  admin:hunter2 http://a",
        r#"command: ["curl", "-u", "admin:hunter2"]"#,
        "- -u\n- admin:hunter2",
        "curl https://admin:p@hunter2@db/health",
        "curl -H 'Authorization: Bearer hunter2' http://a",
        "curl -H \"authorization: hunter2\" http://a",
        "curl -H 'X-Api-Key: hunter2' -H 'PRIVATE-TOKEN:hunter2' http://a",
        "curl 'http://a/?x=1&access_token=hunter2&y=2'",
        r#"curl -d "{\"password\": \"hunter2\"}" http://a"#,
        "TOKEN=\"$(curl -u admin:hunter2 http://a)\"",
        "auth='Authorization: Bearer hunter2'",
        "PGPASSWORD=hunter2 psql",
        "export DB_PASS=\"é hunter2\"",
        "PASSWORD=${GIVEN:-hunter2}",
        "echo ${PASSWORD:-hunter2}",
        "kubectl --token hunter2 get pods",
        "wget --http-password=hunter2 http://a",
        "mysql -h db -phunter2",
        "redis-cli -h db -a hunter2 ping",
        "- name: DB_PASSWORD\n  value: hunter2",
        "- {name: API_TOKEN, value: 'hunter2'}",
        "curl https://hooks.slack.com/services/T0/B0/hunter2",
        "echo eyJhbGciOiJI.hunter2hunter2.c2ln",
    ] {
        let shown = last_line(line);
        assert!(!shown.contains("hunter2") && shown.contains(MASK), "{line} shows as {shown}");
    }
}

#[test]
fn references_to_credentials_stay() {
    for line in [
        "curl -H \"Authorization: Bearer $(cat $account/token)\" https://a:8443/x",
        "curl -u \"$USER:$PASSWORD\" -u admin:${PASSWORD} http://a",
        "auth=\"Authorization: Bearer $TOKEN\"",
        "TOKEN=$(cat /var/run/secrets/token)",
        "password: {{ .Values.password }}",
        "automountServiceAccountToken: false",
        "secretName: store-ca",
        "tlsCASecretRef: {name: store-ca}",
        "set -eu; mysql -P3306 -p$PASSWORD",
    ] {
        assert_eq!(last_line(line), line);
    }
}

#[test]
fn sentences_keep_their_words() {
    let redactor = Redactor::new(Vec::new());
    let sentence = "The pod has no token: mount one, or pass --token and a bearer token.";
    assert_eq!(redactor.text(sentence), sentence);
    assert_eq!(
        redactor.text("GET http://a:b@c/?token=abc fails"),
        "GET http://a:***@c/?token=*** fails"
    );
}

#[test]
fn a_secrets_value_is_masked_in_messages_but_names_and_words_are_not() {
    let file = file(
        "metadata:\n  name: rel-postgres\ndata:\n  a: b3Blbi1zZXNhbWU=\n  b: postgres\n  c: error\n",
    );
    let secrets = ["b3Blbi1zZXNhbWU=", "postgres", "error"].map(|value| place(&file, value));
    let redactor = Redactor::new(secrets.to_vec());
    assert_eq!(
        redactor.text("Job rel-postgres ignores an error from http://a/open-sesame?level=error"),
        "Job rel-postgres ignores an error from http://a/***?level=***"
    );
    assert_eq!(redactor.text("GET http://a/open-ses… or /pods/…"), "GET http://a/***… or /pods/…");
}

#[test]
fn a_script_in_a_secret_is_not_quoted() {
    let file = file(
        "stringData:\n  run.sh: |\n    set -e\n    if curl https://a.test/private; then :; fi\n",
    );
    let script = &file.text[file.text.find('|').unwrap()..];
    let redactor = Redactor::new(vec![place(&file, script)]);
    let quote = redactor.quote(&place(&file, "curl"));
    assert_eq!([quote.before, quote.focus, quote.after], ["    ", MASK, ""]);
    assert_eq!(redactor.text("GET https://a.test/private fails"), "GET https://*** fails");
}
