//! Rules about permissions, identity and the order of hooks.

use super::Rule;

pub const RULES: &[Rule] = &[];
