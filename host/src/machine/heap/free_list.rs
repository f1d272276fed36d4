//! The runs of pages that nothing uses.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

/// The first page of each run, and its end. No two runs touch.
#[derive(Default)]
pub struct FreeList(BTreeMap<u32, u32>);

impl FreeList {
    /// Takes from the lowest run that fits, so that the same pages are used again while they are
    /// in the cache, and the GPU's copy of the heap stays short.
    pub fn take(&mut self, count: RangeInclusive<u32>) -> Option<Range<u32>> {
        let run = self
            .runs()
            .find(|run| run.end - run.start >= *count.start())?;
        self.0.remove(&run.start);
        let end = run.end.min(run.start + count.end());
        if end < run.end {
            self.0.insert(end, run.end);
        }
        Some(run.start..end)
    }

    pub fn add(&mut self, mut pages: Range<u32>) {
        if let Some(end) = self.0.remove(&pages.end) {
            pages.end = end;
        }
        match self.0.range_mut(..pages.start).next_back() {
            Some((_, end)) if *end == pages.start => *end = pages.end,
            _ => drop(self.0.insert(pages.start, pages.end)),
        }
    }

    /// Lowest first.
    pub fn runs(&self) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_merge_and_the_lowest_that_fits_is_taken() {
        let mut free = FreeList::default();
        for pages in [10..12, 20..25, 30..40, 25..30] {
            free.add(pages);
        }
        assert_eq!(free.runs().collect::<Vec<_>>(), [10..12, 20..40]);
        assert_eq!(free.take(3..=3), Some(20..23));
        assert_eq!(free.take(1..=8), Some(10..12));
        assert_eq!(free.take(18..=18), None);
    }
}
