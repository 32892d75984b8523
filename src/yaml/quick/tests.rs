//! libyaml is the judge: whatever the short cut reads, it must read alike.

use std::path::Path;

use fastrand::Rng;

use super::read;
use crate::source::FileId;
use crate::yaml::build::with_libyaml;
use crate::yaml::split::{Form, split};

/// How many documents of the text the short cut read, and how many libyaml did.
fn compare(text: &str) -> [usize; 2] {
    let mut counts = [0, 0];
    for chunk in split(text).into_iter().filter(|chunk| chunk.form == Form::Yaml) {
        let full = with_libyaml(FileId(0), text, chunk.range.clone(), &[]);
        counts[1] += usize::from(full.is_ok());
        if let Some(quick) = read(FileId(0), text, chunk.range.clone(), &[]) {
            // Unlike `==`, this compares spans and styles too.
            let [quick, full] = [Ok(quick), full].map(|root| format!("{root:?}"));
            assert_eq!(quick, full, "{:?}", &text[chunk.range]);
            counts[0] += 1;
        }
    }
    counts
}

fn total(texts: impl Iterator<Item = String>) -> [usize; 2] {
    texts.map(|text| compare(&text)).fold([0, 0], |[a, b], [c, d]| [a + c, b + d])
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

/// `PROBITY_YAML` names another folder to compare on.
#[test]
fn reads_most_manifests_and_all_of_them_as_libyaml_does() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata");
    let files = ignore::Walk::new(std::env::var_os("PROBITY_YAML").map_or(own, Into::into));
    let paths = files.map(|entry| entry.unwrap().into_path());
    let manifests = paths.filter(|path| path.extension().is_some_and(|end| end == "yaml"));
    let [quick, valid] = total(manifests.filter_map(|path| std::fs::read_to_string(path).ok()));
    assert!(valid > 500 && quick * 10 > valid * 9, "{quick} of {valid}");
}

const SCALARS: [&str; 32] = [
    "a",
    "b c",
    "-x",
    "a:b",
    "a#b",
    "é",
    "0755",
    "1e3",
    "no",
    "~",
    "a, b",
    "x[0]",
    "it's",
    "a\n@b",
    "a  \n\n@- b\n@\"c\"",
    "1\n@2",
    "''",
    "\"\"",
    "'it''s # \\'",
    "'a \t\n\n@ b\n@'",
    "\"a\\n\\\"\\\\\\x41\\u00e9\\U0001F600\"",
    "\"a \\\n@\\ b\\\n\n@c\\t\n@d\"",
    "|\n@a\n@  b: c\n\n@# d",
    "|-\n\n@a\n@\tb\n@",
    "|+\n@a\n\n",
    "|",
    ">\n@a\n@b\n\n@c\n@  d\n@e",
    ">-\n\n@a\n\n\n@b\n@ ",
    "[]",
    "[a, 'b', \"c\", -d, e:f, g h,]",
    "[\n@a, # c\n@[b], {}\n@]",
    "{a: b, 'c': [1], d: {e:\n@f}}",
];
const KEYS: [&str; 8] = ["a", "b", "c d", "'e'", "\"f\" ", "1", "y", "g:h"];
const LINE_ENDS: [&str; 8] = ["\n", "\n", "\n", "\n", " \n", " # c\n", "\n\n", "\n# c\n"];
const DAMAGE: [&str; 40] = [
    " ", "  ", "\n", "\n ", "\r", "\r\n", "\t", ":", ": ", "-", "- ", "#", " #", "?", "? ", ",",
    "[", "]", "{", "}", "'", "\"", "\\", "|", ">", "+", "2", "&a ", "*a", "!", "%", "\n...\n",
    "---", "<<", "\u{85}", "\u{a0}", "\u{2028}", "\u{feff}", "\u{1}", "\u{7f}",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The cursor is already at `column` for the first child. In a scalar, `@` stands for indentation.
fn collection(rng: &mut Rng, column: usize, is_mapping: bool, out: &mut String) {
    for child in 0..rng.usize(1..4) {
        *out += &" ".repeat(if child == 0 { 0 } else { column });
        *out += &if is_mapping { format!("{}:", pick(rng, &KEYS)) } else { "-".into() };
        let (deeper, nests_mapping) = (column + rng.usize(1..4), rng.bool());
        let scalar = pick(rng, &SCALARS).replace('@', &" ".repeat(deeper));
        match rng.usize(..if column > 5 { 5 } else { 9 }) {
            0 => *out += pick(rng, &LINE_ENDS),
            1 => *out += &format!("\n{}{scalar}\n", " ".repeat(deeper)),
            2..5 => *out += &format!(" {scalar}{}", pick(rng, &LINE_ENDS)),
            5 | 6 if !is_mapping => {
                out.push(' ');
                collection(rng, column + 2, nests_mapping, out);
            }
            choice => {
                let column = if choice == 5 && !nests_mapping { column } else { deeper };
                *out += &format!("{}{}", pick(rng, &LINE_ENDS), " ".repeat(column));
                collection(rng, column, nests_mapping, out);
            }
        }
    }
}

fn document(rng: &mut Rng) -> String {
    let mut text = String::new();
    collection(rng, 0, true, &mut text);
    if rng.usize(..5) == 0 { text.replace('\n', "\r\n") } else { text }
}

fn damaged(rng: &mut Rng) -> String {
    let mut text = document(rng);
    for _ in 0..rng.usize(1..4) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        match rng.usize(..8) {
            0 => text.truncate(at),
            1 | 2 => text.replace_range(at..text.ceil_char_boundary(at + 1), ""),
            _ => text.insert_str(at, pick(rng, &DAMAGE)),
        }
    }
    text
}

fn generated(make: fn(&mut Rng) -> String) -> [usize; 2] {
    let mut rng = Rng::with_seed(setting("PROBITY_SEED").unwrap_or(1));
    total((0..setting("PROBITY_CASES").unwrap_or(20_000)).map(|_| make(&mut rng)))
}

#[test]
fn reads_generated_documents_as_libyaml_does() {
    let [quick, valid] = generated(document);
    assert!(valid > 0 && quick * 10 > valid * 9, "{quick} of {valid}");
}

#[test]
fn reads_damaged_documents_as_libyaml_does_or_not_at_all() {
    let [quick, valid] = generated(damaged);
    assert!(quick * 2 > valid, "{quick} of {valid}");
}

#[test]
fn a_key_that_is_too_long_for_libyaml_is_left_to_it() {
    assert_eq!(compare(&format!("{}: 1\n", "k".repeat(900))), [1, 1]);
    assert_eq!(compare(&format!("a: 1\n{}: 1\n", "k".repeat(1100))), [0, 0]);
}

#[test]
fn omitted_lines_inside_a_scalar_are_left_to_libyaml() {
    let without = |text: &str, gap| read(FileId(0), text, 0..text.len(), &[gap]);
    assert_eq!(without("a: [b,\n  c,\n]\n", 7..12).unwrap()["a"].items().len(), 1);
    assert!(without("abc: |\n  b\n  c\n", 7..11).is_none());
}
