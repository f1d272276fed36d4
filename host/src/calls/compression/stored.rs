//! Level 0, which only cuts the input into blocks. zlib cuts wherever its window or the caller's
//! buffer runs out, so this keeps count of both.

use super::Settings;
use super::blocks::put_stored;

const HEADER_BYTES: usize = 5;
const LONGEST_BLOCK: usize = 65535;

struct Writer<'a> {
    output: Vec<u8>,
    unwritten: &'a [u8],
}

impl Writer<'_> {
    /// Returns whether the block was the last.
    fn put(&mut self, length: usize) -> bool {
        let (block, rest) = self.unwritten.split_at(length);
        self.output.push(rest.is_empty().into());
        put_stored(&mut self.output, block);
        self.unwritten = rest;
        rest.is_empty()
    }
}

pub fn store(
    header: Vec<u8>,
    input: &[u8],
    dictionary_length: usize,
    settings: &Settings,
) -> Vec<u8> {
    let half = 1 << settings.window_bits;
    let longest_buffered = ((256 << settings.memory_level) - HEADER_BYTES).min(LONGEST_BLOCK);
    let worthwhile = longest_buffered.min(half);
    let mut writer = Writer {
        output: header,
        unwritten: input,
    };
    // How much of the window is in use, and how much of that is not yet written.
    let (mut used, mut held) = (dictionary_length.min(half), 0);
    loop {
        // Blocks go straight to the caller's buffer while it has room for a worthwhile one.
        let chunk_end = (writer.output.len() + 1).next_multiple_of(settings.chunk_size);
        let mut bypassed = 0;
        while let Some(room) = (chunk_end - writer.output.len()).checked_sub(HEADER_BYTES) {
            let length = writer.unwritten.len().min(room).min(LONGEST_BLOCK);
            if length < worthwhile && length < writer.unwritten.len() {
                break;
            }
            if writer.put(length) {
                return writer.output;
            }
            bypassed += length.saturating_sub(held);
            held = held.saturating_sub(length);
        }
        used = match bypassed {
            0 => used,
            _ if bypassed >= half => half,
            _ if used + bypassed >= 2 * half => used + bypassed - half,
            _ => used + bypassed,
        };

        // Then the window fills, and one block is written from it.
        let unread = writer.unwritten.len() - held;
        if used + unread > 2 * half && used - held >= half {
            used -= half;
        }
        let read = unread.min(2 * half - used);
        (used, held) = (used + read, held + read);
        if held >= worthwhile || read == unread {
            let length = held.min(longest_buffered);
            held -= length;
            if writer.put(length) {
                return writer.output;
            }
        }
    }
}
