//! Inlines calls.

use naga::valid::FunctionInfo;
use naga::{Expression, Function, Handle, Module, TypeInner};

use super::operand::{Num, Operand, Place, Term};
use super::paths::Path;
use super::{Translator, shape};
use crate::error::{Error, Result};

/// Calling a function of this name marks the caller's code as cold.
const COLD_MARKER: &str = "unlikely";
/// The loads of a function whose name starts so come before all later ones.
const ACQUIRE_PREFIX: &str = "acquire_";

/// The paths that have jumped to one place, and how many slots are in scope there.
pub(super) struct Exit {
    pub height: usize,
    pub paths: Vec<Path>,
}

impl Exit {
    pub fn at(height: usize) -> Exit {
        Exit {
            height,
            paths: Vec::new(),
        }
    }
}

/// One inlined copy of a function.
pub(super) struct Frame<'a> {
    pub function: &'a Function,
    info: &'a FunctionInfo,
    pub arguments: Vec<Operand>,
    pub locals: Vec<Place>,
    pub expressions: Vec<Option<Operand>>,
    /// The result is passed in the topmost slots of `returns`.
    pub returns: Exit,
    pub breaks: Vec<Exit>,
    pub continues: Vec<Exit>,
}

impl<'a> Frame<'a> {
    pub fn new(function: &'a Function, info: &'a FunctionInfo, arguments: Vec<Operand>) -> Self {
        Frame {
            function,
            info,
            arguments,
            locals: Vec::new(),
            expressions: vec![None; function.expressions.len()],
            returns: Exit::at(0),
            breaks: Vec::new(),
            continues: Vec::new(),
        }
    }

    pub fn type_of(&self, module: &'a Module, expression: Handle<Expression>) -> &'a TypeInner {
        self.info[expression].ty.inner_with(&module.types)
    }
}

impl<'a> Translator<'a> {
    pub(super) fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: Vec<Operand>,
    ) -> Result<Operand> {
        let function = &self.module.functions[callee];
        let name = function.name.as_deref().unwrap_or_default();
        if name == COLD_MARKER {
            self.mark_cold();
        }
        if let Some(result) = self.access_bytes(callee, &arguments) {
            return Ok(result);
        }
        let outer = self.acquires;
        self.acquires |= self.reorders_loads && name.starts_with(ACQUIRE_PREFIX);
        let result = self.inline(Frame::new(function, &self.info[callee], arguments));
        self.acquires = outer;
        result.map_err(|error| match error {
            Error::Unsupported(feature) => Error::Unsupported(format!("{feature}, in `{name}`")),
            other => other,
        })
    }

    pub(super) fn inline(&mut self, mut frame: Frame<'a>) -> Result<Operand> {
        let function = frame.function;
        let first_result = self.height();
        if let Some(result) = &function.result {
            let leaves = shape::leaves(self.module, &self.module.types[result.ty].inner)?;
            for path in &mut self.paths {
                path.slots
                    .extend(leaves.iter().map(|leaf| Num::constant(leaf.ty, 0)));
            }
        }
        let height = self.height();
        frame.returns = Exit::at(height);

        for (_, local) in function.local_variables.iter() {
            let initial = local
                .init
                .map(|init| self.constant_in(&function.expressions, init))
                .transpose()?;
            let key = std::ptr::from_ref(local);
            let stack_slot = self
                .stack_slots
                .get(&key)
                .copied()
                .or_else(|| self.stack_slot_for(local.ty));
            self.stack_slots.extend(stack_slot.map(|slot| (key, slot)));
            frame
                .locals
                .push(self.declare(local.ty, stack_slot, initial)?);
        }

        self.statements(&mut frame, &function.body)?;
        frame.returns.paths.append(&mut self.leave(height));
        self.paths = frame.returns.paths;

        if let [path] = &mut self.paths[..] {
            return Ok(Operand::from_nums(path.slots.drain(first_result..)));
        }
        Ok(Operand::Data(
            (first_result..height).map(Term::PerPath).collect(),
        ))
    }

    pub(super) fn return_from(&mut self, frame: &mut Frame<'a>, result: &[Term]) {
        let height = frame.returns.height;
        self.assign(height - result.len(), result);
        frame.returns.paths.append(&mut self.leave(height));
    }
}
