//! Keeps the batches below a failure, so that they need not run again. Later ones may have run too,
//! so their writes are undone place by place, and each lane's accumulators are set back.

use super::worker::{Services, Worker};
use crate::error::Result;
use lateral_vm_shader::lane::*;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

const MAX_ACCUMULATORS: usize = 32;
/// A lane that is further ahead of the failure than this many batches cannot go back.
const REMEMBERED_BATCHES: usize = 64;

/// What a lane's accumulators held as each of its latest batches began.
#[derive(Default)]
pub struct Waypoints {
    entries: Range<u32>,
    batches: VecDeque<(u32, Vec<u32>)>,
    /// The first iteration of the latest batch that is not among those.
    forgotten: Option<u32>,
    /// The first iteration of a batch that it took and did not finish.
    pub unfinished: Option<u32>,
}

impl Waypoints {
    pub fn new(accumulators: usize) -> Self {
        let end = CONTROL_ACCUMULATORS + accumulators as u32 * ACCUMULATOR_ENTRIES;
        Self {
            entries: CONTROL_ACCUMULATORS..end,
            ..Self::default()
        }
    }
}

impl Worker {
    pub fn note_waypoint(&mut self, first: u32) {
        let waypoints = &mut self.waypoints;
        if waypoints.entries.len() > MAX_ACCUMULATORS * ACCUMULATOR_ENTRIES as usize {
            waypoints.forgotten = Some(first);
        } else if !waypoints.entries.is_empty() {
            if waypoints.batches.len() == REMEMBERED_BATCHES {
                waypoints.forgotten = waypoints.batches.pop_front().map(|it| it.0);
            }
            let entries = self.thread.control[waypoints.entries.clone()].to_vec();
            waypoints.batches.push_back((first, entries));
        }
    }

    /// Like [`Self::finish`], as if it had run no batch from this iteration on. Returns false if it cannot.
    pub fn finish_below(&mut self, end: u32, services: &Mutex<Services>) -> Result<bool> {
        let waypoints = &self.waypoints;
        let is_collecting = self.thread.row(ROW_ROOTS) != ROOTS_NONE;
        // In its turn, an iteration changes the cells that earlier ones have made, with no copy.
        if is_collecting || self.has_turn() || waypoints.forgotten.is_some_and(|first| first >= end)
        {
            return Ok(false);
        }
        if let Some((_, entries)) = waypoints.batches.iter().find(|it| it.0 >= end) {
            self.thread.control[waypoints.entries.clone()].copy_from_slice(entries);
        }
        self.finish(services)
    }
}
