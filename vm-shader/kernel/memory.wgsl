// Checked access to the heap. A load that fails raises a trap and gives a hole, which every fast
// path already turns away. A handler asks leave for all its stores before it makes any, so it can
// always be run again.

// For `LOAD` and `STORE`: the word to use.
var<private> place: u32;
// The block or bytes that holds `place`, if that is an element.
var<private> cell: u32;

// The remembered places that one instruction may add.
const REMEMBERED_SLACK = 2u;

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

// Only the contents of large cells are ever left behind on the GPU.
fn is_here(address: u32) -> bool {
    if !ON_GPU && (pages[address >> PAGE_SHIFT] & PAGE_STALE) != 0u {
        raise_stale(address, 1u);
        return false;
    }
    return true;
}

// Reads a word of an object or a scope.
fn load(address: u32) -> u64 {
    if may_be_tracked(address) {
        let page = pages[address >> PAGE_SHIFT];
        if (page & PAGE_TRACKED) != 0u {
            if !claim(page, address, 0u, false) {
                return HOLE;
            }
        }
    }
    return peek(address);
}

// Reads a word of any cell.
fn load_anywhere(address: u32) -> u64 {
    if !is_here(address) {
        return HOLE;
    }
    return load(address);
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

fn has_room_to_remember(places: u32) -> bool {
    if row(ROW_LIMIT) - row(ROW_TOP) < places {
        raise(STATUS_NEEDS_ROOM, places);
        return false;
    }
    return true;
}

// Raises the trap for a lane's write to a page that is neither fresh nor tracked.
fn is_writable_page(page: u32, address: u32) -> bool {
    if (page & (PAGE_FRESH | PAGE_TRACKED)) == 0u {
        raise(STATUS_UNTRACKED, address);
        return false;
    }
    return true;
}

fn may_store(address: u32) -> bool {
    if !IN_LANE {
        return may_change(address);
    }
    if in_arena(address) {
        return true;
    }
    let page = pages[address >> PAGE_SHIFT];
    if !is_here(address) || !is_writable_page(page, address) {
        return false;
    }
    if !has_room_to_remember(REMEMBERED_SLACK) {
        return false;
    }
    return (page & PAGE_FRESH) != 0u || claim(page, address, 0u, true);
}

// Writes a word that `may_store` has allowed.
fn put(address: u32, value: u64) {
    if IN_LANE && address < ARENA_BASE && is_pointer(value) {
        if is_token(value) {
            raise_token(value);
            return;
        }
        if low(value) >= ARENA_BASE {
            let limit = row(ROW_LIMIT) - 1u;
            set_row(ROW_LIMIT, limit);
            poke(limit, u64(address));
        }
    }
    poke(address, value);
}

// The result of a handler whose checks may have raised a trap.
fn advance_unless_trapped() -> u32 {
    if IN_LANE && trap != 0u {
        return STOP;
    }
    return advance();
}

fn load_place() -> u32 {
    let value = load_anywhere(place);
    if !is_hole(value) {
        return give(value);
    }
    if IN_LANE && trap == STATUS_FOLDED {
        return call_fold(CELL_FOLD_LOAD, 0u);
    }
    if trap != 0u {
        return STOP;
    }
    if opcode() == OP_LOAD {
        return give(value);
    }
    if cell != 0u {
        return give_missing_element();
    }
    return SLOW_PATH;
}

fn store_place() -> u32 {
    if may_store(place) {
        put(place, source());
        return advance_unless_trapped();
    }
    if IN_LANE && trap == STATUS_FOLDED {
        return call_fold(CELL_FOLD_STORE, 0u);
    }
    return STOP;
}
