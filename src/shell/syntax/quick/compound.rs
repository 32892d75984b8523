//! Commands that hold others: branches, loops, groups and functions.

use std::ops::Range;

use super::{Reader, Unframed, require};
use crate::shell::syntax::is_name;
use crate::shell::syntax::lowering::Frame;
use crate::shell::syntax::tree::*;

impl<'a> Reader<'_, 'a> {
    pub(super) fn compound(&mut self) -> Option<Unframed> {
        let (start, reads_before) = (self.scanner.at, self.lowering.program.status_reads);
        let opening = ["((", "("].into_iter().find(|bracket| self.scanner.is_at(bracket));
        let opening = opening.or(self.scanner.keyword())?;
        match opening {
            "((" => {}
            "(" => self.scanner.pass(1),
            keyword => require(self.scanner.eat_word(keyword))?,
        }
        let command = match opening {
            "if" => self.branches()?,
            "for" if self.scanner.is_at("((") => self.counting_loop()?,
            "for" => self.for_loop()?,
            "while" | "until" => {
                let (condition, body) = (self.body("do")?, self.body("done")?);
                Command::While { condition, until: opening == "until", body, step: Vec::new() }
            }
            "case" => self.case()?,
            "{" => Command::Group(self.body("}")?),
            "(" => {
                Command::Subshell(self.list().filter(|it| !it.is_empty() && self.scanner.eat(")"))?)
            }
            "((" => {
                let inside =
                    self.arithmetic().filter(|at| !self.scanner.text[at.clone()].contains(';'))?;
                self.lowering.bashism(start..start + 2, "`(( ))`");
                Command::Arithmetic(self.lowering.arithmetic(inside).ok()?)
            }
            "[[" => {
                self.lowering.bashism(start..start + 2, "`[[ ]]`");
                Command::Test(self.condition().filter(|_| self.scanner.eat_word("]]"))?)
            }
            "function" => {
                self.lowering.bashism(start..start + opening.len(), "the `function` keyword");
                let name = self.function_header().or_else(|| self.name())?;
                return self.function(start, name);
            }
            _ => return None,
        };
        let redirects = self.redirects(Vec::new())?;
        let frame = Frame { range: start..self.scanner.end, redirects, reads_before };
        Some(Unframed::new(command, frame))
    }

    fn branches(&mut self) -> Option<Command> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.scanner.eat_word("elif") {
            branches.push((self.body("then")?, self.list().filter(|body| !body.is_empty())?));
        }
        let otherwise = match self.scanner.eat_word("else") {
            true => self.body("fi")?,
            false => self.scanner.eat_word("fi").then(Vec::new)?,
        };
        Some(Command::If { branches, otherwise })
    }

    fn name(&mut self) -> Option<&'a str> {
        let is_free = self.scanner.keyword().is_none();
        Some(&self.scanner.text[self.scanner.word()?.range])
            .filter(|name| is_free && is_name(name) && !self.scanner.is_continued())
    }

    fn for_loop(&mut self) -> Option<Command> {
        let variable = self.name().filter(|_| self.scanner.eat_word("in"))?.into();
        let mut redirections = Vec::new();
        let words = self.words(&mut redirections).filter(|_| redirections.is_empty())?;
        let is_keyword = |word: &Word| word.as_literal() == Some("do");
        let body = self.loop_body().filter(|_| !words.iter().any(is_keyword))?;
        Some(Command::For { variable, words: Some(words), body })
    }

    fn case(&mut self) -> Option<Command> {
        let subject = self.single_word().filter(|_| self.scanner.eat_word("in"))?;
        let mut arms = Vec::new();
        while !self.scanner.skip_lines().map(|()| self.scanner.eat_word("esac"))? {
            let mut patterns = Vec::new();
            while patterns.is_empty() || self.scanner.eat("|") {
                patterns.push(self.pattern()?);
            }
            let body = self.scanner.eat(")").then(|| self.list())??;
            require(self.scanner.eat(";;") || self.scanner.bare() == "esac")?;
            arms.push(Arm { patterns, body, then: AfterArm::Leave });
        }
        Some(Command::Case { subject, arms })
    }

    /// Passes `(( ))`, and gives what is inside.
    fn arithmetic(&mut self) -> Option<Range<usize>> {
        let start = self.scanner.at + 2;
        let rest = &self.scanner.text[start..];
        let length = rest.find("))").filter(|&end| is_plain_arithmetic(&rest[..end]))?;
        self.scanner.pass(length + 4);
        Some(start..start + length)
    }

    fn counting_loop(&mut self) -> Option<Command> {
        let inside = self.arithmetic()?;
        let mut ends = inside.clone().filter(|&at| self.scanner.text.as_bytes()[at] == b';');
        let (Some(first), Some(second), None) = (ends.next(), ends.next(), ends.next()) else {
            return None;
        };
        let clauses = [inside.start..first, first + 1..second, second + 1..inside.end];
        require(clauses.iter().all(|at| is_plain_clause(&self.scanner.text[at.clone()])))?;
        let head = self.lowering.counting_head(inside.start - 2..inside.start, clauses).ok()?;
        Some(head.with_body(self.loop_body()?))
    }

    fn loop_body(&mut self) -> Option<Block> {
        self.scanner.eat(";");
        self.scanner.skip_lines().filter(|()| self.scanner.eat_word("do"))?;
        self.body("done")
    }

    /// Passes `name()`, if that is what comes next.
    pub(super) fn function_header(&mut self) -> Option<&'a str> {
        let rest = &self.scanner.text[self.scanner.at..];
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-:.".contains(byte);
        let (name, after) = rest.split_at(rest.bytes().take_while(is_part).count());
        let after = after.trim_start_matches(' ').strip_prefix("()")?;
        let is_free = self.scanner.keyword().is_none() && name.get(..1).is_some_and(is_name);
        is_free.then(|| self.scanner.pass(rest.len() - after.len()))?;
        Some(name)
    }

    pub(super) fn function(&mut self, start: usize, name: &str) -> Option<Unframed> {
        let reads_before = self.lowering.program.status_reads;
        self.scanner.skip_lines().filter(|()| self.scanner.keyword() == Some("{"))?;
        let body = self.compound().filter(|body| body.frame.redirects.is_empty())?;
        let frame =
            Frame { range: start..body.frame.range.end, redirects: Vec::new(), reads_before };
        let body = self.statement(body);
        Some(Unframed::new(self.lowering.function(name, body), frame))
    }
}

/// Names, numbers, operators, `${name}` and `${#name[@]}`.
fn is_plain_arithmetic(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" _$+-*/%<>=!;".contains(&byte);
    let is_plain = |text: &str| text.bytes().all(is_plain) && !text.contains("<<");
    let is_closed = |part: &str| {
        part.split_once('}').is_some_and(|(inside, after)| {
            let counted = inside.strip_prefix('#').and_then(|rest| rest.strip_suffix("[@]"));
            is_name(counted.unwrap_or(inside)) && is_plain(after)
        })
    };
    let mut parts = text.split("${");
    parts.next().is_some_and(is_plain) && parts.all(is_closed)
}

/// shuck checks the clauses of a `for`. These are `i = 0`, `i < $max`, `i++` and their like.
fn is_plain_clause(clause: &str) -> bool {
    let clause = clause.trim();
    let is_operand = |text: &str| {
        text.parse::<u16>().is_ok_and(|number| number.to_string() == text)
            || is_name(text.strip_prefix('$').unwrap_or(text))
            || text.starts_with("${") && text.find('}') == Some(text.len() - 1)
    };
    let sides = ["+=", "-=", "<=", ">=", "<", ">", "="]
        .into_iter()
        .find_map(|sign| clause.split_once(sign));
    match sides {
        Some((left, right)) => is_name(left.trim()) && is_operand(right.trim()),
        None => {
            clause.is_empty()
                || ["++", "--"]
                    .into_iter()
                    .any(|sign| clause.strip_suffix(sign).is_some_and(is_name))
        }
    }
}
