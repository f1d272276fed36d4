//! Writes an attempt into the heap, in the form that lanes read.

use super::transaction::{Parent, Transaction};
use crate::calls::environment::steady_clock;
use crate::error::Result;
use crate::launch::plan::loop_code::{LoopCode, Stepped};
use crate::platform::clock::wall_clock;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};

impl Transaction<'_> {
    /// Writes the plan and tables for running this loop's iterations.
    pub fn parameters(
        &mut self,
        code: &LoopCode,
        stepped: &[Stepped],
        parents: &[Parent],
        folds_registers: bool,
    ) -> Result<Parameters> {
        let int = |number: u32| Value::int(number as i32);
        let attempt = self.attempt;
        let tokens = if folds_registers {
            &self.root_tokens[..]
        } else {
            &[]
        };
        let roots: Vec<Value> = tokens
            .iter()
            .map(|token| Value::tagged(TAG_BLOCK, token.payload()))
            .collect();
        let mut ranges = Vec::new();
        let mut in_order: Vec<_> = attempt.folded.ranges.iter().collect();
        in_order.sort_by_key(|range| range.words.start);
        for range in in_order {
            let accumulator = range.first_accumulator.unwrap_or(u32::MAX);
            let fields = [
                range.words.start,
                range.words.end,
                element_shift(range.class),
                accumulator,
                range.class,
            ];
            ranges.push(self.block(&fields.map(int))?);
        }
        let grown: Vec<Value> = attempt.grown_arrays.iter().copied().map(int).collect();
        let clocks = [wall_clock(), self.machine.process_clock(), steady_clock()];
        let plan = [
            int(code.body_pc),
            int(code.test_pc),
            self.block(&roots)?,
            self.block(&ranges)?,
            self.block(&attempt.callers)?,
            self.block(&grown)?,
            match attempt.strategy.awaits_clock {
                true => Value::UNDEFINED,
                false => self.block(&clocks.map(Value::number))?,
            },
        ];
        // Nothing points at these three blocks, so the collector never sees their raw words.
        let steps: Vec<Value> = stepped
            .iter()
            .map(|it| Value(word(it.step as u32, it.register)))
            .collect();
        let table: Vec<Value> = parents
            .iter()
            .flat_map(|it| {
                [
                    Value(word(it.first_iteration, it.frame)),
                    Value(it.outer.into()),
                ]
            })
            .collect();
        let entries = self
            .ledger
            .tracking
            .windows
            .iter()
            .chain([&[0; WINDOWS_WORDS as usize]]);
        let windows: Vec<Value> = entries.flatten().copied().map(Value).collect();
        Ok(Parameters {
            phase: PHASE_PLAIN,
            windows: self.block(&windows)?.payload() + 1,
            parents: self.block(&table)?.payload() + 1,
            parent_count: parents.len() as u32,
            copied_slots: code.frame_size(),
            start_base: LANE_FRAME,
            start_pc: code.body_pc,
            root_frame: self.root_frame,
            stepped: self.block(&steps)?.payload() + 1,
            stepped_count: steps.len() as u32,
            plan: self.block(&plan)?.payload(),
            has_folds: (roots.len() + ranges.len()) as u32,
            folds_appends: (!attempt.strategy.appends_in_place).into(),
            reads_in_place: self.ledger.reads_in_place.into(),
            writes: WRITES_ANYTHING,
            ..attempt.streams.set_in(Parameters::default())
        })
    }
}
