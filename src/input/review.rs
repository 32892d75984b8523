//! Decides which objects of a shared file must be judged again in another release: those that can
//! depend on a file in which the two releases differ. Objects depend on each other by name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Manifest;
use crate::kube::{Object, Workload};
use crate::yaml::{Node, Value};

/// A file's index, and an object's within it.
type ObjectAt = (usize, usize);

/// For each release, for each of its files, whether each object is under review there.
pub fn assign(files: &[Arc<Manifest>], releases: &[Vec<usize>], all: bool) -> Vec<Vec<Vec<bool>>> {
    let everything = |file: usize| vec![true; files[file].objects.len()];
    let Some((first, others)) = releases.split_first() else { return Vec::new() };
    let mut assigned = vec![first.iter().map(|&file| everything(file)).collect()];
    if others.is_empty() {
        return assigned;
    }
    let index = Mentions::new(files);
    for release in others {
        let only_in = |ours: &[usize], theirs: &[usize]| -> Vec<usize> {
            ours.iter().copied().filter(|file| theirs.binary_search(file).is_err()).collect()
        };
        let (own, absent) = (only_in(release, first), only_in(first, release));
        let affected =
            index.affected_by(&[own.as_slice(), &absent].concat(), release).filter(|_| !all);
        let review = |&file: &usize| match &affected {
            Some(affected) if own.binary_search(&file).is_err() => {
                (0..files[file].objects.len()).map(|at| affected.contains(&(file, at))).collect()
            }
            _ => everything(file),
        };
        assigned.push(release.iter().map(review).collect());
    }
    assigned
}

struct Mentions<'m> {
    files: &'m [Arc<Manifest>],
    by_name: FxHashMap<&'m str, Vec<ObjectAt>>,
}

impl<'m> Mentions<'m> {
    fn new(files: &'m [Arc<Manifest>]) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (file, manifest) in files.iter().enumerate() {
            for (at, object) in manifest.objects.iter().enumerate() {
                for name in mentions(object) {
                    by_name.entry(name).or_default().push((file, at));
                }
            }
        }
        Self { files, by_name }
    }

    fn object(&self, (file, at): ObjectAt) -> &'m Object {
        &self.files[file].objects[at]
    }

    fn mentioning(&self, name: &str) -> impl Iterator<Item = ObjectAt> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    /// `None` if anything may be affected.
    fn affected_by(&self, changed: &[usize], release: &[usize]) -> Option<FxHashSet<ObjectAt>> {
        let is_present = |(file, _): &ObjectAt| release.binary_search(file).is_ok();
        let changed = || changed.iter().flat_map(|&file| &self.files[file].objects);
        if changed().any(|object| object.kind == "Shoot") {
            return None;
        }
        let mut names: FxHashSet<&str> = changed().map(|object| object.name.as_str()).collect();
        // A role reaches pods through the subjects of its bindings.
        let users = names.iter().flat_map(|name| self.mentioning(name)).filter(is_present);
        let bindings: Vec<_> = users.map(|at| self.object(at)).chain(changed()).collect();
        for subject in bindings.iter().flat_map(|binding| binding.node["subjects"].items()) {
            let name = subject["name"].str();
            if subject["kind"].str() == "Group" && is_group_of_accounts(name) {
                return None;
            }
            names.extend(name.rsplit(':').next());
        }
        let mut affected: FxHashSet<_> =
            names.iter().flat_map(|name| self.mentioning(name)).filter(is_present).collect();
        // What those objects name in turn, such as their scripts, is judged with them.
        let users = affected.iter().map(|&at| self.object(at)).chain(changed());
        let used: FxHashSet<_> = users.flat_map(mentions).collect();
        for name in used {
            let named = self.mentioning(name).filter(|&at| self.object(at).name == name);
            affected.extend(named.filter(|&at| self.object(at).kind == "ConfigMap"));
        }
        Some(affected)
    }
}

fn is_group_of_accounts(name: &str) -> bool {
    name == "system:authenticated" || name.starts_with("system:serviceaccounts")
}

/// Every name that an object may refer to, its own included.
fn mentions(object: &Object) -> Vec<&str> {
    let mut names = vec![object.name.as_str(), object.namespace.as_str()];
    names.extend(Workload::all_in(object).iter().map(Workload::account_name));
    for key in ["spec", "roleRef", "subjects"] {
        collect_names(&object.node[key], &mut names);
    }
    names.sort_unstable();
    names.dedup();
    names
}

fn collect_names<'m>(node: &'m Node, names: &mut Vec<&'m str>) {
    node.items().iter().for_each(|item| collect_names(item, names));
    for entry in node.entries() {
        match &entry.value.value {
            Value::Text(text, _) if entry.key == "name" || entry.key.ends_with("Name") => {
                names.push(text);
            }
            _ => collect_names(&entry.value, names),
        }
    }
}
