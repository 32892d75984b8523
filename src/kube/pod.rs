//! Pod templates, wherever an object holds them.

use super::Object;
use crate::yaml::{Node, Value};

/// One pod template and the object that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Workload<'r> {
    pub object: &'r Object,
    /// The pod's `metadata`.
    pub metadata: &'r Node,
    /// The pod's `spec`.
    pub spec: &'r Node,
}

#[derive(Clone, Copy, Debug)]
pub struct Container<'r> {
    pub node: &'r Node,
    pub is_init: bool,
}

/// Kinds that are known to hold no pod, so that they need not be searched.
const PODLESS: [&str; 8] = [
    "ConfigMap",
    "Secret",
    "Service",
    "CustomResourceDefinition",
    "Role",
    "ClusterRole",
    "ClusterPolicy",
    "Policy",
];

impl<'r> Workload<'r> {
    /// Found by shape, not by kind, so that custom resources count too.
    pub fn all_in(object: &'r Object) -> Vec<Self> {
        let mut found = Vec::new();
        if !PODLESS.contains(&object.kind.as_str()) {
            Self::search(object, &object.node, Node::absent(), &mut found);
        }
        found
    }

    fn search(object: &'r Object, node: &'r Node, parent: &'r Node, found: &mut Vec<Self>) {
        if node["containers"].items().iter().any(|container| !container["name"].is_null()) {
            found.push(Self { object, metadata: &parent["metadata"], spec: node });
            return;
        }
        match &node.value {
            Value::Sequence(items) => {
                items.iter().for_each(|item| Self::search(object, item, node, found));
            }
            Value::Mapping(entries) => entries
                .iter()
                .filter(|entry| !matches!(entry.key.as_str(), "metadata" | "status"))
                .for_each(|entry| Self::search(object, &entry.value, node, found)),
            _ => {}
        }
    }

    /// Init containers first, in the order in which they start.
    pub fn containers(&self) -> impl Iterator<Item = Container<'r>> + use<'r> {
        let spec = self.spec;
        let list = move |key, is_init| {
            spec[key].items().iter().map(move |node| Container { node, is_init })
        };
        list("initContainers", true).chain(list("containers", false))
    }

    /// The field that names the pod's ServiceAccount, if one does.
    pub fn account_field(&self) -> Option<&'r Node> {
        let fields = [&self.spec["serviceAccountName"], &self.spec["serviceAccount"]];
        fields.into_iter().find(|field| !field.str().is_empty())
    }

    pub fn account_name(&self) -> &'r str {
        self.account_field().map_or("default", Node::str)
    }

    /// Whether this is one of Kubernetes' own kinds, whose pod is just what the template says. An
    /// operator may add volumes, variables and an account to the template in a custom resource.
    pub fn is_builtin(&self) -> bool {
        matches!(self.object.group.as_str(), "" | "apps" | "batch" | "extensions")
    }
}

impl<'r> Container<'r> {
    pub fn name(&self) -> &'r str {
        self.node["name"].str()
    }
}
