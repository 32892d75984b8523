//! What the analysis found out. Rules read these and nothing else of it.

use super::Request;
use crate::kube::{Container, Object, Workload};
use crate::source::Span;

/// One thing that a container runs, or a script in a ConfigMap that nothing reaches.
#[derive(Debug)]
pub struct Script<'r> {
    /// The workload, or the ConfigMap of a script that nothing reaches.
    pub owner: &'r Object,
    pub entry: Option<Entry<'r>>,
    /// The probe's or hook's key, the container's `command` key, or the ConfigMap's key.
    pub span: Span,
    /// In the order in which the script first makes them.
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry<'r> {
    pub workload: Workload<'r>,
    pub container: Container<'r>,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryKind {
    ReadinessProbe,
    LivenessProbe,
    StartupProbe,
    PostStart,
    PreStop,
    Command,
}

impl EntryKind {
    pub fn is_probe(self) -> bool {
        matches!(self, Self::ReadinessProbe | Self::LivenessProbe | Self::StartupProbe)
    }

    /// The manifest's key for it.
    pub fn key(self) -> &'static str {
        match self {
            Self::ReadinessProbe => "readinessProbe",
            Self::LivenessProbe => "livenessProbe",
            Self::StartupProbe => "startupProbe",
            Self::PostStart => "postStart",
            Self::PreStop => "preStop",
            Self::Command => "command",
        }
    }
}

/// One place where a client is run.
#[derive(Clone, Debug)]
pub struct Call {
    /// The program's name, where it was written.
    pub span: Span,
    /// Every distinct request made from this place: a function or a loop may make several.
    pub requests: Vec<Request>,
    /// The way from this call's failure to exit status 0, if the script ignores it.
    pub ignored: Option<Vec<Step>>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub span: Span,
}
