//! Constants, and the conversions between representations.

use super::*;

impl Builder<'_> {
    pub fn int(&mut self, value: i32) -> Val {
        let value = i64::from(value);
        self.floating(Op::Constant(value as u64), Type::int(value, value))
    }

    pub fn wide(&mut self, value: i64) -> Val {
        self.floating(Op::Constant(value as u64), Type::wide(value, value))
    }

    pub fn float(&mut self, value: f64) -> Val {
        self.floating(Op::Constant(value.to_bits()), Type::DOUBLE)
    }

    pub fn boolean(&mut self, value: bool) -> Val {
        self.floating(Op::Constant(value.into()), Type::BOOL)
    }

    /// A tagged constant. If it is a pointer, its cell must be one that never moves.
    pub fn word(&mut self, value: Value) -> Val {
        let ty = Type::tagged(Tags::of(value.tag()));
        self.floating(Op::Constant(value.0), ty)
    }

    /// A constant, unboxed if it can be.
    pub fn literal(&mut self, value: Value) -> Val {
        match value.tag() {
            TAG_INT => self.int(value.payload() as i32),
            TAG_BOOLEAN => self.boolean(value.payload() != 0),
            ..TAG_INT => self.float(f64::from_bits(value.0)),
            _ => self.word(value),
        }
    }

    pub fn constant_int(&self, value: Val) -> Option<i32> {
        let bits = self.graph.constant(value)?;
        (self.ty(value).rep == Rep::Int).then_some(bits as i32)
    }

    pub fn argument_count(&mut self) -> Val {
        match self.frame().call {
            Some((count, _)) => self.int(count as i32),
            None => {
                let count = self.floating(Op::ArgumentCount, Type::int(0, MAX_ARGUMENTS.into()));
                self.known(count)
            }
        }
    }

    /// The value with all that has been learnt of it, unboxed if its tag allows.
    pub fn best(&mut self, value: Val) -> Val {
        let value = self.known(value);
        let Node { op, ty, .. } = self.graph[value];
        if ty.rep != Rep::Tagged {
            return value;
        }
        let root = &self.graph[self.graph.root(value)];
        let unboxed = match (op, ty.tags) {
            _ if root.op == Op::Box => root.inputs[0],
            (Op::Constant(bits), Tags::INT | Tags::BOOLEAN) => self.literal(Value(bits)),
            (_, Tags::INT) => self.compute(Op::Low, &[value], Type::INT),
            (_, Tags::BOOLEAN) => self.compute(Op::IsTruthy, &[value], Type::BOOL),
            (_, Tags::UNDEFINED) => self.word(Value::UNDEFINED),
            (_, Tags::NULL) => self.word(Value::NULL),
            _ => value,
        };
        self.known(unboxed)
    }

    /// Like [`Self::best`], where the value may be treated as a number or a boolean.
    pub fn unboxed(&mut self, value: Val) -> Val {
        let value = self.best(value);
        match self.ty(value) {
            Type::BITS => self.compute(Op::AsFloat, &[value], Type::DOUBLE),
            _ => value,
        }
    }

    /// The value as memory holds it. A virtual cell is allocated.
    pub fn boxed(&mut self, value: Val) -> Val {
        let value = self.escape(value);
        let ty = self.ty(value);
        let maker = &self.graph[self.graph.root(value)];
        match (ty.rep, maker.op) {
            (Rep::Tagged, _) => value,
            (_, Op::AsFloat) => maker.inputs[0],
            (_, Op::CheckedFloat) => self.known(maker.inputs[0]),
            (_, Op::ToFloat) if self.ty(maker.inputs[0]) == Type::tagged(ty.tags) => {
                maker.inputs[0]
            }
            _ => self.compute(Op::Box, &[value], Type::tagged(ty.tags)),
        }
    }

    /// The int that an intrinsic takes, or the payload of a value that is not a pointer.
    pub fn low(&mut self, value: Val) -> Val {
        let value = self.best(value);
        match self.ty(value).rep {
            Rep::Tagged => {
                let value = self.escape(value);
                self.compute(Op::Low, &[value], Type::INT)
            }
            _ => self.wrapped(value),
        }
    }

    /// ToInt32 of what is like a number.
    pub fn wrapped(&mut self, value: Val) -> Val {
        let ty = self.ty(value);
        let range = match ty.rep {
            Rep::Int => return value,
            Rep::Bool => Type::int(0, 1),
            Rep::Wide if ty.lies_in(Type::INT) => Type::int(ty.min, ty.max),
            Rep::Tagged if !ty.tags.meets(Tags::DOUBLE) => {
                return self.compute(Op::Low, &[value], Type::INT);
            }
            _ => Type::INT,
        };
        let maker = &self.graph[self.graph.root(value)];
        if maker.op == Op::ToFloat {
            return self.wrapped(maker.inputs[0]);
        }
        if let Some((dividend, divisor)) = self.whole_division(value) {
            let (ty, by) = (self.ty(dividend), i64::from(divisor));
            let inputs = [dividend, self.int(divisor)];
            return self.compute(Op::Quotient, &inputs, Type::int(ty.min / by, ty.max / by));
        }
        self.compute(Op::ToInt, &[value], range)
    }

    /// The int and the constant that a float is the quotient of. Rounding never takes such a
    /// quotient to the next whole number.
    fn whole_division(&self, float: Val) -> Option<(Val, i32)> {
        let maker = &self.graph[self.graph.root(float)];
        let operand = f64::from_bits(self.graph.constant(*maker.inputs.get(1)?)?);
        let divisor = match maker.op {
            Op::Divide => operand,
            Op::Multiply if maker.ty.rep == Rep::Float && operand.to_bits() << 12 == 0 => {
                1.0 / operand
            }
            _ => return None,
        };
        let dividend = &self.graph[self.graph.root(maker.inputs[0])];
        let int = *dividend
            .inputs
            .first()
            .filter(|_| dividend.op == Op::ToFloat)?;
        let is_whole = divisor >= 2.0 && f64::from(divisor as i32) == divisor;
        (is_whole && self.ty(int).rep == Rep::Int).then_some((int, divisor as i32))
    }

    /// ToNumber of what is like a number, in the narrowest representation that is sure to hold it.
    pub fn number(&mut self, value: Val) -> Val {
        let value = self.unboxed(value);
        let ty = self.ty(value);
        let may_be_fraction = ty.tags.meets(Tags::DOUBLE | Tags::UNDEFINED);
        match ty.rep {
            Rep::Float => value,
            Rep::Wide if !ty.lies_in(Type::INT) => value,
            Rep::Tagged if may_be_fraction => self.compute(Op::ToFloat, &[value], Type::NUMBER),
            _ => self.wrapped(value),
        }
    }

    /// For an unboxed number.
    pub fn as_float(&mut self, number: Val) -> Val {
        match self.ty(number).rep {
            Rep::Float => number,
            _ => self.compute(Op::ToFloat, &[number], Type::NUMBER),
        }
    }

    /// For a whole number.
    pub fn as_wide(&mut self, whole: Val) -> Val {
        match self.ty(whole) {
            Type { rep: Rep::Wide, .. } => whole,
            Type { min, max, .. } => self.compute(Op::ToWide, &[whole], Type::wide(min, max)),
        }
    }

    /// For a type that holds the value's.
    pub fn converted(&mut self, value: Val, ty: Type) -> Val {
        match ty.rep {
            Rep::Tagged => self.boxed(value),
            Rep::Wide => self.as_wide(value),
            Rep::Float => self.as_float(value),
            _ => value,
        }
    }

    /// An unboxed number as an int, and the test of whether that is exact. -0 passes for an index.
    pub fn as_int(&mut self, number: Val, is_index: bool) -> (Val, Val) {
        let rep = self.ty(number).rep;
        if rep == Rep::Int {
            return (number, self.boolean(true));
        }
        let mut whole = number;
        if rep == Rep::Float {
            whole = self.compute(Op::ToWide, &[number], Type::WIDE);
        }
        let int = self.wrapped(whole);
        let back = self.converted(int, self.ty(number));
        if rep == Rep::Wide || is_index {
            return (int, self.compare(Relation::Equal, back, number));
        }
        (int, self.same_bits(back, number))
    }

    pub fn same_bits(&mut self, a: Val, b: Val) -> Val {
        let [a, b] = [a, b].map(|it| self.compute(Op::AsBits, &[it], Type::BITS));
        self.compare(Relation::Equal, a, b)
    }

    pub fn compare(&mut self, relation: Relation, a: Val, b: Val) -> Val {
        self.compute(Op::Compare(relation), &[a, b], Type::BOOL)
    }

    pub fn equals_int(&mut self, value: Val, int: u32) -> Val {
        let int = self.int(int as i32);
        self.compare(Relation::Equal, value, int)
    }

    /// Whether the int has exactly the bits `wanted` under the mask.
    pub fn has_bits(&mut self, int: Val, mask: u32, wanted: u32) -> Val {
        let mask = self.int(mask as i32);
        let bits = self.compute(Op::And, &[int, mask], Type::INT);
        self.equals_int(bits, wanted)
    }

    pub fn not(&mut self, test: Val) -> Val {
        self.compute(Op::Not, &[test], Type::BOOL)
    }

    pub fn both(&mut self, a: Val, b: Val) -> Val {
        self.compute(Op::And, &[a, b], Type::BOOL)
    }

    pub fn either(&mut self, a: Val, b: Val) -> Val {
        self.compute(Op::Or, &[a, b], Type::BOOL)
    }

    pub fn has_tag(&mut self, value: Val, wanted: Tags) -> Val {
        let value = self.known(value);
        let tags = self.tags(value);
        if tags.is_within(wanted) || !tags.meets(wanted) {
            return self.boolean(tags.meets(wanted));
        }
        let value = self.boxed(value);
        self.compute(Op::HasTag(wanted), &[value], Type::BOOL)
    }
}
