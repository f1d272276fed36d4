//! Repeats of more than one character.
//!
//! Each turn uses the same registers. So a repeat that may have to go back into an earlier turn
//! saves that turn's registers on the stack, which is a block in the heap.

use super::{
    COPYING, COUNT, Generator, POSITION, SCRATCH, STACK, STACK_TOP, Sequel, group_end, group_start,
};
use crate::regexp::analysis::{groups_in, widths};
use crate::regexp::assembler::{Input, Is, Label, Line, NONE, instruction};
use crate::regexp::tree::{Repeat, Term, UNLIMITED};
use lateral_vm_shader::bytecode::{Instruction, Register};
use lateral_vm_shader::layout::KIND_BLOCK;
use lateral_vm_shader::opcodes::Op;

/// The stack starts with room for about this many words.
const FIRST_STACK_WORDS: i32 = 24;

/// How often a repeat turns, given what follows it.
#[derive(Clone, Copy)]
pub struct Turns {
    pub least: u32,
    pub most: u32,
    pub is_lazy: bool,
    /// Whether another number of turns could help once what follows has failed. If not, the
    /// repeat is greedy and possessive.
    pub can_vary: bool,
}

/// The code of one turn, and what goes with it.
struct Body {
    lines: Vec<Line>,
    /// Where the turn goes when it fails, and where it tries its next way to match.
    undo: Label,
    retry: Label,
    may_be_empty: bool,
    /// How many turns have begun, and where the last began.
    count: Register,
    start: Register,
    groups: Vec<Register>,
}

impl Generator {
    pub(super) fn repeat(&mut self, repeat: &Repeat, sequel: Sequel, fail: Label) -> Label {
        let (terms, least) = (&repeat.body[..], repeat.least);
        let (lead, (shortest, longest)) = (self.lead(terms), widths(terms));
        // Turns that are all empty do the same as one.
        let least = if longest == 0 { least.min(1) } else { least };
        let stops_early = longest == 0 || repeat.is_lazy && sequel.is_certain;
        let most = if stops_early { least } else { repeat.most };
        let is_decided = sequel.is_certain || lead.consuming.is_disjoint(sequel.next);
        let can_vary = least < most && (shortest == 0 || !is_decided);
        let turns = Turns {
            least,
            most,
            is_lazy: repeat.is_lazy && can_vary,
            can_vary,
        };
        let groups = groups_in(terms);
        if least == 0 {
            self.clear_groups(&groups);
        }
        match (terms, least, most) {
            (_, _, 0) => return fail,
            (_, 1, 1) => return self.sequence(terms, sequel, fail),
            ([Term::Unit(set)], ..) => return self.run(set, false, turns, fail),
            ([Term::Point(set)], ..) => return self.run(set, true, turns, fail),
            (_, 0, 1) if shortest > 0 => {
                let order: [&[Term]; 2] = if turns.is_lazy {
                    [&[], terms]
                } else {
                    [terms, &[]]
                };
                return self.choice(&order, sequel, fail);
            }
            _ => {}
        }

        let (count, start, undo) = (self.register(), self.register(), self.code.label());
        let first_kept = self.next_register;
        let after_turn = Sequel {
            next: lead.consuming | sequel.next,
            is_certain: sequel.is_certain && least <= 1 && shortest > 0,
        };
        let (lines, retry) = self.aside(|it| it.sequence(terms, after_turn, undo));
        let edges = |&group| [group_start(group), group_end(group)];
        let body = Body {
            lines,
            undo,
            retry,
            may_be_empty: shortest == 0,
            count,
            start,
            groups: groups.iter().flat_map(edges).collect(),
        };
        if retry == undo && !can_vary {
            self.possessive_repeat(body, turns, fail);
            return fail;
        }
        let kept = (first_kept..self.next_register).map(|number| Register(number as u16));
        let saved: Vec<Register> = kept.chain(body.groups.clone()).chain([start]).collect();
        self.stack_users += 1;
        match turns.is_lazy {
            true => self.lazy_repeat(body, &saved, turns, fail),
            false => self.greedy_repeat(body, &saved, turns, fail),
        }
    }

    /// Nothing goes back into its turns, so it only has to undo the one that fails.
    fn possessive_repeat(&mut self, body: Body, turns: Turns, fail: Label) {
        // The copies must outlast every register that the body borrows.
        self.next_register = self.frame_size;
        let copies: Vec<_> = body
            .groups
            .iter()
            .map(|&it| (self.register(), it))
            .collect();
        self.has_false_paths |= !copies.is_empty();
        let (is_counted, done) = (
            turns.least > 0 || turns.most != UNLIMITED,
            self.code.label(),
        );
        if is_counted {
            self.code.set(body.count, 0);
        }
        let turn = self.code.here();
        self.jump_if_at_most(body.count, turns, done);
        self.code.set(body.start, POSITION);
        for &(copy, edge) in &copies {
            self.code.set(copy, edge);
        }
        self.code.lines.extend(body.lines);
        if is_counted {
            self.code.add(body.count, body.count, 1);
        }
        self.code.jump(turn);
        self.code.bind(body.undo);
        self.jump_if_too_few(body.count, turns, fail);
        self.code.set(POSITION, body.start);
        for &(copy, edge) in &copies {
            self.code.set(edge, copy);
        }
        self.code.bind(done);
    }

    fn greedy_repeat(
        &mut self,
        body: Body,
        saved: &[Register],
        turns: Turns,
        fail: Label,
    ) -> Label {
        let (count, [turn, done]) = (body.count, [(); 2].map(|()| self.code.label()));
        self.code.set(count, 0);
        self.code.jump(turn);
        let retry = self.retry_last_turn(&body, fail);
        self.code.bind(turn);
        self.jump_if_at_most(count, turns, done);
        self.saved_turn(body, saved, turns, turn);
        self.jump_if_too_few(count, turns, retry);
        self.code.bind(done);
        retry
    }

    fn lazy_repeat(&mut self, body: Body, saved: &[Register], turns: Turns, fail: Label) -> Label {
        let (count, end) = (body.count, self.register());
        let [turn, turned, full] = [(); 3].map(|()| self.code.label());
        self.code.set(count, 0);
        self.code.jump(turned);
        let retry = self.code.here();
        self.jump_if_at_most(count, turns, full);
        self.code.set(POSITION, end);
        self.code.jump(turn);
        self.code.bind(full);
        let go_back = self.retry_last_turn(&body, fail);
        self.code.bind(turn);
        self.saved_turn(body, saved, turns, turned);
        self.code.jump(go_back);
        self.code.bind(turned);
        self.jump_if_too_few(count, turns, turn);
        self.code.set(end, POSITION);
        retry
    }

    fn jump_if_at_most(&mut self, count: Register, turns: Turns, target: Label) {
        if turns.most != UNLIMITED {
            let most = turns.most as i32;
            self.code.jump_if(count, Is::Equal, most, target);
        }
    }

    fn jump_if_too_few(&mut self, count: Register, turns: Turns, target: Label) {
        if turns.least > 0 {
            let least = turns.least as i32;
            self.code.jump_if(count, Is::Less, least, target);
        }
    }

    fn retry_last_turn(&mut self, body: &Body, fail: Label) -> Label {
        let retry = self.code.here();
        self.code.jump_if(body.count, Is::Equal, 0, fail);
        self.code.jump(body.retry);
        retry
    }

    /// Jumps to `turned` after one more turn. If that fails, it falls through with all as it was.
    fn saved_turn(&mut self, body: Body, saved: &[Register], turns: Turns, turned: Label) {
        self.make_room(saved.len() as i32);
        for &register in saved {
            self.code.add(STACK_TOP, STACK_TOP, 1);
            self.code.emit(Op::Poke, register, STACK, STACK_TOP);
        }
        self.code.set(body.start, POSITION);
        self.code.add(body.count, body.count, 1);
        self.code.lines.extend(body.lines);
        if body.may_be_empty {
            // Once there are enough turns, one that matches nothing does not count.
            let least = turns.least as i32;
            self.code.jump_if(body.count, Is::AtMost, least, turned);
            self.code
                .jump_if(POSITION, Is::Equal, body.start, body.retry);
        }
        self.code.jump(turned);

        self.code.bind(body.undo);
        self.code.set(POSITION, body.start);
        self.code.add(body.count, body.count, -1);
        for &register in saved.iter().rev() {
            self.code.emit(Op::Peek, register, STACK, STACK_TOP);
            // This shows the optimising compilers that the register only holds ints.
            self.code.emit(Op::LowBits, register, register, NONE);
            self.code.add(STACK_TOP, STACK_TOP, -1);
        }
    }

    fn make_room(&mut self, words: i32) {
        let has_room = self.code.label();
        self.code.add(COUNT, STACK_TOP, words);
        self.code.emit(Op::CellLength, SCRATCH, STACK, NONE);
        self.code.jump_if(COUNT, Is::AtMost, SCRATCH, has_room);
        self.code.add(COUNT, COUNT, COUNT);
        self.code.add(COUNT, COUNT, FIRST_STACK_WORDS);
        self.code
            .emit(Op::Allocate, COPYING, KIND_BLOCK as i32, COUNT);
        let rest = [
            1.operand(),
            STACK.operand(),
            1.operand(),
            STACK_TOP.operand(),
        ];
        for (number, value) in (COPYING.0 + 1..).zip(rest) {
            self.code.set(Register(number), value);
        }
        self.code.push(Instruction {
            extra: u32::from(COPYING.0) | 5 << 16,
            ..instruction(Op::CopyWords, 0, NONE, NONE)
        });
        self.code.set(STACK, COPYING);
        self.code.bind(has_room);
    }
}
