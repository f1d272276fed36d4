//! Runs the program's serial part, and serves it each time it stops.

use super::Machine;
use super::cells::reply_words;
use super::heap::cell_words;
use super::thread::{STACK_RESERVE, STACK_SLOTS, Thread};
use crate::error::{Error, Result};
use lateral_vm_shader::bytecode::{Constant, Operand};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};
use std::ops::Range;

/// Why [`Machine::run_spine`] came back.
pub enum Pause {
    /// The bottom frame returned this.
    Returned(Value),
    Exited(i32),
    /// The spine is at the test of a loop that may be worth launching.
    AtLoop,
    OutOfFuel,
    /// It has stopped with a status that [`Host::interpret`](crate::native::Host::interpret) may give.
    ForDriver(u32),
}

fn words_wanted(spine: &Thread) -> u32 {
    match spine.row(ROW_STATUS) {
        STATUS_NEEDS_ROOM => spine.row(ROW_DETAIL),
        _ => 0,
    }
}

/// Where the spine was, and what its frames held.
pub struct Bookmark {
    rows: Vec<u32>,
    stack: Vec<u64>,
}

impl Thread {
    pub fn frame(&self, size: u32) -> Vec<Value> {
        (0..size).map(|register| self.register(register)).collect()
    }

    pub fn set_frame(&mut self, frame: &[Value]) {
        for (register, &value) in (0..).zip(frame) {
            self.set_register(register, value);
        }
    }

    /// It must have no native frames.
    pub fn bookmark(&self, frame_size: u32) -> Bookmark {
        Bookmark {
            rows: self.context.rows.to_vec(),
            stack: self.stack[0..self.row(ROW_BASE) + frame_size].to_vec(),
        }
    }

    /// No collection may have come between.
    pub fn go_back_to(&mut self, Bookmark { rows, stack }: &Bookmark) {
        let high_water = self.row(ROW_HIGH_WATER);
        self.context.rows.copy_from_slice(rows);
        self.set_row(ROW_HIGH_WATER, high_water);
        self.stack[0..stack.len() as u32].copy_from_slice(stack);
    }

    /// Makes the spine as new, even in the middle of a call. What a call left on the stack would
    /// otherwise stay alive in the registers of the next.
    pub fn end_call(&mut self) {
        let high_water = self.row(ROW_HIGH_WATER);
        self.stack[0..high_water].fill(Value::UNDEFINED.0);
        self.set_row(ROW_STACK_LIMIT, STACK_SLOTS);
        self.set_row(ROW_HIGH_WATER, 0);
    }
}

impl Machine {
    /// # Safety
    /// As for [`Self::new_thread`].
    pub unsafe fn new_spine(&self) -> Result<Thread> {
        // SAFETY: the caller vouches for it.
        let mut spine = unsafe { self.new_thread(false) }?;
        spine.set_parameters(&Parameters {
            stack_slots: STACK_SLOTS,
            fuel: u32::MAX,
            ..Parameters::default()
        });
        spine.set_row(ROW_STACK_LIMIT, STACK_SLOTS);
        Ok(spine)
    }

    pub fn runtime(&self, binding: Runtime) -> Value {
        self.heap.value(BUILTIN_CELLS + binding as u32)
    }

    /// Makes a call the spine's bottom frame.
    pub fn start_call(&self, spine: &mut Thread, callee: Value, arguments: &[Value]) {
        spine.set_row(ROW_BASE, LANE_FRAME);
        self.push_frame(spine, 0, RETURN_TO_HOST, callee, arguments);
    }

    fn push_frame(
        &self,
        spine: &mut Thread,
        distance: u32,
        mode: u32,
        callee: Value,
        arguments: &[Value],
    ) {
        let code = self.heap.value(callee.payload() + FUNCTION_CODE);
        let count = arguments.len() as u32;
        let base = spine.row(ROW_BASE) + distance;
        let high_water = spine.row(ROW_HIGH_WATER);
        let end = (base + (code.tag() & CODE_FRAME_MASK) + count + FRAME_SLACK).max(high_water);
        spine.stack[high_water..end].fill(Value::UNDEFINED.0);
        spine.set_row(ROW_HIGH_WATER, end);
        spine.set_row(ROW_BASE, base);
        let link = u64::from(spine.row(ROW_PC) | mode << LINK_MODE_SHIFT)
            | u64::from(distance) << LINK_WINDOW_SHIFT
            | u64::from(count) << LINK_COUNT_SHIFT;
        let start = [Value(link), callee, Value::UNDEFINED, Value::UNDEFINED];
        for (register, &value) in (0..).zip(start.iter().chain(arguments)) {
            spine.set_register(register, value);
        }
        let parameters = code.tag() >> CODE_PARAMETERS_SHIFT & CODE_PARAMETERS_MASK;
        spine.set_row(
            ROW_PC,
            code.payload() + RECORD_WORDS + count.min(parameters) * INSTRUCTION_WORDS,
        );
    }

    /// Makes the running instruction call a built-in that throws.
    fn throw_with(&self, spine: &mut Thread, thrower: Runtime) {
        let frame_size = self
            .heap
            .value(spine.register(FRAME_CALLEE).payload() + FUNCTION_CODE)
            .tag()
            & CODE_FRAME_MASK;
        spine.set_row(ROW_STACK_LIMIT, STACK_SLOTS + STACK_RESERVE);
        self.push_frame(
            spine,
            frame_size,
            RETURN_NOTHING,
            self.runtime(thrower),
            &[],
        );
    }

    /// Lets the spine allocate in the heap's room, having asked for this many words.
    pub fn lend_room(&self, spine: &mut Thread, asked_for: u32) {
        let Range { start, end } = self.heap.room;
        spine.set_row(ROW_TOP, start);
        spine.set_row(
            ROW_LIMIT,
            start + self.heap.ration(asked_for).min(end - start),
        );
    }

    pub fn take_room_back(&mut self, spine: &Thread) {
        self.heap.room.start = spine.row(ROW_TOP);
    }

    pub fn take_exit_status(&mut self) -> Option<i32> {
        self.process.exit_status.take()
    }

    pub fn run_spine(&mut self, spine: &mut Thread) -> Result<Pause> {
        let mut asked_for = 0;
        loop {
            self.tend_journal()?;
            self.lend_room(spine, asked_for);
            let status = match &mut self.gpu {
                Some(gpu) if self.is_resident => gpu.run_spine(
                    &mut self.heap,
                    &mut self.program,
                    spine,
                    self.watching.is_some(),
                    &self.stop,
                ),
                _ => Ok(spine.run()),
            };
            let status =
                status.or_else(|error| self.lose_gpu(&error.to_string()).and(Err(error.into())))?;
            self.take_room_back(spine);
            asked_for = words_wanted(spine);
            if status != STATUS_DONE {
                self.sample_thread(spine);
            }
            match status {
                STATUS_DONE => return Ok(Pause::Returned(spine.register(FRAME_THIS))),
                STATUS_AT_LOOP => return Ok(Pause::AtLoop),
                STATUS_RUNNING => return Ok(Pause::OutOfFuel),
                STATUS_HOT | STATUS_RETURNED => return Ok(Pause::ForDriver(status)),
                STATUS_NO_STACK => self.overflow(spine)?,
                _ if self.serve(spine)? => {}
                _ => self.throw_with(spine, Runtime::ThrowOutOfMemory),
            }
            if let Some(status) = self.process.exit_status.take() {
                return Ok(Pause::Exited(status));
            }
            // Each stop renews the fuel, so it might never run out.
            if self.stop.check().is_err() {
                return Ok(Pause::OutOfFuel);
            }
        }
    }

    /// Interprets for as long as that changes nothing but the heap and the thread, and moves no
    /// cell. Gives the status of the stop that it has not served.
    pub fn run_spine_ahead(&mut self, spine: &mut Thread, fuel: u32) -> Result<u32> {
        let (usual_fuel, heat_limit) = (spine.parameters.fuel, spine.row(ROW_HEAT_LIMIT));
        spine.pace(fuel, 0, false);
        spine.set_row(ROW_HEAT_LIMIT, 0);
        let status = self.serve_only_room(spine);
        spine.set_row(ROW_HEAT_LIMIT, heat_limit);
        spine.pace(usual_fuel, 0, false);
        status
    }

    fn serve_only_room(&mut self, spine: &mut Thread) -> Result<u32> {
        loop {
            self.lend_room(spine, 0);
            let status = spine.run();
            self.take_room_back(spine);
            let words = match status {
                STATUS_NEEDS_ROOM => words_wanted(spine),
                STATUS_LARGE_CELL => cell_words(self.wanted_header(spine)),
                _ => return Ok(status),
            };
            if self.heap.wants_collection(words) || !self.serve(spine)? {
                return Ok(status);
            }
        }
    }

    /// That of the large cell for which the spine has stopped.
    fn wanted_header(&self, spine: &Thread) -> u64 {
        let [kind, length] = self.operands(spine).map(Value::payload);
        word(kind, length)
    }

    /// Runs one instruction for native code. Returns false if it would throw.
    pub fn step_spine(&mut self, spine: &mut Thread, stack_top: u32) -> Result<bool> {
        let (pc, mut asked_for) = (spine.row(ROW_PC), 0);
        while spine.row(ROW_PC) == pc {
            self.tend_journal()?;
            self.lend_room(spine, asked_for);
            let status = spine.step_once();
            self.take_room_back(spine);
            asked_for = words_wanted(spine);
            spine.set_row(ROW_STACK_TOP, stack_top);
            if status == STATUS_RUNNING {
                break;
            } else if !self.serve(spine)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives the spine what it has stopped for. Returns false if the heap cannot hold that.
    fn serve(&mut self, spine: &mut Thread) -> Result<bool> {
        let detail = spine.row(ROW_DETAIL);
        match spine.row(ROW_STATUS) {
            STATUS_STALE => self
                .bring_nearby(detail..detail + spine.row(ROW_ACCESS))
                .map(|()| true),
            STATUS_NEEDS_ROOM => {
                let fits = self.make_space(spine, detail)?;
                if fits && self.heap.room.len() < detail as usize {
                    self.heap.room = self.heap.take_chunk(detail)?;
                }
                Ok(fits)
            }
            STATUS_LARGE_CELL => {
                let cell = self.large_cell(spine, self.wanted_header(spine))?;
                let complete = |cell| {
                    (self.program).complete_instruction(spine, Value::tagged(TAG_BLOCK, cell))
                };
                Ok(cell.map(complete).is_some())
            }
            STATUS_HOST_CALL => self.call_for(spine),
            status => {
                let place = self.describe_pc(spine.row(ROW_PC));
                Err(Error::Internal(format!(
                    "the spine stopped with status {status} in {place}"
                )))
            }
        }
    }

    pub fn overflow(&mut self, spine: &mut Thread) -> Result<()> {
        if spine.row(ROW_STACK_LIMIT) != STACK_SLOTS {
            return Err(Error::Limit("Maximum call stack size exceeded".to_owned()));
        }
        self.throw_with(spine, Runtime::ThrowStackOverflow);
        Ok(())
    }

    fn describe_pc(&self, pc: u32) -> String {
        let describe = |place: super::link::Place| {
            let name = String::from_utf16_lossy(
                &place.linked.unit.texts[place.function().name.0 as usize],
            );
            format!(
                "{name} at {:?}",
                place.function().code.get(place.instruction as usize)
            )
        };
        self.place(pc).map_or_else(|| format!("pc {pc}"), describe)
    }

    /// Collects if it is time to. Returns false if the words cannot fit.
    pub fn make_space(&mut self, spine: &mut Thread, words: u32) -> Result<bool> {
        if self.heap.wants_collection(words) {
            self.collect_for(spine, words)?;
        }
        if self.heap.has_space_for(words) {
            return Ok(true);
        }
        // There is no room to make an error in, unless it was this one request that was too much.
        if words < LARGE_CELL_WORDS {
            return Err(Error::Limit("the heap is full".to_owned()));
        }
        Ok(false)
    }

    pub fn large_cell(&mut self, spine: &mut Thread, header: u64) -> Result<Option<u32>> {
        if !self.make_space(spine, cell_words(header))? {
            return Ok(None);
        }
        let cell = self
            .heap
            .allocate_large(Value(header).tag(), header as u32)?;
        Ok(Some(cell))
    }

    fn call_for(&mut self, spine: &mut Thread) -> Result<bool> {
        let reply = self.host_call(spine, false)?;
        let Some((words, reply)) = reply.and_then(|reply| Some((reply_words(&reply)?, reply)))
        else {
            return Ok(false);
        };
        let fits = self.heap.room.len() >= words as usize || self.make_space(spine, words)?;
        if fits {
            let mut next = self.heap.allocate(words)?;
            let result = self.heap.write_reply(&reply, &mut next);
            self.program.complete_instruction(spine, result);
        }
        Ok(fits)
    }

    /// `B` and `C` of the instruction at which the thread has stopped.
    pub fn operands(&self, thread: &Thread) -> [Value; 2] {
        let pc = thread.row(ROW_PC);
        let instruction = self
            .place(pc)
            .map(|place| place.function().code[place.instruction as usize]);
        let read = |operand| match operand {
            Operand::Register(register) => thread.register(register.0.into()),
            Operand::Constant(Constant::Value(value)) => value,
            _ => Value::UNDEFINED,
        };
        instruction.map_or([Value::UNDEFINED; 2], |it| [read(it.b), read(it.c)])
    }
}
