//! Computes values.

use super::conditions::is_boolean;
use super::variables::CALLEE;
use super::*;
use crate::bindings::{BindingKind, Period};
use crate::fold;
use crate::tree::{ArgumentsUse, Expr, ExprKind, Logic, Operator};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA};
use lateral_vm_shader::runtime::Runtime;

/// The most elements that an array literal starts with. Each takes a register.
const MAX_INITIAL_ELEMENTS: usize = 32;

pub fn register_range(first: Register, count: usize) -> u32 {
    u32::from(first.0) | (count as u32) << 16
}

impl Generator<'_> {
    /// A constant, or the register of a variable that nothing writes during `later`.
    fn ready_operand(&mut self, expr: &Expr, later: Period) -> Option<Operand> {
        if let Some(constant) = fold::constant(self.program, expr) {
            return Some(self.literal(&constant));
        }
        let ExprKind::Variable(reference) = expr.kind else {
            return None;
        };
        if self
            .program
            .binding(reference.binding)
            .is_written_during(later)
        {
            return None;
        }
        self.at(expr.place, |this| this.checked_register(reference))
            .map(held)
    }

    /// Computes a value that must last while the code of the period `later` runs.
    pub(super) fn operand(&mut self, expr: &Expr, later: Period) -> Operand {
        self.ready_operand(expr, later)
            .unwrap_or_else(|| held(self.fresh(expr)))
    }

    /// Like `operand`, but it may use `spare` instead of a new register.
    pub(super) fn operand_in(&mut self, expr: &Expr, later: Period, spare: Register) -> Operand {
        self.ready_operand(expr, later).unwrap_or_else(|| {
            let register = self.scratch(spare);
            self.compute(expr, register);
            held(register)
        })
    }

    /// Computes a value that is used at once.
    pub(super) fn immediate(&mut self, expr: &Expr) -> Operand {
        self.operand(expr, Period::NEVER)
    }

    /// Computes into a new register.
    pub(super) fn fresh(&mut self, expr: &Expr) -> Register {
        let register = self.temporary();
        self.compute(expr, register);
        register
    }

    /// Computes two operands in order, on the way to `result`.
    pub(super) fn pair(
        &mut self,
        left: &Expr,
        right: &Expr,
        result: Register,
    ) -> (Operand, Operand) {
        let b = self.operand_in(left, right.period, result);
        if b == held(result) {
            (b, self.immediate(right))
        } else {
            (b, self.operand_in(right, Period::NEVER, result))
        }
    }

    /// Computes into consecutive registers, and returns their range.
    pub(super) fn consecutive(&mut self, values: &[Expr]) -> u32 {
        let first = self.next_register();
        for value in values {
            self.fresh(value);
        }
        register_range(first, values.len())
    }

    pub(super) fn compute(&mut self, expr: &Expr, result: Register) {
        match fold::constant(self.program, expr) {
            Some(constant) => {
                let constant = self.literal(&constant);
                self.copy(result, constant);
            }
            None => self.at(expr.place, |this| {
                this.scoped(|this| this.compute_kind(expr, result))
            }),
        }
    }

    fn compute_kind(&mut self, expr: &Expr, result: Register) {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Spread(_) => unreachable!("the caller handles these"),
            ExprKind::Variable(reference) => self.load_variable(*reference, result),
            ExprKind::Environment(site) => {
                let description = self.text(&site.encode(self.program));
                self.copy(result, description);
            }
            ExprKind::Block(scope) => {
                let block = self
                    .with_block(Some(*scope))
                    .map(|scope| self.block(scope, result));
                self.copy(result, block.map_or(UNDEFINED, held));
            }
            ExprKind::Member(object, key) => self.member(object, key, result),
            ExprKind::Global(_)
            | ExprKind::GlobalOrUndefined(_)
            | ExprKind::Dynamic(..)
            | ExprKind::SuperMember(_) => {
                let target = self.target(expr, expr.period);
                self.load(&target, result);
            }
            ExprKind::Array(elements) => self.array(elements, result),
            ExprKind::Object(keys, values) => {
                let keys = keys.iter().map(|key| self.text_id(key)).collect();
                let shape = Constant::Shape(self.tables.shapes.insert_full(keys).0 as u32);
                let range = self.consecutive(values);
                self.emit(Op::NewObject, result, Operand::Constant(shape), NONE)
                    .instruction
                    .extra = range;
            }
            ExprKind::Closure(function) => self.closure(*function, result),
            ExprKind::Matcher(index) => {
                let code = Constant::Function((self.program.functions.len() + index) as u32);
                let scope = self.in_register(UNDEFINED);
                self.emit(Op::NewClosure, result, Operand::Constant(code), held(scope));
            }
            ExprKind::Binary(operator, left, right) => {
                let (b, c) = self.pair(left, right, result);
                self.operate(*operator, result, b, c);
            }
            ExprKind::Opcode(op, inputs) if op.info().a != FieldA::Offset => {
                self.opcode(*op, inputs, expr.period, result);
                if op.info().a != FieldA::Result {
                    self.copy(result, UNDEFINED);
                }
            }
            ExprKind::Opcode(..) | ExprKind::Not(_) => self.truth(expr, result),
            ExprKind::Logical(..) if is_boolean(expr, 0) => self.truth(expr, result),
            ExprKind::Logical(logic, left, right) => self.logical(*logic, left, right, result),
            ExprKind::Conditional(parts) => self.conditional(parts, result),
            ExprKind::Sequence(scope, steps) => {
                scope.inspect(|&scope| self.enter(scope));
                let (last, others) = steps.split_last().expect("a sequence has steps");
                others.iter().for_each(|step| self.effect(step));
                self.compute(last, result);
            }
            ExprKind::Call(call) => self.call(call, expr.period, result),
            ExprKind::Runtime(function, arguments) => self.runtime(*function, arguments, result),
            ExprKind::HostCall(name, arguments) => {
                let name = Operand::Constant(Constant::HostCall(self.text_id(name)));
                let range = self.consecutive(arguments);
                self.emit(Op::HostCall, result, name, NONE)
                    .instruction
                    .extra = range;
            }
            ExprKind::Math(op, name, arguments) => {
                self.math(*op, name, arguments, expr.period, result)
            }
            ExprKind::Chain(body, if_cut) => {
                let compute = |this: &mut Self| this.compute(body, result);
                self.chain(compute, |this| this.copy(result, value(*if_cut)));
            }
            ExprKind::Optional(inner) => {
                let operand = self.operand_in(inner, Period::NEVER, result);
                self.cut_if_nullish(operand);
                self.copy(result, operand);
            }
            ExprKind::BindThis(this, instance) => {
                let register = self.scratch(result);
                self.compute(instance, register);
                self.bind_this(*this, register);
                self.copy(result, held(register));
            }
            ExprKind::Pause | ExprKind::Await(_) | ExprKind::Yield(_) | ExprKind::YieldEach(_) => {
                let sent = self.scratch(result);
                self.suspension(expr, sent);
                self.copy(result, held(sent));
            }
            ExprKind::Assign(..)
            | ExprKind::Compound(..)
            | ExprKind::LogicalAssign(..)
            | ExprKind::Update { .. } => self.assignment(expr, Some(result)),
        }
    }

    /// Evaluates an expression whose value is not needed.
    pub(super) fn effect(&mut self, expr: &Expr) {
        self.at(expr.place, |this| {
            this.scoped(|this| this.effect_kind(expr))
        });
    }

    fn effect_kind(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Closure(_) => {}
            ExprKind::Assign(..)
            | ExprKind::Compound(..)
            | ExprKind::LogicalAssign(..)
            | ExprKind::Update { .. } => self.assignment(expr, None),
            ExprKind::Opcode(op, inputs) if op.info().a != FieldA::Offset => {
                let unused = self.temporary();
                self.opcode(*op, inputs, expr.period, unused);
            }
            ExprKind::Sequence(scope, steps) => {
                scope.inspect(|&scope| self.enter(scope));
                steps.iter().for_each(|step| self.effect(step));
            }
            ExprKind::Logical(logic @ (Logic::And | Logic::Or), left, right) => {
                let end = self.code.label();
                self.branch(left, *logic == Logic::Or, end);
                self.effect(right);
                self.code.bind(end);
            }
            _ => _ = self.immediate(expr),
        }
    }

    pub(super) fn operate(&mut self, operator: Operator, result: Register, b: Operand, c: Operand) {
        let Operator::Opcode(op) = operator else {
            return self.power(result, b, c);
        };
        self.emit(op, result, b, c);
    }

    fn power(&mut self, result: Register, base: Operand, exponent: Operand) {
        let (general, end) = (self.code.label(), self.code.label());
        // `pow` squares a number by multiplying too.
        if exponent == int(2) {
            self.jump_if(Op::JumpIfNumber, base, NONE, false, general);
            self.emit(Op::Multiply, result, base, base);
            self.jump(end);
        }
        self.code.bind(general);
        self.call_runtime(Runtime::Exponentiate, &[base, exponent], result);
        self.code.bind(end);
    }

    /// Emits an opcode that is not a jump. It writes `result` only if it has one.
    fn opcode(&mut self, op: Op, inputs: &[Expr], period: Period, result: Register) {
        let info = op.info();
        let a = if info.a == FieldA::Result {
            result
        } else {
            Register(0)
        };
        match inputs {
            _ if info.extra == Extra::Registers => {
                let range = self.consecutive(inputs);
                self.emit(op, a, NONE, NONE).instruction.extra = range;
            }
            [others @ .., last] if inputs.len() > info.operands.into() => {
                let mut operands = [NONE; 2];
                for (operand, input) in operands.iter_mut().zip(others) {
                    *operand = self.operand(input, period);
                }
                let last = self.immediate(last);
                let (last, [b, c]) = (self.in_register(last), operands);
                match info.a {
                    FieldA::Source => self.set_member(op, last, b, c),
                    _ => self.emit(op, a, b, c).instruction.extra = last.0.into(),
                }
            }
            [left, right] => {
                let (b, c) = self.pair(left, right, result);
                self.emit(op, a, b, c);
            }
            _ => {
                let b = inputs
                    .first()
                    .map(|b| self.operand_in(b, Period::NEVER, result));
                self.emit(op, a, b.unwrap_or(NONE), NONE);
            }
        }
    }

    fn member(&mut self, object: &Expr, key: &Expr, result: Register) {
        let is_arguments = matches!(object.kind, ExprKind::Variable(reference)
            if !reference.is_inner
                && self.program.binding(reference.binding).kind == BindingKind::Arguments);
        match self.function.arguments_use {
            ArgumentsUse::Length if is_arguments => self.compute(object, result),
            ArgumentsUse::Elements if is_arguments => self.argument(object, key, result),
            _ => {
                let (object, key) = self.pair(object, key, result);
                self.get_member(result, object, key);
            }
        }
    }

    fn array(&mut self, elements: &[Expr], result: Register) {
        self.scoped(|this| {
            let is_spread = |element: &Expr| matches!(element.kind, ExprKind::Spread(_));
            let plain = elements
                .iter()
                .take(MAX_INITIAL_ELEMENTS)
                .take_while(|e| !is_spread(e));
            let (first, others) = elements.split_at(plain.count());
            let array = if others.is_empty() {
                result
            } else {
                this.scratch(result)
            };
            let range = this.scoped(|this| this.consecutive(first));
            this.emit(Op::NewArray, array, NONE, NONE).instruction.extra = range;
            for element in others {
                this.scoped(|this| this.append(array, element));
            }
            this.copy(result, held(array));
        });
    }

    /// Builds an array of arguments, some of which are spread.
    pub(super) fn argument_list(&mut self, arguments: &[Expr]) -> Register {
        let list = self.temporary();
        self.array(arguments, list);
        list
    }

    fn append(&mut self, array: Register, element: &Expr) {
        let spare = self.temporary();
        if let ExprKind::Spread(source) = &element.kind {
            let iterable = self.operand_in(source, Period::NEVER, spare);
            self.at(source.place, |this| {
                this.emit(Op::OpenIterator, spare, iterable, NONE);
                this.name_subject(this.describe_iterable(source));
                this.call_runtime(Runtime::AppendSpread, &[held(array), held(spare)], spare);
            });
        } else {
            let element = self.operand_in(element, Period::NEVER, spare);
            self.emit(Op::Append, spare, held(array), element);
        }
    }

    fn closure(&mut self, id: FunctionId, result: Register) {
        let function = &self.program.functions[id.0];
        let is_coroutine = function.is(FUNCTION_IS_GENERATOR | FUNCTION_IS_ASYNC);
        let outer = self.with_block(self.program.scopes[function.scope.0].parent);
        // A closure with no blocks around it never reads its scope, so any register will do.
        let scope = outer.map_or(CALLEE, |outer| {
            let spare = self.scratch(result);
            self.block(outer, spare)
        });
        let closure = if is_coroutine {
            self.scratch(result)
        } else {
            result
        };
        let code = Operand::Constant(Constant::Function(id.0 as u32));
        self.emit(Op::NewClosure, closure, code, held(scope));
        if is_coroutine {
            self.call_runtime(Runtime::FinishClosure, &[held(closure)], result);
        }
    }
}
