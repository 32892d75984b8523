//! The interpreter and the rules about scripts.

mod build;
mod curl;
mod differential;
mod jobs;
mod limits;
mod probes;
mod repeats;
mod runnable;
mod trace;

use serde_json::Value;

use crate::support::{assert_cases, check, faults, read};

#[test]
fn the_incidents_are_found() {
    assert_cases("incidents");
}

#[test]
fn every_way_of_delivering_a_script_is_followed() {
    assert_cases("delivery");
}

#[test]
fn the_faults_of_public_bug_reports_are_found() {
    assert_cases("reports");
}

/// Each verdict in the file came from real shells.
#[test]
fn recorded_probes_get_the_shells_verdict() {
    let cases = read("testdata/cases/probes.jsonl");
    let mut wrong = Vec::new();
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let faults = faults(&case, &check(case["input"].as_str().unwrap(), &[]));
        wrong.extend(faults.iter().map(|fault| format!("{}: {fault}", case["name"])));
    }
    assert_eq!((cases.lines().count(), wrong), (600, Vec::new()));
}
