//! Rules about changes that take something from running pods, and placement.

mod etcd_tls_orphan;
mod mounted_object_misnamed;
mod mounted_object_removed;
mod quorum_not_spread;
mod spreading;
mod zone_tolerance_unmet;

use super::Rule;

pub const RULES: &[Rule] = &[
    etcd_tls_orphan::RULE,
    mounted_object_removed::RULE,
    mounted_object_misnamed::RULE,
    quorum_not_spread::RULE,
    zone_tolerance_unmet::RULE,
];

/// `a`, `a and b`, `a, b and c`.
fn listed<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let words: Vec<_> = words.into_iter().collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
