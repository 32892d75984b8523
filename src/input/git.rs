//! The files as they were at a commit. Only plumbing is run, which writes nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::InputError;
use super::disk::{self, Disk};
use super::tool::{self, Failure};

pub struct History {
    /// The revision, as the user named it.
    pub revision: String,
    /// The work tree with the change undone. It replaces exactly the files that differ.
    pub before: Disk,
    /// False if only untracked files differ, or none.
    pub has_tracked_change: bool,
}

impl History {
    pub fn read(revision: &str, paths: &[PathBuf], now: &Disk) -> Result<Self, InputError> {
        Self::try_read(revision, paths, now).map_err(|failure| {
            let message = match failure {
                Failure::NotInstalled => "git is not on PATH; install it, or use --previous".into(),
                Failure::Failed(message) => message,
            };
            InputError::new("--since", message)
        })
    }

    fn try_read(revision: &str, paths: &[PathBuf], now: &Disk) -> Result<Self, Failure> {
        let paths: Vec<_> = paths.iter().map(|path| disk::real(path)).collect();
        let git = Git::holding(&paths)?;
        let commit = git.resolve(revision)?;
        let tracked = git.differing_from(commit.as_deref())?;
        let untracked = git.paths(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        // A named file may be ignored, and an editor may hold a change that is not saved.
        let named = paths.iter().filter(|path| !path.is_dir());
        let candidates: BTreeSet<_> = (tracked.iter().chain(named))
            .chain(untracked.iter().filter(|path| !is_built_dependency(path)))
            .chain(now.replaced_under(&git.root))
            .collect();
        let old = git.contents(commit.as_deref(), &candidates)?;
        let changed: Vec<_> = (candidates.into_iter().cloned().zip(old))
            .filter(|(path, old)| match old {
                Some(old) => !now.read(path).is_ok_and(|new| same_but_for_line_ends(old, &new)),
                None => now.is_file(path) || tracked.contains(path),
            })
            .collect();
        Ok(Self {
            revision: revision.into(),
            has_tracked_change: changed.iter().any(|(path, _)| tracked.contains(path)),
            before: Disk::new(changed),
        })
    }
}

/// What `helm dependency build` leaves behind belongs to both states, and is no change.
fn is_built_dependency(path: &Path) -> bool {
    let is_archive = path.extension().is_some_and(|extension| extension == "tgz")
        && path.parent().is_some_and(|folder| folder.ends_with("charts"))
        && path.ancestors().nth(2).is_some_and(|chart| chart.join("Chart.yaml").is_file());
    is_archive || path.ends_with("Chart.lock") || path.ends_with("requirements.lock")
}

/// Git may convert line ends on checkout.
fn same_but_for_line_ends(old: &[u8], new: &[u8]) -> bool {
    let is_kept = |byte: &&u8| **byte != b'\r';
    old == new || old.iter().filter(is_kept).eq(new.iter().filter(is_kept))
}

struct Git {
    root: PathBuf,
}

impl Git {
    fn holding(paths: &[PathBuf]) -> Result<Self, Failure> {
        let first = paths.first().map_or(Path::new("."), PathBuf::as_path);
        let folder = first.ancestors().find(|folder| folder.is_dir()).unwrap_or(first);
        let found = Self { root: folder.into() }.line(&["rev-parse", "--show-toplevel"]);
        let root = found.map_err(|failure| match failure {
            Failure::Failed(why) => Failure::Failed(format!(
                "{} is in no git work tree; give the earlier state with --previous ({why})",
                disk::shorten(first).display()
            )),
            Failure::NotInstalled => failure,
        })?;
        let root = disk::real(Path::new(&root));
        match paths.iter().find(|path| !path.starts_with(&root)) {
            Some(outside) => Err(Failure::Failed(format!(
                "{} is outside the repository {}; check it in a run of its own",
                outside.display(),
                root.display()
            ))),
            None => Ok(Self { root }),
        }
    }

    fn run(&self, arguments: &[&str], input: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let mut git = Command::new("git");
        git.current_dir(&self.root);
        git.args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]).args(arguments);
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
        // A hook's variables are relative to the hook's folder, and GIT_DIR alone would make git
        // take any folder for the top of the work tree.
        let is_detached = std::env::var_os("GIT_WORK_TREE").is_some();
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            match std::env::var_os(name).filter(|_| is_detached) {
                Some(path) => git.env(name, std::path::absolute(path)?),
                None => git.env_remove(name),
            };
        }
        tool::run(&mut git, input)
    }

    fn line(&self, arguments: &[&str]) -> Result<String, Failure> {
        let output = self.run(arguments, Vec::new())?;
        Ok(String::from_utf8_lossy(&output).trim_end_matches(['\r', '\n']).to_owned())
    }

    fn paths(&self, arguments: &[&str]) -> Result<BTreeSet<PathBuf>, Failure> {
        let list = self.line(arguments)?;
        Ok(list.split_terminator('\0').map(|path| self.root.join(path)).collect())
    }

    /// `None` before the first commit.
    fn resolve(&self, revision: &str) -> Result<Option<String>, Failure> {
        let commit = format!("{revision}^{{commit}}");
        match self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]) {
            Ok(id) if id.bytes().all(|byte| byte.is_ascii_hexdigit()) => return Ok(Some(id)),
            _ if revision == "HEAD" && self.line(&["symbolic-ref", "HEAD"]).is_ok() => {
                return Ok(None);
            }
            _ => {}
        }
        let advice = if self.line(&["rev-parse", "--is-shallow-repository"])? == "true" {
            "this clone is shallow: run `git fetch --unshallow`, or check out with `fetch-depth: 0`"
        } else {
            "check its spelling, or run `git fetch`"
        };
        Err(Failure::Failed(format!("git knows no commit `{revision}`; {advice}")))
    }

    /// May also list files that were only touched.
    fn differing_from(&self, commit: Option<&str>) -> Result<BTreeSet<PathBuf>, Failure> {
        match commit {
            Some(commit) => self.paths(&["diff-index", "-z", "--name-only", commit, "--"]),
            None => self.paths(&["ls-files", "-z"]),
        }
    }

    /// Each file at the commit, if it was there.
    fn contents(
        &self,
        commit: Option<&str>,
        paths: &BTreeSet<&PathBuf>,
    ) -> Result<Vec<Option<Vec<u8>>>, Failure> {
        let Some(commit) = commit.filter(|_| !paths.is_empty()) else {
            return Ok(vec![None; paths.len()]);
        };
        let query = |path: &&PathBuf| {
            let name = disk::display(path.strip_prefix(&self.root).unwrap_or(path));
            format!("{commit}:{}\n", name.replace('\n', "?"))
        };
        let queries: String = paths.iter().map(query).collect();
        let output = self.run(&["cat-file", "--batch", "--follow-symlinks"], queries.into())?;
        let mut rest = output.as_slice();
        let unclear = || Failure::Failed("git cat-file gave an answer that cannot be read".into());
        paths.iter().map(|_| next_blob(&mut rest).ok_or_else(unclear)).collect()
    }
}

/// An answer is `NAME missing`, or a header that ends in a size and then that many bytes.
fn next_blob(rest: &mut &[u8]) -> Option<Option<Vec<u8>>> {
    let header = rest.split_off(..=memchr::memchr(b'\n', rest)?)?;
    let header = String::from_utf8_lossy(header);
    let (what, last) = header.trim_end().rsplit_once(' ')?;
    let Ok(size) = last.parse::<usize>() else { return Some(None) };
    let body = rest.split_off(..=size)?;
    Some(what.ends_with(" blob").then(|| body[..size].to_vec()))
}
