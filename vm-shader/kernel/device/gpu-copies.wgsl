// Private copies on the GPU. The host names the words, and every lane has a copy of each. No byte
// that an iteration reads before writing it may have been left changed by an earlier one.
//
// A lane's iterations follow from its number, so the host knows whose copy has the last value.

// Where the last claim found its word.
var<private> claimed_at: u32;

// A handler must not run long, so an iteration with more copies takes several to settle them.
const COPIES_SETTLED_AT_ONCE = 16u;

fn has_copies() -> bool {
    return IN_LANE && launch.copy_count != 0u;
}

// It is not below `launch.copy_count` unless the word is copied.
fn copy_number(page: u32, address: u32) -> u32 {
    return (atomicLoad(&marks[mark_index(page, address, 0u)]) - MARK_FIRST_COPY) >> 2u;
}

fn copy_address(number: u32) -> u32 {
    let row_number = lane / COPY_GROUP * launch.copy_count + number;
    return launch.copies + row_number * 2u * COPY_GROUP + lane % COPY_GROUP;
}

fn is_copied(page: u32, address: u32) -> bool {
    return has_copies() && (page & (PAGE_TRACKED | PAGE_OWNED)) == PAGE_TRACKED
        && copy_number(page, address) < launch.copy_count;
}

// Where the lane keeps a word that it has claimed.
fn own(address: u32) -> u32 {
    if has_copies() && may_be_tracked(address) {
        let page = pages[address >> PAGE_SHIFT];
        if is_copied(page, address) {
            return copy_address(copy_number(page, address));
        }
    }
    return address;
}

// Notes that the iteration has needed these bytes, or has left them changed. The host checks the
// tallies too, since two lanes that race here can miss each other.
fn tally_bytes(number: u32, address: u32, bytes: u32, changes: bool) {
    let tally = number * TALLY_ENTRIES;
    let iteration = row(ROW_ITERATION);
    let mine = tally + select(TALLY_LAST_NEEDER, TALLY_FIRST_CHANGER, changes);
    let rank = select(iteration, ~iteration, changes);
    if atomicLoad(&marks[mine]) < rank {
        atomicMax(&marks[mine], rank);
    }
    let bits = select(bytes, bytes << TALLY_CHANGED_SHIFT, changes);
    var all = atomicLoad(&marks[tally + TALLY_BYTES]);
    if (all & bits) != bits {
        all = atomicOr(&marks[tally + TALLY_BYTES], bits);
    }
    let opposed = select(all >> TALLY_CHANGED_SHIFT, all, changes) & bytes;
    let theirs = tally + select(TALLY_FIRST_CHANGER, TALLY_LAST_NEEDER, changes);
    if opposed != 0u && atomicLoad(&marks[theirs]) > ~rank {
        raise(STATUS_CONFLICT, address);
    }
}

// What an earlier iteration has left in the copy can stay: a byte that differs fails whoever needs it.
fn claim_copy(page: u32, address: u32, mask: u32, writes: bool) {
    let number = copy_number(page, address);
    claimed_at = copy_address(number);
    let old = peek(claimed_at + COPY_GROUP);
    var state = low(old) | COPY_IS_FILLED;
    var next = high(old);
    if (low(old) & COPY_IS_FILLED) == 0u {
        poke(claimed_at, peek(address));
    }
    if writes {
        if (state & 0xFFu) == 0u {
            next = row(ROW_UNSETTLED);
            set_row(ROW_UNSETTLED, number + 1u);
        }
        state |= mask;
    } else if (mask & ~state) != 0u {
        tally_bytes(number, address, mask & ~state, false);
    }
    if state != low(old) {
        poke(claimed_at + COPY_GROUP, join(next, state));
    }
}

// Returns the next copy that the iteration has written, plus one.
fn settle_copy(number: u32) -> u32 {
    let copy = copy_address(number);
    let state = peek(copy + COPY_GROUP);
    let address = low(peek(launch.copied_words + number));
    let difference = peek(copy) ^ peek(address);
    let written = low(state) & 0xFFu;
    let tally = number * TALLY_ENTRIES;
    var changed = 0u;
    for (var byte = 0u; byte < 8u; byte++) {
        changed |= u32((low(difference >> (8u * byte)) & 0xFFu) != 0u) << byte;
        if written != 0xFFu && ((written >> byte) & 1u) != 0u {
            atomicMax(&marks[tally + TALLY_BYTE_WRITERS + byte], row(ROW_ITERATION) + 1u);
        }
    }
    if written == 0xFFu {
        atomicMax(&marks[tally + TALLY_WORD_WRITER], row(ROW_ITERATION) + 1u);
    }
    if (changed & written) != 0u {
        tally_bytes(number, address, changed & written, true);
    }
    poke(copy + COPY_GROUP, u64(COPY_IS_FILLED));
    return high(state);
}

// Hands in what the last iteration has written. Returns whether that is done.
fn settle_copies() -> bool {
    var next = row(ROW_UNSETTLED);
    for (var turn = 0u; turn < COPIES_SETTLED_AT_ONCE && next != 0u && trap == 0u; turn++) {
        next = settle_copy(next - 1u);
    }
    set_row(ROW_UNSETTLED, next);
    return next == 0u;
}

// The first copies are predicted. Each run must leave them as the next run was told that it would.
fn begin_run(run: u32) {
    let words = launch.predicted_count;
    let next_in_order = run - launch.lane_count + 1u;
    for (var number = 0u; number < words; number++) {
        let copy = copy_address(number);
        let has_successor = run >= launch.lane_count && next_in_order < launch.predicted_runs;
        if has_successor && peek(copy) != peek(launch.predictions + next_in_order * words + number) {
            raise(STATUS_CONFLICT, low(peek(launch.copied_words + number)));
        }
        if run < launch.predicted_runs {
            poke(copy, peek(launch.predictions + run * words + number));
            // With every byte counted as written, it is never needed and never settled.
            poke(copy + COPY_GROUP, u64(COPY_IS_FILLED | 0xFFu));
        }
    }
}

// Moves on to the lane's next iteration. Returns false if the instruction must run again first.
fn take_own_iteration() -> bool {
    if !settle_copies() || trap != 0u {
        return false;
    }
    let taken = row(ROW_TAKEN);
    let run = taken / launch.run_length * launch.lane_count + lane;
    if taken % launch.run_length == 0u {
        begin_run(run);
    }
    if trap == 0u {
        set_row(ROW_TAKEN, taken + 1u);
        set_row(ROW_ITERATION, run * launch.run_length + taken % launch.run_length);
        // The host shows progress by this.
        atomicAdd(&control[CONTROL_NEXT], 1u);
    }
    return trap == 0u;
}

fn describe_element(address: u32, holding_cell: u32, element_class: u32) {
}

fn note_structural_write(page: u32, address: u32) {
}
