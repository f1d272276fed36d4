//! Calls and returns. A call is inlined unless it recurses. Then it pushes a frame as the
//! interpreter would, with the segment to return to in the slot below.

use super::memory::{Class, Place};
use super::segments::Known;
use super::state::{Slot, Spot};
use super::{ALWAYS, Builder, Entry, Outlined};
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::{BlockId, End, Val};
use crate::specialise::profile::{Case, ContextId};
use crate::specialise::types::{Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};

const MAX_INLINED_FRAMES: usize = 48;

#[derive(Clone)]
pub struct Call {
    pub callee: Val,
    pub receiver: Val,
    pub new_target: Option<Val>,
    pub arguments: Vec<Val>,
    /// The caller's register at which the callee's frame starts.
    pub window: u32,
    /// A `RETURN_*`.
    pub mode: u32,
}

impl Builder<'_> {
    /// The context in which the instruction has called this built-in, if it has.
    pub(super) fn context_of(&self, binding: Runtime) -> Option<ContextId> {
        let callees = &self.seen().callees;
        if callees.is_empty() {
            return None;
        }
        let closure = self.machine.heap(BUILTIN_CELLS + binding as u32) as u32;
        let code_word = self.machine.heap(closure + FUNCTION_CODE);
        callees
            .iter()
            .find(|(word, _)| *word == code_word)
            .map(|&(_, context)| context)
    }

    pub(super) fn slow_context(&self) -> Option<ContextId> {
        let op = self.instruction().op;
        let only_throws = |it: &Runtime| {
            matches!(
                it,
                Runtime::ThrowUninitialized
                    | Runtime::ThrowNotCallable
                    | Runtime::ThrowNotConstructor
            )
        };
        self.context_of(op.info().slow.filter(|it| !only_throws(it))?)
    }

    pub(super) fn builtin(&mut self, binding: Runtime) -> Val {
        self.settled(BUILTIN_CELLS + binding as u32, Type::Pointer(TAG_OBJECT))
    }

    pub(super) fn call_slow_path(&mut self) -> Option<()> {
        let (instruction, context) = (self.instruction(), self.slow_context()?);
        let info = instruction.op.info();
        if self.state.checkpoint.is_none() {
            self.take_checkpoint(self.frame().at);
        }
        let third = match (info.a, info.extra) {
            (FieldA::Source, _) => self.source(),
            (_, Extra::Count) => self.bits(instruction.extra),
            (_, Extra::Guard) if instruction.extra != 0 => self.register(instruction.extra),
            _ => self.undefined(),
        };
        let arguments = vec![
            self.operand(0),
            self.operand(1),
            third,
            self.boolean(instruction.flag),
        ];
        self.refuse_token(arguments[0])?;
        self.refuse_token(arguments[1])?;
        let call = Call {
            callee: self.builtin(info.slow?),
            receiver: self.undefined(),
            new_target: None,
            arguments,
            window: self.frame().code.frame_size(),
            mode: match info.a {
                FieldA::Result => RETURN_VALUE,
                FieldA::Offset => RETURN_BRANCH,
                FieldA::Unused | FieldA::Source => RETURN_NOTHING,
            },
        };
        self.enter(call, context, ALWAYS)
    }

    pub(super) fn call(&mut self, op: Op) -> Option<()> {
        let constructs = matches!(op, Op::Construct | Op::ConstructList);
        let (callee, second) = (self.operand(0), self.operand(1));
        let mut call = Call {
            callee,
            receiver: second,
            new_target: constructs.then_some(second),
            arguments: Vec::new(),
            window: self.frame().code.frame_size(),
            mode: if constructs {
                RETURN_CONSTRUCTED
            } else {
                RETURN_VALUE
            },
        };
        if op.info().extra == Extra::Window {
            (call.arguments, call.window) = (
                self.listed(FRAME_ARGUMENTS),
                self.instruction().extra & 0xFFFF,
            );
            return self.call_seen(call);
        }
        let list = self.register(self.instruction().extra);
        let list = self.refine(list, Tags::OBJECT)?;
        // The list was made for this call, so no other lane can be using it.
        let length = self.own_word(list, ARRAY_LENGTH, Class::LENGTH);
        let length = self.low_half(length);
        let counts = self.seen().cases.iter().filter_map(|case| match case {
            Case::Count(count) => Some(*count),
            _ => None,
        });
        self.dispatch_on(
            &counts.collect::<Vec<_>>(),
            |builder, &count| {
                let count = builder.bits(count);
                Some(builder.is_equal(length, count))
            },
            |builder, &count, _| {
                let block = builder.own_word(list, ARRAY_ELEMENTS, Class::ELEMENTS);
                let block = builder.unboxed(block, Type::Pointer(TAG_BLOCK), ALWAYS);
                let arguments = (1..=count)
                    .map(|index| builder.own_word(block, index, Class::ELEMENT))
                    .collect();
                builder.call_seen(Call {
                    arguments,
                    ..call.clone()
                })
            },
        )
    }

    /// Calls whichever of the functions that have been seen here the callee is.
    pub(super) fn call_seen(&mut self, mut call: Call) -> Option<()> {
        let (wanted, barred) = match call.new_target {
            Some(_) => (OBJECT_CONSTRUCTOR, 0),
            None => (OBJECT_CALLABLE, CODE_NEEDS_NEW),
        };
        let mut callees = self.seen().callees.clone();
        callees.retain(|&(code_word, _)| Value(code_word).tag() & barred == 0);
        if callees.is_empty() {
            return self.leave(ExitKind::Guess);
        }
        call.callee = self.refine(call.callee, Tags::OBJECT)?;
        let header = self.fixed_word(call.callee, 0, ALWAYS);
        let is_function = self.matches(header, word(wanted, 0), word(wanted, 0));
        let proof = self.guard(is_function)?;
        let code = self.fixed_word(call.callee, FUNCTION_CODE, proof);
        self.dispatch_on(
            &callees,
            |builder, &(code_word, _)| Some(builder.matches(code, u64::MAX, code_word)),
            |builder, &(code_word, context), proof| {
                let mut call = call.clone();
                if let Some(new_target) = call.new_target {
                    call.receiver = builder.make_this(Value(code_word).tag(), new_target)?;
                }
                builder.enter(call, context, proof)
            },
        )
    }

    fn make_this(&mut self, code_bits: u32, new_target: Val) -> Option<Val> {
        if code_bits & CODE_MAKES_THIS == 0 {
            return Some(self.literal(if code_bits & CODE_NEEDS_NEW == 0 {
                Value::UNDEFINED
            } else {
                Value::HOLE
            }));
        }
        let cell = self.refine(new_target, Tags::OBJECT)?;
        // The flag can change, along with the shape.
        let header = Place::word(self, cell, 0, Class::HEADER);
        let header = self.load(header.beyond())?;
        let flag = word(OBJECT_PROTOTYPE_IN_SLOT, 0);
        let has_slot = self.matches(header, flag, flag);
        let proof = self.guard(has_slot)?;
        let place = Place::word(
            self,
            cell,
            FUNCTION_PROTOTYPE,
            Class::property(FUNCTION_PROTOTYPE),
        );
        let prototype = self.load(place.beyond().after(proof))?;
        let prototype = self.refine(prototype, Tags::OBJECT)?;
        let words = (OBJECT_FIELDS + self.seen().instance_slots).min(MAX_OBJECT_WORDS);
        Some(self.new_object(CLASS_OBJECT, ROOT_SHAPES, prototype, words, &[]))
    }

    fn link(&mut self, call: &Call, distance: u32, flags: u64) -> Val {
        let link = u64::from(self.pc() | call.mode << LINK_MODE_SHIFT)
            | u64::from(distance) << LINK_WINDOW_SHIFT
            | (call.arguments.len() as u64) << LINK_COUNT_SHIFT;
        self.word(link | flags)
    }

    /// The start of the callee's frame.
    fn new_frame(&mut self, call: &Call, link: Val) -> Vec<Option<Slot>> {
        let start = [
            Some(link),
            Some(call.callee),
            Some(call.receiver),
            call.new_target,
        ];
        let values = start
            .into_iter()
            .chain(call.arguments.iter().copied().map(Some));
        values
            .map(|value| Slot::new(self.resolve(value?)))
            .collect()
    }

    pub(super) fn enter(&mut self, call: Call, context: ContextId, proof: Val) -> Option<()> {
        let (code, at) = (self.frame().code, self.frame().at);
        let offset = self.frame().offset + call.window;
        let size = self.state.slots.len();
        self.keep_registers(at, |register| code.is_live_across(at, register));
        self.state.slots.resize(offset as usize, None);
        if self.profile.contexts[context as usize].is_recursive {
            return self.call_outlined(call, context, size);
        }
        if self.frames.len() == MAX_INLINED_FRAMES {
            return self.refuse("its calls nest too deeply to compile");
        }
        let link = self.link(&call, call.window, 0);
        let frame = self.new_frame(&call, link);
        self.state.slots.extend(frame);
        let count = call.arguments.len() as u32;
        self.push_frame(
            context,
            Entry::Inlined(count),
            call.new_target.is_some(),
            offset,
        );
        self.frame_mut().proof = proof;
        let callee = self.frame().code;
        let end = offset + callee.frame_size().max(FRAME_ARGUMENTS + count);
        self.graph.extent = self.graph.extent.max(end);
        self.state.slots.resize(end as usize, None);
        if self.refusal.is_none() {
            self.go_to(count.min(callee.function.parameter_count.into()));
            self.walk(0, callee.len() - 1, false);
        }
        for mut state in self.frames.pop()?.returns {
            let result = state.slots.pop().flatten()?.value;
            state.slots.resize(size, None);
            self.state = state;
            self.finish_call(call.mode, result);
        }
        None
    }

    fn finish_call(&mut self, mode: u32, result: Val) -> Option<()> {
        match mode {
            RETURN_NOTHING => {}
            RETURN_BRANCH => {
                let low = self.low_half(result);
                let zero = self.bits(0);
                let is_false = self.is_equal(low, zero);
                let jumps = if self.instruction().flag {
                    is_false
                } else {
                    self.not(is_false)
                };
                let target = self.frame().code.jump_target(self.frame().at)?;
                self.fork(jumps, target)?;
            }
            _ => self.give(result)?,
        }
        self.go_on();
        None
    }

    pub(super) fn return_from(&mut self) -> Option<()> {
        if self.frame().entry == Entry::Root {
            self.take_checkpoint(self.frame().at);
            return self.leave(ExitKind::Routine);
        }
        let mut result = self.operand(0);
        if self.frame().is_construction {
            self.refuse_token(result)?;
            let mut is_object = self.has_tags(result, Tags::OBJECT);
            let replaces = self
                .outcome(is_object)
                .map_or(self.seen().operands[0].meets(Tags::OBJECT), |(holds, _)| {
                    holds
                });
            if !replaces {
                (is_object, result) = (self.not(is_object), self.register(FRAME_THIS));
            }
            self.guard(is_object)?;
        }
        if self.frame().entry == Entry::Outlined {
            let result = self.boxed(result);
            let segment = self.effect("return_to_caller($0)", Type::INT, &[result]);
            self.graph[self.state.block].end = End::Dispatch(segment);
            return None;
        }
        self.state.slots.truncate(self.frame().offset as usize);
        self.state.slots.push(Slot::new(result));
        let state = std::mem::take(&mut self.state);
        self.frame_mut().returns.push(state);
        None
    }

    /// The caller's slots end at the window. It had `size` of them.
    fn call_outlined(&mut self, call: Call, context: ContextId, size: usize) -> Option<()> {
        let code = self.profile.code(context);
        if code.packs_at.is_some() {
            return self.unsupported("a recursive function takes any number of arguments");
        }
        self.has_appended = true;
        let kept = self.state.slots.len();
        let distance = self.bits(kept as u32 + 1);
        let link = self.link(&call, call.window + 1, 1 << LINK_COMPILED_SHIFT);
        let mut frame = self.new_frame(&call, link);
        let undefined = Slot::new(self.undefined());
        frame.resize(
            (FRAME_ARGUMENTS + u32::from(code.function.parameter_count)) as usize,
            undefined,
        );
        self.state.slots.push(None);
        self.state.slots.extend(frame);
        self.allocate_all();
        for index in kept..self.state.slots.len() {
            if let Some(token) = self
                .state
                .get(Spot::Slot(index))
                .filter(|&it| self.fold_of(it).is_some())
            {
                let unusable = self.boxed(token);
                self.state.set(Spot::Slot(index), unusable);
            }
        }
        self.attempt(
            ExitKind::Unsupported,
            "reserve_stack(base + $0 + FRAME_EXTENT)",
            &[distance],
        );

        let layout = self.layout();
        let root = self.outline((context, call.new_target.is_some()), &layout[kept + 1..]);
        let continuation = self.graph.add_segment();
        let number = self.segment_number(continuation);
        self.save_slots();
        self.statement("push_frame($0, $1)", &[distance, number]);
        self.dispatch_to(root);

        self.start_segment(continuation);
        self.statement("base -= $0", &[distance]);
        self.restore(&layout[..kept]);
        let result = self.read_slot(kept as u32, Type::ANY);
        self.state.slots.resize(size, None);
        self.finish_call(call.mode, result)
    }

    /// The root of the function's first segment, which is built later.
    fn outline(&mut self, function: Outlined, passed: &[Option<Known>]) -> BlockId {
        let old = self.assumptions.parameters.get(&function);
        let join = |(index, known): (usize, &Option<Known>)| {
            let before = old.and_then(|old| old[index]).or(*known);
            Some(before?.join((*known)?, Type::Number).widened(Type::Number))
        };
        let mut joined: Vec<_> = passed.iter().enumerate().map(join).collect();
        joined[FRAME_LINK as usize] = Some(Known::varying(Type::ANY));
        let built = self
            .outlined
            .iter()
            .find(|(it, _)| *it == function)
            .map(|&(_, root)| root);
        self.assumptions.have_changed |= built.is_some() && old != Some(&joined);
        self.assumptions.parameters.insert(function, joined);
        built.unwrap_or_else(|| {
            let root = self.graph.add_segment();
            self.outlined.push((function, root));
            root
        })
    }

    pub(super) fn build_outlined(&mut self, function: Outlined, root: BlockId) {
        self.start_segment(root);
        self.push_frame(function.0, Entry::Outlined, function.1, 0);
        let code = self.frame().code;
        let layout = self.assumptions.parameters[&function].clone();
        self.restore(&layout);
        self.state.slots.resize(code.frame_size() as usize, None);
        if self.refusal.is_none() {
            self.go_to(code.function.parameter_count.into());
            self.walk(0, code.len() - 1, false);
        }
        self.frames.pop();
    }

    pub(super) fn read_frame(&mut self, op: Op) -> Option<()> {
        let (entry, is_construction) = (self.frame().entry, self.frame().is_construction);
        let value = match (op, entry) {
            (Op::CoerceThis, _) if self.seen().operands[0].is_within(Tags::NULLISH) => {
                let receiver = self.operand(0);
                self.refine(receiver, Tags::NULLISH)?;
                self.builtin(Runtime::GlobalObject)
            }
            (Op::CoerceThis, _) => self.operand_with(0, Tags::OBJECT)?,
            (Op::ArgumentCount, Entry::Inlined(count)) => self.bits(count),
            (Op::ArgumentCount, _) => {
                let link = self.register(FRAME_LINK);
                self.compute("link_count($0)", Type::NATURAL, &[link])
            }
            (_, Entry::Root) => return self.unsupported("it reads `new.target`"),
            _ if is_construction => self.register(FRAME_NEW_TARGET),
            _ => self.undefined(),
        };
        self.give(value)
    }

    /// Stops as the interpreter would, and goes on in a new segment.
    pub(super) fn call_host(&mut self) -> Option<()> {
        if self.on_gpu() || self.profile.seen(self.site()).is_none() {
            return match self.on_gpu() {
                true => self.unsupported("it calls the host"),
                false => self.leave(ExitKind::Guess),
            };
        }
        self.forget_dead(self.frame().at);
        self.allocate_all();
        let result = (self.frame().offset + self.instruction().a as u32) as usize;
        let mut layout = self.layout();
        layout[result] = Some(Known::varying(Type::ANY));
        let continuation = self.graph.add_segment();
        let inputs = [
            self.bits(self.frame().offset),
            self.bits(self.pc()),
            self.segment_number(continuation),
        ];
        self.save_slots();
        let stop = self.effect("stop_for_host($0, $1, $2)", Type::INT, &inputs);
        self.graph[self.state.block].end = End::Dispatch(stop);
        self.start_segment(continuation);
        self.statement("base -= $0", &inputs[..1]);
        self.restore(&layout);
        self.go_on();
        None
    }
}
