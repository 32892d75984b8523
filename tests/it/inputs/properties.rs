//! Seeded properties: each labelled case, written anew at random, gives the same findings.

use fastrand::Rng;
use serde::Deserialize;

use super::*;
use crate::support::check;

const ROUNDS: usize = 3;

/// Writes YAML with a random style for each string and collection.
struct Writer(Rng);

impl Writer {
    fn value(&mut self, value: &Value, depth: usize) -> String {
        let margin = "  ".repeat(depth);
        let in_flow = depth > 0 && self.0.u8(..6) == 0;
        match value {
            Value::Object(fields) if !fields.is_empty() && !in_flow => {
                let mut fields: Vec<_> = fields.iter().collect();
                self.0.shuffle(&mut fields);
                let entry = |(key, value): (&String, _)| {
                    format!("\n{margin}{key:?}: {}", self.value(value, depth + 1))
                };
                fields.into_iter().map(entry).collect()
            }
            Value::Array(items) if !items.is_empty() && !in_flow => items
                .iter()
                .map(|item| format!("\n{margin}- {}", self.value(item, depth + 1)))
                .collect(),
            Value::String(text) => self.string(text, &margin),
            _ => value.to_string(),
        }
    }

    fn string(&mut self, text: &str, margin: &str) -> String {
        let quoted = Value::from(text).to_string();
        let is_tame = !text.contains(|c: char| c.is_control() && c != '\n');
        let is_trimmed =
            text.trim() == text.strip_suffix('\n').unwrap_or(text) && !text.trim().is_empty();
        match self.0.u8(..4) {
            0 if is_tame && !text.contains('\n') => format!("'{}'", text.replace('\'', "''")),
            1 if is_tame && is_trimmed => {
                let header = if text.ends_with('\n') { "|" } else { "|-" };
                text.lines().fold(header.into(), |block, line| format!("{block}\n{margin}{line}"))
            }
            2 => quoted.replace(" -", &format!(" \\\n{margin}-")),
            _ => quoted,
        }
    }

    fn file(&mut self, documents: &mut [Value]) -> String {
        self.0.shuffle(documents);
        let text: String =
            documents.iter().map(|document| format!("---{}\n", self.value(document, 0))).collect();
        let mut ending = || if self.0.bool() { "\r\n" } else { "\n" };
        text.lines().flat_map(|line| [line, ending()]).collect()
    }
}

/// The documents as kubectl reads them, whose YAML has octal numbers.
fn documents(text: &str) -> Vec<Value> {
    let text = text.replace("ode: 0", "ode: 0o");
    let read = |document| {
        let mut value = yaml_serde::Value::deserialize(document).unwrap();
        value.apply_merge().unwrap();
        serde_json::to_value(value).unwrap()
    };
    yaml_serde::Deserializer::from_str(&text).map(read).filter(Value::is_object).collect()
}

fn spanned(text: &str, finding: &Value) -> String {
    let number = |key: &str| usize::try_from(finding[key].as_u64().unwrap()).unwrap() - 1;
    let line = text.lines().nth(number("line")).unwrap();
    line.chars().take(number("end_column")).skip(number("column")).collect()
}

fn assert_stable(group: &str, seed: u64) {
    let cases = std::fs::read_dir(support::project("testdata/cases").join(group)).unwrap();
    let mut cases: Vec<_> = cases.map(|entry| entry.unwrap().path()).collect();
    cases.sort();
    let (mut writer, mut calls) = (Writer(Rng::with_seed(seed)), 0);
    for case in cases {
        let original = std::fs::read_to_string(case.join("input.yaml")).unwrap();
        let mut documents = documents(&original);
        // Writing an alias out makes several calls of one.
        let has_alias = original.contains(": *") || original.contains("- *");
        let reference = if has_alias { writer.file(&mut documents) } else { original.clone() };
        let expected = fingerprints(&check(&reference, &[]));
        for _ in 0..ROUNDS {
            let text = writer.file(&mut documents);
            let run = check(&text, &[]);
            assert_eq!(fingerprints(&run), expected, "{} as\n{text}", case.display());
            // A script in base64 is reported at its key.
            for finding in run.findings_of(CURL).iter().filter(|_| original.contains("curl")) {
                assert!(spanned(&text, finding).ends_with("curl"), "{finding} in\n{text}");
                calls += 1;
            }
        }
    }
    assert!(calls > 0, "no case in {group} has a call to report");
}

#[test]
fn rewriting_the_ways_of_delivery_changes_no_finding() {
    assert_stable("delivery", 1);
}

#[test]
fn rewriting_the_incidents_and_reports_changes_no_finding() {
    assert_stable("incidents", 2);
    assert_stable("reports", 3);
}
