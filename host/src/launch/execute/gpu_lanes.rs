//! Runs a launch on the first GPU alone. What it writes may stay there.

use super::failure::{Cause, Failure};
use super::gpu_copies;
use super::gpu_run::{GpuRun, GpuWork, TOO_BIG};
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode};
use super::replay::Packed;
use super::tracking::{TrackedRun, Tracking, marks_of};
use crate::error::Result;
use crate::gpu::{Device, pages_to_keep};
use crate::launch::cpu::worker::Services;
use crate::machine::Machine;
use crate::machine::heap::pages_of;
use crate::machine::residency::is_remote;
use crate::native::log;
use crate::progress::Progress;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

const SUBMISSIONS_A_CHECK: u32 = 64;
/// Fewer slots are fetched in less time than it takes to pack them on the GPU.
const LEAST_PACKED_SLOTS: u32 = 1 << 16;

pub struct GpuLanes {
    work: GpuWork,
    /// How long its dispatches may take before the launch is given up.
    patience: Option<Duration>,
    /// The tracked pages that were there before the launch, once it has begun. Only those whose
    /// contents are nowhere but on the GPU have been copied.
    saved: Vec<Range<u32>>,
    copied: Vec<Range<u32>>,
}

impl GpuLanes {
    pub fn new(work: GpuWork, patience: Option<Duration>) -> Self {
        Self {
            work,
            patience,
            saved: Vec::new(),
            copied: Vec::new(),
        }
    }

    /// The machine is without its GPU meanwhile.
    fn run_on(
        &self,
        gpu: &mut Device,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let Some(mut run) = GpuRun::new(gpu, (&self.work, phase), &mut machine.heap, ledger)?
        else {
            return Ok(Some(Failure::new(TOO_BIG)));
        };
        if !gpu.upload(&mut machine.heap, &machine.program)? {
            return Ok(Some(Failure::new(TOO_BIG)));
        }
        for pages in run.regions().iter().chain(&self.saved) {
            machine.heap.expect_results(pages);
        }
        run.early_pages = ledger.workspace.result_pages();
        if phase.parameters.park_pc == 0 && phase.parameters.phase != PHASE_INNER {
            let kept = self.saved.iter().map(|it| pages_to_keep(&machine.heap, it));
            run.early_pages.extend(kept);
        }
        let progress = Progress::new(machine.shows_progress, "GPU", phase.count);
        let (copied_words, earlier, mut looks) = (&self.work.copied_words, ledger.dispatching, 0);
        let mut look = |gpu: &mut Device, run: &GpuRun| {
            let (taken, batch) = run.batches();
            progress.show(taken, run.lanes(), batch);
            looks += 1;
            if self
                .patience
                .is_some_and(|it| earlier + run.dispatching > it)
            {
                return Ok(Some(Failure::new(Cause::Slow)));
            }
            // A lane that has read an outdated value may never end.
            match looks % SUBMISSIONS_A_CHECK {
                0 => Ok(gpu_copies::check_tallies(gpu, copied_words)?.err()),
                _ => Ok(None),
            }
        };
        let failure = run.run_slice(
            gpu,
            &Mutex::new(Services { machine, ledger }),
            0..phase.count,
            &mut look,
        )?;
        ledger.dispatching += run.dispatching;
        if failure.is_some() {
            return Ok(failure);
        }
        let tallies = match gpu_copies::check_tallies(gpu, copied_words)? {
            Ok(tallies) => tallies,
            Err(conflict) => return Ok(Some(conflict)),
        };
        let [log, _] = run.finish(machine, ledger);
        gpu.download(
            &mut machine.heap,
            &[ledger.workspace.result_pages(), log].concat(),
        )?;
        let copied = (&copied_words[..], &tallies[..], phase.count);
        ledger.last_writes =
            gpu_copies::last_writes(gpu, &mut machine.heap, copied, &run.parameters)?;
        ledger.compiled_share = run.compiled_share();
        ledger.throttle_for_steps = run.throttle_for_steps().or(ledger.throttle_for_steps);
        Ok(None)
    }
}

/// Brings the slots of a phase that has succeeded, unless their elements can be packed where they are.
fn take_slots(machine: &mut Machine, ledger: &mut Ledger, phase: &Phase) -> Result<()> {
    let slots = phase.parameters.slots..phase.parameters.slots + phase.count;
    let array = machine.heap.value(phase.parameters.parents + 1).tag();
    let is_whole_array = phase.parameters.phase == PHASE_PLAIN
        && ledger.record_count() == 0
        && array != 0
        && machine.heap.value(array + ARRAY_LENGTH).payload() == 0;
    if is_whole_array && phase.count >= LEAST_PACKED_SLOTS {
        machine.expect_effects()?;
        let (gpu, heap) = (Device::still_open(&mut machine.gpu)?, &mut machine.heap);
        let counts = gpu.count_elements(slots.clone())?;
        let length: u32 = counts.iter().sum();
        if length <= MAX_BLOCK_LENGTH {
            let block = ledger.workspace.packed_block(heap, length)?;
            if gpu.upload(heap, &machine.program)? {
                gpu.pack_elements(slots, &counts, block + 1)?;
                log::event(format_args!("packed {length} elements on the GPU"));
                let pages = pages_of(&(block..block + 1 + length));
                gpu.keep_pages(
                    heap,
                    std::slice::from_ref(&pages),
                    machine.recovery.copies_results,
                )?;
                ledger.packed = Some(Packed {
                    array,
                    block,
                    length,
                });
                return Ok(());
            }
        }
    }
    // All of their pages are wanted, and what was in them on the CPU is not.
    let pages = pages_of(&slots);
    Device::still_open(&mut machine.gpu)?
        .download(&mut machine.heap, std::slice::from_ref(&pages))?;
    machine.heap.update_flags(pages, PAGE_STALE, 0);
    Ok(())
}

impl Lanes for GpuLanes {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        self
    }

    fn copied_words(&self) -> Option<&[u32]> {
        Some(&self.work.copied_words)
    }

    fn code(&self) -> Option<&PhaseCode> {
        self.work.code.as_ref()
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let failure =
            machine.without_gpu(|gpu, machine| self.run_on(gpu, machine, ledger, phase))?;
        if failure.is_none() && phase.parameters.slots != 0 {
            take_slots(machine, ledger, phase)?;
        }
        Ok(failure)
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
        let is_ready = gpu.clear_marks(0..tracking.mark_count)? && gpu.save_pages(&[], &copied);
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
