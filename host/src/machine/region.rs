//! A large array that costs nothing until it is touched, and never moves.

use super::residency::PARALLEL_WORDS;
use bytemuck::Pod;
use memmap2::{MmapOptions, MmapRaw};
use rayon::prelude::*;
use std::io;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// Kernels use it through [`Region::pointer`]. While lanes run, the host touches only entries that
/// they do not write, and only borrows those entries.
pub struct Region<T> {
    mapping: Arc<MmapRaw>,
    entry: PhantomData<T>,
}

impl<T: Pod> Region<T> {
    /// `length` zeros.
    pub fn new(length: usize) -> io::Result<Self> {
        let mapping = MmapOptions::new()
            .len(length * size_of::<T>())
            .no_reserve_swap()
            .map_anon()?;
        Ok(Self {
            mapping: Arc::new(mapping.into()),
            entry: PhantomData,
        })
    }

    /// For a region that is filled densely, where faults on small pages would cost more than its use.
    pub fn with_huge_pages(self) -> Self {
        #[cfg(target_os = "linux")]
        let _ = self.mapping.advise(memmap2::Advice::HugePage);
        self
    }

    /// Has another thread fault the range in, which changes none of its entries.
    pub fn back_soon(&self, range: Range<u32>) {
        #[cfg(target_os = "linux")]
        {
            let mapping = Arc::clone(&self.mapping);
            let [offset, length] =
                [range.start as usize, range.len()].map(|it| it * size_of::<T>());
            let advice = memmap2::Advice::PopulateWrite;
            rayon::spawn(move || drop(mapping.advise_range(advice, offset, length)));
        }
    }

    /// Gives the system what it can of the range's memory. Returns that part, which reads as zeros.
    pub fn discard(&mut self, range: Range<u32>) -> Range<u32> {
        // Only whole huge pages go, so that none is broken up.
        let unit = ((2 << 20) / size_of::<T>()) as u32;
        let whole = range.start.next_multiple_of(unit)..range.end / unit * unit;
        #[cfg(target_os = "linux")]
        if !whole.is_empty() {
            let [offset, length] =
                [whole.start as usize, whole.len()].map(|it| it * size_of::<T>());
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: it only changes the entries to zeros, and `&mut self` rules out other borrows.
            if unsafe { self.mapping.unchecked_advise_range(advice, offset, length) }.is_ok() {
                return whole;
            }
        }
        range.end..range.end
    }

    /// The same memory, for another thread.
    ///
    /// # Safety
    /// No entry may be used through one of the two while it is written through the other.
    pub unsafe fn alias(&self) -> Self {
        Self {
            mapping: Arc::clone(&self.mapping),
            entry: PhantomData,
        }
    }

    pub fn pointer(&self) -> *mut u8 {
        self.mapping.as_mut_ptr()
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
        let (start, end) = (range.start as usize, range.end as usize);
        assert!(start <= end && end <= self.mapping.len() / size_of::<T>());
        std::ptr::slice_from_raw_parts_mut(
            self.pointer().cast::<T>().wrapping_add(start),
            end - start,
        )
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
