//! shuck's tree to ours. Only this module and `parse` see shuck.
//!
//! shuck gives the structure of commands and the extent of each word. The inside of a word is read
//! by `word`, because shuck's spans drift there, and it passes over errors in `$( )` and backticks.

use std::ops::Range;
use std::rc::Rc;

use shuck_ast as ast;

use super::parse::parse;
use super::tree::*;
use super::word::Quoting;
use super::{ParseError, braces, is_name};
use crate::shell::Text;

/// How deep substitutions and parameter expansions may nest.
const MAX_NESTING: usize = 32;

pub type Lowered<T> = Result<T, ParseError>;

pub fn program(source: &Text) -> Lowered<Program> {
    let mut program =
        Program { source: source.clone(), named_codes: named_codes(source), ..Program::default() };
    let source = &rewrite_bats(source, &mut program.tests);
    program.body = Lowering { source, program: &mut program, nesting: 0 }.script()?;
    Ok(program)
}

fn named_codes(source: &str) -> Vec<u16> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with('#'));
    let code = code.filter(|line| memchr::memchr2(b'4', b'5', line.as_bytes()).is_some());
    let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_digit()));
    let numbers = words.filter(|word| word.len() == 3).filter_map(|word| word.parse().ok());
    numbers.filter(|number| (400..600).contains(number)).collect()
}

/// Turns each `@test "name" {` into a function, as Bats itself does.
fn rewrite_bats(source: &Text, tests: &mut Vec<Name>) -> Text {
    if !source.contains("@test") {
        return source.clone();
    }
    let mut rewritten = Text::default();
    for line in source.split_inclusive('\n') {
        let brace = line.rfind(" {").filter(|_| line.trim_start().starts_with("@test "));
        if brace.is_some() {
            let name = format!("bats_test_{}", tests.len());
            rewritten.push_str(&format!("{name}()"));
            tests.push(name.into());
        }
        rewritten.push(&source.part(&line[brace.unwrap_or(0)..]));
    }
    rewritten
}

fn range(span: ast::Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

pub struct Lowering<'a> {
    pub source: &'a Text,
    pub program: &'a mut Program,
    nesting: usize,
}

impl Lowering<'_> {
    /// Continues in another text, or deeper in this one.
    pub fn nested<T>(
        &mut self,
        source: &Text,
        read: impl FnOnce(&mut Lowering) -> Lowered<T>,
    ) -> Lowered<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("expansions nest deeper than the limit of {MAX_NESTING}");
            return Err(ParseError { site: source.site(0..1), message, is_limit: true });
        }
        read(&mut Lowering { source, program: self.program, nesting: self.nesting + 1 })
    }

    pub fn script(&mut self) -> Lowered<Block> {
        self.block(&parse(self.source)?.body)
    }

    pub fn bashism(&mut self, at: Range<usize>, what: &'static str) {
        if self.program.bashism.is_none() {
            self.program.bashism = self.source.site(at).map(|site| (site, what));
        }
    }

    fn block(&mut self, list: &ast::StmtSeq) -> Lowered<Block> {
        list.iter().map(|statement| self.statement(statement)).collect()
    }

    fn text(&self, span: ast::Span) -> &str {
        self.source.get(range(span)).unwrap_or_default()
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Lowered<Statement> {
        let start = statement.span.start.offset();
        let first_line = self.text(statement.span).lines().next().unwrap_or_default();
        let site =
            self.source.site(start..start + first_line.trim_end_matches([' ', '\\', ';']).len());
        let reads_before = self.program.status_reads;
        let command = self.command(&statement.command, statement.span)?;
        let mut redirects = Vec::new();
        for redirect in &statement.redirects {
            self.redirect(redirect, &mut redirects)?;
        }
        let background = matches!(statement.terminator, Some(ast::StmtTerminator::Background(_)));
        let reads_status = match &command {
            Command::Group(body) | Command::Subshell(body) => {
                body.first().is_some_and(|first| first.reads_status)
            }
            Command::And(first, _) | Command::Or(first, _) => first.reads_status,
            Command::If { branches, .. } => {
                branches[0].0.first().is_none_or(|first| first.reads_status)
            }
            Command::Function(..) => false,
            _ => self.program.status_reads > reads_before,
        };
        let to_errors = |redirect: &Redirect| {
            redirect.kind == RedirectKind::Duplicate && redirect.target.as_literal() == Some("2")
        };
        let only_logs = command.is_inert("echo") && redirects.iter().all(to_errors);
        Ok(Statement {
            site,
            command,
            redirects,
            negated: statement.negated,
            background,
            reads_status,
            only_logs,
        })
    }

    fn command(&mut self, command: &ast::Command, span: ast::Span) -> Lowered<Command> {
        use ast::BuiltinCommand as Builtin;
        Ok(match command {
            ast::Command::Simple(simple) => {
                let assignments = self.assignments(&simple.assignments)?;
                let name = Some(&simple.name).filter(|name| !self.text(name.span).is_empty());
                self.program.status_reads += usize::from(self.text(simple.name.span) == "eval");
                if self.text(simple.name.span) == "source" {
                    self.bashism(range(simple.name.span), "`source`");
                }
                Command::Simple {
                    assignments,
                    words: self.words(name.into_iter().chain(&simple.args))?,
                }
            }
            ast::Command::Builtin(builtin) => {
                let (name, operand) = match builtin {
                    Builtin::Break(command) => ("break", &command.depth),
                    Builtin::Continue(command) => ("continue", &command.depth),
                    Builtin::Return(command) => ("return", &command.code),
                    Builtin::Exit(command) => ("exit", &command.code),
                };
                self.program.status_reads +=
                    usize::from(operand.is_none() && matches!(name, "exit" | "return"));
                let mut words = vec![Word::literal(name.into())];
                words.extend(self.words(operand)?);
                Command::Simple { assignments: Vec::new(), words }
            }
            ast::Command::Decl(declaration) => self.declaration(declaration)?,
            ast::Command::Binary(binary) => match binary.op {
                ast::BinaryOp::And | ast::BinaryOp::Or => {
                    let join =
                        if binary.op == ast::BinaryOp::And { Command::And } else { Command::Or };
                    join(
                        self.statement(&binary.left)?.into(),
                        self.statement(&binary.right)?.into(),
                    )
                }
                ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll => self.pipeline(binary)?,
            },
            ast::Command::Compound(compound) => self.compound(compound, span)?,
            ast::Command::Function(function) => {
                if let Some(keyword) = function.header.function_keyword_span {
                    self.bashism(range(keyword), "the `function` keyword");
                }
                let name = function.header.static_names().next().map_or("", |name| name.as_str());
                let body = self.statement(&function.body)?;
                self.program.passes_status |= body.reads_status;
                Command::Function(name.into(), Rc::new(body))
            }
            ast::Command::AnonymousFunction(_) => return Err(self.unsupported(span)),
        })
    }

    fn unsupported(&self, span: ast::Span) -> ParseError {
        let message = "this kind of command is not supported".into();
        ParseError { site: self.source.site(range(span)), message, is_limit: true }
    }

    fn pipeline(&mut self, pipe: &ast::BinaryCommand) -> Lowered<Command> {
        let mut stages = Vec::new();
        for (side, is_left) in [(&pipe.left, true), (&pipe.right, false)] {
            match self.statement(side)? {
                Statement { command: Command::Pipeline(inner), .. } => stages.extend(inner),
                stage => stages.push(stage),
            }
            if is_left
                && pipe.op == ast::BinaryOp::PipeAll
                && let Some(last) = stages.last_mut()
            {
                last.redirects.push(errors_to_output());
            }
        }
        Ok(Command::Pipeline(stages))
    }

    fn compound(&mut self, compound: &ast::CompoundCommand, span: ast::Span) -> Lowered<Command> {
        use ast::CompoundCommand as Compound;
        let opening = span.start.offset()..span.start.offset() + 2;
        Ok(match compound {
            Compound::If(command) => {
                let mut branches =
                    vec![(self.block(&command.condition)?, self.block(&command.then_branch)?)];
                for (condition, body) in &command.elif_branches {
                    branches.push((self.block(condition)?, self.block(body)?));
                }
                let otherwise = command.else_branch.as_ref().map(|body| self.block(body));
                Command::If { branches, otherwise: otherwise.transpose()?.unwrap_or_default() }
            }
            Compound::For(command) => Command::For {
                variable: command
                    .targets
                    .first()
                    .map_or("", |target| self.text(target.span))
                    .into(),
                words: command.words.as_ref().map(|words| self.words(words)).transpose()?,
                body: self.block(&command.body)?,
            },
            Compound::ArithmeticFor(command) => {
                self.bashism(range(command.left_paren_span), "`for (( ))`");
                self.arithmetic_for(command)?
            }
            Compound::While(command) => {
                self.while_loop(&command.condition, false, &command.body)?
            }
            Compound::Until(command) => self.while_loop(&command.condition, true, &command.body)?,
            Compound::Case(command) => {
                let subject = self.word(range(command.word.span), Quoting::None)?;
                let arms = command.cases.iter().map(|arm| self.arm(arm));
                Command::Case { subject, arms: arms.collect::<Lowered<_>>()? }
            }
            Compound::Subshell(body) => Command::Subshell(self.block(body)?),
            Compound::BraceGroup(body) => Command::Group(self.block(body)?),
            Compound::Arithmetic(command) => {
                self.bashism(opening, "`(( ))`");
                let inside =
                    command.left_paren_span.end.offset()..command.right_paren_span.start.offset();
                Command::Arithmetic(self.arithmetic(inside)?)
            }
            Compound::Time(time) => {
                let timed = time.command.as_ref().map(|timed| self.statement(timed));
                Command::Group(timed.into_iter().collect::<Lowered<_>>()?)
            }
            Compound::Conditional(command) => {
                self.bashism(range(command.left_bracket_span), "`[[ ]]`");
                Command::Test(self.condition(&command.expression)?)
            }
            _ => return Err(self.unsupported(span)),
        })
    }

    fn while_loop(
        &mut self,
        condition: &ast::StmtSeq,
        until: bool,
        body: &ast::StmtSeq,
    ) -> Lowered<Command> {
        let (condition, body) = (self.block(condition)?, self.block(body)?);
        Ok(Command::While { condition, until, body, step: Vec::new() })
    }

    fn arithmetic_for(&mut self, command: &ast::ArithmeticForCommand) -> Lowered<Command> {
        let site = self.source.site(range(command.left_paren_span));
        // `, 1` keeps the start and the step from ever counting as failed commands.
        let mut clause = |span: Option<ast::Span>, tail: &str| -> Lowered<Block> {
            let Some(span) = span.filter(|span| !self.text(*span).trim().is_empty()) else {
                return Ok(Vec::new());
            };
            let mut word = self.arithmetic(range(span))?;
            word.parts.push(Part::Literal { text: tail.into(), quoted: true });
            Ok(vec![Statement::new(site, Command::Arithmetic(word))])
        };
        let mut block = clause(command.init_span, ", 1")?;
        let (condition, step) =
            (clause(command.condition_span, "")?, clause(command.step_span, ", 1")?);
        let body = self.block(&command.body)?;
        block.push(Statement::new(site, Command::While { condition, until: false, body, step }));
        Ok(Command::Group(block))
    }

    fn arm(&mut self, arm: &ast::CaseItem) -> Lowered<Arm> {
        let patterns =
            arm.patterns.iter().map(|pattern| self.word(range(pattern.span), Quoting::None));
        Ok(Arm {
            patterns: patterns.collect::<Lowered<_>>()?,
            body: self.block(&arm.body)?,
            then: match arm.terminator {
                ast::CaseTerminator::Break => AfterArm::Leave,
                ast::CaseTerminator::FallThrough => AfterArm::RunNext,
                _ => AfterArm::TestNext,
            },
        })
    }

    fn condition(&mut self, expression: &ast::ConditionalExpr) -> Lowered<Condition> {
        use ast::ConditionalExpr as Expression;
        let operand =
            |this: &mut Self, side: &Expression| this.word(range(side.span()), Quoting::None);
        Ok(match expression {
            Expression::Parenthesized(inner) => self.condition(&inner.expr)?,
            Expression::Unary(unary) => match unary.op.as_str() {
                "!" => Condition::Not(self.condition(&unary.expr)?.into()),
                operator => Condition::Unary(operator, operand(self, &unary.expr)?),
            },
            Expression::Binary(binary) => match binary.op.as_str() {
                operator @ ("&&" | "||") => {
                    let join = if operator == "&&" { Condition::And } else { Condition::Or };
                    join(
                        self.condition(&binary.left)?.into(),
                        self.condition(&binary.right)?.into(),
                    )
                }
                operator => Condition::Binary(
                    operand(self, &binary.left)?,
                    operator,
                    operand(self, &binary.right)?,
                ),
            },
            word => Condition::Unary("-n", operand(self, word)?),
        })
    }

    fn declaration(&mut self, declaration: &ast::DeclClause) -> Lowered<Command> {
        if matches!(declaration.variant.as_str(), "declare" | "typeset") {
            self.bashism(range(declaration.variant_span), "`declare`");
        }
        let (mut words, mut assignments) = (Vec::new(), Vec::new());
        for operand in &declaration.operands {
            match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => {
                    words.extend(self.words([word])?);
                }
                ast::DeclOperand::Name(name) => {
                    words.push(Word::literal(name.name.as_str().into()))
                }
                ast::DeclOperand::Assignment(assignment) => {
                    assignments.push(self.assignment(assignment)?)
                }
            }
        }
        Ok(Command::Declare { builtin: declaration.variant.as_str().into(), words, assignments })
    }

    fn assignments(&mut self, assignments: &[ast::Assignment]) -> Lowered<Vec<Assignment>> {
        assignments.iter().map(|assignment| self.assignment(assignment)).collect()
    }

    fn assignment(&mut self, assignment: &ast::Assignment) -> Lowered<Assignment> {
        let name: Name = assignment.target.name.as_str().into();
        self.program.assigned.insert(name.clone());
        let whole = range(assignment.span);
        let subscript = assignment.target.subscript.as_ref();
        let index = subscript.map(|subscript| self.subscript(subscript)).transpose()?;
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(_) => {
                let after = subscript
                    .map_or(whole.start, |index| index.syntax_source_text().span().end.offset());
                let equals = self.source.get(after..whole.end).and_then(|rest| rest.find('='));
                let start = equals.map_or(whole.end, |equals| after + equals + 1);
                Assigned::Scalar(self.word(start..whole.end, Quoting::None)?)
            }
            ast::AssignmentValue::Compound(array) => {
                self.bashism(whole.start..whole.start + name.len() + 2, "an array");
                let mut elements = Vec::new();
                for element in &array.elements {
                    match element {
                        ast::ArrayElem::Sequential(value) => {
                            elements.extend(
                                self.words([&value.word])?.into_iter().map(|word| (None, word)),
                            );
                        }
                        ast::ArrayElem::Keyed { key, value }
                        | ast::ArrayElem::KeyedAppend { key, value } => {
                            let value = self.word(range(value.word.span), Quoting::None)?;
                            elements.push((Some(self.subscript(key)?), value));
                        }
                    }
                }
                Assigned::Array(elements)
            }
        };
        Ok(Assignment { name, index, append: assignment.append, value })
    }

    fn subscript(&mut self, subscript: &ast::Subscript) -> Lowered<Word> {
        self.word(range(subscript.syntax_source_text().span()), Quoting::None)
    }

    /// An arithmetic expression. The variables in it count as the script's own counters.
    pub fn arithmetic(&mut self, at: Range<usize>) -> Lowered<Word> {
        let text = self.source.get(at.clone()).unwrap_or_default();
        if ["++", "--", "+=", "-="].iter().any(|operator| text.contains(operator)) {
            let names = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            self.program
                .assigned
                .extend(names.filter(|name| is_name(name)).take(1).map(Name::from));
        }
        self.word(at, Quoting::Operand)
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w ast::Word>) -> Lowered<Vec<Word>> {
        let mut lowered = Vec::new();
        for word in words {
            let at = range(word.span);
            if !word.has_active_brace_expansion() {
                lowered.push(self.word(at, Quoting::None)?);
                continue;
            }
            self.bashism(at.clone(), "brace expansion");
            for text in braces::expand(&self.source.slice(at)) {
                lowered.push(self.nested(&text, |inner| inner.word(0..text.len(), Quoting::None))?);
            }
        }
        Ok(lowered)
    }

    fn redirect(&mut self, redirect: &ast::Redirect, out: &mut Vec<Redirect>) -> Lowered<()> {
        use ast::RedirectKind as Kind;
        let mut target = match &redirect.target {
            // shuck reads `2>&1` as one token, and gives its target no place.
            ast::RedirectTarget::Word(word) if self.text(word.span).is_empty() => {
                Word::literal(word.render(self.source).into())
            }
            ast::RedirectTarget::Word(word) => self.word(range(word.span), Quoting::None)?,
            ast::RedirectTarget::Heredoc(document) => self.here_document(document)?,
        };
        let (default, kind) = match redirect.kind {
            Kind::Output | Kind::Clobber | Kind::OutputBoth => (1, RedirectKind::Write),
            Kind::Append => (1, RedirectKind::Append),
            Kind::Input | Kind::ReadWrite => (0, RedirectKind::Read),
            Kind::HereDoc | Kind::HereDocStrip | Kind::HereString => (0, RedirectKind::Here),
            Kind::DupOutput => (1, RedirectKind::Duplicate),
            Kind::DupInput => (0, RedirectKind::Duplicate),
        };
        let start = redirect.span.start.offset();
        if redirect.kind == Kind::HereString {
            self.bashism(start..start + 3, "`<<<`");
            target.parts.push(Part::Literal { text: "\n".into(), quoted: true });
        }
        // A descriptor that the shell picks, as in `{fd}>file`, is one that nothing else uses.
        let named = redirect.fd_var.as_ref().map(|_| u8::MAX);
        let descriptor = redirect.fd.map(|fd| fd.clamp(0, 255) as u8).or(named).unwrap_or(default);
        out.push(Redirect { descriptor, kind, target });
        if redirect.kind == Kind::OutputBoth {
            self.bashism(start..start + 2, "`&>`");
            out.push(errors_to_output());
        }
        Ok(())
    }

    fn here_document(&mut self, document: &ast::Heredoc) -> Lowered<Word> {
        let mut body = Text::default();
        for line in self.text(document.body.span).split_inclusive('\n') {
            let strip = document.delimiter.strip_tabs;
            body.push(&self.source.part(if strip { line.trim_start_matches('\t') } else { line }));
        }
        if !document.delimiter.expands_body {
            return Ok(Word::literal(body));
        }
        self.nested(&body, |inner| inner.word(0..body.len(), Quoting::HereDocument))
    }
}

fn errors_to_output() -> Redirect {
    Redirect { descriptor: 2, kind: RedirectKind::Duplicate, target: Word::literal("1".into()) }
}
