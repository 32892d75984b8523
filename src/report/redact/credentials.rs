//! Credentials, known by what stands before them or by their own shape.

use std::iter::successors;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// A line of YAML or shell.
    Code,
    /// A sentence, in which `token: mount it` and `--token and` hold no credential.
    Prose,
}

/// How the name of a credential ends.
const NAME: &str = r"(?:pass(?:word|wd|phrase)?|[_-]pwd?|secret|token|credentials?|cookie|signature|\bsig|\bauth|(?:api|access|secret|private|license|auth)[_-]?key)";
/// A quoted or a bare word.
const VALUE: &str = r#"(?:\\?"([^"\n]*[^"\n\\])|'([^'\n]+)|([^\s"'`\\&;,)]+))"#;
/// The space between two words of a command.
const GAP: &str = r#"(?:["']?,?[ \t]+(?:\\\r?\n\s*)?|["']?\r?\n\s*- )"#;

/// In each pattern, the one group that takes part is the credential.
fn pattern() -> Regex {
    let patterns = [
        r#"://[^\s/:@"']*:([^\s/"']+)@"#.to_owned(),
        r#"://([\w-]{16,})@"#.to_owned(),
        format!(r#"authorization\\?["']?[:=] *\\?["']?(?:(?:bearer|basic|token|apikey) +)?{VALUE}"#),
        r"\bbearer +([\w.~+/=-]*\d[\w.~+/=-]*)".to_owned(),
        format!(r#"(?:\B-[a-z]*u|--(?:proxy-)?user)(?:=|{GAP})?(?:"[^\s:"]*:([^"\n]+)|'[^\s:']*:([^'\n]+)|[^\s:"']*:{VALUE})"#),
        format!(r"--(?:[\w-]*{NAME}|oauth2-bearer){GAP}{VALUE}"),
        format!(r#"{NAME}["']?,?\s+value: *{VALUE}"#),
        format!(r#"{NAME}\\?["']?(?:=|:[-=]| *: *){VALUE}"#),
        format!(r"\b(?:mysql|mariadb)\w* (?:[^\n|;]* )?(?-i:-p){VALUE}"),
        format!(r"\b(?:(?:redis|valkey)-cli (?:[^\n|;]* )?-a|(?:sshpass|mongo\w*|login) (?:[^\n|;]* )?-p) +{VALUE}"),
        r"(?:hooks\.slack\.com/services|/api/webhooks|/webhookb2)/([\w/@-]+)".to_owned(),
        r"\b((?-i:eyJ[\w-]{8,}\.[\w.-]{8,}|(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hvs\.)[\w-]{12,}|AKIA\w{16}))".to_owned(),
    ];
    let mut builder = RegexBuilder::new(&patterns.join("|"));
    builder.unicode(false).case_insensitive(true).build().expect("the patterns are constant")
}

/// Each pattern holds one of these. Most messages hold none, and never pay for compiling it.
const HINTS: &[&str] = &[
    "@", "=", ":", " -", "\"-", "'-", "bearer", "hook", "eyj", "_", "glpat-", "xox", "hvs.", "akia",
];

pub fn find(text: &str, style: Style) -> Vec<Range<usize>> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(pattern);
    let lower = text.to_ascii_lowercase();
    if !text.starts_with('-') && !HINTS.iter().any(|hint| lower.contains(hint)) {
        return Vec::new();
    }
    // Matches may overlap: `TOKEN="$(curl -u a:b)"` is a reference with a credential inside.
    let matches = successors(PATTERN.captures(text.as_bytes()), |last| {
        PATTERN.captures_at(text.as_bytes(), last.get_match().start() + 1)
    });
    let values = matches.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.range()));
    values
        .filter(|value| !is_reference(&text[value.clone()]))
        .filter(|value| style == Style::Code || !is_next_word(text, value))
        .collect()
}

/// A variable, a substitution, a template action, a path or a switch says where a credential is.
fn is_reference(value: &str) -> bool {
    let is_variable = |rest: &str| {
        rest.starts_with(|first: char| first.is_ascii_alphabetic() || "({_".contains(first))
            || (rest.len() == 1)
    };
    let has_default = value.starts_with("${") && value.contains(":-") && !value.contains(":-}");
    (value.strip_prefix('$').is_some_and(is_variable) && !has_default)
        || value.starts_with(['{', '[', '<', '`', '/', '|', '>', '…'])
        || value.starts_with("--")
        || value.to_ascii_lowercase().starts_with("authorization:")
        || ["true", "false", "null", "$", "bearer", "basic"].contains(&&*value.to_ascii_lowercase())
}

fn is_next_word(text: &str, value: &Range<usize>) -> bool {
    let word = text[value.clone()].trim_end_matches(['.', ':']);
    text[..value.start].ends_with(' ')
        && word.len() < 12
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}
