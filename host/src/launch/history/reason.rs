//! Why the spine had to run a loop, where in the script that showed, and what would change it.

use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::plan::loop_code::LoopCode;
use crate::machine::Machine;
use crate::report::{Blocker, SourcePlace};

/// How much of a line is quoted before the column, and in all. A minified script may be one line.
const QUOTED_UNITS: (usize, usize) = (50, 100);

#[derive(Clone)]
pub struct Reason {
    pub text: String,
    /// Its places are looked up only for a report.
    failure: Option<Failure>,
}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            failure: None,
        }
    }
}

impl Reason {
    pub fn of(failure: &Failure, machine: &Machine, code: &LoopCode) -> Self {
        Self {
            text: failure.explain(machine, code),
            failure: Some(*failure),
        }
    }

    pub fn blocker(&self, machine: &Machine) -> Option<Blocker> {
        let failure = self.failure?;
        // These are found at the end of an iteration, so the lane's place says nothing.
        let is_placed = !matches!(
            failure.cause,
            Cause::Misguessed(_) | Cause::BadFold(_) | Cause::Waits
        );
        let pcs = [failure.script_pc].into_iter().chain(failure.calls);
        let places = pcs.filter(|&pc| is_placed && pc != 0);
        Some(Blocker {
            places: places.filter_map(|pc| quote(machine, pc)).collect(),
            advice: advice(failure.cause)?,
        })
    }
}

fn quote(machine: &Machine, pc: u32) -> Option<SourcePlace> {
    let place = machine.place(pc)?;
    let (source, line, column) = place.position()?;
    let (units, (before, most)) = (source.line(line), QUOTED_UNITS);
    let skipped = (column as usize).saturating_sub(before);
    let start = skipped.min(units.len().saturating_sub(most));
    let text = String::from_utf16_lossy(&units[start..units.len().min(start + most)]);
    Some(SourcePlace {
        file: source.path.clone(),
        line,
        column,
        // A script's text must not steer the terminal.
        text: text.trim().replace(char::is_control, " "),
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
        Cause::HostCall => "Move this use of files or of the process out of the loop.",
        Cause::NoStack => "Recurse less deeply, or keep a stack in an array.",
        Cause::NoArena => "Keep less alive in each iteration, or make the iterations smaller.",
        Cause::Unsuited(_)
        | Cause::NotFlat
        | Cause::Unfinished
        | Cause::Unforeseen(_)
        | Cause::Missed { .. } => return None,
    })
}
