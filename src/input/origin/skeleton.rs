//! What is left of a text however it is indented, folded or quoted.

use std::ops::Range;

/// A text without its white space, quotes and backslashes.
#[derive(Debug, Default)]
pub struct Skeleton {
    pub bytes: Vec<u8>,
    /// Where each byte stands in the file.
    offsets: Vec<u32>,
}

impl Skeleton {
    pub fn of(file: &str, range: Range<usize>) -> Self {
        let mut skeleton = Self::default();
        let (text, mut at) = (&file.as_bytes()[..range.end], range.start);
        while at < text.len() {
            let (kept, length) = match text[at..] {
                [b'\\', b'n' | b'r' | b't', ..] => (None, 2),
                // `toJson` spells `&`, `<` and `>` this way.
                [b'\\', b'u', b'0', b'0', b'2', b'6', ..] => (Some(b'&'), 6),
                [b'\\', b'u', b'0', b'0', b'3', b'c', ..] => (Some(b'<'), 6),
                [b'\\', b'u', b'0', b'0', b'3', b'e', ..] => (Some(b'>'), 6),
                [0xef, 0xbb, 0xbf, ..] => (None, 3),
                [b'\\' | b'"' | b'\'', ..] => (None, 1),
                _ => (Some(text[at]).filter(|byte| !byte.is_ascii_whitespace()), 1),
            };
            if let Some(byte) = kept {
                skeleton.bytes.push(byte);
                skeleton.offsets.push(at as u32);
            }
            at += length;
        }
        skeleton
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// The bytes that a range of the file keeps.
    pub fn within(&self, range: &Range<usize>) -> Range<usize> {
        let index = |offset| self.offsets.partition_point(|&at| (at as usize) < offset);
        index(range.start)..index(range.end)
    }

    /// Where some of its bytes, at least one, stand in the file.
    pub fn in_file(&self, range: Range<usize>) -> Range<usize> {
        let last = range.end.clamp(range.start + 1, self.len()) - 1;
        self.offsets[range.start] as usize..self.offsets[last] as usize + 1
    }
}
