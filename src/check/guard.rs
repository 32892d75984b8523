//! Keeps a bug in one analysis from taking the report with it.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// The interpreter recurses as deeply as scripts nest.
const STACK_BYTES: usize = 64 << 20;
/// Stacks count against a memory limit even while they are untouched.
const MAX_THREADS: usize = 8;

pub fn threads(is_small: bool) -> Result<ThreadPool, ThreadPoolBuildError> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let count = if is_small { 1 } else { cores().min(MAX_THREADS) };
    ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build()
}

/// Runs `work`, and words a panic in it as an error about `what`.
pub fn contain<T>(what: impl Display, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
        format!("{what} failed ({cause}); this is a bug in probity, please report it")
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_message() {
        let error = super::contain("rule x", || panic!("index {}", 3)).unwrap_err();
        assert!(error.starts_with("rule x failed (index 3)"), "{error}");
    }
}
