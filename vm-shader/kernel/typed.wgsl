// Elements of the typed arrays that hold numbers.

// Two bits for each class from `CLASS_INT8` on: its elements take `1 << bits` bytes.
const ELEMENT_SHIFTS = 0x3A940u;

// Reads or writes element `c` of `holder`.
fn access_typed() -> u32 {
    let writes = opcode() == OP_SET_ELEMENT;
    var value = UNDEFINED;
    if writes {
        value = source();
        if !is_number(value) && !is_token(value) {
            return SLOW_PATH;
        }
    }
    if low(c) >= low(peek(holder + TYPED_LENGTH)) {
        if writes {
            return advance();
        }
        return give_nothing();
    }
    let element_class = class_of(holder_header);
    let shift = (ELEMENT_SHIFTS >> ((element_class - CLASS_INT8) * 2u)) & 3u;
    let offset = low(peek(holder + TYPED_BYTE_OFFSET)) + (low(c) << shift);
    let byte = offset & 7u;
    cell = low(peek(holder + TYPED_DATA));
    place = cell + 1u + (offset >> 3u);

    var is_tracked = false;
    if !is_here(place) || (!IN_LANE && writes && !may_change(place)) {
        return STOP;
    }
    if may_be_tracked(place) || (writes && is_shared(place)) {
        let page = pages[place >> PAGE_SHIFT];
        is_tracked = (page & PAGE_TRACKED) != 0u;
        if is_tracked {
            claim_bytes(page, byte, 1u << shift, writes);
        } else if writes {
            is_writable_page(page, place);
        }
        if trap == STATUS_FOLDED {
            let fold = select(CELL_FOLD_LOAD, CELL_FOLD_STORE, writes);
            return call_fold(fold, (element_class << 3u) | byte);
        }
        if trap != 0u {
            set_row(ROW_ACCESS, element_class);
            return STOP;
        }
    }
    if is_token(value) {
        raise_token(value);
        return STOP;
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
        write_narrow(encode_element(element_class, value), byte, shift, is_tracked);
        return advance();
    }
    var bits: u32;
    if is_tracked {
        bits = atomicLoad(&heap_halves[place * 2u + (byte >> 2u)]) >> ((byte & 3u) * 8u);
    } else {
        bits = low(peek(place) >> (byte * 8u));
    }
    return give(decode_element(element_class, bits));
}

// Views of different sizes can overlap, so an element claims every mark that it covers.
fn claim_bytes(page: u32, first: u32, count: u32, writes: bool) {
    for (var byte = first; byte < first + count; byte += 1u << granule_of(page)) {
        if !claim(page, place, byte, writes) {
            break;
        }
    }
}

// On a tracked page, other lanes may be writing the neighbouring bytes.
fn write_narrow(bits: u32, byte: u32, shift: u32, is_tracked: bool) {
    let mask = 0xFFFFFFFFu >> (32u - (8u << shift));
    if !is_tracked {
        let word = peek(place);
        poke(place, word ^ (u64((low(word >> (byte * 8u)) ^ bits) & mask) << (byte * 8u)));
        return;
    }
    let half = place * 2u + (byte >> 2u);
    if shift == 2u {
        atomicStore(&heap_halves[half], bits);
    } else {
        let position = (byte & 3u) * 8u;
        let old = atomicLoad(&heap_halves[half]) >> position;
        atomicXor(&heap_halves[half], ((old ^ bits) & mask) << position);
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
