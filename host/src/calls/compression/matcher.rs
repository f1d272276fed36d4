//! Finds repeats through hash chains. The window slides as zlib's does, since the bytes that it
//! leaves past the end of the input steer the last matches.

use super::blocks::{Blocks, LONGEST_MATCH, SHORTEST_MATCH};
use super::{Flush, Settings, Strategy};

/// The window is refilled when fewer bytes than this lie ahead.
const LOOKAHEAD: usize = LONGEST_MATCH + SHORTEST_MATCH + 1;
const NO_MATCH: usize = SHORTEST_MATCH - 1;
/// A match of three bytes costs more than it saves from further away.
const FARTHEST_SHORT_MATCH: usize = 4096;
const LONGEST_FILTERED_MATCH: usize = 5;
const HASH_FACTOR: u32 = 66521;
const FIRST_LAZY_LEVEL: usize = 4;

#[derive(Clone, Copy)]
struct Effort {
    /// After a match this long, a quarter of the chain is searched.
    good: usize,
    /// After a match this long, a lazy level seeks no better one. A greedy level does not hash the
    /// inside of a longer one.
    lazy: usize,
    /// A match this long ends the search.
    enough: usize,
    chain: usize,
}

/// The fields of [`Effort`] for levels 1 to 9.
const EFFORTS: [[usize; 4]; 9] = [
    [4, 4, 8, 4],
    [4, 5, 16, 8],
    [4, 6, 32, 32],
    [4, 4, 16, 16],
    [8, 16, 32, 32],
    [8, 16, 128, 128],
    [8, 32, 128, 256],
    [32, 128, 258, 1024],
    [32, 258, 258, 4096],
];

/// One piece of the input.
struct Input<'a> {
    unread: &'a [u8],
    /// Whether its last bytes must be taken, though more may follow.
    is_flushed: bool,
}

pub struct Matcher {
    /// Two halves, and then room to read past the end.
    window: Vec<u8>,
    half: usize,
    at: usize,
    end: usize,
    /// `None` once it has slid out of the window.
    block_start: Option<usize>,
    /// The latest position of each hash, and for each position the one before. 0 ends a chain.
    latest: Vec<u16>,
    earlier: Vec<u16>,
    /// How many positions before the current one could not be hashed, for lack of the bytes after them.
    unhashed: usize,
    /// The length and distance of what a lazy level has found one byte back.
    held: Option<(usize, usize)>,
    level: usize,
    strategy: Strategy,
    effort: Effort,
    blocks: Blocks,
}

/// How many bytes agree at the starts of two slices, each of which has 8 to spare past `most`.
fn common_length(a: &[u8], b: &[u8], most: usize) -> usize {
    let words = a[..most + 8]
        .as_chunks()
        .0
        .iter()
        .zip(b[..most + 8].as_chunks().0);
    for (index, (a, b)) in words.enumerate() {
        let difference = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if difference != 0 {
            return most.min(8 * index + difference.trailing_zeros() as usize / 8);
        }
    }
    most
}

impl Matcher {
    pub fn new(blocks: Blocks, dictionary: &[u8], settings: &Settings) -> Self {
        let half = 1 << settings.window_bits;
        let [good, lazy, enough, chain] = EFFORTS[settings.level - 1];
        let dictionary = &dictionary[dictionary.len().saturating_sub(half)..];
        let length = dictionary.len();
        let mut matcher = Self {
            window: vec![0; 2 * half + LOOKAHEAD + 8],
            half,
            at: length,
            end: length,
            block_start: Some(length),
            latest: vec![0; 1 << (settings.memory_level + 7).max(15)],
            earlier: vec![0; half],
            unhashed: length.min(NO_MATCH),
            held: None,
            level: settings.level,
            strategy: settings.strategy,
            effort: Effort {
                good,
                lazy,
                enough,
                chain,
            },
            blocks,
        };
        matcher.window[..length].copy_from_slice(dictionary);
        for position in 0..length - matcher.unhashed {
            matcher.insert(position);
        }
        matcher
    }

    /// Takes the bytes, and ends the block if there is a flush. Gives the blocks so far.
    pub fn write(&mut self, unread: &[u8], flush: Flush) -> &mut Blocks {
        let is_flushed = flush != Flush::None;
        let input = &mut Input { unread, is_flushed };
        match self.strategy {
            Strategy::HuffmanOnly => self.take_literals(input),
            Strategy::RunLengths => self.take_runs(input),
            _ if self.level < FIRST_LAZY_LEVEL => self.match_greedily(input),
            strategy => self.match_lazily(input, strategy == Strategy::Filtered),
        }
        if is_flushed {
            self.unhashed = self.at.min(NO_MATCH);
            if flush == Flush::Finish || !self.blocks.is_empty() {
                self.end_block(flush == Flush::Finish);
            }
        }
        if flush == Flush::Full {
            self.latest.fill(0);
            (self.at, self.end, self.block_start, self.unhashed) = (0, 0, Some(0), 0);
        }
        &mut self.blocks
    }

    fn farthest(&self) -> usize {
        self.half - LOOKAHEAD
    }

    /// Reads more if fewer than `wanted` bytes lie ahead. Returns whether to take the next one now.
    #[inline]
    fn refill(&mut self, input: &mut Input, wanted: usize) -> bool {
        if self.end - self.at >= wanted {
            return true;
        }
        self.read(input);
        self.end - self.at >= if input.is_flushed { 1 } else { wanted }
    }

    fn read(&mut self, input: &mut Input) {
        if self.at >= self.half + self.farthest() {
            self.slide();
        }
        let count = input.unread.len().min(2 * self.half - self.end);
        let (next, rest) = input.unread.split_at(count);
        self.window[self.end..self.end + count].copy_from_slice(next);
        (input.unread, self.end) = (rest, self.end + count);
        while self.unhashed > 0 && self.end - self.at + self.unhashed > SHORTEST_MATCH {
            self.insert(self.at - self.unhashed);
            self.unhashed -= 1;
        }
    }

    #[cold]
    fn slide(&mut self) {
        let half = self.half;
        self.window.copy_within(half..self.end, 0);
        (self.at, self.end) = (self.at - half, self.end - half);
        self.block_start = self.block_start.and_then(|start| start.checked_sub(half));
        for table in [&mut self.latest, &mut self.earlier] {
            for position in table {
                *position = position.saturating_sub(half as u16);
            }
        }
    }

    /// Hashes four bytes, and returns the position before with the same hash.
    fn insert(&mut self, position: usize) -> usize {
        let word: u32 = bytemuck::pod_read_unaligned(&self.window[position..position + 4]);
        let hash = u32::from_le(word).wrapping_add(1).wrapping_mul(HASH_FACTOR) >> 16;
        let slot = hash as usize & (self.latest.len() - 1);
        let before = std::mem::replace(&mut self.latest[slot], position as u16);
        self.earlier[position & (self.half - 1)] = before;
        before.into()
    }

    /// Hashes the current position, and gives the nearest candidate for a match.
    fn first_candidate(&mut self) -> Option<usize> {
        let candidate = (self.end - self.at >= SHORTEST_MATCH).then(|| self.insert(self.at))?;
        (candidate != 0 && self.at - candidate <= self.farthest()).then_some(candidate)
    }

    /// The length and distance of the best match. The length is at most `to_beat` if none is better.
    fn best_match(&self, mut candidate: usize, to_beat: usize) -> (usize, usize) {
        let (effort, ahead) = (self.effort, self.end - self.at);
        let tries = effort.chain >> if to_beat >= effort.good { 2 } else { 0 };
        let (oldest, enough) = (
            self.at.saturating_sub(self.farthest()),
            effort.enough.min(ahead),
        );
        let (window, earlier) = (&self.window[..], &self.earlier[..]);
        let pair_at = |at: usize| bytemuck::pod_read_unaligned::<u16>(&window[at..at + 2]);
        let (mut best, mut distance) = (to_beat, 0);
        let mut last_pair = pair_at(self.at + best - 1);
        for _ in 0..tries {
            if pair_at(candidate + best - 1) == last_pair {
                let length = common_length(&window[candidate..], &window[self.at..], LONGEST_MATCH);
                if length > best {
                    (best, distance) = (length, self.at - candidate);
                    if length >= enough {
                        break;
                    }
                    last_pair = pair_at(self.at + best - 1);
                }
            }
            candidate = earlier[candidate & (earlier.len() - 1)].into();
            if candidate <= oldest {
                break;
            }
        }
        (best.min(ahead), distance)
    }

    fn end_block(&mut self, is_last: bool) {
        let source = self.block_start.map(|start| &self.window[start..self.at]);
        self.blocks.end_block(source, is_last);
        self.block_start = Some(self.at);
    }

    fn end_block_if_full(&mut self) {
        if self.blocks.is_full() {
            self.end_block(false);
        }
    }

    /// Takes the match if it is long enough to be one, and otherwise one byte.
    fn take(&mut self, length: usize, distance: usize) {
        if length >= SHORTEST_MATCH {
            self.blocks.add_match(length, distance);
            self.at += length;
        } else {
            self.blocks.add_literal(self.window[self.at]);
            self.at += 1;
        }
        self.end_block_if_full();
    }

    fn take_literals(&mut self, input: &mut Input) {
        while self.refill(input, 1) {
            self.take(0, 0);
        }
    }

    fn take_runs(&mut self, input: &mut Input) {
        while self.refill(input, LONGEST_MATCH + 1) {
            let most = LONGEST_MATCH.min(self.end - self.at);
            let repeats =
                |before| common_length(&self.window[before..], &self.window[self.at..], most);
            self.take(self.at.checked_sub(1).map_or(0, repeats), 1);
        }
    }

    fn match_greedily(&mut self, input: &mut Input) {
        while self.refill(input, LOOKAHEAD) {
            let candidate = self.first_candidate();
            let (length, distance) = candidate.map_or((0, 0), |it| self.best_match(it, NO_MATCH));
            let is_hashed = (SHORTEST_MATCH..=self.effort.lazy).contains(&length);
            if is_hashed && self.at + length + SHORTEST_MATCH <= self.end {
                for position in self.at + 1..self.at + length {
                    self.insert(position);
                }
            }
            self.take(length, distance);
        }
    }

    /// A match is held back for one byte, in case a longer one starts there.
    fn match_lazily(&mut self, input: &mut Input, is_filtered: bool) {
        let mut held = self.held;
        while self.refill(input, LOOKAHEAD) {
            let (held_length, held_distance) = held.unwrap_or((NO_MATCH, 0));
            let candidate = self
                .first_candidate()
                .filter(|_| held_length < self.effort.lazy);
            let found = match candidate.map(|it| self.best_match(it, held_length)) {
                Some((..=LONGEST_FILTERED_MATCH, _)) if is_filtered => (NO_MATCH, 0),
                Some((SHORTEST_MATCH, far)) if far > FARTHEST_SHORT_MATCH => (NO_MATCH, 0),
                found => found.unwrap_or((NO_MATCH, 0)),
            };
            if held_length >= SHORTEST_MATCH && found.0 <= held_length {
                let after = self.at - 1 + held_length;
                for position in self.at + 1..after.min(self.end + 1 - SHORTEST_MATCH) {
                    self.insert(position);
                }
                self.at -= 1;
                self.take(held_length, held_distance);
                held = None;
            } else {
                if held.is_some() {
                    self.blocks.add_literal(self.window[self.at - 1]);
                    self.end_block_if_full();
                }
                held = Some(found);
                self.at += 1;
            }
        }
        if input.is_flushed && held.take().is_some() {
            self.blocks.add_literal(self.window[self.at - 1]);
        }
        self.held = held;
    }
}
