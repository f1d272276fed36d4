//! Operators whose operand is a token: the running total of a loop that has been split, or
//! a reading of the clock.

use super::calls::Invocation;
use super::memory::CODE;
use super::*;
use lateral_vm_shader::lane::{FOLD_AWAIT, FOLD_CLOCK, LINK_FAMILY};

impl Builder<'_> {
    /// Where a selection goes when it meets a token, unless that is beyond the end of its loop.
    pub fn selection_target(&self) -> Option<u32> {
        let Frame { code, at, .. } = self.frame();
        let target = code.fold_target(*at)?;
        let mut loops = code.loops.range(..=at);
        loops
            .all(|(_, end)| end < at || *end >= target)
            .then_some(target)
    }

    pub fn is_at_relation(&self) -> bool {
        use Bytecode::*;
        matches!(
            self.instruction().op,
            JumpIfLess | JumpIfLessEqual | JumpIfGreater | JumpIfGreaterEqual
        )
    }

    /// Hands an operator to the built-in that folds, or a selection to its fold code, on the paths
    /// where it has met a token. Goes on with the other path.
    pub fn divert_tokens(&mut self) -> Flow {
        let seen = self.seen();
        if !self.conditions.in_lane || self.in_builtin() || !seen.has(SEEN_SLOW_PATH) {
            return Some(());
        }
        for (side, tags) in [seen.b, seen.c].into_iter().enumerate() {
            if tags.meets(Tags::TOKEN) {
                let operand = [self.b(), self.c()][side];
                let is_token = self.has_tag(operand, Tags::TOKEN);
                let [token, other] = self.fork(is_token, true, true);
                self.follow(token, |this| this.fold_token(side));
                self.enter(other)?;
            }
        }
        Some(())
    }

    fn fold_token(&mut self, side: usize) -> Flow {
        let mut operands = [self.b(), self.c()];
        operands[1 - side] = self.tokenless(operands[1 - side])?;
        // Waiting for a register replaces its token in the stack, which only the interpreter allows.
        let address = self.start_of(operands[side]);
        let place = Place::word(LINK_FAMILY, Alias::RAW).low_half();
        let family = self.peek(place, address, Type::INT, self.block);
        let is_awaited = self.equals_int(family, FOLD_AWAIT);
        let is_folded = self.not(is_awaited);
        self.guard_for(is_folded, Reason::Routine)?;

        let (mut routine, mut mode) = (Runtime::FoldOperation, RETURN_VALUE);
        if self.is_at_relation() {
            let is_reading = self.equals_int(family, FOLD_CLOCK);
            if let Some(target) = self.selection_target() {
                let is_selection = self.not(is_reading);
                self.guard_for(is_selection, Reason::Routine)?;
                return self.goto(target);
            }
            self.guard_for(is_reading, Reason::Routine)?;
            (routine, mode) = (Runtime::CompareReadings, RETURN_BRANCH);
        }
        let [b, c] = operands;
        let opcode = self.int(self.instruction().op.number() as i32);
        let arguments = vec![b, c, self.third_of_slow_path(), opcode];
        let (callee, undefined) = (self.runtime(routine), self.word(Value::UNDEFINED));
        let mut call = Invocation::new(callee, undefined, arguments);
        call.mode = mode;
        let code = self.read(CODE, callee, Type::BITS);
        self.enter_function(call, code)
    }
}
