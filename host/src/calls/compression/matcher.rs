//! Finds repeats through hash chains. The window slides as zlib's does, since the bytes that it
//! leaves past the end of the input steer the last matches.

use super::blocks::{Blocks, LONGEST_MATCH, SHORTEST_MATCH};
use super::{Settings, Strategy};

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

struct Matcher<'a> {
    unread: &'a [u8],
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
    effort: Effort,
    blocks: Blocks,
}

pub fn compress(header: Vec<u8>, input: &[u8], dictionary: &[u8], settings: &Settings) -> Vec<u8> {
    let half = 1 << settings.window_bits;
    let [good, lazy, enough, chain] = EFFORTS[settings.level - 1];
    let mut matcher = Matcher {
        unread: input,
        window: vec![0; 2 * half + LOOKAHEAD + 8],
        half,
        at: 0,
        end: 0,
        block_start: Some(0),
        latest: vec![0; 1 << (settings.memory_level + 7).max(15)],
        earlier: vec![0; half],
        effort: Effort {
            good,
            lazy,
            enough,
            chain,
        },
        blocks: Blocks::after(header, settings),
    };
    matcher.start_with(&dictionary[dictionary.len().saturating_sub(half)..]);
    match settings.strategy {
        Strategy::HuffmanOnly => matcher.take_literals(),
        Strategy::RunLengths => matcher.take_runs(),
        _ if settings.level < FIRST_LAZY_LEVEL => matcher.match_greedily(),
        strategy => matcher.match_lazily(strategy == Strategy::Filtered),
    }
    matcher.end_block(true);
    matcher.blocks.into_bytes()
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

impl Matcher<'_> {
    fn start_with(&mut self, dictionary: &[u8]) {
        let length = dictionary.len();
        self.window[..length].copy_from_slice(dictionary);
        (self.at, self.end, self.block_start) = (length, length, Some(length));
        // All but the last two positions are hashed before the input is there.
        let hashed = length.saturating_sub(2);
        for position in 0..hashed {
            self.insert(position);
        }
        self.refill(LOOKAHEAD);
        for position in self.at - (length - hashed)..self.at {
            if self.end - position > SHORTEST_MATCH {
                self.insert(position);
            }
        }
    }

    fn farthest(&self) -> usize {
        self.half - LOOKAHEAD
    }

    /// Reads more if fewer than `wanted` bytes lie ahead. Returns whether any do.
    #[inline]
    fn refill(&mut self, wanted: usize) -> bool {
        if self.end - self.at < wanted {
            if self.at >= self.half + self.farthest() {
                self.slide();
            }
            let count = self.unread.len().min(2 * self.half - self.end);
            let (next, rest) = self.unread.split_at(count);
            self.window[self.end..self.end + count].copy_from_slice(next);
            (self.unread, self.end) = (rest, self.end + count);
        }
        self.at < self.end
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

    fn take_literals(&mut self) {
        while self.refill(1) {
            self.take(0, 0);
        }
    }

    fn take_runs(&mut self) {
        while self.refill(LONGEST_MATCH + 1) {
            let most = LONGEST_MATCH.min(self.end - self.at);
            let repeats =
                |before| common_length(&self.window[before..], &self.window[self.at..], most);
            self.take(self.at.checked_sub(1).map_or(0, repeats), 1);
        }
    }

    fn match_greedily(&mut self) {
        while self.refill(LOOKAHEAD) {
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
    fn match_lazily(&mut self, is_filtered: bool) {
        let mut held: Option<(usize, usize)> = None;
        while self.refill(LOOKAHEAD) {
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
        if held.is_some() {
            self.blocks.add_literal(self.window[self.at - 1]);
        }
    }
}
