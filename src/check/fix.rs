//! Applies the fixes that findings carry.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Fix, Outcome};
use crate::input::{disk, text};

#[derive(Clone, Debug)]
pub struct FileChange {
    pub path: PathBuf,
    /// What reports call the file.
    pub name: String,
    pub before: String,
    pub after: String,
    /// How many places change.
    pub count: usize,
    /// By offset in `before`.
    insertions: BTreeMap<usize, String>,
}

/// What fixing would do to each file, in order. Nothing is written.
pub fn plan(outcome: &Outcome) -> Vec<FileChange> {
    let mut by_file: BTreeMap<PathBuf, Vec<&Fix>> = BTreeMap::new();
    for fix in outcome.findings.iter().filter_map(|finding| finding.fix.as_ref()) {
        if let Some(path) = &fix.file.path {
            by_file.entry(disk::real(path)).or_default().push(fix);
        }
    }
    let change = |(path, fixes): (PathBuf, Vec<&Fix>)| {
        let file = &fixes[0].file;
        let insertions: BTreeMap<_, _> =
            fixes.iter().map(|fix| (fix.offset, fix.insert.clone())).collect();
        let mut after = file.text.clone();
        insertions.iter().rev().for_each(|(&offset, text)| after.insert_str(offset, text));
        let (name, before) = (file.name.clone(), file.text.clone());
        FileChange { path, name, before, after, count: insertions.len(), insertions }
    };
    by_file.into_iter().map(change).collect()
}

/// Replaces the file in one step. Its encoding, its mode and all its other bytes stay.
pub fn apply(change: &FileChange) -> io::Result<()> {
    let permissions = change.path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let mut bytes = std::fs::read(&change.path)?;
    if text::decode(bytes.clone())? != change.before {
        return Err(io::Error::other("the file has changed since it was checked"));
    }
    for (&offset, addition) in change.insertions.iter().rev() {
        text::insert(&mut bytes, &change.before, offset, addition);
    }
    let folder = change.path.parent().unwrap_or(Path::new("."));
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    copy.write_all(&bytes)?;
    copy.as_file().set_permissions(permissions)?;
    copy.as_file().sync_all()?;
    copy.persist(&change.path)?;
    Ok(())
}
