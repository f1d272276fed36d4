//! Sets up a new machine, and loads scripts into it.

use super::Machine;
use super::spine::Pause;
use super::thread::Thread;
use crate::error::{Error, Result};
use crate::source::Source;
use lateral_compiler::Streams;
use lateral_vm_shader::builtins;
use lateral_vm_shader::bytecode::Unit;
use lateral_vm_shader::lane::FIRST_SCRIPT_PC;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};
use std::path::Path;

fn builtins_unit(streams: Streams) -> Result<Unit> {
    let Some(folder) = std::env::var_os("LATERAL_BUILTINS") else {
        let bytes: &[u8] = match streams {
            Streams::ByLaunch => include_bytes!(concat!(env!("OUT_DIR"), "/builtins.bin")),
            Streams::ByLoop => include_bytes!(concat!(env!("OUT_DIR"), "/seeded-builtins.bin")),
        };
        return postcard::from_bytes(bytes).map_err(|error| Error::Internal(error.to_string()));
    };
    let files = builtins::read(Path::new(&folder))?;
    let files: Vec<(&str, &str)> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    lateral_compiler::compile_builtins(&files, streams)
        .map_err(|error| Error::Syntax(error.to_string()))
}

/// The file of that name in `builtins/node/`, if there is one.
fn node_module_unit(name: &str) -> Result<Option<Unit>> {
    let Some(folder) = std::env::var_os("LATERAL_BUILTINS") else {
        let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/node.bin"));
        let find = || {
            let modules: Vec<(&str, &[u8])> = postcard::from_bytes(bytes)?;
            let found = modules.into_iter().find(|&(known, _)| known == name);
            found
                .map(|(_, unit)| postcard::from_bytes(unit))
                .transpose()
        };
        return find().map_err(|error| Error::Internal(error.to_string()));
    };
    let modules = builtins::read_node_modules(Path::new(&folder))?;
    let found = modules.into_iter().find(|(known, _)| known == name);
    found
        .map(|(_, text)| lateral_compiler::compile_node_module(&text))
        .transpose()
        .map_err(|error| Error::Syntax(format!("node/{name}.js: {error}")))
}

pub(super) fn object_header(class: u32, flags: u32, words: u32, shape: u32) -> u64 {
    word(
        KIND_OBJECT | class << OBJECT_CLASS_SHIFT | flags | words << OBJECT_SIZE_SHIFT,
        shape,
    )
}

impl Machine {
    /// Lays out the fixed addresses and runs the built-ins' top level.
    pub fn boot(&mut self, spine: &mut Thread) -> Result<()> {
        let unit = builtins_unit(self.streams)?;
        // Nearly all that the built-ins make lives on, so it is not worth copying.
        self.heap.begin_tenure();
        let first_cell = self.heap.allocate_roots(unit.cell_count)?;
        debug_assert_eq!(first_cell, BUILTIN_CELLS);
        self.heap.set(PROTECTORS, Value::int(-1));
        self.heap.set(MISSING_ELEMENT, Value::HOLE);
        self.heap.set(HEAP_EPOCH, Value::int(1));
        self.heap.set(FULL_EPOCH, Value::int(1));
        self.create_fixed_atoms()?;
        self.create_fixed_shapes()?;
        let top_level = self.link(unit, None, first_cell)?;
        self.program.words[FIRST_SCRIPT_PC] = self.program.end.into();
        self.create_first_prototypes()?;
        let closure = self.new_closure(top_level)?;
        self.start_call(spine, closure, &[]);
        loop {
            match self.run_spine(spine)? {
                Pause::Returned(_) => {
                    self.heap.end_tenure();
                    return Ok(());
                }
                // The signal to stop is meant for the first call.
                Pause::OutOfFuel => {}
                _ => return Err(Error::Internal("the built-ins did not start".to_owned())),
            }
        }
    }

    /// Returns a closure of the unit's top level.
    pub fn load(&mut self, unit: Unit, source: Source) -> Result<Value> {
        let top_level = self.load_unwatched(unit, Some(source))?;
        self.watch_last_unit()?;
        Ok(top_level)
    }

    /// Like [`Self::load`], for a text that the host was given.
    pub fn load_main(&mut self, unit: Unit, source: Source) -> Result<Value> {
        let top_level = self.load(unit, source)?;
        self.main_units.extend(self.units.last().cloned());
        Ok(top_level)
    }

    /// Returns a closure of the module's top level, or `undefined`. Its loops are never launched.
    pub fn load_node_module(&mut self, name: &str) -> Result<Value> {
        node_module_unit(name)?.map_or(Ok(Value::UNDEFINED), |unit| self.load_unwatched(unit, None))
    }

    fn load_unwatched(&mut self, unit: Unit, source: Option<Source>) -> Result<Value> {
        let first_cell = match unit.cell_count {
            0 => 0,
            count => self.heap.allocate_roots(count)?,
        };
        let top_level = self.link(unit, source, first_cell)?;
        self.new_closure(top_level)
    }

    /// Every object and closure needs one of these two, so the built-ins cannot make them.
    fn create_first_prototypes(&mut self) -> Result<()> {
        let header = object_header(CLASS_OBJECT, 0, OBJECT_FIELDS, ROOT_SHAPES);
        let object_prototype = self.new_object(&[header, Value::NULL.0, Value::UNDEFINED.0])?;
        self.heap.set(
            BUILTIN_CELLS + Runtime::ObjectPrototype as u32,
            object_prototype,
        );

        let code = self.runtime_record("doNothing")?;
        let function_prototype = self.new_closure(code)?;
        let name = self.intern(&[])?;
        self.heap.set(
            function_prototype.payload() + OBJECT_PROTOTYPE,
            object_prototype,
        );
        self.heap
            .set(function_prototype.payload() + FUNCTION_NAME, name);
        self.heap.set(
            BUILTIN_CELLS + Runtime::FunctionPrototype as u32,
            function_prototype,
        );
        Ok(())
    }

    /// The code of a built-in function, before there is a closure of it.
    pub(super) fn runtime_record(&self, name: &str) -> Result<u32> {
        let linked = &self.units[0];
        let is_named = |text: &[u16]| name.encode_utf16().eq(text.iter().copied());
        let index = linked
            .unit
            .functions
            .iter()
            .position(|it| is_named(&linked.unit.texts[it.name.0 as usize]));
        index
            .map(|index| linked.records[index])
            .ok_or_else(|| Error::Internal(format!("no built-in is named {name}")))
    }

    pub(super) fn new_closure(&mut self, record: u32) -> Result<Value> {
        self.new_object(&[
            object_header(
                CLASS_FUNCTION,
                OBJECT_CALLABLE,
                FUNCTION_WORDS,
                METHOD_SHAPE,
            ),
            self.runtime(Runtime::FunctionPrototype).0,
            Value::UNDEFINED.0,
            self.program.words[record + RECORD_CODE],
            Value::UNDEFINED.0,
            Value::int(0).0,
            self.program.words[record + RECORD_LENGTH],
            self.program.words[record + RECORD_NAME],
            Value::HOLE.0,
        ])
    }

    pub(super) fn new_object(&mut self, words: &[u64]) -> Result<Value> {
        let address = self.heap.allocate(words.len() as u32)?;
        self.heap
            .change(address..address + words.len() as u32)
            .copy_from_slice(words);
        Ok(Value::tagged(TAG_OBJECT, address))
    }
}
