//! Runs lowered operations on the CPU, and compares them with Rust's.

use wgsl_base::{SharedBuffer, lower};
use wgsl_cpu::{Kernel, Target, compile};

const SHARED: SharedBuffer = SharedBuffer {
    words: "data",
    halves: "halves",
};

const BINDINGS: &str = "@group(0) @binding(0) var<storage, read_write> data: array<u64>;
@group(0) @binding(1) var<storage, read_write> halves: array<atomic<u32>>;";

fn lowered(body: &str) -> String {
    let wgsl = format!(
        "{BINDINGS}
        @compute @workgroup_size(1) fn main() {{ let a = data[0]; let b = data[1]; {body} }}"
    );
    let text = lower(&wgsl, "main", SHARED).unwrap_or_else(|error| panic!("{error}"));
    let module = naga::front::wgsl::parse_str(&text).unwrap();
    let standard = naga::valid::Capabilities::empty();
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), standard);
    validator.validate(&module).unwrap();
    text
}

/// What the statements leave in `data[2]`, as a function of `a` and `b`.
fn load(body: &str) -> impl Fn(u64, u64) -> u64 + use<> {
    let code = compile(&lowered(body), "main", Target::Native).unwrap();
    // SAFETY: the code was just compiled for this CPU.
    let kernel = unsafe { Kernel::load(&code) }.unwrap();
    move |a, b| {
        let mut data = [a, b, 0];
        // SAFETY: the shader has one binding, and uses three words of it.
        unsafe { kernel.invoke(&[data.as_mut_ptr().cast()], 0) };
        data[2]
    }
}

/// Every number whose 16-bit digits are at the edges, and those beside each power of two.
fn edges() -> Vec<u64> {
    let digits = [0, 1, 0x7FFF, 0x8000, 0xFFFF];
    let mut numbers = vec![0];
    for _ in 0..4 {
        let longer = numbers.iter().flat_map(|&it| digits.map(|d| it << 16 | d));
        numbers = longer.collect();
    }
    numbers.extend((0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]));
    numbers
}

/// Pairs of every size, with dividends at and just below a multiple of the divisor among them.
fn scattered() -> impl Iterator<Item = (u64, u64)> {
    let mut state = 1u64;
    let mut next = move || {
        state = (state ^ state >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) + 1;
        state >> (state >> 20 & 63)
    };
    (0..100_000).flat_map(move |_| {
        let (a, b) = (next(), next().max(1));
        [a, a - a % b, (a - a % b).wrapping_sub(1)].map(|a| (a, b))
    })
}

#[track_caller]
fn check(expression: &str, expected: impl Fn(u64, u64) -> u64) {
    let (run, edges) = (load(&format!("data[2] = {expression};")), edges());
    let pairs = edges
        .iter()
        .flat_map(|&a| edges.iter().map(move |&b| (a, b)));
    for (a, b) in pairs.chain(scattered()) {
        assert_eq!(run(a, b), expected(a, b), "{expression} of {a:#x}, {b:#x}");
    }
}

#[test]
fn arithmetic_wraps() {
    check("a + b", u64::wrapping_add);
    check("a - b", u64::wrapping_sub);
    check("a * b", u64::wrapping_mul);
    check("bitcast<u64>(-bitcast<i64>(a))", |a, _| a.wrapping_neg());
}

#[test]
fn division_is_exact() {
    check("a / max(b, 1lu)", |a, b| a / b.max(1));
    check("a % max(b, 1lu)", |a, b| a % b.max(1));
}

#[test]
fn comparisons_heed_the_sign_only_when_signed() {
    let flags = "u64(u32(x < y) | (u32(x <= y) << 1u) | (u32(x > y) << 2u) | (u32(x >= y) << 3u) \
                 | (u32(x == y) << 4u) | (u32(x != y) << 5u))";
    let of = |order: std::cmp::Ordering| [0b100011, 0b011010, 0b101100][(order as i8 + 1) as usize];
    let with = |x, y| flags.replace('x', x).replace('y', y);
    check(&with("a", "b"), |a, b| of(a.cmp(&b)));
    check(&with("i64(a)", "i64(b)"), |a, b| {
        of(a.cast_signed().cmp(&b.cast_signed()))
    });
    check("min(a, b)", u64::min);
    check("max(a, b)", u64::max);
}

#[test]
fn shifts_take_any_count() {
    check("a << (u32(b) & 63u)", |a, b| a << (b & 63));
    check("a >> (u32(b) & 63u)", |a, b| a >> (b & 63));
    for count in [0, 1, 31, 32, 33, 63] {
        check(&format!("(a << {count}u) ^ (b >> {count}u)"), |a, b| {
            a << count ^ b >> count
        });
    }
}

#[test]
fn halves_are_split_and_joined() {
    check("(u64(u32(a >> 32u)) << 32u) | u64(u32(b))", |a, b| {
        a & !0xFFFF_FFFF | b & 0xFFFF_FFFF
    });
    check("~(u64(u32(a)) & 0xF0000000Flu)", |a, _| !(a & 0xF));
    check("bitcast<u64>(i64(i32(a)) * i64(i32(b)))", |a, b| {
        (i64::from(a as i32) * i64::from(b as i32)).cast_unsigned()
    });
    check("select(a, u64(a < b), b != 0lu)", |a, b| match b {
        0 => a,
        _ => u64::from(a < b),
    });
}

#[test]
fn words_and_halves_share_one_binding() {
    let stores = "data[2] = a; atomicStore(&halves[5], atomicLoad(&halves[2]));";
    let updates = "data[2] = a; atomicXor(&halves[5], u32(b));";
    assert_eq!(load(stores)(7 << 32 | 9, 3), 3 << 32 | 9);
    assert_eq!(load(updates)(7 << 32 | 9, 3), 4 << 32 | 9);
    for (body, element) in [("", "vec2u"), (stores, "u32"), (updates, "atomic<u32>")] {
        let text = lowered(&format!("data[1] = a; {body}"));
        assert_eq!(text.matches("@binding").count(), 1, "{text}");
        assert!(text.contains(&format!(": array<{element}>;")), "{text}");
    }
}

#[test]
fn control_flow_keeps_its_meaning() {
    let run = load(
        "var sum = 0lu;
        for (var i = 0u; i < u32(a); i++) {
            if i == 3u { continue; } else if i > 8u && b != 0lu { break; }
            switch i { case 1u, 2u: { sum += 1lu << 40u; } default: { sum += u64(i); } }
        }
        loop { sum *= 3lu; continuing { break if sum == 0lu || sum > 100lu; } }
        if b == 2lu { return; } else { data[2] = sum; }",
    );
    assert_eq!(run(11, 0), 3 * ((2 << 40) + 49));
    assert_eq!(run(11, 1), 3 * ((2 << 40) + 30));
    assert_eq!(run(11, 2), 0);
}

#[test]
fn a_loop_that_only_returns_is_given_a_formal_exit() {
    let body = "loop { switch u32(a) { default: { break; } } data[2] = b; return; break; }";
    assert_eq!(load(body)(1, 5), 5);
    assert!(lowered(body).contains("if false"));
    assert!(!lowered("loop { if a == b { break; } }").contains("if false"));
}

#[test]
fn a_name_for_a_constant_does_not_make_a_constant_expression() {
    let body = "let top = 0x80000001u; data[2] = u64(top << 1u) + u64(u32(top < 5u) - 1u);";
    assert_eq!(load(body)(0, 0), 2 + 0xFFFF_FFFF);
    let body = "let least = i32(-2147483648); data[2] = u64(bitcast<u32>(least - 1));";
    assert_eq!(load(body)(0, 0), 0x7FFF_FFFF);
}

#[test]
fn what_has_no_standard_form_is_an_error() {
    let of = |body: &str| {
        let wgsl = format!("{BINDINGS} @compute @workgroup_size(1) fn main() {{ {body} }}");
        lower(&wgsl, "main", SHARED).unwrap_err().to_string()
    };
    assert!(of("data[0] = u64(i64(data[0]) / 3li);").contains("no form in standard WebGPU"));
    assert!(of("data[0] = u64(subgroupMin(u32(data[0])));").contains("SUBGROUP"));
    assert!(lower(BINDINGS, "absent", SHARED).is_err());
}
