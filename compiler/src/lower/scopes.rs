//! Declares and resolves names.

use super::Lowerer;
use super::calls::call_of;
use crate::bindings::*;
use crate::environment::VarPolicy;
use crate::source::Place;
use crate::tree::*;
use boa_ast::expression::Identifier;
use boa_ast::function::PrivateName;
use boa_interner::Sym;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use std::collections::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name {
    Plain(Sym),
    Private(Sym),
    This,
    NewTarget,
    Callee,
    /// The object of `with`, or the one for the `var`s that `eval` adds.
    Object,
}

pub struct OpenScope {
    pub id: ScopeId,
    pub names: HashMap<Name, BindingId>,
    /// Makes the closures of its function declarations.
    pub hoisted: Vec<Stmt>,
    pub vars: VarPolicy,
}

impl Lowerer<'_> {
    pub(super) fn open_scope(&mut self) -> ScopeId {
        let id = ScopeId(self.program.scopes.len());
        let state = self.state();
        let scope = Scope {
            parent: self.scopes.last().map(|scope| scope.id),
            function: state.id,
            bindings: Vec::new(),
            runs_once: self.functions.len() == 1 && state.loop_depth == 0,
            block_length: 0,
        };
        self.program.scopes.push(scope);
        self.scopes.push(OpenScope {
            id,
            names: HashMap::new(),
            hoisted: Vec::new(),
            vars: VarPolicy::PassOn,
        });
        id
    }

    pub(super) fn close_scope(&mut self) {
        self.scopes.pop();
    }

    pub(super) fn innermost(&mut self) -> &mut OpenScope {
        self.scopes.last_mut().expect("a scope is open")
    }

    /// Adds a variable to the open scope at `depth`, where no name leads to it yet.
    pub(super) fn add_binding(&mut self, depth: usize, name: Text, kind: BindingKind) -> BindingId {
        let id = BindingId(self.program.bindings.len());
        let scope_id = self.scopes[depth].id;
        let scope = &mut self.program.scopes[scope_id.0];
        scope.bindings.push(id);
        let binding = Binding::new(name, kind, scope_id, scope.function);
        self.program.bindings.push(binding);
        id
    }

    pub(super) fn hidden(&mut self) -> BindingId {
        self.add_binding(self.scopes.len() - 1, text(""), BindingKind::Hidden)
    }

    pub(super) fn declare(&mut self, name: Name, kind: BindingKind) -> BindingId {
        self.declare_at(self.scopes.len() - 1, name, kind)
    }

    fn declare_at(&mut self, depth: usize, name: Name, kind: BindingKind) -> BindingId {
        let spelling = match name {
            Name::Plain(symbol) => self.text_of(symbol),
            Name::Private(symbol) => self.private_text(symbol),
            Name::This => text("this"),
            Name::NewTarget | Name::Callee | Name::Object => text(""),
        };
        let id = self.add_binding(depth, spelling, kind);
        self.scopes[depth].names.insert(name, id);
        id
    }

    pub(super) fn private_text(&self, description: Sym) -> Text {
        [text("#"), self.text_of(description)].concat().into()
    }

    /// Finds a name. A function's implicit variables come into being when they are first sought.
    pub(super) fn lookup(&mut self, name: Name) -> Option<BindingId> {
        let mut function = self.functions.len() - 1;
        for depth in (0..self.scopes.len()).rev() {
            if let Some(&binding) = self.scopes[depth].names.get(&name) {
                return Some(binding);
            }
            if depth == self.functions[function].scope_depth {
                if let Some(kind) = self.implicit_kind(function, name) {
                    let binding = self.declare_at(depth, name, kind);
                    let flags = self.program.functions[self.functions[function].id.0].flags;
                    if kind == BindingKind::This && flags & FUNCTION_IS_DERIVED == 0 {
                        self.program.bindings[binding.0].ready = Period::ALWAYS;
                    }
                    return Some(binding);
                }
                function = function.saturating_sub(1);
            }
        }
        None
    }

    fn implicit_kind(&self, function: usize, name: Name) -> Option<BindingKind> {
        let state = &self.functions[function];
        let is_arrow = self.program.functions[state.id.0].is(FUNCTION_IS_ARROW);
        let is_global = function == 0 && (self.is_classic || self.import_meta.is_some());
        match name {
            _ if is_arrow || function == 0 && self.program.is_eval => None,
            Name::This => Some(BindingKind::This),
            _ if is_global => None,
            Name::NewTarget => Some(BindingKind::NewTarget),
            Name::Callee => Some(BindingKind::Callee),
            Name::Plain(Sym::ARGUMENTS) if self.dialect.is_none() => Some(BindingKind::Arguments),
            Name::Plain(symbol) if state.own_name == Some(symbol) => Some(BindingKind::OwnName),
            _ => None,
        }
    }

    /// Records a mention of a variable, which needs no more of `arguments` than `usage`.
    pub(super) fn refer_for(&mut self, binding: BindingId, usage: ArgumentsUse) -> Reference {
        let owner = self.program.binding(binding).function;
        let level = self
            .functions
            .partition_point(|state| state.id.0 <= owner.0);
        let inner = self.functions.get(level);
        let reference = Reference {
            binding,
            time: self.clock,
            is_inner: inner.is_some(),
            hoisted_in: inner.filter(|state| state.is_hoisted).map(|state| state.id),
        };
        let depth = self.state().loop_depth;
        // The built-ins' loops are mostly short, and mostly call other functions only to fail.
        if depth > 0 && reference.is_inner && self.dialect.is_none() {
            self.state_mut().outer_reads.push((reference, depth));
        }
        let binding = &mut self.program.bindings[binding.0];
        binding.references.push(reference);
        binding.is_used_in_loop |= depth > 0 && !reference.is_inner;
        if binding.kind == BindingKind::Arguments {
            let usage = if reference.is_inner {
                ArgumentsUse::Object
            } else {
                usage
            };
            let known = &mut self.program.functions[owner.0].arguments_use;
            *known = usage.max(*known);
        }
        reference
    }

    pub(super) fn refer(&mut self, binding: BindingId) -> Reference {
        self.refer_for(binding, ArgumentsUse::Object)
    }

    pub(super) fn read(&mut self, binding: BindingId) -> Expr {
        let reference = self.refer(binding);
        self.leaf(ExprKind::Variable(reference))
    }

    /// Records a write, at the time when the value has been computed.
    pub(super) fn note_write(&mut self, target: &Expr) {
        if let ExprKind::Dynamic(_, parts) = &target.kind {
            self.note_write(&parts[1]);
        } else if let ExprKind::Variable(reference) = target.kind {
            let binding = &mut self.program.bindings[reference.binding.0];
            binding.writes.push(self.clock);
            binding.is_written_from_afar |= reference.is_inner;
            self.clock += 1;
        }
    }

    pub(super) fn write(&mut self, binding: BindingId) -> Pattern {
        let target = self.read(binding);
        self.note_write(&target);
        Pattern::Target(target)
    }

    /// The target that gives a variable its first value. Later mentions find it ready.
    pub(super) fn initialization(&mut self, binding: BindingId) -> Pattern {
        self.clock += 1;
        let ready = &mut self.program.bindings[binding.0].ready;
        if *ready == Period::NEVER {
            *ready = Period::from(self.clock);
        }
        Pattern::Initialize(binding)
    }

    /// A name that is about to be assigned, or deleted.
    pub(super) fn name_target(&mut self, identifier: Identifier) -> Expr {
        let (symbol, place) = (identifier.sym(), super::start_of(&identifier));
        if symbol == Sym::ARGUMENTS && self.this_function().forbids_arguments {
            self.fail(
                "'arguments' is not allowed in class field initializer",
                place,
            );
        }
        let binding = self.lookup(Name::Plain(symbol));
        let fixed = self.node(place, |this| match binding {
            Some(binding) => ExprKind::Variable(this.refer(binding)),
            None if this.dialect.is_some() => this.builtin_name(identifier),
            None => ExprKind::Global(this.text_of(symbol)),
        });
        let objects = self.objects_before(binding);
        if objects.is_empty() {
            return fixed;
        }
        let mut arguments = vec![self.string(self.text_of(symbol))];
        arguments.extend(objects.into_iter().map(|object| self.read(object)));
        let parts = Box::new([self.runtime(Runtime::FindHolder, arguments), fixed]);
        self.node(place, |this| ExprKind::Dynamic(this.text_of(symbol), parts))
    }

    /// The objects whose properties hide a variable, or a global, innermost first.
    pub(super) fn objects_before(&self, binding: Option<BindingId>) -> Vec<BindingId> {
        let binding = binding.map(|id| self.program.binding(id));
        let mut objects = Vec::new();
        for scope in self.scopes.iter().rev() {
            let own = binding.filter(|binding| binding.scope == scope.id);
            // A function's own name is really just outside its scope.
            if own.is_none_or(|binding| binding.kind == BindingKind::OwnName) {
                objects.extend(scope.names.get(&Name::Object));
            }
            if own.is_some() {
                break;
            }
        }
        objects
    }

    pub(super) fn name_value(&mut self, identifier: Identifier) -> Expr {
        let mut expr = self.name_target(identifier);
        if let ExprKind::Global(name) = &expr.kind
            && let Some(value) = global_constant(name)
        {
            expr.kind = ExprKind::Literal(Literal::Value(value));
        }
        if let ExprKind::Variable(reference) = expr.kind
            && self.program.binding(reference.binding).kind == BindingKind::Import
        {
            expr.kind = call_of(Op::Call, expr.clone(), None, Vec::new());
        }
        expr
    }

    /// Reads a name that is there whenever the syntax is valid.
    pub(super) fn required(&mut self, name: Name, place: Place, complaint: &str) -> Expr {
        self.node(place, |this| match this.lookup(name) {
            Some(binding) => ExprKind::Variable(this.refer(binding)),
            None => {
                this.fail(complaint, place);
                this.value(Value::UNDEFINED).kind
            }
        })
    }

    pub(super) fn this(&mut self, place: Place) -> Expr {
        self.node(place, |this| match this.lookup(Name::This) {
            Some(binding) => ExprKind::Variable(this.refer(binding)),
            // Only indirect `eval` has none, and it gets the global object.
            None => ExprKind::Opcode(Op::CoerceThis, vec![this.value(Value::UNDEFINED)]),
        })
    }

    pub(super) fn private_name(&mut self, name: PrivateName) -> Expr {
        let complaint = format!(
            "Private field '#{}' must be declared in an enclosing class",
            self.string_of(name.description())
        );
        let place = super::start_of(&name);
        self.required(Name::Private(name.description()), place, &complaint)
    }
}

/// The global object's properties that can never change.
pub fn global_constant(name: &[u16]) -> Option<Value> {
    let constants = [
        ("undefined", Value::UNDEFINED),
        ("NaN", Value::NAN),
        ("Infinity", Value::number(f64::INFINITY)),
    ];
    let found = constants.iter().find(|(known, _)| spells(name, known));
    found.map(|&(_, value)| value)
}
