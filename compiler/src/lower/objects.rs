//! Object literals, and the methods that they share with classes.

use super::functions::{Signature, Syntax, is_anonymous, method_flags, syntax};
use super::{Lowerer, start_of};
use crate::bindings::BindingId;
use crate::tree::*;
use boa_ast::Expression;
use boa_ast::expression::literal::{ObjectLiteral, PropertyDefinition};
use boa_ast::property::{MethodDefinitionKind, PropertyName};
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// The most properties that a literal gets at once. Each takes a register.
const MAX_SHAPED_PROPERTIES: usize = 64;

/// A property's key, once the steps that compute it have run.
#[derive(Clone)]
pub enum Key {
    Text(Text),
    /// A variable that holds it, and its spelling if it is a private name.
    Held(BindingId, Option<Text>),
}

impl Key {
    fn name(&self) -> Option<Text> {
        match self {
            Self::Text(name) => Some(name.clone()),
            Self::Held(_, name) => name.clone(),
        }
    }
}

/// A literal being lowered. Its first properties may go into one `NewObject`.
struct Parts {
    home: BindingId,
    /// Holds each computed key in turn.
    key: BindingId,
    keys: Vec<Text>,
    values: Vec<Expr>,
    steps: Vec<Expr>,
}

impl Lowerer<'_> {
    /// Adds the step that computes a key, if it needs one. `holder` gives the variable for it.
    pub(super) fn key(
        &mut self,
        name: &PropertyName,
        steps: &mut Vec<Expr>,
        holder: impl FnOnce(&mut Self) -> BindingId,
    ) -> Key {
        let key = self.property_key(name);
        if let ExprKind::Literal(Literal::Text(text)) = key.kind {
            return Key::Text(text);
        }
        let holder = holder(self);
        steps.push(self.initialize(holder, key));
        Key::Held(holder, None)
    }

    pub(super) fn key_value(&mut self, key: &Key) -> Expr {
        match key {
            Key::Text(text) => self.string(text.clone()),
            Key::Held(binding, _) => self.read(*binding),
        }
    }

    /// Lowers a value that is stored under `key`, which names it if it is an anonymous function.
    pub(super) fn property_value(&mut self, value: &Expression, key: &Key) -> Expr {
        let lowered = self.named(value, key.name().unwrap_or_default());
        if key.name().is_some() || !is_anonymous(value) {
            return lowered;
        }
        self.name_at_run_time(lowered, key, None)
    }

    fn name_at_run_time(&mut self, closure: Expr, key: &Key, prefix: Option<&str>) -> Expr {
        let prefix = prefix.map_or(self.value(Value::UNDEFINED), |word| self.string(text(word)));
        let arguments = vec![closure, self.key_value(key), prefix];
        self.runtime(Runtime::SetFunctionName, arguments)
    }

    pub(super) fn method(
        &mut self,
        key: &Key,
        kind: MethodDefinitionKind,
        syntax: Syntax,
        home: BindingId,
    ) -> Expr {
        let prefix = match kind {
            MethodDefinitionKind::Get => Some("get"),
            MethodDefinitionKind::Set => Some("set"),
            _ => None,
        };
        let lead = prefix.map_or(String::new(), |word| format!("{word} "));
        let name = key.name().map(|name| [text(&lead), name].concat());
        let place = start_of(syntax.body);
        let signature = Signature {
            home: Some(home),
            ..Signature::new(name.unwrap_or_default().into(), method_flags(kind), place)
        };
        let closure = self.node(place, |this| {
            ExprKind::Closure(this.lower_function(signature, syntax))
        });
        match key.name() {
            Some(_) => closure,
            None => self.name_at_run_time(closure, key, prefix),
        }
    }

    pub(super) fn define_method(
        &mut self,
        object: Expr,
        key: &Key,
        closure: Expr,
        kind: MethodDefinitionKind,
        is_enumerable: bool,
    ) -> Expr {
        let kind = self.int(match kind {
            MethodDefinitionKind::Get => 1,
            MethodDefinitionKind::Set => 2,
            _ => 0,
        });
        let is_enumerable = self.value(Value::boolean(is_enumerable));
        let arguments = vec![object, self.key_value(key), closure, kind, is_enumerable];
        self.runtime(Runtime::DefineMethod, arguments)
    }

    pub(super) fn define(&mut self, object: Expr, key: &Key, value: Expr) -> Expr {
        let inputs = vec![object, self.key_value(key), value];
        self.opcode(Op::DefineElement, inputs)
    }

    pub(super) fn object(&mut self, literal: &ObjectLiteral) -> ExprKind {
        let scope = self.open_scope();
        let mut parts = Parts {
            home: self.hidden(),
            key: self.hidden(),
            keys: Vec::new(),
            values: Vec::new(),
            steps: Vec::new(),
        };
        // Nothing can reach the object, or call its methods, before it exists.
        let target = self.initialization(parts.home);
        for property in literal.properties() {
            self.property(property, &mut parts);
        }
        self.close_scope();
        let is_home = !self.program.binding(parts.home).references.is_empty();
        let object = self.over(parts.values, |values| ExprKind::Object(parts.keys, values));
        if !is_home {
            return object.kind;
        }
        parts.steps.insert(0, self.assign(target, object));
        parts.steps.push(self.read(parts.home));
        ExprKind::Sequence(Some(scope), parts.steps)
    }

    fn property(&mut self, property: &PropertyDefinition, parts: &mut Parts) {
        let (home, holder) = (parts.home, parts.key);
        let (key, value) = match property {
            PropertyDefinition::IdentifierReference(name) => {
                (Key::Text(self.text_of(name.sym())), self.name_value(*name))
            }
            PropertyDefinition::Property(PropertyName::Literal(name), value)
                if spells(&self.text_of(name.sym()), "__proto__") =>
            {
                let arguments = vec![self.read(home), self.expression(value)];
                return parts
                    .steps
                    .push(self.runtime(Runtime::SetLiteralPrototype, arguments));
            }
            PropertyDefinition::Property(name, value) => {
                let key = self.key(name, &mut parts.steps, |_| holder);
                let value = self.property_value(value, &key);
                (key, value)
            }
            PropertyDefinition::MethodDefinition(method) => {
                let key = self.key(method.name(), &mut parts.steps, |_| holder);
                let kind = method.kind();
                let closure = self.method(&key, kind, syntax!(method), home);
                if matches!(kind, MethodDefinitionKind::Get | MethodDefinitionKind::Set) {
                    let object = self.read(home);
                    return parts
                        .steps
                        .push(self.define_method(object, &key, closure, kind, true));
                }
                (key, closure)
            }
            PropertyDefinition::SpreadObject(source) => {
                let excluded = self.value(Value::UNDEFINED);
                let arguments = vec![self.read(home), self.expression(source), excluded];
                return parts
                    .steps
                    .push(self.runtime(Runtime::CopyDataProperties, arguments));
            }
            PropertyDefinition::CoverInitializedName(name, _) => {
                return self.fail("Invalid shorthand property initializer", start_of(name));
            }
        };
        let has_room = parts.steps.is_empty() && parts.keys.len() < MAX_SHAPED_PROPERTIES;
        match key {
            Key::Text(key) if has_room && !is_numeric_key(&key) && !parts.keys.contains(&key) => {
                parts.keys.push(key);
                parts.values.push(value);
            }
            _ => {
                let object = self.read(home);
                parts.steps.push(self.define(object, &key, value));
            }
        }
    }
}
