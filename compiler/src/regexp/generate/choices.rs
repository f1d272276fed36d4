//! Alternatives.

use super::{CHARACTER, Generator, POSITION, Sequel, TEXT};
use crate::regexp::analysis::{Next, groups_in};
use crate::regexp::assembler::{Is, Label, Line};
use crate::regexp::tree::Term;
use lateral_vm_shader::bytecode::Register;
use lateral_vm_shader::opcodes::Op;

impl Generator {
    pub(super) fn choice(&mut self, all: &[&[Term]], sequel: Sequel, fail: Label) -> Label {
        let (position, taken) = (self.register(), self.register());
        let (first_free, matched) = (self.next_register, self.code.label());
        let has_rivals = self.rivalries(all, sequel);
        // Only one alternative is under way at a time, so they share their registers.
        let mut end_of_kept = first_free;
        let mut parts: Vec<(Vec<Line>, Label)> = Vec::new();
        // The next alternative starts at `untouched`, or at `undo` after this one has moved on.
        let mut ways_on = Vec::new();
        for (index, terms) in all.iter().enumerate() {
            let [undo, untouched] = match index + 1 == all.len() {
                true => [fail; 2],
                false => [self.code.label(), self.code.label()],
            };
            self.next_register = first_free;
            parts.push(self.aside(|it| {
                it.alternative(terms, sequel, has_rivals[index], [undo, untouched, fail])
            }));
            ways_on.push([undo, untouched]);
            end_of_kept = end_of_kept.max(self.next_register);
        }
        self.next_register = end_of_kept;

        // `taken` is 0 at first, and then says at which of these to go on.
        let mut retries = vec![fail];
        retries.extend(parts.iter().map(|part| part.1).filter(|&it| it != fail));
        let can_retry = retries.len() > 1 && !sequel.is_certain;
        let groups: Vec<Vec<u32>> = all.iter().map(|terms| groups_in(terms)).collect();
        self.code.set(position, POSITION);
        self.clear_groups(&groups.concat());
        let retry = match can_retry {
            true => self.retry_alternatives(taken, &retries),
            false => fail,
        };
        let mut retried = 1;
        for (index, (lines, own_retry)) in parts.into_iter().enumerate() {
            if index == 0 && self.is_guarded(all[0]) {
                self.code.emit(Op::GetUnit, CHARACTER, TEXT, POSITION);
            }
            self.code.lines.extend(lines);
            if can_retry {
                retried += i32::from(own_retry != fail);
                let number = if own_retry == fail { 1 } else { retried };
                self.code.set(taken, number);
            }
            self.code.jump(matched);
            let Some(following) = all.get(index + 1) else {
                break;
            };
            let [undo, untouched] = ways_on[index];
            self.code.bind(undo);
            self.code.set(POSITION, position);
            self.clear_groups(&groups[index]);
            if self.is_guarded(following) {
                self.code.emit(Op::GetUnit, CHARACTER, TEXT, POSITION);
            }
            self.code.bind(untouched);
        }
        self.code.bind(matched);
        retry
    }

    /// For each alternative, whether a later one could lead to a match from a place where it fits.
    fn rivalries(&self, all: &[&[Term]], sequel: Sequel) -> Vec<bool> {
        let (mut later, mut has_rivals) = (Next::NOTHING, vec![false; all.len()]);
        for (terms, has_rival) in all.iter().zip(&mut has_rivals).rev() {
            let lead = self.lead(terms);
            *has_rival = !lead.before(Next::ANYTHING).is_disjoint(later);
            later = later | lead.before(sequel.next);
        }
        has_rivals
    }

    /// Whether the alternative starts by testing a unit that the choice has read for it.
    fn is_guarded(&self, terms: &[Term]) -> bool {
        !self.is_backward && matches!(terms.first(), Some(Term::Unit(_)))
    }

    /// Returns where to go on if what follows the choice fails.
    fn alternative(
        &mut self,
        terms: &[Term],
        sequel: Sequel,
        has_rival: bool,
        [undo, untouched, fail]: [Label; 3],
    ) -> Label {
        let retry = match terms {
            [Term::Unit(set), rest @ ..] if self.is_guarded(terms) => {
                let fits = self.code.label();
                self.branch_on(set, false, fits, untouched);
                self.code.bind(fits);
                self.code.add(POSITION, POSITION, 1);
                self.sequence(rest, sequel, if has_rival { undo } else { fail })
            }
            _ => self.sequence(terms, sequel, undo),
        };
        if retry == undo && !has_rival {
            fail
        } else {
            retry
        }
    }

    /// Emits the top of the loop through which what follows gets back into the choice.
    fn retry_alternatives(&mut self, taken: Register, retries: &[Label]) -> Label {
        self.has_false_paths = true;
        self.code.set(taken, 0);
        let (retry, first_try) = (self.code.here(), self.code.label());
        self.code.jump_if(taken, Is::Equal, 0, first_try);
        self.dispatch(taken, 1, retries);
        self.code.bind(first_try);
        retry
    }

    /// Jumps to the target whose number is in the register, by halving.
    fn dispatch(&mut self, number: Register, first: i32, targets: &[Label]) {
        if let [only] = *targets {
            return self.code.jump(only);
        }
        let (lower, upper) = targets.split_at(targets.len() / 2);
        let (middle, in_upper) = (first + lower.len() as i32, self.code.label());
        self.code.jump_if(number, Is::AtLeast, middle, in_upper);
        self.dispatch(number, first, lower);
        self.code.bind(in_upper);
        self.dispatch(number, middle, upper);
    }
}
