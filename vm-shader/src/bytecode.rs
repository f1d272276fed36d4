//! Compiled code before it is linked: what the compiler makes and the host loads.

use crate::layout::*;
use crate::opcodes::Op;
use crate::runtime::Runtime;
use crate::value::{Value, word};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A slot of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Register(pub u16);

/// An index into [`Unit::texts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TextId(pub u32);

/// An instruction's constant. The linker turns each into a value or an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constant {
    /// Anything that is not a pointer.
    Value(Value),
    Text(TextId),
    /// One of the unit's cells, which start as holes.
    Cell(u32),
    /// A cell at a known heap address, such as one of an earlier unit.
    CellAt(u32),
    /// A cell of the built-ins.
    Runtime(Runtime),
    /// An index into [`Unit::functions`].
    Function(u32),
    /// An index into [`Unit::shapes`].
    Shape(u32),
    /// The host call of this name.
    HostCall(TextId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    #[default]
    Unused,
    Register(Register),
    Constant(Constant),
}

/// The table in [`crate::opcodes`] says what each field means for each opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    pub op: Op,
    pub flag: bool,
    pub a: i32,
    pub b: Operand,
    pub c: Operand,
    pub extra: u32,
}

impl Instruction {
    /// The most instructions in a function, since a jump has 22 bits.
    pub const MAX_PER_FUNCTION: usize = 1 << 21;

    /// The three words of the instruction, with `link` giving the value of its constant.
    pub fn encode(&self, link: impl FnOnce(Constant) -> Value) -> [u64; 3] {
        let register = |operand| match operand {
            Operand::Register(Register(number)) => u32::from(number),
            _ => 0,
        };
        let (constant, which) = match (self.b, self.c) {
            (Operand::Constant(constant), _) => (link(constant), 1),
            (_, Operand::Constant(constant)) => (link(constant), 2),
            _ => (Value::UNDEFINED, 0),
        };
        let low = self.op.number() | which << 7 | u32::from(self.flag) << 9 | (self.a as u32) << 10;
        let high = register(self.b) | register(self.c) << 16;
        [word(high, low), constant.0, self.extra.into()]
    }
}

/// Where an exception goes. All positions count instructions from the function's start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    pub covers: Range<u32>,
    pub target: u32,
    pub exception: Register,
}

/// The place in the source of the instructions from `at` until the next position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub at: u32,
    pub line: u32,
    pub column: u32,
}

/// The code starts with one `Move parameter, undefined` for each parameter, and a call skips as many
/// of those as it has arguments. Other registers start with stale but valid values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    pub name: TextId,
    /// The value of the `length` property.
    pub length: u32,
    pub parameter_count: u16,
    /// Covers every register that the code names, and the first four of each call's window.
    pub frame_size: u16,
    /// `FUNCTION_IS_*`
    pub flags: u32,
    /// How many properties its instances are likely to get, not counting a parent class's.
    pub instance_slots: u32,
    pub code: Vec<Instruction>,
    /// Innermost first.
    pub handlers: Vec<Handler>,
    /// Sorted. The built-ins have none.
    pub positions: Vec<Position>,
    /// Sorted. For messages: the callee's text at a call, the variable's name at a check or a store,
    /// and the array's text at a store of an element.
    pub labels: Vec<(u32, TextId)>,
    /// Its text, in UTF-16 units of the source.
    pub source: Range<u32>,
}

impl Function {
    /// The high half of `FUNCTION_CODE`.
    pub fn code_bits(&self) -> u32 {
        let is_class = self.flags & FUNCTION_IS_CLASS != 0;
        let is_base_class = is_class && self.flags & FUNCTION_IS_DERIVED == 0;
        let makes_this = is_base_class || self.flags & FUNCTION_IS_PLAIN != 0;
        u32::from(self.frame_size)
            | u32::from(self.parameter_count) << CODE_PARAMETERS_SHIFT
            | if makes_this { CODE_MAKES_THIS } else { 0 }
            | if is_class { CODE_NEEDS_NEW } else { 0 }
    }
}

/// A register that a loop writes and that a later iteration, or code after the loop, may read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Carried {
    pub register: Register,
    /// The variable, for explanations.
    pub name: Option<TextId>,
}

/// A loop that ends in `LoopIfLess` or `LoopIfLessEqual`, so that a launch can try it:
/// ```text
///         Move watch, -1
///         Jump bound
/// body:   ...the body, then the update...
/// bound:  ...code that computes the bound, if any...
/// test:   LoopIfLess body, counter, bound
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loop {
    pub function: u32,
    pub line: u32,
    pub body: u32,
    pub test: u32,
    pub watch: Register,
    /// The operand of the test that changes. The other one is the bound.
    pub counter: Register,
    /// All carried registers but the counter and the watch register.
    pub carried: Vec<Carried>,
    /// Whether the body has a loop or a call, so that even a few iterations may be much work.
    pub may_nest: bool,
}

/// A loop of the script that cannot be split whatever its data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SerialLoop {
    pub function: u32,
    pub line: u32,
    /// Its instructions, with those of its test.
    pub code: Range<u32>,
    pub reason: String,
}

/// One compiled script. Function 0 is its top level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    /// Strings, as UTF-16.
    pub texts: Vec<Vec<u16>>,
    pub functions: Vec<Function>,
    /// The keys of object literals, in order: distinct, not `KEY_NUMERIC`, and at most 128.
    pub shapes: Vec<Vec<TextId>>,
    pub loops: Vec<Loop>,
    pub serial_loops: Vec<SerialLoop>,
    pub cell_count: u32,
}
