//! Operands on which an almost-right implementation of doubles goes wrong.

/// The bits of `a`, `b` and `c`.
pub type Operands = [u64; 3];

/// Each is used with both signs, against every other.
const EDGES: &[f64] = &[
    0.0,
    5e-324,
    1.5e-323,
    f64::MIN_POSITIVE.next_down(),
    f64::MIN_POSITIVE,
    1e-160,
    f32::from_bits(1) as f64 / 2.0,
    f32::from_bits(1) as f64 * 1.5,
    (f32::MIN_POSITIVE as f64).next_down(),
    f64::EPSILON / 2.0,
    0.1,
    0.5,
    1f64.next_down(),
    1.0,
    1f64.next_up(),
    1.5,
    2.0,
    2.5,
    3.0,
    254.5,
    255.5,
    16777217.0,
    2147483647.5,
    2147483648.0,
    4294967295.0,
    4503599627370495.5,
    9007199254740992.0,
    (i64::MAX as f64).next_down(),
    i64::MAX as f64,
    f32::MAX as f64,
    // Halfway from the largest single to 2^128.
    f64::from_bits(0x47EF_FFFF_F000_0000),
    1e160,
    f64::MAX,
    f64::INFINITY,
    f64::from_bits(0x7FF8 << 48),
];

/// Every pair of edge cases, then seeded operands up to `count`.
pub fn generate(count: usize) -> Vec<Operands> {
    let edges = || EDGES.iter().flat_map(|&edge| [edge, -edge]);
    let pairs = edges().flat_map(|a| edges().map(move |b| (a, b)));
    let mut random = Random(0);
    let seeded = std::iter::repeat_with(move || random.pair());
    let with_addend = |(a, b): (f64, f64)| {
        // Cancelling the product leaves its rounding error, which only a fused operation keeps.
        let c = if (a * b).is_finite() { -(a * b) } else { b };
        [a, b, c].map(f64::to_bits)
    };
    pairs.chain(seeded).map(with_addend).take(count).collect()
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.bits() % limit
    }

    /// A double with its exponent field in `lowest..=highest`. Runs of zeros or ones in the
    /// fraction make ties and long carries common.
    fn double(&mut self, lowest: u64, highest: u64) -> f64 {
        let run = (1 << self.below(53)) - 1;
        let bits = match self.below(5) {
            0 => self.bits() & !run,
            1 => self.bits() | run,
            2 => self.bits() & run,
            _ => self.bits(),
        };
        let field = lowest + self.below(highest - lowest + 1);
        f64::from_bits(bits & !(0x7FF << 52) | field << 52)
    }

    fn pair(&mut self) -> (f64, f64) {
        match self.below(10) {
            0 => (self.double(0, 2046), self.double(0, 2046)),
            1 => (self.double(1020, 1034), self.double(1020, 1034)),
            2 => (self.double(990, 1110), self.double(990, 1060)),
            // Results that are subnormal, or near overflow.
            3 => (self.double(0, 3), self.double(0, 3)),
            4 => (self.double(0, 30), self.double(960, 1090)),
            5 => (self.double(2040, 2046), self.double(1016, 1030)),
            // Subnormal singles.
            6 => (self.double(868, 900), self.double(868, 900)),
            7 => (
                self.double(1023, 1087).trunc(),
                self.double(1023, 1070).trunc(),
            ),
            // The root of a number just off 1 is almost a tie, and the difference cancels.
            8 => {
                let near_one = f64::from_bits(1f64.to_bits() - 4096 + self.below(8192));
                (near_one, -1.0)
            }
            _ => self.almost_tied_quotient(),
        }
    }

    /// `a` and `b` with `a * 2^54 = m * b - 1` for an odd `m`: `a / b` all but equals `m / 2^54`,
    /// which lies halfway between two doubles when `m` has 54 bits.
    fn almost_tied_quotient(&mut self) -> (f64, f64) {
        let b = self.bits() >> 11 | 1 << 52 | 1;
        // Newton's method for the inverse modulo a power of two doubles its correct bits each turn.
        let inverse = (0..5).fold(b, |x, _| {
            x.wrapping_mul(2u64.wrapping_sub(b.wrapping_mul(x)))
        });
        let a = (u128::from(inverse % (1 << 54)) * u128::from(b)) >> 54;
        (a as f64, b as f64)
    }
}
