//! What keeps pods running: the objects that they mount, Etcd clusters and placement.
