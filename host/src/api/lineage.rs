//! Lets device arrays outlive the GPU without copying each of them back.
//!
//! An array stays on the GPU alone only if the `map` that made it had no other effect. Its recipe
//! is then that call, and the recipe of its input. Before anything runs that could change what a
//! recipe reads, the arrays are saved, which is to say copied to the CPU.

use super::operations::Operation;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::machine::faults::Watch;
use crate::machine::handles::Handle;
use crate::machine::heap::pages_of;
use crate::machine::residency::is_remote;
use crate::platform::clock::Instant;
use lateral_compiler::Streams;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

/// A chain of calls is saved once it has taken 20 times as long as that would, at 6 GB/s.
const SAVED_BYTES_A_SECOND: f64 = 6e9 / 20.0;
const MAX_CHAIN_LENGTH: usize = 500;
/// A recipe keeps its first input alive, so it is only for arrays of which this many fit in the heap.
const LEAST_ARRAYS_IN_HEAP: u64 = 4;

struct Recipe {
    operation: Operation,
    input: Source,
    /// The length and the time of the chain of calls that it ends.
    length: usize,
    time: Duration,
}

enum Source {
    Saved(Handle),
    Made(Arc<Recipe>),
}

pub struct Lineage {
    /// A chain that has taken less than this is never saved for its time.
    pub(super) least_time: Duration,
    /// The arrays that only the GPU has all of, oldest first.
    unsaved: Vec<(Handle, Arc<Recipe>)>,
    /// Whether they have gone with it, and are yet to be made again.
    is_lost: bool,
}

impl Default for Lineage {
    fn default() -> Self {
        Self {
            least_time: Duration::from_millis(250),
            unsaved: Vec::new(),
            is_lost: false,
        }
    }
}

impl Engine {
    /// Does `work` again if the GPU is lost with some arrays. It has had no effect in that case.
    pub(super) fn despite_loss<T>(&mut self, work: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        self.tend_lineage()?;
        match work(self) {
            Err(Error::Gpu(_)) if self.settings.copies_results && self.machine.forget_lost() => {
                self.embedding.lineage.is_lost = true;
                self.tend_lineage()?;
                work(self)
            }
            outcome => outcome,
        }
    }

    /// Comes before any JavaScript that may have effects.
    pub(crate) fn save_arrays(&mut self) -> Result<()> {
        if !self.settings.copies_results {
            return Ok(());
        }
        self.despite_loss(|engine| {
            let arrays = engine.unsaved_words()?;
            engine.machine.save(arrays)?;
            engine.embedding.lineage.unsaved.clear();
            Ok(())
        })
    }

    /// Runs the operation, and leaves its result on the GPU if it could be made again.
    pub(super) fn operate_safely(&mut self, operation: Operation, input: Handle) -> Result<Handle> {
        let started = Instant::now();
        let result = self.despite_loss(|engine| engine.run_watched(&operation, &input))?;
        if !self.settings.copies_results || !operation.stays() || !self.is_unsaved(&result) {
            return Ok(result);
        }
        let unsaved = &self.embedding.lineage.unsaved;
        let earlier = unsaved.iter().find(|(array, _)| array.is(&input));
        let earlier = earlier.map(|(_, recipe)| Arc::clone(recipe));
        let recipe = Recipe {
            operation,
            length: 1 + earlier.as_ref().map_or(0, |it| it.length),
            time: started.elapsed() + earlier.as_ref().map_or(Duration::ZERO, |it| it.time),
            input: earlier.map_or(Source::Saved(input), Source::Made),
        };
        let bytes = self.byte_range(&result)?.len();
        let patience = Duration::from_secs_f64(bytes as f64 / SAVED_BYTES_A_SECOND);
        let is_due = recipe.length >= MAX_CHAIN_LENGTH
            || recipe.time > patience.max(self.embedding.lineage.least_time)
            || bytes as u64 * LEAST_ARRAYS_IN_HEAP > self.settings.max_memory.unwrap_or(4 << 30);
        let entry = (result.clone(), Arc::new(recipe));
        self.embedding.lineage.unsaved.push(entry);
        if is_due {
            self.bytes(&result)?;
        }
        Ok(result)
    }

    fn run_watched(&mut self, operation: &Operation, input: &Handle) -> Result<Handle> {
        // Even the length of any other input may come from a getter, and seeded lanes do not say
        // whether they have drawn.
        if !self.is_numeric_input(input)? || self.machine.streams == Streams::ByLoop {
            self.save_arrays()?;
        } else if self.settings.copies_results {
            self.machine.recovery.watch =
                Some(Watch::new(&self.machine.heap, self.unsaved_words()?));
            self.machine.recovery.copies_results = false;
        }
        // What the caller wants anyway comes back with its launch.
        self.machine.recovery.copies_results |= !operation.stays();
        let result = self.run_operation(operation, input);
        (
            self.machine.recovery.watch,
            self.machine.recovery.copies_results,
        ) = (None, self.settings.copies_results);
        result
    }

    fn words_of_array(&self, array: &Handle) -> Result<Range<u32>> {
        let bytes = self.byte_range(array)?;
        Ok((bytes.start / 8) as u32..bytes.end.div_ceil(8) as u32)
    }

    fn unsaved_words(&self) -> Result<Vec<Range<u32>>> {
        let arrays = self.embedding.lineage.unsaved.iter();
        arrays.map(|it| self.words_of_array(&it.0)).collect()
    }

    fn is_unsaved(&self, array: &Handle) -> bool {
        let pages = &self.machine.heap.pages;
        let words = self.words_of_array(array);
        words.is_ok_and(|words| pages[pages_of(&words)].iter().copied().any(is_remote))
    }

    /// Forgets the arrays that are dropped or saved, and makes those that are lost again.
    fn tend_lineage(&mut self) -> Result<()> {
        let is_lost = self.embedding.lineage.is_lost;
        let mut unsaved = std::mem::take(&mut self.embedding.lineage.unsaved);
        unsaved.retain(|(array, _)| array.has_clones() && (is_lost || self.is_unsaved(array)));
        let is_done = if is_lost {
            (0..unsaved.len()).try_for_each(|index| self.remake(&unsaved[index], &unsaved[..index]))
        } else {
            Ok(())
        };
        // After a timeout, the next call tries again.
        if is_done.is_err() || !is_lost {
            self.embedding.lineage.unsaved = unsaved;
        }
        self.embedding.lineage.is_lost = is_done.is_err();
        is_done
    }

    fn remake(
        &mut self,
        (array, recipe): &(Handle, Arc<Recipe>),
        remade: &[(Handle, Arc<Recipe>)],
    ) -> Result<()> {
        let mut chain = vec![recipe];
        let mut made = loop {
            match &chain[chain.len() - 1].input {
                Source::Saved(input) => break input.clone(),
                Source::Made(step) => match remade.iter().find(|it| Arc::ptr_eq(&it.1, step)) {
                    Some((input, _)) => break input.clone(),
                    None => chain.push(step),
                },
            }
        };
        for step in chain.into_iter().rev() {
            made = self.run_operation(&step.operation, &made)?;
        }
        let bytes = self.machine.read_bytes(self.byte_range(&made)?)?.to_vec();
        self.machine
            .write_bytes(self.byte_range(array)?.start, &bytes)
    }
}
