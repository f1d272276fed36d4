//! Has the system find memory for a launch's results while the GPU is still computing them.
//! Faulting in new pages would otherwise take most of a download's time.

use super::{Heap, words_of};
use lateral_vm_shader::layout::PAGE_WORDS;
use std::ops::Range;

/// The pages in one of the system's huge pages.
const UNIT_PAGES: u32 = (2 << 20) / (PAGE_WORDS * 8);
/// Results may never leave the GPU, so only this many pages are backed on a mere guess.
const GUESSED_PAGES: u32 = 32 * UNIT_PAGES;

#[derive(Default)]
pub struct Backing {
    /// For each unit, whether it has been asked for.
    is_backed: Vec<bool>,
    backed_pages: u32,
    /// How many pages the script's last run fetched from the GPU.
    pub expected_pages: u32,
}

impl Backing {
    /// The pages of each unit that should now be backed.
    fn take(&mut self, pages: &Range<u32>) -> Vec<Range<u32>> {
        // A unit that the range only touches is shared with other cells, and so is in use already.
        let units = pages.start.div_ceil(UNIT_PAGES)..pages.end.div_ceil(UNIT_PAGES);
        let known = self.is_backed.len().max(units.end as usize);
        self.is_backed.resize(known, false);
        let mut taken = Vec::new();
        for unit in units {
            let is_allowed = self.backed_pages < GUESSED_PAGES + self.expected_pages;
            if is_allowed && !std::mem::replace(&mut self.is_backed[unit as usize], true) {
                self.backed_pages += UNIT_PAGES;
                taken.push(unit * UNIT_PAGES..(unit + 1) * UNIT_PAGES);
            }
        }
        taken
    }
}

impl Heap {
    pub fn expect_results(&mut self, pages: &Range<u32>) {
        for unit in self.backing.take(pages) {
            self.words.back_soon(words_of(&unit));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_is_backed_once_and_only_within_the_allowance() {
        let mut backing = Backing::default();
        let starts = |units: Vec<Range<u32>>| Vec::from_iter(units.iter().map(|it| it.start));
        assert_eq!(starts(backing.take(&(10..600))), [256, 512]);
        assert_eq!(starts(backing.take(&(300..1024))), [768]);
        assert_eq!(backing.take(&(1024..1 << 18)).len(), 29);
        backing.expected_pages = 2 * UNIT_PAGES;
        assert_eq!(backing.take(&(1024..1 << 18)).len(), 2);
    }
}
