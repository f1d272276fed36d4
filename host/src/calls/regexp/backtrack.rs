//! Matches the patterns that `regress` gets wrong. Its stack is a list, so a text of any length will do.

use super::case::canonical;
use super::characters::{Atom, compile_between, splits_pair};
use super::steps::{self, Direction, Group, Reading, Step};
use regress::{Flags, Match};
use std::ops::Range;

const UNSET: u32 = u32::MAX;

pub struct Backtracker {
    pub reading: Reading,
    by_code_point: bool,
    /// A match with the pattern's groups, to be filled in.
    blank: Match,
}

impl Backtracker {
    /// `None` if the pattern, which must be valid, has no groups and heeds case.
    pub fn new(pattern: &[u32], flags: Flags) -> Option<Self> {
        if !flags.icase && !pattern.contains(&'('.into()) {
            return None;
        }
        let blank = compile_between("|", pattern, "", flags).ok()?.find("")?;
        Some(Self {
            reading: steps::read(pattern, flags, &blank),
            by_code_point: flags.unicode,
            blank,
        })
    }

    /// The first match that starts at one of these positions.
    pub fn find(&self, text: &[u16], starts: Range<usize>) -> Option<Match> {
        let mut search = Search {
            pattern: self,
            text,
            registers: vec![UNSET; self.reading.register_count],
            trail: Vec::new(),
        };
        let range = starts
            .filter(|&start| !(self.by_code_point && splits_pair(text, start)))
            .find_map(|start| Some(start..search.run(0, start)?))?;
        let mut found = self.blank.clone();
        found.range = range;
        for (group, capture) in (1..).zip(&mut found.captures) {
            *capture = search.span(group);
        }
        Some(found)
    }
}

/// What a failure goes back over.
enum Trace {
    Choice { step: u32, at: u32 },
    Change { register: u32, old: u32 },
}

struct Search<'a> {
    pattern: &'a Backtracker,
    text: &'a [u16],
    registers: Vec<u32>,
    trail: Vec<Trace>,
}

impl Search<'_> {
    /// Where the match from this step on ends. A failure leaves the registers as they were.
    fn run(&mut self, mut step: usize, mut at: usize) -> Option<usize> {
        let floor = self.trail.len();
        while !matches!(self.pattern.reading.steps[step], Step::Accept) {
            (step, at) = self.perform(step, at).or_else(|| self.retreat(floor))?;
        }
        // Nothing comes back into a finished lookaround, but its captures may have to be undone.
        let traces = self.trail.split_off(floor).into_iter();
        (self.trail).extend(traces.filter(|trace| matches!(trace, Trace::Change { .. })));
        Some(at)
    }

    /// Undoes everything since the latest choice, and returns its other way.
    fn retreat(&mut self, floor: usize) -> Option<(usize, usize)> {
        while self.trail.len() > floor {
            match self.trail.pop()? {
                Trace::Choice { step, at } => return Some((step as usize, at as usize)),
                Trace::Change { register, old } => self.registers[register as usize] = old,
            }
        }
        None
    }

    /// Gives the next step and position.
    fn perform(&mut self, step: usize, mut at: usize) -> Option<(usize, usize)> {
        let mut next = step + 1;
        let require = |holds: bool| holds.then_some(());
        match self.pattern.reading.steps[step] {
            Step::Take(ref atom, count, direction) => at = self.take(atom, count, direction, at)?,
            Step::Recall(ref group, ref twins, direction) => {
                at = self.recall(group, twins.as_deref(), direction, at)?;
            }
            Step::Edge(ref line_end, side) => {
                let is_line_end = |atom| self.take(atom, 1, side, at).is_some();
                let is_end = self.neighbour(at, side).is_none();
                require(is_end || line_end.as_deref().is_some_and(is_line_end))?;
            }
            Step::Boundary(ref word, wanted) => {
                let is_word = |side| self.take(word, 1, side, at).is_some();
                let is_boundary = is_word(Direction::Backward) != is_word(Direction::Forward);
                require(is_boundary == wanted)?;
            }
            Step::Look(distance, wanted) => {
                require(self.run(next, at).is_some() == wanted)?;
                next = step + distance;
            }
            Step::Accept => next = step,
            Step::Fork(distance) => self.offer(step + distance, at),
            Step::Jump(distance) => next = step + distance,
            Step::Mark(register) => self.set(register, at as u32),
            Step::Capture { group, mark } => {
                let (mark, at) = (self.registers[mark], at as u32);
                self.set(2 * group - 2, mark.min(at));
                self.set(2 * group - 1, mark.max(at));
            }
            Step::Forget(ref registers) => {
                for register in registers.clone() {
                    self.set(register, UNSET);
                }
            }
            Step::Count(count) => self.set(count, 0),
            Step::Repeat(count, quantifier, distance) => {
                let (turns, mut other) = (self.registers[count], step + distance);
                if turns == quantifier.most {
                    next = other;
                } else if turns >= quantifier.least {
                    if quantifier.is_lazy {
                        std::mem::swap(&mut next, &mut other);
                    }
                    self.offer(other, at);
                }
            }
            Step::Again(count, quantifier, distance) => {
                let turns = self.registers[count];
                let is_optional = turns >= quantifier.least;
                require(!is_optional || self.registers[count + 1] != at as u32)?;
                if !is_optional || quantifier.most != u32::MAX {
                    self.set(count, turns + 1);
                }
                next = step - distance;
            }
        }
        Some((next, at))
    }

    fn offer(&mut self, step: usize, at: usize) {
        let (step, at) = (step as u32, at as u32);
        self.trail.push(Trace::Choice { step, at });
    }

    fn set(&mut self, register: usize, value: u32) {
        let old = std::mem::replace(&mut self.registers[register], value);
        if old != value {
            let register = register as u32;
            self.trail.push(Trace::Change { register, old });
        }
    }

    fn span(&self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.registers[2 * group - 2], self.registers[2 * group - 1]);
        (start != UNSET).then_some(start as usize..end as usize)
    }

    /// The position one character away.
    fn neighbour(&self, at: usize, direction: Direction) -> Option<usize> {
        let step = |at: usize| match direction {
            Direction::Forward => (at < self.text.len()).then_some(at + 1),
            Direction::Backward => at.checked_sub(1),
        };
        let next = step(at)?;
        match self.pattern.by_code_point && splits_pair(self.text, next) {
            true => step(next),
            false => Some(next),
        }
    }

    fn between(&self, one: usize, other: usize) -> &[u16] {
        &self.text[one.min(other)..one.max(other)]
    }

    fn take(&self, atom: &Atom, count: usize, direction: Direction, at: usize) -> Option<usize> {
        let end = (0..count).try_fold(at, |at, _| self.neighbour(at, direction))?;
        atom.accepts(self.between(at, end)).then_some(end)
    }

    fn recall(
        &self,
        group: &Group,
        twins: Option<&Atom>,
        direction: Direction,
        mut at: usize,
    ) -> Option<usize> {
        let span = match group {
            Group::Numbered(number) => self.span(*number),
            Group::Named(name) => (self.pattern.reading.names.iter())
                .filter(|(known, _)| known == name)
                .find_map(|&(_, number)| self.span(number)),
        };
        let Range { start, end } = span.unwrap_or_default();
        let (mut from, goal) = match direction {
            Direction::Forward => (start, end),
            Direction::Backward => (end, start),
        };
        while from != goal {
            let (from_next, next) = (
                self.neighbour(from, direction)?,
                self.neighbour(at, direction)?,
            );
            let (old, new) = (self.between(from, from_next), self.between(at, next));
            let differ_in_case = |twins: &Atom| match self.pattern.by_code_point {
                true => twins.accepts(&[old, &[b' '.into()], new].concat()),
                false => canonical(old[0]) == canonical(new[0]),
            };
            if old != new && !twins.is_some_and(differ_in_case) {
                return None;
            }
            (from, at) = (from_next, next);
        }
        Some(at)
    }
}
