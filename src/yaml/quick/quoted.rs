//! Scalars in single or double quotes.

use compact_str::CompactString;

use super::cursor::Cursor;

pub fn read(cursor: &mut Cursor) -> Option<CompactString> {
    let quote = cursor.peek()?;
    let escape = if quote == b'"' { b'\\' } else { quote };
    cursor.at += 1;
    let mut value = String::new();
    loop {
        let end = cursor.at + memchr::memchr3(quote, escape, b'\n', cursor.rest())?;
        let stretch = &cursor.text[cursor.at..end];
        cursor.at = end;
        match *cursor.rest() {
            [b'\n', ..] => {
                value.push_str(stretch.trim_ascii_end());
                match skip_breaks(cursor)? {
                    1 => value.push(' '),
                    breaks => value.extend(std::iter::repeat_n('\n', breaks - 1)),
                }
            }
            [b'\\', b'\r' | b'\n', ..] => {
                value.push_str(stretch);
                cursor.at += 1;
                value.extend(std::iter::repeat_n('\n', skip_breaks(cursor)? - 1));
            }
            [b'\\', ..] | [b'\'', b'\'', ..] => {
                value.push_str(stretch);
                value.push(unescape(cursor)?);
            }
            _ => {
                cursor.at += 1;
                return Some(if value.is_empty() {
                    stretch.into()
                } else {
                    (value + stretch).into()
                });
            }
        }
    }
}

/// Passes line breaks and the indentation after each, and counts them.
fn skip_breaks(cursor: &mut Cursor) -> Option<usize> {
    let mut breaks = 0;
    while cursor.skip_break() {
        breaks += 1;
        cursor.skip_spaces();
    }
    let may_end_document = cursor.is_at(0) && matches!(cursor.peek()?, b'.' | b'-');
    (cursor.peek()? != b'\t' && !may_end_document).then_some(breaks)
}

fn unescape(cursor: &mut Cursor) -> Option<char> {
    let &[opening, letter] = cursor.rest().first_chunk()?;
    cursor.at += 2;
    let digits = match letter {
        b'\'' if opening == letter => return Some('\''),
        b'"' | b'\\' | b' ' => return Some(letter.into()),
        b'n' => return Some('\n'),
        b'r' => return Some('\r'),
        b't' => return Some('\t'),
        b'x' => 2,
        b'u' => 4,
        b'U' => 8,
        _ => return None,
    };
    let code = cursor.text.get(cursor.at..cursor.at + digits).filter(|code| !code.contains('+'))?;
    cursor.at += digits;
    char::from_u32(u32::from_str_radix(code, 16).ok()?)
}
