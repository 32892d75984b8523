//! Input that could not be used.

use std::io;
use std::path::Path;

use super::disk;
use crate::source::{Position, SourceFile};

/// Input that could not be read or rendered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputError {
    pub file: String,
    pub position: Option<Position>,
    pub message: String,
}

impl InputError {
    pub fn new(file: impl Into<String>, message: impl Into<String>) -> Self {
        Self { file: file.into(), position: None, message: message.into() }
    }

    pub fn about(path: &Path, message: impl Into<String>) -> Self {
        Self::new(disk::display(path), message)
    }

    pub fn at(file: &SourceFile, offset: usize, message: impl Into<String>) -> Self {
        Self { position: Some(file.position(offset)), ..Self::new(&file.name, message) }
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        Self::about(path, format!("cannot be read: {}", reason(error)))
    }
}

/// The system's words, without its error number.
pub fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "no such file or folder".into(),
        io::ErrorKind::PermissionDenied => "permission denied".into(),
        _ => error.to_string().split(" (os error").next().unwrap_or_default().to_owned(),
    }
}
