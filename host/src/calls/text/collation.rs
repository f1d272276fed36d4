//! Dictionary order: by letters, then by accents, then by case. It follows Unicode's common order
//! for Latin text. The letters of other scripts go by their code points.

use std::cmp::Ordering;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// Each list is in order, and they come before the digits in this order.
const PUNCTUATION: &str = "\t\n\u{b}\u{c}\r\u{85} _-–—,;:!¡?¿.·'‘’\"“”«»()[]{}§¶@*/\\&#%•";
const SYMBOLS: &str = "`´^¯¨¸°©®+±÷×<=>¬|¦~";
const CURRENCIES: &str = "¤¢$£¥€";
const ACCENTS: &str = "\u{313}\u{314}\u{301}\u{300}\u{306}\u{302}\u{30c}\u{30a}\u{308}\u{30b}\u{303}\
                       \u{307}\u{338}\u{327}\u{328}\u{304}\u{335}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Base {
    Punctuation(usize),
    Symbol(usize),
    OtherSymbol(char),
    Currency(usize),
    /// How many digits a number has, which precedes them in numeric order.
    Magnitude(usize),
    Digit(char),
    /// A small letter, and whether this is a letter of its own that follows that one.
    Letter(char, bool),
}

impl Base {
    fn of(small: char) -> Self {
        match small {
            'a'..='z' => Self::Letter(small, false),
            '0'..='9' => Self::Digit(small),
            'ı' => Self::Letter('i', true),
            'ŋ' => Self::Letter('n', true),
            'ĸ' => Self::Letter('q', true),
            'ŧ' => Self::Letter('t', true),
            _ if small.is_alphanumeric() => Self::Letter(small, false),
            _ => (PUNCTUATION.find(small).map(Self::Punctuation))
                .or_else(|| SYMBOLS.find(small).map(Self::Symbol))
                .or_else(|| CURRENCIES.find(small).map(Self::Currency))
                .unwrap_or(Self::OtherSymbol(small)),
        }
    }
}

/// Letters that Unicode does not decompose, but that sort as other letters with an accent.
fn spelling(small: char) -> Option<&'static str> {
    Some(match small {
        'ß' => "s\u{363}s",
        'æ' => "a\u{363}e",
        'œ' => "o\u{363}e",
        'ø' => "o\u{338}",
        'đ' => "d\u{335}",
        'ð' => "d\u{363}",
        'ħ' => "h\u{335}",
        'ł' => "l\u{335}",
        'ς' => "σ",
        _ => return None,
    })
}

/// What a text is compared by, level by level.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    bases: Vec<Base>,
    /// 0 for each base, and a weight for each accent.
    accents: Vec<u32>,
    /// For each base: whether it has the later case, and whether it is a variant such as `²`.
    forms: Vec<(bool, bool)>,
}

pub struct Collator {
    pub numeric: bool,
    pub capitals_first: bool,
    pub ignores_accents: bool,
    pub ignores_case: bool,
    pub ignores_punctuation: bool,
}

impl Collator {
    pub fn compare(&self, a: &str, b: &str) -> Ordering {
        self.key(a).cmp(&self.key(b))
    }

    fn key(&self, text: &str) -> Key {
        let mut key = Key::default();
        for character in text.nfd() {
            if character.is_ascii() || SYMBOLS.contains(character) {
                self.add(&mut key, character, false);
            } else {
                decompose_compatible(character, |part| {
                    self.add(&mut key, part, part != character)
                });
            }
        }
        if self.numeric {
            with_magnitudes(key)
        } else {
            key
        }
    }

    fn add(&self, key: &mut Key, character: char, is_variant: bool) {
        if character.is_control() && !character.is_whitespace() || character == '\u{ad}' {
            return;
        }
        let small = character.to_lowercase().next().unwrap_or(character);
        let form = ((small != character) != self.capitals_first, is_variant);
        let form = if self.ignores_case {
            (false, false)
        } else {
            form
        };
        match spelling(small) {
            Some(parts) => parts
                .chars()
                .for_each(|part| self.add_small(key, part, form)),
            None => self.add_small(key, small, form),
        }
    }

    fn add_small(&self, key: &mut Key, small: char, form: (bool, bool)) {
        if !small.is_ascii() && is_combining_mark(small) {
            if !self.ignores_accents {
                key.accents
                    .push(ACCENTS.find(small).map_or(small.into(), |at| at as u32 + 1));
            }
            return;
        }
        let base = Base::of(small);
        if !(self.ignores_punctuation && matches!(base, Base::Punctuation(_))) {
            key.bases.push(base);
            key.accents.push(0);
            key.forms.push(form);
        }
    }
}

/// Makes runs of digits compare as numbers, so leading zeros no longer count at any level.
fn with_magnitudes(key: Key) -> Key {
    let is_digit = |base: &Base| matches!(base, Base::Digit(_));
    let mut accents = key.accents.chunk_by(|_, &next| next != 0).peekable();
    let mut forms = key.forms.into_iter();
    let mut numeric = Key::default();
    // An accent at the very start belongs to no base.
    numeric
        .accents
        .extend(accents.next_if(|marks| marks[0] != 0).unwrap_or_default());
    for run in key.bases.chunk_by(|a, b| is_digit(a) && is_digit(b)) {
        let zeros = run
            .iter()
            .take_while(|&&base| base == Base::Digit('0'))
            .count();
        if is_digit(&run[0]) {
            numeric.bases.push(Base::Magnitude(run.len() - zeros));
        }
        numeric.bases.extend(&run[zeros..]);
        numeric
            .accents
            .extend(accents.by_ref().take(run.len()).skip(zeros).flatten());
        numeric
            .forms
            .extend(forms.by_ref().take(run.len()).skip(zeros));
    }
    numeric
}
