//! Decides whether a launch runs compiled code, and gathers the feedback for it.

use super::profiles::SavedProfile;
use super::site::Site;
use crate::error::Result;
use crate::gpu::Device;
use crate::launch::cpu::worker::Worker;
use crate::launch::execute::failure::{Failure, Miss};
use crate::launch::execute::lanes::PhaseCost;
use crate::launch::execute::transaction::transact;
use crate::launch::plan::attempt::Attempt;
use crate::launch::plan::forecast::Forecast;
use crate::launch::plan::sampler::Sampler;
use crate::launch::plan::study::{Study, Watcher};
use crate::launch::plan::writes::Writes;
use crate::machine::Machine;
use crate::options::{DeviceChoice, Tier};
use crate::tier::{Compiled, LaneTier, Readiness, Tiering};
use lateral_compiler::specialise::{Exit, Launch, Profile};
use lateral_vm_shader::lane::*;
use std::sync::Arc;

/// A site is compiled once it has this many instructions behind and ahead of it.
const WORTH_COMPILING: f64 = 2e6;
const WORTH_COMPILING_FOR_GPU: f64 = 5e7;
/// After this many rounds of learning from exits, a site lives with the ones that are left.
const MAX_LESSONS: u32 = 24;
/// An iteration that allocates more may need a collection in its middle.
const LIGHT_ALLOCATION_WORDS: f64 = 128.0;
const LIGHT_INSTRUCTIONS: f64 = 1000.0;
/// The share of a lane's instructions that samples may take, how many lanes a GPU counts as, and the least and most instructions.
const STUDY_SHARE: f64 = 1.0 / 100.0;
const GPU_CORES: u32 = 20;
const STUDY_INSTRUCTIONS: (f64, f64) = (1e5, 4e6);
/// A loop with more instructions takes long to study and to compile, and native code or functions do as well.
const LARGEST_LOOPS: [u64; 2] = [1200, 2000];
const TOO_LARGE: &str = "it is too large for the specialiser";

/// The specialiser's work for one device. The GPU's owes nothing to what CPU lanes happened to meet
/// first, so its code is the same in every run, which the cache needs.
#[derive(Default)]
struct Speciality {
    code: Option<LaneTier>,
    /// Whether the profile is from a rehearsal with the current guesses.
    has_studied: bool,
    lessons: u32,
    is_refused: bool,
    /// The layout at which the profile began, while its studies have had no effect but to fill it.
    /// Another run could then do without them.
    lasting_layout: Option<u64>,
    /// The most that its samples have used.
    costs: [PhaseCost; 3],
}

/// What a site knows about compiling its loop.
#[derive(Default)]
pub struct History {
    /// For the CPU, and for the GPU.
    devices: [Speciality; 2],
    pub(super) functions: super::functions::History,
    /// The instructions of its launches so far.
    work: f64,
    writes: u32,
    pub(super) collects_in_loops: bool,
    pub has_run_compiled: bool,
    pub has_run_fast: bool,
    /// Set once reordering its sums has failed.
    pub needs_order: bool,
    /// Why its last launch ran in the interpreter.
    pub kept_interpreted: Option<String>,
    /// Whether the specialiser refused it for the GPU in an earlier run, which takes a while.
    is_known_to_need_functions: bool,
}

/// One launch's dealings with the specialiser.
pub struct Specialising<'a> {
    pub tiering: &'a mut Tiering,
    pub machine: &'a mut Machine,
    pub worker: &'a mut Worker,
    pub site: &'a mut Site,
    pub attempt: &'a mut Attempt,
    pub forecast: &'a mut Forecast,
}

impl History {
    pub fn new(is_known_to_need_functions: bool) -> Self {
        Self {
            is_known_to_need_functions,
            ..Self::default()
        }
    }

    /// Whether the specialiser has no code for it on the GPU.
    pub fn needs_functions(&self) -> bool {
        self.is_refused(true) || self.is_known_to_need_functions
    }

    fn on(&mut self, on_gpu: bool) -> &mut Speciality {
        &mut self.devices[usize::from(on_gpu)]
    }

    pub fn has_studied(&self, on_gpu: bool) -> bool {
        self.devices[usize::from(on_gpu)].has_studied
    }

    pub fn is_learning(&self, on_gpu: bool) -> bool {
        self.devices[usize::from(on_gpu)].lessons < MAX_LESSONS
    }

    /// The `WRITES_*` kinds that its compiled code allows for.
    pub fn writes(&self) -> u32 {
        self.writes
    }

    pub fn allow_writes(&mut self, kinds: u32) {
        self.writes |= kinds;
    }

    pub fn note_new_guess(&mut self) {
        for device in self
            .devices
            .iter_mut()
            .filter(|it| it.lessons < MAX_LESSONS)
        {
            // What the specialiser refused may have come from the old guess.
            if std::mem::take(&mut device.is_refused) {
                device.code = None;
            }
            (device.has_studied, device.lessons) = (false, device.lessons + 1);
            device.lasting_layout = None;
        }
        self.functions.note_new_guess();
    }

    pub fn refuse(&mut self, on_gpu: bool, why: String) {
        self.kept_interpreted = Some(why);
        self.on(on_gpu).is_refused = true;
    }

    pub fn forget_profile(&mut self, on_gpu: bool) {
        let device = self.on(on_gpu);
        (device.code, device.has_studied) = (None, false);
    }

    pub fn add_work(&mut self, instructions: f64) {
        self.work += instructions;
    }

    pub fn is_refused(&self, on_gpu: bool) -> bool {
        self.devices[usize::from(on_gpu)].is_refused
    }
}

impl Specialising<'_> {
    pub(super) fn work(&self) -> f64 {
        self.forecast
            .total(self.attempt.count, |cost| cost.instructions)
    }

    pub fn wants_code(&self, on_gpu: bool) -> bool {
        !self.site.tier.is_refused(on_gpu) && self.is_worth_compiling(on_gpu)
    }

    pub fn is_worth_compiling(&self, on_gpu: bool) -> bool {
        // A page waits far longer for the interpreter than for a loop's code, and SwiftShader can hardly run it.
        let lacks_interpreter = |gpu: &Device| !(gpu.has_kernel() && gpu.suits(false, false));
        let in_page = cfg!(target_family = "wasm");
        let least = if on_gpu && in_page && self.machine.gpu.as_ref().is_some_and(lacks_interpreter)
        {
            0.0
        } else if on_gpu {
            WORTH_COMPILING_FOR_GPU
        } else {
            WORTH_COMPILING
        };
        let is_small =
            self.tiering.choice == Tier::Auto && self.site.tier.work + self.work() < least;
        self.tiering.choice != Tier::Interpreter && !is_small
    }

    /// Makes a profile, unless the site has one. Gives the failure that no new guess could avoid.
    pub fn prepare(&mut self, on_gpu: bool) -> Result<Option<Failure>> {
        let nest = self.attempt.strategy.nest.as_ref();
        let code = nest.map_or(&self.attempt.code, |nest| &nest.code);
        let (record, body_pc) = (code.record(), code.body_pc);
        let device = self.site.tier.on(on_gpu);
        if (device.code.as_ref()).is_none_or(|it| it.profile.entry_pc() != body_pc) {
            self.begin_profile(on_gpu, record, body_pc);
        }
        if !std::mem::replace(&mut self.site.tier.on(on_gpu).has_studied, true) {
            // Its many samples may show a wrong guess that the probe's few did not.
            while let Some(failure) = self.study(&[], on_gpu)? {
                self.site.tier.on(on_gpu).lasting_layout = None;
                if !self.attempt.adapt(self.machine, &failure)? {
                    return Ok(Some(failure));
                }
            }
            self.save_profile(on_gpu);
        }
        Ok(None)
    }

    /// Takes the one that an earlier run has saved, or else an empty one.
    fn begin_profile(&mut self, on_gpu: bool, record: u32, body_pc: u32) {
        let (layout, codes) = (self.machine.layout(), &mut self.tiering.codes);
        let (profiles, history) = (&self.site.hint.profiles, &mut self.site.tier);
        let saved = profiles
            .get(on_gpu, layout)
            .filter(|it| it.entry_pc == body_pc);
        let restored = saved.and_then(|it| Profile::restore(self.machine, codes, &it.bytes));
        let (has_studied, mut costs) = (restored.is_some(), Default::default());
        if let Some(saved) = saved.filter(|_| has_studied) {
            history.writes |= profiles.writes;
            history.collects_in_loops |= profiles.collects_in_loops;
            costs = saved.costs;
            self.forecast.take_in(&costs);
        }
        let profile =
            restored.unwrap_or_else(|| Profile::new(self.machine, codes, record, body_pc));
        let device = history.on(on_gpu);
        (device.code, device.has_studied) = (Some(LaneTier::new(profile)), has_studied);
        (device.lasting_layout, device.costs) = (Some(layout), costs);
    }

    fn save_profile(&mut self, on_gpu: bool) {
        let (layout, device) = (self.machine.layout(), self.site.tier.on(on_gpu));
        let is_lasting = device.lasting_layout == Some(layout) && !device.is_refused;
        if let Some(LaneTier { profile, .. }) = device.code.as_ref().filter(|_| is_lasting) {
            self.site.hint.profiles.devices[usize::from(on_gpu)] = Some(SavedProfile {
                layout,
                entry_pc: profile.entry_pc(),
                bytes: profile.save(self.machine),
                costs: device.costs,
            });
        }
    }

    /// The code for the launch's main phase, from the profile that `prepare` has made.
    pub fn code(&mut self, on_gpu: bool, patience: f64) -> Result<Option<Readiness>> {
        let (attempt, nest) = (&*self.attempt, self.attempt.strategy.nest.as_ref());
        let ordered = |register| attempt.strategy.ordered.contains(register);
        let folded = (0..)
            .zip(&attempt.folded_registers)
            .map(|(index, register)| (*register, (!ordered(register)).then_some(index)));
        let history = &mut self.site.tier;
        let stepped = if nest.is_some() {
            &self.forecast.inner_stepped
        } else {
            &attempt.stepped
        };
        let is_fast = self.tiering.is_fast && on_gpu;
        let launch = Launch {
            stepped: stepped.iter().map(|it| (it.register, it.step)).collect(),
            folded: folded
                .filter(|_| nest.is_none_or(|nest| nest.base == LANE_FRAME))
                .collect(),
            orders_places: (attempt.folded.ranges.iter()).any(|it| it.first_accumulator.is_none()),
            is_inner: nest.is_some(),
            writes: history.writes,
            has_windows: !self.forecast.writes.windows.is_empty() && attempt.folded.is_empty(),
            has_detached: self.machine.heap.has_detached(),
            collects_in_loops: history.collects_in_loops,
            is_fast,
            reorders_sums: is_fast && !history.needs_order,
        };
        let Some(code) = history
            .on(on_gpu)
            .code
            .as_mut()
            .filter(|_| !stepped.is_empty())
        else {
            return Ok(None);
        };
        let readiness = code.code(self.tiering, self.machine, launch, on_gpu, patience)?;
        if let Readiness::Refused(why) = &readiness {
            history.refuse(on_gpu, why.clone());
        }
        Ok(Some(readiness))
    }

    /// Rehearses iterations under the profiler: those that missed, and then some from all over.
    fn study(&mut self, misses: &[Miss], on_gpu: bool) -> Result<Option<Failure>> {
        let share = STUDY_SHARE / f64::from([self.attempt.cores, GPU_CORES][usize::from(on_gpu)]);
        let budget = (self.work() * share).clamp(STUDY_INSTRUCTIONS.0, STUDY_INSTRUCTIONS.1) as u64;
        let is_insisted_on = self.tiering.choice == Tier::Compiled
            || (on_gpu && self.attempt.device == DeviceChoice::Gpu);
        let largest = (!is_insisted_on).then_some(LARGEST_LOOPS[usize::from(on_gpu)]);
        let history = &mut self.site.tier;
        let device = &mut history.devices[usize::from(on_gpu)];
        let Some(LaneTier { profile, .. }) = &mut device.code else {
            return Ok(None);
        };
        let phase = self.attempt.main_phase();
        let watcher = Watcher {
            profile,
            codes: &mut self.tiering.codes,
            largest,
        };
        let study = Study {
            phase,
            misses,
            is_light: self.forecast.costs[phase as usize].instructions < LIGHT_INSTRUCTIONS,
            is_for_gpu: on_gpu,
            round: device.lessons,
            budget,
        };
        let mut sampler = Sampler::studying(self.worker, study, Some(watcher));
        let outcome = transact(
            self.machine,
            &mut sampler,
            self.attempt,
            &Writes::default(),
            true,
        )?;
        let heap = &self.machine.heap;
        let Sampler {
            costs,
            writes,
            written_kinds,
            ..
        } = sampler;
        if largest.is_some_and(|it| profile.size > it) {
            history.refuse(on_gpu, TOO_LARGE.to_owned());
            return Ok(None);
        }
        if on_gpu && profile.asks_for_host.is_some() {
            return Ok(None);
        }
        history.writes |= written_kinds;
        let cost = self.forecast.costs[phase as usize].max(&costs[phase as usize]);
        history.collects_in_loops |= cost.allocated_words > LIGHT_ALLOCATION_WORDS;
        if outcome.result.is_ok() {
            self.forecast.take_in(&costs);
            device.costs = std::array::from_fn(|phase| device.costs[phase].max(&costs[phase]));
            if self.forecast.writes.take_in(heap, &writes) {
                device.lasting_layout = None;
            }
        }
        let writes = &self.forecast.writes;
        profile.note_marks(|cell| {
            writes
                .may_cover(heap, cell)
                .then(|| writes.has_windows(cell))
        });
        Ok(outcome.result.err())
    }

    /// Studies the iterations that left compiled code. Returns false if that can change nothing.
    pub fn learn(
        &mut self,
        compiled: &Arc<Compiled>,
        misses: &[Miss],
        on_gpu: bool,
    ) -> Result<bool> {
        let version = |site: &mut Site| {
            let writes = site.tier.writes;
            (site.tier.on(on_gpu).code.as_ref()).map(|code| (code.profile.version, writes))
        };
        let before = version(self.site);
        self.site.tier.on(on_gpu).lessons += 1;
        let exits = misses
            .iter()
            .filter_map(|miss| compiled.exits.get(miss.exit as usize));
        if !exits.clone().all(Exit::is_for_want_of_room_or_fuel) {
            self.study(misses, on_gpu)?;
        }
        let has_learnt = version(self.site) != before;
        if let Some(code) = &mut self.site.tier.on(on_gpu).code {
            for exit in exits.filter(|exit| !has_learnt || exit.is_for_want_of_room_or_fuel()) {
                code.profile.distrust(exit);
            }
        }
        if version(self.site) == before {
            self.site.tier.on(on_gpu).lessons = MAX_LESSONS;
        }
        self.save_profile(on_gpu);
        Ok(version(self.site) != before)
    }
}
