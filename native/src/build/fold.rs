//! Finds the operations whose result is known without running them.

use super::*;

impl Builder<'_> {
    pub fn fold(&mut self, op: Op, inputs: &[Val], ty: Type) -> Option<Val> {
        if ty.is_whole() && ty.min == ty.max && !op.is_required() {
            return Some(self.floating(Op::Constant(ty.min as u64), ty));
        }
        let constants: Option<SmallVec<[u64; 3]>> =
            inputs.iter().map(|&it| self.graph.constant(it)).collect();
        let evaluated = constants.and_then(|bits| self.evaluate(op, inputs, &bits, ty));
        evaluated.or_else(|| self.simplify(op, inputs, ty))
    }

    fn evaluate(&mut self, op: Op, inputs: &[Val], bits: &[u64], ty: Type) -> Option<Val> {
        let from = self.ty(*inputs.first()?);
        let (a, b) = (bits[0], bits.get(1).copied().unwrap_or(0));
        let (x, y) = (f64::from_bits(a), f64::from_bits(b));
        let int = match (op, from.rep) {
            (Op::Box, _) => return Some(self.word(from.boxed(a))),
            (Op::Join, _) => return Some(self.word(Value::tagged(a as u32, b as u32))),
            (Op::AsFloat, _) => return Some(self.float(x)),
            (Op::ToFloat, Rep::Int | Rep::Wide) => return Some(self.float(a as i64 as f64)),
            (Op::ToWide, Rep::Int) => return Some(self.wide(a as i64)),
            (Op::ToUnsigned, _) => return Some(self.wide((a as u32).into())),
            (Op::Negate, _) => return Some(self.float(-x)),
            (Op::Compare(Relation::Equal), Rep::Tagged | Rep::Bool) => {
                return Some(self.boolean(a == b));
            }
            (Op::Compare(relation), Rep::Float) => {
                return Some(self.boolean(match relation {
                    Relation::Equal => x == y,
                    Relation::Less => x < y,
                    _ => x <= y,
                }));
            }
            (Op::Not, _) => return Some(self.boolean(a == 0)),
            (Op::Low | Op::Address, _) | (Op::ToInt, Rep::Wide | Rep::Bool) => a as i32,
            (Op::ToInt, Rep::Float) if x.abs() < 9e18 => x as i64 as i32,
            (Op::High, _) => (a >> 32) as i32,
            (Op::LeadingZeros, _) => (a as u32).leading_zeros() as i32,
            _ if ty.rep != Rep::Int || from.rep != Rep::Int => return None,
            (Op::Add, _) => (a as i32).wrapping_add(b as i32),
            (Op::Subtract, _) => (a as i32).wrapping_sub(b as i32),
            (Op::Multiply, _) => (a as i32).wrapping_mul(b as i32),
            (Op::Remainder, _) => (a as i32).checked_rem(b as i32)?,
            (Op::And, _) => (a & b) as i32,
            (Op::Or, _) => (a | b) as i32,
            (Op::Xor, _) => (a ^ b) as i32,
            (Op::ShiftLeft, _) => (a as i32).wrapping_shl(b as u32),
            (Op::ShiftRight, _) => (a as i32).wrapping_shr(b as u32),
            (Op::ShiftRightUnsigned, _) => (a as u32).wrapping_shr(b as u32) as i32,
            _ => return None,
        };
        Some(self.int(int))
    }

    fn simplify(&mut self, op: Op, inputs: &[Val], ty: Type) -> Option<Val> {
        let first = *inputs.first()?;
        let maker = &self.graph[self.graph.root(first)];
        let (made_by, parts) = (maker.op, maker.inputs.clone());
        let constant = |index: usize| self.graph.constant(*inputs.get(index)?);
        let part_is = |rep| self.ty(parts[0]).rep == rep;
        match (op, made_by) {
            (Op::Select, _) if inputs[1] == inputs[2] => Some(inputs[1]),
            (Op::Select, Op::Constant(truth)) => Some(inputs[if truth != 0 { 1 } else { 2 }]),
            (Op::Not, Op::Not) => Some(parts[0]),
            (Op::Low, Op::Join) => Some(parts[1]),
            (Op::High, Op::Join) => Some(parts[0]),
            (Op::Low, Op::Box) | (Op::ToInt, Op::ToWide | Op::ToFloat) if part_is(Rep::Int) => {
                Some(parts[0])
            }
            (Op::ToInt, Op::ToUnsigned) => Some(parts[0]),
            (Op::And | Op::Or, _) if ty.rep == Rep::Bool => {
                let (known, other) = match (constant(0), constant(1)) {
                    (Some(_), _) => (0, 1),
                    (_, Some(_)) => (1, 0),
                    _ => return None,
                };
                let decides = (constant(known) != Some(0)) == (op == Op::Or);
                Some(inputs[if decides { known } else { other }])
            }
            (Op::Add | Op::Subtract | Op::Or | Op::Xor, _)
            | (Op::ShiftLeft | Op::ShiftRight | Op::ShiftRightUnsigned, _) => {
                (ty.is_whole() && constant(1) == Some(0)).then_some(first)
            }
            (Op::Compare(relation), _) => {
                let truth = self.decide(relation, first, inputs[1])?;
                Some(self.boolean(truth))
            }
            _ => None,
        }
    }

    /// What the ranges of two values, or their being one value, say of a comparison.
    fn decide(&self, relation: Relation, a: Val, b: Val) -> Option<bool> {
        let (left, right) = (self.ty(a), self.ty(b));
        if left.rep != Rep::Float && self.graph.root(a) == self.graph.root(b) {
            return Some(matches!(relation, Relation::Equal | Relation::LessEqual));
        }
        let is_natural = left.min >= 0 && right.min >= 0;
        let (always, never) = match relation {
            _ if !left.is_whole() => return None,
            Relation::Equal => (
                left.min == right.max && left.max == right.min,
                left.max < right.min || left.min > right.max,
            ),
            Relation::Below if !is_natural => (false, left.max < 0 && right.min >= 0),
            Relation::Less | Relation::Below => (left.max < right.min, left.min >= right.max),
            Relation::LessEqual => (left.max <= right.min, left.min > right.max),
        };
        (always || never).then_some(always)
    }
}
