// The tests of splittable loops: where the spine offers a loop to the host, and where a lane goes
// from one iteration to the next.
//
// The instruction's third word holds the loop's record (low) and its watch register (high). The
// record holds the least trip count that interests the host (low), and the watch for shorter runs.

fn watch_slot() -> u32 {
    return base + high(program[pc + 2u]);
}

fn test_loop(or_equal: bool) -> u32 {
    let is_watched = low(slot(watch_slot())) != WATCH_IDLE;
    if is_watched {
        return LOOP_EVENT;
    }
    if !both_numbers() {
        return SLOW_PATH;
    }
    if IN_LANE && !ON_GPU {
        set_row(ROW_INNER_TURNS, row(ROW_INNER_TURNS) + 1u);
    }
    return jump_if(is_less(b, c, or_equal));
}

fn op_loop_if_less() -> u32 {
    return test_loop(false);
}

fn op_loop_if_less_equal() -> u32 {
    return test_loop(true);
}

fn handle_loop_event() -> u32 {
    let watch = low(slot(watch_slot()));
    if IN_LANE && watch == WATCH_LAUNCHED {
        return finish_iteration();
    }
    if !both_numbers() {
        return SLOW_PATH;
    }
    let goes_on = is_less(b, c, opcode() == OP_LOOP_IF_LESS_EQUAL);
    if IN_LANE {
        set_slot(watch_slot(), box_bits(WATCH_IDLE));
        if goes_on && pc == launch.park_pc && base == launch.park_base {
            return park_iteration();
        }
        return jump_if(goes_on);
    }
    if !goes_on {
        return jump_if(false);
    }
    var counter = watch;
    if watch == WATCH_ENTERING {
        let record = program[extra()];
        if float_less_equal(float_from_u32(low(record)), float_sub(double_of(c), double_of(b))) {
            return halt(STATUS_AT_LOOP);
        }
        counter = high(record);
        set_slot(watch_slot(), box_bits(counter));
    }
    // A counter is the turns so far, then the turn at which the host wants another look.
    if counter != WATCH_IDLE {
        if program[counter] >= program[counter + 1u] {
            return halt(STATUS_AT_LOOP);
        }
        program[counter] += 1lu;
    }
    return jump_if(true);
}

fn park_iteration() -> u32 {
    b = box_bits(base + frame_size());
    c = box_bits(base);
    return call_builtin(CELL_PARK_ITERATION, RETURN_TO_HOST);
}

fn op_leave_loop() -> u32 {
    if IN_LANE && low(b) == WATCH_LAUNCHED {
        return halt(STATUS_LEFT_LOOP);
    }
    return advance();
}

// The guessed value of a stepped register after `turns` turns from the frame at `origin`.
fn stepped_value(entry: u64, origin: u32, turns: u32) -> u64 {
    let start = heap[origin + low(entry)];
    return join(high(start), low(start) + turns * high(entry));
}

// The counter and the bound are among the stepped registers, so checking them also settles the test.
fn finish_iteration() -> u32 {
    let origin = row(ROW_ORIGIN);
    let turns = row(ROW_TURN) + 1u;
    for (var index = 0u; index < launch.stepped_count; index++) {
        let entry = heap[launch.stepped + index];
        if slot(base + low(entry)) != stepped_value(entry, origin, turns) {
            raise(STATUS_MISGUESSED, low(entry));
        }
    }
    if trap != 0u {
        return STOP;
    }
    if launch.has_folds != 0u {
        return call_builtin(CELL_FLUSH_FOLDS, RETURN_TO_HOST);
    }
    return end_iteration();
}

fn end_iteration() -> u32 {
    base = LANE_FRAME;
    pc = NEXT_ITERATION_PC;
    return JUMPED;
}

// The last parent whose first iteration is not above this one.
fn find_parent(iteration: u32) -> u32 {
    var first = 0u;
    var span = launch.parent_count;
    while span > 1u {
        let half = span >> 1u;
        if high(heap[launch.parents + (first + half) * PARENT_WORDS]) <= iteration {
            first += half;
        }
        span -= half;
    }
    return launch.parents + first * PARENT_WORDS;
}

// An iteration leaves the registers that matter as it found them, or they are stepped.
fn adopt_frame(frame: u32) {
    if frame != row(ROW_ORIGIN) {
        for (var index = 0u; index < launch.copied_slots; index++) {
            set_slot(LANE_FRAME + index, heap[frame + index]);
        }
    }
}

fn op_next_iteration() -> u32 {
    if !IN_LANE {
        return halt(STATUS_UNSUITED);
    }
    // Little is alive between iterations, so collecting is cheap there.
    if has_functions() && row(ROW_TOP) - row(ROW_KEPT_TOP) > launch.early_words {
        return halt(STATUS_NEEDS_ROOM);
    }
    // An exit from native code takes room that is not there, and cannot collect.
    if !ON_GPU && launch.is_compiled == 0u && !has_room_to_remember(1u) {
        return STOP;
    }
    if has_copies() {
        if !take_own_iteration() {
            return select(JUMPED, STOP, trap != 0u);
        }
    } else if launch.is_compiled == 0u {
        set_row(ROW_ITERATION, launch.slice_start + atomicAdd(&control[CONTROL_NEXT], 1u));
    } else if row(ROW_SEGMENT) == SEGMENT_REDO {
        set_row(ROW_SEGMENT, SEGMENT_NONE);
    } else {
        set_row(ROW_ITERATION, row(ROW_ITERATION) + ITERATION_STRIDE);
        set_row(ROW_SEGMENT, FIRST_SEGMENT);
        return halt(STATUS_RUNNING);
    }
    let iteration = row(ROW_ITERATION);
    if iteration >= atomicLoad(&control[CONTROL_END]) {
        let has_results = row(ROW_LIMIT) != row(ROW_REMEMBERED_END);
        return halt(select(STATUS_DONE, STATUS_FINISHING, has_results));
    }
    let parent = find_parent(iteration);
    let frame = low(heap[parent]);
    adopt_frame(frame);
    let outer = select(low(heap[parent + 1u]), iteration, launch.phase == PHASE_PLAIN);
    set_row(ROW_OUTER, outer);
    base = launch.start_base;
    pc = launch.start_pc;
    if launch.phase == PHASE_RESUME {
        set_row(ROW_ORIGIN, launch.root_frame);
        set_row(ROW_TURN, outer);
        return JUMPED;
    }
    let turn = iteration - high(heap[parent]);
    set_row(ROW_ORIGIN, frame);
    set_row(ROW_TURN, turn);
    for (var index = 0u; index < launch.stepped_count; index++) {
        let entry = heap[launch.stepped + index];
        set_slot(base + low(entry), stepped_value(entry, frame, turn));
    }
    // The GPU's code for an iteration does not suit another run of the same loop.
    note_arrival(select(pc, NEXT_ITERATION_PC, ON_GPU));
    return JUMPED;
}

// Tells the host that compiled code has guessed wrong, and keeps a sample for it to study.
fn count_exit(exit: u32, in_iteration: u32) {
    atomicAdd(&control[CONTROL_EXITS], 1u);
    let sample = CONTROL_EXIT_SAMPLES + 2u * (exit % EXIT_SAMPLES);
    if atomicMax(&control[sample], ~in_iteration) < ~in_iteration {
        atomicStore(&control[sample + 1u], exit);
    }
}
