//! Dense arrays, typed arrays, the units of strings, and iteration over them.

use super::memory::{Address, CLASS_BITS, FIXED_LENGTH, HEADER, PROTOTYPE};
use super::*;

const ELEMENTS: Place = Place::word(ARRAY_ELEMENTS, Alias::STRUCTURE);
const CAPACITY: Place = Place::word(0, Alias::STRUCTURE).low_half();
const LENGTH: Place = Place::word(ARRAY_LENGTH, Alias::LENGTH);
const ELEMENT: Place = Place::word(1, Alias::ELEMENT);
/// What growing an array's block can change.
pub const GROWTH: u64 = Alias::STRUCTURE.bit() | Alias::LENGTH.bit() | Alias::ELEMENT.bit();

const ODD_ARRAY: u32 = OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED | OBJECT_SPARSE | OBJECT_ODD_LENGTH;
/// A bit for each class that the kernel indexes.
const INDEXED_CLASSES: u32 = 1 << CLASS_ARRAY | ((2 << CLASS_FLOAT64) - (1 << CLASS_INT8));

impl Builder<'_> {
    pub fn class_of(&mut self, object: Val) -> Val {
        let bits = self.read(CLASS_BITS, object, Type::INT);
        let [shift, mask] = [OBJECT_CLASS_SHIFT, OBJECT_CLASS_MASK].map(|it| self.int(it as i32));
        let shifted = self.compute(Op::ShiftRightUnsigned, &[bits, shift], Type::NATURAL);
        let ty = Type::int(0, OBJECT_CLASS_MASK.into());
        let class = self.compute(Op::And, &[shifted, mask], ty);
        self.known(class)
    }

    /// Runs a handler for each class of array that `B` has had, and goes on with other objects if
    /// there have been any.
    fn for_each_class(
        &mut self,
        has_others: bool,
        handler: fn(&mut Self, Val, u32) -> Flow,
    ) -> Flow {
        let object = self.b();
        let class = self.class_of(object);
        let known = self.constant_int(class).map(|class| 1 << class.min(31));
        let seen = known.unwrap_or(self.seen().classes);
        let has_others = has_others || seen & !INDEXED_CLASSES != 0 || self.strikes() > 0;
        let mut left = seen & INDEXED_CLASSES;
        while left != 0 {
            let wanted = left.trailing_zeros();
            left &= left - 1;
            let bits = self.read(CLASS_BITS, object, Type::INT);
            let [mask, wanted_bits] =
                [OBJECT_CLASS_MASK, wanted].map(|it| it << OBJECT_CLASS_SHIFT);
            let is_wanted = match known {
                Some(_) => self.boolean(true),
                None => self.has_bits(bits, mask, wanted_bits),
            };
            let [yes, no] = self.fork(is_wanted, true, left != 0 || has_others);
            self.follow(yes, |this| {
                let object = this.tie(object, is_wanted);
                let (known, proof) = (this.int(wanted as i32), this.proof(is_wanted));
                this.learn(class, known, proof);
                handler(this, object, wanted)
            });
            self.enter(no)?;
        }
        if known.is_none() {
            // The slow paths count on the kernel for these, and would come straight back.
            let [mask, one] = [INDEXED_CLASSES as i32, 31].map(|it| self.int(it));
            let bit = self.compute(Op::Min, &[class, one], Type::int(0, 31));
            let shifted = self.compute(Op::ShiftRightUnsigned, &[mask, bit], Type::NATURAL);
            let is_other = self.has_bits(shifted, 1, 0);
            self.guard(is_other)?;
        }
        Some(())
    }

    /// Runs a handler if `B` is a string, and goes on if it is an object.
    fn string_or_object(&mut self, on_string: impl FnOnce(&mut Self, Val) -> Flow) -> Flow {
        let receiver = self.b();
        let likely = self.expected(receiver, self.seen().b);
        if likely.meets(Tags::STRING) {
            let is_string = self.has_tag(receiver, Tags::STRING);
            let [string, other] = self.fork(is_string, true, likely != Tags::STRING);
            self.follow(string, |this| on_string(this, this.known(receiver)));
            self.enter(other)?;
        }
        let is_object = self.has_tag(receiver, Tags::OBJECT);
        self.require(is_object, !likely.is_within(Tags::OBJECT | Tags::STRING))?;
        Some(())
    }

    fn array_length(&mut self, array: Val) -> Val {
        let length = self.load(LENGTH, array, Type::tagged(Tags::NUMBER));
        self.best(length)
    }

    /// A dense array's length is an int.
    fn dense_length(&mut self, array: Val) -> Val {
        let length = self.array_length(array);
        let length = self.low(length);
        self.refine_range(length, Type::int(0, MAX_BLOCK_LENGTH.into()), self.block)
    }

    pub fn give_array_length(&mut self, array: Val) -> Flow {
        let mut length = self.array_length(array);
        if !self.seen().a.meets(Tags::DOUBLE) && self.strikes() == 0 {
            length = self.checked(length, Tags::INT)?;
            length = self.refine_range(length, Type::NATURAL, ENTRY);
        }
        self.give(length)
    }

    fn refine_range(&mut self, int: Val, range: Type, after: BlockId) -> Val {
        let ty = self.ty(int);
        let (min, max) = (ty.min.max(range.min), ty.max.min(range.max));
        match ty.rep != Rep::Int || ty.lies_in(range) || min > max {
            true => int,
            false => self.refine(int, Type::int(min, max), after),
        }
    }

    fn typed_length(&mut self, array: Val) -> Val {
        let place = Place::word(TYPED_LENGTH, Alias::FIXED).low_half();
        let length = self.read(place, array, Type::NATURAL);
        match self.buffer_size(array) {
            Some(size) => self.compute(Op::Min, &[length, size], Type::NATURAL),
            None => length,
        }
    }

    /// The bytes in a view's buffer, if that may be detached. Only then can they be fewer than the
    /// view's elements.
    fn buffer_size(&mut self, view: Val) -> Option<Val> {
        if self.is_protected(PROTECT_NO_DETACHED) {
            return None;
        }
        let buffer = Place::word(TYPED_BUFFER, Alias::FIXED);
        let buffer = self.read(buffer, view, Type::tagged(Tags::OBJECT));
        // No lane detaches a buffer, so this needs no claim.
        let (data, address) = (
            Place::word(BUFFER_DATA, Alias::STRUCTURE),
            self.start_of(buffer),
        );
        let data = self.peek(data, address, Type::tagged(Tags::BLOCK), ENTRY);
        Some(self.read(FIXED_LENGTH, data, Type::NATURAL))
    }

    /// Iterating over a detached array throws, which is left to the slow path.
    fn require_attached(&mut self, view: Val) -> Flow {
        if let Some(size) = self.buffer_size(view) {
            let zero = self.int(0);
            let has_bytes = self.compare(Relation::Less, zero, size);
            self.require(has_bytes, self.seen().has(SEEN_SLOW_PATH))?;
        }
        Some(())
    }

    fn header_half(&mut self, object: Val, half: Op) -> Val {
        let header = self.read(HEADER, object, Type::BITS);
        let header = self.boxed(header);
        self.compute(half, &[header], Type::INT)
    }

    /// Whether an object has this shape and none of these flags.
    fn has_form(&mut self, object: Val, shape: u32, flags: u32) -> Val {
        let [low, high] = [Op::Low, Op::High].map(|half| self.header_half(object, half));
        let (has_shape, lacks_flags) = (self.equals_int(low, shape), self.has_bits(high, flags, 0));
        self.both(has_shape, lacks_flags)
    }

    fn inherits_from_arrays(&mut self, object: Val) -> Val {
        let prototype = self.read(PROTOTYPE, object, Type::tagged(Tags::OBJECT | Tags::NULL));
        let standard = self.runtime(Runtime::ArrayPrototype);
        self.same_anywhere(prototype, standard)
    }

    /// Whether an object has the shape and the prototype of an array literal, none of these flags,
    /// and this `PROTECT_*` promise.
    fn is_standard_array(&mut self, object: Val, flags: u32, promise: u32) -> Val {
        if !self.is_protected(promise) {
            return self.boolean(false);
        }
        let has_form = self.has_form(object, ARRAY_SHAPE, flags | OBJECT_SPARSE);
        let inherits = self.inherits_from_arrays(object);
        self.both(has_form, inherits)
    }

    fn has_standard_length(&mut self, typed: Val, class: u32) -> Val {
        match self.is_protected(PROTECT_TYPED_LENGTH) {
            true => self.has_form(typed, ROOT_SHAPES + class * SHAPE_WORDS, OBJECT_ODD_LENGTH),
            false => self.boolean(false),
        }
    }

    pub fn jump_if_plain_array(&mut self) -> Flow {
        let value = self.b();
        let likely = self.expected(value, self.seen().b);
        let value = self.tokenless(value)?;
        let is_object = self.has_tag(value, Tags::OBJECT);
        let [object, other] = self.fork(is_object, true, likely != Tags::OBJECT);
        self.follow(other, |this| this.branch_on(false));
        self.enter(object)?;
        let is_plain = self.is_standard_array(value, ODD_ARRAY, PROTECT_NO_INHERITED_ELEMENTS);
        self.branch(is_plain)
    }

    pub fn get_length(&mut self) -> Flow {
        self.string_or_object(|this, string| {
            let length = this.read(FIXED_LENGTH, string, Type::int(0, MAX_STRING_LENGTH.into()));
            this.give(length)
        })?;
        let has_others = self.seen().has(SEEN_MANY) || !self.seen().cases(self.machine).is_empty();
        self.for_each_class(has_others, |this, array, class| {
            if class == CLASS_ARRAY {
                return this.give_array_length(array);
            }
            let is_standard = this.has_standard_length(array, class);
            this.require(is_standard, false)?;
            let length = this.typed_length(array);
            this.give(length)
        })?;
        self.named_access()
    }

    pub fn open_iterator(&mut self) -> Flow {
        self.string_or_object(|this, _| this.give_up(true))?;
        self.for_each_class(false, |this, array, class| {
            let is_standard = match class {
                _ if !this.is_protected(PROTECT_ARRAY_ITERATION) => this.boolean(false),
                CLASS_ARRAY => this.is_standard_array(array, 0, PROTECT_ARRAY_ITERATION),
                _ => this.has_standard_length(array, class),
            };
            this.require(is_standard, this.seen().has(SEEN_SLOW_PATH))?;
            if class != CLASS_ARRAY {
                this.require_attached(array)?;
            }
            this.give(array)
        })?;
        self.give_up(true)
    }

    pub fn iterator_bound(&mut self) -> Flow {
        self.string_or_object(|this, _| this.give_up(true))?;
        self.for_each_class(false, |this, array, class| match class {
            CLASS_ARRAY => this.give_array_length(array),
            _ => {
                this.require_attached(array)?;
                let length = this.typed_length(array);
                this.give(length)
            }
        })?;
        self.give_up(true)
    }

    /// Goes on if the key is a whole number, and handles any other as a name.
    fn index_or_name(&mut self) -> Flow {
        let key = self.c();
        let likely = self.expected(key, self.seen().c);
        let numbers = Some(likely & Tags::NUMBER).filter(|_| likely == Tags::INT);
        let is_number = self.has_tag(key, numbers.unwrap_or(Tags::NUMBER));
        let has_names = !likely.is_within(Tags::NUMBER);
        let [number, name] = self.fork(is_number, likely.meets(Tags::NUMBER), has_names);
        self.follow(name, |this| match this.instruction().op {
            Bytecode::GetElement | Bytecode::SetElement | Bytecode::DefineElement => {
                this.keyed_access()
            }
            _ => this.give_up(true),
        });
        self.enter(number)?;
        let key = self.number(key);
        let (_, is_exact) = self.as_int(key, true);
        self.require(is_exact, self.seen().has(SEEN_SLOW_PATH))?;
        Some(())
    }

    fn index(&mut self) -> Val {
        let key = self.c();
        let key = self.number(key);
        self.as_int(key, true).0
    }

    /// Forks on whether the index is below the length. On the first path the index has that range.
    fn fork_on_bounds(
        &mut self,
        index: Val,
        length: Val,
        is_tolerant: bool,
    ) -> Flow<(BlockId, Option<Edge>)> {
        let is_inside = self.compare(Relation::Below, index, length);
        let [inside, outside] = self.fork(is_inside, true, is_tolerant || self.strikes() > 0);
        if self.enter(inside).is_none() {
            self.enter(outside)?;
            // An access that is sure to miss is rare enough for the slow path.
            return self.give_up(true);
        }
        let proof = self.proof(is_inside);
        self.refine_range(index, Type::int(0, self.ty(length).max - 1), proof);
        Some((proof, outside))
    }

    pub fn get_element(&mut self) -> Flow {
        self.index_or_name()?;
        self.string_or_object(|this, string| match this.instruction().op {
            Bytecode::GetElement => this.get_character(string),
            _ => this.give_up(true),
        })?;
        self.for_each_class(false, |this, array, class| match class {
            CLASS_ARRAY => this.get_from_array(array),
            _ => this.get_from_typed(array, class),
        })?;
        self.give_up(true)
    }

    fn give_nothing(&mut self) -> Flow {
        self.give_literal(match self.instruction().op {
            Bytecode::GetPresent => Value::HOLE,
            _ => Value::UNDEFINED,
        })
    }

    fn block_of(&mut self, array: Val) -> (Val, Val) {
        let block = self.read(ELEMENTS, array, Type::tagged(Tags::BLOCK));
        let capacity = match self.graph.constant(block) {
            Some(_) => self.int(0),
            None => {
                let address = self.start_of(block);
                self.peek(
                    CAPACITY,
                    address,
                    Type::int(0, MAX_BLOCK_LENGTH.into()),
                    ENTRY,
                )
            }
        };
        (block, capacity)
    }

    fn get_from_array(&mut self, array: Val) -> Flow {
        let (seen, index) = (self.seen(), self.index());
        let may_miss = seen.a.meets(Tags::UNDEFINED | Tags::HOLE) || seen.has(SEEN_OUTSIDE);
        let (block, capacity) = self.block_of(array);
        let (proof, outside) = self.fork_on_bounds(index, capacity, may_miss)?;
        let address = [block, self.int(0), index];
        let ty = Type::tagged(self.stored_tags() | Tags::HOLE);
        let element = self.load_at(ELEMENT, address, ty, proof);
        if !may_miss {
            self.narrowed_result(element)?;
        }
        let is_present = self.has_tag(element, Tags::ANY - Tags::HOLE);
        let [present, hole] = self.fork(is_present, true, may_miss || self.strikes() > 0);
        self.follow(present, |this| this.give(element));
        self.merge(outside.into_iter().chain(hole).collect())?;
        let (array, index, zero) = (self.b(), self.index(), self.int(0));
        let is_standard = self.is_standard_array(array, 0, PROTECT_NO_INHERITED_ELEMENTS);
        // A negative index is a name, which the protector does not cover, but the prototypes' shapes do.
        let mut is_covered = self.compare(Relation::LessEqual, zero, index);
        if seen.has(SEEN_OUTSIDE) && self.truth(is_covered) != Some(true) {
            let [first, second] =
                [Runtime::ArrayPrototype, Runtime::ObjectPrototype].map(|it| self.is_shaped(it));
            let are_shaped = self.both(first, second);
            is_covered = self.either(is_covered, are_shaped);
        }
        let inherits_nothing = self.both(is_standard, is_covered);
        self.require(inherits_nothing, seen.has(SEEN_SLOW_PATH))?;
        self.give_nothing()
    }

    /// Whether a built-in object has a shape, which holds no numeric keys.
    fn is_shaped(&mut self, binding: Runtime) -> Val {
        let object = self.runtime(binding);
        let shape = self.header_half(object, Op::Low);
        let (place, address) = (
            Place::in_space(Space::Program, 0, Alias::FIXED),
            self.absolute(shape),
        );
        let word = self.peek(place, address, Type::BITS, ENTRY);
        let flags = self.compute(Op::Low, &[word], Type::INT);
        self.has_bits(flags, SHAPE_OPAQUE, 0)
    }

    fn typed_element(&mut self, array: Val, class: u32, index: Val) -> (Place, Address) {
        let data = Place::word(TYPED_DATA, Alias::FIXED);
        let data = self.read(data, array, Type::tagged(Tags::BLOCK));
        let offset = Place::word(TYPED_BYTE_OFFSET, Alias::FIXED).low_half();
        let offset = self.read(offset, array, Type::NATURAL);
        let place = Place::word(1, Alias::TYPED).with_width(Width::of_class(class));
        (place, [data, offset, index])
    }

    fn get_from_typed(&mut self, array: Val, class: u32) -> Flow {
        if self.instruction().op == Bytecode::IteratorTake {
            self.require_attached(array)?;
        }
        let (index, length) = (self.index(), self.typed_length(array));
        let (proof, outside) = self.fork_on_bounds(index, length, self.seen().has(SEEN_OUTSIDE))?;
        let (place, address) = self.typed_element(array, class, index);
        let element = self.load_at(place, address, place.width.loaded(), proof);
        // Another view may have written any bits.
        self.graph.has_odd_nans |= class >= CLASS_FLOAT32;
        match class {
            CLASS_UINT32 => self.give_unsigned(element),
            _ => self.give(element),
        };
        self.enter(outside)?;
        self.give_nothing()
    }

    pub fn set_element(&mut self) -> Flow {
        self.index_or_name()?;
        self.string_or_object(|this, _| this.give_up(true))?;
        self.for_each_class(false, |this, array, class| match this.instruction().op {
            _ if class == CLASS_ARRAY => this.set_in_array(array),
            Bytecode::SetElement => this.set_in_typed(array, class),
            _ => this.give_up(true),
        })?;
        self.give_up(true)
    }

    fn set_in_typed(&mut self, array: Val, class: u32) -> Flow {
        let value = self.source();
        let value = self.narrowed(value, self.seen().a)?;
        let is_number_like = self.has_tag(value, Tags::NUMBER_LIKE);
        self.require(is_number_like, true)?;
        let stored = if class >= CLASS_FLOAT32 {
            let number = self.number(value);
            self.as_float(number)
        } else if class == CLASS_UINT8_CLAMPED {
            self.clamped(value)
        } else {
            let value = self.unboxed(value);
            self.wrapped(value)
        };
        let (index, length) = (self.index(), self.typed_length(array));
        let (_, outside) = self.fork_on_bounds(index, length, self.seen().has(SEEN_OUTSIDE))?;
        let (place, address) = self.typed_element(array, class, index);
        (self.store_all(&[(place, address, stored)], WRITES_TYPED)).and_then(|()| self.advance());
        self.enter(outside)?;
        self.advance()
    }

    fn clamped(&mut self, value: Val) -> Val {
        let (number, byte) = (self.number(value), Type::int(0, 255));
        if self.ty(number).rep != Rep::Int {
            let float = self.as_float(number);
            return self.compute(Op::Clamp, &[float], byte);
        }
        let [least, most] = [0, 255].map(|it| self.int(it));
        let raised = self.compute(Op::Max, &[number, least], Type::NATURAL);
        self.compute(Op::Min, &[raised, most], byte)
    }

    /// Whether no other lane can reach the cell, by a test that is quick and errs towards no.
    pub fn is_own(&mut self, cell: Val) -> Val {
        if !self.conditions.in_lane || self.graph[self.resolved(cell)].op == Op::Virtual {
            return self.boolean(true);
        }
        let cell = self.boxed(cell);
        self.compute(Op::IsOwn, &[cell], Type::BOOL)
    }

    fn set_in_array(&mut self, array: Val) -> Flow {
        let (seen, index) = (self.seen(), self.index());
        // A lane that looked for a hole would depend on the element's old value.
        let is_blind =
            self.may_claim(SEEN_SHARED_WRITE) && self.is_protected(PROTECT_NO_INHERITED_ELEMENTS);
        // A definition nearly always fills a hole, and feedback does not note it.
        let fills =
            seen.has(SEEN_OUTSIDE | SEEN_HOLE) || self.instruction().op == Bytecode::DefineElement;
        let may_grow = fills || self.strikes() > 0 || is_blind;
        let flags = self.header_half(array, Op::High);
        let is_ordinary = self.has_bits(flags, ODD_ARRAY, 0);
        self.require(is_ordinary, false)?;
        let (block, capacity) = self.block_of(array);
        let is_inside = self.compare(Relation::Below, index, capacity);
        let proof = self.require(is_inside, seen.has(SEEN_SLOW_PATH))?;
        let (address, value) = ([block, self.int(0), index], self.source());
        if !may_grow {
            let old = self.load_at(ELEMENT, address, Type::tagged(self.any_tags()), proof);
            let is_present = self.has_tag(old, Tags::ANY - Tags::HOLE);
            self.guard(is_present)?;
        } else if self.instruction().op == Bytecode::SetElement {
            // A hole could hide a setter, unless the prototypes are known to have no elements.
            let inherits_nothing = match self.is_protected(PROTECT_NO_INHERITED_ELEMENTS) {
                true => self.inherits_from_arrays(array),
                false => self.boolean(false),
            };
            self.require(inherits_nothing, false)?;
        }
        if may_grow {
            let length = self.dense_length(array);
            let is_within = self.compare(Relation::Less, index, length);
            let may_pass = seen.has(SEEN_OUTSIDE) || self.strikes() > 0;
            let [within, past] = self.fork(is_within, true, may_pass);
            self.follow(past, |this| {
                let is_own = this.is_own(array);
                this.guard_for(is_own, Reason::Routine)?;
                this.extend(array, address, value)?;
                this.advance()
            });
            self.enter(within)?;
        }
        self.store_all(&[(ELEMENT, address, value)], WRITES_ELEMENTS)?;
        self.advance()
    }

    /// Stores an array's last element, and gives its new length.
    fn extend(&mut self, array: Val, address: Address, value: Val) -> Flow<Val> {
        let (one, index) = (self.int(1), address[2]);
        let ty = Type::int(1, MAX_BLOCK_LENGTH.into());
        let length = self.compute_here(Op::Add, &[index, one], ty);
        let stores = [
            (ELEMENT, address, value),
            (LENGTH, self.start_of(array), length),
        ];
        self.store_all(&stores, WRITES_ANYTHING)?;
        Some(length)
    }

    pub fn append(&mut self) -> Flow {
        let array = self.b();
        let array = self.refine(array, Type::tagged(Tags::OBJECT), self.block);
        let is_own = self.is_own(array);
        self.require(is_own, true)?;
        let (block, capacity) = self.block_of(array);
        let length = self.dense_length(array);
        let has_room = self.compare(Relation::Less, length, capacity);
        self.require(has_room, true)?;
        let (address, value) = ([block, self.int(0), length], self.c());
        let length = self.extend(array, address, value)?;
        self.give(length)
    }

    /// The slow path of `Append` is trusted to leave the array dense.
    pub fn guard_far_from_sparse(&mut self) -> Flow<BlockId> {
        let (array, most) = (self.b(), self.int(MAX_BLOCK_LENGTH as i32 / 4));
        // A lane may not claim the length of an array that others append to.
        let address = self.start_of(array);
        let length = self.peek(LENGTH, address, Type::tagged(Tags::NUMBER), self.block);
        let length = self.low(length);
        let is_short = self.compare(Relation::Less, length, most);
        self.guard_for(is_short, Reason::Routine)
    }

    /// Runs a handler with unit `index` of a string, and goes on if there is no such unit.
    fn with_unit(&mut self, string: Val, index: Val, handler: fn(&mut Self, Val) -> Flow) -> Flow {
        let length = self.read(FIXED_LENGTH, string, Type::int(0, MAX_STRING_LENGTH.into()));
        if let (Some(atom), Some(at)) = (self.graph.constant(string), self.constant_int(index)) {
            if at as u32 >= self.machine.heap(atom as u32) as u32 {
                return Some(());
            }
            let units = self
                .machine
                .heap(atom as u32 + STRING_UNITS + at as u32 / 4);
            let unit = self.int((units >> (at % 4 * 16)) as u16 as i32);
            return handler(self, unit);
        }
        let is_inside = self.compare(Relation::Below, index, length);
        let may_miss = self.seen().has(SEEN_OUTSIDE) || self.strikes() > 0;
        let [inside, outside] = self.fork(is_inside, true, may_miss);
        self.follow(inside, |this| {
            let (proof, zero) = (this.proof(is_inside), this.int(0));
            this.refine_range(index, Type::int(0, MAX_STRING_LENGTH.into()), proof);
            let bits = this.read(CLASS_BITS, string, Type::INT);
            let is_flat = this.has_bits(bits, KIND_MASK, KIND_STRING);
            let may_be_pair = this.seen().has(SEEN_PAIR) || this.strikes() > 0;
            let [flat, pair] = this.fork(is_flat, true, may_be_pair);
            let place = Place::word(STRING_UNITS, Alias::UNITS).with_width(Width::U16);
            this.follow(flat, |this| {
                let after = proof.max(this.proof(is_flat));
                let unit = this.peek(place, [string, zero, index], place.width.loaded(), after);
                handler(this, unit)
            });
            this.enter(pair)?;
            let (start, block) = (this.start_of(string), this.block);
            let [left, right] = [ROPE_LEFT, ROPE_RIGHT].map(|word| {
                let ty = Type::tagged(Tags::STRING | Tags::INT | Tags::HOLE);
                this.peek(Place::word(word, Alias::RAW), start, ty, block)
            });
            let is_resolved = this.has_tag(right, Tags::INT | Tags::HOLE);
            this.require(is_resolved, false)?;
            let offset = this.low(right);
            let index = this.compute_here(Op::Add, &[index, offset], Type::NATURAL);
            let unit = this.peek(place, [left, zero, index], place.width.loaded(), this.block);
            handler(this, unit)
        });
        self.enter(outside)
    }

    pub fn get_unit(&mut self) -> Flow {
        let (string, index) = (self.b(), self.c());
        let string = self.checked(string, Tags::STRING)?;
        let index = self.narrowed(index, self.seen().c)?;
        let is_number = self.has_tag(index, Tags::NUMBER);
        self.require(is_number, true)?;
        let index = self.number(index);
        let (index, is_exact) = self.as_int(index, true);
        self.require(is_exact, false)?;
        self.with_unit(string, index, Self::give)?;
        self.give_literal(Value::int(-1))
    }

    fn get_character(&mut self, string: Val) -> Flow {
        let index = self.index();
        self.with_unit(string, index, |this, unit| {
            let [first, words, end, tag] =
                [UNIT_STRINGS, UNIT_STRING_WORDS, 256, TAG_STRING].map(|it| this.int(it as i32));
            let has_atom = this.compare(Relation::Less, unit, end);
            this.require(has_atom, this.seen().has(SEEN_SLOW_PATH))?;
            let offset = this.compute(Op::Multiply, &[unit, words], Type::NATURAL);
            let address = this.compute(Op::Add, &[offset, first], Type::NATURAL);
            let atom = this.compute_here(Op::Join, &[tag, address], Type::tagged(Tags::STRING));
            this.give(atom)
        })?;
        self.give_up(true)
    }
}
