// Calls and returns. WGSL cannot recurse, so getters and slow paths push a frame like any call.

// `CALL` calls `b` with `c` as `this`. The arguments are already in the window that `link` names.

fn link_word(mode: u32, distance: u32, passed: u32) -> u64 {
    return u64(pc | (mode << LINK_MODE_SHIFT))
        | (u64(distance) << LINK_WINDOW_SHIFT)
        | (u64(passed) << LINK_COUNT_SHIFT);
}

fn link_mode(word: u64) -> u32 {
    return (low(word) >> LINK_MODE_SHIFT) & 7u;
}

fn link_distance(word: u64) -> u32 {
    return low(word >> LINK_WINDOW_SHIFT) & 0xFFFFu;
}

fn link_count(word: u64) -> u32 {
    return low(word >> LINK_COUNT_SHIFT) & MAX_ARGUMENTS;
}

fn is_from_compiled_code(word: u64) -> bool {
    return (word >> LINK_COMPILED_SHIFT) != 0lu;
}

// Below a frame that a compiled function has made lie the distance to its own, and its next segment.
fn pop_frame() -> u32 {
    let way_back = slot(base - 1u);
    base -= high(way_back);
    return low(way_back);
}

fn passed_count() -> u32 {
    return link_count(slot(base + FRAME_LINK));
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

// It gets `b`, `c`, and what the flags in `how` say.
fn call_builtin(binding: u32, how: u32) -> u32 {
    link = join(how, binding);
    return CALL_BUILTIN;
}

fn take_slow_path() -> u32 {
    note_flag(SEEN_SLOW_PATH);
    link = program[SLOW_PATHS + opcode()];
    if is_token(b) || is_token(c) {
        return divert_token();
    }
    return CALL_BUILTIN;
}

fn pass_to_builtin() -> u32 {
    let how = high(link);
    var third = UNDEFINED;
    if (how & THIRD_IS_SOURCE) != 0u {
        third = source();
    } else if (how & THIRD_IS_COUNT) != 0u {
        third = box_bits(extra());
    } else if (how & THIRD_IS_GUARD) != 0u && extra() != 0u {
        third = slot(base + extra());
    }
    let window = frame_size();
    let first = base + window + FRAME_ARGUMENTS;
    set_slot(first, b);
    set_slot(first + 1u, c);
    set_slot(first + 2u, third);
    let fourth = select(box_boolean(has_flag()), box_bits(opcode()), (how & FOURTH_IS_OPCODE) != 0u);
    set_slot(first + 3u, fourth);
    b = heap[low(link)];
    c = UNDEFINED;
    link = link_word(how & 7u, window, 4u);
    if !is_object(b) {
        return halt(STATUS_UNSUITED);
    }
    return CALL;
}

fn enter_function() -> u32 {
    let callee_code = peek(low(b) + FUNCTION_CODE);
    let frame = base + link_distance(link);
    if !reserve_stack(frame + (high(callee_code) & CODE_FRAME_MASK)) {
        return STOP;
    }
    set_slot(frame + FRAME_LINK, link);
    set_slot(frame + FRAME_CALLEE, b);
    set_slot(frame + FRAME_THIS, c);
    let parameters = (high(callee_code) >> CODE_PARAMETERS_SHIFT) & CODE_PARAMETERS_MASK;
    let passed = low(link >> LINK_COUNT_SHIFT);
    base = frame;
    note_call(low(callee_code));
    return jump_to(low(callee_code) + RECORD_WORDS + min(passed, parameters) * INSTRUCTION_WORDS);
}

fn call_with_window(mode: u32) -> u32 {
    link = link_word(mode, extra() & 0xFFFFu, extra() >> 16u);
    return CALL;
}

// The list was made for this call, so no other lane can be using it.
fn call_with_list(mode: u32) -> u32 {
    let list = low(slot(base + extra()));
    count = low(peek(list + ARRAY_LENGTH));
    if count > MAX_ARGUMENTS {
        return halt(STATUS_NO_STACK);
    }
    let window = frame_size();
    link = link_word(mode, window, count);
    copy_from = low(peek(list + ARRAY_ELEMENTS)) + 1u;
    first_slot = base + window + FRAME_ARGUMENTS;
    return UNPACK;
}

fn op_call() -> u32 {
    if !is_callable(b) {
        return SLOW_PATH;
    }
    note_callee();
    return call_with_window(RETURN_VALUE);
}

fn op_call_list() -> u32 {
    if !is_callable(b) {
        return SLOW_PATH;
    }
    note_callee();
    return call_with_list(RETURN_VALUE);
}

// The first half finds the prototype, and leaves it in `link`.
fn op_construct() -> u32 {
    if !is_object(b) || !has_any(peek(low(b)), OBJECT_CONSTRUCTOR) {
        return SLOW_PATH;
    }
    note_callee();
    if IN_LANE && !ON_GPU {
        // Native code reads this header as it does any other, so it needs the same warning.
        note_page(pages[low(b) >> PAGE_SHIFT]);
    }
    if (code_bits(b) & CODE_MAKES_THIS) == 0u {
        return BULK;
    }
    link = HOLE;
    if has_any(peek(low(c)), OBJECT_PROTOTYPE_IN_SLOT) {
        link = load(low(c) + FUNCTION_PROTOTYPE);
    }
    if IN_LANE && trap != 0u {
        return STOP;
    }
    if slot(LANE_RETRY_RESULT) != UNDEFINED {
        link = slot(LANE_RETRY_RESULT);
        // Until there is room for the object, the instruction will run again.
        if has_free_words(instance_words()) {
            set_slot(LANE_RETRY_RESULT, UNDEFINED);
        }
    } else if !is_object(link) {
        b = c;
        return call_builtin(CELL_SLOW_INSTANCE_PROTOTYPE, RETURN_RETRY);
    }
    return BULK;
}

fn op_construct_list() -> u32 {
    return op_construct();
}

fn instance_words() -> u32 {
    var slots = SPARE_SLOTS;
    if class_of(peek(low(c))) == CLASS_FUNCTION {
        slots = low(peek(low(c) + FUNCTION_INSTANCE_SLOTS));
    }
    return min(OBJECT_FIELDS + slots, MAX_OBJECT_WORDS);
}

fn make_this() -> u32 {
    var window = extra() & 0xFFFFu;
    if opcode() == OP_CONSTRUCT_LIST {
        window = frame_size();
    }
    set_slot(base + window + FRAME_NEW_TARGET, c);
    let bits = code_bits(b);
    if (bits & CODE_MAKES_THIS) != 0u {
        return plan_object(CLASS_OBJECT, ROOT_SHAPES, link, instance_words());
    }
    made = select(UNDEFINED, HOLE, (bits & CODE_NEEDS_NEW) != 0u);
    return INITIALISE;
}

fn start_constructor() -> u32 {
    if opcode() == OP_CONSTRUCT_LIST {
        return call_with_list(RETURN_CONSTRUCTED);
    }
    return call_with_window(RETURN_CONSTRUCTED);
}

fn op_return() -> u32 {
    return RETURN;
}

// Returns `b`.
fn leave_function() -> u32 {
    link = slot(base + FRAME_LINK);
    let mode = link_mode(link);
    if mode == RETURN_CONSTRUCTED && !is_object(b) {
        if is_token(b) {
            return refuse_token(b);
        }
        b = slot(base + FRAME_THIS);
    }
    if mode == RETURN_CONSTRUCTED {
        note_instance();
    }
    if !ON_GPU && base == row(ROW_FLOOR) {
        set_slot(base + FRAME_THIS, b);
        return halt(STATUS_RETURNED);
    }
    if mode == RETURN_TO_HOST {
        if IN_LANE {
            return end_iteration();
        }
        set_slot(base + FRAME_THIS, b);
        return halt(STATUS_DONE);
    }
    if ON_GPU && IN_LANE && is_from_compiled_code(link) {
        set_slot(LANE_RETURNED, b);
        set_row(ROW_SEGMENT, pop_frame());
        return halt(STATUS_RUNNING);
    }
    // Only the interpreter flushes the places that it has folded.
    if !ON_GPU && is_from_compiled_code(link) && (!IN_LANE || slot(LANE_OVERLAY) == UNDEFINED) {
        set_row(ROW_SEGMENT, low(slot(base - 1u)));
        set_slot(base - 1u, b);
        return halt(STATUS_RUNNING);
    }
    base -= link_distance(link);
    pc = low(link) & LINK_PC_MASK;
    code = low(program[pc]);
    if mode <= RETURN_CONSTRUCTED {
        note_result(b);
        set_slot(base + field_a(), b);
    }
    if mode <= RETURN_NOTHING {
        return jump_to(pc + INSTRUCTION_WORDS);
    }
    if mode == RETURN_BRANCH {
        let is_loop_test = opcode() == OP_LOOP_IF_LESS || opcode() == OP_LOOP_IF_LESS_EQUAL;
        return jump_if((low(b) != 0u) != (has_flag() && !is_loop_test));
    }
    set_slot(LANE_RETRY_RESULT, b);
    return JUMPED;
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
    let thrower = base;
    base = low(b);
    pc = low(c);
    if has_functions() {
        set_row(ROW_FLOOR, thrower);
        set_row(ROW_SEGMENT, SEGMENT_UNWIND);
        return halt(STATUS_RUNNING);
    }
    // The host lends the spine more stack to throw an overflow with.
    if !IN_LANE && base + FRAME_SLACK < launch.stack_slots {
        set_row(ROW_STACK_LIMIT, launch.stack_slots);
        set_row(ROW_HIGH_WATER, min(row(ROW_HIGH_WATER), launch.stack_slots));
    }
    if !ON_GPU && base < row(ROW_FLOOR) {
        return halt(STATUS_RETURNED);
    }
    note_arrival(pc);
    return JUMPED;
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
