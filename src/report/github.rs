//! GitHub's workflow commands, which become annotations.

use super::repository::Repository;
use super::{Report, error_text, for_log, plain_text, visible};
use crate::check::{InputError, Reported};
use crate::rules::Severity;

pub fn render(report: &Report, repository: &Repository) -> String {
    let outcome = &report.outcome;
    let errors = outcome.errors.iter().map(|error| input_error(error, repository));
    errors.chain(outcome.findings.iter().map(|finding| annotation(finding, repository))).collect()
}

fn annotation(finding: &Reported, repository: &Repository) -> String {
    let (start, end) = (finding.location.start(), finding.location.end());
    let mut properties = vec![
        ("file", repository.file(&finding.location.file).path),
        ("line", start.line.to_string()),
        ("endLine", end.line.to_string()),
    ];
    // The runner refuses columns on a range of lines.
    if start.line == end.line {
        properties
            .extend([("col", start.column.to_string()), ("endColumn", end.column.to_string())]);
    }
    properties.push(("title", finding.rule.clone()));
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    command(level, &properties, &plain_text(finding))
}

fn input_error(error: &InputError, repository: &Repository) -> String {
    let mut properties = Vec::new();
    if let Some(file) = repository.file_of(error) {
        properties.push(("file", file.path));
        properties.extend(error.position.map(|at| ("line", at.line.to_string())));
    }
    properties.push(("title", "probity could not read its input".to_owned()));
    command("error", &properties, &error_text(error))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let encode = |text: &str| for_log(text).replace('%', "%25").replace('\n', "%0A");
    let properties = properties.iter().map(|(key, value)| {
        format!("{key}={}", encode(&visible(value)).replace(':', "%3A").replace(',', "%2C"))
    });
    format!("::{level} {}::{}\n", properties.collect::<Vec<_>>().join(","), encode(message))
}
