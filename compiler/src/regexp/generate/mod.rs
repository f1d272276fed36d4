//! Emits a pattern's code.
//!
//! The code of a term falls through when it matches, and jumps to the `fail` that it was given when
//! it does not. Emitting it returns the label at which it tries its next way to match, which is the
//! `fail` of what follows. A term that has no other way returns its own `fail`. A term keeps what it
//! needs for that in registers, and must take `POSITION` to have been lost.

mod assertions;
mod characters;
mod choices;
mod repeats;
mod runs;
mod search;

use super::analysis::{Lead, Next, never_fails};
use super::assembler::{Assembler, Label, Line, target_of, tidy};
use super::nesting::without_side_entries;
use super::tree::{Pattern, Term};
use super::{Problem, TOO_LARGE};
use indexmap::IndexSet;
use lateral_vm_shader::bytecode::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;
use rustc_hash::FxBuildHasher;

const fn local(number: u32) -> Register {
    Register((FRAME_ARGUMENTS + number) as u16)
}

const TEXT: Register = local(0);
/// Where the match that is being tried starts.
const START: Register = local(1);
const WANTS_GROUPS: Register = local(2);
const PARAMETER_COUNT: u16 = 3;
const LENGTH: Register = local(3);
const POSITION: Register = local(4);
// These four hold nothing from one term to the next.
const CHARACTER: Register = local(5);
const SCRATCH: Register = local(6);
const CURSOR: Register = local(7);
const COUNT: Register = local(8);
/// The first of the five registers that `CopyWords` reads when the stack grows.
const COPYING: Register = local(9);
/// The block in which repeats save their turns, and its last word that is in use.
const STACK: Register = local(14);
// From here on, registers only ever hold ints.
const STACK_TOP: Register = local(15);
const DETOUR: Register = local(16);
/// The start and the end of each group follow. A group that has not matched starts at -1.
const FIRST_GROUP: Register = local(17);

/// What is known of all that must match after a term.
#[derive(Clone, Copy)]
struct Sequel {
    /// It fails at any other place.
    next: Next,
    /// Whether it never fails, so that nothing backtracks into the term.
    is_certain: bool,
}

impl Sequel {
    const NOTHING: Self = Self {
        next: Next::ANYTHING,
        is_certain: true,
    };
}

struct Generator {
    code: Assembler,
    texts: IndexSet<Vec<u16>, FxBuildHasher>,
    is_unicode: bool,
    /// Inside a lookbehind, terms match from right to left.
    is_backward: bool,
    next_register: u32,
    frame_size: u32,
    /// Whether each group's code has been emitted. Until then a reference to it is empty.
    is_closed: Vec<bool>,
    /// How many repeats use the stack.
    stack_users: u32,
    /// Whether the code has paths that never run, and that read registers before they are set.
    has_false_paths: bool,
}

pub fn unit(pattern: &Pattern, flags: u32) -> Result<Unit, Problem> {
    let first_free = u32::from(FIRST_GROUP.0) + 2 * pattern.group_count;
    let mut generator = Generator {
        code: Assembler::default(),
        texts: IndexSet::from_iter([Vec::new()]),
        is_unicode: flags & REGEXP_BY_CODE_POINT != 0,
        is_backward: false,
        next_register: first_free,
        frame_size: first_free,
        is_closed: vec![false; pattern.group_count as usize + 1],
        stack_users: 0,
        has_false_paths: false,
    };
    generator.search(pattern, flags & REGEXP_STICKY != 0);
    generator.finish(pattern.group_count)
}

fn group_start(group: u32) -> Register {
    Register((u32::from(FIRST_GROUP.0) + 2 * group - 2) as u16)
}

fn group_end(group: u32) -> Register {
    Register(group_start(group).0.wrapping_add(1))
}

impl Generator {
    fn finish(mut self, group_count: u32) -> Result<Unit, Problem> {
        let frame_size = u16::try_from(self.frame_size).map_err(|_| TOO_LARGE)?;
        let mut body = std::mem::take(&mut self.code).resolve();
        tidy(&mut body);
        if let Some(nested) = without_side_entries(&body, DETOUR) {
            (body, self.has_false_paths) = (nested, true);
        }
        for (at, instruction) in body.iter_mut().enumerate() {
            if target_of(instruction).is_some() {
                instruction.a -= at as i32;
            }
        }
        let mut code = self.prologue(group_count);
        code.extend(body);
        if code.len() > Instruction::MAX_PER_FUNCTION {
            return Err(TOO_LARGE);
        }
        let function = Function {
            name: TextId(0),
            length: 0,
            parameter_count: PARAMETER_COUNT,
            frame_size,
            flags: FUNCTION_IS_BUILTIN | FUNCTION_IS_STRICT,
            instance_slots: 0,
            code,
            handlers: Vec::new(),
            positions: Vec::new(),
            labels: Vec::new(),
            source: 0..0,
        };
        Ok(Unit {
            texts: self.texts.into_iter().collect(),
            functions: vec![function],
            ..Unit::default()
        })
    }

    /// Gives an int to each register that might be read first, so that it never holds anything else.
    fn prologue(&self, group_count: u32) -> Vec<Instruction> {
        let mut code = Assembler::default();
        for parameter in [TEXT, START, WANTS_GROUPS] {
            code.set(parameter, Value::UNDEFINED);
        }
        if self.has_false_paths || self.stack_users > 0 {
            let kept = (STACK_TOP.0..self.frame_size as u16).map(Register);
            for register in [POSITION, CHARACTER].into_iter().chain(kept) {
                code.set(register, 0);
            }
        } else {
            (1..=group_count).for_each(|group| code.set(group_end(group), 0));
        }
        if self.stack_users > 0 {
            code.emit(Op::Allocate, STACK, KIND_BLOCK as i32, STACK_TOP);
        }
        code.resolve()
    }

    /// Numbers past the limit wrap, and the pattern is then refused for its frame size.
    fn register(&mut self) -> Register {
        self.next_register += 1;
        self.frame_size = self.frame_size.max(self.next_register);
        Register((self.next_register - 1) as u16)
    }

    fn text(&mut self, units: Vec<u16>) -> Operand {
        let id = TextId(self.texts.insert_full(units).0 as u32);
        Operand::Constant(Constant::Text(id))
    }

    /// Keeps what `emit` emits aside, for a term whose opening code depends on its inside.
    fn aside<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> (Vec<Line>, T) {
        let before = std::mem::take(&mut self.code.lines);
        let result = emit(self);
        (std::mem::replace(&mut self.code.lines, before), result)
    }

    /// What a step adds to the position.
    fn direction(&self) -> i32 {
        if self.is_backward { -1 } else { 1 }
    }

    fn lead(&self, terms: &[Term]) -> Lead {
        match self.is_backward {
            true => Lead::UNKNOWN,
            false => Lead::of(terms),
        }
    }

    /// Backtracking restores no groups. Instead a term clears those in it that it may skip.
    fn clear_groups(&mut self, groups: &[u32]) {
        for &group in groups {
            self.code.set(group_start(group), -1);
        }
    }

    fn sequence(&mut self, terms: &[Term], sequel: Sequel, fail: Label) -> Label {
        let mut ordered: Vec<(&Term, Sequel)> = terms.iter().map(|term| (term, sequel)).collect();
        if self.is_backward {
            ordered.reverse();
        }
        for at in (1..ordered.len()).rev() {
            let (term, after) = ordered[at];
            ordered[at - 1].1 = Sequel {
                next: self.lead(std::slice::from_ref(term)).before(after.next),
                is_certain: after.is_certain && never_fails(term),
            };
        }
        let mut retry = fail;
        for terms in ordered.chunk_by(|a, b| a.0.as_unit().and(b.0.as_unit()).is_some()) {
            let (term, after) = terms[0];
            if terms.len() > 1 {
                let units = terms.iter().filter_map(|(term, _)| term.as_unit());
                self.word(&units.collect::<Vec<_>>(), retry);
                continue;
            }
            let first_free = self.next_register;
            let own_retry = self.term(term, after, retry);
            if own_retry == retry || after.is_certain {
                self.next_register = first_free;
            } else {
                retry = own_retry;
            }
        }
        if sequel.is_certain { fail } else { retry }
    }

    fn term(&mut self, term: &Term, sequel: Sequel, fail: Label) -> Label {
        match *term {
            Term::Unit(ref set) => self.character(set, false, fail),
            Term::Point(ref set) => self.character(set, true, fail),
            Term::Choice(ref alternatives) => {
                let alternatives: Vec<&[Term]> = alternatives.iter().map(Vec::as_slice).collect();
                return self.choice(&alternatives, sequel, fail);
            }
            Term::Group(group, ref body) => return self.group(group, body, sequel, fail),
            Term::Repeat(ref repeat) => return self.repeat(repeat, sequel, fail),
            Term::Look(ref look) => self.look(look, fail),
            Term::Backreference {
                group,
                ignores_case,
            } => self.backreference(group, ignores_case, fail),
            Term::Start { is_multiline } => self.line_start(is_multiline, fail),
            Term::End { is_multiline } => self.line_end(is_multiline, fail),
            Term::WordBoundary {
                is_negated,
                is_folded,
            } => self.word_boundary(is_negated, is_folded, fail),
        }
        fail
    }

    /// Where a group opens and closes, in the order of matching.
    fn group_edges(&self, group: u32) -> (Register, Register) {
        match self.is_backward {
            true => (group_end(group), group_start(group)),
            false => (group_start(group), group_end(group)),
        }
    }

    fn group(&mut self, group: u32, body: &[Term], sequel: Sequel, fail: Label) -> Label {
        let (opening, closing) = self.group_edges(group);
        self.code.set(opening, POSITION);
        let retry = self.sequence(body, sequel, fail);
        self.code.set(closing, POSITION);
        self.is_closed[group as usize] = true;
        retry
    }
}
