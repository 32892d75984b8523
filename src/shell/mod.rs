//! An abstract interpreter for POSIX sh and bash. It executes nothing.
//!
//! Each command takes a set of states to a set of states, and a condition that cannot be decided
//! goes both ways. Variables and files come through [`Environment`], and every program that the
//! shell does not model through [`Host`], which is where a failure is injected.

mod arithmetic;
mod builtins;
mod evidence;
mod merge;
mod options;
mod pattern;
mod process;
mod regexp;
mod run;
mod state;
mod syntax;
mod text;
mod tools;

use arithmetic::counted;
use evidence::Trail;
pub use evidence::{Code, Event, Marks, Status, Taint};
pub use options::{CommandLine, Grammar, is_listed};
pub use process::{Environment, Focus, Host, Process, base_name};
pub use run::{Gap, Interpreter, Limit, Observations, Start, Unrunnable, is_shell};
pub use state::{File, Flow, Runnable, State, normalize_path};
pub use syntax::{Programs, unescape};
pub use text::{Origin, Site, Text, hole};
