//! `docs/etcd-tls.md` shows what probity really prints.

use std::process::Command;

use crate::support::{BINARY, project, read};

const PAGE: &str = "docs/etcd-tls.md";
const FENCE: &str = "```console\n$ probity ";

fn output_of(arguments: &str) -> String {
    let mut command = Command::new(BINARY);
    command.args(arguments.split(' ')).current_dir(project("examples/etcd"));
    for variable in ["COLUMNS", "CLICOLOR_FORCE", "FORCE_COLOR"] {
        command.env_remove(variable);
    }
    let output = command.output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// With `UPDATE_DOCS=1`, the page is rewritten for the next run.
#[test]
fn the_page_shows_real_output() {
    let page = read(PAGE);
    let (introduction, steps) = page.split_once(FENCE).unwrap();
    let mut fresh = introduction.to_owned();
    for step in steps.split(FENCE) {
        let (arguments, rest) = step.split_once('\n').unwrap();
        let (_, prose) = rest.split_once("```\n").unwrap();
        fresh += &format!("{FENCE}{arguments}\n{}```\n{prose}", output_of(arguments));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(project(PAGE), &fresh).unwrap();
    }
    assert!(page == fresh, "{PAGE} is stale; UPDATE_DOCS=1 rewrites it to:\n{fresh}");
}
