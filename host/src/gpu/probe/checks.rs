//! The expressions that the probe runs, each beside its Rust twin.

use super::inputs::Operands;
use lateral_vm_shader::numbers::Operation::{self, *};

/// Names that the expressions use.
pub const PRELUDE: &str = "
const ONE: u64 = 0x3FF0000000000000lu;
const THREE: u64 = 0x4008000000000000lu;
const TENTH: u64 = 0x3FB999999999999Alu;
fn flag(value: bool) -> u64 { return select(0lu, 1lu, value); }
fn word(value: i32) -> u64 { return u64(bitcast<u32>(value)); }
fn low(bits: u64) -> i32 { return bitcast<i32>(u32(bits)); }
";

pub struct Check {
    /// The operations that may be at fault, the likeliest first.
    pub uses: &'static [Operation],
    /// A `u64` expression in `a`, `b` and `c`.
    pub wgsl: &'static str,
    twin: fn(f64, f64, f64) -> Expected,
}

enum Expected {
    Double(f64),
    Single(f32),
    Bits(u64),
    Anything,
}
use Expected::*;

impl Check {
    pub fn describe(&self, input: &Operands) -> String {
        let [a, b, _] = input.map(f64::from_bits);
        format!("{} with a = {a:e}, b = {b:e}", self.wgsl)
    }

    pub fn accepts(&self, input: &Operands, result: u64) -> bool {
        let [a, b, c] = input.map(f64::from_bits);
        match (self.twin)(a, b, c) {
            // A NaN may have either sign, but a payload would read as a boxed value.
            Double(x) if x.is_nan() => result & !(1 << 63) == 0x7FF8 << 48,
            Single(x) if x.is_nan() => result & !(1 << 31) == 0x7FC0 << 16,
            Double(x) => result == x.to_bits(),
            Single(x) => result == u64::from(x.to_bits()),
            Bits(bits) => result == bits,
            Anything => true,
        }
    }
}

fn flag(value: bool) -> Expected {
    Bits(value.into())
}

fn low(a: f64) -> u32 {
    a.to_bits() as u32
}

fn truncated(a: f64) -> Expected {
    if f64::from(a as i32) == a.trunc() {
        Bits((a as i32 as u32).into())
    } else {
        Anything
    }
}

fn wrapped(a: f64) -> Expected {
    Bits(((a % 2f64.powi(32)) as i64 as u32).into())
}

fn whole_remainder(a: f64, b: f64) -> Expected {
    let is_whole = |x: f64| x.trunc() == x && x.abs() < 2f64.powi(63);
    if is_whole(a) && is_whole(b) && b != 0.0 {
        Double(a % b)
    } else {
        Bits(u64::MAX)
    }
}

macro_rules! checks {
    (|$a:ident, $b:ident, $c:ident| $([$($uses:ident),*] $wgsl:literal => $twin:expr;)*) => {
        &[$(Check { uses: &[$($uses),*], wgsl: $wgsl, twin: |$a, $b, $c| $twin },)*]
    };
}

/// Single operations come first, so that they take the blame before the compounds that use them.
#[allow(unused_variables, clippy::eq_op, reason = "the twins mirror the WGSL")]
pub const CHECKS: &[Check] = checks! { |a, b, c|
    [Add] "float_add(a, b)" => Double(a + b);
    [Sub] "float_sub(a, b)" => Double(a - b);
    [Mul] "float_mul(a, b)" => Double(a * b);
    [Div] "float_div(a, b)" => Double(a / b);
    [Sqrt] "float_sqrt(a)" => Double(a.sqrt());
    [Floor] "float_floor(a)" => Double(a.floor());
    [Less] "flag(float_less(a, b))" => flag(a < b);
    [LessEqual] "flag(float_less_equal(a, b))" => flag(a <= b);
    [Equal] "flag(float_equal(a, b))" => flag(a == b);
    [FromI32] "float_from_i32(low(a))" => Double((low(a) as i32).into());
    [FromU32] "float_from_u32(u32(a))" => Double(low(a).into());
    [Truncate] "word(float_truncate(a))" => truncated(a);
    [ToF32] "u64(float_to_f32(a))" => Single(a as f32);
    [FromF32] "float_from_f32(u32(a))" => Double(f32::from_bits(low(a)).into());
    [FromF32] "float_from_f32(u32(a >> 32u))" => {
        Double(f32::from_bits((a.to_bits() >> 32) as u32).into())
    };

    // Identities that hold for real numbers, but not for zeros, infinities or NaN.
    [Add] "float_add(a, 0lu)" => Double(a + 0.0);
    [Sub] "float_sub(0lu, a)" => Double(0.0 - a);
    [Sub] "float_sub(a, a)" => Double(a - a);
    [Mul] "float_mul(a, 0lu)" => Double(a * 0.0);
    [Div] "float_div(a, a)" => Double(a / a);
    [Div] "float_div(0lu, a)" => Double(0.0 / a);
    [Div] "float_div(a, 0lu)" => Double(a / 0.0);
    [Equal] "flag(float_equal(a, a))" => flag(a == a);
    [Equal] "flag(!float_equal(a, b))" => flag(a != b);
    [LessEqual] "flag(float_less_equal(a, a))" => flag(a <= a);
    [LessEqual] "flag(!float_less_equal(a, b))" => flag(!a.le(&b));
    [Less] "flag(!float_less(a, b))" => flag(!a.lt(&b));
    [Less] "select(b, a, float_less(a, b))" => Double(if a < b { a } else { b });

    // Rewrites that round differently: reciprocals, reassociation, fusion and dropped conversions.
    [Div] "float_div(a, THREE)" => Double(a / 3.0);
    [Add] "float_add(float_add(a, TENTH), THREE)" => Double(a + 0.1 + 3.0);
    [Mul] "float_mul(float_mul(a, TENTH), THREE)" => Double(a * 0.1 * 3.0);
    [Mul, Add] "float_add(float_mul(a, b), c)" => Double(a * b + c);
    [Mul, Sub] "float_sub(c ^ FLOAT_SIGN, float_mul(a, b))" => Double(-c - a * b);
    [Mul, Add] "float_add(float_mul(a, b), float_mul(a, c))" => Double(a * b + a * c);
    [Sub, Add] "float_sub(float_add(a, b), b)" => Double(a + b - b);
    [Div, Mul] "float_mul(float_div(a, b), b)" => Double(a / b * b);
    [Sqrt, Div] "float_div(ONE, float_sqrt(a))" => Double(1.0 / a.sqrt());
    [Sqrt, Mul] "float_mul(float_sqrt(a), float_sqrt(a))" => Double(a.sqrt() * a.sqrt());
    [Floor, Sub] "float_sub(a, float_floor(a))" => Double(a - a.floor());
    [Less, Sub] "flag(float_less(float_sub(a, b), 0lu))" => flag(a - b < 0.0);
    [Equal, Sub] "flag(float_equal(float_sub(a, b), 0lu))" => flag(a - b == 0.0);
    [ToF32, FromF32] "float_from_f32(float_to_f32(a))" => Double((a as f32).into());
    [Truncate, FromI32] "float_from_i32(float_truncate(a))" => match truncated(a) {
        Anything => Anything,
        _ => Double((a as i32).into()),
    };

    // These have only an integer form, so a failure rules the driver out.
    [] "flag(float_is_nan(a))" => flag(a.is_nan());
    [] "word(float_wrap_to_i32(a))" => wrapped(a);
    [] "u64(float_clamp_to_u8(a))" => Bits((a.round_ties_even() as u8).into());
    [] "float_whole_remainder(a, b)" => whole_remainder(a, b);
};
