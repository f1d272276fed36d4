//! Passes heap words on to the next iteration before this one has ended. That serves state which an
//! iteration changes only near its start, such as a generator's that is drawn from unevenly.
//!
//! Nothing shows that a word has its last value, so it is passed on once it has been left alone for
//! a while. The next iteration takes it as a prediction, which is checked by value.

use super::turns::Relay;
use crate::error::Result;
use crate::launch::cpu::worker::{Services, Worker, lock};
use crate::machine::heap::Heap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::sync::Mutex;

/// Native code stops after this many turns of its loops, each of which counts as a few instructions.
const NATIVE_FUEL: i32 = 32;
const INSTRUCTIONS_A_TURN: u64 = 4;
/// The words that are first used this soon after an awaited one are taken for the same state.
const NEIGHBOURING_USES: usize = 16;

/// What an attempt forwards.
#[derive(Clone, Default)]
pub struct Forwarded {
    pub words: Vec<u32>,
    /// The instructions for which they must have stayed the same.
    pub quiet: u64,
}

/// An iteration that has the words, and has yet to pass them on. Its times are in instructions.
pub struct Watch {
    /// What it was passed, unless it has had its turn instead.
    passed: Vec<Value>,
    seen: Vec<Value>,
    began: u64,
    changed_at: u64,
    /// What native code has run, which the lane's own count leaves out.
    in_native_code: u64,
}

/// Whether any lane may be given the value in place of another such.
fn is_plain(value: Value, heap: &Heap) -> bool {
    let is_shared = || {
        value.payload() < ARENA_BASE && heap.pages[value.payload() >> PAGE_SHIFT] & PAGE_FRESH == 0
    };
    match value.tag() {
        TAG_HOLE | TAG_BLOCK | TAG_TOKEN => false,
        _ => !value.is_pointer() || is_shared(),
    }
}

impl Worker {
    /// Serves a lane that has stopped at an awaited word. Returns false if it cannot go on.
    pub fn await_word(&mut self, address: u32, services: &Mutex<Services>) -> Result<bool> {
        self.copies.waited_for = address;
        if !self.copies.forwarded.words.contains(&address) {
            return self.take_turn(services);
        }
        let passed = self.receive_words(services)?;
        if passed.is_empty() && !self.take_turn(services)? {
            return Ok(false);
        }
        for (address, value) in self.copies.forwarded.words.clone().into_iter().zip(&passed) {
            let drift = self.calls.heap().words[address] ^ value.0;
            self.assume_word(address, drift, services)?;
        }
        let now = self.usage.instructions;
        self.copies.watch = Some(Watch {
            seen: self.forwarded_values(),
            passed,
            began: now,
            changed_at: now,
            in_native_code: 0,
        });
        self.pace_head();
        self.thread.context.fuel = NATIVE_FUEL;
        Ok(true)
    }

    /// Gives none if the lane's turn has come first.
    fn receive_words(&mut self, services: &Mutex<Services>) -> Result<Vec<Value>> {
        let Some(turns) = &self.copies.turns else {
            // A rehearsal's earlier samples have all ended.
            let machine = &lock(services).machine;
            let latest =
                |&it: &u32| Value(machine.heap.words[it] ^ machine.launch_memory.changes[it]);
            let values: Vec<Value> = self.copies.forwarded.words.iter().map(latest).collect();
            let are_plain = values.iter().all(|&it| is_plain(it, &machine.heap));
            return Ok(if are_plain { values } else { Vec::new() });
        };
        let was_compiled = self.thread.stopwatch.switch(false);
        turns.wait(self.copies.first, &self.stop, Some(Relay::Words))?;
        self.thread.stopwatch.switch(was_compiled);
        Ok(turns
            .passed_to(Relay::Words, self.copies.first)
            .unwrap_or_default())
    }

    fn forwarded_values(&self) -> Vec<Value> {
        let kept_at = |&address: &u32| match self.thread.copies[address] as u32 {
            0 => address,
            copy => copy,
        };
        let (words, heap) = (&self.copies.forwarded.words, self.calls.heap_to_read());
        words.iter().map(kept_at).map(|it| heap.value(it)).collect()
    }

    /// A length or a shape must not be seen without the other changes that go with it.
    fn may_pass_on(&self, watch: &Watch) -> bool {
        let heap = self.calls.heap_to_read();
        let is_safe = |(index, &address): (usize, &u32)| {
            let (entry, value) = (self.thread.copies[address], watch.seen[index]);
            let is_assigned =
                (entry >> COPY_WRITTEN_SHIFT) as u8 != 0 && entry >> COPY_STRUCTURAL_SHIFT == 0;
            let original = heap.value(address);
            value == original
                || watch.passed.get(index) == Some(&value)
                || (is_assigned && is_plain(value, heap) && is_plain(original, heap))
        };
        self.copies.forwarded.words.iter().enumerate().all(is_safe)
    }

    /// To be called each time that native code stops for want of fuel.
    pub fn watch_from_native_code(&mut self) {
        if let Some(watch) = &mut self.copies.watch {
            watch.in_native_code += NATIVE_FUEL as u64 * INSTRUCTIONS_A_TURN;
            self.thread.context.fuel = NATIVE_FUEL;
            self.pass_words_if_quiet();
        }
    }

    /// A rehearsal only measures.
    pub fn pass_words_if_quiet(&mut self) {
        let Some(mut watch) = self.copies.watch.take() else {
            return;
        };
        let (now, values) = (
            self.usage.instructions + watch.in_native_code,
            self.forwarded_values(),
        );
        if values != watch.seen {
            self.usage.longest_lull = self.usage.longest_lull.max(now - watch.changed_at);
            (watch.seen, watch.changed_at) = (values, now);
        }
        let is_quiet = now - watch.changed_at >= self.copies.forwarded.quiet;
        let Some(turns) = self.copies.turns.as_ref().filter(|_| is_quiet) else {
            self.copies.watch = Some(watch);
            return;
        };
        if self.may_pass_on(&watch) {
            turns.pass_on(Relay::Words, self.copies.first + 1, watch.seen);
        }
        self.pace_head();
    }

    /// Counts what a rehearsal's later samples would have waited for.
    pub(super) fn end_watch(&mut self) {
        if self.copies.turns.is_none() {
            self.pass_words_if_quiet();
        }
        if let Some(watch) = self.copies.watch.take() {
            let end = match self.may_pass_on(&watch) {
                true => watch.changed_at,
                false => self.usage.instructions,
            };
            self.usage.awaited_instructions += end.saturating_sub(watch.began);
        }
    }

    /// The word at which the iteration has waited, and those near it that it has read and then assigned.
    pub fn state_at_wait(&self) -> Vec<u32> {
        let (uses, awaited) = (self.uses(), self.copies.waited_for);
        let from_there = uses.iter().skip_while(|it| it.address != awaited);
        let is_state = |&address: &u32| {
            let entry = self.thread.copies[address];
            (entry >> COPY_NEEDED_SHIFT) as u8 & (entry >> COPY_WRITTEN_SHIFT) as u8 != 0
                && entry >> COPY_STRUCTURAL_SHIFT == 0
        };
        let words = from_there.take(NEIGHBOURING_USES).map(|it| it.address);
        let words: Vec<u32> = words.filter(is_state).collect();
        if words.contains(&awaited) {
            words
        } else {
            Vec::new()
        }
    }
}
