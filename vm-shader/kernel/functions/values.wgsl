// The operations of compiled functions that take more than an expression.

fn is_exact_sum(left: u32, right: u32) -> bool {
    return ((left ^ (left + right)) & (right ^ (left + right))) < INT_SIGN;
}

fn is_exact_difference(left: u32, right: u32) -> bool {
    return ((left ^ right) & (left ^ (left - right))) < INT_SIGN;
}

fn wide_magnitude(wide: u64) -> u64 {
    return select(wide, 0lu - wide, wide >= FLOAT_SIGN);
}

fn is_small_product(left: u64, right: u64) -> bool {
    return float_leading_zeros(wide_magnitude(left)) + float_leading_zeros(wide_magnitude(right)) > 64u;
}

// ToNumber of a number, a boolean, `null` or `undefined`.
fn real_of_primitive(value: u64) -> Real {
    if is_double(value) || value == UNDEFINED {
        return real(select(value, FLOAT_NAN, value == UNDEFINED));
    }
    return real_of_int(low(value));
}

// JavaScript's `%`, by long division of the significands.
fn real_remainder(dividend: Real, divisor: Real) -> Real {
    let left = bits_of(dividend) & FLOAT_MAGNITUDE;
    let right = bits_of(divisor) & FLOAT_MAGNITUDE;
    if left >= FLOAT_INFINITY || right > FLOAT_INFINITY || right == 0lu {
        return real(FLOAT_NAN);
    }
    if left < right {
        return dividend;
    }
    var rest = float_significand(left);
    var places = u32(float_scale(left) - float_scale(right));
    loop {
        let taken = min(places, 11u);
        rest = (rest << taken) % float_significand(right);
        places -= taken;
        if places == 0u {
            break;
        }
    }
    var size = float_pack_exact(rest, float_scale(right));
    let above_least = u32(float_scale(right) + 1074);
    if above_least + 11u < float_leading_zeros(rest) {
        size = rest << min(above_least, 63u);
    }
    return real(size | (bits_of(dividend) & FLOAT_SIGN));
}

// `===` of two values that are not both strings or both BigInts.
fn is_same_value(left: u64, right: u64) -> bool {
    if is_number(left) && is_number(right) {
        return real_equal(real_of(left), real_of(right));
    }
    return left == right;
}

// A short string is flat, and the rest of its last word is zero.
fn is_text(value: u64, length: u32, units: u64) -> bool {
    return is_string(value) && low(peek(low(value))) == length
        && (length == 0u || peek_at(low(value), STRING_UNITS) == units);
}

// An object's plain property, or a hole if the slow path must look.
fn find_plain_property(object: u64, name: u64) -> u64 {
    if high(name) - TAG_STRING > TAG_SYMBOL - TAG_STRING {
        return HOLE;
    }
    let atom = low(peek_at(low(name), KEY_WORD));
    if atom == 0u || has_any(peek_at(atom, KEY_WORD), KEY_NUMERIC | KEY_PRIVATE) {
        return HOLE;
    }
    var owner = low(object);
    var address = 0u;
    // The header and the two words after it may lie on different pages.
    while !has_marks_on(owner) && !has_marks_on(owner + OBJECT_SPILL) {
        let header = peek(owner);
        let entry = search_shape(low(header), atom, 0u, true);
        if entry != NOT_FOUND {
            let number = entry & FOUND_SLOT_MASK;
            let spill = low(peek_at(owner, OBJECT_SPILL)) + 1u - size_of(header);
            let is_data = ((entry >> FOUND_ATTRIBUTES_SHIFT) & PROPERTY_ACCESSOR) == 0u;
            address = select(0u, select(spill, owner, number < size_of(header)) + number, is_data);
            break;
        }
        if (low(program[low(header)]) & SHAPE_OPAQUE) != 0u {
            break;
        }
        let prototype = peek_at(owner, OBJECT_PROTOTYPE);
        if !is_object(prototype) {
            return UNDEFINED;
        }
        owner = low(prototype);
    }
    if address == 0u || has_marks_on(address) {
        return HOLE;
    }
    return peek(address);
}
