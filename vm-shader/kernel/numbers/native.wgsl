// The operations on the device's own doubles. `numbers::source` picks between these and soft.wgsl.

fn native_add(a: u64, b: u64) -> u64 {
    return bitcast<u64>(bitcast<f64>(a) + bitcast<f64>(b));
}

fn native_sub(a: u64, b: u64) -> u64 {
    return bitcast<u64>(bitcast<f64>(a) - bitcast<f64>(b));
}

fn native_mul(a: u64, b: u64) -> u64 {
    return bitcast<u64>(bitcast<f64>(a) * bitcast<f64>(b));
}

fn native_div(a: u64, b: u64) -> u64 {
    return bitcast<u64>(bitcast<f64>(a) / bitcast<f64>(b));
}

fn native_sqrt(a: u64) -> u64 {
    return bitcast<u64>(sqrt(bitcast<f64>(a)));
}

fn native_floor(a: u64) -> u64 {
    return bitcast<u64>(floor(bitcast<f64>(a)));
}

fn native_less(a: u64, b: u64) -> bool {
    return bitcast<f64>(a) < bitcast<f64>(b);
}

fn native_less_equal(a: u64, b: u64) -> bool {
    return bitcast<f64>(a) <= bitcast<f64>(b);
}

fn native_equal(a: u64, b: u64) -> bool {
    return bitcast<f64>(a) == bitcast<f64>(b);
}

fn native_from_i32(a: i32) -> u64 {
    return bitcast<u64>(f64(a));
}

fn native_from_u32(a: u32) -> u64 {
    return bitcast<u64>(f64(a));
}

fn native_truncate(a: u64) -> i32 {
    return i32(bitcast<f64>(a));
}

fn native_to_f32(a: u64) -> u32 {
    return bitcast<u32>(f32(bitcast<f64>(a)));
}

// NVIDIA's own conversion flushes subnormals. Shifted into a double's fields, any finite single is
// just 2^896 times too small. A NaN's payload must not get through: it would read as a boxed value.
fn native_from_f32(a: u32) -> u64 {
    let size = a & 0x7FFFFFFFu;
    let small = (u64((a ^ size) | (size >> 3u)) << 32u) | u64(a << 29u);
    let beyond = select(0x7FF00000u, 0x7FF80000u, size > 0x7F800000u);
    let scale = u64(select(0x77F00000u, beyond, size >= 0x7F800000u)) << 32u;
    return bitcast<u64>(bitcast<f64>(small) * bitcast<f64>(scale));
}
