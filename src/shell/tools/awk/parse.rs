//! The part of awk's grammar that we follow. `None` is anything else.

use crate::shell::Text;
use crate::shell::syntax::unescape;

pub struct Rule {
    pub pattern: Pattern,
    pub action: Statement,
}

pub enum Pattern {
    Begin,
    End,
    Always,
    When(Expression),
}

pub enum Statement {
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Box<Statement>),
    Print { formatted: bool, values: Vec<Expression> },
    Exit(Option<Expression>),
    Next,
    Evaluate(Expression),
}

pub enum Expression {
    Literal(Text),
    Regex(String),
    Variable(String),
    Field(Box<Expression>),
    Not(Box<Expression>),
    Assign(String, Box<Expression>),
    /// The empty operator joins strings.
    Binary(Box<Expression>, &'static str, Box<Expression>),
}

/// Short enough that nesting cannot exhaust the stack.
const MAX_LENGTH: usize = 1024;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 7] = [
    &["||"],
    &["&&"],
    &["!~", "~"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &[""],
    &["+", "-"],
    &["*", "/", "%"],
];

pub fn program(source: &str) -> Option<Vec<Rule>> {
    let mut parser = Parser { rest: Some(source).filter(|source| source.len() <= MAX_LENGTH)? };
    let mut rules = Vec::new();
    while !parser.skip_ends().is_empty() {
        let pattern = match () {
            () if parser.keyword("BEGIN") => Pattern::Begin,
            () if parser.keyword("END") => Pattern::End,
            () if parser.rest.starts_with('{') => Pattern::Always,
            () => Pattern::When(parser.expression(0)?),
        };
        let action = match parser.rest.starts_with('{') {
            true => parser.statement()?,
            false => parser
                .at_end()
                .then_some(Statement::Print { formatted: false, values: Vec::new() })?,
        };
        rules.push(Rule { pattern, action });
    }
    Some(rules)
}

struct Parser<'s> {
    rest: &'s str,
}

impl<'s> Parser<'s> {
    fn advance(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start_matches([' ', '\t']);
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token).then(|| self.advance(token.len())).is_some()
    }

    fn name_length(&self) -> usize {
        self.rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.name_length() == word.len() && self.eat(word)
    }

    fn skip_ends(&mut self) -> &'s str {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', ';']);
        self.rest
    }

    fn at_end(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with([';', '\n', '}'])
    }

    fn statement(&mut self) -> Option<Statement> {
        self.skip_ends();
        if self.eat("{") {
            let mut statements = Vec::new();
            while !self.skip_ends().starts_with('}') {
                statements.push(self.statement()?);
            }
            self.eat("}");
            return Some(Statement::Block(statements));
        }
        if self.keyword("if") {
            let (condition, then) = (self.operand()?, self.statement()?);
            self.skip_ends();
            let otherwise =
                if self.keyword("else") { self.statement()? } else { Statement::Block(Vec::new()) };
            return Some(Statement::If(condition, then.into(), otherwise.into()));
        }
        let formatted = self.keyword("printf");
        let statement = if formatted || self.keyword("print") {
            let mut values = Vec::new();
            while !self.at_end() && (values.is_empty() || self.eat(",")) {
                // Here `>` would redirect, so comparisons are left out.
                values.push(self.expression(4)?);
            }
            Statement::Print { formatted, values }
        } else if self.keyword("exit") {
            Statement::Exit(if self.at_end() { None } else { Some(self.expression(0)?) })
        } else if self.keyword("next") {
            Statement::Next
        } else {
            Statement::Evaluate(self.expression(0)?)
        };
        self.at_end().then_some(statement)
    }

    fn expression(&mut self, level: usize) -> Option<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.expression(level + 1)?;
        loop {
            let starts_operand = self.rest.starts_with(['"', '$', '(']) || self.name_length() > 0;
            let Some(operator) = operators.iter().find(|operator| {
                if operator.is_empty() { starts_operand } else { self.eat(operator) }
            }) else {
                return Some(left);
            };
            left = Expression::Binary(left.into(), operator, self.expression(level + 1)?.into());
        }
    }

    fn operand(&mut self) -> Option<Expression> {
        if self.eat("!") {
            return Some(Expression::Not(self.operand()?.into()));
        }
        if self.eat("$") {
            return Some(Expression::Field(self.operand()?.into()));
        }
        if self.eat("(") {
            let inner = self.expression(0)?;
            return self.eat(")").then_some(inner);
        }
        if let Some(quote @ ('"' | '/')) = self.rest.chars().next() {
            let mut escaped = false;
            let length = self.rest[1..].find(|c| {
                !std::mem::replace(&mut escaped, false) && {
                    escaped = c == '\\';
                    c == quote
                }
            })?;
            let inside = &self.advance(length + 2)[1..=length];
            return Some(if quote == '"' {
                Expression::Literal(unescape(&inside.into()))
            } else {
                Expression::Regex(inside.into())
            });
        }
        let is_call = self.rest[self.name_length()..].starts_with(['(', '[', '.']);
        let word = self.advance(self.name_length());
        match word.chars().next().filter(|_| !is_call)? {
            '0'..='9' => Some(Expression::Literal(word.into())),
            _ if matches!(
                word,
                "for" | "while" | "do" | "getline" | "length" | "in" | "function" | "else"
            ) =>
            {
                None
            }
            _ => self.variable(word.to_owned()),
        }
    }

    fn variable(&mut self, name: String) -> Option<Expression> {
        let plus = |amount: Expression| {
            Expression::Binary(Expression::Variable(name.clone()).into(), "+", amount.into())
        };
        let value = if self.eat("++") {
            plus(Expression::Literal("1".into()))
        } else if self.eat("+=") {
            plus(self.expression(0)?)
        } else if !self.rest.starts_with("==") && self.eat("=") {
            self.expression(0)?
        } else {
            return Some(Expression::Variable(name));
        };
        Some(Expression::Assign(name, value.into()))
    }
}
