//! Adds nodes to the graph. A computation is made once, and as far out of loops as its inputs allow.

use super::{ALWAYS, Builder, Key};
use crate::specialise::graph::{BlockId, Operation, Val};
use crate::specialise::types::{Span, Tags, Type};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;

const NOT: &str = "!$0";

pub fn key(text: &'static str, inputs: &[Val]) -> Key {
    let mut padded = [ALWAYS; 4];
    padded[..inputs.len()].copy_from_slice(inputs);
    (text, padded)
}

impl Builder<'_> {
    pub(super) fn ty(&self, value: Val) -> Type {
        self.graph[value].ty
    }

    pub(super) fn constant(&mut self, bits: u64, ty: Type) -> Val {
        let add = || self.graph.add(Operation::Constant(bits), ty, &[], None);
        *self.constants.entry((bits, ty, false)).or_insert_with(add)
    }

    pub(super) fn settled(&mut self, cell: u32, ty: Type) -> Val {
        let add = || self.graph.add(Operation::Settled(cell), ty, &[], None);
        *self
            .constants
            .entry((cell.into(), ty, true))
            .or_insert_with(add)
    }

    /// For a number in `Span::EXACT`.
    pub(super) fn whole(&mut self, number: i64) -> Val {
        match Type::whole(Span::new(number, number)) {
            ty @ Type::Int(_) => self.constant(u64::from(number as u32), ty),
            ty => self.constant(number as u64, ty),
        }
    }

    /// Any 32 bits.
    pub(super) fn bits(&mut self, bits: u32) -> Val {
        self.whole((bits as i32).into())
    }

    pub(super) fn boolean(&mut self, value: bool) -> Val {
        self.constant(value.into(), Type::Bool)
    }

    /// Any 64 bits.
    pub(super) fn word(&mut self, bits: u64) -> Val {
        self.constant(bits, Type::Boxed(Tags::of(Value(bits))))
    }

    pub(super) fn literal(&mut self, value: Value) -> Val {
        let double = f64::from_bits(value.0);
        match value.tag() {
            TAG_INT => self.bits(value.payload()),
            TAG_BOOLEAN => self.boolean(value.payload() != 0),
            TAG_UNDEFINED | TAG_NULL | TAG_HOLE => self.word(value.0),
            TAG_STRING.. => self.constant(value.payload().into(), Type::Pointer(value.tag())),
            _ if value.as_int().is_none()
                && double != 0.0
                && double.fract() == 0.0
                && Span::EXACT.contains(double as i64) =>
            {
                self.whole(double as i64)
            }
            _ => self.constant(value.0, Type::Double),
        }
    }

    pub(super) fn undefined(&mut self) -> Val {
        self.literal(Value::UNDEFINED)
    }

    /// The value of a constant.
    pub(super) fn value_of(&self, value: Val) -> Option<Value> {
        Some(self.ty(value).boxed(self.graph.constant(value)?))
    }

    pub(super) fn int_of(&self, value: Val) -> Option<u32> {
        self.graph
            .constant(value)
            .filter(|_| matches!(self.ty(value), Type::Int(_)))
            .map(|bits| bits as u32)
    }

    pub(super) fn recall(&self, key: &Key) -> Option<Val> {
        let mut candidates = self.known.get(key)?.iter().rev();
        candidates
            .find(|&&(_, block)| self.graph.dominates(block, self.state.block))
            .map(|&(value, _)| value)
    }

    pub(super) fn remember(&mut self, key: Key, value: Val, block: BlockId) {
        self.known.entry(key).or_default().push((value, block));
    }

    /// How many of the open loops a node with these inputs must stay inside.
    pub(super) fn level_of(&self, inputs: &[Val]) -> usize {
        let segment = self.graph[self.state.block].segment;
        let latest = inputs
            .iter()
            .filter_map(|&input| self.graph[input].block)
            .max();
        let must_stay = |scope: &&super::LoopScope| {
            self.graph[scope.header].segment != segment || Some(scope.header) <= latest
        };
        self.loops.iter().take_while(must_stay).count()
    }

    /// Whether the innermost loop cannot change it.
    pub(super) fn is_invariant(&self, value: Val) -> bool {
        self.level_of(&[value]) < self.loops.len()
    }

    pub(super) fn block_at(&self, level: usize) -> BlockId {
        self.loops
            .get(level)
            .map_or(self.state.block, |scope| scope.preheader)
    }

    /// A node whose value depends on nothing but its inputs.
    pub(super) fn compute(&mut self, text: &'static str, ty: Type, inputs: &[Val]) -> Val {
        if let Some(span) = ty.span().filter(|span| span.low == span.high) {
            return self.whole(span.low);
        }
        let key = key(text, inputs);
        self.recall(&key)
            .filter(|&known| self.ty(known) == ty)
            .unwrap_or_else(|| {
                let block = self.block_at(self.level_of(inputs));
                let value = self
                    .graph
                    .add(Operation::Compute(text), ty, inputs, Some(block));
                self.remember(key, value, block);
                value
            })
    }

    pub(super) fn test(&mut self, text: &'static str, inputs: &[Val]) -> Val {
        self.compute(text, Type::Bool, inputs)
    }

    /// A node that reads something that changes, so it stays where it is.
    pub(super) fn sample(&mut self, text: &'static str, ty: Type, inputs: &[Val]) -> Val {
        self.graph
            .add(Operation::Compute(text), ty, inputs, Some(self.state.block))
    }

    pub(super) fn effect(&mut self, text: &'static str, ty: Type, inputs: &[Val]) -> Val {
        self.graph
            .add(Operation::Effect(text), ty, inputs, Some(self.state.block))
    }

    pub(super) fn statement(&mut self, text: &'static str, inputs: &[Val]) {
        self.effect(text, Type::Void, inputs);
    }

    /// An input that keeps a node in the current loop.
    pub(super) fn here(&mut self) -> Val {
        let key = key("here", &[]);
        let is_near = |&known: &Val| self.graph[known].block == Some(self.state.block);
        self.recall(&key).filter(is_near).unwrap_or_else(|| {
            let marker = self.marker();
            self.remember(key, marker, self.state.block);
            marker
        })
    }

    pub(super) fn marker(&mut self) -> Val {
        self.graph
            .add(Operation::Marker, Type::Void, &[], Some(self.state.block))
    }

    /// An input that stands for both.
    pub(super) fn later(&self, a: Val, b: Val) -> Val {
        if self.graph[a].block >= self.graph[b].block {
            a
        } else {
            b
        }
    }

    /// The condition without its negation, and whether it had one.
    pub(super) fn plain(&self, condition: Val) -> (Val, bool) {
        match self.graph[condition].operation {
            Operation::Compute(NOT) => (self.graph[condition].inputs[0], true),
            _ => (condition, false),
        }
    }

    pub(super) fn not(&mut self, condition: Val) -> Val {
        match (self.graph.constant(condition), self.plain(condition)) {
            (Some(bits), _) => self.boolean(bits == 0),
            (_, (plain, true)) => plain,
            _ => self.test(NOT, &[condition]),
        }
    }

    pub(super) fn and(&mut self, a: Val, b: Val) -> Val {
        match (self.graph.constant(a), self.graph.constant(b)) {
            (Some(0), _) | (_, Some(1)) => a,
            (_, Some(0)) | (Some(1), _) => b,
            _ => self.test("$0 & $1", &[a, b]),
        }
    }

    /// Wrapping addition of addresses and offsets.
    pub(super) fn plus(&mut self, a: Val, b: Val) -> Val {
        match (self.graph.constant(a), self.graph.constant(b)) {
            (Some(a), Some(b)) => self.bits((a as u32).wrapping_add(b as u32)),
            (_, Some(0)) => a,
            (Some(0), _) => b,
            _ => self.compute("$0 + $1", Type::INT, &[a, b]),
        }
    }

    /// Whether the bits of a word under the mask are the expected ones.
    pub(super) fn matches(&mut self, word: Val, mask: u64, expected: u64) -> Val {
        if let Some(value) = self.value_of(word) {
            return self.boolean(value.0 & mask == expected);
        }
        let word = self.boxed(word);
        if mask as u32 == 0 {
            let inputs = [
                word,
                self.bits((mask >> 32) as u32),
                self.bits((expected >> 32) as u32),
            ];
            return self.test("(high($0) & $1) == $2", &inputs);
        }
        let inputs = [word, self.word(mask), self.word(expected)];
        self.test(
            if mask == u64::MAX {
                "$0 == $2"
            } else {
                "($0 & $1) == $2"
            },
            &inputs,
        )
    }
}
