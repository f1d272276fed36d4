//! Flattens a nest: runs the inner iterations of all parked outer iterations as one phase, and
//! then lets the outer iterations finish.

use super::failure::{Cause, Failure};
use super::replay::{self, Record};
use super::tracking::LAUNCH_FLAGS;
use super::transaction::{Parent, Transaction};
use crate::error::Result;
use crate::launch::plan::attempt::Nest;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;

/// An outer iteration that waits at the test of the inner loop.
struct Parked {
    outer: u32,
    /// The first word of its saved stack.
    stack: u32,
    trips: u32,
}

impl Transaction<'_> {
    pub fn run_nest(&mut self, nest: &Nest, granule: u32) -> Result<Option<Failure>> {
        let not_flat = Ok(Some(Failure::new(Cause::NotFlat)));
        let is_park = |record: &mut Record| record.operation == FOLD_PARK;
        let mut parked: Vec<Parked> = (self.records.extract_if(.., is_park))
            .map(|record| Parked {
                outer: (record.order >> 32) as u32,
                stack: record.operand.payload() + 1,
                trips: 0,
            })
            .collect();
        parked.sort_by_key(|it| it.outer);
        let Some(first) = parked.first() else {
            return Ok(None);
        };

        let code = &nest.code;
        let frame_offset = nest.base - LANE_FRAME;
        let slots = frame_offset + code.frame_size();
        let stepped = code
            .test_registers(&mut self.saved_stack(first, slots)[frame_offset as usize..].to_vec());
        let (folded_registers, root_tokens) =
            (&self.attempt.folded_registers, self.root_tokens.clone());
        // Code that was chosen with no probe is for the steps of an earlier run.
        if self
            .lanes
            .code()
            .is_some_and(|it| !it.suits_inner_steps(&stepped))
        {
            return not_flat;
        }
        let (mut parents, is_step_fixed) = (Vec::new(), code.has_fixed_step());
        for it in &mut parked {
            let stack = self.saved_stack(it, slots);
            for value in stack
                .iter_mut()
                .filter(|value| **value == Value::tagged(TAG_HOLE, PARKED_TOKEN))
            {
                *value = Value::tagged(TAG_TOKEN, 0);
            }
            for (&register, &token) in folded_registers.iter().zip(&root_tokens) {
                stack[register as usize] = token;
            }
            let frame = &mut stack[frame_offset as usize..];
            frame[code.watch()] = Value::int(WATCH_LAUNCHED as i32);
            let is_int = frame[stepped[0].register as usize].tag() == TAG_INT;
            let has_same_steps = (is_step_fixed && is_int) || code.test_registers(frame) == stepped;
            let Some(trips) = code.trips(stepped[0], frame).filter(|_| has_same_steps) else {
                return not_flat;
            };
            it.trips = trips;
            let first_iteration = self.nest_size.iterations as u32;
            parents.push(Parent {
                frame: it.stack + frame_offset,
                first_iteration,
                outer: it.outer,
            });
            self.nest_size.parents += 1;
            self.nest_size.iterations += u64::from(trips);
        }
        let count = self.nest_size.iterations;
        if !self.attempt.can_flatten(nest) || count == 0 || count > MAX_LAUNCH_ITERATIONS.into() {
            return not_flat;
        }

        self.inner_stepped.clone_from(&stepped);
        let mut parameters = self.parameters(code, &stepped, &parents, nest.base == LANE_FRAME)?;
        // What the parked iterations have made is shared among their inner iterations.
        let made = self.ledger.workspace.pages.clone();
        let mut added = Vec::new();
        for pages in &made {
            added.extend_from_slice(self.ledger.tracking.add(
                &mut self.machine.heap,
                pages.clone(),
                granule,
            ));
        }
        let Some(inner_marks) =
            self.lanes
                .checkpoint()
                .add_inner_marks(self.machine, &self.ledger.tracking, &added)?
        else {
            return not_flat;
        };
        (parameters.phase, parameters.inner_marks) = (PHASE_INNER, inner_marks);
        let outer_of = |iteration| {
            parents[parents.partition_point(|it| it.first_iteration <= iteration) - 1].outer
        };
        if let Some(failure) = self.run_phase(parameters, count as u32, |iteration| {
            (outer_of(iteration), iteration + 1)
        })? {
            return Ok(Some(failure));
        }
        for pages in made {
            self.machine
                .heap
                .update_flags(pages, LAUNCH_FLAGS, PAGE_FRESH);
        }
        if !self.append_to_parked_arrays()? {
            return not_flat;
        }

        for (index, (it, parent)) in parked.iter().zip(&mut parents).enumerate() {
            let frame = &mut self.saved_stack(it, slots)[frame_offset as usize..];
            frame[code.watch()] = Value::int(WATCH_IDLE as i32);
            stepped[0].advance(frame, it.trips);
            (parent.frame, parent.first_iteration) = (it.stack, index as u32);
        }
        let attempt = self.attempt;
        let parameters = Parameters {
            phase: PHASE_RESUME,
            copied_slots: slots,
            start_base: nest.base,
            start_pc: code.test_pc,
            ..self.parameters(&attempt.code, &attempt.stepped, &parents, true)?
        };
        self.run_phase(parameters, parents.len() as u32, |index| {
            (parents[index as usize].outer, u32::MAX)
        })
    }

    fn saved_stack(&mut self, parked: &Parked, slots: u32) -> &mut [Value] {
        bytemuck::cast_slice_mut(self.machine.heap.change(parked.stack..parked.stack + slots))
    }

    /// The rest of an outer iteration may read an array of its own that its inner loop has filled.
    fn append_to_parked_arrays(&mut self) -> Result<bool> {
        let heap = &mut self.machine.heap;
        let is_for_parked_array = |record: &mut Record| {
            matches!(record.operation, FOLD_PUSH | FOLD_PUSH_AT)
                && heap.pages[record.target >> PAGE_SHIFT] & PAGE_FRESH != 0
        };
        let mut records: Vec<Record> = self.records.extract_if(.., is_for_parked_array).collect();
        let is_fresh = |array: u32| heap.pages[array >> PAGE_SHIFT] & PAGE_FRESH != 0;
        let slots = self.slots.extract_if(.., |it| is_fresh(it.array)).collect();
        let Some(appends) = replay::Appends::gather(heap, &mut records, slots) else {
            return Ok(false);
        };
        let workspace = &mut self.ledger.workspace;
        appends.apply(self.machine, |heap, length| {
            workspace.allocate(heap, 1 + length)
        })?;
        Ok(true)
    }
}
