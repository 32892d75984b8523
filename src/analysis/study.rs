//! From the runs of one entry point to its facts.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::container::{ContainerView, Leftovers};
use super::inject::SeenCall;
use super::kubelet::Launch;
use super::texts::Texts;
use super::trial::{Trial, Verdict, Witness, succeeds};
use super::{Broken, Call, Code, Entry, Mistake, NeverFails, Role, Script, Step, public};
use crate::kube::Object;
use crate::shell::{
    Environment, Marks, Programs, Start, State, Text, UncalledFunction, Unrunnable,
};
use crate::source::Span;

pub struct Study<'a, 'r> {
    pub texts: &'a Texts<'r, 'a>,
    pub programs: Programs,
    /// The texts that some script has run.
    pub reached: FxHashSet<u32>,
}

impl<'r> Study<'_, 'r> {
    /// Also gives the functions that nothing called. An init container adds to `leftovers`.
    pub fn entry(
        &mut self,
        view: &ContainerView<'_, 'r>,
        launch: &Launch,
        leftovers: &mut Rc<Leftovers>,
    ) -> (Script<'r>, Vec<UncalledFunction>) {
        let contents = view.contents;
        let entry =
            Entry { workload: contents.workload, container: contents.container, kind: launch.kind };
        let mut script = Script::new(contents.workload.object, Some(entry), launch.span);
        script.unexpanded = launch.unexpanded.clone();
        script.program = launch.args.first().map(|program| public(program)).unwrap_or_default();
        let (texts, role) = (self.texts, script.role());
        let mut trial =
            Trial::survey(view, &mut self.programs, Start::Command(&launch.args), view.start());
        let uncalled = conclude(&mut trial, &mut script, texts, &mut self.reached);
        if role != Role::Other && !script.calls.iter().any(fails_when_refused) {
            script.never_fails = never_fails(&mut trial, role, texts, launch.span);
        }

        let survey = &trial.survey;
        script.bashism =
            survey.observed.bashism.and_then(|(site, what)| Some((texts.span(Some(site))?, what)));
        // A script that some working path never starts may belong to a mode that is switched off.
        let is_needed = !survey
            .endings
            .iter()
            .any(|ending| succeeds(ending) && !ending.marks.contains(Marks::BROKEN));
        let is_sure = |why: &Unrunnable| {
            is_needed && (!launch.is_assumed || matches!(why, Unrunnable::Syntax(_)))
        };
        if let Some((site, path, why)) =
            survey.observed.unrunnable.iter().find(|(.., why)| is_sure(why))
        {
            let mount = view.mount_of(path).map(|(mount, _)| mount);
            script.broken = Some(Broken {
                path: public(path),
                why: why.clone(),
                span: texts.span(*site),
                volume: mount.map(|mount| mount.volume["name"].span),
                neighbours: view
                    .paths()
                    .into_iter()
                    .filter(|other| {
                        view.mount_of(other).map(|(other, _)| other.path)
                            == mount.map(|mount| mount.path)
                    })
                    .map(str::to_owned)
                    .collect(),
            });
        }
        if entry.container.is_init
            && let Some(ending) = survey
                .endings
                .iter()
                .filter(|ending| succeeds(ending))
                .max_by_key(|ending| ending.files.len())
        {
            view.leave(ending, leftovers);
        }
        (script, uncalled)
    }

    /// A script or function that nothing is known to run.
    pub fn alone(
        &mut self,
        owner: &'r Object,
        span: Span,
        environment: &dyn Environment,
        start: Start,
        state: State,
    ) -> (Script<'r>, Vec<UncalledFunction>) {
        let mut script = Script::new(owner, None, span);
        let mut trial = Trial::survey(environment, &mut self.programs, start, state);
        let uncalled = conclude(&mut trial, &mut script, self.texts, &mut self.reached);
        (script, uncalled)
    }
}

fn conclude(
    trial: &mut Trial,
    script: &mut Script,
    texts: &Texts,
    reached: &mut FxHashSet<u32>,
) -> Vec<UncalledFunction> {
    let verdicts = trial.verdicts(script.role());
    let (observed, fallback) = (&trial.survey.observed, script.span);
    script.calls = trial
        .survey
        .calls
        .iter()
        .zip(verdicts)
        .map(|(seen, verdict)| call(seen, verdict, texts, fallback))
        .collect();
    script.gaps = observed
        .gaps
        .iter()
        .map(|(site, gap)| (texts.span(*site).unwrap_or(fallback), gap.clone()))
        .collect();
    script.limit = trial.limit;
    script.runs_shell = observed.scripts().next().is_some();
    reached.extend(observed.scripts().filter_map(|text| Some(text.origin_at(0)?.source)));
    let mentions_curl = observed.scripts().any(|text: &Text| text.contains("curl"));
    observed
        .uncalled_functions()
        .filter(|_| mentions_curl && trial.limit.is_none())
        .cloned()
        .collect()
}

fn call(seen: &SeenCall, verdict: Verdict, texts: &Texts, fallback: Span) -> Call {
    let description = &seen.description;
    let statement = texts.span(seen.statement);
    let span = texts.span(seen.name).or(statement).unwrap_or(fallback);
    let steps = |witness: &Witness| {
        let step = |(site, event)| Some(Step { span: texts.span(Some(site))?, event });
        witness.trail.events().into_iter().filter_map(step).collect()
    };
    Call {
        span,
        statement: statement.unwrap_or(span),
        client: description.client,
        action: public(&description.action),
        requests: description.requests.clone(),
        writes: description.writes,
        deletes: description.deletes,
        is_awaited: seen.is_awaited,
        has_unknown_options: description.has_unknown_options,
        time_budget: description.time_budget,
        has_literal_credential: description
            .credential
            .is_some_and(|site| texts.holder(site).is_none_or(|holder| holder.kind != "Secret")),
        written_in: seen.name.and_then(|site| texts.holder(site)).cloned(),
        on_failure: verdict.on_failure,
        is_dropped: verdict
            .ignored
            .as_ref()
            .is_some_and(|witness| witness.marks.contains(Marks::DROPPED)),
        ignored: verdict.ignored.as_ref().map(steps),
        mistaken: verdict.mistaken.map(|witness| Mistake {
            relies_on_status: witness.marks.contains(Marks::RELIED),
            takes_fail_flag: description.heeds_fail_flag
                && statement.is_some_and(|statement| statement.contains(span))
                && texts.is_followed_by_blank(span),
        }),
    }
}

fn fails_when_refused(call: &Call) -> bool {
    let statuses = call.on_failure.as_ref().map(|failure| failure.statuses.as_slice());
    statuses.is_some_and(|statuses| !statuses.is_empty() && !statuses.contains(&Code::Is(0)))
}

fn never_fails(trial: &mut Trial, role: Role, texts: &Texts, fallback: Span) -> Option<NeverFails> {
    let survey = &trial.survey;
    if let Some(word) = survey.observed.unread_word.as_ref().filter(|_| trial.always_succeeds()) {
        return Some(NeverFails::UnreadWords {
            first: texts.span(word.site(0..word.len())).unwrap_or(fallback),
        });
    }
    // In a Job, `|| true` says that the task may fail. A probe has no other purpose than to fail.
    let tasks = survey.tasks.iter().filter(|task| role == Role::Probe || !task.is_dropped);
    let task = tasks
        .rev()
        .max_by_key(|task| task.connects)
        .map(|task| (task.site, Some(task.name.clone()), task.connects));
    let check =
        survey.observed.first_check.filter(|_| role == Role::Probe && trial.always_succeeds());
    let (site, program, connects) = task.or(check.map(|site| (Some(site), None, false)))?;
    let ending = trial.succeeds_in_outage()?;
    Some(NeverFails::HidesFailure {
        task: texts.span(site).unwrap_or(fallback),
        program,
        connects,
        ending: texts.span(ending.last_command),
    })
}
