// Calls and returns. WGSL cannot recurse, so getters and slow paths push a frame like any call.

// For `CALL`. The arguments are already in the window.
var<private> callee: u64;
var<private> receiver: u64;
var<private> window: u32;
var<private> argument_count: u32;
var<private> return_mode: u32;
// For `CALL_BUILTIN`: its cell. It gets `b`, `c`, `made` and `filler`.
var<private> builtin_cell: u32;

fn link_word(mode: u32, distance: u32, passed: u32) -> u64 {
    return u64(pc | (mode << LINK_MODE_SHIFT))
        | (u64(distance) << LINK_WINDOW_SHIFT)
        | (u64(passed) << LINK_COUNT_SHIFT);
}

fn link_mode(link: u64) -> u32 {
    return (low(link) >> LINK_MODE_SHIFT) & 7u;
}

fn passed_count() -> u32 {
    return low(slot(base + FRAME_LINK) >> LINK_COUNT_SHIFT);
}

fn code_bits(function_value: u64) -> u32 {
    return high(peek(low(function_value) + FUNCTION_CODE));
}

fn frame_size() -> u32 {
    return code_bits(slot(base + FRAME_CALLEE)) & CODE_FRAME_MASK;
}

// Makes sure that the slots below `end`, and the slack above them, exist and hold valid values.
fn reserve_stack(end: u32) -> bool {
    let wanted = end + FRAME_SLACK;
    let high_water = row(ROW_HIGH_WATER);
    if wanted <= high_water {
        return true;
    }
    unlikely();
    if wanted > row(ROW_STACK_LIMIT) {
        raise(STATUS_NO_STACK, wanted);
        return false;
    }
    for (var number = high_water; number < wanted; number++) {
        set_slot(number, UNDEFINED);
    }
    set_row(ROW_HIGH_WATER, wanted);
    return true;
}

fn is_callable(value: u64) -> bool {
    return is_object(value)
        && has_any(peek(low(value)), OBJECT_CALLABLE)
        && (code_bits(value) & CODE_NEEDS_NEW) == 0u;
}

fn call_above_frame(function_value: u64, this_value: u64, passed: u32, mode: u32) -> u32 {
    if (code_bits(function_value) & CODE_NEEDS_NEW) != 0u {
        return SLOW_PATH;
    }
    callee = function_value;
    receiver = this_value;
    window = frame_size();
    argument_count = passed;
    return_mode = mode;
    return CALL;
}

fn call_builtin(binding: u32, first: u64, second: u64, third: u64, mode: u32) -> u32 {
    builtin_cell = binding;
    b = first;
    c = second;
    made = third;
    return_mode = mode;
    return CALL_BUILTIN;
}

fn pass_to_builtin() -> u32 {
    if trap != 0u {
        return STOP;
    }
    callee = heap[builtin_cell];
    if !is_object(callee) {
        return halt(STATUS_UNSUITED);
    }
    receiver = UNDEFINED;
    window = frame_size();
    argument_count = 4u;
    let first = base + window + FRAME_ARGUMENTS;
    set_slot(first, b);
    set_slot(first + 1u, c);
    set_slot(first + 2u, made);
    set_slot(first + 3u, filler);
    return CALL;
}

fn take_slow_path() -> u32 {
    if trap != 0u {
        return STOP;
    }
    let path = program[SLOW_PATHS + opcode()];
    var third = UNDEFINED;
    if (high(path) & THIRD_IS_SOURCE) != 0u {
        third = source();
    } else if (high(path) & THIRD_IS_COUNT) != 0u {
        third = box_bits(extra());
    } else if (high(path) & THIRD_IS_GUARD) != 0u && extra() != 0u {
        third = slot(base + extra());
    }
    if is_token(b) || is_token(c) {
        return divert_token(high(path) & 7u, third);
    }
    filler = box_boolean(has_flag());
    return call_builtin(low(path), b, c, third, high(path) & 7u);
}

fn enter_function() -> u32 {
    let callee_code = peek(low(callee) + FUNCTION_CODE);
    let frame = base + window;
    if !reserve_stack(frame + (high(callee_code) & CODE_FRAME_MASK)) {
        return STOP;
    }
    set_slot(frame + FRAME_LINK, link_word(return_mode, window, argument_count));
    set_slot(frame + FRAME_CALLEE, callee);
    set_slot(frame + FRAME_THIS, receiver);
    let parameters = (high(callee_code) >> CODE_PARAMETERS_SHIFT) & CODE_PARAMETERS_MASK;
    pc = low(callee_code) + RECORD_WORDS + min(argument_count, parameters) * INSTRUCTION_WORDS;
    base = frame;
    return CONTINUE;
}

fn use_window() {
    window = extra() & 0xFFFFu;
    argument_count = extra() >> 16u;
}

// The list was made for this call, so no other lane can be using it.
fn use_list() {
    let list = low(slot(base + extra()));
    window = frame_size();
    argument_count = low(peek(list + ARRAY_LENGTH));
    copy_from = low(peek(list + ARRAY_ELEMENTS)) + 1u;
}

fn call_or_unpack() -> u32 {
    if copy_from == 0u {
        return CALL;
    }
    if argument_count > MAX_ARGUMENTS {
        raise(STATUS_NO_STACK, argument_count);
        return STOP;
    }
    first_slot = base + window + FRAME_ARGUMENTS;
    count = argument_count;
    return UNPACK;
}

fn start_call() -> u32 {
    if !is_callable(b) {
        return SLOW_PATH;
    }
    callee = b;
    receiver = c;
    return_mode = RETURN_VALUE;
    return CALL;
}

fn op_call() -> u32 {
    use_window();
    return start_call();
}

fn op_call_list() -> u32 {
    if start_call() == SLOW_PATH {
        return SLOW_PATH;
    }
    use_list();
    return call_or_unpack();
}

fn op_construct() -> u32 {
    use_window();
    return CONSTRUCT;
}

fn op_construct_list() -> u32 {
    use_list();
    return CONSTRUCT;
}

fn construct() -> u32 {
    if !is_object(b) || !has_any(peek(low(b)), OBJECT_CONSTRUCTOR) {
        return SLOW_PATH;
    }
    callee = b;
    return_mode = RETURN_CONSTRUCTED;
    set_slot(base + window + FRAME_NEW_TARGET, c);
    let bits = code_bits(b);
    if (bits & CODE_MAKES_THIS) == 0u {
        receiver = select(UNDEFINED, HOLE, (bits & CODE_NEEDS_NEW) != 0u);
        return call_or_unpack();
    }
    let target_header = peek(low(c));
    var prototype = HOLE;
    if has_any(target_header, OBJECT_PROTOTYPE_IN_SLOT) {
        prototype = load(low(c) + FUNCTION_PROTOTYPE);
    }
    let was_fetched = slot(LANE_RETRY_RESULT) != UNDEFINED;
    if was_fetched {
        prototype = slot(LANE_RETRY_RESULT);
    } else if !is_object(prototype) {
        return call_builtin(CELL_SLOW_INSTANCE_PROTOTYPE, c, UNDEFINED, UNDEFINED, RETURN_RETRY);
    }
    var slots = SPARE_SLOTS;
    if class_of(target_header) == CLASS_FUNCTION {
        slots = min(low(peek(low(c) + FUNCTION_INSTANCE_SLOTS)), MAX_OBJECT_WORDS - OBJECT_FIELDS);
    }
    if trap != 0u || new_object(CLASS_OBJECT, ROOT_SHAPES, prototype, OBJECT_FIELDS + slots) == STOP {
        return STOP;
    }
    if was_fetched {
        set_slot(LANE_RETRY_RESULT, UNDEFINED);
    }
    return INITIALISE;
}

fn op_return() -> u32 {
    return RETURN;
}

// Returns `b`.
fn leave_function() -> u32 {
    let link = slot(base + FRAME_LINK);
    let mode = link_mode(link);
    if mode == RETURN_CONSTRUCTED && !is_object(b) {
        if is_token(b) {
            raise_token(b);
            return STOP;
        }
        b = slot(base + FRAME_THIS);
    }
    if mode == RETURN_TO_HOST {
        if IN_LANE {
            return end_iteration();
        }
        set_slot(base + FRAME_THIS, b);
        return halt(STATUS_DONE);
    }
    base -= low(link >> LINK_WINDOW_SHIFT) & 0xFFFFu;
    pc = low(link) & LINK_PC_MASK;
    code = low(program[pc]);
    if mode <= RETURN_CONSTRUCTED {
        return give(b);
    }
    if mode == RETURN_NOTHING {
        return advance();
    }
    if mode == RETURN_BRANCH {
        let is_loop_test = opcode() == OP_LOOP_IF_LESS || opcode() == OP_LOOP_IF_LESS_EQUAL;
        return jump_if((low(b) != 0u) != (has_flag() && !is_loop_test));
    }
    set_slot(LANE_RETRY_RESULT, b);
    return CONTINUE;
}

fn op_resume() -> u32 {
    // A frame never changes its callee.
    count = code_bits(peek(low(b) + 1u + FRAME_CALLEE)) & CODE_FRAME_MASK;
    copy_from = low(b) + SUSPENDED_PC;
    first_slot = base + frame_size();
    return UNPACK;
}

fn op_throw() -> u32 {
    return SLOW_PATH;
}

fn op_unwind() -> u32 {
    base = low(b);
    pc = low(c);
    // The host lends the spine more stack to throw an overflow with.
    if !IN_LANE && base + FRAME_SLACK < launch.stack_slots {
        set_row(ROW_STACK_LIMIT, launch.stack_slots);
        set_row(ROW_HIGH_WATER, min(row(ROW_HIGH_WATER), launch.stack_slots));
    }
    return CONTINUE;
}

fn op_coerce_this() -> u32 {
    if is_object(b) {
        return give(b);
    }
    if is_nullish(b) {
        return give(heap[CELL_GLOBAL_OBJECT]);
    }
    return SLOW_PATH;
}

fn op_new_target() -> u32 {
    let constructs = link_mode(slot(base + FRAME_LINK)) == RETURN_CONSTRUCTED;
    return give(select(UNDEFINED, slot(base + FRAME_NEW_TARGET), constructs));
}

fn op_argument_count() -> u32 {
    return give(box_bits(passed_count()));
}

fn op_host_call() -> u32 {
    return halt(STATUS_HOST_CALL);
}
