//! From a call to what it asks of the Kubernetes API.

pub mod kubectl;
mod url;

pub use url::is_api_url;
