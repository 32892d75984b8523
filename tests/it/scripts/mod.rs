//! The interpreter and the rules about scripts.

mod differential;
