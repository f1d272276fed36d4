// What compiled code does in a way of its own on the GPU.

// A zero that the driver's optimiser cannot know.
fn hidden_zero() -> u32 {
    return launch.zero;
}

fn accumulator_copy() -> u32 {
    return (lane >> 5u) % launch.accumulator_copies * launch.accumulator_entries;
}

fn real_of_wide(wide: u64) -> Real {
    let two_to_the_32 = real(0x41F0000000000000lu);
    return real_add(real_mul(real_of_int(high(wide)), two_to_the_32), real_of_unsigned(low(wide)));
}

fn wide_of_real(double: Real) -> u64 {
    let size = float_whole_part(bits_of(double));
    return select(size, 0lu - size, bits_of(double) >= FLOAT_SIGN);
}

fn wrap_real(double: Real) -> u32 {
    return bitcast<u32>(float_wrap_to_i32(bits_of(double)));
}

fn real_of_single(bits: u32) -> Real {
    return real(float_from_f32(bits));
}

fn part_of(word: u64, byte: u32, bytes: u32) -> u32 {
    let half = select(low(word), high(word), (byte & 4u) != 0u);
    return (half >> ((byte & 3u) * 8u)) & (0xFFFFFFFFu >> (32u - bytes * 8u));
}

// For a word whose other bytes other lanes may be writing.
fn shared_part(address: u32, byte: u32, bytes: u32) -> u32 {
    if !may_be_tracked(address) {
        return part_of(peek(address), byte, bytes);
    }
    return part_of(u64(atomicLoad(&heap_halves[address * 2u + ((byte >> 2u) & 1u)])), byte & 3u, bytes);
}

fn store_part(address: u32, byte: u32, bytes: u32, bits: u32) {
    place = address;
    write_narrow(bits, byte & 7u, bytes >> 1u, may_be_tracked(address));
}

// Four bytes need no atomic update. In the base form, a module that has none reads the heap faster.
fn write_half(address: u32, byte: u32, bits: u32, has_marks: bool) {
    if has_marks {
        atomicStore(&heap_halves[address * 2u + ((byte >> 2u) & 1u)], bits);
    } else {
        place = address;
        write_own_narrow(bits, byte & 7u, 2u);
    }
}

fn store_half(address: u32, byte: u32, bits: u32) {
    write_half(address, byte, bits, may_be_tracked(address));
}
