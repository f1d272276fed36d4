//! ICU orders Han characters by radical and strokes, and ICU4X's data by code point. So each one of
//! the main block is exchanged for the one that has its rank.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;

const MAIN_BLOCK: Range<u16> = 0x4e00..0xa000;
/// Characters from here on may decompose into those of the main block.
const FIRST_SURROGATE: u16 = 0xd800;

static STAND_INS: LazyLock<Vec<u16>> = LazyLock::new(|| {
    let lines = include_str!("han-order.txt").lines();
    let ends: Vec<u16> = lines.flat_map(str::encode_utf16).collect();
    let in_order = ends
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[first, last]| first..=last);
    let mut stand_ins = vec![0; MAIN_BLOCK.len()];
    for (unit, stand_in) in in_order.zip(MAIN_BLOCK) {
        stand_ins[usize::from(unit - MAIN_BLOCK.start)] = stand_in;
    }
    stand_ins
});

pub fn in_stroke_order(text: &[u16]) -> Cow<'_, [u16]> {
    let highest = text.iter().copied().max().unwrap_or(0);
    if highest < MAIN_BLOCK.start {
        return text.into();
    }
    let mut units = match highest < FIRST_SURROGATE {
        true => text.to_vec(),
        false => String::from_utf16(text).map_or_else(
            |_| text.to_vec(),
            |whole| whole.nfd().collect::<String>().encode_utf16().collect(),
        ),
    };
    for unit in units.iter_mut().filter(|unit| MAIN_BLOCK.contains(unit)) {
        *unit = STAND_INS[usize::from(*unit - MAIN_BLOCK.start)];
    }
    units.into()
}
