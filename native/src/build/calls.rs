//! Calls, `new` and slow paths: finding the callee, and making a call that is not inlined.

use super::cells::object_header;
use super::elements::GROWTH;
use super::memory::{CLASS_BITS, CODE, HEADER, PROTOTYPE};
use super::*;
use crate::feedback::Case;
use crate::ops::Callee;
use lateral_vm_shader::opcodes::{Extra, FieldA};

/// A site that has called more functions than this tests for none of them.
const MAX_CALLEES: usize = 4;
/// The most values of a virtual list that become arguments one by one.
const MAX_SPREAD: i32 = 16;

#[derive(Clone)]
pub struct Invocation {
    pub callee: Val,
    pub receiver: Val,
    pub arguments: Vec<Val>,
    /// A dense array that stands in for the arguments.
    pub list: Option<Val>,
    pub new_target: Option<Val>,
    /// A `RETURN_*`.
    pub mode: u32,
    /// How often it runs for each time that the code is entered.
    pub frequency: f32,
    /// The alias classes that it can change.
    pub writes: u64,
    /// The `CASE_DETAILS` of its callee.
    pub detail: u64,
}

impl Invocation {
    pub fn new(callee: Val, receiver: Val, arguments: Vec<Val>) -> Self {
        Self {
            callee,
            receiver,
            arguments,
            list: None,
            new_target: None,
            mode: RETURN_VALUE,
            frequency: 0.0,
            writes: ALL_ALIASES,
            detail: 0,
        }
    }
}

impl Builder<'_> {
    /// A guess at how often the instruction in hand runs, for when nothing has counted it.
    fn likely_frequency(&self) -> f32 {
        let frame = self.frame();
        let is_in_loop = (frame.code.loops.range(..=frame.at)).any(|(_, &end)| frame.at <= end);
        match self.graph[self.block].is_cold {
            true => 0.0,
            false => frame.frequency * if is_in_loop { 4.0 } else { 1.0 },
        }
    }

    fn frequency_of(&self, count: u32) -> f32 {
        let frame = self.frame();
        let entries = self.machine.feedback(frame.code.record + FEEDBACK_CASES);
        frame.frequency * count as f32 / entries.max(1) as f32
    }

    /// The elements of a list that is still virtual.
    fn known_elements(&self, list: Val) -> Option<Vec<Val>> {
        let words = self.state.words(list)?;
        let length = self.constant_int(words[ARRAY_LENGTH as usize]);
        match length.filter(|&it| it <= MAX_SPREAD)? as usize {
            0 => Some(Vec::new()),
            length => {
                let elements = self.state.words(words[ARRAY_ELEMENTS as usize])?;
                Some(elements.get(1..=length)?.to_vec())
            }
        }
    }

    /// `Call`, `Construct` and their forms with a list.
    pub fn call(&mut self) -> Flow {
        let Instruction { op, extra, .. } = self.instruction();
        let mut call = Invocation::new(self.b(), self.c(), Vec::new());
        if op.info().extra == Extra::Window {
            call.arguments = self.listed(FRAME_ARGUMENTS);
        } else {
            let list = self.register(extra);
            match self.known_elements(list) {
                Some(elements) => call.arguments = elements,
                None => call.list = Some(list),
            }
        }
        if matches!(op, Bytecode::Construct | Bytecode::ConstructList) {
            (call.new_target, call.mode) = (Some(call.receiver), RETURN_CONSTRUCTED);
        }
        let mut cases = self.seen().cases(self.machine);
        // `call` and `apply` have met every function, but their own caller has met few.
        let calls_receiver = call.callee == self.register(FRAME_THIS);
        if calls_receiver && self.frame().receiver_code != 0 {
            let entries = self
                .machine
                .feedback(self.frame().code.record + FEEDBACK_CASES);
            cases = vec![Case {
                count: entries as u32,
                subject: self.frame().receiver_code,
                details: Default::default(),
            }];
        } else if self.seen().has(SEEN_MANY) {
            cases.clear();
        }
        self.call_any_of(call, &cases)
    }

    /// The cases are the likely callees.
    pub fn call_any_of(&mut self, mut call: Invocation, cases: &[Case]) -> Flow {
        let throws = self.seen().has(SEEN_SLOW_PATH) && call.mode != RETURN_NOTHING;
        let is_object = self.has_tag(call.callee, Tags::OBJECT);
        self.require(is_object, throws)?;
        let bits = self.read(CLASS_BITS, call.callee, Type::INT);
        let is_callable = self.has_bits(bits, OBJECT_CALLABLE, OBJECT_CALLABLE);
        self.require(is_callable, throws)?;
        call.callee = self.tie(call.callee, is_callable);
        let code = self.read(CODE, call.callee, Type::BITS);
        let mut callees: Vec<Case> = Vec::new();
        for case in cases {
            match callees.iter_mut().find(|it| it.subject == case.subject) {
                Some(known) => {
                    // A few early instances may have been smaller.
                    if case.count > known.count / 16 {
                        known.details[0] = 0;
                    }
                    known.count += case.count;
                }
                None => callees.push(*case),
            }
        }
        if let Some(code) = self.graph.constant(code) {
            let seen = callees.iter().find(|it| it.subject == code);
            call.detail = seen.map_or(0, |it| it.details[0]);
            // Other callers may have brought other callees, but here all calls go to this one.
            call.frequency = match cases.iter().map(|it| it.count).sum() {
                0 => self.likely_frequency(),
                count => self.frequency_of(count),
            };
            return self.invoke(call, Some(Value(code)));
        }
        let is_varied = callees.is_empty() || callees.len() > MAX_CALLEES || self.strikes() > 0;
        for case in callees.iter().filter(|_| !is_varied) {
            let mut call = call.clone();
            (call.frequency, call.detail) = (self.frequency_of(case.count), case.details[0]);
            let is_last = case.subject == callees[callees.len() - 1].subject;
            if callees.len() > 1 && !self.inlines(&call, Value(case.subject).payload()) {
                continue;
            }
            let wanted = self.word(Value(case.subject));
            let is_wanted = self.compare(Relation::Equal, code, wanted);
            let [yes, no] = self.fork(is_wanted, true, !is_last || callees.len() > 1);
            self.follow(yes, |this| {
                call.callee = this.tie(call.callee, is_wanted);
                this.invoke(call, Some(Value(case.subject)))
            });
            self.enter(no)?;
        }
        self.invoke(call, None)
    }

    /// `code` is the callee's `FUNCTION_CODE`, if that is known.
    fn invoke(&mut self, mut call: Invocation, code: Option<Value>) -> Flow {
        let word = match code {
            Some(code) => self.word(code),
            None => self.read(CODE, call.callee, Type::BITS),
        };
        let bits = self.compute(Op::High, &[word], Type::INT);
        let Some(new_target) = call.new_target else {
            let is_function = self.has_bits(bits, CODE_NEEDS_NEW, 0);
            self.require(is_function, false)?;
            return self.enter_function(call, word);
        };
        let header = self.read(HEADER, call.callee, Type::BITS);
        let flags = self.compute(Op::High, &[header], Type::INT);
        let is_constructor = self.has_bits(flags, OBJECT_CONSTRUCTOR, OBJECT_CONSTRUCTOR);
        self.require(is_constructor, false)?;
        let makes_this = self.has_bits(bits, CODE_MAKES_THIS, CODE_MAKES_THIS);
        let [base, derived] = self.fork(makes_this, true, true);
        self.follow(base, |this| {
            let mut call = call.clone();
            call.receiver = this.new_instance(new_target, Value(call.detail))?;
            this.enter_function(call, word)
        });
        self.enter(derived)?;
        let is_class = self.has_bits(bits, CODE_NEEDS_NEW, CODE_NEEDS_NEW);
        let [hole, undefined] = [Value::HOLE, Value::UNDEFINED].map(|it| self.word(it));
        let ty = Type::tagged(Tags::HOLE | Tags::UNDEFINED);
        call.receiver = self.compute(Op::Select, &[is_class, hole, undefined], ty);
        self.enter_function(call, word)
    }

    /// `slots` is what the function's `FUNCTION_INSTANCE_SLOTS` has been, if that is known.
    fn new_instance(&mut self, new_target: Val, slots: Value) -> Flow<Val> {
        let new_target = self.checked(new_target, Tags::OBJECT)?;
        let header = self.read(HEADER, new_target, Type::BITS);
        let flags = self.compute(Op::High, &[header], Type::INT);
        let has_slot = self.has_bits(flags, OBJECT_PROTOTYPE_IN_SLOT, OBJECT_PROTOTYPE_IN_SLOT);
        self.guard_for(has_slot, Reason::Routine)?;
        let new_target = self.tie(new_target, has_slot);
        let name = self.machine.program(CONSTRUCTOR_SHAPE + 2) as u32;
        let place = Place::word(FUNCTION_PROTOTYPE, Alias::property(name));
        let prototype = self.load(place, new_target, Type::tagged(self.any_tags()));
        let is_object = self.has_tag(prototype, Tags::OBJECT);
        self.guard_for(is_object, Reason::Routine)?;
        let prototype = self.known(prototype);
        let place = Place::word(FUNCTION_INSTANCE_SLOTS, Alias::STRUCTURE).low_half();
        let address = self.start_of(new_target);
        let found = self.peek(place, address, Type::NATURAL, ENTRY);
        let most = MAX_OBJECT_WORDS - OBJECT_FIELDS;
        if slots.tag() == TAG_INT && slots.payload() <= most && self.strikes() == 0 {
            let is_as_seen = self.equals_int(found, slots.payload());
            self.guard(is_as_seen)?;
            let words = OBJECT_FIELDS + slots.payload();
            let header = object_header(CLASS_OBJECT, 0, words, ROOT_SHAPES);
            return Some(self.new_object(header, prototype, &[]));
        }
        let constants = [
            most,
            OBJECT_FIELDS,
            OBJECT_SIZE_SHIFT,
            KIND_OBJECT,
            ROOT_SHAPES,
        ];
        let [most, fields, shift, kind, shape] = constants.map(|it| self.int(it as i32));
        let found = self.compute(Op::Min, &[found, most], Type::NATURAL);
        let words = self.compute(Op::Add, &[found, fields], Type::NATURAL);
        let size = self.compute(Op::ShiftLeft, &[words, shift], Type::INT);
        let bits = self.compute(Op::Or, &[size, kind], Type::INT);
        let header = self.compute(Op::Join, &[bits, shape], Type::BITS);
        let prototype = self.boxed(prototype);
        let instance = self.filled_cell(words, header, Value::UNDEFINED, Tags::OBJECT);
        let [_, offset, index] = self.start_of(instance);
        let inputs = [instance, offset, index, prototype];
        self.effect(Op::Store(PROTOTYPE), &inputs, Type::NOTHING);
        Some(instance)
    }

    pub fn enter_function(&mut self, call: Invocation, code: Val) -> Flow {
        let record = self.compute(Op::Low, &[code], Type::NATURAL);
        match self.constant_int(record) {
            Some(record) if self.inlines(&call, record as u32) => self.inline(call, record as u32),
            _ => self.call_out(call, record, Callee::Function),
        }
    }

    /// Puts in the stack what those who walk it read of the inlined frames.
    fn publish_frames(&mut self) {
        let first = self.state.published;
        let mut stores = Vec::new();
        for depth in first..self.frames.len() {
            let frame = &self.frames[depth];
            let (base, first, is_shown) =
                (frame.base, frame.first_register, !frame.code.is_builtin());
            for register in FRAME_LINK..=FRAME_THIS {
                let value = self.state.registers[first + register as usize];
                if register != FRAME_THIS || is_shown || self.graph[value].op != Op::Virtual {
                    stores.push((base + register, self.boxed(value)));
                }
            }
        }
        for (slot, value) in stores {
            self.store_slot(Space::Frame, slot, value);
        }
        self.state.published = self.frames.len();
    }

    pub fn link_bits(&self, mode: u32) -> u64 {
        u64::from(self.frame().pc() | mode << LINK_MODE_SHIFT)
    }

    /// Boxes values, and then stores them. A collection in between would clear the outgoing frame.
    pub fn fill_outgoing(&mut self, slots: &[(u32, Val)]) {
        let boxed: Vec<Val> = slots.iter().map(|&(_, value)| self.boxed(value)).collect();
        for (&(slot, _), value) in slots.iter().zip(boxed) {
            self.graph.outgoing_slots = self.graph.outgoing_slots.max(slot + 1);
            self.store_slot(Space::Outgoing, slot, value);
        }
    }

    pub fn call_out(&mut self, call: Invocation, record: Val, callee: Callee) -> Flow {
        self.publish_frames();
        let mut count = self.int(call.arguments.len() as i32);
        let block = call.list.map(|list| {
            let address = self.start_of(list);
            let [block, length] =
                [(ARRAY_ELEMENTS, Tags::BLOCK), (ARRAY_LENGTH, Tags::INT)].map(|(word, tags)| {
                    self.peek(
                        Place::word(word, Alias::RAW),
                        address,
                        Type::tagged(tags),
                        self.block,
                    )
                });
            count = self.low(length);
            self.boxed(block)
        });
        let link = Op::Link(self.link_bits(call.mode), self.frame().base);
        let mut slots = vec![
            (FRAME_LINK, self.compute_here(link, &[count], Type::BITS)),
            (FRAME_CALLEE, call.callee),
            (FRAME_THIS, call.receiver),
        ];
        slots.extend(call.new_target.map(|it| (FRAME_NEW_TARGET, it)));
        slots.extend((FRAME_ARGUMENTS..).zip(call.arguments.iter().copied()));
        self.fill_outgoing(&slots);
        if let Some(block) = block {
            self.effect_or_exit(Op::Spread, &[block, count], Type::NOTHING, Reason::Routine);
        }
        let ty = Type::tagged(self.any_tags());
        let mut result = self.effect(Op::Call(callee), &[record, count], ty);
        let waiting = self.new_checkpoint(true);
        self.set_exit(result, waiting, Reason::Routine);
        self.clobber(call.writes);
        self.state.youngest = None;
        if call.mode == RETURN_CONSTRUCTED {
            let made = self.reload(Place::in_space(Space::Outgoing, FRAME_THIS, Alias::RAW));
            let is_object = self.has_tag(result, Tags::OBJECT);
            let ty = Type::tagged(Tags::OBJECT);
            result = self.compute_here(Op::Select, &[is_object, result, made], ty);
        }
        self.returned(call.mode, result)
    }

    /// Goes on from the instruction in hand, whose call has given this.
    pub fn returned(&mut self, mode: u32, result: Val) -> Flow {
        match mode {
            RETURN_NOTHING if !self.instruction().op.falls_through() => self.exit(Reason::Routine),
            RETURN_NOTHING => self.advance(),
            RETURN_BRANCH => {
                let result = self.best(result);
                let mut test = result;
                if self.ty(result).rep != Rep::Bool {
                    let bits = self.low(result);
                    let is_false = self.equals_int(bits, 0);
                    test = self.not(is_false);
                }
                // The instruction has had its effect, so no guard may send it round again.
                let [yes, no] = self.fork(test, true, true);
                self.follow(yes, |this| this.branch_on(true));
                self.enter(no)?;
                self.branch_on(false)
            }
            _ => self.give(result),
        }
    }

    pub fn third_of_slow_path(&mut self) -> Val {
        let Instruction { op, extra, .. } = self.instruction();
        match (op.info().a, op.info().extra) {
            (FieldA::Source, _) => self.source(),
            (_, Extra::Count) => self.int(extra as i32),
            (_, Extra::Guard) if extra != 0 => self.register(extra),
            _ => self.word(Value::UNDEFINED),
        }
    }

    /// Calls the built-in that takes the instruction when the kernel's fast path does not.
    pub fn slow_path(&mut self) -> Flow {
        let Instruction { op, flag, .. } = self.instruction();
        let (b, c, info) = (self.b(), self.c(), op.info());
        let (b, c) = (self.tokenless(b)?, self.tokenless(c)?);
        let may_be_named = self.tags(c).meets(Tags::STRING | Tags::SYMBOL);
        let routine = match info.slow? {
            Runtime::SlowGet if may_be_named => Runtime::GetAny,
            Runtime::SlowSet if may_be_named => Runtime::SetAny,
            routine => routine,
        };
        let third = self.third_of_slow_path();
        let (callee, undefined) = (self.runtime(routine), self.word(Value::UNDEFINED));
        let mut call = Invocation::new(callee, undefined, vec![b, c, third, self.boolean(flag)]);
        call.mode = match info.a {
            FieldA::Result => RETURN_VALUE,
            FieldA::Offset => RETURN_BRANCH,
            FieldA::Unused | FieldA::Source => RETURN_NOTHING,
        };
        let on_primitives = !(self.tags(b) | self.tags(c)).meets(Tags::OBJECT | Tags::BLOCK);
        call.writes = match op {
            Bytecode::Append => self.guard_far_from_sparse().map(|_| GROWTH)?,
            Bytecode::GetUnit => 0,
            Bytecode::Add | Bytecode::ToText if on_primitives => 0,
            _ => ALL_ALIASES,
        };
        let is_general = matches!(routine, Runtime::GetAny | Runtime::SetAny);
        if !is_general && op != Bytecode::Throw {
            call.frequency = self.likely_frequency();
        }
        let code = self.read(CODE, callee, Type::BITS);
        self.enter_function(call, code)
    }
}
