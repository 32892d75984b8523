//! Whether a piece of a template can have printed a piece of a render.
//!
//! A literal is printed whole or not at all. If it was printed, so was every other literal of its
//! block and of the blocks around it, in order, and with nothing in between unless an action
//! stands there. A place that breaks any of this is ruled out.

use std::ops::Range;

use memchr::memmem;

use super::outline::{Block, Item, Outline};

/// A literal that fits the render.
#[derive(Clone, Debug)]
pub struct Fit<'o> {
    pub outline: &'o Outline,
    pub item: usize,
    /// Where the literal starts in the render's skeleton.
    pub start: usize,
    /// The unbroken stretch of the render that it explains, with the literals that touch it.
    pub explained: Range<usize>,
    /// How many bytes were confirmed in all.
    pub evidence: usize,
}

/// Tests the literal `item`, which the render holds at `found`, against its surroundings.
pub fn fit<'o>(
    outline: &'o Outline,
    item: usize,
    found: Range<usize>,
    render: &[u8],
) -> Option<Fit<'o>> {
    let mut fit =
        Fit { outline, item, start: found.start, evidence: found.len(), explained: found.clone() };
    let mut rest = &render[..found.start];
    for (text, touches) in implied(outline, outline.items[..item].iter().rev(), false) {
        rest = if touches { rest.strip_suffix(text)? } else { &rest[..memmem::rfind(rest, text)?] };
        fit.explained.start -= if touches { text.len() } else { 0 };
        fit.evidence += text.len();
    }
    rest = &render[found.end..];
    for (text, touches) in implied(outline, outline.items[item + 1..].iter(), true) {
        let skipped = if touches { 0 } else { memmem::find(rest, text)? };
        rest = rest[skipped..].strip_prefix(text)?;
        fit.explained.end += if touches { text.len() } else { 0 };
        fit.evidence += text.len();
    }
    Some(fit)
}

/// Walks away from a literal, and yields those that must have been printed with it. The flag says
/// that nothing unknown has come between.
fn implied<'o>(
    outline: &'o Outline,
    mut items: impl Iterator<Item = &'o Item>,
    is_forward: bool,
) -> impl Iterator<Item = (&'o [u8], bool)> {
    let (mut depth, mut in_other_branch, mut touches) = (0, false, true);
    std::iter::from_fn(move || {
        loop {
            let item = items.next()?;
            match item {
                Item::Open(_) | Item::Close(_) if matches!(item, Item::Open(_)) == is_forward => {
                    depth += 1;
                    touches &= in_other_branch;
                }
                Item::Open(_) | Item::Close(_) if depth > 0 => depth -= 1,
                Item::Open(Block::Branch) | Item::Close(Block::Branch) => in_other_branch = false,
                Item::Open(Block::Loop) | Item::Close(Block::Loop) => {
                    // Another turn of the loop may have ended the document.
                    if outline.items.iter().any(|item| matches!(item, Item::Separator)) {
                        return None;
                    }
                    (in_other_branch, touches) = (false, false);
                }
                Item::Else => in_other_branch |= depth == 0,
                _ if in_other_branch => {}
                Item::Separator => return None,
                Item::Gap(_) => touches = false,
                Item::Text(text) if depth == 0 => return Some((text.bytes.as_slice(), touches)),
                Item::Text(_) => {}
            }
        }
    })
}
