//! Finds the function that an address of program memory belongs to. Lanes may ask while one links.

use super::link::{Linked, Place};
use lateral_vm_shader::layout::{INSTRUCTION_WORDS, RECORD_WORDS};
use std::sync::{Arc, PoisonError, RwLock};

#[derive(Default)]
pub struct Directory(RwLock<Entries>);

#[derive(Default)]
struct Entries {
    /// The record, unit and index of every function, by address.
    functions: Vec<(u32, Arc<Linked>, u32)>,
    with_cells: Vec<Arc<Linked>>,
}

impl Directory {
    /// The unit must lie above all that have been added.
    pub fn add(&self, linked: &Arc<Linked>) {
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let first = entries.functions.len();
        let functions = (linked.records.iter().zip(0..))
            .map(|(&record, index)| (record, Arc::clone(linked), index));
        entries.functions.extend(functions);
        entries.functions[first..].sort_unstable_by_key(|it| it.0);
        if linked.unit.cell_count > 0 {
            entries.with_cells.push(Arc::clone(linked));
        }
    }

    pub fn records(&self) -> Vec<u32> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.functions.iter().map(|it| it.0).collect()
    }

    pub fn place(&self, address: u32) -> Option<Place> {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let after = entries.functions.partition_point(|it| it.0 <= address);
        let (record, linked, function) = entries.functions.get(after.checked_sub(1)?)?;
        Some(Place {
            linked: Arc::clone(linked),
            function: *function,
            instruction: (address - record).saturating_sub(RECORD_WORDS) / INSTRUCTION_WORDS,
        })
    }

    /// Whether the heap word is a top-level variable that keeps the first value that it gets.
    pub fn is_assigned_once(&self, cell: u32) -> bool {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        entries.with_cells.iter().any(|it| it.assigns_once(cell))
    }
}
