//! Compiles functions on spare cores, the most wanted first.

use super::functions::Compiled;
use super::{Native, lock, log};
use crate::platform::clock::Instant;
use crate::platform::threads::{self, LARGE_STACK_BYTES};
use code_memory::Code;
use lateral_native::Prepared;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, LazyLock, Mutex};

static THREADS: LazyLock<usize> = LazyLock::new(|| (threads::cores() - 1).clamp(1, 8));
/// The thread that keeps asking for a function compiles it itself, if no other has begun by then.
const PATIENCE: u32 = 6;
const CACHE_KIND: &str = "function";

pub struct Job {
    pub prepared: Prepared,
    pub compiled: Arc<Compiled>,
    /// How often the interpreter has stopped for it since.
    pub requests: u32,
}

#[derive(Default)]
pub struct Queue(Mutex<State>);

#[derive(Default)]
struct State {
    jobs: Vec<Job>,
    threads: usize,
    /// Whether it was a lane that last asked for code. The others' jobs can wait.
    serves_lanes: bool,
}

impl Native {
    pub(super) fn cached(&self, compiled: &Compiled) -> Option<Code> {
        let code = self.cache().load(CACHE_KIND, compiled.description.digest)?;
        Code::load(&code).ok()
    }

    pub(super) fn run_job(&self, job: Job) {
        let (digest, started) = (job.compiled.description.digest, Instant::now());
        let outcome = catch_unwind(AssertUnwindSafe(|| job.prepared.compile(digest)));
        let code = outcome.unwrap_or_else(|_| Err("the back end crashed".to_owned()));
        let (name, time) = (&job.compiled.name, started.elapsed());
        log::event(format_args!("compiled {name} in {time:.1?}"));
        let longest = &self.longest_compilation_micros;
        longest.fetch_max(time.as_micros() as u64, Ordering::Relaxed);
        let load = |code: &Vec<u8>| Code::load(code).map_err(|error| error.to_string());
        self.finish(
            &job.compiled,
            code.as_ref().map_err(Clone::clone).and_then(load),
        );
        if let Ok(code) = code {
            self.cache().store(CACHE_KIND, digest, &code);
        }
    }

    pub(super) fn enqueue(self: &Arc<Self>, job: Job) {
        if !threads::RUN_AT_ONCE {
            return self.run_job(job);
        }
        let mut state = lock(&self.queue.0);
        state.serves_lanes = job.compiled.conditions.in_lane;
        state.jobs.push(job);
        if state.threads < *THREADS {
            // A thread holds the machine's tables only while it works on a job.
            let native = Arc::downgrade(self);
            let work = move || while native.upgrade().is_some_and(|it| it.run_next()) {};
            state.threads += usize::from(threads::spawn(LARGE_STACK_BYTES, work).is_ok());
        }
    }

    fn run_next(&self) -> bool {
        let mut state = lock(&self.queue.0);
        let jobs = state.jobs.iter().enumerate().rev();
        let is_wanted = |job: &Job| job.compiled.conditions.in_lane == state.serves_lanes;
        let Some((index, _)) = jobs.max_by_key(|(_, job)| (is_wanted(job), job.requests)) else {
            state.threads -= 1;
            return false;
        };
        let job = state.jobs.remove(index);
        drop(state);
        self.run_job(job);
        true
    }

    /// Notes that the interpreter is still running what a job is for.
    pub(super) fn hurry(&self, compiled: &Arc<Compiled>) {
        let mut state = lock(&self.queue.0);
        state.serves_lanes = compiled.conditions.in_lane;
        let is_it = |job: &Job| Arc::ptr_eq(&job.compiled, compiled);
        let Some(index) = state.jobs.iter().position(is_it) else {
            return;
        };
        state.jobs[index].requests += 1;
        if state.jobs[index].requests >= PATIENCE {
            let job = state.jobs.remove(index);
            drop(state);
            self.run_job(job);
        }
    }
}
