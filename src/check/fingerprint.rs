//! Names for findings that outlive edits. Baselines store them, so the recipe must not change.

use rustc_hash::FxHashMap;

use super::Reported;
use crate::rules::ObjectId;

/// Holds no position, no file name and no wording.
pub fn of(rule: &str, object: Option<&ObjectId>, key: &str) -> String {
    let Some(object) = object else { return hash(&[rule, key]) };
    let stem = stem(&object.kind, &object.name);
    hash(&[rule, &object.kind, &object.namespace, stem, &key.replace(&object.name, stem)])
}

/// Numbers the findings that share a fingerprint, from the second on.
pub fn make_unique(findings: &mut [Reported]) {
    let mut seen: FxHashMap<String, usize> = FxHashMap::default();
    for finding in findings {
        let count = seen.entry(finding.fingerprint.clone()).or_default();
        *count += 1;
        if *count > 1 {
            finding.fingerprint = format!("{}-{count}", finding.fingerprint);
        }
    }
}

/// Without the number that [`make_unique`] added.
pub fn unnumbered(fingerprint: &str) -> &str {
    fingerprint.split_once('-').map_or(fingerprint, |(hash, _)| hash)
}

/// A name without the endings that change from render to render: random ones, hashes, dates and
/// revisions. Cutting too much only costs a number from [`make_unique`].
fn stem<'n>(kind: &str, mut name: &'n str) -> &'n str {
    let runs_once = matches!(kind, "Job" | "Pod");
    if let Some((rest, last)) = name.rsplit_once('-') {
        // `randAlphaNum 5` is the custom for hooks, and one draw in five holds no digit.
        if runs_once && last.len() == 5 {
            return rest;
        }
    }
    while let Some((rest, last)) = name.rsplit_once('-') {
        let has_digit = last.bytes().any(|byte| byte.is_ascii_digit());
        let is_hash = last.len() >= 5 && (has_digit || !last.contains(['a', 'e', 'i', 'o', 'u']));
        if !(is_hash || (runs_once && has_digit)) {
            break;
        }
        name = rest;
    }
    name
}

/// 64-bit FNV-1a: the standard library's hashers may change between releases.
fn hash(parts: &[&str]) -> String {
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0]));
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endings_that_change_are_cut() {
        assert_eq!(stem("Job", "db-migrate-x7k2p"), "db-migrate");
        assert_eq!(stem("Job", "db-migrate-abcde"), "db-migrate");
        assert_eq!(stem("Job", "db-migrate-2026-01-02-15-04"), "db-migrate");
        assert_eq!(stem("ConfigMap", "scripts-7g2hk9t5bm"), "scripts");
        assert_eq!(stem("StatefulSet", "etcd-events"), "etcd-events");
        assert_eq!(stem("StatefulSet", "shard-2"), "shard-2");
    }

    #[test]
    fn the_hash_is_fnv_1a() {
        // The published test vector for "a\0".
        assert_eq!(hash(&["a"]), "089be207b544f1e4");
    }
}
