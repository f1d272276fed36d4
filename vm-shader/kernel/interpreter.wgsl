// The entry point that runs bytecode, and how a lane starts and stops.

fn fetch() {
    let head = program[pc];
    let constant = program[pc + 1u];
    code = low(head);
    b = select(slot(base + (high(head) & 0xFFFFu)), constant, (code & 128u) != 0u);
    c = select(slot(base + (high(head) >> 16u)), constant, (code & 256u) != 0u);
}

// Takes an instruction on from where the quick loop left it. Each family starts by clearing the
// inputs of its routines, which tells the compiler that they need no registers anywhere else.
fn step(action: u32) -> u32 {
    trap = 0u;
    trap_detail = 0u;
    link = 0lu;
    var next = action;
    if ON_GPU && IN_LANE && pc == launch.tail_pc {
        next = park_iteration();
    } else if opcode() >= FIRST_BULK_OP {
        next = BULK;
    } else if opcode() >= FIRST_ACCESS_OP {
        next = step_with_access();
    } else {
        if opcode() >= FIRST_SIMPLE_OP {
            next = dispatch_simple();
        }
        if next == COMPARE_SAME {
            next = compare_same();
        } else if next == LOOP_EVENT {
            next = handle_loop_event();
        } else if next == PROBE_SHAPE {
            next = probe_shape();
        }
    }
    if next <= JUMPED {
        return next;
    }
    if next == BULK {
        next = step_in_bulk();
    }
    if next == SLOW_PATH || next == CALL_BUILTIN {
        if trap != 0u {
            return STOP;
        }
        if next == SLOW_PATH {
            next = take_slow_path();
        }
        if next == CALL_BUILTIN {
            next = pass_to_builtin();
        }
    }
    if next == CALL {
        return enter_function();
    }
    if next == RETURN {
        return leave_function();
    }
    return next;
}

// Runs until the lane stops or its fuel is gone, and returns its status. A CPU lane spends fuel on
// each instruction. A GPU lane spends it on each turn, which is a straight run of code or a wait.
fn run_until_stopped() -> u32 {
    // A watched interpreter gets its fuel a step at a time, so that others pay for no further test.
    let withheld = select(0u, launch.fuel, !ON_GPU && launch.is_watched != 0u);
    if !ON_GPU {
        set_row(ROW_FUEL_LEFT, withheld);
    }
    var fuel = fuel_for(PIPELINE_OF_INTERPRETER, launch.fuel - withheld);
    if !ON_GPU && row(ROW_IS_STEPPING) != 0u {
        fuel = 1u;
    }
    // Some drivers end long loops without a word, which leaves this in place.
    var status = STATUS_UNSUITED;
    loop {
        if fuel == 0u {
            unlikely();
            if ON_GPU || row(ROW_FUEL_LEFT) == 0u || is_novel() {
                status = STATUS_RUNNING;
                break;
            }
            set_row(ROW_FUEL_LEFT, row(ROW_FUEL_LEFT) - 1u);
            fuel = 1u;
        }
        fuel -= 1u;
        let end = end_of_turn(fuel);
        var next = CONTINUE;
        note_arrival(0u);
        while !ON_GPU || pc < end {
            next = run_quickly(end);
            if next > JUMPED {
                next = step(next);
            }
            if !ON_GPU || next != CONTINUE {
                break;
            }
        }
        if next == STOP {
            status = trap;
            break;
        }
        if next == JUMPED && (has_strayed() || is_hot()) {
            status = select(STATUS_HOT, STATUS_RUNNING, ON_GPU);
            break;
        }
    }
    if !ON_GPU {
        set_row(ROW_FUEL_LEFT, row(ROW_FUEL_LEFT) + fuel);
    }
    count_turns(PIPELINE_OF_INTERPRETER, bitcast<i32>(fuel));
    return status;
}

fn start_lane(high_water: u32) {
    let arena_end = launch.arena_start + launch.arena_half;
    set_row(ROW_PC, NEXT_ITERATION_PC);
    set_row(ROW_BASE, LANE_FRAME);
    set_row(ROW_ITERATION, 0u);
    set_row(ROW_TOP, launch.arena_start);
    set_row(ROW_KEPT_TOP, launch.arena_start);
    set_row(ROW_LIMIT, arena_end);
    set_row(ROW_REMEMBERED_END, arena_end);
    set_row(ROW_STACK_LIMIT, launch.stack_slots);
    set_row(ROW_ORIGIN, 0u);
    set_row(ROW_FRESH_TOP, 0u);
    set_row(ROW_FRESH_LIMIT, 0u);
    set_row(ROW_COLLECTIONS, 0u);
    set_row(ROW_ROOTS, ROOTS_NONE);
    set_row(ROW_SEGMENT, select(SEGMENT_NONE, FIRST_SEGMENT, launch.is_compiled != 0u));
    set_row(ROW_RUN_END, 0u);
    set_row(ROW_TAKEN, 0u);
    set_row(ROW_UNSETTLED, 0u);
    set_row(ROW_STREAM_PART, NO_STREAM);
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
    if select(row(ROW_SEGMENT) >= FIRST_SEGMENT, launch.is_compiled != 0u, status == STATUS_NEW) {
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
            sign_off();
            return;
        }
        if status == STATUS_NEW {
            start_lane(LANE_FRAME + launch.copied_slots + FRAME_SLACK);
        }
    }
    pc = row(ROW_PC);
    base = row(ROW_BASE);
    let status = run_until_stopped();
    set_row(ROW_PC, pc);
    set_row(ROW_BASE, base);
    if status == STATUS_TOKEN {
        trap_detail = target_of(trap_detail);
    }
    set_row(ROW_DETAIL, trap_detail);
    if status == STATUS_NEEDS_ROOM || !IN_LANE || !ON_GPU {
        // Surplus arguments may lie above the frame.
        var slots = 0u;
        if is_object(slot(base + FRAME_CALLEE)) {
            slots = max(frame_size(), FRAME_ARGUMENTS + passed_count());
        }
        set_row(ROW_STACK_TOP, min(base + slots, row(ROW_HIGH_WATER)));
    }
    stop_with(status);
    sign_off();
}
