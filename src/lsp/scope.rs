//! Which files are checked together with an open one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// A chart or a kustomization. Rendering runs a program, so it waits for a save.
    Rendered(PathBuf),
    /// The plain manifests anywhere in a workspace folder.
    Workspace(PathBuf),
    /// The plain manifests beside a file that is in no workspace folder.
    Folder(PathBuf),
}

impl Scope {
    pub fn of(file: &Path, workspaces: &[PathBuf]) -> Option<Self> {
        let folder = file.parent()?;
        let workspace = workspaces.iter().filter(|root| file.starts_with(root)).max();
        if let Some(chart) = folder.ancestors().find(|folder| is_chart(folder)) {
            return Some(Self::Rendered(outermost(chart).to_owned()));
        }
        let searched =
            |above: &&Path| above.starts_with(workspace.map_or(folder, PathBuf::as_path));
        if let Some(root) =
            folder.ancestors().take_while(searched).find(|above| is_kustomization(above))
        {
            return Some(Self::Rendered(root.to_owned()));
        }
        is_manifest(file).then(|| match workspace {
            Some(root) => Self::Workspace(root.clone()),
            None => Self::Folder(folder.to_owned()),
        })
    }

    pub fn folder(&self) -> &Path {
        match self {
            Self::Rendered(folder) | Self::Workspace(folder) | Self::Folder(folder) => folder,
        }
    }

    pub fn waits_for_save(&self) -> bool {
        matches!(self, Self::Rendered(_))
    }

    /// What to hand to the check. `open` files count even if they are new, or ignored by git.
    pub fn paths<'o>(&self, open: impl Iterator<Item = &'o PathBuf>) -> Vec<PathBuf> {
        let depth = match self {
            Self::Rendered(root) => return vec![root.clone()],
            Self::Workspace(_) => None,
            Self::Folder(_) => Some(1),
        };
        let mut walk = ignore::WalkBuilder::new(self.folder());
        walk.hidden(false).require_git(false).max_depth(depth).filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let path = entry.path();
            !is_folder || !(entry.file_name() == ".git" || is_chart(path) || is_kustomization(path))
        });
        let found = walk.build().flatten().map(ignore::DirEntry::into_path);
        let found = found.filter(|path| is_manifest(path) && path.is_file());
        found.chain(open.cloned()).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn is_chart(folder: &Path) -> bool {
    folder.join("Chart.yaml").is_file()
}

fn is_kustomization(folder: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| folder.join(name).is_file())
}

fn is_manifest(file: &Path) -> bool {
    file.extension().is_some_and(|end| end == "yaml" || end == "yml" || end == "json")
}

/// A subchart is judged with its parent, which gives it its values and may grant its permissions.
fn outermost(chart: &Path) -> &Path {
    let charts = chart.parent().filter(|folder| folder.ends_with("charts"));
    charts.and_then(Path::parent).filter(|parent| is_chart(parent)).map_or(chart, outermost)
}
