// Unboxed values. An int is its bits in a `u32`, and a wide whole number its bits in a `u64`.

// What a comparison gives when it needs the slow path.
const UNSETTLED = 2u;

fn has_tags(value: u64, tags: u32) -> bool {
    return ((tags >> (max(high(value), TAG_INT - 1u) - (TAG_INT - 1u))) & 1u) != 0u;
}

// Zero times a negative number is -0.
fn is_plain_product(product: u32, signs: u32) -> bool {
    return product != 0u || signs < INT_SIGN;
}

fn fits_int(wide: u64) -> bool {
    return widen(low(wide)) == wide;
}

fn box_wide(wide: u64) -> u64 {
    return select(bits_of(real_of_wide(wide)), box_bits(low(wide)), fits_int(wide));
}

// Whether `wide` is exactly the double, and is not negative.
fn is_natural(wide: u64, double: Real) -> bool {
    return wide <= 1lu << 53u && bits_of(real_of_wide(wide)) == bits_of(double);
}

fn without_odd_nan(bits: u64) -> u64 {
    return select(bits, FLOAT_NAN, float_is_nan(bits));
}

fn box_real(double: Real) -> u64 {
    return select(bits_of(double), without_odd_nan(bits_of(double)), HAS_ODD_NANS);
}

// The soft forms take only the one NaN. Native ones pass others on, and boxing stops them.
fn real_of_element(bits: u64) -> Real {
    return real(select(bits, FLOAT_NAN, !IS_ARITHMETIC_NATIVE && float_is_nan(bits)));
}

fn real_of(number: u64) -> Real {
    if is_int(number) {
        return real_of_int(low(number));
    }
    return real(number);
}

fn real_of_int(bits: u32) -> Real {
    return real(float_from_i32(bitcast<i32>(bits)));
}

fn real_of_unsigned(bits: u32) -> Real {
    return real(float_from_u32(bits));
}

fn int_of_real(double: Real) -> u32 {
    return bitcast<u32>(float_truncate(bits_of(double)));
}

fn real_abs(double: Real) -> Real {
    return real(bits_of(double) & FLOAT_MAGNITUDE);
}

fn real_negate(double: Real) -> Real {
    return real(bits_of(double) ^ FLOAT_SIGN);
}

fn real_extreme(left: Real, right: Real, wants_greater: bool) -> Real {
    if real_less(left, right) {
        return select(left, right, wants_greater);
    }
    if real_less(right, left) {
        return select(right, left, wants_greater);
    }
    // Zeros may differ in sign.
    let equal = select(bits_of(left) | bits_of(right), bits_of(left) & bits_of(right), wants_greater);
    return real(select(FLOAT_NAN, equal, real_equal(left, right)));
}

fn object_or_empty(value: u64) -> u32 {
    return select(EMPTY_BLOCK, low(value), is_object(value));
}

fn class_or_none(value: u64) -> u32 {
    return select(0xFFFFFFFFu, class_of(peek(object_or_empty(value))), is_object(value));
}

// 1 if they are the same, 0 if not, or `UNSETTLED`.
fn compare_values(left: u64, right: u64) -> u32 {
    if is_number(left) && is_number(right) {
        return u32(real_equal(real_of(left), real_of(right)));
    }
    if left == right || high(left) != high(right) {
        return u32(left == right);
    }
    if is_string(left) {
        return compare_texts(low(left), low(right));
    }
    return select(0u, UNSETTLED, high(left) == TAG_BIGINT);
}

fn compare_texts(left: u32, right: u32) -> u32 {
    let left_atom = low(peek(left + KEY_WORD));
    let right_atom = low(peek(right + KEY_WORD));
    if left_atom != 0u && right_atom != 0u {
        return u32(left_atom == right_atom);
    }
    let length = low(peek(left));
    if length != low(peek(right)) {
        return 0u;
    }
    if length >= ROPE_MIN_LENGTH {
        return UNSETTLED;
    }
    var index = STRING_UNITS;
    let end = STRING_UNITS + ((length + 3u) >> 2u);
    while index < end && peek(left + index) == peek(right + index) {
        index += 1u;
    }
    return u32(index == end);
}

fn compare_loosely(left: u64, right: u64) -> u32 {
    if high(left) == high(right) || (is_number(left) && is_number(right)) {
        return compare_values(left, right);
    }
    if is_nullish(left) || is_nullish(right) {
        return u32(is_nullish(left) && is_nullish(right));
    }
    return UNSETTLED;
}
