//! Parts of one pool in WebAssembly's memory. A browser backs its pages only as they are touched,
//! but never takes one back.

use std::cell::RefCell;
use std::io;
use std::ops::Range;

const PAGE_BYTES: usize = 64 << 10;
/// It leaves a quarter of the addresses to Rust's allocator.
const MAX_POOL_BYTES: usize = 3 << 30;
/// What has been given back is checked for zeros in pieces of the system's page.
const CHECKED_BYTES: usize = 4 << 10;

struct Pool {
    unused: Range<usize>,
    /// These may hold anything.
    returned: Vec<Range<usize>>,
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
            unused: first * PAGE_BYTES..(first + pages) * PAGE_BYTES,
            returned: Vec::new(),
        }
    }

    fn take(&mut self, bytes: usize) -> Option<Range<usize>> {
        // The same sizes come again, so nothing is split or joined.
        if let Some(index) = self.returned.iter().position(|it| it.len() == bytes) {
            return Some(self.returned.swap_remove(index)).inspect(clear);
        }
        (bytes <= self.unused.len()).then(|| {
            self.unused.start += bytes;
            self.unused.start - bytes..self.unused.start
        })
    }
}

/// Writing to a page that has never been used would make it take memory.
fn clear(addresses: &Range<usize>) {
    for start in addresses.clone().step_by(CHECKED_BYTES) {
        let start = std::ptr::with_exposed_provenance_mut::<u64>(start);
        // SAFETY: the piece is in the pool, and has no owner.
        let words = unsafe { std::slice::from_raw_parts_mut(start, CHECKED_BYTES / 8) };
        if words.iter().fold(0, |all, word| all | word) != 0 {
            words.fill(0);
        }
    }
}

/// The rest is for the feedback of loops, and for a second run after a lost GPU.
pub fn allowance(wanted: u64) -> u64 {
    wanted.min(POOL.with_borrow(|it| it.unused.len()) as u64 / 5 * 4)
}

pub struct Reservation {
    addresses: Range<usize>,
    start: usize,
}

impl Reservation {
    pub fn new(bytes: usize) -> io::Result<Self> {
        let taken = POOL.with_borrow_mut(|it| it.take(bytes.next_multiple_of(PAGE_BYTES)));
        let addresses = taken.ok_or(io::ErrorKind::OutOfMemory)?;
        let start = addresses.start;
        Ok(Self { addresses, start })
    }

    /// The first `bytes`, and the `upper` ones. Those end at a multiple of 4 GiB, so their addresses
    /// wrap around to just below the start.
    pub fn in_two_parts(bytes: usize, upper: Range<u64>) -> io::Result<Self> {
        assert_eq!(upper.end as usize, 0);
        let below = (upper.end - upper.start) as usize;
        let mut whole = Self::new(below + bytes)?;
        whole.start += below;
        Ok(whole)
    }

    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.start)
    }

    pub fn commit(&self, _range: Range<usize>) -> io::Result<()> {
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
        POOL.with_borrow_mut(|it| it.returned.push(self.addresses.clone()));
    }
}
