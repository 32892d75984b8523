//! A short cut for the YAML that Helm prints, several times as fast as libyaml.
//!
//! It never reports an error. At anything rare or wrong (anchors, tags, tabs between tokens) it gives
//! up, and libyaml reads the document. What it does read, it reads as libyaml would, spans included.

mod block_scalar;
mod cursor;
mod flow;
mod plain;
mod quoted;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::cursor::Cursor;
use super::build::last_key_wins;
use super::{Entry, MAX_DEPTH, Node, Style, Value};
use crate::source::{FileId, Span};

/// libyaml looks no further than 1024 bytes for the colon after a key.
const MAX_KEY_LENGTH: usize = 1000;

/// The document in `range`, less the whole lines in `omit`.
pub fn read(file: FileId, text: &str, range: Range<usize>, omit: &[Range<usize>]) -> Option<Node> {
    let cursor = Cursor::new(text, range, omit)?;
    let (items, entries) = (Vec::with_capacity(16), Vec::with_capacity(64));
    let mut reader = Reader { file, cursor, depth: 0, items, entries };
    reader.cursor.next_token();
    let root = match reader.cursor.peek() {
        None => reader.null(reader.cursor.at),
        Some(_) => reader.scalar_line().and_then(|key| reader.mapping(key))?,
    };
    reader.cursor.is_done().then_some(root)
}

/// Children wait on two shared stacks, so that a collection costs one allocation.
struct Reader<'a> {
    file: FileId,
    cursor: Cursor<'a>,
    depth: usize,
    items: Vec<Node>,
    entries: Vec<Entry>,
}

// Each method that reads a block node leaves the cursor at the first token of a later line.
impl Reader<'_> {
    /// A node that opens a line or follows a `-`, in a collection at column `parent`.
    fn block(&mut self, parent: usize) -> Option<Node> {
        match self.cursor.peek()? {
            b'-' if self.cursor.is_at_indicator(b'-') => self.sequence(),
            b'|' | b'>' | b'[' | b'{' => self.inline(parent),
            _ => {
                let scalar = self.scalar_line()?;
                match self.cursor.is_at_indicator(b':') {
                    true => self.mapping(scalar),
                    false => self.finish(scalar, parent),
                }
            }
        }
    }

    /// A node that may follow its key on the same line.
    fn inline(&mut self, parent: usize) -> Option<Node> {
        let start = self.cursor.at;
        match self.cursor.peek()? {
            b'|' | b'>' => {
                let (text, end) = block_scalar::read(&mut self.cursor, parent)?;
                self.cursor.next_token();
                Some(Node { style: Style::Block, ..self.node(start..end, Value::Text(text)) })
            }
            b'[' | b'{' => self.flow().filter(|_| self.cursor.next_line()),
            _ => self.scalar_line().and_then(|scalar| self.finish(scalar, parent)),
        }
    }

    /// A quoted scalar or one line of a plain one, and the spaces after it.
    fn scalar_line(&mut self) -> Option<Node> {
        self.scalar(plain::in_block)
    }

    fn scalar(&mut self, plain_length: impl Fn(&[u8]) -> Option<usize>) -> Option<Node> {
        let start = self.cursor.at;
        let style = match self.cursor.peek()? {
            b'"' => Style::DoubleQuoted,
            b'\'' => Style::SingleQuoted,
            _ => Style::Plain,
        };
        let value = match style {
            Style::Plain => {
                super::scalar::plain(plain::first_line(&mut self.cursor, plain_length)?)
            }
            _ => Value::Text(quoted::read(&mut self.cursor)?),
        };
        let span = Span::new(self.file, start..self.cursor.at);
        self.cursor.skip_spaces();
        Some(Node { span, value, style })
    }

    /// Ends a scalar that is no key. A plain one goes on over the lines that are indented further.
    fn finish(&mut self, scalar: Node, parent: usize) -> Option<Node> {
        let first_line = scalar.span.range();
        require(self.cursor.next_line())?;
        if !self.cursor.is_inside(parent) {
            return Some(scalar);
        }
        let (text, end) = plain::folded(&mut self.cursor, first_line.clone(), parent)?;
        Some(self.node(first_line.start..end, super::scalar::plain(&text)))
    }

    fn mapping(&mut self, mut key: Node) -> Option<Node> {
        let (start, base) = (key.span.start as usize, self.entries.len());
        let column = start.checked_sub(self.cursor.line_start)?;
        self.descend()?;
        loop {
            self.pass_colon(&key)?;
            let after_colon = self.cursor.at;
            let value = if !self.cursor.next_line() {
                self.inline(column)?
            } else if self.cursor.is_inside(column) {
                self.block(column)?
            } else if self.cursor.is_at(column) && self.cursor.is_at_indicator(b'-') {
                self.sequence()?
            } else {
                self.null(after_colon)
            };
            self.add_entry(key, value)?;
            if !self.cursor.is_at(column) {
                break;
            }
            key = self.scalar_line()?;
        }
        let entries = last_key_wins(&mut self.entries, base);
        self.close_block(start, column, Value::Mapping(entries))
    }

    fn pass_colon(&mut self, key: &Node) -> Option<()> {
        let start = key.span.start as usize;
        let is_near = start >= self.cursor.line_start && self.cursor.at - start < MAX_KEY_LENGTH;
        (is_near && self.cursor.is_at_indicator(b':')).then(|| self.cursor.at += 1)
    }

    fn add_entry(&mut self, key: Node, value: Node) -> Option<()> {
        let name = match key.value {
            Value::Text(text) if text == "<<" => return None,
            Value::Text(text) => text,
            _ => key.to_text()?,
        };
        self.entries.push(Entry::new(name, key.span, value));
        Some(())
    }

    fn sequence(&mut self) -> Option<Node> {
        let (start, base) = (self.cursor.at, self.items.len());
        let column = start - self.cursor.line_start;
        self.descend()?;
        while self.cursor.is_at(column) && self.cursor.is_at_indicator(b'-') {
            self.cursor.at += 1;
            let after_dash = self.cursor.at;
            self.cursor.next_token();
            let item = match self.cursor.is_inside(column) {
                true => self.block(column)?,
                false => self.null(after_dash),
            };
            self.items.push(item);
        }
        let items = self.items.drain(base..).collect();
        self.close_block(start, column, Value::Sequence(items))
    }

    fn descend(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < MAX_DEPTH).then_some(())
    }

    /// A block collection reaches up to the token that ends it.
    fn close_block(&mut self, start: usize, column: usize, value: Value) -> Option<Node> {
        self.depth -= 1;
        (!self.cursor.is_inside(column)).then(|| self.node(start..self.cursor.at, value))
    }

    fn node(&self, range: Range<usize>, value: Value) -> Node {
        Node::plain(Span::new(self.file, range), value)
    }

    fn null(&self, at: usize) -> Node {
        self.node(at..at, Value::Null)
    }
}

/// Gives up unless this holds.
fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
