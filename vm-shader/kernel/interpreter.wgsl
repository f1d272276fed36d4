// The entry point that runs bytecode, and how a lane starts and stops.

// Nothing that a routine is given outlives its instruction. Saying so frees the processor's registers.
fn forget_instruction() {
    trap = 0u;
    place = 0u;
    cell = 0u;
    holder = 0u;
    holder_header = 0lu;
    key = 0u;
    found = 0u;
    count = 0u;
    copied = 0u;
    first_slot = 0u;
    filler = 0lu;
    made = 0lu;
    copy_from = 0u;
    callee = 0lu;
    receiver = 0lu;
    window = 0u;
    argument_count = 0u;
    return_mode = 0u;
    builtin_cell = 0u;
}

fn fetch() {
    let head = program[pc];
    let constant = program[pc + 1u];
    code = low(head);
    b = select(slot(base + (high(head) & 0xFFFFu)), constant, (code & 128u) != 0u);
    c = select(slot(base + (high(head) >> 16u)), constant, (code & 256u) != 0u);
}

// Runs one instruction. A routine can hand over only to one further down.
fn step() -> u32 {
    forget_instruction();
    fetch();
    var next = dispatch();
    if next <= STOP {
        return next;
    }
    switch next {
        case GET_ELEMENT: { next = get_element(); }
        case SET_ELEMENT: { next = set_element(); }
        case GET_PROPERTY: { next = get_cached_property(); }
        case SET_PROPERTY: { next = set_cached_property(); }
        case CONSTRUCT: { next = construct(); }
        case COMPARE_SAME: { next = compare_same(); }
        case LOOP_EVENT: { next = handle_loop_event(); }
        case PROBE_SHAPE: { next = probe_shape(); }
        default: {}
    }
    if next == LOOK_UP {
        next = look_up();
    }
    switch next {
        case READ_SLOT: { next = read_slot(); }
        case ADD_SLOT: { next = add_slot(); }
        case INITIALISE: { next = initialise_cell(); }
        default: {}
    }
    switch next {
        case LOAD: { next = load_place(); }
        case STORE: { next = store_place(); }
        case TYPED_ACCESS: { next = access_typed(); }
        case COPY: { next = copy_words(); }
        case UNPACK: { next = unpack(); }
        default: {}
    }
    if next <= STOP {
        return next;
    }
    if next == SLOW_PATH {
        next = take_slow_path();
    }
    if next == CALL_BUILTIN {
        next = pass_to_builtin();
    }
    if next == CALL {
        return enter_function();
    }
    if next == RETURN {
        return leave_function();
    }
    return next;
}

fn start_lane() {
    let arena_end = launch.arena_start + launch.arena_half;
    set_row(ROW_PC, NEXT_ITERATION_PC);
    set_row(ROW_BASE, LANE_FRAME);
    set_row(ROW_ITERATION, 0u);
    set_row(ROW_TOP, launch.arena_start);
    set_row(ROW_LIMIT, arena_end);
    set_row(ROW_REMEMBERED_END, arena_end);
    set_row(ROW_STACK_LIMIT, launch.stack_slots);
    set_row(ROW_ORIGIN, 0u);
    set_row(ROW_FRESH_TOP, 0u);
    set_row(ROW_FRESH_LIMIT, 0u);
    set_row(ROW_COLLECTIONS, 0u);
    set_row(ROW_ROOTS, ROOTS_NONE);
    let high_water = LANE_FRAME + launch.copied_slots + FRAME_SLACK;
    for (var number = 0u; number < high_water; number++) {
        set_slot(number, UNDEFINED);
    }
    set_row(ROW_HIGH_WATER, high_water);
}

// Saves the status. GPU lanes also tell each other, since no host is watching.
fn stop_with(status: u32) {
    set_row(ROW_STATUS, status);
    if !(ON_GPU && IN_LANE) {
        return;
    }
    if status >= STATUS_HOST_CALL {
        atomicMin(&control[CONTROL_END], select(0u, row(ROW_ITERATION), status >= STATUS_CONFLICT));
        atomicStore(&control[CONTROL_FAILED], 1u);
    }
    if status >= STATUS_HOST_CALL || status == STATUS_DONE {
        atomicAdd(&control[CONTROL_RETIRED], 1u);
    }
}

// Whether a GPU lane has anything to run in this dispatch.
fn may_run(status: u32) -> bool {
    if status > STATUS_RUNNING && status != STATUS_NEEDS_LOG {
        return false;
    }
    if status != STATUS_NEW && row(ROW_ITERATION) >= atomicLoad(&control[CONTROL_END]) {
        // Between iterations it must ask for another, to learn whether it has results to move.
        if row(ROW_PC) != NEXT_ITERATION_PC {
            stop_with(STATUS_DONE);
            return false;
        }
    }
    return true;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn run(@builtin(global_invocation_id) thread: vec3<u32>) {
    if !find_lane(thread.x) {
        return;
    }
    if IN_LANE {
        let status = row(ROW_STATUS);
        if ON_GPU && !may_run(status) {
            return;
        }
        if status == STATUS_NEW {
            start_lane();
        }
    }
    pc = row(ROW_PC);
    base = row(ROW_BASE);
    var fuel = launch.fuel;
    // Some drivers end long loops without a word, which leaves this in place.
    var status = STATUS_UNSUITED;
    loop {
        if IN_LANE || ON_GPU {
            if fuel == 0u {
                status = STATUS_RUNNING;
                break;
            }
            fuel -= 1u;
        }
        if is_my_turn(fuel) {
            if step() == STOP {
                status = trap;
                set_row(ROW_CELL, cell);
                break;
            }
        }
    }
    set_row(ROW_PC, pc);
    set_row(ROW_BASE, base);
    set_row(ROW_FUEL_LEFT, fuel);
    if status == STATUS_NEEDS_ROOM || !IN_LANE || !ON_GPU {
        // Surplus arguments may lie above the frame.
        var slots = 0u;
        if is_object(slot(base + FRAME_CALLEE)) {
            slots = max(frame_size(), FRAME_ARGUMENTS + passed_count());
        }
        set_row(ROW_STACK_TOP, min(base + slots, row(ROW_HIGH_WATER)));
    }
    stop_with(status);
}
