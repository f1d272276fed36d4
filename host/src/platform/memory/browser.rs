//! Parts of one pool in WebAssembly's memory. A browser backs its pages only as they are touched,
//! but never takes one back. So the next engine gets the same parts, and little of them is cleared.

use std::cell::{Cell, RefCell};
use std::io;
use std::ops::Range;

const PAGE_BYTES: usize = 64 << 10;
/// It leaves a quarter of the addresses to Rust's allocator.
const MAX_POOL_BYTES: usize = 3 << 30;
/// What has been given back is checked for zeros in pieces of the system's page.
const CHECKED_BYTES: usize = 4 << 10;

#[derive(Clone)]
struct Part {
    addresses: Range<usize>,
    purpose: &'static str,
    /// What must be cleared before it is used again.
    used: Range<usize>,
}

struct Pool {
    bytes: usize,
    unused: Range<usize>,
    returned: Vec<Part>,
}

thread_local! {
    static POOL: RefCell<Pool> = RefCell::new(Pool::new());
}

impl Pool {
    /// A phone gives less than a laptop.
    fn new() -> Self {
        let mut pages = MAX_POOL_BYTES / PAGE_BYTES;
        let first = loop {
            match std::arch::wasm32::memory_grow::<0>(pages) {
                usize::MAX => pages /= 2,
                first => break first,
            }
        };
        Self {
            bytes: pages * PAGE_BYTES,
            unused: first * PAGE_BYTES..(first + pages) * PAGE_BYTES,
            returned: Vec::new(),
        }
    }

    fn take(&mut self, purpose: &str, bytes: usize) -> Option<Range<usize>> {
        let is_alike = |it: &Part| it.addresses.len() == bytes && it.purpose == purpose;
        if let Some(index) = self.returned.iter().position(is_alike) {
            let part = self.returned.swap_remove(index);
            clear(part.used);
            return Some(part.addresses);
        }
        (bytes <= self.unused.len()).then(|| {
            self.unused.start += bytes;
            self.unused.start - bytes..self.unused.start
        })
    }
}

/// Writing to a page that has never been used would make it take memory.
fn clear(addresses: Range<usize>) {
    for start in addresses.step_by(CHECKED_BYTES) {
        let start = std::ptr::with_exposed_provenance_mut::<u64>(start);
        // SAFETY: the piece is in the pool, and has no owner.
        let words = unsafe { std::slice::from_raw_parts_mut(start, CHECKED_BYTES / 8) };
        if words.iter().fold(0, |all, word| all | word) != 0 {
            words.fill(0);
        }
    }
}

/// The rest is for the feedback of loops, and for a second engine beside the first after a lost GPU.
pub fn allowance(wanted: u64) -> u64 {
    let free = POOL.with_borrow(|pool| {
        let returned = pool.returned.iter().map(|it| it.addresses.len());
        match pool.unused.len() + returned.sum::<usize>() == pool.bytes {
            true => pool.bytes,
            false => pool.unused.len(),
        }
    });
    wanted.min(free as u64 / 5 * 4)
}

pub struct Reservation {
    addresses: Range<usize>,
    purpose: &'static str,
    start: usize,
    used_bytes: Cell<usize>,
}

// SAFETY: there is only one thread.
unsafe impl Sync for Reservation {}

impl Reservation {
    pub fn new(bytes: usize) -> io::Result<Self> {
        Self::scratch("", bytes).inspect(|it| it.used_bytes.set(bytes))
    }

    pub fn scratch(purpose: &'static str, bytes: usize) -> io::Result<Self> {
        let bytes = bytes.next_multiple_of(PAGE_BYTES);
        let taken = POOL.with_borrow_mut(|it| it.take(purpose, bytes));
        let addresses = taken.ok_or(io::ErrorKind::OutOfMemory)?;
        Ok(Self {
            start: addresses.start,
            addresses,
            purpose,
            used_bytes: Cell::new(0),
        })
    }

    /// The `upper` bytes end at a multiple of 4 GiB, so their addresses wrap around to just below the start.
    pub fn in_two_parts(bytes: usize, upper: Range<u64>) -> io::Result<Self> {
        assert_eq!(upper.end as usize, 0);
        let below = (upper.end - upper.start) as usize;
        let mut whole = Self::scratch("two parts", below + bytes)?;
        whole.start += below;
        Ok(whole)
    }

    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }

    pub fn commit(&self, range: Range<usize>) -> io::Result<()> {
        self.used_bytes.update(|it| it.max(range.end));
        Ok(())
    }

    pub fn prefer_huge_pages(&self) {}

    pub fn populate(&self, _range: Range<usize>) {}

    /// # Safety
    /// It does nothing here.
    pub unsafe fn discard(&self, _range: Range<usize>) -> bool {
        false
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let part = Part {
            addresses: self.addresses.clone(),
            purpose: self.purpose,
            used: self.start..self.start + self.used_bytes.get(),
        };
        POOL.with_borrow_mut(|it| it.returned.push(part));
    }
}
