//! The remembered set: the old words that may point at young cells. `lane.rs` has its layout,
//! since the kernel adds to it too.

use super::{Address, Heap};
use lateral_vm_shader::lane::*;
use std::ops::Range;

impl Heap {
    /// The write barrier's slow path, for an old word that has been given a young pointer.
    #[inline]
    pub fn remember(&mut self, address: u32) {
        let group = address / u32::BITS;
        let bits = self.pages[REMEMBERED_BITS + group];
        self.pages[REMEMBERED_BITS + group] = bits | 1 << (address % u32::BITS);
        if bits == 0 {
            let next = self.pages[REMEMBERED_NEXT];
            self.pages[next] = group;
            self.pages[REMEMBERED_NEXT] = next + 1;
        }
    }

    /// Whether some words of one cell may point at young cells. It takes far less than reading them.
    pub fn may_lead_to_young(&self, words: &Range<u32>) -> bool {
        let [first, end] = [words.start / u32::BITS, words.end.div_ceil(u32::BITS)];
        let groups = &self.pages[REMEMBERED_BITS + first..REMEMBERED_BITS + end];
        self.is_young(words.start) || groups.iter().fold(0, |all, bits| all | bits) != 0
    }

    /// Removes some neighbouring words from the set. `None` once it is empty.
    pub(in crate::machine) fn take_remembered(
        &mut self,
    ) -> Option<impl Iterator<Item = Address> + use<>> {
        let last = self.pages[REMEMBERED_NEXT] - 1;
        if last < self.extents.remembered_list() {
            return None;
        }
        self.pages[REMEMBERED_NEXT] = last;
        let group = self.pages[last];
        let mut bits = std::mem::take(&mut self.pages[REMEMBERED_BITS + group]);
        Some(std::iter::from_fn(move || {
            let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
            bits &= bits - 1;
            Some(Address(group * u32::BITS + lowest))
        }))
    }

    pub(in crate::machine) fn forget_remembered(&mut self) {
        while self.take_remembered().is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_is_remembered_once() {
        let mut heap = Heap::for_test();
        for address in [5000, 63, 5000, 32, 5001, 63] {
            heap.remember(address);
        }
        let groups = std::iter::from_fn(|| heap.take_remembered());
        let mut found: Vec<Address> = groups.flatten().collect();
        found.sort();
        assert_eq!(found, [32, 63, 5000, 5001].map(Address));
    }
}
