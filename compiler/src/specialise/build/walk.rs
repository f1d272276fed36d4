//! Goes through a function's instructions in order, so that all paths to one have arrived before it.

use super::{Builder, Entry};
use crate::specialise::exits::ExitKind;
use crate::specialise::types::Tags;
use lateral_vm_shader::opcodes::Op;

/// An exit runs at most about this many instructions again.
const MAX_CHECKPOINT_AGE: u32 = 64;

impl Builder<'_> {
    pub(super) fn build_region(&mut self) {
        let extent = self.profile.extent();
        let root = self.graph.add_segment();
        self.start_segment(root);
        self.push_frame(0, Entry::Root, false, 0);
        self.move_to(*extent.start());
        if self.refusal.is_none() {
            self.enter_iteration();
            self.go_to(*extent.start());
            self.walk(*extent.start(), *extent.end(), false);
        }
        self.frames.pop();
        let mut built = 0;
        while let Some(&(function, root)) = self.outlined.get(built) {
            self.build_outlined(function, root);
            built += 1;
        }
    }

    pub(super) fn move_to(&mut self, at: u32) {
        self.frame_mut().at = at;
        self.frame_mut().seen = self.profile.seen(self.site()).unwrap_or(self.unseen);
    }

    /// Sends the current state to an instruction of the running frame.
    pub(super) fn go_to(&mut self, target: u32) {
        if self.frame().entry == Entry::Root && !self.profile.extent().contains(&target) {
            self.take_checkpoint(target);
            self.leave::<()>(ExitKind::Routine);
            return;
        }
        if self.state.checkpoint.is_none() {
            self.take_checkpoint(target);
        } else {
            self.forget_dead(target);
        }
        let state = std::mem::take(&mut self.state);
        self.frame_mut()
            .pending
            .entry(target)
            .or_default()
            .push(state);
    }

    pub(super) fn go_on(&mut self) {
        self.go_to(self.frame().at + 1);
    }

    /// Merges the states that have reached the instruction.
    pub(super) fn arrive(&mut self, at: u32) -> Option<()> {
        let states = self.frame_mut().pending.remove(&at)?;
        self.move_to(at);
        self.merge(states);
        Some(())
    }

    /// Runs the waiting states from `first` to `last`. With `is_inside`, the current state is at
    /// `first`, which starts the loop that is being built.
    pub(super) fn walk(&mut self, first: u32, last: u32, is_inside: bool) {
        let code = self.frame().code;
        let mut at = if is_inside {
            self.run_from(first, last)
        } else {
            first
        };
        while at <= last && self.refusal.is_none() {
            let Some((&waiting, _)) = self.frame().pending.range(at..=last).next() else {
                return;
            };
            at = match code
                .loops
                .range(at..=waiting)
                .find(|(_, end)| **end >= waiting)
            {
                Some((&header, &end)) => {
                    // A loop is entered at its test, which is then built twice.
                    self.walk(header + 1, end, false);
                    self.build_loop(header, end);
                    end + 1
                }
                None => self
                    .arrive(waiting)
                    .map_or(waiting + 1, |()| self.run_from(waiting, last)),
            };
        }
    }

    /// Runs straight code. Returns the first instruction that it has not run.
    fn run_from(&mut self, mut at: u32, last: u32) -> u32 {
        loop {
            let goes_on = self.step(at).is_some();
            at += 1;
            if !goes_on {
                return at;
            }
            let frame = self.frame();
            if at > last || frame.pending.contains_key(&at) || frame.code.loops.contains_key(&at) {
                self.go_to(at);
                return at;
            }
        }
    }

    pub(super) fn step(&mut self, at: u32) -> Option<()> {
        self.move_to(at);
        self.size += 1;
        if self.size > self.request.budget || self.refusal.is_some() {
            return self.refuse("it is too large to compile");
        }
        self.state.allocated.clear();
        self.state.age += 1;
        let is_old = self.state.age > MAX_CHECKPOINT_AGE && !self.holds_chain();
        if self.state.checkpoint.is_none() || is_old {
            self.take_checkpoint(at);
        }
        let outcome = self.execute();
        if self.frame().detours.is_empty() {
            return outcome;
        }
        if outcome.is_some() {
            self.go_on();
        }
        let detours = std::mem::take(&mut self.frame_mut().detours);
        self.merge(detours);
        self.call_slow_path()
    }

    /// Leaves the instruction to the interpreter.
    pub(super) fn unsupported(&mut self, why: &'static str) -> Option<()> {
        let has_run = self.profile.seen(self.site()).is_some();
        let is_coroutine = matches!(self.instruction().op, Op::Suspend | Op::Resume);
        if has_run && (self.on_gpu() || is_coroutine) {
            return self.refuse(why);
        }
        self.leave(ExitKind::Unsupported)
    }

    fn execute(&mut self) -> Option<()> {
        use Op::*;
        let op = self.instruction().op;
        if let Some(outcome) = self.fold_operation() {
            return outcome;
        }
        match op {
            Move => {
                let value = self.operand(0);
                self.give(value)
            }
            Add | Subtract | Multiply | Increment => self.sum_or_product(op),
            Divide => self.divide(),
            Remainder => self.remainder(),
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned | Imul
            | BitNot => self.bitwise(op),
            Negate | Sqrt | Floor | Abs => self.unary(op),
            Min | Max => self.extreme(op),
            ToNumber | ToNumeric | ToText => {
                let value = self.operand_with(
                    0,
                    if op == ToText {
                        Tags::STRING
                    } else {
                        Tags::NUMBER
                    },
                )?;
                self.give(value)
            }
            MathGuard => self.math_guard(),
            TypeOf => self.type_of(),

            Jump => {
                self.go_to(self.frame().code.jump_target(self.frame().at)?);
                None
            }
            JumpIfLess | JumpIfLessEqual | JumpIfGreater | JumpIfGreaterEqual => {
                self.jump_if_ordered(op)
            }
            JumpIfSame | JumpIfEqual => self.jump_if_same(op),
            JumpIfTruthy | JumpIfNullish | JumpIfTag | JumpIfNumber | JumpIfPlainArray
            | JumpIfInLane | JumpIfHostIsNear | JumpIfShared => self.jump_if(op),
            LoopIfLess | LoopIfLessEqual => self.loop_test(op),
            LeaveLoop => self.leave_loop(),

            CheckInitialized => {
                let value = self.operand(0);
                let is_set = self.has_tags(value, Tags::ALL - Tags::HOLE);
                self.guard(is_set).map(drop)
            }
            GetCell | SetCell | GetScoped | SetScoped | GetCaptured => self.variable(op),
            GetGlobal | GetProperty | GetLength | SetProperty | DefineProperty => {
                self.named_access(op)
            }
            GetElement | GetPresent | IteratorValue | IteratorTake | SetElement | DefineElement => {
                self.keyed_access(op)
            }
            Append => self.append(),
            OpenIterator | IteratorBound | CloseIterator => self.iterate(op),

            NewScope | NewObject | NewArray | NewClosure | PackArguments | Allocate
            | AllocateObject => self.allocate(op),
            Call | Construct | CallList | ConstructList => self.call(op),
            Return => self.return_from(),
            CoerceThis | NewTarget | ArgumentCount => self.read_frame(op),
            HostCall => self.call_host(),
            Throw | Unwind | FrameBase => self.unsupported("it throws or makes an error"),
            Suspend | Resume => self.unsupported("it runs a generator or an async function"),
            LaneRequest | Record | Accumulate | NextIteration => self.lane_service(op),
            _ => self.intrinsic(op),
        }
    }
}
