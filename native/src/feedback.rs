//! Reads what the interpreter has noted of an instruction.

use crate::Machine;
use crate::types::Tags;
use lateral_vm_shader::feedback::*;

#[derive(Clone, Copy)]
pub struct Seen {
    pub b: Tags,
    pub c: Tags,
    /// The result, or the value that was stored.
    pub a: Tags,
    flags: u32,
    /// A bit for the class of each object that was indexed or measured.
    pub classes: u32,
    first_case: u32,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub count: u32,
    pub subject: u64,
    pub details: [u64; (CASE_WORDS - CASE_DETAILS) as usize],
}

impl Seen {
    pub fn at(machine: &dyn Machine, pc: u32) -> Self {
        let (word, cases) = (machine.feedback(pc), machine.feedback(pc + FEEDBACK_CASES));
        let tags = |shift: u32| Tags((word >> shift) as u16) & Tags::ANY;
        Self {
            b: tags(SEEN_B_SHIFT),
            c: tags(SEEN_C_SHIFT),
            a: tags(SEEN_A_SHIFT),
            flags: (word >> SEEN_FLAGS_SHIFT) as u32,
            classes: (cases >> 32) as u32,
            first_case: cases as u32,
        }
    }

    pub fn has_run(self) -> bool {
        self.b != Tags::NONE || self.c != Tags::NONE
    }

    /// Whether it has any of these `SEEN_*` flags.
    pub fn has(self, flags: u32) -> bool {
        self.flags & flags != 0
    }

    /// The commonest comes first.
    pub fn cases(self, machine: &dyn Machine) -> Vec<Case> {
        let mut cases = Vec::new();
        let mut at = self.first_case;
        while at != 0 && cases.len() <= MAX_CASES as usize {
            let link = machine.feedback(at + CASE_LINK);
            cases.push(Case {
                count: (link >> 32) as u32,
                subject: machine.feedback(at + CASE_SUBJECT),
                details: std::array::from_fn(|it| machine.feedback(at + CASE_DETAILS + it as u32)),
            });
            at = link as u32;
        }
        // Counts that are close keep their order from run to run, and so does the cached code.
        cases.reverse();
        cases.sort_by_key(|case| case.count.leading_zeros() / 2);
        cases
    }
}

/// A number that changes whenever the instruction meets something new.
pub fn fingerprint(machine: &dyn Machine, pc: u32) -> u64 {
    machine.feedback(pc) ^ machine.feedback(pc + FEEDBACK_CASES).rotate_left(23)
}
