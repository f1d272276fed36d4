//! What an iteration needs from the one before only near its start. If that is in registers, it is
//! passed on as soon as it is final. If a function keeps it, that function may be run ahead.

use super::turns::Relay;
use crate::error::Result;
use crate::launch::cpu::worker::{FUEL, Services, Worker};
use crate::launch::plan::prediction::Predictions;
use crate::machine::heap::Heap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::sync::Mutex;

/// A lane that has values to pass on stops this often, to see whether they are final.
const HEAD_FUEL: u32 = 64;

/// A callee, its receiver, and its first three arguments.
#[derive(Clone, Copy)]
pub struct Call(pub [Value; 5]);

impl Call {
    /// What a launch has made is gone once it is undone.
    pub fn outlasts_launch(&self, heap: &Heap) -> bool {
        let is_gone = |it: &Value| {
            it.payload() >= ARENA_BASE || heap.pages[it.payload() >> PAGE_SHIFT] & PAGE_FREE != 0
        };
        !self.0.iter().any(|it| it.is_pointer() && is_gone(it))
    }
}

impl Worker {
    /// The innermost call of a script's function that the interpreter is in, above the loop's frame.
    pub(super) fn running_call(&self) -> Option<Call> {
        let thread = &self.thread;
        let first_script_pc = thread.program_word(FIRST_SCRIPT_PC) as u32;
        let frame = thread.frames().find(|it| it.pc >= first_script_pc)?;
        let slot = |register| Value(thread.stack[frame.base + register]);
        let passed = (slot(FRAME_LINK).0 >> LINK_COUNT_SHIFT) as u32 & MAX_ARGUMENTS;
        // A generator's state seldom depends on its arguments, and the check would show it.
        let argument = |index| {
            let value = Some(slot(FRAME_ARGUMENTS + index)).filter(|_| index < passed);
            let is_usable = |it: &Value| match it.tag() {
                TAG_TOKEN | TAG_HOLE => false,
                _ => !it.is_pointer() || it.payload() < ARENA_BASE,
            };
            value.filter(is_usable).unwrap_or(Value::UNDEFINED)
        };
        let [callee, receiver] = [FRAME_CALLEE, FRAME_THIS].map(slot);
        (frame.base > LANE_FRAME && !matches!(receiver.tag(), TAG_TOKEN | TAG_HOLE))
            .then(|| Call([callee, receiver, argument(0), argument(1), argument(2)]))
    }

    /// Gives the batch that is about to start its copies of the predicted words.
    pub fn assume(&mut self, predictions: &Predictions, services: &Mutex<Services>) -> Result<()> {
        let drifts = predictions.drifts(self.copies.first);
        for (&address, &drift) in predictions.words.iter().zip(drifts) {
            self.assume_word(address, drift, services)?;
        }
        Ok(())
    }

    /// Makes a copy that differs from the heap's word in these bits.
    pub(super) fn assume_word(
        &mut self,
        address: u32,
        drift: u64,
        services: &Mutex<Services>,
    ) -> Result<()> {
        let region = &self.thread.control[CONTROL_COPIES..CONTROL_COPIES + 2];
        if region[0] + COPY_WORDS > region[1] {
            self.add_room_for_copies(services)?;
        }
        let copy = self.thread.control[CONTROL_COPIES];
        self.thread.control[CONTROL_COPIES] += COPY_WORDS;
        let words = &mut self.calls.heap().words;
        let start = [words[address] ^ drift, address.into(), 0];
        words[copy..copy + COPY_WORDS].copy_from_slice(&start);
        self.thread.copies[address] = copy.into();
        self.copies.drifts.push((copy, drift));
        Ok(())
    }

    /// To be called once the iteration has the values of the awaited registers.
    pub(super) fn begin_head(&mut self) {
        if self.copies.release_pc.is_some() && !self.copies.has_had_head {
            (self.copies.is_in_head, self.copies.has_had_head) = (true, true);
            self.pace_head();
        }
    }

    /// Has the interpreter stop often while there is anything to pass on.
    pub(super) fn pace_head(&mut self) {
        let is_watching = self.copies.is_in_head || self.copies.watch.is_some();
        let Parameters {
            stamp, is_watched, ..
        } = self.thread.parameters;
        (self.thread).pace(
            if is_watching { HEAD_FUEL } else { FUEL },
            stamp,
            is_watched != 0,
        );
    }

    /// Passes the awaited registers on to the next iteration, if this one is past its last write of them.
    pub fn release_if_due(&mut self) {
        let pc = self.thread.frames().last().map(|frame| frame.pc);
        if pc < self.copies.release_pc {
            return;
        }
        self.copies.is_in_head = false;
        self.pace_head();
        let value_of = |register| Value(self.thread.stack[LANE_FRAME + register]);
        let values: Vec<Value> = (self.copies.awaited.iter())
            .map(|it| value_of(it.register))
            .collect();
        // A cell may be one that only this lane can reach, or that it has yet to change.
        let is_plain = |it: &Value| !it.is_pointer() && it.tag() != TAG_HOLE;
        if values.iter().all(is_plain) {
            self.usage.awaited_instructions += self.usage.instructions - self.copies.turn_began.0;
            self.copies.has_released = true;
            if let Some(turns) = &self.copies.turns {
                turns.pass_on(Relay::Registers, self.copies.first + 1, values);
            }
        }
    }
}
