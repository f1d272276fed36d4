//! The regions of the heap that GPU lanes fill, which the host renews between dispatches.

use super::lanes::Ledger;
use crate::error::Result;
use crate::machine::heap::{Heap, pages_of};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use std::ops::Range;

const MIN_REGION_WORDS: f64 = (3 * PAGE_WORDS) as f64;
/// A region takes at most this part of the heap.
const REGION_SHARE: u32 = 8;

/// The words that lanes take their fresh cells or their records from.
pub struct Supply {
    /// `CONTROL_FRESH` or `CONTROL_LOG`.
    counter: u32,
    pub region: Range<u32>,
    pub next_words: f64,
    pub used: Vec<Range<u32>>,
}

impl Supply {
    pub fn new(counter: u32, expected_words: f64) -> Self {
        Self {
            counter,
            region: 0..0,
            next_words: expected_words,
            used: Vec::new(),
        }
    }

    /// Notes how much of the region the lanes have used, and gives back the rest.
    pub fn close(&mut self, heap: &mut Heap, ledger: &mut Ledger, control: &[u32]) {
        let top = control[self.counter as usize].min(self.region.end);
        self.used.push(self.region.start..top);
        if self.counter == CONTROL_FRESH {
            ledger.workspace.trim(heap, top..self.region.end);
        }
    }

    pub fn renew(
        &mut self,
        heap: &mut Heap,
        ledger: &mut Ledger,
        control: &mut [u32],
        least: u32,
    ) -> Result<()> {
        self.close(heap, ledger, control);
        let words = self
            .next_words
            .clamp(
                MIN_REGION_WORDS,
                (heap.extents.heap_words / REGION_SHARE).into(),
            )
            .max(least.into());
        self.next_words = words * 2.0;
        // Whole records fill a log region exactly.
        let words = (words as u32).next_multiple_of(LOG_RECORD_WORDS * PAGE_WORDS);
        self.region = match self.counter {
            CONTROL_FRESH => ledger.workspace.fresh_region(heap, words)?,
            _ => ledger.workspace.log_region(heap, words)?,
        };
        // There is nothing in it to upload.
        heap.update_flags(pages_of(&self.region), 0, PAGE_CLEAN);
        control[self.counter as usize..][..2]
            .copy_from_slice(&[self.region.start, self.region.end]);
        Ok(())
    }
}
