//! The work of node's `zlib`. A format is `zlib`, `gzip` or `raw`.

use super::{Arguments, HostCall, Reply};
use flate2::{Compress, Compression, Decompress, FlushDecompress, Status};
use std::io::Read;

const WINDOW_BITS: u8 = 15;
const GZIP_FIRST_BYTE: u8 = 0x1f;
/// The most bytes that a stream may inflate to.
const LONGEST_OUTPUT: usize = 1 << 30;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("deflate", deflate),
    HostCall::pure("inflate", |call| {
        inflate(call.byte_range(0), &call.string(3))
            .map_or_else(|message| Reply::string(&message), Reply::Bytes)
    }),
    // `(bytes, offset, length, earlier)`
    HostCall::pure("crc32", |call| {
        let sum = zlib_rs::crc32::crc32(call.number(3) as u32, call.byte_range(0));
        Reply::number(sum.into())
    }),
];

/// `(bytes, offset, length, format, level)`: the bytes, or an error's message.
fn deflate(call: &dyn Arguments) -> Reply {
    let level = Compression::new((call.number(4) as u32).min(9));
    let stream = match call.string(3).as_str() {
        "gzip" => Compress::new_gzip(level, WINDOW_BITS),
        format => Compress::new(level, format == "zlib"),
    };
    let mut output = Vec::new();
    flate2::bufread::ZlibEncoder::new_with_compress(call.byte_range(0), stream)
        .read_to_end(&mut output)
        .map_or_else(
            |error| Reply::string(&error.to_string()),
            |_| Reply::Bytes(output),
        )
}

/// The error is zlib's own message, which node shows too.
fn inflate(mut input: &[u8], format: &str) -> Result<Vec<u8>, String> {
    let new_stream = || match format {
        "gzip" => Decompress::new_gzip(WINDOW_BITS),
        _ => Decompress::new(format == "zlib"),
    };
    let mut stream = new_stream();
    let mut output = Vec::new();
    let mut piece = vec![0; 1 << 16];
    while output.len() <= LONGEST_OUTPUT {
        let (read, written) = (stream.total_in(), stream.total_out());
        let status = stream
            .decompress(input, &mut piece, FlushDecompress::None)
            .map_err(|error| error.message().unwrap_or("Missing dictionary").to_owned())?;
        input = &input[(stream.total_in() - read) as usize..];
        output.extend(&piece[..(stream.total_out() - written) as usize]);
        match status {
            Status::Ok => {}
            Status::BufError => return Err("unexpected end of file".to_owned()),
            // A gzip file may hold several streams.
            Status::StreamEnd if format == "gzip" && input.first() == Some(&GZIP_FIRST_BYTE) => {
                stream = new_stream();
            }
            Status::StreamEnd => return Ok(output),
        }
    }
    Err(format!("the result is over {LONGEST_OUTPUT} bytes"))
}
