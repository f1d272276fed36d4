//! `for…in`, `for…of` and `for await`.

use super::exits::Route;
use super::loops::{LoopTest, SUSPENDS};
use super::patterns::Source;
use super::*;
use crate::bindings::Period;
use crate::tree::{ForEach, Iteration, LoopHead};
use lateral_vm_shader::runtime::Runtime;

impl Generator<'_> {
    pub(super) fn for_each(&mut self, node: &ForEach) {
        let source = self.fresh(&node.subject);
        self.ending_at(Route::Break(node.head.id), |this| match node.iteration {
            Iteration::Keys => this.for_in(node, source),
            Iteration::Values => this.for_of(node, source),
            Iteration::AwaitedValues => this.serial(&node.head, "it is a for await loop", |this| {
                this.for_await(node, source)
            }),
        });
    }

    /// Runs the body with the next value.
    fn visit(&mut self, node: &ForEach, next: Source) {
        self.ending_at(Route::Continue(node.head.id), |this| {
            this.scoped(|this| {
                this.enter(node.head.scope);
                this.scoped(|this| this.assign(&node.target, next, None, Period::ALWAYS));
                this.statement(&node.body);
            });
        });
    }

    fn for_in(&mut self, node: &ForEach, object: Register) {
        let [keys, count, index] = [(); 3].map(|()| self.temporary());
        self.call_runtime(Runtime::ForInKeys, &[held(object)], keys);
        let length = self.text(&tree::text("length"));
        self.get_member(count, held(keys), length);
        self.copy(index, int(0));
        let iteration = |this: &mut Self| {
            let (key, is_present) = (this.temporary(), this.temporary());
            this.get_member(key, held(keys), held(index));
            this.call_runtime(Runtime::ForInHas, &[held(object), held(key)], is_present);
            this.only_if((Op::JumpIfTruthy, held(is_present), NONE), true, |this| {
                this.visit(node, Source::Operand(held(key)));
            });
            this.emit(Op::Increment, index, held(index), int(1));
        };
        self.indexed_loop(&node.head, index, iteration, |_| held(count));
    }

    /// Emits a loop that goes on while the index is below the bound.
    fn indexed_loop(
        &mut self,
        head: &LoopHead,
        index: Register,
        iteration: impl FnOnce(&mut Self),
        bound: impl FnOnce(&mut Self) -> Operand,
    ) {
        if head.may_split && !head.suspends {
            let test =
                |this: &mut Self| LoopTest::new(Op::LoopIfLess, [held(index), bound(this)], index);
            return self.splittable(head, None, iteration, test);
        }
        self.serial(head, SUSPENDS, |this| {
            this.repeat(true, iteration, |this, body| {
                let bound = bound(this);
                this.jump_if(Op::JumpIfLess, held(index), bound, true, body);
            });
        });
    }

    fn for_of(&mut self, node: &ForEach, source: Register) {
        self.emit(Op::OpenIterator, source, held(source), NONE);
        self.name_subject(self.describe_iterable(&node.subject));
        let (index, catcher, end) = (self.temporary(), self.new_catcher(), self.code.label());
        self.copy(index, int(0));
        let iteration = |this: &mut Self| {
            let next = Source::Step(Op::IteratorValue, held(source), held(index));
            this.catching(Some(catcher), |this| this.visit(node, next));
            this.emit(Op::Increment, index, held(index), int(1));
        };
        let bound = |this: &mut Self| {
            let bound = this.temporary();
            this.at(node.target_place, |this| {
                this.emit(Op::IteratorBound, bound, held(source), held(index));
            });
            held(bound)
        };
        let exit = self.closing(source, false);
        self.within(exit, |this| {
            this.indexed_loop(&node.head, index, iteration, bound);
        });
        self.jump(end);
        self.close_and_rethrow(catcher, source);
        self.code.bind(end);
    }

    fn for_await(&mut self, node: &ForEach, source: Register) {
        self.call_runtime(Runtime::OpenAsyncIterator, &[held(source)], source);
        self.name_subject(self.describe(&node.subject));
        let (next, catcher, end) = (self.temporary(), self.new_catcher(), self.code.label());
        let exit = self.closing(source, true);
        let iteration = |this: &mut Self| {
            this.within(exit, |this| {
                this.catching(Some(catcher), |this| {
                    this.visit(node, Source::Operand(held(next)))
                });
            });
        };
        self.repeat(true, iteration, |this, body| {
            this.call_runtime(Runtime::StepAsyncIterator, &[held(source)], next);
            this.await_value(held(next), next);
            this.call_runtime(Runtime::ValueOrHole, &[held(next)], next);
            this.jump_if(Op::JumpIfSame, held(next), HOLE, false, body);
        });
        self.jump(end);
        self.code.bind(catcher.target);
        let ignored = self.new_catcher();
        self.catching(Some(ignored), |this| this.close_async_iterator(source));
        self.code.bind(ignored.target);
        self.rethrow(catcher.exception);
        self.code.bind(end);
    }
}
