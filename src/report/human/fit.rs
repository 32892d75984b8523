//! Cuts long lines.

use crate::report::redact::Quote;

/// How much stays before the focus when a line is cut on the left.
const LEAD: usize = 16;

/// Keeps about `width` characters, the start of the focus among them.
pub fn fit(quote: Quote, width: usize) -> Quote {
    let length = |text: &str| text.chars().count();
    let rest = length(&quote.focus) + length(&quote.after);
    let mut before = quote.before;
    if length(&before) + rest > width && length(&before) > (width / 3).max(LEAD) {
        let kept = width.saturating_sub(rest + 1).max(LEAD);
        before = ['…'].into_iter().chain(before.chars().skip(length(&before) - kept)).collect();
    }
    let room = width.saturating_sub(length(&before));
    if length(&quote.focus) >= room {
        return Quote {
            before,
            focus: head(&(quote.focus + &quote.after), room),
            after: String::new(),
        };
    }
    Quote { after: head(&quote.after, room - length(&quote.focus)), before, focus: quote.focus }
}

fn head(text: &str, width: usize) -> String {
    if text.chars().count() <= width {
        return text.to_owned();
    }
    text.chars().take(width.saturating_sub(1)).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(before: &str, focus: &str, after: &str) -> String {
        let quote = Quote { before: before.into(), focus: focus.into(), after: after.into() };
        let quote = fit(quote, 30);
        format!("{}<{}>{}", quote.before, quote.focus, quote.after)
    }

    #[test]
    fn the_focus_survives_every_cut() {
        let long = "é".repeat(100);
        let some = |count| "é".repeat(count);
        assert_eq!(fitted("if ", "curl", " x"), "if <curl> x");
        assert_eq!(fitted("if ", "curl", &long), format!("if <curl>{}…", some(22)));
        assert_eq!(fitted(&long, "curl", ""), format!("…{}<curl>", some(25)));
        assert_eq!(fitted(&long, "curl", &long), format!("…{}<curl>{}…", some(16), some(8)));
        assert_eq!(fitted("", &long, "x"), format!("<{}…>", some(29)));
    }
}
