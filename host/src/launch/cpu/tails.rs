//! A CPU lane's part in a launch on the GPU whose iterations wait: it takes up each one where a GPU
//! lane has parked it, in order.

use super::lane_host;
use super::worker::{Services, Worker, lock};
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::replay::Record;
use crate::launch::plan::attempt::Tail;
use crate::native::Native;
use lateral_native::Conditions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::sync::{Arc, Mutex};

const CANNOT_RESUME: Cause = Cause::Unsuited("its iterations wait for each other in many places");
/// The GPU's count of an iteration's draws is not saved with its stack.
const DRAWS: Cause = Cause::Unsuited("an iteration draws random numbers after it has waited");

impl Worker {
    /// For a lane that is at its turn. A built-in cannot be parked, so the tail starts at the call of it.
    pub(super) fn tail_from_here(&self) -> Option<Tail> {
        let first_script_pc = self.thread.program_word(FIRST_SCRIPT_PC) as u32;
        let pcs = self.thread.frames().map(|frame| frame.pc);
        let mut pcs = pcs.skip_while(|&pc| pc < first_script_pc);
        let tail = Tail {
            pcs: std::array::from_fn(|_| pcs.next().unwrap_or(0)),
        };
        (tail.pcs[0] != 0 && pcs.next().is_none()).then_some(tail)
    }

    /// Makes the lane's stack the parked one, with the awaited registers' present values in it.
    /// Returns false if a frame there is that of the GPU's compiled code.
    fn unpark(&mut self, parked: &Record, pc: u32) -> bool {
        let (heap, thread) = (self.calls.heap_to_read(), &mut self.thread);
        let (block, length) = (parked.operand.payload(), heap.length(parked.operand));
        let restore = |value: Value| match (value.tag(), value.payload()) {
            (TAG_HOLE, PARKED_TOKEN) => Value::tagged(TAG_TOKEN, 0),
            (TAG_HOLE, code @ PARKED_AWAITED..) => {
                let is_it = |it: &&super::copies::Awaited| it.register == code - PARKED_AWAITED;
                self.copies
                    .awaited
                    .iter()
                    .find(is_it)
                    .map_or(value, |it| it.value)
            }
            _ => value,
        };
        for index in 0..length {
            thread.stack[LANE_FRAME + index] = restore(heap.value(block + 1 + index)).0;
        }
        for (row, value) in [
            (ROW_PC, pc),
            (ROW_BASE, parked.target),
            (ROW_ITERATION, parked.iteration()),
            (ROW_OUTER, parked.iteration()),
            (ROW_TURN, parked.iteration()),
            (ROW_ORIGIN, thread.parameters.root_frame),
        ] {
            thread.set_row(row, value);
        }
        // A caller's frame may reach past its callee's.
        let (mut end, saved_end) = (thread.row(ROW_HIGH_WATER), LANE_FRAME + length);
        for base in thread
            .frames()
            .map(|frame| frame.base)
            .filter(|&it| it > LANE_FRAME)
        {
            if thread.stack[base + FRAME_LINK] >> LINK_COMPILED_SHIFT & 1 != 0 {
                return false;
            }
            let callee = Value(thread.stack[base + FRAME_CALLEE]).payload();
            let slots = heap.value(callee + FUNCTION_CODE).tag() & CODE_FRAME_MASK;
            end = end.max(base + slots + FRAME_SLACK);
        }
        thread.stack[saved_end..end].fill(Value::UNDEFINED.0);
        thread.set_row(ROW_HIGH_WATER, end);
        true
    }

    /// Runs the rest of each iteration. `folded` has the root token of each folded register.
    pub fn run_tails(
        &mut self,
        (parked, pc): (&[Record], u32),
        folded: &[(u32, Value)],
        native: &(Arc<Native>, Conditions),
        services: &Mutex<Services>,
    ) -> Result<Option<Failure>> {
        self.assign(0..0);
        for parked in parked {
            let failure = |cause| Failure {
                iteration: parked.iteration(),
                ..Failure::new(cause)
            };
            if !self.unpark(parked, pc) {
                return Ok(Some(failure(CANNOT_RESUME)));
            }
            for &(register, token) in folded {
                self.thread.stack[LANE_FRAME + register] = token.0;
            }
            if !lane_host::run(native, self, services, &|_| true)? {
                return Ok(Some(Failure {
                    iteration: parked.iteration(),
                    ..self.failure()
                }));
            }
            if self.thread.row(ROW_STREAM_PART) != NO_STREAM {
                return Ok(Some(failure(DRAWS)));
            }
            for awaited in &mut self.copies.awaited {
                awaited.value = Value(self.thread.stack[LANE_FRAME + awaited.register]);
                if awaited.value.tag() == TAG_TOKEN {
                    return Ok(Some(failure(Cause::Token(0))));
                }
            }
        }
        self.hand_in_awaited(services)
    }

    /// Ends the phase, and tells the ledger what the awaited registers hold.
    fn hand_in_awaited(&mut self, services: &Mutex<Services>) -> Result<Option<Failure>> {
        let (start, awaited) = (
            self.new_region(services)?.start,
            self.copies.awaited.clone(),
        );
        self.widen_room(awaited.len() as u32);
        if self.thread.row(ROW_LIMIT) - self.thread.row(ROW_TOP) < awaited.len() as u32 {
            return Ok(Some(Failure::new(Cause::NoArena)));
        }
        for (word, it) in (start..).zip(&awaited) {
            self.calls.heap().words[word] = it.value.0;
            self.remember(word);
        }
        if !self.finish(services)? {
            return Ok(Some(Failure::new(Cause::Token(0))));
        }
        let Services { machine, ledger } = &mut *lock(services);
        for (word, it) in (start..).zip(&mut ledger.changes.registers) {
            it.value = machine.heap.value(word);
        }
        Ok(None)
    }
}
