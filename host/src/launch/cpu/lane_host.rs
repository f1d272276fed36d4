//! Serves a CPU lane while a driver runs it, so that what the specialiser leaves runs as native code.

use super::worker::{Services, Worker};
use crate::error::{Error, Result};
use crate::machine::heap::{Heap, pages_of};
use crate::machine::thread::{Access, Thread};
use crate::native::{Driver, Ended, Host, Native, Served};
use lateral_native::Conditions;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::ARENA_BASE;
use std::ops::Range;
use std::sync::{Arc, Mutex};

const SPARE_REMEMBERED: u32 = 1 << 10;

struct Lane<'a, 'b> {
    worker: &'a mut Worker,
    services: &'a Mutex<Services<'b>>,
    goes_on: &'a dyn Fn(&Worker) -> bool,
    conditions: Conditions,
    /// What [`Worker::run`] would give.
    outcome: Option<Result<bool>>,
}

/// Like [`Worker::run`].
pub fn run(
    (native, conditions): &(Arc<Native>, Conditions),
    worker: &mut Worker,
    services: &Mutex<Services>,
    goes_on: &dyn Fn(&Worker) -> bool,
) -> Result<bool> {
    let mut lane = Lane {
        worker,
        services,
        goes_on,
        conditions: *conditions,
        outcome: None,
    };
    Driver::run(native, &mut lane);
    lane.outcome.expect("a driver runs until its host ends it")
}

impl Lane<'_, '_> {
    fn end<T>(&mut self, outcome: Result<bool>) -> Served<T> {
        self.outcome.get_or_insert(outcome);
        Err(Ended)
    }

    fn fail<T>(&mut self, status: u32) -> Served<T> {
        if self.outcome.is_none() {
            self.worker.thread.set_row(ROW_STATUS, status);
        }
        self.end(Ok(false))
    }

    /// Ends the lane unless the work gave true.
    fn require(&mut self, outcome: Result<bool>) -> Served<()> {
        match outcome {
            Ok(true) => Ok(()),
            failure => self.end(failure),
        }
    }

    fn take_words(&mut self, words: u32) -> Option<u32> {
        let thread = &mut self.worker.thread;
        let top = thread.row(ROW_TOP);
        let fits = thread.row(ROW_LIMIT) - top >= words;
        fits.then(|| thread.set_row(ROW_TOP, top + words))
            .map(|()| top)
    }
}

impl Host for Lane<'_, '_> {
    fn thread(&mut self) -> &mut Thread {
        &mut self.worker.thread
    }

    fn heap(&mut self) -> &mut Heap {
        self.worker.calls.heap()
    }

    fn conditions(&self) -> Conditions {
        self.conditions
    }

    fn abort(&mut self, error: Error) -> Ended {
        self.outcome.get_or_insert(Err(error));
        Ended
    }

    fn interpret(&mut self) -> Served<u32> {
        let outcome = self.worker.run(self.services, self.goes_on);
        match self.worker.thread.row(ROW_STATUS) {
            status @ (STATUS_HOT | STATUS_RETURNED) if outcome.is_ok() => Ok(status),
            _ => self.end(outcome),
        }
    }

    fn claim(&mut self, address: u32, access: Access) -> Served<Option<u32>> {
        loop {
            let status = self.worker.thread.claim(address, access);
            match status {
                STATUS_RUNNING => return Ok(Some(self.worker.thread.row(ROW_DETAIL))),
                STATUS_STALE | STATUS_NEEDS_LOG | STATUS_WAITS => {
                    self.worker.thread.set_row(ROW_IS_STEPPING, 1);
                    let outcome = self.worker.serve(status, self.services);
                    self.worker.thread.set_row(ROW_IS_STEPPING, 0);
                    self.require(outcome)?;
                }
                _ => return Ok(None),
            }
        }
    }

    fn step(&mut self, stack_top: u32) -> Served<bool> {
        let pc = self.worker.thread.row(ROW_PC);
        while self.worker.thread.row(ROW_PC) == pc {
            let status = self.worker.thread.step_once();
            let outcome = match status {
                STATUS_RUNNING => break,
                STATUS_STALE | STATUS_WAITS | STATUS_NEEDS_ROOM | STATUS_NEEDS_LOG
                | STATUS_HOST_CALL => {
                    self.worker.thread.set_row(ROW_STACK_TOP, stack_top);
                    self.worker.serve(status, self.services)
                }
                _ => return Ok(false),
            };
            self.require(outcome)?;
        }
        Ok(true)
    }

    fn allocate(&mut self, words: u32, stack_top: Option<u32>) -> Served<Option<u32>> {
        if let Some(address) = self.take_words(words) {
            return Ok(Some(address));
        }
        let Some(top) = stack_top else {
            return Ok(None);
        };
        for (row, value) in [
            (ROW_STACK_TOP, top),
            (ROW_STATUS, STATUS_NEEDS_ROOM),
            (ROW_DETAIL, words),
        ] {
            self.worker.thread.set_row(row, value);
        }
        let outcome = self.worker.serve(STATUS_NEEDS_ROOM, self.services);
        self.require(outcome)?;
        Ok(self.take_words(words))
    }

    fn allocate_large(&mut self, _header: u64, _stack_top: u32) -> Option<Served<Option<u32>>> {
        None
    }

    fn allocate_for_exit(&mut self, words: u32) -> Served<u32> {
        self.worker.widen_room(words);
        self.take_words(words)
            .map_or_else(|| self.fail(STATUS_NO_ARENA), Ok)
    }

    fn overflow(&mut self) -> Served<()> {
        self.fail(STATUS_NO_STACK)
    }

    fn check_in(&mut self) -> Served<()> {
        self.worker.watch_from_native_code();
        let outcome = self.worker.stop.check();
        self.require(outcome.map(|()| true))?;
        match (self.goes_on)(self.worker) {
            true => Ok(()),
            false => self.fail(STATUS_RUNNING),
        }
    }

    fn copy_words(&mut self, _cell: u32, target: u32, source: Range<u32>) -> bool {
        let heap = self.heap();
        let pages = pages_of(&source);
        let is_free = target >= ARENA_BASE
            && pages
                .into_iter()
                .all(|it| heap.pages[it] & PAGE_TRACKED == 0);
        if is_free {
            heap.words.copy_within(source, target);
        }
        is_free
    }

    /// A claim makes sure of the room, but a cell that has just left the arena has had none.
    fn remember(&mut self, address: u32) -> Served<()> {
        if self.worker.thread.row(ROW_LIMIT) == self.worker.thread.row(ROW_TOP) {
            self.worker.widen_room(SPARE_REMEMBERED);
        }
        if self.worker.thread.row(ROW_LIMIT) == self.worker.thread.row(ROW_TOP) {
            return self.fail(STATUS_NO_ARENA);
        }
        self.worker.remember(address);
        Ok(())
    }
}
