// Lanes that have drifted apart make their subgroup run several handlers for each step. So only
// those furthest behind take a step, and they catch up with the rest.

// The lane may run straight code up to this pc, where others are waiting. 0 if it must wait itself.
fn end_of_turn(fuel: u32) -> u32 {
    let is_earliest = pc == subgroupMin(pc);
    let next_waiting = subgroupMin(select(pc, 0xFFFFFFFFu, is_earliest));
    return select(select(0u, next_waiting, is_earliest), 0xFFFFFFFFu, fuel < launch.unaligned_fuel);
}

// The same for compiled functions, whose callees have the lower segments.
fn is_turn_of(segment: u32) -> bool {
    return segment == subgroupMin(segment);
}
