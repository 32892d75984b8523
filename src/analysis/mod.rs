//! Joins the shell to Kubernetes: what each script requests, and what it does when that fails.

pub mod api;
mod facts;
mod request;

pub use facts::*;
pub use request::*;

use crate::kube::Release;
use crate::source::Sources;

pub fn analyse<'r>(_release: &'r Release, _sources: &Sources) -> Vec<Script<'r>> {
    Vec::new()
}
