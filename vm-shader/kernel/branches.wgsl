// Comparisons and conditional jumps. A token has no value yet, so testing one takes the slow path.

fn op_jump() -> u32 {
    return jump_if(true);
}

fn is_truthy(value: u64) -> bool {
    if is_double(value) {
        return (value & FLOAT_MAGNITUDE) - 1lu < FLOAT_INFINITY;
    }
    if is_string(value) || high(value) == TAG_BIGINT {
        return low(peek(low(value))) != 0u;
    }
    // `undefined`, `null` and the hole have no payload.
    return low(value) != 0u || is_pointer(value);
}

fn op_jump_if_truthy() -> u32 {
    return branch_unless_token(is_truthy(b));
}

fn is_less(left: u64, right: u64, or_equal: bool) -> bool {
    if is_int(left) && is_int(right) {
        return select((int_of(left) < int_of(right)), (int_of(left) <= int_of(right)), or_equal);
    }
    if or_equal {
        return float_less_equal(double_of(left), double_of(right));
    }
    return float_less(double_of(left), double_of(right));
}

fn branch_if_less(left: u64, right: u64, or_equal: bool) -> u32 {
    if !both_numbers() {
        return SLOW_PATH;
    }
    return branch(is_less(left, right, or_equal));
}

fn op_jump_if_less() -> u32 {
    return branch_if_less(b, c, false);
}

fn op_jump_if_less_equal() -> u32 {
    return branch_if_less(b, c, true);
}

fn op_jump_if_greater() -> u32 {
    return branch_if_less(c, b, false);
}

fn op_jump_if_greater_equal() -> u32 {
    return branch_if_less(c, b, true);
}

fn op_jump_if_same() -> u32 {
    if both_ints() {
        return branch(b == c);
    }
    return COMPARE_SAME;
}

fn op_jump_if_equal() -> u32 {
    if high(b) == high(c) || both_numbers() {
        return COMPARE_SAME;
    }
    if (is_nullish(b) || is_nullish(c)) && !is_token(b) && !is_token(c) {
        return branch(is_nullish(b) && is_nullish(c));
    }
    return SLOW_PATH;
}

fn compare_same() -> u32 {
    if both_numbers() {
        return branch(float_equal(double_of(b), double_of(c)));
    }
    if is_token(b) || is_token(c) {
        return SLOW_PATH;
    }
    if b == c || high(b) != high(c) {
        return branch(b == c);
    }
    if is_string(b) {
        return compare_strings();
    }
    if high(b) == TAG_BIGINT {
        return SLOW_PATH;
    }
    return branch(false);
}

// Settles what the atoms, the lengths or the first four units can settle.
fn compare_strings() -> u32 {
    let left_atom = low(peek(low(b) + KEY_WORD));
    let right_atom = low(peek(low(c) + KEY_WORD));
    if left_atom != 0u && right_atom != 0u {
        return branch(left_atom == right_atom);
    }
    let length = low(peek(low(b)));
    if length != low(peek(low(c))) || length == 0u {
        return branch(length == low(peek(low(c))));
    }
    if length >= ROPE_MIN_LENGTH {
        return SLOW_PATH;
    }
    let starts_alike = peek(low(b) + STRING_UNITS) == peek(low(c) + STRING_UNITS);
    if starts_alike && length > 4u {
        return SLOW_PATH;
    }
    return branch(starts_alike);
}

fn branch_unless_token(condition: bool) -> u32 {
    if is_token(b) {
        return SLOW_PATH;
    }
    return branch(condition);
}

fn op_jump_if_nullish() -> u32 {
    return branch_unless_token(is_nullish(b));
}

fn op_jump_if_tag() -> u32 {
    return branch_unless_token(high(b) == low(c));
}

fn op_jump_if_number() -> u32 {
    return branch_unless_token(is_number(b));
}

// Whether an object has the shape and the prototype that an array literal has.
fn is_standard_array(header: u64, prototype: u64) -> bool {
    return low(header) == ARRAY_SHAPE
        && !has_any(header, OBJECT_SPARSE)
        && prototype == heap[CELL_ARRAY_PROTOTYPE];
}

fn op_jump_if_plain_array() -> u32 {
    if !is_object(b) {
        return branch_unless_token(false);
    }
    let header = load(low(b));
    let is_plain = is_standard_array(header, load(low(b) + OBJECT_PROTOTYPE))
        && !has_any(header, OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED | OBJECT_ODD_LENGTH)
        && is_protected(PROTECT_NO_INHERITED_ELEMENTS);
    if IN_LANE && trap != 0u {
        return STOP;
    }
    return branch(is_plain);
}

fn op_jump_if_in_lane() -> u32 {
    return branch(IN_LANE);
}

fn op_jump_if_host_is_near() -> u32 {
    return branch(!(IN_LANE && (ON_GPU || launch.stands_in_for_gpu != 0u)));
}

fn op_jump_if_shared() -> u32 {
    return branch(is_shared(low(b)));
}
