//! The README shows what the program really prints, and the manual's links lead somewhere.

use std::process::Command;

use crate::support::{BINARY, project, read};

#[test]
fn the_first_screen_shows_real_output() {
    let readme = read("README.md");
    let args = readme.split("cargo run --release -- ").nth(1).unwrap().split('#').next().unwrap();
    let output = Command::new(BINARY)
        .args(args.split_whitespace())
        .current_dir(project(""))
        .output()
        .unwrap();
    let shown = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains(shown), "{printed}");
    assert_eq!(output.status.code(), Some(1));
}

#[test]
fn every_page_is_linked_and_every_link_leads_to_a_file() {
    let readme = read("README.md");
    let mut pages = vec![project("README.md")];
    for folder in ["docs", "rules"] {
        for name in
            std::fs::read_dir(project(folder)).unwrap().map(|entry| entry.unwrap().file_name())
        {
            let page = format!("{folder}/{}", name.display());
            if page.ends_with(".md") {
                assert!(readme.contains(&format!("({page})")), "the README does not link {page}");
                pages.push(project(&page));
            }
        }
    }
    for page in pages {
        for link in std::fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.contains("://") || page.with_file_name(target).exists(),
                "{page:?}: {target}"
            );
        }
    }
}
