//! What the kernel and the host say to each other: a lane's saved state, why it stopped, the page
//! table, conflict marks, and the records of folds. `docs/launches.md` explains how they are used.
//!
//! The spine is a lane too, as far as its saved state goes.

use crate::layout::*;

constants! {
    // ---- A lane's state. Row `r` of lane `n` is entry `r * lane_count + n`. ----
    /// A `STATUS_*`.
    ROW_STATUS = 0;
    ROW_PC = 1;
    /// The iteration, counted through all parents of this phase.
    ROW_ITERATION = 2;
    /// What the status is about: an address, a register or a number of words.
    ROW_DETAIL = 3;
    /// The block or bytes whose element was being used, or 0.
    ROW_CELL = 4;
    /// The typed array class of that element, or 0. For `STATUS_STALE`, a number of words.
    ROW_ACCESS = 5;
    ROW_BASE = 6;
    /// The next free word, and the end of the free words.
    ROW_TOP = 7;
    ROW_LIMIT = 8;
    /// Heap places that point into the arena are listed from the limit up to here.
    ROW_REMEMBERED_END = 9;
    /// Every stack slot below this one holds a valid value.
    ROW_HIGH_WATER = 10;
    ROW_STACK_LIMIT = 11;
    /// The iteration of the outermost launched loop.
    ROW_OUTER = 12;
    /// The heap copy of the frame that the iteration started from, and how many turns later.
    ROW_ORIGIN = 13;
    ROW_TURN = 14;
    ROW_FUEL_LEFT = 15;
    /// Turns of loops inside the iteration. Only CPU lanes count them.
    ROW_INNER_TURNS = 16;
    /// Where results go when they leave the arena.
    ROW_FRESH_TOP = 17;
    ROW_FRESH_LIMIT = 18;
    ROW_COLLECTIONS = 19;
    /// The collector's place: a `ROOTS_*`, the next root, the words left to scan, the cells
    /// waiting to be scanned, and where the next copy goes.
    ROW_ROOTS = 20;
    ROW_NEXT_ROOT = 21;
    ROW_SCAN = 22;
    ROW_SCAN_END = 23;
    ROW_WORK = 24;
    ROW_COPY_TOP = 25;
    /// The end of the running frame when the lane stopped.
    ROW_STACK_TOP = 26;
    /// Set once all earlier iterations are done, and this one sees their changes.
    ROW_HAS_TURN = 27;
    /// The segment of compiled code to go on with, or a `SEGMENT_*`. Its high half is the module.
    ROW_SEGMENT = 28;
    /// Where a compiled lane's run of iterations ends, and what the current one has done.
    ROW_RUN_END = 29;
    ROW_EFFECTS = 30;
    /// The `WRITES_*` kinds of tracked places that a CPU lane's interpreter has written.
    ROW_WRITES = 31;
    /// The last instruction that a watched interpreter has run, or one past the one just shown.
    ROW_LAST_PC = 32;
    /// `ROW_TOP` after the last collection.
    ROW_KEPT_TOP = 33;
    /// The stream of random numbers that it last drew from, and two rows for how many it has drawn.
    ROW_STREAM = 34;
    ROW_STREAM_PART = 35;
    ROW_DRAWS = 36;
    /// The frame whose return native code is waiting for, or 0. On the GPU, the last that threw.
    ROW_FLOOR = 38;
    /// The heat at which the CPU's interpreter stops, or 0 if it never does.
    ROW_HEAT_LIMIT = 39;
    /// Set while it runs one instruction on behalf of native code.
    ROW_IS_STEPPING = 40;
    /// With private copies on the GPU: how many iterations it has taken, and one more than the
    /// number of the last copy that the latest has begun to write.
    ROW_TAKEN = 41;
    ROW_UNSETTLED = 42;
    /// The state from which a CPU lane picks the events that it counts.
    ROW_LOTTERY = 43;
    ROW_COUNT = 44;

    NO_STREAM = 0xFFFF_FFFF;
    /// What separates the keys of consecutive streams: 2^64 over the golden ratio.
    RANDOM_STEP_HIGH = 0x9E37_79B9;
    RANDOM_STEP_LOW = 0x7F4A_7C15;

    /// The sizes of the two parts of a watched interpreter's table.
    SIGHTING_SLOTS = 1 << 15;
    SIGHTING_FRAMES = 1 << 11;

    /// The interpreter is running.
    SEGMENT_NONE = 0;
    /// The interpreter must start the lane's iteration again.
    SEGMENT_REDO = 1;
    FIRST_SEGMENT = 2;
    /// Among compiled functions the first is for a lane that has thrown, and theirs follow it.
    SEGMENT_UNWIND = FIRST_SEGMENT;
    FIRST_FUNCTION_SEGMENT = FIRST_SEGMENT + 1;

    // ---- Compiled functions on the GPU. ----
    /// The numbers of two bindings that stand for all of its memory.
    ADDRESSED_WORDS = 100;
    ADDRESSED_HALVES = 101;
    /// What a segment returns to leave by an exit, added to the exit's number.
    FIRST_EXIT = 1 << 31;
    /// In the high half of an exit's word, if it is a wrong guess. The low half leads to its recipe.
    EXIT_IS_MISS = 1;
    /// Low: how many moves follow. High: the words of its virtual cells.
    RECIPE_SIZES = 0;
    /// Low: the pc at which the interpreter goes on, or 0 after a throw. High: the base of its frame.
    RECIPE_PLACE = 1;
    RECIPE_MOVES = 2;
    /// Word 0, low: a slot, or a word of the cells. High: `MOVE_*` bits. Word 1: the source.
    MOVE_WORDS = 2;
    /// The source is the value itself, unless one of these says where to find it.
    MOVE_FROM_SLOT = 1;
    MOVE_FROM_SPILL = 2;
    MOVE_FROM_VARIABLE = 4;
    /// The payload counts from the first of the new cells.
    MOVE_FROM_CELLS = 8;
    /// The low halves of two slots hold it.
    MOVE_JOINS = 16;
    MOVE_BOXES_WIDE = 32;
    MOVE_BOXES_FLOAT = 64;
    MOVE_NARROWS = 128;
    MOVE_TO_CELLS = 256;
    /// The source is a link, and the value is its number of arguments.
    MOVE_COUNTS = 512;
    /// One more than the base of the frame that would catch an exception in the slot, or 0.
    MOVE_CATCHER_SHIFT = 12;

    // ---- Kinds of shared places. Compiled lanes need no marks to read a kind that nobody writes. ----
    WRITES_VARIABLES = 1;
    WRITES_PROPERTIES = 2;
    WRITES_ELEMENTS = 4;
    WRITES_TYPED = 8;
    /// By appending to an array.
    WRITES_LENGTHS = 16;
    WRITES_ANYTHING = 32;

    ROOTS_NONE = 0;
    ROOTS_REMEMBERED = 1;
    ROOTS_STACK = 2;

    // ---- Statuses. Unless one says otherwise, resuming runs the same instruction again. ----
    STATUS_NEW = 0;
    /// Out of fuel, or at something new while it is being watched.
    STATUS_RUNNING = 1;
    STATUS_DONE = 2;
    /// It wants `ROW_DETAIL` free words.
    STATUS_NEEDS_ROOM = 3;
    /// It has no more iterations, but results are still in its arena.
    STATUS_FINISHING = 4;
    /// The region whose counter is `ROW_DETAIL` is full: the log, or a CPU lane's copies.
    STATUS_NEEDS_LOG = 5;
    /// The words from `ROW_DETAIL` on are not on the CPU.
    STATUS_STALE = 6;
    /// The spine is at the test of a loop that the host wants to see.
    STATUS_AT_LOOP = 7;
    /// The spine is at an `Allocate` of a large cell.
    STATUS_LARGE_CELL = 8;
    /// The CPU's interpreter has arrived at the hot pc or record `ROW_DETAIL`, or a lane that is
    /// being studied has jumped to new code.
    STATUS_HOT = 9;
    /// Compiled code has left by the exit `ROW_DETAIL`.
    STATUS_EXIT = 10;
    /// A CPU lane needs what earlier iterations leave in an awaited word.
    STATUS_WAITS = 11;
    /// On the GPU, this status and the next six cancel the whole launch.
    STATUS_HOST_CALL = 12;
    /// It wants to write `ROW_DETAIL`, on a page that has no marks.
    STATUS_UNTRACKED = 13;
    STATUS_NO_STACK = 14;
    STATUS_NO_ARENA = 15;
    /// The driver ended a loop early, or a single instruction would take too long.
    STATUS_UNSUITED = 16;
    /// It wants to write a kind of place, `ROW_DETAIL`, that compiled lanes read unchecked.
    /// With 0, it wants to use another iteration's window.
    STATUS_UNFORESEEN = 17;
    /// Compiled code has left an iteration that cannot be started again.
    STATUS_STRANDED = 18;
    /// This status and all later ones cancel the iterations from this one on.
    STATUS_CONFLICT = 19;
    /// It used a place that is being folded, in some other way.
    STATUS_FOLDED = 20;
    /// It used an array that is being appended to, or the reverse.
    STATUS_APPENDED = 21;
    /// It needed the value of a token, whose target is `ROW_DETAIL`.
    STATUS_TOKEN = 22;
    /// The register `ROW_DETAIL` did not end the iteration with the guessed value.
    STATUS_MISGUESSED = 23;
    /// `break`, `return` or an exception.
    STATUS_LEFT_LOOP = 24;
    /// These two never leave the kernel. The instruction runs again once the place is claimed.
    STATUS_WANTS_TO_READ = 25;
    STATUS_WANTS_TO_WRITE = 26;
    /// The frame at `ROW_FLOOR` has left its result in `FRAME_THIS`, or has been unwound.
    STATUS_RETURNED = 27;

    // ---- The page table. ----
    /// The CPU's copy is out of date. Unless the page is also clean, nobody has filled it yet.
    PAGE_STALE = 1;
    /// The GPU's copy is up to date.
    PAGE_CLEAN = 2;
    /// Holds what lanes of this launch made, so each cell there is private to one of them.
    PAGE_FRESH = 4;
    /// Has marks, one for every `1 << granule` bytes.
    PAGE_TRACKED = 8;
    PAGE_GRANULE_SHIFT = 4;
    /// Its cells were made since the last collection or launch.
    PAGE_YOUNG = 64;
    /// A free page that is known to hold only zeros.
    PAGE_ZEROED = 128;
    /// A tracked page that no lane writes, since each works on copies of its words. It is never free.
    PAGE_COPIED = PAGE_ZEROED;
    PAGE_FREE = 256;
    /// Starts a large cell none of whose pages is tracked.
    PAGE_UNTRACKED_CELL = 512;
    /// Tracked without marks: each iteration owns a window of it, and may use no other part.
    PAGE_OWNED = 1024;
    /// Starts a large cell that may have stale pages.
    PAGE_PARTLY_STALE = 2048;
    /// Where its marks start, in units of `PAGE_WORDS` marks, or else the number of its windows.
    PAGE_MARKS_SHIFT = 12;
    /// On a page that is not tracked: a cell that starts there may reach one that is.
    PAGE_NEAR_TRACKED = 1 << PAGE_MARKS_SHIFT;

    // ---- The remembered set. On the CPU it follows the page table, in the same buffer. ----
    /// Where the next entry goes in the list of groups that are not zero. That list follows the bits.
    REMEMBERED_NEXT = 1 << (32 - PAGE_SHIFT);
    /// A bit for each old word that may point at a young cell, in groups of 32.
    REMEMBERED_BITS = REMEMBERED_NEXT + 16;

    // ---- An entry of the table of windows. The last one has zeros. ----
    WINDOWS_CELL = 0;
    WINDOWS_FIRST_BYTE = 1;
    /// The bytes that an outer iteration owns (high), and an inner one.
    WINDOWS_SIZES = 2;
    WINDOWS_WORDS = 3;

    // ---- Marks: the first iteration to use a place, plus one, above these two flags. ----
    MARK_WRITTEN = 1;
    MARK_MANY_READERS = 2;
    MARK_FOLDED = 0xFFFF_FFFD;
    MARK_APPENDED = 0xFFFF_FFF9;
    MARK_AWAITED = 0xFFFF_FFF5;
    /// On a copied page: whoever uses the word needs a copy of it.
    MARK_COPIED = 0xFFFF_FFF1;
    /// That of a write by an iteration that never runs, so that no other may use the place.
    MARK_FOREIGN = 0xBFFF_FFF1;
    /// On the GPU, the mark of a copied word is this plus four times the copy's number.
    MARK_FIRST_COPY = 0xC000_0001;
    MAX_LAUNCH_ITERATIONS = 1 << 29;
    /// The size of an access to a value, which has only the mark of its first byte.
    WHOLE_VALUE = 0;

    // ---- Private copies. A CPU lane has an entry for each heap word: 0, or its copy's address
    // (low) and three masks of bytes. ----
    /// The bytes that it has read or written.
    COPY_USED_SHIFT = 32;
    COPY_WRITTEN_SHIFT = 40;
    /// Those that it read before it wrote them.
    COPY_NEEDED_SHIFT = 48;
    /// A flag: it has been written other than by assigning to a variable, a property or an element.
    COPY_STRUCTURAL_SHIFT = 56;
    /// After a copy's value, low: its original's address. High: the block or bytes that has it, or 0.
    COPY_ORIGIN = 1;
    /// Low: the pc that first used it. High: the class of that typed array, or 0.
    COPY_USER = 2;
    COPY_WORDS = 3;

    // ---- Private copies on the GPU. For each word, a group of lanes has its copies side by side,
    // and then their states. A state, low: the bytes that the iteration has written, and a flag.
    // High: what `ROW_UNSETTLED` was before. ----
    COPY_GROUP = 32;
    COPY_IS_FILLED = 256;
    /// The marks start with a tally for each copied word. First come the bytes that any iteration
    /// has needed, and above them those that any has left changed.
    TALLY_BYTES = 0;
    TALLY_CHANGED_SHIFT = 8;
    /// The last iteration that has needed any, and the complement of the first that has changed any.
    TALLY_LAST_NEEDER = 1;
    TALLY_FIRST_CHANGER = 2;
    /// One more than the last iteration that wrote all of it, and the same for each byte alone.
    TALLY_WORD_WRITER = 3;
    TALLY_BYTE_WRITERS = 4;
    TALLY_ENTRIES = TALLY_BYTE_WRITERS + 8;

    // ---- What the entry point `chore` does with each page's worth of words. ----
    CHORE_COUNT_POINTERS = 0;
    /// An element is any word but a hole.
    CHORE_COUNT_ELEMENTS = 1;
    CHORE_PACK_ELEMENTS = 2;
    MAX_CHORE_GROUPS = 1 << 15;

    // ---- Counters that all lanes of a GPU share. Each CPU lane has its own. ----
    CONTROL_NEXT = 0;
    /// No iteration from here on may run.
    CONTROL_END = 1;
    /// How many lanes have finished or failed.
    CONTROL_RETIRED = 2;
    CONTROL_FAILED = 3;
    /// A region is its next free word, then its end.
    CONTROL_FRESH = 4;
    CONTROL_LOG = 6;
    /// The largest cell that did not fit in the fresh region.
    CONTROL_WANTED = 8;
    /// Set when the log region is full.
    CONTROL_WANTS_LOG = 9;
    /// How many iterations compiled code has handed to the interpreter.
    CONTROL_EXITS = 10;
    /// Set when compiled code has used another iteration's window.
    CONTROL_STRAYED = 11;
    /// Set when a lane has drawn a random number.
    CONTROL_DREW = 12;
    /// The region for a CPU lane's copies.
    CONTROL_COPIES = 13;
    /// With compiled functions, each pipeline has these entries. They start with its fuel, and then
    /// count the turns that lanes have taken in it and the lanes that have run out of fuel there.
    CONTROL_PIPELINES = 32;
    PIPELINE_FUEL = 0;
    PIPELINE_TURNS = 1;
    PIPELINE_STALLS = PIPELINE_TURNS + PIPELINE_COUNTERS;
    PIPELINE_COUNTERS = 4;
    PIPELINE_ENTRIES = PIPELINE_STALLS + PIPELINE_COUNTERS;
    /// The numbers of the pipelines. Those of functions follow.
    PIPELINE_OF_INTERPRETER = 0;
    PIPELINE_OF_COLLECTOR = 1;
    FIRST_FUNCTION_PIPELINE = 2;
    MAX_PIPELINES = 32;
    /// Each GPU lane adds one to one of these as it leaves a dispatch.
    CONTROL_SIGNATURES = CONTROL_PIPELINES + MAX_PIPELINES * PIPELINE_ENTRIES;
    SIGNATURE_COUNTERS = 64;
    /// For the exits of each remainder: the complement of the lowest such iteration, and its exit.
    CONTROL_EXIT_SAMPLES = CONTROL_SIGNATURES + SIGNATURE_COUNTERS;
    EXIT_SAMPLES = 16;
    CONTROL_ACCUMULATORS = CONTROL_EXIT_SAMPLES + 2 * EXIT_SAMPLES;
    /// An accumulator starts with two 64-bit sums, of the positive and the negative terms.
    ACCUMULATOR_NEGATIVE = 2;
    ACCUMULATOR_XOR = 4;
    /// Both extremes are kept as an unsigned maximum, for which zero is the identity.
    ACCUMULATOR_MIN = 5;
    ACCUMULATOR_MAX = 6;
    /// Bit `n` is set once fold `n` has been used.
    ACCUMULATOR_USED = 7;
    ACCUMULATOR_ENTRIES = 8;

    // ---- Phases of a launch. ----
    PHASE_PLAIN = 0;
    /// The inner iterations of all parked outer iterations.
    PHASE_INNER = 1;
    /// The rest of each parked outer iteration.
    PHASE_RESUME = 2;
    /// Word 0, low: the heap copy of a frame. High: its first iteration. Word 1, low: its outer
    /// iteration. High: the array that its slots are for, or 0.
    PARENT_WORDS = 2;

    // ---- A lane's stack. ----
    /// What the last call with `RETURN_RETRY` gave, until it is used.
    LANE_RETRY_RESULT = LANE_DRIVER_SLOTS;
    /// The folded places that this iteration has used.
    LANE_OVERLAY = LANE_DRIVER_SLOTS + 1;
    /// A bit for each register whose token this iteration has computed with, where registers 32
    /// apart share one. Then the token of its last selection.
    LANE_CONVERTED = LANE_DRIVER_SLOTS + 2;
    LANE_LAST_COMPARED = LANE_DRIVER_SLOTS + 3;
    /// On the GPU, the result that a compiled function is about to get from its callee.
    LANE_RETURNED = LANE_DRIVER_SLOTS + 4;
    /// On the CPU, true once a deadline has passed that had not when the launch began.
    LANE_IS_OVERDUE = LANE_RETURNED;
    /// Where the bottom frame starts.
    LANE_FRAME = LANE_SLOTS;
    /// Slots above a frame that a slow path's arguments may take.
    FRAME_SLACK = 8;
    /// The remembered places that one instruction may add.
    REMEMBERED_SLACK = 2;

    // ---- A loop's watch register. Larger values are the address of a turn counter. ----
    WATCH_IDLE = 0;
    WATCH_LAUNCHED = 1;
    WATCH_ENTERING = 0xFFFF_FFFF;
    /// The second word of the record of a built-in's loop leads to a table with this many entries,
    /// picked by the pc of the script's call. Each has that pc, and a word to use in the record's place.
    CALL_SITE_ENTRIES = 64;

    // ---- Fixed addresses in program memory. ----
    EMPTY_TABLE = 2;
    /// A `NextIteration` instruction.
    NEXT_ITERATION_PC = 4;
    /// The first pc above those of the built-ins.
    FIRST_SCRIPT_PC = 7;
    /// An instruction that returns what is in `FRAME_NEW_TARGET`.
    RETURN_PC = 8;
    /// For each opcode, low: the cell of its slow path. High: `RETURN_*`, and `THIRD_*` flags.
    SLOW_PATHS = CONSTRUCTOR_SHAPE + SHAPE_WORDS;
    THIRD_IS_SOURCE = 8;
    THIRD_IS_GUARD = 16;
    THIRD_IS_COUNT = 32;
    FOURTH_IS_OPCODE = 64;
    /// No shape has this address, so no object matches a cache that holds it.
    EMPTY_CACHE = 1;
    CACHE_SLOT_BITS = 10;
    /// A shape's tables start probing at `(atom * TABLE_FACTOR >> 12) & mask`.
    TABLE_FACTOR = 0x9E37_79B1;

    // ---- `LaneRequest`. ----
    /// The plan of the running phase.
    REQUEST_PLAN = 0;
    /// The link of the token `C`, or `undefined` for any other value.
    REQUEST_LINK = 1;
    /// Ends the iteration, because it leaves the loop.
    REQUEST_LEAVE = 2;
    /// Ends the iteration, because it needs the value of the token `C`.
    REQUEST_REFUSE = 3;
    /// Claims the right to append to the shared array `C`. False if appends are not being folded.
    REQUEST_APPEND = 4;
    /// A negative number that changes whenever the arena's cells move.
    REQUEST_EPOCH = 5;
    /// The next random number. It is the only request that the spine answers too.
    REQUEST_RANDOM = 6;

    // ---- The plan: a block that the launch driver reads. ----
    /// It is 0 for a scout.
    PLAN_BODY_PC = 1;
    PLAN_TEST_PC = 2;
    /// A block of the root links of the folded registers.
    PLAN_FOLDED_REGISTERS = 3;
    /// A block of the `RANGE_*` blocks of the folded heap places, in the order of their addresses.
    PLAN_FOLDED_RANGES = 4;
    /// A block of the slots below `FRAME_NEW_TARGET` of the frames that called the loop's, for stacks.
    PLAN_CALLERS = 5;
    /// A block of the addresses of the arrays that have been given room for their new elements.
    PLAN_GROWN_ARRAYS = 6;
    /// A block of each `CLOCK_*` as the launch began, or `undefined` if lanes take turns to read them.
    PLAN_CLOCKS = 7;
    CLOCK_WALL = 1;
    CLOCK_PROCESS = 2;
    CLOCK_STEADY = 3;
    RANGE_START = 1;
    RANGE_END = 2;
    /// Elements take `1 << shift` bytes.
    RANGE_SHIFT = 3;
    /// -1 if its folds must keep their order.
    RANGE_FIRST_ACCUMULATOR = 4;
    /// The class of the typed array, or 0 for places that hold values.
    RANGE_CLASS = 5;

    // ---- A token points at a link: one operation, and the links before it. ----
    /// The root has `undefined`.
    LINK_PREVIOUS = 1;
    /// A heap address, or minus the number of a register.
    LINK_TARGET = 2;
    /// A `FOLD_*`, and the fields above it. The root has `FOLD_NONE`.
    LINK_OPERATION = 3;
    LINK_OPERAND = 4;
    /// The first of the chain's operations that combines values, or `FOLD_NONE`.
    LINK_FAMILY = 5;
    /// Where int terms may go in any order, or -1.
    LINK_ACCUMULATOR = 6;

    // ---- The log. Word 0, high: the iteration. Low: the operation. Then the target and operand. ----
    LOG_RECORD_WORDS = 3;
    FOLD_MASK = 255;
    /// For a typed element: its class times 8, plus its byte in the word.
    FOLD_ELEMENT_SHIFT = 8;
    /// For a selection: its number in the iteration. For a write: the stream.
    FOLD_NUMBER_SHIFT = 16;
    FOLD_NONE = 0;
    /// The target comes first, so this may join strings.
    FOLD_ADD = 1;
    FOLD_ADD_NUMBER = 2;
    FOLD_MULTIPLY = 3;
    FOLD_XOR = 4;
    FOLD_OR = 5;
    FOLD_AND = 6;
    FOLD_MIN = 7;
    FOLD_MAX = 8;
    /// Takes the operand if it is less than the target. The next three are `<=`, `>` and `>=`.
    FOLD_SELECT = 9;
    /// Takes the operand if the selection did.
    FOLD_FOLLOW = 13;
    FOLD_SET = 14;
    FOLD_REMAINDER = 15;
    FOLD_TO_UINT32 = 16;
    /// Requires a number. With the operand 1, rounds it as a store to the typed target does.
    FOLD_CONVERT = 17;
    /// The target is an array, and the operand is its next element.
    FOLD_PUSH = 18;
    /// The operand is the index at which the next push goes.
    FOLD_PUSH_AT = 19;
    FOLD_WRITE = 20;
    /// The operand is the stack of an iteration that has parked, and the target its top frame's base.
    FOLD_PARK = 21;
    /// The sum of several int terms. Only an accumulator can take it.
    FOLD_ADD_MERGED = 22;
    /// The sum of a lane's terms from many iterations, which only `--fast` makes.
    FOLD_ADD_LOOSE = 23;
    /// The family of a token that is never folded. Whoever uses it waits for its value.
    FOLD_AWAIT = 24;
    /// The family of a token that stands for a reading of the clock.
    FOLD_CLOCK = 25;
    /// The target of such a token. No place has this address.
    CLOCK_TARGET = 1;
    /// In a parked stack, the payload of a hole that stands for a token.
    PARKED_TOKEN = 1;
    /// That of an awaited register's token is this plus the register.
    PARKED_AWAITED = 2;
}

macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What stays the same for all lanes of a dispatch.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, encase::ShaderType)]
        pub struct Parameters { $($(#[$doc])* pub $name: u32),* }

        pub(crate) const PARAMETER_NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

parameters! {
    lane_count,
    /// Of each 32 GPU threads, `1 << group_shift` are lanes, and they interleave their memory.
    group_shift,
    /// The same for arenas alone. Compiled functions need each in one piece.
    arena_shift,
    /// How many instructions a dispatch may run.
    fuel,
    /// With this much fuel left, lanes stop waiting for each other, so that none starves.
    unaligned_fuel,
    stack_slots,
    /// Where the arena's first half starts, and the words in each half.
    arena_start,
    arena_half,
    /// The least number of words that a lane takes from the fresh region.
    fresh_chunk,
    /// No page outside these words is tracked.
    tracked_start,
    tracked_span,
    /// The distance to the second set of marks, which tells inner iterations apart. 0 without it.
    inner_marks,
    phase,
    parents,
    parent_count,
    /// How many slots an iteration copies from its parent, and where it then starts.
    copied_slots,
    start_base,
    start_pc,
    /// The heap copy of the spine's frame.
    root_frame,
    /// Words whose low half is a register and whose high half is what each turn adds to it.
    stepped,
    stepped_count,
    plan,
    /// Whether each iteration ends by flushing its folds.
    has_folds,
    folds_appends,
    /// Whether a word of a copied page is read in place, under a mark, until someone writes it.
    reads_in_place,
    /// On the GPU: the lanes' copies, how many each has, and the table of their originals' addresses.
    copies,
    copy_count,
    copied_words,
    /// What the first copies hold as each run of iterations starts, for this many words and runs.
    predictions,
    predicted_count,
    predicted_runs,
    /// An iteration parks when it enters the loop with this test, in the frame at this slot.
    park_pc,
    park_base,
    /// A GPU lane parks its iteration before the instruction at this pc, which may have to wait.
    tail_pc,
    /// Whether one CPU lane is running the rest of such iterations, in order.
    runs_tails,
    first_epoch,
    /// The key of iteration 0's random numbers. On the spine, that of the stream before the first
    /// turn that the counter at this address has counted.
    random_key_high,
    random_key_low,
    random_counter,
    /// The `WRITES_*` kinds of tracked places that iterations may write.
    writes,
    /// The first of the iterations' slots for an element that they add to a shared array, or 0.
    slots,
    /// Compiled lanes spread over this many copies of the accumulators, each of this size.
    accumulator_copies,
    accumulator_entries,
    /// The table of windows.
    windows,
    /// A watched lane stamps the pcs that it runs with this. Unless it is 0, any other lane stops
    /// when it jumps to one without the stamp.
    stamp,
    /// Whether the CPU's interpreter stops at whatever may be new to a profile.
    is_watched,
    /// Whether compiled code takes the iterations, and how many a GPU lane then takes at a time. It
    /// also takes runs if it has copies.
    is_compiled,
    run_length,
    /// The turns of loops in a dispatch of compiled code, and how many more one that cannot stop gets.
    compiled_fuel,
    overdraft,
    /// Compiled code stops for a collection when it has fewer free words.
    low_water,
    /// It also stops at a good moment, once it has allocated this many.
    early_words,
    /// The table that leads from records and pcs to the segments of compiled functions, or 0.
    entries,
    /// The tables of their headers and exits, and the most stack slots that one of them takes.
    headers,
    exits,
    frame_extent,
    /// The free words that a lane keeps back, since an exit cannot wait for a collection.
    spare_words,
    /// Whether a CPU lane takes the paths that a GPU lane would.
    stands_in_for_gpu,
    /// Always 0, which a driver cannot know.
    zero,
    /// The first of the iterations that a GPU has taken, when it shares a phase with other devices.
    slice_start,
    /// A `CHORE_*`, and its words.
    chore,
    chore_start,
    chore_end,
    /// Where four of the buffers are in the GPU's memory, if its shaders can use addresses.
    heap_low,
    heap_high,
    arena_low,
    arena_high,
    stack_low,
    stack_high,
    pages_low,
    pages_high,
}

impl Parameters {
    /// The bytes of the kernel's uniform buffer.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(self).expect("a vector grows as needed");
        buffer.into_inner()
    }
}
