//! A loop over an iterator is launched as a loop over an array of its next values. A scout takes
//! those steps first. What they write is held back, and is kept only for the iterations that commit.

use super::attempt::Attempt;
use super::loop_code::LoopCode;
use crate::error::Result;
use crate::launch::cpu::copies::Reserved;
use crate::launch::cpu::scout::with_scout;
use crate::launch::cpu::worker::Worker;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::replay::Record;
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use std::sync::Arc;
use std::time::Duration;

/// It takes no further step once it holds this many words.
const MAX_HELD_WORDS: usize = 1 << 20;

/// The registers of a `for…of` loop.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub source: usize,
    pub index: usize,
    pub bound: usize,
}

pub struct Lookahead {
    cursor: Cursor,
    /// What those registers held on the spine.
    source: Value,
    index: i32,
    bound: Value,
    /// Step `n` follows iteration `n`. These are the words that the steps wrote, and where each step's end.
    writes: Vec<(u32, u64)>,
    ends: Vec<usize>,
    /// Whether the last step found the iterator done.
    is_exhausted: bool,
    reserved: Arc<Reserved>,
    /// What a step took on average.
    pub step_seconds: f64,
}

impl Lookahead {
    /// The loop's registers, if it is now going through an iterator and not an array.
    pub fn cursor(code: &LoopCode, frame: &[Value]) -> Option<Cursor> {
        let is_iterator =
            |it: &Cursor| frame[it.source].tag() == TAG_BLOCK && frame[it.index].tag() == TAG_INT;
        code.cursor().filter(is_iterator)
    }

    /// Takes up to `most` steps, and makes `frame` that of a loop over the values before them.
    pub fn take(
        machine: &mut Machine,
        worker: &mut Worker,
        (cursor, frame): (Cursor, &mut [Value]),
        (most, patience): (u32, Duration),
    ) -> Result<std::result::Result<Self, Failure>> {
        let (source, started) = (frame[cursor.source], Instant::now());
        let index = frame[cursor.index].payload() as i32;
        let most = most.min(i32::MAX.abs_diff(index) / 2);
        let (mut values, mut writes, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        let (mut reserved, mut is_exhausted) = (Reserved::default(), false);
        let failure = with_scout(machine, worker, (started + patience, true), |scout| {
            while !is_exhausted && values.len() < most as usize {
                let value = scout.latest(source.payload() + SOURCE_VALUE);
                let uses = match scout.step(Runtime::SlowIteratorBound, &[source, Value::int(0)])? {
                    Ok(uses) => uses,
                    Err(failure) => return Ok(Some(failure)),
                };
                for it in uses {
                    reserved.note(&it, values.len() as u32);
                    writes.extend(it.is_written().then_some((it.address, it.value)));
                }
                values.push(value);
                ends.push(writes.len());
                let is_done = scout.latest(source.payload() + SOURCE_IS_DONE);
                is_exhausted = is_done == Value::boolean(true);
                if scout.is_late() || writes.len() + reserved.len() > MAX_HELD_WORDS {
                    break;
                }
            }
            Ok(None)
        })?;
        if let Some(failure) = failure.filter(|_| values.len() < 2) {
            return Ok(Err(failure));
        }
        let bound = std::mem::replace(&mut frame[cursor.bound], Value::int(values.len() as i32));
        frame[cursor.source] = machine.new_array(&values)?;
        frame[cursor.index] = Value::int(0);
        Ok(Ok(Self {
            cursor,
            source,
            index,
            bound,
            writes,
            ends,
            is_exhausted,
            reserved: Arc::new(reserved),
            step_seconds: started.elapsed().as_secs_f64() / values.len().max(1) as f64,
        }))
    }

    /// On CPU lanes, private copies show what iterations do with the words that the steps have used.
    pub fn join(self, attempt: &mut Attempt, heap: &Heap) {
        (attempt.strategy.nest, attempt.strategy.nest_for_probes) = (None, None);
        attempt.use_copies();
        for address in self.reserved.addresses() {
            attempt.strategy.copied.add(heap, address >> PAGE_SHIFT);
        }
        attempt.lookahead = Some(self);
    }

    pub fn reserved(&self) -> Arc<Reserved> {
        Arc::clone(&self.reserved)
    }

    pub fn written_words(&self) -> impl Iterator<Item = u32> {
        self.reserved.written()
    }

    pub fn read_words(&self) -> impl Iterator<Item = u32> {
        self.reserved.only_read()
    }

    /// Folds and appends reach the heap through the log, and not through copies.
    pub fn check_log(&self, records: &[Record]) -> Option<Failure> {
        let is_entangled = |record: &&Record| match record.operation & FOLD_MASK {
            FOLD_PUSH | FOLD_PUSH_AT => [ARRAY_ELEMENTS, ARRAY_LENGTH]
                .iter()
                .any(|word| self.reserved.contains(record.target + word)),
            _ => self.reserved.contains(record.target),
        };
        let iterations = records.iter().filter(is_entangled).map(Record::iteration);
        iterations.min().map(|iteration| Failure {
            iteration,
            ..Failure::new(Cause::Entangled)
        })
    }

    /// An accumulator leaves no record, so no place that the steps have used may be folded at all.
    pub fn check_folds(&self, attempt: &Attempt) -> Option<Failure> {
        let is_folded = |address| attempt.folded.contains(address);
        (!attempt.folded.is_empty() && self.reserved.addresses().any(is_folded))
            .then(|| Failure::new(Cause::Entangled))
    }

    /// Keeps the steps that followed the first `count` iterations, and gives the spine its registers.
    pub fn commit(&self, heap: &mut Heap, frame: &mut [Value], count: u32) {
        let count = count as usize;
        let kept = self.ends[..count].last().map_or(0, |&end| end);
        for &(address, value) in &self.writes[..kept] {
            heap.change(address..address + 1)[0] = value;
        }
        let index = self.index + count as i32;
        let expected = self.bound.as_int().unwrap_or(0).max(index + 1);
        let is_done = self.is_exhausted && count == self.ends.len();
        frame[self.cursor.source] = self.source;
        frame[self.cursor.index] = Value::int(index);
        frame[self.cursor.bound] = Value::int(if is_done { 0 } else { expected });
    }
}
