//! Keeps the specialiser's profiles for the script's next run, which then need not study the loop.

use super::tiers::History;
use crate::launch::execute::lanes::PhaseCost;
use serde::{Deserialize, Serialize};

/// A profile has the addresses of functions and shapes, so it holds only for one layout.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedProfile {
    /// See [`Machine::layout`](crate::machine::Machine::layout).
    pub layout: u64,
    pub entry_pc: u32,
    pub bytes: Vec<u8>,
    /// What its samples used.
    pub costs: [PhaseCost; 3],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Profiles {
    /// For the CPU, and for the GPU.
    pub devices: [Option<SavedProfile>; 2],
    /// What their code was last made for.
    pub writes: u32,
    pub collects_in_loops: bool,
}

impl Profiles {
    pub fn get(&self, on_gpu: bool, layout: u64) -> Option<&SavedProfile> {
        self.devices[usize::from(on_gpu)]
            .as_ref()
            .filter(|it| it.layout == layout)
    }

    pub fn note_needs(&mut self, history: &History) {
        self.writes |= history.writes();
        self.collects_in_loops |= history.collects_in_loops;
    }
}
