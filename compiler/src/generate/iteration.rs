//! `for…in`, `for…of` and `for await`.

use super::exits::Route;
use super::loops::{LoopTest, SUSPENDS};
use super::patterns::Source;
use super::*;
use crate::Streams;
use crate::bindings::Period;
use crate::tree::{ForEach, Iteration, LoopHead};
use lateral_vm_shader::runtime::Runtime;

impl Generator<'_> {
    pub(super) fn for_each(&mut self, node: &ForEach) {
        let source = self.fresh(&node.subject);
        self.ending_at(Route::Break(node.head.id), |this| match node.iteration {
            Iteration::Keys => this.for_in(node, source),
            Iteration::Values => this.for_of(node, source),
            Iteration::AwaitedValues => match this.why_awaits_each(&node.head) {
                Some(reason) => {
                    this.serial(&node.head, reason, |this| this.for_await(node, source))
                }
                None => this.for_await(node, source),
            },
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

    /// Runs the body with each value of an iteration source.
    fn visit_all(&mut self, node: &ForEach, source: Register, catcher: Catcher) {
        let index = self.temporary();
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
        self.indexed_loop(&node.head, index, iteration, bound);
    }

    fn for_of(&mut self, node: &ForEach, source: Register) {
        self.emit(Op::OpenIterator, source, held(source), NONE);
        self.name_subject(self.describe_iterable(&node.subject));
        let (catcher, end) = (self.new_catcher(), self.code.label());
        let exit = self.closing(source, false);
        self.within(exit, |this| this.visit_all(node, source, catcher));
        self.jump(end);
        self.close_and_rethrow(catcher, source);
        self.code.bind(end);
    }

    /// Why a `for await` cannot go through the values that are at hand as a splittable loop.
    fn why_awaits_each(&self, head: &LoopHead) -> Option<&'static str> {
        // Its random streams would follow the pieces in which a pipe happens to deliver the input.
        let is_seeded = self.program.streams == Streams::ByLoop;
        (head.suspends.then_some(SUSPENDS))
            .or(is_seeded.then_some("a for await loop is not split with --seed or --verify"))
    }

    fn for_await(&mut self, node: &ForEach, source: Register) {
        self.call_runtime(Runtime::OpenAsyncIterator, &[held(source)], source);
        self.name_subject(self.describe(&node.subject));
        let (next, catcher, end) = (self.temporary(), self.new_catcher(), self.code.label());
        let exit = self.closing(source, true);
        let awaits_each = self.why_awaits_each(&node.head).is_some();
        let iteration = |this: &mut Self| {
            this.within(exit, |this| match awaits_each {
                true => this.catching(Some(catcher), |this| {
                    this.visit(node, Source::Operand(held(next)))
                }),
                false => this.visit_all(node, next, catcher),
            });
        };
        self.repeat(true, iteration, |this, body| {
            this.call_runtime(Runtime::StepAsyncIterator, &[held(source)], next);
            this.await_value(held(next), next);
            // Given the source, it gives an iteration source of the value and those at hand after it.
            let drawn_from = if awaits_each { UNDEFINED } else { held(source) };
            this.call_runtime(Runtime::ValueOrHole, &[held(next), drawn_from], next);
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
