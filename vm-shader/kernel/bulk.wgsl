// Runs the instructions that fill or move many words.

// For `COPY`: `count` words go to `first_word`. They come from this address, or if it is 0 from
// `copied` stack slots and then `filler`. For `UNPACK`: `count` words go from here to `first_slot`.
var<private> copy_from: u32;

// A GPU lane would hold up its dispatch for too long with more.
const MAX_LANE_COPY = 1u << 20u;

fn op_copy_words() -> u32 {
    first_word = low(listed(0u)) + low(listed(1u));
    copy_from = low(listed(2u)) + low(listed(3u));
    count = u32(max(int_of(listed(4u)), 0));
    return COPY;
}

fn op_fill_words() -> u32 {
    first_word = low(listed(0u)) + low(listed(1u));
    filler = listed(2u);
    count = u32(max(int_of(listed(3u)), 0));
    return COPY;
}

// The pc goes where the link would.
fn op_suspend() -> u32 {
    first_word = low(b) + SUSPENDED_PC;
    first_slot = base;
    count = frame_size();
    copied = count;
    return COPY;
}

fn op_park_stack() -> u32 {
    first_word = low(b) + 1u;
    first_slot = LANE_FRAME;
    count = low(peek(low(b)));
    copied = count;
    return COPY;
}

// The word that a copy moves in this turn. It starts at the end that it would overwrite last.
fn word_to_move(turn: u32, words: u32, to: u32, start: u32) -> u32 {
    return select(turn, words - 1u - turn, to - start < words);
}

// Checks every word before the first one moves, since an overlapping copy cannot start again.
fn check_range(start: u32, writes: bool) {
    if in_arena(start) {
        return;
    }
    // Narrow elements may have marks of their own.
    let has_bytes = IN_LANE && opcode() == OP_COPY_WORDS && writes_raw_words();
    let bytes = select(WHOLE_VALUE, 8u, has_bytes);
    var address = start;
    while address < start + count && trap == 0u {
        if is_stale(address) {
            raise_stale(start, count);
        } else if IN_LANE && check_in_lane(address, 0u, bytes, select(0u, WRITES_ANYTHING, writes)) {
            address += 1u;
        } else if IN_LANE || !writes || may_change(address) {
            address = (address | (PAGE_WORDS - 1u)) + 1u;
        }
    }
}

fn check_ranges(has_target: bool) -> bool {
    if ON_GPU && IN_LANE && count > MAX_LANE_COPY {
        raise(STATUS_UNSUITED, 0u);
    }
    // The source comes first, since a word that is in both is read before it is written.
    for (var side = select(0u, 1u, copy_from == 0u); side < select(1u, 2u, has_target); side++) {
        check_range(select(first_word, copy_from, side == 0u), side != 0u);
    }
    if IN_LANE && has_target && !in_arena(first_word) {
        has_room_to_remember(count + REMEMBERED_SLACK);
    }
    if IN_LANE && trap > STATUS_STALE {
        set_row(ROW_CELL, 0u);
    }
    return trap == 0u;
}

// The spine's words need no checks one by one, and mostly no write barrier.
fn copy_words_on_spine() {
    var highest_tag = high(filler);
    if copy_from == 0u {
        for (var address = first_word; address < first_word + count; address++) {
            poke(address, filler);
        }
    } else {
        for (var turn = 0u; turn < count; turn++) {
            let index = word_to_move(turn, count, first_word, copy_from);
            let value = peek(copy_from + index);
            highest_tag = max(highest_tag, high(value));
            poke(first_word + index, value);
        }
    }
    if highest_tag >= TAG_STRING && (pages[first_word >> PAGE_SHIFT] & PAGE_YOUNG) == 0u {
        for (var address = first_word; address < first_word + count; address++) {
            remember_if_young(address, peek(address));
        }
    }
}

fn copy_words() -> u32 {
    if !IN_LANE && !ON_GPU && opcode() != OP_SUSPEND {
        copy_words_on_spine();
        return advance();
    }
    for (var turn = 0u; turn < count; turn++) {
        let index = word_to_move(turn, count, first_word, copy_from);
        var value = filler;
        if copy_from != 0u {
            value = peek(own(copy_from + index));
        } else if index < copied {
            value = slot(first_slot + index);
        }
        if IN_LANE && opcode() == OP_PARK_STACK {
            value = parked(value);
        }
        put(first_word + index, value);
    }
    if opcode() != OP_SUSPEND || trap != 0u {
        return advance_unless_trapped();
    }
    poke(own(first_word), box_bits(pc));
    b = c;
    return RETURN;
}

// Spreads a block onto the stack, for a call with a list or for `Resume`.
fn unpack() -> u32 {
    if !reserve_stack(first_slot + count) {
        return STOP;
    }
    for (var index = 0u; index < count; index++) {
        set_slot(first_slot + index, peek(own(copy_from + index)));
    }
    if opcode() != OP_RESUME {
        return CALL;
    }
    let saved_pc = low(slot(first_slot));
    set_slot(first_slot, link_word(RETURN_VALUE, first_slot - base, 0u));
    base = first_slot;
    set_slot(base + (low(program[saved_pc]) >> 10u), c);
    note_arrival(saved_pc + INSTRUCTION_WORDS);
    return jump_to(saved_pc + INSTRUCTION_WORDS);
}

fn step_in_bulk() -> u32 {
    first_word = 0u;
    count = 0u;
    copied = 0u;
    first_slot = 0u;
    filler = 0lu;
    made = 0lu;
    copy_from = 0u;
    var next: u32;
    if opcode() < FIRST_BULK_OP {
        next = make_this();
    } else {
        next = dispatch_bulk();
    }
    if next == NEW_OBJECT {
        next = new_object();
    } else if next == NEW_ARRAY {
        next = new_array();
    }
    if next == INITIALISE {
        next = initialise_cell();
    }
    if next != COPY && next != UNPACK {
        return next;
    }
    if !check_ranges(next == COPY) {
        return STOP;
    }
    if next == COPY {
        return copy_words();
    }
    return unpack();
}
