//! `using` and `await using`. A scope that has them keeps its resources in a record, and disposes of
//! them in a `finally`.

use super::Lowerer;
use super::declarations::binding_place;
use crate::bindings::BindingId;
use crate::source::Place;
use crate::tree::*;
use boa_ast::declaration::{Binding, LexicalDeclaration};
use boa_ast::{Declaration, StatementListItem};
use lateral_vm_shader::layout::FUNCTION_IS_ASYNC;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// A `using` declaration.
#[derive(Clone, Copy)]
pub struct Using {
    pub place: Place,
    is_async: bool,
    /// How many variables it has.
    count: usize,
}

impl Lowerer<'_> {
    pub(super) fn as_using(&self, declaration: &LexicalDeclaration) -> Option<Using> {
        let variables = declaration.variable_list().as_ref();
        let (first, count) = (variables.first()?.binding(), variables.len());
        let is_async = match declaration {
            LexicalDeclaration::Let(_) => return None,
            LexicalDeclaration::Const(_) => self.const_as_using(first)?.is_async,
            LexicalDeclaration::Using(_) => false,
            LexicalDeclaration::AwaitUsing(_) => true,
        };
        Some(Using {
            place: binding_place(first),
            is_async,
            count,
        })
    }

    /// For the first variable of what boa has read as a `const`.
    pub(super) fn const_as_using(&self, binding: &Binding) -> Option<Using> {
        let place = binding_place(binding);
        let is_async = self.outline.using_declaration(place)?.await_at.is_some();
        Some(Using {
            place,
            is_async,
            count: 1,
        })
    }

    pub(super) fn usings_in(&self, items: &[StatementListItem]) -> Vec<Using> {
        let as_using = |item: &StatementListItem| match item {
            StatementListItem::Declaration(declaration) => match &**declaration {
                Declaration::Lexical(lexical) => self.as_using(lexical),
                _ => None,
            },
            StatementListItem::Statement(_) => None,
        };
        items.iter().filter_map(as_using).collect()
    }

    /// For the top level of a classic script or of `eval` code, and the cases of a `switch`.
    pub(super) fn refuse_usings(&mut self, items: &[StatementListItem]) {
        if let Some(using) = self.usings_in(items).first() {
            self.fail(
                "A `using` declaration here needs a block around it",
                using.place,
            );
        }
    }

    /// Lowers code of the innermost scope that has these declarations.
    pub(super) fn disposing(
        &mut self,
        usings: &[Using],
        lower: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Vec<Stmt> {
        if usings.is_empty() {
            return lower(self);
        }
        let disposal = self.hidden();
        let start = self.initialize(disposal, self.runtime(Runtime::OpenDisposal, Vec::new()));
        let outer = self.state_mut().disposal.replace(disposal);
        let body = Stmt::Block(None, lower(self));
        self.state_mut().disposal = outer;
        let body = self.noting_failure(body, disposal, true);

        // Each awaited resource needs at most one wait, so there is no need for a loop.
        let mut ending = Vec::new();
        for using in usings.iter().filter(|using| using.is_async) {
            if !self.function().is(FUNCTION_IS_ASYNC) {
                self.fail("Unexpected token 'using'", using.place);
            }
            ending.extend((0..using.count).map(|_| self.awaited_step(disposal)));
        }
        ending.push(Stmt::Expr(self.disposal_call(
            Runtime::FinishDisposal,
            disposal,
            [],
        )));
        let ending = Box::new(Stmt::Block(None, ending));
        vec![Stmt::Expr(start), Stmt::Finally(Box::new(body), ending)]
    }

    /// Adds the value to the resources of the innermost [`Self::disposing`], and gives it.
    pub(super) fn resource(&mut self, value: Expr, using: Using) -> Expr {
        // A declaration that has been refused has none.
        let Some(disposal) = self.state().disposal else {
            return value;
        };
        let (place, is_async) = (value.place, self.value(Value::boolean(using.is_async)));
        self.disposal_call(Runtime::AddResource, disposal, [value, is_async])
            .at(place)
    }

    fn disposal_call<const COUNT: usize>(
        &mut self,
        function: Runtime,
        disposal: BindingId,
        more: [Expr; COUNT],
    ) -> Expr {
        let mut arguments = vec![self.read(disposal)];
        arguments.extend(more);
        self.runtime(function, arguments)
    }

    fn awaited_step(&mut self, disposal: BindingId) -> Stmt {
        self.state_mut().suspensions += 1;
        let must_wait = self.disposal_call(Runtime::StepDisposal, disposal, []);
        let (record, key) = (self.read(disposal), self.string(text("pending")));
        let pending = self.leaf(ExprKind::Member(Box::new(record), Box::new(key)));
        let wait = Stmt::Expr(self.leaf(ExprKind::Await(Box::new(pending))));
        let wait = self.noting_failure(wait, disposal, false);
        Stmt::If(must_wait, Box::new(wait), None)
    }

    /// An exception from the scope's body goes on, and a disposer's waits for the other disposers.
    fn noting_failure(&mut self, statement: Stmt, disposal: BindingId, is_body: bool) -> Stmt {
        let (scope, exception) = (self.open_scope(), self.hidden());
        let target = Some(self.initialization(exception));
        let arguments = [self.read(exception), self.value(Value::boolean(is_body))];
        let noted = self.disposal_call(Runtime::NoteFailure, disposal, arguments);
        self.close_scope();
        let body = match is_body {
            true => Stmt::Rethrow(noted),
            false => Stmt::Expr(noted),
        };
        Stmt::Catch(
            Box::new(statement),
            Box::new(Catch {
                scope,
                target,
                body,
            }),
        )
    }
}
