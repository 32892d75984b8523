//! Scalars without quotes.

use std::ops::Range;

use super::cursor::{Cursor, starts_blank};
use super::require;

/// Passes the part of a plain scalar that is on this line, whose extent `length` gives.
pub fn first_line<'a>(
    cursor: &mut Cursor<'a>,
    length: impl Fn(&[u8]) -> Option<usize>,
) -> Option<&'a str> {
    match cursor.rest() {
        [b'-', rest @ ..] if starts_blank(rest) => return None,
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] if cursor.is_at(0) => return None,
        [b'?' | b':' | b',' | b'[' | b']' | b'{' | b'}' | b'&' | b'*' | b'!', ..]
        | [b'|' | b'>' | b'%' | b'@' | b'`', ..] => return None,
        _ => {}
    }
    take(cursor, length)
}

fn take<'a>(cursor: &mut Cursor<'a>, length: impl Fn(&[u8]) -> Option<usize>) -> Option<&'a str> {
    let start = cursor.at;
    let text = cursor.text[start..start + length(cursor.rest())?].trim_ascii_end();
    cursor.at += text.len();
    Some(text)
}

/// Outside brackets, only `: `, a comment or the end of the line stops it.
pub fn in_block(line: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += line[at..].iter().take_while(|&&byte| !MAY_STOP[usize::from(byte)]).count();
        match &line[at..] {
            [b'\t', ..] => return None,
            [b':', rest @ ..] if !starts_blank(rest) => at += 1,
            [b'#', ..] if !line[..at].ends_with(b" ") => at += 1,
            _ => return Some(at),
        }
    }
}

const MAY_STOP: [bool; 256] = {
    let mut table = [false; 256];
    let (stops, mut index) = (b":#\t\r\n", 0);
    while index < stops.len() {
        table[stops[index] as usize] = true;
        index += 1;
    }
    table
};

/// Inside brackets, parsers disagree on a `?`, and on a `:` before a bracket or a comma.
pub fn in_flow(line: &[u8]) -> Option<usize> {
    let end = line.iter().position(|byte| b",[]{}?\r\n".contains(byte))?;
    let length = in_block(&line[..end])?;
    let is_disputed =
        line[end] == b'?' || line[length..end] == *b":" && !starts_blank(&line[end..]);
    (!is_disputed).then_some(length)
}

/// The value and the end of a scalar that goes on after `first_line`. The cursor is at the next token.
pub fn folded(
    cursor: &mut Cursor,
    first_line: Range<usize>,
    parent: usize,
) -> Option<(String, usize)> {
    let mut text = cursor.text[first_line.clone()].to_owned();
    if text.starts_with(['"', '\'']) {
        return None;
    }
    let mut end = first_line.end;
    while cursor.is_inside(parent) {
        let between = &cursor.text[end..cursor.at];
        match between.matches('\n').count() {
            _ if between.contains('#') => return None,
            1 => text.push(' '),
            breaks => text.extend(std::iter::repeat_n('\n', breaks - 1)),
        }
        text.push_str(take(cursor, in_block)?);
        end = cursor.at;
        require(cursor.next_line())?;
    }
    Some((text, end))
}
