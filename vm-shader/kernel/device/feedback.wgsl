// The CPU's interpreter notes what each instruction meets. `feedback.rs` has the layout.

@group(0) @binding(13) var<storage, read_write> feedback: array<u64>;
// The same memory, as atomic halves of words.
@group(0) @binding(14) var<storage, read_write> feedback_halves: array<atomic<u32>>;

// Writing only what is new keeps lanes from fighting over cache lines.
fn note_bits(word: u32, bits: u64) {
    let known = feedback[word];
    if (known & bits) != bits {
        unlikely();
        feedback[word] = known | bits;
    }
}

// For the same reason, once a count is large, lanes count only one event in 32, as 32 events.
const EXACT_COUNT: u32 = 64u;
const SAMPLING_SHIFT: u32 = 5u;

fn count_event(word: u32, shift: u32) {
    var weight = 1lu;
    if IN_LANE && low(feedback[word] >> shift) >= EXACT_COUNT {
        let ticket = row(ROW_LOTTERY) * 1664525u + 1013904223u;
        set_row(ROW_LOTTERY, ticket);
        if (ticket >> (32u - SAMPLING_SHIFT)) != 0u {
            return;
        }
        weight <<= SAMPLING_SHIFT;
    }
    feedback[word] += weight << shift;
}

fn tag_bit(value: u64, shift: u32) -> u64 {
    return (1lu << shift) << (max(high(value), TAG_DOUBLE) - TAG_DOUBLE);
}

fn note_flag(flag: u32) {
    note_bits(pc, u64(flag) << SEEN_FLAGS_SHIFT);
}

fn note_result(value: u64) {
    note_bits(pc, tag_bit(value, SEEN_A_SHIFT));
}

fn note_double(double: u64) {
    // The second constant is 2^53.
    let is_whole = (double & FLOAT_MAGNITUDE) < 0x4340000000000000lu && float_floor(double) == double;
    if !is_whole || double == FLOAT_SIGN {
        note_flag(SEEN_FRACTION);
    }
}

// Counts the case. Returns it if it is new, and otherwise 0.
fn note_case(subject: u64, first: u64, second: u64) -> u32 {
    if (feedback[pc] & (u64(SEEN_MANY) << SEEN_FLAGS_SHIFT)) != 0lu {
        return 0u;
    }
    let head = feedback[pc + FEEDBACK_CASES];
    var known = low(head);
    var cases = 0u;
    for (; known != 0u && cases < MAX_CASES; cases++) {
        let is_same = feedback[known + CASE_SUBJECT] == subject
            && feedback[known + CASE_DETAILS] == first
            && feedback[known + CASE_DETAILS + 1u] == second;
        if is_same {
            count_event(known + CASE_LINK, 32u);
            return 0u;
        }
        known = low(feedback[known + CASE_LINK]);
    }
    unlikely();
    if cases == MAX_CASES || low(feedback[CASE_ROOM]) > high(feedback[CASE_ROOM]) {
        note_flag(SEEN_MANY);
        return 0u;
    }
    let added = atomicAdd(&feedback_halves[2u * CASE_ROOM], CASE_WORDS);
    feedback[added + CASE_LINK] = join(1u, low(head));
    feedback[added + CASE_SUBJECT] = subject;
    feedback[added + CASE_DETAILS] = first;
    feedback[added + CASE_DETAILS + 1u] = second;
    atomicStore(&feedback_halves[2u * (pc + FEEDBACK_CASES)], added);
    return added;
}

// `null` has the address of the empty block, whose header is 0.
fn note_receiver(atom: u32) {
    var object = low(heap[low(b) + OBJECT_PROTOTYPE]);
    let added = note_case(u64(atom), heap[low(b)], heap[object]);
    if added != 0u {
        for (var word = CASE_DETAILS + 2u; word < CASE_WORDS && object != 0u; word++) {
            object = low(heap[object + OBJECT_PROTOTYPE]);
            feedback[added + word] = heap[object];
        }
    }
}

fn note_index(object_class: u32) {
    if object_class != CLASS_ARRAY && !is_numeric_array_class(object_class) {
        return;
    }
    let index = low(narrow_number(c));
    if index >= low(heap[low(b) + ARRAY_LENGTH]) {
        note_flag(SEEN_OUTSIDE);
    } else if object_class == CLASS_ARRAY && opcode() == OP_SET_ELEMENT {
        let block = low(heap[low(b) + ARRAY_ELEMENTS]);
        if index >= low(heap[block]) || is_hole(heap[block + 1u + index]) {
            note_flag(SEEN_HOLE);
        }
    }
}

fn narrow_number(number: u64) -> u64 {
    if is_double(number) {
        return narrow(number);
    }
    return number;
}

fn note_access() {
    let object_class = class_of(heap[low(b)]);
    var atom = 0u;
    var is_named = false;
    switch opcode() {
        case OP_GET_PROPERTY, OP_SET_PROPERTY, OP_DEFINE_PROPERTY: {
            is_named = true;
        }
        case OP_GET_LENGTH: {
            is_named = object_class != CLASS_ARRAY && !is_numeric_array_class(object_class);
        }
        case OP_GET_ELEMENT, OP_SET_ELEMENT, OP_DEFINE_ELEMENT, OP_GET_PRESENT, OP_ITERATOR_VALUE,
            OP_ITERATOR_TAKE: {
            if is_number(c) {
                note_index(object_class);
            } else if high(c) - TAG_STRING <= TAG_SYMBOL - TAG_STRING {
                atom = low(heap[low(c) + KEY_WORD]);
                is_named = true;
                if atom == 0u {
                    note_flag(SEEN_MANY);
                }
            }
        }
        case OP_OPEN_ITERATOR, OP_ITERATOR_BOUND: {}
        default: {
            return;
        }
    }
    if is_named {
        note_receiver(atom);
    } else {
        note_bits(pc + FEEDBACK_CASES, (1lu << 32u) << min(object_class, 31u));
    }
}

fn note_operands() {
    note_bits(pc, tag_bit(b, SEEN_B_SHIFT) | tag_bit(c, SEEN_C_SHIFT));
    if opcode() >= FIRST_ACCESS_OP && is_object(b) {
        note_access();
    }
}

fn note_callee() {
    var detail = 0lu;
    if is_object(c) && class_of(heap[low(c)]) == CLASS_FUNCTION {
        let constructs = opcode() == OP_CONSTRUCT || opcode() == OP_CONSTRUCT_LIST;
        detail = heap[low(c) + select(FUNCTION_CODE, FUNCTION_INSTANCE_SLOTS, constructs)];
    }
    note_case(heap[low(b) + FUNCTION_CODE], detail, 0lu);
    if IN_LANE && (feedback[pc] & (u64(SEEN_MANY) << SEEN_FLAGS_SHIFT)) != 0lu {
        note_bits(low(heap[low(b) + FUNCTION_CODE]), u64(SEEN_MANY) << SEEN_FLAGS_SHIFT);
    }
}

// If the instance `b` has outgrown its slots while it was constructed, later ones get more.
fn note_instance() {
    let maker = slot(base + FRAME_NEW_TARGET);
    if IN_LANE || !is_object(b) || !is_object(maker) || class_of(heap[low(maker)]) != CLASS_FUNCTION {
        return;
    }
    let header = heap[low(b)];
    let end = low(program[low(header)]) & SHAPE_END_MASK;
    let slots = low(maker) + FUNCTION_INSTANCE_SLOTS;
    if class_of(header) == CLASS_OBJECT && end > OBJECT_FIELDS + low(heap[slots]) {
        note_change(slots);
        heap[slots] = box_bits(end - OBJECT_FIELDS);
    }
}

fn note_count(number: u32) {
    note_case(u64(number), 0lu, 0lu);
}

fn note_call(record: u32) {
    count_event(record + FEEDBACK_CASES, 0u);
    arrival = record;
}

// Whether the host wants to know of the last arrival, which is then the trap's detail.
fn is_hot() -> bool {
    if arrival == 0u || row(ROW_HEAT_LIMIT) == 0u {
        return false;
    }
    let half = 2u * (arrival + FEEDBACK_HEAT) + select(0u, 1u, IN_LANE);
    let arrivals = atomicLoad(&feedback_halves[half]);
    if bitcast<i32>(arrivals) >= bitcast<i32>(row(ROW_HEAT_LIMIT)) {
        trap_detail = arrival;
        return true;
    }
    count_event(arrival + FEEDBACK_HEAT, select(0u, 32u, IN_LANE));
    return false;
}
