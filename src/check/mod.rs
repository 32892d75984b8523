//! The pipeline that both front ends call.

mod fingerprint;
pub mod fix;
mod guard;
mod locate;
mod merge;
mod options;
mod outcome;
mod secrets;
mod suggest;

pub use locate::Locator;
pub use options::Options;
pub use outcome::*;

use rayon::ThreadPool;
use rayon::prelude::*;

use crate::analysis;
use crate::input::disk::Disk;
use crate::input::{Batch, Input, Plan, Request};
use crate::rules::{self, Assumptions, Context, Findings, Place};
use merge::Sighting;

pub fn run(options: &Options) -> Outcome {
    let mut outcome = Outcome::default();
    for (flag, ids) in [("--enable", &options.enable), ("--disable", &options.disable)] {
        for id in ids.iter().filter(|id| rules::by_id(id).is_none()) {
            let hint = suggest::hint(id, rules::all().map(|rule| rule.id));
            outcome.errors.push(InputError::new(flag, format!("there is no rule `{id}`{hint}")));
        }
    }
    let Some((input, pool)) = load(options, &mut outcome) else { return outcome };
    let locator = Locator::new(&input);
    let judge = |batch: &Batch| {
        let (release, previous) = batch.releases(&input.context);
        let scripts = analysis::analyse(&release, &input.store.sources);
        let assumptions = &Assumptions::default();
        let context = Context {
            release: &release,
            previous: previous.as_ref(),
            scripts: &scripts,
            assumptions,
        };
        let mut findings = Findings::default();
        let has = |ids: &[String], id: &str| ids.iter().any(|known| known == id);
        for rule in rules::all() {
            if (!rule.opt_in || has(&options.enable, rule.id)) && !has(&options.disable, rule.id) {
                (rule.check)(&context, &mut findings);
            }
        }
        findings
    };
    let judged: Vec<_> = pool.install(|| {
        input
            .batches
            .par_iter()
            .map(|batch| guard::contain("the analysis", || judge(batch)))
            .collect()
    });
    let mut sightings = Vec::new();
    for (release, findings) in judged.into_iter().enumerate() {
        let findings = findings.unwrap_or_else(|message| {
            outcome.errors.push(InputError::new("probity", message));
            Findings::default()
        });
        outcome.remarks.extend(findings.remarks.into_iter().map(|place| locator.place(place)));
        let skipped = findings.skipped.into_iter();
        outcome
            .skipped
            .extend(skipped.map(|s| locator.place(Place { span: s.span, message: s.reason })));
        sightings.extend(findings.reported.into_iter().map(|finding| Sighting {
            release,
            values: None,
            location: locator.locate(finding.span),
            finding,
        }));
    }
    outcome.findings = merge::merge(sightings, &locator);
    merge::sort_findings(&mut outcome.findings);
    fingerprint::make_unique(&mut outcome.findings);
    merge::sort_and_dedup(&mut outcome.skipped);
    merge::sort_and_dedup(&mut outcome.remarks);
    outcome
}

/// Loads as [`run`] does, and hands each release to `visit` in place of the rules.
pub fn inspect(options: &Options, mut visit: impl FnMut(&Context, &Locator)) -> Outcome {
    let mut outcome = Outcome::default();
    let Some((input, pool)) = load(options, &mut outcome) else { return outcome };
    let locator = Locator::new(&input);
    for batch in &input.batches {
        let (release, previous) = batch.releases(&input.context);
        let scripts = pool.install(|| analysis::analyse(&release, &input.store.sources));
        let assumptions = &Assumptions::default();
        let context = Context {
            release: &release,
            previous: previous.as_ref(),
            scripts: &scripts,
            assumptions,
        };
        visit(&context, &locator);
    }
    outcome
}

fn load(options: &Options, outcome: &mut Outcome) -> Option<(Input, ThreadPool)> {
    let unsaved = options.unsaved.iter();
    let request = Request {
        paths: &options.paths,
        previous: &options.previous,
        context: &options.context,
        namespace: options.namespace.as_deref(),
        stdin_name: options.stdin_name.as_deref().unwrap_or("<stdin>"),
        disk: Disk::new(unsaved.map(|(path, text)| (path.clone(), Some(text.clone().into())))),
    };
    let plan = Plan::new(&request);
    let pool = guard::threads(plan.is_small())
        .map_err(|error| outcome.errors.push(InputError::new("probity", error.to_string())))
        .ok()?;
    let input = pool.install(|| plan.load());
    outcome.errors.extend(input.store.errors.iter().cloned());
    let objects = || input.manifests.iter().flat_map(|manifest| &manifest.objects);
    let locator = Locator::new(&input);
    outcome.secrets = objects().flat_map(secrets::values_of).map(|s| locator.verbatim(s)).collect();
    outcome.summary.files = input.manifests.len();
    outcome.summary.releases = input.batches.len();
    outcome.summary.objects = objects().count();
    if input.manifests.is_empty() && outcome.errors.is_empty() && !options.allow_empty {
        let path = options.paths.first().cloned().unwrap_or_default();
        outcome.errors.push(InputError::about(&path, "no Kubernetes object was found"));
    }
    Some((input, pool))
}
