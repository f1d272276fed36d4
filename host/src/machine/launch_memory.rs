//! The tables that launches on the CPU use beside the heap.

use super::region::Region;
use lateral_vm_shader::layout::ARENA_BASE;
use std::io;

/// The most marks in one set. A flattened launch has two.
pub const MAX_MARKS: u32 = 1 << 30;

pub struct LaunchMemory {
    pub marks: Region<u32>,
    /// For each heap word, the bits that private copies have changed so far.
    pub changes: Region<u64>,
    /// The old contents of pages, for an undo.
    pub spare: Region<u64>,
    /// The epoch with which the arenas of the next phase start, on either device.
    pub lane_epoch: u32,
}

impl LaunchMemory {
    pub fn new() -> io::Result<Self> {
        Ok(Self {
            marks: Region::new(2 * MAX_MARKS as usize)?.with_huge_pages(),
            changes: Region::new(ARENA_BASE as usize)?,
            spare: Region::new(ARENA_BASE as usize)?.with_huge_pages(),
            lane_epoch: 0,
        })
    }
}
