//! The native tier: has hot functions compiled for the CPU, and runs them. `docs/native.md`
//! describes it.
//!
//! A [`Driver`] runs one thread, in the interpreter or in native code. `functions` decides what is
//! compiled and when, `queue` compiles it on spare cores, and `helpers` serves native code.

mod driver;
mod functions;
mod helpers;
pub mod log;
mod queue;
mod shapes;
mod view;

pub use driver::{Driver, Ended, Host, Served};
pub use functions::Compiled;

use crate::error::Result;
use crate::gpu::DiskCache;
use crate::machine::directory::Directory;
use crate::machine::extents::Extents;
use crate::machine::region::Region;
use crate::options::Tier;
use functions::Functions;
use lateral_compiler::flow::Code;
use lateral_vm_shader::feedback::*;
use lateral_vm_shader::value::word;
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

/// Feedback that has no notes yet.
pub fn new_feedback(extents: Extents) -> Result<Region<u64>> {
    let (mut feedback, first) = (
        Region::new(extents.feedback_words())?,
        extents.program_words(),
    );
    feedback[CASE_ROOM] = word(first + extents.case_words(), first);
    Ok(feedback)
}

/// What all the threads of a machine share of the tier.
pub struct Native {
    pub tier: OnceLock<Tier>,
    /// The typed form of all that has been compiled, if it is wanted.
    pub listing: Mutex<Option<String>>,
    heap: Region<u64>,
    program: Region<u64>,
    directory: Arc<Directory>,
    feedback: Region<u64>,
    /// The spine's, and then the lanes'.
    roles: [Role; 2],
    /// By their records.
    codes: Mutex<FxHashMap<u32, Arc<Code>>>,
    /// How many wrong guesses native code has made.
    misses: AtomicU64,
    compilations: AtomicU64,
    operations: AtomicU64,
    longest_compilation_micros: AtomicU64,
    queue: queue::Queue,
    cache: OnceLock<DiskCache>,
}

struct Role {
    /// For each record or pc, what `Context::entries` says.
    entries: Region<u64>,
    functions: Mutex<Functions>,
}

pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The code that `Context::trampoline` points at.
#[cfg(not(target_arch = "wasm32"))]
fn trampoline() -> Result<*const u8> {
    static LOADED: OnceLock<Result<code_memory::Code>> = OnceLock::new();
    let load = || {
        Ok(code_memory::Code::load(
            &lateral_native::trampoline().map_err(crate::error::Error::Internal)?,
        )?)
    };
    let loaded = LOADED.get_or_init(load).as_ref();
    loaded.map(|code| code.address()).map_err(Clone::clone)
}

impl Native {
    pub fn new(
        extents: Extents,
        (heap, program): (Region<u64>, Region<u64>),
        directory: Arc<Directory>,
    ) -> Result<Self> {
        let role = || -> Result<Role> {
            Ok(Role {
                entries: Region::new(extents.program_words())?,
                functions: Mutex::default(),
            })
        };
        Ok(Self {
            tier: OnceLock::new(),
            listing: Mutex::default(),
            heap,
            program,
            directory,
            compilations: AtomicU64::new(0),
            operations: AtomicU64::new(0),
            longest_compilation_micros: AtomicU64::new(0),
            feedback: new_feedback(extents)?,
            roles: [role()?, role()?],
            codes: Mutex::default(),
            misses: AtomicU64::new(0),
            queue: queue::Queue::default(),
            cache: OnceLock::new(),
        })
    }

    fn choice(&self) -> Tier {
        self.tier.get().copied().unwrap_or(Tier::Interpreter)
    }

    /// The arrivals at a pc, or the calls of a function, after which the interpreter stops there.
    pub fn heat_limit(&self) -> u32 {
        match self.choice() {
            Tier::Interpreter => 0,
            Tier::Compiled => 8,
            Tier::Auto => 500,
        }
    }

    pub fn compilations(&self) -> u64 {
        self.compilations.load(Ordering::Relaxed)
    }

    /// The size of all its compilations together.
    pub fn operations(&self) -> u64 {
        self.operations.load(Ordering::Relaxed)
    }

    /// How long threads would interpret, at the least, if all code had to be compiled again.
    pub fn longest_compilation(&self) -> Duration {
        Duration::from_micros(self.longest_compilation_micros.load(Ordering::Relaxed))
    }

    pub fn feedback_pointer(&self) -> *mut u8 {
        self.feedback.pointer()
    }

    pub fn entries_pointer(&self, in_lane: bool) -> *mut u8 {
        self.role(in_lane).entries.pointer()
    }

    fn role(&self, in_lane: bool) -> &Role {
        &self.roles[usize::from(in_lane)]
    }

    fn feedback_word(&self, address: u32) -> &AtomicU64 {
        self.feedback.atomic(address)
    }

    fn heat(&self, place: u32, in_lane: bool) -> &AtomicU32 {
        let word = self
            .feedback_word(place + FEEDBACK_HEAT)
            .as_ptr()
            .cast::<u32>();
        // SAFETY: it is one half of a word of the mapping, which is only ever a hint.
        unsafe { AtomicU32::from_ptr(word.add(usize::from(in_lane))) }
    }

    /// Lets the interpreter arrive at the place this many times before it stops there again.
    fn wait_at(&self, place: u32, in_lane: bool, arrivals: u32) {
        let heat = self.heat_limit().wrapping_sub(arrivals);
        self.heat(place, in_lane).store(heat, Ordering::Relaxed);
    }

    fn cache(&self) -> &DiskCache {
        let scope = || (env!("LATERAL_BUILD"), lateral_native::describe_target());
        self.cache.get_or_init(|| DiskCache::for_user(scope()))
    }
}
