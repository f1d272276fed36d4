//! Both sides of `eval`: the call, which exposes its variables, and the code that then uses them.

use super::functions::Signature;
use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::EvalGoal;
use crate::bindings::{BindingId, BindingKind, Shared};
use crate::environment::*;
use crate::error::CompileError;
use crate::parse::{DISGUISED_USING, Grammar, parse};
use crate::source::{self, Place};
use crate::tree::*;
use boa_ast::function::FunctionBody;
use boa_ast::{Expression, Statement, StatementListItem};
use boa_interner::{Interner, Sym};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// Function 0 stands for all the code around the call, and function 1 is the text.
pub fn eval(source: &[u16], environment: &[u16], goal: EvalGoal) -> Result<Program, CompileError> {
    let environment = Environment::decode(environment)
        .ok_or_else(|| CompileError::new("The environment for eval is not valid", Place::START))?;
    let grammar = match environment.rules.is_strict {
        true => Grammar::StrictScript,
        false => Grammar::Script,
    };
    let mut interner = Interner::new();
    let parsed = parse(source, grammar, &mut interner)?;
    let mut lowerer = Lowerer::new(interner, &parsed.outline);
    lowerer.restore(&environment);
    let is_strict = environment.rules.is_strict || parsed.body.strict();
    let flags = FUNCTION_IS_ARROW | if is_strict { FUNCTION_IS_STRICT } else { 0 };
    lowerer.begin_function(Signature::new(text("eval"), flags, Place::START));
    lowerer.top_depth = lowerer.scopes.len() - 1;
    let statements = match goal {
        EvalGoal::Code => lowerer.eval_code(&parsed.body, is_strict),
        EvalGoal::Enclosed => lowerer.eval_code(&parsed.body, true),
        EvalGoal::Function { head_length } => {
            let (_, body_place) = source::scan(source.get(..head_length).unwrap_or(source))?;
            lowerer.function_from_text(&parsed.body, body_place)
        }
    };
    lowerer.finish(statements)
}

/// The function in `(function anonymous(…) {…})`, and its body.
fn sole_function(code: &FunctionBody) -> Option<(&Expression, &FunctionBody)> {
    let [StatementListItem::Statement(statement)] = code.statements() else {
        return None;
    };
    let Statement::Expression(expression) = &**statement else {
        return None;
    };
    let body = match expression.flatten() {
        Expression::FunctionExpression(node) => node.body(),
        Expression::GeneratorExpression(node) => node.body(),
        Expression::AsyncFunctionExpression(node) => node.body(),
        Expression::AsyncGeneratorExpression(node) => node.body(),
        _ => return None,
    };
    Some((expression.flatten(), body))
}

impl Lowerer<'_> {
    /// Opens the scopes around the call.
    fn restore(&mut self, environment: &Environment) {
        let rules = environment.rules;
        let flags = if rules.allows_super_call {
            FUNCTION_IS_DERIVED
        } else {
            0
        };
        self.program.is_eval = true;
        self.begin_function(Signature::new(text(""), flags, Place::START));
        self.innermost().vars = VarPolicy::PassOn;
        self.state_mut().forbids_arguments = rules.forbids_arguments;
        for outer in &environment.scopes {
            let scope = self.open_scope();
            self.program.scopes[scope.0].block_length = outer.block_length;
            self.innermost().vars = outer.vars;
            for (role, kind, word) in &outer.variables {
                let id = self.restore_variable(role, *kind);
                self.program.bindings[id.0].shared = Some(Shared::Word(*word));
                self.program.bindings[id.0].is_written_from_afar = true;
            }
        }
    }

    fn restore_variable(&mut self, role: &Role, kind: BindingKind) -> BindingId {
        let name = match role {
            Role::Plain(name) => Name::Plain(match self.interner.get_or_intern(&name[..]) {
                Sym::USING => self.interner.get(DISGUISED_USING).unwrap_or(Sym::USING),
                symbol => symbol,
            }),
            Role::Private(name) => Name::Private(self.interner.get_or_intern(&name[..])),
            Role::This => Name::This,
            Role::NewTarget => Name::NewTarget,
            Role::Callee => Name::Callee,
            Role::Object => Name::Object,
            Role::Home | Role::Fields => {
                let id = self.hidden();
                let state = self.state_mut();
                let slot = if matches!(role, Role::Home) {
                    &mut state.home
                } else {
                    &mut state.fields
                };
                return *slot.insert(id);
            }
        };
        self.declare(name, kind)
    }

    fn eval_code(&mut self, body: &FunctionBody, keeps_vars: bool) -> Vec<Stmt> {
        if !keeps_vars {
            self.innermost().vars = VarPolicy::PassOn;
        }
        self.refuse_usings(body.statements());
        let completion = self.hidden();
        let start = self.initialize(completion, self.value(Value::UNDEFINED));
        self.state_mut().completion = Some(completion);
        let mut statements = vec![Stmt::Expr(start)];
        statements.extend(self.function_body(body, false));
        statements.push(Stmt::Return(Some(self.read(completion))));
        statements
    }

    /// The parameters and the body were separate texts, so neither may reach into the other.
    fn function_from_text(&mut self, code: &FunctionBody, body_place: Place) -> Vec<Stmt> {
        let Some((function, _)) =
            sole_function(code).filter(|(_, body)| start_of(*body) == body_place)
        else {
            self.fail(
                "The parameters or the body of a function are not complete",
                body_place,
            );
            return Vec::new();
        };
        let closure = self.function_with_name(function, text("anonymous"), false);
        vec![Stmt::Return(Some(self.leaf(closure)))]
    }

    /// Makes a statement's value the outcome of the `eval` code that it is directly in.
    pub(super) fn completed_by(&mut self, value: Expr) -> Stmt {
        let Some(completion) = self.state().completion else {
            return Stmt::Expr(value);
        };
        let target = self.write(completion);
        Stmt::Expr(self.assign(target, value))
    }

    /// Lowers a statement whose value is `undefined` unless one inside it gives another.
    pub(super) fn resetting_completion(&mut self, lower: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        if self.state().completion.is_none() {
            return lower(self);
        }
        let reset = self.completed_by(self.value(Value::UNDEFINED));
        Stmt::Block(None, vec![reset, lower(self)])
    }

    /// Lowers a `finally` block, whose value counts only if it jumps out.
    pub(super) fn keeping_completion(&mut self, lower: impl FnOnce(&mut Self) -> Stmt) -> Stmt {
        let Some(completion) = self.state().completion else {
            return lower(self);
        };
        let (scope, kept, before) = (self.open_scope(), self.hidden(), self.read(completion));
        let keep = Stmt::Expr(self.initialize(kept, before));
        let (block, before) = (self.resetting_completion(lower), self.read(kept));
        self.close_scope();
        Stmt::Block(Some(scope), vec![keep, block, self.completed_by(before)])
    }

    pub(super) fn direct_eval(&mut self, callee: Expr, arguments: Vec<Expr>) -> ExprKind {
        // Implicit variables exist only once something has sought them.
        let own_names: Vec<_> = self
            .functions
            .iter()
            .filter_map(|state| state.own_name)
            .collect();
        let plain = own_names
            .into_iter()
            .chain([Sym::ARGUMENTS])
            .map(Name::Plain);
        for name in plain.chain([Name::This, Name::NewTarget, Name::Callee]) {
            self.lookup(name);
        }
        let state = self.this_function();
        let rules = Rules {
            is_strict: self.state().is_strict,
            allows_super_call: self.program.functions[state.id.0].is(FUNCTION_IS_DERIVED),
            forbids_arguments: state.forbids_arguments,
        };
        let extras = [(Role::Home, state.home), (Role::Fields, state.fields)];
        let list = self.over(arguments, ExprKind::Array);
        let [environment, block] = self.expose(rules, &extras);
        ExprKind::Runtime(Runtime::CallEval, vec![callee, list, environment, block])
    }

    /// Lets indirect `eval` and `Function` see a classic script's top-level declarations.
    pub(super) fn expose_global_scope(&mut self) -> Stmt {
        let arguments = self.expose(Rules::default(), &[]);
        Stmt::Expr(self.runtime(Runtime::SetGlobalScope, arguments.into()))
    }

    /// Puts every variable in reach into a block. Returns their description and the innermost block.
    fn expose(&mut self, rules: Rules, extras: &[(Role, Option<BindingId>)]) -> [Expr; 2] {
        let mut scopes = Vec::new();
        for open in &self.scopes {
            let names = open.names.iter();
            let mut variables: Vec<_> =
                names.map(|(&name, &id)| (self.role_of(name), id)).collect();
            let extras = extras
                .iter()
                .filter_map(|(role, id)| Some((role.clone(), (*id)?)));
            variables.extend(extras.filter(|&(_, id)| self.program.binding(id).scope == open.id));
            variables.sort_by_key(|(_, id)| id.0);
            scopes.push(SiteScope {
                id: open.id,
                vars: open.vars,
                variables,
            });
        }
        for scope in &scopes {
            self.program.scopes[scope.id.0].runs_once = false;
            for &(_, id) in &scope.variables {
                self.refer(id);
                self.program.bindings[id.0].is_exposed = true;
                self.program.bindings[id.0].is_written_from_afar = true;
            }
        }
        let block = ExprKind::Block(self.innermost().id);
        [
            ExprKind::Environment(Box::new(Site { rules, scopes })),
            block,
        ]
        .map(|kind| self.leaf(kind))
    }

    fn role_of(&self, name: Name) -> Role {
        match name {
            Name::Plain(symbol) => Role::Plain(self.text_of(symbol).to_vec()),
            Name::Private(symbol) => Role::Private(self.text_of(symbol).to_vec()),
            Name::This => Role::This,
            Name::NewTarget => Role::NewTarget,
            Name::Callee => Role::Callee,
            Name::Object => Role::Object,
        }
    }

    /// Gives the innermost scope an object for the `var`s that sloppy `eval` code may add.
    pub(super) fn add_var_object(&mut self) -> Expr {
        let object = self.declare(Name::Object, BindingKind::Hidden);
        self.initialize(object, self.runtime(Runtime::NewVarObject, Vec::new()))
    }

    /// The depth of the scope that takes the `var`s of sloppy `eval` code, unless they are global.
    fn var_holder(&self) -> Option<usize> {
        self.scopes[..self.top_depth]
            .iter()
            .rposition(|scope| scope.vars != VarPolicy::PassOn)
    }

    /// Whether a `var` of sloppy `eval` code would pass a declaration of the same name.
    pub(super) fn var_is_blocked(&self, symbol: Sym) -> bool {
        let passed = &self.scopes[self.var_holder().unwrap_or(0)..self.top_depth];
        passed.iter().any(|scope| {
            let found = scope.names.get(&Name::Plain(symbol));
            found.is_some_and(|&id| match self.program.binding(id).kind {
                BindingKind::Caught | BindingKind::OwnName => false,
                BindingKind::Let | BindingKind::Const => true,
                _ => scope.vars != VarPolicy::Hold,
            })
        })
    }

    /// Declares a `var` or a function of sloppy `eval` code in the code around it.
    pub(super) fn declare_in_caller(&mut self, symbol: Sym, function: Option<Expr>) -> Stmt {
        let find = |name| self.scopes[self.var_holder()?].names.get(&name).copied();
        let existing = find(Name::Plain(symbol));
        let existing = existing.filter(|&id| self.program.binding(id).kind != BindingKind::OwnName);
        let object = find(Name::Object);
        match (existing, function) {
            (Some(_), None) => Stmt::Block(None, Vec::new()),
            (Some(id), Some(function)) => {
                let target = self.write(id);
                Stmt::Expr(self.assign(target, function))
            }
            (None, function) => {
                let arguments = vec![
                    object
                        .map(|id| self.read(id))
                        .unwrap_or(self.value(Value::UNDEFINED)),
                    self.string(self.text_of(symbol)),
                    function.unwrap_or(self.value(Value::UNDEFINED)),
                ];
                Stmt::Expr(self.runtime(Runtime::DeclareEvalVariable, arguments))
            }
        }
    }
}
