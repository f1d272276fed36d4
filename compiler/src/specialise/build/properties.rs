//! Named properties: a test of each header on the way to the slot, for each case that was seen.

use super::calls::Call;
use super::memory::{Class, Place};
use super::{ALWAYS, Builder};
use crate::specialise::graph::Val;
use crate::specialise::profile::{Access, Case, Property};
use crate::specialise::types::{Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};

impl Builder<'_> {
    pub(super) fn header(&mut self, object: Val, side: usize) -> Option<Val> {
        let place = Place::word(self, object, 0, Class::HEADER);
        self.load(Place { side, ..place })
    }

    pub(super) fn link_of(&mut self, object: Val, link: u32, side: usize) -> Option<Val> {
        let place = Place::word(self, object, link, Class::LINKS);
        self.load(Place { side, ..place })
    }

    pub(super) fn has_shape(&mut self, object: Val, property: &Property) -> Option<Val> {
        let header = self.header(object, 0)?;
        Some(self.matches(header, u64::MAX, property.headers[0]))
    }

    pub(super) fn named_access(&mut self, op: Op) -> Option<()> {
        let mut receiver = self.operand(0);
        let seen = self.seen().operands[0];
        if op == Op::GetGlobal {
            receiver = self.builtin(Runtime::GlobalObject);
        } else if matches!(op, Op::GetProperty | Op::GetLength) && seen.meets(Tags::STRING) {
            let as_text = |builder: &mut Self, text| {
                if op == Op::GetProperty {
                    let prototype = builder.builtin(Runtime::StringPrototype);
                    return builder.access_cases(text, prototype);
                }
                let length = builder.cell_length(text, ALWAYS);
                builder.give(length)
            };
            self.side_by_tag(receiver, TAG_STRING, as_text)?;
        }
        if op != Op::GetGlobal {
            receiver = self.operand_with(0, Tags::OBJECT)?;
        }
        self.access_cases(receiver, receiver)
    }

    /// Completes the instruction in another way if the value has the tag. The rest go on.
    pub(super) fn side_by_tag(
        &mut self,
        value: Val,
        tag: u32,
        body: impl Fn(&mut Self, Val) -> Option<()>,
    ) -> Option<()> {
        let has_tag = self.has_tags(value, Tags::tag(tag));
        if self.seen().operands[0] == Tags::tag(tag) {
            self.guard(has_tag)?;
        }
        let (yes, no) = self.split(has_tag, true);
        if let Some(state) = yes {
            self.state = state;
            let proof = self.outcome(has_tag).map_or(ALWAYS, |(_, proof)| proof);
            let value = self.unboxed(value, Type::Pointer(tag), proof);
            if body(self, value).is_some() {
                self.go_on();
            }
        }
        self.state = no?;
        Some(())
    }

    fn access_cases(&mut self, receiver: Val, holder: Val) -> Option<()> {
        let mut cases: Vec<&Case> = self.seen().cases.iter().collect();
        cases.retain(|case| matches!(case, Case::Property(_) | Case::Indexed(_)));
        self.dispatch_on(
            &cases,
            |builder, case| match case {
                Case::Property(property) => builder.has_shape(holder, property),
                Case::Indexed(class) => Some(builder.has_class(holder, *class)),
                _ => None,
            },
            |builder, case, proof| match case {
                Case::Property(property) => builder.use_property(receiver, holder, property, proof),
                Case::Indexed(class) => {
                    if *class != CLASS_ARRAY {
                        builder.require_standard_length(holder, *class)?;
                    }
                    let length = builder.length_of(holder, *class, proof)?;
                    builder.give(length)
                }
                _ => None,
            },
        )
    }

    fn slot_of(
        &mut self,
        object: Val,
        header: u64,
        slot: u32,
        side: usize,
        proof: Val,
    ) -> Option<Place> {
        let size = Value(header).tag() >> OBJECT_SIZE_SHIFT & MAX_OBJECT_WORDS;
        if slot < size {
            let is_array =
                Value(header).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK == CLASS_ARRAY;
            let class = if is_array && slot == ARRAY_LENGTH {
                Class::LENGTH
            } else {
                Class::property(slot)
            };
            return Some(Place {
                side,
                ..Place::word(self, object, slot, class).after(proof)
            });
        }
        // `undefined` has the address of the empty block.
        let spill = self.link_of(object, OBJECT_SPILL, side)?;
        let spill = self.address_of(spill);
        let (index, length) = (self.bits(slot - size), self.cell_length(spill, proof));
        let has_room = self.is_less(index, length, false);
        let proof = self.require(has_room)?;
        Some(Place {
            side,
            ..Place::word(self, spill, slot - size + 1, Class::property(slot)).after(proof)
        })
    }

    /// `first` has the property's first header.
    pub(super) fn use_property(
        &mut self,
        receiver: Val,
        first: Val,
        property: &Property,
        first_proof: Val,
    ) -> Option<()> {
        let (mut holder, mut side, mut proof) = (first, 0, first_proof);
        for &expected in &property.headers[1..] {
            // These loads may run ahead of the guards. Past the last prototype they stay at the empty
            // block, whose header matches no object's.
            let prototype = self.link_of(holder, OBJECT_PROTOTYPE, side)?;
            holder = match self.ty(prototype) {
                Type::Boxed(_) => self.compute("object_or_empty($0)", Type::INT, &[prototype]),
                _ => self.address_of(prototype),
            };
            side = 1;
            let header = self.header(holder, side)?;
            let is_expected = self.matches(header, u64::MAX, expected);
            proof = self.require_behind(is_expected, first_proof)?;
        }
        if property.is_exhaustive {
            let prototype = self.link_of(holder, OBJECT_PROTOTYPE, side)?;
            let is_last = self.has_tags(prototype, Tags::NULLISH);
            self.require_behind(is_last, first_proof)?;
        }
        let (own, last) = (
            property.headers[0],
            property.headers[property.headers.len() - 1],
        );
        match property.access {
            Access::Missing => {
                let undefined = self.undefined();
                self.give(undefined)
            }
            Access::Read | Access::Write => {
                let place = self.slot_of(holder, last, property.slot, side, proof)?;
                self.access(place, property.access == Access::Write)
            }
            Access::Getter => {
                let place = self.slot_of(holder, last, property.slot, side, proof)?;
                let pair = self.load(place)?;
                let pair = self.refine(pair, Tags::tag(TAG_BLOCK))?;
                let place = Place::word(self, pair, ACCESSOR_GETTER, Class::LINKS);
                let callee = self.load(Place { side, ..place })?;
                let window = self.frame().code.frame_size();
                self.call_seen(Call {
                    callee,
                    receiver,
                    new_target: None,
                    arguments: Vec::new(),
                    window,
                    mode: RETURN_VALUE,
                })
            }
            Access::Add(shape) => {
                if matches!(self.instruction().op, Op::SetProperty | Op::SetElement)
                    && !property.is_exhaustive
                    && property.headers.len() == 1
                {
                    let key = self.bits(property.key);
                    let is_plain =
                        self.test("(high(heap[$0 + KEY_WORD]) & KEY_GUARDED) == 0u", &[key]);
                    self.require(is_plain)?;
                }
                let place = self.slot_of(first, own, property.slot, 0, first_proof)?;
                let header = Place::word(self, first, 0, Class::HEADER);
                let stores = [
                    (header, self.word(word(Value(own).tag(), shape))),
                    (place, self.source()),
                ];
                self.store_all(&stores)
            }
        }
    }

    /// A condition that means nothing until `earlier` has passed.
    pub(super) fn require_behind(&mut self, condition: Val, earlier: Val) -> Option<Val> {
        if let Some((true, proof)) = self.outcome(condition) {
            return Some(proof);
        }
        let is_ahead = self.graph.constant(condition).is_none()
            && self.level_of(&[condition]) < self.level_of(&[earlier]);
        let condition = if is_ahead {
            self.test("$0", &[condition, earlier])
        } else {
            condition
        };
        self.require(condition)
    }
}
