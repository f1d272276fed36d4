// NaN-boxed values and the headers of cells.

const UNDEFINED = 0xFFFFFFF100000000lu;
const HOLE = 0xFFFFFFF400000000lu;
const INT_SIGN = 0x80000000u;

fn low(bits: u64) -> u32 {
    return u32(bits);
}

fn high(bits: u64) -> u32 {
    return u32(bits >> 32u);
}

fn join(high_half: u32, low_half: u32) -> u64 {
    return (u64(high_half) << 32u) | u64(low_half);
}

fn box_int(value: i32) -> u64 {
    return join(TAG_INT, bitcast<u32>(value));
}

// Boxes the bits of an int.
fn box_bits(bits: u32) -> u64 {
    return join(TAG_INT, bits);
}

fn box_unsigned(value: u32) -> u64 {
    if value < INT_SIGN {
        return box_bits(value);
    }
    return float_from_u32(value);
}

fn box_boolean(value: bool) -> u64 {
    return join(TAG_BOOLEAN, select(0u, 1u, value));
}

fn int_of(value: u64) -> i32 {
    return bitcast<i32>(low(value));
}

fn is_int(value: u64) -> bool {
    return high(value) == TAG_INT;
}

fn is_double(value: u64) -> bool {
    return high(value) < TAG_INT;
}

fn is_number(value: u64) -> bool {
    return high(value) <= TAG_INT;
}

fn is_nullish(value: u64) -> bool {
    return high(value) - TAG_UNDEFINED <= TAG_NULL - TAG_UNDEFINED;
}

fn is_hole(value: u64) -> bool {
    return high(value) == TAG_HOLE;
}

fn is_string(value: u64) -> bool {
    return high(value) == TAG_STRING;
}

fn is_object(value: u64) -> bool {
    return high(value) == TAG_OBJECT;
}

fn is_pointer(value: u64) -> bool {
    return high(value) >= TAG_STRING;
}

fn is_token(value: u64) -> bool {
    return IN_LANE && high(value) == TAG_TOKEN;
}

fn double_of(number: u64) -> u64 {
    return select(number, float_from_i32(int_of(number)), is_int(number));
}

// ToInt32.
fn wrap(number: u64) -> i32 {
    if is_int(number) {
        return int_of(number);
    }
    return float_wrap_to_i32(number);
}

// The int form of a double, if it has one.
fn narrow(double: u64) -> u64 {
    let whole = float_truncate(double);
    return select(double, box_int(whole), float_from_i32(whole) == double);
}

fn kind_of(header: u64) -> u32 {
    return high(header) & KIND_MASK;
}

fn class_of(header: u64) -> u32 {
    return (high(header) >> OBJECT_CLASS_SHIFT) & OBJECT_CLASS_MASK;
}

fn size_of(header: u64) -> u32 {
    return (high(header) >> OBJECT_SIZE_SHIFT) & MAX_OBJECT_WORDS;
}

fn has_any(header: u64, flags: u32) -> bool {
    return (high(header) & flags) != 0u;
}

fn is_numeric_array_class(object_class: u32) -> bool {
    return object_class - CLASS_INT8 <= CLASS_FLOAT64 - CLASS_INT8;
}

fn object_header(object_class: u32, flags: u32, words: u32, shape: u32) -> u64 {
    let bits = KIND_OBJECT | (object_class << OBJECT_CLASS_SHIFT) | (words << OBJECT_SIZE_SHIFT);
    return join(bits | flags, shape);
}

fn root_shape(object_class: u32) -> u32 {
    return ROOT_SHAPES + object_class * SHAPE_WORDS;
}

fn cell_words(header: u64) -> u32 {
    let length = low(header);
    switch kind_of(header) {
        case KIND_BLOCK: { return 1u + length; }
        case KIND_BYTES: { return 1u + ((length + 7u) >> 3u); }
        case KIND_STRING: { return STRING_UNITS + ((length + 3u) >> 2u); }
        case KIND_PAIR: { return ROPE_RIGHT + 1u; }
        default: { return size_of(header); }
    }
}

// No launch tracks the first page, so a lane cannot change the protectors.
fn is_protected(promise: u32) -> bool {
    return (low(heap[PROTECTORS]) & promise) != 0u;
}
