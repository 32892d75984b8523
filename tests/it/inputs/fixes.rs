//! What `--fix` does to files.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;
use crate::support::Scratch;

#[test]
fn every_other_byte_the_mode_and_links_stay_and_a_second_run_changes_nothing() {
    let before =
        format!("\u{feff}# é😀\n{}", script("s", &[UNCHECKED, UNCHECKED])).replace('\n', "\r\n");
    let encodings: [fn(&str) -> Vec<u8>; 2] =
        [|text| text.into(), |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        let scratch = Scratch::new();
        let path = scratch.write("real", encode(&before)).path().join("real");
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o750)).unwrap();
        symlink("real", scratch.path().join("link.yaml")).unwrap();
        for _ in 0..2 {
            assert_eq!(scratch.run(&["check", "link.yaml", "--fix"]).code, 0);
            assert_eq!(
                std::fs::read(&path).unwrap(),
                encode(&before.replace("curl", "curl --fail"))
            );
        }
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert!(scratch.path().join("link.yaml").is_symlink());
    }
}

#[test]
#[ignore = "needs helm"]
fn a_chart_is_fixed_wherever_its_calls_are_written() {
    let scratch = super::charts::shop();
    assert_eq!(scratch.check(&["shop"]).findings_of(CURL).len(), 6);
    scratch.run(&["check", "shop", "--fix"]);
    assert_eq!(places(&scratch.check(&["shop"]), CURL), NOTHING);
}

#[test]
#[ignore = "needs helm"]
fn a_guess_is_left_alone() {
    let scratch = super::charts::shop();
    let twins = script(
        "twins",
        &["{{- if .Values.ha }}", UNCHECKED, "{{- else }}", UNCHECKED, "{{- end }}"],
    );
    scratch.write("shop/templates/twins.yaml", &twins).run(&["check", "shop", "--fix"]);
    assert_eq!(places(&scratch.check(&["shop"]), CURL), ["~shop/templates/twins.yaml:8"]);
    assert_eq!(
        std::fs::read_to_string(scratch.path().join("shop/templates/twins.yaml")).unwrap(),
        twins
    );
}
