//! One phase on one GPU: it lays the lanes out, runs them over slices of the iterations, and takes in what they leave.

use super::failure::{Cause, Failure};
use super::gpu_copies;
use super::lanes::{Ledger, Phase, PhaseCode, PhaseCost};
use super::replay::Totals;
use super::room::Room;
use super::supply::Supply;
use crate::error::Result;
use crate::gpu::{
    Device, ENOUGH_LANES, Geometry, LaneCode, MAX_COLLECTIONS, Rounds, Throttle, has_ended_plainly,
};
use crate::launch::cpu::worker::{Services, lock};
use crate::machine::Machine;
use crate::machine::heap::{Heap, pages_of};
use crate::platform::clock::Instant;
use crate::tier::Compiled;
use crate::tier::functions::Functions;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

const FRESH_CHUNK_WORDS: u32 = 8;
/// A compiled lane takes enough iterations at a time for about this many instructions.
const RUN_INSTRUCTIONS: f64 = 1024.0;
/// A launch that is still learning ends if the interpreter would have to redo an iteration this
/// long, or this share of the iterations.
const LONG_REDO_INSTRUCTIONS: f64 = 40_000.0;
const REDONE_SHARE: u32 = 4096;
/// Compiled lanes share several copies of a few accumulators, so that they seldom wait for one.
const MAX_ACCUMULATOR_COPIES: u32 = 128;
const COPIED_ENTRIES: u32 = 1 << 15;
/// A compiled function's frame holds those that are inlined in it, and the homes of its values.
const COMPILED_FRAME_FACTOR: u32 = 2;
/// A phase with this many instructions is worth the memory for all the lanes that a card can run.
const LONG_INSTRUCTIONS: f64 = 1e8;
/// Compiled lanes that have shown no progress for this many submissions may be waiting for the interpreter.
const STILL_ROUNDS: u32 = 8;
/// Together, this many of a launch's first submissions have less fuel than one dispatch may.
const STEP_SUBMISSIONS: u32 = 2;
pub const TOO_BIG: Cause = Cause::Unsuited("its data does not fit in the GPU's buffers");

/// What one GPU is to run.
#[derive(Clone)]
pub struct GpuWork {
    pub costs: [PhaseCost; 3],
    pub room: Room,
    pub code: Option<PhaseCode>,
    pub copied_words: Vec<u32>,
    /// Whether it may wait for the driver to compile the interpreter.
    pub may_wait: bool,
}

pub struct GpuRun<'a> {
    work: &'a GpuWork,
    phase: &'a Phase,
    geometry: Geometry,
    pub parameters: Parameters,
    region: Option<&'a Compiled>,
    rounds: Option<Rounds<'a>>,
    /// With more, the launch ends so that its code can be compiled again.
    tolerated_exits: u32,
    control: Vec<u32>,
    fresh: Supply,
    log: Supply,
    throttle: Throttle,
    /// Pages that are fetched with the counters, in case the lanes have finished.
    pub early_pages: Vec<Range<u32>>,
    /// How long the host has waited for its lanes.
    pub dispatching: Duration,
    /// No lane has collected more often.
    collections: u32,
    pub iterations: u32,
}

/// What is asked after each submission that leaves lanes at work.
pub type Look<'a> = &'a mut dyn FnMut(&mut Device, &GpuRun) -> Result<Option<Failure>>;

impl GpuWork {
    fn geometry(
        &self,
        gpu: &Device,
        heap: &Heap,
        phase: &Phase,
        most_lanes: u32,
    ) -> Option<Geometry> {
        let cost = &self.costs[phase.parameters.phase as usize];
        let is_long = cost.instructions * f64::from(phase.count) > LONG_INSTRUCTIONS;
        // Compiled code reserves room for all that it has inlined, at each call.
        let code = PhaseCode::for_phase(self.code.as_ref(), phase).1;
        if let Some(Functions { program, .. }) = code.and_then(PhaseCode::functions) {
            // Tests that collect often leave no room for garbage.
            let allocated_words = heap.collects_every.map_or(cost.allocated_words, |_| 0.0);
            let cost = &PhaseCost {
                allocated_words,
                ..*cost
            };
            let factor = if program.may_recurse {
                COMPILED_FRAME_FACTOR
            } else {
                1
            };
            let stack_slots = self.room.stack_slots(cost, &phase.parameters) * factor;
            // Dead homes keep some garbage alive.
            let half = self.room.arena_half(
                cost,
                phase.count,
                gpu.max_lanes().min(ENOUGH_LANES).min(most_lanes),
            );
            let half = (half + half / 4 + program.spare_words).next_multiple_of(8);
            return gpu.geometry(
                (most_lanes, is_long),
                stack_slots + program.chain_slots + program.extent,
                half,
                true,
            );
        }
        let code = code.and_then(PhaseCode::region);
        let extent = code.map_or(0, |code| code.extent);
        // Then only an iteration that goes back to the interpreter makes garbage.
        let cost = &match code.is_some_and(|code| !code.allocates) {
            true => PhaseCost {
                allocated_words: 0.0,
                ..*cost
            },
            false => *cost,
        };
        gpu.geometry(
            (most_lanes, is_long),
            self.room.stack_slots(cost, &phase.parameters) + extent,
            self.room
                .arena_half(cost, phase.count, gpu.max_lanes().min(most_lanes)),
            false,
        )
    }
}

/// The failure that says most: one that cancelled everything, or else that of the lowest iteration.
fn worst_failure(gpu: &mut Device, lanes: u32) -> Result<Option<Failure>> {
    let rows = gpu.read(Binding::Rows, (ROW_ACCESS + 1) * lanes)?;
    let row = |row: u32, lane: u32| rows[(row * lanes + lane) as usize];
    let failed = (0..lanes).filter(|&lane| row(ROW_STATUS, lane) >= STATUS_HOST_CALL);
    let worst = failed.min_by_key(|&lane| {
        (
            row(ROW_STATUS, lane) >= STATUS_CONFLICT,
            row(ROW_ITERATION, lane),
        )
    });
    Ok(worst.map(|lane| Failure::of_lane(|name| row(name, lane))))
}

impl<'a> GpuRun<'a> {
    /// It writes tables in the heap, so the upload must come after. `None` if the lanes do not fit.
    pub fn new(
        gpu: &Device,
        (work, phase): (&'a GpuWork, &'a Phase),
        heap: &mut Heap,
        ledger: &mut Ledger,
    ) -> Result<Option<Self>> {
        let most_lanes = gpu_copies::most_lanes(ledger, &work.copied_words, phase.count);
        let Some(geometry) = work.geometry(gpu, heap, phase, most_lanes) else {
            return Ok(None);
        };
        let cost = &work.costs[phase.parameters.phase as usize];
        let (mut parameters, code) = PhaseCode::for_phase(work.code.as_ref(), phase);
        let mut rounds = None;
        if let Some(functions) = code.and_then(PhaseCode::functions) {
            let room =
                (ledger.workspace).log_region(heap, functions.program.tables.len() as u32)?;
            functions.write_tables(heap, room.start, &mut parameters);
            rounds = Some(Rounds::new(&functions.pipelines, cost.allocated_words));
        }
        let region = code.and_then(PhaseCode::region).map(|it| &**it);
        let entries = ledger.totals.len() as u32 * ACCUMULATOR_ENTRIES;
        let copies = match region.is_some() && ledger.totals.len() > 1 {
            true => (COPIED_ENTRIES / entries).clamp(1, MAX_ACCUMULATOR_COPIES),
            false => 1,
        };
        let mut parameters = Parameters {
            accumulator_copies: copies,
            accumulator_entries: entries,
            fresh_chunk: FRESH_CHUNK_WORDS,
            ..geometry.parameters(&parameters)
        };
        let copied = (&work.copied_words[..], phase.count);
        gpu_copies::lay_out(heap, ledger, copied, &mut parameters)?;
        let tolerated_exits = match code.is_some_and(|code| code.is_learning) {
            true if rounds.is_some() => geometry.lanes,
            true if cost.instructions > LONG_REDO_INSTRUCTIONS => 0,
            true => geometry.lanes / 16 + phase.count / REDONE_SHARE,
            false => u32::MAX,
        };

        let mut control = vec![0; (CONTROL_ACCUMULATORS + copies * entries) as usize];
        let expected = |each: f64| each * f64::from(phase.count) * 1.25;
        let chunks = f64::from(geometry.lanes * FRESH_CHUNK_WORDS);
        let mut fresh = Supply::new(CONTROL_FRESH, expected(cost.escaped_words) + chunks);
        let mut log = Supply::new(
            CONTROL_LOG,
            expected(cost.records * f64::from(LOG_RECORD_WORDS)),
        );
        match region.map(|it| it.logs) {
            // A lane that goes back to the interpreter can ask for a log.
            Some(false) => log.next_words = 0.0,
            // Compiled code cannot wait for more, so it gets room for a record from every iteration.
            Some(true) => {
                let words = (phase.count + 2 * geometry.lanes) * LOG_RECORD_WORDS;
                log.next_words += f64::from(words);
            }
            None => {}
        }
        if cost.escaped_words > 0.0 {
            fresh.renew(heap, ledger, &mut control, 1)?;
        }
        if cost.records > 0.0 && region.is_none_or(|it| it.logs) {
            log.renew(heap, ledger, &mut control, 0)?;
        }
        Ok(Some(Self {
            work,
            phase,
            geometry,
            parameters,
            region,
            rounds,
            tolerated_exits,
            control,
            fresh,
            log,
            throttle: Throttle::default(),
            early_pages: Vec::new(),
            dispatching: Duration::ZERO,
            collections: 0,
            iterations: 0,
        }))
    }

    pub fn lanes(&self) -> u32 {
        self.geometry.lanes
    }

    /// How many batches lanes have taken from their slice, and the iterations of one.
    pub fn batches(&self) -> (u32, u32) {
        let batch = self.region.map_or(1, |_| self.parameters.run_length);
        (self.control[CONTROL_NEXT as usize], batch)
    }

    /// The pages that lanes fill with their results and their log.
    pub fn regions(&self) -> [Range<u32>; 2] {
        [&self.fresh, &self.log].map(|it| pages_of(&it.region))
    }

    /// Its code, if all that lanes do is to put numbers or existing values in tracked pages.
    pub fn plain_code(&self) -> Option<&'a wgpu::ComputePipeline> {
        let is_plain = self.parameters.has_folds == 0
            && self.work.copied_words.is_empty()
            && self.regions().iter().all(Range::is_empty);
        let code = self.region.filter(|it| !(it.allocates || it.uses_slots));
        code.filter(|_| is_plain)?.pipeline()
    }

    /// What would let one dispatch do all its work, if the host has learnt nothing from it but that it succeeded.
    pub fn throttle_for_steps(&self) -> Option<Throttle> {
        let is_plain =
            self.plain_code().is_some() && has_ended_plainly(&self.control, self.lanes());
        (is_plain && self.throttle.submissions <= STEP_SUBMISSIONS).then_some(self.throttle)
    }

    /// Returns false if the lanes do not fit.
    pub fn begin_slice(&mut self, gpu: &mut Device, slice: &Range<u32>) -> bool {
        if !gpu.prepare_lanes(&self.geometry) {
            return false;
        }
        let cost = &self.work.costs[self.parameters.phase as usize];
        if self.work.copied_words.is_empty() {
            let most = slice.len() as u32 / self.geometry.lanes / 2;
            self.parameters.run_length = ((RUN_INSTRUCTIONS / cost.instructions) as u32)
                .min(most)
                .max(1);
        }
        self.parameters.slice_start = slice.start;
        for (counter, value) in [
            (CONTROL_NEXT, 0),
            (CONTROL_END, slice.end),
            (CONTROL_RETIRED, 0),
        ] {
            self.control[counter as usize] = value;
        }
        self.throttle.submissions = 0;
        gpu.write(Binding::Control, 0, &self.control);
        true
    }

    /// Runs the iterations to their ends. The services are not held while it waits.
    pub fn run_slice(
        &mut self,
        gpu: &mut Device,
        services: &Mutex<Services>,
        slice: Range<u32>,
        look: Look,
    ) -> Result<Option<Failure>> {
        if !self.begin_slice(gpu, &slice) {
            return Ok(Some(Failure::new(TOO_BIG)));
        }
        let mut code = self.region.and_then(|region| {
            Some(LaneCode {
                pipeline: region.pipeline()?,
                allocates: region.allocates,
                is_getting_on: true,
            })
        });
        let mut still_submissions = 0;
        loop {
            let has_moved = self.submit(gpu, code)?;
            still_submissions = if has_moved { 0 } else { still_submissions + 1 };
            let exits = self.control[CONTROL_EXITS as usize];
            let is_over = self.control[CONTROL_RETIRED as usize] == self.geometry.lanes;
            self.note_misses(&mut lock(services));
            let is_slowed = self
                .rounds
                .as_ref()
                .is_none_or(Rounds::is_slowed_by_interpreter);
            if self.control[CONTROL_STRAYED as usize] != 0 {
                return Ok(Some(Failure::new(Cause::Strayed)));
            } else if is_over {
                break;
            } else if is_slowed && exits > self.tolerated_exits {
                return Ok(Some(Failure::new(Cause::Missed { is_stranded: false })));
            } else if let Some(failure) = look(gpu, self)? {
                return Ok(Some(failure));
            }
            if let Some(code) = &mut code {
                code.is_getting_on = exits == 0 && still_submissions < STILL_ROUNDS;
                if !(self.work.may_wait || code.is_getting_on || gpu.has_kernel()) {
                    return Ok(Some(Failure::new(Cause::NeedsInterpreter)));
                }
            }
            let Services { machine, ledger } = &mut *lock(services);
            machine.stop.check()?;
            if !self.resupply(gpu, machine, ledger)? {
                return Ok(Some(Failure::new(TOO_BIG)));
            }
        }
        if self.control[CONTROL_FAILED as usize] != 0 {
            return worst_failure(gpu, self.geometry.lanes);
        }
        self.iterations += slice.len() as u32;
        Ok(None)
    }

    /// Returns whether any lane has taken an iteration, or retired.
    fn submit(&mut self, gpu: &mut Device, code: Option<LaneCode>) -> Result<bool> {
        let position = |it: &[u32]| [CONTROL_NEXT, CONTROL_RETIRED].map(|at| it[at as usize]);
        let (started, before) = (Instant::now(), position(&self.control));
        let (parameters, control) = (&self.parameters, &self.control);
        let (control, collections) = match &mut self.rounds {
            Some(rounds) => rounds.run(gpu, parameters, control)?,
            None => {
                let early = [&self.early_pages[..], &[pages_of(&self.log.region)]].concat();
                let control =
                    gpu.run_lanes(parameters, code, &mut self.throttle, control, &early)?;
                (control, MAX_COLLECTIONS)
            }
        };
        self.dispatching += started.elapsed();
        (self.control, self.collections) = (control, self.collections + collections);
        Ok(position(&self.control) != before)
    }

    fn note_misses(&self, Services { machine, ledger }: &mut Services) {
        let samples = &self.control[CONTROL_EXIT_SAMPLES as usize..CONTROL_ACCUMULATORS as usize];
        let samples = samples.chunks(2).filter(|it| it[0] != 0);
        ledger.misses = samples
            .map(|it| self.phase.miss(&machine.heap, !it[0], it[1]))
            .collect();
    }

    /// Gives lanes the regions that they have asked for. Returns false if those do not fit.
    fn resupply(
        &mut self,
        gpu: &mut Device,
        machine: &mut Machine,
        ledger: &mut Ledger,
    ) -> Result<bool> {
        let (heap, control) = (&mut machine.heap, &mut self.control);
        let wanted_words = std::mem::take(&mut control[CONTROL_WANTED as usize]);
        let wants_log = std::mem::take(&mut control[CONTROL_WANTS_LOG as usize]) != 0;
        if wanted_words != 0 {
            self.fresh.renew(heap, ledger, control, wanted_words)?;
            // What is fetched early is of no use unless it is everything.
            self.early_pages.push(pages_of(&self.fresh.region));
        }
        if wants_log {
            self.log.renew(heap, ledger, control, 0)?;
        }
        if wanted_words == 0 && !wants_log {
            return Ok(true);
        }
        gpu.write(Binding::Control, 0, control);
        Ok(gpu.upload_table(heap))
    }

    /// Hands in the log and the accumulators. Gives the pages that hold the log, and those of the cells
    /// that lanes have moved out of their arenas. Both are still to be fetched.
    pub fn finish(&mut self, machine: &mut Machine, ledger: &mut Ledger) -> [Vec<Range<u32>>; 2] {
        for supply in [&mut self.fresh, &mut self.log] {
            supply.close(&mut machine.heap, ledger, &self.control);
        }
        Totals::merge(&mut ledger.totals, &self.control);
        ledger.log.extend(self.log.used.iter().cloned());
        ledger.most_collections = ledger.most_collections.max(self.collections);
        if self.control[CONTROL_DREW as usize] != 0 {
            machine.note_split_draws();
        }
        [&self.log, &self.fresh].map(|it| it.used.iter().map(pages_of).collect())
    }

    /// How much of its work ran compiled.
    pub fn compiled_share(&self) -> f64 {
        let redone =
            f64::from(self.control[CONTROL_EXITS as usize]) / f64::from(self.iterations.max(1));
        match &self.rounds {
            Some(rounds) => rounds.compiled_share(),
            None => self.region.map_or(0.0, |_| (1.0 - redone).max(0.0)),
        }
    }
}
