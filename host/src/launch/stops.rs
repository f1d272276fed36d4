//! What happens when the spine stops at a loop: its site may try a launch, or wait.

use super::Launcher;
use super::history::pace::{Reading, Verdict};
use super::history::schedule::OVER_BUDGET;
use super::history::site::{Site, SiteKey};
use super::history::spine_time::Stop;
use super::plan::arrival::{Arrival, Step};
use super::plan::attempt::CORES_FOR_CLEAR_GAIN;
use super::plan::loop_code::LoopCode;
use crate::error::{Error, Result};
use crate::machine::thread::Thread;
use crate::machine::{Machine, Pause};
use crate::native::log;
use crate::options::DeviceChoice;
use crate::platform::clock::Instant;
use crate::tier::Tiering;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;

const LONG_WAIT_TURNS: u64 = 200;
/// Launches inside a loop are doing its work if they take more than one part in this many of its time.
const INNER_WORK_DIVISOR: u32 = 4;
pub const NO_FASTER: &str = "it ran no faster on lanes";

impl Launcher {
    /// Gives another pause only if a series has taken the spine there, or needs native frames dropped.
    pub fn at_loop(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
    ) -> Result<Pause> {
        let code = self.code_at(machine, spine.row(ROW_PC))?;
        // No threshold is high enough for a loop that runs up to `Infinity`.
        if machine.watching.is_none() {
            spine.set_register(code.watch() as u32, Value::int(WATCH_IDLE as i32));
            return Ok(Pause::AtLoop);
        }
        let key = SiteKey::new(machine, &code, spine.frames());
        match self.try_series(machine, spine, (&code, key))? {
            Some(pause) => Ok(pause),
            None => (self.visit(tiering, machine, spine, (code, key))).map(|()| Pause::AtLoop),
        }
    }

    fn visit(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
        (code, key): (LoopCode, SiteKey),
    ) -> Result<()> {
        let mut site = self.take_site(machine, key)?;
        spine.set_register(code.watch() as u32, Value::int(site.counter as i32));
        let gap = code.gap(spine);
        if !site.listen(machine, &code, gap) {
            // The site is due, and waits for a run that is long enough.
            let watch = machine.program.high(code.loop_record(machine));
            spine.set_register(code.watch() as u32, Value::int(watch as i32));
            self.sites.insert(key, site);
            return Ok(());
        }
        site.on_spine.arrive(self.stop_at(machine, &site, gap));
        if !self.placer.is_forced() {
            site.begin(machine);
        }
        let has_grown = site.too_short_at.is_some_and(|short| gap / 4 >= short);
        self.review_refusal(machine, &mut site, &code);
        let mut outcome = Ok(());
        match self.arrival(machine, &site, has_grown).step() {
            Step::FindTooShort => site.find_too_short(machine, site.schedule.longest_gap),
            Step::Rest => site.rest(machine),
            Step::AwaitBudget => site.defer(machine),
            Step::Attempt if self.lanes_may_go(machine, &mut site) => {
                outcome = self.make_attempt(tiering, machine, spine, &mut site, (&code, gap));
            }
            Step::Attempt | Step::KeepWaiting => {}
        }
        if !self.placer.is_forced() && site.retire(machine, &code) {
            spine.set_register(code.watch() as u32, Value::int(WATCH_IDLE as i32));
            let name = || log::describe(&machine.directory, code.test_pc);
            log::event(format_args!("retired {}", name()));
        } else {
            site.silence(machine, &code);
        }
        site.on_spine
            .leave(self.stop_at(machine, &site, code.gap(spine)));
        self.sites.insert(key, site);
        outcome
    }

    /// A loop that was refused can wait for a much later turn if the launches inside it are doing the work.
    fn review_refusal(&self, machine: &mut Machine, site: &mut Site, code: &LoopCode) {
        if site.is_due(machine)
            && let Some((then, launched)) = site.refused_at.take()
        {
            let inside = self.launched - launched;
            let is_wanted = self.placer.choice == DeviceChoice::Gpu && !inside.is_zero();
            match is_wanted || inside * INNER_WORK_DIVISOR > then.elapsed() {
                true if code.info().may_nest => site.wait(machine, LONG_WAIT_TURNS),
                _ => site.stays_whole |= site.has_deferred,
            }
        }
    }

    fn arrival(&self, machine: &Machine, site: &Site, has_grown: bool) -> Arrival {
        let (cores, claim) = (self.placer.cores as u32, site.claim(machine));
        let is_insisted_on = self.placer.is_forced() || self.is_unexplained(machine, site);
        Arrival {
            is_due: site.is_due(machine),
            has_grown,
            goes_on: site.schedule.was_cut_off && claim.is_worth_going_on(cores),
            is_promising: claim.is_promising() && cores >= CORES_FOR_CLEAR_GAIN,
            is_resting: !self.placer.is_forced() && site.is_resting(),
            is_brief: !is_insisted_on && site.on_spine.is_brief(site.schedule.longest_gap),
            is_affordable: is_insisted_on
                || site.is_trusted()
                || (self.budget).allows(self.started.elapsed().as_secs_f64(), claim),
        }
    }

    fn make_attempt(
        &mut self,
        tiering: &mut Tiering,
        machine: &mut Machine,
        spine: &mut Thread,
        site: &mut Site,
        (code, gap): (&LoopCode, u32),
    ) -> Result<()> {
        // Launches allocate too, and the spine may not stop for room between them.
        if machine.heap.wants_collection(0) {
            machine.collect(spine)?;
        }
        let started = Instant::now();
        site.reason.take_if(|it| it.text == OVER_BUDGET);
        machine.heap.begin_tenure();
        let outcome = self.try_launch(tiering, machine, spine, site, code.clone(), gap);
        machine.heap.end_tenure();
        let took = started.elapsed();
        site.note_attempt(took);
        if site.has_failed() {
            self.budget.lost += took.as_secs_f64();
        }
        // An iteration that goes back to the spine must draw the numbers that sent it there.
        site.draws |=
            (self.workers.first_mut()).is_some_and(|it| std::mem::take(&mut it.has_drawn));
        if site.draws {
            spine.follow_streams(site.streams, site.counter);
            machine.note_split_draws();
        }
        outcome
    }

    fn stop_at(&self, machine: &Machine, site: &Site, gap: u32) -> Stop {
        Stop {
            seconds: self.started.elapsed().as_secs_f64(),
            turns: site.serial_turns(machine),
            gap,
        }
    }

    /// An explanation should have something to say of each loop.
    fn is_unexplained(&self, machine: &Machine, site: &Site) -> bool {
        machine.loop_times.is_some() && site.time.is_zero()
    }

    pub(super) fn code_at(&mut self, machine: &Machine, pc: u32) -> Result<LoopCode> {
        if let Some(code) = self.codes.get(&pc) {
            return Ok(code.clone());
        }
        let unlisted = || Error::Internal("a loop is not listed".to_owned());
        let code = LoopCode::at(machine, pc).ok_or_else(unlisted)?;
        self.codes.insert(pc, code.clone());
        Ok(code)
    }

    /// Gives the next turns to the spine if it is on trial, or has won one.
    fn lanes_may_go(&self, machine: &mut Machine, site: &mut Site) -> bool {
        // That trial was against CPU lanes.
        if site.awaits_gpu && self.placer.opener.is_idle() {
            return true;
        }
        let now = Reading {
            time: self.started.elapsed().as_secs_f64(),
            turns: site.serial_turns(machine),
        };
        match site.pace.judge(now) {
            Verdict::Launch => return true,
            Verdict::Try(turns) => site.wait(machine, turns),
            Verdict::Stay(turns) => {
                site.reason = Some(NO_FASTER.into());
                site.wait(machine, turns.max(1));
            }
        }
        false
    }
}
