//! Measures whole runs of probity, beside a bare pass of its YAML parser and the peers on PATH.
//!
//!     cargo bench -- [FOLDER_OF_RENDERS [CHART [HELM_ARGUMENT...]]]
//!
//! kubeconform runs only if KUBECONFORM_SCHEMAS names local schemas, since it would download them.
#![allow(clippy::print_stdout)]

#[allow(dead_code)]
#[path = "../src/yaml/events.rs"]
mod events;

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PROBITY: &str = env!("CARGO_BIN_EXE_probity");
/// Makes this program the bare parser.
const PARSE_ONLY: &str = "--parse-only";
/// A StatefulSet whose probe calls the API, with its scripts, its account and a Role.
const WORKLOAD: &str = include_str!("../testdata/cases/incidents/2-binding-removed/input.yaml");
const BINDING: &str = "---\napiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\n\
                       metadata: {name: queue}\nroleRef: {kind: Role, name: queue-labeller}\n\
                       subjects: [{kind: ServiceAccount, name: queue}]\n---\n";

/// What `events` needs of its parent module.
#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [flag, folder] = arguments.as_slice()
        && flag == PARSE_ONLY
    {
        return parse_only(folder.as_ref());
    }
    let scratch = tempfile::tempdir()?;
    println!("| run | CPU ms | wall ms | peak MiB | CPU ratio |\n|---|--:|--:|--:|--:|");
    if let Some((folder, rest)) = arguments.split_first() {
        renders(folder.as_ref(), scratch.path())?;
        if let Some((chart, helm_arguments)) = rest.split_first() {
            one_chart(chart, helm_arguments, scratch.path())?;
        }
    }
    growth(scratch.path())
}

fn parse_only(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let text = String::from_utf8(fs::read(entry?.path())?)?;
        let mut parser = events::Parser::new(&text);
        while parser.next_event().is_ok_and(|(event, _)| !matches!(event, events::Event::StreamEnd))
        {
        }
    }
    Ok(())
}

fn renders(folder: &Path, scratch: &Path) -> Result<()> {
    let ours = measure("probity on the renders", &mut check(folder), None)?;
    let mut parser = Command::new(std::env::current_exe()?);
    measure("the bare parser", parser.arg(PARSE_ONLY).arg(folder), Some(ours))?;
    if let Some(schemas) =
        std::env::var_os("KUBECONFORM_SCHEMAS").filter(|_| is_on_path("kubeconform"))
    {
        let mut kubeconform = Command::new("kubeconform");
        kubeconform.args(["-ignore-missing-schemas", "-schema-location"]).arg(schemas).arg(folder);
        measure("kubeconform", &mut kubeconform, Some(ours))?;
    }
    if is_on_path("conftest") {
        let policy = scratch.join("empty.rego");
        fs::write(&policy, "package main\n")?;
        let mut conftest = Command::new("conftest");
        conftest.args(["test", "--policy"]).arg(policy).arg(folder);
        measure("conftest, with an empty policy", &mut conftest, Some(ours))?;
    }
    Ok(())
}

fn one_chart(chart: &str, arguments: &[String], scratch: &Path) -> Result<()> {
    let render = scratch.join("render.yaml");
    let mut template = Command::new("helm");
    if !template
        .args(["template", chart])
        .args(arguments)
        .stdout(File::create(&render)?)
        .status()?
        .success()
    {
        return Err(format!("helm cannot render {chart}").into());
    }
    let ours = measure("probity on the chart's render", &mut check(&render), None)?;
    measure(
        "helm lint on the chart",
        Command::new("helm").args(["lint", chart]).args(arguments),
        Some(ours),
    )?;
    Ok(())
}

/// Each workload has its own names and so its own scripts, which no cache can share.
fn growth(scratch: &Path) -> Result<()> {
    let sound = WORKLOAD.replace("curl -sS", "curl -fsS") + BINDING;
    let most = (25_000_000 / sound.len()).next_multiple_of(10);
    let mut smallest = None;
    for count in [most / 10, most] {
        let path = scratch.join("release.yaml");
        let mut file = BufWriter::new(File::create(&path)?);
        for number in 0..count {
            file.write_all(sound.replace("queue", &format!("q{number:04}")).as_bytes())?;
        }
        file.flush()?;
        let name = format!("{count} workloads, {:.1} MB", path.metadata()?.len() as f64 / 1e6);
        smallest = smallest.or(Some(measure(&name, &mut check(&path), smallest)?));
    }
    Ok(())
}

fn check(path: &Path) -> Command {
    let mut probity = Command::new(PROBITY);
    probity.args(["check", "--fail-on", "never"]).arg(path);
    probity
}

fn is_on_path(program: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join(program).is_file())
}

/// Prints the run with the median CPU time, and returns that time. A quick command runs more often.
fn measure(name: &str, command: &mut Command, compared_with: Option<f64>) -> Result<f64> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let (begun, mut runs) = (Instant::now(), Vec::new());
    while runs.len() < 3 || (runs.len() < 51 && begun.elapsed().as_secs() < 3) {
        let started = Instant::now();
        let ended = command.spawn()?.wait4()?;
        runs.push((ended.rusage.utime + ended.rusage.stime, started.elapsed(), ended));
    }
    runs.sort_by_key(|&(cpu, ..)| cpu);
    let (cpu, wall, ended) = &runs[runs.len() / 2];
    let [cpu, wall] = [cpu, wall].map(|time| time.as_secs_f64() * 1e3);
    // A peer that gives up early has not done the same work.
    let failure =
        if ended.status.success() { String::new() } else { format!(" ({})", ended.status) };
    let ratio = compared_with.map_or(1.0, |theirs| cpu / theirs);
    println!(
        "| {name}{failure} | {cpu:.1} | {wall:.1} | {} | {ratio:.2} |",
        ended.rusage.maxrss >> 20
    );
    Ok(cpu)
}
