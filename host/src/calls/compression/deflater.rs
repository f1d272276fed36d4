//! Compresses a stream piece by piece, with its header and its checksum.

use super::blocks::Blocks;
use super::matcher::Matcher;
use super::stored::Storer;
use super::{Flush, Format, GZIP_MAGIC, Settings, Setup, Strategy};
use zlib_rs::adler32::adler32;
use zlib_rs::crc32::crc32;

const DEFLATE_METHOD: u8 = 8;
/// What gzip's header calls the system that made it.
const SYSTEM_CODE: u8 = if cfg!(windows) {
    10
} else if cfg!(target_os = "macos") {
    19
} else {
    3
};

enum Method {
    Storing(Storer, Box<Blocks>),
    Matching(Box<Matcher>),
}

pub struct Deflater {
    format: Format,
    method: Method,
    checksum: u32,
    /// Of the input, modulo 2^32.
    length: u32,
    latest_flush: Option<Flush>,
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

impl Deflater {
    pub fn new(setup: Setup) -> Self {
        let (format, mut settings) = (setup.format, setup.settings);
        // Only inflating can have the smallest window.
        settings.window_bits = settings.window_bits.max(9);
        let dictionary = &setup.dictionary[..];
        let (header, dictionary) = match format {
            Format::Gzip => (settings.gzip_header(), &[][..]),
            Format::Raw => (Vec::new(), dictionary),
            _ => (settings.zlib_header(dictionary), dictionary),
        };
        let blocks = Blocks::after(header, &settings);
        let method = match settings.level {
            0 => Method::Storing(Storer::new(dictionary.len(), &settings), Box::new(blocks)),
            _ => Method::Matching(Box::new(Matcher::new(blocks, dictionary, &settings))),
        };
        Self {
            format,
            method,
            checksum: (format != Format::Gzip).into(),
            length: 0,
            latest_flush: None,
        }
    }

    /// Takes all the input, unless the stream has ended, and gives the output that is ready.
    pub fn write(&mut self, input: &mut &[u8], flush: Flush) -> Vec<u8> {
        // zlib ignores a flush that can add nothing to the one before.
        let is_needless = input.is_empty() && self.latest_flush >= Some(flush);
        if self.latest_flush == Some(Flush::Finish) {
            return Vec::new();
        }
        self.latest_flush = Some(flush);
        if is_needless {
            return Vec::new();
        }
        let input = std::mem::take(input);
        self.length = self.length.wrapping_add(input.len() as u32);
        self.checksum = match self.format {
            Format::Gzip => crc32(self.checksum, input),
            Format::Raw => 0,
            _ => adler32(self.checksum, input),
        };
        let blocks = match &mut self.method {
            Method::Storing(storer, blocks) => {
                storer.write(blocks, input, flush);
                &mut **blocks
            }
            Method::Matching(matcher) => matcher.write(input, flush),
        };
        blocks.flush(flush);
        let mut output = blocks.take_bytes();
        match (flush, self.format) {
            (Flush::Finish, Format::Gzip) => {
                output.extend([self.checksum, self.length].map(u32::to_le_bytes).concat());
            }
            (Flush::Finish, Format::Zlib) => output.extend(self.checksum.to_be_bytes()),
            _ => {}
        }
        output
    }
}
