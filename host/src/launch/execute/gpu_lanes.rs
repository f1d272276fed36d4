//! Runs a launch on the GPU.

use super::failure::{Cause, Failure};
use super::gpu_copies;
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode, PhaseCost};
use super::replay::Totals;
use super::room::Room;
use super::supply::{MAX_REGION_WORDS, Supply};
use super::tracking::{TrackedRun, Tracking, marks_of};
use crate::error::Result;
use crate::gpu::{
    Device, ENOUGH_LANES, Geometry, LaneCode, MAX_COLLECTIONS, Rounds, Throttle, pages_to_keep,
};
use crate::machine::Machine;
use crate::machine::heap::{Heap, pages_of};
use crate::machine::residency::is_remote;
use crate::progress::Progress;
use crate::tier::functions::Functions;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use std::ops::Range;
use std::time::{Duration, Instant};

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
const ROUNDS_A_CHECK: u32 = 64;
/// A phase with this many instructions is worth the memory for all the lanes that a card can run.
const LONG_INSTRUCTIONS: f64 = 1e8;
/// Compiled lanes that have shown no progress for this many submissions may be waiting for the interpreter.
const STILL_ROUNDS: u32 = 8;
const TOO_BIG: Cause = Cause::Unsuited("its data does not fit in the GPU's buffers");

pub struct GpuLanes {
    costs: [PhaseCost; 3],
    room: Room,
    code: Option<PhaseCode>,
    copied_words: Vec<u32>,
    /// How long its dispatches may take before the launch is given up.
    patience: Option<Duration>,
    /// The tracked pages that were there before the launch, once it has begun. Only those whose
    /// contents are nowhere but on the GPU have been copied.
    saved: Vec<Range<u32>>,
    copied: Vec<Range<u32>>,
}

impl GpuLanes {
    pub fn new(
        costs: [PhaseCost; 3],
        room: Room,
        code: Option<PhaseCode>,
        copied_words: Vec<u32>,
        patience: Option<Duration>,
    ) -> Self {
        Self {
            costs,
            room,
            code,
            copied_words,
            patience,
            saved: Vec::new(),
            copied: Vec::new(),
        }
    }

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

impl Lanes for GpuLanes {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        self
    }

    fn copied_words(&self) -> Option<&[u32]> {
        Some(&self.copied_words)
    }

    fn uses_slots(&self, phase: u32) -> bool {
        self.code
            .as_ref()
            .is_some_and(|code| code.uses_slots(phase))
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let (gpu, heap) = (Device::still_open(&mut machine.gpu)?, &mut machine.heap);
        let Some(geometry) = self
            .geometry(
                gpu,
                heap,
                phase,
                gpu_copies::most_lanes(ledger, &self.copied_words, phase.count),
            )
            .filter(|geometry| gpu.prepare_lanes(geometry))
        else {
            return Ok(Some(Failure::new(TOO_BIG)));
        };
        let cost = &self.costs[phase.parameters.phase as usize];
        let (mut parameters, code) = PhaseCode::for_phase(self.code.as_ref(), phase);
        let is_learning = code.is_some_and(|code| code.is_learning);
        let mut rounds = None;
        if let Some(functions) = code.and_then(PhaseCode::functions) {
            let room = ledger
                .workspace
                .log_region(heap, functions.program.tables.len() as u32)?;
            functions.write_tables(heap, room.start, &mut parameters);
            rounds = Some(Rounds::new(&functions.pipelines, cost.allocated_words));
        }
        let code = code.and_then(PhaseCode::region);
        let mut pipeline = code.and_then(|code| {
            Some(LaneCode {
                pipeline: code.pipeline()?,
                allocates: code.allocates,
                is_getting_on: true,
            })
        });
        let entries = ledger.totals.len() as u32 * ACCUMULATOR_ENTRIES;
        let copies = match code.is_some() && ledger.totals.len() > 1 {
            true => (COPIED_ENTRIES / entries).clamp(1, MAX_ACCUMULATOR_COPIES),
            false => 1,
        };
        let mut parameters = Parameters {
            accumulator_copies: copies,
            accumulator_entries: entries,
            fresh_chunk: FRESH_CHUNK_WORDS,
            run_length: ((RUN_INSTRUCTIONS / cost.instructions) as u32)
                .min(phase.count / geometry.lanes / 2)
                .max(1),
            ..geometry.parameters(&parameters)
        };
        gpu_copies::lay_out(
            heap,
            ledger,
            (&self.copied_words, phase.count),
            &mut parameters,
        )?;
        let tolerated_exits = match is_learning {
            true if rounds.is_some() => geometry.lanes,
            true if cost.instructions > LONG_REDO_INSTRUCTIONS => 0,
            true => geometry.lanes / 16 + phase.count / REDONE_SHARE,
            false => u32::MAX,
        };
        let mut control = vec![0; (CONTROL_ACCUMULATORS + copies * entries) as usize];
        control[CONTROL_END as usize] = phase.count;

        let expected = |each: f64| each * f64::from(phase.count) * 1.25;
        let mut fresh = Supply::new(
            CONTROL_FRESH,
            expected(cost.escaped_words) + f64::from(geometry.lanes * FRESH_CHUNK_WORDS),
        );
        let mut log = Supply::new(
            CONTROL_LOG,
            expected(cost.records * f64::from(LOG_RECORD_WORDS)),
        );
        let (mut wants_fresh, mut wants_log) =
            (u32::from(cost.escaped_words > 0.0), cost.records > 0.0);
        if code.is_some_and(|code| !code.logs) {
            // A lane that goes back to the interpreter can ask for a log.
            wants_log = false;
            log.next_words = 0.0;
        } else if code.is_some() {
            // Compiled code cannot wait for more, so it gets room for a record from every iteration.
            log.next_words += f64::from((phase.count + 2 * geometry.lanes) * LOG_RECORD_WORDS)
                .min(MAX_REGION_WORDS);
        }
        let progress = Progress::new(machine.shows_progress, "GPU", phase.count);
        let batch = code.map_or(1, |_| parameters.run_length);
        let (mut throttle, mut moved_at) = (Throttle::default(), 0);
        for round in 0.. {
            machine.stop.check()?;
            if wants_fresh != 0 {
                fresh.renew(heap, ledger, &mut control, wants_fresh)?;
            }
            if wants_log {
                log.renew(heap, ledger, &mut control, 0)?;
            }
            if round == 0 || wants_fresh != 0 || wants_log {
                control[CONTROL_WANTED as usize..=CONTROL_WANTS_LOG as usize].fill(0);
                if !gpu.upload(heap, &machine.program)? {
                    return Ok(Some(Failure::new(TOO_BIG)));
                }
                gpu.write(Binding::Control, 0, &control);
            }
            let mut results = ledger.workspace.result_pages();
            results.push(pages_of(&log.region));
            if phase.parameters.park_pc == 0 && phase.parameters.phase != PHASE_INNER {
                results.extend(self.saved.iter().map(|pages| pages_to_keep(heap, pages)));
            }
            let submitted = Instant::now();
            let position = |it: &[u32]| [CONTROL_NEXT, CONTROL_RETIRED].map(|at| it[at as usize]);
            let before = position(&control);
            let collections;
            (control, collections) = match &mut rounds {
                Some(rounds) => rounds.run(gpu, &parameters, &control)?,
                None => (
                    gpu.run_lanes(&parameters, pipeline, &mut throttle, &control, &results)?,
                    MAX_COLLECTIONS,
                ),
            };
            ledger.dispatching += submitted.elapsed();
            progress.show(control[CONTROL_NEXT as usize], geometry.lanes, batch);
            ledger.most_collections += collections;
            let samples =
                control[CONTROL_EXIT_SAMPLES as usize..CONTROL_ACCUMULATORS as usize].chunks(2);
            ledger.misses = samples
                .filter(|it| it[0] != 0)
                .map(|it| phase.miss(heap, !it[0], it[1]))
                .collect();
            if control[CONTROL_STRAYED as usize] != 0 {
                return Ok(Some(Failure::new(Cause::Strayed)));
            }
            let is_over = control[CONTROL_RETIRED as usize] == geometry.lanes;
            let is_slowed = rounds.as_ref().is_none_or(Rounds::is_slowed_by_interpreter);
            if !is_over && is_slowed && control[CONTROL_EXITS as usize] > tolerated_exits {
                return Ok(Some(Failure::new(Cause::Missed { is_stranded: false })));
            }
            if is_over {
                break;
            }
            if self.patience.is_some_and(|it| ledger.dispatching > it) {
                return Ok(Some(Failure::new(Cause::Slow)));
            }
            if position(&control) != before {
                moved_at = round;
            }
            if let Some(code) = &mut pipeline {
                code.is_getting_on =
                    control[CONTROL_EXITS as usize] == 0 && round - moved_at < STILL_ROUNDS;
            }
            // A lane that has read an outdated value may never end.
            if round % ROUNDS_A_CHECK == ROUNDS_A_CHECK - 1
                && let Err(conflict) = gpu_copies::check_tallies(gpu, &self.copied_words)?
            {
                return Ok(Some(conflict));
            }
            (wants_fresh, wants_log) = (
                control[CONTROL_WANTED as usize],
                control[CONTROL_WANTS_LOG as usize] != 0,
            );
        }
        if control[CONTROL_FAILED as usize] != 0 {
            return worst_failure(gpu, geometry.lanes);
        }
        let tallies = match gpu_copies::check_tallies(gpu, &self.copied_words)? {
            Ok(tallies) => tallies,
            Err(conflict) => return Ok(Some(conflict)),
        };

        fresh.close(heap, ledger, &control);
        log.close(heap, ledger, &control);
        Totals::merge(&mut ledger.totals, &control);
        let mut pages = ledger.workspace.result_pages();
        pages.extend(log.used.iter().map(pages_of));
        gpu.download(heap, &pages)?;
        if parameters.slots != 0 {
            // All of their pages are wanted, and what was in them on the CPU is not.
            let pages = pages_of(&(parameters.slots..parameters.slots + phase.count));
            gpu.download(heap, std::slice::from_ref(&pages))?;
            heap.update_flags(pages, PAGE_STALE, 0);
        }
        ledger.log = log.used;
        let copied = (&self.copied_words[..], &tallies[..], phase.count);
        ledger.last_writes = gpu_copies::last_writes(gpu, heap, copied, &parameters)?;
        let redone = f64::from(control[CONTROL_EXITS as usize]) / f64::from(phase.count);
        ledger.compiled_share = match rounds {
            Some(rounds) => rounds.compiled_share(),
            None => code.map_or(0.0, |_| (1.0 - redone).max(0.0)),
        };
        if control[CONTROL_DREW as usize] != 0 {
            machine.note_split_draws();
        }
        Ok(None)
    }
}

impl Checkpoint for GpuLanes {
    fn begin(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        special: &[(Range<u32>, u32)],
    ) -> Result<Option<Failure>> {
        let tracked: Vec<Range<u32>> = tracking.runs.iter().map(|run| run.pages.clone()).collect();
        machine.expect_writes(&tracked)?;
        let gpu = Device::still_open(&mut machine.gpu)?;
        let remote = |pages: &Range<u32>| machine.heap.runs_where(pages.clone(), is_remote);
        let copied: Vec<Range<u32>> = tracked.iter().flat_map(remote).collect();
        let is_ready = gpu.clear_marks(0..tracking.mark_count)? && gpu.save_pages(&copied);
        if !is_ready {
            return Ok(Some(Failure::new(TOO_BIG)));
        }
        for (words, mark) in special {
            for marks in marks_of(&machine.heap, words.clone()) {
                gpu.write(Binding::Marks, marks.start, &vec![*mark; marks.len()]);
            }
        }
        (self.saved, self.copied) = (tracked, copied);
        Ok(None)
    }

    fn add_inner_marks(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        added: &[TrackedRun],
    ) -> Result<Option<u32>> {
        let first_new = added
            .first()
            .map_or(tracking.mark_count, |run| run.marks.start);
        let fits = Device::still_open(&mut machine.gpu)?
            .clear_marks(first_new..tracking.mark_count.saturating_mul(2))?;
        Ok(fits.then_some(tracking.mark_count))
    }

    fn end(&mut self, machine: &mut Machine, commits: bool) -> Result<()> {
        let gpu = Device::still_open(&mut machine.gpu)?;
        if commits {
            gpu.keep_pages(
                &mut machine.heap,
                &self.saved,
                machine.recovery.copies_results,
            )?;
            machine.note_kept(&self.saved);
            return Ok(());
        }
        // The next upload brings the others back, or makes them blank again.
        for (runs, flags) in [(&self.saved, 0), (&self.copied, PAGE_CLEAN)] {
            for pages in runs {
                machine.heap.update_flags(pages.clone(), PAGE_CLEAN, flags);
            }
        }
        gpu.restore_pages(&self.copied);
        Ok(())
    }
}
