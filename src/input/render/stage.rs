//! Gives a renderer the files as a [`Disk`] sees them: in place, or in a temporary copy.

use std::io;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::input::disk::{self, Disk};

pub struct Stage<'d> {
    disk: &'d Disk,
    copies: Option<TempDir>,
}

impl<'d> Stage<'d> {
    pub fn new(disk: &'d Disk) -> Self {
        Self { disk, copies: None }
    }

    /// An absolute path from which another program can read the file.
    pub fn file(&mut self, path: &Path) -> io::Result<PathBuf> {
        if path.is_file() && !self.disk.replaces(path) {
            return std::path::absolute(path);
        }
        self.copy(path)
    }

    /// Likewise for a folder with all that is in it, or for an archive.
    pub fn tree(&mut self, path: &Path) -> io::Result<PathBuf> {
        if self.disk.is_file(path) {
            return self.file(path);
        }
        if !self.disk.affects(path) {
            return std::path::absolute(path);
        }
        for file in self.disk.files_under(path) {
            self.copy(&path.join(file))?;
        }
        self.place_of(path)
    }

    pub fn copy(&mut self, path: &Path) -> io::Result<PathBuf> {
        let bytes = self.disk.read(path)?;
        let copy = self.place_of(path)?;
        std::fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
        std::fs::write(&copy, bytes)?;
        Ok(copy)
    }

    /// Copies keep their places relative to each other.
    pub fn place_of(&mut self, path: &Path) -> io::Result<PathBuf> {
        let root = match &self.copies {
            Some(root) => root,
            None => self.copies.insert(tempfile::tempdir()?),
        };
        let whole = disk::tidy(&std::path::absolute(path)?);
        let names = whole.components().filter(|part| matches!(part, Component::Normal(_)));
        Ok(root.path().join(names.collect::<PathBuf>()))
    }
}
