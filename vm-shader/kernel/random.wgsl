// `Math.random`. A number is a hash of its stream's key and its place in the stream, and each
// iteration of a split loop has a key of its own. `docs/launches.md` explains the keys.

// SplitMix64's finaliser, with Stafford's constants.
fn scrambled(word: u64) -> u64 {
    let first = (word ^ (word >> 30u)) * 0xBF58476D1CE4E5B9lu;
    let second = (first ^ (first >> 27u)) * 0x94D049BB133111EBlu;
    return second ^ (second >> 31u);
}

// `part` tells apart the iterations that a flattened outer iteration has.
fn draw_from(stream: u64, part: u32) -> u64 {
    var draws = join(row(ROW_DRAWS + 1u), row(ROW_DRAWS)) + 1lu;
    if row(ROW_STREAM) != low(stream) || row(ROW_STREAM_PART) != part {
        set_row(ROW_STREAM, low(stream));
        set_row(ROW_STREAM_PART, part);
        draws = 1lu;
        if IN_LANE && atomicLoad(&control[CONTROL_DREW]) == 0u {
            atomicStore(&control[CONTROL_DREW], 1u);
        }
    }
    set_row(ROW_DRAWS, low(draws));
    set_row(ROW_DRAWS + 1u, high(draws));
    let spacing = join(RANDOM_STEP_HIGH, RANDOM_STEP_LOW);
    let first_key = join(launch.random_key_high, launch.random_key_low);
    let key = scrambled(scrambled(first_key + stream * spacing) + u64(part) * spacing);
    return float_pack_exact(scrambled(scrambled(key + draws * spacing) ^ key) >> 11u, -53);
}

// The spine follows the turns of the last loop that was seen to draw.
fn draw_on_spine() -> u64 {
    return draw_from(select(program[launch.random_counter], 0lu, launch.random_counter == 0u), 0u);
}

fn draw_in_lane(outer: u32, turn: u32) -> u64 {
    return draw_from(u64(outer), select(launch.phase >> 1u, turn + 2u, launch.phase == PHASE_INNER));
}
