//! Gives the host closures of built-ins, and copies of their code.
//!
//! A loop's history and its compiled code are kept by address, so a copy starts with none.

use super::Machine;
use super::link::Place;
use crate::error::{Error, Result};
use crate::source::Source;
use lateral_vm_shader::bytecode::{Constant, Loop, Operand, Position, TextId, Unit};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;

/// Whether it means the same in every unit that has the built-ins' cells.
fn is_portable(operand: Operand) -> bool {
    use Constant::{Function, HostCall, Shape, Text};
    !matches!(
        operand,
        Operand::Constant(Text(_) | Function(_) | Shape(_) | HostCall(_))
    )
}

/// The file and the line on which a script's function starts.
fn start_of(place: &Place) -> Option<(&str, u32)> {
    let source = place.linked.source.as_ref()?;
    let before = source.units.get(..place.function().source.start as usize)?;
    let breaks = before.iter().filter(|&&unit| unit == u16::from(b'\n'));
    Some((&source.path, breaks.count() as u32 + 1))
}

impl Machine {
    /// A new closure of a top-level function of the built-ins.
    pub fn builtin(&mut self, name: &str) -> Result<Value> {
        self.new_closure(self.runtime_record(name)?)
    }

    /// Like [`Self::builtin`], with code of its own. The report puts its loops at the start of the
    /// function whose record is `owner`.
    pub fn copy_of_builtin(&mut self, name: &str, owner: u32) -> Result<Value> {
        let cannot_copy = || Error::Internal(format!("the built-in {name} cannot be copied"));
        let original = self.place(self.runtime_record(name)?);
        let original = original.ok_or_else(cannot_copy)?;
        let mut function = original.function().clone();
        let mut operands = function.code.iter().flat_map(|it| [it.b, it.c]);
        if !operands.all(is_portable) {
            return Err(cannot_copy());
        }

        let owner = self.place(owner);
        let (path, line) = owner.as_ref().and_then(start_of).unwrap_or(("[native]", 1));
        (function.name, function.labels) = (TextId(0), Vec::new());
        function.positions = vec![Position {
            at: 0,
            line,
            column: 1,
        }];
        let loops = original.linked.unit.loops.iter();
        let mut loops: Vec<Loop> = loops
            .filter(|found| found.function == original.function)
            .cloned()
            .collect();
        for found in &mut loops {
            (found.function, found.line) = (0, line);
            found.carried.iter_mut().for_each(|it| it.name = None);
        }
        let unit = Unit {
            texts: vec![Vec::new()],
            functions: vec![function],
            loops,
            ..Unit::default()
        };
        let record = self.link(
            unit,
            Some(Source::of_javascript(path, Vec::new())),
            BUILTIN_CELLS,
        )?;
        self.watch_last_unit()?;
        self.new_closure(record)
    }

    /// The record of a function's code.
    pub fn record_of(&self, function: Value) -> Option<u32> {
        (self.heap.class_of(function) == Some(CLASS_FUNCTION)).then(|| {
            self.heap
                .value(function.payload() + FUNCTION_CODE)
                .payload()
        })
    }
}
