//! How the interpreter gets its frames back from native code, and what the compiler learns by it.

use crate::Machine;
use crate::feedback::fingerprint;
use crate::types::Type;
use lateral_vm_shader::value::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The interpreter has work to do, and nothing was guessed wrong.
    Routine,
    /// The instruction had never run.
    Unreached,
    Guess,
    /// A guess that was tested ahead of the loop that starts at this pc.
    Hoisted(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub reason: Reason,
    /// The pc of the instruction, and that of the script's instruction that led to it.
    pub culprit: (u32, u32),
    /// The instruction's feedback when it was compiled.
    pub(crate) fingerprint: u64,
}

/// The instructions and loops whose guesses have failed though feedback gave no warning.
#[derive(Clone, Default)]
pub struct Strikes(FxHashMap<(u32, u32), u8>);

impl Strikes {
    /// Takes in an exit that has been taken often, so that the interpreter has seen what follows.
    pub fn learn(&mut self, machine: &dyn Machine, cause: Cause) {
        let blamed = match cause.reason {
            Reason::Routine | Reason::Unreached => return,
            _ if fingerprint(machine, cause.culprit.0) != cause.fingerprint => return,
            Reason::Guess => cause.culprit,
            Reason::Hoisted(header) => (header, 0),
        };
        let strikes = self.0.entry(blamed).or_default();
        *strikes = strikes.saturating_add(1);
    }

    pub(crate) fn against(&self, culprit: (u32, u32)) -> u8 {
        self.0.get(&culprit).copied().unwrap_or(0)
    }

    pub(crate) fn against_loop(&self, header: u32) -> u8 {
        self.against((header, 0))
    }
}

/// Where an exit finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Constant(Value),
    Spill(u32, Type),
    Slot(u32),
    Variable(u32),
    /// The tag of a virtual cell, and its place among the words that the exit allocates.
    Cell(u32, u32),
}

/// What an exit must write. Slots count from the compiled function's frame.
#[derive(Default)]
pub struct Recipe {
    pub(crate) slots: Vec<(u32, Source)>,
    pub(crate) cells: Vec<Source>,
    /// The base of each frame, and the slot in which it would catch an exception.
    pub(crate) catches: Vec<(u32, u32)>,
    /// The base and the pc of the innermost frame, unless it is waiting for a call.
    pub resumes_at: Option<(u32, u32)>,
    /// Where each frame is, outermost first.
    pub pcs: Vec<u32>,
}

/// What native code has left behind.
pub struct Remains<'a> {
    pub spills: &'a [u64],
    pub variable: &'a dyn Fn(u32) -> u64,
    /// The frame in which an exception has been caught, if that is why the code left.
    pub caught_in: Option<u32>,
}

impl Recipe {
    /// The heap words that its virtual cells need.
    pub fn words(&self) -> u32 {
        self.cells.len() as u32
    }

    /// Writes the frames, and gives the words that must go to `address`.
    pub fn rebuild(&self, remains: &Remains, frame: &mut [u64], address: u32) -> Vec<u64> {
        let read = |source: &Source| match *source {
            Source::Constant(value) => value.0,
            Source::Spill(index, ty) => ty.boxed(remains.spills[index as usize]).0,
            Source::Slot(slot) => frame[slot as usize],
            Source::Variable(cell) => (remains.variable)(cell),
            Source::Cell(tag, offset) => Value::tagged(tag, address + offset).0,
        };
        let cells = self.cells.iter().map(read).collect();
        let values: SmallVec<[u64; 32]> =
            self.slots.iter().map(|(_, source)| read(source)).collect();
        let catches = |&&(base, _): &&(u32, u32)| Some(base) == remains.caught_in;
        let exception = self.catches.iter().find(catches).map(|&(_, slot)| slot);
        for (&(slot, _), value) in self.slots.iter().zip(values) {
            if Some(slot) != exception {
                frame[slot as usize] = value;
            }
        }
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use lateral_vm_shader::layout::TAG_BLOCK;

    #[test]
    fn slots_may_swap_and_a_caught_exception_stays() {
        let recipe = Recipe {
            slots: vec![
                (0, Source::Slot(1)),
                (1, Source::Slot(0)),
                (2, Source::Spill(0, Type::INT)),
                (3, Source::Cell(TAG_BLOCK, 0)),
            ],
            cells: vec![Source::Constant(Value(1)), Source::Variable(5)],
            catches: vec![(0, 2)],
            ..Recipe::default()
        };
        for (caught_in, third) in [(None, Value::int(-1).0), (Some(0), 30)] {
            let remains = Remains {
                spills: &[u32::MAX.into()],
                variable: &|cell| cell.into(),
                caught_in,
            };
            let mut frame = [10, 20, 30, 40];
            assert_eq!(recipe.rebuild(&remains, &mut frame, 99), [1, 5]);
            assert_eq!(frame, [20, 10, third, Value::tagged(TAG_BLOCK, 99).0]);
        }
    }
}
