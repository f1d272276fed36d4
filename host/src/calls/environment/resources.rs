//! What a script holds from one host call to the next: open files, signals that it listens for, and
//! streams of `zlib`. Only the spine makes these calls.

use super::signals::{self, Signals};
use crate::calls::compression::streams::{self, Streams};
use crate::calls::files::descriptors::{self, Descriptors};
use crate::calls::{Arguments, Reply, files, reply_without_files};
use std::time::Duration;

#[derive(Default)]
pub struct Resources {
    pub outside: Outside,
    /// They follow from the script alone, so a second run makes its own.
    pub streams: Streams,
}

/// A second run takes these over, since it repeats none of the calls that made them what they are.
#[derive(Default)]
pub struct Outside {
    pub descriptors: Descriptors,
    pub signals: Signals,
}

/// What a call works on.
#[derive(Clone, Copy)]
pub enum Work {
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    Descriptors(fn(&mut Descriptors, &dyn Arguments) -> Reply),
    Signals(fn(&mut Signals, &dyn Arguments) -> Reply),
    Streams(fn(&mut Streams, &dyn Arguments) -> Reply),
}

pub type ResourceCall = (&'static str, Work);

pub fn resource_calls() -> impl Iterator<Item = &'static ResourceCall> {
    [descriptors::CALLS, signals::CALLS, streams::CALLS]
        .into_iter()
        .flatten()
}

impl Work {
    pub fn run(self, resources: &mut Resources, arguments: &dyn Arguments) -> Reply {
        match self {
            Self::Descriptors(run) => run(&mut resources.outside.descriptors, arguments),
            Self::Signals(run) => run(&mut resources.outside.signals, arguments),
            Self::Streams(run) => run(&mut resources.streams, arguments),
        }
    }

    /// A descriptor is refused in the words that a path is.
    pub fn reply_without_files(self) -> Option<Reply> {
        let is_refused = matches!(self, Self::Descriptors(_));
        reply_without_files(&files::CALLS[0]).filter(|_| is_refused)
    }
}

impl Outside {
    pub fn is_watched(&self) -> bool {
        self.descriptors.are_awaited() || self.signals.have_listeners()
    }

    /// Waits at most this long. Gives the descriptors that now have the input which a read lacked, and
    /// the signals that have come, unless there is neither.
    pub fn wait(&mut self, longest: Duration) -> Option<Reply> {
        let mut signals = self.signals.take_arrivals();
        let longest = if signals.is_empty() {
            longest
        } else {
            Duration::ZERO
        };
        let ready = self.descriptors.wait_for_input(longest);
        signals.extend(self.signals.take_arrivals());
        let has_news = !ready.is_empty() || !signals.is_empty();
        has_news.then(|| Reply::List(vec![Reply::List(ready), Reply::List(signals)]))
    }
}
