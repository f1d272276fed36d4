//! What the CPU's interpreter notes as it runs, for the native compiler. `docs/native.md` explains
//! how it is used.
//!
//! Feedback is a copy of program memory's layout, so an instruction has three words at its own pc.
//! All threads share it and none takes a lock, since it is only ever a hint.

use crate::layout::*;

constants! {
    // ---- Word 0 of an instruction: three sets of tags, and then flags. Zero until it has run. ----
    SEEN_B_SHIFT = 0;
    SEEN_C_SHIFT = 16;
    /// The result, or the value that was stored.
    SEEN_A_SHIFT = 32;
    SEEN_FLAGS_SHIFT = 48;
    /// A tag's bit in a set is its distance from this one, which stands for every double.
    TAG_DOUBLE = TAG_INT - 1;

    SEEN_JUMP = 1;
    SEEN_NO_JUMP = 2;
    SEEN_SLOW_PATH = 4;
    /// A result was a fraction, -0, NaN or too large to be exact.
    SEEN_FRACTION = 8;
    /// An index was not below the length.
    SEEN_OUTSIDE = 16;
    /// A store filled a hole.
    SEEN_HOLE = 32;
    /// There were more cases than are kept. In a record: a lane has called it from such a place.
    SEEN_MANY = 64;
    /// A string was a rope or a slice.
    SEEN_PAIR = 128;
    /// A lane read on or near a tracked page.
    SEEN_TRACKED = 256;
    /// A lane wrote outside its arena.
    SEEN_SHARED_WRITE = 512;

    /// Low: the first case. High: a bit for the class of each object that was indexed or measured.
    /// In a function's record: how often the interpreter has entered it.
    FEEDBACK_CASES = 1;
    /// Arrivals at this pc or calls of this record. Low: on the spine. High: in lanes.
    FEEDBACK_HEAT = 2;

    // ---- A case: one kind of receiver, callee or count that an instruction has met. ----
    /// Low: the next case, or 0. High: how often this one was met.
    CASE_LINK = 0;
    /// The atom of a computed key, the callee's `FUNCTION_CODE`, or a count.
    CASE_SUBJECT = 1;
    /// The headers of the receiver and its prototypes, then 0 if there is room. For a call: the
    /// `FUNCTION_CODE` of its receiver. For `new`: the instance's slots.
    CASE_DETAILS = 2;
    CASE_WORDS = 10;
    MAX_CASES = 8;
    /// Cases lie above the words of the instructions. Low: where the next goes. High: the limit for that.
    CASE_ROOM = 0;
}
