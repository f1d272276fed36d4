//! One CPU lane: runs batches of iterations, and is served each time it stops.

use super::copies::{Batch, Copies};
use super::memory::NURSERY_WORDS;
use super::salvage::Waypoints;
use crate::calls::Reply;
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::lanes::Ledger;
use crate::launch::execute::replay::Totals;
use crate::machine::Machine;
use crate::machine::cells::reply_words;
use crate::machine::lane_calls::LaneCalls;
use crate::machine::region::Region;
use crate::machine::thread::Thread;
use crate::native::new_feedback;
use crate::stop::Stop;
use crate::tier::Compiled;
use lateral_compiler::specialise::ExitKind;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::num::NonZeroU16;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How many instructions a lane runs before it asks whether to go on.
pub const FUEL: u32 = 20_000;
/// The turns of compiled loops between two stops.
const COMPILED_FUEL: u32 = 1 << 16;
const LOW_WATER_WORDS: u32 = 1 << 12;
const LANE_STACK_SLOTS: u32 = 1 << 20;
/// For one batch.
const MAX_COPIES: usize = 1 << 20;
const MAX_MISSES: usize = 1 << 16;
const FRESH_CHUNK_WORDS: u32 = 256;
const FIRST_REGION_WORDS: u32 = 3 * PAGE_WORDS;

/// What lanes take turns to use.
pub struct Services<'a> {
    pub machine: &'a mut Machine,
    pub ledger: &'a mut Ledger,
}

impl Services<'_> {
    /// Checks a batch that starts with this iteration against what earlier ones have changed.
    pub fn check(&self, batch: &Batch, first: u32) -> std::result::Result<(), Failure> {
        let bits = &self.machine.launch_memory.changes;
        (self.ledger.changes).check(batch, first, bits, &self.machine.heap)
    }
}

pub fn lock<'a, T>(shared: &'a Mutex<T>) -> MutexGuard<'a, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a lane has used in this phase.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub instructions: u64,
    /// Those that it ran in its turn, while later iterations waited.
    pub awaited_instructions: u64,
    /// All that came after its turn began, though it may have passed something on sooner.
    pub tail_instructions: u64,
    /// The most that it ran between two changes of forwarded words.
    pub longest_lull: u64,
    pub allocated_words: u64,
    pub escaped_words: u64,
    pub peak_live_words: u32,
    pub host_calls: u64,
}

pub struct Worker {
    pub thread: Thread,
    pub usage: Usage,
    /// The iterations that have left compiled code in this phase, each with its exit.
    pub misses: Vec<(u32, u32)>,
    /// Set when a rehearsal draws a random number.
    pub has_drawn: bool,
    /// Whether it must fail in this phase rather than fetch a page or call the host.
    pub is_confined: bool,
    /// Set when it adds to the launch's workspace.
    pub has_taken_region: bool,
    /// The time and the iterations of the last batch that it finished.
    pub last_batch: (Duration, u32),
    /// How many studies it has run.
    pub studies: u32,
    compiled: Option<Arc<Compiled>>,
    pub calls: LaneCalls,
    pub stop: Stop,
    pub(super) arena: Range<u32>,
    pub(super) is_measuring: bool,
    pub(super) collects_every: Option<NonZeroU16>,
    /// The start of the log region in use, and the records in earlier ones.
    pub(super) log_start: u32,
    pub(super) log: Vec<Range<u32>>,
    pub(super) region_words: u32,
    pub copies: Copies,
    pub waypoints: Waypoints,
    /// Where a rehearsal's feedback goes.
    unread_feedback: Option<Region<u64>>,
    /// The phase's own. The lane may skip ahead of it.
    first_epoch: u32,
}

impl Worker {
    /// The index must be below the machine's number of lanes.
    ///
    /// # Safety
    /// As for [`Machine::new_thread`], and no other lane may have this index.
    pub unsafe fn new(machine: &Machine, index: u32) -> Result<Self> {
        let (arenas, count) = (machine.heap.extents.arenas(), machine.heap.extents.lanes);
        assert!(index < count);
        let share = (arenas.end - arenas.start) / count / PAGE_WORDS * PAGE_WORDS;
        let start = arenas.start + index * share;
        // SAFETY: the caller vouches for the machine, and the index gives an arena of its own.
        let (mut thread, calls) = unsafe { (machine.new_thread(true)?, LaneCalls::new(machine)) };
        thread.stopwatch.is_on = machine.watching.is_some_and(|it| it.counts_short_runs);
        Ok(Self {
            thread,
            usage: Usage::default(),
            misses: Vec::new(),
            has_drawn: false,
            is_confined: false,
            has_taken_region: false,
            last_batch: Default::default(),
            studies: 0,
            compiled: None,
            calls,
            stop: machine.stop.clone(),
            arena: start..start + share,
            is_measuring: false,
            collects_every: machine.heap.collects_every,
            log_start: 0,
            log: Vec::new(),
            region_words: 0,
            copies: Copies::default(),
            waypoints: Waypoints::default(),
            unread_feedback: None,
            first_epoch: 0,
        })
    }

    pub fn begin_phase(
        &mut self,
        parameters: &Parameters,
        accumulators: usize,
        is_measuring: bool,
        compiled: Option<&Arc<Compiled>>,
    ) {
        self.first_epoch = parameters.first_epoch;
        self.compiled = compiled.cloned();
        self.thread.module = compiled.and_then(|it| it.kernel().cloned());
        self.misses.clear();
        self.last_batch = Default::default();
        self.waypoints = Waypoints::new(accumulators);
        (self.is_measuring, self.is_confined) = (is_measuring, false);
        let mut parameters = Parameters {
            lane_count: 1,
            stack_slots: LANE_STACK_SLOTS,
            arena_start: self.arena.start,
            arena_half: self.arena.len() as u32 / 2,
            fresh_chunk: FRESH_CHUNK_WORDS,
            compiled_fuel: COMPILED_FUEL,
            low_water: (parameters.low_water)
                .min(self.arena.len() as u32 / 16)
                .max(LOW_WATER_WORDS),
            early_words: NURSERY_WORDS / 2,
            ..*parameters
        };
        self.thread.control[0..CONTROL_ACCUMULATORS + accumulators as u32 * ACCUMULATOR_ENTRIES]
            .fill(0);
        self.thread.context.rows.fill(0);
        // With no fuel, it only sets itself up.
        self.thread.set_parameters(&parameters);
        self.thread.run();
        parameters.fuel = FUEL;
        self.thread.set_parameters(&parameters);
        self.limit_room(0, 0);
        (self.usage, self.log_start, self.region_words) = (Usage::default(), 0, FIRST_REGION_WORDS);
        self.log.clear();
    }

    /// Has the interpreter take notes that nobody reads. Gives the old place for them.
    pub fn discard_feedback(&mut self) -> Result<*mut u8> {
        let region = self
            .unread_feedback
            .take()
            .map_or_else(|| new_feedback(self.calls.heap_to_read().extents), Ok)?;
        let pointer = self.unread_feedback.insert(region).pointer();
        // SAFETY: it has the full size, and lasts as long as the thread.
        Ok(unsafe { self.thread.replace_feedback(pointer) })
    }

    pub fn assign(&mut self, iterations: Range<u32>) {
        (self.copies.first, self.copies.has_released) = (iterations.start, false);
        self.thread.control[CONTROL_NEXT] = iterations.start;
        self.thread.control[CONTROL_END] = iterations.end;
    }

    /// Why it has stopped before its batch was done.
    pub fn failure(&self) -> Failure {
        (self.copies.conflict).unwrap_or_else(|| Failure::of_thread(&self.thread))
    }

    /// What stands for the present addresses of its arena's cells.
    pub fn epoch(&self) -> u32 {
        self.thread.parameters.first_epoch + self.thread.row(ROW_COLLECTIONS)
    }

    pub fn skip_to_epoch(&mut self, epoch: u32) {
        let mut parameters = self.thread.parameters;
        parameters.first_epoch += epoch.saturating_sub(self.epoch());
        if parameters != self.thread.parameters {
            self.thread.set_parameters(&parameters);
        }
    }

    pub fn note_draws(&mut self) {
        self.has_drawn |= self.thread.row(ROW_STREAM_PART) != NO_STREAM;
    }

    /// Makes an interpreting lane drop the rest of its iteration.
    pub fn abandon_iteration(&mut self) {
        self.thread.stack[0..LANE_SLOTS].fill(Value::UNDEFINED.0);
        self.thread.set_row(ROW_PC, NEXT_ITERATION_PC);
        self.thread.set_row(ROW_BASE, LANE_FRAME);
        self.thread.set_row(ROW_ORIGIN, 0);
    }

    /// Returns true once the batch is done. Otherwise the lane has failed, or `goes_on` said no,
    /// and it can be resumed.
    pub fn run(
        &mut self,
        services: &Mutex<Services>,
        goes_on: impl Fn(&Self) -> bool,
    ) -> Result<bool> {
        loop {
            self.stop.check()?;
            let top = self.thread.row(ROW_TOP);
            let fuel = self.thread.parameters.fuel;
            self.thread.set_row(ROW_FUEL_LEFT, fuel);
            let status = self.thread.run();
            self.usage.instructions += u64::from(fuel - self.thread.row(ROW_FUEL_LEFT));
            self.usage.allocated_words += u64::from(self.thread.row(ROW_TOP) - top);
            if self.copies.is_in_head {
                self.release_if_due();
            }
            self.pass_words_if_quiet();
            let is_driven = self.thread.row(ROW_HEAT_LIMIT) != 0;
            match status {
                STATUS_DONE | STATUS_FINISHING => return Ok(true),
                STATUS_HOT if is_driven => return Ok(false),
                _ if self.serve(status, services)? => {}
                _ => return Ok(false),
            }
            if !goes_on(self) {
                self.thread.set_row(ROW_STATUS, STATUS_RUNNING);
                return Ok(false);
            }
        }
    }

    /// Gives the lane what it has stopped for. Returns false if it has failed.
    pub fn serve(&mut self, status: u32, services: &Mutex<Services>) -> Result<bool> {
        let detail = self.thread.row(ROW_DETAIL);
        match status {
            STATUS_RUNNING | STATUS_HOT => Ok(true),
            STATUS_EXIT => self.leave_compiled(services).map(|()| true),
            STATUS_NEEDS_ROOM => self.collect(services),
            STATUS_WAITS => self.await_word(detail, services),
            STATUS_TOKEN => self.await_token(services),
            STATUS_NEEDS_LOG if detail == CONTROL_COPIES && self.copy_count() > MAX_COPIES => {
                self.copies.conflict = Some(Failure {
                    iteration: self.copies.first,
                    ..Failure::new(Cause::Unsuited(
                        "an iteration uses too much that others may write",
                    ))
                });
                Ok(false)
            }
            STATUS_NEEDS_LOG if detail == CONTROL_COPIES => {
                self.add_room_for_copies(services).map(|()| true)
            }
            STATUS_NEEDS_LOG => self.replace_log_region(services).map(|()| true),
            STATUS_STALE | STATUS_HOST_CALL if self.is_confined => Ok(false),
            STATUS_STALE => {
                let words = detail..detail + self.thread.row(ROW_ACCESS);
                lock(services).machine.bring_nearby(words).map(|()| true)
            }
            STATUS_HOST_CALL => self.call_host(services),
            _ => Ok(false),
        }
    }

    /// Moves its results out of the arena, and hands in its log and accumulators.
    pub fn finish(&mut self, services: &Mutex<Services>) -> Result<bool> {
        if !self.move_results(services)? {
            return Ok(false);
        }
        self.close_log_region();
        let control = &self.thread.control;
        let Services { machine, ledger } = &mut *lock(services);
        if control[CONTROL_DREW] != 0 {
            ledger.has_drawn = true;
            machine.note_split_draws();
        }
        let fresh = control[CONTROL_FRESH]..control[CONTROL_FRESH + 1];
        self.usage.escaped_words -= u64::from(fresh.end.saturating_sub(fresh.start));
        self.usage.escaped_words -=
            u64::from(self.thread.row(ROW_FRESH_LIMIT) - self.thread.row(ROW_FRESH_TOP));
        ledger.workspace.trim(&mut machine.heap, fresh);
        ledger.most_collections = (ledger.most_collections).max(self.epoch() - self.first_epoch);
        ledger.log.append(&mut self.log);
        let entries = CONTROL_ACCUMULATORS + ledger.totals.len() as u32 * ACCUMULATOR_ENTRIES;
        Totals::merge(&mut ledger.totals, &control[0..entries]);
        Ok(true)
    }

    fn leave_compiled(&mut self, services: &Mutex<Services>) -> Result<()> {
        let miss = (self.thread.row(ROW_ITERATION), self.thread.row(ROW_DETAIL));
        let root_frame = self.thread.parameters.root_frame;
        if let Some(compiled) = &self.compiled {
            let cell = self.thread.row(ROW_CELL);
            let is_miss = match compiled.leave(self.calls.heap(), &mut self.thread, root_frame)? {
                ExitKind::Guess | ExitKind::NoRoom | ExitKind::NoFuel => true,
                ExitKind::Stale => !lock(services).machine.bring_whole(cell, true)?,
                ExitKind::Routine | ExitKind::Unsupported => false,
            };
            if is_miss && self.misses.len() < MAX_MISSES {
                self.misses.push(miss);
            }
        }
        Ok(())
    }

    /// Answers a call that reads the clock, once it is the iteration's turn.
    fn read_clock(&mut self, services: &Mutex<Services>) -> Result<Option<Reply>> {
        let read = |lane: &Thread| lock(services).machine.wanted_clock(lane);
        if read(&self.thread).is_none() {
            return Ok(None);
        }
        if !lock(services).ledger.awaits_clock {
            self.thread.set_row(ROW_STATUS, STATUS_TOKEN);
            self.thread.set_row(ROW_DETAIL, CLOCK_TARGET);
            return Ok(None);
        }
        let has_turn = self.take_turn(services)?;
        Ok(read(&self.thread).filter(|_| has_turn).map(Reply::number))
    }

    /// Returns false for a call that only the spine may make.
    fn call_host(&mut self, services: &Mutex<Services>) -> Result<bool> {
        self.usage.host_calls += 1;
        let reply = self
            .calls
            .call(&self.thread, |work| work(lock(services).machine));
        let reply = match reply? {
            None => self.read_clock(services)?,
            reply => reply,
        };
        let Some(reply) = reply else {
            return Ok(false);
        };
        let Some(words) = reply_words(&reply) else {
            return Ok(false);
        };
        if self.thread.row(ROW_LIMIT) - self.thread.row(ROW_TOP) < words {
            // The call is pure, so it can simply be made again.
            self.thread.set_row(ROW_SEGMENT, SEGMENT_NONE);
            self.thread.set_row(ROW_STATUS, STATUS_NEEDS_ROOM);
            self.thread.set_row(ROW_DETAIL, words);
            return self.collect(services);
        }
        self.calls.complete(&mut self.thread, &reply);
        Ok(true)
    }
}
