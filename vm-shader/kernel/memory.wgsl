// The checks that stand between an instruction and the heap.

fn in_arena(address: u32) -> bool {
    return IN_LANE && address >= ARENA_BASE;
}

fn may_be_tracked(address: u32) -> bool {
    return IN_LANE && address - launch.tracked_start < launch.tracked_span;
}

// Whether other lanes can reach the cell.
fn is_shared(address: u32) -> bool {
    return IN_LANE && address < ARENA_BASE && (pages[address >> PAGE_SHIFT] & PAGE_FRESH) == 0u;
}

fn raise_stale(address: u32, words: u32) {
    raise(STATUS_STALE, address);
    set_row(ROW_ACCESS, words);
}

// Another lane may be having the page fetched, so its contents must be read after its flags.
fn acquire_flags(page: u32) -> u32 {
    return pages[page];
}

// Only the contents of large cells are ever left behind on the GPU.
fn is_stale(address: u32) -> bool {
    return !ON_GPU && (acquire_flags(address >> PAGE_SHIFT) & PAGE_STALE) != 0u;
}

fn is_here(address: u32) -> bool {
    if is_stale(address) {
        raise_stale(address, 1u);
        return false;
    }
    return true;
}

// Notes that the spine is about to make the GPU's copy of a word out of date.
fn may_change(address: u32) -> bool {
    let page = pages[address >> PAGE_SHIFT];
    if (page & (PAGE_STALE | PAGE_CLEAN)) != 0u {
        unlikely();
        if (page & PAGE_STALE) != 0u {
            raise_stale(address, 1u);
            return false;
        }
        pages[address >> PAGE_SHIFT] = page & ~PAGE_CLEAN;
    }
    return true;
}

// The same for a word that cannot be stale. Lanes write such words only in cells of their own.
fn note_change(address: u32) {
    if !IN_LANE {
        may_change(address);
    }
}

fn has_free_words(words: u32) -> bool {
    return row(ROW_LIMIT) - row(ROW_TOP) >= words + select(0u, launch.spare_words, ON_GPU && IN_LANE);
}

fn has_room_to_remember(places: u32) -> bool {
    if !has_free_words(places) {
        raise(STATUS_NEEDS_ROOM, places);
        return false;
    }
    return true;
}

// Whether the word has marks.
fn is_tracked(address: u32) -> bool {
    if !may_be_tracked(address) {
        return false;
    }
    let page = pages[address >> PAGE_SHIFT];
    note_page(page);
    return (page & PAGE_TRACKED) != 0u;
}

// Native code makes no claims where the interpreter has never come near one.
fn note_page(page: u32) {
    if (page & (PAGE_TRACKED | PAGE_NEAR_TRACKED)) != 0u {
        note_flag(SEEN_TRACKED);
    }
}

// Raises a trap unless the launch may write this `WRITES_*` kind of tracked place.
fn announce_write(kind: u32) {
    if !ON_GPU {
        set_row(ROW_WRITES, row(ROW_WRITES) | kind);
    }
    if (launch.writes & (kind | WRITES_ANYTHING)) == 0u {
        raise(STATUS_UNFORESEEN, kind);
    }
}

// Raises a trap unless a lane may use these bytes of the word. `kind` is a `WRITES_*`, or 0 for a
// read. Returns whether they are tracked.
fn check_in_lane(address: u32, byte: u32, bytes: u32, kind: u32) -> bool {
    let writes = kind != 0u;
    if in_arena(address) || !(writes || may_be_tracked(address)) {
        return false;
    }
    let page = pages[address >> PAGE_SHIFT];
    if writes {
        note_flag(SEEN_SHARED_WRITE);
    } else {
        note_page(page);
    }
    if writes && (page & (PAGE_FRESH | PAGE_TRACKED)) == 0u {
        raise(STATUS_UNTRACKED, address);
    } else if (!writes || has_room_to_remember(REMEMBERED_SLACK)) && (page & PAGE_TRACKED) != 0u {
        if writes {
            announce_write(kind);
        }
        claim(page, address, byte, bytes, writes);
        if (kind & WRITES_ANYTHING) != 0u {
            note_structural_write(page, address);
        }
        return true;
    }
    return false;
}

// Whether the instruction writes to bytes or a string, whose words may only look like pointers.
fn writes_raw_words() -> bool {
    var written = low(b);
    if opcode() == OP_COPY_WORDS || opcode() == OP_FILL_WORDS {
        written = low(listed(0u));
    } else if opcode() != OP_STORE && opcode() != OP_POKE {
        return false;
    }
    let kind = kind_of(peek(written));
    return kind == KIND_BYTES || kind == KIND_STRING;
}

// The spine's write barrier. No page is young while lanes or a GPU run.
fn remember_if_young(address: u32, value: u64) {
    if IN_LANE || ON_GPU || !is_pointer(value) {
        return;
    }
    if (pages[low(value) >> PAGE_SHIFT] & ~pages[address >> PAGE_SHIFT] & PAGE_YOUNG) == 0u {
        return;
    }
    unlikely();
    if writes_raw_words() {
        return;
    }
    let group = address >> 5u;
    let bits = pages[REMEMBERED_BITS + group];
    pages[REMEMBERED_BITS + group] = bits | (1u << (address & 31u));
    if bits == 0u {
        pages[pages[REMEMBERED_NEXT]] = group;
        pages[REMEMBERED_NEXT] += 1u;
    }
}

// Writes a word that has been checked.
fn put(address: u32, value: u64) {
    let kept_at = own(address);
    if IN_LANE && address < ARENA_BASE && is_pointer(value) && !writes_raw_words() {
        if is_token(value) {
            // One with no link comes from a selection, and this place must be folded along with it.
            let has_link = low(value) != 0u;
            raise(select(STATUS_CONFLICT, STATUS_TOKEN, has_link), select(address, low(value), has_link));
            return;
        }
        if low(value) >= ARENA_BASE {
            let limit = row(ROW_LIMIT) - 1u;
            set_row(ROW_LIMIT, limit);
            poke(limit, u64(kept_at));
        }
    }
    poke(kept_at, value);
    remember_if_young(address, value);
}

// The result of a handler whose checks may have raised a trap.
fn advance_unless_trapped() -> u32 {
    if IN_LANE && trap != 0u {
        return STOP;
    }
    return advance();
}
