//! The five kinds of loop.

use super::declarations::binding_place;
use super::disposal::Using;
use super::patterns::Mode;
use super::{Lowerer, start_of};
use crate::bindings::{BindingId, BindingKind};
use crate::source::{Landmark, Place};
use crate::tree::*;
use boa_ast::declaration::Variable;
use boa_ast::statement::iteration::{ForLoopInitializer, IterableLoopInitializer};
use boa_ast::statement::{DoWhileLoop, ForInLoop, ForLoop, ForOfLoop, WhileLoop};
use boa_ast::{Expression, Statement};
use boa_interner::Sym;

struct LoopSyntax<'a> {
    start: Option<&'a ForLoopInitializer>,
    test: Option<&'a Expression>,
    update: Option<&'a Expression>,
    body: &'a Statement,
    tests_first: bool,
}

impl<'a> LoopSyntax<'a> {
    fn plain(test: &'a Expression, body: &'a Statement, tests_first: bool) -> Self {
        Self {
            start: None,
            test: Some(test),
            update: None,
            body,
            tests_first,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn do_loop(&mut self, node: &DoWhileLoop, labels: Vec<Sym>) -> Stmt {
        let place = self.outline.after(Landmark::Do, self.cursor);
        let syntax = LoopSyntax::plain(node.cond(), node.body(), false);
        self.tested_loop(syntax, labels, place)
    }

    pub(super) fn while_loop(&mut self, node: &WhileLoop, labels: Vec<Sym>) -> Stmt {
        let place = self
            .outline
            .before(Landmark::While, start_of(node.condition()));
        let syntax = LoopSyntax::plain(node.condition(), node.body(), true);
        self.tested_loop(syntax, labels, place)
    }

    pub(super) fn for_loop(&mut self, node: &ForLoop, labels: Vec<Sym>) -> Stmt {
        let first_variable = |list: &[Variable]| list.first().map(|v| binding_place(v.binding()));
        let start = node.init().and_then(|start| match start {
            ForLoopInitializer::Expression(expression) => Some(start_of(expression)),
            ForLoopInitializer::Var(declaration) => first_variable(declaration.0.as_ref()),
            ForLoopInitializer::Lexical(lexical) => {
                first_variable(lexical.declaration().variable_list().as_ref())
            }
        });
        let place = match start.or(node.condition().or(node.final_expr()).map(start_of)) {
            Some(header) => self.outline.before(Landmark::For, header),
            None => self.outline.after(Landmark::For, self.cursor),
        };
        let syntax = LoopSyntax {
            start: node.init(),
            test: node.condition(),
            update: node.final_expr(),
            body: node.body(),
            tests_first: true,
        };
        let using = match node.init() {
            Some(ForLoopInitializer::Lexical(lexical)) => self.as_using(lexical.declaration()),
            _ => None,
        };
        let Some(using) = using else {
            return self.tested_loop(syntax, labels, place);
        };
        let scope = self.open_scope();
        let statements = self.disposing(&[using], |this| {
            vec![this.tested_loop(syntax, labels, place)]
        });
        self.close_scope();
        Stmt::Block(Some(scope), statements)
    }

    fn begin_loop(&mut self, labels: Vec<Sym>, place: Place) -> (LoopHead, u32) {
        let is_marked = |&label: &Sym| spells(&self.text_of(label), "splittable");
        let may_split = self.dialect.is_none() || labels.iter().any(is_marked);
        let column = place.column + 1;
        self.cursor = self.cursor.max(Place { column, ..place });
        self.state_mut().loop_depth += 1;
        let head = LoopHead {
            id: self.push_target(labels, true, true),
            place,
            scope: self.open_scope(),
            may_split,
            suspends: false,
            outer_reads: Vec::new(),
        };
        (head, self.state().suspensions)
    }

    fn end_loop(&mut self, (mut head, suspensions): (LoopHead, u32)) -> LoopHead {
        self.close_scope();
        let state = self.state_mut();
        state.targets.pop();
        state.loop_depth -= 1;
        if state.loop_depth == 0 {
            head.outer_reads = std::mem::take(&mut state.outer_reads);
        }
        head.suspends = state.suspensions != suspensions;
        head
    }

    fn tested_loop(&mut self, syntax: LoopSyntax, labels: Vec<Sym>, place: Place) -> Stmt {
        let open = self.begin_loop(labels, place);
        let function_count = self.program.functions.len();
        let start = syntax.start.map(|start| match start {
            ForLoopInitializer::Expression(expression) => Stmt::Expr(self.expression(expression)),
            ForLoopInitializer::Var(list) => self.var_declaration(list.0.as_ref(), false),
            ForLoopInitializer::Lexical(lexical) => {
                self.declare_variables(lexical.declaration());
                self.lexical_declaration(lexical.declaration())
            }
        });
        let first_time = self.clock;
        let early_test = syntax.test.filter(|_| syntax.tests_first);
        let early_test = early_test.map(|test| self.expression(test));
        let update = syntax.update.map(|update| self.expression(update));
        let header_has_closures = self.program.functions.len() != function_count;
        let body_time = self.clock;
        let body = self.statement(syntax.body);
        let body_period = self.since(body_time);
        let test = early_test.or_else(|| syntax.test.map(|test| self.expression(test)));
        Stmt::Loop(Box::new(Loop {
            head: self.end_loop(open),
            start,
            test,
            update,
            body,
            tests_first: syntax.tests_first,
            header_has_closures,
            period: self.since(first_time),
            body_period,
        }))
    }

    pub(super) fn for_in_loop(&mut self, node: &ForInLoop, labels: Vec<Sym>) -> Stmt {
        // Sloppy code may write `for (var key = value in object)`.
        let start = match node.initializer() {
            IterableLoopInitializer::Var(variable) => std::slice::from_ref(variable),
            _ => &[],
        };
        let start = self.var_declaration(start, false);
        let parts = (node.initializer(), node.target(), node.body());
        Stmt::Block(
            None,
            vec![start, self.for_each(Iteration::Keys, parts, labels)],
        )
    }

    pub(super) fn for_of_loop(&mut self, node: &ForOfLoop, labels: Vec<Sym>) -> Stmt {
        let iteration = if node.r#await() {
            self.state_mut().suspensions += 1;
            Iteration::AwaitedValues
        } else {
            Iteration::Values
        };
        let parts = (node.initializer(), node.iterable(), node.body());
        self.for_each(iteration, parts, labels)
    }

    fn declare_loop_variables(&mut self, variables: &IterableLoopInitializer) {
        match variables {
            IterableLoopInitializer::Let(names) => self.declare_pattern(names, BindingKind::Let),
            IterableLoopInitializer::Const(names) => {
                self.declare_pattern(names, BindingKind::Const)
            }
            _ => {}
        }
    }

    /// Disposes of the loop's variable at the end of each iteration.
    fn body_using(&mut self, variable: BindingId, using: Using, body: &Statement) -> Stmt {
        let scope = self.open_scope();
        let statements = self.disposing(&[using], |this| {
            let value = this.read(variable).at(using.place);
            vec![
                Stmt::Expr(this.resource(value, using)),
                this.statement(body),
            ]
        });
        self.close_scope();
        Stmt::Block(Some(scope), statements)
    }

    fn for_each(
        &mut self,
        iteration: Iteration,
        (variables, subject, body): (&IterableLoopInitializer, &Expression, &Statement),
        labels: Vec<Sym>,
    ) -> Stmt {
        use IterableLoopInitializer as Target;
        let place = self.outline.before(Landmark::For, start_of(subject));
        // The subject sees the loop's variables, but never initialised.
        let mut subject_place = place;
        let subject = self.node(start_of(subject), |this| {
            let scope = this.open_scope();
            this.declare_loop_variables(variables);
            let subject = this.expression(subject);
            subject_place = subject.place;
            this.close_scope();
            let mut bindings = this.program.scopes[scope.0].bindings.iter();
            if bindings.all(|&id| this.program.binding(id).references.is_empty()) {
                subject.kind
            } else {
                ExprKind::Sequence(Some(scope), vec![subject])
            }
        });
        let open = self.begin_loop(labels, place);
        self.declare_loop_variables(variables);
        let target_place = match variables {
            Target::Identifier(name) => start_of(name),
            Target::Var(variable) => binding_place(variable.binding()),
            Target::Let(names) | Target::Const(names) => binding_place(names),
            Target::Access(_) | Target::Pattern(_) => place,
        };
        let target = match variables {
            Target::Identifier(name) => self.name_pattern(*name, Mode::Assign),
            Target::Access(access) => Pattern::Target(self.access(access)),
            Target::Var(variable) => self.binding_pattern(variable.binding(), Mode::Assign),
            Target::Let(names) | Target::Const(names) => {
                self.binding_pattern(names, Mode::Initialize)
            }
            Target::Pattern(pattern) => self.pattern(pattern, Mode::Assign),
        };
        let using = match variables {
            Target::Const(name) => self.const_as_using(name),
            _ => None,
        };
        let body = match (using, &target) {
            (Some(using), &Pattern::Initialize(variable)) => {
                if iteration == Iteration::Keys {
                    self.fail("Invalid 'using' in for-in loop", using.place);
                }
                self.body_using(variable, using, body)
            }
            _ => self.statement(body),
        };
        Stmt::ForEach(Box::new(ForEach {
            head: self.end_loop(open),
            iteration,
            subject: subject.at(subject_place),
            target,
            target_place,
            body,
        }))
    }
}
