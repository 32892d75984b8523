//! The makings of one release.

use std::sync::Arc;

use crate::kube::{Object, Release};
use crate::source::FileId;

/// The objects of one file or one render.
#[derive(Debug)]
pub struct Manifest {
    pub file: FileId,
    /// Its path, which is the same in every state.
    pub name: String,
    pub objects: Vec<Object>,
}

pub type Manifests = Vec<Arc<Manifest>>;

/// What an object is to one release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Reviewed,
    /// It is judged in another release, but rules may look it up.
    Seen,
    /// Nothing under review can depend on it.
    Hidden,
}

/// Objects are copied into a release only while it is judged.
#[derive(Debug, Default)]
pub struct Batch {
    /// With each manifest, the part that each of its objects plays.
    pub(super) members: Vec<(Arc<Manifest>, Vec<Part>)>,
    pub(super) previous: Option<Manifests>,
    pub(super) namespace: Option<String>,
    /// The values that a chart was rendered with, if there was a choice.
    pub values: Option<String>,
}

impl Batch {
    pub fn manifests(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        self.members.iter().map(|(manifest, _)| manifest)
    }

    /// The release and its previous state.
    pub fn releases(&self, context: &[Arc<Manifest>]) -> (Release, Option<Release>) {
        let copy = |object: &Object, reviewed| {
            let mut copy = object.clone();
            copy.reviewed = reviewed;
            copy
        };
        // The context comes first, so that the release's own definition of an object stands.
        let context = || context.iter().flat_map(|file| &file.objects).map(|o| copy(o, false));
        let own = self.members.iter().flat_map(|(file, parts)| file.objects.iter().zip(parts));
        let own = own.filter(|(_, part)| **part != Part::Hidden);
        let mut objects = Vec::with_capacity(context().count() + own.clone().count());
        objects.extend(context().chain(own.map(|(o, &part)| copy(o, part == Part::Reviewed))));
        let release = Release::new(objects, self.namespace.as_deref());
        let previous = self.previous.as_ref().map(|files| {
            let own = files.iter().flat_map(|file| &file.objects).cloned();
            Release::new(context().chain(own).collect(), Some(release.namespace()))
        });
        (release, previous)
    }
}
