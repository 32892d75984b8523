use std::path::Path;

use super::*;

fn one(text: &str) -> Result<Node, Error> {
    parse(FileId(0), text).remove(0)
}

/// `expected.json` records what kubectl 1.34 made of each file.
#[test]
fn agrees_with_kubectl_on_the_quirks() {
    // libyaml reads these and kubectl does not. They are valid YAML 1.2, so they are let through.
    let read_although_refused = ["escape-slash.yaml", "flow-question-mark.yaml"];
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/yaml-quirks");
    let read = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
    let expected: serde_json::Map<_, _> = serde_json::from_str(&read("expected.json")).unwrap();
    let mut wrong = Vec::new();
    for (name, verdict) in &expected {
        let documents: Result<Vec<_>, _> = parse(FileId(0), &read(name)).into_iter().collect();
        let specs = documents.map(|all| all.iter().map(|node| node["spec"].to_json()).collect());
        let agrees = match (specs, verdict["accepted"] == true) {
            (Ok(specs), true) => verdict["spec_per_object"] == serde_json::Value::Array(specs),
            (Ok(_), false) => read_although_refused.contains(&name.as_str()),
            (Err(_), accepted) => !accepted && !read_although_refused.contains(&name.as_str()),
        };
        if !agrees {
            wrong.push(name);
        }
    }
    assert_eq!(wrong, Vec::<&String>::new());
}

#[test]
fn locates_a_word_in_every_style() {
    for source in [
        "a: x é curl y",
        "a: &n:x curl",
        "a: &n\n  \u{feff}  curl",
        "a: &n\n\u{feff}  curl",
        "a: x\n  y\n\n  curl",
        "a: &n !!str # why\n  'it''s\n\n  curl'",
        "a: \"\\t\\u00e9\\\"\\n\\\n  \\ x\\x20curl\"",
        "a: \"it\\'s \\'curl\"",
        "a: |2+ # note\r\n    x\r\n\r\n  \tcurl\r\n",
        "a: >-\n  x\n  y\n    curl",
        "{\"a\": \"\\ud83d\\ude00\\/\\ncurl\"}",
    ] {
        let root = one(source).unwrap();
        let at = root["a"].str().find("curl").unwrap();
        assert_eq!(&source[root["a"].locate(source, at..at + 4).range()], "curl", "{source}");
    }
}

#[test]
fn omitted_lines_leave_spans_true() {
    let source = "a:\n  big: [\nb: here\n";
    let gap = 3..12;
    let root = build_document(FileId(0), source, &split(source)[0], &[gap]).unwrap();
    assert_eq!(&source[root["b"].span.range()], "here");
}

#[test]
fn an_unclosed_quote_is_reported_where_it_opens() {
    assert_eq!(one("a: 1\nb: \"open\nc: 2\n").unwrap_err().span.start, 8);
}

#[test]
fn limits_are_named() {
    let deep_json = format!("{{\"a\":{}{}}}", "[".repeat(999), "]".repeat(999));
    let chain: String = (1..300).map(|n| format!("x{n}: &x{n} [*x{}]\n", n - 1)).collect();
    for source in ["[".repeat(999), deep_json, format!("x0: &x0 a\n{chain}")] {
        assert!(one(&source).unwrap_err().message.contains("limit of 200 levels"));
    }
    let bomb: String = (1..40).map(|n| format!("x{n}: &x{n} [*x{0}, *x{0}]\n", n - 1)).collect();
    assert!(one(&format!("x0: &x0 a\n{bomb}")).unwrap_err().message.contains("aliases expand"));
}
