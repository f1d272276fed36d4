// Without subgroups, every lane takes every step.

fn end_of_turn(fuel: u32) -> u32 {
    return 0xFFFFFFFFu;
}
