//! Questions about single characters, which `regress` answers from its Unicode tables.

use regress::{Flags, Regex};
use std::cell::{Cell, OnceCell};

const MAX_PATTERN_POINTS: usize = 1_000_000;
/// `regress` recurses for each alternative, so a longer pattern gets a stack of its own.
const SHORT_PATTERN_POINTS: usize = 1_000;
const STACK_BYTES_A_POINT: usize = 2 << 10;
/// Its optimiser's time grows with the square of the alternatives.
const OPTIMISED_PATTERN_POINTS: usize = 10_000;

pub fn points_of(text: &str) -> impl Iterator<Item = u32> + Clone {
    text.chars().map(u32::from)
}

/// Compiles `pattern` with some syntax on each side of it.
pub fn compile_between(
    before: &str,
    pattern: &[u32],
    after: &str,
    flags: Flags,
) -> Result<Regex, regress::Error> {
    let middle = pattern.iter().copied();
    let points = points_of(before).chain(middle).chain(points_of(after));
    if pattern.len() <= SHORT_PATTERN_POINTS {
        return Regex::from_unicode(points, flags);
    }
    let too_large = || regress::Error {
        text: "Regular expression too large".to_owned(),
    };
    if pattern.len() > MAX_PATTERN_POINTS {
        return Err(too_large());
    }
    let flags = Flags {
        no_opt: pattern.len() > OPTIMISED_PATTERN_POINTS,
        ..flags
    };
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(pattern.len() * STACK_BYTES_A_POINT);
        let compiler = builder.spawn_scoped(scope, || Regex::from_unicode(points, flags));
        let outcome = compiler.map_err(|_| too_large())?.join();
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn escaped_surrogate(text: &[u16]) -> Option<u16> {
    let escape = String::from_utf16(text.get(..6)?).ok()?;
    let unit = u16::from_str_radix(escape.strip_prefix(r"\u")?, 16).ok()?;
    (0xD800..0xE000).contains(&unit).then_some(unit)
}

fn code_points(units: &[u16]) -> impl Iterator<Item = u32> {
    char::decode_utf16(units.iter().copied())
        .map(|point| point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
}

/// The pattern's characters, without the escapes that `regress` misreads: those of surrogates, and
/// a `\u` before a brace that only repeats it.
pub fn pattern_points(source: &[u16], by_code_point: bool) -> Vec<u32> {
    let mut points = Vec::with_capacity(source.len());
    let (mut rest, mut in_class, mut in_name) = (source, false, false);
    while !rest.is_empty() {
        let starts = |text: &str| {
            text.encode_utf16()
                .eq(rest.iter().copied().take(text.len()))
        };
        in_name |= starts(r"\k<") || starts("(?<") && !starts("(?<=") && !starts("(?<!");
        in_class = starts("[") || in_class && !starts("]");
        in_name &= !in_class && !starts(">");
        let escapes: Vec<u16> = rest.chunks(6).map_while(escaped_surrogate).collect();
        let (units, length) = if !escapes.is_empty() {
            (&escapes[..], 6 * escapes.len())
        } else if starts(r"\u{") && !by_code_point && !in_name {
            (&rest[1..2], 2)
        } else {
            let is_double = starts("\\") || splits_pair(rest, 1);
            let length = rest.len().min(1 + usize::from(is_double));
            (&rest[..length], length)
        };
        match by_code_point || in_name {
            true => points.extend(code_points(units)),
            false => points.extend(units.iter().copied().map(u32::from)),
        }
        rest = &rest[length..];
    }
    points
}

/// Whether `index` is between the halves of a surrogate pair.
pub fn splits_pair(text: &[u16], index: usize) -> bool {
    (1..text.len()).contains(&index)
        && text[index - 1] & 0xFC00 == 0xD800
        && text[index] & 0xFC00 == 0xDC00
}

/// A piece of pattern that is tried on a whole short text, such as a letter, an escape or a class.
pub struct Atom {
    pattern: Vec<u32>,
    flags: Flags,
    regex: OnceCell<Option<Regex>>,
    /// The answers so far for each ASCII character.
    known: [Cell<Option<bool>>; 128],
}

impl Atom {
    pub fn new(pattern: Vec<u32>, mut flags: Flags) -> Self {
        flags.multiline = false;
        flags.icase &= flags.unicode;
        Self {
            pattern,
            flags,
            regex: OnceCell::new(),
            known: [const { Cell::new(None) }; 128],
        }
    }

    pub fn accepts(&self, text: &[u16]) -> bool {
        if let &[unit] = text
            && let Some(known) = self.known.get(usize::from(unit))
        {
            let answer = known.get().unwrap_or_else(|| self.ask(text));
            known.set(Some(answer));
            return answer;
        }
        self.ask(text)
    }

    fn ask(&self, text: &[u16]) -> bool {
        let compile = || compile_between("^(?:", &self.pattern, ")$", self.flags).ok();
        let regex = self.regex.get_or_init(compile).as_ref();
        let found = regex.and_then(|regex| match self.flags.unicode {
            true => regex.find_from_utf16(text, 0).next(),
            false => regex.find_from_ucs2(text, 0).next(),
        });
        found.is_some()
    }
}
