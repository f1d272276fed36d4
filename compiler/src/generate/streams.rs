//! Gives each turn of a splittable loop a stream of random numbers that follows from the program
//! alone. `builtins/library/seeded-random.js` draws from it.
//!
//! A stream is named by the loop's key and the counter's value, so a lane needs nothing from earlier
//! turns. The loop draws a new key whenever its counter fails to move towards its bound, which
//! happens at its first test and never in a launch. So no two turns have the same stream.

use super::loops::LoopTest;
use super::*;
use lateral_vm_shader::layout::{LANE_STREAM_DRAWS, LANE_STREAM_KEY, LANE_STREAM_TURN};
use lateral_vm_shader::runtime::Runtime;

/// The registers that one loop spends on its streams.
#[derive(Clone, Copy)]
pub struct StreamRegisters {
    pub key: Register,
    /// The counter as the turn found it.
    turn: Register,
}

impl Generator<'_> {
    pub(super) fn open_streams(&mut self) -> StreamRegisters {
        let [key, turn] = [(); 2].map(|()| self.temporary());
        self.copy(key, value(Value::UNDEFINED));
        self.copy(turn, value(Value::UNDEFINED));
        StreamRegisters { key, turn }
    }

    fn follow_stream(&mut self, key: Register, turn: Register) {
        self.scoped(|this| {
            let draws = this.in_register(int(0));
            this.emit(Op::StackStore, key, int(LANE_STREAM_KEY), NONE);
            this.emit(Op::StackStore, turn, int(LANE_STREAM_TURN), NONE);
            this.emit(Op::StackStore, draws, int(LANE_STREAM_DRAWS), NONE);
        });
    }

    /// Starts the body. Gives the line that must read the counter, once its register is known.
    pub(super) fn begin_turn(&mut self, streams: StreamRegisters) -> usize {
        let line = self.code.lines.len();
        self.emit(Op::Move, streams.turn, value(Value::UNDEFINED), NONE);
        self.follow_stream(streams.key, streams.turn);
        line
    }

    /// Comes just before the test.
    pub(super) fn end_turn(
        &mut self,
        streams: StreamRegisters,
        test: &LoopTest,
        first_line: usize,
    ) {
        let (counter, turn) = (held(test.counter), held(streams.turn));
        self.code.lines[first_line].instruction.b = counter;
        let [lower, higher] = match test.operands[0] == counter {
            true => [turn, counter],
            false => [counter, turn],
        };
        let (renew, end) = (self.code.label(), self.code.label());
        self.jump_if(Op::JumpIfNumber, turn, NONE, false, renew);
        self.jump_if(Op::JumpIfNumber, counter, NONE, false, renew);
        self.jump_if(Op::JumpIfLess, lower, higher, true, end);
        self.code.bind(renew);
        self.scoped(|this| this.call_runtime(Runtime::DrawStreamKey, &[], streams.key));
        self.code.bind(end);
    }

    /// What follows a loop must not depend on which of its turns the spine ran last.
    pub(super) fn close_streams(&mut self, streams: StreamRegisters) {
        // No turn has NaN for its counter, since that fails the test.
        self.copy(streams.turn, value(Value::number(f64::NAN)));
        self.follow_stream(streams.key, streams.turn);
    }
}
