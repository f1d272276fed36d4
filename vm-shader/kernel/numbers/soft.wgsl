// IEEE 754 doubles in integer arithmetic, rounding to nearest with ties to even. There are no
// loops, because a driver inlines every call. `numbers::source` picks between these and native.wgsl.

// The double nearest to bits * 2^scale, for 0 < bits < 2^63. An inexact `bits` has its lowest bit
// set and at least 55 significant bits.
fn soft_round(bits: u64, scale: i32) -> u64 {
    let zeros = float_leading_zeros(bits) - 1u;
    let field = scale - i32(zeros) + 1085;
    let aligned = float_shift_sticky(bits << zeros, u32(max(1 - field, 0)));
    // The leading one, and any carry from rounding, add themselves to the exponent field.
    let packed = (u64(u32(max(field, 1) - 1)) << 52u) + float_shift_nearest(aligned, 10u);
    return select(packed, FLOAT_INFINITY, field >= 2047);
}

// How far a subnormal's significand must move left to have 53 bits; 0 for a normal number.
fn soft_missing_bits(a: u64) -> u32 {
    return float_leading_zeros(float_significand(a)) - 11u;
}

fn soft_sum(a: u64, b: u64) -> u64 {
    let swap = (a & FLOAT_MAGNITUDE) < (b & FLOAT_MAGNITUDE);
    let large = select(a, b, swap);
    let small = select(b, a, swap);
    let cancels = (a ^ b) == FLOAT_SIGN;
    if float_field(large) == 2047 {
        return select(large, FLOAT_NAN, cancels);
    }
    let scale = float_scale(large);
    let high = float_significand(large) << 9u;
    let low = float_shift_sticky(float_significand(small) << 9u, u32(scale - float_scale(small)));
    let sum = select(high + low, high - low, (a ^ b) >= FLOAT_SIGN);
    if sum == 0lu {
        return a & b & FLOAT_SIGN;
    }
    return (large & FLOAT_SIGN) | soft_round(sum, scale - 9);
}

fn soft_add(a: u64, b: u64) -> u64 {
    return soft_sum(a, b);
}

fn soft_sub(a: u64, b: u64) -> u64 {
    return soft_sum(a, b ^ FLOAT_SIGN);
}

fn soft_mul(a: u64, b: u64) -> u64 {
    let negative = (a ^ b) & FLOAT_SIGN;
    let x = a & FLOAT_MAGNITUDE;
    let y = b & FLOAT_MAGNITUDE;
    let has_zero = (x == 0lu) | (y == 0lu);
    if (x >= FLOAT_INFINITY) | (y >= FLOAT_INFINITY) {
        let invalid = has_zero | (x > FLOAT_INFINITY) | (y > FLOAT_INFINITY);
        return select(negative | FLOAT_INFINITY, FLOAT_NAN, invalid);
    }
    if has_zero {
        return negative;
    }
    let x_shift = soft_missing_bits(x) + 10u;
    let y_shift = soft_missing_bits(y) + 10u;
    let p = float_significand(x) << x_shift;
    let q = float_significand(y) << y_shift;
    // The 126-bit product from 32-bit halves. The factors have 63 bits, so `middle` cannot overflow.
    let low = (p & 0xFFFFFFFFlu) * (q & 0xFFFFFFFFlu);
    let middle = (p >> 32u) * (q & 0xFFFFFFFFlu) + (p & 0xFFFFFFFFlu) * (q >> 32u) + (low >> 32u);
    let high = (p >> 32u) * (q >> 32u) + (middle >> 32u);
    let sticky = select(0lu, 1lu, u32(low | middle) != 0u);
    let scale = float_scale(x) + float_scale(y) + 64 - i32(x_shift + y_shift);
    return negative | soft_round(high | sticky, scale);
}

fn soft_div(a: u64, b: u64) -> u64 {
    let negative = (a ^ b) & FLOAT_SIGN;
    let x = a & FLOAT_MAGNITUDE;
    let y = b & FLOAT_MAGNITUDE;
    let infinite = (x >= FLOAT_INFINITY) | (y == 0lu);
    let zero = (y >= FLOAT_INFINITY) | (x == 0lu);
    if infinite | zero {
        let invalid = (infinite & zero) | (x > FLOAT_INFINITY) | (y > FLOAT_INFINITY);
        return select(negative | select(0lu, FLOAT_INFINITY, infinite), FLOAT_NAN, invalid);
    }
    let x_shift = soft_missing_bits(x);
    let y_shift = soft_missing_bits(y);
    let dividend = float_significand(x) << x_shift;
    let divisor = float_significand(y) << y_shift;
    // Long division with two 28-bit digits. Each is estimated from the divisor's top 32 bits,
    // rounded up, so it is at most one short. The remainders are small, so wrapping loses nothing.
    let estimate = (divisor >> 21u) + 1lu;
    let first = (dividend << 7u) / estimate;
    let partial = (dividend << 28u) - first * divisor;
    let second = (partial << 7u) / estimate;
    let rest = (partial << 28u) - second * divisor;
    let quotient = (first << 28u) + second + select(0lu, 1lu, rest >= divisor);
    let sticky = select(1lu, 0lu, (rest == 0lu) | (rest == divisor));
    let scale = float_scale(x) - float_scale(y) - 56 + i32(y_shift) - i32(x_shift);
    return negative | soft_round(quotient | sticky, scale);
}

fn soft_sqrt(a: u64) -> u64 {
    if ((a & FLOAT_MAGNITUDE) == 0lu) | (a >= FLOAT_INFINITY) {
        return select(a, FLOAT_NAN, a > FLOAT_SIGN);
    }
    let missing = soft_missing_bits(a);
    let scale = float_scale(a) - i32(missing);
    let square = float_significand(a) << (missing + u32(scale & 1));
    // Newton's method from a straight line: 15 bits, then 30 bits from below, then 55 bits.
    let top = u32(square >> 22u);
    var seed = 22528u + top / 98304u;
    seed = (seed + top / seed) >> 1u;
    seed = (seed + top / seed) >> 1u;
    let wide = square << 8u;
    let coarse = u64(seed) << 15u;
    let below = ((coarse + wide / coarse) >> 1u) - 1lu;
    let root = (below << 24u) + ((wide - below * below) << 23u) / below;
    // `root` is the truncated root or one more, and the wrapped remainder's sign tells which.
    let rest = (square << 56u) - root * root;
    let sticky = select(0lu, 1lu, rest != 0lu);
    return soft_round((root - (rest >> 63u)) | sticky, (scale >> 1u) - 28);
}

fn soft_floor(a: u64) -> u64 {
    let mask = float_fraction_mask(a);
    let rounds_away = a > FLOAT_SIGN;
    if rounds_away & (mask == FLOAT_MAGNITUDE) {
        return 0xBFF0000000000000lu; // -1
    }
    return (a + select(0lu, mask, rounds_away)) & ~mask;
}

// An unsigned key that orders doubles, and is the same for both zeros.
fn soft_rank(a: u64) -> u64 {
    return select(a | FLOAT_SIGN, 0lu - a, a >= FLOAT_SIGN);
}

fn soft_ordered(a: u64, b: u64) -> bool {
    return !(float_is_nan(a) | float_is_nan(b));
}

fn soft_less(a: u64, b: u64) -> bool {
    return soft_ordered(a, b) & (soft_rank(a) < soft_rank(b));
}

fn soft_less_equal(a: u64, b: u64) -> bool {
    return soft_ordered(a, b) & (soft_rank(a) <= soft_rank(b));
}

fn soft_equal(a: u64, b: u64) -> bool {
    return ((a == b) & !float_is_nan(a)) | (((a | b) & FLOAT_MAGNITUDE) == 0lu);
}

fn soft_from_i32(a: i32) -> u64 {
    let bits = bitcast<u32>(a);
    let magnitude = select(bits, 0u - bits, a < 0);
    return (u64(bits >> 31u) << 63u) | float_pack_exact(u64(magnitude), 0);
}

fn soft_from_u32(a: u32) -> u64 {
    return float_pack_exact(u64(a), 0);
}

fn soft_truncate(a: u64) -> i32 {
    return float_wrap_to_i32(a);
}

fn soft_to_f32(a: u64) -> u32 {
    let field = float_field(a) - 896;
    let aligned = float_shift_sticky(float_significand(a), u32(max(1 - field, 0)));
    let finite = (u32(max(field, 1) - 1) << 23u) + u32(float_shift_nearest(aligned, 29u));
    let beyond = select(0x7F800000u, 0x7FC00000u, float_is_nan(a));
    return (u32(a >> 32u) & 0x80000000u) | select(finite, beyond, field >= 255);
}

fn soft_from_f32(a: u32) -> u64 {
    let field = (a >> 23u) & 0xFFu;
    let significand = (a & 0x7FFFFFu) | select(0x800000u, 0u, field == 0u);
    let finite = float_pack_exact(u64(significand), i32(max(field, 1u)) - 150);
    let number = (u64(a >> 31u) << 63u) | select(finite, FLOAT_INFINITY, field == 255u);
    return select(number, FLOAT_NAN, (a & 0x7FFFFFFFu) > 0x7F800000u);
}
