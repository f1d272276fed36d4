//! Comparisons and conditional jumps.

use super::memory::CLASS_BITS;
use super::*;

/// What `typeof` gives for each of the words at `TYPE_NAMES`.
const TYPE_NAME_TAGS: [Tags; 10] = [
    Tags::NUMBER,
    Tags::UNDEFINED,
    Tags::NULL,
    Tags::BOOLEAN,
    Tags::HOLE,
    Tags::STRING,
    Tags::SYMBOL,
    Tags::BIGINT,
    Tags::OBJECT,
    Tags::OBJECT,
];

impl Builder<'_> {
    pub fn compare_numbers(&mut self, relation: Relation, numbers: [Val; 2]) -> Val {
        if let [Some(from), Some(to)] = numbers.map(|it| self.constant_int(it)) {
            let frame = self.frame_mut();
            frame.turns_left = Some((frame.at, to.abs_diff(from)));
        }
        let ty = self.ty(numbers[0]).join(self.ty(numbers[1]));
        let [a, b] = numbers.map(|it| self.converted(it, ty));
        self.compare(relation, a, b)
    }

    pub fn relation(&mut self, relation: Relation, is_mirrored: bool) -> Flow {
        let mut numbers = self.numeric_operands()?;
        if is_mirrored {
            numbers.reverse();
        }
        let test = self.compare_numbers(relation, numbers);
        self.branch(test)
    }

    pub fn jump_if_truthy(&mut self) -> Flow {
        let value = self.b();
        let value = self.narrowed_if_simple(value, self.seen().b)?;
        let Node { op, ty, .. } = self.graph[value];
        let always = Tags::OBJECT | Tags::SYMBOL | Tags::BLOCK;
        let never = Tags::NULLISH | Tags::HOLE;
        let test = if ty.rep == Rep::Bool {
            value
        } else if ty.tags.is_within(always | never) {
            self.has_tag(value, always)
        } else if ty.is_unboxed_number() {
            let (zero, mut size) = (self.int(0), value);
            if ty.rep == Rep::Float {
                size = self.compute(Op::Abs, &[value], Type::DOUBLE);
                self.compare_numbers(Relation::Less, [zero, size])
            } else {
                let is_zero = self.compare_numbers(Relation::Equal, [size, zero]);
                self.not(is_zero)
            }
        } else if let (Op::Constant(bits), Tags::STRING) = (op, ty.tags) {
            self.boolean(self.machine.heap(bits as u32) as u32 != 0)
        } else {
            let value = self.boxed(value);
            self.compute(Op::IsTruthy, &[value], Type::BOOL)
        };
        self.branch(test)
    }

    /// Guesses a value's tag only if just one has been seen, which is worth knowing later on.
    fn narrowed_if_simple(&mut self, value: Val, seen: Tags) -> Flow<Val> {
        match self.expected(value, seen) {
            tags if tags.only().is_some() && !tags.meets(Tags::NULLISH) => {
                self.checked(value, tags)
            }
            _ => self.tokenless(value),
        }
    }

    pub fn jump_if_tag(&mut self, tags: Tags) -> Flow {
        let value = self.b();
        let value = self.tokenless(value)?;
        let test = self.has_tag(value, tags);
        self.branch(test)
    }

    pub fn type_of(&mut self) -> Flow {
        let value = self.b();
        let value = self.tokenless(value)?;
        let is_sure = |tags: &Tags| *tags != Tags::OBJECT && self.tags(value).is_within(*tags);
        if let Some(index) = TYPE_NAME_TAGS.iter().position(is_sure) {
            return self.give_literal(Value(self.machine.heap(TYPE_NAMES + index as u32)));
        }
        if let Some(words) = self
            .state
            .words(value)
            .filter(|_| self.tags(value) == Tags::OBJECT)
            && let Some(header) = self.graph.constant(words[0])
        {
            let is_callable = Value(header).tag() & OBJECT_CALLABLE != 0;
            let name = TYPE_NAMES + TAG_OBJECT - TAG_INT + u32::from(is_callable);
            return self.give_literal(Value(self.machine.heap(name)));
        }
        let value = self.boxed(value);
        let name = self.compute(Op::TypeOf, &[value], Type::tagged(Tags::STRING));
        self.give(name)
    }

    /// `typeof value === name`, as tests of the value itself.
    fn branch_on_type(&mut self, value: Val, name: u64) -> Flow {
        let is_named = |index: usize| self.machine.heap(TYPE_NAMES + index as u32) == name;
        let named = (0..TYPE_NAME_TAGS.len()).filter(|&index| is_named(index));
        let tags = named.fold(Tags::NONE, |tags, index| tags | TYPE_NAME_TAGS[index]);
        let wants_callable = is_named(TYPE_NAME_TAGS.len() - 1);
        if !tags.meets(Tags::OBJECT) {
            let test = self.has_tag(value, tags);
            return self.branch(test);
        }
        let is_object = self.has_tag(value, Tags::OBJECT);
        let [object, other] = self.fork(is_object, true, true);
        self.follow(object, |this| {
            let bits = this.read(CLASS_BITS, value, Type::INT);
            let wanted = if wants_callable { OBJECT_CALLABLE } else { 0 };
            let test = this.has_bits(bits, OBJECT_CALLABLE, wanted);
            this.branch_either_way(test)
        });
        self.enter(other)?;
        let test = self.has_tag(value, tags - Tags::OBJECT);
        self.branch_either_way(test)
    }

    /// For one of an instruction's several paths, which feedback cannot tell apart.
    fn branch_either_way(&mut self, test: Val) -> Flow {
        let flag = self.instruction().flag;
        let [yes, no] = [flag, !flag].map(|stays| self.expects_to_jump(!stays));
        let [yes, no] = self.fork(test, yes, no);
        self.follow(yes, |this| this.branch_on(true));
        self.enter(no)?;
        self.branch_on(false)
    }

    pub fn jump_if_same(&mut self) -> Flow {
        let (mut b, mut c, seen) = (self.b(), self.c(), self.seen());
        (b, c) = (self.tokenless(b)?, self.tokenless(c)?);
        for (made, other) in [(b, c), (c, b)] {
            let made = &self.graph[self.graph.root(made)];
            if let (Op::TypeOf, Some(name)) = (made.op, self.graph.constant(other)) {
                return self.branch_on_type(made.inputs[0], name);
            }
        }
        if [b, c].iter().all(|&it| self.tags(it).meets(Tags::BY_VALUE)) {
            let likely = [self.expected(b, seen.b), self.expected(c, seen.c)];
            if likely.iter().all(|it| it.is_within(Tags::NUMBER)) {
                let numbers = [self.checked(b, likely[0])?, self.checked(c, likely[1])?];
                let numbers = numbers.map(|it| self.number(it));
                let test = self.compare_numbers(Relation::Equal, numbers);
                return self.branch(test);
            }
            if !likely[0].meets(Tags::BY_VALUE) {
                b = self.checked(b, Tags::ANY - Tags::BY_VALUE)?;
            } else if !likely[1].meets(Tags::BY_VALUE) {
                c = self.checked(c, Tags::ANY - Tags::BY_VALUE)?;
            }
        }
        let test = self.same(b, c)?;
        self.branch(test)
    }

    /// `===`, with no guess. The GPU leaves what is slow to compare to the slow path.
    fn same(&mut self, a: Val, b: Val) -> Flow<Val> {
        let test = self.same_anywhere(a, b);
        let inputs = self.graph[test].inputs.clone();
        let is_long = |&it: &Val| self.tags(it).meets(Tags::STRING | Tags::BIGINT);
        if !self.conditions.on_gpu || self.graph[test].op != Op::Same || !inputs.iter().all(is_long)
        {
            return Some(test);
        }
        let likeness = self.compute_here(Op::Likeness, &inputs, Type::int(0, 2));
        let most = self.int(1);
        let is_settled = self.compare(Relation::LessEqual, likeness, most);
        self.require(is_settled, self.seen().has(SEEN_SLOW_PATH))?;
        Some(self.equals_int(likeness, 1))
    }

    /// The test for a constant string that fits in one word.
    fn short_text(&self, value: Val) -> Option<Op> {
        let text = Value(self.graph.constant(value)?);
        let is_string = self.ty(value).rep == Rep::Tagged && text.tag() == TAG_STRING;
        let word = |number| self.machine.heap(text.payload() + number);
        match is_string.then(|| word(0) as u32)? {
            0 => Some(Op::IsText(0, 0)),
            length @ ..=4 => Some(Op::IsText(length, word(STRING_UNITS))),
            _ => None,
        }
    }

    pub fn same_anywhere(&mut self, a: Val, b: Val) -> Val {
        let [a, b] = [a, b].map(|it| self.known(it));
        let spread = |tags: Tags| match tags.meets(Tags::NUMBER) {
            true => tags | Tags::NUMBER,
            false => tags,
        };
        let shared = spread(self.tags(a)) & spread(self.tags(b));
        let by_value = shared.meets(Tags::BY_VALUE);
        let has_virtual = [a, b].iter().any(|&it| self.graph[it].op == Op::Virtual);
        if shared == Tags::NONE || (has_virtual && !by_value) {
            return self.boolean(a == b);
        }
        for (one, other) in [(a, b), (b, a)] {
            if let tags @ (Tags::UNDEFINED | Tags::NULL) = self.tags(one) {
                return self.has_tag(other, tags);
            }
        }
        if [a, b].iter().all(|&it| self.ty(it).rep == Rep::Bool) {
            return self.compare(Relation::Equal, a, b);
        }
        let [a, b] = [a, b].map(|it| self.boxed(it));
        let is_atom = |it: Val| self.graph.constant(it).is_some() && self.tags(it) == Tags::STRING;
        let is_name = |it: Val| is_atom(it) || self.graph[it].op == Op::TypeOf;
        if !by_value || (is_name(a) && is_name(b)) {
            return self.compare(Relation::Equal, a, b);
        }
        for (text, other) in [(a, b), (b, a)] {
            if let Some(test) = self.short_text(text) {
                return self.compute_here(test, &[other], Type::BOOL);
            }
        }
        self.compute_here(Op::Same, &[a, b], Type::BOOL)
    }

    pub fn jump_if_equal(&mut self) -> Flow {
        let (b, c, seen) = (self.b(), self.c(), self.seen());
        for (one, other) in [(b, c), (c, b)] {
            if self.tags(one).is_within(Tags::NULLISH) {
                let other = self.tokenless(other)?;
                let test = self.has_tag(other, Tags::NULLISH);
                return self.branch(test);
            }
        }
        let [b, c] = [self.narrowed(b, seen.b)?, self.narrowed(c, seen.c)?];
        let tags = self.tags(b) | self.tags(c);
        if tags.is_within(Tags::NUMBER | Tags::BOOLEAN) {
            let numbers = [b, c].map(|it| self.number(it));
            let test = self.compare_numbers(Relation::Equal, numbers);
            return self.branch(test);
        }
        if tags.only().is_some() {
            return self.jump_if_same();
        }
        // Values of one kind are equal if they are the same, and so is nothing else to null.
        let Some(_) = (tags - Tags::NULLISH).only() else {
            return self.give_up(true);
        };
        let [left, right] = [b, c].map(|it| self.has_tag(it, Tags::NULLISH));
        let (both_nullish, is_same) = (self.both(left, right), self.same(b, c)?);
        let test = self.either(both_nullish, is_same);
        self.branch(test)
    }
}
