//! How values, heap cells, shapes and frames are laid out. Both devices use this layout.
//!
//! Memory is made of 64-bit words, and an address is a word index. `low` and `high` below are the
//! halves of a word. The kernel and the built-ins see each constant under the same name.

constants! {
    // ---- Values. The high half is a tag, and anything below `TAG_INT` is a double. ----
    TAG_INT = 0xFFFF_FFF0;
    TAG_UNDEFINED = 0xFFFF_FFF1;
    TAG_NULL = 0xFFFF_FFF2;
    TAG_BOOLEAN = 0xFFFF_FFF3;
    /// A missing element, or a binding or lazy property that has no value yet. Scripts never see it.
    TAG_HOLE = 0xFFFF_FFF4;
    /// This tag and all later ones hold an address in the low half.
    TAG_STRING = 0xFFFF_FFF5;
    TAG_SYMBOL = 0xFFFF_FFF6;
    /// Points at a `KIND_BYTES` cell.
    TAG_BIGINT = 0xFFFF_FFF7;
    TAG_OBJECT = 0xFFFF_FFF8;
    /// A `KIND_BLOCK` or `KIND_BYTES` cell: scopes, elements, tables. Scripts never see it.
    TAG_BLOCK = 0xFFFF_FFF9;
    /// In a lane, stands for a value that earlier iterations are still computing.
    TAG_TOKEN = 0xFFFF_FFFA;

    // ---- Cells. Word 0 is a header, whose high half starts with the kind. ----
    KIND_MASK = 7;
    /// Header low: the number of values, which follow from word 1.
    KIND_BLOCK = 0;
    /// Header low: the number of bytes, which follow from word 1.
    KIND_BYTES = 1;
    /// Header low: the number of UTF-16 units, which follow from `STRING_UNITS`, padded with zeros.
    KIND_STRING = 2;
    /// A rope or slice (header low: its length) or a symbol: the key word, then two values.
    KIND_PAIR = 3;
    /// Header low: the shape. Header high: class, flags and size.
    KIND_OBJECT = 4;
    /// Left behind by the collector.
    KIND_FORWARD = 7;

    /// In strings and symbols. Low: the address of the equal atom, or 0 if there is none or it has
    /// not been looked up. High: the hash, or 0 until it is computed, and on atoms `KEY_*` flags.
    /// An atom is a string or symbol that never moves or dies, so shapes and code can name it.
    KEY_WORD = 1;
    KEY_HASH_MASK = 0x0FFF_FFFF;
    /// Starts with a digit or `-`, or is `NaN` or `Infinity`, so it may name an element.
    KEY_NUMERIC = 1 << 28;
    /// Some object has an accessor or read-only property of this name, so adding one must search
    /// the prototypes first.
    KEY_GUARDED = 1 << 29;
    /// A private name: never inherited, listed or passed to a proxy.
    KEY_PRIVATE = 1 << 30;
    /// A string's hash starts at `HASH_SEED`, takes `(hash ^ unit) * HASH_FACTOR` for each unit,
    /// and ends as `((hash ^ hash >>> 15) & KEY_HASH_MASK) || 1`.
    HASH_SEED = 0x011C_9DC5;
    HASH_FACTOR = 0x0100_0193;
    STRING_UNITS = 2;
    ROPE_LEFT = 2;
    /// A string while the pair is a rope. Otherwise `ROPE_LEFT` is a flat string, and the low half
    /// is where the pair starts in it: an int in a slice, and a hole in a flattened rope.
    ROPE_RIGHT = 3;
    /// Shorter strings are always flat.
    ROPE_MIN_LENGTH = 256;
    MAX_STRING_LENGTH = (1 << 29) - 24;
    SYMBOL_DESCRIPTION = 2;
    /// Whether `Symbol.for` made it.
    SYMBOL_IS_REGISTERED = 3;
    /// A scope is a block whose first value is the scope around it.
    SCOPE_PARENT = 1;
    /// An accessor property holds a block of two functions or `undefined`s.
    ACCESSOR_GETTER = 1;
    ACCESSOR_SETTER = 2;
    /// A suspended frame is a block: where it stopped, then its registers from `FRAME_CALLEE` on.
    SUSPENDED_PC = 1;

    // ---- Objects: header, prototype, spill, the fields of the class, then property slots. ----
    OBJECT_CLASS_SHIFT = 3;
    OBJECT_CLASS_MASK = 63;
    OBJECT_CALLABLE = 1 << 9;
    OBJECT_CONSTRUCTOR = 1 << 10;
    /// A shaped function whose `prototype` property is in slot `FUNCTION_PROTOTYPE`.
    OBJECT_PROTOTYPE_IN_SLOT = 1 << 11;
    OBJECT_NOT_EXTENSIBLE = 1 << 12;
    /// A protector depends on it, so the kernel leaves new properties and elements to the built-ins.
    OBJECT_WATCHED = 1 << 13;
    /// An array that keeps its elements in its dictionary, and whose element block is empty.
    OBJECT_SPARSE = 1 << 14;
    /// A dense array whose elements are all non-configurable. It is also not extensible.
    OBJECT_SEALED = 1 << 15;
    /// A sealed dense array whose elements are also read-only.
    OBJECT_FROZEN = 1 << 16;
    /// An array whose length is read-only, or a typed array whose prototype is not the standard one.
    OBJECT_ODD_LENGTH = 1 << 17;
    /// The object's size in words, at most `MAX_OBJECT_WORDS`.
    OBJECT_SIZE_SHIFT = 18;
    MAX_OBJECT_WORDS = 1023;
    /// What an empty literal gets, since properties are usually added to it.
    SPARE_SLOTS = 4;

    /// An object or `null`.
    OBJECT_PROTOTYPE = 1;
    /// `undefined`, or a block in which slot `s >= size` is word `s - size + 1`. In dictionary
    /// mode it is the table of all properties instead.
    OBJECT_SPILL = 2;
    OBJECT_FIELDS = 3;

    CLASS_OBJECT = 0;
    CLASS_ARRAY = 1;
    CLASS_FUNCTION = 2;
    /// The typed arrays are consecutive. The kernel leaves those past `CLASS_FLOAT64` to the built-ins.
    CLASS_INT8 = 3;
    CLASS_UINT8 = 4;
    CLASS_UINT8_CLAMPED = 5;
    CLASS_INT16 = 6;
    CLASS_UINT16 = 7;
    CLASS_INT32 = 8;
    CLASS_UINT32 = 9;
    CLASS_FLOAT32 = 10;
    CLASS_FLOAT64 = 11;
    CLASS_FLOAT16 = 12;
    CLASS_BIGINT64 = 13;
    CLASS_BIGUINT64 = 14;
    /// Its shapes are always `SHAPE_OPAQUE`. If it is callable, it has a function's first two fields.
    CLASS_PROXY = 15;
    CLASS_ARGUMENTS = 16;
    /// A boxed primitive, which is its first field.
    CLASS_WRAPPER = 17;
    CLASS_ERROR = 18;
    CLASS_ARRAY_BUFFER = 19;
    CLASS_DATA_VIEW = 20;
    CLASS_MAP = 21;
    CLASS_SET = 22;
    CLASS_WEAK_MAP = 23;
    CLASS_WEAK_SET = 24;
    CLASS_REGEXP = 25;
    CLASS_DATE = 26;
    CLASS_PROMISE = 27;
    CLASS_GENERATOR = 28;
    CLASS_ASYNC_GENERATOR = 29;
    CLASS_ARRAY_ITERATOR = 30;
    CLASS_MAP_ITERATOR = 31;
    CLASS_SET_ITERATOR = 32;
    CLASS_STRING_ITERATOR = 33;
    CLASS_REGEXP_ITERATOR = 34;
    CLASS_WEAK_REF = 35;
    CLASS_FINALIZATION_REGISTRY = 36;
    CLASS_ITERATOR_HELPER = 37;
    /// What `Iterator.from` puts around an iterator that lacks the helpers.
    CLASS_ITERATOR_WRAPPER = 38;
    CLASS_DISPOSABLE_STACK = 39;
    CLASS_ASYNC_DISPOSABLE_STACK = 40;
    CLASS_RAW_JSON = 41;
    CLASS_COUNT = 42;

    /// A block. Everything in it from the array's length on is a hole. `EMPTY_BLOCK` will do.
    /// `shift` may move its header up a word, so nothing else may hold it while a script runs.
    ARRAY_ELEMENTS = 3;
    /// The slot of the `length` property, which stays here in dictionary mode too.
    ARRAY_LENGTH = 4;
    ARRAY_WORDS = 5;

    /// Low: the address of the function record. High: frame size, parameter count and `CODE_*`.
    FUNCTION_CODE = 3;
    FUNCTION_SCOPE = 4;
    /// How many property slots `new` gives an instance.
    FUNCTION_INSTANCE_SLOTS = 5;
    FUNCTION_LENGTH = 6;
    FUNCTION_NAME = 7;
    /// A hole until it is first needed.
    FUNCTION_PROTOTYPE = 8;
    FUNCTION_WORDS = 9;

    /// A bytes cell. The kernel takes a typed array's fields to be constant.
    TYPED_DATA = 3;
    /// It counts as 0 once the buffer is detached, which `PROTECT_NO_DETACHED` rules out.
    TYPED_LENGTH = 4;
    TYPED_BYTE_OFFSET = 5;
    TYPED_BUFFER = 6;
    /// A bytes cell, or `EMPTY_BLOCK` once the buffer is detached. Only the spine detaches one.
    BUFFER_DATA = 3;

    GENERATOR_FRAME = 3;
    /// One of `RESUME_*`, which compiled code reads after each `Suspend`.
    GENERATOR_RESUME_MODE = 4;
    RESUME_NEXT = 0;
    RESUME_THROW = 1;
    RESUME_RETURN = 2;

    /// The table of a `Map` or a `Set`, weak or not. It never changes.
    COLLECTION_TABLE = 3;

    /// A full collection makes it `undefined` if it is an object that nothing else keeps alive.
    WEAK_REF_TARGET = 3;
    /// The target is kept all the same while `TASK_NUMBER` is this int.
    WEAK_REF_KEPT_IN = 4;

    // ---- Regular expressions. A flag's bit is its place in `dgimsuvy`. ----
    REGEXP_HAS_INDICES = 1;
    REGEXP_GLOBAL = 2;
    REGEXP_IGNORE_CASE = 4;
    REGEXP_MULTILINE = 8;
    REGEXP_DOT_ALL = 16;
    REGEXP_UNICODE = 32;
    REGEXP_UNICODE_SETS = 64;
    REGEXP_STICKY = 128;
    REGEXP_BY_CODE_POINT = REGEXP_UNICODE | REGEXP_UNICODE_SETS;
    /// The flags that change a pattern's matcher. The others only concern its callers.
    REGEXP_MATCHER_FLAGS = 255 - REGEXP_HAS_INDICES - REGEXP_GLOBAL;
    /// A match is a block: how many groups it has, with the whole match as the first, then the start
    /// and end of each, then each name and its group's number. A group that did not match starts at -1.
    MATCH_GROUP_COUNT = 1;
    MATCH_START = 2;
    MATCH_END = 3;

    // ---- What a launch knows of the iteration sources of `builtins/core/iteration.js`. ----
    SOURCE_VALUE = 3;
    /// Also true while the iterator is being stepped, since one that throws must not be closed.
    SOURCE_IS_DONE = 4;

    // ---- What the collector knows of the hash tables of `builtins/collections/table.js`. ----
    TABLE_STORE = 1;
    TABLE_SIZE = 2;
    /// The number of entries, removed ones included.
    TABLE_END = 3;
    /// The epoch for which the hashes of objects hold, or 0 while no key is an object.
    TABLE_EPOCH = 4;
    /// No entry below this one had a young key in that epoch.
    TABLE_SETTLED = 5;
    STORE_ENTRIES = 3;
    /// An entry starts with its key, which is a hole once it is removed.
    ENTRY_VALUE = 1;
    ENTRY_WORDS = 3;

    // ---- Shapes, in program memory. They never change what they say of a key, and never die. ----
    /// Word 0, low: the next free slot and `SHAPE_OPAQUE`. High: the property table.
    /// Word 1, low: the transition table. High: the parent shape, or 0 for a root.
    /// Word 2, low: the atom of the last property. High: its attributes and `SHAPE_KEY_IS_SYMBOL`.
    SHAPE_WORDS = 3;
    SHAPE_END_MASK = 0xFFFF;
    /// The object is in dictionary mode or a proxy, so only the built-ins can search it.
    SHAPE_OPAQUE = 1 << 16;
    SHAPE_KEY_IS_SYMBOL = 1 << 8;
    /// Each class has an empty shape at `ROOT_SHAPES + class * SHAPE_WORDS`.
    ROOT_SHAPES = 16;
    /// Each class has an opaque shape at `DICTIONARY_SHAPES + class * SHAPE_WORDS`.
    DICTIONARY_SHAPES = ROOT_SHAPES + CLASS_COUNT * SHAPE_WORDS;
    /// The array root plus `length`, which is writable and watched.
    ARRAY_SHAPE = DICTIONARY_SHAPES + CLASS_COUNT * SHAPE_WORDS;
    /// The function root plus `length` and `name`.
    METHOD_SHAPE = ARRAY_SHAPE + 2 * SHAPE_WORDS;
    /// The method shape plus a writable `prototype`.
    CONSTRUCTOR_SHAPE = METHOD_SHAPE + SHAPE_WORDS;
    /// Low: the address of the atom table. Its word 0 is a mask. Entries follow, probed linearly
    /// from `hash & mask`, each an atom's address (low, 0 if free) and its hash (high).
    ATOM_TABLE_POINTER = 1;

    PROPERTY_WRITABLE = 1;
    PROPERTY_ENUMERABLE = 2;
    PROPERTY_CONFIGURABLE = 4;
    PROPERTY_DEFAULT = 7;
    /// Never together with `PROPERTY_WRITABLE`.
    PROPERTY_ACCESSOR = 8;
    /// The kernel leaves writes to the built-ins.
    PROPERTY_WATCHED = 16;
    /// `ShapeFind` gives `attributes << FOUND_ATTRIBUTES_SHIFT | slot`.
    FOUND_ATTRIBUTES_SHIFT = 26;
    FOUND_SLOT_MASK = (1 << 26) - 1;

    // ---- Function records, in program memory. The instructions follow the record. ----
    /// The word that closures copy into `FUNCTION_CODE`.
    RECORD_CODE = 0;
    /// Low: `FUNCTION_IS_*` flags. High: instance slots.
    RECORD_FLAGS = 1;
    RECORD_LENGTH = 2;
    RECORD_NAME = 3;
    /// Low: the address of the handlers, innermost first. High: their number. A handler is two
    /// words: first pc and end pc, then target pc and the register that takes the exception.
    RECORD_HANDLERS = 4;
    RECORD_WORDS = 5;
    INSTRUCTION_WORDS = 3;

    CODE_FRAME_MASK = 0xFFFF;
    CODE_PARAMETERS_SHIFT = 16;
    CODE_PARAMETERS_MASK = 0xFFF;
    /// `Construct` makes its `this`.
    CODE_MAKES_THIS = 1 << 28;
    /// A class constructor.
    CODE_NEEDS_NEW = 1 << 29;
    /// Set by the linker on the functions inside a file of `builtins/node/`.
    CODE_IS_NODES_OWN = 1 << 30;

    /// A plain `function` in a script: a constructor with a lazy `prototype`.
    FUNCTION_IS_PLAIN = 1;
    FUNCTION_IS_CLASS = 2;
    FUNCTION_IS_DERIVED = 4;
    FUNCTION_IS_GENERATOR = 8;
    FUNCTION_IS_ASYNC = 16;
    FUNCTION_IS_STRICT = 32;
    FUNCTION_IS_BUILTIN = 64;
    FUNCTION_IS_ARROW = 128;

    // ---- Frames. A call's window of registers becomes the start of the callee's frame. ----
    /// Bits 0-25: the pc of the calling instruction. 26-28: `RETURN_*`. 29-44: how far below the
    /// caller's frame starts. 45-62: the argument count.
    FRAME_LINK = 0;
    FRAME_CALLEE = 1;
    FRAME_THIS = 2;
    /// Set only by `Construct`: read it with `NewTarget`.
    FRAME_NEW_TARGET = 3;
    FRAME_ARGUMENTS = 4;
    /// Bit 63, set by compiled code. The slot below the frame then holds the segment to return to.
    LINK_COMPILED_SHIFT = 63;
    LINK_PC_MASK = (1 << 26) - 1;
    LINK_MODE_SHIFT = 26;
    LINK_WINDOW_SHIFT = 29;
    LINK_COUNT_SHIFT = 45;
    MAX_ARGUMENTS = (1 << 18) - 1;

    /// The result goes to the calling instruction's register `a`.
    RETURN_VALUE = 0;
    /// Likewise, but `this` replaces a result that is not an object.
    RETURN_CONSTRUCTED = 1;
    RETURN_NOTHING = 2;
    /// The result decides the calling jump.
    RETURN_BRANCH = 3;
    /// The calling instruction runs again.
    RETURN_RETRY = 4;
    /// The bottom frame of the spine or of a lane's iteration.
    RETURN_TO_HOST = 5;

    /// The stack starts with values that belong to the lane. They read `undefined` when unset.
    /// These two may hold a cache: they can be cleared between iterations.
    LANE_CACHED_ROPE = 0;
    LANE_CACHED_FLAT = 1;
    /// Two more for built-ins that must remember something across calls, such as `join`'s cycles.
    LANE_SCRATCH = 2;
    /// In a run with a seed: the key, the turn and the count of draws of the random stream.
    LANE_STREAM_KEY = 4;
    LANE_STREAM_TURN = 5;
    LANE_STREAM_DRAWS = 6;
    /// The first of the slots that the launch driver uses.
    LANE_DRIVER_SLOTS = 7;
    LANE_SLOTS = 12;

    // ---- Fixed heap addresses. ----
    EMPTY_BLOCK = 0;
    /// An int of `PROTECT_*` bits, each set until a script changes what it promises.
    PROTECTORS = 1;
    /// `Array.prototype` and `Object.prototype` have no elements, and their own prototypes are
    /// the original ones.
    PROTECT_NO_INHERITED_ELEMENTS = 1;
    /// Arrays, typed arrays and strings iterate in the original way.
    PROTECT_ARRAY_ITERATION = 2;
    /// The global `Math`, and those of its functions that have opcodes, are the originals.
    PROTECT_MATH = 4;
    /// Typed arrays with a standard prototype inherit the original `length`.
    PROTECT_TYPED_LENGTH = 8;
    /// `Array.prototype.constructor` and `Array[Symbol.species]` are the originals.
    PROTECT_ARRAY_SPECIES = 16;
    /// `RegExp.prototype` is unchanged, and strings inherit no methods that make them patterns.
    PROTECT_REGEXP = 32;
    /// No code seems to read `RegExp.$1` or its kin, so lanes do not note their matches.
    PROTECT_LAST_MATCH_UNREAD = 64;
    /// No code even seems able to, so nor does the spine.
    PROTECT_LAST_MATCH_UNREACHED = 128;
    /// No `ArrayBuffer` has been detached, so no view need look at its buffer.
    PROTECT_NO_DETACHED = 256;
    /// How many times the main heap has been collected, as an int.
    HEAP_EPOCH = 2;
    /// Holds a hole, which an element past the end of its block is read from.
    MISSING_ELEMENT = 3;
    /// The atoms that `typeof` gives: one for each tag from `TAG_INT` to `TAG_OBJECT`, then
    /// `"function"`.
    TYPE_NAMES = 4;
    /// What `HEAP_EPOCH` became when old cells last moved.
    FULL_EPOCH = 15;
    /// The atom of unit `u < 256` is at `UNIT_STRINGS + u * UNIT_STRING_WORDS`.
    UNIT_STRINGS = 16;
    UNIT_STRING_WORDS = 3;
    /// An int that changes after each span of the run whose matches were not noted, such as a launch.
    UNNOTED_SPANS = UNIT_STRINGS + 256 * UNIT_STRING_WORDS;
    /// An int that changes when the script, or a timer, has ended with all the jobs that it queued.
    TASK_NUMBER = UNNOTED_SPANS + 1;
    /// The built-ins' top-level bindings, starting with those of the `Runtime` table.
    BUILTIN_CELLS = 1024;

    PAGE_SHIFT = 10;
    PAGE_WORDS = 1 << PAGE_SHIFT;
    /// Blocks and bytes of this many words get pages of their own on the spine, and never move.
    LARGE_CELL_WORDS = 8 * PAGE_WORDS;
    /// The most values in a block. Longer arrays are sparse.
    MAX_BLOCK_LENGTH = 1 << 27;
    /// Addresses from here on are in the running lane's own arena.
    ARENA_BASE = 3 << 28;
}

/// Elements of the class take `1 << shift` bytes.
pub const fn element_shift(class: u32) -> u32 {
    match class {
        CLASS_INT8..=CLASS_UINT8_CLAMPED => 0,
        CLASS_INT16 | CLASS_UINT16 | CLASS_FLOAT16 => 1,
        CLASS_INT32..=CLASS_FLOAT32 => 2,
        _ => 3,
    }
}

/// How many fields an object of the class has between `OBJECT_FIELDS` and its first property slot.
/// The built-ins name the fields that the kernel does not use.
pub const fn class_fields(class: u32) -> u32 {
    match class {
        CLASS_OBJECT | CLASS_RAW_JSON => 0,
        CLASS_ARRAY | CLASS_WRAPPER | CLASS_ARRAY_BUFFER | CLASS_DATE => 1,
        CLASS_MAP | CLASS_SET | CLASS_WEAK_MAP | CLASS_WEAK_SET => 1,
        CLASS_ITERATOR_WRAPPER | CLASS_DISPOSABLE_STACK | CLASS_ASYNC_DISPOSABLE_STACK => 1,
        CLASS_ERROR | CLASS_STRING_ITERATOR | CLASS_WEAK_REF => 2,
        CLASS_FUNCTION | CLASS_ARGUMENTS => 3,
        CLASS_ARRAY_ITERATOR | CLASS_MAP_ITERATOR | CLASS_SET_ITERATOR => 3,
        CLASS_GENERATOR | CLASS_ASYNC_GENERATOR | CLASS_REGEXP_ITERATOR => 5,
        _ => 4,
    }
}
