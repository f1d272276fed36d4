//! Writes literals and matches as the blocks of RFC 1951, each in its shortest form.

use super::huffman::Code;
use super::{Flush, Settings, Strategy};
use std::sync::LazyLock;

pub const SHORTEST_MATCH: usize = 3;
pub const LONGEST_MATCH: usize = 258;
const STORED_BLOCK: usize = 0;
const FIXED_BLOCK: usize = 1;
const DYNAMIC_BLOCK: usize = 2;
const END_OF_BLOCK: usize = 256;
const LITERAL_SYMBOLS: usize = 286;
const DISTANCE_SYMBOLS: usize = 30;
const HEADER_ORDER: [usize; 19] = [
    16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15,
];

static FIXED_CODES: LazyLock<[Code; 2]> = LazyLock::new(|| {
    let literal_length = |symbol| match symbol {
        144..256 => 9,
        256..280 => 7,
        _ => 8,
    };
    [
        (0..288).map(literal_length).collect(),
        vec![5; DISTANCE_SYMBOLS],
    ]
    .map(Code::for_lengths)
});

/// A symbol, and the extra bits that follow its code.
#[derive(Clone, Copy)]
struct Token {
    symbol: u16,
    extra: u16,
    extra_width: u8,
}

impl Token {
    fn new(symbol: usize, extra: usize, extra_width: u32) -> Self {
        Self {
            symbol: symbol as u16,
            extra: extra as u16,
            extra_width: extra_width as u8,
        }
    }

    /// Lengths and distances are coded like floats, with `precision` bits of mantissa in the symbol.
    fn scaled(first_symbol: usize, value: usize, precision: u32) -> Self {
        let width = (value | 1).ilog2().saturating_sub(precision);
        let symbol = first_symbol + ((width as usize) << precision) + (value >> width);
        Self::new(symbol, value & ((1 << width) - 1), width)
    }
}

struct Bits {
    bytes: Vec<u8>,
    waiting: u64,
    width: u32,
}

impl Bits {
    fn put(&mut self, value: usize, width: u32) {
        self.waiting |= (value as u64) << self.width;
        self.width += width;
        if self.width >= 32 {
            self.bytes.extend((self.waiting as u32).to_le_bytes());
            (self.waiting, self.width) = (self.waiting >> 32, self.width - 32);
        }
    }

    fn put_token(&mut self, token: Token, code: &Code) {
        let symbol = usize::from(token.symbol);
        let length = code.lengths[symbol];
        let value = usize::from(code.bits[symbol]) | usize::from(token.extra) << length;
        self.put(value, (length + token.extra_width).into());
    }

    fn end_byte(&mut self) {
        self.bytes
            .extend(&self.waiting.to_le_bytes()[..self.width.div_ceil(8) as usize]);
        (self.waiting, self.width) = (0, 0);
    }
}

/// Adds the lengths of a code, with their runs shortened.
fn describe_lengths(lengths: &[u8], tokens: &mut Vec<Token>) {
    for run in lengths.chunk_by(|a, b| a == b) {
        let plain = Token::new(run[0].into(), 0, 0);
        let mut left = run.len();
        if run[0] != 0 {
            tokens.push(plain);
            left -= 1;
        }
        while left >= 3 {
            let count = left.min(if run[0] == 0 { 138 } else { 6 });
            tokens.push(match (run[0], count) {
                (1.., _) => Token::new(16, count - 3, 2),
                (0, ..=10) => Token::new(17, count - 3, 3),
                (0, _) => Token::new(18, count - 11, 7),
            });
            left -= count;
        }
        tokens.extend(std::iter::repeat_n(plain, left));
    }
}

/// How a block with codes of its own describes them.
struct Header {
    tokens: Vec<Token>,
    code: Code,
    /// The lengths of that code, in [`HEADER_ORDER`].
    listed: Vec<u8>,
    cost: usize,
}

impl Header {
    fn new(codes: &[Code; 2]) -> Self {
        let mut tokens = Vec::new();
        for code in codes {
            describe_lengths(&code.lengths, &mut tokens);
        }
        let mut counts = [0; HEADER_ORDER.len()];
        for token in &tokens {
            counts[usize::from(token.symbol)] += 1;
        }
        let code = Code::for_counts(&counts, 7);
        let length_of = |symbol: usize| code.lengths.get(symbol).copied().unwrap_or(0);
        let mut listed = HEADER_ORDER.map(length_of).to_vec();
        while listed.len() > 4 && listed.last() == Some(&0) {
            listed.pop();
        }
        let extra: usize = tokens.iter().map(|it| usize::from(it.extra_width)).sum();
        let cost = 5 + 5 + 4 + 3 * listed.len() + code.cost(&counts) + extra;
        Self {
            tokens,
            code,
            listed,
            cost,
        }
    }

    fn write(&self, codes: &[Code; 2], bits: &mut Bits) {
        bits.put(codes[0].lengths.len() - (END_OF_BLOCK + 1), 5);
        bits.put(codes[1].lengths.len() - 1, 5);
        bits.put(self.listed.len() - 4, 4);
        for &length in &self.listed {
            bits.put(length.into(), 3);
        }
        for &token in &self.tokens {
            bits.put_token(token, &self.code);
        }
    }
}

pub struct Blocks {
    bits: Bits,
    /// How many bytes have been taken from them.
    taken: usize,
    /// A match's length is followed by its distance.
    tokens: Vec<Token>,
    /// Of literals and lengths, and of distances.
    counts: [[u32; LITERAL_SYMBOLS]; 2],
    extra_bits: usize,
    /// How many literals and matches the block has, and may have.
    size: usize,
    capacity: usize,
    has_fixed_codes: bool,
}

impl Blocks {
    pub fn after(header: Vec<u8>, settings: &Settings) -> Self {
        Self {
            bits: Bits {
                bytes: header,
                waiting: 0,
                width: 0,
            },
            taken: 0,
            tokens: Vec::new(),
            counts: [[0; LITERAL_SYMBOLS]; 2],
            extra_bits: 0,
            size: 0,
            capacity: (64 << settings.memory_level) - 1,
            has_fixed_codes: settings.strategy == Strategy::FixedCodes,
        }
    }

    fn add(&mut self, alphabet: usize, token: Token) {
        self.counts[alphabet][usize::from(token.symbol)] += 1;
        self.extra_bits += usize::from(token.extra_width);
        self.tokens.push(token);
    }

    pub fn add_literal(&mut self, byte: u8) {
        self.add(0, Token::new(byte.into(), 0, 0));
        self.size += 1;
    }

    pub fn add_match(&mut self, length: usize, distance: usize) {
        let token = match length {
            LONGEST_MATCH => Token::new(LITERAL_SYMBOLS - 1, 0, 0),
            _ => Token::scaled(END_OF_BLOCK + 1, length - SHORTEST_MATCH, 2),
        };
        self.add(0, token);
        self.add(1, Token::scaled(0, distance - 1, 1));
        self.size += 1;
    }

    pub fn is_empty(&self) -> bool {
        self.size == 0
    }

    pub fn is_full(&self) -> bool {
        self.size == self.capacity
    }

    /// `source` is what the block stands for, if that is still at hand.
    pub fn end_block(&mut self, source: Option<&[u8]>, is_last: bool) {
        self.add(0, Token::new(END_OF_BLOCK, 0, 0));
        let own_codes = self
            .counts
            .each_ref()
            .map(|counts| Code::for_counts(counts, 15));
        let header = Header::new(&own_codes);
        let bytes_with = |codes: &[Code; 2], header_cost: usize| {
            let symbols = codes[0].cost(&self.counts[0]) + codes[1].cost(&self.counts[1]);
            (3 + header_cost + symbols + self.extra_bits).div_ceil(8)
        };
        let (fixed, own) = (
            bytes_with(&FIXED_CODES, 0),
            bytes_with(&own_codes, header.cost),
        );
        let is_fixed = fixed <= own || self.has_fixed_codes;
        let coded = if is_fixed { fixed } else { own };
        if let Some(source) = source.filter(|source| source.len() + 4 <= coded) {
            self.put_stored(source, is_last);
        } else if is_fixed {
            self.put_kind(FIXED_BLOCK, is_last);
            self.write_tokens(&FIXED_CODES);
        } else {
            self.put_kind(DYNAMIC_BLOCK, is_last);
            header.write(&own_codes, &mut self.bits);
            self.write_tokens(&own_codes);
        }
        self.tokens.clear();
        (self.counts, self.extra_bits, self.size) = ([[0; LITERAL_SYMBOLS]; 2], 0, 0);
    }

    fn write_tokens(&mut self, codes: &[Code; 2]) {
        let mut is_distance = false;
        for &token in &self.tokens {
            self.bits.put_token(token, &codes[usize::from(is_distance)]);
            is_distance = usize::from(token.symbol) > END_OF_BLOCK;
        }
    }

    fn put_kind(&mut self, kind: usize, is_last: bool) {
        self.bits.put(kind << 1 | usize::from(is_last), 3);
    }

    pub fn put_stored(&mut self, source: &[u8], is_last: bool) {
        self.put_kind(STORED_BLOCK, is_last);
        self.bits.end_byte();
        let (bytes, length) = (&mut self.bits.bytes, source.len() as u16);
        bytes.extend([length, !length].map(u16::to_le_bytes).as_flattened());
        bytes.extend(source);
    }

    /// Follows the end of a block. An empty one pushes its last bits out.
    pub fn flush(&mut self, flush: Flush) {
        match flush {
            Flush::None | Flush::Block => {}
            Flush::Partial => {
                self.put_kind(FIXED_BLOCK, false);
                let end = Token::new(END_OF_BLOCK, 0, 0);
                self.bits.put_token(end, &FIXED_CODES[0]);
            }
            Flush::Sync | Flush::Full => self.put_stored(&[], false),
            Flush::Finish => self.bits.end_byte(),
        }
    }

    /// How many bytes the stream has so far.
    pub fn written(&self) -> usize {
        self.taken + self.bits.bytes.len()
    }

    /// The whole bytes that have not been taken yet.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        let bits = &mut self.bits;
        while bits.width >= 8 {
            bits.bytes.push(bits.waiting as u8);
            (bits.waiting, bits.width) = (bits.waiting >> 8, bits.width - 8);
        }
        self.taken += bits.bytes.len();
        std::mem::take(&mut bits.bytes)
    }
}
