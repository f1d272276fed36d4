//! The checks before an access to a page that a launch tracks, or that the GPU has a copy of.

use super::quick_claims::Claim;
use super::*;
use crate::places::Alias;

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
        let is_claim = in_lane && !matches!(node.op, Op::Fetch(_));
        // Feedback has shown that a lane's claim is needed, so only its helper is cold.
        self.divert(test, is_free, done, &[address], !is_claim);
        if is_claim {
            self.claim_quickly(&Claim {
                place,
                writes: kind != 0,
                address,
                byte,
                word,
                done,
                slow,
            });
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

    /// A machine address, moved as far as it is from one heap word to another.
    pub(super) fn moved(&mut self, address: Value, from: Value, to: Value) -> Value {
        let words = self.ins().isub(to, from);
        self.word_address(address, words)
    }
}
