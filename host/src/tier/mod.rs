//! Has the loops of launches specialised, and compiles the result for either device.
//! `docs/specialiser.md` describes the method.

pub mod functions;
mod kernels;
mod lanes;
mod view;

pub use lanes::{Compiled, LaneTier, Readiness};

use crate::error::{Error, Result};
use crate::machine::Machine;
use crate::machine::heap::Heap;
use crate::machine::thread::Thread;
use crate::native::log;
use crate::options::{Options, Tier};
use lateral_compiler::specialise::{
    Codes, Exit, Module, Profile, Refusal, Remains, Request, specialise,
};
use lateral_vm_shader::lane::*;
use std::fmt::Write;

/// The most instructions that go into one module for the CPU, counting each inlined copy.
const CPU_BUDGET: usize = 12_000;

pub struct Tiering {
    pub choice: Tier,
    pub is_fast: bool,
    /// For tests: whether the GPU gets compiled functions even where the specialiser would do.
    pub prefers_functions: bool,
    pub codes: Codes,
    /// The typed form and the WGSL of all that has been compiled, if they are wanted.
    pub listing: Option<String>,
    kernels: kernels::Compiler,
}

impl Tiering {
    pub fn new(options: &Options) -> Self {
        Self {
            choice: options.tier,
            is_fast: options.fast,
            prefers_functions: crate::gpu::is_set("LATERAL_GPU_FUNCTIONS"),
            codes: Codes::default(),
            listing: options.lists_code.then(String::new),
            kernels: kernels::Compiler::default(),
        }
    }

    /// Gives the module, or the reason why there is none.
    fn specialise(
        &mut self,
        machine: &Machine,
        profile: &Profile,
        request: &Request,
    ) -> std::result::Result<Module, String> {
        let explain = |refusal: Refusal| match profile
            .callers(refusal.site)
            .find_map(|pc| line_of(machine, pc))
        {
            Some(line) => format!("line {line}: {refusal}"),
            None => refusal.to_string(),
        };
        let module = specialise(machine, profile, request, self.listing.is_some()).map_err(explain);
        let module =
            module.inspect_err(|why| log::event(format_args!("not specialised: {why}")))?;
        let (size, bytes) = (module.size, module.wgsl.len());
        log::event(format_args!(
            "specialised {size} instructions, to {bytes} bytes of WGSL"
        ));
        if let Some((listing, typed_form)) = self.listing.as_mut().zip(module.typed_form.as_ref()) {
            let place = line_of(machine, profile.entry_pc())
                .map_or("a built-in".to_owned(), |line| format!("line {line}"));
            let _ = write!(
                listing,
                "\ntyped form of {place}, for lanes:\n{typed_form}\nWGSL of {place}, for lanes:\n{}",
                module.wgsl
            );
        }
        Ok(module)
    }
}

fn line_of(machine: &Machine, pc: u32) -> Option<u32> {
    Some(machine.place(pc)?.position()?.1)
}

/// The exit by which compiled code has left.
fn exit_taken<'a>(exits: &'a [Exit], thread: &Thread) -> Result<&'a Exit> {
    exits
        .get(thread.row(ROW_DETAIL) as usize)
        .ok_or_else(|| Error::Internal("an exit is not listed".to_owned()))
}

/// Gives the interpreter its frames back. The objects that they need go to `address`.
fn resume_interpreter(
    heap: &mut Heap,
    thread: &mut Thread,
    exit: &Exit,
    address: u32,
    root_frame: u32,
) {
    let base = thread.row(ROW_BASE);
    let variable = |cell| heap.words[cell];
    let remains = Remains {
        spills: &thread.spills[0..crate::machine::thread::MAX_SPILLS],
        variable: &variable,
        root_frame,
    };
    let words = exit.rebuild(
        &remains,
        &mut thread.stack[base..crate::machine::thread::STACK_MAPPING],
        address,
    );
    heap.words[address..address + exit.words()].copy_from_slice(&words);
    thread.set_row(ROW_BASE, base + exit.frame);
    thread.set_row(ROW_PC, exit.pc);
}
