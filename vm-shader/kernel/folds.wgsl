// The kernel's part in folds. It passes tokens to the launch driver, and keeps the driver's records.

// `run` later swaps the token's link for its target.
fn refuse_token(token: u64) -> u32 {
    raise(STATUS_TOKEN, low(token));
    return STOP;
}

// A token with no link stands for a value that can be passed around but never used.
fn target_of(token_link: u32) -> u32 {
    return select(low(peek(token_link + LINK_TARGET)), 0u, token_link == 0u);
}

// A built-in passes what it takes for a number to intrinsics, which check nothing. So it may hand
// a token on, but must never get one in place of a number.
fn is_in_script() -> bool {
    return pc >= low(program[FIRST_SCRIPT_PC]);
}

fn is_of_family(value: u64, family: u32) -> bool {
    return IN_LANE && is_token(value) && low(value) != 0u
        && low(peek(low(value) + LINK_FAMILY)) == family;
}

// Only CPU lanes read the clock.
fn is_reading(value: u64) -> bool {
    return !ON_GPU && is_of_family(value, FOLD_CLOCK);
}

fn is_awaited(value: u64) -> bool {
    return is_of_family(value, FOLD_AWAIT);
}

// What stands for the value in a parked stack.
fn parked(value: u64) -> u64 {
    if is_awaited(value) {
        return join(TAG_HOLE, PARKED_AWAITED - target_of(low(value)));
    }
    return select(value, join(TAG_HOLE, PARKED_TOKEN), is_token(value));
}

// Stands in for the slow path of an instruction that has a token as an operand.
fn divert_token() -> u32 {
    if is_awaited(b) || is_awaited(c) {
        return refuse_token(select(c, b, is_awaited(b)));
    }
    let is_relation = opcode() - OP_JUMP_IF_LESS <= OP_JUMP_IF_GREATER_EQUAL - OP_JUMP_IF_LESS;
    if is_relation && is_in_script() && (is_reading(b) || is_reading(c)) {
        return call_builtin(CELL_COMPARE_READINGS, high(link) | FOURTH_IS_OPCODE);
    }
    if is_relation && extra() != 0u && is_in_script() {
        return jump_to(pc + extra() * INSTRUCTION_WORDS);
    }
    if (high(link) & 7u) != RETURN_VALUE || !is_in_script() {
        return refuse_token(select(c, b, is_token(b)));
    }
    return call_builtin(CELL_FOLD_OPERATION, high(link) | FOURTH_IS_OPCODE);
}

// Takes words from one of the regions that the host provides. Returns 0 if it is used up.
fn take_from_region(region: u32, words: u32) -> u32 {
    let end = atomicLoad(&control[region + 1u]);
    // Looking first keeps the counter from running away while lanes wait.
    if atomicLoad(&control[region]) + words > end {
        return 0u;
    }
    let start = atomicAdd(&control[region], words);
    return select(0u, start, start + words <= end);
}

fn op_record() -> u32 {
    if !IN_LANE || !has_room_to_remember(1u) {
        return STOP;
    }
    if is_awaited(listed(2u)) {
        return refuse_token(listed(2u));
    }
    let record = take_from_region(CONTROL_LOG, LOG_RECORD_WORDS);
    if record == 0u {
        atomicStore(&control[CONTROL_WANTS_LOG], 1u);
        raise(STATUS_NEEDS_LOG, CONTROL_LOG);
        return STOP;
    }
    heap[record] = join(row(ROW_ITERATION), low(listed(0u)));
    heap[record + 1u] = listed(1u);
    put(record + 2u, listed(2u));
    return advance_unless_trapped();
}

// The term as the accumulator of an extreme or an exclusive or holds it.
fn ranked_term(operation: u32, term: u32) -> u32 {
    return term ^ select(select(0x7FFFFFFFu, 0x80000000u, operation == FOLD_MAX), 0u, operation == FOLD_XOR);
}

fn accumulate_ranked(operation: u32, entry: u32, ranked: u32) {
    let extreme = entry + select(ACCUMULATOR_MIN, ACCUMULATOR_MAX, operation == FOLD_MAX);
    if operation == FOLD_XOR {
        atomicXor(&control[entry + ACCUMULATOR_XOR], ranked);
    } else if ranked > atomicLoad(&control[extreme]) {
        atomicMax(&control[extreme], ranked);
    }
}

fn note_use(operation: u32, entry: u32) {
    if (atomicLoad(&control[entry + ACCUMULATOR_USED]) & (1u << operation)) == 0u {
        atomicOr(&control[entry + ACCUMULATOR_USED], 1u << operation);
    }
}

fn op_accumulate() -> u32 {
    if !IN_LANE {
        return advance();
    }
    let operation = low(listed(0u));
    let entry = CONTROL_ACCUMULATORS + low(listed(1u)) * ACCUMULATOR_ENTRIES;
    let term = low(listed(2u));
    if operation == FOLD_ADD {
        let is_negative = term >= 0x80000000u;
        let sum = select(entry, entry + ACCUMULATOR_NEGATIVE, is_negative);
        let magnitude = select(term, 0u - term, is_negative);
        if atomicAdd(&control[sum], magnitude) > ~magnitude {
            atomicAdd(&control[sum + 1u], 1u);
        }
    } else {
        accumulate_ranked(operation, entry, ranked_term(operation, term));
    }
    note_use(operation, entry);
    return advance();
}

fn op_lane_request() -> u32 {
    if low(b) == REQUEST_RANDOM {
        if IN_LANE {
            return give(draw_in_lane(row(ROW_OUTER), row(ROW_TURN)));
        }
        return give(draw_on_spine());
    }
    if !IN_LANE {
        return give(UNDEFINED);
    }
    switch low(b) {
        case REQUEST_PLAN: {
            return give(join(TAG_BLOCK, launch.plan));
        }
        case REQUEST_LINK: {
            if is_awaited(c) {
                return refuse_token(c);
            }
            return give(select(UNDEFINED, join(TAG_BLOCK, low(c)), is_token(c)));
        }
        case REQUEST_REFUSE: {
            return refuse_token(c);
        }
        case REQUEST_APPEND: {
            if launch.folds_appends != 0u {
                for (var word = ARRAY_ELEMENTS; word <= ARRAY_LENGTH; word++) {
                    claim_for_appends(low(c) + word);
                }
            }
            if trap != 0u {
                return STOP;
            }
            return give(box_boolean(launch.folds_appends != 0u));
        }
        case REQUEST_EPOCH: {
            return give(box_bits(~(launch.first_epoch + row(ROW_COLLECTIONS))));
        }
        default: {
            return halt(STATUS_LEFT_LOOP);
        }
    }
}
