//! Property access, calls and optional chains.

use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::bindings::BindingKind;
use crate::source::Place;
use crate::tree::*;
use boa_ast::expression::access::{PropertyAccess, PropertyAccessField, SimplePropertyAccess};
use boa_ast::expression::{self, New, Optional, OptionalOperationKind, TaggedTemplate};
use boa_ast::{Expression, Spanned};
use boa_interner::Sym;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

const UNEXPECTED_SUPER: &str = "'super' keyword unexpected here";

pub fn call_of(op: Op, callee: Expr, receiver: Option<Expr>, arguments: Vec<Expr>) -> ExprKind {
    ExprKind::Call(Box::new(Call {
        op,
        callee,
        receiver,
        arguments,
    }))
}

impl Lowerer<'_> {
    fn field(&mut self, field: &PropertyAccessField) -> Expr {
        match field {
            PropertyAccessField::Const(name) => self.identifier_key(*name),
            PropertyAccessField::Expr(key) => self.expression(key),
        }
    }

    fn member(&self, object: Expr, key: Expr) -> Expr {
        Expr {
            place: key.place,
            period: self.since(object.period.start),
            kind: ExprKind::Member(Box::new(object), Box::new(key)),
        }
    }

    /// A property that may be assigned, deleted or called.
    pub(super) fn access(&mut self, access: &PropertyAccess) -> Expr {
        let (object, key) = match access {
            PropertyAccess::Simple(node) => {
                (self.expression(node.target()), self.field(node.field()))
            }
            PropertyAccess::Private(node) => (
                self.expression(node.target()),
                self.private_name(node.field()),
            ),
            PropertyAccess::Super(node) => return self.super_member(node.field(), start_of(node)),
        };
        let member = self.member(object, key);
        match access {
            PropertyAccess::Simple(node)
                if matches!(node.field(), PropertyAccessField::Expr(_)) =>
            {
                member.at(self.operator_after(node.target()))
            }
            _ => member,
        }
    }

    /// A property that is only read.
    pub(super) fn access_value(&mut self, access: &PropertyAccess) -> Expr {
        match access {
            PropertyAccess::Simple(node) => self.arguments_member(node),
            _ => None,
        }
        .unwrap_or_else(|| self.access(access))
    }

    /// `arguments.length` and `arguments[i]` need no arguments object.
    fn arguments_member(&mut self, node: &SimplePropertyAccess) -> Option<Expr> {
        let usage = match (node.target(), node.field()) {
            (Expression::Identifier(name), _) if name.sym() != Sym::ARGUMENTS => return None,
            (Expression::Identifier(_), PropertyAccessField::Expr(_)) => ArgumentsUse::Elements,
            (Expression::Identifier(_), PropertyAccessField::Const(key))
                if spells(&self.text_of(key.sym()), "length") =>
            {
                ArgumentsUse::Length
            }
            _ => return None,
        };
        let binding = self.lookup(Name::Plain(Sym::ARGUMENTS))?;
        let is_implicit = self.program.binding(binding).kind == BindingKind::Arguments;
        if !is_implicit || !self.objects_before(Some(binding)).is_empty() {
            return None;
        }
        let reference = self.refer_for(binding, usage);
        let object = self.leaf(ExprKind::Variable(reference));
        let key = self.field(node.field());
        Some(self.member(object, key))
    }

    fn super_member(&mut self, field: &PropertyAccessField, place: Place) -> Expr {
        self.node(place, |this| {
            let Some(home) = this.this_function().home else {
                this.fail(UNEXPECTED_SUPER, place);
                return this.value(Value::UNDEFINED).kind;
            };
            let (home, receiver) = (this.read(home), this.this(place));
            ExprKind::SuperMember(Box::new([home, this.field(field), receiver]))
        })
    }

    fn callee(&mut self, callee: &Expression) -> Expr {
        match callee.flatten() {
            Expression::PropertyAccess(access) => self.access(access),
            other => self.expression(other),
        }
    }

    pub(super) fn call(&mut self, node: &expression::Call) -> Expr {
        let call = self.node(start_of(node.function()), |this| {
            if let Some(intrinsic) = this.intrinsic_call(node) {
                return intrinsic;
            }
            let callee = this.callee(node.function());
            let arguments = this.expressions(node.args());
            let names_eval = |callee: &Expression| matches!(callee, Expression::Identifier(name) if name.sym() == Sym::EVAL);
            if this.dialect.is_none() && names_eval(node.function().flatten()) {
                return this.direct_eval(callee, arguments);
            }
            match math_opcode(&callee, &arguments) {
                Some((op, name)) => ExprKind::Math(op, name, arguments),
                None => call_of(Op::Call, callee, None, arguments),
            }
        });
        call.at(self.call_place(node.function()))
    }

    pub(super) fn construction(&mut self, node: &New) -> ExprKind {
        let callee = self.expression(node.constructor());
        call_of(
            Op::Construct,
            callee,
            None,
            self.expressions(node.arguments()),
        )
    }

    /// The inside of an optional chain.
    pub(super) fn chain(&mut self, node: &Optional) -> Expr {
        let mut link = self.callee(node.target());
        let mut operator = self.operator_after(node.target());
        let mut name = None;
        for operation in node.chain() {
            let (mut place, period) = (operator, link.period);
            operator = self.outline.operator_after(operation.span().end().into());
            let last_name = name.take().filter(|_| !operation.shorted());
            if operation.shorted() {
                link = Expr {
                    kind: ExprKind::Optional(Box::new(link)),
                    place,
                    period,
                };
            }
            link = match operation.kind() {
                OptionalOperationKind::SimplePropertyAccess { field } => {
                    name = self.plain_name(field);
                    let key = self.field(field);
                    self.member(link, key)
                }
                OptionalOperationKind::PrivatePropertyAccess { field } => {
                    let key = self.private_name(*field);
                    self.member(link, key)
                }
                OptionalOperationKind::Call { args } => {
                    place.column += 2 * u32::from(operation.shorted());
                    place = last_name.unwrap_or(place);
                    Expr {
                        kind: call_of(Op::Call, link, None, self.expressions(args)),
                        place,
                        period: self.since(period.start),
                    }
                }
            }
            .at(place);
        }
        link
    }

    pub(super) fn tagged_template(&mut self, node: &TaggedTemplate) -> ExprKind {
        let tag = self.callee(node.tag());
        let string = |symbol: Option<Sym>| match symbol {
            Some(symbol) => self.string(self.text_of(symbol)),
            None => self.value(Value::UNDEFINED),
        };
        let cooked = node.cookeds().iter().map(|&part| string(part)).collect();
        let raw = node.raws().iter().map(|&part| string(Some(part))).collect();
        let arrays = [cooked, raw].map(|parts| self.over(parts, ExprKind::Array));
        let template = self.made_at_start(self.runtime(Runtime::CreateTemplate, arrays.into()));
        let mut arguments = vec![self.leaf(template)];
        arguments.extend(self.expressions(node.exprs()));
        call_of(Op::Call, tag, None, arguments)
    }

    /// Constructs the parent class with `op`, which is `Construct` or `ConstructList`.
    pub(super) fn parent_call(&mut self, place: Place, arguments: Vec<Expr>, op: Op) -> ExprKind {
        let class = self.required(Name::Callee, place, UNEXPECTED_SUPER);
        let parent = self.opcode(Op::Load, vec![class, self.int(OBJECT_PROTOTYPE)]);
        let new_target = self.required(Name::NewTarget, place, UNEXPECTED_SUPER);
        match op {
            Op::Construct => call_of(op, parent, Some(new_target), arguments),
            _ => ExprKind::Opcode(op, [vec![parent, new_target], arguments].concat()),
        }
    }

    pub(super) fn super_call(
        &mut self,
        place: Place,
        call: impl FnOnce(&mut Self) -> ExprKind,
    ) -> ExprKind {
        let constructor = &self.program.functions[self.this_function().id.0];
        if !constructor.is(FUNCTION_IS_DERIVED) {
            self.fail(UNEXPECTED_SUPER, place);
        }
        let instance = self.node(place, call);
        let this = self.this(place);
        self.note_write(&this);
        let ExprKind::Variable(reference) = this.kind else {
            return this.kind;
        };
        let bind = self.over(vec![instance], |mut parts| {
            ExprKind::BindThis(reference, Box::new(parts.remove(0)))
        });
        match self.define_fields() {
            Some(fields) => ExprKind::Sequence(None, vec![bind, fields, self.this(place)]),
            None => bind.kind,
        }
    }

    /// The call that gives `this` the fields of the class being constructed, if it has any.
    pub(super) fn define_fields(&mut self) -> Option<Expr> {
        let fields = self.this_function().fields?;
        let (fields, this) = (self.read(fields), self.this(self.cursor));
        Some(self.leaf(call_of(Op::Call, fields, Some(this), Vec::new())))
    }
}

/// The opcode for a call such as `Math.sqrt(x)`, and the function's name.
fn math_opcode(callee: &Expr, arguments: &[Expr]) -> Option<(Op, Text)> {
    let ExprKind::Member(object, key) = &callee.kind else {
        return None;
    };
    let (ExprKind::Global(global), ExprKind::Literal(Literal::Text(name))) =
        (&object.kind, &key.kind)
    else {
        return None;
    };
    let has_spread = arguments
        .iter()
        .any(|e| matches!(e.kind, ExprKind::Spread(_)));
    if !spells(global, "Math") || has_spread {
        return None;
    }
    let op = match (String::from_utf16_lossy(name).as_str(), arguments.len()) {
        ("sqrt", 1) => Op::Sqrt,
        ("floor", 1) => Op::Floor,
        ("abs", 1) => Op::Abs,
        ("imul", 2) => Op::Imul,
        ("min", 2..=8) => Op::Min,
        ("max", 2..=8) => Op::Max,
        _ => return None,
    };
    Some((op, name.clone()))
}
