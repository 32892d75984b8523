//! Scripts that are too much for the interpreter end quickly, and say so.

use super::build::probe;
use crate::support::check;

const CALL: &str = "curl -s http://a/health";

fn skipped_reason(script: &str) -> String {
    let run = check(&probe(script), &[]);
    assert!(run.code < 2, "{run:?}");
    run.json()["skipped"][0]["reason"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn past_a_limit_plain_calls_are_still_reported() {
    let fan_out: String = (0..60).map(|n| format!("f{n}() {{ f{0}; f{0}; }}\n", n + 1)).collect();
    let script = format!("{fan_out}f60() {{ :; }}\nf0\n{CALL}");
    assert!(skipped_reason(&script).contains("limit of 200000 steps"));
    assert_eq!(check(&probe(&script), &[]).rules(), ["curl-without-fail"]);
}

#[test]
fn depth_is_bounded() {
    assert!(
        skipped_reason(&format!("echo {}{CALL}{}", "$(".repeat(5000), ")".repeat(5000)))
            .contains("could not be parsed")
    );
    assert!(
        skipped_reason(&format!("echo {}x{}", "${a:-".repeat(5000), "}".repeat(5000)))
            .contains("could not be parsed")
    );
    assert!(skipped_reason("x='eval \"$x\"'; eval \"$x\"").contains("nested commands"));
    assert!(skipped_reason("f() { f; }; f").contains("calls itself"));
}

#[test]
fn unclosed_expansions_that_would_stall_the_parser_are_refused() {
    assert!(skipped_reason(&format!("echo {}", "${a:-$(x ".repeat(10))).contains("limit of 4"));
    assert!(skipped_reason(&format!("echo {}", "${a:-$(x) ".repeat(10))).contains("limit of 8"));
    let in_a_row = "time echo ${a:-$(x)}\n".repeat(10);
    assert_eq!(skipped_reason(&in_a_row), "");
}

#[test]
fn cheap_but_awkward_scripts_are_analysed() {
    let branches: String =
        (0..200).map(|n| format!("if [ -f /f{n} ]; then v{n}=a; else v{n}=b; fi\n")).collect();
    let doubling = format!("x=ab\n{}", "x=$x$x\n".repeat(80));
    let list = format!("a=(x)\n{}", "a=(\"${a[@]}\" \"${a[@]}\")\n".repeat(80));
    for start in [
        &branches,
        &doubling,
        &list,
        "for i in {1..2000000000}; do :; done\n",
        "echo {a,b}{a,b}{a,b}{1..9}{1..9}{1..9}\n",
    ] {
        let run = check(&probe(&format!("{start}{CALL}")), &[]);
        assert_eq!(run.rules(), ["curl-without-fail", "probe-ignores-error"], "{start:.40}");
    }
}
