//! Paths as CI services want them: from the repository's root, with symbolic links resolved.

use std::cell::RefCell;
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;

use crate::check::InputError;
use crate::source::SourceFile;

const NOT_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct Repository {
    root: PathBuf,
    resolved: RefCell<FxHashMap<String, RepositoryPath>>,
}

#[derive(Clone)]
pub struct RepositoryPath {
    /// With forward slashes. Absolute only for a file outside the repository.
    pub path: String,
    pub exists: bool,
    is_outside: bool,
}

impl Repository {
    /// The git repository around the current folder, or else that folder.
    pub fn here() -> Self {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let root = here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here);
        Self { root: root.to_owned(), resolved: RefCell::default() }
    }

    pub fn file(&self, file: &SourceFile) -> RepositoryPath {
        self.resolve(&file.name, file.path.as_deref().unwrap_or(Path::new(&file.name)))
    }

    /// `None` for an error about an option, a pipe or a missing file.
    pub fn file_of(&self, error: &InputError) -> Option<RepositoryPath> {
        Some(self.resolve(&error.file, Path::new(&error.file))).filter(|path| path.exists)
    }

    fn resolve(&self, name: &str, path: &Path) -> RepositoryPath {
        let resolve = || match path.canonicalize() {
            Ok(real) => {
                let inside = real.strip_prefix(&self.root).ok();
                let path = inside.map_or_else(|| absolute(&real), relative);
                RepositoryPath { path, exists: true, is_outside: inside.is_none() }
            }
            Err(_) => {
                let name = name.trim_matches(['<', '>']);
                RepositoryPath { path: relative(Path::new(name)), exists: false, is_outside: false }
            }
        };
        self.resolved.borrow_mut().entry(name.to_owned()).or_insert_with(resolve).clone()
    }
}

impl RepositoryPath {
    pub fn uri(&self) -> String {
        if self.is_outside {
            file_uri(Path::new(&self.path))
        } else {
            utf8_percent_encode(&self.path, NOT_IN_URI).to_string()
        }
    }
}

/// The `file:` URI of an absolute path.
pub fn file_uri(path: &Path) -> String {
    let path = absolute(path);
    // On Windows a drive comes first, and its colon stays as it is.
    let (drive, rest) = path.split_at(path.find('/').unwrap_or(0));
    let slash = if drive.is_empty() { "" } else { "/" };
    format!("file://{slash}{drive}{}", utf8_percent_encode(rest, NOT_IN_URI))
}

fn absolute(path: &Path) -> String {
    let text = path.to_string_lossy();
    text.trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/")
}

fn relative(path: &Path) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let names: Vec<_> = names.map(|part| part.as_os_str().to_string_lossy()).collect();
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}
