//! shuck is the judge: whatever the short cut reads, it must read alike.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::shell::Text;
use crate::shell::syntax::from_shuck;
use crate::shell::syntax::lowering::read;

/// Whether the short cut read the script, and whether shuck did.
fn compare(script: &str) -> [bool; 2] {
    let source = Text::written(script, 0);
    let [quick, full] = [super::script, from_shuck::script].map(|reader| read(&source, reader));
    if quick.is_ok() {
        let [quick, full] = [&quick, &full].map(|program| format!("{program:?}"));
        assert_eq!(quick, full, "{script:?}");
    }
    [quick.is_ok(), full.is_ok()]
}

fn total(scripts: impl Iterator<Item = String>) -> [usize; 2] {
    let add = |[a, b]: [usize; 2], [c, d]: [bool; 2]| [a + usize::from(c), b + usize::from(d)];
    scripts.map(|script| compare(&script)).fold([0, 0], add)
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

/// `PROBITY_SCRIPTS` names another folder of scripts to compare on.
fn samples() -> Vec<String> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/everyday-shell");
    let folder = std::env::var_os("PROBITY_SCRIPTS").map_or(own, PathBuf::from);
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect()
}

#[test]
fn reads_everyday_scripts_as_shuck_does() {
    let [quick, valid] = total(samples().into_iter());
    assert!(valid > 0 && quick * 10 > valid * 9, "{quick} of {valid}");
}

const DAMAGE: [&str; 56] = [
    " ", "\n", "\t", "\r", ";", ";;", "&", "&&", "|", "||", "(", ")", "((", "))", "{", "}", " { ",
    " } ", "[", "]", " [[ ", " ]] ", "<", ">", "<<", "2>", ">&", "'", "\"", "`", "\\", "\\\n", "$",
    "$(", "${", "$((", "#", " #", "=", "+=", "!", " ! ", ",", "..", "*", "-", "1", "é", "\u{fdd0}",
    " do ", " in ", "fi", "esac", "EOF", "export ", "exit ",
];

/// A few lines of a sample, with a few slips in them.
fn damaged(rng: &mut Rng, samples: &[String]) -> String {
    let paragraphs: Vec<_> = samples[rng.usize(..samples.len())].split("\n\n").collect();
    let mut script = paragraphs[rng.usize(..paragraphs.len())].to_owned();
    for _ in 0..rng.usize(1..4) {
        let at = script.floor_char_boundary(rng.usize(..=script.len()));
        match rng.usize(..8) {
            0 => script.truncate(at),
            1 | 2 => script.replace_range(at..script.ceil_char_boundary(at + rng.usize(1..4)), ""),
            _ => script.insert_str(at, DAMAGE[rng.usize(..DAMAGE.len())]),
        }
    }
    script
}

#[test]
fn reads_damaged_scripts_as_shuck_does_or_not_at_all() {
    let (mut rng, samples) = (Rng::with_seed(setting("PROBITY_SEED").unwrap_or(1)), samples());
    let cases = 0..setting("PROBITY_CASES").unwrap_or(20_000);
    let [quick, valid] = total(cases.map(|_| damaged(&mut rng, &samples)));
    assert!(quick * 2 > valid, "{quick} of {valid}");
}
