// Allocation, checks and copies for compiled functions. A check that fails only says so: the
// interpreter then runs the instruction, and finds out why.

// `ROW_TOP` is brought up to date only for the kernel's routines, and `ROW_LIMIT` always.
var<private> room_top: u32;
var<private> room_limit: u32;
// For a collection: the words that the segment needs, and the slots of its frame.
var<private> wanted_words: u32;
var<private> live_slots: u32;

fn has_room(words: u32) -> bool {
    return room_limit - room_top >= words + launch.spare_words;
}

fn take_room(words: u32) -> u32 {
    room_top += words;
    return room_top - words;
}

// The segment starts again afterwards.
fn collect_first(words: u32, slots: u32) -> u32 {
    wanted_words = words;
    live_slots = slots;
    outcome = STATUS_NEEDS_ROOM;
    return STAYS;
}

fn fill_new(first: u32, end: u32, value: u64) {
    for (var address = first; address < end; address++) {
        poke_new(address, value);
    }
}

fn new_filled_cell(words: u32, header: u64, value: u64) -> u32 {
    let address = take_room(words);
    poke_new(address, header);
    fill_new(address + 1u, address + words, value);
    return address;
}

// The write barrier. A segment's allocations may take half of the spare words without asking again.
fn remember(address: u32, value: u64) {
    if address < ARENA_BASE && is_pointer(value) && low(value) >= ARENA_BASE {
        if room_limit - room_top <= launch.spare_words / 2u {
            outcome = STATUS_NO_ARENA;
        } else {
            room_limit -= 1u;
            set_row(ROW_LIMIT, room_limit);
            poke_new(room_limit, u64(address));
        }
    }
}

fn has_marks_on(address: u32) -> bool {
    return may_be_tracked(address) && (page_flags(address >> PAGE_SHIFT) & PAGE_TRACKED) != 0u;
}

fn has_copies() -> bool {
    return HAS_COPIES;
}

// `kind` is a `WRITES_*`, or 0 for a read. It leaves the word to use in `claimed_at`.
fn may_use(address: u32, byte: u32, bytes: u32, kind: u32) -> bool {
    trap = 0u;
    claimed_at = address;
    if kind != 0u && address < ARENA_BASE {
        set_row(ROW_TOP, room_top);
    }
    check_in_lane(address, byte, bytes, kind);
    return trap == 0u;
}

// For bytes that no other lane can be near.
fn store_own_part(address: u32, byte: u32, bytes: u32, bits: u32) {
    place = address;
    write_own_narrow(bits, byte & 7u, bytes >> 1u);
}

// These take a word, and where its claim found it.
fn claimed_part(address: u32, kept_at: u32, byte: u32, bytes: u32) -> u32 {
    if has_copies() && kept_at != address {
        return part_of(peek(kept_at), byte, bytes);
    }
    return shared_part(address, byte, bytes);
}

fn has_neighbours(address: u32, kept_at: u32) -> bool {
    return may_be_tracked(address) && !(has_copies() && kept_at != address);
}

fn store_claimed_half(address: u32, kept_at: u32, byte: u32, bits: u32) {
    write_half(kept_at, byte, bits, has_neighbours(address, kept_at));
}

fn store_claimed_part(address: u32, kept_at: u32, byte: u32, bytes: u32, bits: u32) {
    place = kept_at;
    write_narrow(bits, byte & 7u, bytes >> 1u, has_neighbours(address, kept_at));
}

// Returns false, and has no effect, if the words need the interpreter's checks.
fn copy_own_words(to: u32, start: u32, signed_words: u32) -> bool {
    let words = int_max(signed_words, 0u);
    if words != 0u && to < ARENA_BASE {
        return false;
    }
    let end = min(start + words, launch.tracked_start + launch.tracked_span);
    for (var address = max(start, launch.tracked_start); address < end; address = (address | (PAGE_WORDS - 1u)) + 1u) {
        if (page_flags(address >> PAGE_SHIFT) & PAGE_TRACKED) != 0u {
            return false;
        }
    }
    for (var turn = 0u; turn < words; turn++) {
        let index = word_to_move(turn, words, to, start);
        poke_new(to + index, peek(start + index));
    }
    return true;
}
