//! Runs one thread, in native code where there is some and otherwise in the interpreter.
//!
//! The processor's stack is only a cache of the thread's own. A native frame can always write its
//! state there and be dropped, and the interpreter goes on as if it had made the frame itself.

use super::{Compiled, Native, helpers};
use crate::error::{Error, Result};
use crate::machine::heap::Heap;
use crate::machine::thread::{Access, MAX_SPILLS, STACK_MAPPING, Thread};
use lateral_native::{Conditions, Function, Reason, Remains, UNWOUND};
use lateral_vm_shader::feedback::FEEDBACK_CASES;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

/// How much of the processor's stack native frames may take before they are all dropped. On
/// Windows, the main thread of a program that embeds the engine may have only 1 MiB.
const NATIVE_STACK_BYTES: usize = if cfg!(windows) { 384 << 10 } else { 768 << 10 };
/// The same in a browser, for the spine and for a lane, which runs on top of it.
const WASM_STACK_BYTES: [i64; 2] = [256 << 10, 128 << 10];
/// An estimate of the host's own frames between two native ones, in a browser.
const HOST_FRAME_BYTES: i64 = 1 << 10;
/// The stack is made valid this many slots beyond what is asked for.
const SPARE_STACK_SLOTS: u32 = 256;

/// The thread must not go on. Its host knows why.
pub struct Ended;

pub type Served<T> = std::result::Result<T, Ended>;

/// What serves the spine, or a CPU lane. Whatever takes a `stack_top` may collect if it is given one.
pub trait Host {
    fn thread(&mut self) -> &mut Thread;
    fn heap(&mut self) -> &mut Heap;
    fn conditions(&self) -> Conditions;
    /// Ends the thread with this error.
    fn abort(&mut self, error: Error) -> Ended;
    /// Runs the interpreter until it stops with `STATUS_HOT` or `STATUS_RETURNED`.
    /// `STATUS_AT_LOOP` asks for all native frames to be dropped.
    fn interpret(&mut self) -> Served<u32>;
    /// Runs one instruction. Gives false, and has no effect, if the interpreter must do it.
    fn step(&mut self, stack_top: u32) -> Served<bool>;
    /// Gives the address to use for the word, or `None` if the interpreter must make the access.
    fn claim(&mut self, address: u32, access: Access) -> Served<Option<u32>>;
    /// Gives `None` if the interpreter must do it.
    fn allocate(&mut self, words: u32, stack_top: Option<u32>) -> Served<Option<u32>>;
    /// A complete cell with pages of its own, if that is how the thread makes one of this size.
    fn allocate_large(&mut self, header: u64, stack_top: u32) -> Option<Served<Option<u32>>>;
    /// Room that must be given at once.
    fn allocate_for_exit(&mut self, words: u32) -> Served<u32>;
    /// The running frame does not fit in the stack.
    fn overflow(&mut self) -> Served<()>;
    fn check_in(&mut self) -> Served<()>;
    /// Whether it is time to tell it where the thread is.
    fn wants_sample(&self) -> bool {
        false
    }
    /// The pcs of the frames, from the running one down.
    fn sample(&mut self, _pcs: &[u32]) {}
    /// Gives false, and has no effect, if the words need the interpreter's checks.
    fn copy_words(&mut self, cell: u32, target: u32, source: Range<u32>) -> bool;
    /// The heap word holds a pointer that the collector would not find.
    fn remember(&mut self, address: u32) -> Served<()>;
}

pub struct Driver<'a> {
    pub(super) host: &'a mut dyn Host,
    native: &'a Arc<Native>,
    conditions: Conditions,
    /// The frame whose code the innermost [`Self::run_frame`] has entered.
    entered: u32,
    /// Set while all native frames are being dropped.
    pub(super) is_unwinding: bool,
    pub(super) has_ended: bool,
    /// It cannot pass through native frames, so it waits here until they are gone.
    pub(super) panic: Option<Box<dyn Any + Send>>,
}

impl<'a> Driver<'a> {
    /// Runs the thread until its host ends it. The tier must have adopted the host's conditions.
    pub fn run(native: &'a Arc<Native>, host: &'a mut dyn Host) {
        let conditions = host.conditions();
        let thread = host.thread();
        thread.set_row(ROW_HEAT_LIMIT, native.heat_limit());
        thread.context.helpers = helpers::table(conditions.in_lane);
        thread.context.entries = native.entries_pointer(conditions.in_lane).into();
        let here = std::ptr::from_ref(&conditions).addr();
        thread.context.native_limit = here.saturating_sub(NATIVE_STACK_BYTES) as u64;
        thread.context.stack_budget = WASM_STACK_BYTES[usize::from(conditions.in_lane)];
        let mut driver = Self {
            host,
            native,
            conditions,
            entered: 0,
            is_unwinding: false,
            has_ended: false,
            panic: None,
        };
        driver.run_frame(0, None);
        driver.thread().set_row(ROW_HEAT_LIMIT, 0);
        if let Some(panic) = driver.panic {
            std::panic::resume_unwind(panic);
        }
    }

    pub(super) fn thread(&mut self) -> &mut Thread {
        self.host.thread()
    }

    pub(super) fn unless_ended<T>(&mut self, outcome: Served<T>) -> Option<T> {
        self.has_ended |= outcome.is_err();
        self.is_unwinding |= outcome.is_err();
        outcome.ok()
    }

    fn unless_failed<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let outcome = outcome.map_err(|error| self.host.abort(error));
        self.unless_ended(outcome)
    }

    /// Runs until the frame at `floor` returns or is dropped, having just arrived at a hot `place`.
    pub(super) fn run_frame(&mut self, floor: u32, mut place: Option<u32>) -> u64 {
        let outer = (self.thread().row(ROW_FLOOR), self.entered);
        let is_in_native_code = self.thread().stopwatch.switch(false);
        self.thread().set_row(ROW_FLOOR, floor);
        let result = loop {
            self.is_unwinding &= floor != 0 || self.has_ended;
            let base = self.thread().row(ROW_BASE);
            if self.is_unwinding || base < floor {
                break UNWOUND;
            }
            let result = match place.take().and_then(|place| self.code_at(place)) {
                Some(code) => self.enter(code, base),
                None if self.has_ended => UNWOUND,
                None => self.interpret(floor, &mut place),
            };
            if result == UNWOUND {
                continue;
            }
            let (is_unwinding, thread) = (self.is_unwinding, self.thread());
            if thread.row(ROW_BASE) == floor && !is_unwinding {
                break result;
            }
            thread.set_register(FRAME_NEW_TARGET, Value(result));
            thread.set_row(ROW_PC, RETURN_PC);
        };
        self.thread().set_row(ROW_FLOOR, outer.0);
        self.entered = outer.1;
        self.thread().stopwatch.switch(is_in_native_code);
        result
    }

    /// Gives the result of the frame at `floor` if it returns.
    fn interpret(&mut self, floor: u32, place: &mut Option<u32>) -> u64 {
        let status = self.host.interpret();
        let status = self.unless_ended(status);
        let conditions = self.host.conditions();
        self.is_unwinding |= status == Some(STATUS_AT_LOOP);
        if std::mem::replace(&mut self.conditions, conditions) != conditions {
            self.native.adopt(conditions);
            self.is_unwinding = true;
        }
        let thread = self.thread();
        *place = (status == Some(STATUS_HOT)).then(|| thread.row(ROW_DETAIL));
        match status == Some(STATUS_RETURNED) && thread.row(ROW_BASE) == floor {
            true => thread.register(FRAME_THIS).0,
            false => UNWOUND,
        }
    }

    pub(super) fn installed(&self, place: u32) -> Option<Function> {
        let entries = &self.native.role(self.conditions.in_lane).entries;
        let distance = entries.atomic(place).load(Acquire) as usize;
        let address = (helpers::INTERPRET as usize).wrapping_add(distance);
        let code = std::ptr::with_exposed_provenance::<u8>(address);
        // SAFETY: an entry leads to the start of code that stays mapped, and that is a `Function`.
        (distance != 0).then(|| unsafe { std::mem::transmute::<*const u8, Function>(code) })
    }

    fn code_at(&mut self, place: u32) -> Option<Function> {
        if self.installed(place).is_none() {
            self.unless_failed(self.native.at_hot(place, self.conditions.in_lane))?;
        }
        let code = self.installed(place)?;
        self.note_caller(place);
        #[cfg(not(target_arch = "wasm32"))]
        if self.thread().context.trampoline.bits() == 0 {
            self.thread().context.trampoline =
                self.unless_failed(super::trampoline())?.cast_mut().into();
        }
        Some(code)
    }

    /// The report lists a built-in's loop at the script's call of it.
    fn note_caller(&mut self, place: u32) {
        let in_lane = self.conditions.in_lane;
        let thread = self.thread();
        let is_builtin = place < thread.program_word(FIRST_SCRIPT_PC) as u32;
        if is_builtin && !in_lane && place == thread.row(ROW_PC) {
            let call = thread.script_pc();
            thread.entered_loops.insert((place, call));
        }
    }

    fn enter(&mut self, code: Function, base: u32) -> u64 {
        self.entered = base;
        let link = self.thread().stack[base + FRAME_LINK];
        self.thread().stopwatch.switch(true);
        let result = self.call(
            code,
            base,
            link >> LINK_COUNT_SHIFT & u64::from(MAX_ARGUMENTS),
        );
        self.thread().stopwatch.switch(false);
        if result != UNWOUND {
            self.thread().set_row(ROW_BASE, base);
        }
        result
    }

    pub(super) fn call(&mut self, code: Function, base: u32, count: u64) -> u64 {
        let context = self.thread().context.pointer();
        let frame = self
            .thread()
            .stack
            .pointer()
            .cast::<u64>()
            .wrapping_add(base as usize);
        // SAFETY: the code was compiled for this machine under the present conditions, and the frame
        // is one that the interpreter could run. Helpers reach the driver only through the pointer
        // that is made here, and `self` is not used until the code returns.
        unsafe {
            let outer = std::mem::replace(
                &mut (*context).driver,
                std::ptr::from_mut(self).cast::<()>().into(),
            );
            (*context).stack_budget -= HOST_FRAME_BYTES;
            let result = code(context.into(), frame.into(), count);
            (*context).stack_budget += HOST_FRAME_BYTES;
            (*context).driver = outer;
            result
        }
    }

    /// Whether native frames have taken all of the processor's stack that they may.
    pub(super) fn is_deep(&mut self) -> bool {
        let context = &self.thread().context;
        let budget = context.stack_budget;
        match cfg!(target_arch = "wasm32") {
            true => budget < 0,
            false => (std::ptr::from_ref(&budget).addr() as u64) < context.native_limit,
        }
    }

    /// Makes the slots below `end` valid, as the kernel's `reserve_stack` does.
    pub(super) fn reserve(&mut self, end: u32) -> bool {
        let thread = self.thread();
        let (high_water, limit) = (thread.row(ROW_HIGH_WATER), thread.row(ROW_STACK_LIMIT));
        if end > high_water && end <= limit {
            let end = limit.min(end + SPARE_STACK_SLOTS);
            thread.stack[high_water..end].fill(Value::UNDEFINED.0);
            thread.set_row(ROW_HIGH_WATER, end);
        }
        end <= limit.max(high_water)
    }

    /// Counts an arrival as the interpreter does. Gives the place if it is hot.
    pub(super) fn arrive(&mut self, place: u32) -> Option<u32> {
        let heat = self.native.heat(place, self.conditions.in_lane);
        let arrivals = heat.load(Relaxed);
        if arrivals as i32 >= self.native.heat_limit() as i32 {
            return Some(place);
        }
        heat.store(arrivals.wrapping_add(1), Relaxed);
        None
    }

    /// Points the interpreter at the start of a frame that native code has made. Gives its record.
    pub(super) fn begin_call(&mut self, base: u32, count: u32) -> Option<u32> {
        let callee = Value(self.thread().stack[base + FRAME_CALLEE]);
        let code = self.host.heap().value(callee.payload() + FUNCTION_CODE);
        let parameters = code.tag() >> CODE_PARAMETERS_SHIFT & CODE_PARAMETERS_MASK;
        let pc = code.payload() + RECORD_WORDS + count.min(parameters) * INSTRUCTION_WORDS;
        self.thread().set_row(ROW_BASE, base);
        self.thread().set_row(ROW_PC, pc);
        let calls = self.native.feedback_word(code.payload() + FEEDBACK_CASES);
        calls.store(calls.load(Relaxed) + 1, Relaxed);
        self.reserve_frame(base, code.tag())
            .then_some(code.payload())
    }

    pub(super) fn reserve_frame(&mut self, base: u32, code_bits: u32) -> bool {
        let fits = self.reserve(base + (code_bits & CODE_FRAME_MASK) + FRAME_SLACK);
        if !fits {
            let outcome = self.host.overflow();
            self.unless_ended(outcome);
        }
        fits
    }

    pub(super) fn compiled(&mut self, digest: u64) -> Option<&'a Compiled> {
        if !self.thread().known_code.contains_key(&digest) {
            let compiled = self.native.compiled(self.conditions.in_lane, digest);
            let lost = || Error::Internal("native code is not listed".to_owned());
            let compiled = self.unless_failed(compiled.ok_or_else(lost))?;
            self.thread().known_code.insert(digest, compiled);
        }
        let known = Arc::as_ptr(&self.thread().known_code[&digest]);
        // SAFETY: the tier outlives the driver and drops no compilation. Counting references instead
        // would make lanes fight for one cache line at every exit.
        Some(unsafe { &*known })
    }

    /// Whether the frame's code was entered from the interpreter, which then has it back at an exit.
    pub(super) fn was_entered(&self, base: u32) -> bool {
        base == self.entered
    }

    /// Gives the frames of the code at `base` to the interpreter, and gives what that code returns.
    pub(super) fn leave(&mut self, base: u32, digest: u64, exit: usize) -> Option<u64> {
        let compiled = self.compiled(digest)?;
        let (cause, recipe) = compiled.description.exits[exit];
        let recipe = &compiled.description.recipes[recipe as usize];
        let running = self.thread().row(ROW_BASE).checked_sub(base);
        let caught_in = match recipe.resumes_at {
            Some(_) => None,
            None => Some(running?),
        };
        let address = match recipe.words() {
            0 => Ok(0),
            words => self.host.allocate_for_exit(words),
        };
        let address = self.unless_ended(address)?;
        let heap = self.host.heap().words.pointer().cast::<u64>();
        let thread = self.thread();
        let remains = Remains {
            spills: &thread.spills[0..MAX_SPILLS],
            // SAFETY: the heap's mapping has a word for every address, and nothing writes a top-level variable meanwhile.
            variable: &|cell| unsafe { *heap.add(cell as usize) },
            caught_in,
        };
        let cells = recipe.rebuild(&remains, &mut thread.stack[base..STACK_MAPPING], address);
        if let Some((offset, pc)) = recipe.resumes_at {
            thread.set_row(ROW_BASE, base + offset);
            thread.set_row(ROW_PC, pc);
        }
        self.host.heap().words[address..address + recipe.words()].copy_from_slice(&cells);
        if cause.reason != Reason::Routine {
            self.count_miss(compiled, exit);
        }
        let handler = caught_in.and_then(|_| {
            let pc = self.thread().row(ROW_PC);
            self.arrive(pc)
        });
        (!self.is_unwinding && !self.was_entered(base)).then(|| self.run_frame(base, handler))
    }

    fn count_miss(&mut self, compiled: &Compiled, exit: usize) {
        compiled.misses[exit].fetch_add(1, Relaxed);
        self.native.misses.fetch_add(1, Relaxed);
        if compiled.patience.fetch_sub(1, Relaxed) == 1 {
            self.unless_failed(self.native.replace(compiled));
        }
    }
}
