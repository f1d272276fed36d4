// How compiled functions reach memory by its addresses. These replace the kernel's own accessors.
//
// NVIDIA's driver checks the bounds of each access to a binding with several instructions, and its
// compile time grows faster than their number. An access by address takes one, and is not checked.

// The host turns an index of these into the address of a byte.
@group(0) @binding(ADDRESSED_WORDS) var<storage, read_write> words_at: array<u64>;
@group(0) @binding(ADDRESSED_HALVES) var<storage, read_write> halves_at: array<u32>;

alias Location = u64;

// Where the word 0 of each would be, and how far apart the lane's slots are.
var<private> heap_location: Location;
var<private> arena_location: Location;
var<private> stack_location: Location;
var<private> slot_bytes: u32;

fn find_buffers() {
    heap_location = join(launch.heap_high, launch.heap_low);
    arena_location = join(launch.arena_high, launch.arena_low) + (u64(arena_start) - u64(ARENA_BASE)) * 8lu;
    stack_location = join(launch.stack_high, launch.stack_low) + u64(stack_start) * 8lu;
    slot_bytes = 8u << launch.group_shift;
}

fn running_frame() -> Location {
    return stack_location + u64(base) * u64(slot_bytes);
}

fn local(frame: Location, number: u32) -> u64 {
    return words_at[frame + u64(number) * u64(slot_bytes)];
}

fn set_local(frame: Location, number: u32, value: u64) {
    words_at[frame + u64(number) * u64(slot_bytes)] = value;
}

fn slot(number: u32) -> u64 {
    return local(stack_location, number);
}

fn set_slot(number: u32, value: u64) {
    set_local(stack_location, number, value);
}

fn locate(address: u32) -> Location {
    return select(heap_location, arena_location, address >= ARENA_BASE) + u64(address) * 8lu;
}

// The words of one cell share the work of finding it.
fn peek_at(address: u32, words: u32) -> u64 {
    return words_at[locate(address) + u64(words) * 8lu];
}

fn poke_at(address: u32, words: u32, value: u64) {
    words_at[locate(address) + u64(words) * 8lu] = value;
}

fn poke_new_at(address: u32, words: u32, value: u64) {
    words_at[arena_location + u64(address) * 8lu + u64(words) * 8lu] = value;
}

fn peek(address: u32) -> u64 {
    return peek_at(address, 0u);
}

fn poke(address: u32, value: u64) {
    poke_at(address, 0u, value);
}

fn poke_new(address: u32, value: u64) {
    poke_new_at(address, 0u, value);
}

fn page_flags(page: u32) -> u32 {
    return halves_at[join(launch.pages_high, launch.pages_low) + u64(page) * 4lu];
}
