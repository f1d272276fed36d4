//! With `--fast`, a script's arithmetic on fractions is done in f32. A result is widened at once, so
//! that nothing else need know. The next operation looks through that, and unused widenings are dropped.

use super::Builder;
use crate::specialise::graph::{Operation, Val};
use crate::specialise::types::Type;

/// Its input is the bits of a single.
pub const WIDEN: &str = "real_of_single($0)";

/// How far back the operations are followed that keep a number whole.
const WHOLE_DEPTH: u32 = 6;

impl Builder<'_> {
    fn is_fast(&self) -> bool {
        self.launch().is_fast
    }

    /// The bits of the single that it was widened from.
    pub(super) fn as_single(&self, value: Val) -> Option<Val> {
        let node = &self.graph[value];
        let is_widened = matches!(node.operation, Operation::Compute(WIDEN));
        (is_widened && self.is_fast()).then(|| node.inputs[0])
    }

    /// Any number, as the bits of the nearest single.
    pub(super) fn single(&mut self, value: Val) -> Val {
        match (self.as_single(value), self.ty(value)) {
            (Some(bits), _) => bits,
            (_, Type::Int(_)) => self.compute("single_of_int($0)", Type::INT, &[value]),
            _ => {
                let double = self.double(value);
                self.compute("float_to_f32(bits_of($0))", Type::INT, &[double])
            }
        }
    }

    pub(super) fn widened(&mut self, bits: Val) -> Val {
        self.compute(WIDEN, Type::Double, &[bits])
    }

    /// Indexes, hashes and random seeds would be ruined by rounding.
    fn is_whole(&self, value: Val, depth: u32) -> bool {
        let node = &self.graph[value];
        match node.operation {
            _ if node.ty.span().is_some() => true,
            Operation::Constant(bits) => f64::from_bits(bits).fract() == 0.0,
            Operation::Compute("real_floor($0)") => true,
            Operation::Compute(
                "real_add($0, $1)"
                | "real_sub($0, $1)"
                | "real_mul($0, $1)"
                | "real_of_int($0)"
                | "real_of_wide($0)"
                | "real_of_unsigned(low($0))",
            ) => depth > 0 && node.inputs.iter().all(|&it| self.is_whole(it, depth - 1)),
            _ => false,
        }
    }

    /// Does in singles what the text does in doubles, if that is allowed. Built-ins stay exact.
    pub(super) fn on_singles(&mut self, text: &'static str, a: Val, b: Val) -> Option<Val> {
        if !self.is_fast() || self.frame().code.is_builtin() {
            return None;
        }
        let has_fraction = !self.is_whole(a, WHOLE_DEPTH) || !self.is_whole(b, WHOLE_DEPTH);
        let has_single = self.as_single(a).or(self.as_single(b)).is_some();
        let (text, ty, applies) = match text {
            "real_add($0, $1)" => ("single_add($0, $1)", Type::INT, has_fraction),
            "real_sub($0, $1)" => ("single_sub($0, $1)", Type::INT, has_fraction),
            "real_mul($0, $1)" => ("single_mul($0, $1)", Type::INT, has_fraction),
            "real_div($0, $1)" => ("single_div($0, $1)", Type::INT, has_fraction),
            "real_sqrt($0)" => ("single_sqrt($0)", Type::INT, has_fraction),
            "real_abs($0)" => ("$0 & ~INT_SIGN", Type::INT, has_single),
            "real_negate($0)" => ("$0 ^ INT_SIGN", Type::INT, has_single),
            "real_less($0, $1)" => ("single_less($0, $1)", Type::Bool, has_single),
            "real_less_equal($0, $1)" => ("single_less_equal($0, $1)", Type::Bool, has_single),
            _ => return None,
        };
        let inputs = applies.then(|| [self.single(a), self.single(b)])?;
        let result = self.compute(text, ty, &inputs);
        Some(if ty == Type::Bool {
            result
        } else {
            self.widened(result)
        })
    }
}
