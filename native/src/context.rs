//! What native code and the host agree on: a thread's context, and the host's helpers.

use lateral_vm_shader::lane::ROW_COUNT;
use std::marker::PhantomData;

/// A pointer as code takes and reads it, which is as 64 bits on every target.
#[repr(transparent)]
pub struct Address<T>(u64, PhantomData<*mut T>);

impl<T> Address<T> {
    pub fn bits(&self) -> u64 {
        self.0
    }

    pub fn cast<U>(&self) -> *mut U {
        std::ptr::with_exposed_provenance_mut(self.0 as usize)
    }
}

impl<T> From<*mut T> for Address<T> {
    fn from(pointer: *mut T) -> Self {
        Self(pointer.expose_provenance() as u64, PhantomData)
    }
}

/// A compiled function. It takes its frame, which has its link, callee, receiver and arguments, and
/// the number of those. It gives its result, or [`UNWOUND`].
pub type Function = unsafe extern "C" fn(Address<Context>, frame: Address<u64>, count: u64) -> u64;

/// Each takes up to four operands, and ignores the others. [`Helper::Interpret`] and
/// [`Helper::Resume`] are a [`Function`] instead, since WebAssembly checks the type at each call.
pub type HelperFunction = unsafe extern "C" fn(Address<Context>, u64, u64, u64, u64) -> u64;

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
    pub heap: Address<u8>,
    pub pages: Address<u8>,
    /// A lane's entries for its private copies.
    pub copies: Address<u8>,
    pub marks: Address<u8>,
    /// The bytes from a mark to its twin in the second set, or 0.
    pub inner_marks: u64,
    /// The table of windows, or null if only the kernel may test them.
    pub windows: Address<u8>,
    pub program: Address<u8>,
    pub stack: Address<u8>,
    /// Where an exit leaves the values that were in machine registers.
    pub spills: Address<u8>,
    /// For each record, how far its code is from [`Helper::Interpret`], so that 0 stands for none.
    pub entries: Address<u8>,
    /// Native code does not use the processor's stack below this address.
    pub native_limit: u64,
    /// WebAssembly's stack has no addresses, so there each frame takes an estimate of its bytes
    /// from this. No frame that makes calls is begun while it is negative.
    pub stack_budget: i64,
    /// The code that [`trampoline`](crate::trampoline) gives, and where it leaves a helper's result.
    pub trampoline: Address<u8>,
    pub result: u64,
    /// The address of each helper's code.
    pub helpers: [u64; HELPER_COUNT],
    /// The host's own state, for its helpers.
    pub driver: Address<()>,
}

// SAFETY: the pointers lead to memory that moves between threads together with the context.
unsafe impl Send for Context {}

impl Default for Context {
    fn default() -> Self {
        // SAFETY: every field is made of numbers.
        unsafe { std::mem::zeroed() }
    }
}
