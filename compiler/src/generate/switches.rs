//! `switch`.

use super::*;
use crate::fold;
use crate::tree::Switch;

/// With this many cases that are all ints, halving the range beats trying each in turn.
const MIN_SEARCHED_CASES: usize = 8;
const MAX_CASES_TRIED_IN_TURN: usize = 3;

impl Generator<'_> {
    pub(super) fn switch(&mut self, switch: &Switch) {
        let subject = self.operand(&switch.subject, switch.period);
        self.enter(switch.scope);
        self.statements(&switch.hoisted);
        let labels: Vec<_> = switch.cases.iter().map(|_| self.code.label()).collect();
        let end = self.code.label();
        let (mut tests, mut default) = (Vec::new(), end);
        for ((test, _), &label) in switch.cases.iter().zip(&labels) {
            match test {
                Some(test) => tests.push((test, label)),
                None => default = label,
            }
        }
        let as_int =
            |test| Value::number(fold::constant(self.program, test)?.as_number()?).as_int();
        let ints = tests
            .iter()
            .map(|&(test, label)| Some((as_int(test)?, label)));
        let ints: Option<Vec<_>> = ints.collect();
        if let Some(mut ints) = ints.filter(|ints| ints.len() >= MIN_SEARCHED_CASES) {
            ints.sort_by_key(|&(number, _)| number);
            ints.dedup_by_key(|&mut (number, _)| number);
            // Nothing else can match, but one plain test remains so that a lane notices a token.
            self.only_if((Op::JumpIfNumber, subject, NONE), true, |this| {
                this.search(subject, &ints, default);
            });
            tests.truncate(1);
        }
        for (test, label) in tests {
            self.scoped(|this| {
                let candidate = this.immediate(test);
                this.jump_if(Op::JumpIfSame, subject, candidate, true, label);
            });
        }
        self.jump(default);
        for ((_, body), label) in switch.cases.iter().zip(labels) {
            self.code.bind(label);
            self.statements(body);
        }
        self.code.bind(end);
    }

    fn search(&mut self, subject: Operand, cases: &[(i32, Label)], default: Label) {
        if cases.len() <= MAX_CASES_TRIED_IN_TURN {
            for &(number, label) in cases {
                self.jump_if(
                    Op::JumpIfSame,
                    subject,
                    value(Value::int(number)),
                    true,
                    label,
                );
            }
            return self.jump(default);
        }
        let (lower, upper) = cases.split_at(cases.len() / 2);
        let is_lower = (Op::JumpIfLess, subject, value(Value::int(upper[0].0)));
        self.only_if(is_lower, true, |this| this.search(subject, lower, default));
        self.search(subject, upper, default);
    }
}
