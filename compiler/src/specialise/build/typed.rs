//! Elements of the typed arrays that hold numbers.

use super::memory::{Checked, Class, Home, Place};
use super::{ALWAYS, Builder};
use crate::specialise::graph::Val;
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::word;

impl Builder<'_> {
    pub(super) fn require_standard_length(&mut self, array: Val, class: u32) -> Option<()> {
        let header = self.header(array, 0)?;
        let root = word(0, ROOT_SHAPES + class * SHAPE_WORDS);
        for promise in [
            self.matches(header, word(OBJECT_ODD_LENGTH, u32::MAX), root),
            self.is_protected(PROTECT_TYPED_LENGTH),
        ] {
            self.require(promise)?;
        }
        Some(())
    }

    /// The bytes in a view's buffer, if that may be detached. Only then can they be fewer than the
    /// view's elements.
    pub(super) fn buffer_size(&mut self, view: Val, proof: Val) -> Option<Val> {
        self.launch().has_detached.then(|| {
            let buffer = self.fixed_word(view, TYPED_BUFFER, proof);
            let buffer = self.unboxed(buffer, Type::Pointer(TAG_OBJECT), ALWAYS);
            let data = self.fixed_word(buffer, BUFFER_DATA, proof);
            let data = self.unboxed(data, Type::Pointer(TAG_BLOCK), ALWAYS);
            self.cell_length(data, proof)
        })
    }

    /// Iterating over a detached array throws. Lanes detach nothing, so one test at the start will do.
    pub(super) fn require_attached(&mut self, view: Val, proof: Val) -> Option<()> {
        if let Some(size) = self.buffer_size(view, proof) {
            let has_bytes = self.test("$0 != 0u", &[size]);
            self.require(has_bytes)?;
        }
        Some(())
    }

    pub(super) fn typed_element(
        &mut self,
        array: Val,
        class: u32,
        index: Val,
        proof: Val,
    ) -> Option<()> {
        let writes = self.instruction().op == Op::SetElement;
        let mut number = None;
        if writes && !self.is_folded_here() {
            let source = self.source();
            let is_number = self.has_tags(source, Tags::NUMBER);
            self.require(is_number)?;
            number = Some(self.refine(source, Tags::NUMBER)?);
        }
        let length = self.length_of(array, class, proof)?;
        let is_inside = self.is_surely_below(index, length);
        if !self.seen().is_odd {
            self.guard(is_inside)?;
        }
        let (inside, outside) = self.split(is_inside, false);
        if let Some(state) = outside {
            self.state = state;
            if !writes {
                self.give_nothing();
            }
            self.go_on();
        }
        self.state = inside?;

        let data = self.fixed_word(array, TYPED_DATA, proof);
        let data = self.unboxed(data, Type::Pointer(TAG_BLOCK), ALWAYS);
        let first_byte = self.fixed_word(array, TYPED_BYTE_OFFSET, proof);
        let first_byte = self.low_half(first_byte);
        let (_, proof) = self.outcome(is_inside)?;
        let shift = element_shift(class);
        let (place, byte) = if class == CLASS_FLOAT64 {
            let first = self.compute("1u + ($0 >> 3u)", Type::NATURAL, &[first_byte]);
            (
                Place::new(data, self.plus(first, index), Class::TYPED),
                ALWAYS,
            )
        } else {
            let shift = self.bits(shift);
            let byte = self.compute("$0 + ($1 << $2)", Type::INT, &[first_byte, index, shift]);
            (
                Place::new(
                    data,
                    self.compute("1u + ($0 >> 3u)", Type::NATURAL, &[byte]),
                    Class::TYPED,
                ),
                byte,
            )
        };
        let in_word = if byte == ALWAYS {
            self.bits(0)
        } else {
            self.compute("$0 & 7u", Type::NATURAL, &[byte])
        };
        let place = Place {
            part: Some((in_word, 1 << shift)),
            ..place.beyond().after(proof)
        };
        if self.is_folded_here() {
            return self.access_folded(place, class, writes);
        }
        match number {
            Some(number) => self.write_typed(place, class, byte, number),
            None => self.read_typed(place, class, byte),
        }
    }

    fn read_typed(&mut self, place: Place, class: u32, byte: Val) -> Option<()> {
        if class == CLASS_FLOAT64 {
            let bits = self.load(place)?;
            self.graph.has_odd_nans = true;
            let value = self.compute("real_of_element($0)", Type::Double, &[bits]);
            return self.give(value);
        }
        let Checked {
            address,
            home,
            is_claimed,
            proof,
        } = self.check_read(place)?;
        let bits = 8u32 << element_shift(class);
        let size = self.bits(bits / 8);
        let (version, data) = (self.state.memory[Class::TYPED.0], self.real(place.cell));
        let order = self.compute("$0", Type::INT, &[size, version, proof]);
        let span = if bits == 32 {
            Span::INT
        } else {
            Span::new(0, (1 << bits) - 1)
        };
        let raw = match (self.on_gpu(), home) {
            (false, _) => self.compute(
                "load_bytes($0 + 1u, $1, $2)",
                Type::Int(span),
                &[data, byte, size, order],
            ),
            _ if is_claimed => self.compute(
                "shared_part($0, $1, $2)",
                Type::Int(span),
                &[address, byte, size, order],
            ),
            (_, Home::Heap) => self.compute(
                "part_of(heap[$0], $1, $2)",
                Type::Int(span),
                &[address, byte, size, order],
            ),
            _ => self.compute(
                "part_of(peek($0), $1, $2)",
                Type::Int(span),
                &[address, byte, size, order],
            ),
        };
        let value = match class {
            CLASS_INT8 | CLASS_INT16 => {
                let (unused, half) = (self.bits(32 - bits), 1 << (bits - 1));
                self.compute(
                    "shift_right($0 << $1, $1)",
                    Type::Int(Span::new(-half, half - 1)),
                    &[raw, unused],
                )
            }
            CLASS_UINT32 => self.compute("u64($0)", Type::Wide(Span::UNSIGNED), &[raw]),
            CLASS_FLOAT32 => self.widened(raw),
            _ => raw,
        };
        self.graph.has_odd_nans |= class == CLASS_FLOAT32;
        self.give(value)
    }

    fn write_typed(&mut self, place: Place, class: u32, byte: Val, number: Val) -> Option<()> {
        let checked = self.check_write(place)?;
        let text = match (class, self.ty(number)) {
            (CLASS_FLOAT64, _) => "bits_of($0)",
            (CLASS_FLOAT32, _) => "float_to_f32(bits_of($0))",
            (CLASS_UINT8_CLAMPED, Type::Int(_)) => "int_min(int_max($0, 0u), 255u)",
            (CLASS_UINT8_CLAMPED, _) => "float_clamp_to_u8(bits_of($0))",
            _ => "$0",
        };
        let (text, number) = match self.as_single(number) {
            Some(bits) if class == CLASS_FLOAT32 => ("$0", bits),
            _ if text.contains("bits_of") => (text, self.double(number)),
            _ => (text, self.wrapped(number)),
        };
        let bits = self.compute(
            text,
            if class == CLASS_FLOAT64 {
                Type::ANY
            } else {
                Type::INT
            },
            &[number],
        );
        let size = self.bits(1 << element_shift(class));
        if class == CLASS_FLOAT64 {
            self.write(&checked, bits, false);
        } else if self.on_gpu() {
            self.statement(
                match element_shift(class) {
                    2 => "store_half($0, $1, $3)",
                    _ => "store_part($0, $1, $2, $3)",
                },
                &[checked.address, byte, size, bits],
            );
        } else {
            let data = self.real(place.cell);
            self.statement(
                "store_bytes($0 + 1u, $1, $2, $3)",
                &[data, byte, size, bits],
            );
        }
        self.commit(Class::TYPED.bit());
        Some(())
    }
}
