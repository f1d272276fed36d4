//! Counts and packs the words of large blocks on the GPU, so that they need not come to the CPU.

use super::{Device, GpuError};
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_WORDS;
use std::ops::Range;

impl Device {
    /// Gives a count for each page's worth of the words. `places` are only for packing.
    fn run_chore(
        &mut self,
        chore: u32,
        words: Range<u32>,
        places: &[u32],
    ) -> Result<Vec<u32>, GpuError> {
        let (pipeline, rows) = (self.kernel.basics()?.chore, Binding::Rows.into());
        if !self
            .buffers
            .reserve(rows, u64::from(MAX_CHORE_GROUPS) * 8, 0)
        {
            return Err(GpuError::new("the GPU is out of memory"));
        }
        let mut counts = Vec::new();
        for chore_start in words
            .clone()
            .step_by((MAX_CHORE_GROUPS * PAGE_WORDS) as usize)
        {
            let groups = (words.end - chore_start)
                .div_ceil(PAGE_WORDS)
                .min(MAX_CHORE_GROUPS);
            let parameters = Parameters {
                chore,
                chore_start,
                chore_end: words.end,
                ..Parameters::default()
            };
            self.buffers
                .write(Binding::Parameters.into(), 0, &parameters.to_bytes());
            self.buffers.clear(rows, 0..u64::from(groups) * 4);
            if let Some(places) = places.get(counts.len()..counts.len() + groups as usize) {
                self.write(Binding::Rows, MAX_CHORE_GROUPS, places);
            }
            self.buffers.dispatch(&[&pipeline], groups);
            let results = self.read(Binding::Rows, groups)?;
            if results.contains(&0) {
                self.buffers.context.fail(GpuError::unfinished());
            }
            self.check()?;
            counts.extend(results.iter().map(|it| it - 1));
        }
        Ok(counts)
    }

    /// How many pointers each page's worth of the words has.
    pub fn count_pointers(&mut self, words: Range<u32>) -> Result<Vec<u32>, GpuError> {
        self.run_chore(CHORE_COUNT_POINTERS, words, &[])
    }

    /// The same for words that are not holes.
    pub fn count_elements(&mut self, words: Range<u32>) -> Result<Vec<u32>, GpuError> {
        self.run_chore(CHORE_COUNT_ELEMENTS, words, &[])
    }

    /// Copies those elements to `target` and on, in order and with no gaps.
    pub fn pack_elements(
        &mut self,
        words: Range<u32>,
        counts: &[u32],
        target: u32,
    ) -> Result<(), GpuError> {
        let place = |next: &mut u32, count: &u32| Some(std::mem::replace(next, *next + count));
        let places: Vec<u32> = counts.iter().scan(target, place).collect();
        self.run_chore(CHORE_PACK_ELEMENTS, words, &places)
            .map(drop)
    }
}
