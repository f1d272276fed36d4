//! Collects the main heap. The kernel does the tracing, and this gives it roots and room.

use super::Machine;
use super::heap::{cell_words, kind_of, pages_for};
use super::thread::Thread;
use crate::error::{Error, Result};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;

impl Machine {
    pub fn collect(&mut self, spine: &mut Thread) -> Result<()> {
        self.check_data()?;
        let old = std::mem::take(&mut self.heap.small);
        for pages in &old {
            self.heap.update_flags(pages.clone(), 0, PAGE_MOVING);
        }
        for &first_page in self.heap.large.keys() {
            self.heap.pages[first_page] |= PAGE_UNREACHED;
        }
        for row in [
            ROW_NEXT_ROOT,
            ROW_WORK,
            ROW_FRESH_TOP,
            ROW_FRESH_LIMIT,
            ROW_LARGE_COUNT,
        ] {
            spine.set_row(row, 0);
        }

        // The first pass takes in the stack. Later ones must not clear its dead part again.
        self.trace(spine, 0..0)?;
        let high_water = spine.row(ROW_HIGH_WATER);
        spine.set_row(ROW_HIGH_WATER, 0);
        for roots in self.heap.roots.clone() {
            self.trace(spine, roots)?;
        }
        self.trace_handles(spine)?;
        let mut listed = 0;
        while listed < spine.row(ROW_LARGE_COUNT) {
            let cell = self.marks[listed];
            listed += 1;
            let header = self.heap.words[cell];
            if kind_of(header) == KIND_BLOCK {
                self.trace_large_block(spine, cell + 1..cell + cell_words(header))?;
            }
        }
        spine.set_row(ROW_HIGH_WATER, high_water);

        let is_dead =
            |first_page: &u32, _: &mut u32| self.heap.pages[*first_page] & PAGE_UNREACHED != 0;
        let dead: Vec<_> = self
            .heap
            .large
            .extract_if(.., is_dead)
            .map(|(start, end)| start..end)
            .collect();
        for pages in old.into_iter().chain(dead) {
            self.heap.release_pages(pages);
        }
        self.heap.room = spine.row(ROW_FRESH_TOP)..spine.row(ROW_FRESH_LIMIT);
        self.heap.plan_next_collection(self.gpu.is_some());
        let epoch = self.heap.value(HEAP_EPOCH).payload() % i32::MAX as u32;
        self.heap.set(HEAP_EPOCH, Value::int(epoch as i32 + 1));
        Ok(())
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

    /// The kernel sees only the heap, so their values go there for the time being.
    fn trace_handles(&mut self, spine: &mut Thread) -> Result<()> {
        let handles = self.handles.clone();
        let mut table = handles.lock();
        if table.is_empty() {
            return Ok(());
        }
        let pages = self.heap.take_pages(pages_for(table.len() as u32))?;
        let start = pages.start << PAGE_SHIFT;
        for (address, value) in (start..).zip(table.values()) {
            self.heap.words[address] = value.0;
        }
        self.trace(spine, start..start + table.len() as u32)?;
        for (address, value) in (start..).zip(table.values_mut()) {
            *value = self.heap.value(address);
        }
        self.heap.release_pages(pages);
        Ok(())
    }

    /// Pages that nobody has filled hold no pointers, and can stay that way.
    fn trace_large_block(&mut self, spine: &mut Thread, values: Range<u32>) -> Result<()> {
        let is_filled = |flags| flags & (PAGE_STALE | PAGE_CLEAN) != PAGE_STALE;
        for pages in self
            .heap
            .runs_where(super::heap::pages_of(&values), is_filled)
        {
            let words = super::heap::words_of(&pages);
            let words = words.start.max(values.start)..words.end.min(values.end);
            self.bring_here(words.clone())?;
            self.trace(spine, words)?;
        }
        Ok(())
    }

    fn trace(&mut self, spine: &mut Thread, roots: Range<u32>) -> Result<()> {
        spine.set_row(ROW_ROOTS, ROOTS_STACK);
        spine.set_row(ROW_SCAN, roots.start);
        spine.set_row(ROW_SCAN_END, roots.end);
        spine.set_row(ROW_WORK, 0);
        while !spine.collect() {
            let wanted = std::mem::take(&mut spine.control[CONTROL_WANTED]);
            let chunk = self.heap.take_chunk(wanted)?;
            spine.set_row(ROW_FRESH_TOP, chunk.start);
            spine.set_row(ROW_FRESH_LIMIT, chunk.end);
        }
        Ok(())
    }
}
