//! Hoists and lowers declarations.

use super::disposal::Using;
use super::functions::{ASYNC_GENERATOR, Signature, Syntax, syntax};
use super::patterns::Mode;
use super::scopes::{Name, global_constant};
use super::{Lowerer, start_of};
use crate::bindings::{BindingId, BindingKind, Period};
use crate::environment::VarPolicy;
use crate::fold::may_be_constant;
use crate::source::Place;
use crate::tree::*;
use boa_ast::declaration::{Binding, LexicalDeclaration, Variable};
use boa_ast::expression::Identifier;
use boa_ast::function::{FunctionBody, FunctionDeclaration};
use boa_ast::operations::{
    ContainsSymbol, annex_b_function_declarations_names, bound_names, contains, var_declared_names,
};
use boa_ast::statement::LabelledItem;
use boa_ast::{Declaration, Expression, Statement, StatementListItem};
use boa_interner::Sym;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// A function declaration of any kind.
pub struct Declared<'a> {
    name: Identifier,
    flags: u32,
    syntax: Syntax<'a>,
}

fn plain(node: &FunctionDeclaration) -> Declared<'_> {
    Declared {
        name: node.name(),
        flags: FUNCTION_IS_PLAIN,
        syntax: syntax!(node),
    }
}

fn labelled_function(statement: &Statement) -> Option<Declared<'_>> {
    let Statement::Labelled(labelled) = statement else {
        return None;
    };
    match labelled.item() {
        LabelledItem::FunctionDeclaration(node) => Some(plain(node)),
        LabelledItem::Statement(inner) => labelled_function(inner),
    }
}

pub fn declared_function(item: &StatementListItem) -> Option<Declared<'_>> {
    let declaration = match item {
        StatementListItem::Statement(statement) => return labelled_function(statement),
        StatementListItem::Declaration(declaration) => &**declaration,
    };
    let (name, flags, syntax) = match declaration {
        Declaration::FunctionDeclaration(node) => return Some(plain(node)),
        Declaration::GeneratorDeclaration(node) => {
            (node.name(), FUNCTION_IS_GENERATOR, syntax!(node))
        }
        Declaration::AsyncFunctionDeclaration(node) => {
            (node.name(), FUNCTION_IS_ASYNC, syntax!(node))
        }
        Declaration::AsyncGeneratorDeclaration(node) => {
            (node.name(), ASYNC_GENERATOR, syntax!(node))
        }
        Declaration::ClassDeclaration(_) | Declaration::Lexical(_) => return None,
    };
    Some(Declared {
        name,
        flags,
        syntax,
    })
}

pub fn binding_place(binding: &Binding) -> Place {
    match binding {
        Binding::Identifier(identifier) => start_of(identifier),
        Binding::Pattern(pattern) => start_of(pattern),
    }
}

impl Lowerer<'_> {
    /// Lowers a function's statements, in a scope apart from its parameters if `has_own_scope`.
    pub(super) fn function_body(&mut self, body: &FunctionBody, has_own_scope: bool) -> Vec<Stmt> {
        if has_own_scope {
            self.open_body_scope();
        }
        self.declare_lexicals(body.statements());
        self.declare_vars(body);
        let setup = if !self.vars_live_outside() {
            let needs_object = self.may_gain_vars(|| contains(body, ContainsSymbol::DirectEval));
            needs_object.then(|| Stmt::Expr(self.add_var_object()))
        } else {
            let has_names = self.is_classic && !self.innermost().names.is_empty();
            (has_names && self.outline.may_compile_text).then(|| self.expose_global_scope())
        };
        self.innermost().hoisted.extend(setup);
        self.statement_list(body.statements(), true)
    }

    pub(super) fn open_body_scope(&mut self) {
        self.function().body_scope = Some(self.open_scope());
        self.state_mut().var_depth += 1;
        self.innermost().vars = VarPolicy::Hold;
    }

    /// Whether this is the top level of a classic script or of sloppy `eval` code.
    fn vars_live_outside(&self) -> bool {
        matches!(&self.scopes[self.top_depth..], [top] if top.vars == VarPolicy::PassOn)
    }

    /// Declares the `let`s, `const`s, classes and functions that are directly in a list.
    pub(super) fn declare_lexicals(&mut self, items: &[StatementListItem]) {
        for item in items {
            if let Some(function) = declared_function(item) {
                self.declare_function(function.name);
            } else if let StatementListItem::Declaration(declaration) = item {
                match &**declaration {
                    Declaration::ClassDeclaration(class) => {
                        let name = class.name();
                        self.declare_unique(name.sym(), BindingKind::Let, start_of(&name));
                    }
                    Declaration::Lexical(lexical) => self.declare_variables(lexical),
                    _ => {}
                }
            }
        }
    }

    pub(super) fn declare_variables(&mut self, declaration: &LexicalDeclaration) {
        let kind = match declaration {
            LexicalDeclaration::Let(_) => BindingKind::Let,
            _ => BindingKind::Const,
        };
        for variable in declaration.variable_list().as_ref() {
            self.declare_pattern(variable.binding(), kind);
        }
    }

    pub(super) fn declare_pattern(&mut self, binding: &Binding, kind: BindingKind) {
        for symbol in bound_names(binding) {
            self.declare_unique(symbol, kind, binding_place(binding));
        }
    }

    fn declare_unique(&mut self, symbol: Sym, kind: BindingKind, place: Place) {
        let is_global = self.is_classic && self.scopes.len() == 1;
        let is_reserved = is_global && global_constant(&self.text_of(symbol)).is_some();
        if is_reserved || self.declared_here(symbol).is_some() {
            self.repeated_name(symbol, place);
        }
        self.declare(Name::Plain(symbol), kind);
    }

    /// The innermost scope's variable of this name, unless a declaration may replace it.
    fn declared_here(&mut self, symbol: Sym) -> Option<BindingId> {
        let id = *self.innermost().names.get(&Name::Plain(symbol))?;
        let kind = self.program.binding(id).kind;
        (!matches!(kind, BindingKind::OwnName | BindingKind::Arguments)).then_some(id)
    }

    fn is_lexical(&self, id: BindingId) -> bool {
        let kind = self.program.binding(id).kind;
        matches!(kind, BindingKind::Let | BindingKind::Const)
    }

    fn repeated_name(&mut self, symbol: Sym, place: Place) {
        let name = self.string_of(symbol);
        self.fail(
            format!("Identifier '{name}' has already been declared"),
            place,
        );
    }

    fn declare_function(&mut self, name: Identifier) {
        match self.declared_here(name.sym()) {
            Some(id) if self.is_lexical(id) || self.dialect.is_some() => {
                self.repeated_name(name.sym(), start_of(&name));
            }
            Some(id) => _ = self.write(id),
            None if self.vars_live_outside() => self.check_outer_var(name.sym(), start_of(&name)),
            None => _ = self.declare(Name::Plain(name.sym()), BindingKind::Function),
        }
    }

    /// A `var` has no place here, so its errors are left to `locate`.
    pub(super) fn declare_vars(&mut self, body: &FunctionBody) {
        let mut symbols = Vec::new();
        for item in body.statements() {
            if let StatementListItem::Statement(statement) = item {
                symbols.extend(var_declared_names(&**statement));
            }
        }
        symbols.sort_unstable();
        symbols.dedup();
        for symbol in symbols {
            match self.declared_here(symbol) {
                Some(id) if self.is_lexical(id) => self.repeated_name(symbol, Place::START),
                Some(_) => {}
                None => {
                    if self.vars_live_outside() {
                        self.check_outer_var(symbol, Place::START);
                    }
                    self.declare_var(symbol);
                }
            }
        }
        if self.state().is_strict {
            return;
        }
        for symbol in annex_b_function_declarations_names(body) {
            let existing = self.declared_here(symbol);
            let is_blocked = self.vars_live_outside() && self.var_is_blocked(symbol);
            if is_blocked
                || self.parameter(symbol).is_some()
                || existing.is_some_and(|id| self.is_lexical(id))
            {
                continue;
            }
            if self.state_mut().block_functions.insert(symbol) && existing.is_none() {
                self.declare_var(symbol);
            }
        }
    }

    fn parameter(&self, symbol: Sym) -> Option<BindingId> {
        let names = &self.scopes[self.state().scope_depth].names;
        let id = names.get(&Name::Plain(symbol)).copied();
        id.filter(|&id| self.program.binding(id).kind == BindingKind::Parameter)
    }

    fn declare_var(&mut self, symbol: Sym) {
        if self.vars_live_outside() {
            let statement = self.declare_outside(symbol, None);
            return self.innermost().hoisted.push(statement);
        }
        let name = Name::Plain(symbol);
        let is_arguments = symbol == Sym::ARGUMENTS && !self.function().is(FUNCTION_IS_ARROW);
        let shadowed = if is_arguments {
            self.lookup(name)
        } else {
            self.parameter(symbol)
        };
        if is_arguments && self.function().body_scope.is_none() {
            return;
        }
        let binding = self.declare(name, BindingKind::Var);
        if let Some(shadowed) = shadowed {
            let value = self.read(shadowed);
            let statement = Stmt::Expr(self.initialize(binding, value));
            self.innermost().hoisted.push(statement);
        }
    }

    fn check_outer_var(&mut self, symbol: Sym, place: Place) {
        if self.var_is_blocked(symbol) {
            self.repeated_name(symbol, place);
        }
    }

    fn declare_outside(&mut self, symbol: Sym, function: Option<Expr>) -> Stmt {
        if self.program.is_eval {
            return self.declare_in_caller(symbol, function);
        }
        let arguments = vec![
            self.string(self.text_of(symbol)),
            self.value(Value::boolean(function.is_some())),
            function.unwrap_or(self.value(Value::UNDEFINED)),
        ];
        Stmt::Expr(self.runtime(Runtime::DeclareGlobal, arguments))
    }

    /// Hoists the closure to the start of its scope. Returns what happens at its own place.
    pub(super) fn function_declaration(&mut self, declared: Declared) -> Option<Stmt> {
        let (symbol, place) = (declared.name.sym(), start_of(&declared.name));
        let signature = Signature {
            is_hoisted: true,
            ..Signature::new(self.text_of(symbol), declared.flags, place)
        };
        let function = self.lower_function(signature, declared.syntax);
        let closure = self.node(place, |_| ExprKind::Closure(function));
        let binding = self.declared_here(symbol);
        self.program.functions[function.0].declared_as = binding;
        let statement = match binding {
            Some(binding) => Stmt::Expr(self.initialize(binding, closure)),
            None => self.declare_outside(symbol, Some(closure)),
        };
        self.innermost().hoisted.push(statement);
        let binding = binding.filter(|_| declared.flags == FUNCTION_IS_PLAIN)?;
        self.copy_to_var(symbol, binding)
    }

    /// In sloppy code, a function in a block is also assigned to a `var` of its name.
    fn copy_to_var(&mut self, symbol: Sym, function: BindingId) -> Option<Stmt> {
        let (name, var_depth) = (Name::Plain(symbol), self.state().var_depth);
        let between = self.scopes.get(var_depth + 1..self.scopes.len() - 1)?;
        let mut rivals = between.iter().filter_map(|scope| scope.names.get(&name));
        let is_blocked = rivals.any(|&id| self.program.binding(id).kind != BindingKind::Caught);
        if is_blocked || !self.state().block_functions.contains(&symbol) {
            return None;
        }
        let value = self.read(function);
        let target = match self.scopes[var_depth].names.get(&name) {
            Some(&variable) => self.write(variable),
            None if self.program.is_eval => {
                return Some(self.declare_in_caller(symbol, Some(value)));
            }
            None => Pattern::Target(self.leaf(ExprKind::Global(self.text_of(symbol)))),
        };
        Some(Stmt::Expr(self.assign(target, value)))
    }

    pub(super) fn declaration(&mut self, declaration: &Declaration) -> Stmt {
        match declaration {
            Declaration::ClassDeclaration(node) => {
                let class = self.class_declaration(node);
                let target = self.name_pattern(node.name(), Mode::Initialize);
                Stmt::Expr(self.assign(target, class))
            }
            Declaration::Lexical(lexical) => self.lexical_declaration(lexical),
            _ => unreachable!("functions are hoisted"),
        }
    }

    pub(super) fn lexical_declaration(&mut self, declaration: &LexicalDeclaration) -> Stmt {
        let variables = declaration.variable_list().as_ref().iter();
        let using = self.as_using(declaration);
        let statements = variables.map(|variable| self.variable(variable, Mode::Initialize, using));
        Stmt::Block(None, statements.collect())
    }

    /// `is_unconditional` says that the declaration is directly in its function's body.
    pub(super) fn var_declaration(&mut self, list: &[Variable], is_unconditional: bool) -> Stmt {
        let mut statements = Vec::new();
        for variable in list.iter().filter(|variable| variable.init().is_some()) {
            let is_first = is_unconditional && self.is_untouched_var(variable.binding());
            let mode = if is_first {
                Mode::Initialize
            } else {
                Mode::Assign
            };
            statements.push(self.variable(variable, mode, None));
        }
        Stmt::Block(None, statements)
    }

    fn is_untouched_var(&mut self, binding: &Binding) -> bool {
        let Binding::Identifier(identifier) = binding else {
            return false;
        };
        self.declared_here(identifier.sym()).is_some_and(|id| {
            let binding = self.program.binding(id);
            binding.kind == BindingKind::Var && binding.ready == Period::NEVER
        })
    }

    pub(super) fn initializer(
        &mut self,
        binding: &Binding,
        value: Option<&Expression>,
    ) -> Option<Expr> {
        Some(match binding {
            Binding::Identifier(name) => self.named(value?, self.text_of(name.sym())),
            Binding::Pattern(_) => self.expression(value?),
        })
    }

    fn variable(&mut self, variable: &Variable, mode: Mode, using: Option<Using>) -> Stmt {
        if let (Some(_), Binding::Pattern(pattern)) = (using, variable.binding()) {
            self.fail(
                "A `using` declaration cannot destructure",
                start_of(pattern),
            );
        }
        Stmt::Expr(self.node(binding_place(variable.binding()), |this| {
            let value = this.initializer(variable.binding(), variable.init());
            let mut value = value.unwrap_or(this.value(Value::UNDEFINED));
            if let Some(using) = using {
                value = this.resource(value, using);
            }
            let target = this.binding_pattern(variable.binding(), mode);
            if let Pattern::Initialize(id) = target
                && may_be_constant(&value)
            {
                this.program.bindings[id.0].initializer = Some(value.clone());
            }
            ExprKind::Assign(Box::new(target), Box::new(value))
        }))
    }
}
