//! The JSON report.

use serde_json::{Value, json};

use crate::check::Outcome;

pub fn render(outcome: &Outcome) -> Value {
    let findings = outcome.findings.iter().map(|finding| {
        let (start, end) = (finding.location.start(), finding.location.end());
        let related = finding.related.iter().chain(&finding.trace).map(|place| {
            let at = place.location.start();
            json!({"file": place.location.file.name, "line": at.line, "column": at.column, "message": place.message})
        });
        json!({
            "rule": finding.rule, "severity": finding.severity, "message": finding.message, "help": finding.help,
            "file": finding.location.file.name, "line": start.line, "column": start.column,
            "end_line": end.line, "end_column": end.column, "object": finding.object,
            "fingerprint": finding.fingerprint, "related": related.collect::<Value>(),
        })
    });
    let errors = outcome.errors.iter().map(|error| {
        json!({"file": error.file, "line": error.position.map(|at| at.line), "message": error.message})
    });
    let skipped = outcome.skipped.iter().map(|place| {
        json!({"file": place.location.file.name, "line": place.location.start().line, "reason": place.message})
    });
    json!({
        "version": 1, "findings": findings.collect::<Value>(), "errors": errors.collect::<Value>(),
        "skipped": skipped.collect::<Value>(), "summary": outcome.summary,
    })
}
