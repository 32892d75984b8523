//! Reads a URL the way the API server does.

use crate::analysis::HOLE;

/// Whether the URL leads to the cluster's own API server, under any of its names.
pub fn is_api_url(url: &str) -> bool {
    let (host, _) = split(url);
    let host = host.to_lowercase();
    let labels: Vec<_> = host.trim_end_matches('.').split('.').collect();
    match labels[..] {
        ["kubernetes"] | ["kubernetes", "default"] | ["kubernetes", "default", "svc", ..] => true,
        ["openshift", "default", "svc", ..] => true,
        ["kubernetes", "default", rest] => {
            rest.starts_with(HOLE) || rest.starts_with("svc\u{fffd}")
        }
        _ => false,
    }
}

/// The host without user or port, and the path with its query.
fn split(url: &str) -> (&str, &str) {
    let url = url.trim();
    let after_scheme = url.split_once("://").filter(|(scheme, _)| !scheme.contains('/'));
    let rest = after_scheme.map_or(url, |(_, rest)| rest);
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = host.trim_start_matches('[').split([':', ']']).next().unwrap_or_default();
    (host, path.split('#').next().unwrap_or_default())
}
