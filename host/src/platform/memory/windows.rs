//! Windows counts committed memory against its page file, touched or not. So addresses are only
//! reserved, and a handler of faults commits them where they are first used.

use std::io;
use std::ops::Range;
use std::sync::{Once, PoisonError, RwLock};
use windows_sys::Win32::Foundation::EXCEPTION_ACCESS_VIOLATION;
use windows_sys::Win32::System::Diagnostics::Debug::{
    AddVectoredExceptionHandler, EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH,
    EXCEPTION_POINTERS,
};
use windows_sys::Win32::System::Memory::{
    MEM_COMMIT, MEM_DECOMMIT, MEM_RELEASE, MEM_RESERVE, PAGE_READWRITE, VirtualAlloc, VirtualFree,
};

/// What one fault commits.
const STEP_BYTES: usize = 256 << 10;
/// The kind of access that a fault reports for running data as code.
const EXECUTION: usize = 8;

/// It is never written by a thread that is touching one of them, so the handler can always read it.
static RESERVED: RwLock<Vec<Range<usize>>> = RwLock::new(Vec::new());

/// The addresses must be reserved.
fn commit(addresses: Range<usize>) -> bool {
    let start = std::ptr::without_provenance(addresses.start);
    // SAFETY: committing leaves the contents of pages that are in use as they are.
    !unsafe { VirtualAlloc(start, addresses.len(), MEM_COMMIT, PAGE_READWRITE) }.is_null()
}

unsafe extern "system" fn commit_on_fault(exception: *mut EXCEPTION_POINTERS) -> i32 {
    // SAFETY: the system passes valid records.
    let record = unsafe { &*(*exception).ExceptionRecord };
    let [access, address, ..] = record.ExceptionInformation;
    if record.ExceptionCode != EXCEPTION_ACCESS_VIOLATION || access == EXECUTION {
        return EXCEPTION_CONTINUE_SEARCH;
    }
    let reserved = RESERVED.read().unwrap_or_else(PoisonError::into_inner);
    let step = |whole: &Range<usize>| {
        let start = address - (address - whole.start) % STEP_BYTES;
        start..whole.end.min(start + STEP_BYTES)
    };
    let whole = reserved.iter().find(|it| it.contains(&address));
    match whole.map(step).is_some_and(commit) {
        true => EXCEPTION_CONTINUE_EXECUTION,
        false => EXCEPTION_CONTINUE_SEARCH,
    }
}

/// Windows has no limit on reserved addresses.
pub fn allowance(wanted: u64) -> u64 {
    wanted
}

pub struct Reservation(Range<usize>);

impl Reservation {
    pub fn new(bytes: usize) -> io::Result<Self> {
        static HANDLER: Once = Once::new();
        // SAFETY: the handler has the right type, and its library is never unloaded.
        HANDLER.call_once(|| _ = unsafe { AddVectoredExceptionHandler(1, Some(commit_on_fault)) });
        let bytes = bytes.max(1);
        // SAFETY: the system chooses the addresses, so nothing is replaced.
        let start = unsafe { VirtualAlloc(std::ptr::null(), bytes, MEM_RESERVE, PAGE_READWRITE) };
        if start.is_null() {
            return Err(io::Error::last_os_error());
        }
        let start = start.expose_provenance();
        let mut reserved = RESERVED.write().unwrap_or_else(PoisonError::into_inner);
        reserved.push(start..start + bytes);
        Ok(Self(start..start + bytes))
    }

    /// The first `bytes`, and the `upper` ones.
    pub fn in_two_parts(_bytes: usize, upper: Range<u64>) -> io::Result<Self> {
        Self::new(upper.end as usize)
    }

    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.0.start)
    }

    /// For memory that the system may be asked to read, which raises no fault, or that may be too much for it.
    pub fn commit(&self, range: Range<usize>) -> io::Result<()> {
        assert!(range.end <= self.0.len());
        match range.is_empty() || commit(self.0.start + range.start..self.0.start + range.end) {
            true => Ok(()),
            false => Err(io::Error::last_os_error()),
        }
    }

    pub fn prefer_huge_pages(&self) {}

    pub fn populate(&self, _range: Range<usize>) {}

    /// Gives whole units back to the system. Returns whether it has, so that they read as zeros.
    ///
    /// # Safety
    /// Nothing may be using them.
    pub unsafe fn discard(&self, range: Range<usize>) -> bool {
        assert!(range.end <= self.0.len());
        let start = self.start().wrapping_add(range.start);
        // SAFETY: the range is reserved, and the caller vouches for its contents.
        unsafe { VirtualFree(start.cast(), range.len(), MEM_DECOMMIT) != 0 }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let mut reserved = RESERVED.write().unwrap_or_else(PoisonError::into_inner);
        reserved.retain(|it| *it != self.0);
        // SAFETY: it is this value's own reservation, and whatever borrowed from it has gone.
        unsafe { VirtualFree(self.start().cast(), 0, MEM_RELEASE) };
    }
}
