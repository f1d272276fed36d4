//! A comparison with a token. Its fold code calls `foldSelect` for the compared variable, and then
//! for each variable that follows it.

use super::Builder;
use super::folds::UNKNOWN_FOLD;
use crate::specialise::graph::Val;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::FRAME_ARGUMENTS;
use lateral_vm_shader::opcodes::Op;

/// It must all run from one checkpoint.
const MAX_FOLD_CODE: u32 = 60;
/// The interpreter numbers an iteration's selections from 1, and stays below this.
const FIRST_NUMBER: u32 = 0x8000;

impl Builder<'_> {
    /// The token is operand `which`, and the fold code starts at `start`.
    pub(super) fn select(&mut self, which: usize, candidate: Val, start: u32) -> Option<()> {
        let code = self.frame().code;
        let otherwise = code.jump_target(self.frame().at)?;
        let op_at = |at: u32| code.instruction(at).op;
        let is_straight = |&at: &u32| matches!(op_at(at), Op::Move | Op::GetCell | Op::Call);
        let end = start + (start..otherwise).take_while(is_straight).count() as u32;
        let has_followers = (start..end).filter(|&at| op_at(at) == Op::Call).count() > 1;
        // Followers find their selection by a number that no other in the iteration may have.
        let runs_once = self.runs_once();
        let is_whole = end == otherwise || matches!(op_at(end), Op::Jump | Op::Return);
        if !is_whole || end - start > MAX_FOLD_CODE || (has_followers && !runs_once) {
            return self.refuse(UNKNOWN_FOLD);
        }
        let (token, offered) = (self.operand(which), self.operand(1 - which));
        let is_int = self.has_been_int(candidate, 1 - which);
        let number = (FIRST_NUMBER + self.size as u32) << FOLD_NUMBER_SHIFT;
        let mut records = Vec::new();
        self.state.age = 0;
        for at in start..end {
            if op_at(at) != Op::Call {
                self.step(at)?;
                continue;
            }
            self.move_to(at);
            let [relation, _, _, taken, kept] = self.listed(FRAME_ARGUMENTS)[..] else {
                return self.refuse(UNKNOWN_FOLD);
            };
            let is_swapped = records.is_empty() && (taken, kept) == (token, offered);
            let target = if is_swapped { taken } else { kept };
            let Some(register) = self
                .fold_of(target)
                .filter(|_| !records.is_empty() || is_swapped || (taken, kept) == (offered, token))
            else {
                return self.refuse(UNKNOWN_FOLD);
            };
            if records.is_empty() {
                // The relation is from the candidate to the variable, and says when that is taken.
                let relation = self.int_of(relation)?
                    ^ if which == 0 { 2 } else { 0 }
                    ^ if is_swapped { 3 } else { 0 };
                if is_int && !has_followers && self.accumulator_for(register).is_some() {
                    self.fold_in(
                        target,
                        if relation < 2 { FOLD_MIN } else { FOLD_MAX },
                        candidate,
                        true,
                    )?;
                    self.give(target);
                    continue;
                }
                if is_swapped {
                    let is_ordered = self.is_equal(candidate, candidate);
                    self.guard(is_ordered)?;
                }
                records.push(self.register_record(
                    register,
                    (FOLD_SELECT + relation) | number,
                    candidate,
                ));
            } else {
                self.refuse_token(taken)?;
                records.push(self.register_record(register, FOLD_FOLLOW | number, taken));
            }
            self.retire(target);
            self.give(target);
        }
        if !records.is_empty() {
            self.record(&records);
        }
        self.go_to(end);
        None
    }
}
