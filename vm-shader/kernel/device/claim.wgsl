// The entry point that makes the checks of one access for a CPU lane's native code. It is apart
// from the interpreter, which takes far longer to enter than the checks do.

// The invocation is the address, and `ROW_ACCESS` has the other operands, a byte each.
@compute @workgroup_size(1)
fn claim_access(@builtin(global_invocation_id) invocation: vec3<u32>) {
    let access = row(ROW_ACCESS);
    pc = NEXT_ITERATION_PC;
    if is_here(invocation.x) {
        check_in_lane(invocation.x, access & 255u, (access >> 8u) & 255u, access >> 16u);
    }
    if trap == 0u {
        trap = STATUS_RUNNING;
        trap_detail = own(invocation.x);
    }
    set_row(ROW_STATUS, trap);
    set_row(ROW_DETAIL, trap_detail);
}
