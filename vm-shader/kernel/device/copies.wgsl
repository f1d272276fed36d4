// Private copies. A CPU lane never writes a copied page. It works on copies of the words that it
// uses, and the host later checks that what it read was what earlier iterations had left there.

@group(0) @binding(15) var<storage, read_write> copies: array<u64>;
// For each heap word, the bits that the iterations so far have changed.
@group(0) @binding(16) var<storage, read_write> changes: array<u64>;

fn is_copied(page: u32) -> bool {
    return IN_LANE && (page & PAGE_COPIED) != 0u;
}

// Where the lane keeps a word that it has claimed.
fn own(address: u32) -> u32 {
    if may_be_tracked(address) && is_copied(pages[address >> PAGE_SHIFT]) {
        return low(copies[address]);
    }
    return address;
}

// Returns its address, or raises a trap.
fn make_copy(page: u32, address: u32) -> u32 {
    // All lanes claim the word as one reader would, which keeps folds and appends away from it.
    let obstacle = claim_mark(mark_index(page, address, 0u), 0u, false);
    let has_turn = row(ROW_HAS_TURN) != 0u;
    if obstacle == MARK_AWAITED && !has_turn {
        raise(STATUS_WAITS, address);
        return 0u;
    }
    if obstacle != 0u && obstacle != MARK_AWAITED {
        refuse_claim(obstacle, address);
        return 0u;
    }
    let copy = take_from_region(CONTROL_COPIES, COPY_WORDS);
    if copy == 0u {
        raise(STATUS_NEEDS_LOG, CONTROL_COPIES);
        return 0u;
    }
    heap[copy] = heap[address];
    if has_turn {
        heap[copy] ^= changes[address];
    }
    heap[copy + COPY_ORIGIN] = u64(address);
    heap[copy + COPY_USER] = u64(pc);
    return copy;
}

fn claim_copy(page: u32, address: u32, first_byte: u32, bytes: u32, writes: bool) {
    var entry = copies[address];
    if entry == 0lu {
        entry = u64(make_copy(page, address));
    }
    if trap != 0u {
        return;
    }
    let mask = u64(select(((1u << bytes) - 1u) << first_byte, 0xFFu, bytes == WHOLE_VALUE));
    let unwritten = mask & ~(entry >> COPY_WRITTEN_SHIFT);
    let use_made = select(unwritten << COPY_NEEDED_SHIFT, mask << COPY_WRITTEN_SHIFT, writes);
    copies[address] = entry | use_made | (mask << COPY_USED_SHIFT);
}

// Tells the host what to fold, should the element turn out to carry a value between iterations.
fn describe_element(address: u32, holding_cell: u32, element_class: u32) {
    let copy = own(address);
    if copy != address {
        heap[copy + COPY_ORIGIN] = join(holding_cell, address);
        heap[copy + COPY_USER] = join(element_class, low(heap[copy + COPY_USER]));
    }
}
