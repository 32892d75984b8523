//! A finding's heading and its labelled lines, drawn by miette.
//!
//! miette is given only the lines to show, already masked and cut. Given a whole file it would
//! scan it once per finding.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};

use super::Look;
use super::fit::fit;
use crate::check::{Located, Location, Reported};
use crate::report::{Redactor, place, severity_name, visible};
use crate::rules::Severity;

/// A related place this close to the finding is labelled in its frame.
const NEARBY_LINES: usize = 3;
/// The columns that miette puts before a line, at most.
const GUTTER: usize = 10;

#[derive(Debug)]
struct Frame {
    heading: String,
    severity: Severity,
    place: String,
    first_line: usize,
    text: String,
    labels: Vec<LabeledSpan>,
}

/// Draws the frame, and returns the related places that are not in it.
pub fn draw<'f>(
    out: &mut String,
    finding: &'f Reported,
    redactor: &Redactor,
    look: Look,
) -> Vec<&'f Located> {
    let location = &finding.location;
    let line = location.start().line;
    let mut marks = vec![(line, location, finding.label.as_str())];
    let mut elsewhere = Vec::new();
    let repeats_label = |related: &&Located| {
        related.message == finding.label && place(&related.location) == place(location)
    };
    for related in finding.related.iter().filter(|related| !repeats_label(related)) {
        let other = related.location.start().line;
        let fits = related.location.file.name == location.file.name
            && !related.location.is_guess
            && other.abs_diff(line) <= NEARBY_LINES
            && marks.iter().all(|(taken, ..)| *taken != other);
        if fits {
            marks.push((other, &related.location, &related.message));
        } else {
            elsewhere.push(related);
        }
    }
    marks.sort_by_key(|(line, ..)| *line);

    let (text, labels) = window(location, &marks, redactor, look.width.saturating_sub(GUTTER));
    let (severity, rule) = (severity_name(finding.severity), visible(&finding.rule));
    let frame = Frame {
        heading: format!("{severity}[{rule}]: {}", finding.message),
        severity: finding.severity,
        place: place(location),
        first_line: marks[0].0,
        text,
        labels,
    };
    let theme =
        if look.color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_width(look.width)
        .with_break_words(false)
        .with_word_separator(textwrap::WordSeparator::AsciiSpace)
        .with_word_splitter(textwrap::WordSplitter::NoHyphenation)
        .without_primary_span_start();
    handler.render_report(out, &frame).expect("a frame holds all its labels");
    elsewhere
}

/// The lines from the first mark to the last, less their common indentation.
fn window(
    location: &Location,
    marks: &[(usize, &Location, &str)],
    redactor: &Redactor,
    width: usize,
) -> (String, Vec<LabeledSpan>) {
    let lines = (marks[0].0..=marks[marks.len() - 1].0).map(|line| {
        if let Some((_, marked, label)) = marks.iter().find(|(marked, ..)| *marked == line) {
            return (redactor.quote(marked), Some(*label));
        }
        let text = location.file.line(line);
        let start = location.file.line_range(line).end - text.trim_start().len();
        (redactor.quote(&Location { range: start..start, ..location.clone() }), None)
    });
    let lines: Vec<_> = lines.collect();
    let written = lines.iter().filter(|(quote, label)| label.is_some() || !quote.after.is_empty());
    let indents =
        written.map(|(quote, _)| quote.before.bytes().take_while(|&byte| byte == b' ').count());
    let indent = indents.min().unwrap_or(0);

    let (mut text, mut labels) = (String::new(), Vec::new());
    for (mut quote, label) in lines {
        quote.before.drain(..indent.min(quote.before.len()));
        let quote = fit(quote, width);
        text.push_str(&quote.before);
        if let Some(label) = label {
            let label = (!label.is_empty()).then(|| label.to_owned());
            labels.push(LabeledSpan::new(label, text.len(), quote.focus.len()));
        }
        text.extend([&quote.focus, &quote.after, "\n"]);
    }
    (text, labels)
}

impl fmt::Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.heading)
    }
}

impl std::error::Error for Frame {}

impl Diagnostic for Frame {
    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.severity {
            Severity::Error => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

impl SourceCode for Frame {
    /// Every span gets the whole window, so that all labels land in one box.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        Ok(Box::new(MietteSpanContents::new_named(
            self.place.clone(),
            self.text.as_bytes(),
            (0, self.text.len()).into(),
            self.first_line - 1,
            0,
            self.text.lines().count(),
        )))
    }
}
