//! The interpreter and the rules about scripts.
