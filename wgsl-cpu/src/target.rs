use crate::error::{Error, Result};
#[cfg(not(target_arch = "wasm32"))]
use clif_machine::Machine;
use cranelift_codegen::ir::Function;

/// The CPU that will run the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target<'a> {
    /// This CPU, with all its features. In a browser that is WebAssembly.
    Native,
    /// Any CPU of this target triple. On x86-64 it must have SSE4.2 and `popcnt`. For `wasm32` the
    /// code is a module from `clif-wasm`.
    Portable(&'a str),
}

impl Target<'_> {
    /// The features that its code may use, to key a cache with.
    pub fn describe(self) -> String {
        match self {
            #[cfg(not(target_arch = "wasm32"))]
            _ if !self.is_wasm() => self.machine().map(|it| it.describe()).unwrap_or_default(),
            _ => "wasm32".to_owned(),
        }
    }

    fn is_wasm(self) -> bool {
        match self {
            Self::Native => cfg!(target_arch = "wasm32"),
            Self::Portable(name) => name.starts_with("wasm32"),
        }
    }

    /// Whether another thread may see a plain load happen after a later one.
    pub(crate) fn reorders_loads(self) -> bool {
        let is_x86 = match self {
            Self::Native => cfg!(target_arch = "x86_64"),
            Self::Portable(name) => name.starts_with("x86_64"),
        };
        !is_x86 && !self.is_wasm()
    }

    pub(crate) fn compile(self, function: Function) -> Result<Vec<u8>> {
        if self.is_wasm() {
            let module = clif_wasm::translate(function);
            return Ok(module.map_err(|e| Error::Codegen(e.to_string()))?.bytes);
        }
        #[cfg(not(target_arch = "wasm32"))]
        return self.machine_code(function);
        #[cfg(target_arch = "wasm32")]
        Err(Error::Target("a CPU, from WebAssembly".to_owned()))
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Target<'_> {
    fn machine(self) -> Result<Machine> {
        let machine = match self {
            Self::Native => Machine::native().map_err(|why| format!("this CPU: {why}")),
            Self::Portable(name) => {
                Machine::portable(name).map_err(|why| format!("`{name}`: {why}"))
            }
        };
        machine.map_err(Error::Target)
    }

    fn machine_code(self, mut function: Function) -> Result<Vec<u8>> {
        let machine = self.machine()?;
        function.signature.call_conv = machine.call_conv();
        let mut context = cranelift_codegen::Context::for_function(function);
        machine.compile(&mut context).map_err(Error::Codegen)
    }
}
