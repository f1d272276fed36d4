//! The table of typed operations. The builder, the verifier, the plan and the back end read it.

use crate::places::Place;
use crate::types::{Rep, Tags};

/// What an operand or a result must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Is(Rep),
    /// The same representation as the operation's other `Like` operands and result.
    Like,
    Any,
}

/// A set of the things that an operation does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub const PURE: Self = Self(0);
    /// Its result depends on the state of an alias class.
    pub const READS: Self = Self(1);
    /// It must run where it is, even if nothing uses its result.
    pub const WRITES: Self = Self(2);
    /// It has a checkpoint, at which it may leave the code.
    pub const EXITS: Self = Self(4);
    /// Cells may move while it runs.
    pub const COLLECTS: Self = Self(8);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

pub struct Row {
    pub operands: &'static [Kind],
    pub result: Kind,
    pub effects: Effects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Less,
    LessEqual,
    /// Less, as unsigned numbers.
    Below,
}

/// What a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// The function whose record is the first operand.
    Function,
    /// The suspended frame in `FRAME_CALLEE`, which is sent `FRAME_THIS`.
    Suspended,
}

macro_rules! operations {
    (@kind Like) => { Kind::Like };
    (@kind Any) => { Kind::Any };
    (@kind $rep:ident) => { Kind::Is(Rep::$rep) };
    ($($(#[$doc:meta])* $name:ident $(($($detail:ty),*))?:
        [$($operand:ident),*] -> $result:ident $(, $effect:ident)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$doc])* $name $(($($detail),*))?),* }

        impl Op {
            pub fn row(self) -> Row {
                match self {
                    $(Op::$name { .. } => Row {
                        operands: &[$(operations!(@kind $operand)),*],
                        result: operations!(@kind $result),
                        effects: Effects(Effects::PURE.0 $(| Effects::$effect.0)*),
                    }),*
                }
            }
        }
    };
}

operations! {
    // ---- Values that belong to no block. ----
    /// Its bits, as its representation holds them.
    Constant(u64): [] -> Any;
    /// What this register of the frame held when the code was entered.
    Register(u32): [] -> Tagged;
    /// The top-level variable at this address, which has been given its only value.
    Settled(u32): [] -> Tagged;
    /// How many arguments were passed.
    ArgumentCount: [] -> Int;
    /// A cell that has not been allocated. The builder's state holds its words.
    Virtual: [] -> Tagged;

    /// The jumps to its block give its value.
    Phi: [] -> Any;
    /// Its operand, with a narrower type. Being placed after the test ties its uses to that test.
    Refine: [Like] -> Like;
    /// Exits unless its operand is true.
    Guard: [Bool] -> Nothing, EXITS;
    Select: [Bool, Like, Like] -> Like;

    // ---- Arithmetic. Whole numbers wrap. ----
    Add: [Like, Like] -> Like;
    Subtract: [Like, Like] -> Like;
    Multiply: [Like, Like] -> Like;
    CheckedAdd: [Int, Int] -> Int, EXITS;
    CheckedSubtract: [Int, Int] -> Int, EXITS;
    CheckedMultiply: [Like, Like] -> Like, EXITS;
    Divide: [Float, Float] -> Float;
    /// Whole numbers need a positive divisor, and a dividend that is not negative.
    Remainder: [Like, Like] -> Like;
    /// Rounds towards zero. The divisor is 2 or more.
    Quotient: [Int, Int] -> Int;
    Min: [Like, Like] -> Like;
    Max: [Like, Like] -> Like;
    Negate: [Float] -> Float;
    Abs: [Like] -> Like;
    Sqrt: [Float] -> Float;
    Floor: [Float] -> Float;
    And: [Like, Like] -> Like;
    Or: [Like, Like] -> Like;
    Xor: [Like, Like] -> Like;
    /// Shifts take their count modulo 32.
    ShiftLeft: [Int, Int] -> Int;
    ShiftRight: [Int, Int] -> Int;
    ShiftRightUnsigned: [Int, Int] -> Int;
    LeadingZeros: [Int] -> Int;

    // ---- Tests. ----
    /// Tagged values are compared by their bits.
    Compare(Relation): [Like, Like] -> Bool;
    Not: [Bool] -> Bool;
    HasTag(Tags): [Tagged] -> Bool;
    IsTruthy: [Tagged] -> Bool;
    /// Whether a lane's cell is in its arena. One that was stays the lane's own, wherever it moves.
    IsOwn: [Tagged] -> Bool;
    /// Whether a launch is sure to track no word of the cell, or with false none of its first pages.
    IsUntracked(bool): [Tagged] -> Bool;
    /// `===`. On the GPU they are never both strings or both BigInts.
    Same: [Tagged, Tagged] -> Bool;
    /// On the GPU: 1 or 0 for `===`, or 2 for long strings and BigInts, which it does not compare.
    Likeness: [Tagged, Tagged] -> Int;
    /// Whether it is the string of this length, whose units all lie in this word.
    IsText(u32, u64): [Tagged] -> Bool;
    TypeOf: [Tagged] -> Tagged;

    // ---- Conversions. ----
    Box: [Any] -> Tagged;
    /// The halves of a word, and the word with two halves.
    Low: [Tagged] -> Int;
    High: [Tagged] -> Int;
    Join: [Int, Int] -> Tagged;
    /// `Low` of what may be a pointer, which a collection changes.
    Address: [Tagged] -> Int, READS;
    /// The float with a word's bits, and the reverse.
    AsFloat: [Tagged] -> Float;
    AsBits: [Float] -> Tagged;
    /// ToNumber of a whole number or of a tagged value that is like a number.
    ToFloat: [Any] -> Float;
    /// `ToFloat` of what is nearly always a double. It exits for anything but a number.
    CheckedFloat: [Tagged] -> Float, EXITS;
    /// ToInt32 of an unboxed value, or of a tagged number.
    ToInt: [Any] -> Int;
    /// An int, or a float without its fraction. Any value may come of one that is out of range.
    ToWide: [Any] -> Wide;
    ToUnsigned: [Int] -> Wide;
    /// The conversion of a Uint8ClampedArray.
    Clamp: [Float] -> Int;
    ToSingleBits: [Float] -> Int;
    FromSingleBits: [Int] -> Float;

    // ---- Memory. The first three operands are a cell, an offset in bytes and an index. ----
    Load(Place): [Tagged, Int, Int] -> Any, READS;
    /// A lane's load of what other iterations may write. It claims the place first.
    LoadShared(Place): [Tagged, Int, Int] -> Any, READS, EXITS;
    /// On the GPU: a load that exits if a launch tracks its page.
    LoadUntracked(Place): [Tagged, Int, Int] -> Any, READS, EXITS;
    Store(Place): [Tagged, Any, Int, Any] -> Nothing, WRITES;
    /// Brings the place back if only the GPU has it.
    Fetch(Place): [Tagged, Int, Int] -> Nothing, READS, EXITS;
    /// The checks for a `WRITES_*` kind of write. It gives the offset for the store, which may lead
    /// to a lane's private copy.
    ClaimWrite(Place, u32): [Tagged, Int, Int] -> Wide, WRITES, EXITS;
    /// Tells the collector of a pointer that has just been stored.
    Barrier(Place): [Tagged, Any, Int, Tagged] -> Nothing, WRITES;
    /// A property's `FOUND_*` in a shape, or -1.
    ShapeFind: [Int, Int] -> Int;
    /// The shape that adds an atom with some attributes, or -1.
    ShapeNext: [Int, Int, Int] -> Int, READS;
    /// An object's plain property, by a string or a symbol, or a hole if that takes more.
    FindProperty: [Tagged, Tagged] -> Tagged, READS;
    /// Target, first word, source, first word, count. It exits if the words need checks.
    CopyWords: [Tagged, Int, Tagged, Int, Int] -> Nothing, WRITES, EXITS;
    /// Target, first unit, source, first unit, count.
    CopyUnits: [Tagged, Int, Tagged, Int, Int] -> Nothing, WRITES;

    // ---- Allocation. ----
    /// This many words, which must be filled before the next collection.
    Allocate(u32): [] -> Tagged, WRITES, EXITS, COLLECTS;
    /// The same where the interpreter would not collect.
    AllocateQuietly(u32): [] -> Tagged, WRITES, EXITS;
    /// A cell of some words, with a header, and a word that fills the rest.
    AllocateFilled: [Int, Tagged, Tagged] -> Tagged, WRITES, EXITS, COLLECTS;
    /// The cell that starts this many words into an allocation.
    Inner(u32): [Tagged] -> Tagged, WRITES;

    // ---- Calls. Their arguments have been stored in the outgoing frame. ----
    /// These bits, and the distance to the outgoing frame from the frame at this slot.
    Link(u64, u32): [Int] -> Tagged;
    /// Takes a record and a count. Its checkpoint is for when the callee does not return.
    Call(Callee): [Int, Int] -> Tagged, WRITES, EXITS, COLLECTS;
    /// Copies this many values of a block to the outgoing arguments.
    Spread: [Tagged, Int] -> Nothing, WRITES, EXITS;
    /// Fills a block with the arguments from this one on.
    Pack(u32): [Tagged] -> Nothing, WRITES;
    /// Has the interpreter run the instruction at this pc, with the outgoing frame of this many
    /// slots as its own.
    Step(u32, u32): [] -> Nothing, WRITES, EXITS, COLLECTS;
    /// A load that is never shared or moved.
    Reload(Place): [] -> Tagged, WRITES;
    /// The stack slot at which the compiled function's frame starts.
    FrameBase: [] -> Int;
    /// Spends fuel, and exits if the host wants the thread to stop.
    Tick: [] -> Nothing, WRITES, EXITS;
}

impl Op {
    pub fn effects(self) -> Effects {
        self.row().effects
    }

    /// Whether it has no place in a block, and is made again wherever it is used.
    pub fn floats(self) -> bool {
        use Op::*;
        matches!(
            self,
            Constant(_) | Register(_) | Settled(_) | ArgumentCount | Virtual
        )
    }

    /// Whether it must be kept though nothing uses its result.
    pub fn is_required(self) -> bool {
        let is_load = matches!(self, Op::LoadShared(_) | Op::LoadUntracked(_));
        let may_exit = self.effects().has(Effects::EXITS) && !is_load;
        self.effects().has(Effects::WRITES) || may_exit
    }
}
