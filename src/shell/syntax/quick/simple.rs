//! Simple commands, with their words and assignments.

use smallvec::SmallVec;

use super::redirect::Redirection;
use super::scanner::Token;
use super::{Reader, Unframed, require};
use crate::shell::syntax::is_name;
use crate::shell::syntax::lowering::Frame;
use crate::shell::syntax::tree::*;
use crate::shell::syntax::word::Quoting;

const DECLARATIONS: [&str; 5] = ["export", "local", "declare", "typeset", "readonly"];

impl Reader<'_, '_> {
    pub(super) fn simple(&mut self) -> Option<Unframed> {
        let (start, reads_before) = (self.scanner.at, self.lowering.program.status_reads);
        if let Some(name) = self.function_header() {
            return self.function(start, name);
        }
        let mut assignments = Vec::new();
        while self.assigned_name().is_some() {
            assignments.push(self.assignment()?);
        }
        let mut redirections = Vec::new();
        if self.scanner.is_at("<") && assignments.is_empty() && self.is_at_redirection() {
            redirections.push(self.redirection().filter(|input| input.operator == "<")?);
        }
        let is_redirected = !redirections.is_empty();
        let command = match self.scanner.bare() {
            _ if self.scanner.keyword().is_some() || self.is_at_redirection() => return None,
            _ if is_redirected && self.assigned_name().is_some() => return None,
            builtin if DECLARATIONS.contains(&builtin) => {
                self.declaration(builtin).filter(|_| assignments.is_empty() && !is_redirected)?
            }
            name @ ("break" | "continue" | "return" | "exit") => {
                self.scanner.pass(name.len());
                let operand = self.words(&mut redirections)?;
                (assignments.is_empty() && !is_redirected && operand.len() < 2)
                    .then(|| self.lowering.jump(name, operand))?
            }
            name => {
                self.lowering.command_name(self.scanner.at..self.scanner.at + name.len());
                let is_plain = !name.contains(['\\', '[', '{', '}', '=', '\''])
                    || name == "["
                    || name.starts_with("${")
                    || name.starts_with("\"$");
                let words = self.words(&mut redirections).filter(|_| is_plain)?;
                let is_special = |name| DECLARATIONS.contains(&name);
                require(!words.first().and_then(Word::as_literal).is_some_and(is_special))?;
                Command::Simple { assignments, words }
            }
        };
        let redirects = self.redirects(redirections).filter(|_| self.scanner.at > start)?;
        let frame = Frame { range: start..self.scanner.end, redirects, reads_before };
        Some(Unframed::new(command, frame))
    }

    /// The words up to the end of a command, and the redirections among them.
    pub(super) fn words(&mut self, redirections: &mut Vec<Redirection>) -> Option<Vec<Word>> {
        let mut tokens = SmallVec::<[_; 8]>::new();
        loop {
            match () {
                () if self.is_at_redirection() => redirections.push(self.redirection()?),
                () if self.scanner.is_at_word() => tokens.push(self.scanner.word()?),
                () => break,
            }
        }
        let mut words = Vec::with_capacity(tokens.len());
        tokens.into_iter().try_for_each(|token| self.add_word(token, &mut words))?;
        Some(words)
    }

    fn add_word(&mut self, Token { range, has_brace }: Token, out: &mut Vec<Word>) -> Option<()> {
        let text = &self.scanner.text[range.clone()];
        if has_brace && is_plain_alternatives(text) {
            return self.lowering.alternatives(range, out).ok();
        }
        let is_in_doubt = has_brace && !text.contains("{}") && !text.contains("%{")
            || has_brace && (text.contains([',', '\\']) || text.contains(".."));
        out.push(self.lowering.word(range, Quoting::None).ok().filter(|_| !is_in_doubt)?);
        Some(())
    }

    pub(super) fn single_word(&mut self) -> Option<Word> {
        let is_process = self.scanner.is_at("<") || self.scanner.is_at(">");
        let token = self.scanner.word().filter(|token| !token.has_brace && !is_process)?;
        self.lowering.word(token.range, Quoting::None).ok()
    }

    fn assigned_name(&self) -> Option<Name> {
        let (at, rest) = (self.scanner.at, self.scanner.rest());
        let length = rest.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
        let name = &self.scanner.text[at..at + length];
        (matches!(rest[length..], [b'=', ..] | [b'+', b'=', ..]) && is_name(name))
            .then(|| name.into())
    }

    fn assignment(&mut self) -> Option<Assignment> {
        let (start, name) = (self.scanner.at, self.assigned_name()?);
        self.lowering.program.assigned.insert(name.clone());
        let append = self.scanner.rest()[name.len()] == b'+';
        let head = name.len() + 1 + usize::from(append);
        if self.scanner.rest().get(head) != Some(&b'(') {
            let value = start + head..self.scanner.word()?.range.end;
            let value = Assigned::Scalar(self.lowering.word(value, Quoting::None).ok()?);
            return Some(Assignment { name, index: None, append, value });
        }
        self.lowering.bashism(start..start + name.len() + 2, "an array");
        self.scanner.pass(head + 1);
        let mut words = Vec::new();
        while !self.scanner.skip_lines().map(|()| self.scanner.is_at(")"))? {
            let is_keyed = matches!(self.scanner.rest(), [b'[' | b'<' | b'>', ..]);
            let token = self.scanner.word().filter(|token| !is_keyed && !token.has_brace)?;
            self.add_word(token, &mut words)?;
        }
        require(!self.scanner.text[start..self.scanner.at].contains("\\\n"))?;
        matches!(self.scanner.rest(), [_] | [_, b' ' | b'\n' | b';', ..])
            .then(|| self.scanner.pass(1))?;
        let value = Assigned::Array(words.into_iter().map(|word| (None, word)).collect());
        Some(Assignment { name, index: None, append, value })
    }

    fn declaration(&mut self, builtin: &str) -> Option<Command> {
        self.lowering.command_name(self.scanner.at..self.scanner.at + builtin.len());
        self.scanner.pass(builtin.len());
        let (mut words, mut assignments) = (Vec::new(), Vec::new());
        while self.scanner.is_at_word() && !self.is_at_redirection() {
            if self.assigned_name().is_some() {
                assignments.push(self.assignment()?);
                continue;
            }
            let token = self.scanner.word()?;
            match &self.scanner.text[token.range.clone()] {
                name if is_name(name) => words.push(Word::literal(name.into())),
                flag if flag.strip_prefix('-').is_some_and(is_name) => {
                    self.add_word(token, &mut words)?
                }
                computed if computed.contains('$') && !computed.contains(['[', '\\']) => {
                    self.add_word(token, &mut words)?
                }
                _ => return None,
            }
        }
        Some(Command::Declare { builtin: builtin.into(), words, assignments })
    }
}

/// One `{a,b}` or `{1..5}`, in a word with no quotes or expansions.
fn is_plain_alternatives(word: &str) -> bool {
    let is_plain = |text: &str| {
        text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-,".contains(&byte))
    };
    let Some((before, rest)) = word.split_once('{') else { return false };
    let Some((inside, after)) = rest.split_once('}') else { return false };
    let is_range = inside.split_once("..").is_some_and(|(first, last)| {
        [first, last].iter().all(|number| number.parse::<u32>().is_ok())
    });
    [before, inside, after].into_iter().all(is_plain) && (is_range || inside.contains(','))
}
