//! Machine code, in pages of its own.

use memmap2::{Mmap, MmapMut};
use std::io;

/// Only x86 keeps the instructions that a core has cached or fetched in step with what is written.
#[cfg(all(unix, not(target_arch = "x86_64")))]
fn show_to_all_cores(code: &[u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped, and the call changes none of it.
    unsafe { __clear_cache(range.start, range.end) };
    // The second makes every running thread drop what it has fetched. Where the system refuses it,
    // we rely on these pages not having been executable until now.
    #[cfg(target_os = "linux")]
    for command in [
        libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE,
        libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE,
    ] {
        // SAFETY: these commands take no pointers.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
    }
}

/// A function that can be called.
#[derive(Debug)]
pub struct Code(Mmap);

impl Code {
    pub fn load(bytes: &[u8]) -> io::Result<Self> {
        let mut memory = MmapMut::map_anon(bytes.len())?;
        memory.copy_from_slice(bytes);
        let code = memory.make_exec()?;
        #[cfg(all(unix, not(target_arch = "x86_64")))]
        show_to_all_cores(&code);
        Ok(Self(code))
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
