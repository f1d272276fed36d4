//! The work of node's `zlib`. A format is `zlib`, `gzip` or `raw`.
//!
//! Scripts print the sizes and checksums of what they compress, and no library makes the choices
//! of Chromium's zlib, which node has. So compressing is done here, and inflating by zlib-rs.

mod blocks;
mod huffman;
mod matcher;
mod stored;

use super::{Arguments, HostCall, Reply};
use zlib_rs::adler32::adler32;
use zlib_rs::crc32::crc32;
use zlib_rs::{Inflate, InflateError, InflateFlush, Status};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const DEFLATE_METHOD: u8 = 8;
/// What gzip's header calls the system that made it.
const SYSTEM_CODE: u8 = if cfg!(windows) {
    10
} else if cfg!(target_os = "macos") {
    19
} else {
    3
};

pub const CALLS: &[HostCall] = &[
    HostCall::pure("deflate", deflate),
    HostCall::pure("inflate", |call| {
        inflate(call).map_or_else(Reply::string, Reply::Bytes)
    }),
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

impl Settings {
    fn is_quickest(&self) -> bool {
        self.level < 2 || self.strategy >= Strategy::HuffmanOnly
    }

    fn zlib_header(&self, dictionary: &[u8]) -> Vec<u8> {
        let effort = match self.level {
            _ if self.is_quickest() => 0,
            ..6 => 1,
            6 => 2,
            _ => 3,
        };
        let method = DEFLATE_METHOD | (self.window_bits as u8 - 8) << 4;
        let flags = effort << 6 | u8::from(!dictionary.is_empty()) << 5;
        let word = u16::from_be_bytes([method, flags]);
        let mut header = (word + 31 - word % 31).to_be_bytes().to_vec();
        if !dictionary.is_empty() {
            header.extend(adler32(1, dictionary).to_be_bytes());
        }
        header
    }

    fn gzip_header(&self) -> Vec<u8> {
        let effort = match self.level {
            9 => 2,
            _ if self.is_quickest() => 4,
            _ => 0,
        };
        let rest = [DEFLATE_METHOD, 0, 0, 0, 0, 0, effort, SYSTEM_CODE];
        [&GZIP_MAGIC[..], &rest].concat()
    }
}

/// `(bytes, offset, length, dictionary, format, windowBits, level, memLevel, strategy, chunkSize)`
fn deflate(call: &dyn Arguments) -> Reply {
    use Strategy::*;
    let (input, dictionary, format) = (call.byte_range(0), call.bytes(3), call.string(4));
    let option = |index, least, most| (call.number(index) as usize).clamp(least, most);
    let settings = Settings {
        window_bits: option(5, 9, 15),
        level: option(6, 0, 9),
        memory_level: option(7, 1, 9),
        strategy: [Default, Filtered, HuffmanOnly, RunLengths, FixedCodes][option(8, 0, 4)],
        chunk_size: option(9, 64, 1 << 31),
    };
    let (header, dictionary) = match format.as_str() {
        "gzip" => (settings.gzip_header(), &[][..]),
        "zlib" => (settings.zlib_header(dictionary), dictionary),
        _ => (Vec::new(), dictionary),
    };
    let mut output = match settings.level {
        0 => stored::store(header, input, dictionary.len(), &settings),
        _ => matcher::compress(header, input, dictionary, &settings),
    };
    match format.as_str() {
        "gzip" => output.extend(
            [crc32(0, input), input.len() as u32]
                .map(u32::to_le_bytes)
                .concat(),
        ),
        "zlib" => output.extend(adler32(1, input).to_be_bytes()),
        _ => {}
    }
    Reply::Bytes(output)
}

/// `(bytes, offset, length, dictionary, format, windowBits, longestOutput, mayBeCutShort)`. The
/// error is zlib's own message, which node shows too.
fn inflate(call: &dyn Arguments) -> Result<Vec<u8>, &'static str> {
    let (mut input, dictionary, format) = (call.byte_range(0), call.bytes(3), call.string(4));
    let window_bits = (call.number(5) as u8).clamp(8, 15);
    let new_stream = || match format.as_str() {
        "gzip" => Inflate::new(true, window_bits + 16),
        format => Inflate::new(format == "zlib", window_bits),
    };
    let mut stream = new_stream();
    if format == "raw" {
        stream
            .set_dictionary(dictionary)
            .map_err(|_| "Bad dictionary")?;
    }
    let mut output = Vec::new();
    let mut piece = vec![0; 1 << 16];
    loop {
        let (read, written) = (stream.total_in(), stream.total_out());
        let status = stream.decompress(input, &mut piece, InflateFlush::NoFlush);
        input = &input[(stream.total_in() - read) as usize..];
        output.extend(&piece[..(stream.total_out() - written) as usize]);
        if output.len() > call.number(6) as usize {
            return Err("too large");
        }
        match status {
            Ok(Status::Ok) => {}
            Ok(Status::BufError) if call.number(7) == 1.0 => return Ok(output),
            Ok(Status::BufError) => return Err("unexpected end of file"),
            // A gzip file may hold several streams, and be padded with zeros.
            Ok(Status::StreamEnd)
                if format == "gzip" && input.first().is_some_and(|&it| it != 0) =>
            {
                stream = new_stream();
            }
            Ok(Status::StreamEnd) => return Ok(output),
            Err(InflateError::NeedDict { .. }) if dictionary.is_empty() => {
                return Err("Missing dictionary");
            }
            Err(InflateError::NeedDict { .. }) => {
                stream
                    .set_dictionary(dictionary)
                    .map_err(|_| "Bad dictionary")?;
            }
            Err(error) => return Err(stream.error_message().unwrap_or(error.as_str())),
        }
    }
}
