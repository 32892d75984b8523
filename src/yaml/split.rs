//! Cuts a file into documents before any parsing, as kubectl does. This is also what lets the
//! documents after a broken one be read.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub range: Range<usize>,
    pub(super) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Yaml,
    /// Known to be valid JSON.
    Json,
    /// A `---` line with more than a comment on it.
    BadSeparator,
}

pub fn split(text: &str) -> Vec<Chunk> {
    let mut start = skip_bom(text, 0);
    if let Some(chunks) = split_json(text, start) {
        return chunks;
    }
    let mut chunks = Vec::new();
    let inner = memchr::memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1);
    for dashes in text[start..].starts_with("---").then_some(start).into_iter().chain(inner) {
        let line_end = text[dashes..].find('\n').map_or(text.len(), |at| dashes + at + 1);
        chunks.push(Chunk { range: start..dashes, form: Form::Yaml });
        let rest = text[dashes + 3..line_end].trim();
        if !rest.is_empty() && !rest.starts_with('#') {
            chunks.push(Chunk { range: dashes..line_end, form: Form::BadSeparator });
        }
        start = skip_bom(text, line_end);
    }
    chunks.push(Chunk { range: start..text.len(), form: Form::Yaml });
    chunks.retain(|chunk| !chunk.range.is_empty());
    chunks
}

fn skip_bom(text: &str, at: usize) -> usize {
    if text[at..].starts_with('\u{feff}') { at + '\u{feff}'.len_utf8() } else { at }
}

/// One chunk per value, if the whole text is a stream of JSON objects.
fn split_json(text: &str, offset: usize) -> Option<Vec<Chunk>> {
    let text = &text[offset..];
    if !text.trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde::de::IgnoredAny>();
    let mut chunks = Vec::new();
    let mut start = 0;
    while let Some(value) = values.next() {
        value.ok()?;
        let end = values.byte_offset();
        chunks.push(Chunk { range: offset + start..offset + end, form: Form::Json });
        start = end;
    }
    Some(chunks)
}
