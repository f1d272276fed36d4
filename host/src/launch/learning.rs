//! Passes hints to a run's sites as it starts, and takes their lessons as it ends.

use super::Launcher;
use super::history::hints::{Fate, Hints, Lessons, Opening, SiteHint};
use super::history::site::{Site, SiteKey};
use crate::gpu::Device;
use crate::machine::Machine;
use crate::options::{DeviceChoice, Options};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::time::Duration;

/// A run whose attempts took less has nothing worth writing down.
const WORTH_REMEMBERING: Duration = Duration::from_millis(1);

/// What stands for the site in any run, whatever else has been loaded.
fn lasting_name(machine: &Machine, key: SiteKey) -> u64 {
    let name = |pc: u32| {
        let place = machine.place(pc)?;
        Some((place.linked.digest(), place.function, place.instruction))
    };
    FxBuildHasher.hash_one([key.test_pc, key.caller_pc].map(name))
}

impl Site {
    fn fate(&self, machine: &Machine) -> Fate {
        // A retired site's turns are not counted.
        let is_kept = self.schedule.retired_below == 0 && !self.pace.has_lost();
        if is_kept && self.launched.total() > self.serial_turns(machine) {
            Fate::Split
        } else if (self.time.is_zero() && self.schedule.retired_below == 0) || self.awaits_gpu {
            Fate::Untried
        } else if self.has_tried_lanes || self.schedule.is_denied() {
            Fate::Lost
        } else {
            Fate::Refused
        }
    }

    fn lesson(&self, machine: &Machine) -> SiteHint {
        let (mut hint, fate) = (self.hint.clone(), self.fate(machine));
        hint.note(fate);
        if fate == Fate::Split {
            hint.split_seconds = self.time.as_secs_f64();
        }
        if self.kept_off_gpu.is_none() {
            hint.room = self.room;
        }
        (hint.longest_gap, hint.has_used_gpu) = (self.schedule.longest_gap, self.launched.gpu > 0);
        (hint.corrections, hint.strays) = (self.corrections, self.strays);
        hint.needs_functions = self.tier.needs_functions();
        hint.profiles.note_needs(&self.tier);
        if fate != Fate::Split && fate != Fate::Untried {
            (hint.plan, hint.profiles) = Default::default();
        }
        hint
    }
}

impl Launcher {
    /// Loads the hints for the script that the options name, and opens the GPU if they say so.
    pub fn recall(&mut self, machine: &mut Machine, options: &Options) {
        let Some(script) = options.script_digest.filter(|_| options.parallel) else {
            return;
        };
        let settings = (
            options.device,
            &options.gpus,
            options.tier,
            options.fast,
            self.placer.cores,
        );
        let hints = Hints::load((script, settings), &options.arguments);
        let (earlier, opener) = (hints.earlier(), &mut self.placer.opener);
        machine.heap.backing.expected_pages = earlier.fetched_pages;
        opener.advice = earlier.opening;
        if earlier.opening == Opening::AtStart
            && options.device == DeviceChoice::Auto
            && !options.resident
            && machine.gpu.is_none()
        {
            opener.start(Some(script), earlier.buffer_bytes.clone());
        }
        self.hints = Some(hints);
    }

    /// The sizes that the GPU's buffers reached in the script's last run.
    pub fn expected_buffers(&self) -> Vec<u64> {
        (self.hints.as_ref()).map_or_else(Vec::new, |it| it.earlier().buffer_bytes.clone())
    }

    pub(super) fn hint_for(&self, machine: &Machine, key: SiteKey) -> SiteHint {
        let sites = self.hints.as_ref().map(|it| &it.earlier().sites);
        let hint = sites.and_then(|sites| sites.get(&lasting_name(machine, key)));
        hint.cloned().unwrap_or_default()
    }

    /// Stores what the run has learnt, for the script's next one.
    pub fn remember(&mut self, machine: &Machine) {
        let Some(hints) = self.hints.take() else {
            return;
        };
        let spent: Duration = self.sites.values().map(|it| it.time).sum();
        if spent < WORTH_REMEMBERING && hints.earlier().sites.is_empty() {
            return;
        }
        let sites = self.sites.iter();
        hints.store(Lessons {
            sites: (sites.map(|(&key, site)| (lasting_name(machine, key), site.lesson(machine))))
                .collect(),
            opening: self.placer.opener.next_advice(machine),
            buffer_bytes: machine.gpu.iter().flat_map(Device::needed_bytes).collect(),
            fetched_pages: machine.gpu.as_ref().map_or(0, Device::fetched_pages),
            seconds: self.started.elapsed().as_secs_f64(),
        });
    }
}
