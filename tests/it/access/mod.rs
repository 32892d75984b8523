//! Permissions, identity and hooks.
