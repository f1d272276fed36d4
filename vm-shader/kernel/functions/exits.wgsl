// Gives the interpreter its frames back, by a recipe that the host has written.

// After a throw: the exit of the compiled function that holds the catching frame, if one does.
fn find_catcher() -> u32 {
    var frame = row(ROW_FLOOR);
    var exit = SEGMENT_NONE;
    while frame > base {
        let word = slot(frame + FRAME_LINK);
        let way_back = slot(frame - 1u);
        if is_from_compiled_code(word) && frame - high(way_back) <= base {
            // The exit that a call waits at has the number of the segment that it returns to.
            exit = FIRST_EXIT + low(way_back);
            base = frame - high(way_back);
            break;
        }
        frame -= link_distance(word);
    }
    return exit;
}

fn moved_value(how: u32, source_word: u64, cells: u32, spills: ptr<function, Spills>) -> u64 {
    var value = source_word;
    let at = low(source_word);
    if (how & MOVE_FROM_SLOT) != 0u {
        value = slot(base + at);
    } else if (how & MOVE_FROM_SPILL) != 0u {
        value = spill_at(spills, at);
    } else if (how & MOVE_FROM_VARIABLE) != 0u {
        value = peek(at);
    } else if (how & MOVE_FROM_CELLS) != 0u {
        value += u64(cells);
    }
    if (how & MOVE_JOINS) != 0u {
        value = join(low(slot(base + at + 1u)), low(value));
    }
    if (how & MOVE_BOXES_WIDE) != 0u {
        value = box_wide(value);
    } else if (how & MOVE_BOXES_FLOAT) != 0u {
        value = without_odd_nan(value);
    } else if (how & MOVE_COUNTS) != 0u {
        value = box_bits(link_count(value));
    }
    return select(value, narrow(value), (how & MOVE_NARROWS) != 0u);
}

fn leave_by(exit: u32, spills: ptr<function, Spills>) {
    let entry = peek(launch.exits + exit);
    let recipe = launch.exits + low(entry);
    let sizes = peek(recipe + RECIPE_SIZES);
    let resumes_at = peek(recipe + RECIPE_PLACE);
    if room_limit - room_top < high(sizes) {
        outcome = STATUS_NO_ARENA;
        return;
    }
    let cells = take_room(high(sizes));
    let has_caught = low(resumes_at) == 0u;
    let catcher = select(0xFFFFFFFFu, row(ROW_BASE) - base + 1u, has_caught);
    for (var index = 0u; index < low(sizes); index++) {
        let at = recipe + RECIPE_MOVES + index * MOVE_WORDS;
        let how = high(peek(at));
        let value = moved_value(how, peek(at + 1u), cells, spills);
        if (how & MOVE_TO_CELLS) != 0u {
            poke_new(cells + low(peek(at)), value);
        } else if how >> MOVE_CATCHER_SHIFT != catcher {
            set_slot(base + low(peek(at)), value);
        }
    }
    base = select(base + high(resumes_at), row(ROW_BASE), has_caught);
    pc = select(low(resumes_at), pc, has_caught);
    if (high(entry) & EXIT_IS_MISS) != 0u {
        count_exit(exit, row(ROW_ITERATION));
    }
}
