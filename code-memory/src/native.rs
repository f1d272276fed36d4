//! Machine code, in pages of its own.

use memmap2::{Mmap, MmapMut};
use std::io;

/// A function that can be called.
#[derive(Debug)]
pub struct Code(Mmap);

impl Code {
    pub fn load(bytes: &[u8]) -> io::Result<Self> {
        let mut memory = MmapMut::map_anon(bytes.len())?;
        memory.copy_from_slice(bytes);
        memory.make_exec().map(Self)
    }

    /// What a pointer to the function holds.
    pub fn address(&self) -> *const u8 {
        self.0.as_ptr()
    }

    /// How many bytes it was loaded from.
    pub fn size(&self) -> usize {
        self.0.len()
    }
}
