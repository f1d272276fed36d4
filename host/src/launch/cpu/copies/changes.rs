//! Checks batches in order, and keeps what they have changed until the launch ends.

use super::{Batch, Use, merged};
use crate::launch::execute::failure::{Cause, Failure};
use crate::machine::heap::Heap;
use crate::machine::region::Region;
use lateral_vm_shader::layout::TAG_BLOCK;
use lateral_vm_shader::value::Value;
use std::collections::BTreeMap;
use std::ops::Range;

/// A carried register that iterations wait for.
#[derive(Clone, Copy)]
pub struct Awaited {
    pub register: u32,
    /// What stands for it at the start of each iteration.
    pub token: Value,
    /// After the iterations that have been checked.
    pub value: Value,
}

/// Its methods take the machine's `changes` as `bits`.
#[derive(Default)]
pub struct Changes {
    /// All words whose bits may not be zero.
    addresses: Vec<u32>,
    pub registers: Vec<Awaited>,
    /// A table that an earlier lane has hashed must not seem current to a later one.
    pub next_epoch: u32,
    /// The first iteration that has not been checked, and the later batches by their first.
    pub next: u32,
    waiting: BTreeMap<u32, (u32, Batch)>,
}

/// The word that leads to the last of these uses through blocks, as an object leads to its entries.
fn holder(uses: &[Use], heap: &Heap) -> u32 {
    let mut address = uses.last().map_or(0, |it| it.address);
    for earlier in uses.iter().rev().take(64) {
        let block = Value(earlier.original);
        let is_below = block.tag() == TAG_BLOCK && block.payload() < address;
        if is_below && address - block.payload() <= heap.length(block) {
            address = earlier.address;
        }
    }
    address
}

/// The first use that has read what is now different.
fn first_outdated(uses: &[Use], bits: &Region<u64>) -> Option<usize> {
    let is_outdated = |it: &Use| it.needed != 0 && merged(0, bits[it.address], it.needed) != 0;
    uses.iter().position(is_outdated)
}

impl Changes {
    /// Checks what a batch has read, if all the batches before it have been taken in.
    pub fn check(uses: &[Use], first: u32, bits: &Region<u64>, heap: &Heap) -> Result<(), Failure> {
        let Some(index) = first_outdated(uses, bits) else {
            return Ok(());
        };
        let Use {
            address,
            cell,
            class,
            pc,
            ..
        } = uses[index];
        Err(Failure {
            iteration: first,
            pc,
            script_pc: pc,
            holder: holder(&uses[..=index], heap),
            ..Failure::new(Cause::Conflict {
                address,
                cell,
                class,
            })
        })
    }

    /// Takes in a batch that has passed its check.
    pub fn take(&mut self, batch: &Batch, bits: &mut Region<u64>) {
        for it in batch.uses.iter().filter(|it| it.written != 0) {
            let old = bits[it.address];
            bits[it.address] = merged(old, it.value ^ it.original, it.written);
            if old == 0 && bits[it.address] != 0 {
                self.addresses.push(it.address);
            }
        }
        // A word that keeps changing and changing back is listed each time.
        if self.addresses.len() == self.addresses.capacity() {
            self.addresses.sort_unstable();
            self.addresses.dedup();
            self.addresses.reserve(self.addresses.len());
        }
        let values: Vec<Value> = batch.registers.iter().map(|&it| self.resolve(it)).collect();
        for (awaited, value) in self.registers.iter_mut().zip(values) {
            awaited.value = value;
        }
        self.next_epoch = self.next_epoch.max(batch.next_epoch);
    }

    /// The value that an awaited token stands for, or else the value itself.
    pub fn resolve(&self, value: Value) -> Value {
        let awaited = self.registers.iter().find(|it| it.token == value);
        awaited.map_or(value, |it| it.value)
    }

    /// Checks a batch and takes it in, once all before it have come.
    pub fn take_in_turn(
        &mut self,
        batch: Batch,
        iterations: Range<u32>,
        bits: &mut Region<u64>,
        heap: &Heap,
    ) -> Result<(), Failure> {
        self.waiting
            .insert(iterations.start, (iterations.end, batch));
        while let Some((end, batch)) = self.waiting.remove(&self.next) {
            Self::check(&batch.uses, self.next, bits, heap)?;
            self.take(&batch, bits);
            self.next = end;
        }
        Ok(())
    }

    /// Leaves the bits as zeros for the next launch.
    pub fn close(&mut self, commits: bool, bits: &mut Region<u64>, heap: &mut Heap) {
        for address in self.addresses.drain(..) {
            let changed = std::mem::take(&mut bits[address]);
            if commits && changed != 0 {
                heap.change(address..address + 1)[0] ^= changed;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGINAL: u64 = 0x1111_2222_3333_4444;

    fn word(needed: u8, written: u8, value: u64) -> Use {
        Use {
            address: 7,
            original: ORIGINAL,
            value,
            needed,
            written,
            ..Use::default()
        }
    }

    /// The word at the end, or the batch that fails. The batches arrive last first.
    fn outcome(uses: &[Use]) -> Result<u64, u32> {
        let (mut bits, heap) = (Region::new(8).unwrap(), Heap::new().unwrap());
        let mut changes = Changes::default();
        for (index, &only) in (0..uses.len() as u32).zip(uses).rev() {
            let batch = Batch {
                uses: vec![only],
                ..Batch::default()
            };
            let taken = changes.take_in_turn(batch, index..index + 1, &mut bits, &heap);
            taken.map_err(|failure| failure.iteration)?;
        }
        Ok(ORIGINAL ^ bits[7])
    }

    #[test]
    fn the_last_write_wins_even_if_it_is_of_the_original() {
        assert_eq!(outcome(&[word(0, 0xFF, 1), word(0, 0xFF, 2)]), Ok(2));
        let restored = [word(0, 0xFF, 1), word(0, 0xFF, ORIGINAL), word(0xFF, 0, 0)];
        assert_eq!(outcome(&restored), Ok(ORIGINAL));
    }

    #[test]
    fn a_read_fails_only_after_a_change_of_its_own_bytes() {
        assert_eq!(outcome(&[word(0xFF, 0, 0), word(0xFF, 0xFF, 1)]), Ok(1));
        assert_eq!(
            outcome(&[word(0, 0xFF, 1), word(0, 0, 0), word(1, 0, 0)]),
            Err(2)
        );
        let halves = [word(0, 0x0F, 5), word(0xF0, 0xF0, 6 << 32)];
        assert_eq!(outcome(&halves), Ok(6 << 32 | 5));
    }
}
