//! Shapes, and their tables of properties and transitions.
//!
//! A table is a mask, then open-addressed entries. The mask's high half counts the entries. Lanes
//! search tables while the host adds to them, so each change becomes visible in one word.

use super::Machine;
use super::program::Program;
use crate::error::Result;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};
use std::hash::Hash;

/// An object with more properties is a dictionary.
const MAX_END_SLOT: u32 = 1000;
/// Shapes never die, so a running script gets only this many words of them.
const RUN_TIME_WORDS: u32 = 1 << 20;

impl Program {
    fn table_entries(&self, table: u32, atom: u32) -> impl Iterator<Item = u32> + use<> {
        let mask = self.low(table);
        (atom.wrapping_mul(TABLE_FACTOR) >> 12..).map(move |index| table + 1 + (index & mask))
    }

    fn insert(&mut self, table: u32, entry: u64) {
        let free = self
            .table_entries(table, entry as u32)
            .find(|&at| self.low(at) == 0);
        self.publish(free.expect("a table is at most half full"), entry);
        self.words[table] += 1 << 32;
        self.version += 1;
    }

    /// A table with the new entry and the old ones that pass the test. It is the old table if they
    /// all do and it has room.
    fn table_with(
        &mut self,
        table: u32,
        kept: u32,
        keep: impl Fn(u64) -> bool,
        entry: u64,
    ) -> Result<u32> {
        let size = self.low(table) + 1;
        let mut target = table;
        if kept != self.high(table) || (kept + 1) * 2 > size {
            let new_size = ((kept + 1) * 3).next_power_of_two();
            target = self.allocate(1 + new_size as usize)?;
            self.words[target] = u64::from(new_size - 1);
            for at in table + 1..=table + size {
                if self.words[at] != 0 && keep(self.words[at]) {
                    self.insert(target, self.words[at]);
                }
            }
        }
        self.insert(target, entry);
        Ok(target)
    }

    fn transition(&self, shape: u32, atom: u32, attributes: u32) -> Option<u32> {
        self.table_entries(self.low(shape + 1), atom)
            .take_while(|&at| self.low(at) != 0)
            .find(|&at| {
                self.low(at) == atom && self.high(at) >> FOUND_ATTRIBUTES_SHIFT == attributes
            })
            .map(|at| self.high(at) & FOUND_SLOT_MASK)
    }

    fn write_shape(&mut self, shape: u32, words: [u64; SHAPE_WORDS as usize]) {
        self.words[shape..shape + SHAPE_WORDS].copy_from_slice(&words);
    }
}

impl Machine {
    /// Makes the shapes whose addresses the kernel knows.
    pub(super) fn create_fixed_shapes(&mut self) -> Result<()> {
        let root = |class| ROOT_SHAPES + class * SHAPE_WORDS;
        for class in 0..CLASS_COUNT {
            let end = OBJECT_FIELDS + class_fields(class);
            let empty = |flags| [word(EMPTY_TABLE, end | flags), word(0, EMPTY_TABLE), 0];
            let flags = if class == CLASS_PROXY {
                SHAPE_OPAQUE
            } else {
                0
            };
            self.program.write_shape(root(class), empty(flags));
            self.program
                .write_shape(DICTIONARY_SHAPES + class * SHAPE_WORDS, empty(SHAPE_OPAQUE));
        }
        let with_length = METHOD_SHAPE - SHAPE_WORDS;
        for (shape, parent, name, attributes) in [
            (
                ARRAY_SHAPE,
                root(CLASS_ARRAY),
                "length",
                PROPERTY_WRITABLE | PROPERTY_WATCHED,
            ),
            (
                with_length,
                root(CLASS_FUNCTION),
                "length",
                PROPERTY_CONFIGURABLE,
            ),
            (METHOD_SHAPE, with_length, "name", PROPERTY_CONFIGURABLE),
            (
                CONSTRUCTOR_SHAPE,
                METHOD_SHAPE,
                "prototype",
                PROPERTY_WRITABLE,
            ),
        ] {
            let key = self.atom_named(name)?;
            self.derive_shape(shape, parent, key, attributes)?;
        }
        Ok(())
    }

    pub(super) fn next_shape(&mut self, parent: u32, key: Value, attributes: u32) -> Result<u32> {
        if let Some(known) = self.program.transition(parent, key.payload(), attributes) {
            return Ok(known);
        }
        let shape = self.program.allocate(SHAPE_WORDS as usize)?;
        self.derive_shape(shape, parent, key, attributes)?;
        Ok(shape)
    }

    /// Like [`Self::next_shape`], but `None` if the object should become a dictionary.
    pub(super) fn next_shape_within_budget(
        &mut self,
        parent: u32,
        key: Value,
        attributes: u32,
    ) -> Result<Option<u32>> {
        let is_full = self.program.low(parent) & SHAPE_END_MASK >= MAX_END_SLOT;
        if is_full || self.run_time_shape_words > RUN_TIME_WORDS {
            self.guard_if_special(key, attributes);
            return Ok(self.program.transition(parent, key.payload(), attributes));
        }
        let before = self.program.end;
        let shape = self.next_shape(parent, key, attributes)?;
        self.run_time_shape_words += self.program.end - before;
        Ok(Some(shape))
    }

    fn guard_if_special(&mut self, key: Value, attributes: u32) {
        if attributes & PROPERTY_WRITABLE == 0 {
            self.guard_key(key.payload());
        }
    }

    fn derive_shape(&mut self, shape: u32, parent: u32, key: Value, attributes: u32) -> Result<()> {
        self.guard_if_special(key, attributes);
        let name = self.heap.words[key.payload() + KEY_WORD] & word(KEY_HASH_MASK, u32::MAX);
        (shape, parent, name, attributes).hash(&mut self.layout);
        let program = &mut self.program;
        let entry = |low_bits| {
            word(
                attributes << FOUND_ATTRIBUTES_SHIFT | low_bits,
                key.payload(),
            )
        };
        let slot = program.low(parent) & SHAPE_END_MASK;
        let is_inherited = |entry: u64| Value(entry).tag() & FOUND_SLOT_MASK < slot;
        let ancestors = std::iter::successors(Some(parent), |&at| {
            Some(program.high(at + 1)).filter(|&up| up != 0)
        });
        let inherited = ancestors.count() as u32 - 1;
        let properties =
            program.table_with(program.high(parent), inherited, is_inherited, entry(slot))?;
        let kind = if key.tag() == TAG_SYMBOL {
            SHAPE_KEY_IS_SYMBOL
        } else {
            0
        };
        let last_key = word(attributes | kind, key.payload());
        program.write_shape(
            shape,
            [
                word(properties, slot + 1),
                word(parent, EMPTY_TABLE),
                last_key,
            ],
        );

        let old = program.low(parent + 1);
        let transitions = program.table_with(old, program.high(old), |_| true, entry(shape))?;
        program.publish(parent + 1, word(program.high(parent + 1), transitions));
        Ok(())
    }
}
