// How a compiled lane takes its iterations. It takes a run of them at a time: a CPU lane its whole
// batch, and a GPU lane every 32nd of a range, so that neighbouring lanes use neighbouring data.

var<private> iteration: u32;
var<private> run_end: u32;
// The parent's entry, its frame, its first iteration and its outer iteration.
var<private> parent_entry: u32;
var<private> origin: u32;
var<private> first_iteration: u32;
var<private> outer_iteration: u32;
// Where the run or the parent ends.
var<private> stop_at: u32;
// What the iteration has done to shared memory. With both, it cannot be started again.
var<private> effects: u32;

const HAS_READ = 1u;
const HAS_WRITTEN = 2u;

fn note_effects(done: u32) {
    if ON_GPU {
        effects |= done;
    }
}

fn take_run() {
    run_end = atomicLoad(&control[CONTROL_END]);
    if ON_GPU {
        let ticket = atomicAdd(&control[CONTROL_NEXT], 1u);
        let start = launch.slice_start + (ticket - ticket % ITERATION_STRIDE) * launch.run_length;
        iteration = start + ticket % ITERATION_STRIDE;
        run_end = min(run_end, start + ITERATION_STRIDE * launch.run_length);
    } else {
        iteration = atomicExchange(&control[CONTROL_NEXT], run_end);
    }
}

// This keeps fuel out of a CPU lane's hottest loop.
const ITERATIONS_PAID_AT_ONCE = 1024u;

fn locate_iteration() {
    origin = launch.root_frame;
    // Rounding gives a resumed iteration the end that its windows were checked for.
    stop_at = select(min(run_end, (iteration | (ITERATIONS_PAID_AT_ONCE - 1u)) + 1u), run_end, ON_GPU);
    parent_entry = launch.parents;
    if IS_INNER {
        let parent = find_parent(iteration);
        parent_entry = parent;
        origin = low(heap[parent]);
        first_iteration = high(heap[parent]);
        outer_iteration = low(heap[parent + 1u]);
        if parent + PARENT_WORDS != launch.parents + launch.parent_count * PARENT_WORDS {
            stop_at = min(stop_at, high(heap[parent + PARENT_WORDS]));
        }
    }
}

// Returns false if there are no more.
fn find_iteration() -> bool {
    if iteration >= run_end {
        take_run();
        if iteration >= run_end {
            return false;
        }
    }
    locate_iteration();
    if !ON_GPU {
        adopt_frame(origin);
        set_row(ROW_ORIGIN, origin);
    }
    return true;
}

// Ends an iteration. Returns whether the next can follow at once.
fn step_iteration() -> bool {
    keep_partials();
    iteration += ITERATION_STRIDE;
    if ON_GPU {
        effects = 0u;
        return iteration < stop_at && may_turn_again();
    }
    if iteration < stop_at {
        return !wants_room();
    }
    fuel -= select(0, i32(ITERATIONS_PAID_AT_ONCE), iteration % ITERATIONS_PAID_AT_ONCE == 0u);
    return false;
}

fn draw() -> Real {
    return real(draw_in_lane(select(iteration, outer_iteration, IS_INNER), iteration - first_iteration));
}

// Returns whether the lane has compiled code to run.
fn resume_lane() -> bool {
    let status = row(ROW_STATUS);
    if status == STATUS_NEW {
        start_lane(LANE_FRAME);
    } else if ON_GPU && (status != STATUS_RUNNING || row(ROW_SEGMENT) < FIRST_SEGMENT) {
        return false;
    }
    iteration = row(ROW_ITERATION);
    run_end = row(ROW_RUN_END);
    if ON_GPU {
        run_end = min(run_end, atomicLoad(&control[CONTROL_END]));
    }
    if row(ROW_SEGMENT) != FIRST_SEGMENT {
        if ON_GPU && iteration >= run_end {
            stop_with(STATUS_DONE);
            return false;
        }
        effects = row(ROW_EFFECTS);
        locate_iteration();
    }
    return true;
}

// A GPU lane has no exits that rebuild frames. The interpreter runs the whole iteration instead.
fn hand_back_iteration() {
    count_exit(detail, iteration);
    for (var number = 0u; number < LANE_SLOTS; number++) {
        set_slot(number, UNDEFINED);
    }
    // The host gives every lane at least this much.
    reserve_stack(LANE_FRAME + launch.copied_slots);
    set_row(ROW_SEGMENT, SEGMENT_REDO);
    set_row(ROW_PC, NEXT_ITERATION_PC);
    set_row(ROW_BASE, LANE_FRAME);
    set_row(ROW_ORIGIN, 0u);
    set_row(ROW_STREAM_PART, NO_STREAM);
    outcome = select(STATUS_RUNNING, STATUS_STRANDED, effects == (HAS_READ | HAS_WRITTEN));
}

fn suspend_lane(segment: u32) {
    set_row(ROW_ITERATION, iteration);
    set_row(ROW_RUN_END, run_end);
    if ON_GPU && outcome == STATUS_EXIT {
        hand_back_iteration();
    } else {
        let has_folded = HAS_PARTIALS && segment != FIRST_SEGMENT;
        set_row(ROW_EFFECTS, select(effects, HAS_READ | HAS_WRITTEN, has_folded));
        keep_partials();
    }
    if !ON_GPU {
        set_row(ROW_OUTER, select(iteration, outer_iteration, IS_INNER));
        set_row(ROW_TURN, iteration - first_iteration);
    }
    flush_partials();
}
