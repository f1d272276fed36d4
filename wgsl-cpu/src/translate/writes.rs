//! Finds the variables that a piece of code may assign to. A loop carries only those.

use std::collections::BTreeSet;

use naga::{Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Statement};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    Global(Handle<GlobalVariable>),
    Local(Handle<LocalVariable>),
    /// Whatever this pointer argument points to.
    Argument(u32),
}

#[derive(Default)]
pub(super) struct Writes(pub BTreeSet<Variable>);

impl Writes {
    /// One entry for each function. naga orders callees before their callers.
    pub fn of_functions(module: &Module) -> Vec<Writes> {
        let mut all = Vec::new();
        for (_, function) in module.functions.iter() {
            let mut writes = Writes::default();
            writes.scan(function, &function.body, &all);
            all.push(writes);
        }
        all
    }

    pub fn scan(&mut self, function: &Function, block: &Block, callees: &[Writes]) {
        for statement in block {
            match statement {
                Statement::Block(inner) => self.scan(function, inner, callees),
                Statement::If {
                    accept: first,
                    reject: second,
                    ..
                }
                | Statement::Loop {
                    body: first,
                    continuing: second,
                    ..
                } => {
                    self.scan(function, first, callees);
                    self.scan(function, second, callees);
                }
                Statement::Switch { cases, .. } => {
                    for case in cases {
                        self.scan(function, &case.body, callees);
                    }
                }
                Statement::Store { pointer, .. } => self.0.extend(root(function, *pointer)),
                Statement::Call {
                    function: callee,
                    arguments,
                    ..
                } => {
                    let written = callees[callee.index()].0.iter();
                    self.0
                        .extend(written.filter_map(|&variable| match variable {
                            Variable::Global(_) => Some(variable),
                            Variable::Local(_) => None,
                            Variable::Argument(index) => root(function, arguments[index as usize]),
                        }));
                }
                _ => {}
            }
        }
    }
}

fn root(function: &Function, pointer: Handle<Expression>) -> Option<Variable> {
    match function.expressions[pointer] {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
            root(function, base)
        }
        Expression::GlobalVariable(global) => Some(Variable::Global(global)),
        Expression::LocalVariable(local) => Some(Variable::Local(local)),
        Expression::FunctionArgument(index) => Some(Variable::Argument(index)),
        _ => None,
    }
}
