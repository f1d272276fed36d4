//! Places in the heap, as types that cannot be taken for counts or for each other.

use lateral_vm_shader::layout::PAGE_SHIFT;
use lateral_vm_shader::value::Value;
use std::ops::Add;

/// The index of a heap word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u32);

/// The index of an entry of the page table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page(pub u32);

impl Address {
    /// The cell that a pointer names.
    pub fn of(pointer: Value) -> Self {
        Self(pointer.payload())
    }

    pub fn page(self) -> Page {
        Page(self.0 >> PAGE_SHIFT)
    }
}

impl Add<u32> for Address {
    type Output = Self;

    fn add(self, words: u32) -> Self {
        Self(self.0 + words)
    }
}
