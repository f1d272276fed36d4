// The buffers, the running lane's registers, and the instruction in progress.

@group(0) @binding(0) var<storage, read_write> program: array<u64>;
@group(0) @binding(1) var<storage, read_write> heap: array<u64>;
@group(0) @binding(2) var<storage, read_write> heap_halves: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> arena: array<u64>;
@group(0) @binding(4) var<storage, read_write> stack: array<u64>;
@group(0) @binding(5) var<storage, read_write> pages: array<u32>;
@group(0) @binding(6) var<storage, read_write> marks: array<atomic<u32>>;
@group(0) @binding(7) var<storage, read_write> control: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> rows: array<u32>;
@group(0) @binding(9) var<uniform> launch: Parameters;

var<private> pc: u32;
var<private> base: u32;

// The low half of the instruction's first word, and its operands.
var<private> code: u32;
var<private> b: u64;
var<private> c: u64;
// The status with which the lane must stop, or 0, and what it is about.
var<private> trap: u32;
var<private> trap_detail: u32;
// The record that the last instruction called, or the pc at which it started a turn of a loop,
// resumed a frame or caught an exception. Otherwise 0.
var<private> arrival: u32;
// For `CALL`: the new frame's link. For `CALL_BUILTIN`: a word like those of `SLOW_PATHS`.
var<private> link: u64;

// A handler has no loops and returns what is left to do. The driver inlines everything, so each
// heavy routine has one call site. Each routine's file says what it must be given.
const CONTINUE = 0u;
// Like `CONTINUE`, where lanes may have gone different ways.
const JUMPED = 1u;
const STOP = 2u;
const SLOW_PATH = 3u;
const CALL_BUILTIN = 4u;
const CALL = 5u;
const RETURN = 6u;
// Only for simple opcodes.
const COMPARE_SAME = 7u;
const LOOP_EVENT = 8u;
const PROBE_SHAPE = 9u;
// Only for those that access a place.
const GET_ELEMENT = 10u;
const SET_ELEMENT = 11u;
const GET_PROPERTY = 12u;
const SET_PROPERTY = 13u;
const LOOK_UP = 14u;
const READ_SLOT = 15u;
const ADD_SLOT = 16u;
const CALL_GETTER = 17u;
const FIND_TYPED = 18u;
const LOAD = 19u;
const STORE = 20u;
const TYPED_ACCESS = 21u;
// Only for bulk opcodes, and for the second half of a `Construct`.
const BULK = 22u;
const NEW_OBJECT = 23u;
const NEW_ARRAY = 24u;
const INITIALISE = 25u;
const COPY = 26u;
const UNPACK = 27u;
// For an instruction that has been fetched and no more.
const UNDISPATCHED = 28u;

fn has_functions() -> bool {
    return ON_GPU && IN_LANE && launch.entries != 0u;
}

// Marks a path as cold for the CPU's compiler.
fn unlikely() {}

fn row(name: u32) -> u32 {
    return rows[row_index(name)];
}

fn set_row(name: u32, value: u32) {
    rows[row_index(name)] = value;
}

fn slot(number: u32) -> u64 {
    return stack[slot_index(number)];
}

fn set_slot(number: u32, value: u64) {
    stack[slot_index(number)] = value;
}

fn opcode() -> u32 {
    return code & 127u;
}

fn has_flag() -> bool {
    return (code & 512u) != 0u;
}

fn field_a() -> u32 {
    return code >> 10u;
}

fn extra() -> u32 {
    return low(program[pc + 2u]);
}

// The value that a storing instruction stores.
fn source() -> u64 {
    let value = slot(base + field_a());
    note_result(value);
    return value;
}

// One of the consecutive registers that `extra` names.
fn listed(index: u32) -> u64 {
    return slot(base + (extra() & 0xFFFFu) + index);
}

fn advance() -> u32 {
    pc += INSTRUCTION_WORDS;
    return CONTINUE;
}

fn give(value: u64) -> u32 {
    note_result(value);
    set_slot(base + field_a(), value);
    return advance();
}

// Gives the result of arithmetic on doubles.
fn give_double(double: u64) -> u32 {
    note_double(double);
    return give(double);
}

fn note_arrival(at: u32) {
    arrival = at;
}

fn jump_to(new_pc: u32) -> u32 {
    pc = new_pc;
    return JUMPED;
}

fn jump_if(taken: bool) -> u32 {
    if taken {
        note_flag(SEEN_JUMP);
        let distance = bitcast<i32>(code) >> 10u;
        pc += bitcast<u32>(distance) * INSTRUCTION_WORDS;
        if distance <= 0 {
            note_arrival(pc);
        }
    } else {
        note_flag(SEEN_NO_JUMP);
        pc += INSTRUCTION_WORDS;
    }
    return JUMPED;
}

fn branch(condition: bool) -> u32 {
    return jump_if(condition != has_flag());
}

fn halt(status: u32) -> u32 {
    unlikely();
    trap = status;
    return STOP;
}

// Notes why the instruction cannot finish. Only the first reason counts, since it causes the rest.
fn raise(status: u32, detail: u32) {
    unlikely();
    if trap == 0u {
        trap = status;
        trap_detail = detail;
    }
}
