//! From a call to what it asks of the Kubernetes API.

mod calls;
mod demand;
pub mod kubectl;
mod url;

pub use calls::{ApiCall, Identity, api_calls};
pub use demand::{Demand, Need, Unresolved, When};
pub use url::is_api_url;

// Text passes from the shell into permissions as it is.
const _: () = assert!(super::HOLE == crate::kube::access::UNKNOWN);

#[cfg(test)]
mod tests;
