// Addressing on the GPU. The lanes of a group interleave their stacks and arenas, so that the same
// access by all of them touches adjacent memory.

var<private> lane: u32;
var<private> stack_start: u32;
var<private> arena_start: u32;

// Arenas interleave in runs of this many bits of address, so a lane alone still fills a sector.
const ARENA_RUN_BITS = 2u;

// How far apart the iterations of a compiled lane's run are.
const ITERATION_STRIDE = 32u;

fn has_strayed() -> bool {
    return false;
}

fn is_novel() -> bool {
    return false;
}

// Returns whether the thread is a lane.
fn find_lane(thread: u32) -> bool {
    let member = thread & 31u;
    let first = (thread >> 5u) << launch.group_shift;
    lane = first + member;
    stack_start = first * launch.stack_slots + member;
    let among_arenas = lane & ((1u << launch.arena_shift) - 1u);
    arena_start = (lane - among_arenas) * 2u * launch.arena_half + (among_arenas << ARENA_RUN_BITS);
    return (member >> launch.group_shift) == 0u && lane < launch.lane_count;
}

fn row_index(row: u32) -> u32 {
    return row * launch.lane_count + lane;
}

fn slot_index(slot: u32) -> u32 {
    return stack_start + (slot << launch.group_shift);
}

fn arena_index(address: u32) -> u32 {
    let offset = address - ARENA_BASE;
    let in_run = offset & ((1u << ARENA_RUN_BITS) - 1u);
    return arena_start + ((offset - in_run) << launch.arena_shift) + in_run;
}

// Reads a word with no check.
fn peek(address: u32) -> u64 {
    if in_arena(address) {
        return arena[arena_index(address)];
    }
    return heap[address];
}

// Writes a word with no check.
fn poke(address: u32, value: u64) {
    if in_arena(address) {
        arena[arena_index(address)] = value;
    } else {
        heap[address] = value;
    }
}

// Writes a word of a cell that was just allocated.
fn poke_new(address: u32, value: u64) {
    if IN_LANE {
        arena[arena_index(address)] = value;
    } else {
        heap[address] = value;
    }
}

// Proves to the host that the lane has come to the end of this dispatch. Neighbours use
// neighbouring counters, so they do not wait for each other.
fn sign_off() {
    atomicAdd(&control[CONTROL_SIGNATURES + lane % SIGNATURE_COUNTERS], 1u);
}
