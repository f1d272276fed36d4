//! How many addresses each of a machine's tables gets. None of them ever moves, so that is settled
//! at the start. Where addresses are scarce, the heap and all that goes with it are smaller.

use super::thread::{MAX_SPILLS, STACK_MAPPING};
use crate::error::{Error, Result};
use crate::platform::memory::{UNIT_BYTES, allowance};
use lateral_vm_shader::lane::REMEMBERED_BITS;
use lateral_vm_shader::layout::{ARENA_BASE, LINK_PC_MASK};
use std::ops::Range;

/// The arenas of CPU lanes end here.
const ADDRESS_SPACE: u32 = 1 << 30;
const UNIT_WORDS: u32 = UNIT_BYTES as u32 / 8;
const MIN_HEAP_WORDS: u32 = 4 << 20;
const MIN_PROGRAM_WORDS: u32 = 2 << 20;
/// A link word has only so many bits for a pc. A browser must clear several tables of this size for each new engine.
const MAX_PROGRAM_WORDS: u32 = match cfg!(target_family = "wasm") {
    true => MIN_PROGRAM_WORDS,
    false => LINK_PC_MASK + 1,
};
/// Each lane has a table as long as the heap. Below this size, lanes go before more of the heap does.
const AMPLE_HEAP_WORDS: u32 = 32 << 20;
const MIN_LANES: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Extents {
    pub heap_words: u32,
    /// How many CPU lanes it has room for. With none, no loop may be split.
    pub lanes: u32,
}

impl Extents {
    pub const fn full(lanes: u32) -> Self {
        Self {
            heap_words: ARENA_BASE,
            lanes,
        }
    }

    /// The largest that the platform allows.
    pub fn allowed(lanes: u32) -> Result<Self> {
        // A browser's engines take over each other's memory, so they must be alike.
        let full = Self::full(lanes.max(cfg!(target_family = "wasm").into()));
        full.within(allowance(full.bytes())).ok_or_else(|| {
            Error::System("the process has too few addresses left for an engine".to_owned())
        })
    }

    fn within(mut self, bytes: u64) -> Option<Self> {
        while self.bytes() > bytes {
            if self.heap_words < AMPLE_HEAP_WORDS && self.lanes > MIN_LANES {
                self.lanes -= 1;
            } else if self.heap_words > MIN_HEAP_WORDS {
                self.heap_words = self.heap_words / 8 * 7 / UNIT_WORDS * UNIT_WORDS;
            } else {
                return None;
            }
        }
        Some(self)
    }

    pub fn arenas(self) -> Range<u32> {
        ADDRESS_SPACE - (self.heap_words / 3).next_multiple_of(UNIT_WORDS)..ADDRESS_SPACE
    }

    pub fn program_words(self) -> u32 {
        (self.heap_words / 12).clamp(MIN_PROGRAM_WORDS, MAX_PROGRAM_WORDS)
    }

    /// The feedback's cases lie above its words for the program.
    pub fn case_words(self) -> u32 {
        self.program_words() / 4
    }

    /// Threads that race for the last cases may each take one too many.
    pub fn feedback_words(self) -> u32 {
        self.program_words() + self.case_words() + UNIT_WORDS
    }

    /// Where the remembered set's list starts, after its bits.
    pub fn remembered_list(self) -> u32 {
        REMEMBERED_BITS + self.heap_words / u32::BITS
    }

    pub fn page_entries(self) -> u32 {
        self.remembered_list() + self.heap_words / u32::BITS
    }

    /// The length of a table that lanes index by a heap address.
    pub fn shadow_words(self) -> u32 {
        self.heap_words * self.lanes.min(1)
    }

    /// The most marks in one set. A flattened launch has two.
    pub fn marks(self) -> u32 {
        self.shadow_words() / 3 * 4
    }

    fn bytes(self) -> u64 {
        let [heap, shadow, program] =
            [self.heap_words, self.shadow_words(), self.program_words()].map(u64::from);
        let thread = u64::from(STACK_MAPPING + MAX_SPILLS) + program / 2;
        let cells = heap + self.arenas().len() as u64 + u64::from(self.page_entries()) / 2;
        // Code has entries for the spine and for lanes, and rehearsals have feedback of their own.
        let code = 3 * program + 2 * u64::from(self.feedback_words()) + thread;
        let launches = 2 * shadow + u64::from(self.marks());
        8 * (cells + code + launches + u64::from(self.lanes) * (thread + shadow))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_heap_shrinks_first_and_then_the_lanes() {
        let full = Extents::full(16);
        assert_eq!(full.arenas().start, ARENA_BASE);
        assert_eq!(full.program_words(), LINK_PC_MASK + 1);
        let fitted = |gib: u64| full.within(gib << 30).unwrap();
        assert_eq!(fitted(1000).heap_words, ARENA_BASE);
        assert!(fitted(32).heap_words < ARENA_BASE && fitted(32).lanes == 16);
        assert!((MIN_LANES..16).contains(&fitted(2).lanes));
        assert!(full.within(100 << 20).is_none());
    }
}
