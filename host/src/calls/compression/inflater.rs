//! Inflates a stream piece by piece. An error is zlib's own message, which node shows too.

use super::{Flush, Format, GZIP_MAGIC, Setup};
use zlib_rs::{Inflate, InflateError, InflateFlush, Status};

/// The output grows by this much at a time.
const PIECE_BYTES: usize = 1 << 16;

pub struct Inflater {
    setup: Setup,
    /// It is made once the first byte has shown the format.
    stream: Option<Inflate>,
    has_ended: bool,
}

impl Inflater {
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            stream: None,
            has_ended: false,
        }
    }

    fn start(&mut self, first_byte: u8) -> Result<(), &'static str> {
        let Setup { format, .. } = &mut self.setup;
        if *format == Format::ZlibOrGzip {
            // No zlib stream starts as a gzip stream does.
            *format = match first_byte == GZIP_MAGIC[0] {
                true => Format::Gzip,
                false => Format::Zlib,
            };
        }
        let window_bits = self.setup.settings.window_bits as u8;
        let stream = self.stream.insert(match self.setup.format {
            Format::Gzip => Inflate::new(true, window_bits + 16),
            format => Inflate::new(format == Format::Zlib, window_bits),
        });
        self.has_ended = false;
        match self.setup.format {
            Format::Raw => give_dictionary(stream, &self.setup.dictionary),
            _ => Ok(()),
        }
    }

    /// Goes on until the output has `room` bytes, or the input or the stream has ended.
    pub fn write(
        &mut self,
        input: &mut &[u8],
        flush: Flush,
        output: &mut Vec<u8>,
        room: usize,
    ) -> Result<(), &'static str> {
        while output.len() < room {
            if let Some(&first_byte) = input.first() {
                // A gzip file may hold several streams, and be padded with zeros.
                let has_another = self.setup.format == Format::Gzip && first_byte != 0;
                if self.stream.is_none() || (self.has_ended && has_another) {
                    self.start(first_byte)?;
                }
            }
            if self.has_ended {
                break;
            }
            if !self.advance(input, output, room)? {
                return match flush {
                    Flush::Finish => Err("unexpected end of file"),
                    _ => Ok(()),
                };
            }
        }
        Ok(())
    }

    /// Returns false if nothing more can be done without input.
    fn advance(
        &mut self,
        input: &mut &[u8],
        output: &mut Vec<u8>,
        room: usize,
    ) -> Result<bool, &'static str> {
        let Some(stream) = &mut self.stream else {
            return Ok(false);
        };
        let (start, read, written) = (output.len(), stream.total_in(), stream.total_out());
        output.resize(room.min(start + PIECE_BYTES), 0);
        let status = stream.decompress(input, &mut output[start..], InflateFlush::NoFlush);
        *input = &input[(stream.total_in() - read) as usize..];
        output.truncate(start + (stream.total_out() - written) as usize);
        let dictionary = &self.setup.dictionary;
        match status {
            Ok(Status::Ok) => {}
            Ok(Status::BufError) => return Ok(false),
            Ok(Status::StreamEnd) => self.has_ended = true,
            Err(InflateError::NeedDict { .. }) if dictionary.is_empty() => {
                return Err("Missing dictionary");
            }
            Err(InflateError::NeedDict { .. }) => give_dictionary(stream, dictionary)?,
            Err(error) => return Err(stream.error_message().unwrap_or(error.as_str())),
        }
        Ok(true)
    }
}

fn give_dictionary(stream: &mut Inflate, dictionary: &[u8]) -> Result<(), &'static str> {
    let outcome = stream.set_dictionary(dictionary);
    outcome.map(drop).map_err(|_| "Bad dictionary")
}
