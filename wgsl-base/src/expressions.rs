//! Writes a function's expressions.

use crate::declarations::{Globals, listed, literal, name_of, scalar_name, spelling};
use crate::value::Value;
use crate::wide::{self, is_wide};
use crate::{Error, Result};
use naga::valid::FunctionInfo;
use naga::{
    BinaryOperator, Expression, Function, Handle, MathFunction, Scalar, TypeInner, UnaryOperator,
};

pub type Operand = Handle<Expression>;

/// A function that is being written.
pub struct Body<'a> {
    pub globals: &'a Globals<'a>,
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    /// The expressions whose values are in a `let`.
    is_named: Vec<bool>,
    /// Whether the innermost loop has a `break` so far.
    pub has_break: bool,
}

impl<'a> Body<'a> {
    pub fn new(globals: &'a Globals<'a>, function: &'a Function, info: &'a FunctionInfo) -> Self {
        Self {
            globals,
            function,
            info,
            is_named: vec![false; function.expressions.len()],
            has_break: false,
        }
    }

    /// The statement that keeps the expression's value for its later uses.
    pub fn name(&mut self, handle: Operand, value: impl std::fmt::Display) -> String {
        self.is_named[handle.index()] = true;
        format!("let _e{} = {value};\n", handle.index())
    }

    pub fn type_of(&self, handle: Operand) -> &'a TypeInner {
        self.info[handle].ty.inner_with(&self.globals.module.types)
    }

    pub fn is_pointer(&self, handle: Operand) -> bool {
        self.type_of(handle).pointer_space().is_some()
    }

    fn scalar_of(&self, handle: Operand) -> Result<Scalar> {
        let ty = self.type_of(handle);
        ty.scalar().ok_or_else(|| Error::unsupported(ty))
    }

    /// The index, if the pointer is to a word of the buffer that has become halves.
    pub fn merged_word(&self, pointer: Operand) -> Result<Option<Value>> {
        let words = self.globals.merged.and_then(|it| it.words);
        if words.is_none() || self.function.originating_global(pointer) != words {
            return Ok(None);
        }
        match &self.function.expressions[pointer] {
            Expression::Access { index, .. } => {
                let index = self.value(*index)?;
                Ok(Some(Value::of(format!("u32({index})"), [&index])))
            }
            Expression::AccessIndex { index, .. } => Ok(Some(Value::unsigned(*index))),
            other => Err(Error::unsupported(other)),
        }
    }

    pub fn is_atomic(&self, pointer: Operand) -> bool {
        let global = self.function.originating_global(pointer);
        match self.globals.merged {
            Some(merged) if global == Some(merged.halves) => merged.is_atomic,
            _ => (self.type_of(pointer)).is_atomic_pointer(&self.globals.module.types),
        }
    }

    pub fn values(&self, handles: impl IntoIterator<Item = Operand>) -> Result<Vec<Value>> {
        handles.into_iter().map(|it| self.value(it)).collect()
    }

    /// A pointer is written as the place that it points to.
    pub fn value(&self, handle: Operand) -> Result<Value> {
        if self.is_named[handle.index()] {
            return Ok(Value::varying(format!("_e{}", handle.index())));
        }
        let Globals { module, .. } = self.globals;
        Ok(match self.function.expressions[handle] {
            Expression::Literal(value) => literal(value)?,
            Expression::Constant(named) => self.globals.constant(module.constants[named].init)?,
            Expression::ZeroValue(ty) => self.globals.zero(ty)?,
            Expression::Compose { ty, ref components } => {
                let parts = self.values(components.iter().copied())?;
                self.globals.compose(ty, &parts)?
            }
            Expression::FunctionArgument(index) => Value::varying(match self.is_pointer(handle) {
                true => format!("(*_a{index})"),
                false => format!("_a{index}"),
            }),
            Expression::GlobalVariable(global) => {
                Value::varying(name_of(&module.global_variables[global].name).to_owned())
            }
            Expression::LocalVariable(local) => Value::varying(format!("_v{}", local.index())),
            Expression::Access { base, index } => {
                let (base, index) = (self.value(base)?, self.value(index)?);
                Value::of(format!("{base}[{index}]"), [&base, &index])
            }
            Expression::AccessIndex { base, index } => self.member(base, index)?,
            Expression::Load { pointer } => Value::varying(match self.merged_word(pointer)? {
                Some(index) => format!("_load_word({index})"),
                None if self.is_atomic(pointer) => format!("atomicLoad(&{})", self.value(pointer)?),
                None => self.value(pointer)?.to_string(),
            }),
            Expression::ArrayLength(array) if self.merged_word(array)?.is_none() => {
                Value::varying(format!("arrayLength(&{})", self.value(array)?))
            }
            Expression::Unary { op, expr } => self.unary(op, expr)?,
            Expression::Binary { op, left, right } => self.binary(op, left, right)?,
            Expression::Select {
                condition,
                accept,
                reject,
            } => {
                let operands = self.values([reject, accept, condition])?;
                Value::of(format!("select({})", listed(&operands)), &operands)
            }
            Expression::Math {
                fun,
                arg,
                arg1,
                arg2,
                arg3,
            } => self.math(fun, arg, [arg1, arg2, arg3])?,
            Expression::As { expr, target } => self.convert(expr, target)?,
            Expression::Bitcast { expr, ty } => {
                let is_pair = |ty: &TypeInner| ty.scalar().is_some_and(is_wide);
                match is_pair(self.type_of(expr)) && is_pair(self.type_of(handle)) {
                    true => self.value(expr)?,
                    false => {
                        let (ty, value) = (self.globals.type_name(ty)?, self.varying(expr)?);
                        Value::of(format!("bitcast<{ty}>({value})"), [&value])
                    }
                }
            }
            ref other => return Err(Error::unsupported(other)),
        })
    }

    /// An operand that keeps its operation from being evaluated, and perhaps refused, with the module.
    fn varying(&self, handle: Operand) -> Result<Value> {
        let value = self.value(handle)?;
        Ok(match *self.type_of(handle) {
            TypeInner::Scalar(scalar) if scalar.width == 4 => value.hidden(spelling(scalar)?),
            _ => value,
        })
    }

    fn member(&self, base: Operand, index: u32) -> Result<Value> {
        let ty = match *self.type_of(base) {
            TypeInner::Pointer { base, .. } => &self.globals.module.types[base].inner,
            ref ty => ty,
        };
        let base = self.value(base)?;
        let text = match ty {
            TypeInner::Struct { members, .. } => {
                format!("{base}.{}", name_of(&members[index as usize].name))
            }
            _ => format!("{base}[{index}u]"),
        };
        Ok(Value::of(text, [&base]))
    }

    fn unary(&self, operator: UnaryOperator, operand: Operand) -> Result<Value> {
        let value = self.varying(operand)?;
        let sign = match operator {
            _ if is_wide(self.scalar_of(operand)?) => return Ok(wide::unary(operator, &value)),
            UnaryOperator::Negate => '-',
            UnaryOperator::LogicalNot => '!',
            UnaryOperator::BitwiseNot => '~',
        };
        Ok(Value::of(format!("({sign}{value})"), [&value]))
    }

    fn binary(&self, operator: BinaryOperator, left: Operand, right: Operand) -> Result<Value> {
        use BinaryOperator::{Divide, Modulo, ShiftLeft, ShiftRight};

        let (scalar, mut a, mut b) = (self.scalar_of(left)?, self.value(left)?, self.value(right)?);
        if is_wide(scalar) {
            return wide::binary(operator, scalar, &a, &b);
        }
        if a.is_constant && b.is_constant {
            a = self.varying(left)?;
        }
        let may_be_refused = match operator {
            Divide | Modulo => b.literal.is_none_or(|it| it == 0),
            ShiftLeft | ShiftRight => b.literal.is_none_or(|it| it >= 32),
            _ => false,
        };
        if may_be_refused && b.is_constant {
            b = self.varying(right)?;
        }
        let sign = naga::back::binary_operation_str(operator);
        Ok(Value::of(format!("({a} {sign} {b})"), [&a, &b]))
    }

    fn math(
        &self,
        function: MathFunction,
        first: Operand,
        others: [Option<Operand>; 3],
    ) -> Result<Value> {
        let mut operands = self.values([first].into_iter().chain(others.into_iter().flatten()))?;
        let scalar = self.scalar_of(first)?;
        if is_wide(scalar) {
            return wide::math(function, scalar, &operands);
        }
        if operands.iter().all(|it| it.is_constant) {
            operands[0] = self.varying(first)?;
        }
        let text = format!("{}({})", spelling(function)?, listed(&operands));
        Ok(Value::of(text, &operands))
    }

    fn convert(&self, operand: Operand, to: Scalar) -> Result<Value> {
        let from = match *self.type_of(operand) {
            TypeInner::Scalar(from) => from,
            ref other => return Err(Error::unsupported(other)),
        };
        if is_wide(from) || is_wide(to) {
            return wide::convert(self.value(operand)?, from, to);
        }
        let value = self.varying(operand)?;
        let text = format!("{}({value})", scalar_name(to)?);
        Ok(Value::of(text, [&value]))
    }
}
