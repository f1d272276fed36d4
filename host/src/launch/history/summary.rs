//! Turns the sites' histories into the report.

use super::schedule::TOO_SHORT;
use super::site::SiteKey;
use crate::gpu::Device;
use crate::launch::Launcher;
use crate::launch::plan::attempt::MIN_ITERATIONS;
use crate::machine::Machine;
use crate::machine::thread::Thread;
use crate::report::{Iterations, LoopReport, OtherGpu, Report};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

const COMPILED: &str = "compiled";
/// A loop that takes this share of the time is listed, however few its iterations.
const HOT_SHARE: f64 = 0.01;

/// By file, line and site.
type Loops = BTreeMap<(String, u32, u32, u32), LoopReport>;

/// Adds the site's entry if it is new. `None` if no script has a place for it.
fn entry_for<'a>(
    loops: &'a mut Loops,
    machine: &Machine,
    key: SiteKey,
) -> Option<&'a mut LoopReport> {
    let (file, line) = key.place(machine)?;
    let entry = loops.entry((file.clone(), line, key.test_pc, key.caller_pc));
    Some(entry.or_insert_with(|| LoopReport::new(&file, line)))
}

fn other_gpu(gpu: &Device) -> OtherGpu {
    OtherGpu {
        adapter: gpu.name().to_owned(),
        iterations: gpu.shared_iterations,
    }
}

impl Launcher {
    /// Whether a loop that it has tried calls `Math.random`.
    pub fn has_drawn(&self) -> bool {
        self.sites.values().any(|site| site.draws)
    }

    pub fn report(&mut self, machine: &mut Machine, spine: &Thread) -> Report {
        self.placer.opener.collect(machine, false);
        let is_timed = spine.stopwatch.is_on;
        let mut loops = Loops::new();
        for linked in &machine.units {
            let Some(source) = &linked.source else {
                continue;
            };
            for (found, record) in linked.loops() {
                let mut entry = LoopReport::new(&source.path, found.line);
                entry.iterations.serial = machine.program.words[record + 1];
                entry.reason = Some(format!(
                    "it has fewer than {MIN_ITERATIONS} iterations at a time"
                ));
                loops.insert(
                    (
                        source.path.clone(),
                        found.line,
                        linked.pc_of(found.function, found.test),
                        0,
                    ),
                    entry,
                );
            }
        }
        let in_lanes = machine.native.loops(true, &Default::default()).into_iter();
        let native_in_lanes: Vec<u32> = in_lanes
            .filter(|it| it.1.is_none())
            .map(|it| it.0.0)
            .collect();
        for (key, site) in &self.sites {
            let Some(entry) = entry_for(&mut loops, machine, *key) else {
                continue;
            };
            entry.iterations = Iterations {
                serial: entry.iterations.serial + site.serial_turns(machine),
                ..site.launched
            };
            let share = |part: Duration| part.div_duration_f64(site.time);
            entry.compiled_share =
                (site.launches > 0 && is_timed).then(|| share(site.compiled_time));
            // A loop of few long turns is never hot itself, though all that it calls is.
            let has_native_code = (site.launched.cpu > 0 && native_in_lanes.contains(&key.test_pc))
                || entry.compiled_share > Some(0.5);
            match site.tier.has_run_compiled || has_native_code {
                true => entry.tier = COMPILED,
                false => entry.tier_reason.clone_from(&site.tier.kept_interpreted),
            }
            entry.fast = site.tier.has_run_fast;
            entry.launches = site.launches;
            entry.launch_ms = site.time.as_secs_f64() * 1e3;
            let fallback = site
                .kept_off_gpu
                .as_ref()
                .map(|why| format!("it is kept off the GPU: {why}"));
            entry.blocker = site.reason.as_ref().and_then(|it| it.blocker(machine));
            let is_alone = self.placer.cores == 1 && !self.placer.is_forced();
            let reason = site.reason.as_ref().map(|it| match &*it.text {
                TOO_SHORT if is_alone => {
                    "there is one CPU thread, and no GPU would have been quicker"
                }
                other => other,
            });
            entry.reason = match (fallback, reason) {
                (Some(fallback), Some(reason)) => Some(format!("{fallback}; {reason}")),
                (fallback, reason) => fallback.or_else(|| reason.map(str::to_owned)),
            };
        }
        for ((test_pc, caller_pc), refusal) in machine.native.loops(false, &spine.entered_loops) {
            let Some(entry) = entry_for(&mut loops, machine, SiteKey { test_pc, caller_pc }) else {
                continue;
            };
            match refusal {
                _ if entry.launches > 0 || entry.tier == COMPILED => {}
                None => (entry.tier, entry.tier_reason) = (COMPILED, None),
                why => entry.tier_reason = why,
            }
        }
        let elapsed = machine.process.started.elapsed();
        let spent = machine.loop_times.as_ref().map(|times| &times.spent);
        let add_time = |entry: &mut LoopReport| {
            let Some(spent) = spent else { return };
            let own = spent.get(&entry.site).copied().unwrap_or_default();
            entry.time_share = Some(own.in_all.div_duration_f64(elapsed));
            if entry.launches == 0
                && entry.tier_reason.is_none()
                && own.in_native_code * 2 > own.in_all
            {
                entry.tier = COMPILED;
            }
        };
        // A built-in's loop of a few long turns may be known only by its time.
        for &(test_pc, caller_pc) in spent.iter().flat_map(|spent| spent.keys()) {
            entry_for(&mut loops, machine, SiteKey { test_pc, caller_pc });
        }
        for (&(_, _, test_pc, caller_pc), entry) in &mut loops {
            entry.site = (test_pc, caller_pc);
            add_time(entry);
            if machine.watching.is_none() {
                entry.reason = None;
            }
        }
        let is_hot = |entry: &LoopReport| {
            entry.iterations.total() >= MIN_ITERATIONS.into()
                || entry.launches > 0
                || entry.time_share >= Some(HOT_SHARE)
                || (machine.watching.is_none()
                    && (entry.tier == COMPILED || entry.tier_reason.is_some()))
        };
        let mut loops: Vec<LoopReport> = loops.into_values().filter(is_hot).collect();
        // Loops that can never split are not counted, so a package's are listed only by their time.
        for linked in &machine.units {
            let Some(source) = &linked.source else {
                continue;
            };
            let is_main = machine.main_units.iter().any(|it| Arc::ptr_eq(it, linked));
            let serial = linked.unit.serial_loops.iter().map(|it| {
                let site = (linked.pc_of(it.function, it.code.end.saturating_sub(1)), 0);
                let mut entry = LoopReport {
                    reason: Some(it.reason.clone()),
                    site,
                    ..LoopReport::new(&source.path, it.line)
                };
                add_time(&mut entry);
                entry
            });
            loops.extend(serial.filter(|it| is_main || it.time_share >= Some(HOT_SHARE)));
        }
        loops.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let fault = machine
            .recovery
            .gpu_fault
            .as_ref()
            .map(|fault| fault.why.clone());
        let in_launches: Duration = self.sites.values().map(|site| site.compiled_time).sum();
        let compiled = spine.stopwatch.total + in_launches;
        Report {
            compiled_share: is_timed.then(|| compiled.div_duration_f64(elapsed)),
            no_gpu: fault.or_else(|| self.placer.opener.no_gpu.clone()),
            other_gpus: self.placer.others.open().iter().map(other_gpu).collect(),
            loops,
            ..Report::of_device(machine.gpu.as_ref())
        }
    }
}
