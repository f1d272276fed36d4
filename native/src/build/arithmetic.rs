//! Operators on numbers. Whole numbers carry a range, and stay in 32 or 64 bits while that is exact.

use super::*;
use crate::types::MAX_EXACT;

/// The range of the result, which may be beyond any representation's.
fn range(op: Op, a: Type, b: Type) -> Type {
    let ends = match op {
        Op::Add => [a.min + b.min, a.max + b.max].repeat(2),
        Op::Subtract => [a.min - b.max, a.max - b.min].repeat(2),
        _ => [a.min, a.max]
            .into_iter()
            .flat_map(|end| [b.min, b.max].map(|other| end.saturating_mul(other)))
            .collect(),
    };
    let (min, max) = (ends.iter().min(), ends.iter().max());
    Type::wide(*min.unwrap_or(&0), *max.unwrap_or(&0))
}

fn clamped(range: Type, to: Type) -> Type {
    let [min, max] = [range.min, range.max].map(|end| end.clamp(to.min, to.max));
    Type { min, max, ..to }
}

impl Builder<'_> {
    /// `B` and `C`, on the path where both are like numbers.
    pub fn number_like_operands(&mut self) -> Flow<[Val; 2]> {
        let (seen, b) = (self.seen(), self.b());
        let b = self.narrowed(b, seen.b)?;
        let c = match self.instruction().c {
            Operand::Unused => self.int(0),
            _ => {
                let c = self.c();
                self.narrowed(c, seen.c)?
            }
        };
        let tests = [b, c].map(|it| self.has_tag(it, Tags::NUMBER_LIKE));
        let both = self.both(tests[0], tests[1]);
        self.require(both, true)?;
        Some([b, c].map(|it| self.best(it)))
    }

    pub fn numeric_operands(&mut self) -> Flow<[Val; 2]> {
        Some(self.number_like_operands()?.map(|it| self.number(it)))
    }

    fn expects_int(&self) -> bool {
        self.seen().a == Tags::INT && self.strikes() == 0
    }

    fn expects_whole(&self) -> bool {
        !self.seen().has(SEEN_FRACTION) && self.strikes() == 0
    }

    /// Built-ins count on ints giving ints. A script only needs them to keep its guesses good.
    fn float_result(&self, operands: &[Val]) -> Type {
        let may_be_ints = operands.iter().all(|&it| self.tags(it).meets(Tags::INT));
        match may_be_ints && (self.in_builtin() || !self.seen().a.meets(Tags::DOUBLE)) {
            true => Type::NUMBER,
            false => Type::DOUBLE,
        }
    }

    fn on_floats(&mut self, op: Op, operands: [Val; 2], ty: Type) -> Val {
        let inputs = operands.map(|it| self.as_float(it));
        self.compute(op, &inputs, ty)
    }

    fn guard_range(&mut self, wide: Val, range: Type, reason: Reason) -> Flow<Val> {
        let [min, span] = [range.min, range.max - range.min + 1].map(|it| self.wide(it));
        let unbounded = Type::wide(i64::MIN, i64::MAX);
        let distance = self.compute(Op::Subtract, &[wide, min], unbounded);
        let fits = self.compare(Relation::Below, distance, span);
        let proof = self.guard_for(fits, reason)?;
        Some(self.refine(wide, range, proof))
    }

    /// Guesses that a float is a whole number in the range.
    pub fn guess_wide(&mut self, float: Val, range: Type, reason: Reason) -> Flow<Val> {
        let wide = self.compute(Op::ToWide, &[float], Type::wide(i64::MIN, i64::MAX));
        let back = self.as_float(wide);
        let is_exact = self.same_bits(back, float);
        self.guard_for(is_exact, reason)?;
        self.guard_range(wide, range, reason)
    }

    /// Gives a float, as an int if that is all that the instruction has given.
    fn give_narrowed(&mut self, float: Val) -> Flow {
        if !self.expects_int() {
            return self.give(float);
        }
        let (int, is_exact) = self.as_int(float, false);
        self.guard(is_exact)?;
        self.give(int)
    }

    /// `Add`, `Subtract` or `Multiply`.
    pub fn combine(&mut self, op: Op, [a, b]: [Val; 2]) -> Flow {
        let (left, right) = (self.ty(a), self.ty(b));
        if !left.is_whole() || !right.is_whole() {
            let result = self.on_floats(op, [a, b], self.float_result(&[a, b]));
            return self.give(result);
        }
        let range = range(op, left, right);
        let may_negate_zero =
            |zero: Type, other: Type| zero.min <= 0 && zero.max >= 0 && other.min < 0;
        let may_be_minus_zero =
            op == Op::Multiply && (may_negate_zero(left, right) || may_negate_zero(right, left));
        let is_sure = range.lies_in(Type::WIDE) && !may_be_minus_zero;
        if !is_sure && !self.expects_whole() {
            let result = self.on_floats(op, [a, b], self.float_result(&[a, b]));
            return self.give(result);
        }
        let are_ints = left.rep == Rep::Int && right.rep == Rep::Int;
        let (inputs, result) = if are_ints && range.lies_in(Type::INT) {
            ([a, b], self.compute(op, &[a, b], clamped(range, Type::INT)))
        } else if are_ints && self.expects_int() {
            ([a, b], self.checked_int(op, [a, b], range)?)
        } else {
            let inputs = [a, b].map(|it| self.as_wide(it));
            let may_wrap = range.min == i64::MIN || range.max == i64::MAX;
            let mut result = match may_wrap {
                true => self.compute(Op::CheckedMultiply, &inputs, range),
                false => self.compute(op, &inputs, range),
            };
            if !range.lies_in(Type::WIDE) {
                result = self.guard_range(result, clamped(range, Type::WIDE), Reason::Guess)?;
            }
            (inputs, result)
        };
        if may_be_minus_zero {
            self.guard_sign_of_zero(inputs, result)?;
        }
        self.give(result)
    }

    fn checked_int(&mut self, op: Op, [a, b]: [Val; 2], range: Type) -> Flow<Val> {
        let ty = clamped(range, Type::INT);
        let Some(step) = self.constant_int(b).filter(|_| op != Op::Multiply) else {
            let checked = match op {
                Op::Add => Op::CheckedAdd,
                Op::Subtract => Op::CheckedSubtract,
                _ => Op::CheckedMultiply,
            };
            return Some(self.compute(checked, &[a, b], ty));
        };
        // A comparison and its branch make one step, which a test of the flags does not.
        let step = i64::from(step) * if op == Op::Add { 1 } else { -1 };
        let end = if step > 0 { i32::MAX } else { i32::MIN };
        let limit = self.int((i64::from(end) - step) as i32);
        let [low, high] = if step > 0 { [a, limit] } else { [limit, a] };
        let fits = self.compare(Relation::LessEqual, low, high);
        let proof = self.guard(fits)?;
        Some(self.compute_after(op, &[a, b], ty, proof))
    }

    fn guard_sign_of_zero(&mut self, factors: [Val; 2], product: Val) -> Flow<BlockId> {
        let (ty, zero) = match self.ty(product).rep {
            Rep::Int => (Type::INT, self.int(0)),
            _ => (Type::wide(i64::MIN, i64::MAX), self.wide(0)),
        };
        let signs = self.compute(Op::Or, &factors, ty);
        let is_zero = self.compare(Relation::Equal, product, zero);
        let is_negative = self.compare(Relation::Less, signs, zero);
        let is_minus_zero = self.both(is_zero, is_negative);
        let is_right = self.not(is_minus_zero);
        self.guard(is_right)
    }

    pub fn negate(&mut self) -> Flow {
        let [number, _] = self.numeric_operands()?;
        if self.ty(number).is_whole() && self.expects_whole() {
            let minus_one = self.int(-1);
            return self.combine(Op::Multiply, [number, minus_one]);
        }
        let float = self.as_float(number);
        let negated = self.compute(Op::Negate, &[float], self.float_result(&[number]));
        self.give(negated)
    }

    pub fn divide(&mut self) -> Flow {
        let [a, b] = self.numeric_operands()?;
        let may_be_ints = [a, b].iter().all(|&it| self.tags(it).meets(Tags::INT));
        let is_narrowed = may_be_ints && (self.in_builtin() || self.seen().a.meets(Tags::INT));
        let ty = [Type::DOUBLE, Type::NUMBER][usize::from(is_narrowed)];
        let quotient = match self.constant_int(b) {
            Some(divisor @ 1..) if (divisor as u32).is_power_of_two() => {
                let reciprocal = self.float(1.0 / f64::from(divisor));
                self.on_floats(Op::Multiply, [a, reciprocal], ty)
            }
            _ => self.on_floats(Op::Divide, [a, b], ty),
        };
        self.give_narrowed(quotient)
    }

    pub fn remainder(&mut self) -> Flow {
        let [a, mut b] = self.numeric_operands()?;
        let divisor = self.graph.constant(b).map(f64::from_bits);
        if let Some(large) = divisor.filter(|_| self.ty(b).rep == Rep::Float)
            && large.fract() == 0.0
            && (1.0..MAX_EXACT as f64).contains(&large)
        {
            b = self.wide(large as i64);
        }
        let (left, right) = (self.ty(a), self.ty(b));
        let is_sure = left.min >= 0 && right.min > 0;
        if !left.is_whole() || !right.is_whole() || !(is_sure || self.expects_whole()) {
            let remainder = self.on_floats(Op::Remainder, [a, b], Type::NUMBER);
            return self.give_narrowed(remainder);
        }
        let ty = left.join(right);
        let zero = self.int(0);
        let [a, b, zero] = [a, b, zero].map(|it| self.converted(it, ty));
        let is_natural = self.compare(Relation::LessEqual, zero, a);
        self.guard(is_natural)?;
        let is_positive = self.compare(Relation::Less, zero, b);
        self.guard(is_positive)?;
        let max = left.max.min(right.max - 1).max(0);
        let remainder = self.compute_here(Op::Remainder, &[a, b], Type { min: 0, max, ..ty });
        let remainder = self.number(remainder);
        self.give(remainder)
    }

    pub fn bitwise(&mut self, op: Op) -> Flow {
        let [a, mut b] = self.number_like_operands()?.map(|it| {
            let value = self.unboxed(it);
            self.wrapped(value)
        });
        if self.instruction().op == Bytecode::BitNot {
            b = self.int(-1);
        }
        let (left, right) = (self.ty(a), self.ty(b));
        let shift = self.constant_int(b).map(|count| count & 31);
        let naturals = [left, right].into_iter().filter(|it| it.min >= 0);
        let all_ones = |max: i64| (max as u64 + 1).next_power_of_two() as i64 - 1;
        let ty = match (op, shift) {
            (Op::And, _) => (naturals.map(|it| it.max).min()).map(|max| Type::int(0, max)),
            (Op::Or | Op::Xor, _) if left.min >= 0 && right.min >= 0 => {
                Some(Type::int(0, all_ones(left.max.max(right.max))))
            }
            (Op::ShiftLeft, Some(count)) => Some(Type::int(left.min << count, left.max << count)),
            (Op::ShiftRight, Some(count)) => Some(Type::int(left.min >> count, left.max >> count)),
            (Op::ShiftRight, None) => Some(Type::int(left.min.min(0), left.max.max(0))),
            (Op::ShiftRightUnsigned, _) if left.min >= 0 => {
                Some(Type::int(0, left.max >> shift.unwrap_or(0)))
            }
            (Op::ShiftRightUnsigned, Some(count)) => Some(Type::int(0, 0xFFFF_FFFF >> count)),
            _ => None,
        };
        let ty = ty.filter(|it| it.lies_in(Type::INT)).unwrap_or(Type::INT);
        let result = self.compute(op, &[a, b], ty);
        match op {
            Op::ShiftRightUnsigned => self.give_unsigned(result),
            _ => self.give(result),
        }
    }

    /// Gives the number that an int's bits are if they have no sign.
    pub fn give_unsigned(&mut self, bits: Val) -> Flow {
        let result = if self.ty(bits).min >= 0 {
            bits
        } else if self.expects_int() && self.in_builtin() {
            let zero = self.int(0);
            let is_natural = self.compare(Relation::LessEqual, zero, bits);
            let proof = self.guard(is_natural)?;
            self.refine(bits, Type::NATURAL, proof)
        } else {
            self.compute(Op::ToUnsigned, &[bits], Type::UNSIGNED)
        };
        self.give(result)
    }

    /// The opcodes that stand in for functions of `Math`.
    pub fn math(&mut self) -> Flow {
        let Instruction { op, extra, .. } = self.instruction();
        if extra != 0 && !self.is_protected(PROTECT_MATH) {
            let guard = self.register(extra);
            let is_original = self.has_tag(guard, Tags::UNDEFINED);
            self.require(is_original, true)?;
        }
        if op == Bytecode::Imul {
            return self.bitwise(Op::Multiply);
        }
        let [a, b] = self.numeric_operands()?;
        let (left, right) = (self.ty(a), self.ty(b));
        let result = match op {
            Bytecode::Sqrt => {
                let float = self.as_float(a);
                self.compute(Op::Sqrt, &[float], Type::DOUBLE)
            }
            Bytecode::Floor if left.is_whole() => a,
            Bytecode::Floor => {
                let floor = self.compute(Op::Floor, &[a], Type::NUMBER);
                if self.expects_int() || !self.expects_whole() {
                    return self.give_narrowed(floor);
                }
                self.guess_wide(floor, Type::WIDE, Reason::Guess)?
            }
            Bytecode::Abs if left.is_whole() => {
                let wide = self.as_wide(a);
                let size = self.compute(Op::Abs, &[wide], Type::wide(0, left.max.max(-left.min)));
                let size = self.number(size);
                return self.give_narrowed(size);
            }
            Bytecode::Abs => self.compute(Op::Abs, &[a], self.float_result(&[a])),
            _ => {
                let (op, pick): (_, fn(i64, i64) -> i64) = match op {
                    Bytecode::Min => (Op::Min, i64::min),
                    _ => (Op::Max, i64::max),
                };
                let mut ty = left.join(right);
                if ty.is_whole() {
                    (ty.min, ty.max) = (pick(left.min, right.min), pick(left.max, right.max));
                }
                let inputs = [a, b].map(|it| self.converted(it, ty));
                let extreme = self.compute(op, &inputs, ty);
                self.number(extreme)
            }
        };
        self.give(result)
    }
}
