//! Turns a Cranelift function into machine code that runs at any address and needs no linking.

use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{self, CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use std::sync::LazyLock;

const X86_BASELINE: [&str; 5] = [
    "has_sse3",
    "has_ssse3",
    "has_sse41",
    "has_sse42",
    "has_popcnt",
];

const SETTINGS: [(&str, &str); 6] = [
    // It would take a third of the time.
    (
        "enable_verifier",
        if cfg!(debug_assertions) {
            "true"
        } else {
            "false"
        },
    ),
    ("opt_level", "speed"),
    ("is_pic", "true"),
    ("unwind_info", "false"),
    // A frame can be larger than the stack's guard page.
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

/// Cranelift's back end for one kind of CPU.
#[derive(Clone)]
pub struct Machine(OwnedTargetIsa);

impl Machine {
    /// This CPU, with all its features.
    pub fn native() -> Result<Self, String> {
        static NATIVE: LazyLock<Result<Machine, String>> =
            LazyLock::new(|| Machine::with_features(cranelift_native::builder()?, &[]));
        NATIVE.clone()
    }

    /// Any CPU of this target triple. On x86-64 it must have SSE4.2 and `popcnt`.
    pub fn portable(triple: &str) -> Result<Self, String> {
        let features: &[&str] = match triple {
            // Every Mac has the newer atomic instructions, which need no loop.
            "aarch64-apple-darwin" => &["has_lse"],
            _ if triple.starts_with("x86_64") => &X86_BASELINE,
            _ => &[],
        };
        let builder = isa::lookup(triple.parse().map_err(|error| format!("{error}"))?);
        Self::with_features(builder.map_err(|error| error.to_string())?, features)
    }

    fn with_features(mut builder: isa::Builder, features: &[&str]) -> Result<Self, String> {
        for feature in features {
            builder.enable(feature).map_err(|error| error.to_string())?;
        }
        let mut flags = settings::builder();
        for (name, value) in SETTINGS {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = builder.finish(settings::Flags::new(flags));
        isa.map(Self).map_err(|error| error.to_string())
    }

    /// The features that its code may use, to key a cache with.
    pub fn describe(&self) -> String {
        self.0.isa_flags().iter().map(ToString::to_string).collect()
    }

    /// The convention of the platform's C functions.
    pub fn call_conv(&self) -> CallConv {
        self.0.default_call_conv()
    }

    /// Compiles the context's function.
    pub fn compile(&self, context: &mut Context) -> Result<Vec<u8>, String> {
        let compiled = context.compile(&*self.0, &mut ControlPlane::default());
        let compiled = compiled.map_err(|error| format!("{:?}", error.inner))?;
        match compiled.buffer.relocs() {
            [] => Ok(compiled.code_buffer().to_vec()),
            [call, ..] => Err(format!(
                "this CPU has no instruction for {}",
                call.target.display(None)
            )),
        }
    }
}
