//! Runs a launch on several devices. It is a launch on the CPU, whose main phase has GPUs as guests.

use super::failure::{Cause, Failure};
use super::gpu_run::{GpuRun, GpuWork};
use super::guests::{Guest, Rates};
use super::lanes::{Checkpoint, Lanes, Ledger, Phase, PhaseCode, Shares};
use super::merge::{KnownMarks, Snapshot};
use crate::error::{Error, Result};
use crate::gpu::Device;
use crate::launch::cpu::cpu_lanes::CpuLanes;
use crate::launch::cpu::queue::Queue;
use crate::launch::cpu::worker::Services;
use crate::machine::Machine;
use crate::machine::heap::words_of;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use std::sync::Mutex;

pub struct SharedLanes<'a> {
    pub cpu: CpuLanes<'a>,
    /// The GPUs beside the machine's own.
    pub others: Vec<&'a mut Device>,
    /// For the machine's GPU, and then for each of the others.
    pub work: Vec<GpuWork>,
    pub main_phase: u32,
    /// The `WRITES_*` kinds that all their code allows for.
    pub writes: u32,
    /// What the main phase would take on CPU lanes alone, or infinity if they take no part in it, and on one GPU.
    pub seconds: [f64; 2],
    /// For tests: whether each device gets some iterations, however few there are.
    pub is_tested: bool,
}

/// A fault of any GPU fails the launch like a conflict. The device itself keeps the reason.
fn unless_faulty(gpu: &Device, outcome: Result<bool>) -> Result<bool> {
    match outcome {
        Err(Error::Gpu(why)) => {
            gpu.fail(why);
            Ok(false)
        }
        other => other,
    }
}

/// CPU lanes do not note the pages that they write, and a guest's copy has only its own part.
fn forget_copies(machine: &mut Machine, ledger: &Ledger, snapshot: &Snapshot) {
    for pages in snapshot.pages().iter().chain(&ledger.workspace.pages) {
        machine.heap.update_flags(pages.clone(), PAGE_CLEAN, 0);
    }
}

impl Guest<'_> {
    /// Gives it the heap and the marks. Returns false if they do not fit.
    fn load(&mut self, machine: &mut Machine, ledger: &Ledger) -> Result<bool> {
        let (heap, program, marks) = (&mut machine.heap, &machine.program, self.marks.all());
        let fits = match self.number {
            0 => self.gpu.upload(heap, program)?,
            _ => self.gpu.upload_everything(heap, program),
        } && self.gpu.clear_marks(0..marks.len() as u32)?;
        let first_set = ledger.tracking.mark_count;
        if fits {
            self.gpu
                .write(Binding::Marks, 0, &marks[..first_set as usize]);
        }
        if self.run.parameters.inner_marks != 0 {
            self.run.parameters.inner_marks = first_set;
        }
        Ok(fits)
    }

    fn unload(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        snapshot: &Snapshot,
    ) -> Result<bool> {
        let pages = self.run.finish(machine, ledger).concat();
        self.gpu.download(&mut machine.heap, &pages)?;
        Ok(self.run.iterations == 0 || snapshot.take_changes(self.gpu, &mut machine.heap)?)
    }
}

/// Has each guest work on a thread of its own, beside CPU lanes. Gives whether each has succeeded.
fn work_together(
    guests: &mut [Guest],
    mut rates: Rates,
    (queue, services): (&Queue, &Mutex<Services>),
    cpu_lanes: &mut dyn FnMut(),
) -> Vec<Result<bool>> {
    let slices = Vec::from_iter(
        guests
            .iter()
            .map(|it| rates.draw(queue, it.number, it.run.lanes())),
    );
    let (uses_cpu, rates) = (rates.cpu > 0.0, &Mutex::new(rates));
    let work = |guest: &mut Guest, slice| {
        let outcome = guest.work(slice, (queue, rates), services);
        if !matches!(outcome, Ok(true)) {
            queue.turns.cut(0);
        }
        unless_faulty(guest.gpu, outcome)
    };
    if let ([only], false) = (&mut *guests, uses_cpu) {
        return Vec::from_iter(slices.into_iter().map(|slice| work(only, slice)));
    }
    std::thread::scope(|scope| {
        let start = |(guest, slice)| scope.spawn(move || work(guest, slice));
        let threads = Vec::from_iter(guests.iter_mut().zip(slices).map(start));
        if uses_cpu {
            cpu_lanes();
        }
        let join = |it: std::thread::ScopedJoinHandle<_>| {
            it.join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        threads.into_iter().map(join).collect()
    })
}

impl SharedLanes<'_> {
    /// No page may be stale. Returns false if any device has failed.
    fn share(
        &mut self,
        first: &mut Device,
        (machine, ledger): (&mut Machine, &mut Ledger),
        (phase, snapshot): (&Phase, &Snapshot),
    ) -> Result<bool> {
        let gpus = [first]
            .into_iter()
            .chain(self.others.iter_mut().map(|it| &mut **it));
        let mut guests = Vec::new();
        for (number, (gpu, work)) in gpus.zip(&self.work).enumerate() {
            let Some(run) = GpuRun::new(gpu, (work, phase), &mut machine.heap, ledger)? else {
                return Ok(false);
            };
            let marks = KnownMarks::new(machine, &ledger.tracking, phase);
            guests.push(Guest {
                number,
                gpu,
                run,
                marks,
            });
        }
        for guest in &mut guests {
            let outcome = guest.load(machine, ledger);
            if !unless_faulty(guest.gpu, outcome)? {
                return Ok(false);
            }
        }
        let [cpu, gpu] = self.seconds.map(|it| f64::from(phase.count) / it);
        let rates = Rates {
            cpu,
            gpus: vec![gpu; guests.len()],
            drawn: 0,
            is_tested: self.is_tested,
        };
        let mut outcomes = Vec::new();
        let failure =
            self.cpu
                .run_among((machine, ledger), phase, |queue, services, cpu_lanes| {
                    outcomes = work_together(&mut guests, rates, (queue, services), cpu_lanes);
                })?;
        let outcomes = outcomes.into_iter().collect::<Result<Vec<bool>>>()?;
        if failure.is_some() || outcomes.contains(&false) {
            return Ok(false);
        }
        let count = f64::from(ledger.shortened.unwrap_or(phase.count));
        let share = |guest: &Guest| f64::from(guest.run.iterations) / count;
        let (on_gpus, on_first_gpu) = (guests.iter().map(share).sum(), share(&guests[0]));
        ledger.shares = Some(Shares {
            on_gpus,
            on_first_gpu,
        });
        ledger.compiled_share *= 1.0 - on_gpus;
        ledger.dispatching += guests[0].run.dispatching;
        for guest in &mut guests {
            ledger.compiled_share += share(guest) * guest.run.compiled_share();
            let outcome = guest.unload(machine, ledger, snapshot);
            if !unless_faulty(guest.gpu, outcome)? {
                return Ok(false);
            }
            guest.gpu.shared_iterations += u64::from(guest.run.iterations);
        }
        Ok(true)
    }

    fn codes(&self) -> impl Iterator<Item = &PhaseCode> {
        (self.work.iter().flat_map(|it| &it.code)).chain(&self.cpu.code)
    }
}

impl Lanes for SharedLanes<'_> {
    fn checkpoint(&mut self) -> &mut dyn Checkpoint {
        self.cpu.checkpoint()
    }

    fn code(&self) -> Option<&PhaseCode> {
        self.codes().next()
    }

    fn uses_slots(&self, phase: u32) -> bool {
        self.codes().any(|it| it.uses_slots(phase))
    }

    fn run(
        &mut self,
        machine: &mut Machine,
        ledger: &mut Ledger,
        phase: &Phase,
    ) -> Result<Option<Failure>> {
        let parameters = Parameters {
            writes: self.writes,
            ..phase.parameters
        };
        let phase = &Phase {
            parameters,
            ..*phase
        };
        ledger.may_salvage = false;
        if parameters.phase != self.main_phase {
            return self.cpu.run(machine, ledger, phase);
        }
        machine.save_everything()?;
        machine.bring_here(words_of(&(0..machine.heap.end_page)))?;
        let snapshot = Snapshot::new(&machine.heap, &ledger.tracking, phase);
        forget_copies(machine, ledger, &snapshot);
        let outcome = machine
            .without_gpu(|gpu, machine| self.share(gpu, (machine, ledger), (phase, &snapshot)));
        forget_copies(machine, ledger, &snapshot);
        Ok((!outcome?).then(|| Failure::new(Cause::Shared)))
    }
}
