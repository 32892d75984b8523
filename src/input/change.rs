//! What a change in git means for plain files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::discover::{PlainFile, has_manifest_extension};
use super::disk::{self, Disk};
use super::git::History;
use super::render::{Kustomization, chart, kustomize};
use super::store::Trust;
use super::{Manifest, Manifests, Request, Store};
use crate::source::SourceFile;

/// The files that differ, in both states. The others have not been read.
pub struct Change {
    pub now: Manifests,
    pub before: Manifests,
    pub unchanged: Vec<PlainFile>,
    /// Whether any of it concerns Kubernetes.
    pub matters: bool,
}

impl Change {
    pub fn read(
        files: Vec<PlainFile>,
        history: &History,
        request: &Request,
        store: &mut Store,
    ) -> Self {
        let before = &history.before;
        let (mut changed, unchanged): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| before.replaces(&file.path));
        let paths = changed.iter().map(|file| file.path.clone()).chain(deleted(before, request));
        let (names, texts): (Vec<_>, Vec<_>) = paths
            .filter_map(|path| {
                let (name, text) = (disk::display(&path), before.read_text(&path).ok()?);
                let source = SourceFile::new(format!("{}:{name}", history.revision), None, text);
                Some((name, (source, Trust::Historic)))
            })
            .unzip();
        let old = store.parse(texts).into_iter().zip(names);
        let old: Manifests = (old.filter(|(manifest, _)| !manifest.objects.is_empty()))
            .map(|(manifest, name)| Arc::new(Manifest { name, ..manifest }))
            .collect();
        // A file that was named and has been deleted is part of the change.
        changed.retain(|file| request.disk.is_file(&file.path));
        let errors = store.errors.len();
        let now = store.read(&changed, request);
        let matters = !now.is_empty() || !old.is_empty() || store.errors.len() > errors;
        Self { now, before: old, unchanged, matters }
    }

    /// The names of the files that differ; `None` if one has gone, which may concern any release.
    pub fn touched(&self) -> Option<FxHashSet<String>> {
        let names: FxHashSet<_> = self.now.iter().map(|file| file.name.clone()).collect();
        self.before.iter().all(|old| names.contains(&old.name)).then_some(names)
    }
}

/// The plain files that a walk would have found before.
fn deleted(before: &Disk, request: &Request) -> Vec<PathBuf> {
    let mut deleted = Vec::new();
    for folder in request.paths.iter().filter(|path| path.is_dir()) {
        let root = disk::real(folder);
        let gone = before.replaced_under(folder).filter(|path| {
            has_manifest_extension(path)
                && !request.disk.is_file(path)
                && !request.excluded.matches(path)
                && !was_rendered(path, &root, before)
        });
        deleted.extend(gone.filter_map(|path| Some(folder.join(path.strip_prefix(&root).ok()?))));
    }
    deleted
}

fn was_rendered(path: &Path, root: &Path, before: &Disk) -> bool {
    path.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).any(|folder| {
        let reads_it = |_| Kustomization::scan(folder, before).inputs.iter().any(|p| p == path);
        before.is_file(&folder.join(chart::MARKER))
            || kustomize::marker_in(folder, before).is_some_and(reads_it)
    })
}
