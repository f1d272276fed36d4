// Variables that do not live in registers.

fn op_check_initialized() -> u32 {
    if is_hole(b) {
        return SLOW_PATH;
    }
    return advance();
}

fn op_get_cell() -> u32 {
    place = low(b);
    return LOAD;
}

fn op_set_cell() -> u32 {
    place = low(b);
    return STORE;
}

fn op_get_scoped() -> u32 {
    place = low(b) + low(c);
    return LOAD;
}

fn op_set_scoped() -> u32 {
    place = low(b) + low(c);
    return STORE;
}

fn captured_place() -> u32 {
    let closure = low(slot(base + FRAME_CALLEE));
    return low(peek(closure + FUNCTION_SCOPE)) + low(b);
}

fn op_get_captured() -> u32 {
    place = captured_place();
    return LOAD;
}

fn op_get_global() -> u32 {
    holder = low(heap[CELL_GLOBAL_OBJECT]);
    key = low(b);
    return GET_PROPERTY;
}
