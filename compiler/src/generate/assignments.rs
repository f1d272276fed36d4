//! Reading and writing the things that can be assigned.

use super::*;
use crate::bindings::{Period, Reference};
use crate::tree::{Expr, ExprKind, Literal, Text, is_numeric_key, spells};
use lateral_vm_shader::runtime::Runtime;

/// Something that can be assigned, with its parts already computed.
pub enum Target {
    Variable(Reference),
    /// Its name, and whether a missing one reads as `undefined`.
    Global(Operand, bool),
    /// The object that has the name or `undefined`, the name, and what it means otherwise.
    Dynamic(Operand, Operand, Box<Target>),
    /// The object, the key, the place to blame if it cannot be read, and for an element the
    /// object's spelling.
    Member(Operand, Operand, Place, Option<Text>),
    /// The home object, the key and the receiver.
    Super([Operand; 3]),
}

/// The element that a key such as `"12"` names.
fn index_of(key: &[u16]) -> Option<u32> {
    let key = String::from_utf16(key).ok()?;
    let index = key
        .parse::<i32>()
        .ok()
        .filter(|index| index.to_string() == key)?;
    index.try_into().ok()
}

impl Generator<'_> {
    /// Computes the parts of a target, which must last while the code of `later` runs.
    pub(super) fn target(&mut self, expr: &Expr, later: Period) -> Target {
        match &expr.kind {
            ExprKind::Variable(reference) => Target::Variable(*reference),
            ExprKind::Global(name) => Target::Global(self.text(name), false),
            ExprKind::GlobalOrUndefined(name) => Target::Global(self.text(name), true),
            ExprKind::Dynamic(name, parts) => {
                let (holder, name) = (held(self.fresh(&parts[0])), self.text(name));
                Target::Dynamic(holder, name, Box::new(self.target(&parts[1], later)))
            }
            ExprKind::Member(object, key) => Target::Member(
                self.operand(object, later),
                self.operand(key, later),
                object.place,
                match key.kind {
                    ExprKind::Literal(Literal::Text(_)) => None,
                    _ => self.describe(object),
                },
            ),
            ExprKind::SuperMember(parts) => {
                let [home, key, receiver] = &**parts;
                let receiver = self.operand(receiver, later);
                Target::Super([
                    self.operand(home, later),
                    self.operand(key, later),
                    receiver,
                ])
            }
            _ => unreachable!("lowering makes no other targets"),
        }
    }

    /// Picks the opcode and the form of the key that suit a constant key best.
    fn specialize(&self, op: Op, key: Operand) -> (Op, Operand) {
        let Operand::Constant(Constant::Text(TextId(id))) = key else {
            return (op, key);
        };
        let name = &self.tables.texts[id as usize];
        match op {
            Op::GetElement | Op::SetElement | Op::DefineElement if is_numeric_key(name) => {
                (op, index_of(name).map_or(key, int))
            }
            Op::GetElement if spells(name, "length") => (Op::GetLength, key),
            Op::GetElement => (Op::GetProperty, key),
            Op::SetElement => (Op::SetProperty, key),
            Op::DefineElement => (Op::DefineProperty, key),
            _ => (op, key),
        }
    }

    pub(super) fn get_member(&mut self, result: Register, object: Operand, key: Operand) {
        let (op, key) = self.specialize(Op::GetElement, key);
        self.emit(op, result, object, key);
    }

    /// Emits an opcode whose field `a` is a source.
    pub(super) fn set_member(&mut self, op: Op, source: Register, object: Operand, key: Operand) {
        let is_strict_store = op == Op::SetElement && self.is_strict();
        let (op, key) = self.specialize(op, key);
        self.emit(op, source, object, key).instruction.flag = is_strict_store;
    }

    pub(super) fn load(&mut self, target: &Target, result: Register) {
        match *target {
            Target::Variable(reference) => self.load_variable(reference, result),
            Target::Global(name, may_be_missing) => {
                self.emit(Op::GetGlobal, result, name, NONE)
                    .instruction
                    .flag = may_be_missing;
            }
            Target::Dynamic(holder, name, ref fixed) => self.either(
                (Op::JumpIfSame, holder, UNDEFINED),
                |this| this.load(fixed, result),
                |this| this.get_member(result, holder, name),
            ),
            Target::Member(object, key, place, _) => {
                self.at(place, |this| this.get_member(result, object, key));
            }
            Target::Super(parts) => self.call_runtime(Runtime::SuperGet, &parts, result),
        }
    }

    pub(super) fn store(&mut self, target: &Target, source: Operand) {
        let is_strict = boolean(self.is_strict());
        match *target {
            Target::Variable(reference) => self.store_variable(reference, source),
            Target::Global(name, _) if self.is_strict() => {
                self.perform_runtime(Runtime::SetGlobal, &[name, source])
            }
            // Sloppy code may add the property too, so it is an ordinary store.
            Target::Global(name, _) => self.scoped(|this| {
                let (source, global) = (this.in_register(source), this.temporary());
                let cell = Operand::Constant(Constant::Runtime(Runtime::GlobalObject));
                this.emit(Op::GetCell, global, cell, NONE);
                this.set_member(Op::SetElement, source, Operand::Register(global), name);
            }),
            Target::Dynamic(holder, name, ref fixed) => self.either(
                (Op::JumpIfSame, holder, UNDEFINED),
                |this| this.store(fixed, source),
                |this| this.perform_runtime(Runtime::SetHeld, &[holder, name, source, is_strict]),
            ),
            Target::Member(object, key, _, ref spelling) => self.scoped(|this| {
                let source = this.in_register(source);
                this.set_member(Op::SetElement, source, object, key);
                this.name_subject(spelling.clone());
            }),
            Target::Super([home, key, receiver]) => {
                self.perform_runtime(Runtime::SuperSet, &[home, key, source, receiver, is_strict]);
            }
        }
    }

    /// The register that a new value for the target can be computed into directly.
    pub(super) fn direct_register(&self, target: &Target) -> Option<Register> {
        match target {
            Target::Variable(reference) => self.writable_register(*reference),
            _ => None,
        }
    }

    /// The target's value, which must last while the code of `later` runs.
    pub(super) fn current(&mut self, target: &Target, later: Period) -> Register {
        if let Target::Variable(reference) = *target
            && !self
                .program
                .binding(reference.binding)
                .is_written_during(later)
            && let Some(register) = self.checked_register(reference)
        {
            return register;
        }
        let register = self.temporary();
        self.load(target, register);
        register
    }

    /// Where to compute a new value from `old`.
    fn register_for_new(&mut self, target: &Target, old: Register) -> Register {
        self.direct_register(target)
            .unwrap_or_else(|| self.scratch(old))
    }

    /// Emits any kind of assignment. Its value goes to `result`, if that is wanted.
    pub(super) fn assignment(&mut self, expr: &Expr, result: Option<Register>) {
        let outcome = match &expr.kind {
            ExprKind::Assign(pattern, source) => self.assign_expr(pattern, source, expr.period),
            ExprKind::Compound(operator, target, source) => {
                let target = self.target(target, expr.period);
                let old = self.current(&target, source.period);
                let operand = self.immediate(source);
                let new = self.register_for_new(&target, old);
                self.at(source.place, |this| {
                    this.operate(*operator, new, held(old), operand);
                });
                self.store_again(&target, new);
                held(new)
            }
            ExprKind::LogicalAssign(logic, target, source) => {
                let (target, end) = (self.target(target, expr.period), self.code.label());
                let register = self
                    .direct_register(&target)
                    .unwrap_or_else(|| self.temporary());
                self.load(&target, register);
                self.short_circuit(*logic, held(register), end);
                self.compute(source, register);
                self.store_again(&target, register);
                self.code.bind(end);
                held(register)
            }
            ExprKind::Update {
                target,
                step,
                is_prefix,
            } => {
                let target = self.target(target, expr.period);
                let old_value = result.filter(|_| !is_prefix);
                self.update(&target, *step, old_value)
            }
            _ => unreachable!("the caller has seen an assignment"),
        };
        if let Some(result) = result {
            self.copy(result, outcome);
        }
    }

    /// Stores to a target that has just been read, which showed that it is initialised.
    fn store_again(&mut self, target: &Target, source: Register) {
        match *target {
            Target::Variable(reference) => self.store_initialized(reference, held(source)),
            _ => self.store(target, held(source)),
        }
    }

    /// Returns the new value, or the old one if that is wanted in `old_value`.
    fn update(&mut self, target: &Target, step: i32, old_value: Option<Register>) -> Operand {
        let step = value(Value::int(step));
        let old = self.current(target, Period::NEVER);
        let new = self.register_for_new(target, old);
        let number = old_value.map(|result| self.scratch(result));
        if let Some(number) = number {
            self.emit(Op::ToNumeric, number, held(old), NONE);
        }
        self.emit(Op::Increment, new, held(number.unwrap_or(old)), step);
        self.store_again(target, new);
        held(number.unwrap_or(new))
    }
}
