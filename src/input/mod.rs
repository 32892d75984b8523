//! Files, standard input, charts, kustomizations and git, to releases.

mod discover;
pub mod disk;
mod manifest;
mod problem;
mod review;
mod split;
mod store;
pub mod text;

use std::path::PathBuf;
use std::sync::Arc;

pub use problem::InputError;
pub use store::Store;

use crate::kube::{Object, Release};
use crate::source::FileId;
use discover::Found;
use disk::Disk;
use split::Conflicts;

/// Plain files below this size are not worth a second thread.
const SMALL_BYTES: u64 = 256 << 10;

pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    pub previous: &'a [PathBuf],
    pub context: &'a [PathBuf],
    pub namespace: Option<&'a str>,
    pub stdin_name: &'a str,
    pub disk: Disk,
}

/// The objects of one file or one render.
#[derive(Debug)]
pub struct Manifest {
    pub file: FileId,
    pub name: String,
    pub objects: Vec<Object>,
}

/// The makings of one release. Objects are copied into it only while it is judged.
#[derive(Debug, Default)]
pub struct Batch {
    /// With each manifest, which of its objects are under review here.
    members: Vec<(Arc<Manifest>, Vec<bool>)>,
    previous: Option<Vec<Arc<Manifest>>>,
    namespace: Option<String>,
    /// The values that a chart was rendered with.
    pub values: Option<String>,
}

#[derive(Debug, Default)]
pub struct Input {
    pub store: Store,
    pub batches: Vec<Batch>,
    /// Everything under review, once.
    pub manifests: Vec<Arc<Manifest>>,
    pub context: Vec<Arc<Manifest>>,
}

impl Batch {
    pub fn manifests(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        self.members.iter().map(|(manifest, _)| manifest)
    }

    /// The release and its previous state.
    pub fn releases(&self, context: &[Arc<Manifest>]) -> (Release, Option<Release>) {
        let copy = |object: &Object, reviewed| Object { reviewed, ..object.clone() };
        // The context comes first, so that the release's own definition of an object stands.
        let context = || context.iter().flat_map(|file| &file.objects).map(|o| copy(o, false));
        let own =
            self.members.iter().flat_map(|(file, reviewed)| file.objects.iter().zip(reviewed));
        let objects = context().chain(own.map(|(object, &reviewed)| copy(object, reviewed)));
        let release = Release::new(objects.collect(), self.namespace.as_deref());
        let previous = self.previous.as_ref().map(|files| {
            let own = files.iter().flat_map(|file| &file.objects).cloned();
            Release::new(context().chain(own).collect(), Some(release.namespace()))
        });
        (release, previous)
    }
}

/// What is to be loaded. Making it reads no manifest and starts no thread.
pub struct Plan<'a> {
    request: &'a Request<'a>,
    found: Found,
}

impl<'a> Plan<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self { request, found: discover::discover(request.paths, &request.disk) }
    }

    pub fn is_small(&self) -> bool {
        let size = |path: &PathBuf| path.metadata().ok().filter(|m| m.is_file()).map(|m| m.len());
        let files = self.found.files.iter().map(|file| &file.path);
        let all = files.chain(self.request.previous).chain(self.request.context);
        all.map(size).sum::<Option<u64>>().is_some_and(|bytes| bytes < SMALL_BYTES)
    }

    pub fn load(self) -> Input {
        let request = self.request;
        let mut store = Store::default();
        let mut read = |found: Found| {
            store.errors.extend(found.errors);
            let mut manifests = store.read(&found.files, &request.disk, request.stdin_name);
            manifests.retain(|manifest| !manifest.objects.is_empty());
            manifests
        };
        let manifests = read(self.found);
        let previous = read(discover::discover(request.previous, &request.disk));
        let context = read(discover::discover(request.context, &request.disk));
        let releases = Conflicts::among(&manifests, request.namespace).releases();
        let earlier = Conflicts::among(&previous, request.namespace);
        let batches = (releases.iter().zip(review::assign(&manifests, &releases)))
            .filter(|(files, _)| !files.is_empty())
            .map(|(files, reviewed)| {
                let files: Vec<_> = files.iter().map(|&file| manifests[file].clone()).collect();
                Batch {
                    previous: (!request.previous.is_empty()).then(|| earlier.closest_to(&files)),
                    members: files.into_iter().zip(reviewed).collect(),
                    namespace: request.namespace.map(Into::into),
                    values: None,
                }
            })
            .collect();
        Input { store, batches, manifests, context }
    }
}
