//! Checks batches in order, and keeps what they have changed until the launch ends.

use super::{Batch, Forwarded, Reserved, Use, merged};
use crate::launch::execute::failure::{Cause, Failure};
use crate::machine::heap::Heap;
use crate::machine::region::Region;
use lateral_vm_shader::layout::TAG_BLOCK;
use lateral_vm_shader::value::Value;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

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
    /// From this pc on, an iteration leaves those alone.
    pub release_pc: Option<u32>,
    pub forwarded: Forwarded,
    pub reserved: Option<Arc<Reserved>>,
    /// The words that a rehearsal does not check, since a launch would predict them.
    pub exempt: FxHashSet<u32>,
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

impl Changes {
    /// Checks what a batch has read, if all the batches before it have been taken in.
    pub fn check(
        &self,
        batch: &Batch,
        first: u32,
        bits: &Region<u64>,
        heap: &Heap,
    ) -> Result<(), Failure> {
        let failure = |cause, pc| Failure {
            iteration: first,
            pc,
            script_pc: pc,
            ..Failure::new(cause)
        };
        let mut registers = self.registers.iter().zip(&batch.assumed);
        if let Some((awaited, _)) = registers.find(|(it, assumed)| it.value != **assumed) {
            return Err(failure(Cause::Misguessed(awaited.register), 0));
        }
        if let Some(reserved) = &self.reserved
            && let Some(it) = batch.uses.iter().find(|it| !reserved.allows(it, first))
        {
            return Err(failure(Cause::Entangled, it.pc));
        }
        let is_outdated = |it: &Use| {
            it.needed != 0
                && merged(0, bits[it.address] ^ it.drift, it.needed) != 0
                && !self.exempt.contains(&it.address)
        };
        let Some(index) = batch.uses.iter().position(is_outdated) else {
            return Ok(());
        };
        let it = batch.uses[index];
        Err(Failure {
            holder: holder(&batch.uses[..=index], heap),
            ..failure(Cause::Conflict(it.word()), it.pc)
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
            self.check(&batch, self.next, bits, heap)?;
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
        let (mut bits, heap) = (Region::new(8).unwrap(), Heap::for_test());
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
    fn a_predicted_read_passes_only_if_the_prediction_came_true() {
        let predicted = |value: u64| Use {
            drift: ORIGINAL ^ value,
            ..word(0xFF, 0, value)
        };
        assert_eq!(outcome(&[word(0, 0xFF, 5), predicted(5)]), Ok(5));
        assert_eq!(outcome(&[word(0, 0xFF, 5), predicted(6)]), Err(1));
        assert_eq!(outcome(&[word(0, 0, 0), predicted(5)]), Err(1));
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
