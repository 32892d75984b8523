//! From the paths on the command line to the files, charts and kustomizations under them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::InputError;
use super::disk::{self, Disk};

#[derive(Debug, Default)]
pub struct Found {
    pub files: Vec<PlainFile>,
    pub errors: Vec<InputError>,
}

#[derive(Clone, Debug)]
pub struct PlainFile {
    pub path: PathBuf,
    /// Named by the user, so it must be readable. One found by walking may be anything.
    pub is_named: bool,
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn discover(paths: &[PathBuf], _disk: &Disk) -> Found {
    let mut found = Found::default();
    let mut seen = FxHashSet::default();
    for path in paths {
        if !path.is_dir() {
            if seen.insert(disk::real(path)) {
                found.files.push(PlainFile { path: path.clone(), is_named: true });
            }
            continue;
        }
        let mut walk = ignore::WalkBuilder::new(path);
        walk.hidden(false).require_git(false).follow_links(true).sort_by_file_name(Ord::cmp);
        for entry in walk.build().flatten() {
            let path = entry.path();
            if has_manifest_extension(path) && path.is_file() && seen.insert(disk::real(path)) {
                found.files.push(PlainFile { path: path.to_owned(), is_named: false });
            }
        }
    }
    found
}
