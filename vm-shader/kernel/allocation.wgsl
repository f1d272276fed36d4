// Bump allocation, and the instructions that make cells.

// For `INITIALISE`: the `count` words from `first_word` get `copied` stack slots from `first_slot`, and
// then `filler`. The instruction gives `made`.
var<private> first_word: u32;
var<private> count: u32;
var<private> copied: u32;
var<private> first_slot: u32;
var<private> filler: u64;
var<private> made: u64;

// Returns 0, with a trap, if there is no room.
fn allocate(words: u32) -> u32 {
    let top = row(ROW_TOP);
    if !has_free_words(words) {
        raise(STATUS_NEEDS_ROOM, words);
        return 0u;
    }
    set_row(ROW_TOP, top + words);
    return top;
}

fn initialise(tag: u32, address: u32, written: u32, words: u32, value: u64) -> u32 {
    made = join(tag, address);
    first_word = address + written;
    count = words - written;
    filler = value;
    return INITIALISE;
}

fn initialise_cell() -> u32 {
    for (var index = 0u; index < count; index++) {
        var value = filler;
        if index < copied {
            value = slot(first_slot + index);
        }
        poke_new(first_word + index, value);
    }
    if opcode() == OP_CONSTRUCT || opcode() == OP_CONSTRUCT_LIST {
        c = made;
        return start_constructor();
    }
    return give(made);
}

fn write_object_start(object: u32, header: u64, prototype: u64) {
    poke_new(object, header);
    poke_new(object + OBJECT_PROTOTYPE, prototype);
    poke_new(object + OBJECT_SPILL, UNDEFINED);
}

// `NEW_OBJECT` takes the header in `made` and the prototype in `filler`.
fn plan_object(object_class: u32, shape: u32, prototype: u64, words: u32) -> u32 {
    made = object_header(object_class, 0u, words, shape);
    filler = prototype;
    return NEW_OBJECT;
}

fn new_object() -> u32 {
    let words = size_of(made);
    let object = allocate(words);
    if object == 0u {
        return STOP;
    }
    write_object_start(object, made, filler);
    return initialise(TAG_OBJECT, object, OBJECT_FIELDS, words, UNDEFINED);
}

fn op_new_object() -> u32 {
    first_slot = base + (extra() & 0xFFFFu);
    copied = extra() >> 16u;
    let words = OBJECT_FIELDS + select(copied, SPARE_SLOTS, copied == 0u);
    return plan_object(CLASS_OBJECT, low(b), heap[CELL_OBJECT_PROTOTYPE], words);
}

fn op_allocate_object() -> u32 {
    let shape = root_shape(low(listed(0u)));
    let words = min((low(program[shape]) & SHAPE_END_MASK) + low(listed(2u)), MAX_OBJECT_WORDS);
    return plan_object(low(listed(0u)), shape, listed(1u), words);
}

// An array of `copied` stack slots from `first_slot`.
fn new_array() -> u32 {
    let words = ARRAY_WORDS + select(1u + copied, 0u, copied == 0u);
    let array_object = allocate(words);
    if array_object == 0u {
        return STOP;
    }
    let header = object_header(CLASS_ARRAY, 0u, ARRAY_WORDS, ARRAY_SHAPE);
    write_object_start(array_object, header, heap[CELL_ARRAY_PROTOTYPE]);
    let block = select(array_object + ARRAY_WORDS, EMPTY_BLOCK, copied == 0u);
    poke_new(array_object + ARRAY_ELEMENTS, join(TAG_BLOCK, block));
    poke_new(array_object + ARRAY_LENGTH, box_bits(copied));
    if copied == 0u {
        return give(join(TAG_OBJECT, array_object));
    }
    poke_new(block, join(KIND_BLOCK, copied));
    return initialise(TAG_OBJECT, array_object, ARRAY_WORDS + 1u, words, HOLE);
}

fn op_new_array() -> u32 {
    first_slot = base + (extra() & 0xFFFFu);
    copied = extra() >> 16u;
    return NEW_ARRAY;
}

fn op_pack_arguments() -> u32 {
    note_count(passed_count());
    first_slot = base + FRAME_ARGUMENTS + low(b);
    copied = max(passed_count(), low(b)) - low(b);
    return NEW_ARRAY;
}

fn op_new_scope() -> u32 {
    let words = 1u + extra();
    let scope = allocate(words);
    if scope == 0u {
        return STOP;
    }
    poke_new(scope, join(KIND_BLOCK, words - 1u));
    poke_new(scope + SCOPE_PARENT, b);
    return initialise(TAG_BLOCK, scope, SCOPE_PARENT + 1u, words, HOLE);
}

fn op_new_closure() -> u32 {
    let closure = allocate(FUNCTION_WORDS);
    if closure == 0u {
        return STOP;
    }
    let record = low(b);
    let facts = program[record + RECORD_FLAGS];
    let is_plain = (low(facts) & FUNCTION_IS_PLAIN) != 0u;
    let flags = OBJECT_CALLABLE | select(0u, OBJECT_CONSTRUCTOR | OBJECT_PROTOTYPE_IN_SLOT, is_plain);
    let shape = select(METHOD_SHAPE, CONSTRUCTOR_SHAPE, is_plain);
    let header = object_header(CLASS_FUNCTION, flags, FUNCTION_WORDS, shape);
    write_object_start(closure, header, heap[CELL_FUNCTION_PROTOTYPE]);
    poke_new(closure + FUNCTION_CODE, program[record + RECORD_CODE]);
    poke_new(closure + FUNCTION_SCOPE, c);
    poke_new(closure + FUNCTION_INSTANCE_SLOTS, box_bits(high(facts)));
    poke_new(closure + FUNCTION_LENGTH, program[record + RECORD_LENGTH]);
    poke_new(closure + FUNCTION_NAME, program[record + RECORD_NAME]);
    poke_new(closure + FUNCTION_PROTOTYPE, HOLE);
    return give(join(TAG_OBJECT, closure));
}

fn op_allocate() -> u32 {
    let kind = low(b);
    let header = join(kind, low(c));
    let words = cell_words(header);
    if !IN_LANE && kind <= KIND_BYTES && words >= LARGE_CELL_WORDS {
        return halt(STATUS_LARGE_CELL);
    }
    let address = allocate(words);
    if address == 0u {
        return STOP;
    }
    poke_new(address, header);
    let value = select(0lu, HOLE, kind == KIND_BLOCK || kind == KIND_PAIR);
    if kind <= KIND_BYTES {
        return initialise(TAG_BLOCK, address, 1u, words, value);
    }
    poke_new(address + KEY_WORD, 0lu);
    return initialise(TAG_STRING, address, KEY_WORD + 1u, words, value);
}
