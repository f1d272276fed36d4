//! Chooses between the spine, CPU lanes and the GPU, and opens the GPU when it is first wanted.

use super::attempt::{Attempt, MIN_ITERATIONS};
use super::cost;
use super::forecast::Forecast;
use crate::gpu::{Device, GpuError, OpenError};
use crate::launch::history::site::Site;
use crate::machine::Machine;
use crate::options::DeviceChoice;
use std::thread::{self, JoinHandle};

/// Shorter work would be over before the GPU was open.
const WORTH_OPENING_SECONDS: f64 = 0.2;
/// While the GPU opens, CPU lanes take the loop in slices this long.
const SLICE_SECONDS: f64 = 0.1;
const LEAST_SLICE_A_CORE: u32 = 8;
/// A launch must promise to take at most this share of the spine's time.
const WORTHWHILE_SHARE: f64 = 0.8;
/// With fewer iterations, a GPU is better used by launching the long loop inside.
const NARROW_LOOP: u32 = 1024;
/// A loop that waits must first run one part in this many on CPU lanes, unless it is short.
const PROVING_DIVISOR: u32 = 16;
const LEAST_PROVED_LOOP: u32 = PROVING_DIVISOR * MIN_ITERATIONS;

pub enum Placement {
    TooShort,
    /// The loop on this line should be launched instead.
    InnerLoop(u32),
    Cpu,
    Gpu,
}

enum Opening {
    NotStarted,
    InProgress(JoinHandle<Result<Device, OpenError>>),
    Over,
}

pub struct Placer {
    pub choice: DeviceChoice,
    pub cores: usize,
    opening: Opening,
    /// Why there is no GPU, once that is known.
    pub no_gpu: Option<String>,
}

impl Placer {
    pub fn new(choice: DeviceChoice) -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self {
            choice,
            cores,
            opening: Opening::NotStarted,
            no_gpu: None,
        }
    }

    /// Whether the user has named the device.
    pub fn is_forced(&self) -> bool {
        self.choice != DeviceChoice::Auto
    }

    pub fn is_opening(&self) -> bool {
        matches!(&self.opening, Opening::InProgress(opener) if !opener.is_finished())
    }

    /// Takes the device if it has opened, or with `waits` once it has.
    pub fn collect_device(&mut self, machine: &mut Machine, waits: bool) {
        if matches!(&self.opening, Opening::InProgress(opener) if waits || opener.is_finished())
            && let Opening::InProgress(opener) = std::mem::replace(&mut self.opening, Opening::Over)
        {
            match opener
                .join()
                .unwrap_or_else(|_| Err(OpenError::Faulty(GpuError::new("the driver crashed"))))
            {
                Ok(device) => machine.attach_gpu(device),
                Err(OpenError::Missing(error)) => self.no_gpu = Some(error.to_string()),
                // It held nothing yet, so this cannot fail.
                Err(OpenError::Faulty(error)) => drop(machine.lose_gpu(&error.to_string())),
            }
        }
    }

    /// How many of the iterations CPU lanes should take while they wait for the GPU.
    pub fn slice(&self, count: u32, forecast: &Forecast) -> u32 {
        let tiers = cost::Tiers {
            spine: true,
            cpu: true,
            gpu: true,
            needs_study: false,
            needs_new_code: false,
            has_copies: false,
            scouting: (0.0, 0.0),
        };
        let seconds = cost::estimate(forecast, count, self.cores, 0, tiers).cpu;
        let slice = (f64::from(count) * SLICE_SECONDS / seconds) as u32;
        count.min(slice.max(self.cores as u32 * LEAST_SLICE_A_CORE))
    }

    /// It may shorten the attempt.
    pub fn place(
        &mut self,
        machine: &mut Machine,
        site: &Site,
        attempt: &mut Attempt,
        forecast: &Forecast,
        compiles: bool,
    ) -> Placement {
        let is_long = forecast.nest_iterations(attempt.count) >= MIN_ITERATIONS.into();
        match (self.choice, forecast.long_inner_loop) {
            (DeviceChoice::Auto, _) => {
                self.place_by_cost(machine, site, attempt, forecast, compiles)
            }
            _ if !is_long => Placement::TooShort,
            (DeviceChoice::Gpu, Some(line)) if attempt.count < NARROW_LOOP => {
                Placement::InnerLoop(line)
            }
            // So few iterations would leave long ones to single GPU lanes, and the loops inside serial.
            (DeviceChoice::Gpu, _) if forecast.is_few_and_heavy(attempt.count) => {
                Placement::TooShort
            }
            (DeviceChoice::Gpu, _) if site.kept_off_gpu.is_none() && machine.gpu.is_some() => {
                // A few samples cannot tell a short tail from the start of a structure that the loop builds.
                if attempt.has_waits() && !site.is_trusted() && attempt.count >= LEAST_PROVED_LOOP {
                    attempt.count /= PROVING_DIVISOR;
                    return Placement::Cpu;
                }
                Placement::Gpu
            }
            _ => Placement::Cpu,
        }
    }

    fn place_by_cost(
        &mut self,
        machine: &mut Machine,
        site: &Site,
        attempt: &mut Attempt,
        forecast: &Forecast,
        compiles: bool,
    ) -> Placement {
        // A site that has often launched will probably do so as often again, with one first upload.
        let sharers = if site.launched.gpu == 0 {
            site.launches + 1
        } else {
            1
        };
        let estimate = cost::estimate(
            forecast,
            attempt.count,
            self.cores,
            machine.heap.bytes_not_on_gpu() / sharers,
            cost::Tiers {
                spine: compiles,
                cpu: compiles,
                gpu: compiles,
                needs_study: !site.tier.has_studied,
                needs_new_code: compiles && site.has_other_steps(attempt),
                has_copies: !attempt.strategy.copied.is_empty(),
                scouting: (
                    attempt.generators.iter().map(|it| it.instructions).sum(),
                    attempt.lookahead.as_ref().map_or(0.0, |it| it.step_seconds),
                ),
            },
        );
        let on_cpu = estimate.spine.min(estimate.cpu);
        attempt.spine_seconds = estimate.spine / f64::from(attempt.count);
        // Code that the specialiser refuses makes GPU lanes diverge, and their interpreter then loses to native code.
        let suits_gpu = site.kept_off_gpu.is_none()
            && attempt.strategy.copied.is_empty()
            && !(compiles && site.tier.is_refused(true));
        // Native code must check for pages on a GPU once one is taken, so all of it is compiled again.
        let recompiling = match machine.gpu {
            None => machine.native.longest_compilation().as_secs_f64() / sharers as f64,
            Some(_) => 0.0,
        };
        let prefers_gpu = suits_gpu && estimate.gpu + recompiling < on_cpu * WORTHWHILE_SHARE;
        if prefers_gpu {
            self.collect_device(machine, false);
        }
        // A software GPU may be open from an earlier choice.
        let is_real = |gpu: &Device| gpu.suits(false, false);
        if prefers_gpu && machine.gpu.as_ref().is_some_and(is_real) {
            return Placement::Gpu;
        }
        let work_so_far = site.time.as_secs_f64() + on_cpu;
        if work_so_far > WORTH_OPENING_SECONDS
            && suits_gpu
            && estimate.gpu - estimate.upload < on_cpu * WORTHWHILE_SHARE
            && machine.gpu.is_none()
            && machine.recovery.gpu_fault.is_none()
            && matches!(self.opening, Opening::NotStarted)
        {
            let script = machine.script_digest;
            self.opening =
                Opening::InProgress(thread::spawn(move || Device::open(false, false, script)));
        }
        // A loop that has run for a while will probably run as long again, which pays for a start.
        let so_far = site.serial_turns(machine) as f64 * attempt.spine_seconds;
        let start = (cost::first_launch(self.cores) - so_far / 2.0).max(0.0)
            * f64::from(site.launches == 0);
        if estimate.cpu + start > estimate.spine * WORTHWHILE_SHARE {
            return Placement::TooShort;
        }
        if prefers_gpu && matches!(self.opening, Opening::InProgress(_)) {
            attempt.count = self.slice(attempt.count, forecast);
        }
        Placement::Cpu
    }
}
