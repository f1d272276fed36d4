//! The tables that launches on the CPU use beside the heap.

use super::extents::Extents;
use super::region::Region;
use std::io;

pub struct LaunchMemory {
    pub marks: Region<u32>,
    /// Where the second set of marks starts, and so the most that a set has.
    pub max_marks: u32,
    /// For each heap word, the bits that private copies have changed so far.
    pub changes: Region<u64>,
    /// The old contents of pages, for an undo.
    pub spare: Region<u64>,
    /// The epoch with which the arenas of the next phase start, on either device.
    pub lane_epoch: u32,
}

impl LaunchMemory {
    pub fn new(extents: Extents) -> io::Result<Self> {
        Ok(Self {
            marks: Region::scratch("marks", 2 * extents.marks())?.with_huge_pages(),
            max_marks: extents.marks(),
            changes: Region::scratch("changes", extents.shadow_words())?,
            spare: Region::scratch("spare", extents.shadow_words())?.with_huge_pages(),
            lane_epoch: 0,
        })
    }
}
