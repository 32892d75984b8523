//! Typed views of Kubernetes objects, and the index of a release.

pub mod access;
pub mod availability;
mod object;
mod pod;
mod release;

pub use object::{Object, objects_in};
pub use pod::{Container, Workload};
pub use release::Release;
