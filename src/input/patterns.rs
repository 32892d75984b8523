//! Patterns of paths, as the configuration writes them.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::disk;

/// Each pattern starts at one folder, and also matches all that lies below a match.
#[derive(Clone, Debug, Default)]
pub struct PathPatterns {
    root: PathBuf,
    patterns: GlobSet,
}

impl PathPatterns {
    pub fn new(root: &Path, patterns: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSet::builder();
        for pattern in patterns {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
        }
        Ok(Self { root: disk::real(root), patterns: set.build()? })
    }

    pub fn matches(&self, path: &Path) -> bool {
        !self.patterns.is_empty()
            && (disk::real(path).strip_prefix(&self.root))
                .is_ok_and(|inner| inner.ancestors().any(|part| self.patterns.is_match(part)))
    }
}
