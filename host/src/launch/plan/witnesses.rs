//! Finds both sides of a conflict, for an explanation. A launch sees only the access that came
//! second, so a few iterations are rehearsed alone with a mark on the word that stops them there.

use super::attempt::Attempt;
use super::sampler::{Coverage, Depth, Sampler};
use super::writes::Writes;
use crate::error::Result;
use crate::launch::cpu::worker::Worker;
use crate::launch::execute::failure::{Cause, Failure};
use crate::launch::execute::transaction::transact;
use crate::machine::Machine;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::PAGE_SHIFT;

/// Where an iteration writes the word, and where one reads it before any write of its own.
#[derive(Clone, Copy, Default)]
pub struct Witnesses {
    pub write: Option<Failure>,
    pub read: Option<Failure>,
}

/// The attempt is good for nothing else afterwards. `trips` is how many turns its loop has left.
pub fn find(
    machine: &mut Machine,
    worker: &mut Worker,
    attempt: &mut Attempt,
    (failure, trips): (Failure, u32),
) -> Result<Witnesses> {
    let address = match failure.cause {
        Cause::Conflict(word) => word.address,
        Cause::Waits => attempt.awaited_words.first().map_or(0, |it| it.start),
        _ => 0,
    };
    if address == 0 || trips == 0 || machine.heap.pages[address >> PAGE_SHIFT] & PAGE_FREE != 0 {
        return Ok(Witnesses::default());
    }
    attempt.folded.clear();
    (attempt.count, attempt.strategy.nest) = (trips, None);
    // If the iterations below the failure were kept, the one that failed is now the first.
    let failed = failure.iteration.min(trips - 1);
    let mut suspects = vec![failed, failed.saturating_sub(1), 0, 1.min(trips - 1)];
    suspects.dedup();
    let mut stop_at = |mark: u32| {
        attempt.tripwire = Some((address, mark));
        for &iteration in &suspects {
            let mut sampler = Sampler::new(worker, Coverage::Only(iteration), Depth::Full);
            let outcome = transact(machine, &mut sampler, attempt, &Writes::default(), true)?;
            let is_there =
                |it: &Failure| matches!(it.cause, Cause::Conflict(word) if word.address == address);
            if let Some(stop) = outcome.result.err().filter(is_there) {
                return Ok(Some(stop));
            }
        }
        Result::Ok(None)
    };
    let (write, first_use) = (stop_at(MARK_MANY_READERS)?, stop_at(MARK_FOREIGN)?);
    Ok(Witnesses {
        write,
        read: first_use.filter(|it| !it.is_of_write(machine)),
    })
}
