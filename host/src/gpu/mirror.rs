//! The GPU's copy of the heap and the program. Only pages that have changed move.

use super::buffers::{Slot, TRANSFER_BYTES};
use super::{Device, GpuError};
use crate::machine::heap::{Heap, pages_for, words_of};
use crate::machine::program::Program;
use crate::machine::residency::copy_words;
use crate::native::log;
use crate::platform::clock::Instant;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;
use std::ops::Range;

/// The page table is compared this many entries at a time, which is done in vectors.
const TABLE_CHUNK: usize = 256;
const HOLES_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Mirror {
    pub(super) program_version: Option<u64>,
    /// What the GPU's page table holds.
    pub(super) pages: Vec<u32>,
    /// Whether a launch has left results on the GPU alone.
    pub(super) has_kept_results: bool,
    fetched_pages: u32,
}

pub(super) fn bytes_of(pages: &Range<u32>) -> Range<u64> {
    let words = words_of(pages);
    u64::from(words.start) * 8..u64::from(words.end) * 8
}

pub(super) fn page_count(runs: &[Range<u32>]) -> u32 {
    runs.iter().map(|pages| pages.end - pages.start).sum()
}

/// Those of the written pages that come back at once. The spine reads small cells and the headers
/// of large ones unchecked.
pub fn pages_to_keep(heap: &Heap, written: &Range<u32>) -> Range<u32> {
    let cell = heap.large_cell_at(written.start);
    let cell = cell.filter(|cell| !heap.trimmed.contains(&cell.start));
    written.start..cell.map_or(written.end, |cell| written.start.max(cell.start + 1))
}

/// Lanes care only for what launches set.
fn entry_for_lanes(flags: u32) -> u32 {
    flags & !(PAGE_STALE | PAGE_PARTLY_STALE | PAGE_CLEAN | PAGE_FREE | PAGE_ZEROED)
}

/// Leaves out those with any of the flags, and the unused end of the spine's chunk.
pub(super) fn pages_in_use(heap: &Heap, unwanted: u32) -> Vec<Range<u32>> {
    let unused = pages_for(heap.room.start)..pages_for(heap.room.end);
    let runs = |pages| heap.runs_where(pages, |flags| flags & (unwanted | PAGE_FREE) == 0);
    [runs(0..unused.start), runs(unused.end..heap.end_page)].concat()
}

impl Device {
    /// Brings the GPU up to date for lanes. Returns false if it cannot hold everything.
    pub fn upload(&mut self, heap: &mut Heap, program: &Program) -> Result<bool, GpuError> {
        self.upload_with(heap, program, entry_for_lanes)
    }

    pub(super) fn upload_with(
        &mut self,
        heap: &mut Heap,
        program: &Program,
        entry: impl Fn(u32) -> u32,
    ) -> Result<bool, GpuError> {
        let started = Instant::now();
        heap.note_mirror();
        if !(self.send_table(heap, entry) && self.send_program(program)) {
            return Ok(false);
        }
        let mut sent_pages = 0;
        for pages in pages_in_use(heap, PAGE_CLEAN) {
            for changed in heap.runs_where(pages.clone(), |flags| flags & PAGE_STALE == 0) {
                sent_pages += changed.len();
                self.send_pages(heap, &changed);
            }
            for blank in heap.runs_where(pages.clone(), |flags| flags & PAGE_STALE != 0) {
                self.fill_blank(heap, &blank)?;
            }
            heap.update_flags(pages, 0, PAGE_CLEAN);
        }
        let time = started.elapsed();
        log::event(format_args!("uploaded {sent_pages} pages in {time:.1?}"));
        Ok(true)
    }

    /// Like [`Self::upload`], for a GPU whose copy the pages' flags do not describe. No page may be stale.
    pub fn upload_everything(&mut self, heap: &Heap, program: &Program) -> bool {
        let fits = self.upload_table(heap) && self.send_program(program);
        for pages in pages_in_use(heap, 0).iter().filter(|_| fits) {
            self.send_pages(heap, pages);
        }
        fits
    }

    /// Tells lanes of the pages that a launch has taken for them to fill. Returns false if those do not fit.
    pub fn upload_table(&mut self, heap: &Heap) -> bool {
        self.send_table(heap, entry_for_lanes)
    }

    pub(super) fn send_pages(&mut self, heap: &Heap, pages: &Range<u32>) {
        let words = bytemuck::cast_slice(&heap.words[words_of(pages)]);
        self.buffers
            .write(Binding::Heap.into(), bytes_of(pages).start, words);
    }

    fn send_program(&mut self, program: &Program) -> bool {
        let slot = Binding::Program.into();
        let fits = self
            .buffers
            .reserve(slot, u64::from(program.end) * 8, u64::MAX);
        if fits && self.mirror.program_version.replace(program.version) != Some(program.version) {
            self.buffers.write(
                slot,
                0,
                bytemuck::cast_slice(&program.words[0..program.end]),
            );
        }
        fits
    }

    /// It also makes room for all the pages.
    fn send_table(&mut self, heap: &Heap, entry: impl Fn(u32) -> u32) -> bool {
        let sizes = [
            (Binding::Heap, bytes_of(&(0..heap.end_page)).end),
            (Binding::Pages, u64::from(heap.end_page) * 4),
        ];
        if !sizes
            .into_iter()
            .all(|(it, bytes)| self.buffers.reserve(it.into(), bytes, u64::MAX))
        {
            return false;
        }
        self.mirror.pages.resize(heap.end_page as usize, 0);
        let mut changed: Option<Range<usize>> = None;
        let chunks = self
            .mirror
            .pages
            .chunks_mut(TABLE_CHUNK)
            .zip(heap.pages[0..heap.end_page].chunks(TABLE_CHUNK));
        for (first, (known, flags)) in (0..).step_by(TABLE_CHUNK).zip(chunks) {
            let update = |(known, &flags): (&mut u32, &u32)| {
                std::mem::replace(known, entry(flags)) ^ entry(flags)
            };
            if known
                .iter_mut()
                .zip(flags)
                .map(update)
                .fold(0, |all, bits| all | bits)
                != 0
            {
                changed.get_or_insert(first..first).end = first + known.len();
            }
        }
        if let Some(changed) = changed {
            self.buffers.write(
                Binding::Pages.into(),
                changed.start as u64 * 4,
                bytemuck::cast_slice(&self.mirror.pages[changed]),
            );
        }
        true
    }

    pub(super) fn prepare_holes(&mut self) -> Result<(), GpuError> {
        if self.buffers.size(Slot::HOLES) < HOLES_BYTES {
            if !self.buffers.reserve(Slot::HOLES, HOLES_BYTES, 0) {
                return Err(GpuError::new("the GPU is out of memory"));
            }
            self.buffers.write(
                Slot::HOLES,
                0,
                bytemuck::cast_slice(&vec![Value::HOLE; HOLES_BYTES as usize / 8]),
            );
        }
        Ok(())
    }

    fn fill_blank(&mut self, heap: &Heap, pages: &Range<u32>) -> Result<(), GpuError> {
        let bytes = bytes_of(pages);
        if heap.blank_word_at(pages.start) == 0 {
            self.buffers.clear(Binding::Heap.into(), bytes);
            return Ok(());
        }
        self.prepare_holes()?;
        for start in bytes.clone().step_by(HOLES_BYTES as usize) {
            self.buffers.copy(
                Slot::HOLES,
                0..HOLES_BYTES.min(bytes.end - start),
                Binding::Heap.into(),
                start,
            );
        }
        Ok(())
    }

    /// Copies pages to the CPU, and leaves their flags alone.
    pub fn download(&mut self, heap: &mut Heap, runs: &[Range<u32>]) -> Result<(), GpuError> {
        let fetched = self.mirror.fetched_pages + page_count(runs);
        self.mirror.fetched_pages = fetched.min(heap.end_page);
        self.visit_pages(runs, |start, bytes| {
            let words = &mut heap.words[start..start + (bytes.len() / 8) as u32];
            copy_words(bytemuck::cast_slice_mut(words), bytes);
        })
    }

    /// How many pages it has copied to the CPU, up to the size of the heap.
    pub fn fetched_pages(&self) -> u32 {
        self.mirror.fetched_pages
    }

    /// Passes each part of the runs to `take`, with the address of its first word.
    pub fn visit_pages(
        &mut self,
        runs: &[Range<u32>],
        mut take: impl FnMut(u32, &[u8]),
    ) -> Result<(), GpuError> {
        let ranges = Vec::from_iter(runs.iter().map(|it| (Binding::Heap.into(), bytes_of(it))));
        self.buffers
            .read(&ranges, |_, offset, bytes| take((offset / 8) as u32, bytes))
    }

    /// Clears these marks and keeps those before them. Returns false if they do not fit.
    pub fn clear_marks(&mut self, marks: Range<u32>) -> Result<bool, GpuError> {
        let bytes = u64::from(marks.start) * 4..u64::from(marks.end) * 4;
        let fits = self
            .buffers
            .reserve(Binding::Marks.into(), bytes.end, bytes.start);
        if fits && !bytes.is_empty() {
            self.buffers.clear(Binding::Marks.into(), bytes);
        }
        Ok(fits)
    }

    /// Copies the pages aside, behind those that are there `already`. Returns false if there is no room.
    pub fn save_pages(&mut self, already: &[Range<u32>], runs: &[Range<u32>]) -> bool {
        let first = page_count(already);
        let room = bytes_of(&(first..first + page_count(runs)));
        if !self.buffers.reserve(Slot::UNDO, room.end, room.start) {
            return false;
        }
        let mut offset = room.start;
        for bytes in runs.iter().map(bytes_of) {
            self.buffers
                .copy(Binding::Heap.into(), bytes.clone(), Slot::UNDO, offset);
            offset += bytes.end - bytes.start;
        }
        true
    }

    /// Undoes what lanes have written to the pages since [`Self::save_pages`].
    pub fn restore_pages(&mut self, runs: &[Range<u32>]) {
        let mut offset = 0;
        for bytes in runs.iter().map(bytes_of) {
            let end = offset + bytes.end - bytes.start;
            self.buffers
                .copy(Slot::UNDO, offset..end, Binding::Heap.into(), bytes.start);
            offset = end;
        }
    }

    /// Accepts what lanes have written to the pages. Unless it `copies_all`, most stay on the GPU
    /// until they are touched. If it fails, the CPU's pages are as they were.
    pub fn keep_pages(
        &mut self,
        heap: &mut Heap,
        runs: &[Range<u32>],
        copies_all: bool,
    ) -> Result<(), GpuError> {
        let wanted = |pages: &Range<u32>| match copies_all {
            true => pages.clone(),
            false => pages_to_keep(heap, pages),
        };
        let wanted: Vec<_> = runs.iter().map(wanted).collect();
        let mut old = Vec::new();
        if bytes_of(&(0..page_count(&wanted))).end > TRANSFER_BYTES {
            let is_here = |flags| flags & PAGE_STALE == 0;
            let here = wanted
                .iter()
                .flat_map(|pages| heap.runs_where(pages.clone(), is_here));
            old.extend(here.map(|pages| (words_of(&pages), heap.words[words_of(&pages)].to_vec())));
        }
        if let Err(error) = self.download(heap, &wanted) {
            for (place, words) in old {
                heap.words[place].copy_from_slice(&words);
            }
            return Err(error);
        }
        for (pages, copied) in runs.iter().zip(wanted) {
            let kept = copied.end..pages.end;
            if let Some(cell) = heap.large_cell_at(pages.start).filter(|_| !kept.is_empty()) {
                heap.pages[cell.start] |= PAGE_PARTLY_STALE;
                self.mirror.has_kept_results = true;
            }
            heap.update_flags(copied, PAGE_STALE, 0);
            heap.update_flags(kept, 0, PAGE_STALE);
        }
        Ok(())
    }

    pub fn has_kept_results(&self) -> bool {
        self.mirror.has_kept_results
    }

    pub fn note_all_copied(&mut self) {
        self.mirror.has_kept_results = false;
    }
}
