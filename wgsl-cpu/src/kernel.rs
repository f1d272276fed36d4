use std::io;

use code_memory::Code;

use crate::{Error, image};

/// Code takes and reads pointers as 64 bits on every target.
type Entry = unsafe extern "C" fn(bindings: u64, invocation: u32, tables: u64);

#[cfg(target_pointer_width = "32")]
const MAX_BINDINGS: usize = 24;

fn wide<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

/// A compiled entry point in executable memory.
#[derive(Debug)]
pub struct Kernel {
    code: Code,
    tables: Box<[u64]>,
}

impl Kernel {
    /// Maps `code` into executable memory.
    ///
    /// # Safety
    /// `code` must come from [`compile`](crate::compile), for a target that this CPU satisfies.
    pub unsafe fn load(code: &[u8]) -> Result<Kernel, Error> {
        let (code, tables) = image::unpack(code)
            .ok_or_else(|| Error::Load(io::Error::other("the bytes are not a compiled kernel")))?;
        let words = tables.as_chunks().0.iter();
        Ok(Kernel {
            code: Code::load(code).map_err(Error::Load)?,
            tables: words.map(|&word| u64::from_ne_bytes(word)).collect(),
        })
    }

    /// Runs the one invocation whose `global_invocation_id.x` is `invocation`.
    ///
    /// `bindings[n]` is the start of the buffer at `@group(0) @binding(n)`. Storage buffers may
    /// overlap, and several threads may invoke kernels on the same buffers at once. A 32-bit target
    /// takes at most 24 bindings.
    ///
    /// # Safety
    /// Every binding that the entry point mentions must be present and aligned for its type, and
    /// every index that the invocation uses must be in bounds. A uniform buffer must not change
    /// during the call.
    pub unsafe fn invoke(&self, bindings: &[*mut u8], invocation: u32) {
        #[cfg(target_pointer_width = "32")]
        let bindings = {
            let mut widened = [0; MAX_BINDINGS];
            for (place, &binding) in widened[..bindings.len()].iter_mut().zip(bindings) {
                *place = wide(binding);
            }
            widened
        };
        // SAFETY: `load`'s caller promised that the image starts with a function of this type, and
        // this function's caller promised that its memory accesses are valid.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.code.address());
            entry(
                wide(bindings.as_ptr()),
                invocation,
                wide(self.tables.as_ptr()),
            );
        }
    }
}
