//! Reading the numbers that double arithmetic cannot settle.

use super::{Arguments, HostCall, Reply};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("parseDecimal", parse_decimal),
    HostCall::pure("parseDigits", |call| {
        Reply::number(parse_digits(&call.string(0), call.number(1) as u32).unwrap_or(f64::NAN))
    }),
];

/// `(digits, power of ten)`. A point among the digits is passed over.
fn parse_decimal(call: &dyn Arguments) -> Reply {
    let digits = call.string(0).replace('.', "");
    let literal = format!("{digits}e{}", call.number(1) as i64);
    Reply::number(literal.parse().unwrap_or(f64::NAN))
}

/// A run of digits in a radix other than 10. The powers of two must round correctly. For the others node
/// rounds once for each group of digits that fits in 32 bits, and so does this.
fn parse_digits(digits: &str, radix: u32) -> Option<f64> {
    if radix.is_power_of_two() {
        return BigUint::parse_bytes(digits.as_bytes(), radix)?.to_f64();
    }
    let group_length = (u32::MAX / 36).ilog(radix) as usize;
    let significant = digits.trim_start_matches('0');
    let mut groups = significant.as_bytes().chunks(group_length);
    groups.try_fold(0.0, |value, group| {
        let part = u32::from_str_radix(str::from_utf8(group).ok()?, radix).ok()?;
        Some(value * f64::from(radix.pow(group.len() as u32)) + f64::from(part))
    })
}
