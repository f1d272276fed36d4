// Work on many words that spares the host from fetching them. A workgroup takes a page's worth, and
// leaves its result in the rows, where it is never 0.

const CHORE_WORDS_A_THREAD = PAGE_WORDS / WORKGROUP_SIZE;

// A bit for each thread. naga's SPIR-V for an array in workgroup memory is invalid.
var<workgroup> lower_votes: atomic<u32>;
var<workgroup> upper_votes: atomic<u32>;

fn toggle_vote(thread: u32, is_cast: bool) {
    if is_cast && thread < 32u {
        atomicXor(&lower_votes, 1u << thread);
    } else if is_cast {
        atomicXor(&upper_votes, 1u << (thread - 32u));
    }
}

// The sum of the earlier threads' counts, found a binary digit at a time.
fn sum_before(thread: u32, count: u32) -> u32 {
    let earlier = (1u << (thread & 31u)) - 1u;
    var sum = 0u;
    for (var digit = 1u; digit <= CHORE_WORDS_A_THREAD; digit *= 2u) {
        toggle_vote(thread, (count & digit) != 0u);
        workgroupBarrier();
        let lower = atomicLoad(&lower_votes) & select(earlier, 0xFFFFFFFFu, thread >= 32u);
        let upper = atomicLoad(&upper_votes) & select(0u, earlier, thread >= 32u);
        sum += digit * (countOneBits(lower) + countOneBits(upper));
        workgroupBarrier();
        toggle_vote(thread, (count & digit) != 0u);
    }
    return sum;
}

fn is_sought(word: u64) -> bool {
    return select(word != HOLE, is_pointer(word), launch.chore == CHORE_COUNT_POINTERS);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn chore(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let start = launch.chore_start + group.x * PAGE_WORDS + thread * CHORE_WORDS_A_THREAD;
    let end = min(start + CHORE_WORDS_A_THREAD, launch.chore_end);
    var count = 0u;
    for (var address = start; address < end; address++) {
        count += u32(is_sought(heap[address]));
    }
    let before = sum_before(thread, count);
    if launch.chore == CHORE_PACK_ELEMENTS {
        // The host has put where each group's elements go after the results.
        var place = rows[MAX_CHORE_GROUPS + group.x] + before;
        for (var address = start; address < end; address++) {
            let word = heap[address];
            if is_sought(word) {
                heap[place] = word;
                place += 1u;
            }
        }
    }
    workgroupBarrier();
    if thread == WORKGROUP_SIZE - 1u {
        rows[group.x] = before + count + 1u;
    }
}
