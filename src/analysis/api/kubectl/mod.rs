//! What a kubectl command line does.

mod invocation;

pub use invocation::Invocation;
