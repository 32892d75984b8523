//! Where a word ends.

use super::require;
use crate::shell::syntax::word::sure_closing;

pub fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn is_blank(byte: Option<&u8>) -> bool {
    matches!(byte, None | Some(b' ' | b'\t' | b'\n' | b';'))
}

/// The length of the word that opens `text`, and whether it holds a `{` outside quotes.
pub fn measure(text: &str, mut ends: impl FnMut(u8) -> bool) -> Option<(usize, bool)> {
    let bytes = text.as_bytes();
    let (mut at, mut has_brace, mut awaited) = (0, false, None);
    if let [b'[' | b']', rest @ ..] = bytes
        && (is_blank(rest.first()) || bytes[0] == b']' && ends_word(rest[0]))
    {
        return Some((1, false));
    }
    loop {
        let inside = |skip: usize, open, close| {
            Some(skip + sure_closing(&text[at + skip..], open, close)? + 1)
        };
        at += match bytes[at..] {
            [b'\\'] | [b'$', b'[' | b'\\', ..] => return None,
            [b'#', ..] if at == 0 => return None,
            [b'\\', b'\n', next, ..] if ends_word(next) => break,
            [b'\\', b'\n', ..] => return None,
            [b'\\', ..] | [b'$', b'$', ..] => 2,
            [b'\'', ..] => 2 + memchr::memchr(b'\'', &bytes[at + 1..])?,
            [b'$', b'\'', ..] => 2 + escaped_length(&bytes[at + 2..], b'\'')?,
            [b'`', ..] => 1 + escaped_length(&bytes[at + 1..], b'`')?,
            [b'"', ..] => inside(1, b'"', b'"')?,
            [b'$', b'{', ..] => inside(2, b'}', b'}')?,
            [b'$', b'(', ..] => inside(2, b'(', b')')?,
            [b'<' | b'>', b'(', ..] => {
                inside(2, b'(', b')').filter(|&length| at == 0 && is_blank(bytes.get(length)))?
            }
            [byte, ..] if !ends(byte) => {
                has_brace |= byte == b'{';
                // shuck has its own ideas of where a word with stray brackets ends.
                awaited = match (byte, awaited) {
                    (b'[', None) => Some(b']'),
                    (b'{', None) => Some(b'}'),
                    (b']' | b'}', Some(close)) if byte == close => None,
                    (b'[' | b']' | b'{' | b'}', _) => return None,
                    _ => awaited,
                };
                1
            }
            _ => break,
        };
    }
    let word = &text[..at];
    require(at > 0 && awaited.is_none() && is_simple(word) && has_sound_parameters(word))?;
    Some((at, has_brace))
}

/// Whether counting brackets and quotes is sure to have found the end of this text. In a command, a
/// here-document, a `case` or a comment may mislead the count.
fn is_simple(text: &str) -> bool {
    let bytes = text.as_bytes();
    let misleads = |at: usize| match bytes[at..] {
        [b'<', b'<', after, ..] => after != b'<' && !bytes[..at].ends_with(b"<"),
        [b'#', ..] => bytes[..at].last().is_some_and(|&before| ends_word(before) || before == b'`'),
        _ => false,
    };
    memchr::memchr2(b'(', b'`', bytes).is_none()
        || !memchr::memchr2_iter(b'<', b'#', bytes).any(misleads) && !text.contains("esac")
}

/// Whether each `${` is followed by a name, and then by an operator or its `}`.
fn has_sound_parameters(text: &str) -> bool {
    let bytes = text.as_bytes();
    let opens = |&at: &usize| bytes[..at].ends_with(b"$") && !bytes[..at].ends_with(b"\\$");
    memchr::memchr_iter(b'{', bytes).filter(opens).all(|at| {
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_#!@*".contains(byte);
        bytes[at + 1..]
            .iter()
            .find(|byte| !is_part(byte))
            .is_some_and(|next| b"}:-=+?%/[^,".contains(next))
    })
}

/// The length up to and with the first `close` that no backslash precedes.
fn escaped_length(bytes: &[u8], close: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(close, b'\\', bytes.get(at..)?)? + 1;
        if bytes[at - 1] == close {
            return Some(at);
        }
        at += 1;
    }
}
