//! probity's lower layers, compiled from their source so that the library need not export them.
#![allow(dead_code, unused_imports)]

#[path = "../../src/analysis/mod.rs"]
pub mod analysis;
#[path = "../../src/kube/mod.rs"]
pub mod kube;
#[path = "../../src/shell/mod.rs"]
pub mod shell;
#[path = "../../src/source.rs"]
pub mod source;
#[path = "../../src/yaml/mod.rs"]
pub mod yaml;

/// Visits a node and all below it.
pub fn walk(node: &yaml::Node, visit: &mut impl FnMut(&yaml::Node)) {
    visit(node);
    for child in node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)) {
        walk(child, visit);
    }
}
