//! Raw access for the built-ins, suspended frames, and what is left to the interpreter's routines.

use super::calls::Invocation;
use super::memory::{FIXED_LENGTH, HEADER, SCOPE};
use super::*;
use crate::ops::Callee;
use lateral_compiler::flow::reads;
use lateral_vm_shader::opcodes::FieldA;

impl Builder<'_> {
    /// Has the interpreter run the instruction in hand, which must neither jump nor call.
    pub fn step(&mut self) -> Flow {
        let instruction = self.instruction();
        let registers: Vec<u32> = reads(&instruction).map(|it| it.0.into()).collect();
        let slots: Vec<_> = registers
            .iter()
            .map(|&it| (it, self.register(it)))
            .collect();
        self.fill_outgoing(&slots);
        let size = self.frame().code.frame_size();
        self.graph.outgoing_slots = self.graph.outgoing_slots.max(size);
        self.state.checkpoint = None;
        let step = Op::Step(self.frame().pc(), size);
        self.effect_or_exit(step, &[], Type::NOTHING, Reason::Routine);
        let only_allocates = !matches!(
            instruction.op,
            Bytecode::HostCall | Bytecode::CopyWords | Bytecode::FillWords | Bytecode::ParkStack
        );
        self.clobber(if only_allocates { 0 } else { ALL_ALIASES });
        self.state.youngest = None;
        if instruction.op.info().a != FieldA::Result {
            return self.advance();
        }
        let result = self.reload(Place::in_space(
            Space::Outgoing,
            instruction.a as u32,
            Alias::RAW,
        ));
        self.give(result)
    }

    fn int_b(&mut self) -> Val {
        let b = self.b();
        self.low(b)
    }

    fn int_c(&mut self) -> Val {
        let c = self.c();
        self.low(c)
    }

    pub fn load_word(&mut self) -> Flow {
        let Instruction { op, b, .. } = self.instruction();
        let (cell, index) = (self.b(), self.int_c());
        let is_callee = matches!(b, Operand::Register(it) if u32::from(it.0) == FRAME_CALLEE);
        let is_script = self.frame().code.function.flags & FUNCTION_IS_BUILTIN == 0;
        let is_start = self
            .graph
            .constant(cell)
            .is_some_and(|it| it as u32 == EMPTY_BLOCK);
        let (place, ty) = match self.constant_int(index).map(|it| it as u32) {
            Some(PROTECTORS) if is_start => {
                return self.give_literal(Value::int(self.conditions.protectors as i32));
            }
            // Scripts peek only along the chain of scopes.
            Some(word) if op == Bytecode::Peek && (is_callee || is_script) => {
                let scope = self.load(Place::word(word, Alias::FIXED), cell, self.scope_type());
                return self.give(scope);
            }
            Some(0) => (HEADER, Type::BITS),
            _ => (Place::word(0, Alias::RAW), Type::tagged(self.any_tags())),
        };
        let address = [cell, self.int(0), index];
        let value = match op {
            Bytecode::Load => self.load_at(place, address, ty, self.block),
            _ => {
                self.fetch(place, address);
                self.peek(place, address, ty, self.block)
            }
        };
        self.give(value)
    }

    fn scope_type(&self) -> Type {
        Type::tagged(Tags::BLOCK | Tags::OBJECT | Tags::UNDEFINED)
    }

    pub fn own_scope(&mut self) -> Val {
        let callee = self.register(FRAME_CALLEE);
        self.read(SCOPE, callee, self.scope_type())
    }

    pub fn store_word(&mut self) -> Flow {
        let (cell, index, value) = (self.b(), self.int_c(), self.source());
        if self
            .graph
            .constant(cell)
            .is_some_and(|it| it as u32 == EMPTY_BLOCK)
        {
            // A protector is being broken, and this code counts on them.
            return self.exit(Reason::Routine);
        }
        let is_checked = self.instruction().op == Bytecode::Store;
        let store = (
            Place::word(0, Alias::RAW),
            [cell, self.int(0), index],
            value,
        );
        self.store_all(&[store], if is_checked { WRITES_ANYTHING } else { 0 })?;
        self.advance()
    }

    fn set_unit(&mut self) -> Flow {
        let (string, index, unit) = (self.b(), self.int_c(), self.source());
        let place = Place::word(STRING_UNITS, Alias::UNITS).with_width(Width::U16);
        let store = (place, [string, self.int(0), index], self.low(unit));
        self.store_all(&[store], 0)?;
        self.advance()
    }

    fn copy_units(&mut self) -> Flow {
        if self.conditions.has_mirror && !self.conditions.in_lane {
            return self.step();
        }
        self.copy(Op::CopyUnits, Alias::UNITS.bit())
    }

    fn copy(&mut self, op: Op, aliases: u64) -> Flow {
        let operands = self.listed(0);
        let convert = |(index, value): (usize, Val)| match index {
            0 | 2 => self.boxed(value),
            _ => self.low(value),
        };
        let inputs: Vec<Val> = operands.into_iter().enumerate().map(convert).collect();
        match op {
            Op::CopyUnits => self.effect(op, &inputs, Type::NOTHING),
            _ => self.effect_or_exit(op, &inputs, Type::NOTHING, Reason::Guess),
        };
        self.clobber(aliases);
        self.advance()
    }

    /// A copy or a fill of a few words is made of loads and stores, so that cells can stay virtual.
    fn copy_words(&mut self) -> Flow {
        let operands = self.listed(0);
        let count = self.constant_int(operands[operands.len() - 1]);
        let copies = self.instruction().op == Bytecode::CopyWords;
        let is_virtual = |it: Val| self.graph[it].op == Op::Virtual;
        let is_plain = !copies || (is_virtual(operands[2]) && operands[0] != operands[2]);
        let Some(count @ ..=8) = count.filter(|_| is_plain && is_virtual(operands[0])) else {
            let needs_checks = self.conditions.has_mirror
                || (self.conditions.on_gpu && self.may_claim(SEEN_TRACKED | SEEN_SHARED_WRITE));
            return match copies && self.strikes() == 0 && !needs_checks {
                true => self.copy(Op::CopyWords, ALL_ALIASES & !Alias::PAGES.bit()),
                false => self.step(),
            };
        };
        let (zero, target) = (self.int(0), self.low(operands[1]));
        let mut stores = Vec::new();
        for word in 0..count.max(0) as u32 {
            let (place, mut value) = (Place::word(word, Alias::RAW), operands[2]);
            if copies {
                let address = [operands[2], zero, self.low(operands[3])];
                value = self.peek(place, address, Type::tagged(self.any_tags()), self.block);
            }
            stores.push((place, [operands[0], zero, target], value));
        }
        self.store_all(&stores, WRITES_ANYTHING)?;
        self.advance()
    }

    fn search_shape(&mut self) -> Flow {
        let (shape, atom) = (self.int_b(), self.int_c());
        let Instruction { op, extra, .. } = self.instruction();
        let known = [shape, atom].map(|it| self.constant_int(it).map(|it| it as u32));
        if op == Bytecode::ShapeFind {
            let found = match known {
                [Some(shape), Some(atom)] => {
                    self.int(self.find_in_shape(shape, atom).map_or(-1, |it| it as i32))
                }
                _ => self.compute_here(Op::ShapeFind, &[shape, atom], Type::INT),
            };
            return self.give(found);
        }
        let attributes = self.register(extra);
        let attributes = self.low(attributes);
        if let ([Some(shape), Some(atom)], Some(bits)) = (known, self.constant_int(attributes))
            && let Some(next) = self.next_shape(shape, atom, bits as u32)
        {
            return self.give_literal(Value::int(next as i32));
        }
        let next = self.compute_here(Op::ShapeNext, &[shape, atom, attributes], Type::INT);
        self.give(next)
    }

    fn class_or_none(&mut self) -> Flow {
        let value = self.b();
        let likely = self.expected(value, self.seen().b);
        let value = self.tokenless(value)?;
        let is_object = self.has_tag(value, Tags::OBJECT);
        let [object, other] = self.fork(
            is_object,
            likely.meets(Tags::OBJECT),
            likely != Tags::OBJECT,
        );
        self.follow(other, |this| this.give_literal(Value::int(-1)));
        self.enter(object)?;
        let class = self.class_of(value);
        self.give(class)
    }

    fn half_of_word(&mut self, half: Op) -> Flow {
        let value = self.b();
        let value = self.tokenless(value)?;
        if let (Op::High, Some(tag)) = (half, self.tags(value).only()) {
            return self.give_literal(Value::int(tag as i32));
        }
        let value = self.boxed(value);
        let is_address = half == Op::Low && self.ty(value).may_move();
        let bits = self.compute(
            if is_address { Op::Address } else { half },
            &[value],
            Type::INT,
        );
        self.give(bits)
    }

    fn as_double(&mut self) -> Flow<Val> {
        let value = self.b();
        let value = self.checked(value, self.expected(value, self.seen().b) & Tags::NUMBER)?;
        let number = self.number(value);
        Some(match self.ty(number) {
            Type::DOUBLE => number,
            _ => self.compute(Op::ToFloat, &[number], Type::DOUBLE),
        })
    }

    fn stack_word(&mut self, space: Space) -> (Place, [Val; 3]) {
        let index = self.int_b();
        (Place::in_space(space, 0, Alias::RAW), self.absolute(index))
    }

    pub fn intrinsic(&mut self) -> Flow {
        use Bytecode::*;
        let result = match self.instruction().op {
            SetUnit => return self.set_unit(),
            CopyUnits => return self.copy_units(),
            CopyWords | FillWords => return self.copy_words(),
            ShapeFind | ShapeNext => return self.search_shape(),
            ClassOf => return self.class_or_none(),
            HighBits => return self.half_of_word(Op::High),
            LowBits => return self.half_of_word(Op::Low),
            ToDouble => self.as_double()?,
            CellLength => {
                let cell = self.b();
                let (address, is_string) = (self.start_of(cell), self.tags(cell) == Tags::STRING);
                let (place, after) = match is_string {
                    true => (FIXED_LENGTH, ENTRY),
                    false => (Place::word(0, Alias::STRUCTURE).low_half(), self.block),
                };
                self.peek(place, address, Type::NATURAL, after)
            }
            FromBits => {
                let halves = [self.int_b(), self.int_c()];
                let tags = self.constant_int(halves[0]).map(|it| Tags::of(it as u32));
                self.compute_here(
                    Op::Join,
                    &halves,
                    Type::tagged(tags.unwrap_or(self.any_tags())),
                )
            }
            ToFloat32Bits => {
                let double = self.as_double()?;
                self.compute(Op::ToSingleBits, &[double], Type::INT)
            }
            FromFloat32Bits => {
                let bits = self.int_b();
                self.graph.has_odd_nans = true;
                self.compute(Op::FromSingleBits, &[bits], Type::DOUBLE)
            }
            LeadingZeros => {
                let bits = self.int_b();
                self.compute(Op::LeadingZeros, &[bits], Type::int(0, 32))
            }
            ProgramWord => {
                let (place, address) = self.stack_word(Space::Program);
                self.peek(place, address, Type::tagged(self.any_tags()), self.block)
            }
            StackLoad => {
                let (place, address) = self.stack_word(Space::Stack);
                self.peek(place, address, Type::tagged(self.any_tags()), self.block)
            }
            StackStore => {
                let value = self.source();
                let value = self.boxed(value);
                let (place, [cell, offset, index]) = self.stack_word(Space::Stack);
                self.effect(
                    Op::Store(place),
                    &[cell, offset, index, value],
                    Type::NOTHING,
                );
                self.clobber(0);
                return self.advance();
            }
            FrameBase => self.compute(Op::FrameBase, &[], Type::NATURAL),
            _ => return self.step(),
        };
        self.give(result)
    }

    pub fn jump_if_shared(&mut self) -> Flow {
        let cell = self.b();
        let is_own = self.is_own(cell);
        let [own, other] = self.fork(is_own, true, true);
        self.follow(own, |this| this.branch_on(false));
        self.enter(other)?;
        let (cell, shift) = (self.boxed(cell), self.int(PAGE_SHIFT as i32));
        let address = self.compute(Op::Address, &[cell], Type::INT);
        let page = self.compute(Op::ShiftRightUnsigned, &[address, shift], Type::NATURAL);
        let place = Place::in_space(Space::Pages, 0, Alias::RAW).low_half();
        let address = self.absolute(page);
        let flags = self.peek(place, address, Type::INT, self.block);
        let is_shared = self.has_bits(flags, PAGE_FRESH, 0);
        self.branch(is_shared)
    }

    /// Only the registers that are still needed are saved. The block's other words stay valid.
    pub fn suspend(&mut self) -> Flow {
        let (block, result) = (self.b(), self.c());
        let is_own = self.is_own(block);
        self.guard_for(is_own, Reason::Routine)?;
        // Nothing may allocate, and so exit, once the stores have begun.
        let result = self.boxed(result);
        let (address, frame) = (self.start_of(block), self.frame());
        let saved =
            (FRAME_CALLEE..frame.code.frame_size()).filter(|&it| frame.needs_after_call(it));
        let (saved, pc): (Vec<u32>, _) = (saved.collect(), frame.pc());
        let word = |number| Place::word(SUSPENDED_PC + number, Alias::RAW);
        let mut stores = vec![(word(0), address, self.int(pc as i32))];
        stores.extend(
            saved
                .into_iter()
                .map(|it| (word(it), address, self.register(it))),
        );
        self.store_all(&stores, WRITES_ANYTHING)?;
        self.return_value(result)
    }

    pub fn resume(&mut self) -> Flow {
        let (block, sent) = (self.b(), self.c());
        let is_own = self.is_own(block);
        self.guard_for(is_own, Reason::Routine)?;
        let (address, most) = (self.start_of(block), self.int(LARGE_CELL_WORDS as i32 - 1));
        let length = self.peek(FIXED_LENGTH, address, Type::NATURAL, self.block);
        let is_small = self.compare(Relation::Less, length, most);
        self.guard_for(is_small, Reason::Routine)?;
        let no_record = self.int(0);
        self.call_out(
            Invocation::new(block, sent, Vec::new()),
            no_record,
            Callee::Suspended,
        )
    }
}
