//! Loops, in the form that a launch can split wherever that is possible.

use super::exits::{Exit, Route};
use super::liveness::Liveness;
use super::*;
use crate::Streams;
use crate::bindings::Shared;
use crate::tree::LoopHead;
use indexmap::IndexMap;
use lateral_vm_shader::runtime::Runtime;
use std::cell::Cell;
use std::cmp::Reverse;

/// The most registers that a nest of loops spends on copies of outer variables.
const MAX_INVARIANTS: usize = 12;

pub const SUSPENDS: &str = "its body has a yield or an await";

/// A splittable loop of the function being emitted. Its test's `extra` is its index.
pub struct OpenLoop {
    line: u32,
    counter: Register,
    /// The key of its random streams, which no launched iteration changes.
    stream_key: Option<Register>,
    /// The variable in each register outside it.
    owners: Vec<Option<BindingId>>,
}

/// Any other loop of that function.
pub struct OpenSerialLoop {
    line: u32,
    code: [Label; 2],
    reason: &'static str,
}

/// The test at the bottom of a splittable loop.
pub struct LoopTest {
    pub op: Op,
    pub operands: [Operand; 2],
    pub counter: Register,
    /// Whether the script wrote the operands the other way round.
    pub is_mirrored: bool,
    /// For a test such as `n--`, which the comparison alone would end too soon.
    pub goes_on_if_negative: bool,
}

impl LoopTest {
    pub fn new(op: Op, operands: [Operand; 2], counter: Register) -> Self {
        Self {
            op,
            operands,
            counter,
            is_mirrored: false,
            goes_on_if_negative: false,
        }
    }
}

impl Generator<'_> {
    /// Emits a loop that no launch can split, and keeps the reason for the report.
    pub(super) fn serial(
        &mut self,
        head: &LoopHead,
        reason: &'static str,
        emit: impl FnOnce(&mut Self),
    ) {
        let (start, end) = (self.code.label(), self.code.label());
        self.code.bind(start);
        emit(self);
        self.code.bind(end);
        if !self.program.is_builtins {
            self.serial_loops.push(OpenSerialLoop {
                line: head.place.line,
                code: [start, end],
                reason,
            });
        }
    }

    /// Adds the function's other loops to the unit, once its code is final.
    pub(super) fn record_serial_loops(&mut self) {
        for OpenSerialLoop { line, code, reason } in self.serial_loops.drain(..) {
            let [start, end] = code.map(|label| self.code.position(label) as u32);
            self.tables.serial_loops.push(SerialLoop {
                function: self.id.0 as u32,
                line,
                code: start..end,
                reason: reason.to_owned(),
            });
        }
    }

    /// The variables of a `for (let …)` that closures capture, and their words.
    fn captured_by_iteration(&self, head: &LoopHead) -> Vec<(BindingId, u32)> {
        let bindings = self.program.scopes[head.scope.0].bindings.iter();
        let words = bindings.filter_map(|&id| match self.program.binding(id).shared {
            Some(Shared::Word(word)) => Some((id, word)),
            _ => None,
        });
        words.collect()
    }

    pub(super) fn tested_loop(&mut self, node: &tree::Loop) {
        let (scope, captured) = (node.head.scope, self.captured_by_iteration(&node.head));
        // If only the header changes them, closures can be given copies.
        let is_detached = !node.header_has_closures
            && captured.iter().all(|&(id, _)| {
                let binding = self.program.binding(id);
                !binding.is_written_from_afar && !binding.is_written_during(node.body_period)
            });
        let outer_count = self.detached.len();
        if is_detached {
            self.detached.extend(captured.iter().map(|&(id, _)| id));
        } else {
            self.make_block(scope);
        }
        self.allocate_variables(scope);
        node.start.as_ref().inspect(|start| self.statement(start));
        if node.header_has_closures {
            self.renew_block(&node.head, &captured);
        }
        let iteration = |this: &mut Self| {
            this.ending_at(Route::Continue(node.head.id), |this| {
                this.scoped(|this| {
                    if is_detached {
                        this.copy_to_new_block(&node.head, &captured);
                    }
                    this.statement(&node.body);
                });
            });
            if !is_detached {
                this.renew_block(&node.head, &captured);
            }
            node.update.as_ref().inspect(|update| this.effect(update));
        };
        self.ending_at(Route::Break(node.head.id), |this| {
            match this.counted(node) {
                Ok(counted) => this.counted_loop(node, &counted, iteration),
                Err(reason) => this.serial(&node.head, reason, |this| {
                    let tests_first = node.tests_first && node.test.is_some();
                    this.repeat(tests_first, iteration, |this, body| match &node.test {
                        Some(test) => this.branch(test, true, body),
                        None => this.jump(body),
                    });
                }),
            }
        });
        self.detached.truncate(outer_count);
    }

    fn copy_to_new_block(&mut self, head: &LoopHead, captured: &[(BindingId, u32)]) {
        self.make_block(head.scope);
        for &(id, word) in captured {
            let places = self.tables.variables[id.0].zip(self.tables.blocks[head.scope.0]);
            let (register, block) = places.expect("a detached variable has both");
            self.emit(Op::SetScoped, register, held(block), int(word));
        }
    }

    /// Gives the next iteration its own copy of the loop's block.
    fn renew_block(&mut self, head: &LoopHead, captured: &[(BindingId, u32)]) {
        let Some(block) = self.tables.blocks[head.scope.0] else {
            return;
        };
        self.scoped(|this| {
            let (copy, spare) = (this.temporary(), this.temporary());
            this.new_block(head.scope, copy);
            for &(_, word) in captured {
                this.emit(Op::GetScoped, spare, held(block), int(word));
                this.emit(Op::SetScoped, spare, held(copy), int(word));
            }
            this.copy(block, held(copy));
        });
    }

    /// Emits a loop with its test at the bottom. `test` jumps back to the label that it is given.
    pub(super) fn repeat(
        &mut self,
        tests_first: bool,
        iteration: impl FnOnce(&mut Self),
        test: impl FnOnce(&mut Self, Label),
    ) {
        let (body, bottom) = (self.code.label(), self.code.label());
        if tests_first {
            self.jump(bottom);
        }
        self.code.bind(body);
        self.scoped(iteration);
        self.code.bind(bottom);
        self.scoped(|this| test(this, body));
    }

    /// `test` emits the code that computes the test's operands. The loop starts with it, unless
    /// `iteration` binds an `entry`.
    pub(super) fn splittable(
        &mut self,
        head: &LoopHead,
        entry: Option<Label>,
        iteration: impl FnOnce(&mut Self),
        test: impl FnOnce(&mut Self) -> LoopTest,
    ) {
        let watch = self.temporary();
        self.copy(watch, value(Value::int(-1)));
        let streams = (self.program.streams == Streams::ByLoop).then(|| self.open_streams());
        let first_line = Cell::new(0);
        let iteration = |this: &mut Self| {
            streams.inspect(|&streams| first_line.set(this.begin_turn(streams)));
            _ = this.within(Exit::Splittable(watch), iteration);
        };
        entry.inspect(|&entry| self.jump(entry));
        self.repeat(entry.is_none(), iteration, |this, body| {
            let (test, index) = (test(this), this.loops.len());
            streams.inspect(|&streams| this.end_turn(streams, &test, first_line.get()));
            let [b, c] = test.operands;
            let line = this.jump_if(test.op, b, c, !test.is_mirrored, body);
            line.instruction.extra = index as u32;
            line.watch = Some(watch);
            this.loops.push(OpenLoop {
                line: head.place.line,
                counter: test.counter,
                stream_key: streams.map(|it| it.key),
                owners: this.owners.clone(),
            });
            if test.goes_on_if_negative {
                this.jump_if(Op::JumpIfTruthy, held(test.counter), NONE, true, body);
            }
        });
        streams.inspect(|&streams| self.close_streams(streams));
    }

    /// Emits a loop after loading the outer variables that it reads most, if they never change.
    pub(super) fn with_invariants(&mut self, head: &LoopHead, emit: impl FnOnce(&mut Self)) {
        let mut weights = IndexMap::new();
        for &(reference, depth) in &head.outer_reads {
            let binding = self.program.binding(reference.binding);
            if binding.is_fixed() && binding.constant.is_none() && self.program.is_ready(reference)
            {
                let weight = &mut weights.entry(reference.binding).or_insert((reference, 0)).1;
                *weight += 1u64 << (2 * depth).min(32);
            }
        }
        weights.sort_by_key(|_, &(_, weight)| Reverse(weight));
        let outer_count = self.invariants.len();
        for &(reference, _) in weights.values().take(MAX_INVARIANTS) {
            let register = self.temporary();
            self.load_variable(reference, register);
            self.set_owner(register, Some(reference.binding));
            self.invariants.push((reference.binding, register));
        }
        self.at(head.place, emit);
        self.invariants.truncate(outer_count);
    }

    /// Adds the function's splittable loops to the unit, once its code is final.
    pub(super) fn record_loops(&mut self) {
        let liveness = Liveness::new(&self.code, self.frame_size);
        let mut found = Vec::new();
        for (test, line) in self.code.lines.iter().enumerate() {
            if let Some((watch, body)) = line.watch.zip(line.jump) {
                let body = self.code.position(body);
                found.push((body, test, watch, liveness.carried(body..=test)));
            }
        }
        for (body, test, watch, mut carried) in found {
            let extra = &mut self.code.lines[test].instruction.extra;
            let index = std::mem::replace(extra, self.tables.loops.len() as u32) as usize;
            let OpenLoop {
                line,
                counter,
                stream_key,
                ..
            } = self.loops[index];
            carried.retain(|&register| {
                register != counter && register != watch && Some(register) != stream_key
            });
            let carried = carried.into_iter().map(|register| {
                let owner = self.loops[index].owners.get(usize::from(register.0));
                let name = owner
                    .copied()
                    .flatten()
                    .map(|id| &self.program.binding(id).name);
                let name = name.map(|name| self.text_id(name));
                Carried { register, name }
            });
            let carried = carried.collect();
            let helpers = [Runtime::FoldSelect, Runtime::DrawStreamKey];
            let helpers = helpers.map(|it| Operand::Constant(Constant::Runtime(it)));
            let lines = &self.code.lines;
            let is_real_call =
                |at: usize| lines[at].is_call() && !helpers.contains(&lines[at - 1].instruction.b);
            let goes_back = |at| self.code.successors(at).any(|next| next <= at);
            self.tables.loops.push(Loop {
                function: self.id.0 as u32,
                line,
                body: body as u32,
                test: test as u32,
                watch,
                counter,
                carried,
                may_nest: (body..test).any(|at| is_real_call(at) || goes_back(at)),
            });
        }
    }
}
