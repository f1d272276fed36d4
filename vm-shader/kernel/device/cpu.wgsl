// Addressing on the CPU. Each thread binds a stack of its own, and arenas lie in the heap's mapping.

// For each pc, how often the spine has jumped there, or when a lane was last watched there.
@group(0) @binding(10) var<storage, read_write> heat: array<u32>;

const ITERATION_STRIDE = 1u;

fn is_hot() -> bool {
    if launch.heat_limit == 0u {
        return false;
    }
    if IN_LANE {
        return launch.is_watched == 0u && heat[pc] != launch.heat_limit;
    }
    heat[pc] += 1u;
    return bitcast<i32>(heat[pc]) >= bitcast<i32>(launch.heat_limit);
}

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

// Nothing kills a thread in the middle of a dispatch.
fn sign_off() {
}
