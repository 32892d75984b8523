//! Calls shuck, and works around what it refuses by mistake.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::ParseError;
use super::lower::Lowered;
use crate::shell::Text;

/// How many words that end in an unmatched `}` are mended in one script.
const MAX_REPAIRS: usize = 16;
const MAX_SHORT_LENGTH: usize = 256;
const MAX_SHORT_SCRIPTS: usize = 512;

/// Whether the text is a complete list of commands.
pub fn parses(source: &Text) -> bool {
    parse(source).is_ok()
}

thread_local! {
    /// Short commands, such as those in `$( )`, come up again and again.
    static SHORT_SCRIPTS: RefCell<FxHashMap<String, Rc<ast::File>>> = RefCell::default();
}

pub fn parse(source: &Text) -> Lowered<Rc<ast::File>> {
    if let Some(known) = SHORT_SCRIPTS.with_borrow(|known| known.get(source.as_str()).cloned()) {
        return Ok(known);
    }
    let file = Rc::new(parse_anew(source)?);
    if source.len() <= MAX_SHORT_LENGTH {
        SHORT_SCRIPTS.with_borrow_mut(|known| {
            if known.len() == MAX_SHORT_SCRIPTS {
                known.clear();
            }
            known.insert(source.to_string(), file.clone());
        });
    }
    Ok(file)
}

fn parse_anew(source: &Text) -> Lowered<ast::File> {
    let mut input = std::borrow::Cow::Borrowed(source.as_str());
    let mut repairs = 0;
    loop {
        let result = Parser::new(&input).parse();
        if result.is_ok() {
            return Ok(result.file);
        }
        let shuck_parser::Error::Parse { message, line, column } = result.strict_error();
        let line_start: usize =
            input.split_inclusive('\n').take(line.max(1) - 1).map(str::len).sum();
        let mut columns = input[line_start..].char_indices().map(|(at, _)| line_start + at);
        let at = columns.nth(column.max(1) - 1).unwrap_or(input.trim_end().len().saturating_sub(1));
        // shuck refuses `echo $a}`. Words are read from the source, so the stand-in is never seen.
        let (before, rest) = input.split_at_checked(at).unwrap_or_default();
        let touches = before.ends_with(|c: char| !c.is_whitespace() && !";&".contains(c));
        if rest.starts_with('}') && touches && repairs < MAX_REPAIRS {
            input.to_mut().replace_range(at..=at, "_");
            repairs += 1;
            continue;
        }
        let is_limit =
            ["too deep", "fuel", "too long", "exceed"].iter().any(|w| message.contains(w));
        return Err(ParseError { site: source.site(at..at + 1), message, is_limit });
    }
}
