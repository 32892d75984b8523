//! Spares the later releases of a split the work that the first has done. An object of a shared
//! file is judged again only if it can depend on a file in which the two differ. Objects depend on
//! each other by name.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Manifest;
use super::batch::Part;
use crate::kube::{Object, Workload};
use crate::yaml::{Node, Value};

/// Up to this many objects over all releases, nothing is spared: it would not be felt.
const CHEAP: usize = 5_000;

/// A file's index, and an object's within it.
type ObjectAt = (usize, usize);

/// For each release, for each of its files, the part that each object plays. The files of a
/// release are in order.
pub fn assign(files: &[Arc<Manifest>], releases: &[Vec<usize>], all: bool) -> Vec<Vec<Vec<Part>>> {
    let in_full = |release: &Vec<usize>| {
        release.iter().map(|&file| vec![Part::Reviewed; files[file].objects.len()]).collect()
    };
    let total: usize = releases.iter().flatten().map(|&file| files[file].objects.len()).sum();
    let (first, others) = match releases {
        [first, others @ ..] if !all && !others.is_empty() && total > CHEAP => (first, others),
        _ => return releases.iter().map(in_full).collect(),
    };
    let index = Index::new(files);
    let sparingly = |release: &Vec<usize>| {
        let only_in = |ours: &[usize], theirs: &[usize]| -> Vec<usize> {
            ours.iter().copied().filter(|file| theirs.binary_search(file).is_err()).collect()
        };
        let (own, absent) = (only_in(release, first), only_in(first, release));
        let holds = (0..files.len()).map(|file| release.binary_search(&file).is_ok()).collect();
        let view = View { index: &index, holds };
        let Some(mut reviewed) = view.affected_by(&[own.as_slice(), &absent].concat()) else {
            return in_full(release);
        };
        reviewed.extend(index.objects_of(&own));
        let needed = view.files_needed_by(&reviewed);
        let part = |at: ObjectAt| {
            if reviewed.contains(&at) {
                Part::Reviewed
            } else if needed.contains(&at.0) || index.ambient.contains(&at) {
                Part::Seen
            } else {
                Part::Hidden
            }
        };
        release.iter().map(|file| index.objects_of(&[*file]).map(part).collect()).collect()
    };
    std::iter::once(in_full(first)).chain(others.iter().map(sparingly)).collect()
}

struct Index<'m> {
    files: &'m [Arc<Manifest>],
    /// The names in each object of each file.
    mentions: Vec<Vec<Vec<&'m str>>>,
    mentioning: FxHashMap<&'m str, Vec<ObjectAt>>,
    named: FxHashMap<&'m str, Vec<ObjectAt>>,
    /// Objects that bear on others which do not name them.
    ambient: FxHashSet<ObjectAt>,
}

impl<'m> Index<'m> {
    fn new(files: &'m [Arc<Manifest>]) -> Self {
        let mentions =
            files.iter().map(|file| file.objects.iter().map(mentions).collect()).collect();
        let (mentioning, named, ambient) = Default::default();
        let mut index = Self { files, mentions, mentioning, named, ambient };
        for (file, manifest) in files.iter().enumerate() {
            for (nth, object) in manifest.objects.iter().enumerate() {
                for name in &index.mentions[file][nth] {
                    index.mentioning.entry(name).or_default().push((file, nth));
                }
                index.named.entry(&object.name).or_default().push((file, nth));
                let describes_cluster =
                    matches!(object.kind.as_str(), "Namespace" | "CustomResourceDefinition");
                if describes_cluster || bears_on_all(object) || is_aggregated(object) {
                    index.ambient.insert((file, nth));
                }
            }
        }
        index
    }

    fn object(&self, (file, nth): ObjectAt) -> &'m Object {
        &self.files[file].objects[nth]
    }

    fn objects_of(&self, files: &[usize]) -> impl Iterator<Item = ObjectAt> {
        files
            .iter()
            .flat_map(|&file| (0..self.files[file].objects.len()).map(move |nth| (file, nth)))
    }

    fn names_in(&self, objects: impl IntoIterator<Item = ObjectAt>) -> FxHashSet<&'m str> {
        objects
            .into_iter()
            .flat_map(|(file, nth)| self.mentions[file][nth].iter().copied())
            .collect()
    }
}

/// The index, narrowed to the files of one release.
struct View<'a, 'm> {
    index: &'a Index<'m>,
    /// Whether each file is in the release.
    holds: Vec<bool>,
}

impl View<'_, '_> {
    fn look_up(
        &self,
        table: &FxHashMap<&str, Vec<ObjectAt>>,
        names: &FxHashSet<&str>,
    ) -> Vec<ObjectAt> {
        let found = names.iter().filter_map(|name| table.get(name)).flatten().copied();
        found.filter(|&(file, _)| self.holds[file]).collect()
    }

    /// `None` if anything may be affected.
    fn affected_by(&self, changed: &[usize]) -> Option<FxHashSet<ObjectAt>> {
        let index = self.index;
        let changed: Vec<_> = index.objects_of(changed).collect();
        let mut names: FxHashSet<_> =
            changed.iter().map(|&at| index.object(at).name.as_str()).collect();
        // A role reaches pods through the subjects of its bindings.
        for &at in self.look_up(&index.mentioning, &names).iter().chain(&changed) {
            if bears_on_all(index.object(at)) {
                return None;
            }
            names.extend(subjects(index.object(at)));
        }
        let mut affected = FxHashSet::from_iter(self.look_up(&index.mentioning, &names));
        // Their scripts are judged with them.
        let used =
            self.look_up(&index.named, &index.names_in(affected.iter().copied().chain(changed)));
        affected.extend(used.into_iter().filter(|&at| index.object(at).kind == "ConfigMap"));
        Some(affected)
    }

    /// Whole files, so that what is seen comes with its users.
    fn files_needed_by(&self, reviewed: &FxHashSet<ObjectAt>) -> FxHashSet<usize> {
        let index = self.index;
        let names = index.names_in(reviewed.iter().copied());
        let mut bindings = self.look_up(&index.mentioning, &names);
        bindings.extend(&index.ambient);
        bindings.retain(|&at| index.object(at).kind.ends_with("RoleBinding"));
        let roles = bindings.iter().map(|&at| index.object(at).node["roleRef"]["name"].str());
        let named = self.look_up(&index.named, &roles.chain(names).collect());
        let objects = reviewed.iter().map(|&at| index.object(at));
        let offered = objects.flat_map(|object| subjects(object).chain([object.name.as_str()]));
        let users = self.look_up(&index.mentioning, &offered.collect());
        reviewed
            .iter()
            .chain(&bindings)
            .chain(&named)
            .chain(&users)
            .map(|(file, _)| *file)
            .collect()
    }
}

/// The accounts that a binding names, as such or as users.
fn subjects(binding: &Object) -> impl Iterator<Item = &str> {
    let subjects = binding.node["subjects"].items().iter();
    subjects.filter_map(|subject| subject["name"].as_str()?.rsplit(':').next())
}

/// A Shoot, or a binding to a group of accounts.
fn bears_on_all(object: &Object) -> bool {
    let is_group =
        |name: &str| name == "system:authenticated" || name.starts_with("system:serviceaccounts");
    object.kind == "Shoot"
        || object.node["subjects"].items().iter().any(|subject| is_group(subject["name"].str()))
}

/// Labels may make a ClusterRole a part of another.
fn is_aggregated(object: &Object) -> bool {
    let mut labels = object.node["metadata"]["labels"].entries().iter();
    object.kind == "ClusterRole" && labels.any(|label| label.key.contains("aggregate"))
}

/// Every name that an object may refer to, its own included.
fn mentions(object: &Object) -> Vec<&str> {
    let mut names = vec![object.name.as_str(), object.node["roleRef"]["name"].str()];
    names.extend(subjects(object));
    let workloads = Workload::all_in(object);
    if !workloads.is_empty() || object.kind == "Etcd" {
        names.push(&object.namespace);
        names.extend(workloads.iter().map(Workload::account_name));
        collect_names(&object.node["spec"], &mut names);
    }
    names.sort_unstable();
    names.dedup();
    names.retain(|name| !name.is_empty());
    names
}

fn collect_names<'m>(node: &'m Node, names: &mut Vec<&'m str>) {
    node.items().iter().for_each(|item| collect_names(item, names));
    for entry in node.entries() {
        match &entry.value.value {
            Value::Text(text) if entry.key == "name" || entry.key.ends_with("Name") => {
                names.push(text);
            }
            _ => collect_names(&entry.value, names),
        }
    }
}
