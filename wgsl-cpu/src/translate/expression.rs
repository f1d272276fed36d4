//! Evaluates expressions to operands.

use std::mem::take;

use naga::{Arena, BinaryOperator, Expression, Handle, RelationalFunction, Scalar, TypeInner};

use super::call::Frame;
use super::operand::{Num, Operand, Place, Term};
use super::shape::{self, Part};
use super::{Translator, variant_name};
use crate::error::{Result, unsupported};

impl<'a> Translator<'a> {
    /// The value of an expression that is in scope.
    pub(super) fn operand(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
    ) -> Result<Operand> {
        if let Some(operand) = &frame.expressions[handle.index()] {
            return Ok(operand.clone());
        }
        Ok(match frame.function.expressions[handle] {
            Expression::FunctionArgument(index) => frame.arguments[index as usize].clone(),
            Expression::LocalVariable(local) => Operand::Pointer(frame.locals[local.index()]),
            Expression::GlobalVariable(global) => match self.globals.get(&global) {
                Some(&place) => Operand::Pointer(place),
                None => Operand::Pointer(Place::Unused),
            },
            _ => Operand::from_nums(self.constant_in(&frame.function.expressions, handle)?),
        })
    }

    pub(super) fn terms(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
    ) -> Result<Vec<Term>> {
        match self.operand(frame, handle)? {
            Operand::Data(terms) => Ok(terms),
            Operand::Pointer(_) => unsupported("a pointer used as a value"),
        }
    }

    /// Joins the current paths and returns the expression's scalars on the result.
    pub(super) fn nums(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
    ) -> Result<Vec<Num>> {
        self.join();
        let terms = self.terms(frame, handle)?;
        Ok(terms
            .into_iter()
            .map(|term| self.paths[0].get(term))
            .collect())
    }

    pub(super) fn constant(&self, handle: Handle<Expression>) -> Result<Vec<Num>> {
        self.constant_in(&self.module.global_expressions, handle)
    }

    /// The scalars of a constant expression, which naga has already reduced to literals.
    pub(super) fn constant_in(
        &self,
        arena: &Arena<Expression>,
        handle: Handle<Expression>,
    ) -> Result<Vec<Num>> {
        match arena[handle] {
            Expression::Literal(literal) => Ok(vec![Num::literal(literal)?]),
            Expression::Constant(constant) => self.constant(self.module.constants[constant].init),
            Expression::ZeroValue(ty) => {
                let leaves = shape::leaves(self.module, &self.module.types[ty].inner)?;
                Ok(leaves
                    .iter()
                    .map(|leaf| Num::constant(leaf.ty, 0))
                    .collect())
            }
            Expression::Splat { size, value } => {
                Ok(self.constant_in(arena, value)?.repeat(size as usize))
            }
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.constant_in(arena, part));
                Ok(parts.collect::<Result<Vec<_>>>()?.concat())
            }
            ref other => unsupported(format!("{} expressions", variant_name(other))),
        }
    }

    pub(super) fn evaluate(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
    ) -> Result<Operand> {
        let expression = &frame.function.expressions[handle];
        let terms = match *expression {
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.terms(frame, part));
                parts.collect::<Result<Vec<_>>>()?.concat()
            }
            Expression::Splat { size, value } => self.terms(frame, value)?.repeat(size as usize),
            Expression::Swizzle {
                size,
                vector,
                pattern,
            } => {
                let vector = self.terms(frame, vector)?;
                pattern[..size as usize]
                    .iter()
                    .map(|&lane| vector[lane as usize])
                    .collect()
            }
            Expression::AccessIndex { base, index } => return self.part(frame, base, index),
            Expression::Access { base, index } => {
                let index = self.nums(frame, index)?[0];
                return self.element(frame, base, index);
            }
            Expression::Load { pointer } => return self.load(frame, pointer),
            Expression::Unary { op, expr } => {
                self.map(frame, handle, &[expr], |this, x| Ok(this.unary(op, x[0])))?
            }
            Expression::Binary { op, left, right } => {
                self.map(frame, handle, &[left, right], |this, x| {
                    Ok(this.binary(op, x[0], x[1]))
                })?
            }
            Expression::Select {
                condition,
                accept,
                reject,
            } => {
                let operands = [condition, accept, reject];
                self.map(frame, handle, &operands, |this, x| {
                    Ok(this.select(x[0], x[1], x[2]))
                })?
            }
            Expression::As { expr, target } => {
                let target = shape::supported(target)?;
                self.map(frame, handle, &[expr], |this, x| {
                    Ok(this.convert(x[0], target))
                })?
            }
            Expression::Bitcast { expr, ty } => {
                let leaves = shape::leaves(self.module, &self.module.types[ty].inner)?;
                let nums = self.nums(frame, expr)?;
                return Ok(Operand::from_nums(self.bitcast_all(&nums, leaves[0].ty)));
            }
            Expression::Math {
                fun,
                arg,
                arg1,
                arg2,
                arg3,
            } => {
                let operands: Vec<_> = [Some(arg), arg1, arg2, arg3]
                    .into_iter()
                    .flatten()
                    .collect();
                self.map(frame, handle, &operands, |this, x| this.math(fun, x))?
            }
            Expression::Relational { fun, argument } => {
                let op = match fun {
                    RelationalFunction::All => BinaryOperator::And,
                    RelationalFunction::Any => BinaryOperator::InclusiveOr,
                    other => return unsupported(format!("the function {other:?}")),
                };
                let nums = self.nums(frame, argument)?;
                return Ok(Operand::from_nums(
                    nums.into_iter().reduce(|x, y| self.binary(op, x, y)),
                ));
            }
            _ => return unsupported(format!("{} expressions", variant_name(expression))),
        };
        Ok(Operand::Data(terms))
    }

    /// Applies `operation` to each component of `operands`, repeating those that are scalars.
    fn map(
        &mut self,
        frame: &Frame<'a>,
        result: Handle<Expression>,
        operands: &[Handle<Expression>],
        operation: impl Fn(&mut Self, &[Num]) -> Result<Num>,
    ) -> Result<Vec<Term>> {
        let operands = operands.iter().map(|&operand| self.terms(frame, operand));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        if self.paths.len() > 1 {
            let is_test = *frame.type_of(self.module, result) == TypeInner::Scalar(Scalar::BOOL);
            match (&operands[..], is_test) {
                ([negated], true) => self.join_for_test(negated[0]),
                (_, true) => self.join_unknown(&operands.concat(), 1),
                (_, false) => self.join(),
            }
        }

        let components = operands.iter().map(Vec::len).max().unwrap_or_default();
        let mut terms = Vec::new();
        for component in 0..components {
            let paths = take(&mut self.paths);
            let mut results = Vec::new();
            for path in &paths {
                let inputs: Vec<Num> = operands
                    .iter()
                    .map(|terms| path.get(terms[component % terms.len()]))
                    .collect();
                self.block = path.block;
                results.push(operation(self, &inputs)?);
            }
            self.paths = paths;
            terms.push(self.remember(&results));
        }
        Ok(terms)
    }

    /// The member or element at a constant index, of a value or of what a pointer points to.
    pub(super) fn part(
        &mut self,
        frame: &Frame<'a>,
        base: Handle<Expression>,
        index: u32,
    ) -> Result<Operand> {
        let ty = frame.type_of(self.module, base);
        Ok(match self.operand(frame, base)? {
            Operand::Data(terms) => {
                let part = Part::of(self.module, ty, index)?;
                Operand::Data(terms[part.first_leaf..][..part.leaf_count].to_vec())
            }
            Operand::Pointer(place) => {
                let part = Part::of(self.module, &shape::pointee(self.module, ty), index)?;
                Operand::Pointer(match place {
                    Place::Slots { first, .. } => Place::Slots {
                        first: first + part.first_leaf,
                        len: part.leaf_count,
                    },
                    Place::Memory(address) => Place::Memory(address.plus(part.offset)),
                    Place::Unused => Place::Unused,
                })
            }
        })
    }
}
