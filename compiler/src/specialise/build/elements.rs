//! Computed keys, dense arrays, and iteration over them.

use super::allocation::SHORT_BLOCK;
use super::branches::CHARACTER;
use super::memory::{Class, Place};
use super::{ALWAYS, Builder};
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::Val;
use crate::specialise::profile::Case;
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::lane::{FOLD_PUSH, FOLD_PUSH_AT};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{FieldA, Op};
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};

const ODD_ARRAY: u32 = OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED | OBJECT_SPARSE | OBJECT_ODD_LENGTH;

impl Builder<'_> {
    pub(super) fn has_class(&mut self, object: Val, class: u32) -> Val {
        let header = self.fixed_word(object, 0, ALWAYS);
        self.matches(
            header,
            word(OBJECT_CLASS_MASK << OBJECT_CLASS_SHIFT, 0),
            word(class << OBJECT_CLASS_SHIFT, 0),
        )
    }

    fn seen_classes(&self) -> Vec<u32> {
        let class = |case: &Case| {
            if let Case::Indexed(class) = case {
                Some(*class)
            } else {
                None
            }
        };
        self.seen().cases.iter().filter_map(class).collect()
    }

    pub(super) fn length_of(&mut self, object: Val, class: u32, proof: Val) -> Option<Val> {
        if class != CLASS_ARRAY {
            let length = self.fixed_word(object, TYPED_LENGTH, proof);
            let length = self.unboxed(length, Type::NATURAL, ALWAYS);
            return Some(match self.buffer_size(object, proof) {
                Some(size) => self.compute("int_min($0, $1)", Type::NATURAL, &[length, size]),
                None => length,
            });
        }
        let place = Place::word(self, object, ARRAY_LENGTH, Class::LENGTH);
        let length = self.load(place.after(proof))?;
        // A sparse array can be longer than any int.
        let is_int = self.has_tags(length, Tags::INT);
        let proof = self.guard(is_int)?;
        Some(self.unboxed(length, Type::NATURAL, proof))
    }

    fn block_of(&mut self, array: Val, proof: Val) -> Option<Val> {
        let place = Place::word(self, array, ARRAY_ELEMENTS, Class::ELEMENTS);
        let block = self.load(place.after(proof))?;
        Some(self.unboxed(block, Type::Pointer(TAG_BLOCK), ALWAYS))
    }

    /// Whether the int is an index below the length.
    pub(super) fn is_below(&mut self, index: Val, length: Val) -> Val {
        match self.int_of(index).zip(self.int_of(length)) {
            Some((index, length)) => self.boolean(index < length),
            None => self.test("$0 < $1", &[index, length]),
        }
    }

    /// Whether it has an array literal's shape and prototype, and none of the flags.
    fn is_standard_array(&mut self, object: Val, flags: u32) -> Option<Val> {
        let header = self.header(object, 0)?;
        let has_shape = self.matches(header, word(flags, u32::MAX), word(0, ARRAY_SHAPE));
        let has_prototype = self.has_array_prototype(object)?;
        Some(self.and(has_shape, has_prototype))
    }

    fn has_array_prototype(&mut self, object: Val) -> Option<Val> {
        let (prototype, standard) = (
            self.link_of(object, OBJECT_PROTOTYPE, 0)?,
            self.builtin(Runtime::ArrayPrototype),
        );
        Some(self.same_bits(prototype, standard))
    }

    pub(super) fn is_plain_array(&mut self, value: Val) -> Option<Val> {
        if !self.seen().operands[0].meets(Tags::OBJECT)
            || !self.ty(value).tags().meets(Tags::OBJECT)
        {
            let is_other = self.has_tags(value, Tags::ALL - Tags::OBJECT);
            self.guard(is_other)?;
            return Some(self.boolean(false));
        }
        let object = match self.ty(value) {
            Type::Boxed(_) if self.seen().operands[0] != Tags::OBJECT => {
                self.compute("object_or_empty($0)", Type::INT, &[value])
            }
            _ => self.refine(value, Tags::OBJECT)?,
        };
        let (is_standard, is_protected) = (
            self.is_standard_array(object, ODD_ARRAY)?,
            self.is_protected(PROTECT_NO_INHERITED_ELEMENTS),
        );
        Some(self.and(is_standard, is_protected))
    }

    pub(super) fn keyed_access(&mut self, op: Op) -> Option<()> {
        let (receiver, key) = (self.operand(0), self.operand(1));
        let names: Vec<_> = (self.seen().cases.iter())
            .filter_map(|case| {
                if let Case::Property(property) = case {
                    Some(property)
                } else {
                    None
                }
            })
            .collect();
        let name_tags = Tags::STRING | Tags::tag(TAG_SYMBOL);
        if !names.is_empty() && matches!(op, Op::GetElement | Op::SetElement | Op::DefineElement) {
            let is_name = self.has_tags(key, name_tags);
            if self.seen().operands[1].is_within(name_tags) {
                self.guard(is_name)?;
            }
            let (yes, no) = self.split(is_name, true);
            if let Some(state) = yes {
                self.state = state;
                let proof = self.outcome(is_name).map_or(ALWAYS, |(_, proof)| proof);
                let outcome = self.operand_with(0, Tags::OBJECT).and_then(|object| {
                    let inputs = [
                        self.address_of(key),
                        self.state.memory[Class::TEXT.0],
                        proof,
                    ];
                    let atom = self.compute("low(peek($0 + KEY_WORD))", Type::INT, &inputs);
                    self.dispatch_on(
                        &names,
                        |builder, property| {
                            let expected = builder.bits(property.key);
                            let (is_key, has_shape) = (
                                builder.is_equal(atom, expected),
                                builder.has_shape(object, property)?,
                            );
                            Some(builder.and(is_key, has_shape))
                        },
                        |builder, property, proof| {
                            builder.use_property(object, object, property, proof)
                        },
                    )
                });
                outcome.inspect(|()| self.go_on());
            }
            self.state = no?;
        }
        let index = self.operand_with(1, Tags::NUMBER)?;
        let index = match self.ty(index) {
            Type::Double | Type::Number if self.slow_context().is_some() => {
                let int = self.compute("int_of_real($0)", Type::INT, &[index]);
                let is_exact = self.test("bits_of(real_of_int($0)) == bits_of($1)", &[int, index]);
                self.require(is_exact).map(|_| int)?
            }
            _ => self.exact_int(index)?,
        };
        if self.seen().cases.contains(&Case::Text) {
            self.side_by_tag(receiver, TAG_STRING, |builder, text| {
                let unit = builder.unit_at(text, index);
                let limit = builder.bits(256);
                let has_atom = builder.is_below(unit, limit);
                builder.require(has_atom)?;
                let character = builder.compute(CHARACTER, Type::Pointer(TAG_STRING), &[unit]);
                builder.give(character)
            })?;
        }
        let object = self.operand_with(0, Tags::OBJECT)?;
        let mut classes = self.seen_classes();
        classes.retain(|&class| class == CLASS_ARRAY || op != Op::DefineElement);
        self.dispatch_on(
            &classes,
            |builder, &class| Some(builder.has_class(object, class)),
            |builder, &class, proof| match (class, op.info().a) {
                (CLASS_ARRAY, FieldA::Source) => builder.set_element(object, index, proof),
                (CLASS_ARRAY, _) => builder.get_element(object, index, proof),
                _ => builder.typed_element(object, class, index, proof),
            },
        )
    }

    pub(super) fn unit_at(&mut self, text: Val, index: Val) -> Val {
        let inputs = [text, index, self.state.memory[Class::TEXT.0]];
        self.compute("unit_at($0, $1)", Type::Int(Span::new(-2, 0xFFFF)), &inputs)
    }

    fn element_at(&mut self, block: Val, index: Val, proof: Val) -> Place {
        let one = self.bits(1);
        Place::new(block, self.plus(index, one), Class::ELEMENT)
            .beyond()
            .after(proof)
    }

    /// Completes a read of an element that is not there.
    pub(super) fn give_nothing(&mut self) -> Option<()> {
        let nothing = self.literal(if self.instruction().op == Op::GetPresent {
            Value::HOLE
        } else {
            Value::UNDEFINED
        });
        self.give(nothing)
    }

    /// Goes on if the condition holds. If not, the array has no such element.
    fn unless_missing(&mut self, condition: Val, array: Val) -> Option<Val> {
        if !self.seen().is_odd {
            return self.require(condition);
        }
        let (is_standard, is_protected) = (
            self.is_standard_array(array, OBJECT_SPARSE)?,
            self.is_protected(PROTECT_NO_INHERITED_ELEMENTS),
        );
        let version = self.state.memory[Class::HEADER.0];
        let are_shaped = self.test("prototypes_are_shaped()", &[version]);
        for promise in [is_standard, is_protected, are_shaped] {
            self.require(promise)?;
        }
        let (yes, no) = self.split(condition, false);
        if let Some(state) = no {
            self.state = state;
            self.give_nothing();
            self.go_on();
        }
        self.state = yes?;
        self.outcome(condition).map(|(_, proof)| proof)
    }

    fn get_element(&mut self, array: Val, index: Val, proof: Val) -> Option<()> {
        let block = self.block_of(array, proof)?;
        let capacity = self.cell_length(block, ALWAYS);
        let is_inside = self.is_surely_below(index, capacity);
        let proof = self.unless_missing(is_inside, array)?;
        let place = self.element_at(block, index, proof);
        if !self.seen().is_odd || self.is_folded_here() {
            return self.access(place, false);
        }
        let value = self.load(place)?;
        let is_there = self.has_tags(value, Tags::ALL - Tags::HOLE);
        self.unless_missing(is_there, array)?;
        let value = self.guess(
            value,
            self.seen().result - Tags::HOLE - Tags::tag(TAG_UNDEFINED),
        )?;
        self.give(value)
    }

    fn set_element(&mut self, array: Val, index: Val, proof: Val) -> Option<()> {
        let header = self.header(array, 0)?;
        let is_ordinary = self.matches(header, word(ODD_ARRAY, 0), 0);
        self.require_behind(is_ordinary, proof)?;
        if self.instruction().op == Op::SetElement {
            // A hole could hide a setter, unless the prototypes are known to have no elements.
            for promise in [
                self.has_array_prototype(array)?,
                self.is_protected(PROTECT_NO_INHERITED_ELEMENTS),
            ] {
                self.require_behind(promise, proof)?;
            }
        }
        let value = self.source();
        if self.seen().grows && self.context_of(Runtime::FoldAppend).is_some() {
            let length = self.own_word(array, ARRAY_LENGTH, Class::LENGTH);
            let length = self.low_half(length);
            let is_past_end = self.is_less(length, index, true);
            self.guard(is_past_end)?;
            return self.append_to_shared(array, Some(index), value);
        }
        let (block, length) = (
            self.block_of(array, proof)?,
            self.length_of(array, CLASS_ARRAY, proof)?,
        );
        let capacity = self.cell_length(block, ALWAYS);
        let has_room = self.is_below(index, capacity);
        let proof = self.require(has_room)?;
        let place = self.element_at(block, index, proof);
        let is_inside = self.is_below(index, length);
        if !self.seen().grows {
            self.guard(is_inside)?;
        }
        let (inside, past_end) = self.split(is_inside, false);
        if let Some(state) = past_end {
            self.state = state;
            let is_shared = self.is_shared(array);
            let is_private = self.not(is_shared);
            let outcome = self.guard(is_private).and_then(|_| {
                let length = self.unboxed(place.offset, Type::NATURAL, ALWAYS);
                let length_place = Place::word(self, array, ARRAY_LENGTH, Class::LENGTH);
                self.store_all(&[(length_place, length), (place, value)])
            });
            outcome.inspect(|()| self.go_on());
        }
        self.state = inside?;
        self.access(place, true)
    }

    /// Records an element for the host to add in order.
    fn append_to_shared(&mut self, array: Val, index: Option<Val>, value: Val) -> Option<()> {
        self.refuse_token(value)?;
        let (address, target, value) = (self.real(array), self.boxed(array), self.boxed(value));
        // Only the first append can take the slot. Code is built in the order in which it runs.
        let is_first = !std::mem::replace(&mut self.has_appended, true);
        if is_first && index.is_none() && self.runs_once() && !self.is_distrusted() {
            let is_element = self.has_tags(value, Tags::ALL - Tags::HOLE);
            self.guard(is_element)?;
            self.attempt(ExitKind::Guess, "may_fill_slot($0)", &[address]);
            if self.ty(value).tags().meets(Tags::POINTER) {
                self.reserve_room(1);
            }
            self.statement("fill_slot($0)", &[value]);
            self.commit(0);
            self.graph.uses_slots = true;
            return Some(());
        }
        self.attempt(ExitKind::Guess, "may_append($0)", &[address]);
        let mut records = Vec::new();
        if let Some(index) = index {
            records.push([self.bits(FOLD_PUSH_AT), target, self.boxed(index)]);
        }
        records.push([self.bits(FOLD_PUSH), target, value]);
        self.record(&records);
        Some(())
    }

    pub(super) fn append(&mut self) -> Option<()> {
        let (array, value) = (self.operand(0), self.operand(1));
        let array = self.refine(array, Tags::OBJECT)?;
        let is_virtual = self.state.objects.contains_key(&array);
        if !is_virtual && !self.own_cells.contains(&array) && !self.seen().homes[0].in_arena {
            self.append_to_shared(array, None, value)?;
            let length = self.literal(Value::tagged(TAG_TOKEN, EMPTY_BLOCK));
            return self.give(length);
        }
        self.refuse_token(value)?;
        let (length, block) = (
            self.own_word(array, ARRAY_LENGTH, Class::LENGTH),
            self.own_word(array, ARRAY_ELEMENTS, Class::ELEMENTS),
        );
        let (elements, length_place) = (
            Place::word(self, array, ARRAY_ELEMENTS, Class::ELEMENTS),
            Place::word(self, array, ARRAY_LENGTH, Class::LENGTH),
        );
        let known = self
            .int_of(length)
            .filter(|&length| is_virtual && length < SHORT_BLOCK);
        let contents = self.state.objects.get(&block).cloned();
        if let Some(length) = known.filter(|&length| length == 0 || contents.is_some()) {
            let mut values =
                contents.map_or(Vec::new(), |words| words[1..=length as usize].to_vec());
            values.push(value);
            let (block, length) = (self.new_block(&values, length + 1), self.bits(length + 1));
            self.store_all(&[(elements, block), (length_place, length)])?;
            return self.give(length);
        }
        let inputs = [self.real(array), self.boxed(value)];
        self.note_allocation();
        self.attempt(ExitKind::Routine, "may_push($0)", &inputs[..1]);
        self.attempt(ExitKind::NoRoom, "has_room_to_push($0)", &inputs[..1]);
        let length = self.effect("push_element($0, $1)", Type::NATURAL, &inputs);
        self.commit(Class::ELEMENTS.bit() | Class::LENGTH.bit() | Class::ELEMENT.bit());
        self.note_contents(length_place, length);
        self.give(length)
    }

    pub(super) fn iterate(&mut self, op: Op) -> Option<()> {
        let source = self.operand_with(0, Tags::OBJECT)?;
        match op {
            Op::CloseIterator => Some(()),
            // A typed array keeps its length in the same word.
            Op::IteratorBound => {
                let length = self.length_of(source, CLASS_ARRAY, ALWAYS)?;
                self.give(length)
            }
            _ => {
                let is_protected = self.is_protected(PROTECT_ARRAY_ITERATION);
                self.require(is_protected)?;
                self.dispatch_on(
                    &self.seen_classes(),
                    |builder, &class| Some(builder.has_class(source, class)),
                    |builder, &class, proof| {
                        if class == CLASS_ARRAY {
                            let is_standard = builder.is_standard_array(source, OBJECT_SPARSE)?;
                            builder.require_behind(is_standard, proof)?;
                        } else {
                            builder.require_standard_length(source, class)?;
                            builder.require_attached(source, proof)?;
                        }
                        builder.give(source)
                    },
                )
            }
        }
    }
}
