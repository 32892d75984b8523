//! Ignore comments and the annotation.

use super::*;
use crate::support::check;

const COMMENT: &str = "# probity: ignore curl-without-fail -- it is checked later";
const UNUSED: &str = "unused-ignore";
const OTHER: &str = "curl -s http://localhost/other || exit 1";

#[test]
fn a_comment_silences_its_own_line_or_else_the_next() {
    for lines in [[COMMENT, UNCHECKED, OTHER], [":", &format!("{UNCHECKED} {COMMENT}"), OTHER]] {
        let run = check(&script("s", &lines), &[]);
        assert_eq!(
            (places(&run, CURL), places(&run, UNUSED)),
            (vec!["input.yaml:9".into()], vec![])
        );
        assert_eq!(run.json()["summary"]["ignored"], 1);
    }
}

#[test]
fn in_a_quoted_script_a_line_is_a_line_of_the_script() {
    let quoted = format!("\"{COMMENT}\\n{UNCHECKED}\\n{OTHER}\\n\"");
    let findings = check(&script("s", &[]).replace('|', &quoted), &[]).findings();
    let column = "  run.sh: ".len() + quoted.find(OTHER).unwrap() + 1;
    assert_eq!((findings.len(), &findings[0]["column"]), (1, &column.into()));
}

#[test]
fn a_yaml_comment_silences_only_the_rules_that_it_lists() {
    let comment = "# probity: ignore probe-timeout, probe-ignores-error\n          readinessProbe:";
    let run = check(&incident().replace("readinessProbe:", comment), &[]);
    assert_eq!(run.rules(), [CURL, CURL, "rbac-missing", UNUSED]);
}

#[test]
fn an_annotation_covers_the_object_from_its_metadata_or_its_pods() {
    let annotation = "annotations: {probity/ignore: 'probe-ignores-error, rbac-missing -- known'}";
    for (anchor, margin) in
        [("  name: queue\nspec:", "  "), ("      labels: {app: queue}", "      ")]
    {
        let text = incident().replace(anchor, &format!("{margin}{annotation}\n{anchor}"));
        assert_eq!(check(&text, &[]).rules(), [CURL, CURL]);
    }
}

#[test]
fn an_ignore_that_silences_nothing_is_a_note() {
    let text = script("s", &[COMMENT, ":", "# probity: ignore rbac-mising", "# probity: ignore"]);
    let run = check(&text, &[]);
    assert_eq!(
        (run.code, places(&run, UNUSED).join(" ")),
        (0, "input.yaml:7 input.yaml:9 input.yaml:10".into())
    );
    assert!(
        run.findings()[1]["message"].as_str().unwrap().contains("did you mean `rbac-missing`?")
    );
    assert_eq!(check(&text, &["--disable", CURL]).findings().len(), 2);
    assert_eq!(check(&text, &["--disable", UNUSED]).findings().len(), 0);
}
