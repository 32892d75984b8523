//! `.probity.yaml`.

use super::*;
use crate::support::Scratch;

fn configured(settings: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("apps/one/s.yaml", script("one", &[UNCHECKED]))
        .write("apps/two.yaml", script("two", &[UNCHECKED]));
    scratch.write(".probity.yaml", format!("version: 1\n{settings}\n"));
    scratch
}

#[test]
fn a_rule_takes_its_level_from_the_file_and_the_command_line_wins() {
    let run = configured("rules: {curl-without-fail: note}").check(&["apps/one"]);
    assert_eq!((run.code, &run.findings()[0]["severity"]), (0, &"note".into()));
    let scratch = configured("rules: {curl-without-fail: off}");
    assert_eq!(places(&scratch.check(&["."]), CURL), NOTHING);
    assert_eq!(places(&scratch.check(&[".", "--enable", CURL]), CURL).len(), 2);
    assert_error(
        &scratch.check(&[".", "--disable", "rbac-mising"]),
        "--disable:",
        "did you mean `rbac-missing`?",
    );
}

#[test]
fn an_ignore_matches_by_all_of_its_keys() {
    for settings in [
        "ignore: [{object: ConfigMap/o*}]",
        "ignore: [{object: one, namespace: default, rules: [curl-without-fail], reason: known}]",
        "ignore: [{path: apps/one/}]",
        "ignore: [{path: '**/s.yaml'}]",
        "exclude: [apps/one]",
    ] {
        let run = configured(settings).check(&["."]);
        assert_eq!(
            run.findings().iter().map(place).collect::<Vec<_>>(),
            ["apps/two.yaml:7"],
            "{settings}"
        );
    }
}

#[test]
fn an_entry_is_called_unused_only_by_a_run_over_the_whole_project() {
    let scratch = configured("ignore:\n- {object: one, namespace: other}");
    let run = scratch.check(&["."]);
    assert_eq!(
        (places(&run, CURL).len(), places(&run, "unused-ignore")),
        (2, vec![".probity.yaml:3".into()])
    );
    assert_eq!(places(&scratch.check(&["apps/two.yaml"]), "unused-ignore"), NOTHING);
}

#[test]
fn an_external_account_needs_no_binding() {
    let scratch = configured("external-accounts: [default/queue]");
    let run = scratch.write("app.yaml", incident()).check(&["app.yaml"]);
    assert_eq!(run.rules(), [CURL, CURL, "probe-ignores-error"]);
}

#[test]
fn a_mistake_names_its_line_and_what_was_meant() {
    for (settings, words) in [
        ("ignores: []", "did you mean `ignore`?"),
        ("rules: {rbac-mising: off}", "did you mean `rbac-missing`?"),
        ("rules: {rbac-missing: warn}", "did you mean `warning`?"),
        ("ignore: [{rules: [rbac-mising]}]", "did you mean `rbac-missing`?"),
        ("ignore: [{reason: why not}]", "silence everything"),
        ("ignore: [{path: 'a['}]", "glob"),
        ("releases: [{chart: gone}]", "no chart at gone"),
        ("helm: /bin/sh", "unknown key `helm`"),
        ("exclude: a: b", "invalid YAML"),
    ] {
        assert_error(&configured(settings).check(&["."]), ".probity.yaml:2:", words);
    }
    let scratch = configured("");
    assert_error(
        &scratch.write(".probity.yaml", "version: 2\nnew: 1").check(&["."]),
        ".probity.yaml:1:",
        "newer probity",
    );
    assert_error(
        &scratch.write(".probity.yaml", "").check(&["."]),
        ".probity.yaml:1:",
        "`version: 1`",
    );
    assert_error(&scratch.check(&[".", "--config", "gone.yaml"]), "gone.yaml:", "no such file");
}

#[test]
fn the_examples_in_the_manual_work() {
    let example = |page: &str| {
        let text = support::read(page);
        text.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap().to_owned()
    };
    let scratch = Scratch::new();
    scratch.write(".probity.yaml", example("docs/configuration.md"));
    scratch.write("policy/probes.yaml", example("docs/custom-rules.md"));
    scratch.write("charts/shop/Chart.yaml", "name: shop");
    scratch
        .write("a.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {}}");
    assert_eq!(places(&scratch.check(&["a.yaml"]), "single-replica"), ["a.yaml:1"]);
}
