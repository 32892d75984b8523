//! What `--fix` would do, as a unified diff. It applies with `patch -p1` unless a line is masked.

use similar::{ChangeTag, TextDiff};

use super::{Redactor, for_log, visible};
use crate::check::fix::FileChange;
use crate::source::SourceFile;

const CONTEXT_LINES: usize = 3;

pub fn render(redactor: &Redactor, changes: &[FileChange]) -> String {
    for_log(&changes.iter().map(|change| file(redactor, change)).collect::<String>())
}

fn file(redactor: &Redactor, change: &FileChange) -> String {
    let before = SourceFile::new(&change.name, None, change.before.clone());
    let after = SourceFile::new("", None, change.after.clone());
    let name = visible(change.name.trim_start_matches('/'));
    let mut out = format!("--- a/{name}\n+++ b/{name}\n");
    let lines = |text| str::split_inclusive(text, '\n').collect::<Vec<_>>();
    let (old, new) = (lines(&change.before), lines(&change.after));
    let diff = TextDiff::from_slices(&old, &new);
    for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
        out += &format!("{}\n", hunk.header());
        for row in hunk.iter_changes() {
            // Fixes add no line, so a line has one number on both sides.
            let line = row.old_index().or(row.new_index()).unwrap_or_default() + 1;
            let is_new = row.tag() == ChangeTag::Insert && !redactor.holds_secret(&before, line);
            let text = redactor.line(if is_new { &after } else { &before }, line);
            let ending = match row.value() {
                value if value.ends_with("\r\n") => "\r\n",
                value if value.ends_with('\n') => "\n",
                _ => "\n\\ No newline at end of file\n",
            };
            out += &format!("{}{text}{ending}", row.tag());
        }
    }
    out
}
