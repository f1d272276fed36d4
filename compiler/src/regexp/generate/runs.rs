//! Repeats of one character. A position is all that they need to backtrack.

use super::repeats::Turns;
use super::{COUNT, Generator, LENGTH, POSITION};
use crate::regexp::assembler::{Is, Label};
use crate::regexp::set::CharSet;
use crate::regexp::tree::UNLIMITED;

impl Generator {
    pub(super) fn run(
        &mut self,
        set: &CharSet,
        is_point: bool,
        turns: Turns,
        fail: Label,
    ) -> Label {
        self.exactly(set, is_point, turns.least, fail);
        let optional = match turns.most {
            UNLIMITED => UNLIMITED,
            most => most - turns.least,
        };
        if !turns.can_vary {
            self.up_to(set, is_point, optional);
            fail
        } else if turns.is_lazy {
            self.lazy_run(set, is_point, optional, fail)
        } else {
            self.greedy_run(set, is_point, optional, fail)
        }
    }

    fn exactly(&mut self, set: &CharSet, is_point: bool, count: u32, fail: Label) {
        if count <= 2 {
            return (0..count).for_each(|_| self.character(set, is_point, fail));
        }
        self.code.set(COUNT, count as i32);
        let turn = self.code.here();
        self.character(set, is_point, fail);
        self.code.add(COUNT, COUNT, -1);
        self.code.jump_if(COUNT, Is::Greater, 0, turn);
    }

    /// Takes as many characters as it can.
    fn up_to(&mut self, set: &CharSet, is_point: bool, most: u32) {
        let (done, is_open) = (self.code.label(), most == UNLIMITED && !self.is_backward);
        if is_open && *set == CharSet::all() {
            self.code.set(POSITION, LENGTH);
        } else if is_open && !is_point {
            self.skip_units(set, POSITION);
        } else if most == UNLIMITED {
            let turn = self.code.here();
            self.character(set, is_point, done);
            self.code.jump(turn);
        } else {
            self.exactly(set, is_point, most, done);
        }
        self.code.bind(done);
    }

    fn greedy_run(&mut self, set: &CharSet, is_point: bool, most: u32, fail: Label) -> Label {
        let (shortest, end, step) = (self.register(), self.register(), self.direction());
        self.code.set(shortest, POSITION);
        self.up_to(set, is_point, most);
        self.code.add(end, POSITION, step);
        let retry = self.code.here();
        self.code.jump_if(end, Is::Equal, shortest, fail);
        self.code.add(end, end, -step);
        if is_point {
            let whole = self.code.label();
            self.require_split_pair(end, whole);
            self.code.jump(retry);
            self.code.bind(whole);
        }
        self.code.set(POSITION, end);
        retry
    }

    fn lazy_run(&mut self, set: &CharSet, is_point: bool, most: u32, fail: Label) -> Label {
        let (end, tries, tried) = (self.register(), self.register(), self.code.label());
        self.code.set(end, POSITION);
        self.code.set(tries, 0);
        let retry = self.code.here();
        self.code.set(POSITION, end);
        self.code.jump_if(tries, Is::Equal, 0, tried);
        if most != UNLIMITED {
            self.code.jump_if(tries, Is::Greater, most as i32, fail);
        }
        self.character(set, is_point, fail);
        self.code.set(end, POSITION);
        self.code.bind(tried);
        self.code.add(tries, tries, 1);
        retry
    }
}
