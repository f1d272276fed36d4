//! Reads a valid pattern into steps for [`super::backtrack`].

use super::case::respell;
use super::characters::{Atom, compile_between, points_of};
use regress::{Flags, Match};
use std::ops::Range;
use std::rc::Rc;

/// The most characters in a string of a property such as `RGI_Emoji`.
const LONGEST_EMOJI: usize = 16;

#[derive(Clone, Copy)]
pub struct Quantifier {
    pub least: u32,
    pub most: u32,
    pub is_lazy: bool,
}

/// Group `n` keeps its ends in registers `2n - 2` and `2n - 1`. Distances count steps.
pub enum Step {
    /// Takes this many characters, if the atom accepts them.
    Take(Rc<Atom>, usize, Direction),
    /// Takes the text of a group again. An atom, which compares two code points, makes it ignore case.
    Recall(Group, Option<Rc<Atom>>, Direction),
    /// Holds where the text ends in this direction, or where the atom accepts the next character.
    Edge(Option<Rc<Atom>>, Direction),
    /// Holds if whether a word starts or ends here is as given.
    Boundary(Rc<Atom>, bool),
    /// Runs the steps that follow by themselves, and skips them if whether they match is as given.
    Look(usize, bool),
    Accept,
    /// Goes on, and after a failure comes back to jump this far.
    Fork(usize),
    Jump(usize),
    /// Puts the position in a register.
    Mark(usize),
    /// Ends a group whose other end is in the register.
    Capture {
        group: usize,
        mark: usize,
    },
    /// Unsets these registers.
    Forget(Range<usize>),
    /// Zeroes the register that counts a repeat's turns. The next one marks where a turn started.
    Count(usize),
    /// Takes a turn or jumps past the repeat, and may come back to do the other.
    Repeat(usize, Quantifier, usize),
    /// Ends a turn and jumps back.
    Again(usize, Quantifier, usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

pub enum Group {
    Numbered(usize),
    Named(String),
}

#[derive(Default)]
pub struct Reading {
    pub steps: Vec<Step>,
    pub register_count: usize,
    pub names: Vec<(String, usize)>,
    /// The pattern, as [`super::case`] respells it.
    pub respelled: Vec<u32>,
    /// `regress` 0.12 does not undo two things when it backtracks: the restart of an inner repeat's
    /// count, and the end of a group, which shows to a backreference inside that group.
    /// Nor can a backreference's cases be spelled out for it.
    pub misleads_library: bool,
}

struct Reader<'a> {
    rest: &'a [u32],
    /// What has yet to be copied to `respelled`.
    uncopied: &'a [u32],
    flags: Flags,
    direction: Direction,
    group_total: usize,
    has_names: bool,
    groups_seen: usize,
    open_groups: Vec<usize>,
    /// How many repeats so far have a choice inside them.
    branching_repeats: usize,
    reading: Reading,
}

/// `blank` is any match that has the pattern's groups.
pub fn read(pattern: &[u32], flags: Flags, blank: &Match) -> Reading {
    let group_total = blank.captures.len();
    let mut reader = Reader {
        rest: pattern,
        uncopied: pattern,
        flags,
        direction: Direction::Forward,
        group_total,
        has_names: blank.named_groups().next().is_some(),
        groups_seen: 0,
        open_groups: Vec::new(),
        branching_repeats: 0,
        reading: Reading::default(),
    };
    reader.registers(2 * group_total);
    reader.reading.steps = reader.alternatives();
    reader.reading.steps.push(Step::Accept);
    reader.reading.respelled.extend(reader.uncopied);
    reader.reading
}

/// Tries each choice in order.
fn choose(mut choices: Vec<Vec<Step>>) -> Vec<Step> {
    let last = choices.pop().unwrap_or_default();
    let total = last.len() + choices.iter().map(|steps| steps.len() + 2).sum::<usize>();
    let mut steps = Vec::with_capacity(total);
    for choice in choices {
        steps.push(Step::Fork(choice.len() + 2));
        steps.extend(choice);
        steps.push(Step::Jump(total - steps.len()));
    }
    steps.extend(last);
    steps
}

impl Reader<'_> {
    fn peek(&self) -> Option<char> {
        let point = self.rest.first()?;
        Some(char::from_u32(*point).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn next(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.rest = &self.rest[1..];
        Some(character)
    }

    fn take(&mut self, text: &str) -> bool {
        let is_there = points_of(text).eq(self.rest.iter().copied().take(text.len()));
        if is_there {
            self.rest = &self.rest[text.len()..];
        }
        is_there
    }

    fn take_through(&mut self, last: char) -> String {
        std::iter::from_fn(|| self.next().filter(|&next| next != last)).collect()
    }

    /// Takes the digits if there are enough.
    fn number(&mut self, radix: u32, digits: Range<usize>) -> Option<u32> {
        let values = (self.rest.iter().take(digits.end - 1))
            .map_while(|&point| char::from_u32(point)?.to_digit(radix));
        let count = values.clone().count();
        self.rest = digits.contains(&count).then(|| &self.rest[count..])?;
        Some(values.fold(0, |sum: u32, digit| {
            sum.saturating_mul(radix).saturating_add(digit)
        }))
    }

    fn decimal(&mut self) -> Option<u32> {
        self.number(10, 1..usize::MAX)
    }

    /// Leaves the text as it was if `read` finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.rest;
        read(self).or_else(|| {
            self.rest = start;
            None
        })
    }

    fn registers(&mut self, count: usize) -> usize {
        self.reading.register_count += count;
        self.reading.register_count - count
    }

    fn atom_of(&self, pattern: &str) -> Rc<Atom> {
        Rc::new(Atom::new(points_of(pattern).collect(), self.flags))
    }

    /// Reads through the next `)`, or to the end.
    fn alternatives(&mut self) -> Vec<Step> {
        let mut choices = Vec::new();
        loop {
            let mut terms = Vec::new();
            while !matches!(self.peek(), None | Some('|' | ')')) {
                terms.push(self.term());
            }
            if self.direction == Direction::Backward {
                terms.reverse();
            }
            choices.push(terms.into_iter().flatten().collect());
            if self.next() != Some('|') {
                return choose(choices);
            }
        }
    }

    fn term(&mut self) -> Vec<Step> {
        let (groups_before, repeats_before) = (self.groups_seen, self.branching_repeats);
        let body = self.operand();
        let Some(quantifier) = self.attempt(Self::quantifier) else {
            return body;
        };
        self.reading.misleads_library |=
            quantifier.most > 1 && self.branching_repeats > repeats_before;
        let is_choice = |step: &Step| matches!(step, Step::Fork(_) | Step::Repeat(..));
        self.branching_repeats += usize::from(body.iter().any(is_choice));

        let count = self.registers(2);
        let turn_length = body.len() + 3;
        let mut steps = vec![
            Step::Count(count),
            Step::Repeat(count, quantifier, turn_length + 1),
            Step::Mark(count + 1),
            Step::Forget(2 * groups_before..2 * self.groups_seen),
        ];
        steps.extend(body);
        steps.push(Step::Again(count, quantifier, turn_length));
        steps
    }

    fn quantifier(&mut self) -> Option<Quantifier> {
        let (least, most) = match self.next()? {
            '*' => (0, u32::MAX),
            '+' => (1, u32::MAX),
            '?' => (0, 1),
            '{' => {
                let least = self.decimal()?;
                let most = self.take(",").then(|| self.decimal().unwrap_or(u32::MAX));
                self.take("}").then_some((least, most.unwrap_or(least)))?
            }
            _ => return None,
        };
        Some(Quantifier {
            least,
            most,
            is_lazy: self.take("?"),
        })
    }

    fn operand(&mut self) -> Vec<Step> {
        if self.take("(") {
            let outer = (self.flags, self.direction);
            let steps = self.group();
            (self.flags, self.direction) = outer;
            return steps;
        }
        for (mark, side) in [("^", Direction::Backward), ("$", Direction::Forward)] {
            if self.take(mark) {
                let line_end = || self.atom_of("[\n\r\u{2028}\u{2029}]");
                return vec![Step::Edge(self.flags.multiline.then(line_end), side)];
            }
        }
        for (mark, wanted) in [(r"\b", true), (r"\B", false)] {
            if self.take(mark) {
                return vec![Step::Boundary(self.atom_of(r"\w"), wanted)];
            }
        }
        match self.attempt(Self::backreference) {
            Some(group) => {
                self.reading.misleads_library |= self.flags.icase && !self.flags.unicode;
                let twins = self.flags.icase.then(|| self.atom_of(r"([^]) \1"));
                vec![Step::Recall(group, twins, self.direction)]
            }
            None => self.characters(),
        }
    }

    fn group(&mut self) -> Vec<Step> {
        for (mark, wanted, direction) in [
            ("?=", true, Direction::Forward),
            ("?!", false, Direction::Forward),
            ("?<=", true, Direction::Backward),
            ("?<!", false, Direction::Backward),
        ] {
            if self.take(mark) {
                self.direction = direction;
                let mut steps = self.alternatives();
                steps.push(Step::Accept);
                steps.insert(0, Step::Look(steps.len() + 1, wanted));
                return steps;
            }
        }
        let group = self.groups_seen + 1;
        if self.take("?<") {
            let name = self.name();
            self.reading.names.push((name, group));
        } else if self.take("?") {
            let modifiers = self.take_through(':');
            let (on, off) = modifiers.split_once('-').unwrap_or((&modifiers, ""));
            let modified = |flag, letter| on.contains(letter) || flag && !off.contains(letter);
            self.flags.icase = modified(self.flags.icase, 'i');
            self.flags.multiline = modified(self.flags.multiline, 'm');
            self.flags.dot_all = modified(self.flags.dot_all, 's');
            return self.alternatives();
        }
        self.groups_seen = group;
        self.open_groups.push(group);
        let mark = self.registers(1);
        let mut steps = vec![Step::Mark(mark)];
        steps.extend(self.alternatives());
        steps.push(Step::Capture { group, mark });
        self.open_groups.pop();
        steps
    }

    /// A group's name without its escapes.
    fn name(&mut self) -> String {
        let start = self.rest;
        self.take_through('>');
        let written = &start[..start.len() - self.rest.len()];
        let regex = compile_between("(?<", written, ")", self.flags).ok();
        let found = regex.and_then(|regex| regex.find(""));
        let name = found.and_then(|found| Some(found.named_groups().next()?.0.to_owned()));
        name.unwrap_or_default()
    }

    fn backreference(&mut self) -> Option<Group> {
        if self.has_names && self.take(r"\k<") {
            let name = self.name();
            let mut names = self.reading.names.iter();
            self.reading.misleads_library |=
                names.any(|(known, group)| *known == name && self.open_groups.contains(group));
            return Some(Group::Named(name));
        }
        if self.take(r"\0") || !self.take(r"\") {
            return None;
        }
        let group = self.decimal()? as usize;
        self.reading.misleads_library |= self.open_groups.contains(&group);
        (group <= self.group_total).then_some(Group::Numbered(group))
    }

    /// A letter, an escape or a class.
    fn characters(&mut self) -> Vec<Step> {
        let start = self.rest;
        match self.next() {
            Some('[') => self.skip_class(),
            Some('\\') => _ = self.attempt(Self::skip_escape),
            _ => {}
        }
        let mut pattern = start[..start.len() - self.rest.len()].to_vec();
        if pattern == [u32::from('\\')] {
            pattern.push('\\'.into());
        }
        if let Some(class) = respell(&pattern, self.flags) {
            let before = &self.uncopied[..self.uncopied.len() - start.len()];
            self.reading.respelled.extend(before.iter().chain(&class));
            (self.uncopied, pattern) = (self.rest, class);
        }
        let written: String = pattern.iter().copied().filter_map(char::from_u32).collect();
        let has_strings =
            self.flags.unicode_sets && [r"\q", "Emoji"].iter().any(|mark| written.contains(mark));
        let lengths = match has_strings {
            true => 0..=pattern.len().max(LONGEST_EMOJI),
            false => 1..=1,
        };
        let atom = Rc::new(Atom::new(pattern, self.flags));
        let take = |length| vec![Step::Take(atom.clone(), length, self.direction)];
        choose(lengths.rev().map(take).collect())
    }

    fn skip_class(&mut self) {
        let mut depth = 1;
        while depth > 0 {
            match self.next() {
                Some('\\') => _ = self.next(),
                Some('[') if self.flags.unicode_sets => depth += 1,
                Some(']') | None => depth -= 1,
                _ => {}
            }
        }
    }

    /// `None` if the backslash stands for itself.
    fn skip_escape(&mut self) -> Option<()> {
        match self.next()? {
            'c' => _ = self.next().filter(char::is_ascii_alphabetic)?,
            'x' => _ = self.number(16, 2..3),
            '0'..='3' => _ = self.number(8, 0..3),
            '4'..='7' => _ = self.number(8, 0..2),
            'p' | 'P' | 'u' if self.flags.unicode && self.take("{") => _ = self.take_through('}'),
            'u' => _ = self.number(16, 4..5),
            _ => {}
        }
        Some(())
    }
}
