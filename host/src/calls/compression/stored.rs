//! Level 0, which only cuts the input into blocks. zlib cuts wherever its window or the caller's
//! buffer runs out, so this keeps count of both.

use super::blocks::Blocks;
use super::{Flush, Settings};

const HEADER_BYTES: usize = 5;
const LONGEST_BLOCK: usize = 65535;

pub struct Storer {
    half: usize,
    longest_buffered: usize,
    chunk_size: usize,
    /// How much of the window is in use.
    used: usize,
    /// What the window has that is not yet written.
    held: Vec<u8>,
}

impl Storer {
    pub fn new(dictionary_length: usize, settings: &Settings) -> Self {
        let half = 1 << settings.window_bits;
        Self {
            half,
            longest_buffered: ((256 << settings.memory_level) - HEADER_BYTES).min(LONGEST_BLOCK),
            chunk_size: settings.chunk_size,
            used: dictionary_length.min(half),
            held: Vec::new(),
        }
    }

    /// Writes a block of what is held, and then of the input. Returns whether it was the last.
    fn put(&mut self, blocks: &mut Blocks, input: &mut &[u8], length: usize, flush: Flush) -> bool {
        let (more, rest) = input.split_at(length.saturating_sub(self.held.len()));
        self.held.extend(more);
        *input = rest;
        let is_last = flush == Flush::Finish && rest.is_empty() && length == self.held.len();
        blocks.put_stored(&self.held[..length], is_last);
        self.held.drain(..length);
        is_last
    }

    pub fn write(&mut self, blocks: &mut Blocks, mut input: &[u8], flush: Flush) {
        let half = self.half;
        let worthwhile = self.longest_buffered.min(half);
        let is_due = |length| flush == Flush::Finish || (flush != Flush::None && length > 0);
        loop {
            // Blocks go straight to the caller's buffer while it has room for a worthwhile one.
            let chunk_end = (blocks.written() + 1).next_multiple_of(self.chunk_size);
            let unread = input.len();
            while let Some(room) = chunk_end.checked_sub(blocks.written() + HEADER_BYTES) {
                let unwritten = self.held.len() + input.len();
                let length = unwritten.min(room).min(LONGEST_BLOCK);
                if length < worthwhile && !(length == unwritten && is_due(length)) {
                    break;
                }
                if self.put(blocks, &mut input, length, flush) {
                    return;
                }
            }
            self.used = match unread - input.len() {
                0 => self.used,
                bypassed if bypassed >= half => half,
                bypassed if self.used + bypassed >= 2 * half => self.used + bypassed - half,
                bypassed => self.used + bypassed,
            };

            // Then the window fills, and one block is written from it.
            if self.used + input.len() > 2 * half && self.used - self.held.len() >= half {
                self.used -= half;
            }
            let read;
            (read, input) = input.split_at(input.len().min(2 * half - self.used));
            self.used += read.len();
            self.held.extend(read);
            let held = self.held.len();
            if held >= worthwhile || (input.is_empty() && is_due(held)) {
                if self.put(blocks, &mut input, held.min(self.longest_buffered), flush) {
                    return;
                }
            } else if input.is_empty() {
                break;
            }
        }
        if flush == Flush::Full {
            self.used = 0;
        }
    }
}
