//! Rules about what scripts do when something fails.

use super::Rule;

pub const RULES: &[Rule] = &[];
