//! The words that an iterator has used in running ahead of its loop. Its steps belong between the
//! iterations, so neither may see or spoil what the other does.

use super::Use;
use rustc_hash::FxHashMap;

const NEVER: u32 = u32::MAX;

/// For each word, the first iteration that comes after all reads of it, or `NEVER` if a step wrote it.
#[derive(Default)]
pub struct Reserved(FxHashMap<u32, u32>);

impl Reserved {
    /// Takes in a use by the step that follows this iteration.
    pub fn note(&mut self, it: &Use, iteration: u32) {
        let free_from = if it.is_written() {
            NEVER
        } else {
            iteration + 1
        };
        let known = self.0.entry(it.address).or_default();
        *known = free_from.max(*known);
    }

    /// Whether a batch that starts with this iteration may make the use.
    pub fn allows(&self, it: &Use, first: u32) -> bool {
        let allows =
            |&free_from: &u32| first >= free_from || (free_from != NEVER && !it.is_written());
        self.0.get(&it.address).is_none_or(allows)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, address: u32) -> bool {
        self.0.contains_key(&address)
    }

    pub fn addresses(&self) -> impl Iterator<Item = u32> {
        self.0.keys().copied()
    }

    pub fn written(&self) -> impl Iterator<Item = u32> {
        self.0.iter().filter(|it| *it.1 == NEVER).map(|it| *it.0)
    }

    pub fn only_read(&self) -> impl Iterator<Item = u32> {
        self.0.iter().filter(|it| *it.1 != NEVER).map(|it| *it.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_iteration_may_change_only_what_the_iterator_has_finished_reading() {
        let word = |written| Use {
            written,
            ..Use::default()
        };
        let (read, write) = (word(0), word(0xFF));
        for (by_step, by_iteration, iteration, is_allowed) in [
            (read, read, 0, true),
            (read, write, 5, false),
            (read, write, 6, true),
            (write, read, 0, false),
            (write, read, 6, false),
            (write, write, 6, false),
        ] {
            let mut reserved = Reserved::default();
            reserved.note(&by_step, 5);
            assert_eq!(reserved.allows(&by_iteration, iteration), is_allowed);
        }
    }
}
