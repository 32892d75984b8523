//! Keeps the user's text from acting on a terminal or on a CI runner.

use std::fmt::Write;

use serde::Serialize;

/// Control characters, and those that reorder or break the text around them.
fn acts(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// One line on which every character shows as itself or as an escape such as `\u{1b}`.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            '\u{feff}' => {}
            _ if acts(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// Breaks up what a CI runner would obey: `::` at the start of a line, `##[` and `##vso[` anywhere.
///
/// It must come last, since wrapping decides what starts a line.
pub fn for_log(output: &str) -> String {
    let mut safe = String::with_capacity(output.len());
    for line in output.split_inclusive('\n') {
        if line.trim_start().starts_with("::") {
            safe.push_str(&line.replacen("::", "\\::", 1));
        } else {
            safe.push_str(line);
        }
    }
    safe.replace("##[", "##\\[").replace("##vso[", "##vso\\[")
}

/// JSON that keeps every value exactly, yet is safe to print: all that could act is a `\u` escape.
pub fn to_json(value: &impl Serialize) -> String {
    let json = serde_json::to_string_pretty(value).expect("reports have only string keys");
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        let starts_command = character == '[' && (safe.ends_with("##") || safe.ends_with("##vso"));
        if starts_command || (character != '\n' && acts(character)) {
            let _ = write!(safe, "\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_escapes() {
        assert_eq!(visible("a\x1b[2J\tb\n\u{9b}\u{202e}é"), "a\\u{1b}[2J b\\n\\u{9b}\\u{202e}é");
    }

    #[test]
    fn no_line_is_a_workflow_command() {
        assert_eq!(for_log("a::b\n  ::error::x ##[group]\n"), "a::b\n  \\::error::x ##\\[group]\n");
    }

    #[test]
    fn json_keeps_the_value_and_hides_the_command() {
        let value = "##[error]\u{9b}\x1b";
        let json = to_json(&value);
        assert!(json.is_ascii() && !json.contains("##["), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), value);
    }
}
