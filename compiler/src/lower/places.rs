//! The places that stacks give for operators, accesses and calls. They are the ones that node gives.

use super::{Lowerer, start_of};
use crate::source::Place;
use boa_ast::expression::access::{PropertyAccess, PropertyAccessField};
use boa_ast::expression::operator::assign::AssignTarget;
use boa_ast::expression::operator::update::{Update, UpdateOp, UpdateTarget};
use boa_ast::{Expression, Keyword, Spanned};

/// Unlike boa's `span`, this does not walk a chain back to its start.
fn end_of(expression: &Expression) -> Place {
    match expression {
        Expression::Binary(node) => end_of(node.rhs()),
        Expression::PropertyAccess(access) => end_of_access(access),
        other => other.span().end().into(),
    }
}

fn end_of_access(access: &PropertyAccess) -> Place {
    match access {
        PropertyAccess::Simple(node) => match node.field() {
            PropertyAccessField::Const(name) => name.span().end().into(),
            PropertyAccessField::Expr(key) => end_of(key),
        },
        other => other.span().end().into(),
    }
}

impl Lowerer<'_> {
    pub(super) fn operator_after(&self, operand: &Expression) -> Place {
        self.outline.operator_after(end_of(operand))
    }

    pub(super) fn assignment_place(&self, target: &AssignTarget) -> Place {
        self.outline.operator_after(match target {
            AssignTarget::Access(access) => end_of_access(access),
            other => other.span().end().into(),
        })
    }

    pub(super) fn update_place(&self, node: &Update) -> Place {
        let is_prefix = matches!(node.op(), UpdateOp::IncrementPre | UpdateOp::DecrementPre);
        let end = match node.target() {
            UpdateTarget::Identifier(name) if is_prefix => return start_of(name),
            UpdateTarget::PropertyAccess(_) if is_prefix => return start_of(node),
            UpdateTarget::Identifier(name) => name.span().end().into(),
            UpdateTarget::PropertyAccess(access) => end_of_access(access),
        };
        self.outline.operator_after(end)
    }

    /// The name that the callee ends with, or else the parenthesis.
    pub(super) fn call_place(&self, callee: &Expression) -> Place {
        let field = match callee {
            Expression::Identifier(name) => return start_of(name),
            Expression::PropertyAccess(PropertyAccess::Simple(node)) => Some(node.field()),
            Expression::PropertyAccess(PropertyAccess::Super(node)) => Some(node.field()),
            _ => None,
        };
        let name = field.and_then(|field| self.plain_name(field));
        name.unwrap_or_else(|| self.operator_after(callee))
    }

    /// The place of a field's name, unless it is a reserved word.
    pub(super) fn plain_name(&self, field: &PropertyAccessField) -> Option<Place> {
        let PropertyAccessField::Const(name) = field else {
            return None;
        };
        let word = self.interner.resolve_expect(name.sym()).utf8();
        let keyword = word.and_then(|word| word.parse().ok());
        matches!(keyword, None | Some(Keyword::Async | Keyword::Of)).then(|| start_of(name))
    }
}
