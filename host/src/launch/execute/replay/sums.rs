//! The commonest long log holds one term of each of a few sums from every iteration. Such terms go
//! straight to their places in a column, which spares the records and their sort.

use super::Record;
use super::folds::Target;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::Value;

const MAX_COLUMNS: usize = 8;

/// One variable's term from each iteration, or a hole.
struct Column {
    target: u32,
    start: f64,
    terms: Vec<Value>,
}

/// Gives a record for each variable that sets it to its total, or `None` for any other kind of log.
/// `log` must be that of a whole launch of `count` iterations, which started from `frame`.
pub fn add_up(
    log: impl Iterator<Item = Record>,
    count: u32,
    frame: &[Value],
) -> Option<Vec<Record>> {
    let mut columns: Vec<Column> = Vec::new();
    for record in log {
        let is_sum = matches!(record.fold(), FOLD_ADD | FOLD_ADD_NUMBER | FOLD_ADD_LOOSE);
        if !is_sum || record.operand.as_number().is_none() {
            return None;
        }
        let known = columns.iter().position(|it| it.target == record.target);
        let index = match (known, Target::of(&record)) {
            (Some(index), _) => index,
            (None, Target::Register(register)) if columns.len() < MAX_COLUMNS => {
                columns.push(Column {
                    target: record.target,
                    start: frame[register as usize].as_number()?,
                    terms: vec![Value::HOLE; count as usize],
                });
                columns.len() - 1
            }
            _ => return None,
        };
        let term = &mut columns[index].terms[record.iteration() as usize];
        if std::mem::replace(term, record.operand) != Value::HOLE {
            return None;
        }
    }
    let total = |column: Column| {
        let terms = column.terms.iter().filter_map(|term| term.as_number());
        Record {
            order: 0,
            operation: FOLD_SET,
            target: column.target,
            operand: Value::number(terms.fold(column.start, |sum, term| sum + term)),
        }
    };
    Some(columns.into_iter().map(total).collect())
}
