// Arithmetic on the bits of ints and of wide whole numbers. Where NVIDIA's optimiser is known to join
// two operations wrongly, the value between them is hidden from it. `docs/numbers.md` lists the faults.

fn hidden(bits: u32) -> u32 {
    return bits ^ hidden_zero();
}

fn hidden_wide(wide: u64) -> u64 {
    return wide ^ u64(hidden_zero());
}

fn widen(bits: u32) -> u64 {
    return bitcast<u64>(i64(bitcast<i32>(bits)));
}

// The driver takes a signed and an unsigned comparison of the same operands for one test.
fn int_less(left: u32, right: u32) -> bool {
    return bitcast<i32>(left) < bitcast<i32>(hidden(right));
}

fn int_less_equal(left: u32, right: u32) -> bool {
    return bitcast<i32>(left) <= bitcast<i32>(hidden(right));
}

// In the base form the high halves have a comparison of their own.
fn wide_less(left: u64, right: u64) -> bool {
    return bitcast<i64>(left) < bitcast<i64>(hidden_wide(right) ^ (u64(hidden_zero()) << 32u));
}

// It drops a negation from an extreme of an extreme.
fn int_min(left: u32, right: u32) -> u32 {
    return hidden(bitcast<u32>(min(bitcast<i32>(left), bitcast<i32>(right))));
}

fn int_max(left: u32, right: u32) -> u32 {
    return hidden(bitcast<u32>(max(bitcast<i32>(left), bitcast<i32>(right))));
}

fn magnitude(bits: u32) -> u32 {
    return int_max(bits, 0u - bits);
}

// It may take a factor of 0 for 1, if it knows that the factor is one of those.
fn int_product(left: u32, right: u32) -> u32 {
    return hidden(left) * hidden(right);
}

fn exact_product(left: u32, right: u32) -> u64 {
    return widen(hidden(left)) * widen(hidden(right));
}

fn wide_product(left: u64, right: u64) -> u64 {
    return hidden_wide(left) * hidden_wide(right);
}

fn int_quotient(dividend: u32, divisor: u32) -> u32 {
    return bitcast<u32>(bitcast<i32>(dividend) / bitcast<i32>(divisor));
}

fn shift_right(bits: u32, places: u32) -> u32 {
    return bitcast<u32>(bitcast<i32>(bits) >> places);
}
