use std::collections::BTreeSet;

use super::{fixed, line_of, queue, with_queue};
use crate::support::Scratch;

#[test]
fn github_gets_annotations_and_the_whole_report() {
    let scratch = Scratch::new();
    let text =
        scratch.write("a,b:100%.yaml", queue()).run(&["check", ".", "--format", "github"]).stdout;
    let line = line_of(&queue(), "if ! curl");
    let first = format!(
        "::error file=a%2Cb%3A100%25.yaml,line={line},endLine={line},col=12,endColumn=16,title=curl-without-fail::"
    );
    assert!(text.starts_with(&first), "{text}");
    assert_eq!(text.lines().filter(|line| line.starts_with("::error ")).count(), 3);
    assert!(text.contains("%0AHelp: ") && text.ends_with(&scratch.run(&["check", "."]).stdout));
}

#[test]
fn gitlab_gets_one_entry_per_finding_and_per_input_error() {
    let run = with_queue().run(&["check", "./queue.yaml", "missing.yaml", "--format", "gitlab"]);
    let entries = run.json().as_array().unwrap().clone();
    let fingerprints: BTreeSet<_> =
        entries.iter().map(|entry| entry["fingerprint"].as_str().unwrap()).collect();
    assert_eq!((run.code, fingerprints.len()), (2, 4));
    assert_eq!(entries[0]["check_name"], "curl-without-fail");
    assert_eq!(entries[0]["severity"], "critical");
    assert_eq!(entries[0]["location"]["path"], "queue.yaml");
    assert_eq!(entries[0]["location"]["lines"]["begin"], line_of(&queue(), "if ! curl"));
    assert_eq!(entries[3]["severity"], "blocker");
    assert!(run.stderr.contains("missing.yaml"));
}

#[test]
fn junit_fails_what_the_run_fails() {
    let scratch = with_queue();
    scratch.write("clean.yaml", fixed(&queue()));
    let counts = |args: &[&str]| {
        let text = scratch.run(&[&["check", "--format", "junit"], args].concat()).stdout;
        let xml = roxmltree::Document::parse(&text).unwrap();
        [("testcase", "tests"), ("failure", "failures"), ("error", "errors")].map(|(tag, total)| {
            let count = xml.descendants().filter(|node| node.has_tag_name(tag)).count();
            assert_eq!(xml.root_element().attribute(total), Some(&*count.to_string()));
            count
        })
    };
    assert_eq!(counts(&["queue.yaml"]), [3, 3, 0]);
    assert_eq!(counts(&["queue.yaml", "--fail-on", "never"]), [3, 0, 0]);
    assert_eq!(counts(&["clean.yaml"]), [1, 0, 0]);
    assert_eq!(counts(&["missing.yaml"]), [1, 0, 1]);
}
