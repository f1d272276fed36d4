// Has one of the kernel's handlers run an instruction, on operands in the outgoing frame.

// For `STEPS`: the distance to that frame, and the segment to go on with.
var<private> step_frame: u32;
var<private> step_continuation: u32;

fn step_at(instruction: u32, distance: u32, continuation: u32) -> u32 {
    pc = instruction;
    step_frame = distance;
    step_continuation = continuation;
    return STEPS;
}

fn fill_own_words() -> u32 {
    op_fill_words();
    if count != 0u && first_word < ARENA_BASE {
        return STOP;
    }
    fill_new(first_word, first_word + count, filler);
    return CONTINUE;
}

// A handler that stops has had no effect. The exit for that has the number of the continuation.
fn take_step() -> u32 {
    base += step_frame;
    set_row(ROW_TOP, room_top);
    trap = 0u;
    // An operand that is not a register may name any slot, and nothing checks an address here.
    let head = program[pc];
    let last = high_water - 1u;
    code = low(head);
    b = select(slot(min(base + (high(head) & 0xFFFFu), last)), program[pc + 1u], (code & 128u) != 0u);
    c = select(slot(min(base + (high(head) >> 16u), last)), program[pc + 1u], (code & 256u) != 0u);
    let next = run_handler();
    base -= step_frame;
    room_top = row(ROW_TOP);
    room_limit = row(ROW_LIMIT);
    return select(FIRST_EXIT, 0u, next == CONTINUE) + step_continuation;
}
