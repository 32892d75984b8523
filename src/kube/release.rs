//! The objects that are judged together.

use compact_str::CompactString;
use rustc_hash::FxHashMap;

use super::{Object, Workload};

#[derive(Debug)]
pub struct Release {
    objects: Vec<Object>,
    by_name: FxHashMap<CompactString, Vec<usize>>,
    by_kind: FxHashMap<CompactString, Vec<usize>>,
    namespace: CompactString,
}

impl Release {
    /// `namespace` is given to objects that name none. Without it, one is inferred.
    pub fn new(mut objects: Vec<Object>, namespace: Option<&str>) -> Self {
        let namespace: CompactString = namespace.unwrap_or("default").into();
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut by_kind: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, object) in objects.iter_mut().enumerate() {
            if object.namespace.is_empty() {
                object.namespace = namespace.clone();
            }
            by_name.entry(object.name.clone()).or_default().push(index);
            by_kind.entry(object.kind.clone()).or_default().push(index);
        }
        Self { objects, by_name, by_kind, namespace }
    }

    /// The namespace of objects that name none.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn objects(&self) -> &[Object] {
        &self.objects
    }

    pub fn of_kind<'r>(&'r self, kind: &str) -> impl Iterator<Item = &'r Object> + use<'r> {
        self.by_kind.get(kind).into_iter().flatten().map(|&index| &self.objects[index])
    }

    /// Objects of this kind and name in any namespace, in the order of the input.
    pub fn named<'r>(&'r self, kind: &str, name: &str) -> impl Iterator<Item = &'r Object> {
        let candidates = self.by_name.get(name).into_iter().flatten();
        candidates.map(|&index| &self.objects[index]).filter(move |object| object.kind == kind)
    }

    /// The object that applying the release leaves behind: of two definitions, the later one.
    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Object> {
        self.named(kind, name).filter(|object| object.namespace == namespace).last()
    }

    /// The pod templates that are under review.
    pub fn workloads(&self) -> impl Iterator<Item = Workload<'_>> {
        self.objects.iter().filter(|object| object.reviewed).flat_map(Workload::all_in)
    }
}
