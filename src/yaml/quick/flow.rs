//! Collections in brackets.

use super::{Reader, plain};
use crate::yaml::build::last_key_wins;
use crate::yaml::{Node, Value};

impl Reader<'_> {
    /// Leaves the cursor right after the closing bracket.
    pub(super) fn flow(&mut self) -> Option<Node> {
        let (start, is_mapping) = (self.cursor.at, self.cursor.peek()? == b'{');
        let (close, base) =
            if is_mapping { (b'}', self.entries.len()) } else { (b']', self.items.len()) };
        self.descend()?;
        loop {
            self.cursor.at += 1;
            self.cursor.next_token();
            if self.cursor.peek()? == close {
                break;
            }
            if is_mapping {
                self.flow_entry()?;
            } else {
                let item = self.flow_value()?;
                self.items.push(item);
            }
            self.cursor.next_token();
            if self.cursor.peek()? != b',' {
                break;
            }
        }
        (self.cursor.peek()? == close).then(|| self.cursor.at += 1)?;
        self.depth -= 1;
        let value = match is_mapping {
            true => Value::Mapping(last_key_wins(&mut self.entries, base)),
            false => Value::Sequence(self.items.drain(base..).collect()),
        };
        Some(self.node(start..self.cursor.at, value))
    }

    fn flow_entry(&mut self) -> Option<()> {
        let key = self.scalar(plain::in_flow)?;
        self.pass_colon(&key)?;
        self.cursor.next_token();
        let value = self.flow_value()?;
        self.add_entry(key, value)
    }

    fn flow_value(&mut self) -> Option<Node> {
        match self.cursor.peek()? {
            b'[' | b'{' => self.flow(),
            _ => self.scalar(plain::in_flow),
        }
    }
}
