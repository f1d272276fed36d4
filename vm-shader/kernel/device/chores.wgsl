// Work on many words that spares the host from fetching them. A workgroup takes a page's worth, and
// leaves its result in the rows, where it is never 0.

const CHORE_WORDS_A_THREAD = PAGE_WORDS / WORKGROUP_SIZE;

var<workgroup> chore_counts: array<u32, WORKGROUP_SIZE>;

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
    chore_counts[thread] = count;
    workgroupBarrier();
    var before = 0u;
    for (var other = 0u; other < thread; other++) {
        before += chore_counts[other];
    }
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
