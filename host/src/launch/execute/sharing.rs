//! Finds the devices that should share a launch which has been placed on the GPU, and runs it on them.

use super::failure::Cause;
use super::gpu_run::GpuWork;
use super::lanes::{Code, PhaseCode};
use super::launching::{Launching, cpu_lanes};
use super::shared_lanes::SharedLanes;
use super::transaction::{Outcome, transact};
use crate::error::{Error, Result};
use crate::gpu::Device;
use lateral_vm_shader::lane::WRITES_ANYTHING;

/// The devices that join the first GPU, each with its code.
pub struct Company {
    cpu: Option<Option<PhaseCode>>,
    others: Vec<(Device, Option<PhaseCode>)>,
}

impl Launching<'_> {
    /// Whether CPU lanes must run the outer iterations of its nest, for want of the GPU's interpreter.
    pub(super) fn lacks_interpreter_for_nest(&self) -> bool {
        self.attempt.strategy.nest.is_some() && self.lacks_interpreter()
    }

    pub(super) fn is_shareable(&self) -> bool {
        self.may_share && self.site.is_shareable(self.attempt) && !self.machine.is_resident
    }

    /// Has CPU lanes' code made, if they should take part. It comes before the GPU's code is chosen,
    /// since their study may show new kinds of writes.
    pub(super) fn invite_cpu(&mut self) -> Result<Option<Option<PhaseCode>>> {
        let placer = &self.launcher.placer;
        let is_wanted = self.on_gpu
            && crate::platform::threads::RUN_AT_ONCE
            && self.is_shareable()
            && (placer.always_shares
                || (!placer.is_forced() && !self.is_fast() && self.pays_to_share()));
        is_wanted.then(|| self.code_for_cpu_guests()).transpose()
    }

    fn pays_to_share(&self) -> bool {
        let placer = &self.launcher.placer;
        let times = || placer.times(self.machine, self.site, self.attempt, &self.forecast);
        let is_measured = placer.is_forced() || self.site.corrections.gpu.is_known();
        let gpus = 1 + placer.other_gpus(self.machine);
        is_measured && times().when_shared(gpus).is_some()
    }

    /// The other GPUs that are ready for it. They start to open when they are first wanted.
    fn invite_other_gpus(
        &mut self,
        first: Option<&PhaseCode>,
    ) -> Result<Vec<(Device, Option<PhaseCode>)>> {
        let placer = &self.launcher.placer;
        let is_insisted_on =
            placer.always_shares || (placer.is_forced() && placer.opener.adapters.len() > 1);
        let has_any = placer.other_gpus(self.machine) > 0;
        if !(has_any && (is_insisted_on || self.pays_to_share())) {
            return Ok(Vec::new());
        }
        let others = &mut self.launcher.placer.others;
        others.open_beside(
            Device::still_open(&mut self.machine.gpu)?,
            self.machine.script_digest,
        );
        let mut invited = Vec::new();
        for gpu in others.take_ready(is_insisted_on) {
            let own = self.machine.gpu.replace(gpu);
            let code = self.code_like(first);
            let gpu = std::mem::replace(&mut self.machine.gpu, own).expect("it was just put there");
            match code {
                Ok(Some(code)) => {
                    invited.push((gpu, code));
                    continue;
                }
                Ok(None) => {}
                Err(Error::Gpu(why)) => gpu.fail(why),
                Err(other) => return Err(other),
            }
            self.launcher.placer.others.give_back(gpu);
        }
        Ok(invited)
    }

    /// `None` if the first GPU should run the launch alone.
    pub(super) fn find_company(
        &mut self,
        cpu: Option<Option<PhaseCode>>,
        first: Option<&PhaseCode>,
    ) -> Result<Option<Company>> {
        if !(self.on_gpu && self.is_shareable()) {
            return Ok(None);
        }
        let company = Company {
            // Each device's code reads with no check what no device may write.
            cpu: cpu.filter(|code| {
                code.iter().all(|it| {
                    it.writes == self.site.tier.writes() && it.phase == self.attempt.main_phase()
                })
            }),
            others: self.invite_other_gpus(first)?,
        };
        let is_region = first.is_some_and(|it| matches!(it.code, Code::Region(_)));
        let is_alone = company.cpu.is_none() && company.others.is_empty();
        Ok((!is_alone || (is_region && self.lacks_interpreter_for_nest())).then_some(company))
    }

    pub(super) fn run_shared(&mut self, first: GpuWork, company: Company) -> Result<Outcome> {
        let times =
            (self.launcher.placer).times(self.machine, self.site, self.attempt, &self.forecast);
        let (mut others, codes): (Vec<Device>, Vec<_>) = company.others.into_iter().unzip();
        let has_code = first.code.is_some() || matches!(company.cpu, Some(Some(_)));
        let cpu_seconds = match company.cpu {
            Some(_) if times.cpu.is_finite() => times.cpu,
            Some(_) => times.gpu,
            None => f64::INFINITY,
        };
        let work = codes.into_iter().map(|code| GpuWork {
            code,
            ..first.clone()
        });
        let work = Vec::from_iter([first.clone()].into_iter().chain(work));
        self.machine.expect_effects()?;
        (self.launcher).add_workers(self.machine, self.launcher.placer.cores)?;
        // A lesson for CPU lanes would cost the work of all devices.
        let cpu_code = company.cpu.flatten().map(|it| PhaseCode {
            is_learning: false,
            ..it
        });
        let launcher = &mut *self.launcher;
        let mut lanes = SharedLanes {
            cpu: cpu_lanes(
                (&mut launcher.workers, &mut launcher.crew),
                &self.forecast,
                cpu_code,
            ),
            others: others.iter_mut().collect(),
            work,
            main_phase: self.attempt.main_phase(),
            writes: if has_code {
                self.site.tier.writes()
            } else {
                WRITES_ANYTHING
            },
            seconds: [cpu_seconds, times.gpu],
            is_tested: launcher.placer.always_shares,
        };
        let outcome = transact(
            self.machine,
            &mut lanes,
            self.attempt,
            &self.forecast.writes,
            false,
        );
        others
            .into_iter()
            .for_each(|it| launcher.placer.others.give_back(it));
        let mut outcome = outcome?;
        if let Err(failure) = &mut outcome.result {
            Device::still_open(&mut self.machine.gpu)?.check()?;
            failure.cause = Cause::Shared;
        }
        Ok(outcome)
    }
}
