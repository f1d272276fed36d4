//! The spine or a lane, as the CPU runs it.

use super::context::SharedContext;
use super::extents::Extents;
use super::region::Region;
use super::stopwatch::Stopwatch;
use crate::error::{Error, Result};
use crate::native::Compiled;
use lateral_native::Context;
use lateral_vm_shader::kernel::{BINDING_COUNT, Binding};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, OnceLock};
use wgsl_cpu::Kernel;

/// How deep the spine's stack may get.
pub const STACK_SLOTS: u32 = 1 << 21;
/// What it may use beyond that to throw the error.
pub const STACK_RESERVE: u32 = 1 << 16;
/// The kernel may read any register of a frame that reaches the limit.
pub const STACK_MAPPING: u32 = STACK_SLOTS + STACK_RESERVE + (1 << 16);

/// The most values that an exit of compiled code can leave: a few frames of the largest size.
pub const MAX_SPILLS: u32 = 1 << 22;

/// The entry points of one variant of the kernel.
struct EntryPoints {
    run: Kernel,
    /// The host collects the main heap, so only lanes have it.
    collect: Option<Kernel>,
    claim: Option<Kernel>,
}

macro_rules! built {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".bin")).as_slice()
    };
}

fn entry_points(in_lane: bool) -> Result<&'static EntryPoints> {
    static LOADED: [OnceLock<Result<EntryPoints>>; 2] = [OnceLock::new(), OnceLock::new()];
    let load = |code| {
        // SAFETY: the build script compiled the code for every CPU of this target.
        unsafe { Kernel::load(code) }.map_err(|error| Error::System(error.to_string()))
    };
    let loaded = LOADED[usize::from(in_lane)].get_or_init(|| {
        let run = [built!("spine-run"), built!("lane-run")][usize::from(in_lane)];
        let for_lanes = |code| in_lane.then(|| load(code)).transpose();
        Ok(EntryPoints {
            run: load(run)?,
            collect: for_lanes(built!("lane-collect"))?,
            claim: for_lanes(built!("lane-claim_access"))?,
        })
    });
    loaded.as_ref().map_err(Clone::clone)
}

/// The memory that all threads of a machine share.
#[derive(Clone, Copy)]
pub struct SharedMemory {
    pub extents: Extents,
    pub program: *mut u8,
    pub heap: *mut u8,
    pub pages: *mut u8,
    pub marks: *mut u8,
    pub changes: *mut u8,
    pub feedback: *mut u8,
}

// SAFETY: only kernels follow the pointers, and their marks keep threads off each other's data.
unsafe impl Send for SharedMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for SharedMemory {}

/// Aligned so that no two threads share a cache line.
#[repr(align(128))]
pub struct Thread {
    pub context: SharedContext,
    pub stack: Region<u64>,
    pub control: Region<u32>,
    /// For each pc, the last study that watched it.
    pub stamps: Region<u32>,
    /// The native code that it has left, by digest.
    pub known_code: FxHashMap<u64, Arc<Compiled>>,
    /// The pcs at which it has entered native code in a built-in, each with the script's call.
    pub entered_loops: FxHashSet<(u32, u32)>,
    /// For each heap word, the entry for a lane's private copy of it.
    pub copies: Region<u64>,
    sightings: Region<u64>,
    pub spills: Region<u64>,
    /// The specialiser's code for the running launch.
    pub module: Option<Arc<Kernel>>,
    pub parameters: Parameters,
    pub stopwatch: Stopwatch,
    encoded_parameters: Vec<u32>,
    shared: SharedMemory,
    entry_points: &'static EntryPoints,
}

/// How native code wants to use a word.
#[derive(Clone, Copy)]
pub struct Access {
    pub first_byte: u8,
    pub bytes: u8,
    /// A `WRITES_*`, or 0 for a read.
    pub kind: u8,
}

/// One frame of a stack.
#[derive(Clone, Copy)]
pub struct Frame {
    pub base: u32,
    pub pc: u32,
}

impl Thread {
    /// # Safety
    /// The memory must outlive the thread, and hold a program and a heap that the host laid out.
    pub unsafe fn new(shared: SharedMemory, in_lane: bool) -> Result<Self> {
        let (stack, spills) = (
            Region::new(STACK_MAPPING)?,
            Region::scratch("spills", MAX_SPILLS)?,
        );
        let copies = Region::scratch(
            "copies",
            if in_lane {
                shared.extents.shadow_words()
            } else {
                0
            },
        )?;
        let context = Context {
            copies: copies.pointer().into(),
            heap: shared.heap.into(),
            pages: shared.pages.into(),
            marks: shared.marks.into(),
            program: shared.program.into(),
            stack: stack.pointer().into(),
            spills: spills.pointer().into(),
            ..Context::default()
        };
        Ok(Self {
            context: SharedContext::new(context),
            stack,
            control: Region::new(crate::launch::MAX_CONTROL_ENTRIES)?,
            stamps: Region::new(shared.extents.program_words())?,
            known_code: FxHashMap::default(),
            sightings: Region::new(SIGHTING_SLOTS + SIGHTING_FRAMES)?,
            spills,
            copies,
            entered_loops: FxHashSet::default(),
            module: None,
            parameters: Parameters::default(),
            stopwatch: Stopwatch::default(),
            encoded_parameters: Vec::new(),
            shared,
            entry_points: entry_points(in_lane)?,
        })
    }

    pub fn row(&self, row: u32) -> u32 {
        self.context.rows[row as usize]
    }

    pub fn set_row(&mut self, row: u32, value: u32) {
        self.context.rows[row as usize] = value;
    }

    pub fn set_parameters(&mut self, parameters: &Parameters) {
        self.parameters = *parameters;
        self.context.inner_marks = u64::from(parameters.inner_marks) * 4;
        // The kernel also announces writes, divides a window among inner iterations, and checks tails.
        let is_plain = parameters.writes & WRITES_ANYTHING != 0
            && parameters.phase != PHASE_INNER
            && parameters.runs_tails == 0;
        self.context.windows = match is_plain {
            true => (self.shared.heap).wrapping_add(parameters.windows as usize * 8),
            false => std::ptr::null_mut(),
        }
        .into();
        self.encoded_parameters = bytemuck::pod_collect_to_vec(&parameters.to_bytes());
    }

    /// Sets when the interpreter stops of its own accord.
    pub fn pace(&mut self, fuel: u32, stamp: u32, is_watched: bool) {
        let wanted = Parameters {
            fuel,
            stamp,
            is_watched: is_watched.into(),
            ..self.parameters
        };
        if wanted != self.parameters {
            self.set_parameters(&wanted);
        }
    }

    /// Has the interpreter take its notes somewhere else, and gives the old place.
    ///
    /// # Safety
    /// It must be as large as the machine's feedback, and last until it is replaced.
    pub unsafe fn replace_feedback(&mut self, feedback: *mut u8) -> *mut u8 {
        std::mem::replace(&mut self.shared.feedback, feedback)
    }

    /// Makes everything new to a watched interpreter.
    pub fn forget_sightings(&mut self) {
        self.sightings[0..SIGHTING_SLOTS + SIGHTING_FRAMES].fill(0);
        self.set_row(ROW_LAST_PC, 0);
    }

    /// A register of the running frame.
    pub fn register(&self, number: u32) -> Value {
        Value(self.stack[self.row(ROW_BASE) + number])
    }

    pub fn set_register(&mut self, number: u32, value: Value) {
        let slot = self.row(ROW_BASE) + number;
        self.stack[slot] = value.0;
    }

    /// The frames from the running one down to the bottom one.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        self.frames_from(Frame {
            base: self.row(ROW_BASE),
            pc: self.row(ROW_PC),
        })
    }

    pub fn frames_from(&self, top: Frame) -> impl Iterator<Item = Frame> {
        std::iter::successors(Some(top), |frame| {
            let link = self.stack[frame.base + FRAME_LINK];
            let distance = (link >> LINK_WINDOW_SHIFT) as u16;
            let caller = Frame {
                base: frame.base.checked_sub(distance.into())?,
                pc: link as u32 & LINK_PC_MASK,
            };
            // What native code makes for a single instruction is no real frame.
            (frame.base > LANE_FRAME && distance != 0).then_some(caller)
        })
    }

    /// The pc of the innermost frame that is not a built-in's, or 0.
    pub fn script_pc(&self) -> u32 {
        self.script_pcs().next().unwrap_or(0)
    }

    /// The pcs of all such frames, from the innermost.
    pub fn script_pcs(&self) -> impl Iterator<Item = u32> {
        let first = self.program_word(FIRST_SCRIPT_PC) as u32;
        let pcs = self.frames().map(|frame| frame.pc);
        pcs.filter(move |&pc| pc >= first)
    }

    /// The contents of `PLAN_CALLERS`. A lane that needs more frames leaves its iteration.
    pub fn callers(&self) -> Vec<Value> {
        let frames = self.frames().skip(1).take(64);
        let slots = frames.flat_map(|frame| frame.base..frame.base + FRAME_NEW_TARGET);
        slots.map(|slot| Value(self.stack[slot])).collect()
    }

    /// Runs bytecode or compiled code until the thread stops, and returns its status.
    pub fn run(&mut self) -> u32 {
        if self.row(ROW_SEGMENT) < FIRST_SEGMENT {
            self.invoke(&self.entry_points.run);
        } else {
            // Lanes share it, and would fight over the count of a clone.
            let module = self.module.take();
            self.stopwatch.switch(true);
            self.invoke(
                module
                    .as_ref()
                    .expect("only a launch with code enters a segment"),
            );
            self.stopwatch.switch(false);
            self.module = module;
        }
        self.row(ROW_STATUS)
    }

    pub fn program_word(&self, address: u32) -> u64 {
        assert!(address < self.shared.extents.program_words());
        // SAFETY: program memory has a word for every pc, and `new`'s caller vouched for it.
        unsafe { *self.shared.program.cast::<u64>().add(address as usize) }
    }

    /// Runs one instruction while `ROW_IS_STEPPING` is set, and returns the status.
    pub fn step_once(&mut self) -> u32 {
        if self.program_word(self.row(ROW_PC)) as u32 & 127 == Op::HostCall.number() {
            self.set_row(ROW_STATUS, STATUS_HOST_CALL);
        } else {
            self.invoke(&self.entry_points.run);
        }
        self.row(ROW_STATUS)
    }

    /// Returns whether the collection is finished. If not, it needs room or has failed.
    pub fn collect(&mut self) -> bool {
        let collect = self.entry_points.collect.as_ref();
        self.invoke(collect.expect("only lanes collect themselves"));
        self.row(ROW_ROOTS) == ROOTS_NONE
    }

    /// Makes a lane's checks of an access, and returns the status. If the lane is still running,
    /// `ROW_DETAIL` has the address of the word or of its private copy.
    pub fn claim(&mut self, address: u32, access: Access) -> u32 {
        let operands = [access.first_byte, access.bytes, access.kind, 0];
        self.set_row(ROW_ACCESS, u32::from_le_bytes(operands));
        let claim = self.entry_points.claim.as_ref();
        self.invoke_for(claim.expect("only lanes make claims"), address);
        self.row(ROW_STATUS)
    }

    fn invoke(&mut self, kernel: &Kernel) {
        self.invoke_for(kernel, 0);
    }

    #[inline]
    fn invoke_for(&mut self, kernel: &Kernel, invocation: u32) {
        let mut bindings = [self.shared.heap; BINDING_COUNT + 7];
        // Only the CPU has these.
        bindings[BINDING_COUNT..].copy_from_slice(&[
            self.stamps.pointer(),
            self.sightings.pointer(),
            self.spills.pointer(),
            self.shared.feedback,
            self.shared.feedback,
            self.copies.pointer(),
            self.shared.changes,
        ]);
        bindings[Binding::Program as usize] = self.shared.program;
        bindings[Binding::Pages as usize] = self.shared.pages;
        bindings[Binding::Marks as usize] = self.shared.marks;
        bindings[Binding::Stack as usize] = self.stack.pointer();
        bindings[Binding::Control as usize] = self.control.pointer();
        bindings[Binding::Rows as usize] = self.context.rows.as_mut_ptr().cast();
        bindings[Binding::Parameters as usize] = self.encoded_parameters.as_mut_ptr().cast();
        // SAFETY: `new`'s caller vouched for the shared memory. The kernel follows only addresses
        // that it or the host made, and checks the stack's limit before it pushes a frame.
        unsafe { kernel.invoke(&bindings, invocation) }
    }
}
