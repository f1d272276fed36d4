//! Functions of every kind, and their parameters.

use super::patterns::Mode;
use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::bindings::{BindingId, BindingKind, Reference, ScopeId};
use crate::environment::VarPolicy;
use crate::source::Place;
use crate::tree::*;
use boa_ast::expression::Identifier;
use boa_ast::function::{FormalParameterList, FunctionBody};
use boa_ast::operations::{ContainsSymbol, bound_names, contains};
use boa_ast::property::MethodDefinitionKind;
use boa_ast::{Expression, LinearSpan};
use boa_interner::Sym;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::collections::HashSet;
use std::ops::Range;

pub const ASYNC_GENERATOR: u32 = FUNCTION_IS_ASYNC | FUNCTION_IS_GENERATOR;

/// What must be known of a function before its body.
pub struct Signature {
    pub name: Text,
    pub flags: u32,
    pub place: Place,
    pub source: Range<u32>,
    pub own_name: Option<Sym>,
    pub is_hoisted: bool,
    /// The object whose prototype `super.x` searches.
    pub home: Option<BindingId>,
    /// For a constructor, the function that defines its instances' fields.
    pub fields: Option<BindingId>,
}

impl Signature {
    pub fn new(name: Text, flags: u32, place: Place) -> Self {
        Self {
            name,
            flags,
            place,
            source: 0..0,
            own_name: None,
            is_hoisted: false,
            home: None,
            fields: None,
        }
    }
}

/// The syntax that all kinds of function share.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub parameters: &'a FormalParameterList,
    pub body: &'a FunctionBody,
    pub span: Option<LinearSpan>,
}

/// boa has a type for each kind of function, all with the same methods.
macro_rules! syntax {
    ($node:expr) => {
        $crate::lower::functions::Syntax {
            parameters: $node.parameters(),
            body: $node.body(),
            span: $node.linear_span().into(),
        }
    };
}
pub(super) use syntax;

/// A statement that encloses the one being lowered, and that a jump can name.
pub struct JumpTarget {
    pub id: JumpId,
    pub labels: Vec<Sym>,
    /// Whether `break` with no label means it.
    pub is_breakable: bool,
    pub is_loop: bool,
}

/// A function whose body is being lowered.
pub struct FunctionState {
    pub id: FunctionId,
    /// Where its outermost scope is among the open ones.
    pub scope_depth: usize,
    /// Likewise for the scope of its `var`s.
    pub var_depth: usize,
    pub own_name: Option<Sym>,
    pub is_hoisted: bool,
    pub home: Option<BindingId>,
    pub fields: Option<BindingId>,
    pub is_strict: bool,
    pub has_simple_parameters: bool,
    pub loop_depth: u32,
    /// See [`LoopHead::outer_reads`].
    pub outer_reads: Vec<(Reference, u32)>,
    /// How many `yield`s and `await`s it has so far.
    pub suspensions: u32,
    pub targets: Vec<JumpTarget>,
    /// The names of block-level functions that also have a `var`, as sloppy code expects.
    pub block_functions: HashSet<Sym>,
    /// The keys in `this.key = …`.
    pub assigned_keys: HashSet<Text>,
    pub forbids_arguments: bool,
    /// In `eval` code, the variable that holds the value of the last statement.
    pub completion: Option<BindingId>,
    /// The resources of the innermost scope that has `using` declarations.
    pub disposal: Option<BindingId>,
}

pub fn method_flags(kind: MethodDefinitionKind) -> u32 {
    match kind {
        MethodDefinitionKind::Generator => FUNCTION_IS_GENERATOR,
        MethodDefinitionKind::Async => FUNCTION_IS_ASYNC,
        MethodDefinitionKind::AsyncGenerator => ASYNC_GENERATOR,
        _ => 0,
    }
}

/// Whether the expression is a function or class that takes its name from where it is put.
pub fn is_anonymous(expression: &Expression) -> bool {
    match expression.flatten() {
        Expression::ArrowFunction(_) | Expression::AsyncArrowFunction(_) => true,
        Expression::FunctionExpression(node) => !node.has_binding_identifier(),
        Expression::GeneratorExpression(node) => !node.has_binding_identifier(),
        Expression::AsyncFunctionExpression(node) => !node.has_binding_identifier(),
        Expression::AsyncGeneratorExpression(node) => !node.has_binding_identifier(),
        Expression::ClassExpression(node) => node.name_scope().is_none(),
        _ => false,
    }
}

/// boa drops the parentheses in `(f) = function () {}`, but shows them by not naming the function.
pub fn is_named_by_parser(expression: &Expression) -> bool {
    !expression.flatten().is_anonymous_function_definition()
}

impl Lowerer<'_> {
    pub(super) fn state(&self) -> &FunctionState {
        self.functions.last().expect("a function is open")
    }

    pub(super) fn state_mut(&mut self) -> &mut FunctionState {
        self.functions.last_mut().expect("a function is open")
    }

    pub(super) fn function(&mut self) -> &mut Function {
        let id = self.state().id;
        &mut self.program.functions[id.0]
    }

    /// The innermost function that is not an arrow.
    pub(super) fn this_function(&self) -> &FunctionState {
        let mut states = self.functions.iter().rev();
        let found = states.find(|state| !self.program.functions[state.id.0].is(FUNCTION_IS_ARROW));
        found.expect("the top level is not an arrow")
    }

    pub(super) fn begin_function(&mut self, signature: Signature) {
        let mut flags = signature.flags;
        if self.functions.last().is_some_and(|outer| outer.is_strict) {
            flags |= FUNCTION_IS_STRICT;
        }
        if self.dialect.is_some() {
            if flags & (ASYNC_GENERATOR | FUNCTION_IS_CLASS) != 0 {
                let message = "The built-ins have no classes, generators or async functions";
                self.fail(message, signature.place);
            }
            flags = flags & !FUNCTION_IS_PLAIN | FUNCTION_IS_BUILTIN;
        }
        self.functions.push(FunctionState {
            id: FunctionId(self.program.functions.len()),
            scope_depth: self.scopes.len(),
            var_depth: self.scopes.len(),
            own_name: signature.own_name,
            is_hoisted: signature.is_hoisted,
            home: signature.home,
            fields: signature.fields,
            is_strict: flags & FUNCTION_IS_STRICT != 0,
            has_simple_parameters: true,
            loop_depth: 0,
            outer_reads: Vec::new(),
            suspensions: 0,
            targets: Vec::new(),
            block_functions: HashSet::new(),
            assigned_keys: HashSet::new(),
            forbids_arguments: false,
            completion: None,
            disposal: None,
        });
        let scope = self.open_scope();
        self.innermost().vars = VarPolicy::Hold;
        self.program.functions.push(Function {
            name: signature.name,
            place: signature.place,
            source: signature.source,
            flags,
            length: 0,
            instance_slots: 0,
            scope,
            prologue: None,
            parameters: Vec::new(),
            rest: None,
            body_scope: None,
            body: Vec::new(),
            arguments_use: ArgumentsUse::None,
            maps_arguments: false,
            declared_as: None,
            final_this: None,
            first_call: u32::MAX,
        });
    }

    pub(super) fn end_function(&mut self, body: Vec<Stmt>) -> FunctionId {
        self.function().body = body;
        self.function().instance_slots = self.state().assigned_keys.len() as u32;
        let is_top_level = self.functions.len() == 1;
        if !self.state().is_strict && self.state().has_simple_parameters && !is_top_level {
            let scope = self.function().scope;
            self.map_arguments(scope);
        }
        let state = self.functions.pop().expect("a function is open");
        self.scopes.truncate(state.scope_depth);
        state.id
    }

    fn map_arguments(&mut self, scope: ScopeId) {
        let mut parameters = self.program.scopes[scope.0].bindings.clone();
        parameters.retain(|&id| self.program.binding(id).kind == BindingKind::Parameter);
        let any_changes = (parameters.iter()).any(|&id| !self.program.binding(id).is_fixed());
        let function = self.function();
        function.maps_arguments = true;
        if any_changes && function.arguments_use == ArgumentsUse::Elements {
            function.arguments_use = ArgumentsUse::Object;
        }
        if function.arguments_use == ArgumentsUse::Object {
            for id in parameters {
                self.program.bindings[id.0].is_exposed = true;
                self.program.bindings[id.0].is_written_from_afar = true;
            }
        }
    }

    pub(super) fn lower_function(
        &mut self,
        mut signature: Signature,
        syntax: Syntax,
    ) -> FunctionId {
        if syntax.body.strict() {
            signature.flags |= FUNCTION_IS_STRICT;
        }
        if let Some(span) = syntax.span.filter(|_| signature.source.is_empty()) {
            signature.source = span.start().pos() as u32..span.end().pos() as u32;
        }
        self.begin_function(signature);
        let is_derived = self.function().is(FUNCTION_IS_DERIVED);
        if self.function().is(FUNCTION_IS_CLASS) && !is_derived {
            self.function().prologue = self.define_fields();
        }
        self.parameters(syntax.parameters);
        let body = self.function_body(syntax.body, syntax.parameters.has_expressions());
        if is_derived {
            self.note_final_this(syntax.body);
        }
        self.end_function(body)
    }

    fn note_final_this(&mut self, body: &FunctionBody) {
        let binding = self.lookup(Name::This).expect("a constructor has a this");
        let mut reference = self.refer(binding);
        if returns_anywhere(body) {
            reference.time = 0;
            self.program.bindings[binding.0].references.push(reference);
        }
        self.function().final_this = Some(reference);
    }

    fn parameters(&mut self, list: &FormalParameterList) {
        self.function().length = list.length();
        self.state_mut().has_simple_parameters = list.is_simple();
        for symbol in bound_names(list) {
            if !self.innermost().names.contains_key(&Name::Plain(symbol)) {
                self.declare(Name::Plain(symbol), BindingKind::Parameter);
            }
        }
        if list.has_expressions() {
            self.innermost().vars = VarPolicy::HoldApart;
            if self.may_gain_vars(|| contains(list, ContainsSymbol::DirectEval)) {
                self.function().prologue = Some(self.add_var_object());
            }
        }
        for parameter in list.as_ref() {
            let binding = parameter.variable().binding();
            let default = self.initializer(binding, parameter.init());
            let undefined = Literal::Value(Value::UNDEFINED);
            let default = default.filter(
                |default| !matches!(&default.kind, ExprKind::Literal(value) if *value == undefined),
            );
            let target = self.binding_pattern(binding, Mode::Initialize);
            if parameter.is_rest_param() {
                self.function().rest = Some(target);
            } else {
                self.function().parameters.push(Element { target, default });
            }
        }
    }

    /// Lowers a function or class expression, which is called `name` unless it has its own.
    pub(super) fn function_expression(&mut self, expression: &Expression, name: Text) -> ExprKind {
        self.function_with_name(expression, name, true)
    }

    /// Whether `eval` can add variables to the current function. `calls_eval` may be slow.
    pub(super) fn may_gain_vars(&self, calls_eval: impl FnOnce() -> bool) -> bool {
        self.outline.may_compile_text && !self.state().is_strict && calls_eval()
    }

    pub(super) fn function_with_name(
        &mut self,
        expression: &Expression,
        name: Text,
        binds_own_name: bool,
    ) -> ExprKind {
        let (flags, own_name, syntax): (_, Option<Identifier>, _) = match expression {
            Expression::ArrowFunction(node) => (FUNCTION_IS_ARROW, None, syntax!(node)),
            Expression::AsyncArrowFunction(node) => {
                (FUNCTION_IS_ARROW | FUNCTION_IS_ASYNC, None, syntax!(node))
            }
            Expression::FunctionExpression(node) => (FUNCTION_IS_PLAIN, node.name(), syntax!(node)),
            Expression::GeneratorExpression(node) => {
                (FUNCTION_IS_GENERATOR, node.name(), syntax!(node))
            }
            Expression::AsyncFunctionExpression(node) => {
                (FUNCTION_IS_ASYNC, node.name(), syntax!(node))
            }
            Expression::AsyncGeneratorExpression(node) => {
                (ASYNC_GENERATOR, node.name(), syntax!(node))
            }
            Expression::ClassExpression(node) => return self.class_expression(node, name),
            _ => unreachable!("the caller has seen a function or a class"),
        };
        let own_name = own_name.filter(|_| binds_own_name && !is_anonymous(expression));
        let own_name = own_name.map(Identifier::sym);
        let name = own_name.map_or(name, |symbol| self.text_of(symbol));
        let signature = Signature {
            own_name,
            ..Signature::new(name, flags, start_of(expression))
        };
        ExprKind::Closure(self.lower_function(signature, syntax))
    }

    /// Lowers a value that is about to be stored under `name`.
    pub(super) fn named(&mut self, expression: &Expression, name: Text) -> Expr {
        if !is_anonymous(expression) {
            return self.expression(expression);
        }
        let expression = expression.flatten();
        self.node(start_of(expression), |this| {
            this.function_expression(expression, name)
        })
    }
}

fn returns_anywhere(body: &FunctionBody) -> bool {
    use boa_ast::visitor::{VisitWith, Visitor};
    use std::ops::ControlFlow;

    struct Search;
    impl<'ast> Visitor<'ast> for Search {
        type BreakTy = ();

        fn visit_return(&mut self, _: &'ast boa_ast::statement::Return) -> ControlFlow<()> {
            ControlFlow::Break(())
        }

        fn visit_expression(&mut self, _: &'ast Expression) -> ControlFlow<()> {
            ControlFlow::Continue(())
        }
    }
    body.visit_with(&mut Search).is_break()
}
