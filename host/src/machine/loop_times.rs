//! Samples the spine's stack, to find the share of the run that each loop takes.

use super::Machine;
use super::link::Place;
use super::thread::Thread;
use crate::platform::clock::Instant;
use lateral_vm_shader::lane::FIRST_SCRIPT_PC;
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(1);
/// The samples of a deep stack are spaced out, to take at most one part in this many of the time.
const COST_DIVISOR: u32 = 50;

/// A loop is known by the pc of its last instruction. A built-in's also has the pc of the script's
/// call that led to it, and any other has 0.
pub type LoopKey = (u32, u32);

/// A loop's time includes that of the loops and the calls inside it.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub in_all: Duration,
    pub in_native_code: Duration,
}

pub struct LoopTimes {
    pub spent: FxHashMap<LoopKey, Spent>,
    /// The loops around each pc that has been met.
    around: FxHashMap<u32, Vec<u32>>,
    sampled_at: Instant,
    due_at: Instant,
}

impl LoopTimes {
    pub fn starting_now() -> Self {
        let now = Instant::now();
        Self {
            spent: FxHashMap::default(),
            around: FxHashMap::default(),
            sampled_at: now,
            due_at: now,
        }
    }
}

fn loops_around(place: Place) -> Vec<u32> {
    let unit = &place.linked.unit;
    let splittable = unit
        .loops
        .iter()
        .map(|it| (it.function, it.body..it.test + 1));
    let serial = unit
        .serial_loops
        .iter()
        .map(|it| (it.function, it.code.clone()));
    (splittable.chain(serial))
        .filter(|(function, code)| *function == place.function && code.contains(&place.instruction))
        .map(|(function, code)| place.linked.pc_of(function, code.end - 1))
        .collect()
}

impl Machine {
    pub fn wants_sample(&self) -> bool {
        (self.loop_times.as_ref()).is_some_and(|times| Instant::now() >= times.due_at)
    }

    /// Takes a sample if one is due. The thread's rows must say where it is.
    pub fn sample_thread(&mut self, thread: &Thread) {
        if self.wants_sample() {
            let pcs: Vec<u32> = thread.frames().map(|frame| frame.pc).collect();
            self.sample(&pcs, false);
        }
    }

    /// Charges the time since the last sample to the loops around these pcs, which start with the
    /// running frame's.
    pub fn sample(&mut self, pcs: &[u32], is_native: bool) {
        let Some(times) = &mut self.loop_times else {
            return;
        };
        let now = Instant::now();
        let first_script_pc = self.program.low(FIRST_SCRIPT_PC);
        // A loop that recursion has put on the stack many times is charged once.
        let (mut running, mut call) = (FxHashSet::default(), 0);
        for &pc in pcs.iter().rev() {
            let is_in_script = pc >= first_script_pc;
            let find = || self.directory.place(pc).map_or_else(Vec::new, loops_around);
            let ends = times.around.entry(pc).or_insert_with(find).iter();
            running.extend(ends.map(|&end| (end, if is_in_script { 0 } else { call })));
            call = if is_in_script { pc } else { call };
        }
        for key in running {
            let (spent, took) = (times.spent.entry(key).or_default(), now - times.sampled_at);
            spent.in_all += took;
            spent.in_native_code += took * u32::from(is_native);
        }
        times.sampled_at = now;
        times.due_at = now + INTERVAL.max(now.elapsed() * COST_DIVISOR);
    }
}
