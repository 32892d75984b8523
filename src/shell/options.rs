//! The getopt grammar that the modelled programs share.

use super::Text;

#[derive(Clone, Copy)]
pub struct Grammar {
    /// The short options that take a value.
    pub short: &'static str,
    /// The long options that take a value, separated by spaces.
    pub long: &'static str,
    /// Options may follow operands, as with GNU tools.
    pub permutes: bool,
}

impl Grammar {
    pub const fn new(short: &'static str, long: &'static str) -> Self {
        Self { short, long, permutes: true }
    }

    /// For a program whose first operand starts another command.
    pub const fn in_order(short: &'static str, long: &'static str) -> Self {
        Self { short, long, permutes: false }
    }

    pub fn parse(self, args: &[Text]) -> CommandLine<'_> {
        let mut line = CommandLine::default();
        let mut rest = args.iter();
        while let Some(arg) = rest.next() {
            if arg.as_str() == "--" {
                break;
            } else if let Some(long) = arg.strip_prefix("--") {
                line.options.push(match long.split_once('=') {
                    Some((name, value)) => (name, Some(arg.part(value))),
                    None if is_listed(self.long, long) => (long, rest.next().cloned()),
                    None => (long, None),
                });
            } else if let Some(cluster) =
                arg.strip_prefix('-').filter(|cluster| !cluster.is_empty())
            {
                for (at, letter) in cluster.char_indices() {
                    let (name, attached) = cluster[at..].split_at(letter.len_utf8());
                    if !self.short.contains(letter) {
                        line.options.push((name, None));
                        continue;
                    }
                    let value = if attached.is_empty() {
                        rest.next().cloned()
                    } else {
                        Some(arg.part(attached))
                    };
                    line.options.push((name, value));
                    break;
                }
            } else {
                line.operands.push(arg.clone());
                if !self.permutes {
                    break;
                }
            }
        }
        line.operands.extend(rest.cloned());
        line
    }
}

/// Whether a word is one of a list that spaces separate.
pub fn is_listed(list: &str, word: &str) -> bool {
    let is_edge = |at: usize| list.as_bytes().get(at).is_none_or(|&byte| byte == b' ');
    let mut found = memchr::memmem::find_iter(list.as_bytes(), word);
    !word.is_empty() && found.any(|at| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}

#[derive(Default)]
pub struct CommandLine<'a> {
    /// Names without their dashes, in order.
    pub options: Vec<(&'a str, Option<Text>)>,
    pub operands: Vec<Text>,
}

impl CommandLine<'_> {
    pub fn has(&self, names: &[&str]) -> bool {
        self.options.iter().any(|(name, _)| names.contains(name))
    }

    pub fn values<'s>(&'s self, names: &'s [&str]) -> impl Iterator<Item = &'s Text> {
        self.options
            .iter()
            .filter(|(name, _)| names.contains(name))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// The last value given.
    pub fn value(&self, names: &[&str]) -> Option<&Text> {
        self.options.iter().rfind(|(name, _)| names.contains(name))?.1.as_ref()
    }

    pub fn has_only(&self, names: &[&str]) -> bool {
        self.options.iter().all(|(name, _)| names.contains(name))
    }
}
