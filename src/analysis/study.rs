//! From the runs of one entry point to its facts.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::container::{ContainerView, Leftovers};
use super::inject::SeenCall;
use super::kubelet::Launch;
use super::texts::Texts;
use super::trial::{Survey, Trial, Verdict, Witness, succeeds};
use super::{Broken, Call, Code, Entry, Mistake, NeverFails, Role, Script, Step, public};
use crate::kube::{Contents, Object};
use crate::shell::{
    Environment, Gap, Marks, Programs, Start, State, Text, Unrunnable, base_name, hole,
};
use crate::source::Span;

#[derive(Default)]
pub struct Results<'r> {
    pub scripts: Vec<Script<'r>>,
    /// Functions that nothing calls, each run on its own.
    pub functions: Vec<Script<'r>>,
    /// The scalars that some script has run.
    pub reached: FxHashSet<Span>,
}

impl Results<'_> {
    pub fn gather(parts: Vec<Self>) -> Self {
        let join = |mut all: Self, part: Self| {
            all.scripts.extend(part.scripts);
            all.functions.extend(part.functions);
            all.reached.extend(part.reached);
            all
        };
        parts.into_iter().reduce(join).unwrap_or_default()
    }
}

pub struct Study<'a, 'r> {
    texts: &'a Texts<'r, 'a>,
    programs: Programs,
    pub results: Results<'r>,
}

impl<'a, 'r> Study<'a, 'r> {
    pub fn new(texts: &'a Texts<'r, 'a>) -> Self {
        Self { texts, programs: Programs::default(), results: Results::default() }
    }

    /// An init container adds to `leftovers`.
    pub fn entry(
        &mut self,
        view: &ContainerView<'_, 'r>,
        launch: &Launch,
        leftovers: &mut Rc<Leftovers>,
    ) {
        let Contents { workload, container, .. } = view.contents;
        let mut script = Script::new(
            workload.object,
            Some(Entry { workload, container, kind: launch.kind }),
            launch.span,
        );
        script.unexpanded = launch.unexpanded.clone();
        script.program = launch.args.first().map(|program| public(program)).unwrap_or_default();
        let texts = self.texts;
        self.run(
            script,
            view,
            Start::Command(&launch.args),
            &view.start(),
            &mut |trial, script| {
                let can_fail =
                    script.calls.iter().any(fails_when_refused) && !trial.always_succeeds();
                if script.role().gives_verdict() && !can_fail {
                    script.never_fails = never_fails(trial, script.role(), texts, launch.span);
                }
                let survey = &trial.survey;
                script.bashism = survey
                    .observed
                    .bashism
                    .and_then(|(site, what)| Some((texts.span(Some(site))?, what)));
                script.broken = broken(survey, view, launch, texts)
                    .or_else(|| misplaced(survey, view, texts))
                    .map(Box::new);
                let fullest = survey
                    .endings
                    .iter()
                    .filter(|ending| succeeds(ending))
                    .max_by_key(|ending| ending.files.len());
                if let Some(ending) = fullest.filter(|_| container.is_init) {
                    view.leave(ending, leftovers);
                }
            },
        );
    }

    /// A script that nothing is known to run.
    pub fn unattached(
        &mut self,
        owner: &'r Object,
        span: Span,
        environment: &dyn Environment,
        text: &Text,
    ) {
        self.run(
            Script::new(owner, None, span),
            environment,
            Start::Script(text),
            &State::new(None),
            &mut |_, _| {},
        );
    }

    /// One script that breaks the interpreter must not cost the rest of the report.
    fn run(
        &mut self,
        mut script: Script<'r>,
        environment: &dyn Environment,
        start: Start,
        state: &State,
        finish: &mut dyn FnMut(&mut Trial, &mut Script),
    ) {
        let mut uncalled = Vec::new();
        let work = AssertUnwindSafe(|| {
            let mut trial = Trial::survey(environment, &mut self.programs, start, state.clone());
            describe_calls(&mut trial, &mut script, self.texts);
            finish(&mut trial, &mut script);
            let observed = &trial.survey.observed;
            self.results
                .reached
                .extend(observed.scripts().filter_map(|text| self.texts.scalar_of(text)));
            if trial.limit.is_none() && observed.scripts().any(|text| text.contains("curl")) {
                uncalled.extend(observed.uncalled_functions().cloned());
            }
        });
        script.has_crashed = catch_unwind(work).is_err();
        if let Start::Function(_) = start {
            return self.results.functions.push(script);
        }
        for function in &uncalled {
            self.run(
                Script::new(script.owner, None, script.span),
                environment,
                Start::Function(function),
                state,
                &mut |_, _| {},
            );
        }
        self.results.scripts.push(script);
    }
}

fn describe_calls(trial: &mut Trial, script: &mut Script, texts: &Texts) {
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
}

fn broken(survey: &Survey, view: &ContainerView, launch: &Launch, texts: &Texts) -> Option<Broken> {
    // A script that some working path never starts may belong to a mode that is switched off.
    let is_needed = !survey
        .endings
        .iter()
        .any(|ending| succeeds(ending) && !ending.marks.contains(Marks::BROKEN));
    let is_sure = |why: &Unrunnable| {
        is_needed && (!launch.is_assumed || matches!(why, Unrunnable::Syntax(_)))
    };
    let (site, path, why) = survey.observed.unrunnable.iter().find(|(.., why)| is_sure(why))?;
    let volume_of = |path| view.mount_of(path).map(|(mount, _)| mount.volume["name"].span);
    let volume = volume_of(path);
    let neighbours = view
        .paths()
        .into_iter()
        .filter(|other| volume_of(other) == volume)
        .map(str::to_owned)
        .collect();
    Some(Broken {
        path: public(path),
        why: why.clone(),
        span: texts.span(*site),
        volume,
        neighbours,
    })
}

/// A script that is taken from the image, while one of its name is mounted and left unused.
fn misplaced(survey: &Survey, view: &ContainerView, texts: &Texts) -> Option<Broken> {
    let container = view.contents.container.node;
    let command = || container["command"].strings().chain(container["args"].strings());
    survey.observed.gaps.iter().find_map(|(site, gap)| {
        let Gap::UnseenScript(path) = gap else { return None };
        let mounted =
            view.paths().into_iter().find(|mounted| base_name(mounted) == base_name(path))?;
        let (mount, _) = view.mount_of(mounted)?;
        // Something may copy it into place: the container's command, or a volume's other user.
        let may_be_copied =
            view.mount_of(path).is_some() || command().any(|word| word.contains(mount.path));
        (path.starts_with('/') && !hole::any_in(path) && !may_be_copied).then(|| Broken {
            path: path.clone(),
            why: Unrunnable::MountedElsewhere(mounted.into()),
            span: texts.span(*site),
            volume: Some(mount.volume["name"].span),
            neighbours: Vec::new(),
        })
    })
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
        is_in_loop: seen.is_in_loop,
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

/// A script that may fail on an error reply can fail, whatever it does when nothing connects.
fn fails_when_refused(call: &Call) -> bool {
    call.on_failure.as_ref().is_some_and(|failure| {
        !failure.statuses.contains(&Code::Is(0)) && (failure.looks || !failure.statuses.is_empty())
    })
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
