//! All that has passed between a script and the world. With it the script can run again and do
//! nothing twice: after the GPU has lost data, and for `--verify`.

use crate::calls::Reply;

/// A journal that is kept only in case of a fault is given up at this size.
const MAX_BYTES: usize = 256 << 20;
/// A script that streams its input holds little of it, so the journal is given up sooner for that.
const MAX_STREAMED_BYTES: usize = 16 << 20;
const STREAMING_CALL: &str = "readDescriptor";
/// How much of a line a difference shows, on each side of its first byte.
const SHOWN_BYTES: usize = 60;

/// A host call with an effect, or whose reply may change.
struct Exchange {
    name: &'static str,
    arguments: u64,
    reply: Reply,
}

/// What has gone to stdout or stderr, and how much of that this run has repeated.
#[derive(Default)]
struct Printed {
    bytes: Vec<u8>,
    done: usize,
}

#[derive(Default)]
pub struct Journal {
    exchanges: Vec<Exchange>,
    done: usize,
    streams: [Printed; 2],
    size: usize,
    streamed_size: usize,
    /// Whether this is a second run, which no other follows once it has gone past the first.
    is_rewound: bool,
    /// Whether this run must end where the first one did.
    is_sealed: bool,
    /// Whether a second run could follow this one no further than it has come.
    pub is_closed: bool,
    /// The first way in which this run has not repeated the first.
    pub difference: Option<String>,
}

fn size_of_reply(reply: &Reply) -> usize {
    size_of::<Exchange>()
        + match reply {
            Reply::Value(_) => 0,
            Reply::Text(units) => units.len() * 2,
            Reply::BigInt(bytes) | Reply::Bytes(bytes) => bytes.len(),
            Reply::List(items) => items.iter().map(size_of_reply).sum(),
        }
}

impl Printed {
    /// Shows the line on which this run goes on with `bytes`, in both runs.
    fn contrast(&self, stream: usize, bytes: &[u8]) -> String {
        let (before, after) = self.bytes.split_at(self.done);
        let mut lines = before.rsplit(|&byte| byte == b'\n');
        let start = lines.next().unwrap_or_default();
        let start = &start[start.len().saturating_sub(SHOWN_BYTES)..];
        let show = |rest: &[u8]| {
            let end = rest.iter().take_while(|&&byte| byte != b'\n');
            let line: Vec<u8> = start.iter().chain(end.take(SHOWN_BYTES)).copied().collect();
            match rest.is_empty() && start.is_empty() {
                true => "(nothing)".to_owned(),
                false => String::from_utf8_lossy(&line).into_owned(),
            }
        };
        format!(
            "line {} of {} differs\n  first run:  {}\n  second run: {}",
            lines.count() + 1,
            ["stdout", "stderr"][stream],
            show(after),
            show(bytes)
        )
    }
}

impl Journal {
    /// Makes it ready for a second run. Unless it `is_sealed`, that may go on past the first.
    pub fn rewind(&mut self, is_sealed: bool) {
        (self.done, self.is_sealed, self.is_rewound) = (0, is_sealed, true);
        (self.is_closed, self.difference) = (false, None);
        self.streams.iter_mut().for_each(|stream| stream.done = 0);
    }

    pub fn is_too_large(&self) -> bool {
        self.size > MAX_BYTES || self.streamed_size > MAX_STREAMED_BYTES
    }

    /// Notes a difference if the first run did something that this one has not.
    pub fn expect_all_repeated(&mut self) {
        let mut streams = self.streams.iter().enumerate();
        if let Some((index, stream)) = streams.find(|(_, it)| it.done < it.bytes.len()) {
            self.difference.get_or_insert(stream.contrast(index, &[]));
        } else if let Some(Exchange { name, .. }) = self.exchanges.get(self.done) {
            self.difference
                .get_or_insert(format!("only the first run called `{name}`"));
        }
    }

    fn may_go_further(&mut self) -> bool {
        self.expect_all_repeated();
        self.difference.is_none()
    }

    /// Gives the first run's reply, or makes the call if that run did not get so far.
    pub fn exchange(
        &mut self,
        name: &'static str,
        arguments: u64,
        call: impl FnOnce() -> Reply,
    ) -> Reply {
        if self.is_closed {
            return call();
        }
        let is_new = self.done == self.exchanges.len() && !self.is_sealed && self.may_go_further();
        let difference = match self.exchanges.get(self.done) {
            Some(first) if (first.name, first.arguments) == (name, arguments) => {
                self.done += 1;
                return first.reply.clone();
            }
            Some(first) if first.name == name => format!("the arguments of `{name}` differ"),
            Some(first) => format!(
                "the first run called `{}` where the second called `{name}`",
                first.name
            ),
            None if self.is_sealed => format!("only the second run called `{name}`"),
            None if is_new && self.is_rewound => return call(),
            None if is_new => {
                let reply = call();
                let size = size_of_reply(&reply);
                self.size += size;
                if name == STREAMING_CALL {
                    self.streamed_size += size;
                }
                self.done += 1;
                self.exchanges.push(Exchange {
                    name,
                    arguments,
                    reply: reply.clone(),
                });
                return reply;
            }
            None => return Reply::UNDEFINED,
        };
        self.difference.get_or_insert(difference);
        Reply::UNDEFINED
    }

    /// Returns those of the bytes that the first run has not printed already.
    pub fn print<'a>(&mut self, is_error: bool, bytes: &'a [u8]) -> &'a [u8] {
        let index = usize::from(is_error);
        let stream = &mut self.streams[index];
        let expected = &stream.bytes[stream.done..];
        let same = bytes.iter().zip(expected).take_while(|(a, b)| a == b);
        let rest = &bytes[same.count()..];
        stream.done += bytes.len() - rest.len();
        if !rest.is_empty() && (self.is_sealed || stream.done < stream.bytes.len()) {
            self.difference.get_or_insert(stream.contrast(index, rest));
        }
        if rest.is_empty() || !self.may_go_further() {
            return &[];
        }
        if !self.is_rewound {
            let stream = &mut self.streams[index];
            stream.bytes.extend(rest);
            stream.done += rest.len();
            self.size += rest.len();
        }
        rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_first_run(is_sealed: bool) -> Journal {
        let mut journal = Journal::default();
        assert_eq!(journal.print(false, b"one\ntwo 2\n"), b"one\ntwo 2\n");
        journal.exchange("now", 0, || Reply::number(5.0));
        journal.rewind(is_sealed);
        journal
    }

    #[test]
    fn a_second_run_does_only_what_is_new() {
        let mut journal = after_first_run(false);
        assert_eq!(journal.print(false, b"one\n"), b"");
        let reply = journal.exchange("now", 0, || panic!("it was called twice"));
        assert_eq!(reply, Reply::number(5.0));
        assert_eq!(journal.print(false, b"two 2\nthree\n"), b"three\n");
        assert_eq!(journal.difference, None);
    }

    #[test]
    fn a_second_run_keeps_nothing_new() {
        let mut journal = after_first_run(false);
        journal.print(false, b"one\ntwo 2\n");
        journal.exchange("now", 0, || Reply::NULL);
        let size = journal.size;
        assert_eq!(journal.print(false, b"three\n"), b"three\n");
        assert_eq!(journal.exchange("now", 0, || Reply::NULL), Reply::NULL);
        assert_eq!((journal.size, journal.difference), (size, None));
    }

    #[test]
    fn streamed_input_soon_fills_it() {
        for (name, is_too_large) in [("readFile", false), (STREAMING_CALL, true)] {
            let mut journal = Journal::default();
            journal.exchange(name, 0, || Reply::Bytes(vec![0; MAX_STREAMED_BYTES]));
            assert_eq!(journal.is_too_large(), is_too_large);
        }
    }

    #[test]
    fn a_difference_shows_its_line_and_prints_nothing() {
        let mut journal = after_first_run(false);
        assert_eq!(journal.print(false, b"one\ntwo 3\nthree\n"), b"");
        let expected = "line 2 of stdout differs\n  first run:  two 2\n  second run: two 3";
        assert_eq!(journal.difference.as_deref(), Some(expected));
    }

    #[test]
    fn a_second_run_that_skips_something_may_not_go_further() {
        let mut journal = after_first_run(false);
        assert_eq!(journal.print(false, b"one\ntwo 2\nthree\n"), b"");
        assert!(journal.difference.unwrap().contains("`now`"));
    }

    #[test]
    fn a_sealed_journal_allows_nothing_new() {
        let mut journal = after_first_run(true);
        journal.exchange("now", 0, || Reply::NULL);
        journal.exchange("writeFile", 0, || panic!("it had an effect"));
        assert!(journal.difference.unwrap().contains("second run"));
    }
}
