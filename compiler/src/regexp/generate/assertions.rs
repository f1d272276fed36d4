//! Terms that look at the text around the position, or at what a group has matched.

use super::{
    CHARACTER, COUNT, CURSOR, Generator, LENGTH, POSITION, SCRATCH, STACK_TOP, Sequel, TEXT,
    group_start,
};
use crate::regexp::analysis::groups_in;
use crate::regexp::assembler::{Is, Label};
use crate::regexp::case::{BLOCK_SHIFT, CanonicalTable};
use crate::regexp::set::CharSet;
use crate::regexp::tree::Look;
use lateral_vm_shader::opcodes::Op;

impl Generator {
    pub(super) fn line_start(&mut self, is_multiline: bool, fail: Label) {
        let holds = self.code.label();
        self.code.jump_if(POSITION, Is::Equal, 0, holds);
        if is_multiline {
            self.code.add(CURSOR, POSITION, -1);
            self.code.emit(Op::GetUnit, CHARACTER, TEXT, CURSOR);
            self.branch_on(&CharSet::line_ends(), false, holds, fail);
        }
        self.code.jump(fail);
        self.code.bind(holds);
    }

    pub(super) fn line_end(&mut self, is_multiline: bool, fail: Label) {
        let holds = self.code.label();
        self.code.jump_if(POSITION, Is::Equal, LENGTH, holds);
        if is_multiline {
            self.code.emit(Op::GetUnit, CHARACTER, TEXT, POSITION);
            self.branch_on(&CharSet::line_ends(), false, holds, fail);
        }
        self.code.jump(fail);
        self.code.bind(holds);
    }

    pub(super) fn word_boundary(&mut self, is_negated: bool, is_folded: bool, fail: Label) {
        // Any other character reads as an odd number, in the table or past it.
        let mut table = Vec::new();
        for range in CharSet::word_characters(is_folded).ranges() {
            table.resize(range.start as usize, 1);
            table.resize(range.end as usize, 0);
        }
        let table = self.text(table);
        self.code.add(CURSOR, POSITION, -1);
        for (side, index) in [(SCRATCH, CURSOR), (CHARACTER, POSITION)] {
            self.code.emit(Op::GetUnit, side, TEXT, index);
            self.code.emit(Op::GetUnit, side, table, side);
        }
        self.code.emit(Op::BitXor, SCRATCH, SCRATCH, CHARACTER);
        self.code.emit(Op::BitAnd, SCRATCH, SCRATCH, 1);
        let wrong = i32::from(is_negated);
        self.code.jump_if(SCRATCH, Is::Equal, wrong, fail);
    }

    pub(super) fn look(&mut self, look: &Look, fail: Label) {
        let (position, stack_top) = (self.register(), self.register());
        let (holds, stack_users) = (self.code.label(), self.stack_users);
        let was_backward = std::mem::replace(&mut self.is_backward, look.is_behind);
        let mismatch = if look.is_negated { holds } else { fail };
        let (body, _) = self.aside(|it| it.sequence(&look.body, Sequel::NOTHING, mismatch));
        self.is_backward = was_backward;

        let uses_stack = self.stack_users > stack_users;
        self.code.set(position, POSITION);
        if uses_stack {
            self.code.set(stack_top, STACK_TOP);
        }
        self.code.lines.extend(body);
        if uses_stack {
            self.code.set(STACK_TOP, stack_top);
        }
        if look.is_negated {
            self.code.jump(fail);
            self.code.bind(holds);
            self.clear_groups(&groups_in(&look.body));
        }
        self.code.set(POSITION, position);
    }

    pub(super) fn backreference(&mut self, group: u32, ignores_case: bool, fail: Label) {
        if !self.is_closed[group as usize] {
            return;
        }
        let (done, (opening, closing)) = (self.code.label(), self.group_edges(group));
        let wanted = self.register();
        self.code.jump_if(group_start(group), Is::Less, 0, done);
        self.code.set(CURSOR, opening);
        let turn = self.code.here();
        self.code.jump_if(CURSOR, Is::Equal, closing, done);
        self.read(wanted, CURSOR, self.is_unicode);
        self.read(CHARACTER, POSITION, self.is_unicode);
        self.code.jump_if(CHARACTER, Is::Equal, wanted, turn);
        if ignores_case {
            let table = CanonicalTable::new(self.is_unicode);
            let [blocks, differences] = [table.blocks, table.differences].map(|it| self.text(it));
            let in_block = (1 << BLOCK_SHIFT) - 1;
            for side in [wanted, CHARACTER] {
                self.code
                    .emit(Op::ShiftRight, COUNT, side, BLOCK_SHIFT as i32);
                self.code.emit(Op::GetUnit, COUNT, blocks, COUNT);
                self.code.jump_if(COUNT, Is::Less, 0, fail);
                self.code.emit(Op::BitAnd, SCRATCH, side, in_block);
                self.code.add(COUNT, COUNT, SCRATCH);
                self.code.emit(Op::GetUnit, COUNT, differences, COUNT);
                self.code.emit(Op::BitXor, side, side, COUNT);
            }
            self.code.jump_if(CHARACTER, Is::Equal, wanted, turn);
        }
        self.code.jump(fail);
        self.code.bind(done);
    }
}
