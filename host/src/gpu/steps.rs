//! The GPU's side of a series: steps that nobody waits for, and one undo copy for them all.
//!
//! As a series begins, the GPU's heap is a whole copy of the machine's. So saving each page there
//! before it first changes is enough to take back both what lanes and what the spine have done.

use super::buffers::Slot;
use super::mirror::pages_in_use;
use super::{Device, GpuError, Throttle};
use crate::machine::heap::Heap;
use crate::machine::program::Program;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use std::ops::Range;

pub const MAX_STEPS: usize = 256;
/// The counters that say how a step has ended.
const VERDICT_BYTES: u64 = CONTROL_EXIT_SAMPLES as u64 * 4;

/// Whether the lanes have all finished, and have asked nothing of the host.
pub fn has_ended_plainly(counters: &[u32], lanes: u32) -> bool {
    let events = [
        CONTROL_FAILED,
        CONTROL_WANTED,
        CONTROL_WANTS_LOG,
        CONTROL_EXITS,
        CONTROL_STRAYED,
        CONTROL_DREW,
    ];
    let is_quiet = events.iter().all(|&it| counters[it as usize] == 0);
    is_quiet && counters[CONTROL_RETIRED as usize] == lanes
}

pub struct Steps {
    /// For each page, whether it was in use at the start and has not been saved since.
    is_unsaved: Vec<bool>,
    saved: Vec<Range<u32>>,
    /// The first pages of large cells that steps have written. Only a series lets them go stale.
    headers: Vec<Range<u32>>,
    /// How many lanes each step has.
    lanes: Vec<u32>,
    /// Whether the host has found a step wanting after it was dispatched.
    pub is_spoilt: bool,
}

impl Steps {
    /// The heap must just have been uploaded. `None` if the GPU has no room.
    pub fn begin(gpu: &mut Device, heap: &Heap) -> Option<Self> {
        let mut is_unsaved = vec![false; heap.end_page as usize];
        for pages in pages_in_use(heap, 0) {
            is_unsaved[pages.start as usize..pages.end as usize].fill(true);
        }
        let fits = (gpu.buffers).reserve(Slot::VERDICTS, MAX_STEPS as u64 * VERDICT_BYTES, 0);
        fits.then(|| Self {
            is_unsaved,
            saved: Vec::new(),
            headers: Vec::new(),
            lanes: Vec::new(),
            is_spoilt: false,
        })
    }

    fn count(&self) -> usize {
        self.lanes.len()
    }

    /// Those of the pages that still need saving, in runs. They then count as saved.
    fn take_unsaved(&mut self, runs: &[Range<u32>]) -> Vec<Range<u32>> {
        let (mut unsaved, end) = (Vec::new(), self.is_unsaved.len() as u32);
        for pages in runs.iter().filter(|it| it.start < end) {
            let flags = &mut self.is_unsaved[pages.start as usize..pages.end.min(end) as usize];
            let mut start = pages.start;
            for alike in flags.chunk_by_mut(|a, b| a == b) {
                let run = start..start + alike.len() as u32;
                start = run.end;
                unsaved.extend(alike[0].then_some(run));
                alike.fill(false);
            }
        }
        unsaved
    }

    /// Returns false if there is no room, and the series must then end.
    fn save(&mut self, gpu: &mut Device, runs: &[Range<u32>]) -> bool {
        let runs = self.take_unsaved(runs);
        let fits = gpu.save_pages(&self.saved, &runs);
        match fits {
            true => self.saved.extend(runs),
            false => {
                (runs.into_iter().flatten()).for_each(|it| self.is_unsaved[it as usize] = true)
            }
        }
        fits
    }

    /// Like [`Device::upload`], but it first saves what that will overwrite.
    pub fn upload(
        &mut self,
        gpu: &mut Device,
        heap: &mut Heap,
        program: &Program,
    ) -> Result<bool, GpuError> {
        Ok(self.save(gpu, &pages_in_use(heap, PAGE_CLEAN)) && gpu.upload(heap, program)?)
    }

    /// Leaves to the GPU alone these pages of large cells, which a step may write. Returns false if it has no room.
    pub fn hand_over(
        &mut self,
        gpu: &mut Device,
        (heap, program): (&mut Heap, &Program),
        written: &[Range<u32>],
    ) -> Result<bool, GpuError> {
        let is_there = |pages: &Range<u32>| {
            heap.pages[pages.clone()]
                .iter()
                .all(|it| it & PAGE_CLEAN != 0)
        };
        let are_there = written.iter().all(is_there);
        if !(self.save(gpu, written) && (are_there || self.upload(gpu, heap, program)?)) {
            return Ok(false);
        }
        gpu.mirror.has_kept_results = true;
        for pages in written {
            if let Some(Range { start, .. }) = heap.large_cell_at(pages.start) {
                if pages.start == start && heap.pages[start] & PAGE_STALE == 0 {
                    self.headers.push(start..start + 1);
                }
                heap.pages[start] |= PAGE_PARTLY_STALE;
            }
            heap.update_flags(pages.clone(), 0, PAGE_STALE);
        }
        Ok(true)
    }

    /// The lanes must have been prepared.
    pub fn dispatch(
        &mut self,
        gpu: &mut Device,
        parameters: &Parameters,
        pipeline: &wgpu::ComputePipeline,
        throttle: &Throttle,
    ) {
        gpu.dispatch_lanes(&gpu.with_fuel(parameters, throttle), &[pipeline]);
        let (control, place) = (Binding::Control.into(), self.count() as u64 * VERDICT_BYTES);
        (gpu.buffers).copy(control, 0..VERDICT_BYTES, Slot::VERDICTS, place);
        self.lanes.push(parameters.lane_count);
    }

    /// Waits for the steps. Returns false if any has gone wrong, and the heap is then as it was at the start.
    pub fn settle(mut self, gpu: &mut Device, heap: &mut Heap) -> Result<bool, GpuError> {
        let mut verdicts: Vec<u32> = Vec::new();
        let wanted = [(Slot::VERDICTS, 0..self.count() as u64 * VERDICT_BYTES)];
        (gpu.buffers).read(&wanted, |_, _, bytes| {
            verdicts = bytemuck::pod_collect_to_vec(bytes)
        })?;
        let mut has_held = !self.is_spoilt;
        for (counters, &lanes) in verdicts
            .chunks(CONTROL_EXIT_SAMPLES as usize)
            .zip(&self.lanes)
        {
            gpu.require_signatures(counters, 0, lanes)?;
            has_held &= has_ended_plainly(counters, lanes);
        }
        let mut fetched = std::mem::take(&mut self.headers);
        if !has_held {
            gpu.restore_pages(&self.saved);
            // The GPU never got what the spine wrote last. New cells simply become garbage.
            fetched.extend(self.take_unsaved(&pages_in_use(heap, PAGE_CLEAN)));
            fetched.append(&mut self.saved);
        }
        gpu.download(heap, &fetched)?;
        for pages in fetched {
            heap.update_flags(pages, PAGE_STALE, PAGE_CLEAN);
        }
        Ok(has_held)
    }
}

impl Device {
    /// Has it start on what has been asked for so far.
    pub fn flush(&mut self) {
        self.buffers.flush();
    }
}
