//! Statements other than declarations and loops.

use super::declarations::declared_function;
use super::functions::JumpTarget;
use super::patterns::Mode;
use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::bindings::{BindingKind, Period};
use crate::source::Landmark;
use crate::tree::*;
use boa_ast::declaration::Binding;
use boa_ast::statement::{self, Block, LabelledItem};
use boa_ast::{Expression, Statement, StatementListItem};
use boa_interner::Sym;
use lateral_vm_shader::layout::FUNCTION_IS_DERIVED;
use lateral_vm_shader::runtime::Runtime;

impl Lowerer<'_> {
    /// Lowers the statements of the innermost scope, whose names have been declared.
    pub(super) fn statement_list(
        &mut self,
        items: &[StatementListItem],
        is_body: bool,
    ) -> Vec<Stmt> {
        let statements = self.items(items, is_body);
        let mut all = std::mem::take(&mut self.innermost().hoisted);
        all.extend(statements);
        all
    }

    /// `is_body` says that the items are a function's outermost, so each runs once, in order.
    pub(super) fn items(&mut self, items: &[StatementListItem], is_body: bool) -> Vec<Stmt> {
        let usings = self.usings_in(items);
        self.disposing(&usings, |this| this.each_item(items, is_body))
    }

    fn each_item(&mut self, items: &[StatementListItem], is_body: bool) -> Vec<Stmt> {
        let mut statements = Vec::new();
        for item in items {
            if let Some(function) = declared_function(item) {
                statements.extend(self.function_declaration(function));
                continue;
            }
            statements.push(match item {
                StatementListItem::Declaration(declaration) => self.declaration(declaration),
                StatementListItem::Statement(statement) if is_body => self.outermost(statement),
                StatementListItem::Statement(statement) => self.statement(statement),
            });
        }
        statements
    }

    fn outermost(&mut self, statement: &Statement) -> Stmt {
        if let Statement::Var(declaration) = statement {
            return self.var_declaration(declaration.0.as_ref(), true);
        }
        let lowered = self.statement(statement);
        if matches!(statement, Statement::Expression(Expression::SuperCall(_)))
            && self.function().is(FUNCTION_IS_DERIVED)
            && let Some(this) = self.lookup(Name::This)
        {
            self.initialization(this);
        }
        lowered
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Stmt {
        use Statement::*;
        match statement {
            Block(_) | Var(_) | Empty | Debugger | Expression(_) | Labelled(_) | Break(_)
            | Continue(_) | Return(_) | Throw(_) => self.labelled(statement, Vec::new()),
            _ => self.resetting_completion(|this| this.labelled(statement, Vec::new())),
        }
    }

    fn labelled(&mut self, statement: &Statement, mut labels: Vec<Sym>) -> Stmt {
        match statement {
            Statement::Labelled(labelled) => {
                labels.push(labelled.label());
                match labelled.item() {
                    LabelledItem::Statement(inner) => self.labelled(inner, labels),
                    LabelledItem::FunctionDeclaration(function) => {
                        let message = "A labelled function cannot be the body of a statement";
                        self.fail(message, start_of(&function.name()));
                        Stmt::Block(None, Vec::new())
                    }
                }
            }
            Statement::DoWhileLoop(node) => self.do_loop(node, labels),
            Statement::WhileLoop(node) => self.while_loop(node, labels),
            Statement::ForLoop(node) => self.for_loop(node, labels),
            Statement::ForInLoop(node) => self.for_in_loop(node, labels),
            Statement::ForOfLoop(node) => self.for_of_loop(node, labels),
            Statement::Switch(node) => self.breakable(labels, true, |this| this.switch(node)),
            _ if !labels.is_empty() => {
                self.breakable(labels, false, |this| this.statement(statement))
            }
            Statement::Block(block) => self.block(block),
            Statement::Var(declaration) => self.var_declaration(declaration.0.as_ref(), false),
            Statement::Empty | Statement::Debugger => Stmt::Block(None, Vec::new()),
            Statement::Expression(expression) => {
                let value = self.expression(expression);
                self.completed_by(value)
            }
            Statement::If(node) => Stmt::If(
                self.expression(node.cond()),
                Box::new(self.statement(node.body())),
                node.else_node()
                    .map(|other| Box::new(self.statement(other))),
            ),
            Statement::Break(node) => {
                Stmt::Break(self.jump_target(node.label(), |target| target.is_breakable))
            }
            Statement::Continue(node) => {
                Stmt::Continue(self.jump_target(node.label(), |target| target.is_loop))
            }
            Statement::Return(node) => Stmt::Return(node.target().map(|e| self.expression(e))),
            Statement::Throw(node) => {
                let place = self
                    .outline
                    .before(Landmark::Throw, start_of(node.target()));
                Stmt::Throw(self.expression(node.target()), place)
            }
            Statement::Try(node) => self.try_statement(node),
            Statement::With(node) => self.with(node),
        }
    }

    fn with(&mut self, node: &statement::With) -> Stmt {
        let subject = self.expression(node.expression());
        let (scope, object) = (
            self.open_scope(),
            self.declare(Name::Object, BindingKind::Hidden),
        );
        let start = self.initialize(object, self.runtime(Runtime::ToObject, vec![subject]));
        let body = self.statement(node.statement());
        self.close_scope();
        Stmt::Block(Some(scope), vec![Stmt::Expr(start), body])
    }

    fn block(&mut self, block: &Block) -> Stmt {
        let scope = self.open_scope();
        self.declare_lexicals(block.statement_list());
        let statements = self.statement_list(block.statement_list(), false);
        self.close_scope();
        Stmt::Block(Some(scope), statements)
    }

    pub(super) fn push_target(
        &mut self,
        labels: Vec<Sym>,
        is_breakable: bool,
        is_loop: bool,
    ) -> JumpId {
        let id = JumpId(self.jump_count);
        self.jump_count += 1;
        self.state_mut().targets.push(JumpTarget {
            id,
            labels,
            is_breakable,
            is_loop,
        });
        id
    }

    fn breakable(
        &mut self,
        labels: Vec<Sym>,
        is_switch: bool,
        lower: impl FnOnce(&mut Self) -> Stmt,
    ) -> Stmt {
        let id = self.push_target(labels, is_switch, false);
        let body = lower(self);
        self.state_mut().targets.pop();
        Stmt::Breakable(id, Box::new(body))
    }

    fn jump_target(&mut self, label: Option<Sym>, is_default: fn(&JumpTarget) -> bool) -> JumpId {
        let is_meant = |target: &&JumpTarget| match label {
            Some(label) => target.labels.contains(&label),
            None => is_default(target),
        };
        let found = self.state().targets.iter().rev().find(is_meant);
        found.map(|target| target.id).unwrap_or_else(|| {
            self.fail("Illegal break or continue statement", self.cursor);
            JumpId(0)
        })
    }

    fn switch(&mut self, node: &statement::Switch) -> Stmt {
        let subject = self.expression(node.val());
        let (start, scope) = (self.clock, self.open_scope());
        for case in node.cases() {
            self.refuse_usings(case.body());
            self.declare_lexicals(case.body());
        }
        let mut cases = Vec::new();
        for case in node.cases() {
            let test = case.condition().map(|test| self.expression(test));
            cases.push((test, self.items(case.body(), false)));
            // Later cases can be reached without passing this one's declarations.
            self.clock += 1;
            for id in &self.program.scopes[scope.0].bindings {
                let ready = &mut self.program.bindings[id.0].ready;
                if *ready != Period::ALWAYS {
                    ready.end = ready.end.min(self.clock);
                }
            }
        }
        let hoisted = std::mem::take(&mut self.innermost().hoisted);
        self.close_scope();
        Stmt::Switch(Box::new(Switch {
            subject,
            scope,
            hoisted,
            cases,
            period: self.since(start),
        }))
    }

    fn try_statement(&mut self, node: &statement::Try) -> Stmt {
        let mut statement = self.block(node.block());
        if let Some(catch) = node.catch() {
            let scope = self.open_scope();
            let target = catch.parameter().map(|parameter| {
                let kind = match parameter {
                    Binding::Identifier(_) => BindingKind::Caught,
                    Binding::Pattern(_) => BindingKind::Let,
                };
                self.declare_pattern(parameter, kind);
                self.binding_pattern(parameter, Mode::Initialize)
            });
            let body = self.resetting_completion(|this| this.block(catch.block()));
            self.close_scope();
            let catch = Catch {
                scope,
                target,
                body,
            };
            statement = Stmt::Catch(Box::new(statement), Box::new(catch));
        }
        match node.finally() {
            Some(last) => {
                let last = self.keeping_completion(|this| this.block(last.block()));
                Stmt::Finally(Box::new(statement), Box::new(last))
            }
            None => statement,
        }
    }
}
