//! Why the spine had to run a loop, where in the script that showed, and what would change it.

use crate::error::Result;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::plan::loop_code::LoopCode;
use crate::launch::plan::witnesses::Witnesses;
use crate::machine::Machine;
use crate::machine::link::Place;
use crate::report::{Blocker, SourcePlace};
use lateral_vm_shader::bytecode::{Constant, Operand};
use lateral_vm_shader::opcodes::Op;

/// How much of a line is quoted before the column, and in all. A minified script may be one line.
const QUOTED_UNITS: (usize, usize) = (50, 100);

#[derive(Clone)]
pub struct Reason {
    pub text: String,
    /// Its places are looked up only for a report.
    failure: Option<Failure>,
    witnesses: Witnesses,
}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            failure: None,
            witnesses: Witnesses::default(),
        }
    }
}

impl Reason {
    pub fn of(failure: &Failure, machine: &Machine, code: &LoopCode) -> Self {
        Self {
            text: failure.explain(machine, code),
            failure: Some(*failure),
            witnesses: Witnesses::default(),
        }
    }

    /// Adds both sides of a conflict. An earlier reason that says the same has them already.
    pub fn complete(
        &mut self,
        earlier: Option<&Self>,
        find: impl FnOnce(Failure) -> Result<Witnesses>,
    ) -> Result<()> {
        let is_same = |it: &&Self| it.text == self.text && it.witnesses.write.is_some();
        self.witnesses = match earlier.filter(is_same) {
            Some(earlier) => earlier.witnesses,
            None => self.failure.map_or(Ok(Witnesses::default()), find)?,
        };
        Ok(())
    }

    pub fn blocker(&self, machine: &Machine) -> Option<Blocker> {
        let (failure, Witnesses { write, read }) = (self.failure?, self.witnesses);
        // These are found at the end of an iteration, so the lane's place says nothing.
        let is_placed = !matches!(
            failure.cause,
            Cause::Misguessed(_) | Cause::BadFold(_) | Cause::Waits
        );
        let places = |failure: Option<Failure>| {
            let pcs = failure
                .into_iter()
                .flat_map(|it| [it.script_pc].into_iter().chain(it.calls));
            pcs.filter(|&pc| pc != 0)
                .filter_map(|pc| quote(machine, pc))
                .collect()
        };
        Some(Blocker {
            subject: write.and_then(|it| subject(&it.place_in_script(machine)?)),
            places: places(read.or(write).or(is_placed.then_some(failure))),
            writes: places(write),
            advice: advice(failure.cause)?,
        })
    }
}

/// What the script's instruction writes.
fn subject(place: &Place) -> Option<String> {
    let instruction = place.function().code.get(place.instruction as usize)?;
    let name = match (instruction.op, instruction.c) {
        (Op::SetProperty, Operand::Constant(Constant::Text(key))) => {
            &place.linked.unit.texts[key.0 as usize]
        }
        _ => place.label()?,
    };
    let name = printable(name);
    Some(match instruction.op {
        Op::SetCell | Op::SetScoped => format!("the variable `{name}`"),
        Op::SetProperty => format!("the property `{name}`"),
        Op::SetElement => format!("an element of `{name}`"),
        _ => format!("what `{name}` changes"),
    })
}

/// A script's text must not steer the terminal, or fill it.
pub fn printable(units: &[u16]) -> String {
    let text = String::from_utf16_lossy(&units[..units.len().min(QUOTED_UNITS.1)]);
    text.trim().replace(char::is_control, " ")
}

fn quote(machine: &Machine, pc: u32) -> Option<SourcePlace> {
    let place = machine.place(pc)?;
    let (source, line, column) = place.position()?;
    let (units, (before, most)) = (source.line(line), QUOTED_UNITS);
    let skipped = (column as usize).saturating_sub(before);
    let start = skipped.min(units.len().saturating_sub(most));
    Some(SourcePlace {
        file: source.path.clone(),
        line,
        column,
        text: printable(&units[start..]),
    })
}

/// `None` for what only the engine can mend.
fn advice(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::Conflict(_) | Cause::Strayed => {
            "Keep this in a variable or an object that each iteration makes, or work it out before the loop."
        }
        Cause::Token(_) | Cause::BadFold(_) | Cause::NeedsOrder(_) => {
            "Store each iteration's part in an array, and read the running value in a second loop."
        }
        Cause::Misguessed(_) => {
            "Compute it from the counter, or fill an array with its values first."
        }
        Cause::Entangled => "Put the iterator's values in an array first, and loop over that.",
        Cause::Clock => "Keep only the difference of two readings, or read the clock last.",
        Cause::Appended(_) => "Read the array after the loop, or give it its full length first.",
        Cause::Waits => {
            "Move what needs earlier iterations to the end of the body, or to a second loop."
        }
        Cause::LeftLoop => "Only the iterations before a break, a return or a throw can be split.",
        Cause::Untracked { .. } => "Make this change once, before the loop.",
        Cause::HostCall => {
            "Move this use of files, of the process or of `transfer` out of the loop."
        }
        Cause::NoStack => "Recurse less deeply, or keep a stack in an array.",
        Cause::NoArena => "Keep less alive in each iteration, or make the iterations smaller.",
        Cause::Unsuited(_)
        | Cause::Slow
        | Cause::NeedsInterpreter
        | Cause::Shared
        | Cause::NotFlat
        | Cause::Unfinished
        | Cause::Unforeseen(_)
        | Cause::Missed { .. } => return None,
    })
}
