//! From a call to what it asks of the Kubernetes API.
