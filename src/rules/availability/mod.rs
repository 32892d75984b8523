//! Rules about changes that take something from running pods, and placement.

use super::Rule;

pub const RULES: &[Rule] = &[];
