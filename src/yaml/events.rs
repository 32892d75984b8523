//! The safe wrapper around libyaml's event parser, and the only `unsafe` in the project.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use libyaml_rs as sys;

use super::Style;

/// Borrowed from the parser until the next event.
pub enum Event<'p> {
    Scalar { text: &'p str, style: Style, anchor: Option<&'p str>, tag: Option<&'p str> },
    Alias(&'p str),
    SequenceStart { anchor: Option<&'p str> },
    MappingStart { anchor: Option<&'p str> },
    CollectionEnd,
    StreamEnd,
    Other,
}

pub struct SyntaxError {
    pub offset: usize,
    /// Where the construct that was being read began.
    pub context_offset: usize,
    pub problem: String,
    pub context: Option<String>,
}

pub struct Parser<'input> {
    /// From `Box::into_raw`: libyaml keeps a pointer to its own state, so it must not move.
    raw: *mut sys::yaml_parser_t,
    event: Option<sys::yaml_event_t>,
    input: PhantomData<&'input str>,
}

impl<'input> Parser<'input> {
    pub fn new(input: &'input str) -> Self {
        let raw = Box::into_raw(Box::new(MaybeUninit::<sys::yaml_parser_t>::uninit())).cast();
        // SAFETY: `raw` is a fresh allocation of the right type, which `initialize` fills (it aborts
        // rather than fail). The input outlives the parser.
        unsafe {
            let _ = sys::yaml_parser_initialize(raw);
            sys::yaml_parser_set_encoding(raw, sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(raw, input.as_ptr(), input.len() as u64);
        }
        Self { raw, event: None, input: PhantomData }
    }

    pub fn next_event(&mut self) -> Result<(Event<'_>, Range<usize>), SyntaxError> {
        self.free_event();
        let mut event = MaybeUninit::uninit();
        // SAFETY: the parser is initialised, and on success it has filled `event`.
        let event = unsafe {
            if sys::yaml_parser_parse(self.raw, event.as_mut_ptr()).fail {
                return Err(self.error());
            }
            self.event.insert(event.assume_init())
        };
        // SAFETY: `type_` names the live field of the union. Its strings belong to the event, which
        // is freed only through `&mut self`, after the borrow that we return has ended.
        let safe = unsafe {
            match event.type_ {
                sys::YAML_SCALAR_EVENT => {
                    let scalar = event.data.scalar;
                    let bytes = std::slice::from_raw_parts(scalar.value, scalar.length as usize);
                    Event::Scalar {
                        text: std::str::from_utf8(bytes).unwrap_or_default(),
                        style: match scalar.style {
                            sys::YAML_PLAIN_SCALAR_STYLE => Style::Plain,
                            sys::YAML_SINGLE_QUOTED_SCALAR_STYLE => Style::SingleQuoted,
                            sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE => Style::DoubleQuoted,
                            _ => Style::Block,
                        },
                        anchor: c_string(scalar.anchor),
                        tag: c_string(scalar.tag),
                    }
                }
                sys::YAML_ALIAS_EVENT => {
                    Event::Alias(c_string(event.data.alias.anchor).unwrap_or_default())
                }
                sys::YAML_SEQUENCE_START_EVENT => {
                    Event::SequenceStart { anchor: c_string(event.data.sequence_start.anchor) }
                }
                sys::YAML_MAPPING_START_EVENT => {
                    Event::MappingStart { anchor: c_string(event.data.mapping_start.anchor) }
                }
                sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => Event::CollectionEnd,
                sys::YAML_STREAM_END_EVENT | sys::YAML_NO_EVENT => Event::StreamEnd,
                _ => Event::Other,
            }
        };
        Ok((safe, event.start_mark.index as usize..event.end_mark.index as usize))
    }

    fn error(&self) -> SyntaxError {
        // SAFETY: the parser is initialised, and its messages are static C strings or null.
        unsafe {
            let parser = &*self.raw;
            let offset = match parser.error {
                sys::YAML_READER_ERROR => parser.problem_offset,
                _ => parser.problem_mark.index,
            };
            SyntaxError {
                offset: offset as usize,
                context_offset: parser.context_mark.index as usize,
                problem: c_string(parser.problem.cast()).unwrap_or("invalid YAML").to_owned(),
                context: c_string(parser.context.cast()).map(str::to_owned),
            }
        }
    }

    fn free_event(&mut self) {
        if let Some(mut event) = self.event.take() {
            // SAFETY: the event came from the parser, and `take` makes this its only release.
            unsafe { sys::yaml_event_delete(&raw mut event) }
        }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        self.free_event();
        // SAFETY: `raw` was allocated and initialised in `new`, and is not used again.
        unsafe {
            sys::yaml_parser_delete(self.raw);
            drop(Box::from_raw(self.raw.cast::<MaybeUninit<sys::yaml_parser_t>>()));
        }
    }
}

/// # Safety
/// `pointer` is null, or a NUL-terminated string that lives for `'a`.
unsafe fn c_string<'a>(pointer: *const u8) -> Option<&'a str> {
    // SAFETY: by the caller's promise.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast()) }.to_str().ok())?
}
