//! `probity explain`.

use crate::check::{UNUSED_IGNORE, suggest};
use crate::report::severity_name;
use crate::rules;

/// Reports name it like a rule, though it judges the ignores and not the manifests.
const UNUSED_IGNORE_PAGE: &str = "\
# unused-ignore

An ignore silences no finding. Remove it or correct it, so that it cannot hide a later fault.

It is a note, which `rules` in the configuration can turn off or raise.
";

pub fn page(id: &str) -> Result<&'static str, String> {
    let pages = || {
        rules::all().map(|rule| (rule.id, rule.page)).chain([(UNUSED_IGNORE, UNUSED_IGNORE_PAGE)])
    };
    pages().find(|(own, _)| *own == id).map(|(_, page)| page).ok_or_else(|| {
        match suggest::hint(id, pages().map(|(own, _)| own)).as_str() {
            "" => format!("there is no rule `{id}`; `probity explain` lists them"),
            hint => format!("there is no rule `{id}`{hint}"),
        }
    })
}

pub fn list() -> String {
    let width = rules::all().map(|rule| rule.id.len()).max().unwrap_or(0);
    let rows = rules::all().map(|rule| {
        let opt_in = if rule.opt_in { " (opt-in)" } else { "" };
        let severity = severity_name(rule.severity);
        format!("{:width$}  {severity:7}  {}{opt_in}\n", rule.id, rule.summary())
    });
    rows.collect()
}
