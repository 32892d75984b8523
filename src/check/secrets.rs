//! Where the values of Secrets stand, so that no report quotes them.

use crate::kube::Object;
use crate::source::Span;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub fn values_of(object: &Object) -> impl Iterator<Item = Span> {
    let secret = (object.kind == "Secret").then_some(&object.node).into_iter();
    secret.flat_map(|node| {
        let entries = ["data", "stringData"].into_iter().flat_map(|key| node[key].entries());
        let copy = node["metadata"]["annotations"].entry(LAST_APPLIED);
        entries.chain(copy).filter(|entry| !entry.value.is_null()).map(|entry| entry.value.span)
    })
}
