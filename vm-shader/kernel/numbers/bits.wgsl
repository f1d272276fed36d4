// Doubles as bit patterns, and the operations that use integers on every device.
// The only NaNs that come in or go out are FLOAT_NAN and its negation.

const FLOAT_SIGN: u64 = 0x8000000000000000lu;
const FLOAT_MAGNITUDE: u64 = 0x7FFFFFFFFFFFFFFFlu;
const FLOAT_FRACTION: u64 = 0x000FFFFFFFFFFFFFlu;
const FLOAT_INFINITY: u64 = 0x7FF0000000000000lu;
const FLOAT_NAN: u64 = 0x7FF8000000000000lu;
const FLOAT_NO_RESULT: u64 = 0xFFFFFFFFFFFFFFFFlu;

fn float_is_nan(a: u64) -> bool {
    return (a & FLOAT_MAGNITUDE) > FLOAT_INFINITY;
}

// The biased exponent as it is stored.
fn float_field(a: u64) -> i32 {
    return i32(u32(a >> 52u) & 0x7FFu);
}

// |a| = float_significand(a) * 2^float_scale(a), for finite a.
fn float_significand(a: u64) -> u64 {
    return (a & FLOAT_FRACTION) | select(0x0010000000000000lu, 0lu, float_field(a) == 0);
}

fn float_scale(a: u64) -> i32 {
    return max(float_field(a), 1) - 1075;
}

fn float_leading_zeros(bits: u64) -> u32 {
    let high = u32(bits >> 32u);
    return select(countLeadingZeros(high), 32u + countLeadingZeros(u32(bits)), high == 0u);
}

// Shifts right by any count, and sets the lowest bit if a one fell off. Needs bits < 2^63.
fn float_shift_sticky(bits: u64, count: u32) -> u64 {
    let shift = min(count, 63u);
    let kept = bits >> shift;
    return kept | select(0lu, 1lu, (kept << shift) != bits);
}

// Divides by 2^count, to nearest with ties to even.
fn float_shift_nearest(bits: u64, count: u32) -> u64 {
    return (bits + ((1lu << (count - 1u)) - 1lu) + ((bits >> count) & 1lu)) >> count;
}

// The bits of `a` that lie below the binary point.
fn float_fraction_mask(a: u64) -> u64 {
    let power = float_field(a) - 1023;
    return select(FLOAT_FRACTION >> u32(clamp(power, 0, 63)), FLOAT_MAGNITUDE, power < 0);
}

// |a| without its fraction: exact below 2^64, and right in its low 32 bits always.
fn float_whole_part(a: u64) -> u64 {
    let scale = float_field(a) - 1075;
    let significand = (a & FLOAT_FRACTION) | 0x0010000000000000lu;
    return (significand >> u32(clamp(-scale, 0, 63))) << u32(clamp(scale, 0, 63));
}

// bits * 2^scale, for a product that a normal double or zero holds exactly.
fn float_pack_exact(bits: u64, scale: i32) -> u64 {
    let zeros = float_leading_zeros(bits | 1lu);
    // The leading one carries into the exponent field, which makes up for 1085 in place of 1086.
    let packed = (u64(u32(scale + 1085) - zeros) << 52u) + ((bits << zeros) >> 11u);
    return select(packed, 0lu, bits == 0lu);
}

// JavaScript's ToInt32.
fn float_wrap_to_i32(a: u64) -> i32 {
    let low = u32(float_whole_part(a));
    return bitcast<i32>(select(low, 0u - low, a >= FLOAT_SIGN));
}

// The conversion of a Uint8ClampedArray.
fn float_clamp_to_u8(a: u64) -> u32 {
    let capped = select(a, 0x406FE00000000000lu, a > 0x406FE00000000000lu); // 255
    let count = u32(min(-float_scale(capped), 63));
    let rounded = u32(float_shift_nearest(float_significand(capped), count));
    // As patterns, NaN and every negative number lie above infinity.
    return select(rounded, 0u, a > FLOAT_INFINITY);
}

// JavaScript's `%` for whole numbers below 2^63 and a divisor other than 0, else FLOAT_NO_RESULT.
fn float_whole_remainder(a: u64, b: u64) -> u64 {
    let fractions = (a & float_fraction_mask(a)) | (b & float_fraction_mask(b));
    let divisor = float_whole_part(b);
    if fractions != 0lu || max(float_field(a), float_field(b)) >= 1086 || divisor == 0lu {
        return FLOAT_NO_RESULT;
    }
    return (a & FLOAT_SIGN) | float_pack_exact(float_whole_part(a) % divisor, 0);
}
