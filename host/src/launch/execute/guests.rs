//! A **guest** is a GPU that draws slices from the queue of a launch on the CPU.

use super::failure::{Cause, Failure};
use super::gpu_run::GpuRun;
use super::merge::KnownMarks;
use crate::error::Result;
use crate::gpu::Device;
use crate::launch::cpu::queue::Queue;
use crate::launch::cpu::worker::{Services, lock};
use crate::launch::plan::sharing::Appetite;
use crate::native::log;
use crate::platform::clock::Instant;
use lateral_vm_shader::kernel::Binding;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// An iteration that has missed another device's write may never end. So a guest's marks are
/// published after this long, and then after twice as long each time.
const FIRST_PUBLICATION: Duration = Duration::from_millis(250);
/// CPU lanes go by their estimate until they have worked this long.
const TELLING_TIME: Duration = Duration::from_millis(20);
/// In tests, each slice is one part in this many of a phase.
const TESTED_SLICES: u32 = 5;

/// The devices' rates, in iterations a second.
pub struct Rates {
    /// The estimate for CPU lanes, or 0 if they take no part.
    pub cpu: f64,
    /// By guest. It is 0 once one has left.
    pub gpus: Vec<f64>,
    /// The iterations that guests have drawn.
    pub drawn: u32,
    pub is_tested: bool,
}

impl Rates {
    /// `None` once the guest has no more to do.
    pub fn draw(&mut self, queue: &Queue, guest: usize, lanes: u32) -> Option<Range<u32>> {
        let (next, end, elapsed) = (
            queue.next.load(Relaxed),
            queue.turns.end(),
            queue.started.elapsed(),
        );
        let cpu = match self.cpu > 0.0 && elapsed > TELLING_TIME {
            true => f64::from(next.saturating_sub(self.drawn).max(1)) / elapsed.as_secs_f64(),
            false => self.cpu,
        };
        let own_rate = std::mem::take(&mut self.gpus[guest]);
        let appetite = Appetite {
            left: end.saturating_sub(next),
            lanes,
            own_rate,
            others_rate: cpu + self.gpus.iter().sum::<f64>(),
        };
        let size = match self.is_tested {
            true => end.div_ceil(TESTED_SLICES),
            false => appetite.slice(),
        };
        let start = queue.next.fetch_add(size, Relaxed);
        let slice = Some(start..end.min(start.saturating_add(size))).filter(|it| !it.is_empty())?;
        (self.gpus[guest], self.drawn) = (own_rate, self.drawn + size);
        Some(slice)
    }
}

pub struct Guest<'a> {
    pub number: usize,
    pub gpu: &'a mut Device,
    pub run: GpuRun<'a>,
    pub marks: KnownMarks,
}

/// Returns false if there is a conflict.
fn publish(gpu: &mut Device, marks: &mut KnownMarks, services: &Mutex<Services>) -> Result<bool> {
    let latest = gpu.read(Binding::Marks, marks.all().len() as u32)?;
    Ok(marks.publish(latest, lock(services).machine))
}

impl Guest<'_> {
    /// Runs its first slice, and then draws more. Returns false if it has failed, or the launch has.
    pub fn work(
        &mut self,
        mut slice: Option<Range<u32>>,
        (queue, rates): (&Queue, &Mutex<Rates>),
        services: &Mutex<Services>,
    ) -> Result<bool> {
        let (count, mut due) = (queue.turns.end(), FIRST_PUBLICATION);
        while let Some(iterations) = slice {
            let mut look = |gpu: &mut Device, _: &GpuRun| {
                queue.show_progress();
                let mut goes_on = queue.turns.end() == count;
                if goes_on && queue.started.elapsed() > due {
                    due = 2 * queue.started.elapsed();
                    goes_on = publish(gpu, &mut self.marks, services)?;
                }
                Ok((!goes_on).then(|| Failure::new(Cause::Shared)))
            };
            let started = Instant::now();
            let failure =
                (self.run).run_slice(self.gpu, services, iterations.clone(), &mut look)?;
            let (number, took) = (self.number, started.elapsed());
            let cause = failure.map(|it| it.cause);
            log::event(format_args!(
                "GPU {number} ran {iterations:?} in {took:.1?}: {cause:?}"
            ));
            if failure.or(look(self.gpu, &self.run)?).is_some() {
                return Ok(false);
            }
            let (rates, lanes) = (&mut *lock(rates), self.run.lanes());
            rates.gpus[number] = f64::from(lanes.max(iterations.len() as u32)) / took.as_secs_f64();
            slice = rates.draw(queue, number, lanes);
        }
        publish(self.gpu, &mut self.marks, services)
    }
}
