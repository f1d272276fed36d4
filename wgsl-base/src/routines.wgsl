// Arithmetic on 64-bit integers, whose low half is `x`. There are no loops, because a driver inlines
// every call, and some count the turns of all loops together.

fn u64_add(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn u64_subtract(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn u64_less(a: vec2u, b: vec2u) -> bool {
    return select((a.y < b.y), (a.x < b.x), a.y == b.y);
}

fn u64_signed_less(a: vec2u, b: vec2u) -> bool {
    return select((bitcast<i32>(a.y) < bitcast<i32>(b.y)), (a.x < b.x), a.y == b.y);
}

fn u64_min(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, u64_less(b, a));
}

fn u64_max(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, u64_less(a, b));
}

fn u64_of_signed(a: i32) -> vec2u {
    return vec2u(bitcast<u32>(a), bitcast<u32>(a >> 31u));
}

// These two take fewer than 32 places. Two steps keep a count of 0 from becoming one of 32.
fn u64_nudge_left(a: vec2u, places: u32) -> vec2u {
    return vec2u(a.x << places, (a.y << places) | ((a.x >> 1u) >> (31u - places)));
}

fn u64_nudge_right(a: vec2u, places: u32) -> vec2u {
    return vec2u((a.x >> places) | ((a.y << 1u) << (31u - places)), a.y >> places);
}

fn u64_shift_left(a: vec2u, places: u32) -> vec2u {
    let nudged = u64_nudge_left(a, places & 31u);
    return select(nudged, vec2u(0u, nudged.x), (places & 32u) != 0u);
}

fn u64_shift_right(a: vec2u, places: u32) -> vec2u {
    let nudged = u64_nudge_right(a, places & 31u);
    return select(nudged, vec2u(nudged.y, 0u), (places & 32u) != 0u);
}

// WGSL has no high half of a product, so it comes from 16-bit digits.
fn u64_product(a: u32, b: u32) -> vec2u {
    let first = (a >> 16u) * (b & 0xFFFFu) + (((a & 0xFFFFu) * (b & 0xFFFFu)) >> 16u);
    let second = (a & 0xFFFFu) * (b >> 16u) + (first & 0xFFFFu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

fn u64_multiply(a: vec2u, b: vec2u) -> vec2u {
    let product = u64_product(a.x, b.x);
    return vec2u(product.x, product.y + a.x * b.y + a.y * b.x);
}

// One 16-bit digit of a long division, and what is left. `rest` is below the divisor, whose top bit
// is set. The guess from the divisor's top digit is at most two too large.
fn u64_divide_digit(rest: u32, digit: u32, divisor: u32) -> vec2u {
    let guess = min(rest / (divisor >> 16u), 0xFFFFu);
    let spare = rest - guess * (divisor >> 16u);
    let taken = guess * (divisor & 0xFFFFu);
    let held = (spare << 16u) | digit;
    let is_over = (spare <= 0xFFFFu) & (taken > held);
    let excess = select(0u, select(1u, 2u, taken - held > divisor), is_over);
    return vec2u(guess - excess, held - taken + excess * divisor);
}

// For a divisor whose top bit is set, and a quotient that fits in 32 bits.
fn u64_divide_narrowly(a: vec2u, divisor: u32) -> u32 {
    let upper = u64_divide_digit(a.y, a.x >> 16u, divisor);
    return (upper.x << 16u) | u64_divide_digit(upper.y, a.x & 0xFFFFu, divisor).x;
}

// Both sizes of divisor share one narrow division. A wide one is cut to its top 32 bits, which leaves
// the quotient at most one too large.
fn u64_divide(a: vec2u, b: vec2u) -> vec2u {
    let is_narrow = b.y == 0u;
    let leading = max(select(b.y, b.x, is_narrow), 1u);
    let zeros = countLeadingZeros(leading);
    let top = u64_nudge_left(vec2u(select(b.x, 0u, is_narrow), leading), zeros).y;
    let upper = a.y / leading;
    let rest = u64_nudge_left(vec2u(a.x, a.y - upper * leading), zeros);
    let lower = u64_divide_narrowly(select(u64_nudge_right(a, 1u), rest, is_narrow), top);
    let short = max(lower >> (31u - zeros), 1u) - 1u;
    let left = u64_subtract(a, u64_multiply(vec2u(short, 0u), b));
    return select(vec2u(short + u32(!u64_less(left, b)), 0u), vec2u(lower, upper), is_narrow);
}

fn u64_remainder(a: vec2u, b: vec2u) -> vec2u {
    return u64_subtract(a, u64_multiply(u64_divide(a, b), b));
}

// WGSL refuses some operations on constants, such as a shift that overflows, even in code that never
// runs. A constant that has passed through this is an ordinary value.
fn _varying(a: u32) -> u32 {
    return a;
}
