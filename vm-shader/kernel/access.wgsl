// Runs the instructions that read or write a place that other lanes may reach.
//
// A handler works out the place, which is then checked and used. On the way it may need other words,
// such as a shape. If one of those must be claimed, the handler gets a hole, which every fast path
// turns away, and it runs again after the claim. So the kernel has one copy of the checks, and a
// handler must ask leave for all its stores before it makes any.

// For `LOAD` and `STORE`: the word to use.
var<private> place: u32;
// The block or bytes that holds `place`, if that is an element.
var<private> cell: u32;
// How many more of the handler's words have been claimed already.
var<private> claims_left: u32;
// The site's cache is read once, so that each run of the handler asks for the same words.
var<private> cache: u64;

fn is_claimed(address: u32, status: u32) -> bool {
    if claims_left == 0u {
        raise(status, address);
        return false;
    }
    claims_left -= 1u;
    return true;
}

// Reads a word of an object.
fn load(address: u32) -> u64 {
    if is_tracked(address) && !is_claimed(address, STATUS_WANTS_TO_READ) {
        return HOLE;
    }
    return peek(own(address));
}

fn may_store(address: u32) -> bool {
    if !IN_LANE {
        return may_change(address);
    }
    return in_arena(address) || is_claimed(address, STATUS_WANTS_TO_WRITE);
}

// Runs the handler, and the routines that find its place.
fn find_place() -> u32 {
    place = 0u;
    cell = 0u;
    holder = 0u;
    holder_header = 0lu;
    key = 0u;
    found = 0u;
    var next = dispatch_access();
    if next == GET_PROPERTY {
        next = get_cached_property();
    } else if next == GET_ELEMENT {
        next = get_element();
    } else if next == SET_PROPERTY {
        next = set_cached_property();
    } else if next == SET_ELEMENT {
        next = set_element();
    }
    if next == LOOK_UP {
        next = look_up();
    }
    if next == READ_SLOT || next == ADD_SLOT || next == CALL_GETTER {
        next = use_slot(next);
    } else if next == FIND_TYPED {
        next = find_typed();
    }
    return next;
}

fn kind_of_write(element: u32) -> u32 {
    let is_variable = opcode() == OP_SET_CELL || opcode() == OP_SET_SCOPED;
    let named = select(WRITES_PROPERTIES, WRITES_VARIABLES, is_variable);
    let indexed = select(WRITES_ELEMENTS, WRITES_TYPED, element != 0u);
    return select(select(named, indexed, cell != 0u), WRITES_ANYTHING, opcode() == OP_STORE);
}

// A variable never returns to its dead zone, so a test for that depends on no other iteration. A
// study must still see the read, since the specialiser makes it.
fn only_tests_variable() -> bool {
    let is_read = opcode() == OP_GET_CELL || opcode() == OP_GET_SCOPED || opcode() == OP_GET_CAPTURED;
    return (!ON_GPU || has_copies()) && has_flag() && is_read && launch.stamp == 0u;
}

fn step_with_access() -> u32 {
    cache = program[pc + 2u];
    var next: u32;
    var has_marks = false;
    for (var claims = 0u; ; claims++) {
        claims_left = claims;
        next = find_place();
        let runs_again = IN_LANE && trap >= STATUS_WANTS_TO_READ;
        if !runs_again && (next < LOAD || next > TYPED_ACCESS) {
            break;
        }
        var writes = next == STORE || (next == TYPED_ACCESS && opcode() == OP_SET_ELEMENT);
        // For a typed element, `found` holds its class and its first byte.
        var element = select(0u, found, next == TYPED_ACCESS);
        if runs_again {
            writes = trap == STATUS_WANTS_TO_WRITE;
            place = trap_detail;
            cell = 0u;
            element = 0u;
            trap = 0u;
        }
        if !IN_LANE {
            if (writes && !may_change(place)) || (!writes && !is_here(place)) {
                next = STOP;
            }
            break;
        }
        if only_tests_variable() && !is_hole(peek(place)) {
            next = give(UNDEFINED);
            break;
        }
        if is_here(place) {
            let bytes = select(1u << element_shift(element >> 3u), WHOLE_VALUE, element == 0u);
            let kind = select(kind_of_write(element), WRITES_ANYTHING, runs_again);
            has_marks = check_in_lane(place, element & 7u, bytes, select(0u, kind, writes));
        }
        if trap != 0u {
            next = refuse_access(element, writes, runs_again);
            break;
        }
        if !runs_again {
            describe_element(place, cell, element >> 3u);
            break;
        }
    }
    if next == LOAD {
        return load_place();
    }
    if next == STORE {
        put(place, source());
        return advance_unless_trapped();
    }
    if next == TYPED_ACCESS {
        let original = place;
        place = own(place);
        return access_typed(has_marks && place == original);
    }
    return next;
}

fn refuse_access(element: u32, writes: bool, is_on_the_way: bool) -> u32 {
    unlikely();
    if trap == STATUS_FOLDED && !is_on_the_way && is_in_script() {
        trap = 0u;
        b = box_bits(place);
        c = box_bits(element);
        if writes {
            return call_builtin(CELL_FOLD_STORE, RETURN_NOTHING | THIRD_IS_SOURCE);
        }
        return call_builtin(CELL_FOLD_LOAD, RETURN_VALUE);
    }
    if trap != STATUS_STALE {
        set_row(ROW_CELL, cell);
        set_row(ROW_ACCESS, element >> 3u);
    }
    return STOP;
}

fn load_place() -> u32 {
    let value = peek(own(place));
    if !is_hole(value) || opcode() == OP_LOAD {
        return give(value);
    }
    if cell != 0u {
        return give_missing_element();
    }
    return SLOW_PATH;
}
