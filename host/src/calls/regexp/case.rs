//! Respells patterns with the `i` flag, since `regress` would have `[\W]` match `s` by way of `ſ`.
//! Without `u` or `v` it must not fold case by Unicode's rules at all, so every case is spelled out.

use super::characters::{compile_between, points_of};
use regress::Flags;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// Units match each other if this is the same for both.
pub fn canonical(unit: u16) -> u16 {
    let single = char::from_u32(unit.into()).and_then(|letter| {
        let mut upper = letter.to_uppercase();
        let first = upper.next().filter(|_| upper.len() == 0)?;
        u16::try_from(first).ok()
    });
    single
        .filter(|&upper| upper >= 128 || unit < 128)
        .unwrap_or(unit)
}

/// The units that match some other unit, by their canonical one.
static FAMILIES: LazyLock<FxHashMap<u16, Vec<u16>>> = LazyLock::new(|| {
    let mut families = FxHashMap::<u16, Vec<u16>>::default();
    for unit in 0..=u16::MAX {
        let upper = canonical(unit);
        if upper != unit {
            families.entry(upper).or_insert(vec![upper]).push(unit);
        }
    }
    families
});

static CASED: LazyLock<Vec<u16>> = LazyLock::new(|| FAMILIES.values().flatten().copied().collect());

/// The units with a case that the inside of a class lists.
fn cased_members(inside: &[u32]) -> FxHashSet<u16> {
    if let &[point] = inside {
        return [point as u16].into_iter().collect();
    }
    // The first range keeps a caret from negating the class.
    let Ok(class) = compile_between("[0-0", inside, "]+", Flags::default()) else {
        return FxHashSet::default();
    };
    let runs = class.find_from_ucs2(&CASED, 0);
    runs.flat_map(|run| &CASED[run.range]).copied().collect()
}

/// What to put in place of a letter, an escape or a class, if anything.
pub fn respell(atom: &[u32], flags: Flags) -> Option<Vec<u32>> {
    match (flags.icase, flags.unicode) {
        (false, _) => None,
        (true, false) => in_every_case(atom),
        (true, true) => with_non_words_listed(atom, flags.unicode_sets),
    }
}

/// Unicode's folding makes word characters of `ſ` and the Kelvin sign.
fn with_non_words_listed(class: &[u32], can_nest: bool) -> Option<Vec<u32>> {
    const NON_WORDS: &str = r"\0-\/:-@\[-\^`\{-\u017e\u0180-\u2129\u212b-\u{10ffff}";
    let (open, close) = if can_nest { ("[", "]") } else { ("", "") };
    let backslash = u32::from('\\');
    let (mut rest, mut listed) = (class, Vec::new());
    while let Some(&first) = rest.first() {
        let (token, after) = rest.split_at_checked(1 + usize::from(first == backslash))?;
        if token == [backslash, 'W'.into()] && !listed.is_empty() {
            listed.extend([open, NON_WORDS, close].into_iter().flat_map(points_of));
        } else {
            listed.extend(token);
        }
        rest = after;
    }
    (listed != class).then_some(listed)
}

fn in_every_case(atom: &[u32]) -> Option<Vec<u32>> {
    let start = ["[^", "["]
        .into_iter()
        .find(|start| points_of(start).eq(atom.iter().copied().take(start.len())));
    let inside = start.map_or(atom, |start| &atom[start.len()..atom.len() - 1]);
    let members = cased_members(inside);
    let families = members
        .iter()
        .filter_map(|&unit| FAMILIES.get(&canonical(unit)));
    let missing = families.flatten().filter(|unit| !members.contains(unit));
    // Ranges of one unit, since a lone unit would join a dash that follows it.
    let ranges: Vec<u32> = missing
        .flat_map(|&unit| [unit.into(), '-'.into(), unit.into()])
        .collect();
    let start: Vec<u32> = points_of(start.unwrap_or("[")).collect();
    (!ranges.is_empty()).then(|| [&start, &ranges, inside, &[']'.into()]].concat())
}
