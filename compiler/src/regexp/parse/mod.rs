//! Reads a pattern, with the syntax of Annex B unless it has the `u` or `v` flag.

mod classes;
mod escapes;

use super::set::{CharSet, POINT_COUNT};
use super::tree::{Class, Look, Pattern, Repeat, Term, UNLIMITED};
use super::{Problem, TOO_LARGE, case, factor};
use indexmap::IndexMap;
use lateral_vm_shader::layout::*;

const MAX_LENGTH: usize = 1_000_000;
/// The parser and the later passes recurse for each group, and for each class in a class.
const MAX_DEPTH: u32 = 256;
/// No text is as long as this, so a greater count of turns means the same.
const MAX_COUNT: u32 = 1 << 30;

type Parsed<T> = Result<T, Problem>;

struct Parser<'a> {
    /// Code points with the `u` or `v` flag, and units without.
    text: &'a [u32],
    at: usize,
    flags: u32,
    depth: u32,
    is_backward: bool,
    /// How many groups have been opened.
    group_count: u32,
    names: IndexMap<String, u32>,
    has_backreferences: bool,
    /// The first reading of the pattern, if there has been one.
    earlier: Option<&'a Pattern>,
    /// Whether it has met an escape whose meaning depends on the groups that are yet to come.
    needs_all_groups: bool,
}

pub fn pattern(source: &[u16], flags: u32) -> Parsed<Pattern> {
    if source.len() > MAX_LENGTH {
        return Err(TOO_LARGE);
    }
    let text: Vec<u32> = match flags & REGEXP_BY_CODE_POINT {
        0 => source.iter().copied().map(u32::from).collect(),
        _ => char::decode_utf16(source.iter().copied())
            .map(|point| point.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
            .collect(),
    };
    match read(&text, flags, None)? {
        (pattern, false) => Ok(pattern),
        (earlier, true) => Ok(read(&text, flags, Some(&earlier))?.0),
    }
}

/// Also says whether the pattern must be read again, now that its groups are known.
fn read(text: &[u32], flags: u32, earlier: Option<&Pattern>) -> Parsed<(Pattern, bool)> {
    let mut parser = Parser {
        text,
        at: 0,
        flags,
        depth: 0,
        is_backward: false,
        group_count: 0,
        names: IndexMap::new(),
        has_backreferences: false,
        earlier,
        needs_all_groups: false,
    };
    let terms = parser.alternatives()?;
    if parser.at < text.len() {
        return Err("Unmatched ')'");
    }
    let pattern = Pattern {
        terms,
        group_count: parser.group_count,
        names: parser.names,
        has_backreferences: parser.has_backreferences,
    };
    Ok((pattern, parser.needs_all_groups))
}

impl Parser<'_> {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn is_unicode(&self) -> bool {
        self.has(REGEXP_BY_CODE_POINT)
    }

    /// Whether the `i` flag goes by Unicode's case folding.
    fn is_folded(&self) -> bool {
        self.is_unicode() && self.has(REGEXP_IGNORE_CASE)
    }

    /// A surrogate is no syntax, so any other character can stand for it.
    fn peek_at(&self, ahead: usize) -> Option<char> {
        let character = *self.text.get(self.at + ahead)?;
        Some(char::from_u32(character).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    /// The next character, which must be there.
    fn advance(&mut self) -> u32 {
        self.at += 1;
        self.text[self.at - 1]
    }

    fn sees(&self, syntax: &str) -> bool {
        let mut characters = syntax.chars().enumerate();
        characters.all(|(ahead, character)| self.peek_at(ahead) == Some(character))
    }

    fn take(&mut self, syntax: &str) -> bool {
        let is_there = self.sees(syntax);
        self.at += if is_there { syntax.len() } else { 0 };
        is_there
    }

    /// Takes nothing unless `read` succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    fn digit(&mut self, radix: u32) -> Option<u32> {
        let digit = self.peek()?.to_digit(radix)?;
        self.at += 1;
        Some(digit)
    }

    fn number(&mut self, radix: u32) -> Option<u32> {
        let mut value = self.digit(radix)?;
        while let Some(digit) = self.digit(radix) {
            value = value.saturating_mul(radix).saturating_add(digit);
        }
        Some(value)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(TOO_LARGE);
        }
        self.depth += 1;
        let inside = read(self)?;
        self.depth -= 1;
        Ok(inside)
    }

    /// Reads up to a `)` or the end.
    fn alternatives(&mut self) -> Parsed<Vec<Term>> {
        let mut alternatives = Vec::new();
        loop {
            let mut terms = Vec::new();
            while !matches!(self.peek(), None | Some('|' | ')')) {
                self.term(&mut terms)?;
            }
            alternatives.push(terms);
            if !self.take("|") {
                return Ok(factor::choice(alternatives, self.depth, self.is_backward));
            }
        }
    }

    fn term(&mut self, terms: &mut Vec<Term>) -> Parsed<()> {
        if let Some(assertion) = self.assertion() {
            terms.push(assertion);
            return Ok(());
        }
        let looks_ahead = self.sees("(?=") || self.sees("(?!");
        let looks_behind = self.sees("(?<=") || self.sees("(?<!");
        let body = self.atom()?;
        let Some((least, most)) = self.quantifier()? else {
            terms.extend(body);
            return Ok(());
        };
        if looks_behind || looks_ahead && self.is_unicode() {
            return Err("Invalid quantifier");
        }
        let is_lazy = self.take("?");
        terms.push(Term::Repeat(Repeat {
            body,
            least: least.min(MAX_COUNT),
            most: if most > MAX_COUNT { UNLIMITED } else { most },
            is_lazy,
        }));
        Ok(())
    }

    fn assertion(&mut self) -> Option<Term> {
        let (is_multiline, is_folded) = (self.has(REGEXP_MULTILINE), self.is_folded());
        let is_negated = self.sees(r"\B");
        if self.take("^") {
            Some(Term::Start { is_multiline })
        } else if self.take("$") {
            Some(Term::End { is_multiline })
        } else {
            (self.take(r"\b") || self.take(r"\B")).then_some(Term::WordBoundary {
                is_negated,
                is_folded,
            })
        }
    }

    fn quantifier(&mut self) -> Parsed<Option<(u32, u32)>> {
        let counts = match self.peek() {
            Some('*') => (0, UNLIMITED),
            Some('+') => (1, UNLIMITED),
            Some('?') => (0, 1),
            Some('{') => {
                return match self.attempt(Self::braced_counts) {
                    Some((least, most)) if least > most => {
                        Err("numbers out of order in {} quantifier")
                    }
                    None if self.is_unicode() => Err("Incomplete quantifier"),
                    counts => Ok(counts),
                };
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(counts))
    }

    fn braced_counts(&mut self) -> Option<(u32, u32)> {
        self.at += 1;
        let least = self.number(10)?;
        let most = match self.take(",") {
            true => self.number(10).unwrap_or(UNLIMITED),
            false => least,
        };
        self.take("}").then_some((least, most))
    }

    fn atom(&mut self) -> Parsed<Vec<Term>> {
        let class = match self.peek() {
            Some('(') => return self.nested(Self::group),
            Some('\\') => return self.atom_escape(),
            Some('[') => self.class()?,
            Some('*' | '+' | '?') => return Err("Nothing to repeat"),
            Some('{') if self.attempt(Self::braced_counts).is_some() => {
                return Err("Nothing to repeat");
            }
            Some('{' | '}' | ']') if self.is_unicode() => return Err("Lone quantifier brackets"),
            Some('.') => {
                self.at += 1;
                Class::from(match self.has(REGEXP_DOT_ALL) {
                    true => CharSet::all(),
                    false => CharSet::line_ends().complement(),
                })
            }
            _ => {
                let character = self.advance();
                return Ok(self.literal(character));
            }
        };
        Ok(self.class_terms(class))
    }

    fn group(&mut self) -> Parsed<Vec<Term>> {
        self.at += 1;
        for opening in ["?=", "?!", "?<=", "?<!"] {
            if self.take(opening) {
                let (is_behind, is_negated) = (opening.contains('<'), opening.contains('!'));
                let body = self.group_body(self.flags, is_behind)?;
                return Ok(vec![Term::Look(Look {
                    body,
                    is_behind,
                    is_negated,
                })]);
            }
        }
        let group = self.group_count + 1;
        if self.take("?<") {
            let name = self.group_name()?;
            if self.names.insert(name, group).is_some() {
                return Err("Duplicate capture group name");
            }
        } else if self.take("?") {
            let flags = self.modified_flags().ok_or("Invalid group")?;
            return self.group_body(flags, self.is_backward);
        }
        self.group_count = group;
        let body = self.group_body(self.flags, self.is_backward)?;
        Ok(vec![Term::Group(group, body)])
    }

    fn group_body(&mut self, flags: u32, is_backward: bool) -> Parsed<Vec<Term>> {
        let outside = (self.flags, self.is_backward);
        (self.flags, self.is_backward) = (flags, is_backward);
        let terms = self.alternatives()?;
        (self.flags, self.is_backward) = outside;
        self.take(")").then_some(terms).ok_or("Unterminated group")
    }

    /// Reads the rest of `(?:` or of a form such as `(?i-s:`.
    fn modified_flags(&mut self) -> Option<u32> {
        let (mut flags, mut named, mut removes) = (self.flags, 0, false);
        while !self.take(":") {
            if !removes && self.take("-") {
                removes = true;
                continue;
            }
            let flag = match self.peek()? {
                'i' => REGEXP_IGNORE_CASE,
                'm' => REGEXP_MULTILINE,
                's' => REGEXP_DOT_ALL,
                _ => return None,
            };
            if named & flag != 0 {
                return None;
            }
            self.at += 1;
            named |= flag;
            flags = if removes { flags & !flag } else { flags | flag };
        }
        (named != 0 || !removes).then_some(flags)
    }

    /// With the `i` flag, adds the characters that match the set's.
    fn in_any_case(&self, set: CharSet) -> CharSet {
        match self.has(REGEXP_IGNORE_CASE) {
            true => case::closure(&set, self.is_unicode()),
            false => set,
        }
    }

    fn literal(&self, character: u32) -> Vec<Term> {
        self.set_terms(self.in_any_case(CharSet::single(character)))
    }

    fn set_terms(&self, set: CharSet) -> Vec<Term> {
        let meets_pairs = set.overlaps(0xD800..0xE000) || set.overlaps(0x10000..POINT_COUNT);
        match set.as_single().and_then(char::from_u32) {
            Some(character) if meets_pairs => {
                let unit = |unit: &u16| Term::Unit(CharSet::single((*unit).into()));
                character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .map(unit)
                    .collect()
            }
            _ if meets_pairs && self.is_unicode() => vec![Term::Point(set)],
            _ => vec![Term::Unit(set)],
        }
    }

    /// A class tries its longest strings first.
    fn class_terms(&self, class: Class) -> Vec<Term> {
        let mut strings: Vec<Vec<u32>> = class.strings.into_iter().collect();
        strings.sort_by_key(|string| std::cmp::Reverse(string.len()));
        let spell = |string: &Vec<u32>| string.iter().flat_map(|&it| self.literal(it)).collect();
        let mut alternatives: Vec<Vec<Term>> = strings.iter().map(spell).collect();
        let longer = strings.iter().filter(|string| !string.is_empty()).count();
        alternatives.insert(longer, self.set_terms(class.set));
        factor::choice(alternatives, self.depth, self.is_backward)
    }
}
