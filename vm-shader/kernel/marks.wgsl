// The run-time test for conflicts between iterations. A place may have many readers, or one
// iteration that uses it freely. A claim that fails changes no data.

fn granule_of(page: u32) -> u32 {
    return (page >> PAGE_GRANULE_SHIFT) & 3u;
}

fn mark_index(page: u32, address: u32, byte: u32) -> u32 {
    let in_page = (((address & (PAGE_WORDS - 1u)) << 3u) | byte) >> granule_of(page);
    return ((page >> PAGE_MARKS_SHIFT) << PAGE_SHIFT) + in_page;
}

// Returns 0, or the mark that stands in the way.
fn claim_mark(index: u32, iteration: u32, writes: bool) -> u32 {
    let mine = (iteration + 1u) << 2u;
    let wanted = select(mine, mine | MARK_WRITTEN, writes);
    var seen = atomicLoad(&marks[index]);
    if seen == 0u {
        let swap = atomicCompareExchangeWeak(&marks[index], 0u, wanted);
        if swap.exchanged {
            return 0u;
        }
        // A spurious failure must not pass for a claim.
        seen = select(swap.old_value, MARK_WRITTEN, swap.old_value == 0u);
    }
    let joins_readers = !writes && (seen & 3u) == MARK_MANY_READERS;
    if seen == wanted || seen == (mine | MARK_WRITTEN) || joins_readers {
        return 0u;
    }
    if (seen & MARK_WRITTEN) != 0u || (writes && seen != mine) {
        return seen;
    }
    // Of a writer and a second reader, whichever comes last sees the other's flag.
    let before = atomicOr(&marks[index], select(MARK_MANY_READERS, MARK_WRITTEN, writes));
    let opposed = select(MARK_WRITTEN, MARK_MANY_READERS, writes);
    return select(0u, before, (before & opposed) != 0u);
}

// Like `claim_mark`, for a tail. Tails run in order and leave no marks, so only what a later
// iteration has done before its own tail can stand in the way.
fn pass_mark(index: u32, iteration: u32, writes: bool) -> u32 {
    let seen = atomicLoad(&marks[index]);
    let is_later = (seen >> 2u) > iteration + 1u;
    let opposes = select((seen & MARK_WRITTEN) != 0u && is_later, is_later || (seen & MARK_MANY_READERS) != 0u, writes);
    return select(0u, seen, opposes && seen != MARK_AWAITED);
}

// Windows never overlap, so an iteration that keeps to its own cannot meet another.
fn is_own_window(page: u32, address: u32, byte: u32, bytes: u32, outer: u32, turn: u32) -> bool {
    let entry = launch.windows + WINDOWS_WORDS * (page >> PAGE_MARKS_SHIFT);
    let outer_bytes = u64(high(heap[entry + WINDOWS_SIZES]));
    let size = select(outer_bytes, u64(low(heap[entry + WINDOWS_SIZES])), launch.phase == PHASE_INNER);
    let start = select(0lu, u64(turn) * size, launch.phase == PHASE_INNER);
    let offset = (u64(address) << 3u) + u64(byte) - heap[entry + WINDOWS_FIRST_BYTE] - u64(outer) * outer_bytes;
    return offset >= start && offset < outer_bytes && offset + u64(bytes) <= min(start + size, outer_bytes);
}

fn refuse_claim(obstacle: u32, address: u32) {
    let status = select(STATUS_CONFLICT, STATUS_APPENDED, obstacle == MARK_APPENDED);
    raise(select(status, STATUS_FOLDED, obstacle == MARK_FOLDED), address);
}

// Claims `bytes` of a word on a tracked page, in each set of marks, or raises a trap. Views of
// different sizes can overlap, so an element claims every mark that it covers.
fn claim(page: u32, address: u32, first_byte: u32, bytes: u32, writes: bool) {
    if is_copied(page, address) {
        claim_copy(page, address, select(((1u << bytes) - 1u) << first_byte, 0xFFu, bytes == WHOLE_VALUE), writes);
        return;
    }
    if (page & PAGE_OWNED) != 0u {
        if !is_own_window(page, address, first_byte, max(bytes, 1u), row(ROW_OUTER), row(ROW_TURN)) {
            raise(STATUS_UNFORESEEN, 0u);
        }
        return;
    }
    var byte = first_byte;
    var set_start = 0u;
    loop {
        let iteration = row(select(ROW_ITERATION, ROW_OUTER, set_start == 0u));
        let index = set_start + mark_index(page, address, byte);
        var obstacle: u32;
        if !ON_GPU && launch.runs_tails != 0u {
            obstacle = pass_mark(index, iteration, writes);
        } else {
            obstacle = claim_mark(index, iteration, writes);
        }
        if obstacle != 0u {
            refuse_claim(obstacle, address);
            break;
        }
        set_start = launch.inner_marks - set_start;
        byte += select(0u, 1u << granule_of(page), set_start == 0u);
        if set_start == 0u && byte >= first_byte + bytes {
            break;
        }
    }
}

// Any number of iterations may append through a place, as long as none uses it otherwise.
fn claim_for_appends(address: u32) {
    let page = pages[address >> PAGE_SHIFT];
    if (page & PAGE_TRACKED) == 0u {
        raise(STATUS_UNTRACKED, address);
        return;
    }
    announce_write(WRITES_LENGTHS);
    let index = mark_index(page, address, 0u);
    if atomicLoad(&marks[index]) != MARK_APPENDED {
        let swap = atomicCompareExchangeWeak(&marks[index], 0u, MARK_APPENDED);
        if !swap.exchanged && swap.old_value != MARK_APPENDED {
            raise(STATUS_APPENDED, address);
        }
    }
}
