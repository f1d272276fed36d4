//! Runs a launch as one step of a series. It commits at once, and the series checks it later.

use super::failure::{Cause, Failure};
use super::gpu_run::GpuRun;
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode};
use super::tracking::{TrackedRun, Tracking};
use crate::error::Result;
use crate::gpu::{Device, Steps};
use crate::launch::history::routine::Routine;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use std::ops::Range;

const NO_STEP: Cause = Cause::Unsuited("it cannot be a step of a series");

pub struct StepLanes<'a> {
    pub routine: &'a Routine,
    pub steps: &'a mut Steps,
}

/// The spine checks each use of such pages, and so cannot see what a step has yet to write.
fn may_go_stale(heap: &Heap, pages: &Range<u32>) -> bool {
    let cell = heap.large_cell_at(pages.start);
    cell.is_some_and(|it| pages.end <= it.end && !heap.trimmed.contains(&it.start))
}

impl StepLanes<'_> {
    /// Returns false if it has dispatched nothing.
    fn dispatch(
        &mut self,
        gpu: &mut Device,
        Machine { heap, program, .. }: &mut Machine,
        (ledger, phase): (&mut Ledger, &Phase),
    ) -> Result<bool> {
        let written = Vec::from_iter(ledger.tracking.runs.iter().map(|it| it.pages.clone()));
        if written.is_empty() || !written.iter().all(|it| may_go_stale(heap, it)) {
            return Ok(false);
        }
        let Some(mut run) = GpuRun::new(gpu, (&self.routine.work, phase), heap, ledger)? else {
            return Ok(false);
        };
        let Some(code) = run.plain_code() else {
            return Ok(false);
        };
        let is_ready = self.steps.save(gpu, heap, &written)
            && gpu.upload(heap, program)?
            && gpu.clear_marks(0..ledger.tracking.mark_count)?
            && run.begin_slice(gpu, &(0..phase.count));
        if is_ready {
            self.steps.add(
                gpu,
                heap,
                (&run.parameters, code, &self.routine.throttle),
                &written,
            );
        }
        Ok(is_ready)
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
        let has_run =
            machine.without_gpu(|gpu, machine| self.dispatch(gpu, machine, (ledger, phase)))?;
        Ok((!has_run).then(|| Failure::new(NO_STEP)))
    }
}

/// The series has the undo copy, and a step that fails here has changed nothing.
impl Checkpoint for StepLanes<'_> {
    fn begin(
        &mut self,
        _: &mut Machine,
        _: &Tracking,
        special: &[(Range<u32>, u32)],
    ) -> Result<Option<Failure>> {
        Ok((!special.is_empty()).then(|| Failure::new(NO_STEP)))
    }

    fn add_inner_marks(
        &mut self,
        _: &mut Machine,
        _: &Tracking,
        _: &[TrackedRun],
    ) -> Result<Option<u32>> {
        Ok(None)
    }

    fn end(&mut self, _: &mut Machine, _: bool) -> Result<()> {
        Ok(())
    }
}
