//! Building and reading arrays, plain objects and typed arrays without running JavaScript.
//! Nothing here collects, so the values that a caller holds stay good.

use super::Machine;
use super::boot::object_header;
use super::heap::{Heap, pages_of, words_of};
use super::residency::copy_words;
use crate::error::{Error, Result};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use std::borrow::Cow;
use std::ops::Range;

/// An object with more properties is more likely a table than a record.
const MAX_SHAPED_PROPERTIES: usize = 64;

/// The words that hold these bytes of the heap.
fn words_around(bytes: &Range<usize>) -> Range<u32> {
    (bytes.start / 8) as u32..bytes.end.div_ceil(8) as u32
}

impl Heap {
    /// `None` for anything but an object.
    pub fn class_of(&self, value: Value) -> Option<u32> {
        let class = || self.value(value.payload()).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK;
        (value.tag() == TAG_OBJECT).then(class)
    }

    fn field(&self, cell: Value, word: u32) -> Value {
        self.value(cell.payload() + word)
    }

    /// The units of any string.
    pub fn text(&self, string: Value) -> Option<Cow<'_, [u16]>> {
        if let Some(flat) = self.flat_text(string) {
            return Some(flat.into());
        }
        let mut pending = (string.tag() == TAG_STRING).then(|| vec![string])?;
        let mut units = Vec::with_capacity(self.length(string) as usize);
        while let Some(part) = pending.pop() {
            match self.flat_text(part) {
                Some(flat) => units.extend_from_slice(flat),
                None => pending.extend([ROPE_RIGHT, ROPE_LEFT].map(|side| self.field(part, side))),
            }
        }
        Some(units.into())
    }

    /// Where the bytes of a typed array, a `DataView` or an `ArrayBuffer` are in the heap.
    pub fn byte_range(&self, object: Value) -> Option<Range<usize>> {
        let start_of = |data: Value| (data.payload() as usize + 1) * 8;
        let int = |word| self.field(object, word).payload() as usize;
        let (start, length) = match self.class_of(object)? {
            CLASS_DATA_VIEW => return self.byte_range(self.field(object, TYPED_DATA)),
            CLASS_ARRAY_BUFFER => {
                let data = self.field(object, BUFFER_DATA);
                (start_of(data), self.length(data) as usize)
            }
            class @ CLASS_INT8..=CLASS_BIGUINT64 => {
                let in_buffer = self.byte_range(self.field(object, TYPED_BUFFER))?.len();
                (
                    start_of(self.field(object, TYPED_DATA)) + int(TYPED_BYTE_OFFSET),
                    in_buffer.min(int(TYPED_LENGTH) << element_shift(class)),
                )
            }
            _ => return None,
        };
        Some(start..start + length)
    }

    /// Leaves an `ArrayBuffer` with no bytes. Its views find that out when they are used.
    pub fn detach(&mut self, buffer: Value) {
        let nothing = Value::tagged(TAG_BLOCK, EMPTY_BLOCK);
        self.set(buffer.payload() + BUFFER_DATA, nothing);
    }

    pub fn has_detached(&self) -> bool {
        self.value(PROTECTORS).payload() & PROTECT_NO_DETACHED == 0
    }

    /// The words that hold the elements of a dense array.
    pub fn element_range(&self, array: Value) -> Option<Range<u32>> {
        let is_dense =
            self.class_of(array)? == CLASS_ARRAY && self.field(array, 0).tag() & OBJECT_SPARSE == 0;
        let block = is_dense.then(|| self.field(array, ARRAY_ELEMENTS))?;
        let length = self.field(array, ARRAY_LENGTH).as_int()? as u32;
        let start = block.payload() + 1;
        (length <= self.length(block)).then_some(start..start + length)
    }
}

impl Machine {
    /// Fetches those of them that are on the GPU.
    pub fn read_bytes(&mut self, bytes: Range<usize>) -> Result<&[u8]> {
        let words = words_around(&bytes);
        self.bring_here(words.clone())?;
        Ok(&bytemuck::cast_slice(&self.heap.words[words])[bytes.start % 8..][..bytes.len()])
    }

    pub fn write_bytes(&mut self, start: usize, bytes: &[u8]) -> Result<()> {
        copy_words(self.bytes_to_fill(start..start + bytes.len())?, bytes);
        Ok(())
    }

    /// Fetches only the pages at the two ends, so the caller must write every byte.
    pub fn bytes_to_fill(&mut self, bytes: Range<usize>) -> Result<&mut [u8]> {
        let words = words_around(&bytes);
        let pages = pages_of(&words);
        if pages.len() > 2 {
            self.heap
                .update_flags(pages.start + 1..pages.end - 1, PAGE_STALE, 0);
        }
        self.bring_here(words_of(&pages))?;
        let target: &mut [u8] = bytemuck::cast_slice_mut(self.heap.change(words));
        Ok(&mut target[bytes.start % 8..][..bytes.len()])
    }

    pub fn new_block(&mut self, values: &[Value]) -> Result<Value> {
        if values.len() > MAX_BLOCK_LENGTH as usize {
            let limit = format!("an array can have at most {MAX_BLOCK_LENGTH} elements");
            return Err(Error::Limit(limit));
        }
        let address = self.heap.allocate_block(values.len() as u32)?;
        Ok(self.heap.write_block(address, values))
    }

    pub fn new_array(&mut self, elements: &[Value]) -> Result<Value> {
        let block = self.new_block(elements)?;
        self.new_object(&[
            object_header(CLASS_ARRAY, 0, ARRAY_WORDS, ARRAY_SHAPE),
            self.runtime(Runtime::ArrayPrototype).0,
            Value::UNDEFINED.0,
            block.0,
            Value::int(elements.len() as i32).0,
        ])
    }

    /// The atom of a property's name if it can have one, and otherwise a new string.
    pub fn new_key(&mut self, units: &[u16]) -> Result<Value> {
        match self.intern_within_budget(units)? {
            Value::UNDEFINED => self.heap.new_string(units),
            atom => Ok(atom),
        }
    }

    /// A plain object with as many of the first properties as a shape can take, and their number.
    pub fn new_record(&mut self, properties: &[[Value; 2]]) -> Result<(Value, usize)> {
        let prototype = self.runtime(Runtime::ObjectPrototype);
        let mut words = vec![0, prototype.0, Value::UNDEFINED.0];
        let mut shape = ROOT_SHAPES;
        for (index, &[key, value]) in properties.iter().enumerate().take(MAX_SHAPED_PROPERTIES) {
            let key_word = self.heap.field(key, KEY_WORD);
            let is_name = key_word.payload() == key.payload() && key_word.tag() & KEY_NUMERIC == 0;
            if !is_name || properties[..index].iter().any(|[known, _]| *known == key) {
                break;
            }
            match self.next_shape_within_budget(shape, key, PROPERTY_DEFAULT)? {
                Some(next) => shape = next,
                None => break,
            }
            words.push(value.0);
        }
        words[0] = object_header(CLASS_OBJECT, 0, words.len() as u32, shape);
        Ok((
            self.new_object(&words)?,
            words.len() - OBJECT_FIELDS as usize,
        ))
    }

    /// The enumerable properties of a plain object, unless it is a dictionary or one has a getter.
    pub fn properties(&self, object: Value) -> Option<Vec<[Value; 2]>> {
        let Self { heap, program, .. } = self;
        let header = (heap.class_of(object)? == CLASS_OBJECT).then(|| heap.field(object, 0))?;
        let (mut shape, size) = (header.payload(), header.tag() >> OBJECT_SIZE_SHIFT);
        let size = size & MAX_OBJECT_WORDS;
        if program.low(shape) & SHAPE_OPAQUE != 0 {
            return None;
        }
        let mut properties = Vec::new();
        while program.high(shape + 1) != 0 {
            let (atom, attributes) = (program.low(shape + 2), program.high(shape + 2));
            let slot = (program.low(shape) & SHAPE_END_MASK) - 1;
            shape = program.high(shape + 1);
            if attributes & (PROPERTY_ENUMERABLE | SHAPE_KEY_IS_SYMBOL) != PROPERTY_ENUMERABLE {
                continue;
            }
            let value = match slot.checked_sub(size) {
                None => heap.field(object, slot),
                Some(past) => heap.field(heap.field(object, OBJECT_SPILL), past + 1),
            };
            if attributes & PROPERTY_ACCESSOR != 0 || value == Value::HOLE {
                return None;
            }
            properties.push([Value::tagged(TAG_STRING, atom), value]);
        }
        properties.reverse();
        Some(properties)
    }
}
