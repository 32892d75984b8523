//! Which files are checked together with an open one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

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

    /// What to hand to the check, besides the open files.
    pub fn paths(&self) -> Vec<PathBuf> {
        match self {
            Self::Rendered(root) => vec![root.clone()],
            Self::Workspace(root) => around_rendered(root),
            Self::Folder(folder) => walk(folder)
                .max_depth(Some(1))
                .build()
                .flatten()
                .map(DirEntry::into_path)
                .filter(|path| is_manifest(path) && path.is_file())
                .collect(),
        }
    }
}

/// The fewest folders and files that cover a workspace but for its charts and kustomizations.
///
/// Folders are better than their files, since the configuration's `exclude` applies within them.
fn around_rendered(root: &Path) -> Vec<PathBuf> {
    let mut walk = walk(root);
    walk.filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let path = entry.path();
        is_manifest(path)
            || (is_folder && !path.ends_with(".git") && !path.parent().is_some_and(is_rendered))
    });
    let found: Vec<_> = walk.build().flatten().map(DirEntry::into_path).collect();
    let rendered: BTreeSet<_> =
        found.iter().map(PathBuf::as_path).filter(|path| is_rendered(path)).collect();
    let mixed: BTreeSet<_> = rendered.iter().flat_map(|folder| folder.ancestors()).collect();
    if mixed.is_empty() {
        return vec![root.to_owned()];
    }
    let is_beside = |path: &&PathBuf| {
        !mixed.contains(path.as_path())
            && path
                .parent()
                .is_some_and(|parent| mixed.contains(parent) && !rendered.contains(parent))
    };
    found.iter().filter(is_beside).cloned().collect()
}

fn walk(folder: &Path) -> WalkBuilder {
    let mut walk = WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).git_global(false).require_git(false);
    walk.sort_by_file_name(Ord::cmp);
    walk
}

fn is_rendered(folder: &Path) -> bool {
    is_chart(folder) || is_kustomization(folder)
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
