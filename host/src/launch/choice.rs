//! Changes where an engine's launches go, between two of its calls.

use super::Launcher;
use super::plan::loop_code::LoopCode;
use super::stops::NO_FASTER;
use crate::machine::Machine;
use crate::options::DeviceChoice;

impl Launcher {
    /// Gives the machine the GPU that is opening in the background, if one is.
    pub fn wait_for_gpu(&mut self, machine: &mut Machine) {
        self.placer.opener.collect(machine, true);
    }

    pub fn is_opening_gpu(&self) -> bool {
        self.placer.opener.is_busy()
    }

    pub fn choose(&mut self, machine: &mut Machine, choice: DeviceChoice) {
        if choice == DeviceChoice::Gpu {
            self.placer.opener.no_gpu = None;
        }
        if std::mem::replace(&mut self.placer.choice, choice) == choice {
            return;
        }
        // What was too short for one choice may be launched under another.
        for (key, site) in &mut self.sites {
            (site.pace, site.routine) = Default::default();
            if site.too_short_at.take().is_some()
                || site.schedule.retired_below != 0
                || site.reason.as_ref().is_some_and(|it| it.text == NO_FASTER)
            {
                site.reason = None;
                site.trust_again();
                site.wait(machine, 0);
                if let Some(code) = LoopCode::at(machine, key.test_pc) {
                    site.listen(machine, &code, site.schedule.retired_below);
                }
                if let Some(place) = machine.place(key.test_pc) {
                    machine.watch_unit(&place.linked);
                    machine.native.forget_loop(key.test_pc);
                }
            }
        }
    }
}
