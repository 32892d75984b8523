//! The command line.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::rules::Severity;
use crate::{check, report};

#[derive(Parser)]
enum Command {
    Check {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[arg(long)]
        previous: Vec<PathBuf>,
        #[arg(short, long)]
        namespace: Option<String>,
        #[arg(long)]
        enable: Vec<String>,
        #[arg(long, value_parser = ["json"])]
        format: Option<String>,
    },
}

/// Runs the program on the process's arguments.
pub fn main() -> ExitCode {
    let Command::Check { paths, previous, namespace, enable, .. } = Command::parse();
    let options = check::Options { paths, previous, namespace, enable, ..Default::default() };
    let outcome = check::run(&options);
    let _ = writeln!(std::io::stdout(), "{:#}", report::json::render(&outcome));
    let failed = outcome.findings.iter().any(|finding| finding.severity >= Severity::Warning);
    ExitCode::from(if outcome.errors.is_empty() { u8::from(failed) } else { 2 })
}
