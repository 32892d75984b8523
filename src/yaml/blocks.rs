//! A short cut for long literal blocks, which are a third of a typical render.
//!
//! libyaml spends as much on a byte of a block as on one of structure. So it is shown only a block's
//! first and last lines, and the lines between are put back by stripping their indentation.

use std::ops::Range;

/// Shorter blocks are not worth the copy.
const MIN_LENGTH: usize = 256;

pub struct Middle {
    /// Where the block's `|` is.
    pub header: usize,
    pub lines: Range<usize>,
    indent: usize,
}

impl Middle {
    /// The block's value, from that of its first and last lines alone.
    pub fn restore(&self, source: &str, ends: &str) -> String {
        let (first, last) = ends.split_at(ends.find('\n').map_or(0, |at| at + 1));
        let mut value = String::with_capacity(ends.len() + self.lines.len());
        value.push_str(first);
        for line in source[self.lines.clone()].split_inclusive('\n') {
            value.push_str(&line[self.indent.min(line.len() - 1)..]);
        }
        value + last
    }
}

/// What looks like a literal block in a document. The parser has the last word on each.
pub fn middles(source: &str, range: Range<usize>) -> Vec<Middle> {
    let text = &source[..range.end];
    let mut middles = Vec::new();
    let mut at = range.start;
    while let Some(bar) = text[at..].find('|').map(|found| at + found) {
        at = bar + 1;
        if let Some((middle, end)) = block_at(text, bar) {
            // libyaml refuses control characters, and takes some others for line breaks.
            let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
            let body = &text.as_bytes()[bar..end];
            if middle.lines.len() >= MIN_LENGTH
                && body.iter().fold(true, |all, &byte| all & is_plain(byte))
            {
                middles.push(middle);
            }
            at = end;
        }
    }
    middles
}

fn block_at(text: &str, bar: usize) -> Option<(Middle, usize)> {
    let after = &text[bar + 1..];
    let body = after.strip_prefix(['-', '+']).unwrap_or(after).strip_prefix('\n')?;
    let header = &text[text[..bar].rfind('\n').map_or(0, |at| at + 1)..bar];
    let indent_of = |line: &str| line.bytes().take_while(|&byte| byte == b' ').count();
    let first = body.split_inclusive('\n').next()?;
    let indent = indent_of(first);
    let key_column = if header.ends_with(": ") {
        header.len() - header.trim_start_matches([' ', '-']).len()
    } else {
        header.strip_suffix("- ")?.len()
    };
    if indent <= key_column || first.trim().is_empty() {
        return None;
    }
    let start = text.len() - body.len() + first.len();
    let (mut last, mut end) = (start, start);
    for line in text[start..].split_inclusive('\n') {
        match indent_of(line) {
            blank if line[blank..] == *"\n" => {}
            own if own >= indent => last = end,
            _ => break,
        }
        end += line.len();
    }
    Some((Middle { header: bar, lines: start..last, indent }, end))
}
