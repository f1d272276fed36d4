// The test for conflicts, as compiled lanes make it.

// Whether no word of the block or bytes has marks.
fn is_untracked_cell(address: u32) -> bool {
    if address >= launch.tracked_start + launch.tracked_span {
        return true;
    }
    let first = address >> PAGE_SHIFT;
    let end = address + cell_words(heap[address]);
    if end <= launch.tracked_start || (pages[first] & PAGE_UNTRACKED_CELL) != 0u {
        return true;
    }
    let last = (end - 1u) >> PAGE_SHIFT;
    var flags = select(0u, PAGE_TRACKED, end - address > 2u * LARGE_CELL_WORDS);
    for (var page = first; page <= last && (flags & PAGE_TRACKED) == 0u; page++) {
        flags |= pages[page];
    }
    return (flags & PAGE_TRACKED) == 0u;
}

fn may_use(address: u32, byte: u32, bytes: u32, writes: bool) -> bool {
    if select(!may_be_tracked(address), address >= ARENA_BASE, writes) {
        return true;
    }
    let page = pages[address >> PAGE_SHIFT];
    if (page & PAGE_TRACKED) == 0u {
        return !writes || (page & PAGE_FRESH) != 0u;
    }
    note_effects(select(HAS_READ, HAS_WRITTEN, writes));
    let outer = select(iteration, outer_iteration, IS_INNER);
    if (page & PAGE_OWNED) != 0u {
        let is_own = is_own_window(page, address, byte, bytes, outer, iteration - first_iteration);
        if ON_GPU && !is_own {
            atomicStore(&control[CONTROL_STRAYED], 1u);
        }
        return is_own;
    }
    if bytes > 1u << granule_of(page) {
        return false;
    }
    let index = mark_index(page, address, byte);
    return claim_mark(index, outer, writes) == 0u
        && (!IS_INNER || claim_mark(index + launch.inner_marks, iteration, writes) == 0u);
}

// The cell's entry in the table of windows, or else the last entry, whose windows are empty.
fn windows_of(cell: u32) -> u32 {
    var entry = launch.windows;
    while low(heap[entry + WINDOWS_CELL]) != cell && low(heap[entry + WINDOWS_CELL]) != 0u {
        entry += WINDOWS_WORDS;
    }
    return entry;
}

// These two hold for all the iterations that a segment runs. The first gives the byte at which
// iteration 0's window would start if they all had the same parent.
fn first_window(entry: u32) -> u64 {
    let sizes = heap[entry + WINDOWS_SIZES];
    let first = heap[entry + WINDOWS_FIRST_BYTE];
    if !IS_INNER {
        return first;
    }
    return first + u64(outer_iteration) * u64(high(sizes)) - u64(first_iteration) * u64(low(sizes));
}

fn window_bytes(entry: u32) -> u32 {
    let sizes = heap[entry + WINDOWS_SIZES];
    if !IS_INNER {
        return high(sizes);
    }
    return select(0u, low(sizes), u64(stop_at - first_iteration) * u64(low(sizes)) <= u64(high(sizes)));
}
