//! Guesses: the guards and forks that test them, and the checkpoints that they fall back to.

use super::*;
use crate::exits::Cause;
use crate::feedback::fingerprint;
use crate::graph::{Checkpoint, End, ExitId, FrameState};

/// Guards share a checkpoint for this many instructions. Longer, and it keeps too much alive.
const CHECKPOINT_REACH: usize = 20;

impl Builder<'_> {
    /// The instruction in hand, and the script's instruction that led to it.
    fn culprit(&self) -> (u32, u32) {
        let script = self.frames.iter().rev().find(|it| !it.code.is_builtin());
        (self.frame().pc(), script.unwrap_or(&self.frames[0]).pc())
    }

    /// How often guesses about the instruction in hand have failed without warning.
    pub fn strikes(&self) -> u8 {
        self.strikes.against(self.culprit())
    }

    /// The state before the instruction in hand, or while it waits for a call.
    pub fn new_checkpoint(&mut self, is_waiting: bool) -> CheckpointId {
        let (mut frames, mut slots) = (SmallVec::new(), Vec::new());
        for (depth, frame) in self.frames.iter().enumerate() {
            let is_innermost = depth + 1 == self.frames.len();
            let registers = &self.state.registers[frame.first_register..];
            for (register, &value) in (0..frame.slots).zip(registers) {
                let is_in_place = depth == 0 && self.graph[value].op == Op::Register(register);
                let is_needed = || match is_waiting {
                    true => frame.needs_after_call(register),
                    false => frame.needs(register),
                };
                if value != DEAD && !is_in_place && (!is_innermost || is_needed()) {
                    slots.push((frame.base + register, value));
                }
            }
            let handler = frame.code.handler(frame.at);
            frames.push(FrameState {
                base: frame.base,
                pc: frame.pc(),
                exception_slot: handler.map(|it| frame.base + u32::from(it.exception.0)),
            });
        }
        let virtuals = self.reachable(slots.iter().map(|&(_, value)| value));
        self.graph.checkpoints.push(Checkpoint {
            frames,
            slots,
            virtuals,
            is_waiting,
        });
        CheckpointId(self.graph.checkpoints.len() as u32 - 1)
    }

    /// An earlier one will do if nothing has had an effect since, as the rest can run again.
    pub fn checkpoint(&mut self) -> CheckpointId {
        match self.state.checkpoint {
            Some((recent, made_at)) if self.walked - made_at < CHECKPOINT_REACH => recent,
            _ => {
                let checkpoint = self.new_checkpoint(false);
                self.state.checkpoint = Some((checkpoint, self.walked));
                checkpoint
            }
        }
    }

    pub fn new_exit(&mut self, checkpoint: CheckpointId, reason: Reason) -> ExitId {
        let culprit = self.culprit();
        let cause = Cause {
            reason,
            culprit,
            fingerprint: fingerprint(self.machine, culprit.0),
        };
        self.graph.exits.push((checkpoint, cause));
        ExitId(self.graph.exits.len() as u32 - 1)
    }

    pub fn set_exit(&mut self, node: Val, checkpoint: CheckpointId, reason: Reason) {
        self.graph.nodes[node.0 as usize].exit = Some(self.new_exit(checkpoint, reason));
    }

    /// A node that may exit. It goes before the loop `outside`, or the next one in that allows it.
    pub fn exiting(
        &mut self,
        op: Op,
        inputs: &[Val],
        ty: Type,
        outside: Option<usize>,
        reason: Reason,
    ) -> Val {
        let loops = outside.map_or(&[][..], |index| &self.loops[index..]);
        let allowing = loops.rsplit(|it| it.is_distrusted).next().unwrap_or(&[]);
        let (block, checkpoint, reason) = match allowing.first() {
            // A claim that is made early may at worst fail, and the loop is then distrusted.
            Some(it) if reason != Reason::Routine || matches!(op, Op::LoadShared(_)) => {
                (it.preheader, it.checkpoint, Reason::Hoisted(it.site.pc))
            }
            _ => (self.block, self.checkpoint(), reason),
        };
        let node = self.add_to(block, op, inputs, ty);
        self.set_exit(node, checkpoint, reason);
        node
    }

    pub fn effect_or_exit(&mut self, op: Op, inputs: &[Val], ty: Type, reason: Reason) -> Val {
        self.exiting(op, inputs, ty, None, reason)
    }

    /// Ends the path by handing it to the interpreter.
    pub fn exit<T>(&mut self, reason: Reason) -> Flow<T> {
        let checkpoint = self.checkpoint();
        let exit = self.new_exit(checkpoint, reason);
        self.graph[self.block].end = End::Exit(exit);
        None
    }

    /// The test's outcome if it is known.
    pub fn truth(&self, test: Val) -> Option<bool> {
        if self.graph[test].op == Op::Not {
            return self.truth(self.graph[test].inputs[0]).map(|truth| !truth);
        }
        self.graph.constant(self.known(test)).map(|bits| bits != 0)
    }

    /// Takes in all that follows from the outcome of a test in `block`.
    fn assume(&mut self, test: Val, truth: bool, block: BlockId) {
        let outcome = self.boolean(truth);
        self.learn(test, outcome, block);
        let inputs = self.graph[test].inputs.clone();
        match (self.graph[test].op, truth) {
            (Op::Not, _) => self.assume(inputs[0], !truth, block),
            (Op::And, true) | (Op::Or, false) => {
                (inputs.iter()).for_each(|&part| self.assume(part, truth, block));
            }
            (Op::HasTag(wanted), _) => {
                let value = self.known(inputs[0]);
                let tags = self.tags(value);
                let tags = if truth { tags & wanted } else { tags - wanted };
                if tags != Tags::NONE {
                    self.refine(value, Type::tagged(tags), block);
                }
            }
            (Op::Compare(Relation::Equal), true) => {
                // Two floats can be equal and differ in sign.
                let is_exact = self.ty(inputs[0]).rep != Rep::Float;
                if is_exact && self.graph.constant(inputs[1]).is_some() {
                    self.learn(inputs[0], inputs[1], block);
                }
            }
            _ => {}
        }
    }

    /// Goes on only if the test passes. Gives the block from which that is sure.
    pub fn guard_for(&mut self, test: Val, reason: Reason) -> Flow<BlockId> {
        match self.truth(test) {
            Some(false) => self.exit(reason),
            Some(true) => Some(self.proof(test)),
            None => {
                let outside = self.loop_after(&[test], ENTRY, 0);
                let guard = self.exiting(Op::Guard, &[test], Type::NOTHING, outside, reason);
                let block = self.graph[guard].block;
                self.assume(test, true, block);
                Some(block)
            }
        }
    }

    pub fn guard(&mut self, test: Val) -> Flow<BlockId> {
        self.guard_for(test, Reason::Guess)
    }

    /// The block from which the outcome of a test is sure.
    pub fn proof(&self, test: Val) -> BlockId {
        self.fact(test).map_or(self.block, |(block, _)| block)
    }

    /// Splits the path by a test. An outcome that is not expected becomes an exit.
    pub fn fork(&mut self, test: Val, expects_yes: bool, expects_no: bool) -> [Option<Edge>; 2] {
        let truth = match (self.truth(test), expects_yes, expects_no) {
            (Some(truth), ..) => Some(truth),
            (None, true, true) => return self.split(test).map(Some),
            (None, true, false) => self.guard(test).map(|_| true),
            (None, false, true) => {
                let opposite = self.not(test);
                self.guard(opposite).map(|_| false)
            }
            (None, false, false) => self.exit(Reason::Unreached),
        };
        [true, false].map(|side| (truth == Some(side)).then(|| self.leave()))
    }

    fn split(&mut self, test: Val) -> [Edge; 2] {
        let Edge { block: from, state } = self.leave();
        let is_cold = self.graph[from].is_cold;
        let [yes, no] = [true, false].map(|truth| {
            self.block = self.graph.add_block(from, is_cold);
            self.assume(test, truth, self.block);
            self.block
        });
        self.graph[from].end = End::Branch(test, yes, no);
        [(yes, state.clone()), (no, state)].map(|(block, state)| Edge { block, state })
    }

    /// Takes the path out of the builder, to go on with it later.
    pub fn leave(&mut self) -> Edge {
        Edge {
            block: self.block,
            state: std::mem::take(&mut self.state),
        }
    }

    /// Goes on with a path, if there is one.
    pub fn enter(&mut self, edge: Option<Edge>) -> Flow {
        Edge {
            block: self.block,
            state: self.state,
        } = edge?;
        Some(())
    }

    /// Runs a handler to the end of its paths.
    pub fn follow(&mut self, edge: Option<Edge>, handler: impl FnOnce(&mut Self) -> Flow) {
        self.enter(edge).and_then(|()| handler(self));
    }

    /// Goes on only if the test passes. Otherwise the slow path takes the instruction if that is
    /// `tolerated` or a guess has failed here, and the interpreter if not.
    pub fn require(&mut self, test: Val, tolerated: bool) -> Flow<BlockId> {
        if self.truth(test) == Some(false) && !tolerated && !self.seen().has(SEEN_SLOW_PATH) {
            return self.give_up(false);
        }
        let [yes, no] = self.fork(test, true, tolerated || self.strikes() > 0);
        if let Some(no) = no {
            self.graph[no.block].is_cold |= yes.is_some();
            self.frame_mut().slow.push(no);
        }
        self.enter(yes)?;
        Some(self.proof(test))
    }

    /// Like a [`Self::require`] that fails.
    pub fn give_up<T>(&mut self, tolerated: bool) -> Flow<T> {
        if !tolerated && self.strikes() == 0 {
            return self.exit(Reason::Guess);
        }
        let edge = self.leave();
        self.frame_mut().slow.push(edge);
        None
    }

    /// The tags that the value is likely to have, by its type and by feedback.
    pub fn expected(&self, value: Val, seen: Tags) -> Tags {
        let tags = self.tags(self.known(value));
        let seen = match seen.meets(Tags::DOUBLE) || self.ty(value).is_unboxed_number() {
            // A whole number may come in either form.
            true => seen | Tags::NUMBER,
            false => seen,
        };
        let likely = tags & (seen - Tags::TOKEN);
        match (likely, self.strikes()) {
            (Tags::NONE, _) | (_, 2..) => tags - Tags::TOKEN,
            // Compiled callers may hold as a double what the interpreter held as an int.
            (_, 1) if likely.meets(Tags::INT) => tags & (likely | Tags::NUMBER),
            _ => likely,
        }
    }

    /// Guesses that the value has one of the tags that have been seen.
    pub fn narrowed(&mut self, value: Val, seen: Tags) -> Flow<Val> {
        // Meeting a token is no wrong guess, so it must not lead to compiling again.
        let value = match self.conditions.in_lane && seen.meets(Tags::TOKEN) {
            true => self.tokenless(value)?,
            false => value,
        };
        let (value, expected) = (self.known(value), self.expected(value, seen));
        let is_open = self.ty(value).rep == Rep::Tagged && self.tags(value) != expected;
        if seen != Tags::DOUBLE || expected != Tags::NUMBER || !is_open {
            return self.checked(value, expected);
        }
        let float = self.compute(Op::CheckedFloat, &[value], Type::NUMBER);
        let number = self.refine(value, Type::tagged(Tags::NUMBER), self.graph[float].block);
        self.remember(Op::ToFloat, &[number], float);
        Some(number)
    }

    /// Makes sure that a value that has been loaded is no hole. A script's next guess about its tag
    /// would do that too, so that guess is made now.
    pub fn narrowed_result(&mut self, value: Val) -> Flow {
        let seen = self.seen().a;
        let is_simple = seen.is_within(Tags::NUMBER) || seen == Tags::OBJECT;
        if is_simple && seen != Tags::NONE && !self.in_builtin() && self.strikes() == 0 {
            self.narrowed(value, seen)?;
        }
        Some(())
    }

    pub fn checked(&mut self, value: Val, tags: Tags) -> Flow<Val> {
        let test = self.has_tag(value, tags);
        self.guard(test)?;
        Some(self.best(value))
    }

    /// A token stands for a value that is not known yet, so only the interpreter may look at it.
    pub fn tokenless(&mut self, value: Val) -> Flow<Val> {
        let test = self.has_tag(value, Tags::ANY - Tags::TOKEN);
        self.guard_for(test, Reason::Routine)?;
        Some(self.best(value))
    }
}
