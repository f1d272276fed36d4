// What `--fast` does in place of exact arithmetic. A single is its bits in a `u32`.

fn single_of_int(bits: u32) -> u32 {
    return bitcast<u32>(f32(bitcast<i32>(bits)));
}

fn single_add(left: u32, right: u32) -> u32 {
    return bitcast<u32>(bitcast<f32>(left) + bitcast<f32>(right));
}

fn single_sub(left: u32, right: u32) -> u32 {
    return bitcast<u32>(bitcast<f32>(left) - bitcast<f32>(right));
}

fn single_mul(left: u32, right: u32) -> u32 {
    return bitcast<u32>(bitcast<f32>(left) * bitcast<f32>(right));
}

fn single_div(left: u32, right: u32) -> u32 {
    return bitcast<u32>(bitcast<f32>(left) / bitcast<f32>(right));
}

fn single_sqrt(bits: u32) -> u32 {
    return bitcast<u32>(sqrt(bitcast<f32>(bits)));
}

fn single_less(left: u32, right: u32) -> bool {
    return bitcast<f32>(left) < bitcast<f32>(right);
}

fn single_less_equal(left: u32, right: u32) -> bool {
    return bitcast<f32>(left) <= bitcast<f32>(right);
}

// A lane's share of a sum that may be reordered. It stays a double, since it may have many terms.
fn merged_loosely(left: Partial, right: Partial) -> Partial {
    return Partial(float_add(left.value, right.value), 0lu, left.is_used | right.is_used);
}

fn hand_in_loosely(target_register: u32, partial: Partial) {
    if !partial.is_used {
        return;
    }
    if reserve_records(1u) {
        add_record(FOLD_ADD_LOOSE, box_bits(0u - target_register), box_real(real(partial.value)));
    } else {
        outcome = STATUS_UNSUITED;
    }
}
