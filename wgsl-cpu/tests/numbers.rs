//! Operators, conversions and built-in functions, against Rust's results on edge values.

mod common;

use std::fmt::Debug;

use common::{TARGETS, buffer, load};
use wgsl_cpu::Target;

trait Scalar: Copy + Debug + Default {
    const NAME: &str;
    fn samples() -> Vec<Self>;
}

macro_rules! scalars {
    ($($ty:ident)*: $samples:expr) => {$(
        impl Scalar for $ty {
            const NAME: &str = stringify!($ty);
            fn samples() -> Vec<Self> {
                let samples = $samples.into_iter().flat_map(|x| [x as $ty, -x as $ty]);
                samples.chain([$ty::MIN, $ty::MAX]).collect()
            }
        }
    )*};
}
scalars!(u32 i32 u64 i64: [0, 1, 2, 7, 31, 32, 33, 64, 1 << 31, 0x0123_4567_89ab_cdef_i64]);
scalars!(f32 f64: [0.0, 5e-324, 1e-40, 0.1, 0.5, 1.0, 1.5, 2.5, 10.0, 3e9, 1e19, f64::INFINITY, f64::NAN]);

fn targets() -> Vec<Target<'static>> {
    let portable = cfg!(all(target_arch = "x86_64", unix))
        .then_some(Target::Portable("x86_64-unknown-linux-gnu"));
    TARGETS.into_iter().chain(portable).collect()
}

/// Checks `expression`, which uses `a` and `b`, on every pair of samples.
#[track_caller]
fn check<T: Scalar, R: Scalar>(expression: &str, expected: impl Fn(T, T) -> R) {
    let wgsl = format!(
        "enable wgpu_f64;
        @group(0) @binding(0) var<storage> input: array<{}>;
        @group(0) @binding(1) var<storage, read_write> output: {};
        @compute @workgroup_size(1)
        fn main() {{ let a = input[0]; let b = input[1]; output = {expression}; }}",
        T::NAME,
        R::NAME
    );
    for target in targets() {
        let kernel = load(&wgsl, target);
        for a in T::samples() {
            for b in T::samples() {
                let (mut input, mut output) = ([a, b], R::default());
                // SAFETY: the two buffers have the types that the source declares.
                unsafe { kernel.invoke(&[buffer(&mut input), buffer(&mut output)], 0) };
                // Comparing text tells the zeros apart and makes all NaNs equal.
                let (output, expected) = (format!("{output:?}"), format!("{:?}", expected(a, b)));
                assert_eq!(output, expected, "{expression} on {} {a:?}, {b:?}", T::NAME);
            }
        }
    }
}

/// Checks that translation evaluates `expression` correctly when `a` and `b` are constants.
#[track_caller]
fn check_folded<T: Scalar + PartialEq, R: Scalar + PartialEq>(
    expression: &str,
    expected: impl Fn(T, T) -> R,
) {
    let (t, r) = (T::NAME, R::NAME);
    let pairs: Vec<(T, T)> = T::samples()
        .into_iter()
        .flat_map(|a| T::samples().into_iter().map(move |b| (a, b)))
        .collect();
    let literal = |x: T| match t {
        "u64" => format!("{x:?}lu"),
        _ => format!(
            "{t}({})",
            format!("{x:?}").replace("-9223372036854775808", "-9223372036854775807 - 1")
        ),
    };
    let calls: String = (pairs.iter().enumerate())
        .map(|(i, &(a, b))| format!("output[{i}] = f({}, {});", literal(a), literal(b)))
        .collect();
    let wgsl = format!(
        "@group(0) @binding(0) var<storage, read_write> output: array<{r}>;
        fn f(a: {t}, b: {t}) -> {r} {{ return {expression}; }}
        @compute @workgroup_size(1) fn main() {{ {calls} }}"
    );
    let mut output = vec![R::default(); pairs.len()];
    // SAFETY: `main` writes one element for each pair.
    unsafe { load(&wgsl, Target::Native).invoke(&[buffer(&mut output[..])], 0) };
    for ((a, b), output) in pairs.into_iter().zip(output) {
        assert_eq!(output, expected(a, b), "{expression} on {t} {a:?}, {b:?}");
    }
}

#[track_caller]
fn check_both<T: Scalar + PartialEq, R: Scalar + PartialEq>(
    expression: &str,
    expected: impl Fn(T, T) -> R,
) {
    check(expression, &expected);
    check_folded(expression, &expected);
}

macro_rules! tests_of_every_type {
    ($ty:ident, $check:ident) => {
        #[test]
        fn comparisons() {
            $check("u32(a == b)", |a: $ty, b| u32::from(a == b));
            $check("u32(a != b)", |a: $ty, b| u32::from(a != b));
            $check("u32(a < b) + 2u * u32(a <= b)", |a: $ty, b| {
                u32::from(a < b) + 2 * u32::from(a <= b)
            });
            $check("u32(a > b) + 2u * u32(a >= b)", |a: $ty, b| {
                u32::from(a > b) + 2 * u32::from(a >= b)
            });
            $check("u32(!bool(a))", |a: $ty, _| u32::from(a == $ty::default()));
            $check("min(a, b)", |a: $ty, b| if b < a { b } else { a });
            $check("max(a, b)", |a: $ty, b| if a < b { b } else { a });
            $check("select(a, b, a > b)", |a: $ty, b| if a > b { b } else { a });
        }

        #[test]
        #[allow(
            clippy::unnecessary_cast,
            reason = "one of the casts is to the same type"
        )]
        fn conversions() {
            $check("u32(a)", |a: $ty, _| a as u32);
            $check("i32(a)", |a: $ty, _| a as i32);
            $check("u64(a)", |a: $ty, _| a as u64);
            $check("i64(a)", |a: $ty, _| a as i64);
            check("f32(a)", |a: $ty, _| a as f32);
            check("f64(a)", |a: $ty, _| a as f64);
            check("f64(a < b)", |a: $ty, b| f64::from(a < b));
        }
    };
}

macro_rules! integer_tests {
    ($($module:ident: $ty:ident),*) => {$(mod $module {
        use super::*;
        tests_of_every_type!($ty, check_both);

        #[test]
        fn operators() {
            check_both("a + b", $ty::wrapping_add);
            check_both("a - b", $ty::wrapping_sub);
            check_both("a * b", $ty::wrapping_mul);
            check_both("a / b", |a: $ty, b| a.checked_div(b).unwrap_or(a));
            check_both("a % b", |a: $ty, b| a.checked_rem(b).unwrap_or(0));
            check_both("(a & ~b) ^ (a | b)", |a: $ty, b| (a & !b) ^ (a | b));
            check_both("a << u32(b)", |a: $ty, b| a.wrapping_shl(b as _));
            check_both("a >> u32(b)", |a: $ty, b| a.wrapping_shr(b as _));
            check("a / 7 + a % 10", |a: $ty, _| a / 7 + a % 10);
            check("clamp(a, 2, 32)", |a: $ty, _| a.clamp(2, 32));
        }

        #[test]
        fn bit_counts() {
            check("u32(countLeadingZeros(a))", |a: $ty, _| a.leading_zeros());
            check("u32(countTrailingZeros(a))", |a: $ty, _| a.trailing_zeros());
            check("u32(countOneBits(a))", |a: $ty, _| a.count_ones());
            check("reverseBits(a)", |a: $ty, _| a.reverse_bits());
        }
    })*};
}
integer_tests!(unsigned_32: u32, signed_32: i32, unsigned_64: u64, signed_64: i64);

macro_rules! float_tests {
    ($($module:ident: $ty:ident),*) => {$(mod $module {
        use super::*;
        tests_of_every_type!($ty, check);

        #[test]
        fn operators() {
            check("a + b", |a: $ty, b| a + b);
            check("a - b", |a: $ty, b| a - b);
            check("a / b", |a: $ty, b| a / b);
            check("a % b", |a: $ty, b| a - b * (a / b).trunc());
            check("a * b - 1.0", |a: $ty, b| a * b - 1.0);
            check("a * 0.0", |a: $ty, _| a * 0.0);
            check("-a + 0.0", |a: $ty, _| -a + 0.0);
            check("u32(a != a)", |a: $ty, _| u32::from(a.is_nan()));
        }

        #[test]
        fn functions() {
            check("abs(a)", |a: $ty, _| a.abs());
            check("floor(a)", |a: $ty, _| a.floor());
            check("ceil(a)", |a: $ty, _| a.ceil());
            check("trunc(a)", |a: $ty, _| a.trunc());
            check("round(a)", |a: $ty, _| a.round_ties_even());
            check("fract(a)", |a: $ty, _| a - a.floor());
            check("sqrt(a)", |a: $ty, _| a.sqrt());
        }
    })*};
}
float_tests!(float_32: f32, float_64: f64);

#[test]
fn signs() {
    check_both("-a", |a: i32, _| a.wrapping_neg());
    check("abs(a)", |a: i64, _| a.wrapping_abs());
    check("sign(a)", |a: i32, _| a.signum());
}

#[test]
fn bitcasts() {
    check("bitcast<u64>(a)", |a: f64, _| a.to_bits());
    check("bitcast<f32>(a)", |a: u32, _| f32::from_bits(a));
    check_both("bitcast<i32>(a) >> 1u", |a: u32, _| a as i32 >> 1);
}

#[test]
fn bit_positions() {
    check("firstLeadingBit(a)", |a: u32, _| {
        a.checked_ilog2().unwrap_or(u32::MAX)
    });
    check("firstLeadingBit(a)", |a: i32, _| {
        a.max(!a).checked_ilog2().map_or(-1, |n| n as i32)
    });
    check("firstTrailingBit(a)", |a: u32, _| {
        if a == 0 { u32::MAX } else { a.trailing_zeros() }
    });
}

#[test]
fn bit_fields() {
    let mask = |count: u32| ((1u64 << count.min(32)) - 1) as u32;
    check_both("extractBits(a, 4u, b)", |a: u32, b| a >> 4 & mask(b));
    check("extractBits(a, b, 8u)", |a: u32, b| {
        a.unbounded_shr(b) & 0xff
    });
    check("extractBits(a, 8u, 16u)", |a: i32, _| {
        i32::from((a >> 8) as i16)
    });
    check("insertBits(a, b, 8u, 4u)", |a: i32, b| {
        a & !0xf00 | (b & 0xf) << 8
    });
    check("insertBits(a, 0u, 0u, b)", |a: u32, b| a & !mask(b));
}
