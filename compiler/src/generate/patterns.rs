//! Gives values to declarations, assignment targets and destructuring patterns.

use super::*;
use crate::bindings::Period;
use crate::tree::{Destructuring, Element, Expr, ExprKind, Pattern};
use lateral_vm_shader::runtime::Runtime;

/// Where a value comes from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Expr(&'a Expr),
    Operand(Operand),
    /// An instruction and its operands.
    Step(Op, Operand, Operand),
    Runtime(Runtime, &'a [Operand]),
}

/// Whether giving a value to the element can throw.
fn may_throw(element: &Element) -> bool {
    element.default.is_some() || !matches!(element.target, Pattern::Initialize(_))
}

impl Generator<'_> {
    pub(super) fn assign_expr(
        &mut self,
        pattern: &Pattern,
        source: &Expr,
        period: Period,
    ) -> Operand {
        // Nothing reads this variable, so its value is needed only if computing it has effects.
        if let Pattern::Initialize(id) = pattern
            && self.tables.variables[id.0].is_none()
            && self.program.binding(*id).shared.is_none()
        {
            self.effect(source);
            return UNDEFINED;
        }
        self.assign(pattern, Source::Expr(source), None, period)
    }

    /// Returns the value. `period` covers the pattern and the source.
    pub(super) fn assign(
        &mut self,
        pattern: &Pattern,
        source: Source,
        default: Option<&Expr>,
        period: Period,
    ) -> Operand {
        let fetch = |this: &mut Self, register, later| this.fetch(source, default, register, later);
        let subject = match (source, pattern) {
            (Source::Expr(expr), Pattern::Array(_)) => self.describe_iterable(expr),
            (Source::Expr(expr), Pattern::Object(_)) => self.describe(expr),
            _ => None,
        };
        match pattern {
            Pattern::Initialize(id) => {
                let register = self.tables.variables[id.0];
                // Until it is initialised, a variable that is not read early is as good as scratch.
                let unused = register.filter(|_| !self.program.binding(*id).is_read_early);
                unused.inspect(|&register| self.set_owner(register, None));
                let operand = fetch(self, register, Period::NEVER);
                unused.inspect(|&register| self.own(*id, register));
                self.initialize(*id, operand);
                operand
            }
            Pattern::Target(target) => {
                let target = self.target(target, period);
                let operand = fetch(self, self.direct_register(&target), Period::NEVER);
                self.store(&target, operand);
                operand
            }
            Pattern::Array(array) => {
                let operand = fetch(self, None, array.period);
                let place = match source {
                    Source::Expr(expr) => expr.place,
                    _ => array.place,
                };
                self.scoped(|this| this.destructure_array(array, operand, subject, place));
                operand
            }
            Pattern::Object(object) => {
                let operand = fetch(self, None, object.period);
                self.scoped(|this| this.destructure_object(object, operand, subject));
                operand
            }
        }
    }

    /// Gets a value, in the `preferred` register if that can be done safely.
    fn fetch(
        &mut self,
        source: Source,
        default: Option<&Expr>,
        preferred: Option<Register>,
        later: Period,
    ) -> Operand {
        let register = match (source, default, preferred) {
            (Source::Operand(operand), None, _) => return operand,
            (Source::Expr(expr), None, None) => return self.operand(expr, later),
            (_, None, Some(preferred)) => preferred,
            (_, _, Some(preferred)) => self.scratch(preferred),
            (_, _, None) => self.temporary(),
        };
        match source {
            Source::Expr(expr) => self.compute(expr, register),
            Source::Operand(operand) => self.copy(register, operand),
            Source::Step(Op::GetElement, object, key) => self.get_member(register, object, key),
            Source::Step(op, b, c) => _ = self.emit(op, register, b, c),
            Source::Runtime(function, arguments) => {
                self.call_runtime(function, arguments, register)
            }
        }
        self.apply_default(register, default);
        held(register)
    }

    pub(super) fn assign_element(&mut self, element: &Element, source: Source, period: Period) {
        self.scoped(|this| this.assign(&element.target, source, element.default.as_ref(), period));
    }

    fn destructure_array(
        &mut self,
        pattern: &Destructuring<Option<Element>>,
        iterable: Operand,
        subject: Option<Text>,
        place: Place,
    ) {
        let source = self.temporary();
        self.at(place, |this| {
            _ = this.emit(Op::OpenIterator, source, iterable, NONE)
        });
        self.name_subject(subject);
        let take_all = |this: &mut Self| {
            for (index, item) in (0..).map(int).zip(&pattern.items) {
                let take = Source::Step(Op::IteratorTake, held(source), index);
                match item {
                    Some(element) => this.assign_element(element, take, pattern.period),
                    None => this.scoped(|this| {
                        let unused = this.temporary();
                        this.emit(Op::IteratorBound, unused, held(source), index);
                    }),
                }
            }
            if let Some(rest) = &pattern.rest {
                let arguments = [held(source), int(pattern.items.len() as u32)];
                let others = Source::Runtime(Runtime::IteratorRest, &arguments);
                this.assign(rest, others, None, pattern.period);
            }
        };
        let rest_may_throw = !matches!(pattern.rest, None | Some(Pattern::Initialize(_)));
        if rest_may_throw || pattern.items.iter().flatten().any(may_throw) {
            let (catcher, end) = (self.new_catcher(), self.code.label());
            // A generator can be told to return while it waits in a default.
            let exit = self.closing(source, false);
            self.within(exit, |this| this.catching(Some(catcher), take_all));
            self.jump(end);
            self.close_and_rethrow(catcher, source);
            self.code.bind(end);
        } else {
            take_all(self);
        }
        self.perform(Op::CloseIterator, held(source), NONE);
    }

    fn destructure_object(
        &mut self,
        pattern: &Destructuring<(Expr, Element)>,
        object: Operand,
        subject: Option<Text>,
    ) {
        self.only_if((Op::JumpIfNullish, object, NONE), true, |this| {
            let first_key = match pattern.items.first().map(|(key, _)| &key.kind) {
                Some(ExprKind::Literal(key)) => this.literal(key),
                _ => UNDEFINED,
            };
            let subject = subject.map_or(UNDEFINED, |subject| this.text(&subject));
            let first = pattern.items.first();
            this.at(first.map_or(pattern.place, |(key, _)| key.place), |this| {
                this.perform_runtime(
                    Runtime::RequireDestructurable,
                    &[object, first_key, subject],
                );
            });
        });
        let mut keys = Vec::new();
        for (key, element) in &pattern.items {
            let operand = self.operand(key, pattern.period);
            let get = Source::Step(Op::GetElement, object, operand);
            self.at(key.place, |this| {
                this.assign_element(element, get, pattern.period)
            });
            keys.push(operand);
        }
        let Some(rest) = &pattern.rest else {
            return;
        };
        let (copy, excluded) = (self.temporary(), self.temporary());
        let shape = Constant::Shape(self.tables.shapes.insert_full(Vec::new()).0 as u32);
        self.emit(Op::NewObject, copy, Operand::Constant(shape), NONE);
        self.list_of(&keys, excluded);
        let arguments = [held(copy), object, held(excluded)];
        let others = Source::Runtime(Runtime::CopyDataProperties, &arguments);
        self.assign(rest, others, None, pattern.period);
    }

    pub(super) fn list_of(&mut self, elements: &[Operand], result: Register) {
        let range = super::expressions::register_range(self.next_register(), elements.len());
        self.scoped(|this| this.push_all(elements));
        self.emit(Op::NewArray, result, NONE, NONE)
            .instruction
            .extra = range;
    }
}
