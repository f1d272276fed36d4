// Private copies on the CPU. A lane never writes a copied page. It works on copies of the words that it
// uses, and the host later checks that what it read was what earlier iterations had left there.
// A word that nobody writes needs only a reader's mark.

@group(0) @binding(15) var<storage, read_write> copies: array<u64>;
// For each heap word, the bits that the iterations so far have changed.
@group(0) @binding(16) var<storage, read_write> changes: array<u64>;

// A CPU lane takes its iterations in the same way with copies as without.
fn has_copies() -> bool {
    return false;
}

fn take_own_iteration() -> bool {
    return true;
}

fn is_copied(page: u32, address: u32) -> bool {
    return IN_LANE && (page & PAGE_COPIED) != 0u;
}

// Where the lane keeps a word that it has claimed.
fn own(address: u32) -> u32 {
    if may_be_tracked(address) && is_copied(pages[address >> PAGE_SHIFT], address) && copies[address] != 0lu {
        return low(copies[address]);
    }
    return address;
}

// Returns the mark that was there. It is replaced unless another iteration may have read the word in place.
fn mark_as_copied(index: u32, own_read: u32) -> u32 {
    var seen = atomicLoad(&marks[index]);
    while seen == 0u || seen == own_read {
        let swap = atomicCompareExchangeWeak(&marks[index], seen, MARK_COPIED);
        if swap.exchanged {
            break;
        }
        seen = swap.old_value;
    }
    return seen;
}

// Returns its entry, or raises a trap.
fn make_copy(index: u32, address: u32) -> u64 {
    let copy = take_from_region(CONTROL_COPIES, COPY_WORDS);
    if copy == 0u {
        raise(STATUS_NEEDS_LOG, CONTROL_COPIES);
        return 0lu;
    }
    let own_read = (row(ROW_OUTER) + 1u) << 2u;
    let seen = mark_as_copied(index, own_read);
    let has_turn = row(ROW_HAS_TURN) != 0u;
    // A reader that came too late may have left its flag on the mark.
    let is_free = seen == 0u || seen == own_read || (seen & ~MARK_MANY_READERS) == MARK_COPIED;
    if !is_free && !(seen == MARK_AWAITED && has_turn) {
        atomicStore(&control[CONTROL_COPIES], copy);
        if seen == MARK_AWAITED {
            raise(STATUS_WAITS, address);
        }
        refuse_claim(seen, address);
        return 0lu;
    }
    heap[copy] = heap[address];
    if has_turn {
        heap[copy] ^= changes[address];
    }
    heap[copy + COPY_ORIGIN] = u64(address);
    heap[copy + COPY_USER] = u64(pc);
    // An earlier iteration may yet write what this one has read in place.
    return u64(copy) | select(0lu, 0xFFlu << COPY_NEEDED_SHIFT, seen == own_read);
}

// `bytes` has a bit for each.
fn claim_copy(page: u32, address: u32, bytes: u32, writes: bool) {
    var entry = copies[address];
    if entry == 0lu {
        let index = mark_index(page, address, 0u);
        // What is read in a turn is likely to be written in the next.
        let is_lazy = launch.reads_in_place != 0u && row(ROW_HAS_TURN) == 0u;
        let may_stay = is_lazy || atomicLoad(&marks[index]) == MARK_MANY_READERS;
        if !writes && may_stay && claim_mark(index, row(ROW_OUTER), false) == 0u {
            return;
        }
        entry = make_copy(index, address);
    }
    if trap != 0u {
        return;
    }
    let mask = u64(bytes);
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

// Such a word is never forwarded.
fn note_structural_write(page: u32, address: u32) {
    if is_copied(page, address) && trap == 0u {
        copies[address] |= 1lu << COPY_STRUCTURAL_SHIFT;
    }
}
