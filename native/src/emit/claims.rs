//! The checks before an access to a page that a launch tracks, or that the GPU has a copy of.

use super::*;
use crate::places::{Alias, Place, Width};

impl Emitter<'_> {
    pub fn test_home(&mut self, op: Op, cell: Value) -> Value {
        let word = self.cell_number(cell);
        if op == Op::IsOwn {
            return self.is_in_arena(word);
        }
        let flags = self.page_has(word, PAGE_TRACKED | PAGE_NEAR_TRACKED);
        let is_clear = self.test(IntCC::Equal, flags, 0);
        if op == Op::IsUntracked(false) {
            return is_clear;
        }
        // A long cell that a lane has made lies among the small ones, and reaches past what is flagged.
        let start = self.word_address(self.heap, word);
        let [length, bits] = [0, 4].map(|offset| self.ins().load(I32, MUTABLE, start, offset));
        let kind = self.ins().band_imm_u(bits, i64::from(KIND_MASK));
        let [words, bytes] =
            [LARGE_CELL_WORDS - 1, 8 * (LARGE_CELL_WORDS - 1)].map(|it| self.i32(it));
        let has_bytes = self.test(IntCC::Equal, kind, KIND_BYTES);
        let most = self.ins().select(has_bytes, bytes, words);
        let has_own_pages = self.page_has(word, PAGE_UNTRACKED_CELL);
        let reasons = [
            self.ins().icmp(IntCC::UnsignedLessThan, length, most),
            self.test(IntCC::Equal, kind, KIND_OBJECT),
            self.test(IntCC::NotEqual, has_own_pages, 0),
        ];
        let is_own = self.is_in_arena(word);
        let is_covered = reasons
            .into_iter()
            .fold(is_own, |any, it| self.ins().bor(any, it));
        self.ins().band(is_clear, is_covered)
    }

    pub fn claimed_access(&mut self, node: &Node, inputs: &[Value]) -> Option<Value> {
        let (place, kind) = match node.op {
            Op::LoadShared(place) | Op::Fetch(place) => (place, 0),
            Op::ClaimWrite(place, kind) => (place, kind),
            _ => return None,
        };
        let address = self.address(place, node, inputs);
        let byte = self.heap_byte(address, place);
        let word = self.ins().ushr_imm_u(byte, 3);
        let in_lane = self.conditions.in_lane;
        let (test, is_free) = match node.op {
            Op::ClaimWrite(..) if in_lane => (self.is_in_arena(word), true),
            Op::ClaimWrite(..) => (self.page_has(word, PAGE_STALE | PAGE_CLEAN), false),
            Op::Fetch(_) => (self.page_has(word, PAGE_STALE), false),
            _ => (self.page_has(word, PAGE_STALE | PAGE_TRACKED), false),
        };
        let ((done, claimed), slow) = (self.meeting(I64), self.new_block(true));
        self.divert(test, is_free, done, &[address], true);
        if in_lane && !matches!(node.op, Op::Fetch(_)) {
            if place.alias != Alias::TYPED && kind != 0 {
                self.require_room_to_remember(slow);
            }
            let is_stale = self.page_has(word, PAGE_STALE);
            self.divert(is_stale, true, slow, &[], true);
            let flags = self.page_has(word, u32::MAX);
            if [Alias::ELEMENT, Alias::TYPED].contains(&place.alias) {
                self.pass_own_window(place, flags, byte, [done, slow], address);
            } else {
                let has_windows = self.ins().band_imm_u(flags, i64::from(PAGE_OWNED));
                self.divert(has_windows, true, slow, &[], true);
            }
            let is_marked = self.has_own_mark(place, kind != 0, flags, byte);
            self.divert(is_marked, true, done, &[address], true);
            let is_copied = self.ins().band_imm_u(flags, i64::from(PAGE_COPIED));
            self.divert(is_copied, false, slow, &[], true);
            let copy = self.known_copy(place, kind != 0, [byte, word], slow);
            let moved = self.moved(address, word, copy);
            self.jump(done, &[moved]);
        } else {
            self.jump(slow, &[]);
        }

        self.switch_to(slow);
        let bytes = match place.alias {
            Alias::TYPED => place.width.bytes(),
            _ => WHOLE_VALUE,
        };
        let operands = [byte, self.i64(bytes.into()), self.i64(kind.into())];
        let granted = self.call_rarely(Helper::Claim, &operands);
        let moved = self.moved(address, word, granted);
        self.finish_or_exit(granted, done, &[moved], node.exit);
        match node.op {
            Op::LoadShared(_) => Some(self.load(place.width, claimed, place.bytes as i32)),
            Op::Fetch(_) => None,
            _ => {
                let (distance, offset) =
                    (self.ins().isub(claimed, address), self.widened(inputs[1]));
                Some(self.ins().iadd(distance, offset))
            }
        }
    }

    fn require_room_to_remember(&mut self, slow: Block) {
        let (top, limit) = (self.row(ROW_TOP), self.row(ROW_LIMIT));
        let end = self.ins().iadd_imm_s(top, i64::from(REMEMBERED_SLACK));
        let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.divert(is_full, true, slow, &[], true);
    }

    /// The kernel's `is_own_window`. It goes on only if the page has no windows.
    fn pass_own_window(
        &mut self,
        place: Place,
        flags: Value,
        byte: Value,
        [done, slow]: [Block; 2],
        address: Value,
    ) {
        let has_windows = self.ins().band_imm_u(flags, i64::from(PAGE_OWNED));
        let other = self.new_block(true);
        self.divert(has_windows, false, other, &[], true);
        let table = self.field(offset_of!(Context, windows));
        self.divert(table, false, slow, &[], true);
        let number = self.ins().ushr_imm_u(flags, i64::from(PAGE_MARKS_SHIFT));
        let number = self.widened(number);
        let words = self.ins().imul_imm_u(number, i64::from(WINDOWS_WORDS));
        let entry = self.word_address(table, words);
        let first = self.load(Width::Word, entry, 8 * WINDOWS_FIRST_BYTE as i32);
        let size = self
            .ins()
            .uload32(MUTABLE, entry, 8 * WINDOWS_SIZES as i32 + 4);
        let outer = self.row(ROW_OUTER);
        let skipped = self.ins().imul(outer, size);
        let start = self.ins().iadd(first, skipped);
        let offset = self.ins().isub(byte, start);
        let end = self
            .ins()
            .iadd_imm_s(offset, i64::from(place.width.bytes()));
        let starts_inside = self.ins().icmp(IntCC::UnsignedLessThan, offset, size);
        let ends_inside = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, size);
        let is_own = self.ins().band(starts_inside, ends_inside);
        self.divert(is_own, true, done, &[address], true);
        self.jump(slow, &[]);
        self.switch_to(other);
    }

    /// Whether the place's marks already allow the access, so that `claim_mark` would change nothing.
    fn has_own_mark(&mut self, place: Place, writes: bool, flags: Value, byte: Value) -> Value {
        let granule = self.ins().ushr_imm_u(flags, i64::from(PAGE_GRANULE_SHIFT));
        let granule = self.ins().band_imm_u(granule, 3);
        let is_copied = self.ins().band_imm_u(flags, i64::from(PAGE_COPIED));
        let is_tracked = self.ins().band_imm_u(flags, i64::from(PAGE_TRACKED));
        // A value, and any word that may be copied, has only the mark of its first byte.
        let mut in_page = self.ins().band_imm_u(byte, i64::from(8 * PAGE_WORDS - 8));
        let mut is_good = self.test(IntCC::NotEqual, is_tracked, 0);
        if place.alias == Alias::TYPED {
            let exact = self.ins().band_imm_u(byte, i64::from(8 * PAGE_WORDS - 1));
            in_page = self.ins().select(is_copied, in_page, exact);
            let shift = place.width.bytes().ilog2();
            let has_one_mark = self.test(IntCC::UnsignedGreaterThanOrEqual, granule, shift);
            let is_copied = self.test(IntCC::NotEqual, is_copied, 0);
            let is_covered = self.ins().bor(has_one_mark, is_copied);
            is_good = self.ins().band(is_good, is_covered);
        }
        let first = self.ins().ushr_imm_u(flags, i64::from(PAGE_MARKS_SHIFT));
        let first = self.widened(first);
        let first = self.ins().ishl_imm_u(first, i64::from(PAGE_SHIFT));
        let in_page = self.ins().ushr(in_page, granule);
        let index = self.ins().iadd(first, in_page);
        let (marks, offset) = (
            self.field(offset_of!(Context, marks)),
            self.ins().ishl_imm_u(index, 2),
        );
        let outer = self.ins().iadd(marks, offset);
        let distance = self.field(offset_of!(Context, inner_marks));
        let inner = self.ins().iadd(outer, distance);
        for (address, row) in [(outer, ROW_OUTER), (inner, ROW_ITERATION)] {
            let mark = self.ins().uload32(MUTABLE, address, 0);
            let iteration = self.row(row);
            let number = self.ins().ishl_imm_u(iteration, 2);
            let written = self.ins().iadd_imm_s(number, i64::from(4 + MARK_WRITTEN));
            let allows = if writes {
                self.ins().icmp(IntCC::Equal, mark, written)
            } else {
                let as_written = self.ins().bor_imm_u(mark, i64::from(MARK_WRITTEN));
                let is_own = self.ins().icmp(IntCC::Equal, as_written, written);
                let kind = self.ins().band_imm_u(mark, 3);
                let is_shared =
                    self.ins()
                        .icmp_imm_u(IntCC::Equal, kind, i64::from(MARK_MANY_READERS));
                self.ins().bor(is_own, is_shared)
            };
            is_good = self.ins().band(is_good, allows);
        }
        is_good
    }

    /// A machine address, moved as far as it is from one heap word to another.
    fn moved(&mut self, address: Value, from: Value, to: Value) -> Value {
        let words = self.ins().isub(to, from);
        self.word_address(address, words)
    }

    /// Gives the lane's copy of the word, or goes to `slow` unless it has made such an access before.
    fn known_copy(
        &mut self,
        place: Place,
        writes: bool,
        [byte, word]: [Value; 2],
        slow: Block,
    ) -> Value {
        let copies = self.field(offset_of!(Context, copies));
        let entry = self.word_address(copies, word);
        let shift = [COPY_USED_SHIFT, COPY_WRITTEN_SHIFT][usize::from(writes)];
        let mut claimed = self.ins().uload8(I32, MUTABLE, entry, shift as i32 / 8);
        let mut wanted = 0xFF;
        if place.alias == Alias::TYPED && place.width.bytes() < 8 {
            wanted = (1 << place.width.bytes()) - 1;
            let first = self.ins().band_imm_u(byte, 7);
            let shifted = self.ins().ushr(claimed, first);
            claimed = self.ins().band_imm_u(shifted, i64::from(wanted));
        }
        let is_claimed = self.test(IntCC::Equal, claimed, wanted);
        self.divert(is_claimed, false, slow, &[], true);
        self.ins().uload32(MUTABLE, entry, 0)
    }
}
