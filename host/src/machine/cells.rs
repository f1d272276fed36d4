//! Reading and writing the cells that the host understands: strings, bytes and blocks.

use super::heap::{Heap, cell_words, kind_of};
use crate::calls::Reply;
use crate::error::Result;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};

pub fn string_words(units: usize) -> u32 {
    STRING_UNITS + units.div_ceil(4) as u32
}

/// The words that a reply takes, or `None` if no heap could hold it.
pub fn reply_words(reply: &Reply) -> Option<u32> {
    let fits = |length: usize, most: u32| (length <= most as usize).then_some(length as u32);
    match reply {
        Reply::Value(_) => Some(0),
        Reply::Text(units) => {
            fits(units.len(), MAX_STRING_LENGTH).map(|_| string_words(units.len()))
        }
        Reply::BigInt(bytes) | Reply::Bytes(bytes) => {
            Some(1 + fits(bytes.len(), 1 << 30)?.div_ceil(8))
        }
        Reply::List(items) => {
            let own = 1 + fits(items.len(), MAX_BLOCK_LENGTH)?;
            items.iter().try_fold(own, |sum, item| {
                fits((sum + reply_words(item)?) as usize, 1 << 29)
            })
        }
    }
}

impl Heap {
    /// The units of a flat string, a slice, or a rope that has been flattened.
    pub fn flat_text(&self, value: Value) -> Option<&[u16]> {
        let address = (value.tag() == TAG_STRING).then_some(value.payload())?;
        let header = self.words[address];
        if kind_of(header) != KIND_STRING {
            let right = self.value(address + ROPE_RIGHT);
            let start = (right.tag() != TAG_STRING).then_some(right.payload() as usize)?;
            let whole = self.flat_text(self.value(address + ROPE_LEFT))?;
            return Some(&whole[start..][..header as u32 as usize]);
        }
        let words = &self.words[address + STRING_UNITS..address + cell_words(header)];
        Some(&bytemuck::cast_slice(words)[..header as u32 as usize])
    }

    pub fn bytes(&self, value: Value) -> Option<&[u8]> {
        let address = matches!(value.tag(), TAG_BIGINT | TAG_BLOCK).then_some(value.payload())?;
        let header = self.words[address];
        let words = &self.words[address + 1..address + cell_words(header)];
        (kind_of(header) == KIND_BYTES)
            .then(|| &bytemuck::cast_slice(words)[..header as u32 as usize])
    }

    /// The length in a cell's header.
    pub fn length(&self, cell: Value) -> u32 {
        self.words[cell.payload()] as u32
    }

    pub fn write_string(&mut self, address: u32, units: &[u16]) -> Value {
        let words = self.change(address..address + string_words(units.len()));
        let last = words.len() - 1;
        (words[last], words[KEY_WORD as usize]) = (0, 0);
        words[0] = word(KIND_STRING, units.len() as u32);
        bytemuck::cast_slice_mut(&mut words[STRING_UNITS as usize..])[..units.len()]
            .copy_from_slice(units);
        Value::tagged(TAG_STRING, address)
    }

    pub fn new_string(&mut self, units: &[u16]) -> Result<Value> {
        let address = self.allocate(string_words(units.len()))?;
        Ok(self.write_string(address, units))
    }

    /// A rope if the result is long, as the built-ins would make.
    pub fn concatenate(&mut self, text: Value, suffix: &[u16]) -> Result<Value> {
        let length = self.length(text) + suffix.len() as u32;
        if length < ROPE_MIN_LENGTH || self.length(text) == 0 {
            return self.new_string(&[self.flat_text(text).unwrap_or_default(), suffix].concat());
        }
        let right = self.new_string(suffix)?;
        let rope = self.allocate(ROPE_RIGHT + 1)?;
        self.change(rope..rope + ROPE_RIGHT + 1).copy_from_slice(&[
            word(KIND_PAIR, length),
            0,
            text.0,
            right.0,
        ]);
        Ok(Value::tagged(TAG_STRING, rope))
    }

    pub fn write_block(&mut self, address: u32, values: &[Value]) -> Value {
        let words = self.change(address..address + 1 + values.len() as u32);
        words[0] = word(KIND_BLOCK, values.len() as u32);
        for (word, value) in words[1..].iter_mut().zip(values) {
            *word = value.0;
        }
        Value::tagged(TAG_BLOCK, address)
    }

    /// Writes the reply's cells from `next` on, and moves `next` past them.
    pub fn write_reply(&mut self, reply: &Reply, next: &mut u32) -> Value {
        let cell = match reply {
            Reply::Value(value) => return *value,
            Reply::Text(units) => self.write_string(*next, units),
            Reply::BigInt(bytes) => Value::tagged(TAG_BIGINT, self.write_bytes(*next, bytes)),
            Reply::Bytes(bytes) => Value::tagged(TAG_BLOCK, self.write_bytes(*next, bytes)),
            Reply::List(items) => {
                let values: Vec<Value> = items
                    .iter()
                    .map(|item| self.write_reply(item, next))
                    .collect();
                self.write_block(*next, &values)
            }
        };
        *next += cell_words(self.words[*next]);
        cell
    }

    fn write_bytes(&mut self, address: u32, bytes: &[u8]) -> u32 {
        let header = word(KIND_BYTES, bytes.len() as u32);
        let words = self.change(address..address + cell_words(header));
        words[words.len() - 1] = 0;
        words[0] = header;
        bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
        address
    }
}
