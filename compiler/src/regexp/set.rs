//! Sets of characters, which are UTF-16 units or code points.

use std::ops::{Range, RangeInclusive};

pub const POINT_COUNT: u32 = 0x11_0000;

/// An inversion list: each bound is a character at which membership changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CharSet {
    bounds: Vec<u32>,
}

impl FromIterator<RangeInclusive<u32>> for CharSet {
    fn from_iter<T: IntoIterator<Item = RangeInclusive<u32>>>(ranges: T) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.sort_unstable_by_key(|range| *range.start());
        let mut bounds = Vec::new();
        for (first, last) in ranges.into_iter().map(RangeInclusive::into_inner) {
            match bounds.last_mut() {
                Some(end) if *end >= first => *end = (last + 1).max(*end),
                _ => bounds.extend([first, last + 1]),
            }
        }
        Self { bounds }
    }
}

impl CharSet {
    pub fn range(first: u32, last: u32) -> Self {
        let bounds = vec![first, last + 1];
        Self { bounds }
    }

    pub fn single(character: u32) -> Self {
        Self::range(character, character)
    }

    pub fn all() -> Self {
        Self::range(0, POINT_COUNT - 1)
    }

    /// The text holds the first and the last character of each range, in order.
    fn spelled(ranges: &str) -> Self {
        let bounds = ranges.chars().zip([0, 1].into_iter().cycle());
        let bounds = bounds.map(|(it, past)| u32::from(it) + past).collect();
        Self { bounds }
    }

    pub fn digits() -> Self {
        Self::spelled("09")
    }

    /// Unicode's case folding makes word characters of the long s and the Kelvin sign.
    pub fn word_characters(is_folded: bool) -> Self {
        Self::spelled(match is_folded {
            true => "09AZ__az\u{17f}\u{17f}\u{212a}\u{212a}",
            false => "09AZ__az",
        })
    }

    pub fn line_ends() -> Self {
        Self::spelled("\n\n\r\r\u{2028}\u{2029}")
    }

    pub fn spaces() -> Self {
        Self::spelled(
            "\t\r  \u{a0}\u{a0}\u{1680}\u{1680}\u{2000}\u{200a}\u{2028}\u{2029}\u{202f}\u{202f}\
             \u{205f}\u{205f}\u{3000}\u{3000}\u{feff}\u{feff}",
        )
    }

    pub fn bounds(&self) -> &[u32] {
        &self.bounds
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<u32>> {
        self.bounds.chunks(2).map(|pair| pair[0]..pair[1])
    }

    pub fn as_single(&self) -> Option<u32> {
        match self.bounds[..] {
            [first, end] if end == first + 1 => Some(first),
            _ => None,
        }
    }

    pub fn contains(&self, character: u32) -> bool {
        self.bounds.partition_point(|&bound| bound <= character) % 2 == 1
    }

    pub fn overlaps(&self, range: Range<u32>) -> bool {
        let passed = self.bounds.partition_point(|&bound| bound <= range.start);
        passed % 2 == 1 || self.bounds.get(passed).is_some_and(|&it| it < range.end)
    }

    pub fn is_disjoint(&self, other: &Self) -> bool {
        !other.ranges().any(|range| self.overlaps(range))
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |here, there| here || there)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |here, there| here && there)
    }

    pub fn without(&self, other: &Self) -> Self {
        self.combine(other, |here, there| here && !there)
    }

    pub fn complement(&self) -> Self {
        Self::all().without(self)
    }

    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Self {
        let (mut here, mut there, mut bounds) = (0, 0, Vec::new());
        loop {
            let next = [self.bounds.get(here), other.bounds.get(there)];
            let Some(bound) = next.into_iter().flatten().min() else {
                return Self { bounds };
            };
            here += usize::from(next[0] == Some(bound));
            there += usize::from(next[1] == Some(bound));
            if keeps(here % 2 == 1, there % 2 == 1) != (bounds.len() % 2 == 1) {
                bounds.push(*bound);
            }
        }
    }
}
