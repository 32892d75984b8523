//! Who may do what, and when: the API's resources, RBAC, tokens and the order of hooks.

mod resources;

pub use resources::{ResourceType, ResourceTypes};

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
