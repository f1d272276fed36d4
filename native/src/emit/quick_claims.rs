//! The claims that a CPU lane's code makes by itself. Each mirrors a path of the kernel's `claim`,
//! and leaves whatever is rare to that.

use super::*;
use crate::places::{Alias, Place, Width};

/// One access outside the arena.
pub struct Claim {
    pub place: Place,
    pub writes: bool,
    /// Where it is: in the machine's memory, and in the heap's bytes and words.
    pub address: Value,
    pub byte: Value,
    pub word: Value,
    /// It takes the machine address to use.
    pub done: Block,
    pub slow: Block,
}

impl Emitter<'_> {
    /// Ends the block.
    pub(super) fn claim_quickly(&mut self, claim: &Claim) {
        if claim.place.alias != Alias::TYPED && claim.writes {
            let (top, limit) = (self.row(ROW_TOP), self.row(ROW_LIMIT));
            let end = self.ins().iadd_imm_s(top, i64::from(REMEMBERED_SLACK));
            let is_full = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
            self.divert(is_full, true, claim.slow, &[], false);
        }
        let flags = self.page_has(claim.word, u32::MAX);
        let is_element = [Alias::ELEMENT, Alias::TYPED].contains(&claim.place.alias);
        // Small cells are copied, and only arrays are large.
        let in_place = self.new_block(!is_element);
        let is_copied = self.ins().band_imm_u(flags, i64::from(PAGE_COPIED));
        self.divert(is_copied, false, in_place, &[], false);
        self.claim_on_copied_page(claim, flags);

        self.switch_to(in_place);
        let kind = self
            .ins()
            .band_imm_u(flags, i64::from(PAGE_TRACKED | PAGE_OWNED | PAGE_STALE));
        if is_element {
            let (has_windows, other) = (
                self.test(IntCC::Equal, kind, PAGE_TRACKED | PAGE_OWNED),
                self.new_block(false),
            );
            self.divert(has_windows, false, other, &[], false);
            self.claim_window(claim, flags);
            self.switch_to(other);
        }
        let has_marks = self.test(IntCC::Equal, kind, PAGE_TRACKED);
        self.divert(has_marks, false, claim.slow, &[], !is_element);
        self.claim_mark(claim, flags, !is_element);
    }

    /// The machine address of the mark with this number on its page.
    fn mark_address(&mut self, flags: Value, number: Value) -> Value {
        let first = self.ins().ushr_imm_u(flags, i64::from(PAGE_MARKS_SHIFT));
        let first = self.widened(first);
        let first = self.ins().ishl_imm_u(first, i64::from(PAGE_SHIFT));
        let index = self.ins().iadd(first, number);
        let offset = self.ins().ishl_imm_u(index, 2);
        let marks = self.field(offset_of!(Context, marks));
        self.ins().iadd(marks, offset)
    }

    /// The mark that the iteration in this row leaves as it reads.
    fn own_mark(&mut self, row: u32) -> Value {
        let iteration = self.row(row);
        let iteration = self.ins().ireduce(I32, iteration);
        let number = self.ins().ishl_imm_u(iteration, 2);
        self.ins().iadd_imm_s(number, 4)
    }

    fn has_many_readers(&mut self, mark: Value) -> Value {
        let flags = self.ins().band_imm_u(mark, 3);
        self.test(IntCC::Equal, flags, MARK_MANY_READERS)
    }

    /// Such a page has one mark for each word, and is never part of a nest.
    fn claim_on_copied_page(&mut self, claim: &Claim, flags: Value) {
        let Claim { address, done, .. } = *claim;
        let mut uncopied = claim.slow;
        let mark = (!claim.writes).then(|| {
            let number = self.ins().band_imm_u(claim.word, i64::from(PAGE_WORDS - 1));
            let place = self.mark_address(flags, number);
            let mark = self.ins().load(I32, MUTABLE, place, 0);
            let is_shared = self.has_many_readers(mark);
            self.divert(is_shared, true, done, &[address], false);
            uncopied = self.new_block(true);
            mark
        });
        // A word that is read in place has no entry, and looking would touch memory for nothing.
        if let Some(mark) = mark {
            let is_written = self.ins().band_imm_u(mark, i64::from(MARK_WRITTEN));
            self.divert(is_written, false, uncopied, &[], false);
        }
        let copy = self.known_copy(claim);
        let moved = self.moved(address, claim.word, copy);
        self.jump(done, &[moved]);
        if let Some(mark) = mark {
            self.switch_to(uncopied);
            let own = self.own_mark(ROW_OUTER);
            let is_own = self.ins().icmp(IntCC::Equal, mark, own);
            self.divert(is_own, true, done, &[address], true);
            self.jump(claim.slow, &[]);
        }
    }

    /// Gives the lane's copy of the word, if it has made such an access before.
    fn known_copy(&mut self, claim: &Claim) -> Value {
        let (copies, place) = (self.field(offset_of!(Context, copies)), claim.place);
        let entry = self.word_address(copies, claim.word);
        let shift = [COPY_USED_SHIFT, COPY_WRITTEN_SHIFT][usize::from(claim.writes)];
        let mut claimed = self.ins().uload8(I32, MUTABLE, entry, shift as i32 / 8);
        let mut wanted = 0xFF;
        if place.alias == Alias::TYPED && place.width.bytes() < 8 {
            wanted = (1 << place.width.bytes()) - 1;
            let first = self.ins().band_imm_u(claim.byte, 7);
            let shifted = self.ins().ushr(claimed, first);
            claimed = self.ins().band_imm_u(shifted, i64::from(wanted));
        }
        let is_claimed = self.test(IntCC::Equal, claimed, wanted);
        self.divert(is_claimed, false, claim.slow, &[], false);
        self.ins().uload32(MUTABLE, entry, 0)
    }

    /// The kernel's `is_own_window`.
    fn claim_window(&mut self, claim: &Claim, flags: Value) {
        let table = self.field(offset_of!(Context, windows));
        self.divert(table, false, claim.slow, &[], false);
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
        let offset = self.ins().isub(claim.byte, start);
        let end = (self.ins()).iadd_imm_s(offset, i64::from(claim.place.width.bytes()));
        let starts_inside = self.ins().icmp(IntCC::UnsignedLessThan, offset, size);
        self.divert(starts_inside, false, claim.slow, &[], false);
        let ends_inside = self.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, size);
        self.divert(ends_inside, false, claim.slow, &[], false);
        self.jump(claim.done, &[claim.address]);
    }

    /// Whether the mark already allows the access, for the iteration whose own it would be.
    fn mark_allows(&mut self, mark: Value, own: Value, writes: bool) -> Value {
        let written = self.ins().bor_imm_u(own, i64::from(MARK_WRITTEN));
        if writes {
            return self.ins().icmp(IntCC::Equal, mark, written);
        }
        let as_written = self.ins().bor_imm_u(mark, i64::from(MARK_WRITTEN));
        let is_own = self.ins().icmp(IntCC::Equal, as_written, written);
        let is_shared = self.has_many_readers(mark);
        self.ins().bor(is_own, is_shared)
    }

    /// The kernel's `claim_mark`, where the mark needs no change, or is the iteration's to set.
    fn claim_mark(&mut self, claim: &Claim, flags: Value, is_cold: bool) {
        let Claim {
            address,
            done,
            slow,
            writes,
            ..
        } = *claim;
        let granule = self.ins().ushr_imm_u(flags, i64::from(PAGE_GRANULE_SHIFT));
        let granule = self.ins().band_imm_u(granule, 3);
        // A value has only the mark of its first byte.
        let mut in_page = 8 * PAGE_WORDS - 8;
        if claim.place.alias == Alias::TYPED {
            in_page = 8 * PAGE_WORDS - 1;
            let shift = claim.place.width.bytes().ilog2();
            let has_one_mark = self.test(IntCC::UnsignedGreaterThanOrEqual, granule, shift);
            self.divert(has_one_mark, false, slow, &[], is_cold);
        }
        let in_page = self.ins().band_imm_u(claim.byte, i64::from(in_page));
        let number = self.ins().ushr(in_page, granule);
        let place = self.mark_address(flags, number);
        let (mark, own) = (
            self.ins().load(I32, MUTABLE, place, 0),
            self.own_mark(ROW_OUTER),
        );
        let (allows, unclaimed) = (self.mark_allows(mark, own, writes), self.new_block(true));
        self.divert(allows, false, unclaimed, &[], is_cold);
        let distance = self.field(offset_of!(Context, inner_marks));
        self.divert(distance, false, done, &[address], true);
        let twin = self.ins().iadd(place, distance);
        let (twin, inner) = (
            self.ins().load(I32, MUTABLE, twin, 0),
            self.own_mark(ROW_ITERATION),
        );
        let allows = self.mark_allows(twin, inner, writes);
        self.divert(allows, true, done, &[address], true);
        self.jump(slow, &[]);

        self.switch_to(unclaimed);
        // Without that table, the launch has more to check than one mark.
        let table = self.field(offset_of!(Context, windows));
        self.divert(table, false, slow, &[], true);
        let none = self.i32(0);
        let is_own = self.ins().icmp(IntCC::Equal, mark, own);
        let expected = self.ins().select(is_own, own, none);
        let wanted = self
            .ins()
            .bor_imm_u(own, i64::from(u32::from(writes) * MARK_WRITTEN));
        let found = self.ins().atomic_cas(MUTABLE, place, expected, wanted);
        let is_claimed = self.ins().icmp(IntCC::Equal, found, expected);
        self.divert(is_claimed, true, done, &[address], true);
        self.jump(slow, &[]);
    }
}
