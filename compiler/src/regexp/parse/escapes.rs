//! Reads what follows a backslash, and the names of groups.

use super::{Parsed, Parser};
use crate::regexp::properties;
use crate::regexp::set::{CharSet, POINT_COUNT};
use crate::regexp::tree::{Class, Term};
use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};
use lateral_vm_shader::layout::*;

const LEADS: std::ops::Range<u32> = 0xD800..0xDC00;
const TRAILS: std::ops::Range<u32> = 0xDC00..0xE000;

fn paired(lead: u32, trail: u32) -> u32 {
    0x10000 + ((lead - LEADS.start) << 10) + (trail - TRAILS.start)
}

fn may_be_in_name(character: char, is_first: bool) -> bool {
    match character {
        '$' | '_' => true,
        '\u{200c}' | '\u{200d}' => !is_first,
        _ if is_first => CodePointSetData::new::<IdStart>().contains(character),
        _ => CodePointSetData::new::<IdContinue>().contains(character),
    }
}

impl Parser<'_> {
    /// Reads an escape outside a class, from its backslash on.
    pub(super) fn atom_escape(&mut self) -> Parsed<Vec<Term>> {
        self.at += 1;
        if let Some(class) = self.class_escape(false)? {
            return Ok(self.class_terms(class));
        }
        let group = match self.peek() {
            Some('1'..='9') => self.numbered_reference()?,
            Some('k') if self.reads_names() => Some(self.named_reference()?),
            _ => None,
        };
        if let Some(group) = group {
            self.has_backreferences = true;
            let ignores_case = self.has(REGEXP_IGNORE_CASE);
            return Ok(vec![Term::Backreference {
                group,
                ignores_case,
            }]);
        }
        let character = self.character_escape(false)?;
        Ok(self.literal(character))
    }

    /// Gives `None` for digits that are an octal escape, or stand for themselves.
    fn numbered_reference(&mut self) -> Parsed<Option<u32>> {
        let count = self.earlier.map_or(u32::MAX, |it| it.group_count);
        let group = self.attempt(|it| it.number(10).filter(|&group| group <= count));
        self.needs_all_groups |= group > Some(self.group_count);
        match group {
            None if self.is_unicode() => Err("Invalid escape"),
            _ => Ok(group),
        }
    }

    /// Whether `\k` refers to a group. In Annex B that takes a named group anywhere in the pattern.
    fn reads_names(&mut self) -> bool {
        self.needs_all_groups |= self.names.is_empty();
        self.is_unicode() || !self.earlier.map_or(&self.names, |it| &it.names).is_empty()
    }

    fn named_reference(&mut self) -> Parsed<u32> {
        if !self.take("k<") {
            return Err("Invalid named reference");
        }
        let name = self.group_name()?;
        if let Some(earlier) = self.earlier {
            let group = earlier.names.get(&name).copied();
            return group.ok_or("Invalid named capture referenced");
        }
        let group = self.names.get(&name).copied();
        self.needs_all_groups |= group.is_none();
        Ok(group.unwrap_or_default())
    }

    /// Reads a name and the `>` after it. A name goes by code points whatever the flags.
    pub(super) fn group_name(&mut self) -> Parsed<String> {
        const INVALID: &str = "Invalid capture group name";
        let mut name = String::new();
        while name.is_empty() || !self.take(">") {
            let point = if self.take(r"\u") {
                self.unicode_escape(true).ok_or("Invalid Unicode escape")?
            } else {
                self.peek().ok_or(INVALID)?;
                let first = self.advance();
                let is_pair = self.text.get(self.at).is_some_and(|it| TRAILS.contains(it));
                match is_pair && LEADS.contains(&first) {
                    true => paired(first, self.advance()),
                    false => first,
                }
            };
            let character = char::from_u32(point).filter(|&it| may_be_in_name(it, name.is_empty()));
            name.push(character.ok_or(INVALID)?);
        }
        Ok(name)
    }

    /// Reads the rest of an escape such as `\d` or `\p{L}`, if it is one.
    pub(super) fn class_escape(&mut self, is_in_class: bool) -> Parsed<Option<Class>> {
        let letter = self.peek().ok_or(r"\ at end of pattern")?;
        let is_negated = letter.is_ascii_uppercase();
        let set = match letter.to_ascii_lowercase() {
            'd' => CharSet::digits(),
            's' => CharSet::spaces(),
            'w' => CharSet::word_characters(self.is_folded()),
            'p' if self.is_unicode() => {
                self.at += 1;
                let class = self.property(is_negated).ok_or(match is_in_class {
                    true => "Invalid property name in character class",
                    false => "Invalid property name",
                });
                return class.map(Some);
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(if is_negated { set.complement() } else { set }.into()))
    }

    fn property(&mut self, is_negated: bool) -> Option<Class> {
        self.take("{").then_some(())?;
        let mut name = String::new();
        while !self.take("}") {
            name.push(self.peek()?);
            self.at += 1;
        }
        let has_sets = self.has(REGEXP_UNICODE_SETS);
        let Some(set) = properties::of_characters(&name) else {
            return properties::of_strings(&name).filter(|_| has_sets && !is_negated);
        };
        Some(Class::from(match (is_negated, has_sets) {
            (false, _) => self.in_any_case(set),
            (true, false) => self.in_any_case(set.complement()),
            (true, true) => self.in_any_case(set).complement(),
        }))
    }

    /// Reads the rest of an escape that stands for one character.
    pub(super) fn character_escape(&mut self, is_in_class: bool) -> Parsed<u32> {
        let is_strict = self.is_unicode();
        let letter = self.peek().ok_or(r"\ at end of pattern")?;
        if letter == 'k' && self.reads_names() {
            return Err("Invalid escape");
        }
        let itself = self.advance();
        let or_itself = |value: Option<u32>, problem| match value {
            None if is_strict => Err(problem),
            _ => Ok(value.unwrap_or(itself)),
        };
        match letter {
            'b' => Ok(8),
            't' => Ok(9),
            'n' => Ok(10),
            'v' => Ok(11),
            'f' => Ok(12),
            'r' => Ok(13),
            'c' => self.control_escape(is_in_class),
            '0' if !self.peek().is_some_and(|it| it.is_ascii_digit()) => Ok(0),
            '0'..='7' if is_strict && is_in_class => Err("Invalid class escape"),
            '0'..='7' if is_strict => Err("Invalid decimal escape"),
            '0'..='7' => Ok(self.octal_escape(itself - u32::from('0'))),
            'x' => or_itself(self.hex_digits(2), "Invalid escape"),
            'u' => or_itself(self.unicode_escape(is_strict), "Invalid Unicode escape"),
            _ => {
                let is_syntax = r"^$\.*+?()[]{}|/".contains(letter) || is_in_class && letter == '-';
                or_itself(is_syntax.then_some(itself), "Invalid escape")
            }
        }
    }

    fn control_escape(&mut self, is_in_class: bool) -> Parsed<u32> {
        match self.peek() {
            Some('a'..='z' | 'A'..='Z') => Ok(self.advance() % 32),
            _ if self.is_unicode() => Err("Invalid Unicode escape"),
            Some('0'..='9' | '_') if is_in_class => Ok(self.advance() % 32),
            _ => {
                // The backslash stands for itself, and so does the `c`.
                self.at -= 1;
                Ok('\\'.into())
            }
        }
    }

    /// It has at most three digits, and stays below 256.
    fn octal_escape(&mut self, first: u32) -> u32 {
        let more = if first < 4 { 2 } else { 1 };
        let digits = std::iter::from_fn(|| self.digit(8)).take(more);
        digits.fold(first, |value, digit| value * 8 + digit)
    }

    fn hex_digits(&mut self, count: u32) -> Option<u32> {
        self.attempt(|it| (0..count).try_fold(0, |value, _| Some(value * 16 + it.digit(16)?)))
    }

    /// Reads what follows `\u`.
    fn unicode_escape(&mut self, by_code_point: bool) -> Option<u32> {
        if by_code_point && self.take("{") {
            let point = self.number(16)?;
            return (point < POINT_COUNT && self.take("}")).then_some(point);
        }
        let first = self.hex_digits(4)?;
        let trail = self.attempt(|it| {
            (by_code_point && LEADS.contains(&first) && it.take(r"\u")).then_some(())?;
            it.hex_digits(4).filter(|unit| TRAILS.contains(unit))
        });
        Some(trail.map_or(first, |trail| paired(first, trail)))
    }
}
