//! What an expression stands for during translation.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, InstBuilder, StackSlot, Value, types};
use naga::{Literal, Scalar, ScalarKind};

use super::Translator;
use crate::error::{Result, unsupported};

/// One scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Num {
    pub ty: Scalar,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The bits, zero-extended. A bool is 0 or 1.
    Constant(u64),
    Computed(Value),
}

impl Num {
    pub fn constant(ty: Scalar, bits: u64) -> Num {
        let mask = u64::MAX >> (64 - bit_width(ty));
        Num {
            ty,
            source: Source::Constant(bits & mask),
        }
    }

    pub fn computed(ty: Scalar, value: Value) -> Num {
        Num {
            ty,
            source: Source::Computed(value),
        }
    }

    pub fn bool(value: bool) -> Num {
        Num::constant(Scalar::BOOL, value.into())
    }

    pub fn literal(literal: Literal) -> Result<Num> {
        let bits = match literal {
            Literal::F64(x) => x.to_bits(),
            Literal::F32(x) => x.to_bits().into(),
            Literal::U32(x) => x.into(),
            Literal::I32(x) => x as u64,
            Literal::U64(x) => x,
            Literal::I64(x) => x as u64,
            Literal::Bool(x) => x.into(),
            other => return unsupported(format!("the literal {other:?}")),
        };
        Ok(Num::constant(literal.scalar(), bits))
    }

    pub fn bits(self) -> Option<u64> {
        match self.source {
            Source::Constant(bits) => Some(bits),
            Source::Computed(_) => None,
        }
    }

    /// The mathematical value of a constant integer or bool.
    pub fn integer(self) -> Option<i128> {
        let bits = self.bits()?;
        let unused = 64 - bit_width(self.ty);
        match self.ty.kind {
            ScalarKind::Sint => Some(((bits << unused) as i64 >> unused).into()),
            ScalarKind::Uint | ScalarKind::Bool => Some(bits.into()),
            _ => None,
        }
    }
}

pub(super) fn bit_width(ty: Scalar) -> u32 {
    u32::from(ty.width) * 8
}

pub(super) fn machine_type(ty: Scalar) -> ir::Type {
    match (ty.kind, ty.width) {
        (ScalarKind::Bool, _) => types::I8,
        (ScalarKind::Float, 4) => types::F32,
        (ScalarKind::Float, _) => types::F64,
        (_, 4) => types::I32,
        _ => types::I64,
    }
}

/// A scalar that may depend on the path taken.
#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Shared(Num),
    /// Each path has its own, at this index of its slots.
    PerPath(usize),
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    /// A value's scalars, in declaration order.
    Data(Vec<Term>),
    Pointer(Place),
}

impl Operand {
    pub fn from_nums(nums: impl IntoIterator<Item = Num>) -> Operand {
        Operand::Data(nums.into_iter().map(Term::Shared).collect())
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    /// A variable kept in SSA form, in `len` of each path's slots.
    Slots {
        first: usize,
        len: usize,
    },
    Memory(Address),
    /// A global variable that the entry point neither reads nor writes.
    Unused,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub base: Base,
    /// The part of the byte offset that is computed at run time.
    pub index: Option<Value>,
    pub offset: i64,
}

impl Address {
    pub fn of(base: Base) -> Address {
        Address {
            base,
            index: None,
            offset: 0,
        }
    }

    pub fn plus(self, bytes: i64) -> Address {
        Address {
            offset: self.offset + bytes,
            ..self
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Base {
    Storage(u32),
    Uniform(u32),
    Stack(StackSlot),
    Tables,
}

impl Translator<'_> {
    /// `num` as a Cranelift value that is usable in the current block.
    pub(super) fn value(&mut self, num: Num) -> Value {
        let bits = match num.source {
            Source::Computed(value) => return value,
            Source::Constant(bits) => bits,
        };
        match machine_type(num.ty) {
            types::F32 => self.cursor().ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.cursor().ins().f64const(Ieee64::with_bits(bits)),
            ty => self.cursor().ins().iconst(ty, bits as i64),
        }
    }
}
