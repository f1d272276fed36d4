// How a GPU lane gets from the interpreter into compiled functions.

// The segment that starts at a record or a pc, or `SEGMENT_NONE`. The table always has a free entry.
fn find_entry(at: u32) -> u32 {
    let last = low(heap[launch.entries]);
    var index = (at * TABLE_FACTOR) >> 12u;
    var entry: u64;
    loop {
        entry = heap[launch.entries + 1u + (index & last)];
        if low(entry) == at || low(entry) == 0u {
            break;
        }
        index += 1u;
    }
    return high(entry);
}

// Whether the last arrival has compiled code, which the lane then goes on with.
fn is_hot() -> bool {
    if !has_functions() || arrival == 0u {
        return false;
    }
    let segment = find_entry(arrival);
    set_row(ROW_SEGMENT, segment);
    return segment != SEGMENT_NONE;
}

// The host shares out the time among the pipelines, by what these two tell it.
fn fuel_for(pipeline: u32, usual: u32) -> u32 {
    if !has_functions() {
        return usual;
    }
    return atomicLoad(&control[CONTROL_PIPELINES + pipeline * PIPELINE_ENTRIES + PIPELINE_FUEL]);
}

fn count_turns(pipeline: u32, fuel_left: i32) {
    if has_functions() {
        let entry = CONTROL_PIPELINES + pipeline * PIPELINE_ENTRIES + (lane >> 5u) % PIPELINE_COUNTERS;
        atomicAdd(&control[entry + PIPELINE_TURNS], fuel_for(pipeline, 0u) - bitcast<u32>(fuel_left));
        if fuel_left <= 0 {
            atomicAdd(&control[entry + PIPELINE_STALLS], 1u);
        }
    }
}
