//! Files, charts, git and configuration.
