//! Follows pointers from the roots, depth first. It copies the small cells that it finds on
//! condemned pages, and unmarks the large ones.

use super::weak::{AWAITED, Ephemerons, holds_weakly};
use super::weak_refs::WeakRefs;
use crate::error::Error;
use crate::machine::heap::{Address, Heap, Page, SCANNED_WORDS, cell_words, kind_of, words_of};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use std::ops::Range;

/// The page's cells move. No page has marks during a collection, so their bits are free.
pub const MOVING: u32 = 1 << PAGE_MARKS_SHIFT;
/// The page belongs to a large cell that has not been reached.
pub const UNREACHED: u32 = 2 << PAGE_MARKS_SHIFT;

/// Most cells are no longer than this, and a copy of a fixed size needs no loop.
const SHORT_CELL_WORDS: u32 = 10;

/// There are no pages left to copy to.
pub struct HeapFull;

impl From<HeapFull> for Error {
    fn from(_: HeapFull) -> Self {
        Error::Limit("the heap is full".to_owned())
    }
}

/// What a collection has done, and has still to do.
#[derive(Default)]
pub struct Progress {
    /// The values of cells that have been copied and not yet scanned.
    copied: Vec<Range<u32>>,
    /// The pages of large blocks that have been reached and not yet scanned.
    large_blocks: Vec<Range<u32>>,
    pub(super) ephemerons: Ephemerons,
    pub(super) weak_refs: WeakRefs,
    /// The words of roots and of survivors.
    pub(super) visited: u64,
}

pub struct Tracer<'a> {
    pub heap: &'a mut Heap,
    pub(super) progress: Progress,
    /// The heap's two mappings, for use without bounds checks.
    words: *mut u64,
    pages: *const u32,
}

impl<'a> Tracer<'a> {
    pub fn new(heap: &'a mut Heap) -> Self {
        Self::resume(heap, Progress::default())
    }

    pub fn resume(heap: &'a mut Heap, progress: Progress) -> Self {
        Self {
            words: heap.words.pointer().cast(),
            pages: heap.pages.pointer().cast(),
            heap,
            progress,
        }
    }

    /// Lets go of the heap, so that pages can be fetched from the GPU.
    pub fn pause(self) -> Progress {
        self.progress
    }

    /// Returns how many words have been visited.
    pub fn finish(mut self) -> u32 {
        self.settle_ephemerons();
        self.restore_live_targets();
        self.progress.visited.try_into().unwrap_or(u32::MAX)
    }

    pub(super) fn flags(&self, page: Page) -> u32 {
        // SAFETY: the table has an entry for the page of every 32-bit address.
        unsafe { *self.pages.add(page.0 as usize) }
    }

    fn word_at(&self, address: Address) -> *mut u64 {
        self.words.wrapping_add(address.0 as usize)
    }

    pub fn visit_values<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v mut Value>,
    ) -> Result<(), HeapFull> {
        for value in values {
            self.progress.visited += 1;
            if let Some(moved) = self.visit(*value)? {
                *value = moved;
                self.scan_copies()?;
            }
        }
        Ok(())
    }

    /// Visits words that stay where they are.
    pub fn visit_words(&mut self, words: Range<u32>) -> Result<(), HeapFull> {
        self.progress.visited += words.len() as u64;
        for start in words.clone().step_by(SCANNED_WORDS as usize) {
            let run = start..words.end.min(start + SCANNED_WORDS);
            if self.heap.has_pointer(run.clone()) {
                run.map(Address).try_for_each(|it| self.visit_word(it))?;
            }
        }
        Ok(())
    }

    pub fn visit_remembered(&mut self) -> Result<(), HeapFull> {
        while let Some(group) = self.heap.take_remembered() {
            for address in group {
                self.progress.visited += 1;
                self.visit_word(address)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn visit_word(&mut self, address: Address) -> Result<(), HeapFull> {
        // SAFETY: roots, remembered words and large cells all lie in the heap's mapping.
        let value = Value(unsafe { *self.word_at(address) });
        if let Some(moved) = self.visit(value)? {
            self.heap.set(address.0, moved);
            self.scan_copies()?;
        }
        Ok(())
    }

    /// The pages of a block whose words the caller must visit. `None` once all is traced.
    pub fn next_large_block(&mut self) -> Result<Option<Range<u32>>, HeapFull> {
        self.wake_ephemerons()?;
        Ok(self.progress.large_blocks.pop())
    }

    fn scan_copies(&mut self) -> Result<(), HeapFull> {
        while let Some(values) = self.progress.copied.pop() {
            // Words that hold no value, such as key words and code words, all read as doubles.
            for address in values {
                let place = self.word_at(Address(address));
                // SAFETY: the word is of a copy, which lies in the heap's mapping.
                if let Some(moved) = self.visit(Value(unsafe { *place }))? {
                    // SAFETY: likewise.
                    unsafe { *place = moved.0 };
                }
            }
        }
        Ok(())
    }

    /// Keeps what the value points at. Returns the new value if that cell moves.
    #[inline(always)]
    fn visit(&mut self, value: Value) -> Result<Option<Value>, HeapFull> {
        if !value.is_pointer() {
            return Ok(None);
        }
        let cell = Address::of(value);
        let flags = self.flags(cell.page());
        if flags & MOVING == 0 {
            if flags & UNREACHED != 0 {
                self.reach_large(cell.page());
            }
            return Ok(None);
        }
        // SAFETY: a page that has the flag lies in the heap's mapping.
        let header = unsafe { *self.word_at(cell) };
        let moved = match kind_of(header) {
            KIND_FORWARD => Address(header as u32),
            _ => self.copy(cell, header)?,
        };
        Ok(Some(Value::tagged(value.tag(), moved.0)))
    }

    #[inline(always)]
    fn copy(&mut self, cell: Address, header: u64) -> Result<Address, HeapFull> {
        let (kind, size) = (kind_of(header), cell_words(header));
        let room = &mut self.heap.old_room;
        let copy = if size + SHORT_CELL_WORDS <= room.end - room.start {
            room.start += size;
            Address(room.start - size)
        } else {
            self.find_room(size)?
        };
        let (source, target) = (self.word_at(cell), self.word_at(copy));
        // SAFETY: the target has room for both lengths, on pages that are not condemned. A short
        // copy may read past the cell, but the mapping goes on with the arenas.
        unsafe {
            if size <= SHORT_CELL_WORDS {
                type Short = [u64; SHORT_CELL_WORDS as usize];
                target.cast::<Short>().write(source.cast::<Short>().read());
            } else {
                target.copy_from_nonoverlapping(source, size as usize);
            }
            *source = word(KIND_FORWARD, copy.0);
        }
        self.progress.visited += u64::from(size);
        if kind == KIND_OBJECT && (header & AWAITED != 0 || holds_weakly(header)) {
            self.note_weak_party(cell, copy);
        }
        if kind != KIND_BYTES && kind != KIND_STRING {
            self.progress.copied.push(copy.0 + 1..copy.0 + size);
        }
        Ok(copy)
    }

    #[cold]
    fn find_room(&mut self, size: u32) -> Result<Address, HeapFull> {
        let chunk = self.heap.take_old_chunk(size + SHORT_CELL_WORDS);
        let chunk = chunk.map_err(|_| HeapFull)?;
        let rest = chunk.start + size..chunk.end;
        if rest.len() > self.heap.old_room.len() {
            self.heap.old_room = rest;
        }
        Ok(Address(chunk.start))
    }

    /// `shift` moves a block's header, so a pointer may name any of its pages.
    #[cold]
    fn reach_large(&mut self, page: Page) {
        let pages = self.heap.large_cell_at(page.0);
        let pages = pages.expect("only large cells are marked as unreached");
        self.heap.update_flags(pages.clone(), UNREACHED, 0);
        let words = words_of(&pages);
        match kind_of(self.heap.words[words.start]) {
            KIND_BLOCK => self.progress.large_blocks.push(pages),
            _ => self.progress.visited += words.len() as u64,
        }
    }
}
