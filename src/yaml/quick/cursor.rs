//! A place in a document, and the way over white space and comments to the next token.

use std::ops::Range;

pub struct Cursor<'a> {
    /// The file, up to the end of the document.
    pub text: &'a str,
    pub at: usize,
    pub line_start: usize,
    /// The lines to leave unread that still lie ahead.
    omit: &'a [Range<usize>],
}

impl<'a> Cursor<'a> {
    /// `None` unless every line break is `\n` or `\r\n`, and every other character is printable.
    pub fn new(text: &'a str, range: Range<usize>, omit: &'a [Range<usize>]) -> Option<Self> {
        let starts = std::iter::once(range.start).chain(omit.iter().map(|gap| gap.end));
        let ends = omit.iter().map(|gap| gap.start).chain([range.end]);
        let cursor =
            Self { text: &text[..range.end], at: range.start, line_start: range.start, omit };
        starts.zip(ends).all(|(start, end)| is_ordinary(&text[start..end])).then_some(cursor)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Whether all was read, and no omitted line was taken for part of a scalar.
    pub fn is_done(&self) -> bool {
        self.at == self.text.len() && self.omit.is_empty()
    }

    pub fn is_at(&self, column: usize) -> bool {
        self.at == self.line_start + column && self.at < self.text.len()
    }

    pub fn is_inside(&self, column: usize) -> bool {
        self.at > self.line_start + column && self.at < self.text.len()
    }

    /// A `-` or `:` means something only before white space.
    pub fn is_at_indicator(&self, indicator: u8) -> bool {
        matches!(self.rest(), [first, rest @ ..] if *first == indicator && starts_blank(rest))
    }

    pub fn skip_spaces(&mut self) {
        self.at += match self.rest() {
            [b' ', b' ', ..] => count_spaces(self.rest()),
            [b' ', ..] => 1,
            _ => 0,
        };
    }

    /// Where the text of this line ends, before any `\r`.
    pub fn line_end(&self) -> usize {
        let length = memchr::memchr2(b'\n', b'\r', self.rest());
        length.map_or(self.text.len(), |length| self.at + length)
    }

    /// Passes a line break, if there is one.
    pub fn skip_break(&mut self) -> bool {
        self.at += match self.peek() {
            Some(b'\n') => 1,
            Some(b'\r') => 2,
            _ => return false,
        };
        self.line_start = self.at;
        true
    }

    pub fn next_token(&mut self) {
        loop {
            self.skip_spaces();
            if self.peek() == Some(b'#') {
                self.at = self.line_end();
            }
            if !self.skip_break() {
                return;
            }
            if let Some(gap) = self.omit.first().filter(|gap| gap.start == self.at) {
                (self.at, self.line_start, self.omit) = (gap.end, gap.end, &self.omit[1..]);
            }
        }
    }

    /// Goes to the next token, and says whether this line held no more.
    pub fn next_line(&mut self) -> bool {
        let line = self.line_start;
        self.next_token();
        self.line_start != line || self.at == self.text.len()
    }
}

pub fn starts_blank(bytes: &[u8]) -> bool {
    matches!(bytes.first(), None | Some(b' ' | b'\t' | b'\r' | b'\n'))
}

pub fn count_spaces(bytes: &[u8]) -> usize {
    // Indentation is a third of the bytes, so it is counted eight at a time.
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let others = u64::from_le_bytes(*word) ^ u64::from_le_bytes([b' '; 8]);
        if others != 0 {
            return index * 8 + others.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8 + tail.iter().take_while(|&&byte| byte == b' ').count()
}

fn is_ordinary(text: &str) -> bool {
    const PART: usize = 64;
    let bytes = text.as_bytes();
    let is_printable = |byte: u8| {
        (b' '..=b'~').contains(&byte) | (byte == b'\n') | (byte == b'\r') | (byte == b'\t')
    };
    // Without a branch in it, the compiler checks many bytes at once.
    let is_plain = |part: &[u8]| part.iter().fold(true, |all, &byte| all & is_printable(byte));
    let is_allowed = |at: usize| match bytes[at] {
        byte @ ..0x80 => is_printable(byte),
        _ => text.get(at..).is_none_or(|rest| !rest.starts_with(is_special)),
    };
    let mut parts = bytes.chunks(PART).zip((0..).step_by(PART));
    parts.all(|(part, start)| is_plain(part) || (start..start + part.len()).all(is_allowed))
        && memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n'))
}

/// Outside ASCII: what libyaml refuses, skips, or takes for a line break.
fn is_special(c: char) -> bool {
    matches!(c, ..'\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
