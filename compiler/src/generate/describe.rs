//! Spells an expression as node's error messages do, as in "a.b(...).c is not a function".

use super::Generator;
use crate::bindings::BindingKind;
use crate::disassemble::spell_value;
use crate::tree::{Expr, ExprKind, Literal, Logic, Operator, Text, text};
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;

/// Longer chains are cut, since each call in a chain spells all that comes before it.
const MAX_DEPTH: usize = 16;
const UNKNOWN: &str = "(intermediate value)";

fn operator_text(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::Remainder => "%",
        Op::BitAnd => "&",
        Op::BitOr => "|",
        Op::BitXor => "^",
        Op::ShiftLeft => "<<",
        Op::ShiftRight => ">>",
        _ => ">>>",
    }
}

impl Generator<'_> {
    /// The built-ins' expressions mean nothing to a script's author, so they get no spelling.
    pub(super) fn describe(&self, expr: &Expr) -> Option<Text> {
        (!self.program.is_builtins).then(|| text(&self.spell(expr, MAX_DEPTH)))
    }

    /// What to call something that turns out not to be iterable.
    pub(super) fn describe_iterable(&self, expr: &Expr) -> Option<Text> {
        let ExprKind::Call(call) = &expr.kind else {
            return self.describe(expr);
        };
        let callee = self.describe(&call.callee)?;
        Some(
            [callee, text(" is not a function or its return value")]
                .concat()
                .into(),
        )
    }

    fn spell(&self, expr: &Expr, depth: usize) -> String {
        let inner = |part: &Expr| self.spell(part, depth - 1);
        match &expr.kind {
            _ if depth == 0 => UNKNOWN.to_owned(),
            ExprKind::Literal(Literal::Value(Value::HOLE)) => String::new(),
            ExprKind::Literal(Literal::Value(value)) => spell_value(*value),
            ExprKind::Literal(Literal::Text(string)) => {
                format!("\"{}\"", String::from_utf16_lossy(string))
            }
            ExprKind::Variable(reference) => {
                String::from_utf16_lossy(&self.program.binding(reference.binding).name)
            }
            ExprKind::Global(name) | ExprKind::Dynamic(name, _) => String::from_utf16_lossy(name),
            ExprKind::Member(object, key) => {
                let is_optional = matches!(object.kind, ExprKind::Optional(_));
                inner(object) + &self.spell_key(key, is_optional, depth)
            }
            ExprKind::SuperMember(parts) => {
                UNKNOWN.to_owned() + &self.spell_key(&parts[1], false, depth)
            }
            ExprKind::Call(call) if self.is_variable(&call.callee, BindingKind::Import) => {
                inner(&call.callee)
            }
            ExprKind::Call(call) if call.op == Op::Call => inner(&call.callee) + "(...)",
            ExprKind::Math(_, name, _) => format!("Math.{}(...)", String::from_utf16_lossy(name)),
            ExprKind::Binary(Operator::Opcode(op), left, right) => {
                format!("({} {} {})", inner(left), operator_text(*op), inner(right))
            }
            ExprKind::Logical(logic, left, right) => {
                let operator = match logic {
                    Logic::And => "&&",
                    Logic::Or => "||",
                    Logic::Coalesce => "??",
                };
                format!("({} {operator} {})", inner(left), inner(right))
            }
            ExprKind::Chain(body, _) | ExprKind::Optional(body) => inner(body),
            ExprKind::Array(elements) if elements.len() <= depth => {
                let elements: Vec<_> = elements.iter().map(inner).collect();
                format!("[{}]", elements.join(","))
            }
            ExprKind::Object(keys, _) => format!("{{{}}}", UNKNOWN.repeat(keys.len())),
            _ => UNKNOWN.to_owned(),
        }
    }

    fn is_variable(&self, expr: &Expr, kind: BindingKind) -> bool {
        matches!(expr.kind, ExprKind::Variable(it) if self.program.binding(it.binding).kind == kind)
    }

    fn spell_key(&self, key: &Expr, is_optional: bool, depth: usize) -> String {
        let (dot, before_bracket) = if is_optional { ("?.", "?.") } else { (".", "") };
        match &key.kind {
            ExprKind::Literal(Literal::Text(name)) => {
                dot.to_owned() + &String::from_utf16_lossy(name)
            }
            _ if self.is_variable(key, BindingKind::Hidden) => {
                dot.to_owned() + &self.spell(key, depth)
            }
            _ => format!("{before_bracket}[{}]", self.spell(key, depth - 1)),
        }
    }
}
