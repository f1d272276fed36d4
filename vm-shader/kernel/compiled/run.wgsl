// The entry point of compiled code. It runs segments until one leaves, or the host is needed.

var<private> fuel: i32;
// The status with which it stops.
var<private> outcome: u32;
// The exit that it left by, or the segment that a host call comes back to.
var<private> detail: u32;

// What going to another segment costs, in turns of a loop.
const SEGMENT_FUEL = 2;
const CPU_OVERDRAFT = 1u << 24u;

fn leave(exit: u32) -> u32 {
    outcome = STATUS_EXIT;
    detail = exit;
    return SEGMENT_NONE;
}

fn give_up() -> u32 {
    unlikely();
    outcome = STATUS_UNSUITED;
    return SEGMENT_NONE;
}

fn stop_for_host(frame: u32, call_pc: u32, segment: u32) -> u32 {
    base += frame;
    set_row(ROW_PC, call_pc);
    outcome = STATUS_HOST_CALL;
    detail = segment;
    return SEGMENT_NONE;
}

fn push_frame(distance: u32, continuation: u32) {
    base += distance;
    set_slot(base - 1u, box_bits(continuation));
}

// The result takes the place of the segment to return to.
fn return_to_caller(result: u64) -> u32 {
    let segment = low(slot(base - 1u));
    set_slot(base - 1u, result);
    return segment;
}

// For a loop that cannot be resumed, so it may overdraw.
fn spend_fuel() -> bool {
    fuel -= 1;
    return fuel > -bitcast<i32>(select(CPU_OVERDRAFT, launch.overdraft, ON_GPU));
}

fn may_turn_again() -> bool {
    fuel -= 1;
    return fuel > 0 && !wants_room();
}

// Returns the segment to go on with, if there is one.
fn run_segments(first: u32) -> u32 {
    var segment = first;
    loop {
        if segment == FIRST_SEGMENT && !find_iteration() {
            outcome = select(STATUS_DONE, STATUS_FINISHING, room_limit != row(ROW_REMEMBERED_END));
            break;
        }
        if fuel <= 0 {
            outcome = STATUS_RUNNING;
            break;
        }
        if wants_room() {
            outcome = STATUS_NEEDS_ROOM;
            break;
        }
        segment = run_segment(segment);
        fuel -= SEGMENT_FUEL;
        if segment == SEGMENT_NONE {
            break;
        }
    }
    return segment;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn compiled(@builtin(global_invocation_id) thread: vec3<u32>) {
    if !find_lane(thread.x) {
        return;
    }
    if !resume_lane() {
        sign_off();
        return;
    }
    base = row(ROW_BASE);
    room_top = row(ROW_TOP);
    room_limit = row(ROW_LIMIT);
    fuel = bitcast<i32>(launch.compiled_fuel);
    var segment = row(ROW_SEGMENT);
    outcome = STATUS_NO_STACK;
    if segment != FIRST_SEGMENT || (ON_GPU && SEGMENTS == 1u) || reserve_stack(base + FRAME_EXTENT) {
        // Some drivers end long loops without a word, which leaves this in place.
        outcome = STATUS_UNSUITED;
        segment = run_segments(segment);
    }
    set_row(ROW_BASE, base);
    set_row(ROW_TOP, room_top);
    set_row(ROW_LIMIT, room_limit);
    set_row(ROW_SEGMENT, select(segment, detail, outcome == STATUS_HOST_CALL));
    set_row(ROW_DETAIL, select(detail, launch.low_water + EXIT_WORDS, outcome == STATUS_NEEDS_ROOM));
    let is_empty = ON_GPU && segment == FIRST_SEGMENT;
    set_row(ROW_STACK_TOP, min(base + select(FRAME_EXTENT, 0u, is_empty), row(ROW_HIGH_WATER)));
    suspend_lane(segment);
    stop_with(outcome);
    sign_off();
}
