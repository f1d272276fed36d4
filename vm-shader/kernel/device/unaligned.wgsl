// Without subgroups, every lane takes every step.

fn is_my_turn(fuel: u32) -> bool {
    return true;
}
