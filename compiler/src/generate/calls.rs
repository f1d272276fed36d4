//! Calls of every kind.

use super::assignments::Target;
use super::expressions::register_range;
use super::*;
use crate::bindings::Period;
use crate::tree::{Call, Expr, ExprKind};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;

/// The registers of a call, which become the start of the callee's frame.
#[derive(Clone, Copy)]
struct Window(Register);

impl Window {
    fn slot(self, offset: u32) -> Register {
        Register(self.0.0.wrapping_add(offset as u16))
    }
}

impl Generator<'_> {
    /// Opens a window at the top of the frame. It may start at the result, which is written last.
    fn window(&mut self, result: Register) -> Window {
        let is_on_top = usize::from(result.0) + 1 == self.owners.len();
        Window(if is_on_top && self.is_scratch(result) {
            result
        } else {
            self.temporary()
        })
    }

    /// Takes the window's registers up to and including `offset`, and returns that one.
    fn reach(&mut self, window: Window, offset: u32) -> Register {
        let end = usize::from(window.0.0) + offset as usize;
        while self.owners.len() <= end {
            self.temporary();
        }
        window.slot(offset)
    }

    pub(super) fn call(&mut self, call: &Call, period: Period, result: Register) {
        let window = self.window(result);
        let (callee, receiver) = match &call.receiver {
            None if call.op == Op::Call => self.callee(&call.callee, period, window),
            receiver => {
                let slot = self.reach(window, FRAME_CALLEE);
                let callee = self.operand_in(&call.callee, period, slot);
                let slot = self.reach(window, FRAME_THIS);
                let receiver = receiver.as_ref().map(|e| self.operand_in(e, period, slot));
                (callee, receiver.unwrap_or(callee))
            }
        };
        if (call.arguments.iter()).any(|argument| matches!(argument.kind, ExprKind::Spread(_))) {
            let op = match call.op {
                Op::Call => Op::CallList,
                _ => Op::ConstructList,
            };
            let list = self.argument_list(&call.arguments);
            self.emit(op, result, callee, receiver).instruction.extra = list.0.into();
        } else {
            self.reach(window, FRAME_NEW_TARGET);
            self.consecutive(&call.arguments);
            let range = register_range(window.0, call.arguments.len());
            self.emit(call.op, result, callee, receiver)
                .instruction
                .extra = range;
        }
        self.name_subject(self.describe(&call.callee));
    }

    /// Computes a function and the receiver that its syntax gives it.
    fn callee(&mut self, callee: &Expr, period: Period, window: Window) -> (Operand, Operand) {
        let slot = self.reach(window, FRAME_CALLEE);
        match &callee.kind {
            ExprKind::Member(object, key) => {
                let this = self.reach(window, FRAME_THIS);
                let object = self.operand_in(object, period, this);
                let key = self.operand_in(key, Period::NEVER, slot);
                self.at(callee.place, |this| this.get_member(slot, object, key));
                (held(slot), object)
            }
            ExprKind::SuperMember(parts) => {
                self.compute(callee, slot);
                let this = self.reach(window, FRAME_THIS);
                (held(slot), self.operand_in(&parts[2], period, this))
            }
            ExprKind::Dynamic(..) => {
                let this = self.reach(window, FRAME_THIS);
                self.scoped(|generator| {
                    let target = generator.target(callee, period);
                    generator.load(&target, slot);
                    if let Target::Dynamic(holder, ..) = target {
                        generator.call_runtime(Runtime::ReceiverOf, &[holder], this);
                    }
                });
                (held(slot), held(this))
            }
            ExprKind::Optional(inner) => {
                let (function, receiver) = self.callee(inner, period, window);
                self.cut_if_nullish(function);
                (function, receiver)
            }
            // `(a?.b)()` keeps its receiver.
            ExprKind::Chain(inner, _) if matches!(inner.kind, ExprKind::Member(..)) => {
                let this = self.reach(window, FRAME_THIS);
                let whole = |generator: &mut Self| {
                    let (_, receiver) = generator.callee(inner, period, window);
                    generator.copy(this, receiver);
                };
                self.chain(whole, |generator| {
                    generator.copy(slot, UNDEFINED);
                    generator.copy(this, UNDEFINED);
                });
                (held(slot), held(this))
            }
            _ => (self.operand_in(callee, period, slot), UNDEFINED),
        }
    }

    fn runtime_call(&mut self, function: Runtime, result: Register, push: impl FnOnce(&mut Self)) {
        self.scoped(|this| {
            let window = this.window(result);
            this.reach(window, FRAME_NEW_TARGET);
            let first = this.owners.len();
            push(this);
            let range = register_range(window.0, this.owners.len() - first);
            let callee = window.slot(FRAME_CALLEE);
            this.emit(
                Op::GetCell,
                callee,
                Operand::Constant(Constant::Runtime(function)),
                NONE,
            );
            this.emit(Op::Call, result, held(callee), UNDEFINED)
                .instruction
                .extra = range;
        });
    }

    pub(super) fn runtime(&mut self, function: Runtime, arguments: &[Expr], result: Register) {
        self.runtime_call(function, result, |this| _ = this.consecutive(arguments));
    }

    pub(super) fn call_runtime(
        &mut self,
        function: Runtime,
        arguments: &[Operand],
        result: Register,
    ) {
        self.runtime_call(function, result, |this| this.push_all(arguments));
    }

    /// Copies operands to consecutive new registers.
    pub(super) fn push_all(&mut self, operands: &[Operand]) {
        for &operand in operands {
            let register = self.temporary();
            self.copy(register, operand);
        }
    }

    /// Calls a runtime function for its effect.
    pub(super) fn perform_runtime(&mut self, function: Runtime, arguments: &[Operand]) {
        self.scoped(|this| {
            let unused = this.temporary();
            this.call_runtime(function, arguments, unused);
        });
    }

    pub(super) fn math(
        &mut self,
        op: Op,
        name: &Text,
        arguments: &[Expr],
        period: Period,
        result: Register,
    ) {
        let (guard, name) = (self.temporary(), self.text(name));
        self.emit(Op::MathGuard, guard, name, NONE)
            .instruction
            .extra = arguments.len() as u32;
        let mut so_far = self.operand_in(&arguments[0], period, result);
        let mut others: Vec<_> = arguments[1..]
            .iter()
            .map(|e| self.operand(e, period))
            .collect();
        let last = others.pop().unwrap_or(NONE);
        for operand in others {
            let partial = self.scratch(result);
            self.emit(op, partial, so_far, operand).instruction.extra = guard.0.into();
            so_far = held(partial);
        }
        self.emit(op, result, so_far, last).instruction.extra = guard.0.into();
    }
}
