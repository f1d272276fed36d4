//! Private copies, checked by value. A CPU lane runs a batch of neighbouring iterations on copies of
//! the shared words that they use. The batch is good if each byte that it read before writing it
//! is, after all earlier batches, what it was when the launch began.
//!
//! Where that cannot hold, an iteration waits for its turn, and from then on sees the true values.

mod changes;
mod forwarding;
mod head;
mod lane;
mod reserved;
mod turns;

pub use changes::{Awaited, Changes};
pub use forwarding::Forwarded;
pub use head::Call;
pub use lane::Copies;
pub use reserved::Reserved;
pub use turns::Turns;

use crate::launch::plan::folded::SharedWord;
use crate::machine::heap::Heap;
use lateral_vm_shader::value::Value;

/// Which of a launch's tracked pages are copied.
#[derive(Clone, Default)]
pub struct Copied {
    /// Those of small cells and of top-level variables.
    pub small_cells: bool,
    /// The first page of each large cell.
    pub large_cells: Vec<u32>,
    /// Whether every word that is read is copied too. Otherwise that starts once someone writes it.
    pub copies_reads: bool,
}

impl Copied {
    pub fn is_empty(&self) -> bool {
        !self.small_cells && self.large_cells.is_empty()
    }

    pub fn covers(&self, heap: &Heap, page: u32) -> bool {
        let large = heap.large_cell_at(page);
        large.map_or(self.small_cells, |it| self.large_cells.contains(&it.start))
    }

    /// Returns false if it had the page already.
    pub fn add(&mut self, heap: &Heap, page: u32) -> bool {
        let is_new = !self.covers(heap, page);
        let large = heap.large_cell_at(page).filter(|_| is_new);
        self.large_cells.extend(large.map(|it| it.start));
        self.small_cells = true;
        is_new
    }
}

/// What a batch has done with one word. The masks have a bit for each byte.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub address: u32,
    pub original: u64,
    pub value: u64,
    /// The bits in which a prediction made its copy start out different.
    drift: u64,
    needed: u8,
    written: u8,
    /// For the explanation, and for a fold.
    pc: u32,
    cell: u32,
    class: u32,
}

impl Use {
    pub fn word(&self) -> SharedWord {
        SharedWord {
            address: self.address,
            cell: self.cell,
            class: self.class,
        }
    }

    pub fn is_written(&self) -> bool {
        self.written != 0
    }
}

/// What a batch that is done leaves behind.
#[derive(Default)]
pub struct Batch {
    pub uses: Vec<Use>,
    /// The last values of the awaited registers.
    pub registers: Vec<Value>,
    /// Their first values, if the iteration before passed those on ahead of its check.
    pub assumed: Vec<Value>,
    /// The first epoch of addresses that its lane has not used.
    pub next_epoch: u32,
}

impl Batch {
    /// Whether an unfinished batch seems to put back what the instruction at this pc uses, since it
    /// has already done so elsewhere.
    pub fn may_restore(&self, pc: u32) -> bool {
        let is_restored = |it: &Use| it.written != 0 && it.value == it.original;
        self.uses.iter().any(|it| it.pc == pc && is_restored(it))
    }
}

/// The first word, with these bytes taken from the second.
fn merged(old: u64, new: u64, bytes: u8) -> u64 {
    let mask = u64::from_le_bytes(std::array::from_fn(|byte| (bytes >> byte & 1) * 0xFF));
    old ^ (old ^ new) & mask
}
