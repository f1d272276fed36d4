//! Runs a launch as one step of a series. It commits at once, and the series checks it later.
//!
//! The GPU gets only the main phase. CPU lanes run the outer iterations of a nest, and are confined
//! so that they cannot meet the inner ones: all that those may write is stale from the start.

use super::failure::{Cause, Failure};
use super::gpu_run::GpuRun;
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode};
use super::tracking::{LAUNCH_FLAGS, TrackedRun, Tracking};
use crate::error::Result;
use crate::gpu::{Device, Steps};
use crate::launch::cpu::cpu_lanes::CpuLanes;
use crate::launch::history::routine::Routine;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use lateral_vm_shader::lane::*;
use std::ops::Range;

const NO_STEP: Cause = Cause::Unsuited("it cannot be a step of a series");

pub struct StepLanes<'a> {
    routine: &'a Routine,
    steps: &'a mut Steps,
    outer: CpuLanes<'a>,
    is_dispatched: bool,
}

/// The CPU checks each use of such pages, and so cannot see what a step has yet to write.
fn may_go_stale(heap: &Heap, pages: &Range<u32>) -> bool {
    let cell = heap.large_cell_at(pages.start);
    cell.is_some_and(|it| pages.end <= it.end && !heap.trimmed.contains(&it.start))
}

fn unless(is_fine: bool) -> Option<Failure> {
    (!is_fine).then(|| Failure::new(NO_STEP))
}

impl<'a> StepLanes<'a> {
    pub fn new(routine: &'a Routine, steps: &'a mut Steps, outer: CpuLanes<'a>) -> Self {
        Self {
            routine,
            steps,
            outer: CpuLanes {
                is_confined: true,
                ..outer
            },
            is_dispatched: false,
        }
    }

    /// Returns false if it has dispatched nothing.
    fn dispatch(
        &mut self,
        gpu: &mut Device,
        Machine { heap, program, .. }: &mut Machine,
        (ledger, phase): (&mut Ledger, &Phase),
    ) -> Result<bool> {
        let Some(mut run) = GpuRun::new(gpu, (&self.routine.work, phase), heap, ledger)? else {
            return Ok(false);
        };
        let Some(code) = run.plain_code() else {
            return Ok(false);
        };
        let marks = (ledger.tracking.mark_count).saturating_add(phase.parameters.inner_marks);
        let is_ready = self.steps.upload(gpu, heap, program)?
            && gpu.clear_marks(0..marks)?
            && run.begin_slice(gpu, &(0..phase.count));
        if is_ready {
            (self.steps).dispatch(gpu, &run.parameters, code, &self.routine.throttle);
        }
        Ok(is_ready)
    }

    /// Returns false if they have failed, or have done anything but park that would outlast them.
    fn run_outer_iterations(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<bool> {
        let failure = self.outer.run(machine, ledger, phase)?;
        // CPU lanes do not note the pages that they write.
        for pages in &ledger.workspace.pages {
            machine.heap.update_flags(pages.clone(), PAGE_CLEAN, 0);
        }
        // Only the inner iterations could have kept what these have made, and a typed array cannot.
        let is_typed = self.code().is_some_and(|it| it.writes == WRITES_TYPED);
        if phase.parameters.phase == PHASE_RESUME && is_typed {
            ledger.workspace.forget_results();
        }
        let mut records = ledger.records(&machine.heap);
        Ok(failure.is_none() && !ledger.has_drawn && records.all(|it| it[0] as u32 == FOLD_PARK))
    }
}

impl Lanes for StepLanes<'_> {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        self
    }

    fn copied_words(&self) -> Option<&[u32]> {
        Some(&[])
    }

    fn code(&self) -> Option<&PhaseCode> {
        self.routine.work.code.as_ref()
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        if phase.parameters.park_pc != 0 || phase.parameters.phase == PHASE_RESUME {
            return self
                .run_outer_iterations(machine, ledger, phase)
                .map(unless);
        }
        self.is_dispatched =
            machine.without_gpu(|gpu, machine| self.dispatch(gpu, machine, (ledger, phase)))?;
        Ok(unless(self.is_dispatched))
    }
}

impl Checkpoint for StepLanes<'_> {
    fn begin(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        special: &[(Range<u32>, u32)],
    ) -> Result<Option<Failure>> {
        let written = Vec::from_iter(tracking.runs.iter().map(|it| it.pages.clone()));
        let are_large = written.iter().all(|it| may_go_stale(&machine.heap, it));
        if written.is_empty() || !are_large || !special.is_empty() {
            return Ok(unless(false));
        }
        let (heap, program) = (&mut machine.heap, &machine.program);
        let gpu = Device::still_open(&mut machine.gpu)?;
        Ok(unless(self.steps.hand_over(
            gpu,
            (heap, program),
            &written,
        )?))
    }

    /// The rest of an outer iteration would not see what the GPU wrote to its cells, so it may only read them.
    fn add_inner_marks(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        added: &[TrackedRun],
    ) -> Result<Option<u32>> {
        for run in added {
            machine
                .heap
                .update_flags(run.pages.clone(), LAUNCH_FLAGS, 0);
        }
        Ok(Some(tracking.mark_count))
    }

    fn end(&mut self, _: &mut Machine, commits: bool) -> Result<()> {
        self.steps.is_spoilt |= self.is_dispatched && !commits;
        Ok(())
    }
}
