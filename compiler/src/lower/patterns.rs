//! The targets of assignments and declarations.

use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::tree::*;
use boa_ast::Expression;
use boa_ast::declaration::Binding;
use boa_ast::expression::Identifier;
use boa_ast::expression::access::PropertyAccess;
use boa_ast::pattern::{self, ArrayPattern, ArrayPatternElement, ObjectPattern};
use lateral_vm_shader::runtime::Runtime;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Initialize,
    Assign,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Name(Identifier),
    Access(&'a PropertyAccess),
    Pattern(&'a pattern::Pattern),
}

impl Lowerer<'_> {
    pub(super) fn binding_pattern(&mut self, binding: &Binding, mode: Mode) -> Pattern {
        match binding {
            Binding::Identifier(identifier) => self.name_pattern(*identifier, mode),
            Binding::Pattern(pattern) => self.pattern(pattern, mode),
        }
    }

    pub(super) fn name_pattern(&mut self, identifier: Identifier, mode: Mode) -> Pattern {
        if mode == Mode::Initialize {
            let binding = self.lookup(Name::Plain(identifier.sym()));
            return self.initialization(binding.expect("declarations are hoisted"));
        }
        let target = self.name_target(identifier);
        self.note_write(&target);
        Pattern::Target(target)
    }

    pub(super) fn pattern(&mut self, pattern: &pattern::Pattern, mode: Mode) -> Pattern {
        match pattern {
            pattern::Pattern::Array(array) => self.array_pattern(array, mode),
            pattern::Pattern::Object(object) => self.object_pattern(object, mode),
        }
    }

    fn target(&mut self, target: Target, mode: Mode) -> Pattern {
        match target {
            Target::Name(identifier) => self.name_pattern(identifier, mode),
            Target::Access(access) => Pattern::Target(self.access(access)),
            Target::Pattern(pattern) => self.pattern(pattern, mode),
        }
    }

    fn element(&mut self, target: Target, default: &Option<Expression>, mode: Mode) -> Element {
        let default = default.as_ref().map(|default| match target {
            Target::Name(name) => self.named(default, self.text_of(name.sym())),
            _ => self.expression(default),
        });
        let target = self.target(target, mode);
        Element { target, default }
    }

    fn array_pattern(&mut self, pattern: &ArrayPattern, mode: Mode) -> Pattern {
        use ArrayPatternElement as Item;
        let (start, mut items, mut rest) = (self.clock, Vec::new(), None);
        for item in pattern.bindings() {
            let (target, default) = match item {
                Item::Elision => {
                    items.push(None);
                    continue;
                }
                Item::SingleName {
                    ident,
                    default_init,
                } => (Target::Name(*ident), Some(default_init)),
                Item::PropertyAccess {
                    access,
                    default_init,
                } => (Target::Access(access), Some(default_init)),
                Item::Pattern {
                    pattern,
                    default_init,
                } => (Target::Pattern(pattern), Some(default_init)),
                Item::SingleNameRest { ident } => (Target::Name(*ident), None),
                Item::PropertyAccessRest { access } => (Target::Access(access), None),
                Item::PatternRest { pattern } => (Target::Pattern(pattern), None),
            };
            match default {
                Some(default) => items.push(Some(self.element(target, default, mode))),
                None => rest = Some(self.target(target, mode)),
            }
        }
        Pattern::Array(Box::new(Destructuring {
            items,
            rest,
            place: start_of(pattern),
            period: self.since(start),
        }))
    }

    fn object_pattern(&mut self, pattern: &ObjectPattern, mode: Mode) -> Pattern {
        use pattern::ObjectPatternElement as Item;
        let (start, mut items, mut rest) = (self.clock, Vec::new(), None);
        for item in pattern.bindings() {
            let (target, property) = match item {
                Item::SingleName {
                    name,
                    ident,
                    default_init,
                } => (Target::Name(*ident), Some((name, default_init))),
                Item::AssignmentPropertyAccess {
                    name,
                    access,
                    default_init,
                } => (Target::Access(access), Some((name, default_init))),
                Item::Pattern {
                    name,
                    pattern,
                    default_init,
                } => (Target::Pattern(pattern), Some((name, default_init))),
                Item::RestProperty { ident } => (Target::Name(*ident), None),
                Item::AssignmentRestPropertyAccess { access } => (Target::Access(access), None),
            };
            match property {
                Some((name, default)) => {
                    let key = self.property_key(name);
                    items.push((key, self.element(target, default, mode)));
                }
                None => rest = Some(self.target(target, mode)),
            }
        }
        Pattern::Object(Box::new(Destructuring {
            items,
            rest,
            place: start_of(pattern),
            period: self.since(start),
        }))
    }

    /// The key of a property in a literal, a class or a pattern, already converted.
    pub(super) fn property_key(&mut self, name: &boa_ast::property::PropertyName) -> Expr {
        use boa_ast::property::PropertyName;
        let key = match name {
            PropertyName::Literal(name) => self.identifier_key(*name),
            PropertyName::Computed(expression) => self.expression(expression),
        };
        match &key.kind {
            ExprKind::Literal(Literal::Text(_)) => key,
            ExprKind::Literal(Literal::Value(value)) if value.as_int() >= Some(0) => {
                let index = value.as_int().unwrap_or_default();
                self.string(text(&index.to_string()))
            }
            _ => self.runtime(Runtime::ToPropertyKey, vec![key]),
        }
    }

    pub(super) fn identifier_key(&mut self, name: Identifier) -> Expr {
        self.node(start_of(&name), |this| {
            ExprKind::Literal(Literal::Text(this.text_of(name.sym())))
        })
    }
}
