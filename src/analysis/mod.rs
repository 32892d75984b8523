//! Joins the shell to Kubernetes: what each script requests, and what it does when that fails.

pub mod api;
mod clients;
mod container;
mod facts;
mod inject;
mod kubelet;
mod request;
mod study;
mod texts;
mod trial;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use facts::*;
pub use request::*;

use self::container::{ContainerView, Nowhere};
use self::study::Study;
use self::texts::Texts;
use crate::kube::{Content, Contents, Object, Release, Workload};
use crate::shell::{Environment, Start, State, UncalledFunction, hole, is_shell};
use crate::source::{Sources, Span};

/// Every entry point under review, then the shell code that none of them reaches.
pub fn analyse<'r>(release: &'r Release, sources: &Sources) -> Vec<Script<'r>> {
    let texts = Texts::new(sources);
    let study = Study { texts: &texts, programs: Default::default(), reached: Default::default() };
    let mut analysis = Analysis { release, study, scripts: Vec::new(), unreached: Vec::new() };
    release.workloads().for_each(|workload| analysis.workload(workload));
    analysis.unreached_scripts();
    let Analysis { mut scripts, mut unreached, .. } = analysis;
    // What a known caller does with a call says more than the call on its own.
    let known: FxHashSet<Span> =
        scripts.iter().flat_map(|script| &script.calls).map(|call| call.statement).collect();
    for function in &mut unreached {
        function.calls.retain(|call| !known.contains(&call.statement));
        function.gaps.clear();
    }
    scripts.extend(unreached.into_iter().filter(|function| !function.calls.is_empty()));
    scripts
}

struct Analysis<'a, 'r> {
    release: &'r Release,
    study: Study<'a, 'r>,
    scripts: Vec<Script<'r>>,
    /// Functions that nothing calls.
    unreached: Vec<Script<'r>>,
}

impl<'r> Analysis<'_, 'r> {
    fn workload(&mut self, workload: Workload<'r>) {
        let mut leftovers = Rc::default();
        for container in workload.containers() {
            let view = ContainerView::new(
                Contents { release: self.release, workload, container },
                self.study.texts,
                Rc::clone(&leftovers),
            );
            for launch in kubelet::launches(&view, self.study.texts) {
                self.add(workload.object, launch.span, &view, view.start(), |study| {
                    study.entry(&view, &launch, &mut leftovers)
                });
            }
        }
    }

    /// One script that breaks the interpreter must not cost the rest of the report.
    fn add(
        &mut self,
        owner: &'r Object,
        span: Span,
        environment: &dyn Environment,
        state: State,
        study: impl FnOnce(&mut Study<'_, 'r>) -> (Script<'r>, Vec<UncalledFunction>),
    ) {
        let studied = catch_unwind(AssertUnwindSafe(|| {
            let (script, uncalled) = study(&mut self.study);
            for function in &uncalled {
                self.unreached.push(
                    self.study
                        .alone(owner, span, environment, Start::Function(function), state.clone())
                        .0,
                );
            }
            script
        }));
        self.scripts.push(
            studied
                .unwrap_or_else(|_| Script { has_crashed: true, ..Script::new(owner, None, span) }),
        );
    }

    /// Shell scripts in ConfigMaps, which the image may well run. Only curl matters in them.
    fn unreached_scripts(&mut self) {
        let mut mounters = None;
        for object in self.release.of_kind("ConfigMap").filter(|object| object.reviewed) {
            for (key, span, content) in object.data() {
                if matches!(content, Content::Written { node, .. } if !node.str().contains("curl"))
                {
                    continue;
                }
                let text = self.study.texts.of(&content);
                let is_reached = text
                    .origin_at(0)
                    .is_none_or(|origin| self.study.reached.contains(&origin.source));
                if is_reached || !is_shell_script(key, &text) {
                    continue;
                }
                let mounters = mounters.get_or_insert_with(|| mounters_by_config_map(self.release));
                let mounter = mounters.get(&(object.namespace.as_str(), object.name.as_str()));
                let view = mounter
                    .map(|&contents| ContainerView::new(contents, self.study.texts, Rc::default()));
                let environment = view.as_ref().map_or(&Nowhere as &dyn Environment, |view| view);
                let state = State::new(&format!("/{}", hole::SOME));
                self.add(object, span, environment, state.clone(), |study| {
                    study.alone(object, span, environment, Start::Script(&text), state)
                });
            }
        }
    }
}

fn is_shell_script(name: &str, text: &str) -> bool {
    match text.trim_start().strip_prefix("#!").and_then(|rest| rest.lines().next()) {
        Some(interpreter) => {
            interpreter.split_whitespace().any(|word| is_shell(word) || word.ends_with("bats"))
        }
        None => [".sh", ".bash", ".bats"].iter().any(|suffix| name.ends_with(suffix)),
    }
}

/// A container that mounts each ConfigMap, whose variables and files its scripts will see.
fn mounters_by_config_map(release: &Release) -> FxHashMap<(&str, &str), Contents<'_>> {
    let mut mounters = FxHashMap::default();
    for workload in release.workloads() {
        for volume in workload.spec["volumes"].items() {
            let mounts = |container: &crate::kube::Container| {
                container.node["volumeMounts"]
                    .items()
                    .iter()
                    .any(|mount| mount["name"] == volume["name"])
            };
            if let Some(name) = volume["configMap"]["name"].as_str()
                && let Some(container) = workload.containers().filter(mounts).last()
            {
                mounters.entry((workload.object.namespace.as_str(), name)).or_insert(Contents {
                    release,
                    workload,
                    container,
                });
            }
        }
    }
    mounters
}
