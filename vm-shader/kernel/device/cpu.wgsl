// Addressing on the CPU. Each thread binds a stack of its own, and arenas lie in the heap's mapping.

// For each pc, the last study that watched a lane there.
@group(0) @binding(10) var<storage, read_write> stamps: array<u32>;

const ITERATION_STRIDE = 1u;

// Whether a lane that is being studied, but is not watched just now, has reached new code.
fn has_strayed() -> bool {
    return IN_LANE && launch.stamp != 0u && launch.is_watched == 0u && stamps[pc] != launch.stamp;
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

// Only the GPU has pipelines.
fn fuel_for(pipeline: u32, usual: u32) -> u32 {
    return usual;
}

fn count_turns(pipeline: u32, fuel_left: i32) {
}

// Nothing kills a thread in the middle of a dispatch.
fn sign_off() {
}
