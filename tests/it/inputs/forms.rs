//! One release in the forms that users have, and input that is no release at all.

use super::*;
use crate::support::{Scratch, check};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_ordinary_form_gives_the_findings_of_the_clean_file() {
    let clean = incident();
    let expected = fingerprints(&check(&clean, &[]));
    assert!(expected.len() >= 4, "{expected:?}");
    let crlf = clean.replace('\n', "\r\n");
    let preamble = "install.go:218: [debug] version: \"\": x\nNAME: queue\nHOOKS:\nMANIFEST:\n";
    let notes = format!("\nNOTES:\nThanks: see: this\n  1. Apply:\n---\n{BINDING}---\n[unclosed\n");
    let forms: [(&str, Vec<u8>); 11] = [
        ("CRLF", crlf.clone().into()),
        ("mixed line ends", crlf.replace("---\r\n", "---\n").into()),
        ("bare CR", clean.replace('\n', "\r").into()),
        ("byte order mark", format!("\u{feff}{clean}").into()),
        ("UTF-16", utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes)),
        ("UTF-16, big-endian and unmarked", utf16(&clean, u16::to_be_bytes)),
        ("Latin-1", [b"# r\xf4le\n", clean.as_bytes()].concat()),
        ("empty documents", format!("---\n---\n# Source: a/b.yaml\n\n---\n{clean}---\n").into()),
        ("end markers", clean.replace("\n---\n", "\n...\n---\n").into()),
        (
            "registry noise",
            format!("Pulled: example.test/q:1\nDigest: sha256:00\n---\n{clean}").into(),
        ),
        ("dry run", format!("{preamble}---\n{clean}{notes}").into()),
    ];
    for (name, bytes) in forms {
        let scratch = Scratch::new();
        let piped = scratch.run_with_stdin(&["check", "-", "--format", "json"], &bytes);
        for run in [scratch.write("other name", bytes).check(&["other name"]), piped] {
            assert_eq!((run.code, fingerprints(&run)), (1, expected.clone()), "{name}: {run:?}");
        }
    }
}

#[test]
fn a_broken_document_is_an_error_and_the_others_are_still_checked() {
    let run = check(&format!("a: b: c\n---\n{}", script("a", &[UNCHECKED])), &[]);
    assert_error(&run, "input.yaml:1:", "invalid YAML");
    assert_eq!(run.rules(), [CURL]);
    assert_error(
        &check(&format!("a: [oops\n---\n{}", incident()), &[]),
        "input.yaml:1:",
        "invalid YAML",
    );
}

#[test]
fn no_object_at_all_is_an_error_unless_that_is_allowed() {
    assert_error(&check("services: {}\n", &[]), "input.yaml:", "no Kubernetes object");
    assert_eq!(check("services: {}\n", &["--allow-empty"]).code, 0);
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a}\n";
    assert_eq!(check(crd, &[]).code, 0);
}

#[test]
fn an_empty_pipe_fails_even_beside_a_good_file() {
    assert_error(&check(&config_map("a", "b"), &["-"]), "<stdin>:", "no Kubernetes object");
}

#[test]
fn an_empty_previous_state_is_an_error_unless_the_cluster_said_so() {
    let scratch = Scratch::new();
    scratch.write("a.yaml", config_map("a", "b")).write("dump.yaml", "{kind: List, items: []}");
    assert_eq!(scratch.check(&["a.yaml", "--previous", "dump.yaml"]).code, 0);
    assert_error(&check(&config_map("a", "b"), &["--previous", "-"]), "-:", "previous state");
}

#[test]
fn unusable_input_is_named() {
    let scratch = Scratch::new();
    scratch.write("binary.yaml", (0..=255).collect::<Vec<u8>>());
    scratch
        .write("raw.yaml", "kind: Pod\napiVersion: v1\nmetadata:\n  name: {{ .Release.Name }}\n");
    let huge = std::fs::File::create(scratch.path().join("huge.yaml")).unwrap();
    huge.set_len(257 << 20).unwrap();
    assert_error(&scratch.check(&["gone.yaml"]), "gone.yaml:", "no such file");
    assert_error(&scratch.check(&["binary.yaml"]), "binary.yaml:", "binary");
    assert_error(&scratch.check(&["raw.yaml"]), "raw.yaml:4:", "raw template");
    assert_error(&scratch.check(&["huge.yaml"]), "huge.yaml:", "limit of 256 MiB");
}

#[test]
fn an_alerts_braces_do_not_make_a_broken_file_a_template() {
    let text = script("a", &["{{ $labels.pod }} is down", "{{ range .Alerts }}"]) + "  x: a: b\n";
    let run = Scratch::new().write("alerts.yaml", text).check(&["."]);
    assert_error(&run, "alerts.yaml:9:", "invalid YAML");
}
