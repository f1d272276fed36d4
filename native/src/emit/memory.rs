//! Addresses, loads and stores, write barriers, and allocation.

use super::*;
use crate::places::{Place, Space, Width};
use crate::types::Tags;
use cranelift_codegen::ir::types::F32;

impl Emitter<'_> {
    pub fn word_address(&mut self, start: Value, words: Value) -> Value {
        let bytes = self.ins().ishl_imm_u(words, 3);
        self.ins().iadd(start, bytes)
    }

    /// The heap word at which a tagged value's cell starts.
    pub fn cell_number(&mut self, cell: Value) -> Value {
        let low = self.ins().ireduce(I32, cell);
        self.ins().uextend(I64, low)
    }

    pub fn cell_address(&mut self, cell: Value) -> Value {
        let number = self.cell_number(cell);
        self.word_address(self.heap, number)
    }

    pub fn unit_address(&mut self, string: Value, index: Value) -> Value {
        let (start, index) = (self.cell_address(string), self.widened(index));
        let bytes = self.ins().ishl_imm_u(index, 1);
        let address = self.ins().iadd(start, bytes);
        self.ins().iadd_imm_s(address, i64::from(STRING_UNITS) * 8)
    }

    /// The machine address of an access, but for the place's own bytes.
    pub fn address(&mut self, place: Place, node: &Node, inputs: &[Value]) -> Value {
        let is_used = |index: usize| {
            let input = node.inputs.get(index);
            input.is_some_and(|&it| self.graph.constant(it) != Some(0))
        };
        let (has_offset, has_index) = (is_used(1), is_used(2));
        if place.space == Space::Heap && place.width == Width::Word && has_index {
            // This way the processor's own addressing does the rest.
            let (cell, index) = (self.cell_number(inputs[0]), self.widened(inputs[2]));
            let number = self.ins().iadd(cell, index);
            let address = self.word_address(self.heap, number);
            return match has_offset {
                true => self.ins().iadd(address, inputs[1]),
                false => address,
            };
        }
        let mut address = match place.space {
            Space::Heap => self.cell_address(inputs[0]),
            Space::Program => self.field(offset_of!(Context, program)),
            Space::Pages => self.field(offset_of!(Context, pages)),
            Space::Stack => self.field(offset_of!(Context, stack)),
            Space::Frame => self.frame,
            Space::Outgoing => self.outgoing(),
        };
        if has_offset {
            let offset = self.widened(inputs[1]);
            address = self.ins().iadd(address, offset);
        }
        if has_index {
            let index = self.widened(inputs[2]);
            let bytes = self
                .ins()
                .ishl_imm_u(index, i64::from(place.width.bytes().ilog2()));
            address = self.ins().iadd(address, bytes);
        }
        address
    }

    pub fn load(&mut self, width: Width, address: Value, offset: i32) -> Value {
        let ins = self.ins();
        match width {
            Width::I8 => ins.sload8(I32, MUTABLE, address, offset),
            Width::U8 => ins.uload8(I32, MUTABLE, address, offset),
            Width::I16 => ins.sload16(I32, MUTABLE, address, offset),
            Width::U16 => ins.uload16(I32, MUTABLE, address, offset),
            Width::I32 => ins.load(I32, MUTABLE, address, offset),
            Width::F64 => ins.load(F64, MUTABLE, address, offset),
            Width::Word => ins.load(I64, MUTABLE, address, offset),
            Width::F32 => {
                let single = ins.load(F32, MUTABLE, address, offset);
                self.ins().fpromote(F64, single)
            }
        }
    }

    fn store(&mut self, width: Width, mut value: Value, address: Value, offset: i32) {
        if width == Width::F32 {
            value = self.ins().fdemote(F32, value);
        }
        match width.bytes() {
            1 => self.ins().istore8(MUTABLE, value, address, offset),
            2 => self.ins().istore16(MUTABLE, value, address, offset),
            _ => self.ins().store(MUTABLE, value, address, offset),
        };
    }

    /// How far into the heap an access is, given what [`Self::address`] gave for it.
    pub fn heap_byte(&mut self, address: Value, place: Place) -> Value {
        let address = self.ins().iadd_imm_s(address, i64::from(place.bytes));
        self.cursor.ins().isub(address, self.heap)
    }

    pub fn access(&mut self, node: &Node, inputs: &[Value]) -> Option<Value> {
        let (Op::Load(place) | Op::Reload(place) | Op::Store(place) | Op::Barrier(place)) = node.op
        else {
            return None;
        };
        let (address, offset) = (self.address(place, node, inputs), place.bytes as i32);
        match node.op {
            Op::Barrier(_) => {
                let byte = self.heap_byte(address, place);
                let word = self.ins().ushr_imm_u(byte, 3);
                let tags = self.ty(node.inputs[3]).tags;
                let is_raw = place.alias == crate::places::Alias::RAW;
                match self.conditions.in_lane {
                    true => self.lane_barrier(word, inputs[3], tags),
                    false => self.spine_barrier(word, inputs[3], tags, is_raw.then_some(inputs[0])),
                }
            }
            Op::Store(_) => self.store(place.width, inputs[3], address, offset),
            _ => return Some(self.load(place.width, address, offset)),
        }
        None
    }

    /// Whether the page of a heap word has any of these `PAGE_*` flags.
    pub fn page_has(&mut self, word: Value, flags: u32) -> Value {
        let (pages, page) = (
            self.field(offset_of!(Context, pages)),
            self.ins().ushr_imm_u(word, i64::from(PAGE_SHIFT)),
        );
        let offset = self.ins().ishl_imm_u(page, 2);
        let address = self.ins().iadd(pages, offset);
        let entry = match flags & PAGE_STALE != 0 && self.conditions.has_mirror {
            true => self.acquire(I32, address),
            false => self.ins().load(I32, MUTABLE, address, 0),
        };
        self.ins().band_imm_u(entry, i64::from(flags))
    }

    /// Reads what another lane may just have published, ahead of all later reads.
    pub fn acquire(&mut self, ty: ir::Type, address: Value) -> Value {
        // On the others any load will do, and an atomic one would hinder the optimiser.
        let reorders_loads = !cfg!(target_arch = "x86_64") && self.target != Target::Wasm;
        match reorders_loads && self.conditions.in_lane {
            true => self.ins().atomic_load(ty, MUTABLE, address),
            false => self.ins().load(ty, MUTABLE, address, 0),
        }
    }

    pub fn is_in_arena(&mut self, word: Value) -> Value {
        (self.ins()).icmp_imm_u(
            IntCC::UnsignedGreaterThanOrEqual,
            word,
            i64::from(ARENA_BASE),
        )
    }

    /// The kernel's `remember_if_young`. `raw_cell` is the word's cell, if it may hold no values.
    fn spine_barrier(&mut self, word: Value, value: Value, tags: Tags, raw_cell: Option<Value>) {
        let done = self.new_block(false);
        let is_pointer = self.has_tag(value, tags, Tags::POINTER);
        self.divert(is_pointer, false, done, &[], false);
        let target = self.cell_number(value);
        let leads_to_young = self.page_has(target, PAGE_YOUNG);
        self.divert(leads_to_young, false, done, &[], false);
        let is_young = self.page_has(word, PAGE_YOUNG);
        self.divert(is_young, true, done, &[], true);
        if let Some(cell) = raw_cell {
            let start = self.cell_address(cell);
            let bits = self.ins().load(I32, MUTABLE, start, 4);
            let kind = self.ins().band_imm_u(bits, i64::from(KIND_MASK));
            for raw_kind in [KIND_BYTES, KIND_STRING] {
                let is_raw = self.test(IntCC::Equal, kind, raw_kind);
                self.divert(is_raw, true, done, &[], true);
            }
        }
        // Only the first word of a group needs the host, which lists the group.
        let pages = self.field(offset_of!(Context, pages));
        let group = self.ins().ushr_imm_u(word, i64::from(u32::BITS.ilog2()));
        let offset = self.ins().ishl_imm_u(group, 2);
        let (entry, first) = (self.ins().iadd(pages, offset), REMEMBERED_BITS as i32 * 4);
        let (bits, unlisted) = (
            self.ins().load(I32, MUTABLE, entry, first),
            self.new_block(true),
        );
        self.divert(bits, false, unlisted, &[], true);
        let one = self.i32(1);
        let bit = self.ins().ishl(one, word);
        let bits = self.ins().bor(bits, bit);
        self.ins().store(MUTABLE, bits, entry, first);
        self.jump(done, &[]);
        self.switch_to(unlisted);
        self.call_rarely(Helper::Remember, &[word]);
        self.arrive(done, &[]);
    }

    /// Lists this heap word if `value` there points into the lane's arena.
    fn lane_barrier(&mut self, word: Value, value: Value, tags: Tags) {
        let done = self.new_block(false);
        let is_own = self.is_in_arena(word);
        self.divert(is_own, true, done, &[], true);
        let is_pointer = self.has_tag(value, tags, Tags::POINTER);
        self.divert(is_pointer, false, done, &[], true);
        let target = self.cell_number(value);
        let leads_to_arena = self.is_in_arena(target);
        self.divert(leads_to_arena, false, done, &[], true);
        self.call_rarely(Helper::Remember, &[word]);
        self.arrive(done, &[]);
    }

    /// Takes words if there is room, and otherwise goes to the block that it gives.
    fn bump(&mut self, words: Value) -> (Value, Block) {
        let (top, limit, full) = (self.row(ROW_TOP), self.row(ROW_LIMIT), self.new_block(true));
        let end = self.ins().iadd(top, words);
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.divert(is_full, true, full, &[], false);
        (self.cursor.ins()).istore32(MUTABLE, end, self.context, Self::row_offset(ROW_TOP));
        (top, full)
    }

    fn allocate(&mut self, node: &Node, words: u32) -> Value {
        let ((done, cell), size) = (self.meeting(I64), self.i64(words.into()));
        let (top, full) = self.bump(size);
        self.jump(done, &[top]);
        self.switch_to(full);
        let stack_top = match node.op {
            Op::Allocate(_) => self.outgoing(),
            _ => self.i64(0),
        };
        let address = self.call_rarely(Helper::Allocate, &[size, stack_top]);
        self.finish_or_exit(address, done, &[address], node.exit);
        cell
    }

    fn allocate_filled(&mut self, node: &Node, [words, header, filler]: [Value; 3]) -> Value {
        let ((done, cell), size) = (self.meeting(I64), self.widened(words));
        let (slow, is_large) = (
            self.new_block(true),
            self.test(IntCC::UnsignedGreaterThanOrEqual, words, LARGE_CELL_WORDS),
        );
        self.divert(is_large, true, slow, &[], false);
        let (top, full) = self.bump(size);
        let start = self.word_address(self.heap, top);
        self.ins().store(MUTABLE, header, start, 0);
        let (first, end) = (
            self.ins().iadd_imm_s(start, 8),
            self.word_address(start, size),
        );
        self.for_each_word(first, end, |this, address| {
            this.ins().store(MUTABLE, filler, address, 0);
        });
        self.jump(done, &[top]);
        self.switch_to(full);
        self.arrive(slow, &[]);
        let stack_top = self.outgoing();
        let address = self.call_rarely(Helper::AllocateFilled, &[header, filler, size, stack_top]);
        self.finish_or_exit(address, done, &[address], node.exit);
        cell
    }

    pub fn allocation(&mut self, node: &Node, inputs: &[Value]) -> Value {
        let cell = match node.op {
            Op::Allocate(words) | Op::AllocateQuietly(words) => self.allocate(node, words),
            Op::Inner(words) => {
                let first = self.cell_number(inputs[0]);
                self.ins().iadd_imm_s(first, i64::from(words))
            }
            _ => self.allocate_filled(node, [inputs[0], inputs[1], inputs[2]]),
        };
        let tag = self.i64(u64::from(node.ty.tags.only().unwrap_or_default()) << 32);
        self.ins().bor(cell, tag)
    }

    /// The kernel's `search_shape`.
    pub fn find_in_shape(&mut self, shape: Value, atom: Value) -> Value {
        let program = self.field(offset_of!(Context, program));
        let at = |this: &mut Self, number: Value| {
            let number = this.widened(number);
            this.word_address(program, number)
        };
        let layout = at(self, shape);
        let table = self.ins().load(I32, MUTABLE, layout, 4);
        let table = at(self, table);
        let last = self.ins().load(I32, MUTABLE, table, 0);
        let factor = self.i32(TABLE_FACTOR);
        let hash = self.ins().imul(atom, factor);
        let first = self.ins().ushr_imm_u(hash, 12);
        let ((turn, index), (done, result)) = (self.meeting(I32), self.meeting(I32));
        self.arrive(turn, &[first]);
        let masked = self.ins().band(index, last);
        let masked = self.widened(masked);
        let entry = self.word_address(table, masked);
        let (key, nothing) = (self.ins().load(I32, MUTABLE, entry, 8), self.i32(u32::MAX));
        self.divert(key, false, done, &[nothing], false);
        let (is_found, next) = (
            self.ins().icmp(IntCC::Equal, key, atom),
            self.ins().iadd_imm_s(index, 1),
        );
        self.divert(is_found, false, turn, &[next], false);
        let found = self.ins().load(I32, MUTABLE, entry, 12);
        let slot = self.ins().band_imm_u(found, i64::from(FOUND_SLOT_MASK));
        let end = self.ins().uload16(I32, MUTABLE, layout, 0);
        let is_in_shape = self.ins().icmp(IntCC::UnsignedLessThan, slot, end);
        let found = self.ins().select(is_in_shape, found, nothing);
        self.arrive(done, &[found]);
        result
    }
}
