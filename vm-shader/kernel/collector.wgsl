// The copying collector of a lane's arena. It can stop after any word.
//
// A lane first moves what the heap points at into the fresh region, and then what only its stack
// points at into the arena's other half.
//
// A moved cell leaves its new address behind, and the old address of the next cell to be scanned.

const ADDRESS_BITS = 30u;
const ADDRESS_MASK = (1u << ADDRESS_BITS) - 1u;
// Scanning this many words takes about as long as a turn of bytecode.
const WORDS_A_TURN = 4u;
const NO_SLOT = 0xFFFFFFFFu;

var<private> roots: u32;
var<private> next_root: u32;
var<private> scan: u32;
var<private> scan_end: u32;
var<private> work: u32;
var<private> copy_top: u32;
var<private> collector_fuel: i32;

fn forwarding_word(moved_to: u32, next_work: u32) -> u64 {
    return join(KIND_FORWARD | ((next_work >> 2u) << 3u), moved_to | (next_work << ADDRESS_BITS));
}

fn forwarded_work(word: u64) -> u32 {
    return ((high(word) >> 3u) << 2u) | (low(word) >> ADDRESS_BITS);
}

// Returns 0 if the host must provide more.
fn room_for_copy(words: u32) -> u32 {
    if roots == ROOTS_STACK {
        copy_top += words;
        return copy_top - words;
    }
    var top = row(ROW_FRESH_TOP);
    if words > row(ROW_FRESH_LIMIT) - top {
        let chunk = max(words, launch.fresh_chunk);
        top = take_from_region(CONTROL_FRESH, chunk);
        if top == 0u {
            atomicMax(&control[CONTROL_WANTED], chunk);
            return 0u;
        }
        set_row(ROW_FRESH_LIMIT, top + chunk);
    }
    set_row(ROW_FRESH_TOP, top + words);
    return top;
}

// Returns the cell's new address, or 0 if there is no room for it.
fn move_cell(address: u32) -> u32 {
    let header = peek(address);
    let kind = kind_of(header);
    if kind == KIND_FORWARD {
        return low(header) & ADDRESS_MASK;
    }
    let words = cell_words(header);
    let moved_to = room_for_copy(words);
    if moved_to == 0u {
        return 0u;
    }
    for (var index = 0u; index < words; index++) {
        poke(moved_to + index, peek(address + index));
    }
    collector_fuel -= i32(words >> 2u);
    poke(address, forwarding_word(moved_to, work));
    if kind != KIND_BYTES && kind != KIND_STRING {
        work = address;
    }
    return moved_to;
}

fn scan_next_cell() {
    let forwarding = peek(work);
    let moved_to = low(forwarding) & ADDRESS_MASK;
    work = forwarded_work(forwarding);
    // Words that hold no value, such as key words and code words, all read as doubles.
    scan = moved_to + 1u;
    scan_end = moved_to + cell_words(peek(moved_to));
}

// Returns whether every root has been followed.
fn trace() -> bool {
    while collector_fuel > 0 {
        collector_fuel -= 1;
        var address = scan;
        var stack_slot = NO_SLOT;
        let in_cell = scan < scan_end;
        if !in_cell {
            if work != 0u {
                scan_next_cell();
                continue;
            }
            if roots == ROOTS_STACK {
                if next_root >= row(ROW_STACK_TOP) {
                    return true;
                }
                stack_slot = next_root;
            } else if next_root < row(ROW_REMEMBERED_END) {
                address = low(peek(next_root));
            } else {
                roots = ROOTS_STACK;
                next_root = 0u;
                continue;
            }
        }
        var value: u64;
        if stack_slot == NO_SLOT {
            value = peek(address);
        } else {
            value = slot(stack_slot);
        }
        if is_token(value) && roots == ROOTS_REMEMBERED {
            raise(STATUS_TOKEN, 0u);
            return false;
        }
        if is_pointer(value) && low(value) >= ARENA_BASE {
            let moved_to = move_cell(low(value));
            if moved_to == 0u {
                return false;
            }
            if stack_slot != NO_SLOT {
                set_slot(stack_slot, join(high(value), moved_to));
            } else {
                poke(address, join(high(value), moved_to));
            }
        }
        if in_cell {
            scan += 1u;
        } else {
            next_root += 1u;
        }
    }
    return false;
}

fn other_half() -> u32 {
    return launch.arena_start + (~row(ROW_COLLECTIONS) & 1u) * launch.arena_half;
}

fn finish_lane_collection(status: u32) {
    let end = other_half() + launch.arena_half;
    set_row(ROW_TOP, copy_top);
    set_row(ROW_KEPT_TOP, copy_top);
    set_row(ROW_LIMIT, end);
    set_row(ROW_REMEMBERED_END, end);
    set_row(ROW_COLLECTIONS, row(ROW_COLLECTIONS) + 1u);
    if status == STATUS_FINISHING {
        stop_with(STATUS_DONE);
    } else if end - copy_top < max(row(ROW_DETAIL), launch.arena_half / 8u) + launch.spare_words {
        // With so little free, the lane would do nothing but collect.
        stop_with(STATUS_NO_ARENA);
    } else {
        stop_with(STATUS_RUNNING);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn collect(@builtin(global_invocation_id) thread: vec3<u32>) {
    if !find_lane(thread.x) {
        return;
    }
    let status = row(ROW_STATUS);
    if status != STATUS_NEEDS_ROOM && status != STATUS_FINISHING {
        sign_off();
        return;
    }
    roots = row(ROW_ROOTS);
    if roots == ROOTS_NONE {
        roots = ROOTS_REMEMBERED;
        next_root = row(ROW_LIMIT);
        copy_top = other_half();
        if status == STATUS_FINISHING {
            set_row(ROW_STACK_TOP, 0u);
        }
    } else {
        next_root = row(ROW_NEXT_ROOT);
        scan = row(ROW_SCAN);
        scan_end = row(ROW_SCAN_END);
        work = row(ROW_WORK);
        copy_top = row(ROW_COPY_TOP);
    }
    collector_fuel = select(0x7FFFFFFF, i32(fuel_for(PIPELINE_OF_COLLECTOR, launch.fuel * WORDS_A_TURN)), ON_GPU);
    let is_finished = trace();
    count_turns(PIPELINE_OF_COLLECTOR, collector_fuel);
    set_row(ROW_ROOTS, select(roots, ROOTS_NONE, is_finished));
    set_row(ROW_NEXT_ROOT, next_root);
    if trap != 0u {
        set_row(ROW_DETAIL, trap_detail);
        stop_with(trap);
    } else if !is_finished {
        set_row(ROW_SCAN, scan);
        set_row(ROW_SCAN_END, scan_end);
        set_row(ROW_WORK, work);
        set_row(ROW_COPY_TOP, copy_top);
    } else {
        // A later frame would take what dead frames left behind for live values.
        if status != STATUS_FINISHING {
            for (var number = row(ROW_STACK_TOP); number < row(ROW_HIGH_WATER); number++) {
                set_slot(number, UNDEFINED);
            }
        }
        finish_lane_collection(status);
    }
    sign_off();
}
