//! Why a launch was undone.

use crate::launch::history::reason::printable;
use crate::launch::plan::folded::SharedWord;
use crate::launch::plan::loop_code::LoopCode;
use crate::machine::Machine;
use crate::machine::link::Place;
use crate::machine::thread::Thread;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::opcodes::{FieldA, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Two iterations used the place, and one wrote it.
    Conflict(SharedWord),
    /// An iteration has met what its iterator used in running ahead.
    Entangled,
    /// A reading of the clock was used in a way that would show the order of iterations.
    Clock,
    /// An iteration needed the value of this folded register, or with 0 of some other fold.
    Token(u32),
    /// The fold of this register, or with 0 of a heap place, cannot be applied to its value.
    BadFold(u32),
    /// That fold used its accumulator where the order turned out to matter.
    NeedsOrder(u32),
    /// An array that is being added to was used otherwise, at this word of it or at 0.
    Appended(u32),
    Misguessed(u32),
    /// Iterations spend most of their time in their turns.
    Waits,
    LeftLoop,
    /// A write to a page that has no marks.
    Untracked {
        address: u32,
        class: u32,
    },
    HostCall,
    NoStack,
    NoArena,
    /// The device cannot hold or run the launch.
    Unsuited(&'static str),
    /// The GPU has taken longer than the CPU would have.
    Slow,
    /// GPU lanes cannot go on without the interpreter, which the driver is still compiling.
    NeedsInterpreter,
    /// A launch that several devices shared has failed. One device alone can tell why.
    Shared,
    /// The inner loop's iterations could not be counted, or it carries values of its own.
    NotFlat,
    /// A sampled iteration ran out of fuel.
    Unfinished,
    /// An iteration writes this `WRITES_*` kind of place, which compiled lanes read unchecked.
    Unforeseen(u32),
    /// An iteration has used another's window.
    Strayed,
    /// Compiled code was left too often, or by an iteration that cannot be started again.
    Missed {
        is_stranded: bool,
    },
}

impl Cause {
    /// Whether a probe could have foreseen it.
    pub fn calls_for_probe(self) -> bool {
        !matches!(
            self,
            Self::Missed { .. } | Self::NeedsInterpreter | Self::Shared | Self::Slow
        )
    }
}

/// An iteration that left compiled code.
#[derive(Clone, Copy, Debug)]
pub struct Miss {
    pub outer: u32,
    /// In a flattened nest, its turn of the inner loop.
    pub turn: u32,
    pub exit: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Failure {
    pub cause: Cause,
    /// The iteration of the outermost loop. All those below it ran without trouble.
    pub iteration: u32,
    pub phase: u32,
    /// Where the lane stopped, or 0.
    pub pc: u32,
    /// The script's instruction that led there, if that is known.
    pub script_pc: u32,
    /// The script's calls that led to that, from the innermost. Those that are not known are 0.
    pub calls: [u32; 4],
    /// For a conflict between private copies, the word that leads to the place, or else 0.
    pub holder: u32,
}

impl Failure {
    pub fn new(cause: Cause) -> Self {
        Self {
            cause,
            iteration: 0,
            phase: PHASE_PLAIN,
            pc: 0,
            script_pc: 0,
            calls: [0; 4],
            holder: 0,
        }
    }

    /// Reads the rows of a lane that has failed. The iteration is still that of its phase.
    pub fn of_lane(row: impl Fn(u32) -> u32) -> Self {
        let (detail, cell, class) = (row(ROW_DETAIL), row(ROW_CELL), row(ROW_ACCESS));
        // The kernel writes a class only for typed elements, which always have a cell.
        let class = if cell == 0 { 0 } else { class };
        let cause = match row(ROW_STATUS) {
            STATUS_CONFLICT => Cause::Conflict(SharedWord {
                address: detail,
                cell,
                class,
            }),
            STATUS_TOKEN if detail == CLOCK_TARGET => Cause::Clock,
            STATUS_TOKEN => Cause::Token((detail as i32).min(0).unsigned_abs()),
            STATUS_FOLDED => Cause::Token(0),
            STATUS_APPENDED => Cause::Appended(detail),
            STATUS_MISGUESSED => Cause::Misguessed(detail),
            STATUS_LEFT_LOOP => Cause::LeftLoop,
            STATUS_UNTRACKED => Cause::Untracked {
                address: detail,
                class,
            },
            STATUS_HOST_CALL => Cause::HostCall,
            STATUS_UNFORESEEN if detail == 0 => Cause::Strayed,
            STATUS_UNFORESEEN => Cause::Unforeseen(detail),
            STATUS_STRANDED => Cause::Missed { is_stranded: true },
            STATUS_NO_STACK => Cause::NoStack,
            STATUS_NO_ARENA => Cause::NoArena,
            STATUS_RUNNING => Cause::Unfinished,
            _ => Cause::Unsuited("the driver cut a loop short, or one step would take too long"),
        };
        Self {
            cause,
            iteration: row(ROW_ITERATION),
            phase: PHASE_PLAIN,
            pc: row(ROW_PC),
            script_pc: row(ROW_PC),
            calls: [0; 4],
            holder: 0,
        }
    }

    pub fn of_thread(lane: &Thread) -> Self {
        let mut pcs = lane.script_pcs();
        Self {
            script_pc: pcs.next().unwrap_or(0),
            calls: std::array::from_fn(|_| pcs.next().unwrap_or(0)),
            ..Self::of_lane(|row| lane.row(row))
        }
    }

    /// Whether the lane stopped at a write.
    pub fn is_of_write(&self, machine: &Machine) -> bool {
        let op = |place: Place| Some(place.function().code.get(place.instruction as usize)?.op);
        let op = machine.place(self.pc).and_then(op);
        op.is_some_and(|op| op.info().a == FieldA::Source || op == Op::FillWords)
    }

    /// The innermost place that is not in one of node's modules.
    pub fn place_in_script(&self, machine: &Machine) -> Option<Place> {
        let pcs = [self.script_pc].into_iter().chain(self.calls);
        pcs.filter_map(|pc| machine.place(pc))
            .find(|it| it.linked.source.is_some())
    }

    /// What `--explain` says, with the line of the script that it happened on, if it was on one.
    pub fn explain(&self, machine: &Machine, code: &LoopCode) -> String {
        let place = self.place_in_script(machine);
        let what = match self.cause {
            Cause::Conflict(_) | Cause::Strayed => {
                "one iteration uses what another writes".to_owned()
            }
            Cause::Token(register @ 1..)
            | Cause::BadFold(register @ 1..)
            | Cause::Misguessed(register) => {
                return format!("{} depends on earlier iterations", code.describe(register));
            }
            Cause::Token(_) | Cause::BadFold(_) | Cause::NeedsOrder(_) => {
                "an iteration needs a running result".to_owned()
            }
            Cause::Entangled => "an iteration and the iterator use the same data".to_owned(),
            Cause::Clock => "a reading of the clock must stay in order".to_owned(),
            Cause::Appended(_) => "an array is read while it grows".to_owned(),
            Cause::Waits => "most of each iteration waits for the one before".to_owned(),
            Cause::LeftLoop => "an iteration leaves the loop".to_owned(),
            Cause::Untracked { .. } => "an iteration changes the built-ins".to_owned(),
            Cause::HostCall => match place.as_ref().and_then(Place::label) {
                Some(callee) => format!(
                    "an iteration calls the host, through `{}`",
                    printable(callee)
                ),
                None => "an iteration calls the host".to_owned(),
            },
            Cause::NoStack => "an iteration recurses too deeply".to_owned(),
            Cause::NoArena => "an iteration keeps too much memory".to_owned(),
            Cause::Unforeseen(_) | Cause::Missed { .. } => {
                "its iterations keep leaving compiled code".to_owned()
            }
            Cause::Slow => "it ran no faster there".to_owned(),
            Cause::NeedsInterpreter => "the GPU was not ready".to_owned(),
            Cause::Shared => "devices could not share it".to_owned(),
            Cause::Unsuited(why) => why.to_owned(),
            Cause::NotFlat | Cause::Unfinished => "its inner loop cannot be flattened".to_owned(),
        };
        let own_file = code.path().or(machine.main_path());
        match place.as_ref().and_then(Place::position) {
            Some((source, line, _)) if Some(&*source.path) == own_file => {
                format!("line {line}: {what}")
            }
            Some((source, line, _)) => format!("line {line} of {}: {what}", source.path),
            None => what,
        }
    }
}
