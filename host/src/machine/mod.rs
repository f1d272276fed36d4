//! The host's side of the machine: its memory, and the services that the kernel stops for.

mod atoms;
mod boot;
pub mod cells;
mod collect;
mod context;
mod copies;
pub mod directory;
pub mod faults;
pub mod handles;
pub mod heap;
mod host_calls;
pub mod journal;
pub mod lane_calls;
pub mod link;
mod objects;
mod output;
mod passed;
mod patterns;
pub mod program;
pub mod random;
pub mod region;
pub mod residency;
mod shapes;
mod spine;
mod stopwatch;
pub mod thread;

pub use output::Output;
pub use spine::Pause;

use crate::error::Result;
use crate::gpu::Device;
use crate::native::Native;
use crate::stop::Stop;
use directory::Directory;
use heap::Heap;
use link::Linked;
use program::Program;
use region::Region;
use std::sync::Arc;
use std::time::Instant;
use thread::{SharedMemory, Thread};

/// The most marks in one set. A flattened launch has two.
pub const MAX_MARKS: u32 = 1 << 30;

pub struct Machine {
    pub heap: Heap,
    pub program: Program,
    pub native: Arc<Native>,
    /// The marks of CPU launches.
    pub marks: Region<u32>,
    /// For each heap word, the bits that a launch's private copies have changed so far.
    pub changes: Region<u64>,
    /// Where CPU launches keep the old contents of pages.
    pub spare: Region<u64>,
    pub units: Vec<Arc<Linked>>,
    /// Those that the host was given, and that no script loaded.
    pub main_units: Vec<Arc<Linked>>,
    pub gpu: Option<Device>,
    pub gpu_fault: Option<faults::GpuFault>,
    /// Whether all that a launch writes comes back to the CPU at once.
    pub copies_results: bool,
    pub watch: Option<faults::Watch>,
    pub journal: Option<journal::Journal>,
    /// Whether the journal stays however large it grows.
    pub keeps_journal: bool,
    pub stop: Stop,
    /// Whether the spine runs on the GPU.
    pub is_resident: bool,
    pub may_open_gpu: bool,
    /// What all random numbers follow from.
    pub seed: u64,
    pub streams: lateral_compiler::Streams,
    /// Of the main script's text.
    pub script_digest: Option<u64>,
    /// Set when loops are being split.
    pub watching: Option<link::Watching>,
    /// The epoch with which the arenas of the next phase start.
    pub lane_epoch: u32,
    pub output: Output,
    pub handles: handles::Handles,
    /// Whether scripts can use files and stdin, and load modules from disk.
    pub reaches_files: bool,
    pub shows_progress: bool,
    /// `process.argv`
    pub arguments: Vec<String>,
    pub directory: Arc<Directory>,
    atoms: atoms::Atoms,
    patterns: patterns::Patterns,
    run_time_shape_words: u32,
    pub started: Instant,
    exit_status: Option<i32>,
}

impl Machine {
    pub fn new(output: Output, stop: Stop) -> Result<Self> {
        let (heap, program, directory) = (Heap::new()?, Program::new()?, Arc::default());
        // SAFETY: the tier reads only single words, as atomics, and only while a thread is stopped in it.
        let memory = unsafe { (heap.words.alias(), program.words.alias()) };
        Ok(Self {
            native: Arc::new(Native::new(memory.0, memory.1, Arc::clone(&directory))?),
            heap,
            program,
            marks: Region::new(2 * MAX_MARKS as usize)?.with_huge_pages(),
            changes: Region::new(lateral_vm_shader::layout::ARENA_BASE as usize)?,
            spare: Region::new(lateral_vm_shader::layout::ARENA_BASE as usize)?.with_huge_pages(),
            units: Vec::new(),
            main_units: Vec::new(),
            gpu: None,
            gpu_fault: None,
            copies_results: false,
            watch: None,
            journal: None,
            keeps_journal: false,
            stop,
            is_resident: false,
            may_open_gpu: false,
            seed: 0,
            streams: Default::default(),
            script_digest: None,
            watching: None,
            lane_epoch: 0,
            output,
            handles: handles::Handles::default(),
            reaches_files: false,
            shows_progress: false,
            arguments: Vec::new(),
            directory,
            atoms: atoms::Atoms::default(),
            patterns: patterns::Patterns::default(),
            run_time_shape_words: 0,
            started: Instant::now(),
            exit_status: None,
        })
    }

    pub fn main_path(&self) -> Option<&str> {
        Some(&self.main_units.last()?.source.as_ref()?.path)
    }

    /// What native code may take for granted just now.
    pub fn conditions(&self, in_lane: bool) -> lateral_native::Conditions {
        lateral_native::Conditions {
            in_lane,
            protectors: self.heap.words[lateral_vm_shader::layout::PROTECTORS] as u32,
            has_mirror: self.gpu.is_some() || self.gpu_fault.is_some(),
            watches_loops: !in_lane && self.watching.is_some(),
            may_be_stopped: in_lane || self.stop.is_armed,
        }
    }

    /// # Safety
    /// The thread keeps pointers into this machine's memory. It may run only while the machine
    /// lives, and while the host borrows no word that the thread could write.
    pub unsafe fn new_thread(&self, in_lane: bool) -> Result<Thread> {
        let shared = SharedMemory {
            program: self.program.words.pointer(),
            heap: self.heap.words.pointer(),
            pages: self.heap.pages.pointer(),
            marks: self.marks.pointer(),
            changes: self.changes.pointer(),
            feedback: self.native.feedback_pointer(),
        };
        // SAFETY: the mappings never move, and the caller vouches that they outlive the thread.
        unsafe { Thread::new(shared, in_lane) }
    }
}
