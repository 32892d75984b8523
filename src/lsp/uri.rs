//! Editors' URIs, to and from real paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::percent_decode_str;

use crate::input::disk;
use crate::report::file_uri;

/// `None` for a buffer that is no local file.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file://localhost").or_else(|| uri.strip_prefix("file://"))?;
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    let below_root = path.strip_prefix('/')?;
    Some(disk::real(Path::new(if cfg!(windows) { below_root } else { &path })))
}

pub fn from_path(path: &Path) -> Uri {
    file_uri(path).into()
}
