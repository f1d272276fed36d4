//! Which characters match each other under the `i` flag.

use super::set::CharSet;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// A block of the canonical table holds `1 << BLOCK_SHIFT` characters.
pub const BLOCK_SHIFT: u32 = 6;

/// Each family is a sorted list of characters that match each other.
type Families = Vec<Vec<u32>>;

/// Without the `u` and `v` flags, units match if they have the same single capital.
static BY_CAPITAL: LazyLock<Families> = LazyLock::new(|| {
    families(|letter| {
        let upper: Vec<char> = letter.to_uppercase().collect();
        let is_usable = upper.len() == 1 && letter.len_utf16() == 1;
        match is_usable && upper[0].is_ascii() == letter.is_ascii() {
            true => upper,
            false => vec![letter],
        }
    })
});

/// Simple case folding joins the letters whose small forms have the same capitals, but for the
/// dotless i.
static BY_FOLDING: LazyLock<Families> = LazyLock::new(|| {
    families(|letter| match letter {
        'ı' => vec![letter],
        _ => letter.to_lowercase().flat_map(char::to_uppercase).collect(),
    })
});

fn families(key_of: fn(char) -> Vec<char>) -> Families {
    let mut by_key = FxHashMap::<_, Vec<u32>>::default();
    let cased = CodePointSetData::new::<ChangesWhenCasemapped>();
    for letter in cased.iter_ranges().flatten().filter_map(char::from_u32) {
        by_key
            .entry(key_of(letter))
            .or_default()
            .push(letter.into());
    }
    by_key.into_values().filter(|it| it.len() > 1).collect()
}

fn families_for(is_unicode: bool) -> &'static Families {
    if is_unicode { &BY_FOLDING } else { &BY_CAPITAL }
}

/// The set, and every character that matches one of its members.
pub fn closure(set: &CharSet, is_unicode: bool) -> CharSet {
    let single = |member| member..=member;
    if set.bounds().last().is_some_and(|&end| end > 128) {
        let is_met = |family: &&Vec<u32>| family.iter().any(|&member| set.contains(member));
        let met = families_for(is_unicode).iter().filter(is_met);
        return set.union(&met.flatten().copied().map(single).collect());
    }
    // Most patterns are ASCII, and need no tables.
    let letters = set.ranges().flatten().map(|it| it as u8);
    let others = letters.filter(u8::is_ascii_alphabetic).flat_map(|letter| {
        let beyond_ascii = match letter | 32 {
            b's' if is_unicode => Some(0x17F),
            b'k' if is_unicode => Some(0x212A),
            _ => None,
        };
        beyond_ascii.into_iter().chain([u32::from(letter ^ 32)])
    });
    set.union(&others.map(single).collect())
}

/// Gives each character the bits in which it differs from the first of its family.
pub struct CanonicalTable {
    /// The start of each block in `differences`. The characters past its end have no case.
    pub blocks: Vec<u16>,
    pub differences: Vec<u16>,
}

impl CanonicalTable {
    pub fn new(is_unicode: bool) -> Self {
        let block_length = 1 << BLOCK_SHIFT;
        let (mut blocks, mut differences) = (Vec::new(), vec![0; block_length]);
        for family in families_for(is_unicode) {
            for &member in &family[1..] {
                let block = (member >> BLOCK_SHIFT) as usize;
                blocks.resize(blocks.len().max(block + 1), 0);
                if blocks[block] == 0 {
                    blocks[block] = differences.len() as u16;
                    differences.resize(differences.len() + block_length, 0);
                }
                let at = usize::from(blocks[block]) + member as usize % block_length;
                differences[at] = (member ^ family[0]) as u16;
            }
        }
        Self {
            blocks,
            differences,
        }
    }
}
