//! The entries of `WeakMap`s and `WeakSet`s, which are ephemerons: an entry lives only if something
//! else keeps its key alive, and only then keeps its value alive.
//!
//! An entry whose key may die is lifted out of its table, which is then traced like any other. It
//! is put back if its key turns out to have been copied.

use super::tracer::{HeapFull, MOVING, Tracer};
use crate::machine::heap::{Address, kind_of};
use lateral_vm_shader::lane::PAGE_STALE;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use rustc_hash::FxHashMap;

/// Set in the header of an object that has not been copied, and is the key of a lifted entry.
pub const AWAITED: u64 = 1 << 63;

struct Entry {
    collection: Address,
    /// The word of the store at which it starts.
    place: u32,
    key: Address,
    value: Value,
    /// An earlier entry with the same key.
    sibling: Option<u32>,
}

#[derive(Default)]
pub struct Ephemerons {
    lifted: Vec<Entry>,
    /// The latest entry of each awaited key.
    by_key: FxHashMap<Address, u32>,
    /// Entries whose keys have been copied, and whose values have not been visited.
    woken: Vec<u32>,
}

#[inline]
fn class_in(header: u64) -> u32 {
    Value(header).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK
}

#[inline]
pub fn holds_weakly(header: u64) -> bool {
    matches!(
        class_in(header),
        CLASS_WEAK_MAP | CLASS_WEAK_SET | CLASS_WEAK_REF
    )
}

impl Tracer<'_> {
    /// Where the cell is by now. `None` if it is condemned and has not been copied.
    pub(super) fn survivor(&self, cell: Address) -> Option<Address> {
        if self.flags(cell.page()) & MOVING == 0 {
            return Some(cell);
        }
        let header = self.heap.words[cell.0];
        (kind_of(header) == KIND_FORWARD).then_some(Address(header as u32))
    }

    /// The block in this word, whether or not it has been copied.
    fn block_at(&self, address: Address) -> Option<Address> {
        let value = self.heap.value(address.0);
        let block = (value.tag() == TAG_BLOCK).then(|| Address::of(value))?;
        Some(self.survivor(block).unwrap_or(block))
    }

    /// A collection that is being constructed may have neither yet.
    fn table_and_store(&self, collection: Address) -> Option<(Address, Address)> {
        let table = self.block_at(collection + COLLECTION_TABLE)?;
        Some((table, self.block_at(table + TABLE_STORE)?))
    }

    fn int_at(&self, address: Address) -> u32 {
        self.heap.value(address.0).as_int().unwrap_or(0) as u32
    }

    /// Lifts what the old collections have been given since the last collection.
    pub fn lift_young_keys(&mut self) {
        let epoch = self.int_at(Address(HEAP_EPOCH));
        for index in 0..self.heap.weak_collections.len() {
            let collection = self.heap.weak_collections[index];
            self.progress.visited += u64::from(TABLE_SETTLED);
            if let Some((table, _)) = self.table_and_store(collection)
                && self.int_at(table + TABLE_EPOCH) == epoch
            {
                self.lift(collection, self.int_at(table + TABLE_SETTLED));
            }
        }
    }

    /// For an object that has just been copied, and holds others weakly, is an awaited key, or both.
    #[cold]
    pub(super) fn note_weak_party(&mut self, cell: Address, copy: Address) {
        self.heap.words[copy.0] &= !AWAITED;
        let Ephemerons { by_key, woken, .. } = &mut self.progress.ephemerons;
        woken.extend(by_key.remove(&cell));
        match class_in(self.heap.words[copy.0]) {
            CLASS_WEAK_MAP | CLASS_WEAK_SET => {
                self.heap.weak_collections.push(copy);
                self.lift(copy, 0);
            }
            CLASS_WEAK_REF => self.hide_target(copy),
            _ => {}
        }
    }

    fn lift(&mut self, collection: Address, first_entry: u32) {
        let Some((table, store)) = self.table_and_store(collection) else {
            return;
        };
        for entry in first_entry..self.int_at(table + TABLE_END) {
            let place = STORE_ENTRIES + entry * ENTRY_WORDS;
            let words = [store + place, store + place + ENTRY_VALUE];
            let [key, value] = words.map(|address| self.heap.value(address.0));
            // An entry that only the GPU has stays for this collection.
            let is_here = words
                .iter()
                .all(|it| self.flags(it.page()) & PAGE_STALE == 0);
            if !is_here || key.tag() != TAG_OBJECT || self.survivor(Address::of(key)).is_some() {
                continue;
            }
            self.heap.set(words[0].0, Value::HOLE);
            self.heap.set(words[1].0, Value::UNDEFINED);
            let key = Address::of(key);
            self.heap.words[key.0] |= AWAITED;
            let Ephemerons { lifted, by_key, .. } = &mut self.progress.ephemerons;
            let sibling = by_key.insert(key, lifted.len() as u32);
            lifted.push(Entry {
                collection,
                place,
                key,
                value,
                sibling,
            });
        }
    }

    /// Visits the values whose keys have been copied, which may copy more keys.
    pub(super) fn wake_ephemerons(&mut self) -> Result<(), HeapFull> {
        while let Some(index) = self.progress.ephemerons.woken.pop() {
            let Ephemerons { lifted, woken, .. } = &mut self.progress.ephemerons;
            let Entry {
                mut value, sibling, ..
            } = lifted[index as usize];
            woken.extend(sibling);
            self.visit_values([&mut value])?;
            self.progress.ephemerons.lifted[index as usize].value = value;
        }
        Ok(())
    }

    /// A dead entry stays in its chain as a removed one, until the table is next resized.
    pub(super) fn settle_ephemerons(&mut self) {
        for entry in std::mem::take(&mut self.progress.ephemerons.lifted) {
            let (table, store) = self
                .table_and_store(entry.collection)
                .expect("an entry was lifted from its store");
            if let Some(key) = self.survivor(entry.key) {
                let start = store + entry.place;
                self.heap.set(start.0, Value::tagged(TAG_OBJECT, key.0));
                self.heap.set((start + ENTRY_VALUE).0, entry.value);
            } else {
                let size = self.int_at(table + TABLE_SIZE) as i32;
                self.heap.set((table + TABLE_SIZE).0, Value::int(size - 1));
            }
        }
    }
}
