//! A place in a script, and the way over operators, words and here-documents.

use std::ops::Range;

use super::measure::{ends_word, measure};
use super::require;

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

    pub fn word_until(&mut self, ends: impl FnMut(u8) -> bool) -> Option<Token> {
        let start = self.at;
        let (length, has_brace) = measure(&self.text[start..], ends)?;
        self.pass(length);
        require(!has_brace || !self.is_continued())?;
        Some(Token { range: start..start + length, has_brace })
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
            require(!line.trim_start().starts_with(delimiter))?;
            end += line.len();
        }
        None
    }
}
