//! The words of which every GPU lane gets a copy. A CPU lane copies words as it comes to them, but a
//! GPU lane's copies are laid out beforehand.

use super::attempt::Attempt;
use super::writes::Writes;
use crate::machine::heap::Heap;
use lateral_vm_shader::lane::PAGE_FREE;
use lateral_vm_shader::layout::PAGE_SHIFT;
use std::collections::BTreeSet;
use std::ops::Range;

const MAX_COPIED_WORDS: usize = 1 << 12;
/// A lane sets up all of these in one instruction.
const MAX_PREDICTED_WORDS: usize = 32;
/// Of a longer array, only blocks of this size around the words that iterations meet at are copied.
const WHOLE_WORDS: usize = 1024;
const BLOCK_WORDS: u32 = 64;

/// The part of a word's array that is worth copying along with it.
pub fn copied_along(address: u32, array: Range<u32>) -> Range<u32> {
    let block = address / BLOCK_WORDS * BLOCK_WORDS;
    match array.len() {
        ..=WHOLE_WORDS => array,
        _ => block.max(array.start)..(block + BLOCK_WORDS).min(array.end),
    }
}

impl Attempt {
    /// The predicted words come first. Gives the reason if there are too many.
    pub fn gpu_copies(&self, heap: &Heap, writes: &Writes) -> Result<Vec<u32>, &'static str> {
        let predicted = self.predictions.as_ref().map_or(&[][..], |it| &it.words);
        if predicted.len() > MAX_PREDICTED_WORDS {
            return Err("its generator has too much state");
        }
        let is_wanted = |&address: &u32| {
            let page = address >> PAGE_SHIFT;
            heap.pages[page] & PAGE_FREE == 0
                && self.strategy.copied.covers(heap, page)
                && !predicted.contains(&address)
        };
        let runs = writes.rewritten().chain(self.met_on_gpu.iter().cloned());
        let others: BTreeSet<u32> = runs.flatten().filter(is_wanted).collect();
        match others.len() {
            ..=MAX_COPIED_WORDS => Ok(predicted.iter().copied().chain(others).collect()),
            _ => Err("its iterations share too much scratch space"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_array_is_copied_in_blocks_that_keep_inside_it() {
        assert_eq!(copied_along(700, 513..1000), 513..1000);
        assert_eq!(copied_along(700, 513..9000), 640..704);
        assert_eq!(copied_along(520, 513..9000), 513..576);
        assert_eq!(copied_along(8999, 513..9000), 8960..9000);
    }
}
