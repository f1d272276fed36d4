//! The helpers that search shapes, as the kernel's `look_up` and `search_shape` do.

use lateral_native::{Address, Context};
use lateral_vm_shader::lane::{PAGE_TRACKED, TABLE_FACTOR};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::sync::atomic::{AtomicU64, Ordering};

/// A machine's memory, read with no check.
#[derive(Clone, Copy)]
struct Memory {
    heap: *const u64,
    pages: *const u32,
    program: *const u64,
}

impl Memory {
    /// # Safety
    /// The context must be that of a running thread, and only addresses of its cells, shapes and
    /// tables may be read.
    unsafe fn of(context: Address<Context>) -> Self {
        // SAFETY: the caller vouches for it.
        let Context {
            heap,
            pages,
            program,
            ..
        } = unsafe { &*context.cast::<Context>() };
        Self {
            heap: heap.cast(),
            pages: pages.cast(),
            program: program.cast(),
        }
    }

    #[inline]
    fn heap(self, address: u32) -> Value {
        // SAFETY: `of`'s caller vouched for it.
        Value(unsafe { *self.heap.add(address as usize) })
    }

    /// A word that may change, unless a lane would have to claim it.
    #[inline]
    fn load<const IN_LANE: bool>(self, address: u32) -> Option<Value> {
        // SAFETY: `of`'s caller vouched for the address, and every page has flags.
        let flags = || unsafe { *self.pages.add((address >> PAGE_SHIFT) as usize) };
        (!IN_LANE || flags() & PAGE_TRACKED == 0).then(|| self.heap(address))
    }

    #[inline]
    fn program(self, address: u32) -> Value {
        // SAFETY: `of`'s caller vouched for it, and the host changes such a word only atomically.
        let word = unsafe { AtomicU64::from_ptr(self.program.add(address as usize).cast_mut()) };
        Value(word.load(Ordering::Acquire))
    }

    /// The high half of a table's entry for the atom. A table always has a free entry.
    #[inline]
    fn probe(self, table: u32, atom: u32, fits: impl Fn(u32) -> bool) -> Option<u32> {
        let (mask, mut index) = (
            self.program(table).payload(),
            atom.wrapping_mul(TABLE_FACTOR) >> 12,
        );
        loop {
            match self.program(table + 1 + (index & mask)) {
                entry if entry.payload() == atom && fits(entry.tag()) => return Some(entry.tag()),
                entry if entry.payload() == 0 => return None,
                _ => index += 1,
            }
        }
    }

    #[inline]
    fn find_property<const IN_LANE: bool>(self, mut holder: Value, key: Value) -> Option<Value> {
        let is_key = matches!(key.tag(), TAG_STRING | TAG_SYMBOL);
        let atom = is_key.then(|| self.heap(key.payload() + KEY_WORD).payload())?;
        if atom == 0 || self.heap(atom + KEY_WORD).tag() & (KEY_NUMERIC | KEY_PRIVATE) != 0 {
            return None;
        }
        let load = |address| self.load::<IN_LANE>(address);
        while holder != Value::NULL {
            let (object, header) = (holder.payload(), load(holder.payload())?);
            let layout = self.program(header.payload());
            let is_in_shape =
                |entry: &u32| entry & FOUND_SLOT_MASK < layout.payload() & SHAPE_END_MASK;
            if let Some(entry) = self.probe(layout.tag(), atom, |_| true).filter(is_in_shape) {
                let (slot, size) = (
                    entry & FOUND_SLOT_MASK,
                    header.tag() >> OBJECT_SIZE_SHIFT & MAX_OBJECT_WORDS,
                );
                let place = match slot < size {
                    true => object + slot,
                    false => load(object + OBJECT_SPILL)?.payload() + slot - size + 1,
                };
                let is_data = entry >> FOUND_ATTRIBUTES_SHIFT & PROPERTY_ACCESSOR == 0;
                return load(place).filter(|_| is_data);
            }
            if layout.payload() & SHAPE_OPAQUE != 0 {
                return None;
            }
            holder = load(object + OBJECT_PROTOTYPE)?;
        }
        Some(Value::UNDEFINED)
    }
}

pub unsafe extern "C" fn find_property<const IN_LANE: bool>(
    context: Address<Context>,
    object: u64,
    key: u64,
    _: u64,
    _: u64,
) -> u64 {
    // SAFETY: native code passes its own context, an object and a value.
    let memory = unsafe { Memory::of(context) };
    (memory
        .find_property::<IN_LANE>(Value(object), Value(key))
        .unwrap_or(Value::HOLE))
    .0
}

pub unsafe extern "C" fn shape_next(
    context: Address<Context>,
    shape: u64,
    atom: u64,
    attributes: u64,
    _: u64,
) -> u64 {
    // SAFETY: native code passes its own context and a shape.
    let memory = unsafe { Memory::of(context) };
    let table = memory.program(shape as u32 + 1).payload();
    let found = memory.probe(table, atom as u32, |it| {
        it >> FOUND_ATTRIBUTES_SHIFT == attributes as u32
    });
    found
        .map_or(u32::MAX, |entry| entry & FOUND_SLOT_MASK)
        .into()
}
