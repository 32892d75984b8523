//! The pipeline that both front ends call.

mod options;
mod outcome;

pub use options::Options;
pub use outcome::*;

use crate::kube::Release;
use crate::rules::{self, Assumptions, Context, Findings, Place};
use crate::source::{Sources, Span};
use crate::{analysis, input};

pub fn run(options: &Options) -> Outcome {
    let mut outcome = Outcome::default();
    let mut sources = Sources::default();
    let mut load = |paths: &[std::path::PathBuf]| {
        let mut objects = Vec::new();
        for path in paths {
            match input::read(path, &mut sources) {
                Ok(found) => objects.extend(found),
                Err(message) => {
                    let file = path.display().to_string();
                    outcome.errors.push(InputError { file, position: None, message });
                }
            }
        }
        Release::new(objects, options.namespace.as_deref())
    };
    let release = load(&options.paths);
    let previous = (!options.previous.is_empty()).then(|| load(&options.previous));
    let scripts = analysis::analyse(&release, &sources);
    let assumptions = &Assumptions::default();
    let context =
        Context { release: &release, previous: previous.as_ref(), scripts: &scripts, assumptions };
    let mut findings = Findings::default();
    for rule in
        rules::all().filter(|rule| !rule.opt_in || options.enable.iter().any(|id| id == rule.id))
    {
        (rule.check)(&context, &mut findings);
    }
    let locate = |span: Span| Location {
        file: sources.file(span.file).clone(),
        range: span.range(),
        is_guess: false,
        rendered: None,
    };
    let place = |place: Place| Located { location: locate(place.span), message: place.message };
    outcome.remarks = findings.remarks.into_iter().map(place).collect();
    for skipped in findings.skipped {
        outcome.skipped.push(Located { location: locate(skipped.span), message: skipped.reason });
    }
    for finding in findings.reported {
        outcome.findings.push(Reported {
            fingerprint: format!("{}/{}/{}", finding.rule, finding.object.name, finding.key),
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message,
            label: finding.label,
            help: finding.help,
            location: locate(finding.span),
            object: Some(finding.object),
            related: finding.related.into_iter().map(place).collect(),
            trace: finding.trace.into_iter().map(place).collect(),
            fix: None,
            values: Vec::new(),
        });
    }
    outcome
}
