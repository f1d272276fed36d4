//! Machine code, from Cranelift's back ends.

use std::fmt::Display;

use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, control::ControlPlane, ir::Function};

use crate::Target;
use crate::error::{Error, Result};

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
    // Local arrays can make a frame larger than the stack's guard page.
    ("enable_probestack", "true"),
    ("probestack_strategy", "inline"),
];

pub(crate) fn describe(target: Target) -> String {
    let flags = target.isa().map(|isa| isa.isa_flags()).unwrap_or_default();
    flags.iter().map(ToString::to_string).collect()
}

pub(crate) fn compile(target: Target, mut function: Function) -> Result<Vec<u8>> {
    let isa = target.isa()?;
    function.signature.call_conv = isa.default_call_conv();
    let mut context = Context::for_function(function);
    let compiled = context
        .compile(&*isa, &mut ControlPlane::default())
        .map_err(|e| Error::Codegen(format!("{:?}", e.inner)))?;
    if let Some(relocation) = compiled.buffer.relocs().first() {
        return Err(Error::Unsupported(format!(
            "an operation that this CPU needs a library for ({})",
            relocation.target.display(None)
        )));
    }
    Ok(compiled.code_buffer().to_vec())
}

impl Target<'_> {
    fn isa(self) -> Result<OwnedTargetIsa> {
        let builder = match self {
            Self::Native => cranelift_native::builder().map_err(|e| self.error(e))?,
            Self::Portable(name) => {
                let mut builder = isa::lookup(name.parse().map_err(|e| self.error(e))?)
                    .map_err(|e| self.error(e))?;
                if name.starts_with("x86_64") {
                    for feature in X86_BASELINE {
                        builder.enable(feature).map_err(|e| self.error(e))?;
                    }
                }
                // Every Mac has the newer atomic instructions, which need no loop.
                if name == "aarch64-apple-darwin" {
                    builder.enable("has_lse").map_err(|e| self.error(e))?;
                }
                builder
            }
        };
        let mut flags = settings::builder();
        for (name, value) in SETTINGS {
            flags.set(name, value).map_err(|e| self.error(e))?;
        }
        builder
            .finish(settings::Flags::new(flags))
            .map_err(|e| self.error(e))
    }

    fn error(self, reason: impl Display) -> Error {
        match self {
            Self::Native => Error::Target(format!("this CPU: {reason}")),
            Self::Portable(name) => Error::Target(format!("`{name}`: {reason}")),
        }
    }
}
