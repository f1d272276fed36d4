//! The instruction set. The WGSL constants, the dispatch, the encoder, the disassembler, the
//! intrinsics and the loop analysis all read this table.
//!
//! An instruction is three words:
//! ```text
//! word 0   op:7 | B is constant:1 | C is constant:1 | flag:1 | a:22 | b:16 | c:16
//! word 1   the constant
//! word 2   extra (low half), or an inline cache
//! ```
//! `B` and `C` are each a register or the constant, so at most one of them is a constant. The
//! kernel reads both before it writes anything, so `a` may be one of them.
//!
//! When the kernel's fast path does not apply, it calls the opcode's slow path, a built-in, as
//! `slow(B, C, third, flag)`. `third` is the stored value for `Source` opcodes, the guard for
//! `Guard` opcodes (`undefined` without one), and `extra` as an int for `Count` opcodes. The
//! result goes to `a`, decides the jump, or is dropped.

use crate::runtime::Runtime;
use serde::{Deserialize, Serialize};

/// What an instruction's field `a` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldA {
    Unused,
    /// A register that is written.
    Result,
    /// A register that is read: the value to store.
    Source,
    /// A signed distance in instructions from this one. For all but `Jump` and the loop tests,
    /// `flag` inverts the condition.
    Offset,
}

/// What an instruction's `extra` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Unused,
    /// `first | count << 16`: consecutive registers that are read.
    Registers,
    /// `first | count << 16`: the arguments start at `first + FRAME_ARGUMENTS`. Every register
    /// from `first` up is overwritten.
    Window,
    /// One register that is read.
    Register,
    /// The register that `MathGuard` filled, or 0 when used as an intrinsic.
    Guard,
    /// A plain number.
    Count,
    /// 0, or the distance to code that handles a fold. See `docs/launches.md`.
    FoldOffset,
    /// An index into the unit's loops. The instruction reads and writes that loop's watch register.
    Loop,
}

/// One row of the table.
#[derive(Clone, Copy, Debug)]
pub struct OpInfo {
    pub name: &'static str,
    pub a: FieldA,
    /// How many of `B` and `C` it reads.
    pub operands: u8,
    pub extra: Extra,
    pub slow: Option<Runtime>,
    /// What the built-ins call it, or "". Arguments fill `B`, `C`, then `a` if it is a `Source`, or
    /// the `Registers` or `Register`. An `Offset` intrinsic is a condition.
    pub intrinsic: &'static str,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $name:ident: $a:ident, $operands:literal, $extra:ident
        $(, slow $slow:ident)? $(, as $intrinsic:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[repr(u8)]
        pub enum Op { $($(#[$doc])* $name),* }

        impl Op {
            pub const ALL: &[Op] = &[$(Op::$name),*];

            pub const fn info(self) -> OpInfo {
                match self {
                    $(Op::$name => OpInfo {
                        name: stringify!($name),
                        a: FieldA::$a,
                        operands: $operands,
                        extra: Extra::$extra,
                        slow: opcodes!(@slow $($slow)?),
                        intrinsic: concat!("" $(, $intrinsic)?),
                    }),*
                }
            }
        }
    };
    (@slow) => { None };
    (@slow $slow:ident) => { Some(Runtime::$slow) };
}

opcodes! {
    /// `a = B`
    Move: Result, 1, Unused;

    /// `a = B + C`
    Add: Result, 2, Unused, slow SlowAdd;
    /// `a = B - C`
    Subtract: Result, 2, Unused, slow SlowSubtract;
    /// `a = B * C`
    Multiply: Result, 2, Unused, slow SlowMultiply;
    /// `a = B / C`
    Divide: Result, 2, Unused, slow SlowDivide;
    /// `a = B % C`
    Remainder: Result, 2, Unused, slow SlowRemainder;
    /// `a = B & C`
    BitAnd: Result, 2, Unused, slow SlowBitAnd;
    /// `a = B | C`
    BitOr: Result, 2, Unused, slow SlowBitOr;
    /// `a = B ^ C`
    BitXor: Result, 2, Unused, slow SlowBitXor;
    /// `a = B << C`
    ShiftLeft: Result, 2, Unused, slow SlowShiftLeft;
    /// `a = B >> C`
    ShiftRight: Result, 2, Unused, slow SlowShiftRight;
    /// `a = B >>> C`
    ShiftRightUnsigned: Result, 2, Unused, slow SlowShiftRightUnsigned;
    /// `a = ToNumeric(B) + C`, where `C` is the constant 1 or -1.
    Increment: Result, 2, Unused, slow SlowIncrement;
    /// `a = -B`
    Negate: Result, 1, Unused, slow SlowNegate;
    /// `a = ~B`
    BitNot: Result, 1, Unused, slow SlowBitNot;
    /// `a = +B`
    ToNumber: Result, 1, Unused, slow ToNumber;
    /// `a = ToNumeric(B)`
    ToNumeric: Result, 1, Unused, slow ToNumeric;
    /// `a = ToString(B)`
    ToText: Result, 1, Unused, slow ToText;
    /// `a = typeof B`
    TypeOf: Result, 1, Unused;

    /// Stands where a script would fetch `Math[B]` for a call with `extra` arguments. `a` is
    /// `undefined` while `PROTECT_MATH` holds, and otherwise a function that the guarded opcode's
    /// slow path must call with `B` and `C`. `min` and `max` of more than two arguments chain their
    /// opcode under one guard.
    MathGuard: Result, 1, Count, slow LoadPatchedMath;
    /// `a = Math.sqrt(B)`
    Sqrt: Result, 1, Guard, slow SlowSqrt, as "__sqrt";
    /// `a = Math.floor(B)`, an int where possible.
    Floor: Result, 1, Guard, slow SlowFloor, as "__floor";
    /// `a = Math.abs(B)`
    Abs: Result, 1, Guard, slow SlowAbs, as "__abs";
    /// `a = Math.imul(B, C)`
    Imul: Result, 2, Guard, slow SlowImul, as "__imul";
    /// `a = Math.min(B, C)`
    Min: Result, 2, Guard, slow SlowMin, as "__min";
    /// `a = Math.max(B, C)`
    Max: Result, 2, Guard, slow SlowMax, as "__max";

    /// Jumps.
    Jump: Offset, 0, Unused;
    /// Jumps if `B` is truthy.
    JumpIfTruthy: Offset, 1, Unused;
    /// Jumps if `B < C`.
    JumpIfLess: Offset, 2, FoldOffset, slow SlowLess;
    /// Jumps if `B <= C`.
    JumpIfLessEqual: Offset, 2, FoldOffset, slow SlowLessEqual;
    /// Jumps if `B > C`.
    JumpIfGreater: Offset, 2, FoldOffset, slow SlowGreater;
    /// Jumps if `B >= C`.
    JumpIfGreaterEqual: Offset, 2, FoldOffset, slow SlowGreaterEqual;
    /// Jumps if `B === C`. The slow path gets two strings or two BigInts.
    JumpIfSame: Offset, 2, Unused, slow SlowSame;
    /// Jumps if `B == C`.
    JumpIfEqual: Offset, 2, Unused, slow SlowEqual;
    /// Jumps if `B` is `undefined` or `null`.
    JumpIfNullish: Offset, 1, Unused;
    /// Jumps if the tag of `B` is the int `C`.
    JumpIfTag: Offset, 2, Unused, as "__hasTag";
    /// Jumps if `B` is a number.
    JumpIfNumber: Offset, 1, Unused, as "__isNumber";
    /// Jumps if `B` is a dense, extensible array with a writable length, no other own properties,
    /// the standard prototype, and no inherited elements.
    JumpIfPlainArray: Offset, 1, Unused, as "__isPlainArray";

    /// The test at the bottom of a splittable loop: jumps if `B < C`. With `flag` the script wrote
    /// `C > B`. Its watch register must be set to -1 before each entry to the loop.
    LoopIfLess: Offset, 2, Loop, slow SlowLoopLess;
    /// Likewise for `B <= C`.
    LoopIfLessEqual: Offset, 2, Loop, slow SlowLoopLessEqual;
    /// Precedes each jump out of a splittable loop's body. `B` is the loop's watch register.
    LeaveLoop: Unused, 1, Unused;

    /// Throws a ReferenceError if `B` is a hole.
    CheckInitialized: Unused, 1, Unused, slow ThrowUninitialized;
    /// `a =` the cell that the constant `B` names. A hole throws. With `flag`, here and in the other
    /// reads of a variable, only that test is wanted, and `a` may get any value.
    GetCell: Result, 1, Unused, slow ThrowUninitialized;
    /// Sets the cell that the constant `B` names.
    SetCell: Source, 1, Unused;
    /// `a =` word `C` of the scope `B`. A hole throws.
    GetScoped: Result, 2, Unused, slow ThrowUninitialized;
    /// Sets word `C` of the scope `B`.
    SetScoped: Source, 2, Unused;
    /// `a =` word `B` of the running closure's scope. A hole throws.
    GetCaptured: Result, 1, Unused, slow ThrowUninitialized;
    /// `a =` a scope of `extra` values, all holes but the first, which is the parent `B`.
    NewScope: Result, 1, Count;
    /// `a =` the global named by the constant `B`. With `flag` a missing one is `undefined`.
    GetGlobal: Result, 1, Unused, slow SlowGetGlobal;

    /// `a = B[C]`, where `C` is a constant identifier name.
    GetProperty: Result, 2, Unused, slow SlowGet;
    /// `GetProperty` where `C` is `"length"`.
    GetLength: Result, 2, Unused, slow SlowGet;
    /// `B[C] = a`, where `C` is a constant identifier name. `flag` is strict mode.
    SetProperty: Source, 2, Unused, slow SlowSet;
    /// `a = B[C]`. `C` may be a private name.
    GetElement: Result, 2, Unused, slow SlowGet;
    /// `B[C] = a`. `flag` is strict mode. `C` may be a private name.
    SetElement: Source, 2, Unused, slow SlowSet;
    /// CreateDataPropertyOrThrow(`B`, `C`, `a`), or adds the private field `C`.
    DefineElement: Source, 2, Unused, slow SlowDefine, as "__define";
    /// `DefineElement` where `C` is a constant identifier name.
    DefineProperty: Source, 2, Unused, slow SlowDefine;
    /// `a = C in B ? B[C] : hole`, for an object `B` and an integer index `C`.
    GetPresent: Result, 2, Unused, slow SlowGetPresent, as "__getPresent";
    /// Adds `C`, which may be a hole, to the end of the dense extensible array `B`. `a` is the new
    /// length.
    Append: Result, 2, Unused, slow SlowAppend, as "__append";

    /// `a =` an iteration source for `B`: `B` itself for an array or typed array that iterates in
    /// the original way, and otherwise a block that holds an open iterator.
    OpenIterator: Result, 1, Unused, slow SlowOpenIterator;
    /// `a =` a number above the index `C` if the source `B` has another value. It steps an iterator.
    IteratorBound: Result, 2, Unused, slow SlowIteratorBound;
    /// `a =` the value at index `C`, after `IteratorBound` said there is one.
    IteratorValue: Result, 2, Unused, slow SlowIteratorValue;
    /// For patterns: `a =` the next value, at index `C`, or `undefined` past the end.
    IteratorTake: Result, 2, Unused, slow SlowIteratorTake;
    /// Closes the source `B` unless it is done. With `flag` an exception is on its way, so errors
    /// from closing are dropped.
    CloseIterator: Unused, 1, Unused, slow SlowCloseIterator;

    /// `a =` an object of the constant shape `B`, with the registers as its properties.
    NewObject: Result, 1, Registers;
    /// `a =` an array of the registers, which may be holes.
    NewArray: Result, 0, Registers;
    /// `a =` a closure of the constant function `B` over the scope `C`.
    NewClosure: Result, 2, Unused;

    /// `a = B.call(C, ...window)`
    Call: Result, 2, Window, slow ThrowNotCallable;
    /// `a = new B(...window)` with `C` as `new.target`.
    Construct: Result, 2, Window, slow ThrowNotConstructor;
    /// `Call` with the elements of a dense array that has no holes.
    CallList: Result, 2, Register, slow ThrowNotCallable, as "__callList";
    /// `Construct` with the elements of a dense array that has no holes.
    ConstructList: Result, 2, Register, slow ThrowNotConstructor, as "__constructList";
    /// Returns `B`.
    Return: Unused, 1, Unused;
    /// Throws `B`.
    Throw: Unused, 1, Unused, slow ThrowValue;
    /// `a =` the sloppy-mode `this` for the receiver `B`.
    CoerceThis: Result, 1, Unused, slow SlowCoerceThis;
    /// `a = new.target`
    NewTarget: Result, 0, Unused;
    /// `a =` how many arguments were passed.
    ArgumentCount: Result, 0, Unused, as "__argumentCount";
    /// `a =` an array of the arguments from index `B` on. Surplus arguments lie in the registers
    /// above the parameters, so nothing but the parameter defaults may run before this.
    PackArguments: Result, 1, Unused;
    /// Saves the frame in the block `B` and returns `C`. Once resumed, `a` is the value sent.
    Suspend: Result, 2, Unused;
    /// Continues the frame saved in `B`, sending `C`. `a` is what it next suspends with or returns.
    Resume: Result, 2, Unused, as "__resume";
    /// `a =` the host's reply to the constant call `B` on the registers: `__host.name(...)`.
    HostCall: Result, 1, Registers;

    /// `a =` word `C` of the cell `B`. Like all access to changing data, a launch checks it.
    Load: Result, 2, Unused, as "__load";
    /// Sets word `C` of the cell `B`.
    Store: Source, 2, Unused, as "__store";
    /// `Load` without the check, for words that never change and for key words.
    Peek: Result, 2, Unused, as "__peek";
    /// `Store` without the check, for key words and for cells that the caller has just made and
    /// words that are not pointers.
    Poke: Source, 2, Unused, as "__poke";
    /// `a =` the length in the header of the string, block or bytes `B`.
    CellLength: Result, 1, Unused, as "__length";
    /// `a =` the `CLASS_*` of `B`, or -1 if it is not an object.
    ClassOf: Result, 1, Unused, as "__class";
    /// `a =` the high half of the word `B`, as an int: a tag, or the top of a double.
    HighBits: Result, 1, Unused, as "__highBits";
    /// `a =` the low half of the word `B`, as an int.
    LowBits: Result, 1, Unused, as "__lowBits";
    /// `a =` the word with the ints `B` and `C` as its high and low halves. The only NaN that may be
    /// made is `0x7FF80000, 0`.
    FromBits: Result, 2, Unused, as "__fromBits";
    /// `a =` the number `B` in double form, so that its bits can be read.
    ToDouble: Result, 1, Unused, as "__toDouble";
    /// `a =` the bits of the number `B` rounded to single precision, as an int.
    ToFloat32Bits: Result, 1, Unused, as "__toFloat32Bits";
    /// `a =` the number whose single-precision bits are the int `B`.
    FromFloat32Bits: Result, 1, Unused, as "__fromFloat32Bits";
    /// `a =` the number of leading zero bits in the int `B`.
    LeadingZeros: Result, 1, Unused, as "__leadingZeros";
    /// `a =` a new cell of kind `B` and length `C`, holding holes or zeros. Strings and pairs are
    /// tagged as strings, and the rest as blocks.
    Allocate: Result, 2, Unused, as "__allocate";
    /// Registers: class, prototype, spare slots. `a =` an object with the class's root shape and
    /// `undefined` fields.
    AllocateObject: Result, 0, Registers, as "__allocateObject";
    /// Registers: target, first word, source, first word, count. The ranges may overlap.
    CopyWords: Unused, 0, Registers, as "__copyWords";
    /// Registers: target, first word, value, count.
    FillWords: Unused, 0, Registers, as "__fillWords";
    /// Registers: new flat string, first unit, flat source, first unit, count.
    CopyUnits: Unused, 0, Registers, as "__copyUnits";
    /// `a =` unit `C` of the string `B`, or -1 if the int `C` is out of range. The slow path gets a
    /// rope or a `C` that is not an int.
    GetUnit: Result, 2, Unused, slow SlowGetUnit, as "__unit";
    /// Sets unit `C` of the new flat string `B`.
    SetUnit: Source, 2, Unused, as "__setUnit";
    /// `a =` slot and attributes (see `FOUND_*`) of the atom `C` in the shape `B`, or -1.
    ShapeFind: Result, 2, Unused, as "__shapeFind";
    /// `a =` the known shape that adds the atom `C` to the shape `B` with the attributes in the
    /// register, or -1.
    ShapeNext: Result, 2, Register, as "__shapeNext";
    /// `a =` word `B` of program memory.
    ProgramWord: Result, 1, Unused, as "__programWord";
    /// `a =` slot `B` of the stack.
    StackLoad: Result, 1, Unused, as "__stackLoad";
    /// Fills the new block `B` from the stack, from `LANE_FRAME` on. Tokens become `PARKED_*` holes.
    ParkStack: Unused, 1, Unused, as "__parkStack";
    /// Sets slot `B` of the stack.
    StackStore: Source, 1, Unused, as "__stackStore";
    /// `a =` the stack slot at which the running frame starts.
    FrameBase: Result, 0, Unused, as "__frameBase";
    /// Drops all frames above the one at slot `B`, and continues there at pc `C`.
    Unwind: Unused, 2, Unused, as "__unwind";
    /// Jumps if this is a lane of a launch and not the spine.
    JumpIfInLane: Offset, 0, Unused, as "__inLane";
    /// Jumps if a host call here would not move the launch off the GPU.
    JumpIfHostIsNear: Offset, 0, Unused, as "__hostIsNear";
    /// Jumps if other lanes can reach the cell `B`. Never jumps on the spine.
    JumpIfShared: Offset, 1, Unused, as "__isShared";
    /// The launch driver's request `B` (a `REQUEST_*`), with the argument `C`.
    LaneRequest: Result, 2, Unused, as "__request";
    /// Registers: operation, target, operand. Adds them to the launch's log.
    Record: Unused, 0, Registers, as "__record";
    /// Registers: `FOLD_*`, accumulator, int. Folds the int in, in no particular order.
    Accumulate: Unused, 0, Registers, as "__accumulate";
    /// Starts the lane's next iteration. Only the host writes this instruction.
    NextIteration: Unused, 0, Unused;
}

impl Op {
    /// Whether the next instruction can run after this one.
    pub const fn falls_through(self) -> bool {
        !matches!(self, Op::Jump | Op::Return | Op::Throw | Op::Unwind)
    }
}
