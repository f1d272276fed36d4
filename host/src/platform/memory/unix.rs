//! Anonymous mappings, which the system backs as they are touched.

use rustix::process::{Resource, getrlimit};
use std::ffi::c_int;
use std::io;
use std::ops::Range;

/// Where to try for two parts at a given distance. Every 64-bit system has these addresses, and leaves them empty.
const QUIET_GIB: Range<usize> = 64..240;

struct Mapping {
    start: *mut u8,
    bytes: usize,
}

impl Mapping {
    /// Without `MAP_FIXED` among the flags, the address is only a wish.
    ///
    /// # Safety
    /// With it, nothing may need what is there.
    unsafe fn map(address: *mut u8, bytes: usize, flags: c_int) -> io::Result<*mut u8> {
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: it replaces nothing, unless the caller has vouched for that.
        match unsafe { libc::mmap(address.cast(), bytes, access, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(start.cast()),
        }
    }

    fn near(address: usize, bytes: usize) -> io::Result<Self> {
        // SAFETY: the address is not fixed.
        let start = unsafe { Self::map(std::ptr::without_provenance_mut(address), bytes, 0) }?;
        Ok(Self { start, bytes })
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it is this value's own mapping, and whatever borrowed from it has gone.
        unsafe { libc::munmap(self.start.cast(), self.bytes) };
    }
}

/// Half of what can be mapped, since threads, drivers and other engines need addresses too.
pub fn allowance(wanted: u64) -> u64 {
    let unused = getrlimit(Resource::As).current.map_or(u64::MAX, |limit| {
        let used = memory_stats::memory_stats().map_or(0, |it| it.virtual_mem);
        // Other threads must be able to allocate during the trial.
        limit.saturating_sub(used as u64) / 8 * 7
    });
    let mut bytes = unused.min(2 * wanted);
    while bytes > 0 && Mapping::near(0, bytes as usize).is_err() {
        bytes /= 2;
    }
    bytes / 2
}

pub struct Reservation {
    lower: Mapping,
    _upper: Option<Mapping>,
}

// SAFETY: it only owns addresses. Whoever uses them through `start` answers for that.
unsafe impl Send for Reservation {}
// SAFETY: as for `Send`.
unsafe impl Sync for Reservation {}

impl Reservation {
    pub fn new(bytes: usize) -> io::Result<Self> {
        Ok(Self {
            lower: Mapping::near(0, bytes.max(1))?,
            _upper: None,
        })
    }

    /// The first `bytes`, and the `upper` ones. The gap does not count against a limit on addresses.
    pub fn in_two_parts(bytes: usize, upper: Range<u64>) -> io::Result<Self> {
        let [offset, end] = [upper.start, upper.end].map(|it| it as usize);
        if offset == bytes {
            return Self::new(end);
        }
        for address in QUIET_GIB.map(|it| it << 30) {
            let lower = Mapping::near(address, bytes)?;
            let upper = Mapping::near(address + offset, end - offset)?;
            if upper.start.addr() == lower.start.addr() + offset {
                let _upper = Some(upper);
                return Ok(Self { lower, _upper });
            }
        }
        Err(io::ErrorKind::OutOfMemory.into())
    }

    pub fn start(&self) -> *mut u8 {
        self.lower.start
    }

    /// The system does that by itself.
    pub fn commit(&self, _range: Range<usize>) -> io::Result<()> {
        Ok(())
    }

    #[cfg(target_os = "linux")]
    fn advise(&self, range: Range<usize>, advice: c_int) -> bool {
        assert!(range.end <= self.lower.bytes);
        let start = self.start().wrapping_add(range.start);
        // SAFETY: the range is in the mapping. Only `discard` gives advice that changes it, and its caller vouches for that.
        unsafe { libc::madvise(start.cast(), range.len(), advice) == 0 }
    }

    pub fn prefer_huge_pages(&self) {
        #[cfg(target_os = "linux")]
        self.advise(0..self.lower.bytes, libc::MADV_HUGEPAGE);
    }

    /// Takes the range's page faults now, where the system can be asked for that.
    pub fn populate(&self, _range: Range<usize>) {
        #[cfg(target_os = "linux")]
        self.advise(_range, libc::MADV_POPULATE_WRITE);
    }

    /// Gives whole units back to the system. Returns whether it has, so that they read as zeros.
    ///
    /// # Safety
    /// Nothing may be using them.
    pub unsafe fn discard(&self, range: Range<usize>) -> bool {
        #[cfg(target_os = "linux")]
        return self.advise(range, libc::MADV_DONTNEED);
        // Elsewhere that advice may leave the contents.
        #[cfg(not(target_os = "linux"))]
        {
            assert!(range.end <= self.lower.bytes);
            let start = self.start().wrapping_add(range.start);
            // SAFETY: the range is in the mapping, and the caller vouches for its contents.
            unsafe { Mapping::map(start, range.len(), libc::MAP_FIXED) }.is_ok()
        }
    }
}
