//! What the pre-commit hook checks.

use std::process::Command;

use crate::check::Options;

/// Compares with the start of pre-commit's range, or else with HEAD.
pub fn configure(options: &mut Options) {
    let from = std::env::var("PRE_COMMIT_FROM_REF").ok().filter(|from| !from.is_empty());
    let since = from.map(|from| merge_base(&from).unwrap_or(from));
    options.since = Some(since.unwrap_or_else(|| "HEAD".to_owned()));
    options.changed = true;
    options.allow_empty = true;
}

/// pre-commit's range is `FROM...TO`: what FROM has gained since was not removed by this change.
fn merge_base(from: &str) -> Option<String> {
    let output =
        Command::new("git").args(["merge-base", "--end-of-options", from, "HEAD"]).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
