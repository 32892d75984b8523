//! The inside of `[[ ]]`.

use super::{MAX_CHAIN, MAX_DEPTH, Reader, require};
use crate::shell::syntax::tree::{Condition, Word};
use crate::shell::syntax::word::Quoting;

const UNARY: [&str; 12] = ["-n", "-z", "-e", "-f", "-d", "-r", "-w", "-x", "-s", "-v", "-L", "-S"];
const BINARY: [&str; 10] = ["==", "=", "!=", "=~", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

type Join = fn(Box<Condition>, Box<Condition>) -> Condition;

impl Reader<'_, '_> {
    pub(super) fn condition(&mut self) -> Option<Condition> {
        self.chain("||", Condition::Or, |this| this.chain("&&", Condition::And, Self::test))
    }

    fn chain(
        &mut self,
        operator: &str,
        join: Join,
        link: impl Fn(&mut Self) -> Option<Condition>,
    ) -> Option<Condition> {
        let mut left = link(self)?;
        for _ in 0..MAX_CHAIN {
            if !self.scanner.eat(operator) {
                return Some(left);
            }
            left = join(left.into(), link(self)?.into());
        }
        None
    }

    fn test(&mut self) -> Option<Condition> {
        self.depth += 1;
        let test = match () {
            () if self.depth > MAX_DEPTH => None,
            () if self.scanner.eat_word("!") => self.test().map(|it| Condition::Not(it.into())),
            () if self.scanner.eat("( ") => self.condition().filter(|_| self.scanner.eat(") ")),
            () => self.comparison(),
        };
        self.depth -= 1;
        test
    }

    fn comparison(&mut self) -> Option<Condition> {
        if let Some(operator) = self.operator(&UNARY) {
            return Some(Condition::Unary(operator, self.operand()?));
        }
        let left = self.operand()?;
        Some(match self.operator(&BINARY) {
            Some("=~") => Condition::Binary(left, "=~", self.regular_expression()?),
            Some(operator @ ("=" | "==" | "!=")) => {
                Condition::Binary(left, operator, self.pattern()?)
            }
            Some(operator) => Condition::Binary(left, operator, self.operand()?),
            None => Condition::Unary("-n", left),
        })
    }

    fn operator(&mut self, among: &[&'static str]) -> Option<&'static str> {
        let next = self.scanner.bare();
        among.iter().copied().find(|operator| *operator == next && self.scanner.eat(operator))
    }

    fn operand(&mut self) -> Option<Word> {
        let may_be_operator = matches!(self.scanner.rest(), [b'-' | b'=' | b'!', ..]);
        (!may_be_operator).then(|| self.pattern())?
    }

    /// A word in `[[ ]]` or before the `)` of a `case`.
    pub(super) fn pattern(&mut self) -> Option<Word> {
        let is_free = self.scanner.keyword().is_none();
        is_free.then(|| self.single_word())?
    }

    /// Brackets and `|` are part of it.
    fn regular_expression(&mut self) -> Option<Word> {
        let is_free = self.scanner.keyword().is_none();
        let mut open = 0;
        let token = self.scanner.word_until(|byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open < 0 || matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'<' | b'>')
        });
        let token = token.filter(|token| is_free && open == 0 && !token.has_brace)?;
        require(!self.scanner.text[token.range.clone()].contains("||"))?;
        self.lowering.word(token.range, Quoting::None).ok()
    }
}
