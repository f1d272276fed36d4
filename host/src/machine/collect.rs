//! Collects the main heap. A minor collection moves the young cells that are alive to the old
//! generation, and a full one moves the old ones too. Either leaves nothing young.

#[cfg(test)]
mod tests;
mod tracer;
mod weak;
mod weak_refs;

use super::Machine;
use super::heap::{pages_for, words_of};
use super::thread::Thread;
use crate::error::{Error, Result};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;
use tracer::{MOVING, Tracer, UNREACHED};

/// When the collector is being tested, one collection in so many is a full one.
const TESTED_FULL_EVERY: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Minor,
    Full,
}

/// The pages whose cells a collection may find dead.
struct Condemned {
    small: Vec<Range<u32>>,
    large: Vec<Range<u32>>,
}

impl Machine {
    pub fn collect(&mut self, spine: &mut Thread) -> Result<()> {
        self.collect_for(spine, 0)
    }

    /// Collects as much as is due, or as it takes to have space for the words.
    pub fn collect_for(&mut self, spine: &mut Thread, words: u32) -> Result<()> {
        let is_tested =
            self.heap.collects_every.is_some() && self.epoch().is_multiple_of(TESTED_FULL_EVERY);
        if !is_tested && !self.heap.wants_full_collection(words) {
            self.run_collection(spine, Extent::Minor)?;
            if self.heap.has_space_for_chunk(words) {
                return Ok(());
            }
        }
        self.run_collection(spine, Extent::Full)
    }

    /// Collects if it is time to, while no call is in progress.
    pub fn collect_between_calls(&mut self, spine: &mut Thread) -> Result<()> {
        spine.set_row(ROW_STACK_TOP, 0);
        self.collect_if_due(spine)
    }

    /// Holds to the heap's limit after allocations that could not stop for it, such as a launch's.
    pub fn collect_if_due(&mut self, spine: &mut Thread) -> Result<()> {
        if self.heap.wants_collection(0) {
            self.collect(spine)?;
        }
        match self.heap.has_space_for(0) {
            true => Ok(()),
            false => Err(Error::Limit("the heap is full".to_owned())),
        }
    }

    fn epoch(&self) -> u32 {
        self.heap.value(HEAP_EPOCH).payload()
    }

    fn run_collection(&mut self, spine: &mut Thread, extent: Extent) -> Result<()> {
        self.check_data()?;
        let condemned = self.condemn(extent);
        let mut tracer = Tracer::new(&mut self.heap);
        if extent == Extent::Full {
            tracer.clear_dead_weak_refs();
        }
        tracer.lift_young_keys();
        tracer.visit_remembered()?;
        let (top, high_water) = (spine.row(ROW_STACK_TOP), spine.row(ROW_HIGH_WATER));
        tracer.visit_values(bytemuck::cast_slice_mut(&mut spine.stack[0..top]))?;
        // A later frame would take what dead frames left behind for live values.
        spine.stack[top..high_water.max(top)].fill(Value::UNDEFINED.0);
        tracer.visit_values(self.handles.lock().values_mut())?;
        for roots in tracer.heap.roots.clone() {
            tracer.visit_words(roots)?;
        }

        while let Some(block) = tracer.next_large_block()? {
            let progress = tracer.pause();
            let filled = self.bring_pointers(block)?;
            tracer = Tracer::resume(&mut self.heap, progress);
            for pages in &filled {
                tracer.visit_words(words_of(pages))?;
            }
        }
        let visited = tracer.finish();

        self.sweep(condemned);
        let epoch = Value::int((self.epoch() % i32::MAX as u32) as i32 + 1);
        self.heap.set(HEAP_EPOCH, epoch);
        if extent == Extent::Full || epoch == Value::int(1) {
            self.heap.set(FULL_EPOCH, epoch);
        }
        match extent {
            Extent::Minor => self.heap.schedule.after_minor(pages_for(visited)),
            Extent::Full => {
                let live = self.heap.pages_in_use();
                self.heap.schedule.after_full(live);
                self.heap.give_back_memory();
            }
        }
        Ok(())
    }

    fn condemn(&mut self, extent: Extent) -> Condemned {
        let heap = &mut self.heap;
        // Only pages that have been used are worth spoiling.
        if heap.collects_every.is_some() {
            heap.close_rooms();
        }
        (heap.room, heap.young_pages) = (0..0, 0);
        let mut condemned = Condemned {
            small: std::mem::take(&mut heap.young_small),
            large: std::mem::take(&mut heap.young_large),
        };
        if extent == Extent::Full {
            condemned.small.append(&mut heap.small);
            condemned.large = heap.large.iter().map(|(&start, &end)| start..end).collect();
            heap.old_room = 0..0;
            heap.weak_collections.clear();
            heap.forget_remembered();
        }
        for (runs, flag) in [(&condemned.small, MOVING), (&condemned.large, UNREACHED)] {
            for pages in runs {
                heap.update_flags(pages.clone(), PAGE_YOUNG, flag);
            }
        }
        condemned
    }

    fn sweep(&mut self, condemned: Condemned) {
        let heap = &mut self.heap;
        for pages in condemned.small {
            // A pointer that the collector has missed then fails at once.
            if heap.collects_every.is_some() {
                heap.words[words_of(&pages)].fill(Value::HOLE.0);
            }
            heap.release_pages(pages);
        }
        for pages in condemned.large {
            if heap.pages[pages.start] & UNREACHED != 0 {
                heap.release_large(pages.start);
            }
        }
    }
}
