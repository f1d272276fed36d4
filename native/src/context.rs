//! What native code and the host agree on: a thread's context, and the host's helpers.

use lateral_vm_shader::lane::ROW_COUNT;

/// A compiled function. It takes its frame, which has its link, callee, receiver and arguments, and
/// the number of those. It gives its result, or [`UNWOUND`].
pub type Function = unsafe extern "C" fn(*mut Context, frame: *mut u64, count: u64) -> u64;

/// Each takes up to four operands, and ignores the others.
pub type HelperFunction = unsafe extern "C" fn(*mut Context, u64, u64, u64, u64) -> u64;

/// Not a value. The frame has not returned, and the thread's rows say where the interpreter is.
pub const UNWOUND: u64 = u64::MAX;

/// Addresses are of heap words. Those that say whether they succeeded give 0 if they did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    /// `(frame, count)`: stands in for a [`Function`] that has not been compiled.
    Interpret,
    /// `(frame, count)`: a [`Function`] that resumes a suspended frame.
    Resume,
    /// `(frame, count, code, slots)`: runs a function that found too little stack.
    Reserve,
    /// `(frame, code, exit)`: rebuilds the interpreter's frames, and gives the function's result.
    Leave,
    /// `(words, stack top or 0 if it may not collect)`: gives an address.
    Allocate,
    /// `(header, filler, words, stack top)`: gives the address of a complete cell.
    AllocateFilled,
    /// `(byte address, bytes, kind of write)`: gives the address of the word, or of its private copy.
    Claim,
    /// `(address)`
    Remember,
    /// `(frame, pc, slots)`
    Step,
    /// `(end)`: makes the stack valid up to a machine address.
    Extend,
    /// `(target's cell, target, source, count)`
    CopyWords,
    /// `(object, key)`: gives the value of a plain property, or a hole if the slow path must look.
    FindProperty,
    Tick,
    /// `(a, b)`: `===` of two doubles, two strings or two BigInts.
    Same,
    /// `(a, b)`, as bits.
    Remainder,
    /// `(bits)`: ToInt32.
    Wrap,
    /// `(shape, atom, attributes)`
    ShapeNext,
    /// `(target, source, count)`, with the addresses in bytes.
    CopyUnits,
}

pub const HELPER_COUNT: usize = Helper::CopyUnits as usize + 1;

/// The state of one thread that native code can reach.
#[repr(C)]
pub struct Context {
    /// The rows that the kernel keeps.
    pub rows: [u32; ROW_COUNT as usize],
    /// What is left until the next [`Helper::Tick`].
    pub fuel: i32,
    pub heap: *mut u8,
    pub pages: *mut u8,
    /// A lane's entries for its private copies.
    pub copies: *mut u8,
    pub marks: *mut u8,
    /// The bytes from a mark to its twin in the second set, or 0.
    pub inner_marks: u64,
    /// The table of windows, or null if only the kernel may test them.
    pub windows: *mut u8,
    pub program: *mut u8,
    pub stack: *mut u8,
    /// Where an exit leaves the values that were in machine registers.
    pub spills: *mut u8,
    /// For each record, how far its code is from [`Helper::Interpret`], so that 0 stands for none.
    pub entries: *mut u8,
    /// Native code does not use the processor's stack below this address.
    pub native_limit: usize,
    /// The code that [`trampoline`](crate::trampoline) gives, and where it leaves a helper's result.
    pub trampoline: *const u8,
    pub result: u64,
    pub helpers: [Option<HelperFunction>; HELPER_COUNT],
    /// The host's own state, for its helpers.
    pub driver: *mut (),
}

// SAFETY: the pointers lead to memory that moves between threads together with the context.
unsafe impl Send for Context {}

impl Default for Context {
    fn default() -> Self {
        // SAFETY: zero is a valid number, raw pointer and `Option` of a function.
        unsafe { std::mem::zeroed() }
    }
}
