//! Statements and structured control flow.

use std::mem::take;

use cranelift_codegen::ir::InstBuilder;
use naga::{Barrier, Block, Expression, Handle, Statement};

use super::call::{Exit, Frame};
use super::operand::{Operand, Place};
use super::paths::truncate;
use super::writes::{Variable, Writes};
use super::{Translator, variant_name};
use crate::error::{Result, unsupported};

impl<'a> Translator<'a> {
    /// Translates `block`, then forgets the temporaries that it made.
    pub(super) fn statements(&mut self, frame: &mut Frame<'a>, block: &'a Block) -> Result<()> {
        let height = self.height();
        for statement in block {
            self.statement(frame, statement)?;
        }
        truncate(&mut self.paths, height);
        Ok(())
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) -> Result<()> {
        if self.paths.is_empty() {
            return Ok(());
        }
        match *statement {
            Statement::Emit(ref range) => {
                for handle in range.clone() {
                    frame.expressions[handle.index()] = Some(self.evaluate(frame, handle)?);
                }
            }
            Statement::Block(ref block) => self.statements(frame, block)?,
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => {
                let condition = self.terms(frame, condition)?[0];
                let (accepted, rejected) = self.split(condition);
                self.paths = accepted;
                self.statements(frame, accept)?;
                let mut after = std::mem::replace(&mut self.paths, rejected);
                self.statements(frame, reject)?;
                self.paths.append(&mut after);
            }
            Statement::Switch {
                selector,
                ref cases,
            } => self.switch(frame, selector, cases)?,
            Statement::Loop {
                ref body,
                ref continuing,
                break_if,
            } => {
                self.repeat(frame, body, continuing, break_if)?;
            }
            Statement::Break => self.exit(&mut frame.breaks),
            Statement::Continue => self.exit(&mut frame.continues),
            Statement::Return { value } => {
                let result = value.map(|value| self.terms(frame, value)).transpose()?;
                self.return_from(frame, &result.unwrap_or_default());
            }
            Statement::Store { pointer, value } => self.store(frame, pointer, value)?,
            Statement::Atomic {
                pointer,
                ref fun,
                value,
                result,
            } => {
                let operand = self.atomic(frame, pointer, fun, value)?;
                if let Some(result) = result {
                    frame.expressions[result.index()] = Some(operand);
                }
            }
            Statement::Call {
                function,
                ref arguments,
                result,
            } => {
                let arguments = arguments
                    .iter()
                    .map(|&argument| self.operand(frame, argument));
                let arguments = arguments.collect::<Result<_>>()?;
                let operand = self.call(function, arguments)?;
                if let Some(result) = result {
                    frame.expressions[result.index()] = Some(operand);
                }
            }
            Statement::MemoryBarrier(Barrier::STORAGE) => {
                self.join();
                self.cursor().ins().fence();
            }
            _ => return unsupported(format!("{} statements", variant_name(statement))),
        }
        Ok(())
    }

    fn exit(&mut self, exits: &mut [Exit]) {
        let exit = exits
            .last_mut()
            .expect("naga checked that the jump has a target");
        exit.paths.append(&mut self.leave(exit.height));
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<()> {
        self.join();
        let height = self.height();
        let carried = self.assigned_slots(frame, [body, continuing]);
        let entering = take(&mut self.paths);
        let header = self.merge_slots(entering, &carried);
        let header_block = header.block;
        self.paths.push(header);

        frame.breaks.push(Exit::at(height));
        frame.continues.push(Exit::at(height));
        for statement in body {
            // `continuing` may use what the body declared before its first `continue`.
            if let Some(exit) = frame
                .continues
                .last_mut()
                .filter(|exit| exit.paths.is_empty())
            {
                exit.height = self.height();
            }
            self.statement(frame, statement)?;
        }
        let mut continues = frame.continues.pop().expect("pushed above");
        if !continues.paths.is_empty() {
            truncate(&mut self.paths, continues.height);
            self.paths.append(&mut continues.paths);
        }
        for statement in continuing {
            self.statement(frame, statement)?;
        }

        let mut breaks = frame.breaks.pop().expect("pushed above");
        if let Some(condition) = break_if.filter(|_| !self.paths.is_empty()) {
            let condition = self.terms(frame, condition)?[0];
            let (mut leaving, staying) = self.split(condition);
            truncate(&mut leaving, height);
            breaks.paths.append(&mut leaving);
            self.paths = staying;
        }
        for path in take(&mut self.paths) {
            self.jump(&path, header_block, &carried);
        }
        self.paths = breaks.paths;
        Ok(())
    }

    /// The slots of the variables that `blocks` may assign to.
    fn assigned_slots(&self, frame: &Frame<'a>, blocks: [&Block; 2]) -> Vec<usize> {
        let mut writes = Writes::default();
        for block in blocks {
            writes.scan(frame.function, block, &self.writes);
        }
        let mut slots = Vec::new();
        for variable in writes.0 {
            let place = match variable {
                Variable::Global(global) => self.globals.get(&global),
                Variable::Local(local) => frame.locals.get(local.index()),
                Variable::Argument(index) => match &frame.arguments[index as usize] {
                    Operand::Pointer(place) => Some(place),
                    Operand::Data(_) => None,
                },
            };
            if let Some(&Place::Slots { first, len }) = place {
                slots.extend(first..first + len);
            }
        }
        slots.sort_unstable();
        slots.dedup();
        slots
    }
}
