// Lanes that have drifted apart make their subgroup run several handlers for each step. So only
// those furthest behind take a step, and they catch up with the rest.

fn is_my_turn(fuel: u32) -> bool {
    let earliest = subgroupMin(pc);
    return pc == earliest || fuel < launch.unaligned_fuel;
}
