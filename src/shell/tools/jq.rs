//! `jq`, for plain paths in known JSON. What it makes of an error body is not known: a script that
//! branches on that has looked.

use serde_json::Value;

use super::read_all;
use crate::shell::{Grammar, Process, Status, Text};

pub fn jq(process: &mut Process) -> Status {
    let line = Grammar::new("", "").parse(process.operands());
    let tests = line.has(&["e", "exit-status"]);
    let is_plain =
        line.has_only(&["r", "raw-output", "c", "compact-output", "M", "e", "exit-status"]);
    if !is_plain {
        return process.run_opaque_check();
    }
    let filter = line.operands.first().map_or(".", Text::as_str);
    let Some(input) = read_all(process, line.operands.get(1..).unwrap_or_default()) else {
        return Status::exit(2);
    };
    if input.trim().is_empty() {
        process.print(&Text::default().tainted(input.taint));
        // With `-e`, versions differ on empty input.
        return if tests { Status::ANY } else { Status::SUCCESS }.tainted(input.taint);
    }
    let document = input.known().and_then(|known| serde_json::from_str::<Value>(known).ok());
    let Some(value) = document.as_ref().and_then(|document| follow(document, filter.trim())) else {
        process.print(&Text::unknown().tainted(input.taint));
        return Status::ANY.tainted(input.taint);
    };
    let text = match value {
        Value::String(text) if line.has(&["r", "raw-output"]) => text.clone(),
        value => value.to_string(),
    };
    process.print(&Text::from(text).tainted(input.taint).line());
    process.state.note_test(input.taint);
    Status::from_truth(Some(!tests || !matches!(value, Value::Null | Value::Bool(false))))
        .tainted(input.taint)
}

/// The value at `.a.b[0]`; `None` for any other filter.
fn follow<'v>(document: &'v Value, filter: &str) -> Option<&'v Value> {
    let mut steps = filter.strip_prefix('.')?.split(['.', '[']).filter(|step| !step.is_empty());
    steps.try_fold(document, |value, step| match step.strip_suffix(']') {
        Some(index) => Some(&value[index.parse::<usize>().ok()?]),
        None => crate::shell::syntax::is_name(step).then(|| &value[step]),
    })
}
