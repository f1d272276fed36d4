// Folds in compiled lanes. A lane keeps a partial result for each accumulator that it uses, and
// hands it in when it stops.

struct Partial {
    // For a sum, that of the positive terms. Otherwise what the accumulator would hold.
    value: u64,
    negative: u64,
    is_used: bool,
}

var<private> next_record: u32;

fn partial_of(operation: u32, term: u32) -> Partial {
    if operation == FOLD_ADD {
        return Partial(u64(int_max(term, 0u)), u64(0u - int_min(term, 0u)), true);
    }
    return Partial(u64(ranked_term(operation, term)), 0lu, true);
}

fn merged(operation: u32, left: Partial, right: Partial) -> Partial {
    let is_used = left.is_used | right.is_used;
    if operation == FOLD_ADD {
        return Partial(left.value + right.value, left.negative + right.negative, is_used);
    }
    let greater = max(low(left.value), low(right.value));
    return Partial(u64(select(greater, low(left.value ^ right.value), operation == FOLD_XOR)), 0lu, is_used);
}

fn add_to_sum(counter: u32, amount: u64) {
    if amount != 0lu {
        let carry = u32(atomicAdd(&control[counter], low(amount)) > ~low(amount));
        if high(amount) + carry != 0u {
            atomicAdd(&control[counter + 1u], high(amount) + carry);
        }
    }
}

fn entry_of(accumulator: u32) -> u32 {
    return CONTROL_ACCUMULATORS + accumulator_copy() + accumulator * ACCUMULATOR_ENTRIES;
}

fn hand_in(operation: u32, accumulator: u32, partial: Partial) {
    if !partial.is_used {
        return;
    }
    let entry = entry_of(accumulator);
    if operation == FOLD_ADD {
        add_to_sum(entry, partial.value);
        add_to_sum(entry + ACCUMULATOR_NEGATIVE, partial.negative);
    } else {
        accumulate_ranked(operation, entry, low(partial.value));
    }
    note_use(operation, entry);
}

// The plan's range that has the place, or 0.
fn folded_range_of(address: u32, element_class: u32) -> u32 {
    let ranges = low(heap[launch.plan + PLAN_FOLDED_RANGES]);
    var index = 1u;
    for (var span = low(heap[ranges]); span > 1u; span -= span >> 1u) {
        let middle = index + (span >> 1u);
        index = select(index, middle, low(heap[low(heap[ranges + middle]) + RANGE_START]) <= address);
    }
    if low(heap[ranges]) == 0u {
        return 0u;
    }
    let range = low(heap[ranges + index]);
    let is_inside = address >= low(heap[range + RANGE_START]) && address < low(heap[range + RANGE_END]);
    return select(0u, range, is_inside && low(heap[range + RANGE_CLASS]) == element_class);
}

// The accumulator of a place in that range, or `NOT_FOUND`.
fn accumulator_of(range: u32, address: u32, byte: u32) -> u32 {
    let first = low(heap[range + RANGE_FIRST_ACCUMULATOR]);
    let offset = ((address - low(heap[range + RANGE_START])) << 3u) | byte;
    return select(first + (offset >> low(heap[range + RANGE_SHIFT])), NOT_FOUND, first == NOT_FOUND);
}

fn add_to_place(accumulator: u32, term: u32) {
    note_effects(HAS_READ | HAS_WRITTEN);
    hand_in(FOLD_ADD, accumulator, partial_of(FOLD_ADD, term));
}

fn may_append(array_object: u32) -> bool {
    if launch.folds_appends == 0u || !is_shared(array_object) {
        return false;
    }
    trap = 0u;
    claim_for_appends(array_object + ARRAY_ELEMENTS);
    claim_for_appends(array_object + ARRAY_LENGTH);
    return trap == 0u;
}

// All the slots of one parent's iterations are for the same array.
fn may_fill_slot(array_object: u32) -> bool {
    let half = parent_entry * 2u + 3u;
    if atomicLoad(&heap_halves[half]) == array_object {
        return true;
    }
    unlikely();
    if !may_append(array_object) {
        return false;
    }
    let swap = atomicCompareExchangeWeak(&heap_halves[half], 0u, array_object);
    return swap.exchanged || swap.old_value == array_object;
}

fn fill_slot(value: u64) {
    note_effects(HAS_READ | HAS_WRITTEN);
    put_word(launch.slots + iteration, value);
}

// Every record that it reserves must be added.
fn reserve_records(records: u32) -> bool {
    if records > 1u && ON_GPU {
        // A reservation that ran over the region's end would leave a gap in the log.
        let end = atomicLoad(&control[CONTROL_LOG + 1u]);
        if atomicLoad(&control[CONTROL_LOG]) + launch.lane_count * records * LOG_RECORD_WORDS > end {
            return false;
        }
    }
    next_record = take_from_region(CONTROL_LOG, records * LOG_RECORD_WORDS);
    return next_record != 0u;
}

fn add_record(operation: u32, place_or_array: u64, operand: u64) {
    note_effects(HAS_READ | HAS_WRITTEN);
    heap[next_record] = join(iteration, operation);
    heap[next_record + 1u] = place_or_array;
    put_word(next_record + 2u, operand);
    next_record += LOG_RECORD_WORDS;
}
