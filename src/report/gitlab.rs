//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::repository::Repository;
use super::text::to_json;
use super::{Report, caveats, error_text};
use crate::rules::Severity;

pub fn render(report: &Report, repository: &Repository) -> String {
    let outcome = &report.outcome;
    let findings = outcome.findings.iter().map(|finding| {
        let severity = match finding.severity {
            Severity::Error => "critical",
            Severity::Warning => "major",
            Severity::Note => "info",
        };
        let description = [vec![finding.message.clone()], caveats(finding)].concat().join(" ");
        json!({
            "description": description,
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": severity,
            "location": location(&repository.file(&finding.location.file).path, finding.location.start().line),
        })
    });
    // Without these, a chart that no longer renders would show as having had its findings fixed.
    let errors = outcome.errors.iter().enumerate().map(|(index, error)| {
        let path = repository.file_of(error).map_or_else(|| ".".to_owned(), |file| file.path);
        json!({
            "description": error_text(error),
            "check_name": "input-error",
            "fingerprint": format!("input-error-{index}-{path}"),
            "severity": "blocker",
            "location": location(&path, error.position.map_or(1, |at| at.line)),
        })
    });
    to_json(&findings.chain(errors).collect::<Value>())
}

fn location(path: &str, line: usize) -> Value {
    json!({"path": path, "lines": {"begin": line}})
}
