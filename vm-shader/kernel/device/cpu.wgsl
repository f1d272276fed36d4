// Addressing on the CPU. Each thread binds a stack of its own, and arenas lie in the heap's mapping.

fn find_lane(thread: u32) -> bool {
    return true;
}

fn row_index(row: u32) -> u32 {
    return row;
}

fn slot_index(slot: u32) -> u32 {
    return slot;
}

// Reads a word with no check.
fn peek(address: u32) -> u64 {
    return heap[address];
}

// Writes a word with no check.
fn poke(address: u32, value: u64) {
    heap[address] = value;
}

// Writes a word of a cell that was just allocated.
fn poke_new(address: u32, value: u64) {
    heap[address] = value;
}
