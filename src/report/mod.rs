//! One file per output format. Each prints a [`Report`], whose text is already safe to show.

pub mod human;
pub mod json;
mod redact;
mod text;

pub use redact::Redactor;
pub use text::{for_log, visible};

use crate::check::{Located, Outcome};
use crate::rules::Severity;

/// An outcome with no secret and no control character left in its messages.
pub struct Report {
    pub outcome: Outcome,
    pub redactor: Redactor,
}

impl Report {
    pub fn new(mut outcome: Outcome) -> Self {
        let redactor = Redactor::new(std::mem::take(&mut outcome.secrets));
        let clean = |text: &mut String| *text = redactor.text(text);
        let clean_place = |place: &mut Located| clean(&mut place.message);
        for finding in &mut outcome.findings {
            clean(&mut finding.message);
            clean(&mut finding.label);
            finding.help = redactor.paragraphs(&finding.help);
            finding.values.iter_mut().for_each(clean);
            finding.related.iter_mut().chain(&mut finding.trace).for_each(clean_place);
        }
        for error in &mut outcome.errors {
            error.message = redactor.paragraphs(&error.message);
        }
        outcome.skipped.iter_mut().chain(&mut outcome.remarks).for_each(clean_place);
        Self { outcome, redactor }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.outcome.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
