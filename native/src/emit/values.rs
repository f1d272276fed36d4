//! Operations on tagged words.

use super::*;
use crate::types::Tags;
use cranelift_codegen::ir::condcodes::FloatCC;
use lateral_vm_shader::feedback::TAG_DOUBLE;
use lateral_vm_shader::value::Value as Word;

impl Emitter<'_> {
    pub fn high(&mut self, word: Value) -> Value {
        let shifted = self.ins().ushr_imm_u(word, 32);
        self.ins().ireduce(I32, shifted)
    }

    fn tagged(&mut self, tag: u32, payload: Value) -> Value {
        let (payload, tag) = (self.widened(payload), self.i64(u64::from(tag) << 32));
        self.ins().bor(payload, tag)
    }

    /// How far the word's tag is from that of doubles.
    fn tag_number(&mut self, word: Value) -> Value {
        let (high, least) = (self.high(word), self.i32(TAG_DOUBLE));
        let tag = self.ins().umax(high, least);
        self.ins().isub(tag, least)
    }

    /// Whether a word that has one of the tags `known` has one of those `wanted`.
    pub fn has_tag(&mut self, word: Value, known: Tags, wanted: Tags) -> Value {
        let (yes, no, high) = (known & wanted, known - wanted, self.high(word));
        if yes == Tags::NONE || no == Tags::NONE {
            return self.ins().iconst(I8, i64::from(no == Tags::NONE));
        }
        let ends = |tags: Tags| {
            (
                TAG_DOUBLE + tags.0.trailing_zeros(),
                TAG_DOUBLE + tags.0.ilog2(),
            )
        };
        let ((first, last), (others_first, others_last)) = (ends(yes), ends(no));
        let span = Tags((2 << yes.0.ilog2()) - (1 << yes.0.trailing_zeros()));
        if let Some(tag) = yes.only() {
            self.test(IntCC::Equal, high, tag)
        } else if let Some(tag) = no.only() {
            self.test(IntCC::NotEqual, high, tag)
        } else if last < others_first {
            self.test(IntCC::UnsignedLessThanOrEqual, high, last)
        } else if first > others_last {
            self.test(IntCC::UnsignedGreaterThanOrEqual, high, first)
        } else if !span.meets(no) {
            let first_tag = self.i32(first);
            let distance = self.ins().isub(high, first_tag);
            self.test(IntCC::UnsignedLessThanOrEqual, distance, last - first)
        } else {
            let (number, set) = (self.tag_number(word), self.i32(yes.0.into()));
            let shifted = self.ins().ushr(set, number);
            let bit = self.ins().band_imm_u(shifted, 1);
            self.test(IntCC::NotEqual, bit, 0)
        }
    }

    fn boxed(&mut self, value: Value, ty: Type) -> Value {
        let (int, double) = match ty.rep {
            Rep::Int => return self.tagged(TAG_INT, value),
            Rep::Bool => return self.tagged(TAG_BOOLEAN, value),
            Rep::Wide => (
                self.ins().ireduce(I32, value),
                self.ins().fcvt_from_sint(F64, value),
            ),
            _ if !ty.tags.meets(Tags::INT) => return self.double_bits(value),
            _ => (self.ins().fcvt_to_sint_sat(I32, value), value),
        };
        let (is_int, bits) = if ty.rep == Rep::Wide {
            let back = self.ins().sextend(I64, int);
            (
                self.ins().icmp(IntCC::Equal, back, value),
                self.widened(double),
            )
        } else {
            let back = self.ins().fcvt_from_sint(F64, int);
            let (back, bits) = (self.widened(back), self.double_bits(double));
            (self.ins().icmp(IntCC::Equal, back, bits), bits)
        };
        let int = self.tagged(TAG_INT, int);
        self.ins().select(is_int, int, bits)
    }

    fn double_bits(&mut self, double: Value) -> Value {
        let bits = self.widened(double);
        if !self.graph.has_odd_nans {
            return bits;
        }
        let (is_nan, nan) = (
            self.ins().fcmp(FloatCC::Unordered, double, double),
            self.i64(Word::NAN.0),
        );
        self.ins().select(is_nan, nan, bits)
    }

    fn is_truthy(&mut self, word: Value, tags: Tags) -> Value {
        let low = self.ins().ireduce(I32, word);
        let has_payload = self.test(IntCC::NotEqual, low, 0);
        let (long, mut left) = (Tags::STRING | Tags::BIGINT, tags);
        if !tags.meets(Tags::DOUBLE | Tags::BLOCK | long) {
            return has_payload;
        }
        let (done, result) = self.meeting(I8);
        let is_simple = self.has_tag(word, left, Tags::ANY - Tags::DOUBLE - Tags::BLOCK - long);
        self.divert(is_simple, true, done, &[has_payload], false);
        left = left & (Tags::DOUBLE | Tags::BLOCK | long);
        let (other, has_length) = (self.new_block(false), self.has_tag(word, left, long));
        self.divert(has_length, false, other, &[], false);
        let cell = self.cell_address(word);
        let length = self.ins().load(I32, MUTABLE, cell, 0);
        let is_filled = self.test(IntCC::NotEqual, length, 0);
        self.jump(done, &[is_filled]);
        self.switch_to(other);
        let (double, zero) = (
            self.ins().bitcast(F64, MemFlagsData::new(), word),
            self.ins().f64const(0.0),
        );
        let size = self.ins().fabs(double);
        let is_nonzero = self.ins().fcmp(FloatCC::GreaterThan, size, zero);
        let is_block = self.has_tag(word, left - long, Tags::BLOCK);
        let is_truthy = self.ins().bor(is_nonzero, is_block);
        self.arrive(done, &[is_truthy]);
        result
    }

    /// The paths that settle two strings go to `done`, and long ones go to `slow`.
    fn compare_strings(&mut self, words: [Value; 2], done: Block, slow: Block) {
        let cells = words.map(|it| self.cell_address(it));
        let [no, yes] = [0, 1].map(|it| self.ins().iconst(I8, it));
        let lengths = cells.map(|it| self.ins().load(I32, MUTABLE, it, 0));
        let differ = self.ins().icmp(IntCC::NotEqual, lengths[0], lengths[1]);
        self.divert(differ, true, done, &[no], false);
        let is_long = self.test(
            IntCC::UnsignedGreaterThanOrEqual,
            lengths[0],
            ROPE_MIN_LENGTH,
        );
        self.divert(is_long, true, slow, &[], false);
        let (length, start) = (
            self.widened(lengths[0]),
            self.ins().iadd_imm_s(cells[0], i64::from(STRING_UNITS) * 8),
        );
        let bytes = self.ins().ishl_imm_u(length, 1);
        let (end, distance) = (
            self.ins().iadd(start, bytes),
            self.ins().isub(cells[1], cells[0]),
        );
        self.for_each_word(start, end, |this, address| {
            let addresses = [address, this.ins().iadd(address, distance)];
            let units = addresses.map(|it| this.ins().load(I64, MUTABLE, it, 0));
            let differ = this.ins().icmp(IntCC::NotEqual, units[0], units[1]);
            this.divert(differ, true, done, &[no], false);
        });
        self.jump(done, &[yes]);
    }

    fn same(&mut self, words: [Value; 2], tags: [Tags; 2]) -> Value {
        let ((done, result), slow) = (self.meeting(I8), self.new_block(true));
        let [no, yes] = [0, 1].map(|it| self.ins().iconst(I8, it));
        for (side, other) in [(0, 1), (1, 0)] {
            if tags[side].meets(Tags::DOUBLE) && tags[other].meets(Tags::NUMBER) {
                let is_double = self.has_tag(words[side], tags[side], Tags::DOUBLE);
                self.divert(is_double, true, slow, &[], false);
            }
        }
        let is_one = self.ins().icmp(IntCC::Equal, words[0], words[1]);
        let shared = tags[0] & tags[1];
        if !shared.meets(Tags::STRING | Tags::BIGINT) {
            self.jump(done, &[is_one]);
        } else {
            self.divert(is_one, true, done, &[yes], false);
            for kind in [Tags::BIGINT, Tags::STRING]
                .into_iter()
                .filter(|&it| shared.meets(it))
            {
                let tests = [0, 1].map(|side| self.has_tag(words[side], tags[side], kind));
                let both = self.ins().band(tests[0], tests[1]);
                match kind {
                    Tags::STRING => self.divert(both, false, done, &[no], false),
                    _ => self.divert(both, true, slow, &[], false),
                }
            }
            match shared.meets(Tags::STRING) {
                true => self.compare_strings(words, done, slow),
                false => self.jump(done, &[no]),
            }
        }
        self.switch_to(slow);
        let answer = self.call_rarely(Helper::Same, &words);
        let answer = self.ins().ireduce(I8, answer);
        self.arrive(done, &[answer]);
        result
    }

    /// A short string is flat, and the rest of its last word is zero.
    fn is_text(&mut self, word: Value, tags: Tags, length: u32, units: u64) -> Value {
        let ((done, result), no) = (self.meeting(I8), self.ins().iconst(I8, 0));
        let is_string = self.has_tag(word, tags, Tags::STRING);
        self.divert(is_string, false, done, &[no], false);
        let cell = self.cell_address(word);
        let found = self.ins().load(I32, MUTABLE, cell, 0);
        let mut is_same = self.test(IntCC::Equal, found, length);
        if length > 0 {
            self.divert(is_same, false, done, &[no], false);
            let found = (self.ins()).load(I64, MUTABLE, cell, STRING_UNITS as i32 * 8);
            let wanted = self.i64(units);
            is_same = self.ins().icmp(IntCC::Equal, found, wanted);
        }
        self.arrive(done, &[is_same]);
        result
    }

    fn type_of(&mut self, word: Value, tags: Tags) -> Value {
        let (is_object, none) = (
            self.has_tag(word, tags, Tags::OBJECT),
            self.i64(EMPTY_BLOCK.into()),
        );
        let object = self.ins().select(is_object, word, none);
        let header = self.cell_address(object);
        let flags = self.ins().load(I32, MUTABLE, header, 4);
        let shifted = self
            .ins()
            .ushr_imm_u(flags, i64::from(OBJECT_CALLABLE.ilog2()));
        let is_callable = self.ins().band_imm_u(shifted, 1);
        let (high, int) = (self.high(word), self.i32(TAG_INT));
        let tag = self.ins().umax(high, int);
        let index = self.ins().isub(tag, int);
        let index = self.ins().iadd(index, is_callable);
        let index = self.widened(index);
        let name = self.word_address(self.heap, index);
        self.ins().load(I64, MUTABLE, name, TYPE_NAMES as i32 * 8)
    }

    pub fn on_words(&mut self, node: &Node, inputs: &[Value]) -> Value {
        let (first, ty) = (inputs[0], self.ty(node.inputs[0]));
        match node.op {
            Op::HasTag(wanted) => self.has_tag(first, ty.tags, wanted),
            Op::IsTruthy => self.is_truthy(first, ty.tags),
            Op::Same => self.same([first, inputs[1]], [ty.tags, self.ty(node.inputs[1]).tags]),
            Op::IsText(length, units) => self.is_text(first, ty.tags, length, units),
            Op::TypeOf => self.type_of(first, ty.tags),
            Op::Box => self.boxed(first, ty),
            Op::High => self.high(first),
            Op::Join => {
                let [high, low] = [first, inputs[1]].map(|it| self.widened(it));
                let high = self.ins().ishl_imm_u(high, 32);
                self.ins().bor(high, low)
            }
            _ => self.ins().ireduce(I32, first),
        }
    }
}
