// Allocation and checks for compiled code. A check that fails only says so: the interpreter then
// runs the instruction, and finds out why.

var<private> room_top: u32;
var<private> room_limit: u32;
var<private> is_collection_due: bool;
// `room_top` at the last offer of a collection, and whether the stack is worth clearing now.
var<private> offered_top: u32;
var<private> may_hold_garbage: bool;

// A GPU lane leaves longer fills and copies to the interpreter.
const MAX_COMPILED_COPY = select(1u << 28u, 1u << 16u, ON_GPU);

// An exit must always find room for the objects that it makes.
fn has_room(words: u32) -> bool {
    return room_limit - room_top >= words + EXIT_WORDS;
}

fn wants_room() -> bool {
    return (ALLOCATES || EXIT_WORDS != 0u) && (is_collection_due || !has_room(launch.low_water));
}

// Little is alive between the turns of an iteration's outermost loop, so collecting is cheap there.
fn offer_collection() {
    is_collection_due = room_top - row(ROW_KEPT_TOP) > launch.early_words;
    // A turn that allocates less can leave little behind, and may be too short to pay for clearing.
    may_hold_garbage = is_collection_due || room_top - offered_top > 4u * row(ROW_HIGH_WATER);
    offered_top = room_top;
}

// `live` has a bit for each of the first 32 of them. Any others are dead.
fn clear_dead_slots(first: u32, end: u32, live: u32) {
    if may_hold_garbage {
        var rest = live;
        for (var number = first; number < end; number++) {
            if (rest & 1u) == 0u {
                set_slot(base + number, UNDEFINED);
            }
            rest >>= 1u;
        }
    }
}

fn take_room(words: u32) -> u32 {
    room_top += words;
    return room_top - words;
}

fn is_small_cell(header: u64) -> bool {
    return cell_words(header) < MAX_COMPILED_COPY;
}

fn new_cell(header: u64) -> u32 {
    let words = cell_words(header);
    let address = take_room(words);
    let kind = kind_of(header);
    poke_new(address, header);
    for (var index = 1u; index < words; index++) {
        let is_value = kind == KIND_BLOCK || (kind == KIND_PAIR && index != KEY_WORD);
        poke_new(address + index, select(0lu, HOLE, is_value));
    }
    return address;
}

// Writes a word that has been checked, with room to remember it.
fn put_word(address: u32, value: u64) {
    if address < ARENA_BASE && is_pointer(value) && low(value) >= ARENA_BASE {
        room_limit -= 1u;
        poke_new(room_limit, u64(address));
    }
    poke(address, value);
}

// Tells the host which cell it should fetch.
fn is_all_here(cell: u32) -> bool {
    if (acquire_flags(cell >> PAGE_SHIFT) & PAGE_PARTLY_STALE) != 0u {
        unlikely();
        set_row(ROW_CELL, cell);
        return false;
    }
    return true;
}

fn may_write_all(start: u32, words: u32) -> bool {
    return words == 0u || (start >= ARENA_BASE && words <= MAX_COMPILED_COPY);
}

fn may_read_all(source_cell: u32, start: u32, words: u32) -> bool {
    if !ON_GPU {
        for (var page = start >> PAGE_SHIFT; page << PAGE_SHIFT < start + words; page++) {
            if (acquire_flags(page) & PAGE_STALE) != 0u {
                return false;
            }
        }
    }
    return is_untracked_cell(source_cell);
}

fn copy_all(to: u32, start: u32, words: u32) {
    for (var turn = 0u; turn < words; turn++) {
        let index = word_to_move(turn, words, to, start);
        poke_new(to + index, peek(start + index));
    }
}

fn fill_all(to: u32, value: u64, words: u32) {
    for (var index = 0u; index < words; index++) {
        poke_new(to + index, value);
    }
}

// The length of the block that the array needs for one more element, or 0 if it has room.
fn grown_length(array_object: u32) -> u32 {
    let capacity = low(peek(low(peek(array_object + ARRAY_ELEMENTS))));
    return select(2u * capacity + 4u, 0u, low(peek(array_object + ARRAY_LENGTH)) < capacity);
}

fn may_push(array_object: u32) -> bool {
    let block = low(peek(array_object + ARRAY_ELEMENTS));
    let length = low(peek(array_object + ARRAY_LENGTH));
    let capacity = low(peek(block));
    if length > capacity || !is_small_cell(u64(grown_length(array_object))) {
        return false;
    }
    return array_object >= ARENA_BASE && (block >= ARENA_BASE || capacity == 0u);
}

fn has_room_to_push(array_object: u32) -> bool {
    return has_room(1u + grown_length(array_object));
}

// Returns the new length.
fn push_element(array_object: u32, value: u64) -> u32 {
    var block = low(peek(array_object + ARRAY_ELEMENTS));
    let length = low(peek(array_object + ARRAY_LENGTH));
    let grown = grown_length(array_object);
    if grown != 0u {
        let old = block;
        block = take_room(1u + grown);
        poke_new(block, join(KIND_BLOCK, grown));
        copy_all(block + 1u, old + 1u, length);
        fill_all(block + 1u + length, HOLE, grown - length);
        poke_new(array_object + ARRAY_ELEMENTS, join(TAG_BLOCK, block));
    }
    poke_new(block + 1u + length, value);
    poke_new(array_object + ARRAY_LENGTH, box_bits(length + 1u));
    return length + 1u;
}
