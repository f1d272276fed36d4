//! The built-ins' raw access. Only their own tests make it safe, so it stays where it is.

use super::memory::{Class, Place};
use super::{ALWAYS, Builder};
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::Val;
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::{Value, word};

/// Everything but the protectors.
const ALL_CLASSES: u32 =
    (Class::ALL_PROPERTIES | (Class::PROPERTIES.bit() - 1)) & !Class::PROTECTORS.bit();

impl Builder<'_> {
    /// The address in a pointer that a built-in vouches for.
    fn cell(&mut self, pointer: Val, seen: Tags) -> Option<Val> {
        let pointer = self.guess(pointer, seen & Tags::POINTER)?;
        Some(if matches!(self.ty(pointer), Type::Pointer(_)) {
            pointer
        } else {
            self.low_half(pointer)
        })
    }

    /// The classes that a raw store to the cell can change.
    fn reach_of(&self, cell: Val, offset: Option<u32>) -> u32 {
        let in_blocks = Class::ELEMENT.bit() | Class::TYPED.bit() | Class::RAW.bit();
        match (self.ty(cell), offset) {
            _ if self.graph.constant(cell) == Some(EMPTY_BLOCK.into()) => {
                ALL_CLASSES | Class::PROTECTORS.bit()
            }
            (Type::Pointer(TAG_STRING | TAG_SYMBOL), _) => Class::TEXT.bit(),
            (Type::Pointer(TAG_BLOCK), _) if self.own_cells.contains(&cell) => {
                in_blocks | Class::ALL_PROPERTIES | Class::LINKS.bit()
            }
            (Type::Pointer(TAG_BLOCK), _) => {
                in_blocks | Class::ALL_PROPERTIES | Class::ALL_VARIABLES | Class::LINKS.bit()
            }
            (Type::Pointer(TAG_OBJECT), Some(ARRAY_ELEMENTS)) => {
                Class::ELEMENTS.bit() | Class::property(ARRAY_ELEMENTS).bit()
            }
            (Type::Pointer(TAG_OBJECT), Some(ARRAY_LENGTH)) => {
                Class::LENGTH.bit() | Class::property(ARRAY_LENGTH).bit()
            }
            _ => ALL_CLASSES,
        }
    }

    fn raw_access(&mut self, op: Op, pointer: Val, offset: Val) -> Option<()> {
        let (cell, offset) = (
            self.cell(pointer, self.seen().operands[0])?,
            self.wrapped(offset),
        );
        let word = self.int_of(offset);
        if self.graph.constant(cell) == Some(EMPTY_BLOCK.into())
            && word == Some(PROTECTORS)
            && op == Op::Load
        {
            let version = self.state.memory[Class::PROTECTORS.0];
            let protectors = self.compute("low(heap[PROTECTORS])", Type::INT, &[version]);
            return self.give(protectors);
        }
        let place = Place::new(cell, offset, Class::RAW).after(self.here());
        if matches!(op, Op::Load | Op::Peek) {
            let is_virtual = self.state.objects.contains_key(&cell);
            let value = if op == Op::Load || is_virtual {
                self.load(place)?
            } else {
                self.peek(place)?
            };
            let value = self.guess(value, self.seen().result)?;
            return self.give(value);
        }
        let value = self.source();
        if op == Op::Store || (word.is_some() && self.state.objects.contains_key(&cell)) {
            self.store(place, value)?;
        } else {
            let (cell, value) = (self.real(cell), self.boxed(value));
            let address = self.plus(cell, offset);
            self.statement("poke($0, $1)", &[address, value]);
        }
        let cell = self.resolve(cell);
        if !self.state.objects.contains_key(&cell) {
            self.commit(self.reach_of(cell, word));
        }
        Some(())
    }

    fn peek(&mut self, place: Place) -> Option<Val> {
        let address = self.plus(place.cell, place.offset);
        if !self.on_gpu() && self.int_of(place.offset) != Some(0) {
            self.attempt(ExitKind::Stale, "!is_stale($0)", &[address]);
        }
        Some(self.sample("peek($0)", Type::ANY, &[address]))
    }

    /// `CopyWords` and `FillWords`.
    fn move_words(&mut self, op: Op) -> Option<()> {
        let listed = self.listed(0);
        let count = self.wrapped(listed[listed.len() - 1]);
        let count = self.compute("int_max($0, 0u)", Type::NATURAL, &[count]);
        let start_of = |builder: &mut Self, at: usize| {
            let (cell, first) = (
                builder.address_of(listed[at]),
                builder.wrapped(listed[at + 1]),
            );
            (cell, builder.plus(cell, first))
        };
        let (target, to) = start_of(self, 0);
        self.attempt(ExitKind::Routine, "may_write_all($0, $1)", &[to, count]);
        if op == Op::CopyWords {
            let (source, from) = start_of(self, 2);
            self.attempt(
                ExitKind::Routine,
                "may_read_all($0, $1, $2)",
                &[source, from, count],
            );
            self.statement("copy_all($0, $1, $2)", &[to, from, count]);
        } else {
            self.refuse_token(listed[2])?;
            let value = self.boxed(listed[2]);
            self.statement("fill_all($0, $1, $2)", &[to, value, count]);
        }
        self.commit(self.reach_of(target, None));
        Some(())
    }

    fn lane_slot(&mut self, op: Op, index: Val) -> Option<()> {
        if self.int_of(index).is_none_or(|index| index >= LANE_SLOTS) {
            return self.unsupported("it walks the stack");
        }
        if op == Op::StackLoad {
            let value = self.sample("slot($0)", Type::ANY, &[index]);
            return self.give(value);
        }
        let value = self.source();
        let value = self.boxed(value);
        self.statement("set_slot($0, $1)", &[index, value]);
        self.commit(0);
        Some(())
    }

    fn double_of_halves(&mut self, high: Val, low: Val) -> Option<Val> {
        let (high, low) = (self.wrapped(high), self.wrapped(low));
        Some(match (self.int_of(high), self.int_of(low)) {
            (Some(high @ TAG_INT..), Some(low)) => self.literal(Value(word(high, low))),
            (Some(tag @ TAG_STRING..TAG_TOKEN), _) => {
                let here = self.here();
                self.compute("$0", Type::Pointer(tag), &[low, here])
            }
            _ => {
                let bits = self.compute("join($0, $1)", Type::ANY, &[high, low]);
                let seen = if self.seen().result.is_within(Tags::DOUBLE) {
                    Tags::DOUBLE
                } else {
                    Tags::NONE
                };
                self.guess(bits, seen)?
            }
        })
    }

    pub(super) fn intrinsic(&mut self, op: Op) -> Option<()> {
        let (b, c) = (self.operand(0), self.operand(1));
        let result = match op {
            Op::Load | Op::Store | Op::Peek | Op::Poke => return self.raw_access(op, b, c),
            Op::CopyWords | Op::FillWords => return self.move_words(op),
            Op::StackLoad | Op::StackStore => return self.lane_slot(op, b),
            Op::ClassOf => self.class_of(b)?,
            Op::FromBits => self.double_of_halves(b, c)?,
            Op::CellLength => {
                let cell = self.cell(b, self.seen().operands[0])?;
                let proof = if matches!(self.ty(cell), Type::Pointer(_)) {
                    ALWAYS
                } else {
                    self.here()
                };
                self.cell_length(cell, proof)
            }
            Op::HighBits | Op::LowBits => {
                self.refuse_token(b)?;
                let boxed = self.boxed(b);
                match (op, self.value_of(boxed)) {
                    (Op::LowBits, _) => self.low_half(b),
                    (_, Some(constant)) => self.bits(constant.tag()),
                    _ => self.compute("high($0)", Type::INT, &[boxed]),
                }
            }
            Op::ToDouble | Op::ToFloat32Bits => {
                let number = self.operand_with(0, Tags::NUMBER)?;
                let double = self.double(number);
                match op {
                    Op::ToDouble => self.compute("$0", Type::Double, &[double]),
                    _ => self.compute("float_to_f32(box_real($0))", Type::INT, &[double]),
                }
            }
            Op::FromFloat32Bits | Op::LeadingZeros => {
                let bits = self.wrapped(b);
                match op {
                    Op::LeadingZeros => self.compute(
                        "countLeadingZeros($0)",
                        Type::Int(Span::new(0, 32)),
                        &[bits],
                    ),
                    _ => self.compute("real(float_from_f32($0))", Type::Double, &[bits]),
                }
            }
            Op::GetUnit => {
                let (text, index) = (
                    self.refine(b, Tags::STRING)?,
                    self.operand_with(1, Tags::NUMBER)?,
                );
                let index = self.exact_int(index)?;
                let unit = self.unit_at(text, index);
                let is_flat = self.test("$0 != UNIT_IN_ROPE", &[unit]);
                self.require(is_flat)?;
                unit
            }
            Op::SetUnit | Op::CopyUnits => {
                let values = if op == Op::SetUnit {
                    vec![b, c, self.source()]
                } else {
                    self.listed(0)
                };
                let inputs: Vec<Val> = values
                    .into_iter()
                    .map(|value| self.wrapped(value))
                    .collect();
                self.statement(
                    if op == Op::SetUnit {
                        "set_unit($0, $1, $2)"
                    } else {
                        "copy_units($0, $1, $2, $3, $4)"
                    },
                    &inputs,
                );
                self.commit(Class::TEXT.bit());
                return Some(());
            }
            Op::ShapeFind | Op::ShapeNext => {
                let attributes = if op == Op::ShapeNext {
                    self.register(self.instruction().extra)
                } else {
                    self.bits(0)
                };
                let inputs = [
                    self.wrapped(b),
                    self.wrapped(c),
                    self.wrapped(attributes),
                    self.boolean(op == Op::ShapeFind),
                ];
                self.sample("search_shape($0, $1, $2, $3)", Type::INT, &inputs)
            }
            Op::ProgramWord => {
                let address = self.wrapped(b);
                self.sample("program[$0]", Type::ANY, &[address])
            }
            _ => return self.unsupported("it uses an instruction that has no compiled form"),
        };
        self.give(result)
    }
}
