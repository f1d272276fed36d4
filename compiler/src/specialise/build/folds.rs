//! Folds in compiled lanes. A folded register holds a constant token, and each operation on it goes
//! to a partial result or to the log at once. That is right only while each token is used once, so
//! an operation makes every other copy unusable. A folded place is read, changed and written back.

use super::Builder;
use super::memory::Place;
use super::state::Spot;
use crate::specialise::Launch;
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::Val;
use crate::specialise::types::{Tags, Type};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use std::rc::Rc;

pub const UNKNOWN_FOLD: &str = "it has a fold that only the interpreter knows";

/// What has been done to the value of a folded place.
#[derive(Clone)]
pub struct Chain {
    address: Val,
    byte: Val,
    /// The plan's range that has it, and the class of its typed array or 0.
    range: Val,
    class: u32,
    term: Option<Term>,
}

/// What has been added to a folded place.
#[derive(Clone, Copy)]
enum Term {
    /// An int, and the accumulator that takes it.
    Unordered(Val, Val),
    /// A number for the log, and the `FOLD_*` that adds it.
    Ordered(Val, u32),
}

impl Builder<'_> {
    /// The register whose current token this is.
    pub(super) fn fold_of(&self, value: Val) -> Option<u32> {
        let bits = self
            .graph
            .constant(value)
            .filter(|_| self.ty(value) == Type::Pointer(TAG_TOKEN));
        bits.map(|register| register as u32)
            .filter(|&register| register != 0)
    }

    pub(super) fn holds_chain(&self) -> bool {
        !self.chains.is_empty()
            && self
                .state
                .slots
                .iter()
                .flatten()
                .any(|slot| self.chains.contains_key(&slot.value))
    }

    pub(super) fn is_folded_here(&self) -> bool {
        [Runtime::FoldLoad, Runtime::FoldStore]
            .into_iter()
            .any(|it| self.context_of(it).is_some())
    }

    /// To everything but this file it is a token that cannot be used.
    fn new_chain(&mut self, chain: Chain) -> Val {
        let operation = crate::specialise::graph::Operation::Constant(0);
        let token = self
            .graph
            .add(operation, Type::Pointer(TAG_TOKEN), &[], None);
        self.chains.insert(token, Rc::new(chain));
        token
    }

    pub(super) fn retire(&mut self, token: Val) {
        let unusable = self.literal(Value::tagged(TAG_TOKEN, EMPTY_BLOCK));
        self.state.replace(token, unusable);
    }

    pub(super) fn access_folded(&mut self, place: Place, class: u32, writes: bool) -> Option<()> {
        let cell = self.real(place.cell);
        let address = self.plus(cell, place.offset);
        let byte = place.part.map_or_else(|| self.bits(0), |(byte, _)| byte);
        if !writes {
            let inputs = [address, self.bits(class), place.proof];
            let range = self.compute("folded_range_of($0, $1)", Type::INT, &inputs);
            let is_folded = self.test("$0 != 0u", &[range]);
            self.guard(is_folded)?;
            let token = self.new_chain(Chain {
                address,
                byte,
                range,
                class,
                term: None,
            });
            return self.give(token);
        }
        let token = self.source();
        let chain = self
            .chains
            .get(&token)
            .filter(|it| (it.address, it.byte) == (address, byte));
        match chain.and_then(|chain| chain.term) {
            None => return self.refuse(UNKNOWN_FOLD),
            Some(Term::Unordered(term, accumulator)) => {
                self.statement("add_to_place($0, $1)", &[accumulator, term]);
                self.commit(0);
            }
            Some(Term::Ordered(term, fold)) => self.log_term([address, byte], class, fold, term),
        }
        // Any other token may be of the same place, which has just changed.
        for token in self.chains.keys().copied().collect::<Vec<_>>() {
            self.retire(token);
        }
        Some(())
    }

    fn log_term(&mut self, [address, byte]: [Val; 2], class: u32, fold: u32, term: Val) {
        let target = self.compute("box_bits($0)", Type::ANY, &[address]);
        let mut steps = vec![(fold, term)];
        if class != 0 && class != CLASS_FLOAT64 {
            steps.push((FOLD_CONVERT, self.literal(Value::int(1))));
        }
        let record = |(fold, operand)| {
            let inputs = [self.bits(fold | class << 3 << FOLD_ELEMENT_SHIFT), byte];
            let operation = self.compute("$0 | ($1 << FOLD_ELEMENT_SHIFT)", Type::INT, &inputs);
            [operation, target, self.boxed(operand)]
        };
        let records: Vec<_> = steps.into_iter().map(record).collect();
        self.record(&records);
    }

    /// Whether the next instruction stores this one's result.
    fn is_stored_next(&self) -> bool {
        let next = self.frame().code.instruction(self.frame().at + 1);
        let is_store = matches!(
            next.op,
            Op::SetElement | Op::SetProperty | Op::SetCell | Op::SetScoped
        );
        is_store && next.a == self.instruction().a
    }

    fn add_to_chain(&mut self, chain: Chain, fold: u32, term: Val, is_int: bool) -> Option<Val> {
        // Even if the sum is dropped, the host must check that the place holds a number.
        let term = if is_int && !self.launch().orders_places {
            let inputs = [chain.range, chain.address, chain.byte];
            let accumulator = self.compute("accumulator_of($0, $1, $2)", Type::INT, &inputs);
            let has_one = self.test("$0 != NOT_FOUND", &[accumulator]);
            self.guard(has_one)?;
            let term = self.exact_int(term)?;
            self.statement("note_use(FOLD_ADD, entry_of($0))", &[accumulator]);
            Term::Unordered(term, accumulator)
        } else if chain.class != 0 || self.is_stored_next() {
            Term::Ordered(term, fold)
        } else {
            return self.refuse(UNKNOWN_FOLD);
        };
        Some(self.new_chain(Chain {
            term: Some(term),
            ..chain
        }))
    }

    pub(super) fn accumulator_for(&self, register: u32) -> Option<u32> {
        self.launch().folded.iter().find(|it| it.0 == register)?.1
    }

    pub(super) fn register_record(
        &mut self,
        register: u32,
        operation: u32,
        operand: Val,
    ) -> [Val; 3] {
        [
            self.bits(operation),
            self.word(Value::int(-(register as i32)).0),
            self.boxed(operand),
        ]
    }

    /// Whether the number, which is this operand of the instruction, is worth an accumulator.
    pub(super) fn has_been_int(&self, number: Val, which: usize) -> bool {
        let is_fraction = self.seen().operands[which].meets(Tags::DOUBLE) || self.is_distrusted();
        matches!(self.ty(number), Type::Int(_)) || !is_fraction
    }

    /// The int form of a term, if it has one or has only been seen with one.
    fn int_term(&mut self, term: Val, fold: u32) -> Option<Val> {
        if fold == FOLD_XOR {
            Some(self.wrapped(term))
        } else {
            self.exact_int(term)
        }
    }

    fn partial_number(&mut self, partial: (u32, u32)) -> Val {
        let partials = &mut self.graph.partials;
        let known = partials.iter().position(|&it| it == partial);
        let index = known.unwrap_or_else(|| {
            partials.push(partial);
            partials.len() - 1
        });
        self.bits(index as u32)
    }

    /// Folds the number into what the token stands for, and returns the token for the result.
    pub(super) fn fold_in(
        &mut self,
        token: Val,
        fold: u32,
        term: Val,
        is_int: bool,
    ) -> Option<Val> {
        let unordered = match fold {
            FOLD_ADD | FOLD_ADD_NUMBER => Some(FOLD_ADD),
            FOLD_XOR | FOLD_MIN | FOLD_MAX => Some(fold),
            _ => None,
        };
        let Some(register) = self.fold_of(token) else {
            let chain = Chain::clone(self.chains.get(&token)?);
            if unordered != Some(FOLD_ADD) || chain.term.is_some() {
                return self.refuse(UNKNOWN_FOLD);
            }
            return self.add_to_chain(chain, fold, term, is_int);
        };
        let accumulator = self
            .accumulator_for(register)
            .filter(|_| is_int || fold == FOLD_XOR);
        if let Some(partial) = accumulator.zip(unordered) {
            let term = self.int_term(term, partial.1)?;
            let index = self.partial_number(partial);
            self.statement("fold_into_partial($0, $1)", &[index, term]);
            self.commit(0);
        } else if unordered == Some(FOLD_ADD) && self.launch().reorders_sums {
            let inputs = [
                self.partial_number((register, FOLD_ADD_LOOSE)),
                self.double(term),
            ];
            self.statement("add_loosely($0, bits_of($1))", &inputs);
            self.graph.logs = true;
            self.commit(0);
        } else {
            let record = self.register_record(register, fold, term);
            self.record(&[record]);
        }
        self.retire(token);
        Some(token)
    }

    /// Runs the instruction if one of its operands is a token that is being followed.
    pub(super) fn fold_operation(&mut self) -> Option<Option<()>> {
        let op = self.instruction().op;
        let is_fold = op.info().slow.is_some()
            && !matches!(op, Op::Call | Op::Construct | Op::CheckInitialized);
        if !is_fold {
            return None;
        }
        let operands = [self.operand(0), self.operand(1)];
        let which = operands
            .iter()
            .position(|&it| self.fold_of(it).is_some() || self.chains.contains_key(&it))?;
        Some(self.apply_fold(op, operands[which], which))
    }

    fn apply_fold(&mut self, op: Op, token: Val, which: usize) -> Option<()> {
        if self.profile.seen(self.site()).is_none() && !matches!(op, Op::Increment | Op::Add) {
            return self.leave(ExitKind::Guess);
        }
        if self.frame().code.is_builtin() || op.info().operands < 2 {
            return self.refuse(UNKNOWN_FOLD);
        }
        let other = self.operand(1 - which);
        let seen = self.seen().operands[1 - which];
        if !seen.is_within(Tags::NUMBER) || !self.ty(other).tags().meets(Tags::NUMBER) {
            return self.refuse(UNKNOWN_FOLD);
        }
        let mut term = self.refine(
            other,
            if seen == Tags::NONE {
                Tags::NUMBER
            } else {
                seen
            },
        )?;
        if let Some(start) = self.frame().code.fold_target(self.frame().at) {
            return self.select(which, term, start);
        }
        if self.instruction().extra != 0 && matches!(op, Op::Min | Op::Max) {
            let patch = self.register(self.instruction().extra);
            let is_original = self.has_tags(patch, Tags::tag(TAG_UNDEFINED));
            self.guard(is_original)?;
        }
        let is_int = self.has_been_int(term, 1 - which);
        let is_zero = self.int_of(term) == Some(0);
        let fold = match (op, which) {
            (Op::Add, 0) => FOLD_ADD,
            (Op::Add | Op::Increment, _) => FOLD_ADD_NUMBER,
            (Op::Subtract, 0) => {
                term = self.on_doubles("real_negate($0)", term, term);
                FOLD_ADD_NUMBER
            }
            (Op::Multiply, _) => FOLD_MULTIPLY,
            (Op::BitXor, _) => FOLD_XOR,
            (Op::BitOr, _) => FOLD_OR,
            (Op::BitAnd, _) => FOLD_AND,
            (Op::Min, _) => FOLD_MIN,
            (Op::Max, _) => FOLD_MAX,
            (Op::Remainder, 0) => FOLD_REMAINDER,
            (Op::ShiftRightUnsigned, 0) if is_zero => FOLD_TO_UINT32,
            _ => return self.refuse(UNKNOWN_FOLD),
        };
        let token = self.fold_in(token, fold, term, is_int)?;
        self.give(token)
    }

    /// Each folded register must end the iteration with its token, or with a new value.
    pub(super) fn finish_folds(&mut self, launch: &Launch) -> Option<()> {
        for &(register, _) in &launch.folded {
            let value = self.state.get(Spot::Slot(register as usize));
            let Some(value) = value.filter(|&it| self.fold_of(it) != Some(register)) else {
                continue;
            };
            if self.ty(value).tags().meets(Tags::TOKEN) {
                return self.refuse(UNKNOWN_FOLD);
            }
            let record = self.register_record(register, FOLD_SET, value);
            self.record(&[record]);
            let token = self.constant(register.into(), Type::Pointer(TAG_TOKEN));
            self.set_register(register, token);
            self.take_checkpoint(self.frame().at);
        }
        Some(())
    }
}
