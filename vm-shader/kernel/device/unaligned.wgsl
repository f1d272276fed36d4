// Without subgroups, every lane takes every step.

fn end_of_turn(fuel: u32) -> u32 {
    return 0xFFFFFFFFu;
}

fn is_turn_of(segment: u32) -> bool {
    return true;
}
