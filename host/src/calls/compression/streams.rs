//! The streams of `zlib`, which a script holds by number.

use super::deflater::Deflater;
use super::inflater::Inflater;
use super::{Flush, Setup};
use crate::calls::environment::resources::{ResourceCall, Work};
use crate::calls::{Arguments, Reply};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub const CALLS: &[ResourceCall] = &[
    ("openZlibStream", Work::Streams(Streams::open)),
    ("stepZlibStream", Work::Streams(Streams::step)),
    (
        "closeZlibStream",
        Work::Streams(|streams, call| {
            streams.open.remove(&(call.number(0) as u64));
            Reply::UNDEFINED
        }),
    ),
];

enum Stream {
    /// It has the output that there has been no room for.
    Deflating(Box<Deflater>, VecDeque<u8>),
    Inflating(Box<Inflater>),
}

#[derive(Default)]
pub struct Streams {
    open: FxHashMap<u64, Stream>,
    opened: u64,
}

impl Streams {
    /// `(compresses, …setup)`: its number.
    fn open(&mut self, call: &dyn Arguments) -> Reply {
        let setup = Setup::read(call, 1);
        let stream = match call.number(0) == 1.0 {
            true => Stream::Deflating(Box::new(Deflater::new(setup)), VecDeque::new()),
            false => Stream::Inflating(Box::new(Inflater::new(setup))),
        };
        self.opened += 1;
        self.open.insert(self.opened, stream);
        Reply::number(self.opened as f64)
    }

    /// `(bytes, offset, length, number, flush, room)`: the output, how much input is left, and zlib's
    /// message if it has failed. Output that fills the room may be followed by more.
    fn step(&mut self, call: &dyn Arguments) -> Reply {
        let (mut input, room) = (call.byte_range(0), call.number(5) as usize);
        let flush = Flush::of(call.number(4));
        let mut output = Vec::new();
        let failure = match self.open.get_mut(&(call.number(3) as u64)) {
            Some(Stream::Deflating(deflater, pending)) => {
                pending.extend(deflater.write(&mut input, flush));
                output.extend(pending.drain(..room.min(pending.len())));
                None
            }
            Some(Stream::Inflating(inflater)) => {
                inflater.write(&mut input, flush, &mut output, room).err()
            }
            None => Some("stream error"),
        };
        Reply::List(vec![
            Reply::Bytes(output),
            Reply::number(input.len() as f64),
            failure.map_or(Reply::UNDEFINED, Reply::string),
        ])
    }
}
