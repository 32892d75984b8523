//! Etcd, mounted objects and placement.
