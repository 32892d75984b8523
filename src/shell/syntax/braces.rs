//! `{a,b}` and `{1..5}`, which bash expands before anything else.

use super::word::closing;
use crate::shell::{Text, counted};

const MAX_WORDS: usize = 256;

pub fn expand(word: &Text) -> Vec<Text> {
    let mut done = Vec::new();
    let mut pending = vec![word.clone()];
    while let Some(word) = pending.pop() {
        if done.len() + pending.len() > MAX_WORDS {
            done.push(crate::shell::hole::WORDS.into());
            break;
        }
        let Some((start, end, choices)) = first_group(&word) else {
            done.push(word);
            continue;
        };
        let (before, after) = (word.slice(0..start), word.slice(end + 1..word.len()));
        pending
            .extend(choices.iter().rev().map(|choice| Text::join([&before, choice, &after], "")));
    }
    done
}

/// The offsets of the first pair of braces that expands, and what it expands to.
fn first_group(word: &Text) -> Option<(usize, usize, Vec<Text>)> {
    let mut from = 0;
    loop {
        let start = from + closing(&word[from..], b'{', b'{')?;
        from = start + 1;
        let Some(length) = closing(&word[from..], b'{', b'}') else { continue };
        let inside = word.slice(from..from + length);
        let choices = sequence(&inside).unwrap_or_else(|| alternatives(&inside));
        if choices.len() > 1 || sequence(&inside).is_some() {
            return Some((start, from + length, choices));
        }
    }
}

fn sequence(inside: &str) -> Option<Vec<Text>> {
    let numbers: Vec<i64> =
        inside.split("..").map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let (first, last, step) = match numbers[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.checked_abs()?.max(1)),
        _ => return None,
    };
    Some(counted(first, if first <= last { step } else { -step }, last))
}

fn alternatives(inside: &Text) -> Vec<Text> {
    let mut choices = Vec::new();
    let (mut start, mut at) = (0, 0);
    while let Some(comma) = closing(&inside[at..], b',', b',').map(|comma| at + comma) {
        let so_far = &inside[start..comma];
        at = comma + 1;
        if so_far.matches('{').count() <= so_far.matches('}').count() {
            choices.push(inside.slice(start..comma));
            start = at;
        }
    }
    choices.push(inside.slice(start..inside.len()));
    choices
}
