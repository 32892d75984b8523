//! What the pre-commit hook checks.

use std::env;
use std::process::{Command, Stdio};

use crate::check::Options;

/// Compares with the start of pre-commit's range, or else with HEAD.
pub fn configure(options: &mut Options) {
    let range = env::var("PRE_COMMIT_FROM_REF").ok().filter(|from| !from.is_empty());
    options.allow_empty = true;
    options.changed = true;
    options.since = match range {
        // pre-commit's range is `FROM...TO`: what FROM gained meanwhile was not removed here.
        Some(from) => git(&["merge-base", "--end-of-options", &from, "HEAD"]).or(Some(from)),
        None => {
            // A hook is not told of `--all-files`. With nothing staged, nothing else can be meant.
            let is_commit = env::var_os("GIT_INDEX_FILE").is_some();
            options.changed = is_commit || git(&["diff", "--cached", "--quiet"]).is_none();
            git(&["rev-parse", "--verify", "--quiet", "HEAD"]).map(|_| "HEAD".to_owned())
        }
    };
    // A repository's first commit has no previous state.
    options.changed &= options.since.is_some();
}

/// What git prints, if it succeeds.
fn git(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
