// Operators on numbers. Anything else takes the slow path. Ints are worked on as unsigned bits,
// since a driver may assume that signed arithmetic never overflows.

fn both_ints() -> bool {
    return is_int(b) && is_int(c);
}

fn both_numbers() -> bool {
    return is_number(b) && is_number(c);
}

fn op_move() -> u32 {
    return give(b);
}

fn op_add() -> u32 {
    if both_ints() {
        let sum = low(b) + low(c);
        if ((low(b) ^ sum) & (low(c) ^ sum)) < INT_SIGN {
            return give(box_bits(sum));
        }
    }
    if both_numbers() {
        return give_double(float_add(double_of(b), double_of(c)));
    }
    return SLOW_PATH;
}

fn op_increment() -> u32 {
    return op_add();
}

fn op_subtract() -> u32 {
    if both_ints() {
        let difference = low(b) - low(c);
        if ((low(b) ^ low(c)) & (low(b) ^ difference)) < INT_SIGN {
            return give(box_bits(difference));
        }
    }
    if both_numbers() {
        return give_double(float_sub(double_of(b), double_of(c)));
    }
    return SLOW_PATH;
}

fn op_multiply() -> u32 {
    if both_ints() {
        let product = bitcast<u64>(i64(int_of(b)) * i64(int_of(c)));
        // Zero times a negative number is -0.
        if high(product + u64(INT_SIGN)) == 0u && (product != 0lu || (low(b) | low(c)) < INT_SIGN) {
            return give(box_bits(low(product)));
        }
    }
    if both_numbers() {
        return give_double(float_mul(double_of(b), double_of(c)));
    }
    return SLOW_PATH;
}

fn op_divide() -> u32 {
    if !both_numbers() {
        return SLOW_PATH;
    }
    let quotient = float_div(double_of(b), double_of(c));
    note_double(quotient);
    if both_ints() {
        return give(narrow(quotient));
    }
    return give(quotient);
}

fn op_remainder() -> u32 {
    if both_ints() && int_of(b) >= 0 && int_of(c) > 0 {
        return give(box_bits(low(b) % low(c)));
    }
    if both_numbers() {
        let remainder = float_whole_remainder(double_of(b), double_of(c));
        if remainder != FLOAT_NO_RESULT {
            note_double(remainder);
            return give(narrow(remainder));
        }
    }
    return SLOW_PATH;
}

// Leaves ToInt32 of both operands in them, or returns false.
fn wrap_operands() -> bool {
    if both_ints() {
        return true;
    }
    if !both_numbers() {
        return false;
    }
    b = box_int(wrap(b));
    c = box_int(wrap(c));
    return true;
}

fn op_bit_and() -> u32 {
    if !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_bits(low(b) & low(c)));
}

fn op_bit_or() -> u32 {
    if !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_bits(low(b) | low(c)));
}

fn op_bit_xor() -> u32 {
    if !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_bits(low(b) ^ low(c)));
}

fn op_shift_left() -> u32 {
    if !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_bits(low(b) << (low(c) & 31u)));
}

fn op_shift_right() -> u32 {
    if !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_int(int_of(b) >> (low(c) & 31u)));
}

fn op_shift_right_unsigned() -> u32 {
    if !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_unsigned(low(b) >> (low(c) & 31u)));
}

fn op_negate() -> u32 {
    // Zero and the least int have no negation among the ints.
    if is_int(b) && (low(b) << 1u) != 0u {
        return give(box_bits(0u - low(b)));
    }
    if is_number(b) {
        return give_double(double_of(b) ^ FLOAT_SIGN);
    }
    return SLOW_PATH;
}

fn op_bit_not() -> u32 {
    if !is_number(b) {
        return SLOW_PATH;
    }
    return give(box_int(~wrap(b)));
}

fn op_to_number() -> u32 {
    if !is_number(b) {
        return SLOW_PATH;
    }
    return give(b);
}

fn op_to_numeric() -> u32 {
    return op_to_number();
}

fn op_to_text() -> u32 {
    if !is_string(b) {
        return SLOW_PATH;
    }
    return give(b);
}

fn type_name(value: u64) -> u32 {
    var name = max(high(value), TAG_INT) - TAG_INT;
    if is_object(value) && has_any(peek(low(value)), OBJECT_CALLABLE) {
        name += 1u;
    }
    return low(heap[TYPE_NAMES + name]);
}

fn op_type_of() -> u32 {
    if is_token(b) {
        return SLOW_PATH;
    }
    return give(join(TAG_STRING, type_name(b)));
}

fn op_math_guard() -> u32 {
    if !is_protected(PROTECT_MATH) {
        return SLOW_PATH;
    }
    return give(UNDEFINED);
}

// Whether the script's `Math` function was the original when it was fetched.
fn is_original_math() -> bool {
    // A protector never comes back, so the guard needs a look only once it has gone.
    return is_protected(PROTECT_MATH) || extra() == 0u || slot(base + extra()) == UNDEFINED;
}

fn op_sqrt() -> u32 {
    if !is_number(b) || !is_original_math() {
        return SLOW_PATH;
    }
    return give(float_sqrt(double_of(b)));
}

fn op_floor() -> u32 {
    if !is_number(b) || !is_original_math() {
        return SLOW_PATH;
    }
    if is_int(b) {
        return give(b);
    }
    let whole = float_floor(b);
    note_double(whole);
    return give(narrow(whole));
}

fn op_abs() -> u32 {
    if !is_number(b) || !is_original_math() {
        return SLOW_PATH;
    }
    if is_int(b) && low(b) != INT_SIGN {
        return give(box_int(abs(int_of(b))));
    }
    return give(double_of(b) & FLOAT_MAGNITUDE);
}

fn op_imul() -> u32 {
    if !is_original_math() || !wrap_operands() {
        return SLOW_PATH;
    }
    return give(box_bits(low(b) * low(c)));
}

// Orders doubles as unsigned integers, with -0 below 0.
fn rank(double: u64) -> u64 {
    return select(double | FLOAT_SIGN, ~double, double >= FLOAT_SIGN);
}

fn give_extreme(wants_greater: bool) -> u32 {
    if !both_numbers() || !is_original_math() {
        return SLOW_PATH;
    }
    if both_ints() {
        return give(select(c, b, (int_of(b) > int_of(c)) == wants_greater));
    }
    let left = double_of(b);
    let right = double_of(c);
    if float_is_nan(left) || float_is_nan(right) {
        return give(FLOAT_NAN);
    }
    return give(select(c, b, (rank(left) > rank(right)) == wants_greater));
}

fn op_min() -> u32 {
    return give_extreme(false);
}

fn op_max() -> u32 {
    return give_extreme(true);
}
