//! Runs the spine: watches its hot code, enters what has been compiled, and learns from the exits.

use super::regions::Region;
use super::{Tiering, exit_taken, resume_interpreter};
use crate::error::Result;
use crate::machine::thread::{STACK_SLOTS, Thread};
use crate::machine::{Machine, Pause};
use crate::options::Tier;
use lateral_compiler::specialise::{ExitKind, Observer, Profile, record_at};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;

/// The heat of a pc that is of no interest.
const COLD: u32 = 1 << 31;
/// A function that does not recurse waits this much longer, since a loop will usually inline it.
const PLAIN_FUNCTION_PATIENCE: u32 = 32;
/// A watched interpreter runs this many steps at a time, and a stop costs as much as this many.
const WATCH_FUEL: u32 = 500;
const STEPS_OF_A_STOP: u32 = 8;
const MAX_WATCHED_STEPS: u32 = 600_000;
/// How many times an exit is followed by a look at what the interpreter does.
const WATCHED_EXITS: u32 = 6;
const STEPS_AFTER_EXIT: u32 = 3000;
/// Code that wants data on the GPU more often than this between launches gets whole arrays.
const GLANCES: u32 = 32;
/// Pages arrive in growing runs, so a fair guard for them fails only so often.
const STALE_EXIT_PATIENCE: u32 = 200;
const MAX_COMPILATIONS: u32 = 24;
/// An interpreter that can be stopped looks at the signal after this many steps.
const STOPPABLE_FUEL: u32 = 1 << 18;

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
            quiet_steps: 400,
            exits: 2,
        },
        _ => Pace {
            heat: 4000,
            quiet_steps: 16_000,
            exits: 24,
        },
    }
}

/// A stretch of the interpreter's work that goes into a profile.
pub struct Watch {
    region: usize,
    observer: Observer,
    /// The module and the exit that it follows, and whether to compile again at its end.
    exit: Option<(usize, usize, bool)>,
}

impl Tiering {
    /// Runs the spine until it ends or stops at a loop that may be worth launching.
    pub fn run_spine(&mut self, machine: &mut Machine, spine: &mut Thread) -> Result<Pause> {
        let is_on = self.choice != Tier::Interpreter && !machine.is_resident;
        loop {
            match &self.watch {
                Some(_) => spine.pace(WATCH_FUEL, 0, true),
                None => spine.pace(
                    if machine.stop.is_armed {
                        STOPPABLE_FUEL
                    } else {
                        u32::MAX
                    },
                    if is_on { pace(self.choice).heat } else { 0 },
                    false,
                ),
            }
            let pause = machine.run_spine(spine)?;
            machine.stop.check()?;
            match pause {
                Pause::OutOfFuel => self.observe(machine, spine),
                Pause::Hot => self.at_hot_pc(machine, spine)?,
                Pause::LeftCompiled => self.after_exit(machine, spine)?,
                Pause::AtLoop => {
                    self.stale_exits = 0;
                    return Ok(Pause::AtLoop);
                }
                end => return Ok(end),
            }
        }
    }

    pub fn end_call(&mut self) {
        self.watch = None;
    }

    fn at_hot_pc(&mut self, machine: &Machine, spine: &mut Thread) -> Result<()> {
        let (pc, limit) = (spine.row(ROW_PC), pace(self.choice).heat);
        let first_script_pc = machine.program.low(FIRST_SCRIPT_PC);
        let callers = spine
            .frames()
            .take(if pc < first_script_pc { 8 } else { 0 });
        let caller = callers
            .map(|frame| frame.pc)
            .find(|&pc| pc >= first_script_pc)
            .unwrap_or(0);
        spine.heat[pc] = limit;
        if let Some(index) = self.regions.all.get_index_of(&(pc, caller)) {
            self.finish_compiling(spine, index)?;
            if let Some(module) = self.regions.all[index].module {
                let extent = self.regions.modules[module].module.extent;
                if spine.row(ROW_BASE) + extent + FRAME_SLACK < STACK_SLOTS {
                    spine.set_row(
                        ROW_SEGMENT,
                        (module as u32) << SEGMENT_MASK.count_ones() | FIRST_SEGMENT,
                    );
                }
                return Ok(());
            }
        }

        let step = spine.step(machine);
        let record_of = |base| record_at(machine, step.stack, base);
        let record = record_of(step.base);
        let parameters = machine.program.high(record + RECORD_CODE) >> CODE_PARAMETERS_SHIFT
            & CODE_PARAMETERS_MASK;
        let is_loop = self.codes.starts_loop(machine, record, pc);
        if !is_loop && pc > record + RECORD_WORDS + parameters * INSTRUCTION_WORDS {
            spine.heat[pc] = COLD;
            return Ok(());
        }
        let is_urgent = is_loop
            || spine
                .frames()
                .skip(1)
                .take(8)
                .any(|frame| record_of(frame.base) == record);
        let entry = self.regions.all.entry((pc, caller));
        let index = entry.index();
        // A built-in's heat may have come from other callers.
        let jumps = if caller == 0 { limit } else { 0 };
        let region = entry.or_insert_with(|| {
            Region::new(Profile::new(machine, &mut self.codes, record, pc), jumps)
        });
        let is_due = region.jumps
            >= limit
                * if is_urgent {
                    1
                } else {
                    PLAIN_FUNCTION_PATIENCE
                };
        if is_due && region.refusal.is_none() && !region.is_compiling() {
            let watch = Watch {
                region: index,
                observer: Observer::new(step.base),
                exit: None,
            };
            self.start_watch(machine, spine, watch);
            return Ok(());
        }
        let wait = if is_urgent && region.refusal.is_none() {
            limit.div_ceil(32)
        } else {
            limit
        };
        region.jumps = region.jumps.saturating_add(wait);
        spine.heat[pc] = limit - wait;
        Ok(())
    }

    fn start_watch(&mut self, machine: &Machine, spine: &mut Thread, watch: Watch) {
        spine.forget_sightings();
        spine.set_row(ROW_FUEL_LEFT, WATCH_FUEL);
        self.watch = Some(watch);
        self.observe(machine, spine);
    }

    /// Takes in the step that a watched interpreter is about to make.
    fn observe(&mut self, machine: &Machine, spine: &mut Thread) {
        let Some(watch) = &self.watch else {
            return;
        };
        let region = &mut self.regions.all[watch.region];
        let version = region.profile.version;
        let is_inside = spine.show(
            machine,
            &watch.observer,
            &mut region.profile,
            &mut self.codes,
        );
        let steps = WATCH_FUEL.saturating_sub(spine.row(ROW_FUEL_LEFT)) + STEPS_OF_A_STOP;
        region.watched_steps += steps;
        let counted = if is_inside { steps } else { STEPS_OF_A_STOP };
        region.quiet_steps = if region.profile.version == version {
            region.quiet_steps + counted
        } else {
            0
        };
        let enough = pace(self.choice)
            .quiet_steps
            .min(watch.exit.map_or(u32::MAX, |_| STEPS_AFTER_EXIT));
        let has_seen_enough =
            region.quiet_steps >= enough || region.watched_steps >= MAX_WATCHED_STEPS;
        if is_inside && !has_seen_enough {
            return;
        }
        let (index, exit) = (watch.region, watch.exit);
        self.watch = None;
        match exit {
            None if has_seen_enough => self.start_compiling(machine, index),
            Some((module, exit, true)) => {
                let loaded = &mut self.regions.modules[module];
                loaded.wrong_guesses = 0;
                if region.compiled_version == region.profile.version {
                    region.profile.distrust(&loaded.module.exits[exit]);
                }
                if region.compiled_version == region.profile.version {
                    region.compilations += 1;
                } else {
                    self.start_compiling(machine, index);
                }
            }
            _ => {}
        }
    }

    fn after_exit(&mut self, machine: &mut Machine, spine: &mut Thread) -> Result<()> {
        let module = (spine.row(ROW_SEGMENT) >> SEGMENT_MASK.count_ones()) as usize;
        let (number, base) = (spine.row(ROW_DETAIL) as usize, spine.row(ROW_BASE));
        let loaded = &mut self.regions.modules[module];
        let exit = exit_taken(&loaded.module.exits, spine)?;
        let address = machine.heap.allocate(exit.words())?;
        resume_interpreter(machine, spine, exit, address, 0);
        spine.set_row(ROW_SEGMENT, SEGMENT_NONE);

        if exit.kind == ExitKind::Stale {
            self.stale_exits += 1;
            if machine.bring_whole(spine.row(ROW_CELL), self.stale_exits > GLANCES)? {
                return Ok(());
            }
        }
        let region = &mut self.regions.all[loaded.region];
        let is_current = region.module == Some(module)
            && !region.is_compiling()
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
        let patience = (pace(self.choice).exits * (1 + loaded.module.size as u32 / 200))
            << (region.compilations / 3);
        let compiles = loaded.wrong_guesses >= patience;
        if let Some(watch) = self
            .watch
            .as_mut()
            .filter(|watch| watch.region == loaded.region)
        {
            // The watched interpreter has returned into compiled code, and is back.
            watch.observer = Observer::after(exit, base);
            spine.set_row(ROW_LAST_PC, 0);
            self.observe(machine, spine);
        } else if compiles || loaded.counts[number] <= WATCHED_EXITS {
            (region.watched_steps, region.quiet_steps) = (0, 0);
            let watch = Watch {
                region: loaded.region,
                observer: Observer::after(exit, base),
                exit: Some((module, number, compiles)),
            };
            self.start_watch(machine, spine, watch);
        }
        Ok(())
    }
}
