//! Generators and async functions. They run in their own frame, which `Suspend` saves, and
//! `builtins/language/` resumes it.

use super::exits::Route;
use super::variables::CALLEE;
use super::*;
use crate::tree::{Expr, ExprKind};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;

#[derive(Clone, Copy)]
pub struct Coroutine {
    /// The generator object, or the record of an async function's call.
    state: Register,
    /// The block that the frame is saved in.
    frame: Register,
    /// The instruction that gives the frame's size, which is known only at the end.
    size_line: usize,
}

impl Generator<'_> {
    fn coroutine(&self) -> Coroutine {
        self.coroutine
            .expect("the parser allows suspending only in coroutines")
    }

    fn create_coroutine(&mut self, creator: Runtime) -> Coroutine {
        let (state, frame) = (self.temporary(), self.temporary());
        let size_line = self.code.lines.len();
        self.copy(frame, int(0));
        self.emit(Op::Allocate, frame, int(KIND_BLOCK), held(frame));
        self.call_runtime(creator, &[held(frame), held(CALLEE)], state);
        *self.coroutine.insert(Coroutine {
            state,
            frame,
            size_line,
        })
    }

    pub(super) fn fill_in_frame_size(&mut self) {
        if let Some(coroutine) = self.coroutine {
            self.code.lines[coroutine.size_line].instruction.b = int(self.frame_size as u32);
        }
    }

    /// Returns the generator object to the caller. The body goes on at the first `next`.
    pub(super) fn start_generator(&mut self) {
        let coroutine = self.create_coroutine(if self.function.is(FUNCTION_IS_ASYNC) {
            Runtime::CreateAsyncGenerator
        } else {
            Runtime::CreateGenerator
        });
        self.scoped(|this| {
            let unused = this.temporary();
            this.emit(
                Op::Suspend,
                unused,
                held(coroutine.frame),
                held(coroutine.state),
            );
        });
    }

    /// Emits the parameters and body of an async function, whose exceptions reject its promise.
    pub(super) fn async_function(&mut self, body: impl FnOnce(&mut Self)) {
        let state = self.create_coroutine(Runtime::CreateAsyncCall).state;
        let catcher = self.new_catcher();
        self.catching(Some(catcher), body);
        self.code.bind(catcher.target);
        let promise = catcher.exception;
        self.call_runtime(
            Runtime::RejectAsyncCall,
            &[held(state), held(catcher.exception)],
            promise,
        );
        self.perform(Op::Return, held(promise), NONE);
    }

    /// Ends a coroutine. Returns what its frame returns.
    pub(super) fn finish_coroutine(&mut self, result: Operand) -> Operand {
        let (state, spare) = (held(self.coroutine().state), self.temporary());
        if self.function.is(FUNCTION_IS_GENERATOR) {
            self.copy(spare, UNDEFINED);
            self.emit(Op::Store, spare, state, int(GENERATOR_FRAME));
            return result;
        }
        self.call_runtime(Runtime::ResolveAsyncCall, &[state, result], spare);
        held(spare)
    }

    /// The operand of `return`, which an async generator awaits.
    pub(super) fn return_value(&mut self, expr: &Expr) -> Operand {
        let operand = self.immediate(expr);
        if !self.function.is(FUNCTION_IS_GENERATOR) || !self.function.is(FUNCTION_IS_ASYNC) {
            return operand;
        }
        let awaited = self.temporary();
        self.await_value(operand, awaited);
        held(awaited)
    }

    /// Emits `await`, `yield`, `yield*` or a module's pause. `sent` must be scratch.
    pub(super) fn suspension(&mut self, expr: &Expr, sent: Register) {
        let (ExprKind::Await(inner) | ExprKind::Yield(inner) | ExprKind::YieldEach(inner)) =
            &expr.kind
        else {
            self.copy(sent, held(self.coroutine().state));
            return self.suspend(sent, false);
        };
        self.compute(inner, sent);
        match expr.kind {
            ExprKind::Await(_) => return self.await_value(held(sent), sent),
            ExprKind::YieldEach(_) => {
                let state = held(self.coroutine().state);
                self.call_runtime(Runtime::DelegateTo, &[state, held(sent)], sent);
                self.name_subject(self.describe(inner));
            }
            _ if self.function.is(FUNCTION_IS_ASYNC) => self.await_value(held(sent), sent),
            _ => {}
        }
        self.suspend(sent, true);
    }

    pub(super) fn await_value(&mut self, operand: Operand, result: Register) {
        let state = held(self.coroutine().state);
        self.call_runtime(Runtime::AwaitValue, &[state, operand], result);
        self.suspend(result, false);
    }

    /// Suspends with the value in `register`, which then takes the value that is sent.
    fn suspend(&mut self, register: Register, may_return: bool) {
        let Coroutine { state, frame, .. } = self.coroutine();
        self.emit(Op::Suspend, register, held(frame), held(register));
        self.scoped(|this| {
            let mode = this.temporary();
            this.emit(Op::Load, mode, held(state), int(GENERATOR_RESUME_MODE));
            let is = |wanted| (Op::JumpIfSame, held(mode), int(wanted));
            this.only_if(is(RESUME_NEXT), false, |this| {
                if may_return {
                    this.only_if(is(RESUME_RETURN), true, |this| {
                        this.leave(Route::Return, held(register))
                    });
                }
                this.rethrow(register);
            });
        });
    }

    pub(super) fn close_async_iterator(&mut self, source: Register) {
        self.scoped(|this| {
            let outcome = this.temporary();
            this.call_runtime(Runtime::ReturnAsyncIterator, &[held(source)], outcome);
            this.only_if((Op::JumpIfSame, held(outcome), HOLE), false, |this| {
                this.await_value(held(outcome), outcome);
                this.perform_runtime(Runtime::RequireIteratorResult, &[held(outcome)]);
            });
        });
    }
}
