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

pub struct Passed {
    values: Vec<Value>,
    /// The units of each flat string, or the bytes of each BigInt or cell of bytes.
    contents: Vec<*const [u8]>,
}

impl Passed {
    pub fn new(heap: &Heap, values: Vec<Value>) -> Self {
        let contents_of = |&value: &Value| {
            let text = heap.flat_text(value).map(bytemuck::cast_slice);
            std::ptr::from_ref(text.or_else(|| heap.bytes(value)).unwrap_or_default())
        };
        let contents = values.iter().map(contents_of).collect();
        Self { values, contents }
    }

    fn contents_if(&self, index: usize, is_text: bool) -> &[u8] {
        match self
            .contents
            .get(index)
            .filter(|_| (self.value(index).tag() == TAG_STRING) == is_text)
        {
            // SAFETY: the cell neither moves nor changes while its thread waits for the reply.
            Some(&contents) => unsafe { &*contents },
            None => &[],
        }
    }
}

/// Addresses differ from run to run, so only contents count.
impl Hash for Passed {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for index in 0..self.values.len() {
            let number = self.value(index).as_number().map(f64::to_bits);
            (number, self.text(index), self.bytes(index)).hash(hasher);
        }
    }
}

impl Arguments for Passed {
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
