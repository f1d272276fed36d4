//! Assembles the kernel's WGSL from its files and from the Rust tables.

use crate::banks::Banks;
use crate::dispatch::{self, snake_case};
use crate::layout::BUILTIN_CELLS;
use crate::numbers::{self, NumberForms};
use crate::opcodes::Op;
use crate::runtime::Runtime;
use crate::{lane, shared_constants};
use std::fmt::Write;

/// The entry point that runs bytecode.
pub const RUN: &str = "run";
/// The entry point that collects garbage.
pub const COLLECT: &str = "collect";
/// The entry point that counts or packs the words of large blocks on the GPU.
pub const CHORE: &str = "chore";
/// The entry point that checks an access for a CPU lane's native code.
pub const CLAIM: &str = "claim_access";
/// Threads in a workgroup.
pub const WORKGROUP_SIZE: u32 = 64;

/// The kernel's buffers, in the order of their binding numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Program,
    Heap,
    /// The heap again, as atomic halves of words.
    HeapHalves,
    Arena,
    Stack,
    Pages,
    Marks,
    Control,
    Rows,
    Parameters,
}

pub const BINDING_COUNT: usize = Binding::Parameters as usize + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    Cpu,
    Gpu {
        /// Without them, the host lowers the module to the base form.
        has_wide_integers: bool,
        has_subgroups: bool,
        banks: Option<Banks>,
    },
}

/// One way to build the kernel. All of them share every handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    pub processor: Processor,
    /// Whether it runs the iterations of a launch, and not the spine.
    pub in_lane: bool,
    pub numbers: NumberForms,
}

macro_rules! files {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../kernel/", $name, ".wgsl"))),*) };
}

pub(crate) use files;

const SHARED: &str = files!(
    "state",
    "values",
    "marks",
    "memory",
    "access",
    "arithmetic",
    "branches",
    "variables",
    "properties",
    "elements",
    "typed",
    "allocation",
    "bulk",
    "calls",
    "intrinsics",
    "loops",
    "folds",
    "random",
    "quick",
    "interpreter",
    "collector"
);

impl Variant {
    pub fn source(self) -> String {
        self.bound(self.plain_source())
    }

    pub(crate) fn has_wide_integers(self) -> bool {
        match self.processor {
            Processor::Cpu => true,
            Processor::Gpu {
                has_wide_integers, ..
            } => has_wide_integers,
        }
    }

    /// Adapts a module to the way in which its buffers are bound.
    pub(crate) fn bound(self, wgsl: String) -> String {
        match self.processor {
            Processor::Gpu {
                banks: Some(banks), ..
            } => banks.apply(&wgsl),
            _ => wgsl,
        }
    }

    pub(crate) fn plain_source(self) -> String {
        let mut text = numbers::source(self.numbers);
        let on_gpu = self.processor != Processor::Cpu;
        let _ = writeln!(
            text,
            "const ON_GPU = {on_gpu};\nconst IN_LANE = {};",
            self.in_lane
        );
        let has_whole_words = self.has_wide_integers();
        let _ = writeln!(text, "const HAS_WHOLE_WORDS = {has_whole_words};");
        let _ = writeln!(text, "const WORKGROUP_SIZE = {WORKGROUP_SIZE}u;");
        text += &tables();
        text += if on_gpu {
            files!(
                "device/gpu",
                "device/entries",
                "device/gpu-copies",
                "device/no-feedback"
            )
        } else {
            files!(
                "device/cpu",
                "device/cpu-copies",
                "device/claim",
                "device/feedback",
                "device/sightings"
            )
        };
        text += &dispatch::source(!on_gpu);
        let aligns = self.in_lane
            && matches!(
                self.processor,
                Processor::Gpu {
                    has_subgroups: true,
                    ..
                }
            );
        text += if aligns {
            files!("device/aligned")
        } else {
            files!("device/unaligned")
        };
        text + SHARED + if on_gpu { files!("device/chores") } else { "" }
    }
}

/// The constants and the parameter block.
fn tables() -> String {
    let mut text = String::new();
    for (name, value) in shared_constants() {
        let _ = writeln!(text, "const {name} = {value}u;");
    }
    for &binding in Runtime::ALL {
        let name = snake_case(&binding.binding()).to_uppercase();
        let _ = writeln!(
            text,
            "const CELL_{name} = {}u;",
            BUILTIN_CELLS + binding as u32
        );
    }
    text += "struct Parameters {\n";
    for name in lane::PARAMETER_NAMES {
        let _ = writeln!(text, "    {name}: u32,");
    }
    text + "}\n"
}

/// The name of each opcode's number in WGSL and in the built-ins.
pub(crate) fn opcode_constants() -> impl Iterator<Item = (&'static str, u32)> {
    static NAMES: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let name = |op: &Op| format!("OP_{}", snake_case(op.info().name).to_uppercase());
        dispatch::NUMBERED.iter().map(name).collect()
    });
    NAMES.iter().map(String::as_str).zip(0..)
}
