//! Scalars that open with `|` or `>`.

use compact_str::CompactString;

use super::cursor::{Cursor, count_spaces};
use super::require;

/// The value, and where it ends. `parent` is the column of the collection that holds it.
pub fn read(cursor: &mut Cursor, parent: usize) -> Option<(CompactString, usize)> {
    let folds = cursor.peek()? == b'>';
    cursor.at += 1;
    let chomping = cursor.peek().filter(|sign| b"+-".contains(sign));
    cursor.at += usize::from(chomping.is_some());
    cursor.skip_spaces();
    require(cursor.skip_break())?;
    let indent = indentation(cursor.rest(), parent)?;

    let mut value = String::new();
    // The line breaks since the last line of text, and whether that line was indented further.
    let (mut breaks, mut was_indented) = (0, true);
    while cursor.peek().is_some() {
        let spaces = count_spaces(cursor.rest()).min(indent);
        cursor.at += spaces;
        if cursor.skip_break() {
            breaks += 1;
            continue;
        }
        if spaces < indent {
            cursor.at = cursor.line_start;
            require(!matches!(cursor.rest().get(spaces), None | Some(b'\t')))?;
            break;
        }
        let line =
            Some(&cursor.text[cursor.at..cursor.line_end()]).filter(|line| !line.is_empty())?;
        let is_indented = line.starts_with([' ', '\t']);
        let joins = folds && !was_indented && !is_indented;
        if joins && breaks == 1 {
            value.push(' ');
        }
        value.extend(std::iter::repeat_n('\n', breaks - usize::from(joins)));
        value.push_str(line);
        cursor.at += line.len();
        cursor.skip_break();
        (breaks, was_indented) = (1, is_indented);
    }
    let kept = match chomping {
        Some(b'-') => 0,
        Some(_) => breaks,
        None => usize::from(!value.is_empty()),
    };
    value.extend(std::iter::repeat_n('\n', kept));
    value.shrink_to_fit();
    Some((value.into(), cursor.at))
}

/// That of the first line of text, or of a longer blank line before it.
fn indentation(mut body: &[u8], parent: usize) -> Option<usize> {
    let mut indent = parent + 1;
    loop {
        let spaces = count_spaces(body);
        indent = indent.max(spaces);
        body = match &body[spaces..] {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => rest,
            [b'\t', ..] => return None,
            _ => return Some(indent),
        };
    }
}
