//! Decides which calls are inlined, and walks their frames.

use super::calls::Invocation;
use super::*;
use crate::graph::End;

const MAX_DEPTH: usize = 10;
/// A function that has run no more instructions than this costs little more than its call.
const TINY: usize = 14;
/// A call costs little beside a loop, so each counts as this many more instructions.
const LOOP_SIZE: usize = 25;
/// By how often a call runs: the most instructions of its callee, and of all that are inlined.
const ALLOWANCES: [(f32, usize, usize); 3] = [(3.0, 120, 600), (0.3, 60, 300), (0.02, TINY, 1000)];

impl Builder<'_> {
    fn inlined_size(&mut self, record: u32) -> Option<usize> {
        let machine = self.machine;
        *self.lessons.sizes.entry(record).or_insert_with(|| {
            let code = machine.code(record);
            // These need a frame of their own in the stack.
            let needs_frame = |it: &Instruction| {
                matches!(
                    it.op,
                    Bytecode::Suspend | Bytecode::Unwind | Bytecode::FrameBase
                )
            };
            let counts = |&at: &u32| {
                code.instruction(at).op != Bytecode::Move
                    && Seen::at(machine, code.pc(at)).has_run()
            };
            let is_suited = code.len() < 2000 && !code.function.code.iter().any(needs_frame);
            let loops = code.loops.keys().filter(|at| counts(at)).count();
            is_suited.then(|| (0..code.len()).filter(counts).count() + loops * LOOP_SIZE)
        })
    }

    pub fn inlines(&mut self, call: &Invocation, record: u32) -> bool {
        let recurses = self.frames.iter().any(|frame| frame.code.record == record);
        let size = self.inlined_size(record).filter(|&size| size > 0);
        let Some(size) = size.filter(|_| !recurses && call.list.is_none()) else {
            return false;
        };
        // A closure or a list that is made for the call need not be made at all.
        let is_virtual = |&it: &Val| self.graph[self.resolved(it)].op == Op::Virtual;
        let saves_cells = call
            .arguments
            .iter()
            .chain([&call.callee, &call.receiver])
            .any(is_virtual);
        let frequency = call.frequency * if saves_cells { 4.0 } else { 1.0 };
        let allows = |&(least, each, all): &(f32, usize, usize)| {
            frequency >= least && size <= each && self.inlined + size <= all
        };
        self.frames.len() < MAX_DEPTH && ALLOWANCES.iter().any(allows)
    }

    pub fn inline(&mut self, call: Invocation, record: u32) -> Flow {
        self.inlined += self.inlined_size(record).unwrap_or(0);
        self.graph.inlined.push(record);
        let code = self.machine.code(record);
        let (count, parameters) = (call.arguments.len() as u32, code.function.parameter_count);
        let next_chain = self.lessons.chains.len() as u32 + 1;
        let chain = *(self.lessons.chains.entry((self.site(), record))).or_insert(next_chain);
        let caller = self.frame();
        let frame = Frame {
            base: caller.base + caller.slots,
            slots: code.frame_size().max(FRAME_ARGUMENTS + count),
            first_register: self.state.registers.len(),
            call: Some((count, call.mode)),
            chain,
            frequency: call.frequency,
            writes: caller.writes & call.writes,
            receiver_code: if call.new_target.is_some() {
                0
            } else {
                call.detail
            },
            ..Frame::new(self.machine, code, parameters.into())
        };
        let link = self.link_bits(call.mode)
            | u64::from(caller.slots) << LINK_WINDOW_SHIFT
            | u64::from(count) << LINK_COUNT_SHIFT;
        let undefined = self.word(Value::UNDEFINED);
        let new_target = call.new_target.unwrap_or(DEAD);
        let mut registers = vec![
            self.word(Value(link)),
            call.callee,
            call.receiver,
            new_target,
        ];
        registers.extend(&call.arguments);
        let filled = (FRAME_ARGUMENTS + count.max(parameters.into())) as usize;
        registers.resize(filled, undefined);
        registers.resize(frame.slots as usize, DEAD);

        // The callee's first guards can share the caller's checkpoint, which is smaller.
        self.checkpoint();
        let caller = self.frames.last()?;
        for (register, value) in (0..).zip(&mut self.state.registers[caller.first_register..]) {
            if !caller.needs_after_call(register) {
                *value = DEAD;
            }
        }
        let registers: Vec<Val> = registers.iter().map(|&it| self.resolved(it)).collect();
        self.state.registers.extend(registers);
        self.graph.frame_slots = self.graph.frame_slots.max(frame.base + frame.slots);
        self.frames.push(frame);
        self.goto_ahead(parameters.into());
        self.walk_frame();
        for (edge, result) in self.frames.pop()?.returns {
            self.follow(Some(edge), |this| this.returned(call.mode, result));
        }
        None
    }

    pub fn return_value(&mut self, result: Val) -> Flow {
        let Some((_, mode)) = self.frame().call else {
            let result = self.boxed(result);
            self.graph[self.block].end = End::Return(result);
            return None;
        };
        if mode != RETURN_CONSTRUCTED {
            return self.leave_frame(result);
        }
        let result = self.tokenless(result)?;
        let is_object = self.has_tag(result, Tags::OBJECT);
        let [object, other] = self.fork(is_object, true, true);
        self.follow(object, |this| this.leave_frame(result));
        self.enter(other)?;
        let instance = self.register(FRAME_THIS);
        self.leave_frame(instance)
    }

    fn leave_frame(&mut self, result: Val) -> Flow {
        let (result, depth) = (self.resolved(result), self.frames.len() - 1);
        self.state.registers.truncate(self.frame().first_register);
        self.state.published = self.state.published.min(depth);
        let checkpoints = &self.graph.checkpoints;
        let is_deeper =
            |it: &mut (CheckpointId, _)| checkpoints[it.0.0 as usize].frames.len() > depth;
        self.state.checkpoint.take_if(is_deeper);
        let edge = self.leave();
        self.frame_mut().returns.push((edge, result));
        None
    }

    pub fn new_target(&mut self) -> Flow {
        let is_constructed = match self.frame().call {
            Some((_, mode)) => self.boolean(mode == RETURN_CONSTRUCTED),
            None => {
                let link = self.register(FRAME_LINK);
                let link = self.low(link);
                self.has_bits(
                    link,
                    7 << LINK_MODE_SHIFT,
                    RETURN_CONSTRUCTED << LINK_MODE_SHIFT,
                )
            }
        };
        let [constructed, called] = self.fork(is_constructed, true, true);
        self.follow(called, |this| this.give_literal(Value::UNDEFINED));
        self.enter(constructed)?;
        let target = self.register(FRAME_NEW_TARGET);
        self.give(target)
    }

    pub fn pack_arguments(&mut self) -> Flow {
        let (count, first) = (self.argument_count(), self.linked_constant().payload());
        let mut known = self.constant_int(count).map(|it| it as u32);
        if let (None, [only], 0) = (known, &self.seen().cases(self.machine)[..], self.strikes())
            && only.subject <= MAX_PACKED_ARGUMENTS.into()
        {
            let is_as_seen = self.equals_int(count, only.subject as u32);
            self.guard(is_as_seen)?;
            known = Some(only.subject as u32);
        }
        if let Some(count) = known {
            let values: Vec<Val> = (first..count)
                .map(|it| self.register(FRAME_ARGUMENTS + it))
                .collect();
            let array = self.new_array(&values);
            return self.give(array);
        }
        let skipped = self.int(first as i32);
        let passed = self.compute(Op::Max, &[count, skipped], Type::NATURAL);
        let length = self.compute(Op::Subtract, &[passed, skipped], Type::NATURAL);
        let block = self.allocate(KIND_BLOCK, length);
        self.effect(Op::Pack(first), &[block], Type::NOTHING);
        let array = self.array_over(block, length);
        self.give(array)
    }
}
