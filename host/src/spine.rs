//! Serves the spine while its driver runs it.

use crate::engine::Ending;
use crate::error::{Error, Result};
use crate::launch::Launcher;
use crate::machine::heap::{Heap, cell_words, kind_of};
use crate::machine::thread::{Access, Thread};
use crate::machine::{Machine, Pause};
use crate::native::{Driver, Ended, Host, Served};
use crate::tier::Tiering;
use lateral_native::Conditions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use std::ops::Range;

/// An interpreter that can be stopped looks at the signal after this many steps.
const STOPPABLE_FUEL: u32 = 1 << 18;

/// While the driver has the thread, its rows say how much of the heap's room is used.
struct Spine<'a> {
    machine: &'a mut Machine,
    thread: &'a mut Thread,
    launcher: &'a mut Launcher,
    tiering: &'a mut Tiering,
    outcome: Option<Result<Ending>>,
}

/// Runs the call that the thread has started.
pub fn run(
    machine: &mut Machine,
    thread: &mut Thread,
    launcher: &mut Launcher,
    tiering: &mut Tiering,
) -> Result<Ending> {
    let fuel = if machine.spine_checks_in() {
        STOPPABLE_FUEL
    } else {
        u32::MAX
    };
    thread.pace(fuel, 0, false);
    machine.lend_room(thread, 0);
    let (native, _) = machine.native_code(false);
    let mut spine = Spine {
        machine,
        thread,
        launcher,
        tiering,
        outcome: None,
    };
    Driver::run(&native, &mut spine);
    spine.outcome.expect("a driver runs until its host ends it")
}

impl Spine<'_> {
    /// Lets the machine have its room back while it does some work.
    fn serve<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Served<T> {
        self.machine.take_room_back(self.thread);
        let outcome = work(self);
        self.machine.lend_room(self.thread, 0);
        match outcome {
            Ok(value) if self.outcome.is_none() => return Ok(value),
            Ok(_) => {}
            Err(error) => _ = self.outcome.get_or_insert(Err(error)),
        }
        Err(Ended)
    }

    fn run_interpreter(&mut self) -> Result<u32> {
        while self.outcome.is_none() {
            let mut pause = self.machine.run_spine(self.thread)?;
            self.machine.stop.check()?;
            if let Pause::AtLoop = pause {
                let outcome = (self.launcher).at_loop(self.tiering, self.machine, self.thread);
                pause = outcome.inspect_err(|_| self.machine.sample_thread(self.thread))?;
            }
            match pause {
                Pause::Returned(result) => self.outcome = Some(Ok(Ending::Returned(result))),
                Pause::Exited(status) => self.outcome = Some(Ok(Ending::Exited(status))),
                Pause::AtLoop => {
                    self.machine.sample_thread(self.thread);
                    if !self.machine.heap.has_space_for(0) {
                        self.machine.collect_if_due(self.thread)?;
                    }
                }
                Pause::OutOfFuel => {}
                Pause::ForDriver(status) => return Ok(status),
            }
        }
        Ok(STATUS_DONE)
    }
}

impl Host for Spine<'_> {
    fn thread(&mut self) -> &mut Thread {
        self.thread
    }

    fn heap(&mut self) -> &mut Heap {
        &mut self.machine.heap
    }

    fn conditions(&self) -> Conditions {
        self.machine.conditions(false)
    }

    fn abort(&mut self, error: Error) -> Ended {
        self.outcome.get_or_insert(Err(error));
        Ended
    }

    fn interpret(&mut self) -> Served<u32> {
        self.serve(Self::run_interpreter)
    }

    fn claim(&mut self, address: u32, access: Access) -> Served<Option<u32>> {
        self.serve(|this| {
            if this.machine.heap.pages[address >> PAGE_SHIFT] & PAGE_STALE != 0 {
                this.machine.bring_nearby(address..address + 1)?;
            }
            if access.kind != 0 {
                this.machine.heap.change(address..address + 1);
            }
            Ok(Some(address))
        })
    }

    fn step(&mut self, stack_top: u32) -> Served<bool> {
        self.serve(|this| {
            let has_run = this.machine.step_spine(this.thread, stack_top)?;
            // The step may have been a long host call, so the next tick takes the sample.
            if this.machine.wants_sample() {
                this.thread.context.fuel = 0;
            }
            this.outcome = this
                .machine
                .take_exit_status()
                .map(|it| Ok(Ending::Exited(it)));
            this.machine.stop.check().map(|()| has_run)
        })
    }

    fn allocate(&mut self, words: u32, stack_top: Option<u32>) -> Served<Option<u32>> {
        self.serve(|this| {
            let fits = match stack_top {
                Some(top) => {
                    this.thread.set_row(ROW_STACK_TOP, top);
                    this.machine.make_space(this.thread, words)?
                }
                // Code that can never collect must let the interpreter do so in the end.
                None => !this.machine.heap.wants_collection(0),
            };
            fits.then(|| this.machine.heap.allocate(words)).transpose()
        })
    }

    fn allocate_large(&mut self, header: u64, stack_top: u32) -> Option<Served<Option<u32>>> {
        let is_large = kind_of(header) <= KIND_BYTES && cell_words(header) >= LARGE_CELL_WORDS;
        is_large.then(|| {
            self.thread.set_row(ROW_STACK_TOP, stack_top);
            self.serve(|this| this.machine.large_cell(this.thread, header))
        })
    }

    fn allocate_for_exit(&mut self, words: u32) -> Served<u32> {
        self.serve(|this| this.machine.heap.allocate(words))
    }

    fn overflow(&mut self) -> Served<()> {
        self.serve(|this| this.machine.overflow(this.thread))
    }

    fn check_in(&mut self) -> Served<()> {
        self.serve(|this| this.machine.stop.check())
    }

    fn wants_sample(&self) -> bool {
        self.machine.wants_sample()
    }

    fn sample(&mut self, pcs: &[u32]) {
        self.machine.sample(pcs, true);
    }

    fn copy_words(&mut self, cell: u32, target: u32, source: Range<u32>) -> bool {
        let heap = &mut self.machine.heap;
        heap.words.copy_within(source.clone(), target);
        let has_values = ![KIND_BYTES, KIND_STRING].contains(&kind_of(heap.words[cell]));
        if has_values && !heap.is_young(target) && heap.may_lead_to_young(&source) {
            heap.run_barrier(target..target + source.len() as u32);
        }
        true
    }

    fn remember(&mut self, address: u32) -> Served<()> {
        self.machine.heap.remember(address);
        Ok(())
    }
}
