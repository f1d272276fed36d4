// Instructions that move many words.

// For `COPY`: `count` words go to `place`. They come from this address, or if it is 0 from
// `copied` stack slots and then `filler`. For `UNPACK`: `count` words go from here to `first_slot`.
var<private> copy_from: u32;

// A GPU lane would hold up its dispatch for too long with more.
const MAX_LANE_COPY = 1u << 20u;

fn op_copy_words() -> u32 {
    place = low(listed(0u)) + low(listed(1u));
    copy_from = low(listed(2u)) + low(listed(3u));
    count = u32(max(int_of(listed(4u)), 0));
    // Marks for whole words would miss those of the narrower elements in them.
    let may_be_narrow = may_be_tracked(place) || may_be_tracked(copy_from);
    if may_be_narrow && kind_of(peek(low(listed(0u)))) == KIND_BYTES && count != 0u {
        raise(STATUS_CONFLICT, 0u);
        return STOP;
    }
    return COPY;
}

fn op_fill_words() -> u32 {
    place = low(listed(0u)) + low(listed(1u));
    filler = listed(2u);
    count = u32(max(int_of(listed(3u)), 0));
    return COPY;
}

fn op_suspend() -> u32 {
    place = low(b) + 1u + FRAME_CALLEE;
    first_slot = base + FRAME_CALLEE;
    count = frame_size() - FRAME_CALLEE;
    copied = count;
    if !may_store(low(b) + SUSPENDED_PC) {
        return STOP;
    }
    poke(low(b) + SUSPENDED_PC, box_bits(pc));
    return COPY;
}

// Checks every page before the first word moves, since an overlapping copy cannot start again.
fn is_range_ready(start: u32, words: u32, writes: bool) -> bool {
    if ON_GPU || words == 0u || in_arena(start) {
        return true;
    }
    for (var page = start >> PAGE_SHIFT; page <= (start + words - 1u) >> PAGE_SHIFT; page++) {
        if (pages[page] & PAGE_STALE) != 0u {
            raise_stale(start, words);
            return false;
        }
        if IN_LANE && writes && !is_writable_page(pages[page], max(start, page << PAGE_SHIFT)) {
            return false;
        }
    }
    return true;
}

fn copy_words() -> u32 {
    if ON_GPU && IN_LANE && count > MAX_LANE_COPY {
        return halt(STATUS_UNSUITED);
    }
    if !is_range_ready(place, count, true) {
        return STOP;
    }
    if copy_from != 0u && !is_range_ready(copy_from, count, false) {
        return STOP;
    }
    if IN_LANE && !in_arena(place) && !has_room_to_remember(count + REMEMBERED_SLACK) {
        return STOP;
    }
    for (var index = 0u; index < count; index++) {
        var value = filler;
        if copy_from != 0u {
            value = load(copy_from + index);
        } else if index < copied {
            value = slot(first_slot + index);
        }
        if (IN_LANE && trap != 0u) || !may_store(place + index) {
            break;
        }
        put(place + index, value);
    }
    if trap != 0u {
        return STOP;
    }
    if opcode() == OP_SUSPEND {
        b = c;
        return RETURN;
    }
    return advance();
}

// Spreads a block onto the stack, for a call with a list or for `Resume`.
fn unpack() -> u32 {
    if !is_range_ready(copy_from, count, false) || !reserve_stack(first_slot + count) {
        return STOP;
    }
    for (var index = 0u; index < count; index++) {
        set_slot(first_slot + index, load(copy_from + index));
    }
    if trap != 0u {
        return STOP;
    }
    if opcode() != OP_RESUME {
        return CALL;
    }
    // The saved pc has landed in the slot of the link.
    let saved_pc = low(slot(first_slot));
    set_slot(first_slot, link_word(RETURN_VALUE, first_slot - base, 0u));
    base = first_slot;
    pc = saved_pc;
    code = low(program[pc]);
    return give(c);
}

fn op_copy_units() -> u32 {
    let target_units = low(listed(0u)) + STRING_UNITS;
    let source_units = low(listed(2u)) + STRING_UNITS;
    var to = low(listed(1u));
    var at = low(listed(3u));
    var left = u32(max(int_of(listed(4u)), 0));
    while left != 0u {
        // As many units as lie in one word of both strings.
        let units = min(left, 4u - max(to & 3u, at & 3u));
        let mask = 0xFFFFFFFFFFFFFFFFlu >> (64u - units * 16u);
        let bits = (peek(source_units + (at >> 2u)) >> ((at & 3u) * 16u)) & mask;
        let address = target_units + (to >> 2u);
        let position = (to & 3u) * 16u;
        poke(address, (peek(address) & ~(mask << position)) | (bits << position));
        to += units;
        at += units;
        left -= units;
    }
    return advance();
}
