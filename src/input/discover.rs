//! From the paths on the command line to the files, charts and kustomizations under them.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use rustc_hash::FxHashSet;

use super::disk::{self, Disk};
use super::render::{Kustomization, chart, kustomize};
use super::{InputError, PathPatterns, manifest};

#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<PlainFile>,
    /// Folders and archives.
    pub charts: Vec<PathBuf>,
    pub kustomizations: Vec<Kustomization>,
    pub errors: Vec<InputError>,
}

#[derive(Clone, Debug)]
pub struct PlainFile {
    pub path: PathBuf,
    /// Named by the user, so it must be a manifest. One found by walking may be anything.
    pub is_named: bool,
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_chart(folder: &Path) -> bool {
    folder.join(chart::MARKER).is_file()
}

fn is_kustomization_file(path: &Path) -> bool {
    kustomize::MARKERS.iter().any(|name| path.ends_with(name))
}

/// A walk that honours `.gitignore`, and stops at the top of each chart.
pub fn walker(folder: &Path, excluded: &PathPatterns) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    // The user's global ignore file would make one machine's result differ from another's.
    walk.hidden(false).ignore(false).git_global(false).require_git(false);
    walk.follow_links(true).sort_by_file_name(Ord::cmp);
    let excluded = excluded.clone();
    walk.filter_entry(move |entry| {
        let path = entry.path();
        let may_matter = match entry.file_type() {
            Some(kind) if kind.is_dir() => entry.file_name() != ".git",
            Some(kind) if kind.is_file() => {
                has_manifest_extension(path)
                    || chart::is_archive(path)
                    || is_kustomization_file(path)
            }
            _ => false,
        };
        may_matter && !path.parent().is_some_and(is_chart) && !excluded.matches(path)
    });
    walk
}

pub fn discover(paths: &[PathBuf], disk: &Disk, excluded: &PathPatterns) -> Found {
    let mut search =
        Search { disk, found: Found::default(), seen: FxHashSet::default(), walked: Vec::new() };
    // Named files come first, so that none of them is taken for a stray one.
    let (folders, files): (Vec<_>, Vec<_>) =
        paths.iter().partition(|path| !is_stdin(path) && path.is_dir());
    files.into_iter().for_each(|path| search.named_file(path));
    for folder in folders {
        match chart_of(folder, disk) {
            Some(chart) => search.add_chart(&chart),
            None => search.walk(folder, excluded),
        }
    }
    search.finish()
}

struct Search<'d> {
    disk: &'d Disk,
    found: Found,
    /// Real paths, since links and arguments may lead to one thing twice.
    seen: FxHashSet<PathBuf>,
    /// Kustomizations that count only if no other builds on them.
    walked: Vec<Kustomization>,
}

impl Search<'_> {
    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(disk::real(path))
    }

    fn add_chart(&mut self, path: &Path) {
        if self.is_new(path) {
            self.found.charts.push(disk::tidy(path));
        }
    }

    fn kustomization(&mut self, marker: &Path) -> Option<Kustomization> {
        let folder = disk::tidy(marker.parent()?);
        self.is_new(marker).then(|| Kustomization::scan(&folder, self.disk))
    }

    fn named_file(&mut self, path: &Path) {
        let exists = !is_stdin(path) && self.disk.is_file(path);
        if exists && chart::is_archive(path) {
            self.add_chart(path);
        } else if exists && is_kustomization_file(path) {
            let named = self.kustomization(path);
            self.found.kustomizations.extend(named);
        } else if let Some(chart) = exists.then(|| chart_of(path, self.disk)).flatten() {
            self.add_chart(&chart);
        } else if self.is_new(path) {
            self.found.files.push(PlainFile { path: path.into(), is_named: true });
        }
    }

    fn walk(&mut self, folder: &Path, excluded: &PathPatterns) {
        for entry in walker(folder, excluded).build() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    self.found.errors.extend(worth_reporting(&error));
                    continue;
                }
            };
            let path = entry.path();
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                if is_chart(path) {
                    self.add_chart(path);
                }
            } else if is_kustomization_file(path) {
                match self.kustomization(path) {
                    Some(named) if entry.depth() == 1 => self.found.kustomizations.push(named),
                    walked => self.walked.extend(walked),
                }
            } else if chart::is_archive(path) {
                if chart::is_packaged_chart(path) {
                    self.add_chart(path);
                }
            } else if self.is_new(path) {
                self.found.files.push(PlainFile { path: path.into(), is_named: false });
            }
        }
    }

    /// A base is judged as its overlays build it, and a file as its kustomization does.
    fn finish(mut self) -> Found {
        let all = || self.found.kustomizations.iter().chain(&self.walked);
        let bases: FxHashSet<_> = all().flat_map(|k| k.bases.iter().cloned()).collect();
        let inputs: FxHashSet<_> = all().flat_map(|k| &k.inputs).map(|p| disk::real(p)).collect();
        if !inputs.is_empty() {
            let files = &mut self.found.files;
            files.retain(|file| file.is_named || !inputs.contains(&disk::real(&file.path)));
        }
        // One that lies on a cycle is kept, so that kustomize reports it.
        let stands_alone = |kustomization: &Kustomization| {
            let own = disk::real(&kustomization.folder);
            !kustomization.is_component
                && (!bases.contains(&own) || kustomization.bases.contains(&own))
        };
        self.found.kustomizations.extend(self.walked.into_iter().filter(stands_alone));
        self.found
    }
}

/// A loop of links and a link to nothing hide no file.
fn worth_reporting(error: &ignore::Error) -> Option<InputError> {
    match error {
        ignore::Error::WithDepth { err, .. } => worth_reporting(err),
        ignore::Error::WithPath { path, err } => {
            let cause = err.io_error()?;
            let is_denied = cause.kind() == std::io::ErrorKind::PermissionDenied;
            is_denied.then(|| InputError::unreadable(path, cause))
        }
        _ => None,
    }
}

/// The chart that a path stands for: it is the chart, or a part of it that is no manifest itself.
/// A render that was saved beside `Chart.yaml` is still a render.
fn chart_of(path: &Path, disk: &Disk) -> Option<PathBuf> {
    let whole = disk::tidy(&std::path::absolute(path).ok()?);
    let (depth, root) = whole.ancestors().enumerate().find(|(_, folder)| is_chart(folder))?;
    let inner = whole.strip_prefix(root).ok()?;
    let is_own_file = || {
        let is_values = inner.starts_with("ci") || inner.to_string_lossy().starts_with("values");
        let has_objects =
            |text: String| !manifest::parse(Default::default(), &text).objects.is_empty();
        let is_data = inner.starts_with("files") || !has_manifest_extension(path);
        // An empty or broken render must fail, and not pass as its chart.
        (is_values || (is_data && depth > 1)) && disk.read_text(path).is_ok_and(|t| !has_objects(t))
    };
    let is_part = depth == 0
        || inner.starts_with("templates")
        || inner == Path::new(chart::MARKER)
        || is_own_file();
    is_part.then(|| disk::tidy(&(0..depth).fold(path.to_owned(), |path, _| path.join(".."))))
}
