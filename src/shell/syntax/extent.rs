//! Where a statement of shuck's is written. Its own span runs on into the operator or comment after
//! it, and leaves out the brackets of a group.

use std::ops::Range;

use shuck_ast::{self as ast, CompoundCommand as Compound};

pub fn extent(statement: &ast::Stmt, source: &str) -> Range<usize> {
    start_of(statement, source)..end_of(statement, source)
}

fn start_of(mut statement: &ast::Stmt, source: &str) -> usize {
    while let ast::Command::Binary(binary) = &statement.command
        && !statement.negated
    {
        statement = &binary.left;
    }
    let opened = |body: &ast::StmtSeq, bracket| {
        source.get(..start_of(body.first()?, source))?.rfind(bracket)
    };
    let own = match &statement.command {
        _ if statement.negated => None,
        ast::Command::Compound(Compound::BraceGroup(body)) => opened(body, '{'),
        ast::Command::Compound(Compound::Subshell(body)) => opened(body, '('),
        _ => None,
    };
    own.unwrap_or(statement.span.start.offset())
}

/// A comment may hold the closing word too, but then the statement has more than the one line that
/// is shown.
fn end_of(statement: &ast::Stmt, source: &str) -> usize {
    let after =
        |inner: usize, close: &str| Some(inner + source.get(inner..)?.find(close)? + close.len());
    let closed = |body: &ast::StmtSeq, close| after(end_of(body.last()?, source), close);
    let own = match &statement.command {
        ast::Command::Binary(binary) => Some(end_of(&binary.right, source)),
        ast::Command::Function(function) => Some(end_of(&function.body, source)),
        ast::Command::Compound(compound) => match compound {
            Compound::BraceGroup(body) => closed(body, "}"),
            Compound::Subshell(body) => closed(body, ")"),
            Compound::For(command) => closed(&command.body, "done"),
            Compound::ArithmeticFor(command) => closed(&command.body, "done"),
            Compound::While(command) => closed(&command.body, "done"),
            Compound::Until(command) => closed(&command.body, "done"),
            Compound::If(command) => {
                let last =
                    command.elif_branches.last().map_or(&command.then_branch, |(_, body)| body);
                closed(command.else_branch.as_ref().unwrap_or(last), "fi")
            }
            Compound::Case(command) => {
                let last = command.cases.last().and_then(|arm| closed(&arm.body, "esac"));
                last.or_else(|| {
                    source.get(..statement.span.end.offset())?.rfind("esac").map(|at| at + 4)
                })
            }
            Compound::Conditional(command) => Some(command.right_bracket_span.end.offset()),
            Compound::Arithmetic(command) => Some(command.right_paren_span.end.offset()),
            _ => None,
        },
        simple => last_word(simple),
    };
    let redirects = statement.redirects.iter().map(|redirect| redirect.span.end.offset());
    redirects.fold(own.unwrap_or(statement.span.end.offset()), usize::max)
}

fn last_word(command: &ast::Command) -> Option<usize> {
    use ast::BuiltinCommand as Builtin;
    let jump = |name: &str, span: ast::Span, operand: &Option<ast::Word>| {
        Some(
            operand
                .as_ref()
                .map_or(span.start.offset() + name.len(), |word| word.span.end.offset()),
        )
    };
    match command {
        ast::Command::Simple(simple) => {
            let words = simple.args.last().into_iter().chain([&simple.name]).map(|word| word.span);
            let spans = words.chain(simple.assignments.last().map(|last| last.span));
            spans
                .filter(|span| span.start != span.end)
                .map(|span| span.end.offset())
                .max()
                .or(Some(simple.span.start.offset()))
        }
        ast::Command::Decl(declaration) => {
            let last = declaration.operands.last().map(|operand| match operand {
                ast::DeclOperand::Flag(word) | ast::DeclOperand::Dynamic(word) => word.span,
                ast::DeclOperand::Name(name) => name.span,
                ast::DeclOperand::Assignment(assignment) => assignment.span,
            });
            Some(last.unwrap_or(declaration.variant_span).end.offset())
        }
        ast::Command::Builtin(Builtin::Break(command)) => {
            jump("break", command.span, &command.depth)
        }
        ast::Command::Builtin(Builtin::Continue(command)) => {
            jump("continue", command.span, &command.depth)
        }
        ast::Command::Builtin(Builtin::Return(command)) => {
            jump("return", command.span, &command.code)
        }
        ast::Command::Builtin(Builtin::Exit(command)) => jump("exit", command.span, &command.code),
        _ => None,
    }
}
