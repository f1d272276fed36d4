// What compiled code does in a way of its own on the CPU.

// The values that an exit leaves for the host.
@group(0) @binding(12) var<storage, read_write> spills: array<u64>;

fn hidden_zero() -> u32 {
    return 0u;
}

fn accumulator_copy() -> u32 {
    return 0u;
}

fn real_of_wide(wide: u64) -> Real {
    return f64(bitcast<i64>(wide));
}

fn wide_of_real(double: Real) -> u64 {
    return bitcast<u64>(i64(double));
}

fn wrap_real(double: Real) -> u32 {
    if abs(double) < 9e18lf {
        return low(wide_of_real(double));
    }
    unlikely();
    return bitcast<u32>(float_wrap_to_i32(bits_of(double)));
}

fn real_of_single(bits: u32) -> Real {
    return f64(bitcast<f32>(bits));
}

// `wgsl-cpu` turns these two into single accesses, so lanes can write neighbouring bytes.
fn load_bytes(word: u32, byte: u32, bytes: u32) -> u32 {
    return low(heap[word + (byte >> 3u)] >> ((byte & 7u) * 8u)) & (0xFFFFFFFFu >> (32u - bytes * 8u));
}

fn store_bytes(word: u32, byte: u32, bytes: u32, bits: u32) {
    let changed = (load_bytes(word, byte, bytes) ^ bits) & (0xFFFFFFFFu >> (32u - bytes * 8u));
    heap[word + (byte >> 3u)] ^= u64(changed) << ((byte & 7u) * 8u);
}
