//! The threads of CPU lanes. Waking a thread takes longer than a short launch, so they stay awake
//! for a moment after each one, wake each other in a tree, and are never waited for if they are late.

use super::worker::lock;
use crate::platform::clock::Instant;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

/// How long a thread looks for more to do before it sleeps.
const WAKEFUL_TIME: Duration = Duration::from_micros(200);
const LOOKS_A_READING: u32 = 32;
/// How many others each thread wakes.
const FAN_OUT: usize = 2;

/// It is given the number of the thread that runs it.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

#[derive(Default)]
struct Board {
    /// Twice the number of jobs so far, less one while the latest is open.
    state: AtomicU64,
    /// It points at the open job.
    job: AtomicPtr<()>,
    /// How many members may be using that pointer.
    present: AtomicUsize,
    /// A member's panic. The leader also sleeps on this lock.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    has_emptied: Condvar,
    members: OnceLock<Vec<Thread>>,
    is_dismissed: AtomicBool,
}

/// The thread that owns it is the leader, and has the number 0.
pub struct Crew(Arc<Board>);

/// Returns false if the condition has not held within the wakeful time.
fn spin_until(condition: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    loop {
        for _ in 0..LOOKS_A_READING {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        if started.elapsed() > WAKEFUL_TIME {
            return false;
        }
    }
}

impl Board {
    fn wake_followers(&self, number: usize) {
        let members = self.members.get().into_iter().flatten();
        (members.skip(number * FAN_OUT).take(FAN_OUT)).for_each(Thread::unpark);
    }

    fn serve(&self, number: usize) {
        let mut seen = 0;
        loop {
            let has_news =
                || self.state.load(SeqCst).div_ceil(2) != seen || self.is_dismissed.load(SeqCst);
            if !spin_until(has_news) {
                while !has_news() {
                    thread::park();
                }
            }
            self.wake_followers(number);
            if self.is_dismissed.load(SeqCst) {
                return;
            }
            seen = self.state.load(SeqCst).div_ceil(2);
            self.join_if_open(2 * seen - 1, number);
        }
    }

    fn join_if_open(&self, state: u64, number: usize) {
        self.present.fetch_add(1, SeqCst);
        if self.state.load(SeqCst) == state {
            // SAFETY: the job was open after this thread had counted itself in, and the leader keeps
            // it alive until it has closed it and then seen nobody present.
            let job = unsafe { *self.job.load(SeqCst).cast::<Job>() };
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(number))) {
                *lock(&self.panic) = Some(panic);
            }
        }
        if self.present.fetch_sub(1, SeqCst) == 1 {
            drop(lock(&self.panic));
            self.has_emptied.notify_one();
        }
    }
}

impl Crew {
    /// It has fewer members if the system has no more threads to give.
    pub fn new(members: usize) -> Self {
        let board = Arc::new(Board::default());
        let start = |number| {
            let board = Arc::clone(&board);
            let member = thread::Builder::new().spawn(move || board.serve(number));
            Some(member.ok()?.thread().clone())
        };
        let members = (1..=members).map_while(start).collect();
        board.members.get_or_init(|| members);
        Self(board)
    }

    /// Runs the job on this thread, and on each member that comes before this thread is done.
    pub fn run(&mut self, job: Job) {
        let board = &*self.0;
        let pointer = std::ptr::from_ref(&job).cast_mut().cast();
        board.job.store(pointer, SeqCst);
        board.state.fetch_add(1, SeqCst);
        board.wake_followers(0);
        let own = catch_unwind(AssertUnwindSafe(|| job(0)));
        board.state.fetch_add(1, SeqCst);
        let is_empty = || board.present.load(SeqCst) == 0;
        if !spin_until(is_empty) {
            drop((board.has_emptied).wait_while(lock(&board.panic), |_| !is_empty()));
        }
        let theirs = lock(&board.panic).take();
        if let Some(panic) = own.err().or(theirs) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.0.is_dismissed.store(true, SeqCst);
        self.0.wake_followers(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn every_member_comes_to_a_job_that_lasts_even_from_sleep() {
        let mut crew = Crew::new(6);
        for pause in [0, 0, 5, 0, 5] {
            thread::sleep(Duration::from_millis(pause));
            let (all, numbers) = (Barrier::new(7), AtomicUsize::new(0));
            crew.run(&|number| {
                all.wait();
                numbers.fetch_add(1 << number, SeqCst);
            });
            assert_eq!(numbers.into_inner(), 0x7F);
        }
    }

    #[test]
    fn no_member_is_in_a_job_once_it_is_over() {
        let (mut crew, inside) = (Crew::new(3), AtomicUsize::new(0));
        for _ in 0..20_000 {
            crew.run(&|_| {
                inside.fetch_add(1, SeqCst);
                std::hint::spin_loop();
                inside.fetch_sub(1, SeqCst);
            });
            assert_eq!(inside.load(SeqCst), 0);
        }
    }

    #[test]
    fn a_member_s_panic_reaches_the_leader() {
        let (mut crew, both) = (Crew::new(1), Barrier::new(2));
        let job = |number| {
            both.wait();
            assert_eq!(number, 0);
        };
        assert!(catch_unwind(AssertUnwindSafe(|| crew.run(&job))).is_err());
        crew.run(&|_| _ = both.wait());
    }
}
