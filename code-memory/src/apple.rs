//! Machine code on macOS. A hardened program, such as node, may run new code only from memory that is
//! mapped for that. On arm64 each thread can either write to all such memory or run it.

use std::ffi::c_void;
use std::io;

unsafe extern "C" {
    fn sys_icache_invalidate(start: *mut c_void, length: usize);
}

/// A function that can be called.
#[derive(Debug)]
pub struct Code {
    start: *mut c_void,
    size: usize,
}

// SAFETY: it owns its mapping, which never changes once it is loaded.
unsafe impl Send for Code {}
// SAFETY: as for `Send`.
unsafe impl Sync for Code {}

impl Code {
    pub fn load(bytes: &[u8]) -> io::Result<Self> {
        let (size, access) = (
            bytes.len(),
            libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC,
        );
        let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
        // SAFETY: the system chooses the addresses, so nothing is replaced.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, access, flags, -1, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the mapping is new and has room. This thread runs no generated code while it may
        // write, and is left as all threads are while they do.
        unsafe {
            #[cfg(target_arch = "aarch64")]
            libc::pthread_jit_write_protect_np(0);
            start.cast::<u8>().copy_from(bytes.as_ptr(), size);
            #[cfg(target_arch = "aarch64")]
            libc::pthread_jit_write_protect_np(1);
            sys_icache_invalidate(start, size);
        }
        Ok(Self { start, size })
    }

    /// What a pointer to the function holds.
    pub fn address(&self) -> *const u8 {
        self.start.cast()
    }

    /// How many bytes it was loaded from.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // SAFETY: it is this value's own mapping, and its address may not be called any more.
        unsafe { libc::munmap(self.start, self.size) };
    }
}
