//! How the interpreter tracks an injected failure: what values derive from it, and what a path
//! through the script has done about it.

use std::rc::Rc;

use bitflags::bitflags;

use super::{Site, Text, hole};

bitflags! {
    /// What a text or an exit status derives from.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Taint: u8 {
        /// The failing call's reply or exit status.
        const REPLY = 1;
        /// The status code or headers of that reply.
        const STATUS_CODE = 1 << 1;
        /// The exit status 0 of a client that was refused.
        const FALSE_SUCCESS = 1 << 2;
        /// An unknown program that had the reply among its arguments, and may just be storing it.
        const REPLY_ARGUMENT = 1 << 3;
        /// A read that follows the failed write.
        const READ_BACK = 1 << 4;
    }
}

bitflags! {
    /// What has happened on one path.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u16 {
        /// It made the call that this run is about.
        const CALLED = 1;
        /// It did so inside the innermost substitution or pipeline stage.
        const CALLED_HERE = 1 << 1;
        const WROTE = 1 << 2;
        /// The client exited 0 on the error.
        const BLIND = 1 << 3;
        /// The script acted on that exit status.
        const RELIED = 1 << 4;
        /// It branched on the failure, and we know which way.
        const NOTICED = 1 << 5;
        const TESTED_CODE = 1 << 6;
        /// The call stood before `|| true`, or under Bats' `run`.
        const DROPPED = 1 << 7;
        /// Having noticed, it made a request again.
        const RETRIED = 1 << 8;
        /// A fallback, or a checked read after the write, makes up for the failure.
        const RECOVERED = 1 << 9;
        /// It tried to run a script that cannot run.
        const BROKEN = 1 << 10;
        /// It made the call in a run where that call succeeds.
        const SERVED = 1 << 11;
        /// It read back after the write, and tested what it got.
        const VERIFIED = 1 << 12;
        /// Under `set -u` it read a variable that seems unset, so it may really have stopped there.
        const MAY_HAVE_STOPPED = 1 << 13;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Code {
    Is(u8),
    NonZero,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub code: Code,
    pub taint: Taint,
}

impl Status {
    pub const SUCCESS: Self = Self::exit(0);
    pub const FAILURE: Self = Self::exit(1);
    pub const NON_ZERO: Self = Self { code: Code::NonZero, taint: Taint::empty() };
    pub const ANY: Self = Self { code: Code::Any, taint: Taint::empty() };

    pub const fn exit(code: u8) -> Self {
        Self { code: Code::Is(code), taint: Taint::empty() }
    }

    pub fn from_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::ANY, |holds| Self::exit(u8::from(!holds)))
    }

    /// The operand of `exit` or `return`.
    pub fn parse(text: &Text) -> Self {
        let code = match text.trim().parse::<i64>() {
            Ok(number) => Code::Is(number.rem_euclid(256) as u8),
            Err(_) if text.is_only(|c| c == hole::NONZERO) => Code::NonZero,
            Err(_) if text.known().is_some() || text.contains(hole::ERROR_BODY) => Code::Is(2),
            Err(_) => Code::Any,
        };
        Self { code, taint: text.taint }
    }

    pub fn to_text(self) -> Text {
        let text = match self.code {
            Code::Is(code) => Text::number(code.into()),
            Code::NonZero => hole::NONZERO.into(),
            Code::Any => hole::NUMBER.into(),
        };
        text.tainted(self.taint)
    }

    pub fn tainted(self, taint: Taint) -> Self {
        Self { taint: self.taint | taint, ..self }
    }

    /// Whether it is 0, if that is known.
    pub fn truth(self) -> Option<bool> {
        match self.code {
            Code::Is(code) => Some(code == 0),
            Code::NonZero => Some(false),
            Code::Any => None,
        }
    }

    pub fn negated(self) -> Self {
        Self::from_truth(self.truth().map(|holds| !holds)).tainted(self.taint)
    }
}

/// One moment on the way from the failing call to the end of the script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// The call fails, and its client exits with this status.
    Fails(Code),
    /// A condition that derives from the failure comes out this way.
    Branches(bool),
    /// The function that made the call returns.
    Returns {
        function: String,
        status: Code,
    },
    /// The pipeline's status is that of a later command.
    PipeHides,
    Exits(Code),
    /// This was the last command.
    Ends(Code),
}

/// The events of one path, shared with the paths that it forked from.
#[derive(Clone, Debug, Default)]
pub struct Trail(Option<Rc<Link>>);

#[derive(Debug)]
struct Link {
    site: Site,
    event: Event,
    earlier: Trail,
    length: usize,
}

impl Trail {
    /// A story longer than this tells nothing more; only its ending is still added.
    const MAX_LENGTH: usize = 8;

    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.length)
    }

    pub fn push(&mut self, site: Site, event: Event) {
        let is_ending = matches!(event, Event::Exits(_) | Event::Ends(_));
        let limit = Self::MAX_LENGTH + if is_ending { 2 } else { 0 };
        let told = self.links().any(|link| link.site == site && link.event == event);
        if !told && self.len() < limit {
            let length = self.len() + 1;
            self.0 = Some(Rc::new(Link { site, event, earlier: self.clone(), length }));
        }
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.0.as_deref(), |link| link.earlier.0.as_deref())
    }

    pub fn events(&self) -> Vec<(Site, Event)> {
        let mut events: Vec<_> = self.links().map(|link| (link.site, link.event.clone())).collect();
        events.reverse();
        events
    }
}
