//! Findings that were accepted earlier: a saved JSON report.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{InputError, Reported, fingerprint};
use crate::input::disk::Disk;
use crate::rules::Severity;

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Report {
    version: u64,
    findings: Vec<Accepted>,
}

#[derive(Deserialize)]
struct Accepted {
    fingerprint: String,
    file: Option<String>,
    severity: Option<Severity>,
}

#[derive(Default)]
pub struct Baseline(FxHashMap<String, Vec<Accepted>>);

impl Baseline {
    pub fn read(path: &Path, disk: &Disk) -> Result<Self, InputError> {
        let file = disk.source(path).map_err(|error| InputError::unreadable(path, &error))?;
        let report: Report = serde_json::from_str(file.text.trim_start_matches('\u{feff}'))
            .map_err(|error| {
                let message = format!("this is not a report saved with `--format json`: {error}");
                InputError::at(&file, file.line_range(error.line()).start, message)
            })?;
        if report.version != VERSION {
            let message =
                format!("this probity cannot read a report of version {}", report.version);
            return Err(InputError::about(path, message));
        }
        let mut baseline = Self::default();
        for accepted in report.findings {
            let key = fingerprint::unnumbered(&accepted.fingerprint).to_owned();
            baseline.0.entry(key).or_default().push(accepted);
        }
        Ok(baseline)
    }

    /// Each entry excuses one finding that has not grown graver, by preference in its own file.
    pub fn excuse(mut self, findings: &mut Vec<Reported>) {
        for same_file_only in [true, false] {
            findings.retain(|finding| {
                let Some(entries) = self.0.get_mut(fingerprint::unnumbered(&finding.fingerprint))
                else {
                    return true;
                };
                let fits = |entry: &Accepted| {
                    entry.severity.is_none_or(|severity| severity >= finding.severity)
                        && (!same_file_only
                            || entry.file.as_ref() == Some(&finding.location.file.name))
                };
                entries.iter().position(fits).map(|index| entries.swap_remove(index)).is_none()
            });
        }
    }
}
