//! Findings and input errors as diagnostics, and the quick fixes that go with them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, TextEdit, Uri, WorkspaceEdit,
};

use crate::check::{InputError, Location, Reported};
use crate::input::disk;
use crate::report::{caveats, error_text, fix_title};
use crate::rules::Severity;
use crate::source::{Position, SourceFile};

/// The real path of a file. A render or an archive's member has none.
pub fn path_of(file: &SourceFile) -> Option<PathBuf> {
    file.path.as_deref().map(disk::real)
}

pub fn finding(finding: &Reported, uri_of: impl Fn(&Path) -> Uri) -> Diagnostic {
    let related = finding.related.iter().map(|place| (place, place.message.clone()));
    let steps =
        finding.trace.iter().zip(1..).map(|(step, n)| (step, format!("{n}. {}", step.message)));
    let places = related.chain(steps).filter_map(|(place, message)| {
        let uri = uri_of(&path_of(&place.location.file)?);
        let location = lsp::Location { uri, range: range(&place.location) };
        Some(DiagnosticRelatedInformation { location, message })
    });
    let mut lines = [vec![finding.message.clone()], caveats(finding)].concat();
    lines.extend((!finding.help.is_empty()).then(|| finding.help.clone()));
    Diagnostic {
        code: Some(finding.rule.clone().into()),
        related_information: Some(places.collect()),
        ..diagnostic(range(&finding.location), finding.severity, lines.join("\n"))
    }
}

pub fn error_in_place(error: &InputError) -> Diagnostic {
    let start = error.position.map(position).unwrap_or_default();
    let end = lsp::Position { character: start.character + 1, ..start };
    diagnostic(lsp::Range { start, end }, Severity::Error, error.message.clone())
}

/// An error in another file, which leaves this one unchecked or checked in part.
pub fn error_elsewhere(error: &InputError) -> Diagnostic {
    let message = format!("The check is incomplete: {}", error_text(error));
    diagnostic(lsp::Range::default(), Severity::Warning, message)
}

fn diagnostic(range: lsp::Range, severity: Severity, message: String) -> Diagnostic {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Information,
    };
    Diagnostic {
        range,
        severity: Some(severity),
        code: None,
        code_description: None,
        source: Some("probity".to_owned()),
        message: message.into(),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// `editable` gives a file's URI only while the editor holds the text that was checked.
pub fn quick_fixes(
    finding: &Reported,
    diagnostic: &Diagnostic,
    editable: impl Fn(&SourceFile) -> Option<Uri>,
) -> Vec<CodeAction> {
    let insertion = |title, file: &SourceFile, offset, new_text, is_preferred| {
        let at = position(file.position(offset));
        let edit = TextEdit { range: lsp::Range { start: at, end: at }, new_text };
        let changes = HashMap::from([(editable(file)?, vec![edit])]);
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic.clone()]),
            is_preferred: Some(is_preferred),
            edit: Some(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }),
            ..CodeAction::default()
        })
    };
    let fix = finding
        .fix
        .as_ref()
        .and_then(|fix| insertion(fix_title(fix), &fix.file, fix.offset, fix.insert.clone(), true));
    let location = &finding.location;
    let comment = super::ignore::comment(&location.file, location.start().line, &finding.rule);
    let ignore = comment.filter(|_| !location.is_guess).and_then(|(offset, comment)| {
        insertion(format!("Ignore {} here", finding.rule), &location.file, offset, comment, false)
    });
    fix.into_iter().chain(ignore).collect()
}

pub fn range(location: &Location) -> lsp::Range {
    lsp::Range { start: position(location.start()), end: position(location.end()) }
}

fn position(at: Position) -> lsp::Position {
    lsp::Position { line: at.line as u32 - 1, character: at.utf16_column as u32 - 1 }
}
