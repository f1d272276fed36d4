//! Moves values between their boxed and unboxed forms.

use super::Builder;
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::Val;
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;

impl Builder<'_> {
    /// It allocates a virtual object. A token comes out unusable, since it could no longer be followed.
    pub(super) fn boxed(&mut self, value: Val) -> Val {
        let value = self.real(value);
        let (ty, tags) = (self.ty(value), self.ty(value).tags());
        if ty == Type::Pointer(TAG_TOKEN) {
            return self.word(Value::tagged(TAG_TOKEN, EMPTY_BLOCK).0);
        }
        if let Some(constant) = self.value_of(value) {
            return self.word(constant.0);
        }
        if let Some(origin) = self.graph[value].origin {
            return origin;
        }
        let text = match ty {
            Type::Bool => "box_boolean($0)",
            Type::Int(_) => "box_bits($0)",
            Type::Wide(_) => "box_wide($0)",
            Type::Double => {
                return self.compute("box_real($0)", Type::Boxed(Tags::DOUBLE), &[value]);
            }
            Type::Number => "narrow(box_real($0))",
            Type::Pointer(tag) => {
                let tag = self.bits(tag);
                return self.compute("join($1, $0)", Type::Boxed(tags), &[value, tag]);
            }
            Type::Boxed(_) | Type::Single | Type::Void => return value,
        };
        self.compute(text, Type::Boxed(tags), &[value])
    }

    /// For a boxed value that is known to be of the type, once `proof` has passed.
    pub(super) fn unboxed(&mut self, value: Val, ty: Type, proof: Val) -> Val {
        let Type::Boxed(tags) = self.ty(value) else {
            return value;
        };
        if let Some(constant) = self
            .value_of(value)
            .filter(|_| !matches!(ty, Type::Boxed(_)))
        {
            return self.literal(constant);
        }
        let text = match ty {
            Type::Boxed(_) if ty == Type::Boxed(tags) => return value,
            Type::Boxed(_) | Type::Void => "$0",
            Type::Single => {
                let double = self.unboxed(value, Type::Double, proof);
                let bits = self.single(double);
                return self.widened(bits);
            }
            Type::Bool => "low($0) != 0u",
            Type::Int(_) | Type::Pointer(_) => "low($0)",
            Type::Wide(_) => "wide_of_real(real_of($0))",
            Type::Double | Type::Number if tags == Tags::DOUBLE => "real($0)",
            Type::Double | Type::Number => "real_of($0)",
        };
        let result = self.compute(text, ty, &[value, proof]);
        if matches!(ty, Type::Double | Type::Number) {
            self.graph[result].origin = Some(value);
        }
        result
    }

    /// The type of a number that may be an int to the interpreter.
    pub(super) fn real_type(&self) -> Type {
        if self.frame().code.is_builtin() {
            Type::Number
        } else {
            Type::Double
        }
    }

    /// Whether its tag is one of these.
    pub(super) fn has_tags(&mut self, value: Val, wanted: Tags) -> Val {
        let mut tags = self.ty(value).tags();
        if tags == Tags::NUMBER && tags.meets(wanted) && !tags.is_within(wanted) {
            let boxed = self.boxed(value);
            tags = self.ty(boxed).tags();
        }
        if tags.is_within(wanted) || !tags.meets(wanted) {
            return self.boolean(tags.meets(wanted));
        }
        let (value, inside, outside) = (self.boxed(value), tags & wanted, tags - wanted);
        match (inside, inside.only_tag(), outside.only_tag()) {
            (Tags::DOUBLE, ..) => self.test("is_double($0)", &[value]),
            (Tags::NUMBER, ..) => self.test("is_number($0)", &[value]),
            (Tags::NULLISH, ..) => self.test("is_nullish($0)", &[value]),
            (_, Some(tag), _) => {
                let tag = self.bits(tag);
                self.test("high($0) == $1", &[value, tag])
            }
            (_, _, Some(_)) => {
                let is_outside = self.has_tags(value, outside);
                self.not(is_outside)
            }
            _ => {
                let mask = self.bits(inside.0.into());
                self.test("has_tags($0, $1)", &[value, mask])
            }
        }
    }

    /// Guards that its tag is one of these, and gives it the best type for them.
    pub(super) fn refine(&mut self, value: Val, mut wanted: Tags) -> Option<Val> {
        let Type::Boxed(tags) = self.ty(value) else {
            let fits = self.ty(value).tags().meets(wanted);
            return if fits {
                Some(value)
            } else {
                self.leave(ExitKind::Guess)
            };
        };
        // An exit costs a GPU lane far more than a test for the odd whole number.
        if self.on_gpu() && wanted.meets(Tags::DOUBLE) {
            wanted |= Tags::INT;
        }
        let fits = self.has_tags(value, wanted);
        let proof = self.guard(fits)?;
        let left = tags & wanted;
        Some(match left.only_tag() {
            Some(TAG_INT) => self.unboxed(value, Type::INT, proof),
            Some(TAG_BOOLEAN) => self.unboxed(value, Type::Bool, proof),
            Some(tag @ (TAG_UNDEFINED | TAG_NULL)) => self.literal(Value::tagged(tag, 0)),
            Some(tag @ TAG_STRING..TAG_TOKEN) => self.unboxed(value, Type::Pointer(tag), proof),
            _ if left == Tags::DOUBLE => self.compute("real($0)", Type::Double, &[value, proof]),
            _ if left == Tags::NUMBER => self.unboxed(value, self.real_type(), proof),
            _ => self.unboxed(value, Type::Boxed(left), proof),
        })
    }

    /// Unboxes it if only one kind of value has been seen.
    pub(super) fn guess(&mut self, value: Val, seen: Tags) -> Option<Val> {
        let is_one_kind =
            seen.only_tag().is_some() || (seen != Tags::NONE && seen.is_within(Tags::NUMBER));
        if is_one_kind
            && !self.is_distrusted()
            && matches!(self.ty(value), Type::Boxed(tags) if tags.meets(seen))
        {
            self.refine(value, seen)
        } else {
            Some(value)
        }
    }

    /// The operand, where the fast path needs one of these tags.
    pub(super) fn operand_with(&mut self, which: usize, needed: Tags) -> Option<Val> {
        let value = self.operand(which);
        if !matches!(self.ty(value), Type::Boxed(_)) && self.ty(value).tags().is_within(needed) {
            return Some(value);
        }
        let seen = self.seen().operands[which];
        if self.slow_context().is_some() {
            if !seen.meets(needed) {
                return self.detour();
            }
            let fits = self.has_tags(value, needed);
            self.require(fits)?;
        }
        let is_telling = (seen & needed).meets(self.ty(value).tags()) && !self.is_distrusted();
        self.refine(value, if is_telling { seen & needed } else { needed })
    }

    /// A token has no value yet, so no test may look at one.
    pub(super) fn refuse_token(&mut self, value: Val) -> Option<Val> {
        let is_plain = self.has_tags(value, Tags::ALL - Tags::TOKEN);
        self.guard(is_plain)
    }

    /// For a type that [`Type::join`] gave.
    pub(super) fn convert(&mut self, value: Val, ty: Type) -> Val {
        match ty {
            Type::Wide(_) => self.wide(value),
            Type::Double | Type::Number => self.double(value),
            Type::Single => self.single(value),
            Type::Boxed(_) => self.boxed(value),
            _ => self.real(value),
        }
    }

    /// A whole number, in 64 bits.
    pub(super) fn wide(&mut self, value: Val) -> Val {
        match (self.ty(value), self.graph.constant(value)) {
            (Type::Int(span), Some(_)) => self.constant(span.low as u64, Type::Wide(span)),
            (Type::Int(span), _) if span.low >= 0 => {
                self.compute("u64($0)", Type::Wide(span), &[value])
            }
            (Type::Int(span), _) => self.compute("widen($0)", Type::Wide(span), &[value]),
            _ => value,
        }
    }

    /// Any number, as a double.
    pub(super) fn double(&mut self, value: Val) -> Val {
        let text = match self.ty(value) {
            Type::Int(span) | Type::Wide(span) if span.low == span.high => {
                return self.constant((span.low as f64).to_bits(), Type::Double);
            }
            Type::Int(_) => "real_of_int($0)",
            Type::Wide(span) if span.is_within(Span::UNSIGNED) => "real_of_unsigned(low($0))",
            Type::Wide(_) => "real_of_wide($0)",
            _ => return value,
        };
        self.compute(text, Type::Double, &[value])
    }

    /// ToInt32 of a number, or the low half of anything else.
    pub(super) fn wrapped(&mut self, value: Val) -> Val {
        let value = self.real(value);
        match (self.ty(value), self.value_of(value)) {
            (Type::Int(_), _) => value,
            (_, Some(constant)) => {
                let wrap = |number: f64| (number % 4_294_967_296.0) as i64 as u32;
                self.bits(constant.as_number().map_or(constant.payload(), wrap))
            }
            (Type::Wide(span), _) => self.narrowed(value, span),
            (Type::Double | Type::Number, _) => self.compute("wrap_real($0)", Type::INT, &[value]),
            _ => self.low_half(value),
        }
    }

    pub(super) fn low_half(&mut self, value: Val) -> Val {
        let value = self.real(value);
        match (self.ty(value), self.value_of(value)) {
            (Type::Int(_), _) => value,
            (_, Some(constant)) => self.bits(constant.payload()),
            _ => {
                let boxed = self.boxed(value);
                self.compute("low($0)", Type::INT, &[boxed])
            }
        }
    }

    /// The low half of a wide number that lies in the span.
    pub(super) fn narrowed(&mut self, wide: Val, span: Span) -> Val {
        let span = if span.is_within(Span::INT) {
            span
        } else {
            Span::INT
        };
        self.compute("low($0)", Type::Int(span), &[wide])
    }

    /// Guards that the number has an int form.
    pub(super) fn exact_int(&mut self, value: Val) -> Option<Val> {
        match self.ty(value) {
            Type::Int(_) => Some(value),
            Type::Wide(span) => {
                let fits = self.test("fits_int($0)", &[value]);
                let proof = self.guard(fits)?;
                Some(self.compute(
                    "low($0)",
                    Type::Int(span.clamped(Span::INT)),
                    &[value, proof],
                ))
            }
            _ => {
                let int = self.compute("int_of_real($0)", Type::INT, &[value]);
                let is_exact = self.test("bits_of(real_of_int($0)) == bits_of($1)", &[int, value]);
                self.guard(is_exact)?;
                Some(int)
            }
        }
    }

    /// Gives a double its int form if the instruction has only ever given ints.
    pub(super) fn give_number(&mut self, value: Val) -> Option<()> {
        let is_int = self.seen().result == Tags::INT && !self.is_distrusted();
        let value = if is_int {
            self.exact_int(value)?
        } else {
            value
        };
        self.give(value)
    }
}
