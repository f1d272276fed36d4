// Computed keys, dense arrays, and iteration over them.

fn op_get_element() -> u32 {
    return GET_ELEMENT;
}

fn op_get_present() -> u32 {
    return GET_ELEMENT;
}

fn op_iterator_value() -> u32 {
    return GET_ELEMENT;
}

fn op_iterator_take() -> u32 {
    return GET_ELEMENT;
}

fn op_set_element() -> u32 {
    return SET_ELEMENT;
}

fn op_define_element() -> u32 {
    return SET_ELEMENT;
}

// Gives a whole number its int form. Returns whether the key is an int.
fn has_int_key() -> bool {
    if is_double(c) {
        c = narrow(c);
    }
    return is_int(c);
}

// Starts a search of the object `b` for the string or symbol `c`.
fn look_up_computed() -> u32 {
    if high(c) != TAG_STRING && high(c) != TAG_SYMBOL {
        return SLOW_PATH;
    }
    key = low(peek(low(c) + KEY_WORD));
    if key == 0u || (key_flags() & KEY_NUMERIC) != 0u {
        return SLOW_PATH;
    }
    return LOOK_UP;
}

fn get_element() -> u32 {
    let is_index = has_int_key();
    if !is_object(b) {
        if is_index && is_string(b) && opcode() == OP_GET_ELEMENT {
            return give_character();
        }
        return SLOW_PATH;
    }
    holder = low(b);
    // The class never changes, and an array that turns sparse also changes its block.
    holder_header = peek(holder);
    if !is_index {
        if opcode() != OP_GET_ELEMENT {
            return SLOW_PATH;
        }
        holder_header = load(holder);
        return look_up_computed();
    }
    if class_of(holder_header) == CLASS_ARRAY {
        let block = low(load(holder + ARRAY_ELEMENTS));
        if IN_LANE && trap != 0u {
            return STOP;
        }
        cell = block;
        place = select(MISSING_ELEMENT, block + 1u + low(c), low(c) < low(peek(block)));
        return LOAD;
    }
    if is_numeric_array_class(class_of(holder_header)) {
        return FIND_TYPED;
    }
    return SLOW_PATH;
}

fn give_nothing() -> u32 {
    return give(select(UNDEFINED, HOLE, opcode() == OP_GET_PRESENT));
}

// For a hole or an index out of range in the array `holder`.
fn give_missing_element() -> u32 {
    // It is too late to claim anything.
    if is_tracked(holder) || is_tracked(holder + OBJECT_PROTOTYPE) {
        return SLOW_PATH;
    }
    let is_standard = is_standard_array(holder_header, peek(holder + OBJECT_PROTOTYPE));
    // A negative index is a name, which the protector does not cover, but the prototypes' shapes do.
    let may_be_named = int_of(c) < 0 && !prototypes_are_shaped();
    if !is_standard || may_be_named || !is_protected(PROTECT_NO_INHERITED_ELEMENTS) {
        return SLOW_PATH;
    }
    return give_nothing();
}

// Shapes hold no numeric keys.
fn prototypes_are_shaped() -> bool {
    let array_shape = low(heap[low(heap[CELL_ARRAY_PROTOTYPE])]);
    let object_shape = low(heap[low(heap[CELL_OBJECT_PROTOTYPE])]);
    return (low(program[array_shape] | program[object_shape]) & SHAPE_OPAQUE) == 0u;
}

fn give_character() -> u32 {
    let unit = unit_at(low(b), low(c));
    if unit > 255u {
        return SLOW_PATH;
    }
    return give(join(TAG_STRING, UNIT_STRINGS + unit * UNIT_STRING_WORDS));
}

const ODD_ARRAY = OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED | OBJECT_SPARSE | OBJECT_ODD_LENGTH;

fn set_element() -> u32 {
    if !is_object(b) {
        return SLOW_PATH;
    }
    holder = low(b);
    holder_header = load(holder);
    if !has_int_key() {
        return look_up_computed();
    }
    if is_numeric_array_class(class_of(holder_header)) && opcode() == OP_SET_ELEMENT {
        return FIND_TYPED;
    }
    if class_of(holder_header) != CLASS_ARRAY || has_any(holder_header, ODD_ARRAY) || int_of(c) < 0 {
        return SLOW_PATH;
    }
    // A hole could hide a setter, unless the prototypes are known to have no elements.
    if opcode() == OP_SET_ELEMENT {
        let is_standard = load(holder + OBJECT_PROTOTYPE) == heap[CELL_ARRAY_PROTOTYPE];
        if !is_standard || !is_protected(PROTECT_NO_INHERITED_ELEMENTS) {
            return SLOW_PATH;
        }
    }
    if is_shared(holder) && launch.folds_appends != 0u && low(c) >= low(peek(holder + ARRAY_LENGTH)) {
        return call_builtin(CELL_FOLD_APPEND, RETURN_NOTHING | THIRD_IS_SOURCE);
    }
    cell = low(load(holder + ARRAY_ELEMENTS));
    let length = low(load(holder + ARRAY_LENGTH));
    if low(c) >= low(peek(cell)) || trap != 0u {
        return SLOW_PATH;
    }
    place = cell + 1u + low(c);
    if low(c) < length {
        return STORE;
    }
    if !extend_array(holder, low(c) + 1u, source()) {
        return STOP;
    }
    return advance();
}

// Stores the array's last element at `place`.
fn extend_array(array_object: u32, length: u32, value: u64) -> bool {
    if !may_store(array_object + ARRAY_LENGTH) || !may_store(place) {
        return false;
    }
    put(place, value);
    if IN_LANE && trap != 0u {
        return false;
    }
    poke(own(array_object + ARRAY_LENGTH), box_bits(length));
    return true;
}

// A shared array is left to the slow path, so these words are the lane's own.
fn op_append() -> u32 {
    if is_shared(low(b)) {
        return SLOW_PATH;
    }
    let block = low(peek(low(b) + ARRAY_ELEMENTS));
    let length = low(peek(low(b) + ARRAY_LENGTH));
    if length >= low(peek(block)) {
        return SLOW_PATH;
    }
    place = block + 1u + length;
    if !extend_array(low(b), length + 1u, c) {
        return STOP;
    }
    return give(box_bits(length + 1u));
}

fn op_open_iterator() -> u32 {
    if !is_object(b) || !is_protected(PROTECT_ARRAY_ITERATION) {
        return SLOW_PATH;
    }
    let header = load(low(b));
    let is_typed = is_numeric_array_class(class_of(header)) && has_standard_length(header);
    if (is_typed && !is_detached(low(b))) || is_standard_array(header, load(low(b) + OBJECT_PROTOTYPE)) {
        return give(b);
    }
    return SLOW_PATH;
}

fn op_iterator_bound() -> u32 {
    if !is_object(b) {
        return SLOW_PATH;
    }
    if class_of(peek(low(b))) != CLASS_ARRAY && is_detached(low(b)) {
        return SLOW_PATH;
    }
    // A typed array keeps its length in the same word.
    const_assert ARRAY_LENGTH == TYPED_LENGTH;
    place = low(b) + ARRAY_LENGTH;
    return LOAD;
}

fn op_close_iterator() -> u32 {
    if !is_object(b) {
        return SLOW_PATH;
    }
    return advance();
}
