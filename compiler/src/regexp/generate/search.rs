//! The outside of a matcher: finding where to try the pattern, and giving the result.

use super::{
    CHARACTER, COUNT, Generator, LENGTH, POSITION, START, Sequel, TEXT, WANTS_GROUPS, group_end,
    group_start,
};
use crate::regexp::analysis::{Lead, Next, is_anchored, widths};
use crate::regexp::assembler::{Input, Is, NONE, instruction};
use crate::regexp::set::CharSet;
use crate::regexp::tree::{Pattern, Term, UNLIMITED};
use lateral_vm_shader::bytecode::{Constant, Operand};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;

/// The set of the run with no limit that the terms start with, if they do.
fn leading_run(terms: &[Term]) -> Option<&CharSet> {
    match terms.first()? {
        Term::Group(_, body) => leading_run(body),
        Term::Repeat(repeat) if repeat.most == UNLIMITED => match &repeat.body[..] {
            [Term::Unit(set)] => Some(set),
            _ => None,
        },
        _ => None,
    }
}

impl Generator {
    pub(super) fn search(&mut self, pattern: &Pattern, is_sticky: bool) {
        let (terms, is_multiline) = (&pattern.terms[..], false);
        let (shortest, longest) = widths(terms);
        let tries_once =
            is_sticky || is_anchored(terms, <[_]>::first, &Term::Start { is_multiline });
        let ends_text = is_anchored(terms, <[_]>::last, &Term::End { is_multiline });
        let [no_match, mismatch, step, found] = [(); 4].map(|()| self.code.label());
        let last_start = self.register();

        self.code.emit(Op::BitOr, START, START, 0);
        self.code.emit(Op::CellLength, LENGTH, TEXT, NONE);
        if !tries_once && ends_text && longest < MAX_STRING_LENGTH {
            let near_end = self.code.label();
            self.code.add(COUNT, LENGTH, -(longest as i32));
            self.code.jump_if(START, Is::AtLeast, COUNT, near_end);
            self.code.set(START, COUNT);
            self.code.bind(near_end);
        }
        self.leave_split_pair(-1);
        let shortest = shortest.min(MAX_STRING_LENGTH + 1) as i32;
        self.code.add(last_start, LENGTH, -shortest);
        self.code.jump_if(START, Is::Greater, last_start, no_match);

        let attempt = self.code.here();
        let tests_first = tries_once || matches!(terms.first(), Some(Term::Unit(_)));
        if !tests_first && let Some(starters) = Lead::of(terms).before(Next::ANYTHING).units() {
            let may_start = self.code.label();
            self.code.emit(Op::GetUnit, CHARACTER, TEXT, START);
            self.branch_on(&starters, false, may_start, step);
            self.code.bind(may_start);
        }
        self.code.set(POSITION, START);
        self.sequence(terms, Sequel::NOTHING, mismatch);
        self.code.jump(found);

        self.code.bind(mismatch);
        if !tries_once {
            // From a later place in the same run, the rest would be tried where it has just failed.
            if let Some(set) = leading_run(terms).filter(|_| !pattern.has_backreferences) {
                self.skip_units(set, START);
            }
            self.code.bind(step);
            self.code.add(START, START, 1);
            self.leave_split_pair(1);
            self.code.jump_if(START, Is::AtMost, last_start, attempt);
        }
        self.code.bind(no_match);
        self.code.give(Value::NULL);
        self.code.bind(found);
        self.give_match(pattern);
    }

    /// By code points, no match starts between the halves of a pair.
    fn leave_split_pair(&mut self, step: i32) {
        if self.is_unicode {
            let whole = self.code.label();
            self.require_split_pair(START, whole);
            self.code.add(START, START, step);
            self.code.bind(whole);
        }
    }

    fn give_match(&mut self, pattern: &Pattern) {
        let describe = self.code.label();
        let test = instruction(Op::JumpIfTruthy, describe.0 as i32, WANTS_GROUPS, NONE);
        self.code.push(test);
        self.code.give(POSITION);
        self.code.bind(describe);

        let group_count = pattern.group_count as i32 + 1;
        let mut words = vec![group_count.operand(), START.operand(), POSITION.operand()];
        for group in 1..=pattern.group_count {
            words.extend([group_start(group).operand(), group_end(group).operand()]);
        }
        for (name, &group) in &pattern.names {
            let name = self.text(name.encode_utf16().collect());
            words.extend([name, (group as i32).operand()]);
        }
        // Registers that have held ints are not reused for pointers.
        let (block, constant) = (WANTS_GROUPS, TEXT);
        self.code.set(COUNT, words.len() as i32);
        self.code
            .emit(Op::Allocate, block, KIND_BLOCK as i32, COUNT);
        for (at, word) in (MATCH_GROUP_COUNT as i32..).zip(words) {
            let source = match word {
                Operand::Register(register) => register,
                Operand::Constant(Constant::Text(_)) => constant,
                _ => COUNT,
            };
            if source.operand() != word {
                self.code.set(source, word);
            }
            self.code.emit(Op::Poke, source, block, at);
        }
        self.code.give(block);
    }
}
