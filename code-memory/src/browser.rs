//! A WebAssembly module, whose function gets a slot in the engine's own table.
//!
//! The engine must be linked with `--export-table --growable-table`, and run in a worker, since a
//! page's thread may not compile large modules synchronously.

use js_sys::WebAssembly::{Instance, Module, Table};
use js_sys::{Object, Reflect, Uint8Array};
use std::cell::RefCell;
use std::io;
use wasm_bindgen::{JsCast, JsValue};

thread_local! {
    static IMPORTS: Result<Object, JsValue> = imports();
    static FREE_SLOTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// A function that can be called.
#[derive(Debug)]
pub struct Code {
    slot: u32,
    size: usize,
}

fn table() -> Table {
    wasm_bindgen::function_table().unchecked_into()
}

fn imports() -> Result<Object, JsValue> {
    let stack = vec![0u64; clif_wasm::STACK_BYTES as usize / 8].leak();
    let stack = stack.as_mut_ptr().expose_provenance() as i32;
    let (imports, env) = (Object::new(), Object::new());
    Reflect::set(&env, &"memory".into(), &wasm_bindgen::memory())?;
    Reflect::set(&env, &"table".into(), &table())?;
    Reflect::set(&env, &"stack".into(), &stack.into())?;
    Reflect::set(&imports, &"env".into(), &env)?;
    Ok(imports)
}

/// Gives the slot.
fn install(bytes: &[u8]) -> Result<u32, JsValue> {
    let module = Module::new(&Uint8Array::from(bytes))?;
    let instance = Instance::new(&module, &IMPORTS.with(Clone::clone)?)?;
    let run = Reflect::get(&instance.exports(), &"run".into())?;
    let slot = match FREE_SLOTS.with_borrow_mut(Vec::pop) {
        Some(slot) => slot,
        None => table().grow(1)?,
    };
    table().set(slot, run.unchecked_ref())?;
    Ok(slot)
}

impl Code {
    pub fn load(bytes: &[u8]) -> io::Result<Self> {
        Ok(Self {
            slot: install(bytes).map_err(|error| io::Error::other(format!("{error:?}")))?,
            size: bytes.len(),
        })
    }

    /// What a pointer to the function holds.
    pub fn address(&self) -> *const u8 {
        std::ptr::without_provenance(self.slot as usize)
    }

    /// How many bytes it was loaded from.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        // An empty slot lets the browser collect the module.
        if table()
            .set(self.slot, JsValue::NULL.unchecked_ref())
            .is_ok()
        {
            FREE_SLOTS.with_borrow_mut(|slots| slots.push(self.slot));
        }
    }
}
