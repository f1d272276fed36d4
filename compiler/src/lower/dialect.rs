//! What is particular to the built-ins. See `docs/builtins.md`.

use super::calls::call_of;
use super::functions::Signature;
use super::scopes::{Name, global_constant};
use super::{Lowerer, start_of};
use crate::bindings::{BindingKind, Shared};
use crate::error::CompileError;
use crate::parse::{Grammar, Parsed, parse};
use crate::source::{Outline, Place};
use crate::tree::*;
use boa_ast::Expression;
use boa_ast::expression::access::{PropertyAccess, PropertyAccessField};
use boa_ast::expression::{self, Identifier};
use boa_interner::{Interner, Sym};
use lateral_vm_shader::layout::FUNCTION_IS_STRICT;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::shared_constants;
use lateral_vm_shader::value::Value;
use std::collections::HashMap;

pub struct Dialect {
    constants: HashMap<Sym, Value>,
    intrinsics: HashMap<Sym, Op>,
}

impl Dialect {
    fn new(interner: &mut Interner) -> Self {
        let ints = shared_constants().map(|(name, value)| (name, Value::int(value as i32)));
        let constants = ints.chain([("__hole", Value::HOLE)]);
        let constants = constants.map(|(name, value)| (interner.get_or_intern(name), value));
        let constants = constants.collect();
        let named = Op::ALL.iter().map(|&op| (op.info().intrinsic, op));
        let intrinsics = named.chain([("__call", Op::Call), ("__construct", Op::Construct)]);
        let intrinsics = intrinsics.map(|(name, op)| (interner.get_or_intern(name), op));
        Self {
            constants,
            intrinsics: intrinsics.collect(),
        }
    }
}

pub fn builtins(files: &[(&str, &str)]) -> Result<Program, CompileError> {
    let mut interner = Interner::new();
    let mut parsed = Vec::new();
    for &(path, source) in files {
        let file = parse(&text(source), Grammar::StrictScript, &mut interner);
        parsed.push((path, file.map_err(|error| error.in_file(Some(path)))?));
    }
    let (dialect, no_outline) = (Dialect::new(&mut interner), Outline::default());
    let mut lowerer = Lowerer::new(interner, &no_outline);
    lowerer.dialect = Some(dialect);
    lowerer.program.is_builtins = true;
    lowerer.begin_function(Signature::new(text(""), FUNCTION_IS_STRICT, Place::START));
    for (path, file) in &parsed {
        lowerer.enter_file(path, file);
        lowerer.declare_lexicals(file.body.statements());
        lowerer.declare_vars(&file.body);
    }

    let mut statements = Vec::new();
    for (path, file) in &parsed {
        lowerer.enter_file(path, file);
        statements.extend(lowerer.items(file.body.statements(), true));
    }
    statements.splice(0..0, std::mem::take(&mut lowerer.innermost().hoisted));
    lowerer.file = None;
    lowerer.bind_runtime();
    lowerer.finish(statements)
}

/// How many arguments an intrinsic takes, or `None` if that is up to the opcode.
fn arity(op: Op) -> Option<usize> {
    let info = op.info();
    let third = info.a == FieldA::Source || info.extra == Extra::Register;
    match op {
        Op::AllocateObject => Some(3),
        Op::FillWords => Some(4),
        Op::CopyWords | Op::CopyUnits => Some(5),
        _ if info.extra == Extra::Registers => None,
        _ => Some(usize::from(info.operands) + usize::from(third)),
    }
}

impl<'a> Lowerer<'a> {
    fn enter_file(&mut self, path: &'a str, file: &'a Parsed) {
        self.file = Some(path);
        self.outline = &file.outline;
        self.cursor = Place::START;
    }

    /// Gives the first cells to the bindings of the `Runtime` table.
    fn bind_runtime(&mut self) {
        for (cell, entry) in Runtime::ALL.iter().enumerate() {
            let name = Name::Plain(self.interner.get_or_intern(entry.binding().as_str()));
            let id = self.lookup(name).unwrap_or_else(|| {
                let message = format!("The runtime binding '{}' is missing", entry.binding());
                self.fail(message, Place::START);
                self.declare(name, BindingKind::Var)
            });
            let binding = &mut self.program.bindings[id.0];
            binding.shared = Some(Shared::Cell(cell as u32));
            binding.is_exposed = true;
        }
        self.program.cell_count = Runtime::ALL.len() as u32;
    }

    /// Resolves a name that no scope declares.
    pub(super) fn builtin_name(&mut self, identifier: Identifier) -> ExprKind {
        let (symbol, name) = (identifier.sym(), self.text_of(identifier.sym()));
        let shared = self.dialect.as_ref().and_then(|d| d.constants.get(&symbol));
        if let Some(value) = shared.copied().or_else(|| global_constant(&name)) {
            return self.value(value).kind;
        }
        let message = format!("'{}' is not declared", self.string_of(symbol));
        self.fail(message, start_of(&identifier));
        ExprKind::Global(name)
    }

    pub(super) fn intrinsic_call(&mut self, call: &expression::Call) -> Option<ExprKind> {
        let dialect = self.dialect.as_ref()?;
        let name = match call.function() {
            Expression::Identifier(name) => name,
            Expression::PropertyAccess(PropertyAccess::Simple(access)) => {
                return match (access.target(), access.field()) {
                    (Expression::Identifier(object), PropertyAccessField::Const(name))
                        if spells(&self.text_of(object.sym()), "__host") =>
                    {
                        let arguments = self.plain_arguments(call, None);
                        Some(ExprKind::HostCall(self.text_of(name.sym()), arguments))
                    }
                    _ => None,
                };
            }
            _ => return None,
        };
        let op = *dialect.intrinsics.get(&name.sym())?;
        if !matches!(op, Op::Call | Op::Construct) {
            return Some(ExprKind::Opcode(op, self.plain_arguments(call, arity(op))));
        }
        let mut arguments = self.expressions(call.args()).into_iter();
        let (callee, receiver) = (arguments.next()?, arguments.next());
        let receiver = receiver.unwrap_or(self.value(Value::UNDEFINED));
        Some(call_of(op, callee, Some(receiver), arguments.collect()))
    }

    fn plain_arguments(&mut self, call: &expression::Call, count: Option<usize>) -> Vec<Expr> {
        let place = start_of(call.function());
        if call
            .args()
            .iter()
            .any(|e| matches!(e, Expression::Spread(_)))
        {
            self.fail("An intrinsic cannot take a spread", place);
        }
        if let Some(count) = count.filter(|&count| count != call.args().len()) {
            self.fail(format!("This intrinsic takes {count} arguments"), place);
        }
        self.expressions(call.args())
    }
}
