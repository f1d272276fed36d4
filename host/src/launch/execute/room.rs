//! Sizes the stacks and arenas of GPU lanes.

use super::failure::Cause;
use super::lanes::PhaseCost;
use lateral_vm_shader::lane::*;
use serde::{Deserialize, Serialize};

const MIN_ARENA_HALF: u32 = 64;
/// What the arena halves of all lanes may take together for garbage alone.
const GARBAGE_WORDS: u32 = 1 << 26;
/// An iteration that needs more runs on a CPU lane.
const MAX_ARENA_HALF: u32 = 1 << 21;
const MAX_STACK_SLOTS: u32 = 1 << 17;

/// How many times a site's lanes have had their room doubled, over what its samples needed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Room {
    stack_doublings: u32,
    arena_doublings: u32,
}

impl Room {
    /// Returns false once there is no more to give.
    pub fn grow(&mut self, cause: Cause) -> bool {
        let doublings = if cause == Cause::NoStack {
            &mut self.stack_doublings
        } else {
            &mut self.arena_doublings
        };
        // The first step is small, since the samples are usually nearly right.
        *doublings += if *doublings == 0 { 1 } else { 3 };
        *doublings <= 13
    }

    pub(super) fn stack_slots(self, cost: &PhaseCost, parameters: &Parameters) -> u32 {
        let seen = cost
            .stack_slots
            .max(LANE_FRAME + parameters.copied_slots + FRAME_SLACK);
        (u64::from(seen + seen / 2 + 64) << self.stack_doublings)
            .min(MAX_STACK_SLOTS.max(seen).into()) as u32
    }

    pub(super) fn arena_half(self, cost: &PhaseCost, iterations: u32, max_lanes: u32) -> u32 {
        let lanes = iterations.clamp(1, max_lanes);
        let allocated = cost.allocated_words * f64::from(iterations.div_ceil(lanes)) * 1.5;
        let garbage = (allocated as u32).min(GARBAGE_WORDS / lanes.max(4096));
        // Other iterations may keep more than the samples, and a wide margin is cheap while it is small.
        let peak = cost.peak_live_words;
        let kept = (peak + peak / 2)
            .max(peak.min(4096) * 2)
            .max(peak.min(256) * 4);
        let wanted = garbage.max(kept).max(MIN_ARENA_HALF);
        ((u64::from(wanted) << self.arena_doublings).min(MAX_ARENA_HALF.into()) as u32)
            .next_multiple_of(8)
    }
}
