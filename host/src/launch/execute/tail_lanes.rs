//! Waiting on the GPU. One GPU lane is far too slow for what must run in order. So each iteration
//! parks where its turn would come, and then the launch moves to the CPU with its marks, where one
//! lane runs the tails.

use super::failure::Failure;
use super::gpu_lanes::GpuLanes;
use super::lanes::{Checkpoint, Lanes, Ledger, Phase};
use super::replay::Record;
use super::tracking::{TrackedRun, Tracking};
use super::transaction::{Parent, Transaction};
use crate::error::Result;
use crate::gpu::Device;
use crate::launch::cpu::undo::UndoCopy;
use crate::launch::cpu::worker::{Services, Worker};
use crate::machine::Machine;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;
use std::sync::Mutex;

/// Every iteration of a launch may leave its stack in the heap.
pub const MAX_PARKED: u32 = 1 << 19;

/// What the second phase takes up.
#[derive(Default)]
pub struct Tails {
    parked: Vec<Record>,
    /// Each folded register, and the token that it starts with.
    folded: Vec<(u32, Value)>,
}

pub struct TailLanes<'a> {
    pub gpu: GpuLanes,
    pub worker: &'a mut Worker,
    pub undo: UndoCopy,
    pub tail_pc: u32,
}

impl Transaction<'_> {
    pub(super) fn run_tails(&mut self, parents: &[Parent]) -> Result<Option<Failure>> {
        let attempt = self.attempt;
        let mut parked: Vec<Record> = self
            .records
            .extract_if(.., |it| it.operation == FOLD_PARK)
            .collect();
        parked.sort_unstable_by_key(Record::iteration);
        let folded = attempt
            .folded_registers
            .iter()
            .copied()
            .zip(self.root_tokens.clone());
        self.ledger.tails = Tails {
            parked,
            folded: folded.collect(),
        };
        let parameters = Parameters {
            phase: PHASE_RESUME,
            runs_tails: 1,
            ..self.parameters(&attempt.code, &attempt.stepped, parents, true)?
        };
        self.run_phase(parameters, attempt.count, |iteration| (iteration, u32::MAX))
    }
}

/// From here on, the CPU has all that the launch has done.
fn take_over(machine: &mut Machine, ledger: &mut Ledger) -> Result<()> {
    let (gpu, heap) = (Device::still_open(&mut machine.gpu)?, &mut machine.heap);
    let tracked: Vec<Range<u32>> = ledger
        .tracking
        .runs
        .iter()
        .map(|it| it.pages.clone())
        .collect();
    gpu.download(heap, &tracked)?;
    if ledger.tracking.mark_count != 0 {
        let marks = gpu.read(Binding::Marks, ledger.tracking.mark_count)?;
        machine.launch_memory.marks[0..ledger.tracking.mark_count].copy_from_slice(&marks);
    }
    // Tails may change what their iterations have made.
    for pages in &ledger.workspace.pages {
        heap.update_flags(pages.clone(), PAGE_CLEAN, 0);
    }
    ledger.tracking.flag_neighbours(heap);
    Ok(())
}

impl Lanes for TailLanes<'_> {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        self
    }

    fn copied_words(&self) -> Option<&[u32]> {
        self.gpu.copied_words()
    }

    fn parks_tails(&self) -> bool {
        true
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let mut parameters = phase.parameters;
        if parameters.runs_tails == 0 {
            parameters.tail_pc = self.tail_pc;
            return self.gpu.run(
                machine,
                ledger,
                &Phase {
                    parameters,
                    ..*phase
                },
            );
        }
        take_over(machine, ledger)?;
        let span = ledger.tracking.span();
        (parameters.tracked_start, parameters.tracked_span) = (span.start, span.end - span.start);
        self.worker
            .begin_phase(&parameters, ledger.totals.len(), false, None);
        self.worker
            .copies
            .awaited
            .clone_from(&ledger.changes.registers);
        let Tails { parked, folded } = std::mem::take(&mut ledger.tails);
        let native = machine.native_code(true);
        let services = Mutex::new(Services { machine, ledger });
        let outcome = (self.worker).run_tails((&parked, self.tail_pc), &folded, &native, &services);
        self.worker.drop_copies();
        outcome
    }
}

impl Checkpoint for TailLanes<'_> {
    fn begin(
        &mut self,
        machine: &mut Machine,
        tracking: &Tracking,
        special: &[(Range<u32>, u32)],
    ) -> Result<Option<Failure>> {
        match self.undo.begin(machine, tracking, &[])? {
            None => self.gpu.begin(machine, tracking, special),
            refusal => Ok(refusal),
        }
    }

    fn add_inner_marks(
        &mut self,
        _: &mut Machine,
        _: &Tracking,
        _: &[TrackedRun],
    ) -> Result<Option<u32>> {
        Ok(None)
    }

    /// Whichever way it ends, the GPU's pages are out of date.
    fn end(&mut self, machine: &mut Machine, commits: bool) -> Result<()> {
        self.undo.end(machine, commits)?;
        self.gpu.end(machine, false)
    }
}
