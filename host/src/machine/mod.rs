//! The host's side of the machine: its memory, and the services that the kernel stops for.

mod atoms;
mod boot;
pub mod cells;
mod collect;
mod context;
mod copies;
pub mod directory;
pub mod extents;
pub mod faults;
pub mod handles;
pub mod heap;
mod host_calls;
pub mod journal;
pub mod lane_calls;
mod launch_memory;
pub mod link;
pub mod loop_times;
mod objects;
mod output;
mod passed;
mod patterns;
mod process;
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
use extents::Extents;
use faults::Recovery;
use heap::Heap;
use launch_memory::LaunchMemory;
use link::Linked;
use process::Process;
use program::Program;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;
use thread::{SharedMemory, Thread};

pub struct Machine {
    pub heap: Heap,
    pub program: Program,
    pub native: Arc<Native>,
    pub launch_memory: LaunchMemory,
    pub units: Vec<Arc<Linked>>,
    /// Those that the host was given, and that no script loaded.
    pub main_units: Vec<Arc<Linked>>,
    pub gpu: Option<Device>,
    pub recovery: Recovery,
    pub stop: Stop,
    /// Set when the report is to rank loops by their time.
    pub loop_times: Option<loop_times::LoopTimes>,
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
    pub output: Output,
    pub handles: handles::Handles,
    pub shows_progress: bool,
    pub process: Process,
    pub directory: Arc<Directory>,
    atoms: atoms::Atoms,
    patterns: patterns::Patterns,
    run_time_shape_words: u32,
    layout: DefaultHasher,
}

impl Machine {
    pub fn new(output: Output, stop: Stop, extents: Extents) -> Result<Self> {
        let (heap, directory) = (Heap::new(extents)?, Arc::default());
        let program = Program::new(extents.program_words())?;
        // SAFETY: the tier reads only single words, as atomics, and only while a thread is stopped in it.
        let memory = unsafe { (heap.words.alias(), program.words.alias()) };
        Ok(Self {
            native: Arc::new(Native::new(extents, memory, Arc::clone(&directory))?),
            heap,
            program,
            launch_memory: LaunchMemory::new(extents)?,
            units: Vec::new(),
            main_units: Vec::new(),
            gpu: None,
            recovery: Recovery::default(),
            stop,
            loop_times: None,
            is_resident: false,
            may_open_gpu: false,
            seed: 0,
            streams: Default::default(),
            script_digest: None,
            watching: None,
            output,
            handles: handles::Handles::default(),
            shows_progress: false,
            process: Process::default(),
            directory,
            atoms: atoms::Atoms::default(),
            patterns: patterns::Patterns::default(),
            run_time_shape_words: 0,
            layout: DefaultHasher::new(),
        })
    }

    /// A digest of where each function and each shape is. While two runs agree on it, their
    /// addresses of those mean the same. It is kept only where loops are split.
    pub fn layout(&self) -> u64 {
        self.layout.finish()
    }

    pub fn main_path(&self) -> Option<&str> {
        Some(&self.main_units.last()?.source.as_ref()?.path)
    }

    /// Whether the spine must come to the host now and then, even if it needs nothing.
    pub fn spine_checks_in(&self) -> bool {
        self.stop.is_armed || self.loop_times.is_some()
    }

    /// What native code may take for granted just now.
    pub fn conditions(&self, in_lane: bool) -> lateral_native::Conditions {
        lateral_native::Conditions {
            in_lane,
            on_gpu: false,
            has_copies: false,
            stops: Default::default(),
            writes: lateral_vm_shader::lane::WRITES_ANYTHING,
            protectors: self.heap.words[lateral_vm_shader::layout::PROTECTORS] as u32,
            has_mirror: self.heap.is_mirrored(),
            watches_loops: !in_lane && self.watching.is_some(),
            may_be_stopped: in_lane || self.spine_checks_in(),
        }
    }

    /// The native tier, rid of any code for other conditions than the present ones.
    pub fn native_code(&self, in_lane: bool) -> (Arc<Native>, lateral_native::Conditions) {
        let conditions = self.conditions(in_lane);
        self.native.adopt(conditions);
        (Arc::clone(&self.native), conditions)
    }

    /// # Safety
    /// The thread keeps pointers into this machine's memory. It may run only while the machine
    /// lives, and while the host borrows no word that the thread could write.
    pub unsafe fn new_thread(&self, in_lane: bool) -> Result<Thread> {
        let shared = SharedMemory {
            extents: self.heap.extents,
            program: self.program.words.pointer(),
            heap: self.heap.words.pointer(),
            pages: self.heap.pages.pointer(),
            marks: self.launch_memory.marks.pointer(),
            changes: self.launch_memory.changes.pointer(),
            feedback: self.native.feedback_pointer(),
        };
        // SAFETY: the mappings never move, and the caller vouches that they outlive the thread.
        unsafe { Thread::new(shared, in_lane) }
    }
}
