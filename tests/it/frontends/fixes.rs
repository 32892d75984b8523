use super::{fixed, git, queue, read, with_queue};
use crate::support::Scratch;

#[test]
fn fix_edits_the_file_and_reports_what_is_left() {
    let scratch = with_queue();
    let run = scratch.run(&["check", "queue.yaml", "--fix"]);
    assert_eq!(read(&scratch, "queue.yaml"), fixed(&queue()));
    assert!(run.code == 0 && run.stdout.starts_with("No findings"), "{run:?}");
    assert!(
        run.stderr.contains("Fixed 2 calls in queue.yaml") && run.stderr.contains("used to go on"),
        "{run:?}"
    );
}

#[test]
fn the_diff_writes_nothing_and_applies_with_git() {
    for text in [queue(), queue().replace('\n', "\r\n"), queue().replace("exit 1\n", "exit\t1\n")] {
        let scratch = Scratch::new();
        let run = scratch.write("queue.yaml", &text).run(&["check", "queue.yaml", "--diff"]);
        assert!(run.code == 1 && run.stderr.contains("used to go on"), "{run:?}");
        assert_eq!(read(&scratch, "queue.yaml"), text);
        git(scratch.write("fix.patch", &run.stdout), &["apply", "fix.patch"]);
        assert_eq!(read(&scratch, "queue.yaml"), fixed(&text));
    }
}

#[test]
fn a_file_that_cannot_be_fixed_is_an_error() {
    let scratch = with_queue();
    let path = scratch.path().join("queue.yaml");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(path, permissions).unwrap();
    let run = scratch.run(&["check", "queue.yaml", "--fix"]);
    assert!(run.code == 2 && run.stdout.contains("queue.yaml: was not fixed"), "{run:?}");
}
