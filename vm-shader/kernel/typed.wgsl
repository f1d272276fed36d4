// Elements of the typed arrays that hold numbers.

// Two bits for each class from `CLASS_INT8` on: its elements take `1 << bits` bytes.
const ELEMENT_SHIFTS = 0x3A940u;

fn element_shift(element_class: u32) -> u32 {
    return (ELEMENT_SHIFTS >> (((element_class - CLASS_INT8) * 2u) & 31u)) & 3u;
}

fn is_detached(view: u32) -> bool {
    return !is_protected(PROTECT_NO_DETACHED)
        && low(peek(low(peek(view + TYPED_BUFFER)) + BUFFER_DATA)) == EMPTY_BLOCK;
}

// Finds element `c` of `holder`.
fn find_typed() -> u32 {
    let writes = opcode() == OP_SET_ELEMENT;
    if writes && !is_number(source()) && !is_token(source()) {
        return SLOW_PATH;
    }
    if is_detached(holder) {
        return SLOW_PATH;
    }
    if low(c) >= low(peek(holder + TYPED_LENGTH)) {
        if writes {
            return advance();
        }
        return give_nothing();
    }
    let element_class = class_of(holder_header);
    let offset = low(peek(holder + TYPED_BYTE_OFFSET)) + (low(c) << element_shift(element_class));
    cell = low(peek(holder + TYPED_DATA));
    place = cell + 1u + (offset >> 3u);
    found = (element_class << 3u) | (offset & 7u);
    return TYPED_ACCESS;
}

fn access_typed(has_marks: bool) -> u32 {
    let element_class = found >> 3u;
    let byte = found & 7u;
    let writes = opcode() == OP_SET_ELEMENT;
    var value = UNDEFINED;
    if writes {
        value = source();
    }
    if is_token(value) {
        return refuse_token(value);
    }
    if element_class == CLASS_FLOAT64 {
        if writes {
            poke(place, double_of(value));
            return advance();
        }
        // Another view may have written a NaN that would read as a boxed value.
        let bits = peek(place);
        return give(select(bits, FLOAT_NAN, float_is_nan(bits)));
    }
    if writes {
        write_narrow(encode_element(element_class, value), byte, element_shift(element_class), has_marks);
        return advance();
    }
    var bits: u32;
    if has_marks {
        bits = atomicLoad(&heap_halves[place * 2u + (byte >> 2u)]) >> ((byte & 3u) * 8u);
    } else {
        bits = low(peek(place) >> (byte * 8u));
    }
    return give(decode_element(element_class, bits));
}

fn element_mask(shift: u32) -> u32 {
    return 0xFFFFFFFFu >> (32u - (8u << shift));
}

fn write_own_narrow(bits: u32, byte: u32, shift: u32) {
    let word = peek(place);
    poke(place, word ^ (u64((low(word >> (byte * 8u)) ^ bits) & element_mask(shift)) << (byte * 8u)));
}

// On a tracked page, other lanes may be writing the neighbouring bytes.
fn write_narrow(bits: u32, byte: u32, shift: u32, has_marks: bool) {
    if !has_marks {
        write_own_narrow(bits, byte, shift);
        return;
    }
    let half = place * 2u + (byte >> 2u);
    if shift == 2u {
        atomicStore(&heap_halves[half], bits);
    } else {
        let position = (byte & 3u) * 8u;
        let old = atomicLoad(&heap_halves[half]) >> position;
        atomicXor(&heap_halves[half], ((old ^ bits) & element_mask(shift)) << position);
    }
}

fn encode_element(element_class: u32, number: u64) -> u32 {
    if element_class == CLASS_FLOAT32 {
        return float_to_f32(double_of(number));
    }
    if element_class != CLASS_UINT8_CLAMPED {
        return bitcast<u32>(wrap(number));
    }
    if is_int(number) {
        return u32(clamp(int_of(number), 0, 255));
    }
    return float_clamp_to_u8(number);
}

fn decode_element(element_class: u32, bits: u32) -> u64 {
    switch element_class {
        case CLASS_INT8: { return box_int(bitcast<i32>(bits << 24u) >> 24u); }
        case CLASS_INT16: { return box_int(bitcast<i32>(bits << 16u) >> 16u); }
        case CLASS_UINT16: { return box_bits(bits & 0xFFFFu); }
        case CLASS_INT32: { return box_bits(bits); }
        case CLASS_UINT32: { return box_unsigned(bits); }
        case CLASS_FLOAT32: { return float_from_f32(bits); }
        default: { return box_bits(bits & 0xFFu); }
    }
}
