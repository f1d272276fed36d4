//! The work of node's `zlib`.
//!
//! Scripts print the sizes and checksums of what they compress, and no library makes the choices
//! of Chromium's zlib, which node has. So compressing is done here, and inflating by zlib-rs.

mod blocks;
mod deflater;
mod huffman;
mod inflater;
mod matcher;
mod stored;
pub mod streams;

use super::{Arguments, HostCall, Reply};
use deflater::Deflater;
use inflater::Inflater;
use zlib_rs::crc32::crc32;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub const CALLS: &[HostCall] = &[
    HostCall::pure("deflate", deflate),
    HostCall::pure("inflate", inflate),
    // `(bytes, offset, length, earlier)`
    HostCall::pure("crc32", |call| {
        Reply::number(crc32(call.number(3) as u32, call.byte_range(0)).into())
    }),
];

/// In the order of zlib's constants.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Strategy {
    Default,
    Filtered,
    HuffmanOnly,
    RunLengths,
    FixedCodes,
}

struct Settings {
    level: usize,
    window_bits: usize,
    memory_level: usize,
    strategy: Strategy,
    /// Node takes the output in pieces of this size, which decides where stored blocks end.
    chunk_size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Zlib,
    Gzip,
    Raw,
    ZlibOrGzip,
}

/// How much of what has been written must come out now, from least to most.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Flush {
    None,
    Block,
    Partial,
    Sync,
    Full,
    Finish,
}

impl Flush {
    fn of(zlib_constant: f64) -> Self {
        match zlib_constant as u8 {
            1 => Self::Partial,
            2 => Self::Sync,
            3 => Self::Full,
            4 => Self::Finish,
            5 => Self::Block,
            _ => Self::None,
        }
    }
}

struct Setup {
    format: Format,
    dictionary: Vec<u8>,
    settings: Settings,
}

impl Setup {
    /// From the arguments `format, dictionary, numbers`. The last has five words: the bits of the
    /// window, the level, the memory level, the strategy and the size of a chunk.
    fn read(call: &dyn Arguments, first: usize) -> Self {
        use Strategy::*;
        let words = call.bytes(first + 2).as_chunks().0;
        let option = |index: usize, least, most| {
            let word = words.get(index).copied().map_or(0, u32::from_le_bytes);
            (word as usize).clamp(least, most)
        };
        Self {
            format: match call.string(first).as_str() {
                "zlib" => Format::Zlib,
                "gzip" => Format::Gzip,
                "raw" => Format::Raw,
                _ => Format::ZlibOrGzip,
            },
            dictionary: call.bytes(first + 1).to_vec(),
            settings: Settings {
                window_bits: option(0, 8, 15),
                level: option(1, 0, 9),
                memory_level: option(2, 1, 9),
                strategy: [Default, Filtered, HuffmanOnly, RunLengths, FixedCodes][option(3, 0, 4)],
                chunk_size: option(4, 64, 1 << 31),
            },
        }
    }
}

/// `(bytes, offset, length, flush, …setup)`
fn deflate(call: &dyn Arguments) -> Reply {
    let mut deflater = Deflater::new(Setup::read(call, 4));
    Reply::Bytes(deflater.write(&mut call.byte_range(0), Flush::of(call.number(3))))
}

/// `(bytes, offset, length, flush, longestOutput, …setup)`: the output, or a message.
fn inflate(call: &dyn Arguments) -> Reply {
    let (flush, longest) = (Flush::of(call.number(3)), call.number(4) as usize);
    let (mut inflater, mut output) = (Inflater::new(Setup::read(call, 5)), Vec::new());
    let room = longest.saturating_add(1);
    match inflater.write(&mut call.byte_range(0), flush, &mut output, room) {
        _ if output.len() > longest => Reply::string("too large"),
        Ok(()) => Reply::Bytes(output),
        Err(message) => Reply::string(message),
    }
}
