//! Chooses between the spine, CPU lanes and the GPU.

use super::attempt::{Attempt, CORES_FOR_CLEAR_GAIN, MIN_ITERATIONS};
use super::cost::{self, Estimate, Preparation, Pricing};
use super::forecast::Forecast;
use super::opener::Opener;
use super::sharing::Times;
use crate::gpu::{Device, OtherGpus, is_set};
use crate::launch::history::budget::stake;
use crate::launch::history::site::Site;
use crate::launch::series::allows_series;
use crate::machine::Machine;
use crate::native::log;
use crate::options::{DeviceChoice, Options};

/// Shorter work would be over before the GPU was open.
const WORTH_OPENING_SECONDS: f64 = 0.2;
/// Until the GPU has been measured, it takes this many iterations for each lane, and then each
/// time this many times what it has had. A loop must be that much longer for this to be worth it.
const TRIAL_WAVES: u32 = 4;
const TRIAL_FACTOR: u32 = 8;
/// A head start is one part in this many of a loop. The first is mostly compiling, so a second is timed.
const HEAD_START_DIVISOR: u32 = 16;
const HEAD_STARTS: u32 = 2;
/// While the GPU opens, CPU lanes take a flattened nest in slices this long.
const SLICE_SECONDS: f64 = 0.1;
/// A launch must promise to take at most this share of the spine's time.
const WORTHWHILE_SHARE: f64 = 0.8;
/// A loop that would take this share on lanes, but for starting them, waits until it has run long enough to pay for that.
const CLEAR_SHARE: f64 = 1.0 / 3.0;
/// With fewer iterations, a GPU is better used by launching the long loop inside.
const NARROW_LOOP: u32 = 1024;
/// A loop that waits must first run one part in this many on CPU lanes, unless it is short.
const PROVING_DIVISOR: u32 = 16;
const LEAST_PROVED_LOOP: u32 = PROVING_DIVISOR * MIN_ITERATIONS;
const TOO_MUCH_CODE: &str =
    "with so few cores, compiling it for lanes would cost more than they save";

pub enum Placement {
    TooShort,
    /// The spine should run this many turns first.
    HeadStart(u32),
    /// The loop on this line should be launched instead.
    InnerLoop(u32),
    Cpu,
    Gpu,
}

pub struct Placer {
    pub choice: DeviceChoice,
    pub cores: usize,
    pub opener: Opener,
    pub others: OtherGpus,
    /// For tests: whether every launch on a GPU is shared with all other devices.
    pub always_shares: bool,
}

impl Placer {
    pub fn new(options: &Options, cores: usize) -> Self {
        Self {
            choice: options.device,
            cores,
            opener: Opener::new(options.gpus.clone()),
            others: OtherGpus::default(),
            always_shares: is_set("LATERAL_SHARE_ALWAYS"),
        }
    }

    /// Whether the user has named the device.
    pub fn is_forced(&self) -> bool {
        self.choice != DeviceChoice::Auto
    }

    /// How many GPUs there are beside the first, whether or not they have been opened.
    pub fn other_gpus(&self, machine: &Machine) -> usize {
        self.others.count() + machine.gpu.as_ref().map_or(0, Device::other_adapters)
    }

    /// What the attempt would take on each device.
    pub fn times(
        &self,
        machine: &Machine,
        site: &Site,
        attempt: &Attempt,
        forecast: &Forecast,
    ) -> Times {
        let pricing = attempt.pricing.unwrap_or(Pricing {
            cores: self.cores,
            compiles: true,
            ..Pricing::default()
        });
        let [one, all] = [1, attempt.count].map(|count| pricing.estimate(forecast, count));
        let others = self.other_gpus(machine);
        let (heap, corrections) = (&machine.heap, site.corrections);
        let written = forecast.writes.bytes() * (cost::PASSES_OVER_SHARED_WRITES + others as u64);
        let bytes = heap.stale_bytes() + heap.bytes_in_use() * others as u64 + written;
        Times {
            cpu: match self.is_forced() {
                true => f64::INFINITY,
                false => corrections.cpu.apply(all.cpu),
            },
            gpu: corrections.gpu.apply(all.gpu),
            latency: corrections.gpu.apply(one.gpu),
            transfers: bytes as f64 * cost::UPLOAD_BYTE,
        }
    }

    /// It may shorten the attempt.
    pub fn place(
        &mut self,
        machine: &mut Machine,
        site: &mut Site,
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
        site: &mut Site,
        attempt: &mut Attempt,
        forecast: &Forecast,
        compiles: bool,
    ) -> Placement {
        let pricing = Pricing {
            cores: self.cores,
            compiles,
            has_copies: attempt.has_copies(),
            may_be_step: site.has_ended_run
                && allows_series(machine)
                && attempt.fold_count() == 0
                && forecast.may_be_step(),
            scouting: (
                attempt.generators.iter().map(|it| it.instructions).sum(),
                attempt.lookahead.as_ref().map_or(0.0, |it| it.step_seconds),
            ),
        };
        let running = pricing.estimate(forecast, attempt.count);
        attempt.pricing = Some(pricing);
        attempt.spine_seconds = running.spine / f64::from(attempt.count);
        let preparation = Preparation {
            needs_study: [false, true].map(|on_gpu| {
                let saved = site.hint.profiles.get(on_gpu, machine.layout());
                compiles && !site.tier.has_studied(on_gpu) && saved.is_none()
            }),
            needs_new_code: compiles && site.has_other_steps(attempt),
            upload_bytes: machine.heap.bytes_not_on_gpu(),
        };
        let first = preparation.estimate(forecast);
        // If the samples did not end, only the CPU's clock can tell how long an iteration is.
        let doubt = match forecast.is_seen || site.corrections.gpu.is_known() {
            true => 1.0,
            false => site.corrections.cpu.apply(1.0).max(1.0),
        };
        let doubted = [running, first].map(|it| Estimate {
            gpu: it.gpu * doubt,
            ..it
        });
        let may_share = site.corrections.gpu.is_known() && site.is_shareable(attempt);
        let shared = may_share.then(|| self.times(machine, site, attempt, forecast).when_shared(1));
        let prefers_gpu = self.prefers_gpu(machine, site, pricing, (doubted, shared.flatten()));
        if prefers_gpu {
            self.opener.collect(machine, false);
        }
        // A software GPU may be open from an earlier choice.
        let gpu = machine.gpu.as_ref().filter(|gpu| gpu.suits(false, false));
        if let Some(gpu) = gpu.filter(|_| prefers_gpu) {
            attempt.count = trial_slice(gpu, site, attempt.count, forecast);
            return Placement::Gpu;
        }
        site.awaits_gpu = prefers_gpu && self.opener.is_pending();
        // A loop that has run for a while will probably run as long again, which pays for a start.
        let so_far = site.serial_turns(machine) as f64 * attempt.spine_seconds;
        let is_first = site.launches == 0 && !site.hint.has_split();
        let start = (cost::first_launch(self.cores) - so_far / 2.0).max(0.0) * f64::from(is_first);
        if running.cpu + first.cpu + start > running.spine * WORTHWHILE_SHARE {
            let would_gain = running.cpu < running.spine * CLEAR_SHARE;
            if start > 0.0 && would_gain && attempt.cores >= CORES_FOR_CLEAR_GAIN {
                site.on_spine.assume_turn(attempt.spine_seconds);
                let turns = (2.0 * start / attempt.spine_seconds) as u32;
                return Placement::HeadStart(turns.max(attempt.count));
            }
            return Placement::TooShort;
        }
        let is_native = pricing.has_copies || forecast.suits_native_code(attempt.fold_count());
        if is_first && compiles && is_native && attempt.cores < CORES_FOR_CLEAR_GAIN {
            return weigh_compiling(machine, site, attempt);
        }
        Placement::Cpu
    }

    /// Takes the estimates of running the launch and of preparing it, and its seconds if CPU lanes
    /// would gain by sharing it. Starts to open the GPU if it is wanted.
    fn prefers_gpu(
        &mut self,
        machine: &Machine,
        site: &Site,
        pricing: Pricing,
        ([running, first], shared): ([Estimate; 2], Option<f64>),
    ) -> bool {
        let corrections = site.corrections;
        let on_cpu = corrections.cpu.apply(running.without_gpu());
        let on_gpu = shared.unwrap_or(corrections.gpu.apply(running.gpu));
        log::event(format_args!(
            "estimated {:.2e} s on the spine, {on_cpu:.2e} on the CPU, and {on_gpu:.2e} on the GPU",
            running.spine
        ));
        let work = site.cpu_seconds + on_cpu;
        let needs_functions = pricing.has_copies || site.tier.needs_functions();
        let bar = (on_cpu + first.cpu) * WORTHWHILE_SHARE;
        let sharers = site.sharers(on_cpu);
        let on_gpu = on_gpu + first.gpu / sharers;
        if site.kept_off_gpu.is_some() || needs_functions || on_gpu >= bar {
            return false;
        }
        self.opener.is_wanted |= work > WORTH_OPENING_SECONDS;
        if machine.heap.is_mirrored() {
            return true;
        }
        if self.opener.is_wanted && machine.gpu.is_none() && machine.recovery.gpu_fault.is_none() {
            self.opener.start_for_loop(machine.script_digest);
        }
        // Native code must check for pages on a GPU once one is used, so all of it is compiled again.
        let recompiling = machine.native.longest_compilation().as_secs_f64();
        on_gpu + recompiling / sharers < bar
    }
}

/// With few cores, lanes' own native code may take longer to compile than they could save. So the
/// spine goes first, which shows how much code the loop has, and what its turns take.
fn weigh_compiling(machine: &Machine, site: &mut Site, attempt: &Attempt) -> Placement {
    if site.head_starts == 0 {
        site.operations_before_head_start = machine.native.operations();
    }
    if site.head_starts < HEAD_STARTS {
        site.head_starts += 1;
        return Placement::HeadStart(attempt.count.div_ceil(HEAD_START_DIVISOR));
    }
    let operations = site.operations_before_head_start;
    let compiling = (machine.native.operations() - operations) as f64 * cost::COMPILING_OPERATION;
    let prospect = site.claim(machine).prospect;
    log::event(format_args!(
        "{compiling:.2} s of compiling for {prospect:.2} s of work"
    ));
    if compiling < stake(prospect, attempt.cores) {
        return Placement::Cpu;
    }
    site.reason = Some(TOO_MUCH_CODE.into());
    let so_far = site.serial_turns(machine).min(u32::MAX.into()) as u32;
    Placement::HeadStart(attempt.count.max(so_far))
}

/// How many of the iterations CPU lanes should take while they wait for the GPU.
pub fn waiting_slice(site: &Site, attempt: &Attempt, forecast: &Forecast) -> u32 {
    let count = attempt.count;
    attempt.pricing.map_or(count, |pricing| {
        let seconds = (site.corrections.cpu).apply(pricing.estimate(forecast, count).cpu);
        let slice = (f64::from(count) * SLICE_SECONDS / seconds) as u32;
        count.min(slice.max(2))
    })
}

/// How many of them a GPU should take, so that little is lost if it turns out to be slow.
fn trial_slice(gpu: &Device, site: &Site, count: u32, forecast: &Forecast) -> u32 {
    let filling = f64::from(gpu.max_lanes() * TRIAL_WAVES) / forecast.inner_trips.max(1.0);
    let slice = (filling.ceil() as u64).max(site.launched.gpu * u64::from(TRIAL_FACTOR));
    match site.corrections.gpu.is_known() || slice * u64::from(TRIAL_FACTOR) > count.into() {
        true => count,
        false => slice as u32,
    }
}
