//! Finds operators, reserved words and the extent of each word.

use std::ops::Range;

use crate::shell::syntax::word::sure_closing;

pub struct Scanner<'a> {
    pub text: &'a str,
    /// Always at a token, a line break or the end.
    pub at: usize,
    /// Where the last token ended.
    pub end: usize,
    /// From the line break before a here-document to the end of its last line.
    here_document: Option<Range<usize>>,
}

pub struct Token {
    pub range: Range<usize>,
    /// It holds a `{` outside quotes.
    pub has_brace: bool,
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn is_blank(byte: Option<&u8>) -> bool {
    matches!(byte, None | Some(b' ' | b'\t' | b'\n' | b';'))
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let is_odd = |byte: u8| (byte < b' ') & (byte != b'\n') & (byte != b'\t');
        let mut scanner = Self { text, at: 0, end: 0, here_document: None };
        scanner.pass(0);
        (!text.bytes().fold(false, |any, byte| any | is_odd(byte))).then_some(scanner)
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Passes a token of this length, and the blanks and the comment after it.
    pub fn pass(&mut self, length: usize) {
        self.at += length;
        self.end = self.at;
        loop {
            self.at += match self.rest() {
                [b' ' | b'\t', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                rest @ [b'#', ..] if !self.text[..self.at].ends_with([')', '<', '>']) => {
                    memchr::memchr(b'\n', rest).unwrap_or(rest.len())
                }
                _ => return,
            };
        }
    }

    pub fn skip_lines(&mut self) -> Option<()> {
        while self.is_at("\n") {
            match self.here_document.take() {
                Some(lines) => (lines.start == self.at).then(|| self.pass(lines.len()))?,
                None => self.pass(1),
            }
        }
        Some(())
    }

    pub fn is_done(&self) -> bool {
        self.rest().is_empty() && self.here_document.is_none()
    }

    pub fn is_at(&self, operator: &str) -> bool {
        self.rest().starts_with(operator.as_bytes())
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.rest(), [] | [b'\n', ..])
    }

    pub fn is_at_close(&self) -> bool {
        matches!(self.rest(), [] | [b')', ..] | [b';', b';', ..])
            || matches!(
                self.keyword(),
                Some("then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
            )
    }

    pub fn is_at_word(&self) -> bool {
        match self.rest() {
            [b'<' | b'>', b'(', ..] => true,
            rest => rest.first().is_some_and(|&byte| !ends_word(byte)),
        }
    }

    pub fn eat(&mut self, operator: &str) -> bool {
        self.is_at(operator) && {
            self.pass(operator.len());
            true
        }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_apart = || !matches!(self.rest().get(word.len()), Some(b'(' | b'<' | b'>'));
        self.bare() == word && is_apart() && self.eat(word)
    }

    /// The next word, if it is short and taken with no regard for quotes.
    pub fn bare(&self) -> &'a str {
        const LONGEST: usize = 10;
        let length = self.rest().iter().take(LONGEST).take_while(|&&byte| !ends_word(byte)).count();
        self.text.get(self.at..self.at + length).unwrap_or_default()
    }

    pub fn keyword(&self) -> Option<&'a str> {
        Some(self.bare()).filter(|word| {
            matches!(*word, "if" | "then" | "elif" | "else" | "fi" | "case" | "in" | "esac")
                || matches!(*word, "for" | "select" | "while" | "until" | "do" | "done")
                || matches!(*word, "function" | "time" | "coproc" | "{" | "}" | "[[" | "]]" | "!")
        })
    }

    /// Whether a backslash that joins two lines touches the last token.
    pub fn is_continued(&self) -> bool {
        self.text[self.end..].starts_with('\\')
    }

    pub fn word(&mut self) -> Option<Token> {
        let token = self.word_until(ends_word)?;
        let runs_on = self.end == self.at && matches!(self.rest(), [b'(' | b'<', ..]);
        let may_be_descriptor = self.end == self.at
            && self.is_at(">")
            && self.text[..self.end].ends_with(|c: char| c.is_ascii_digit() || c == '}');
        (!runs_on && !may_be_descriptor).then_some(token)
    }

    pub fn word_until(&mut self, mut ends: impl FnMut(u8) -> bool) -> Option<Token> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let (mut at, mut has_brace, mut awaited) = (start, false, None);
        loop {
            let inside = |skip: usize, open, close| {
                Some(skip + sure_closing(&self.text[at + skip..], open, close)? + 1)
            };
            at += match bytes[at..] {
                [b'\\'] | [b'$', b'[' | b'\\', ..] => return None,
                [b'#', ..] if at == start => return None,
                [b'\\', b'\n', next, ..] if ends_word(next) => break,
                [b'\\', b'\n', ..] => return None,
                [b'\\', ..] | [b'$', b'$', ..] => 2,
                [b'\'', ..] => 2 + memchr::memchr(b'\'', &bytes[at + 1..])?,
                [b'$', b'\'', ..] => 2 + escaped_length(&bytes[at + 2..], b'\'')?,
                [b'`', ..] => 1 + escaped_length(&bytes[at + 1..], b'`')?,
                [b'"', ..] => inside(1, b'"', b'"')?,
                [b'$', b'{', ..] => inside(2, b'}', b'}')?,
                [b'$', b'(', ..] => inside(2, b'(', b')')?,
                [b'<' | b'>', b'(', ..] if at == start => {
                    inside(2, b'(', b')').filter(|length| is_blank(bytes.get(at + length)))?
                }
                [b'<' | b'>', b'(', ..] => return None,
                [byte, ..] if !ends(byte) => {
                    has_brace |= byte == b'{';
                    // shuck has its own ideas of where a word with stray brackets ends.
                    awaited = match (byte, awaited) {
                        (b'[' | b']', _) if at == start && is_blank(bytes.get(at + 1)) => None,
                        (b']', _) if at == start && ends_word(bytes[at + 1]) => None,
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
        (at > start
            && awaited.is_none()
            && is_simple(&self.text[start..at])
            && has_sound_parameters(&self.text[start..at]))
        .then(|| self.pass(at - start))?;
        (!has_brace || !self.is_continued()).then_some(Token { range: start..at, has_brace })
    }

    /// The lines after the one that holds `from`, up to `delimiter`.
    pub fn here_document(
        &mut self,
        from: usize,
        delimiter: &str,
        strips_tabs: bool,
    ) -> Option<Range<usize>> {
        let line_break = Some(from + self.text[from..].find('\n')?).filter(|&at| at >= self.at)?;
        let mut end = line_break + 1;
        for line in self.text[end..].split_inclusive('\n') {
            let bare = if strips_tabs { line.trim_start_matches('\t') } else { line };
            if bare.trim_end_matches('\n') == delimiter {
                let is_first = self.here_document.replace(line_break..end + line.len()).is_none();
                let is_continued =
                    self.text[..end].ends_with("\\\n") || self.text[..line_break].ends_with('\\');
                return (is_first && !is_continued).then_some(line_break + 1..end);
            }
            // Parsers differ on what else may end a here-document.
            (!line.trim_start().starts_with(delimiter)).then_some(())?;
            end += line.len();
        }
        None
    }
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
    memchr::memchr_iter(b'{', bytes).filter(|&at| bytes[..at].ends_with(b"$")).all(|at| {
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
