// The commonest instructions, in a loop of their own. Its code is short and carries few variables,
// which makes a GPU's step much cheaper. Whatever it leaves alone takes the general route.

// The place that a plain read names, if one look finds it. Otherwise a word that holds a hole.
fn quick_place() -> u32 {
    if opcode() == OP_GET_CELL {
        return low(b);
    }
    if opcode() == OP_GET_CAPTURED {
        return captured_place();
    }
    let object = low(b);
    if !is_object(b) || is_tracked(object) {
        return MISSING_ELEMENT;
    }
    let header = peek(object);
    if opcode() == OP_GET_PROPERTY {
        // An inherited property has a shape above its slot, which puts it out of range.
        let site = program[pc + 2u];
        let is_own = low(header) == low(site) && high(site) < size_of(header);
        return select(MISSING_ELEMENT, object + high(site), is_own);
    }
    if class_of(header) != CLASS_ARRAY || is_tracked(object + ARRAY_ELEMENTS) {
        return MISSING_ELEMENT;
    }
    if opcode() == OP_GET_LENGTH || opcode() == OP_ITERATOR_BOUND {
        return object + ARRAY_LENGTH;
    }
    let block = low(peek(object + ARRAY_ELEMENTS));
    return select(MISSING_ELEMENT, block + 1u + low(c), is_int(c) && low(c) < low(peek(block)));
}

fn read_quickly() -> u32 {
    let address = quick_place();
    if is_tracked(address) || is_stale(address) {
        return UNDISPATCHED;
    }
    let value = peek(address);
    if is_hole(value) {
        return UNDISPATCHED;
    }
    return give(value);
}

// Runs instructions until one jumps or needs more, or the lane reaches the pc `end`.
fn run_quickly(end: u32) -> u32 {
    var next: u32;
    loop {
        fetch();
        note_operands();
        next = UNDISPATCHED;
        if opcode() < FIRST_SIMPLE_OP {
            next = dispatch_quick();
        } else if opcode() - FIRST_ACCESS_OP < PLAIN_READ_COUNT {
            next = read_quickly();
        }
        if !ON_GPU || next != CONTINUE || pc >= end {
            break;
        }
    }
    return next;
}
