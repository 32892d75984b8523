//! `--baseline`.

use super::*;
use crate::support::Scratch;

fn with_baseline(manifest: &str) -> Scratch {
    let scratch = Scratch::new();
    let saved = scratch.write("b/s.yaml", manifest).check(&["."]);
    assert_eq!(saved.code, 1, "{saved:?}");
    scratch.write("baseline.json", saved.stdout);
    scratch
}

const ARGUMENTS: [&str; 3] = [".", "--baseline", "baseline.json"];

#[test]
fn only_new_findings_are_reported_wherever_the_old_ones_move() {
    let scratch = with_baseline(&script("s-7g2hk9t5bm", &[UNCHECKED]));
    let other = "curl -s http://localhost/other || exit 1";
    let run = scratch
        .write("b/s.yaml", script("s-f8c6d4b2kt", &[other, "", UNCHECKED]))
        .check(&ARGUMENTS);
    assert_eq!(places(&run, CURL), ["b/s.yaml:7"]);
    assert_eq!(run.json()["summary"]["baselined"], 1);
}

#[test]
fn a_copy_of_an_accepted_fault_is_new() {
    let scratch = with_baseline(&script("s", &[UNCHECKED]));
    scratch.write("a/s.yaml", script("s", &[":", UNCHECKED]));
    assert_eq!(places(&scratch.check(&ARGUMENTS), CURL), ["a/s.yaml:8"]);
}

#[test]
fn a_baseline_that_cannot_be_used_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("a.yaml", config_map("a", "b"));
    assert_error(&scratch.check(&ARGUMENTS), "baseline.json:", "no such file");
    assert_error(
        &scratch.write("baseline.json", "\n[]").check(&ARGUMENTS),
        "baseline.json:2:",
        "--format json",
    );
    scratch.write("baseline.json", r#"{"version": 2, "findings": []}"#);
    assert_error(&scratch.check(&ARGUMENTS), "baseline.json:", "version 2");
}
