//! Who may do what, and when: the API's resources, RBAC, tokens and the order of hooks.

mod authorizer;
mod bindings;
mod hooks;
mod namespace;
mod near_miss;
mod permission;
mod policy;
mod relocation;
mod resources;
mod roles;
mod token;

pub use authorizer::Authorizer;
pub use bindings::{Account, Binding, Subject};
pub use hooks::{Absence, Moment};
pub use namespace::infer_namespace;
pub use near_miss::{NearMiss, RuleFlaw};
pub use permission::{Match, Permission, Resource, Target, UNKNOWN};
pub use policy::PolicyRule;
pub use resources::{ResourceType, ResourceTypes, is_cluster_scoped, is_version, plural_of};
pub use roles::Role;
pub use token::{TOKEN_PATH, Token};

use super::{Object, Release};

/// The rows of a table under `rules/data`, without its heading.
fn rows<const COLUMNS: usize>(
    table: &'static str,
) -> impl Iterator<Item = [&'static str; COLUMNS]> {
    table.lines().skip(1).map(|line| {
        let mut cells = line.split('\t');
        std::array::from_fn(|_| cells.next().unwrap_or_default())
    })
}

/// The items of a cell that holds a comma-separated list.
fn list(cell: &str) -> Vec<&str> {
    cell.split(',').filter(|item| !item.is_empty()).collect()
}

/// The RBAC objects of these kinds that take effect. A later definition replaces an earlier one,
/// but hooks of one name take turns.
fn rbac_objects<'r>(
    release: &'r Release,
    kinds: [&'static str; 2],
) -> impl Iterator<Item = &'r Object> {
    let all = kinds.into_iter().flat_map(|kind| release.of_kind(kind));
    let is_rbac = |object: &&Object| {
        matches!(
            object.group.as_str(),
            "rbac.authorization.k8s.io" | "authorization.openshift.io" | ""
        )
    };
    all.filter(is_rbac).filter(move |object| {
        let definitions = release.definitions(&object.kind, &object.namespace, &object.name);
        let lasting = definitions.filter(is_rbac).filter(|other| !hooks::is_hook(other));
        hooks::is_hook(object)
            || lasting
                .max_by_key(|other| other.reviewed)
                .is_some_and(|last| std::ptr::eq(last, *object))
    })
}
