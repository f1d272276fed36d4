//! Compiles the spine's hot loops and recursive functions, enters them, and learns from their exits.

use super::{CPU_BUDGET, Tiering, exit_taken, resume_interpreter};
use crate::error::Result;
use crate::machine::thread::{STACK_SLOTS, Thread};
use crate::machine::{Machine, Pause};
use crate::options::Tier;
use indexmap::IndexMap;
use lateral_compiler::specialise::{Exit, ExitKind, Observer, Profile, Request, Role, record_at};
use lateral_vm_shader::kernel::{Processor, Variant};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::numbers::NumberForms;
use rustc_hash::FxBuildHasher;

/// The heat of a pc that is of no interest.
const COLD: u32 = 1 << 31;
/// A function that does not recurse waits this much longer, since a loop will usually inline it.
const PLAIN_FUNCTION_PATIENCE: u32 = 32;
const MAX_WATCHED_STEPS: u32 = 60_000;
/// How many times an exit is followed by a look at what the interpreter does.
const WATCHED_EXITS: u32 = 6;
const STEPS_AFTER_EXIT: u32 = 400;
/// Pages arrive in growing runs, so a fair guard for them fails only so often.
const STALE_EXIT_PATIENCE: u32 = 200;
const MAX_COMPILATIONS: u32 = 24;

/// How soon code is compiled.
struct Pace {
    /// Jumps to the start of a region.
    heat: u32,
    /// Watched instructions that show nothing new.
    quiet_steps: u32,
    exits: u32,
}

const fn pace(choice: Tier) -> Pace {
    match choice {
        Tier::Compiled => Pace {
            heat: 12,
            quiet_steps: 100,
            exits: 2,
        },
        _ => Pace {
            heat: 4000,
            quiet_steps: 1500,
            exits: 24,
        },
    }
}

struct Region {
    profile: Profile,
    jumps: u32,
    watched_steps: u32,
    quiet_steps: u32,
    /// Its latest module, and the profile's version that it was made from.
    module: Option<(usize, u64)>,
    compilations: u32,
    refusal: Option<String>,
}

struct Loaded {
    region: usize,
    exits: Vec<Exit>,
    /// How often each exit has been taken, and all wrong guesses together.
    counts: Vec<u32>,
    wrong_guesses: u32,
    extent: u32,
    size: u32,
}

/// A stretch of single steps.
struct Watch {
    region: usize,
    observer: Observer,
    /// The module and the exit that it follows, and whether to compile again at its end.
    exit: Option<(usize, usize, bool)>,
}

#[derive(Default)]
pub struct Regions {
    /// By their first pc and, in a built-in, the script's call that led there.
    all: IndexMap<(u32, u32), Region, FxBuildHasher>,
    /// Running frames may return into any of them, so none is ever dropped.
    modules: Vec<Loaded>,
    watch: Option<Watch>,
}

impl Tiering {
    /// Runs the spine until it ends or stops at a loop that may be worth launching.
    pub fn run_spine(&mut self, machine: &mut Machine, spine: &mut Thread) -> Result<Pause> {
        let is_on = self.choice != Tier::Interpreter && !machine.is_resident;
        let heat_limit = if is_on { pace(self.choice).heat } else { 0 };
        loop {
            self.observe(machine, spine)?;
            spine.pace(
                if self.regions.watch.is_some() {
                    1
                } else {
                    u32::MAX
                },
                heat_limit,
            );
            match machine.run_spine(spine)? {
                Pause::OutOfFuel => {}
                Pause::Hot => self.at_hot_pc(machine, spine),
                Pause::LeftCompiled => self.after_exit(machine, spine)?,
                pause => return Ok(pause),
            }
        }
    }

    fn at_hot_pc(&mut self, machine: &Machine, spine: &mut Thread) {
        let (pc, limit) = (spine.row(ROW_PC), pace(self.choice).heat);
        spine.heat[pc] = limit;
        if self.regions.watch.is_some() {
            return;
        }
        let first_script_pc = machine.program.low(FIRST_SCRIPT_PC);
        let mut callers = spine.frames().take(8).map(|frame| frame.pc);
        let caller = if pc < first_script_pc {
            callers.find(|&pc| pc >= first_script_pc).unwrap_or(0)
        } else {
            0
        };
        drop(callers);
        if let Some(&Region {
            module: Some((module, _)),
            ..
        }) = self.regions.all.get(&(pc, caller))
        {
            if spine.row(ROW_BASE) + self.regions.modules[module].extent + FRAME_SLACK < STACK_SLOTS
            {
                spine.set_row(
                    ROW_SEGMENT,
                    (module as u32) << SEGMENT_MASK.count_ones() | FIRST_SEGMENT,
                );
            }
            return;
        }

        let step = spine.step(machine);
        let record_of = |base| record_at(machine, step.stack, base);
        let record = record_of(step.base);
        let parameters = machine.program.high(record + RECORD_CODE) >> CODE_PARAMETERS_SHIFT
            & CODE_PARAMETERS_MASK;
        let is_loop = self.codes.starts_loop(machine, record, pc);
        if !is_loop && pc > record + RECORD_WORDS + parameters * INSTRUCTION_WORDS {
            spine.heat[pc] = COLD;
            return;
        }
        let is_urgent = is_loop
            || spine
                .frames()
                .skip(1)
                .take(8)
                .any(|frame| record_of(frame.base) == record);
        let entry = self.regions.all.entry((pc, caller));
        let index = entry.index();
        let region = entry.or_insert_with(|| Region {
            profile: Profile::new(machine, &mut self.codes, record, pc),
            // A built-in's heat may have come from other callers.
            jumps: if caller == 0 { limit } else { 0 },
            watched_steps: 0,
            quiet_steps: 0,
            module: None,
            compilations: 0,
            refusal: None,
        });
        if region.refusal.is_none()
            && region.jumps
                >= limit
                    * if is_urgent {
                        1
                    } else {
                        PLAIN_FUNCTION_PATIENCE
                    }
        {
            self.regions.watch = Some(Watch {
                region: index,
                observer: Observer::new(step.base),
                exit: None,
            });
            return;
        }
        let wait = if is_loop && region.refusal.is_none() {
            limit.div_ceil(32)
        } else {
            limit
        };
        region.jumps = region.jumps.saturating_add(wait);
        spine.heat[pc] = limit - wait;
    }

    /// Takes in the step that a watched interpreter is about to make.
    fn observe(&mut self, machine: &Machine, spine: &mut Thread) -> Result<()> {
        let Some(watch) = &mut self.regions.watch else {
            return Ok(());
        };
        let region = &mut self.regions.all[watch.region];
        let version = region.profile.version;
        let is_inside = spine.row(ROW_SEGMENT) == SEGMENT_NONE
            && watch
                .observer
                .observe(&mut region.profile, &mut self.codes, spine.step(machine));
        watch.observer.new_code.clear();
        region.watched_steps += 1;
        region.quiet_steps = if region.profile.version == version {
            region.quiet_steps + 1
        } else {
            0
        };
        let enough = if watch.exit.is_some() {
            STEPS_AFTER_EXIT
        } else {
            pace(self.choice).quiet_steps
        };
        let has_seen_enough =
            region.quiet_steps >= enough || region.watched_steps >= MAX_WATCHED_STEPS;
        if is_inside && !has_seen_enough {
            return Ok(());
        }
        let (index, exit) = (watch.region, watch.exit);
        self.regions.watch = None;
        match exit {
            None if has_seen_enough => self.compile(machine, spine, index),
            Some((module, exit, true)) => {
                if region.module == Some((module, region.profile.version)) {
                    region
                        .profile
                        .distrust(&self.regions.modules[module].exits[exit]);
                }
                self.regions.modules[module].wrong_guesses = 0;
                if region.module == Some((module, region.profile.version)) {
                    region.compilations += 1;
                    return Ok(());
                }
                self.compile(machine, spine, index)
            }
            _ => Ok(()),
        }
    }

    fn compile(&mut self, machine: &Machine, spine: &mut Thread, index: usize) -> Result<()> {
        let request = Request {
            variant: Variant {
                processor: Processor::Cpu,
                in_lane: false,
                numbers: NumberForms::NATIVE,
            },
            role: Role::Spine {
                watches_loops: machine.watching.is_some(),
                has_mirror: machine.may_open_gpu,
            },
            budget: CPU_BUDGET,
        };
        let mut all = std::mem::take(&mut self.regions.all);
        let region = &mut all[index];
        region.compilations += 1;
        let specialised = match self.regions.modules.len() {
            count if count > SEGMENT_MASK as usize => Err("too much has been compiled".to_owned()),
            _ => self.specialise(machine, &region.profile, &request),
        };
        match specialised {
            Ok(module) => {
                spine.modules.push(self.native.compile(&module.wgsl)?);
                region.module = Some((self.regions.modules.len(), region.profile.version));
                self.regions.modules.push(Loaded {
                    region: index,
                    counts: vec![0; module.exits.len()],
                    exits: module.exits,
                    wrong_guesses: 0,
                    extent: module.extent,
                    size: module.size as u32,
                });
            }
            Err(why) => (region.module, region.refusal) = (None, Some(why)),
        }
        self.regions.all = all;
        Ok(())
    }

    fn after_exit(&mut self, machine: &mut Machine, spine: &mut Thread) -> Result<()> {
        let module = (spine.row(ROW_SEGMENT) >> SEGMENT_MASK.count_ones()) as usize;
        let (number, base) = (spine.row(ROW_DETAIL) as usize, spine.row(ROW_BASE));
        let loaded = &mut self.regions.modules[module];
        let exit = exit_taken(&loaded.exits, spine)?;
        let address = machine.heap.allocate(exit.words())?;
        resume_interpreter(machine, spine, exit, address, 0);
        spine.set_row(ROW_SEGMENT, SEGMENT_NONE);

        let region = &mut self.regions.all[loaded.region];
        let is_current = region.module.is_some_and(|(it, _)| it == module)
            && region.compilations < MAX_COMPILATIONS;
        if !is_current || !matches!(exit.kind, ExitKind::Guess | ExitKind::Stale) {
            return Ok(());
        }
        loaded.counts[number] += 1;
        if exit.kind == ExitKind::Stale && loaded.counts[number] < STALE_EXIT_PATIENCE {
            return Ok(());
        }
        loaded.wrong_guesses += 1;
        // A larger module, or one that keeps changing, must earn its next compilation.
        let patience =
            (pace(self.choice).exits * (1 + loaded.size / 200)) << (region.compilations / 3);
        let compiles = loaded.wrong_guesses >= patience;
        if compiles || loaded.counts[number] <= WATCHED_EXITS {
            (region.watched_steps, region.quiet_steps) = (0, 0);
            let observer = Observer::after(exit, base);
            self.regions.watch = Some(Watch {
                region: loaded.region,
                observer,
                exit: Some((module, number, compiles)),
            });
        }
        Ok(())
    }

    /// For each splittable loop that the spine has compiled or failed to: its test's pc, the
    /// script's call that led to it or 0, and the reason if it stays in the interpreter.
    pub fn spine_loops(&self, machine: &Machine) -> Vec<((u32, u32), Option<String>)> {
        let first_script_pc = machine.program.low(FIRST_SCRIPT_PC);
        let mut loops = Vec::new();
        for (&(_, caller), region) in &self.regions.all {
            for site in region
                .profile
                .loop_tests()
                .filter(|_| region.module.is_some() || region.refusal.is_some())
            {
                let (pc, call) = (
                    region.profile.pc(site),
                    region
                        .profile
                        .callers(site)
                        .find(|&pc| pc >= first_script_pc),
                );
                let call = if pc < first_script_pc {
                    call.unwrap_or(caller)
                } else {
                    0
                };
                loops.push(((pc, call), region.refusal.clone()));
            }
        }
        loops
    }
}
