// Raw access for the built-ins.

const NO_UNIT = 0xFFFFFFFFu;
const UNIT_IN_ROPE = 0xFFFFFFFEu;

fn op_load() -> u32 {
    place = low(b) + low(c);
    return LOAD;
}

fn op_store() -> u32 {
    place = low(b) + low(c);
    return STORE;
}

fn op_peek() -> u32 {
    // The header of a large cell is valid on both devices.
    if low(c) != 0u && !is_here(low(b) + low(c)) {
        return STOP;
    }
    return give(peek(low(b) + low(c)));
}

fn op_poke() -> u32 {
    let address = low(b) + low(c);
    if !IN_LANE && !may_change(address) {
        return STOP;
    }
    poke(address, source());
    remember_if_young(address, source());
    return advance();
}

fn give_unless_token(value: u64) -> u32 {
    if is_token(b) {
        return refuse_token(b);
    }
    return give(value);
}

fn op_cell_length() -> u32 {
    return give(box_bits(low(peek(low(b)))));
}

fn op_class_of() -> u32 {
    if is_object(b) {
        return give(box_bits(class_of(peek(low(b)))));
    }
    return give_unless_token(box_int(-1));
}

fn op_high_bits() -> u32 {
    return give_unless_token(box_bits(high(b)));
}

fn op_low_bits() -> u32 {
    return give_unless_token(box_bits(low(b)));
}

fn op_from_bits() -> u32 {
    return give(join(low(b), low(c)));
}

fn op_to_double() -> u32 {
    return give(double_of(b));
}

fn op_to_float32_bits() -> u32 {
    return give(box_bits(float_to_f32(double_of(b))));
}

fn op_from_float32_bits() -> u32 {
    return give(float_from_f32(low(b)));
}

fn op_leading_zeros() -> u32 {
    return give(box_bits(countLeadingZeros(low(b))));
}

fn unit_at(text: u32, index: u32) -> u32 {
    let header = peek(text);
    if index >= low(header) {
        note_flag(SEEN_OUTSIDE);
        return NO_UNIT;
    }
    var units = text + STRING_UNITS;
    var at = index;
    if kind_of(header) != KIND_STRING {
        note_flag(SEEN_PAIR);
        // Lanes never flatten a shared rope in place, so these words need no check.
        let right = peek(text + ROPE_RIGHT);
        if is_string(right) {
            return UNIT_IN_ROPE;
        }
        units = low(peek(text + ROPE_LEFT)) + STRING_UNITS;
        at += low(right);
    }
    return low(peek(units + (at >> 2u)) >> ((at & 3u) * 16u)) & 0xFFFFu;
}

fn op_get_unit() -> u32 {
    if !is_int(c) {
        return SLOW_PATH;
    }
    let unit = unit_at(low(b), low(c));
    if unit == UNIT_IN_ROPE {
        return SLOW_PATH;
    }
    return give(box_bits(unit));
}

fn set_unit(text: u32, index: u32, unit: u32) {
    let address = text + STRING_UNITS + (index >> 2u);
    let position = (index & 3u) * 16u;
    let word = peek(address);
    note_change(address);
    poke(address, word ^ (u64((low(word >> position) ^ unit) & 0xFFFFu) << position));
}

fn op_set_unit() -> u32 {
    set_unit(low(b), low(c), low(source()));
    return advance();
}

fn op_copy_units() -> u32 {
    copy_units(low(listed(0u)), low(listed(1u)), low(listed(2u)), low(listed(3u)), low(listed(4u)));
    return advance();
}

fn copy_units(new_text: u32, first_new: u32, old_text: u32, first_old: u32, length: u32) {
    let target_units = new_text + STRING_UNITS;
    let source_units = old_text + STRING_UNITS;
    var to = first_new;
    var at = first_old;
    var left = select(length, 0u, length >= INT_SIGN);
    while left != 0u {
        // One word of the target is filled at a time, from one or two words of the source.
        let units = min(left, 4u - (to & 3u));
        let mask = 0xFFFFFFFFFFFFFFFFlu >> (64u - units * 16u);
        let skipped = (at & 3u) * 16u;
        let first = peek(source_units + (at >> 2u));
        let last = peek(source_units + ((at + units - 1u) >> 2u));
        let bits = ((first >> skipped) | ((last << 1u) << (63u - skipped))) & mask;
        let address = target_units + (to >> 2u);
        let position = (to & 3u) * 16u;
        note_change(address);
        poke(address, (peek(address) & ~(mask << position)) | (bits << position));
        to += units;
        at += units;
        left -= units;
    }
}

fn op_program_word() -> u32 {
    return give(program[low(b)]);
}

fn op_stack_load() -> u32 {
    return give(slot(low(b)));
}

fn op_stack_store() -> u32 {
    set_slot(low(b), source());
    return advance();
}

fn op_frame_base() -> u32 {
    return give(box_bits(base));
}
