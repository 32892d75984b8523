//! Numbers the scalars that the shell reads, and turns its sites back into spans.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::kube::{Content, Object, decode_base64};
use crate::shell::{Site, Text, hole};
use crate::source::{Sources, Span};
use crate::yaml::Node;

pub struct Texts<'r, 's> {
    sources: &'s Sources,
    known: RefCell<Known<'r>>,
}

#[derive(Default)]
struct Known<'r> {
    contents: Vec<Content<'r>>,
    /// By span, so that the aliases of one anchor are one text.
    by_span: FxHashMap<Span, Rc<Text>>,
}

impl<'r, 's> Texts<'r, 's> {
    pub fn new(sources: &'s Sources) -> Self {
        Self { sources, known: RefCell::default() }
    }

    pub fn of_node(&self, node: &'r Node) -> Rc<Text> {
        self.of(&Content::Written { node, holder: None })
    }

    pub fn of(&self, content: &Content<'r>) -> Rc<Text> {
        let node = match content {
            Content::Written { node, .. } | Content::Encoded { node, .. } if node.is_null() => {
                return Rc::default();
            }
            Content::Written { node, .. } | Content::Encoded { node, .. } => node,
            Content::Known(text) => return Rc::new(text.as_str().into()),
            Content::NotEmpty | Content::Token => return Rc::new(hole::SOME.into()),
            Content::Unknown => return Rc::new(Text::unknown()),
        };
        let Known { contents, by_span } = &mut *self.known.borrow_mut();
        let register = || {
            let source = contents.len() as u32;
            contents.push(content.clone());
            Rc::new(match (content, node.as_str()) {
                (Content::Encoded { .. }, _) => decode_base64(node)
                    .map_or_else(Text::unknown, |text| Text::written(&text, source)),
                (_, Some(text)) => Text::written(text, source),
                _ => Text::written(&node.to_text().unwrap_or_default(), source),
            })
        };
        by_span.entry(node.span).or_insert_with(register).clone()
    }

    pub fn span(&self, site: Option<Site>) -> Option<Span> {
        let Site { origin, length } = site?;
        match self.known.borrow().contents.get(origin.source as usize)? {
            Content::Written { node, .. } => {
                let start = origin.offset as usize;
                let end = node.str().ceil_char_boundary(start + length as usize);
                Some(node.locate(&self.sources.file(node.span.file).text, start..end))
            }
            Content::Encoded { key, .. } => Some(*key),
            _ => None,
        }
    }

    /// The scalar in which a text starts.
    pub fn scalar_of(&self, text: &Text) -> Option<Span> {
        match self.known.borrow().contents.get(text.origin_at(0)?.source as usize)? {
            Content::Written { node, .. } | Content::Encoded { node, .. } => Some(node.span),
            _ => None,
        }
    }

    pub fn is_followed_by_blank(&self, span: Span) -> bool {
        self.sources
            .file(span.file)
            .text
            .get(span.end as usize..)
            .is_some_and(|rest| rest.starts_with([' ', '\t', '\r', '\n']))
    }

    /// The ConfigMap or Secret in which a site lies.
    pub fn holder(&self, site: Site) -> Option<&'r Object> {
        match self.known.borrow().contents.get(site.origin.source as usize)? {
            Content::Written { holder, .. } | Content::Encoded { holder, .. } => *holder,
            _ => None,
        }
    }
}
