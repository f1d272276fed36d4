//! Entering and leaving a function, and calls of other functions and of the host's helpers.

use super::*;
use crate::context::UNWOUND;
use crate::ops::Callee;
use lateral_vm_shader::value::Value as Word;

/// An estimate of a WebAssembly frame: a part that all have, and the spills that grow with its code.
const FRAME_BYTES: usize = 128;
const FRAME_BYTES_AN_OPERATION: usize = 2;

impl Emitter<'_> {
    pub fn field(&mut self, offset: usize) -> Value {
        (self.cursor.ins()).load(I64, MUTABLE, self.context, offset as i32)
    }

    pub fn row_offset(row: u32) -> i32 {
        offset_of!(Context, rows) as i32 + 4 * row as i32
    }

    pub fn row(&mut self, row: u32) -> Value {
        (self.cursor.ins()).uload32(MUTABLE, self.context, Self::row_offset(row))
    }

    /// A value of any type as the 64 bits that a helper takes.
    pub fn widened(&mut self, value: Value) -> Value {
        match self.cursor.func.dfg.value_type(value) {
            I64 => value,
            F64 => self.ins().bitcast(I64, MemFlagsData::new(), value),
            _ => self.ins().uextend(I64, value),
        }
    }

    fn call_address(&mut self, address: Value, operands: &[Value]) -> Value {
        let mut all = vec![self.context];
        all.extend(operands.iter().map(|&it| self.widened(it)));
        // Windows passes a fifth argument on the stack, where a helper is free to overwrite it.
        if cfg!(windows) && self.target != Target::Wasm {
            all.resize(1 + target::MAX_OPERANDS, self.context);
        }
        let signature = self.signatures.plain[all.len() - 1];
        let call = self.ins().call_indirect(signature, address, &all);
        self.cursor.func.dfg.first_result(call)
    }

    fn helper_address(&mut self, helper: Helper) -> Value {
        self.field(offset_of!(Context, helpers) + 8 * helper as usize)
    }

    pub fn call_helper(&mut self, helper: Helper, operands: &[Value]) -> Value {
        let address = self.helper_address(helper);
        let mut operands = operands.to_vec();
        if self.target == Target::Wasm {
            operands.resize(target::MAX_OPERANDS, self.i64(0));
        }
        self.call_address(address, &operands)
    }

    /// A slower call that keeps every register, on a processor.
    pub fn call_rarely(&mut self, helper: Helper, operands: &[Value]) -> Value {
        if self.target == Target::Wasm {
            return self.call_helper(helper, operands);
        }
        let mut all = vec![self.context, self.i64(helper as u64)];
        all.extend(operands.iter().map(|&it| self.widened(it)));
        let trampoline = self.field(offset_of!(Context, trampoline));
        let signature = self.signatures.preserving[operands.len()];
        self.ins().call_indirect(signature, trampoline, &all);
        self.field(offset_of!(Context, result))
    }

    pub fn slot_address(&mut self, slot: u32) -> Value {
        (self.cursor.ins()).iadd_imm_s(self.frame, i64::from(slot) * 8)
    }

    pub fn outgoing(&mut self) -> Value {
        self.slot_address(self.plan.outgoing)
    }

    /// Runs `body` with each address of a word from `start` up to `end`.
    pub fn for_each_word(&mut self, start: Value, end: Value, body: impl FnOnce(&mut Self, Value)) {
        let ((turn, address), done) = (self.meeting(I64), self.new_block(false));
        self.arrive(turn, &[start]);
        let has_more = self.ins().icmp(IntCC::UnsignedLessThan, address, end);
        self.divert(has_more, false, done, &[], false);
        body(self, address);
        let next = self.ins().iadd_imm_s(address, 8);
        self.jump(turn, &[next]);
        self.switch_to(done);
    }

    pub fn prologue(&mut self) {
        let (entry, lacking) = (self.cursor.current_block(), self.new_block(true));
        self.switch_to(lacking);
        let (code, slots) = (self.i64(self.digest), self.i64(self.plan.extent.into()));
        let result = self.call_helper(Helper::Reserve, &[self.frame, self.count, code, slots]);
        self.ins().return_(&[result]);
        entry.inspect(|&entry| self.switch_to(entry));

        let end = self.slot_address(self.plan.extent - FRAME_SLACK);
        let is_short = self.is_beyond_stack(end);
        self.divert(is_short, true, lacking, &[], false);
        if self.plan.makes_calls {
            self.check_depth(lacking);
        }
        if self.graph.parameters > 0 {
            let (filled, parameters) = (
                self.new_block(false),
                self.i64(self.graph.parameters.into()),
            );
            let has_all =
                (self.cursor.ins()).icmp(IntCC::UnsignedGreaterThanOrEqual, self.count, parameters);
            self.divert(has_all, true, filled, &[], true);
            self.is_cold = true;
            let first = self.slot_address(FRAME_ARGUMENTS);
            let [start, end] = [self.count, parameters].map(|it| self.word_address(first, it));
            self.for_each_word(start, end, |this, address| {
                let undefined = this.i64(Word::UNDEFINED.0);
                this.ins().store(MUTABLE, undefined, address, 0);
            });
            self.is_cold = false;
            self.arrive(filled, &[]);
        }
    }

    fn check_depth(&mut self, lacking: Block) {
        if self.target != Target::Wasm {
            let limit = self.field(offset_of!(Context, native_limit));
            let pointer = self.ins().get_stack_pointer(I64);
            let is_deep = self.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
            return self.divert(is_deep, true, lacking, &[], false);
        }
        let budget = self.field(offset_of!(Context, stack_budget));
        let is_deep = self.ins().icmp_imm_s(IntCC::SignedLessThan, budget, 0);
        self.divert(is_deep, true, lacking, &[], false);
        let bytes = FRAME_BYTES + FRAME_BYTES_AN_OPERATION * self.plan.size;
        let left = self.ins().iadd_imm_s(budget, -(bytes as i64));
        self.set_budget(left);
        self.budget = Some(budget);
    }

    fn set_budget(&mut self, budget: Value) {
        let offset = offset_of!(Context, stack_budget) as i32;
        (self.cursor.ins()).store(MUTABLE, budget, self.context, offset);
    }

    /// Returns from a frame that has passed its prologue.
    pub fn give_back(&mut self, result: Value) {
        if let Some(budget) = self.budget {
            self.set_budget(budget);
        }
        self.ins().return_(&[result]);
    }

    /// An exit names itself, stores what its checkpoint has in registers, and calls the host.
    pub fn exit_blocks(&mut self) {
        self.is_cold = true;
        let (last, number) = self.meeting(I64);
        let mut shared = vec![None; self.graph.checkpoints.len()];
        for (exit, block) in std::mem::take(&mut self.exits) {
            let checkpoint = self.graph.exits[exit.0 as usize].0.0 as usize;
            let spills = &self.plan.spills[checkpoint];
            if shared[checkpoint].is_none() && !spills.is_empty() {
                let (spilling, number) = self.meeting(I64);
                self.switch_to(spilling);
                let start = self.field(offset_of!(Context, spills));
                for (offset, &value) in (0..).step_by(8).zip(spills) {
                    let value = self.value(value);
                    self.ins().store(MUTABLE, value, start, offset);
                }
                self.jump(last, &[number]);
                shared[checkpoint] = Some(spilling);
            }
            self.switch_to(block);
            let number = self.i64(exit.0.into());
            self.jump(shared[checkpoint].unwrap_or(last), &[number]);
        }
        self.switch_to(last);
        let code = self.i64(self.digest);
        let result = self.call_helper(Helper::Leave, &[self.frame, code, number]);
        self.give_back(result);
    }

    /// Copies words of the heap to the stack, up to the address `end`.
    fn copy_to_stack(&mut self, source: Value, start: Value, end: Value) {
        let distance = self.ins().isub(source, start);
        self.for_each_word(start, end, |this, address| {
            let source = this.ins().iadd(address, distance);
            let value = this.ins().load(I64, MUTABLE, source, 0);
            this.ins().store(MUTABLE, value, address, 0);
        });
    }

    /// Whether the slots up to an address, and the slack above them, are not known to be valid.
    fn is_beyond_stack(&mut self, end: Value) -> Value {
        let (stack, high_water) = (
            self.field(offset_of!(Context, stack)),
            self.row(ROW_HIGH_WATER),
        );
        let limit = self.word_address(stack, high_water);
        let end = self.ins().iadd_imm_s(end, i64::from(FRAME_SLACK) * 8);
        self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit)
    }

    fn code_at(&mut self, place: Value) -> (Value, Value) {
        let entries = self.field(offset_of!(Context, entries));
        let entry = self.word_address(entries, place);
        let distance = self.acquire(I64, entry);
        let interpreter = self.helper_address(Helper::Interpret);
        (self.ins().iadd(interpreter, distance), distance)
    }

    /// Gives what to call for a suspended frame. If it has code, the frame is copied to the stack.
    fn unpack_frame(&mut self) -> Value {
        let ((done, result), frame) = (self.meeting(I64), self.outgoing());
        let [block, sent] = [FRAME_CALLEE, FRAME_THIS]
            .map(|it| self.ins().load(I64, MUTABLE, frame, it as i32 * 8));
        let (saved, helper) = (
            self.cell_address(block),
            self.helper_address(Helper::Resume),
        );
        let [slots, pc] =
            [0, SUSPENDED_PC].map(|it| self.ins().uload32(MUTABLE, saved, it as i32 * 8));
        let next = self.ins().iadd_imm_s(pc, i64::from(INSTRUCTION_WORDS));
        let (code, has_code) = self.code_at(next);
        self.divert(has_code, false, done, &[helper], false);
        let end = self.word_address(frame, slots);
        let is_short = self.is_beyond_stack(end);
        self.divert(is_short, true, done, &[helper], false);
        let source = self
            .ins()
            .iadd_imm_s(saved, i64::from(SUSPENDED_PC + FRAME_CALLEE) * 8);
        let start = self.ins().iadd_imm_s(frame, i64::from(FRAME_CALLEE) * 8);
        self.copy_to_stack(source, start, end);
        let program = self.field(offset_of!(Context, program));
        let instruction = self.word_address(program, pc);
        let head = self.ins().uload32(MUTABLE, instruction, 0);
        let register = self.ins().ushr_imm_u(head, 10);
        let target = self.word_address(frame, register);
        self.ins().store(MUTABLE, sent, target, 0);
        self.arrive(done, &[code]);
        result
    }

    /// The interpreter makes room in the stack if that is needed, and minds a large block's pages.
    fn spread(&mut self, block: Value, count: Value, exit: Option<ExitId>) {
        let (start, words) = (
            self.slot_address(self.plan.outgoing + FRAME_ARGUMENTS),
            self.widened(count),
        );
        let end = self.word_address(start, words);
        let is_large = self.test(
            IntCC::UnsignedGreaterThanOrEqual,
            count,
            LARGE_CELL_WORDS - 1,
        );
        self.exit_if(is_large, true, exit);
        let (has_room, is_short) = (self.new_block(false), self.is_beyond_stack(end));
        self.divert(is_short, false, has_room, &[], true);
        let fits = self.call_rarely(Helper::Extend, &[end]);
        self.finish_or_exit(fits, has_room, &[], exit);
        let block = self.cell_address(block);
        let source = self.ins().iadd_imm_s(block, 8);
        self.copy_to_stack(source, start, end);
    }

    fn call(&mut self, callee: Callee, record: Value, count: Value) -> Value {
        let address = match callee {
            Callee::Suspended => self.unpack_frame(),
            Callee::Function => {
                let record = self.widened(record);
                self.code_at(record).0
            }
        };
        let frame = self.outgoing();
        self.call_address(address, &[frame, count])
    }

    fn tick(&mut self, exit: Option<ExitId>) {
        let (context, offset) = (self.context, offset_of!(Context, fuel) as i32);
        let fuel = self.ins().load(I32, MUTABLE, context, offset);
        let left = self.ins().iadd_imm_s(fuel, -1);
        self.ins().store(MUTABLE, left, context, offset);
        let (done, has_fuel) = (
            self.new_block(false),
            self.test(IntCC::SignedGreaterThan, left, 0),
        );
        self.divert(has_fuel, true, done, &[], true);
        // The exit tells the host where the code is, whether or not it is taken.
        let place = [self.digest, exit.map_or(0, |exit| exit.0.into())];
        let [code, number] = place.map(|it| self.i64(it));
        let goes_on = self.call_rarely(Helper::Tick, &[self.frame, code, number]);
        self.finish_or_exit(goes_on, done, &[], exit);
    }

    /// Ends a rare path by what its helper has said, and goes on at `done`.
    pub fn finish_or_exit(
        &mut self,
        outcome: Value,
        done: Block,
        values: &[Value],
        exit: Option<ExitId>,
    ) {
        let failed = self.exit_block(exit);
        self.ins()
            .brif(outcome, done, &arguments(values), failed, &[]);
        self.switch_to(done);
    }

    pub fn service(&mut self, node: &Node, inputs: &[Value]) -> Option<Value> {
        match node.op {
            Op::Call(callee) => {
                let result = self.call(callee, inputs[0], inputs[1]);
                let is_unwound = self.ins().icmp_imm_s(IntCC::Equal, result, UNWOUND as i64);
                self.exit_if(is_unwound, true, node.exit);
                return Some(result);
            }
            Op::Link(bits, base) => {
                let distance = u64::from(self.plan.outgoing - base) << LINK_WINDOW_SHIFT;
                let (count, fixed) = (self.widened(inputs[0]), self.i64(bits | distance));
                let count = self.ins().ishl_imm_u(count, i64::from(LINK_COUNT_SHIFT));
                return Some(self.ins().bor(count, fixed));
            }
            Op::FrameBase => {
                let stack = self.field(offset_of!(Context, stack));
                let bytes = self.cursor.ins().isub(self.frame, stack);
                let slots = self.ins().ushr_imm_u(bytes, 3);
                return Some(self.ins().ireduce(I32, slots));
            }
            Op::ShapeFind => return Some(self.find_in_shape(inputs[0], inputs[1])),
            Op::ShapeNext => {
                let next = self.call_helper(Helper::ShapeNext, inputs);
                return Some(self.ins().ireduce(I32, next));
            }
            Op::CopyUnits => {
                let [target, source] =
                    [0, 2].map(|it| self.unit_address(inputs[it], inputs[it + 1]));
                self.call_helper(Helper::CopyUnits, &[target, source, inputs[4]]);
            }
            Op::Spread => self.spread(inputs[0], inputs[1], node.exit),
            Op::FindProperty => return Some(self.call_helper(Helper::FindProperty, inputs)),
            Op::CopyWords => {
                let [target, source] = [0, 2].map(|it| {
                    let cell = self.ins().ireduce(I32, inputs[it]);
                    self.ins().iadd(cell, inputs[it + 1])
                });
                let has_copied =
                    self.call_helper(Helper::CopyWords, &[inputs[0], target, source, inputs[4]]);
                self.exit_if(has_copied, false, node.exit);
            }
            Op::Step(pc, slots) => {
                let operands = [self.outgoing(), self.i64(pc.into()), self.i64(slots.into())];
                let has_run = self.call_helper(Helper::Step, &operands);
                self.exit_if(has_run, false, node.exit);
            }
            Op::Pack(first) => {
                let (start, block) = (
                    self.slot_address(FRAME_ARGUMENTS + first),
                    self.cell_address(inputs[0]),
                );
                let all = self.slot_address(FRAME_ARGUMENTS);
                let (end, distance) = (
                    self.word_address(all, self.count),
                    self.ins().isub(block, start),
                );
                self.for_each_word(start, end, |this, address| {
                    let value = this.ins().load(I64, MUTABLE, address, 0);
                    let target = this.ins().iadd(address, distance);
                    this.ins().store(MUTABLE, value, target, 8);
                });
            }
            _ => self.tick(node.exit),
        }
        None
    }
}
