//! `probity explain`.

use crate::report::severity_name;
use crate::rules::{self, Rule};

pub fn page(id: &str) -> Result<&'static str, String> {
    rules::by_id(id).map(|rule| rule.page).ok_or_else(|| {
        let likeness = |rule: &&Rule| strsim::jaro_winkler(id, rule.id);
        let nearest = rules::all().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        match nearest.filter(|rule| likeness(rule) > 0.8) {
            Some(rule) => format!("there is no rule `{id}`; did you mean `{}`?", rule.id),
            None => format!("there is no rule `{id}`; `probity explain` lists them"),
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
