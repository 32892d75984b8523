//! What keeps pods running: the objects that they mount, Etcd clusters and placement.

mod references;

pub use references::{MountedKind, Reference, references};
