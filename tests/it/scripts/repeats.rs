//! A script that is analysed once still gets each of its users' own verdict and own line.

use serde_json::{Value, json};

use super::build::{assert_severities, config_map, pod};
use crate::support::check;

/// The object, rule and line of each finding.
fn findings(documents: &[Value]) -> Vec<(String, String, u64)> {
    let lines: Vec<_> = documents.iter().map(Value::to_string).collect();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let findings = check(&lines.join("\n"), &[]).findings().into_iter();
    let row = |it: Value| (text(&it["object"]["name"]), text(&it["rule"]), it["line"].as_u64());
    findings.map(row).map(|(name, rule, line)| (name, rule, line.unwrap())).collect()
}

fn named(name: &str, mut pod: Value) -> Value {
    pod["metadata"]["name"] = name.into();
    pod
}

fn probing(script: &str, mut container: Value, spec: Value) -> Value {
    container["readinessProbe"] = json!({"exec": {"command": ["sh", "-c", script]}});
    pod(container, spec)
}

/// A container that runs `script`, with the ConfigMap `source` mounted as `/s`.
fn mounting(script: &str, source: Value) -> Value {
    let mounts = json!({"volumeMounts": [{"name": "s", "mountPath": "/s"}]});
    probing(script, mounts, json!({"volumes": [{"name": "s", "configMap": source}]}))
}

#[test]
fn each_copy_is_reported_on_its_own_line() {
    let copy = |name| named(name, probing("curl http://a/x", json!({}), json!({})));
    let found = findings(&[copy("a"), copy("b")]);
    let calls: Vec<_> = found.iter().filter(|(_, rule, _)| rule == "curl-without-fail").collect();
    assert!(matches!(calls[..], [(a, _, 1), (b, _, 2)] if a == "a" && b == "b"), "{found:?}");
}

#[test]
fn equal_texts_in_one_container_keep_their_own_places() {
    let script = "#!/bin/sh\ncurl http://a/x";
    let scripts = config_map(json!({"one.sh": script, "two.sh": script}));
    let user = mounting("sh /s/one.sh && sh /s/two.sh", json!({"name": "scripts"}));
    let found = check(&format!("{scripts}\n{user}"), &[]).findings_of("curl-without-fail");
    let columns: Vec<_> = found.iter().map(|it| it["column"].as_u64().unwrap() as usize).collect();
    assert_eq!(columns, scripts.match_indices("curl").map(|(at, _)| at + 1).collect::<Vec<_>>());
}

#[test]
fn whatever_the_script_reads_of_its_container_decides_its_verdict() {
    let with_flag = |flag| {
        let env = json!({"env": [{"name": "FLAG", "value": flag}]});
        probing("curl $FLAG http://a/x", env, json!({}))
    };
    let with_item = |script, key, path| {
        mounting(script, json!({"name": "scripts", "items": [{"key": key, "path": path}]}))
    };
    let with_mode = |mode| mounting("/s/sound", json!({"name": "scripts", "defaultMode": mode}));
    let in_folder = |folder: &str| {
        let mut pod = mounting("sh ./blind", json!({"name": "scripts"}));
        pod["spec"]["containers"][0]["workingDir"] = folder.into();
        pod
    };
    let each = "for f in /s/*.sh; do sh $f || exit; done; test -e /up";
    let pairs = [
        ("a variable", with_flag("-f"), with_flag("-s")),
        ("a file", with_item("sh /s/x", "sound", "x"), with_item("sh /s/x", "blind", "x")),
        ("a mode", with_mode(0o755), with_mode(0o644)),
        ("the directory", in_folder("/t"), in_folder("/s")),
        ("a listing", with_item(each, "blind", "x"), with_item(each, "blind", "x.sh")),
        (
            "a name on PATH",
            with_item("PATH=/s; x", "blind", "y"),
            with_item("PATH=/s; x", "blind", "x"),
        ),
    ];
    let data = json!({"sound": "curl -f http://a/x", "blind": "curl http://a/x"});
    let scripts: Value = serde_json::from_str(&config_map(data)).unwrap();
    for (what, sound, faulty) in pairs {
        let (sound, faulty) = (named("sound", sound), named("faulty", faulty));
        for [first, second] in [[&sound, &faulty], [&faulty, &sound]] {
            let found = findings(&[scripts.clone(), first.clone(), second.clone()]);
            let blames = |pod| found.iter().any(|(name, ..)| name == pod);
            assert!(blames("faulty") && !blames("sound"), "{what}: {found:?}");
        }
    }
}

#[test]
fn a_probe_and_a_command_with_one_script_are_judged_apart() {
    let script = "curl -f http://a/x; echo done";
    let container = json!({"command": ["sh", "-c", script]});
    let found = findings(&[probing(script, container, json!({}))]);
    assert_eq!(found, [("app".into(), "probe-ignores-error".into(), 1)]);
}

#[test]
fn a_child_script_runs_again_if_a_variable_that_it_uses_differs() {
    let manifest = |child: &str| {
        let scripts = config_map(json!({"child": child, "leaf": "curl $FLAG http://a/x"}));
        let parent = "if is_new; then export FLAG=-f; sh /s/leaf && sh /s/child; \
                      else export FLAG=-s; sh /s/child; fi";
        let mut user = mounting("test -e /up", json!({"name": "scripts"}));
        user["spec"]["containers"][0]["command"] = json!(["sh", "-c", parent]);
        format!("{scripts}\n{user}")
    };
    assert_severities(
        "curl-without-fail",
        manifest,
        &[
            ("", "curl -f http://a/x"),
            ("error", "curl $FLAG http://a/x"),
            ("error", "sh /s/leaf"),
            ("error", "trap 'curl $FLAG http://a/x || exit 1' EXIT"),
        ],
    );
}
