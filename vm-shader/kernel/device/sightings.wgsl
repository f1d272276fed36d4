// While the host gathers feedback, the CPU's interpreter stops only before an instruction that may
// show it something new. This file must sum up all that the specialiser's observer looks at.

// A table of hashes, and then a summary of the calls that led to each frame.
@group(0) @binding(11) var<storage, read_write> sightings: array<u64>;

// The first run of an instruction may take a slow path that later ones do not need.
const SIGHTINGS_WANTED = 2lu;
const MAX_PROBES = 8u;

fn mixed_in(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word) * 0x9E3779B97F4A7C15lu;
    return product ^ (product >> 32u);
}

// A Bloom filter of the calling instructions, so that deeper recursion soon looks the same.
fn calling_context() -> u64 {
    let frame_link = slot(base + FRAME_LINK);
    let caller = base - (u32(frame_link >> LINK_WINDOW_SHIFT) & 0xFFFFu);
    let bits = low(frame_link) * TABLE_FACTOR;
    let own = (1lu << (bits >> 26u)) | (1lu << ((bits >> 20u) & 63u));
    let context = sightings[SIGHTING_SLOTS + caller % SIGHTING_FRAMES] | own;
    sightings[SIGHTING_SLOTS + base % SIGHTING_FRAMES] = context;
    return mixed_in(context, u64(low(frame_link)));
}

fn sort_of(value: u64) -> u64 {
    let is_arena_cell = is_pointer(value) && low(value) >= ARENA_BASE;
    return join(max(high(value), TAG_INT - 1u), u32(is_arena_cell) + 2u * u32(value == FLOAT_SIGN));
}

fn is_negative(number: u64) -> bool {
    return select(high(number), low(number), is_int(number)) >= INT_SIGN;
}

// What decides the path of an access, beyond the tags of its operands.
fn sort_of_access() -> u64 {
    var hash = 0lu;
    if is_object(b) {
        hash = heap[low(b)];
        if class_of(hash) == CLASS_ARRAY || is_numeric_array_class(class_of(hash)) {
            let is_outside = is_int(c) && low(c) >= low(heap[low(b) + ARRAY_LENGTH]);
            hash = mixed_in(hash, sort_of(heap[low(b) + ARRAY_ELEMENTS]) + 4lu * u64(is_outside));
        }
        if is_string(c) {
            hash = mixed_in(hash, heap[low(c) + KEY_WORD]);
        }
    }
    return hash;
}

fn situation() -> u64 {
    fetch();
    var hash = mixed_in(mixed_in(calling_context(), u64(pc)), sort_of(b));
    hash = mixed_in(hash, sort_of(c));
    if opcode() >= FIRST_ACCESS_OP {
        hash = mixed_in(hash, sort_of_access());
    }
    if opcode() == OP_REMAINDER {
        hash += u64(is_negative(b) || is_negative(c));
    } else if opcode() == OP_ALLOCATE_OBJECT {
        hash += join(low(listed(0u)), low(listed(2u)));
    } else if opcode() == OP_CALL_LIST || opcode() == OP_CONSTRUCT_LIST {
        hash += heap[low(slot(base + extra())) + ARRAY_LENGTH];
    }
    if row(ROW_LAST_PC) + INSTRUCTION_WORDS == pc {
        let result = (low(program[pc - INSTRUCTION_WORDS]) >> 10u) & 0xFFFFu;
        hash = mixed_in(hash, sort_of(slot(base + result)));
    }
    return mixed_in(hash, 0lu) << 2u;
}

// `ROW_LAST_PC` is left alone at a stop, so the host knows whose result it can see.
fn is_novel() -> bool {
    stamps[pc] = launch.stamp;
    if row(ROW_LAST_PC) == pc + 1u {
        // The host has just seen this.
        set_row(ROW_LAST_PC, pc);
        return false;
    }
    let wanted = situation();
    for (var probe = 0u; probe < MAX_PROBES; probe++) {
        let index = (high(wanted) + probe) % SIGHTING_SLOTS;
        let entry = sightings[index];
        if entry == wanted + SIGHTINGS_WANTED {
            break;
        }
        if entry == 0lu || entry == wanted + 1lu {
            sightings[index] = wanted + (entry & 3lu) + 1lu;
            return true;
        }
    }
    set_row(ROW_LAST_PC, pc);
    return false;
}
