//! Redirections and here-documents.

use std::ops::Range;

use super::{Reader, require};
use crate::shell::syntax::is_name;
use crate::shell::syntax::lowering::Arrow;
use crate::shell::syntax::tree::{Redirect, RedirectKind, Word};
use crate::shell::syntax::word::Quoting;

/// The longer of two alike comes first.
const ARROWS: [(&str, Arrow); 9] = [
    ("<<<", Arrow::HereString),
    ("<<-", Arrow::From(RedirectKind::Here)),
    ("<<", Arrow::From(RedirectKind::Here)),
    ("<&", Arrow::From(RedirectKind::Duplicate)),
    ("<", Arrow::From(RedirectKind::Read)),
    (">>", Arrow::To(RedirectKind::Append)),
    (">&", Arrow::To(RedirectKind::Duplicate)),
    (">", Arrow::To(RedirectKind::Write)),
    ("&>", Arrow::Both),
];

/// A redirection that is found but not yet lowered: a command's words come first.
pub struct Redirection {
    head: (usize, Option<u8>, Arrow),
    pub operator: &'static str,
    target: Range<usize>,
}

impl Reader<'_, '_> {
    pub(super) fn is_at_redirection(&self) -> bool {
        let rest = self.scanner.rest();
        match rest[rest.iter().take_while(|byte| byte.is_ascii_digit()).count()..] {
            [b'<' | b'>', b'(', ..] => false,
            [b'<' | b'>', ..] => true,
            _ => rest.starts_with(b"&>"),
        }
    }

    pub(super) fn redirection(&mut self) -> Option<Redirection> {
        let (start, rest) = (self.scanner.at, self.scanner.rest());
        let descriptor = rest[0].is_ascii_digit().then(|| rest[0] - b'0');
        let digits = usize::from(descriptor.is_some());
        let (operator, arrow) = ARROWS
            .into_iter()
            .find(|(operator, _)| rest[digits..].starts_with(operator.as_bytes()))?;
        self.scanner.pass(digits + operator.len());
        let touches = self.scanner.end == self.scanner.at;
        let is_process = matches!(self.scanner.rest(), [b'<' | b'>', ..]);
        let target =
            self.scanner.word().filter(|token| !(token.has_brace || touches && is_process))?.range;
        let is_duplicate = operator.ends_with('&');
        let is_digit = matches!(self.scanner.text.as_bytes()[target.clone()], [b'0'..=b'9']);
        require(!self.scanner.is_continued() && (!is_duplicate || touches && is_digit))?;
        require(descriptor.is_none() || operator.starts_with('>'))?;
        Some(Redirection { head: (start, descriptor, arrow), operator, target })
    }

    /// Lowers those found so far, and any that follow.
    pub(super) fn redirects(&mut self, mut found: Vec<Redirection>) -> Option<Vec<Redirect>> {
        while self.is_at_redirection() {
            found.push(self.redirection()?);
        }
        let mut redirects = Vec::new();
        for Redirection { head, operator, target } in found {
            let text = &self.scanner.text[target.clone()];
            let target = match operator {
                "<<" | "<<-" => self.here_document(target, operator == "<<-")?,
                // shuck reads `2>&1` as one token, and gives its target no place.
                ">&" if head.1.is_some() => Word::literal(text.into()),
                _ => self.lowering.word(target, Quoting::None).ok()?,
            };
            self.lowering.add_redirect(head, target, &mut redirects);
        }
        Some(redirects)
    }

    fn here_document(&mut self, at: Range<usize>, strips_tabs: bool) -> Option<Word> {
        let written = &self.scanner.text[at.clone()];
        let quoted = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
        let delimiter =
            Some(quoted('"').or(quoted('\'')).unwrap_or(written)).filter(|it| is_name(it))?;
        let lines = self.scanner.here_document(at.end, delimiter, strips_tabs)?;
        self.lowering.here_document(lines, strips_tabs, delimiter == written).ok()
    }
}
