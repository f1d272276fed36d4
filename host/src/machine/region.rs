//! A large array that costs nothing until it is touched, and never moves.

use super::residency::PARALLEL_WORDS;
use crate::platform::memory::{Reservation, UNIT_BYTES};
use bytemuck::Pod;
use rayon::prelude::*;
use std::io;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// Kernels use it through [`Region::pointer`]. While lanes run, the host touches only entries that
/// they do not write, and only borrows those entries.
pub struct Region<T> {
    memory: Arc<Reservation>,
    start: *mut T,
    length: u32,
    /// More entries, after a gap.
    upper: Range<u32>,
}

// SAFETY: the pointer leads into the reservation, and entries are borrowed as those of a `Vec` are.
unsafe impl<T: Send> Send for Region<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Region<T> {}

impl<T: Pod> Region<T> {
    /// `length` zeros.
    pub fn new(length: u32) -> io::Result<Self> {
        let memory = Reservation::new(Self::bytes_of(0..length).end)?;
        Ok(Self::over(memory, length, 0..0))
    }

    /// For entries that are written before they are read, or always left as zeros. It may start as
    /// the last region for this purpose ended.
    pub fn scratch(purpose: &'static str, length: u32) -> io::Result<Self> {
        let memory = Reservation::scratch(purpose, Self::bytes_of(0..length).end)?;
        Ok(Self::over(memory, length, 0..0))
    }

    /// `length` zeros, which must be committed before they are written, and scratch at the `upper` indexes.
    pub fn in_two_parts(length: u32, upper: Range<u32>) -> io::Result<Self> {
        let [start, end] = [upper.start, upper.end].map(|it| u64::from(it) * size_of::<T>() as u64);
        let memory = Reservation::in_two_parts(Self::bytes_of(0..length).end, start..end)?;
        Ok(Self::over(memory, length, upper))
    }

    fn over(memory: Reservation, length: u32, upper: Range<u32>) -> Self {
        Self {
            start: memory.start().cast(),
            memory: Arc::new(memory),
            length,
            upper,
        }
    }

    fn bytes_of(range: Range<u32>) -> Range<usize> {
        range.start as usize * size_of::<T>()..range.end as usize * size_of::<T>()
    }

    /// For a region that is filled densely, where faults on small pages would cost more than its use.
    pub fn with_huge_pages(self) -> Self {
        self.memory.prefer_huge_pages();
        self
    }

    /// Fails now if the system already knows that it has no memory for the range.
    pub fn commit(&self, range: Range<u32>) -> io::Result<()> {
        self.memory.commit(Self::bytes_of(range))
    }

    /// Has another thread fault the range in, which changes none of its entries.
    pub fn back_soon(&self, range: Range<u32>) {
        if cfg!(target_os = "linux") {
            let (memory, bytes) = (Arc::clone(&self.memory), Self::bytes_of(range));
            rayon::spawn(move || memory.populate(bytes));
        }
    }

    /// Gives the system what it can of the range's memory. Returns that part, which reads as zeros.
    pub fn discard(&mut self, range: Range<u32>) -> Range<u32> {
        let unit = (UNIT_BYTES / size_of::<T>()) as u32;
        let whole = range.start.next_multiple_of(unit)..range.end / unit * unit;
        // SAFETY: it only changes the entries to zeros, and `&mut self` rules out other borrows.
        match !whole.is_empty() && unsafe { self.memory.discard(Self::bytes_of(whole.clone())) } {
            true => whole,
            false => range.end..range.end,
        }
    }

    /// The same memory, for another thread.
    ///
    /// # Safety
    /// No entry may be used through one of the two while it is written through the other.
    pub unsafe fn alias(&self) -> Self {
        Self {
            memory: Arc::clone(&self.memory),
            upper: self.upper.clone(),
            ..*self
        }
    }

    pub fn pointer(&self) -> *mut u8 {
        self.start.cast()
    }

    /// Copies each range to the index beside it, with all cores if there is much to copy.
    ///
    /// # Safety
    /// No target may overlap a source or another target.
    pub unsafe fn copy_all(&mut self, moves: &[(Range<u32>, u32)])
    where
        T: Sync,
    {
        let copy = |(source, start): &(Range<u32>, u32)| {
            let target = self.checked(*start..start + (source.end - source.start));
            // SAFETY: both lie in the mapping, and the caller vouches that nothing else uses the target.
            unsafe { (*target).copy_from_slice(&self[source.clone()]) }
        };
        match moves.iter().map(|(source, _)| source.len()).sum() {
            ..PARALLEL_WORDS => moves.iter().for_each(copy),
            _ => moves.par_iter().for_each(copy),
        }
    }

    /// Borrows nothing between the two ranges, which may overlap.
    #[inline]
    pub fn copy_within(&mut self, source: Range<u32>, target: u32) {
        let count = source.end - source.start;
        let (source, target) = (self.checked(source), self.checked(target..target + count));
        // SAFETY: both lie in the mapping, and `&mut self` rules out other borrows.
        unsafe { target.cast::<T>().copy_from(source.cast(), count as usize) }
    }

    #[inline]
    fn checked(&self, range: Range<u32>) -> *mut [T] {
        let Range { start, end } = range;
        let is_upper = || self.upper.start <= start && end <= self.upper.end;
        assert!(start <= end && (end <= self.length || is_upper()));
        let first = self.start.wrapping_add(start as usize);
        std::ptr::slice_from_raw_parts_mut(first, (end - start) as usize)
    }
}

impl Region<u32> {
    /// For entries that running lanes use too, which no plain `&mut` may cover.
    pub fn atomics(&mut self, range: Range<u32>) -> &[AtomicU32] {
        // SAFETY: the range lies in the mapping, the two types have one layout, and `&mut self`
        // rules out plain borrows.
        unsafe { &*(self.checked(range) as *const [AtomicU32]) }
    }
}

impl Region<u64> {
    /// For a word that threads share. No plain borrow of it may be written meanwhile.
    pub fn atomic(&self, index: u32) -> &AtomicU64 {
        // SAFETY: the word lies in the mapping and is aligned. Any other use of it would need `&mut self`,
        // or be a kernel's.
        unsafe { AtomicU64::from_ptr(self.checked(index..index + 1).cast()) }
    }
}

impl<T: Pod> Index<Range<u32>> for Region<T> {
    type Output = [T];

    fn index(&self, range: Range<u32>) -> &[T] {
        // SAFETY: the range lies in the mapping, which is page-aligned, and any bits are a valid `T`.
        unsafe { &*self.checked(range) }
    }
}

impl<T: Pod> IndexMut<Range<u32>> for Region<T> {
    fn index_mut(&mut self, range: Range<u32>) -> &mut [T] {
        // SAFETY: as for `index`, and `&mut self` rules out other borrows through this region.
        // Whoever made an alias or a thread has vouched that those keep off the range.
        unsafe { &mut *self.checked(range) }
    }
}

impl<T: Pod> Index<u32> for Region<T> {
    type Output = T;

    fn index(&self, index: u32) -> &T {
        &self[index..index + 1][0]
    }
}

impl<T: Pod> IndexMut<u32> for Region<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self[index..index + 1][0]
    }
}
