//! `break`, `continue` and `return`, and what must happen on their way out.

use super::*;
use crate::tree::{JumpId, Stmt};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Break(JumpId),
    Continue(JumpId),
    Return,
}

/// Something around the current code that matters to a jump out of it.
pub enum Exit {
    Destination(Route, Label),
    /// The body of a splittable loop, and its watch register.
    Splittable(Register),
    /// An iterator to close, under the exception handler outside its loop.
    Iterator {
        source: Register,
        is_async: bool,
        catcher: Option<Catcher>,
    },
    Finally(Finally),
}

pub struct Finally {
    start: Label,
    /// Says how to go on afterwards: `FALL_THROUGH`, `RETHROW` or `FIRST_ROUTE` plus an index.
    then: Register,
    /// The exception or the return value.
    value: Register,
    routes: Vec<Route>,
}

const FALL_THROUGH: u32 = 0;
const RETHROW: u32 = 1;
const FIRST_ROUTE: u32 = 2;

impl Generator<'_> {
    pub(super) fn within(&mut self, exit: Exit, emit: impl FnOnce(&mut Self)) -> Exit {
        self.exits.push(exit);
        emit(self);
        self.exits.pop().expect("it was just pushed")
    }

    /// The exit that closes an iteration source, for the code that is about to be emitted.
    pub(super) fn closing(&self, source: Register, is_async: bool) -> Exit {
        Exit::Iterator {
            source,
            is_async,
            catcher: self.catcher,
        }
    }

    /// Takes a route. `result` is the value of a `return`.
    pub(super) fn leave(&mut self, route: Route, result: Operand) {
        for index in (0..self.exits.len()).rev() {
            match self.exits[index] {
                Exit::Destination(destination, label) if destination == route => {
                    return self.jump(label);
                }
                Exit::Destination(..) => {}
                Exit::Splittable(watch) => _ = self.perform(Op::LeaveLoop, held(watch), NONE),
                Exit::Iterator {
                    source,
                    is_async,
                    catcher,
                } => self.catching(catcher, |this| match is_async {
                    true => this.close_async_iterator(source),
                    false => _ = this.perform(Op::CloseIterator, held(source), NONE),
                }),
                Exit::Finally(ref mut finally) => {
                    if !finally.routes.contains(&route) {
                        finally.routes.push(route);
                    }
                    let number = finally.routes.iter().take_while(|&&r| r != route).count();
                    let Finally {
                        start, then, value, ..
                    } = *finally;
                    self.copy(
                        value,
                        if route == Route::Return {
                            result
                        } else {
                            UNDEFINED
                        },
                    );
                    self.copy(then, int(FIRST_ROUTE + number as u32));
                    return self.jump(start);
                }
            }
        }
        self.catching(None, |this| this.finish_call(result));
    }

    pub(super) fn try_finally(&mut self, body: &Stmt, last: &Stmt) {
        let (catcher, then, start) = (self.new_catcher(), self.temporary(), self.code.label());
        let finally = Exit::Finally(Finally {
            start,
            then,
            value: catcher.exception,
            routes: Vec::new(),
        });
        let emit_body = |this: &mut Self| this.catching(Some(catcher), |this| this.statement(body));
        let Exit::Finally(finally) = self.within(finally, emit_body) else {
            unreachable!("`within` gives back what it was given");
        };
        // Writing the value on every path keeps it from seeming live around a loop.
        self.copy(finally.value, UNDEFINED);
        self.copy(then, int(FALL_THROUGH));
        self.jump(start);
        self.code.bind(catcher.target);
        self.copy(then, int(RETHROW));
        self.code.bind(start);
        self.statement(last);

        let is = |number| (Op::JumpIfSame, held(then), int(number));
        self.only_if(is(FALL_THROUGH), false, |this| {
            for (number, &route) in (FIRST_ROUTE..).zip(&finally.routes) {
                this.only_if(is(number), true, |this| {
                    this.leave(route, held(finally.value))
                });
            }
            this.rethrow(finally.value);
        });
    }

    /// Throws an exception again. The flag tells the slow path that this is not its origin.
    pub(super) fn rethrow(&mut self, exception: Register) {
        self.perform(Op::Throw, held(exception), NONE)
            .instruction
            .flag = true;
    }

    /// Emits the handler that closes an iteration source.
    pub(super) fn close_and_rethrow(&mut self, catcher: Catcher, source: Register) {
        self.code.bind(catcher.target);
        self.perform(Op::CloseIterator, held(source), NONE)
            .instruction
            .flag = true;
        self.rethrow(catcher.exception);
    }
}
