//! A scout is one CPU lane that runs a part of a loop ahead of its iterations: a generator of
//! numbers, or an iterator. It copies every shared word that it uses, so the heap does not change.

use super::copies::Use;
use super::lane_host;
use super::worker::{Services, Worker, lock};
use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::lanes::Ledger;
use crate::machine::Machine;
use crate::machine::heap::pages_of;
use crate::native::Native;
use crate::platform::clock::Instant;
use lateral_native::Conditions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use std::sync::{Arc, Mutex};

/// What one step of an iterator may allocate.
const STEP_WORDS: u32 = 1 << 18;

pub struct Scout<'a> {
    worker: &'a mut Worker,
    services: Mutex<Services<'a>>,
    native: Option<(Arc<Native>, Conditions)>,
    /// It runs on unchecked guesses, past any `break`, so it may never end by itself.
    deadline: Instant,
}

/// The cells that its steps have made stay in the heap, and nothing there points at them.
pub fn with_scout<T>(
    machine: &mut Machine,
    worker: &mut Worker,
    (deadline, runs_native_code): (Instant, bool),
    work: impl FnOnce(&mut Scout) -> Result<T>,
) -> Result<T> {
    let mut ledger = Ledger {
        shares_results: true,
        ..Ledger::default()
    };
    let outcome = prepare(machine, &mut ledger).and_then(|parameters| {
        worker.begin_phase(&parameters, 0, false, None);
        let native = machine.native_code(true);
        work(&mut Scout {
            worker,
            services: Mutex::new(Services {
                machine,
                ledger: &mut ledger,
            }),
            native: runs_native_code.then_some(native),
            deadline,
        })
    });
    worker.drop_copies();
    let memory = &mut machine.launch_memory;
    memory.lane_epoch = (worker.epoch().max(memory.lane_epoch) + 1) % (1 << 30);
    (ledger.changes).close(false, &mut memory.changes, &mut machine.heap);
    ledger.tracking.clear(&mut machine.heap);
    ledger.workspace.close(&mut machine.heap, true);
    outcome
}

fn prepare(machine: &mut Machine, ledger: &mut Ledger) -> Result<Parameters> {
    let heap = &mut machine.heap;
    let large = heap.large.iter().map(|(&start, &end)| start..end);
    let runs = (heap.small.iter().cloned()).chain(heap.roots.iter().map(pages_of));
    for pages in runs.chain(large).collect::<Vec<_>>() {
        ledger.tracking.add_for_scout(heap, pages);
    }
    machine.launch_memory.marks[0..PAGE_WORDS].fill(0);
    let (zero, empty) = (Value::int(0), Value::tagged(TAG_BLOCK, EMPTY_BLOCK));
    let plan = [zero, zero, empty, empty, empty, empty, Value::UNDEFINED];
    Ok(Parameters {
        plan: ledger.workspace.block(heap, &plan)?.payload(),
        tracked_span: ARENA_BASE,
        writes: WRITES_ANYTHING,
        first_epoch: machine.launch_memory.lane_epoch,
        ..Parameters::default()
    })
}

impl Scout<'_> {
    /// The instructions that the interpreter has run.
    pub fn instructions(&self) -> u64 {
        self.worker.usage.instructions
    }

    pub fn is_late(&self) -> bool {
        Instant::now() > self.deadline
    }

    /// Calls a built-in, on the copies that earlier calls have left.
    pub fn call(
        &mut self,
        routine: Runtime,
        arguments: &[Value],
    ) -> Result<std::result::Result<(), Failure>> {
        let (worker, services, deadline) = (&mut *self.worker, &self.services, self.deadline);
        worker.assign(0..0);
        {
            let machine = &lock(services).machine;
            machine.start_call(&mut worker.thread, machine.runtime(routine), arguments);
        }
        let goes_on = |_: &Worker| Instant::now() < deadline;
        let is_done = match &self.native {
            Some(native) => lane_host::run(native, worker, services, &goes_on)?,
            None => worker.run(services, goes_on)?,
        };
        // Output and random numbers belong to an iteration, and there is none yet.
        let has_effects = worker.thread.control[CONTROL_LOG] != 0
            || worker.thread.row(ROW_STREAM_PART) != NO_STREAM;
        Ok(match (is_done, has_effects) {
            (false, _) => Err(worker.failure()),
            (true, true) => Err(Failure::new(Cause::Unsuited(
                "its iterator prints, or calls `Math.random`",
            ))),
            (true, false) => Ok(()),
        })
    }

    /// The words that its calls have written, unless one may lead to a cell that they made.
    pub fn written(&self) -> Option<impl Iterator<Item = Use> + use<>> {
        let thread = &self.worker.thread;
        let has_cells = thread.row(ROW_LIMIT) != thread.row(ROW_REMEMBERED_END)
            || self.worker.usage.escaped_words != 0;
        (!has_cells).then(|| self.worker.uses().into_iter().filter(Use::is_written))
    }

    /// Like [`Self::call`], but gives what this call alone has used. The cells that it has made
    /// then move to the heap, where the next step's uses of them are seen like any others.
    pub fn step(
        &mut self,
        routine: Runtime,
        arguments: &[Value],
    ) -> Result<std::result::Result<Vec<Use>, Failure>> {
        self.worker.widen_room(STEP_WORDS);
        self.worker.thread.set_row(ROW_HAS_TURN, 1);
        let epoch = self.worker.epoch();
        if let Err(failure) = self.call(routine, arguments)? {
            return Ok(Err(failure));
        }
        // A built-in writes a cell that it is still making with no check, which would miss a copy.
        if self.worker.epoch() != epoch {
            return Ok(Err(Failure::new(Cause::NoArena)));
        }
        let Some(batch) = self.worker.end_batch(&self.services)? else {
            return Ok(Err(self.worker.failure()));
        };
        let Services { machine, ledger } = &mut *lock(&self.services);
        (ledger.changes).take(&batch, &mut machine.launch_memory.changes);
        Ok(Ok(batch.uses))
    }

    /// A word as its steps have left it.
    pub fn latest(&self, address: u32) -> Value {
        let machine = &lock(&self.services).machine;
        Value(machine.heap.words[address] ^ machine.launch_memory.changes[address])
    }
}
