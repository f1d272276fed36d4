//! Reads characters, and tests whether they are in a set.

use super::{CHARACTER, COUNT, CURSOR, Generator, POSITION, SCRATCH, TEXT};
use crate::regexp::assembler::{Is, Label};
use crate::regexp::set::{CharSet, POINT_COUNT};
use lateral_vm_shader::bytecode::Register;
use lateral_vm_shader::opcodes::Op;

const FIRST_LEAD: i32 = 0xD800;
const FIRST_TRAIL: i32 = 0xDC00;
/// Shifting a unit by this much leaves only the bits that make it a lead or a trail.
const SURROGATE_BITS: i32 = 10;
/// A set whose bounds are all this low gets a table with a unit for each character.
const DIRECT_TABLE_LENGTH: i32 = 256;
/// A longer word is compared in a loop, which keeps the code short.
const LONGEST_SPELLED_WORD: usize = 6;

/// How many comparisons tell whether a character is in the ranges between these bounds.
fn comparisons(bounds: &[i32]) -> usize {
    let costs = bounds.chunks(2).map(|range| match *range {
        [first, end] if first >= 0 && end > first + 1 => 2,
        _ => 1,
    });
    costs.sum()
}

impl Generator {
    /// Matches one character. It leaves the position as it was if it fails.
    pub(super) fn character(&mut self, set: &CharSet, is_point: bool, fail: Label) {
        let matched = self.code.label();
        let is_simple = !is_point && !self.is_backward;
        if is_simple {
            self.code.emit(Op::GetUnit, CHARACTER, TEXT, POSITION);
        } else {
            self.code.set(CURSOR, POSITION);
            self.read(CHARACTER, CURSOR, is_point);
        }
        self.branch_on(set, is_point, matched, fail);
        self.code.bind(matched);
        match is_simple {
            true => self.code.add(POSITION, POSITION, 1),
            false => self.code.set(POSITION, CURSOR),
        }
    }

    /// Matches these units, which are in the order of matching.
    pub(super) fn word(&mut self, units: &[u16], fail: Label) {
        // Most tries fail at once, so a long word's first two units are spelled out too.
        let is_short = units.len() <= LONGEST_SPELLED_WORD;
        let (spelled, rest) = units.split_at(if is_short { units.len() } else { 2 });
        for &unit in spelled {
            self.character(&CharSet::single(unit.into()), false, fail);
        }
        if is_short {
            return;
        }
        let wanted = self.text(rest.to_vec());
        self.code.set(COUNT, 0);
        let turn = self.code.here();
        self.read(CHARACTER, POSITION, false);
        self.code.emit(Op::GetUnit, SCRATCH, wanted, COUNT);
        self.code.jump_if(CHARACTER, Is::Unequal, SCRATCH, fail);
        self.code.add(COUNT, COUNT, 1);
        self.code.jump_if(COUNT, Is::Less, rest.len() as i32, turn);
    }

    /// Reads the next character, or -1 past the text, and moves the cursor over it.
    pub(super) fn read(&mut self, character: Register, cursor: Register, is_point: bool) {
        if self.is_backward {
            self.code.add(cursor, cursor, -1);
            self.code.emit(Op::GetUnit, character, TEXT, cursor);
        } else {
            self.code.emit(Op::GetUnit, character, TEXT, cursor);
            self.code.add(cursor, cursor, 1);
        }
        if !is_point {
            return;
        }
        let (done, first_free) = (self.code.label(), self.next_register);
        let other = self.register();
        let (lead, trail) = if self.is_backward {
            self.require_surrogate(character, FIRST_TRAIL, done);
            self.code.add(other, cursor, -1);
            self.code.emit(Op::GetUnit, other, TEXT, other);
            self.require_surrogate(other, FIRST_LEAD, done);
            (other, character)
        } else {
            self.require_surrogate(character, FIRST_LEAD, done);
            self.code.emit(Op::GetUnit, other, TEXT, cursor);
            self.require_surrogate(other, FIRST_TRAIL, done);
            (character, other)
        };
        let offset = 0x10000 - (FIRST_LEAD << SURROGATE_BITS) - FIRST_TRAIL;
        self.code.emit(Op::ShiftLeft, lead, lead, SURROGATE_BITS);
        self.code.add(character, lead, trail);
        self.code.add(character, character, offset);
        self.code.add(cursor, cursor, self.direction());
        self.code.bind(done);
        self.next_register = first_free;
    }

    fn require_surrogate(&mut self, unit: Register, first: i32, otherwise: Label) {
        let kind = first >> SURROGATE_BITS;
        self.code
            .emit(Op::ShiftRight, SCRATCH, unit, SURROGATE_BITS);
        self.code.jump_if(SCRATCH, Is::Unequal, kind, otherwise);
    }

    /// Jumps unless the index is between the halves of a surrogate pair.
    pub(super) fn require_split_pair(&mut self, index: Register, otherwise: Label) {
        self.code.emit(Op::GetUnit, SCRATCH, TEXT, index);
        self.require_surrogate(SCRATCH, FIRST_TRAIL, otherwise);
        self.code.add(SCRATCH, index, -1);
        self.code.emit(Op::GetUnit, SCRATCH, TEXT, SCRATCH);
        self.require_surrogate(SCRATCH, FIRST_LEAD, otherwise);
    }

    /// Moves the index forwards to the first unit that is not in the set.
    pub(super) fn skip_units(&mut self, set: &CharSet, index: Register) {
        self.code.add(index, index, -1);
        let (turn, done) = (self.code.here(), self.code.label());
        self.code.add(index, index, 1);
        self.code.emit(Op::GetUnit, CHARACTER, TEXT, index);
        self.branch_on(set, false, turn, done);
        self.code.bind(done);
    }

    /// Jumps to `inside` if `CHARACTER` is in the set, and otherwise to `outside`. No set has -1.
    pub(super) fn branch_on(
        &mut self,
        set: &CharSet,
        is_point: bool,
        inside: Label,
        outside: Label,
    ) {
        let limit = if is_point { POINT_COUNT } else { 0x10000 };
        let bounds = set.bounds().iter().take_while(|&&bound| bound < limit);
        let gaps: Vec<i32> = [-1]
            .into_iter()
            .chain(bounds.map(|&it| it as i32))
            .collect();
        let (members, last_bound) = (&gaps[1..], gaps[gaps.len() - 1]);
        let is_direct = last_bound <= DIRECT_TABLE_LENGTH;
        let table_cost = if is_direct { 3 } else { 6 };
        if comparisons(members) <= table_cost.min(comparisons(&gaps)) {
            return self.compare(members, inside, outside);
        } else if comparisons(&gaps) <= table_cost {
            return self.compare(&gaps, outside, inside);
        }
        // A read past a table gives -1. So a set bit says that a character is like those past it.
        let has_tail = members.len() % 2 == 1;
        let unlike_tail = if has_tail { &gaps[..] } else { members };
        let characters = unlike_tail.chunks(2);
        let ranges = characters.map(|range| range[0].max(0) as usize..range[1] as usize);
        if is_direct {
            let mut table = vec![1; last_bound as usize];
            ranges.for_each(|range| table[range].fill(0));
            let table = self.text(table);
            self.code.emit(Op::GetUnit, SCRATCH, table, CHARACTER);
        } else {
            let table = self.text(bit_table(ranges, last_bound as usize));
            let bit = self.register();
            self.next_register -= 1;
            self.code.emit(Op::ShiftRight, SCRATCH, CHARACTER, 4);
            self.code.emit(Op::GetUnit, SCRATCH, table, SCRATCH);
            self.code.emit(Op::BitAnd, bit, CHARACTER, 15);
            self.code.emit(Op::ShiftRight, SCRATCH, SCRATCH, bit);
            self.code.emit(Op::BitAnd, SCRATCH, SCRATCH, 1);
        }
        if has_tail {
            self.code.jump_if(SCRATCH, Is::Equal, 0, outside);
            self.code.jump_if(CHARACTER, Is::AtLeast, 0, inside);
        } else {
            self.code.jump_if(SCRATCH, Is::Equal, 0, inside);
        }
        self.code.jump(outside);
    }

    /// The last range has no end if the bounds are odd in number.
    fn compare(&mut self, bounds: &[i32], hit: Label, miss: Label) {
        for range in bounds.chunks(2) {
            match *range {
                [first, end] if end == first + 1 => {
                    self.code.jump_if(CHARACTER, Is::Equal, first, hit);
                }
                [first, end] => {
                    if first >= 0 {
                        self.code.jump_if(CHARACTER, Is::Less, first, miss);
                    }
                    self.code.jump_if(CHARACTER, Is::Less, end, hit);
                }
                _ => self.code.jump_if(CHARACTER, Is::AtLeast, range[0], hit),
            }
        }
        self.code.jump(miss);
    }
}

/// Sixteen bits to a unit, all set but those in the ranges.
fn bit_table(ranges: impl Iterator<Item = std::ops::Range<usize>>, length: usize) -> Vec<u16> {
    let mut table = vec![u16::MAX; length.div_ceil(16)];
    for mut range in ranges {
        while !range.is_empty() {
            let count = range.len().min(16 - range.start % 16);
            table[range.start / 16] &= !(u16::MAX >> (16 - count) << (range.start % 16));
            range.start += count;
        }
    }
    table
}
