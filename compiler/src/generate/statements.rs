//! Statements other than loops.

use super::exits::{Exit, Route};
use super::patterns::Source;
use super::*;
use crate::bindings::Period;
use crate::tree::{Catch, Expr, Stmt};

impl Generator<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        statements
            .iter()
            .for_each(|statement| self.statement(statement));
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        self.scoped(|this| this.statement_kind(statement));
    }

    fn statement_kind(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(expr) => self.effect(expr),
            Stmt::Block(scope, statements) => {
                scope.inspect(|&scope| self.enter(scope));
                self.statements(statements);
            }
            Stmt::If(test, body, other) => self.if_statement(test, body, other.as_deref()),
            Stmt::Loop(node) => self.with_invariants(&node.head, |this| this.tested_loop(node)),
            Stmt::ForEach(node) => self.with_invariants(&node.head, |this| {
                this.at(node.subject.place, |this| this.for_each(node));
            }),
            Stmt::Switch(switch) => self.switch(switch),
            Stmt::Breakable(id, body) => {
                self.ending_at(Route::Break(*id), |this| this.statement(body));
            }
            Stmt::Break(id) => self.leave(Route::Break(*id), NONE),
            Stmt::Continue(id) => self.leave(Route::Continue(*id), NONE),
            Stmt::Return(None) => self.leave(Route::Return, UNDEFINED),
            Stmt::Return(Some(expr)) => self.at(expr.place, |this| {
                let operand = this.return_value(expr);
                this.leave(Route::Return, operand);
            }),
            Stmt::Throw(expr, place) => {
                let operand = self.immediate(expr);
                self.at(*place, |this| _ = this.perform(Op::Throw, operand, NONE));
            }
            Stmt::Rethrow(expr) => {
                let exception = self.fresh(expr);
                self.rethrow(exception);
            }
            Stmt::Catch(body, catch) => self.try_catch(body, catch),
            Stmt::Finally(body, last) => self.try_finally(body, last),
        }
    }

    /// Emits code that `route` leaves by going to its end.
    pub(super) fn ending_at(&mut self, route: Route, emit: impl FnOnce(&mut Self)) {
        let end = self.code.label();
        self.within(Exit::Destination(route, end), emit);
        self.code.bind(end);
    }

    fn if_statement(&mut self, test: &Expr, body: &Stmt, other: Option<&Stmt>) {
        if other.is_none() && self.selection(test, body) {
            return;
        }
        let (otherwise, end) = (self.code.label(), self.code.label());
        self.branch(test, false, otherwise);
        self.statement(body);
        if other.is_some() {
            self.jump(end);
        }
        self.code.bind(otherwise);
        other.inspect(|other| self.statement(other));
        self.code.bind(end);
    }

    pub(super) fn new_catcher(&mut self) -> Catcher {
        Catcher {
            target: self.code.label(),
            exception: self.temporary(),
        }
    }

    fn try_catch(&mut self, body: &Stmt, catch: &Catch) {
        let (catcher, end) = (self.new_catcher(), self.code.label());
        self.catching(Some(catcher), |this| this.statement(body));
        self.jump(end);
        self.code.bind(catcher.target);
        self.enter(catch.scope);
        if let Some(target) = &catch.target {
            let exception = Source::Operand(held(catcher.exception));
            self.assign(target, exception, None, Period::NEVER);
        }
        self.statement(&catch.body);
        self.code.bind(end);
    }
}
