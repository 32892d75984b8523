//! A short cut for everyday scripts, many times as fast as shuck, which also reads every word that
//! we then read again.
//!
//! It never reports an error. At anything rare or wrong it gives up, and shuck reads the script.
//! What it does read, it reads as shuck would, places included. It mostly gives up where shuck has
//! quirks of its own, too, so that a finding does not depend on which of the two read the script.

mod compound;
mod condition;
mod measure;
mod redirect;
mod scanner;
mod simple;
#[cfg(test)]
mod tests;

use self::scanner::Scanner;
use super::ParseError;
use super::lowering::{Frame, Lowered, Lowering};
use super::tree::{Block, Command, Statement};

/// Far below shuck's own limits, so that it is shuck that names them.
const MAX_DEPTH: usize = 16;
const MAX_CHAIN: usize = 64;

pub fn script(lowering: &mut Lowering) -> Lowered<Block> {
    let block = Scanner::new(lowering.source).and_then(|scanner| {
        let mut reader = Reader { scanner, lowering, depth: 0 };
        reader.list().filter(|_| reader.scanner.is_done())
    });
    block.ok_or(ParseError { site: None, message: String::new(), is_limit: true })
}

struct Reader<'l, 'a> {
    scanner: Scanner<'a>,
    lowering: &'l mut Lowering<'a>,
    depth: usize,
}

/// A command whose statement may yet grow, by `&` for one.
struct Unframed {
    command: Command,
    frame: Frame,
    negated: bool,
}

impl Reader<'_, '_> {
    /// Statements, up to whatever closes them.
    fn list(&mut self) -> Option<Block> {
        let mut block = Vec::new();
        loop {
            self.scanner.skip_lines()?;
            if self.scanner.is_at_close() {
                return Some(block);
            }
            let list = self.and_or()?;
            let background = !self.scanner.is_at("&!") && self.scanner.eat("&");
            let is_ended = background
                || !self.scanner.is_at_close() && self.scanner.eat(";")
                || self.scanner.is_at_line_end();
            block.push(Statement { background, ..self.statement(list) });
            if !is_ended {
                return self.scanner.is_at_close().then_some(block);
            }
        }
    }

    /// A list that is not empty, and the word after it.
    fn body(&mut self, close: &str) -> Option<Block> {
        let block = self.list().filter(|block| !block.is_empty())?;
        self.scanner.eat_word(close).then_some(block)
    }

    fn and_or(&mut self) -> Option<Unframed> {
        let mut left = self.pipeline()?;
        for _ in 0..MAX_CHAIN {
            let join = match () {
                () if self.scanner.eat("&&") => Command::And,
                () if self.scanner.eat("||") => Command::Or,
                () => return Some(left),
            };
            let (start, reads_before) = (left.frame.range.start, left.frame.reads_before);
            let first = self.statement(left);
            self.scanner.skip_lines()?;
            let right = self.pipeline()?;
            let range = start..right.frame.range.end;
            let command = join(first.into(), self.statement(right).into());
            left = Unframed::new(command, Frame { range, redirects: Vec::new(), reads_before });
        }
        None
    }

    fn pipeline(&mut self) -> Option<Unframed> {
        let start = self.scanner.at;
        let negated = self.scanner.eat_word("!");
        let mut last = self.command()?;
        let (reads_before, mut stages) = (last.frame.reads_before, Vec::new());
        while !self.scanner.is_at("||") && self.scanner.eat("|") {
            stages.push(self.statement(last));
            self.scanner.skip_lines().filter(|()| stages.len() < MAX_CHAIN)?;
            last = self.command()?;
        }
        let range = start..last.frame.range.end;
        if stages.is_empty() {
            return Some(Unframed { negated, frame: Frame { range, ..last.frame }, ..last });
        }
        stages.push(self.statement(last));
        let frame = Frame { range, redirects: Vec::new(), reads_before };
        Some(Unframed { command: Command::Pipeline(stages), frame, negated })
    }

    fn command(&mut self) -> Option<Unframed> {
        self.depth += 1;
        let unframed = match self.scanner.keyword() {
            _ if self.depth > MAX_DEPTH => None,
            None if !self.scanner.is_at("(") => self.simple(),
            _ => self.compound(),
        };
        self.depth -= 1;
        unframed
    }

    fn statement(&self, Unframed { command, frame, negated }: Unframed) -> Statement {
        Statement { negated, ..self.lowering.framed(command, frame) }
    }
}

impl Unframed {
    fn new(command: Command, frame: Frame) -> Self {
        Self { command, frame, negated: false }
    }
}

/// Gives up unless this holds.
fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}
