//! Typed views of Kubernetes objects, and the index of a release.

pub mod access;
pub mod availability;
mod contents;
mod object;
mod pod;
mod release;

pub use contents::{Content, Contents, Declared, Mount, Variable, decode_base64};
pub use object::{Object, objects_in};
pub use pod::{Container, Workload};
pub use release::Release;
