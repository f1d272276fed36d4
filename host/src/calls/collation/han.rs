//! ICU orders Han characters by radical and strokes, and ICU4X's data by block and code point. So
//! each one is exchanged for the one that has its rank.

use icu_normalizer::DecomposingNormalizerBorrowed;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

const FIRST_HAN: u16 = 0x3400;
/// ICU4X puts the characters of this range before those of the extensions.
const CORE: Range<u32> = 0x4e00..0x10000;

/// By code point.
static STAND_INS: LazyLock<Vec<Option<char>>> = LazyLock::new(|| {
    let lines = include_str!("han-order.txt").lines();
    let ends: Vec<char> = lines.flat_map(str::chars).collect();
    let runs = ends.as_chunks().0.iter();
    let by_strokes: Vec<char> = runs.flat_map(|&[first, last]| first..=last).collect();
    let mut by_code = by_strokes.clone();
    by_code.sort_unstable_by_key(|&it| (!CORE.contains(&it.into()), it));
    let mut stand_ins = vec![None; by_code.last().map_or(0, |&last| last as usize + 1)];
    for (character, stand_in) in by_strokes.into_iter().zip(by_code) {
        stand_ins[character as usize] = Some(stand_in);
    }
    stand_ins
});

pub fn in_stroke_order(text: &[u16]) -> Cow<'_, [u16]> {
    if text.iter().all(|&unit| unit < FIRST_HAN) {
        return text.into();
    }
    let mut units = Vec::with_capacity(text.len());
    for decoded in char::decode_utf16(text.iter().copied()) {
        match decoded {
            Ok(character) => {
                let stand_in = stand_in_for(character).unwrap_or(character);
                units.extend_from_slice(stand_in.encode_utf16(&mut [0; 2]));
            }
            Err(half) => units.push(half.unpaired_surrogate()),
        }
    }
    units.into()
}

/// A compatibility ideograph sorts as the one that it decomposes to.
fn stand_in_for(character: char) -> Option<char> {
    let listed = |character: char| STAND_INS.get(character as usize).copied().flatten();
    listed(character).or_else(|| {
        let nfd = DecomposingNormalizerBorrowed::new_nfd();
        nfd.normalize_iter(std::iter::once(character))
            .next()
            .and_then(listed)
    })
}
