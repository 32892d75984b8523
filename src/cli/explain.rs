//! `probity explain`.

use crate::check::suggest;
use crate::report::severity_name;
use crate::rules;

pub fn page(id: &str) -> Result<&'static str, String> {
    rules::by_id(id).map(|rule| rule.page).ok_or_else(|| {
        match suggest::hint(id, rules::all().map(|rule| rule.id)).as_str() {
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
