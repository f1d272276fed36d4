//! What lets a site launch again without waiting for the GPU, and when series are worth trying.

use crate::gpu::Throttle;
use crate::launch::execute::gpu_run::GpuWork;
use crate::launch::plan::loop_code::Stepped;
use crate::machine::Machine;
use lateral_vm_shader::kernel::Variant;
use std::time::Duration;

/// A **routine** is a launch that went by its precedent, and gave the host nothing but its verdict.
pub struct Routine {
    pub work: GpuWork,
    pub throttle: Throttle,
    pub stepped: Vec<Stepped>,
    /// The GPU, the variant of the kernel and the protectors that its code is for.
    pub target: (u64, Variant, u32),
    pub time: Duration,
    /// With `--device auto`: its estimate on the GPU before any correction, and its seconds on the CPU.
    pub estimates: Option<(f64, f64)>,
    /// What its steps have taken since it was last placed.
    pub spent: Duration,
}

impl Routine {
    pub fn target_of(machine: &Machine) -> Option<(u64, Variant, u32)> {
        let gpu = machine.gpu.as_ref()?;
        Some((
            gpu.id,
            gpu.lane_variant(),
            machine.conditions(true).protectors,
        ))
    }
}

/// Keeps series from being tried again and again where they fail, or are no quicker than single launches.
#[derive(Default)]
pub struct SeriesPause {
    launches_left: u32,
    last_length: u32,
}

impl SeriesPause {
    /// Counts a launch that could have begun a series. Returns whether it must do without.
    pub fn holds_back(&mut self) -> bool {
        let holds = self.launches_left > 0;
        self.launches_left -= u32::from(holds);
        holds
    }

    /// A series that was undone must be got past one launch at a time, which finds the step that failed.
    pub fn note(&mut self, steps: u32, has_paid: bool) {
        self.last_length = match has_paid {
            true => 0,
            false => self.last_length.saturating_mul(2).max(steps).max(1),
        };
        self.launches_left = self.last_length;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_until_a_series_pays() {
        let mut pause = SeriesPause::default();
        for (steps, has_paid, launches) in [
            (1, false, 1),
            (0, false, 2),
            (40, false, 40),
            (3, false, 80),
            (2, true, 0),
        ] {
            pause.note(steps, has_paid);
            let held_back = std::iter::repeat_with(|| pause.holds_back()).take_while(|&it| it);
            assert_eq!(held_back.count(), launches);
        }
    }
}
