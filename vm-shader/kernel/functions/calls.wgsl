// Calls and returns. Frames are the interpreter's, so either kind of code can call the other.

var<private> high_water: u32;
var<private> returned: u64;
// For `CALLS`: the callee's record.
var<private> called: u32;

fn push_frame(frame: Location, distance: u32, continuation: u32) {
    set_local(frame, distance - 1u, join(distance, continuation));
    base += distance;
}

fn return_to_caller() -> u32 {
    if is_from_compiled_code(slot(base + FRAME_LINK)) {
        return pop_frame();
    }
    set_slot(base + FRAME_NEW_TARGET, returned);
    pc = RETURN_PC;
    return SEGMENT_NONE;
}

// A suspended frame's block is where the callee would be, and what it is sent where `this` would.
fn enter_callee(is_suspended: bool) -> u32 {
    var callee = slot(base + FRAME_CALLEE);
    let saved = low(callee) + SUSPENDED_PC;
    if is_suspended {
        callee = peek(saved + FRAME_CALLEE);
        pc = low(peek(saved)) + INSTRUCTION_WORDS;
        called = pc;
    }
    let segment = find_entry(called);
    if segment != SEGMENT_NONE && !is_suspended {
        return segment;
    }
    let bits = code_bits(callee);
    if !reserve_stack(base + (bits & CODE_FRAME_MASK)) {
        outcome = STATUS_NO_STACK;
    } else if is_suspended {
        let sent = slot(base + FRAME_THIS);
        for (var number = FRAME_CALLEE; number < (bits & CODE_FRAME_MASK); number++) {
            set_slot(base + number, peek(saved + number));
        }
        set_slot(base + (low(program[pc - INSTRUCTION_WORDS]) >> 10u), sent);
    } else {
        let parameters = (bits >> CODE_PARAMETERS_SHIFT) & CODE_PARAMETERS_MASK;
        pc = called + RECORD_WORDS + min(passed_count(), parameters) * INSTRUCTION_WORDS;
    }
    high_water = row(ROW_HIGH_WATER);
    return segment;
}

fn fill_parameters(parameters: u32) {
    for (var number = passed_count(); number < parameters; number++) {
        set_slot(base + FRAME_ARGUMENTS + number, UNDEFINED);
    }
}

fn pack_arguments(block: u32, first: u32) {
    for (var number = first; number < passed_count(); number++) {
        poke_new(block + 1u + number - first, slot(base + FRAME_ARGUMENTS + number));
    }
}

// Returns false if the interpreter must do it.
fn spread_arguments(block: u32, values: u32, first: u32) -> bool {
    if values >= LARGE_CELL_WORDS || !reserve_stack(base + first + values) {
        return false;
    }
    high_water = row(ROW_HIGH_WATER);
    for (var number = 0u; number < values; number++) {
        set_slot(base + first + number, peek(block + 1u + number));
    }
    return true;
}
