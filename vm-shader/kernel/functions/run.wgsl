// The entry point of a pipeline of compiled functions. A lane runs segments until it comes to one that
// another pipeline has, or needs the interpreter or the collector. All its state is then in memory.

var<private> fuel: i32;
// The status with which it stops.
var<private> outcome: u32;

// What going to another segment costs, in turns of a loop.
const SEGMENT_FUEL = 2;

// A segment returns the next one, an exit, `SEGMENT_NONE` for the interpreter, or one of these. The
// driver inlines everything, so each of their routines has one call site.
const RETURNS = FIRST_EXIT - 1u;
const CALLS = FIRST_EXIT - 2u;
const RESUMES = FIRST_EXIT - 3u;
const STEPS = FIRST_EXIT - 4u;
// It has not run, since it is elsewhere or the lane must stop.
const STAYS = FIRST_EXIT - 5u;

// For a loop that starts a segment, and so can be resumed.
fn may_turn_again() -> bool {
    fuel -= 1;
    return fuel > 0;
}

// Any other loop may overdraw.
fn spend_fuel() -> bool {
    fuel -= 1;
    return fuel > -bitcast<i32>(launch.overdraft);
}

fn take_turn(segment: u32, spills: ptr<function, Spills>) -> u32 {
    if base + launch.frame_extent + FRAME_SLACK > high_water {
        if !reserve_stack(base + launch.frame_extent) {
            outcome = STATUS_NO_STACK;
            return STAYS;
        }
        high_water = row(ROW_HIGH_WATER);
    }
    var next = run_segment(segment, spills);
    if next == RETURNS {
        next = return_to_caller();
    } else if next == CALLS || (RESUMES_FRAMES && next == RESUMES) {
        next = enter_callee(RESUMES_FRAMES && next == RESUMES);
    } else if TAKES_STEPS && next == STEPS {
        next = take_step();
    }
    return next;
}

// Returns what the lane goes on with.
fn run_segments(first: u32) -> u32 {
    var spills: Spills;
    var segment = first;
    if segment == SEGMENT_UNWIND {
        segment = find_catcher();
    }
    var has_ended = false;
    loop {
        if segment == SEGMENT_NONE || segment >= FIRST_EXIT || fuel <= 0 || outcome != STATUS_RUNNING {
            has_ended = true;
            break;
        }
        if launch.unaligned_fuel != 0u || is_turn_of(segment) {
            let next = take_turn(segment, &spills);
            if next == STAYS {
                has_ended = true;
                break;
            }
            segment = next;
        }
        fuel -= SEGMENT_FUEL;
    }
    // Some drivers end long loops without a word.
    if !has_ended {
        outcome = STATUS_UNSUITED;
    } else if segment >= FIRST_EXIT {
        leave_by(segment - FIRST_EXIT, &spills);
        segment = SEGMENT_NONE;
    }
    if first == SEGMENT_UNWIND {
        segment = find_entry(pc);
    }
    return segment;
}

fn run_lane() {
    if row(ROW_ITERATION) >= atomicLoad(&control[CONTROL_END]) {
        stop_with(STATUS_DONE);
        return;
    }
    find_buffers();
    pc = row(ROW_PC);
    base = row(ROW_BASE);
    high_water = row(ROW_HIGH_WATER);
    room_top = row(ROW_TOP);
    room_limit = row(ROW_LIMIT);
    returned = slot(LANE_RETURNED);
    fuel = bitcast<i32>(fuel_for(PIPELINE, 0u));
    outcome = STATUS_RUNNING;
    set_row(ROW_SEGMENT, run_segments(row(ROW_SEGMENT)));
    set_row(ROW_PC, pc);
    set_row(ROW_BASE, base);
    set_row(ROW_TOP, room_top);
    set_slot(LANE_RETURNED, returned);
    if outcome == STATUS_NEEDS_ROOM {
        set_row(ROW_DETAIL, wanted_words);
        // Surplus arguments may lie above the frame.
        set_row(ROW_STACK_TOP, min(base + max(live_slots, FRAME_ARGUMENTS + passed_count()), high_water));
    }
    count_turns(PIPELINE, fuel);
    stop_with(outcome);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn compiled(@builtin(global_invocation_id) thread: vec3<u32>) {
    if !find_lane(thread.x) {
        return;
    }
    let segment = row(ROW_SEGMENT);
    if row(ROW_STATUS) == STATUS_RUNNING && (segment == SEGMENT_UNWIND || has_segment(segment)) {
        run_lane();
    }
    sign_off();
}
