//! Keeps from shuck the nested, unclosed expansions on which its time grows exponentially.

use super::ParseError;
use super::lowering::Lowered;
use crate::shell::Text;

/// How often `$(` may nest within `${`, closed or not: quotes may hide that it is not.
const MAX_ALTERNATIONS: usize = 4;
const MAX_UNCLOSED: usize = 8;

#[derive(Clone, Copy, Default)]
struct Open {
    bracket: u8,
    at: usize,
    alternations: usize,
}

/// Brackets are counted with no regard for quotes.
pub fn refuse_tangles(source: &Text) -> Lowered<()> {
    let refuse = |at: usize, message| {
        Err(ParseError { site: source.site(at..at + 2), message, is_limit: true })
    };
    let mut open: Vec<Open> = Vec::new();
    for (at, &[before, bracket]) in source.as_bytes().array_windows().enumerate() {
        let Open { bracket: innermost, alternations, .. } =
            open.last().copied().unwrap_or_default();
        match (before, bracket, innermost) {
            (b'$', b'(', b'{') if alternations == MAX_ALTERNATIONS => {
                return refuse(
                    at,
                    format!("`$(` nests within `${{` deeper than the limit of {MAX_ALTERNATIONS}"),
                );
            }
            (b'$', b'(', b'{') => open.push(Open { bracket, at, alternations: alternations + 1 }),
            (b'$', b'(' | b'{', _) | (_, b'(', b'(') => {
                open.push(Open { bracket, at, alternations })
            }
            (_, b')', b'(') | (_, b'}', b'{') => drop(open.pop()),
            _ => {}
        }
    }
    match open.len() > MAX_UNCLOSED {
        true => refuse(
            open[0].at,
            format!("more brackets are left open than the limit of {MAX_UNCLOSED}"),
        ),
        false => Ok(()),
    }
}
