//! pre-commit, the GitHub action and the Helm plugin. `.ci/installs` tries the routes that compile.

use super::{fixed, git, git_command, queue, read, run_in, with_queue, write_chart};
use crate::support::{self, Run, Scratch};

const ETCD_CASE: &str = "testdata/cases/incidents/8-etcd-tls-dropped-by-change";

/// A repository whose commits go through the real pre-commit and our `probity-system` hook.
struct Hooked {
    repository: Scratch,
    hooks: Scratch,
}

impl Hooked {
    fn new() -> Self {
        let (repository, hooks) = (Scratch::new(), Scratch::new());
        hooks.write(".pre-commit-hooks.yaml", support::read(".pre-commit-hooks.yaml"));
        for args in
            [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "hooks"], &["tag", "v0"]]
        {
            git(&hooks, args);
        }
        let config = format!(
            "repos:\n- repo: {}\n  rev: v0\n  hooks: [{{id: probity-system}}]\n",
            hooks.path().display()
        );
        git(repository.write(".pre-commit-config.yaml", config), &["init", "-qb", "main"]);
        let hooked = Self { repository, hooks };
        assert_eq!(hooked.pre_commit(&["install"]).code, 0);
        hooked
    }

    fn run(&self, command: &mut std::process::Command) -> Run {
        let run = run_in(
            &self.repository,
            command.env("PRE_COMMIT_HOME", self.hooks.path().join("home")),
        );
        Run { stdout: run.stdout + &run.stderr, stderr: String::new(), ..run }
    }

    fn pre_commit(&self, args: &[&str]) -> Run {
        self.run(support::program("pre-commit").env("GIT_CONFIG_GLOBAL", "/dev/null").args(args))
    }

    fn commit(&self, args: &[&str]) -> Run {
        git(&self.repository, &["add", "--all"]);
        self.run(git_command().args(["commit", "-qm", "change"]).args(args))
    }
}

#[track_caller]
fn assert_passed(run: &Run) {
    assert!(run.code == 0 && run.stdout.contains("Passed"), "{}", run.stdout);
}

#[track_caller]
fn assert_failed(run: &Run, rule: &str) {
    assert!(run.code == 1 && run.stdout.contains(rule), "{}", run.stdout);
}

#[test]
#[ignore = "needs pre-commit and helm"]
fn a_clean_chart_passes_and_deleting_its_role_binding_fails() {
    let hooked = Hooked::new();
    write_chart(&hooked.repository, fixed);
    hooked.repository.write("playbook.yaml", "- hosts: {{ all }\n");
    assert_passed(&hooked.commit(&[]));
    hooked.repository.write("queue/values.yaml", "image: example.test/queue:2\nreplicas: 2\n");
    assert_passed(&hooked.commit(&[]));
    git(&hooked.repository, &["rm", "-q", "queue/templates/rolebinding.yaml"]);
    assert_failed(&hooked.commit(&[]), "rbac-missing");
}

#[test]
#[ignore = "needs pre-commit"]
fn removing_tls_from_an_etcd_fails_at_commit_and_over_a_range() {
    let hooked = Hooked::new();
    hooked.repository.write("etcd.yaml", support::read(&format!("{ETCD_CASE}/previous.yaml")));
    assert_passed(&hooked.commit(&[]));
    hooked.repository.write("etcd.yaml", support::read(&format!("{ETCD_CASE}/input.yaml")));
    assert_failed(&hooked.commit(&[]), "etcd-tls-orphan");
    assert_eq!(hooked.commit(&["--no-verify"]).code, 0);
    assert_failed(
        &hooked.pre_commit(&["run", "--from-ref", "HEAD~", "--to-ref", "HEAD"]),
        "etcd-tls-orphan",
    );
}

#[test]
#[ignore = "needs pre-commit"]
fn an_unrelated_commit_passes_but_all_files_means_all() {
    let hooked = Hooked::new();
    assert_passed(&hooked.commit(&[]));
    hooked.repository.write("queue.yaml", queue());
    assert_eq!(hooked.commit(&["--no-verify"]).code, 0);
    hooked.repository.write("notes.md", "Nothing to do with Kubernetes.\n");
    assert_passed(&hooked.commit(&[]));
    assert_failed(&hooked.pre_commit(&["run", "--all-files"]), "curl-without-fail");
}

#[test]
#[ignore = "needs bash"]
fn the_action_annotates_or_writes_sarif() {
    let scratch = Scratch::new();
    scratch.write("my $(queue).yaml", queue());
    let action = |sarif_file| {
        let mut bash = support::program("bash");
        bash.arg(support::project("packaging/action.sh")).envs([
            ("INPUT_PATHS", "my $(queue).yaml\n"),
            ("INPUT_ARGS", "--disable\ncurl-without-fail"),
            ("INPUT_SINCE", ""),
            ("INPUT_FAIL_ON", "warning"),
            ("INPUT_SARIF_FILE", sarif_file),
        ]);
        run_in(&scratch, &mut bash)
    };
    let annotated = action("");
    assert_failed(&annotated, "title=probe-ignores-error::");
    assert!(!annotated.stdout.contains("title=curl-without-fail"));
    assert_failed(&action("out.sarif"), "error[probe-ignores-error]");
    assert!(read(&scratch, "out.sarif").contains(r#""ruleId": "probe-ignores-error""#));
}

#[test]
#[ignore = "needs helm"]
fn the_helm_plugin_passes_on_the_namespace_and_the_exit_status() {
    let scratch = with_queue();
    write_chart(&scratch, str::to_owned);
    for file in ["plugin.yaml", "packaging/helm-install.sh", "packaging/helm-run.sh"] {
        scratch.write(&format!("plugin/{file}"), support::read(file));
    }
    let helm = |args: &[&str]| {
        run_in(
            &scratch,
            support::program("helm")
                .args(args)
                .env("HELM_DATA_HOME", scratch.path().join("installed")),
        )
    };
    assert_eq!(helm(&["plugin", "install", "./plugin"]).code, 0);
    let run = helm(&["probity", "queue", "-n", "shop", "--format", "json"]);
    assert_failed(&run, "probe-ignores-error");
    assert_eq!(run.findings()[0]["object"]["namespace"], "shop");
    assert!(helm(&["probity", "explain", "rbac-missing"]).stdout.starts_with("# rbac-missing"));
}

#[test]
fn the_helm_plugin_has_the_crates_version() {
    assert!(support::read("plugin.yaml").contains(concat!(
        "\nversion: ",
        env!("CARGO_PKG_VERSION"),
        "\n"
    )));
}
