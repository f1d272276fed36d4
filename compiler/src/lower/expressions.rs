//! Literals, operators and assignments.

use super::functions::is_named_by_parser;
use super::patterns::Mode;
use super::scopes::Name;
use super::{Lowerer, start_of};
use crate::bindings::BindingKind;
use crate::regexp;
use crate::source::Place;
use crate::tree::*;
use boa_ast::expression::RegExpLiteral;
use boa_ast::expression::literal::{LiteralKind, TemplateElement, TemplateLiteral};
use boa_ast::expression::operator::assign::{AssignOp, AssignTarget};
use boa_ast::expression::operator::binary::{
    ArithmeticOp, BinaryOp, BitwiseOp, LogicalOp, RelationalOp,
};
use boa_ast::expression::operator::unary::UnaryOp;
use boa_ast::expression::operator::update::{UpdateOp, UpdateTarget};
use boa_ast::expression::operator::{Assign, Binary, Unary, Update};
use boa_ast::{Expression, Spanned};
use lateral_vm_shader::layout::REGEXP_MATCHER_FLAGS;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

fn arithmetic(op: ArithmeticOp) -> Operator {
    Operator::Opcode(match op {
        ArithmeticOp::Add => Op::Add,
        ArithmeticOp::Sub => Op::Subtract,
        ArithmeticOp::Mul => Op::Multiply,
        ArithmeticOp::Div => Op::Divide,
        ArithmeticOp::Mod => Op::Remainder,
        ArithmeticOp::Exp => return Operator::Power,
    })
}

fn bitwise(op: BitwiseOp) -> Operator {
    Operator::Opcode(match op {
        BitwiseOp::And => Op::BitAnd,
        BitwiseOp::Or => Op::BitOr,
        BitwiseOp::Xor => Op::BitXor,
        BitwiseOp::Shl => Op::ShiftLeft,
        BitwiseOp::Shr => Op::ShiftRight,
        BitwiseOp::UShr => Op::ShiftRightUnsigned,
    })
}

impl Lowerer<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Expr {
        let expression = expression.flatten();
        // boa finds the span of an operator or an access by walking its operands, so a long chain
        // must not ask for it at each link.
        match expression {
            Expression::Identifier(identifier) => self.name_value(*identifier),
            Expression::This(node) => self.this(start_of(node)),
            Expression::PropertyAccess(access) => self.access_value(access),
            Expression::Call(call) => self.call(call),
            Expression::Assign(node) => {
                let place = self.assignment_place(node.lhs());
                self.node(start_of(node.lhs()), |this| this.assignment(node))
                    .at(place)
            }
            Expression::Binary(node) => {
                let place = self.operator_after(node.lhs());
                self.starting_with(node.lhs(), |this, left| this.binary(node, left))
                    .at(place)
            }
            Expression::Conditional(node) => self.starting_with(node.condition(), |this, test| {
                let outcomes = [node.if_true(), node.if_false()];
                let [if_true, if_false] = outcomes.map(|outcome| this.expression(outcome));
                ExprKind::Conditional(Box::new([test, if_true, if_false]))
            }),
            _ => {
                let span = expression.span();
                let lowered =
                    self.node(span.start().into(), |this| this.expression_kind(expression));
                self.cursor = self.cursor.max(span.end().into());
                match expression {
                    Expression::Update(node) => lowered.at(self.update_place(node)),
                    Expression::TaggedTemplate(node) => lowered.at(self.operator_after(node.tag())),
                    _ => lowered,
                }
            }
        }
    }

    /// Makes an expression that takes its place from its first part.
    fn starting_with(
        &mut self,
        first: &Expression,
        build: impl FnOnce(&mut Self, Expr) -> ExprKind,
    ) -> Expr {
        let (start, first) = (self.clock, self.expression(first));
        Expr {
            place: first.place,
            kind: build(self, first),
            period: self.since(start),
        }
    }

    pub(super) fn expressions(&mut self, expressions: &[Expression]) -> Vec<Expr> {
        expressions.iter().map(|e| self.expression(e)).collect()
    }

    fn boxed(&mut self, expression: &Expression) -> Box<Expr> {
        Box::new(self.expression(expression))
    }

    fn expression_kind(&mut self, expression: &Expression) -> ExprKind {
        let place = start_of(expression);
        match expression {
            Expression::Literal(literal) => self.literal(literal.kind()),
            Expression::RegExpLiteral(node) => self.regexp(node, place),
            Expression::ArrayLiteral(array) => {
                let elements = array.as_ref().iter().map(|element| match element {
                    Some(element) => self.expression(element),
                    None => self.value(Value::HOLE),
                });
                ExprKind::Array(elements.collect())
            }
            Expression::ObjectLiteral(object) => self.object(object),
            Expression::Spread(spread) => ExprKind::Spread(self.boxed(spread.target())),
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::New(node) => self.construction(node),
            Expression::SuperCall(node) => self.super_call(place, |this| {
                let arguments = this.expressions(node.arguments());
                this.parent_call(place, arguments, Op::Construct)
            }),
            Expression::ImportCall(node) => {
                let parts = [node.specifier()].into_iter().chain(node.options());
                ExprKind::Runtime(
                    Runtime::ImportModule,
                    parts.map(|part| self.expression(part)).collect(),
                )
            }
            Expression::ImportMeta(_) => {
                let meta = self
                    .import_meta
                    .expect("the parser allows it only in modules");
                self.read(meta).kind
            }
            Expression::Optional(node) => {
                ExprKind::Chain(Box::new(self.chain(node)), Value::UNDEFINED)
            }
            Expression::TaggedTemplate(node) => self.tagged_template(node),
            Expression::NewTarget(_) => {
                let complaint = "new.target expression is not allowed here";
                self.required(Name::NewTarget, place, complaint).kind
            }

            Expression::Unary(node) => self.unary(node),
            Expression::Update(node) => self.update(node),

            Expression::BinaryInPrivate(node) => {
                let operands = vec![self.private_name(*node.lhs()), self.expression(node.rhs())];
                ExprKind::Runtime(Runtime::HasIn, operands)
            }

            Expression::Await(node) => {
                self.state_mut().suspensions += 1;
                ExprKind::Await(self.boxed(node.target()))
            }
            Expression::Yield(node) => {
                self.state_mut().suspensions += 1;
                match node.target() {
                    Some(source) if node.delegate() => ExprKind::YieldEach(self.boxed(source)),
                    Some(value) => ExprKind::Yield(self.boxed(value)),
                    None => ExprKind::Yield(Box::new(self.value(Value::UNDEFINED))),
                }
            }
            _ => self.function_expression(expression, text("")),
        }
    }

    fn literal(&mut self, literal: &LiteralKind) -> ExprKind {
        let value = match literal {
            LiteralKind::String(symbol) => return self.string(self.text_of(*symbol)).kind,
            LiteralKind::BigInt(digits) => {
                let digits = self.string(text(&digits.to_string()));
                return self.made_at_start(self.runtime(Runtime::CreateBigInt, vec![digits]));
            }
            LiteralKind::Num(number) => Value::number(*number),
            LiteralKind::Int(number) => Value::int(*number),
            LiteralKind::Bool(value) => Value::boolean(*value),
            LiteralKind::Null => Value::NULL,
            LiteralKind::Undefined => Value::UNDEFINED,
        };
        self.value(value).kind
    }

    /// A literal's matcher is part of its unit, so that lanes need no host call to get it.
    fn regexp(&mut self, node: &RegExpLiteral, place: Place) -> ExprKind {
        let (pattern, letters) = (self.text_of(node.pattern()), self.string_of(node.flags()));
        let flags = regexp::flag_bits(&letters);
        let key = (pattern.clone(), flags & REGEXP_MATCHER_FLAGS);
        let known = self.program.matchers.get_index_of(&key);
        let add = || {
            Ok(self
                .program
                .matchers
                .insert_full(key, regexp::compile(&pattern, flags)?)
                .0)
        };
        let matcher = known
            .map_or_else(add, Ok)
            .unwrap_or_else(|problem: regexp::Problem| {
                let source = String::from_utf16_lossy(&pattern);
                self.fail(
                    format!("Invalid regular expression: /{source}/{letters}: {problem}"),
                    place,
                );
                0
            });
        let matcher = self.leaf(ExprKind::Matcher(matcher));
        let parts = vec![self.string(pattern), self.int(flags), matcher];
        ExprKind::Runtime(Runtime::CreateRegExp, parts)
    }

    fn template(&mut self, template: &TemplateLiteral) -> ExprKind {
        let mut parts = Vec::new();
        for element in template.elements() {
            match element {
                TemplateElement::String(symbol) if self.text_of(*symbol).is_empty() => {}
                TemplateElement::String(symbol) => parts.push(self.string(self.text_of(*symbol))),
                TemplateElement::Expr(expression) => {
                    let value = self.expression(expression);
                    parts.push(self.opcode(Op::ToText, vec![value]));
                }
            }
        }
        let joined = parts.into_iter().reduce(|left, right| Expr {
            place: right.place,
            period: self.since(left.period.start),
            kind: ExprKind::Binary(Operator::Opcode(Op::Add), Box::new(left), Box::new(right)),
        });
        joined.unwrap_or(self.string(text(""))).kind
    }

    fn unary(&mut self, node: &Unary) -> ExprKind {
        if node.op() == UnaryOp::Delete {
            return self.delete(node.target().flatten());
        }
        let mut operand = self.expression(node.target());
        let op = match node.op() {
            UnaryOp::Minus => Op::Negate,
            UnaryOp::Plus => Op::ToNumber,
            UnaryOp::Tilde => Op::BitNot,
            UnaryOp::Not => return ExprKind::Not(Box::new(operand)),
            UnaryOp::TypeOf => {
                let name = match &mut operand.kind {
                    ExprKind::Dynamic(_, parts) => &mut parts[1].kind,
                    other => other,
                };
                if let ExprKind::Global(global) = name {
                    *name = ExprKind::GlobalOrUndefined(global.clone());
                }
                Op::TypeOf
            }
            _ => return ExprKind::Sequence(None, vec![operand, self.value(Value::UNDEFINED)]),
        };
        ExprKind::Opcode(op, vec![operand])
    }

    fn delete(&mut self, target: &Expression) -> ExprKind {
        let yes = Value::boolean(true);
        match target {
            Expression::Identifier(name) => {
                let target = self.name_target(*name);
                let [holder, fixed] = match target.kind {
                    ExprKind::Dynamic(_, parts) => *parts,
                    _ => [self.value(Value::UNDEFINED), target],
                };
                let is_global =
                    self.value(Value::boolean(matches!(fixed.kind, ExprKind::Global(_))));
                let name = self.string(self.text_of(name.sym()));
                ExprKind::Runtime(Runtime::DeleteName, vec![holder, name, is_global])
            }
            Expression::PropertyAccess(access) => {
                let target = self.access(access);
                self.deletion(target).kind
            }
            Expression::Optional(chain) => {
                let target = self.chain(chain);
                ExprKind::Chain(Box::new(self.deletion(target)), yes)
            }
            _ => ExprKind::Sequence(None, vec![self.expression(target), self.value(yes)]),
        }
    }

    fn deletion(&mut self, target: Expr) -> Expr {
        let steps = match target.kind {
            ExprKind::Member(object, key) => {
                let is_strict = self.value(Value::boolean(self.state().is_strict));
                return self.runtime(Runtime::DeleteOperator, vec![*object, *key, is_strict]);
            }
            ExprKind::SuperMember(parts) => {
                let [_, key, receiver] = *parts;
                let message = self.string(text("Unsupported reference to 'super'"));
                let throw = self.runtime(Runtime::ThrowReferenceError, vec![message]);
                vec![receiver, key, throw]
            }
            _ => vec![target, self.value(Value::boolean(true))],
        };
        self.over(steps, |steps| ExprKind::Sequence(None, steps))
    }

    fn binary(&mut self, node: &Binary, left: Expr) -> ExprKind {
        let (left, right) = (Box::new(left), self.boxed(node.rhs()));
        match node.op() {
            BinaryOp::Arithmetic(op) => ExprKind::Binary(arithmetic(op), left, right),
            BinaryOp::Bitwise(op) => ExprKind::Binary(bitwise(op), left, right),
            BinaryOp::Logical(LogicalOp::And) => ExprKind::Logical(Logic::And, left, right),
            BinaryOp::Logical(LogicalOp::Or) => ExprKind::Logical(Logic::Or, left, right),
            BinaryOp::Logical(LogicalOp::Coalesce) => {
                ExprKind::Logical(Logic::Coalesce, left, right)
            }
            BinaryOp::Comma => match left.kind {
                ExprKind::Sequence(None, mut steps) => {
                    steps.push(*right);
                    ExprKind::Sequence(None, steps)
                }
                _ => ExprKind::Sequence(None, vec![*left, *right]),
            },
            BinaryOp::Relational(op) => self.relation(op, vec![*left, *right]),
        }
    }

    fn relation(&mut self, relation: RelationalOp, operands: Vec<Expr>) -> ExprKind {
        let op = match relation {
            RelationalOp::Equal | RelationalOp::NotEqual => Op::JumpIfEqual,
            RelationalOp::StrictEqual | RelationalOp::StrictNotEqual => Op::JumpIfSame,
            RelationalOp::LessThan => Op::JumpIfLess,
            RelationalOp::LessThanOrEqual => Op::JumpIfLessEqual,
            RelationalOp::GreaterThan => Op::JumpIfGreater,
            RelationalOp::GreaterThanOrEqual => Op::JumpIfGreaterEqual,
            RelationalOp::In => return ExprKind::Runtime(Runtime::HasIn, operands),
            RelationalOp::InstanceOf => return ExprKind::Runtime(Runtime::InstanceOf, operands),
        };
        let test = self.opcode(op, operands);
        match relation {
            RelationalOp::NotEqual | RelationalOp::StrictNotEqual => ExprKind::Not(Box::new(test)),
            _ => test.kind,
        }
    }

    fn update(&mut self, node: &Update) -> ExprKind {
        let target = match node.target() {
            UpdateTarget::Identifier(name) => self.name_target(*name),
            UpdateTarget::PropertyAccess(access) => self.access(access),
        };
        self.note_write(&target);
        let op = node.op();
        let is_increment = matches!(op, UpdateOp::IncrementPre | UpdateOp::IncrementPost);
        ExprKind::Update {
            target: Box::new(target),
            step: if is_increment { 1 } else { -1 },
            is_prefix: matches!(op, UpdateOp::IncrementPre | UpdateOp::DecrementPre),
        }
    }

    fn assignment(&mut self, node: &Assign) -> ExprKind {
        use AssignOp::*;
        let names_value = matches!(node.op(), Assign | BoolAnd | BoolOr | Coalesce);
        let (target, value) = match node.lhs() {
            AssignTarget::Pattern(pattern) => {
                let target = self.pattern(pattern, Mode::Assign);
                return ExprKind::Assign(Box::new(target), self.boxed(node.rhs()));
            }
            AssignTarget::Access(access) => (self.access(access), self.expression(node.rhs())),
            AssignTarget::Identifier(name) if names_value && is_named_by_parser(node.rhs()) => {
                let target = self.name_target(*name);
                (target, self.named(node.rhs(), self.text_of(name.sym())))
            }
            AssignTarget::Identifier(name) => {
                (self.name_target(*name), self.expression(node.rhs()))
            }
        };
        self.note_write(&target);
        self.note_instance_key(&target);
        let (target, value) = (Box::new(target), Box::new(value));
        let operator = match node.op() {
            Assign => return ExprKind::Assign(Box::new(Pattern::Target(*target)), value),
            BoolAnd => return ExprKind::LogicalAssign(Logic::And, target, value),
            BoolOr => return ExprKind::LogicalAssign(Logic::Or, target, value),
            Coalesce => return ExprKind::LogicalAssign(Logic::Coalesce, target, value),
            Add => arithmetic(ArithmeticOp::Add),
            Sub => arithmetic(ArithmeticOp::Sub),
            Mul => arithmetic(ArithmeticOp::Mul),
            Div => arithmetic(ArithmeticOp::Div),
            Mod => arithmetic(ArithmeticOp::Mod),
            Exp => Operator::Power,
            And => bitwise(BitwiseOp::And),
            Or => bitwise(BitwiseOp::Or),
            Xor => bitwise(BitwiseOp::Xor),
            Shl => bitwise(BitwiseOp::Shl),
            Shr => bitwise(BitwiseOp::Shr),
            Ushr => bitwise(BitwiseOp::UShr),
        };
        ExprKind::Compound(operator, target, value)
    }

    fn note_instance_key(&mut self, target: &Expr) {
        if let ExprKind::Member(object, key) = &target.kind
            && let ExprKind::Variable(reference) = object.kind
            && self.program.binding(reference.binding).kind == BindingKind::This
            && let ExprKind::Literal(Literal::Text(key)) = &key.kind
        {
            self.state_mut().assigned_keys.insert(key.clone());
        }
    }
}
