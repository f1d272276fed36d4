//! The arguments of a call to a library.

use super::heap::Heap;
use crate::calls::Arguments;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::hash::{Hash, Hasher};

/// Whether its contents must be brought to the CPU before it is passed.
pub fn may_be_stale(value: Value) -> bool {
    value.tag() == TAG_BLOCK && value.payload() < ARENA_BASE
}

/// It borrows the heap, so no cell can move while a call reads it.
pub struct Passed<'a> {
    values: Vec<Value>,
    /// The units of each flat string, or the bytes of each BigInt or cell of bytes.
    contents: Vec<&'a [u8]>,
}

impl<'a> Passed<'a> {
    pub fn new(heap: &'a Heap, values: Vec<Value>) -> Self {
        let contents_of = |&value: &Value| {
            let text = heap.flat_text(value).map(bytemuck::cast_slice);
            text.or_else(|| heap.bytes(value)).unwrap_or_default()
        };
        let contents = values.iter().map(contents_of).collect();
        Self { values, contents }
    }

    fn contents_if(&self, index: usize, is_text: bool) -> &[u8] {
        match self.contents.get(index) {
            Some(contents) if (self.value(index).tag() == TAG_STRING) == is_text => contents,
            _ => &[],
        }
    }
}

/// Addresses differ from run to run, so only contents count.
impl Hash for Passed<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for index in 0..self.values.len() {
            let number = self.value(index).as_number().map(f64::to_bits);
            (number, self.text(index), self.bytes(index)).hash(hasher);
        }
    }
}

impl Arguments for Passed<'_> {
    fn value(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    fn text(&self, index: usize) -> &[u16] {
        bytemuck::try_cast_slice(self.contents_if(index, true)).unwrap_or_default()
    }

    fn bytes(&self, index: usize) -> &[u8] {
        self.contents_if(index, false)
    }
}
