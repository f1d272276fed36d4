//! Variables and scopes, and what is known about their use.
//!
//! Lowering keeps a clock that ticks at each write or initialisation, in source order. Comparing
//! times then says whether a variable is surely initialised, or whether an expression may change it.

use crate::tree::{Expr, FunctionId, Literal, Text};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScopeId(pub usize);

/// The times from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: u32,
    pub end: u32,
}

impl Period {
    pub const NEVER: Self = Self { start: 0, end: 0 };
    pub const ALWAYS: Self = Self::from(0);

    pub const fn from(start: u32) -> Self {
        let end = u32::MAX;
        Self { start, end }
    }

    pub fn contains(self, time: u32) -> bool {
        (self.start..self.end).contains(&time)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BindingKind {
    Var,
    Let,
    Const,
    Function,
    Parameter,
    /// The name in `catch (name)`, which a `var` may repeat.
    Caught,
    /// The name of a function expression, seen from inside it.
    OwnName,
    This,
    NewTarget,
    Callee,
    Arguments,
    /// Holds a function that reads another module's variable.
    Import,
    /// A value that the compiler keeps for itself.
    Hidden,
}

/// Where closures find a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shared {
    Cell(u32),
    /// A word of its scope's block.
    Word(u32),
}

/// One mention of a variable.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub binding: BindingId,
    pub time: u32,
    /// Whether it is in a function inside the one that declares the variable.
    pub is_inner: bool,
    /// The outermost such function, if that is a declaration, since it may run before its place.
    pub hoisted_in: Option<FunctionId>,
}

pub struct Binding {
    pub name: Text,
    pub kind: BindingKind,
    pub scope: ScopeId,
    pub function: FunctionId,
    /// When it surely holds its first value.
    pub ready: Period,
    pub references: Vec<Reference>,
    /// The times of all writes but the initialisation, in order.
    pub writes: Vec<u32>,
    /// Whether an inner function, or an arguments object, may write it.
    pub is_written_from_afar: bool,
    /// Whether it must be shared even if no closure mentions it.
    pub is_exposed: bool,
    /// Whether its own function mentions it inside a loop.
    pub is_used_in_loop: bool,
    /// Its initialiser, if that may turn out to be a constant.
    pub initializer: Option<Expr>,

    // `storage` fills in the rest. A variable that nothing reads has no storage at all.
    /// The value that it has whenever it is ready.
    pub constant: Option<Literal>,
    /// If it is shared too, the register is a copy for its own function.
    pub has_register: bool,
    pub shared: Option<Shared>,
    /// Whether its register may be read before it is ready.
    pub is_read_early: bool,
}

impl Binding {
    pub fn new(name: Text, kind: BindingKind, scope: ScopeId, function: FunctionId) -> Self {
        use BindingKind::*;
        let starts_ready = matches!(kind, Function | OwnName | NewTarget | Callee | Arguments);
        Self {
            name,
            kind,
            scope,
            function,
            ready: if starts_ready {
                Period::ALWAYS
            } else {
                Period::NEVER
            },
            references: Vec::new(),
            writes: Vec::new(),
            is_written_from_afar: false,
            is_exposed: false,
            is_used_in_loop: false,
            initializer: None,
            constant: None,
            has_register: false,
            shared: None,
            is_read_early: false,
        }
    }

    pub fn is_written_during(&self, period: Period) -> bool {
        let first = self.writes.partition_point(|&time| time < period.start);
        self.writes
            .get(first)
            .is_some_and(|&time| time < period.end)
    }

    /// Whether it keeps its first value.
    pub fn is_fixed(&self) -> bool {
        self.writes.is_empty() && !self.is_written_from_afar
    }

    pub fn is_read_only(&self) -> bool {
        matches!(
            self.kind,
            BindingKind::Const | BindingKind::Import | BindingKind::OwnName
        )
    }
}

pub struct Scope {
    pub parent: Option<ScopeId>,
    pub function: FunctionId,
    pub bindings: Vec<BindingId>,
    /// Whether it is entered at most once, so that its shared variables can be cells.
    pub runs_once: bool,
    /// How many values its block has, counting the parent. It is 0 if it needs no block.
    pub block_length: u32,
}
