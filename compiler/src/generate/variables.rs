//! Scopes, and reading and writing variables.

use super::*;
use crate::bindings::{BindingKind, Reference, ScopeId, Shared};
use crate::tree::text;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;

pub const CALLEE: Register = Register(FRAME_CALLEE as u16);

impl Generator<'_> {
    pub(super) fn own(&mut self, binding: BindingId, register: Register) {
        self.tables.variables[binding.0] = Some(register);
        self.set_owner(register, Some(binding));
    }

    /// A register with no owner is scratch.
    pub(super) fn set_owner(&mut self, register: Register, binding: Option<BindingId>) {
        if let Some(owner) = self.owners.get_mut(usize::from(register.0)) {
            *owner = binding;
        }
    }

    /// Gives the scope's variables their places. The caller frees the registers.
    pub(super) fn enter(&mut self, scope: ScopeId) {
        self.make_block(scope);
        self.allocate_variables(scope);
    }

    pub(super) fn make_block(&mut self, scope: ScopeId) {
        if self.program.scopes[scope.0].block_length > 0 {
            let block = self.temporary();
            self.new_block(scope, block);
            self.tables.blocks[scope.0] = Some(block);
        }
    }

    pub(super) fn new_block(&mut self, scope: ScopeId, result: Register) {
        let scope = &self.program.scopes[scope.0];
        let parent = self
            .with_block(scope.parent)
            .map(|parent| self.block(parent, result));
        let parent = parent.map_or(UNDEFINED, held);
        self.emit(Op::NewScope, result, parent, NONE)
            .instruction
            .extra = scope.block_length;
    }

    pub(super) fn allocate_variables(&mut self, scope: ScopeId) {
        for &id in &self.program.scopes[scope.0].bindings {
            let binding = self.program.binding(id);
            let is_var = binding.kind == BindingKind::Var;
            let is_detached = self.detached.contains(&id);
            if (binding.has_register || is_detached) && self.tables.variables[id.0].is_none() {
                let register = self.temporary();
                self.own(id, register);
                if binding.is_read_early {
                    self.copy(register, if is_var { UNDEFINED } else { HOLE });
                }
            }
            // The host fills some of the built-ins' exposed cells before they run.
            if is_var && !(binding.is_exposed && self.program.is_builtins) {
                self.store_shared(id, UNDEFINED);
            }
        }
    }

    /// The innermost scope from `scope` outwards that has a block.
    pub(super) fn with_block(&self, scope: Option<ScopeId>) -> Option<ScopeId> {
        let scopes = &self.program.scopes;
        std::iter::successors(scope, |scope| scopes[scope.0].parent)
            .find(|scope| scopes[scope.0].block_length > 0)
    }

    /// The innermost block outside a scope.
    fn block_around(&self, scope: ScopeId) -> Option<ScopeId> {
        self.with_block(self.program.scopes[scope.0].parent)
    }

    /// Finds a scope's block, and loads it into `spare` if it belongs to an outer function.
    pub(super) fn block(&mut self, scope: ScopeId, spare: Register) -> Register {
        if self.program.scopes[scope.0].function == self.id {
            return self.tables.blocks[scope.0].expect("the scope has been entered");
        }
        let first = self.block_around(self.function.scope);
        let outwards = std::iter::successors(first, |&inner| self.block_around(inner));
        let distance = outwards.take_while(|&outer| outer != scope).count();
        if distance == 0 {
            self.emit(Op::Peek, spare, held(CALLEE), int(FUNCTION_SCOPE));
        } else {
            self.emit(Op::GetCaptured, spare, int(SCOPE_PARENT), NONE);
        }
        for _ in 1..distance {
            self.emit(Op::Peek, spare, held(spare), int(SCOPE_PARENT));
        }
        spare
    }

    pub(super) fn register_of(&self, reference: Reference) -> Option<Register> {
        if !reference.is_inner {
            return self.tables.variables[reference.binding.0];
        }
        let copy = self
            .invariants
            .iter()
            .find(|(id, _)| *id == reference.binding);
        copy.map(|&(_, register)| register)
    }

    pub(super) fn needs_check(&self, reference: Reference) -> bool {
        let is_var = self.program.binding(reference.binding).kind == BindingKind::Var;
        !is_var && !self.program.is_ready(reference)
    }

    /// The variable's register, if it has one, once it is known to be initialised.
    pub(super) fn checked_register(&mut self, reference: Reference) -> Option<Register> {
        let register = self.register_of(reference)?;
        if self.needs_check(reference) {
            self.perform(Op::CheckInitialized, held(register), NONE);
            self.name_variable(reference);
        }
        Some(register)
    }

    fn name_variable(&mut self, reference: Reference) {
        self.name_subject(Some(self.program.binding(reference.binding).name.clone()));
    }

    pub(super) fn load_variable(&mut self, reference: Reference, result: Register) {
        if let Some(register) = self.checked_register(reference) {
            return self.copy(result, held(register));
        }
        let binding = self.program.binding(reference.binding);
        match binding.shared {
            Some(Shared::Cell(cell)) => {
                self.emit(
                    Op::GetCell,
                    result,
                    Operand::Constant(Constant::Cell(cell)),
                    NONE,
                );
            }
            Some(Shared::Word(word))
                if self.block_around(self.function.scope) == Some(binding.scope) =>
            {
                self.emit(Op::GetCaptured, result, int(word), NONE);
            }
            Some(Shared::Word(word)) => self.scoped(|this| {
                let spare = this.scratch(result);
                let block = this.block(binding.scope, spare);
                this.emit(Op::GetScoped, result, held(block), int(word));
            }),
            None => {
                let constant = binding
                    .constant
                    .as_ref()
                    .expect("it has a place or a value");
                let constant = self.literal(constant);
                return self.copy(result, constant);
            }
        }
        if self.needs_check(reference) {
            self.name_variable(reference);
        }
    }

    /// Sets the copy of a variable that closures see, if there is one.
    pub(super) fn store_shared(&mut self, id: BindingId, source: Operand) {
        let binding = self.program.binding(id);
        let Some(shared) = binding.shared.filter(|_| !self.detached.contains(&id)) else {
            return;
        };
        self.scoped(|this| {
            let source = this.in_register(source);
            match shared {
                Shared::Cell(cell) => {
                    this.emit(
                        Op::SetCell,
                        source,
                        Operand::Constant(Constant::Cell(cell)),
                        NONE,
                    );
                }
                Shared::Word(word) => {
                    let spare = this.temporary();
                    let block = this.block(binding.scope, spare);
                    this.emit(Op::SetScoped, source, held(block), int(word));
                }
            }
            // An explanation names the variable that iterations meet at.
            let is_named = !binding.is_read_only() && !this.program.is_builtins;
            this.name_subject(is_named.then(|| binding.name.clone()));
        });
    }

    /// Sets a variable of this function, with no checks.
    pub(super) fn initialize(&mut self, binding: BindingId, source: Operand) {
        if let Some(register) = self.tables.variables[binding.0] {
            self.copy(register, source);
        }
        self.store_shared(binding, source);
    }

    /// The variable's register, if assigning can simply compute into it.
    pub(super) fn writable_register(&self, reference: Reference) -> Option<Register> {
        let is_read_only = self.program.binding(reference.binding).is_read_only();
        (self.register_of(reference)).filter(|_| !is_read_only && !self.needs_check(reference))
    }

    pub(super) fn store_variable(&mut self, reference: Reference, source: Operand) {
        if self.needs_check(reference) && !self.program.is_builtins {
            self.scoped(|this| {
                let unused = this.temporary();
                this.load_variable(reference, unused);
                this.only_test_last_read();
            });
        }
        self.store_initialized(reference, source);
    }

    /// Lets lanes know that an assignment does not depend on the variable's old value.
    fn only_test_last_read(&mut self) {
        if let Some(line) = self.code.lines.last_mut() {
            let reads = [Op::GetCell, Op::GetScoped, Op::GetCaptured];
            line.instruction.flag |= reads.contains(&line.instruction.op);
        }
    }

    pub(super) fn store_initialized(&mut self, reference: Reference, source: Operand) {
        let binding = self.program.binding(reference.binding);
        if !binding.is_read_only() {
            if let Some(register) = self.register_of(reference) {
                self.copy(register, source);
            }
            self.store_shared(reference.binding, source);
        } else if binding.kind != BindingKind::OwnName || self.is_strict() {
            self.throw_error(Runtime::ThrowTypeError, "Assignment to constant variable.");
        }
    }

    pub(super) fn throw_error(&mut self, thrower: Runtime, message: &str) {
        let message = self.text(&text(message));
        self.perform_runtime(thrower, &[message]);
    }

    pub(super) fn bind_this(&mut self, this: Reference, instance: Register) {
        let binding = self.program.binding(this.binding);
        let current = self.register_of(this).unwrap_or_else(|| {
            let (spare, Some(Shared::Word(word))) = (self.temporary(), binding.shared) else {
                unreachable!("a constructor's variables are not cells");
            };
            let block = self.block(binding.scope, spare);
            self.emit(Op::Load, spare, held(block), int(word));
            spare
        });
        self.only_if(
            (Op::JumpIfTag, held(current), int(TAG_HOLE)),
            false,
            |this| {
                let message = "Super constructor may only be called once";
                this.throw_error(Runtime::ThrowReferenceError, message);
            },
        );
        if let Some(register) = self.register_of(this) {
            self.copy(register, held(instance));
        }
        self.store_shared(this.binding, held(instance));
    }
}
