//! Printing and reading the numbers that need more than double arithmetic.

use super::{Arguments, HostCall, Reply};
use lateral_vm_shader::value::Value;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("numberToString", |call| {
        Reply::string(ryu_js::Buffer::new().format(call.number(0)))
    }),
    HostCall::pure("numberToRadix", |call| {
        Reply::string(&to_radix(call.number(0), call.number(1) as u32))
    }),
    HostCall::pure("toFixed", |call| {
        let mut buffer = ryu_js::Buffer::new();
        Reply::string(buffer.format_to_fixed(call.number(0), call.number(1) as u8))
    }),
    HostCall::pure("toExponential", |call| {
        let fraction_digits = call.value(1).as_number().map(|count| count as usize);
        Reply::string(&to_exponential(call.number(0), fraction_digits))
    }),
    HostCall::pure("toPrecision", |call| {
        Reply::string(&to_precision(call.number(0), call.number(1) as usize))
    }),
    HostCall::pure("formatDecimal", format_decimal),
    HostCall::pure("parseDecimal", |call| {
        Reply::number(call.string(0).parse().unwrap_or(f64::NAN))
    }),
    HostCall::pure("parseDigits", |call| {
        Reply::number(parse_digits(&call.string(0), call.number(1) as u32).unwrap_or(f64::NAN))
    }),
];

/// No double has more significant decimal digits than this.
const MOST_DIGITS: usize = 767;
const TWO_TO_THE_53: f64 = (1u64 << 53) as f64;

/// A magnitude: `0.digits` times 10 to the `point`.
struct Decimal {
    digits: String,
    point: i32,
}

impl Decimal {
    /// The fewest digits that read back as `x`.
    fn shortest(x: f64) -> Self {
        Self::parse(ryu_js::Buffer::new().format(x.abs()))
    }

    /// The nearest number of `count` digits.
    fn nearest(x: f64, count: usize) -> Self {
        // Rust would round a tie to even, so the rounding starts from all the digits.
        let mut decimal = Self::parse(&format!("{:.MOST_DIGITS$e}", x.abs()));
        decimal.round(count);
        decimal.digits = format!("{:0<count$.count$}", decimal.digits);
        decimal
    }

    /// Reads digits with an optional point and an optional exponent. Zero is the digit `0`.
    fn parse(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let significant = all.trim_start_matches('0');
        let (digits, point) = match significant.trim_end_matches('0') {
            "" => ("0", 1),
            digits => {
                let point = significant.len() as i32 - fraction.len() as i32;
                (digits, point + exponent.parse().unwrap_or(0))
            }
        };
        let digits = digits.to_owned();
        Self { digits, point }
    }

    /// Keeps at most `count` digits. A tie rounds up.
    fn round(&mut self, count: usize) {
        let rounds_up = self.digits.as_bytes().get(count) >= Some(&b'5');
        self.digits.truncate(count);
        if rounds_up && increment(&mut self.digits, 10) {
            self.digits.push('1');
            self.point += 1;
        }
    }

    /// The digits before the point and after it.
    fn split(&self) -> (String, String) {
        let distance = self.point.unsigned_abs() as usize;
        if self.point <= 0 {
            return ("0".to_owned(), "0".repeat(distance) + &self.digits);
        }
        let (whole, fraction) = self.digits.split_at(distance.min(self.digits.len()));
        let padding = "0".repeat(distance - whole.len());
        (whole.to_owned() + &padding, fraction.to_owned())
    }

    fn exponential(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{}e{:+}", with_point(first, rest), self.point - 1)
    }
}

/// Adds one in the last place, and drops the digits that become zero. True if all of them do.
fn increment(digits: &mut String, radix: u32) -> bool {
    while let Some(last) = digits.pop() {
        let next = last.to_digit(radix).map(|digit| digit + 1);
        if let Some(next) = next.and_then(|digit| char::from_digit(digit, radix)) {
            digits.push(next);
            return false;
        }
    }
    true
}

fn with_point(whole: &str, fraction: &str) -> String {
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{whole}{point}{fraction}")
}

fn with_sign(negative: bool, text: &str) -> String {
    format!("{}{text}", if negative { "-" } else { "" })
}

fn to_exponential(x: f64, fraction_digits: Option<usize>) -> String {
    let decimal = match fraction_digits {
        Some(count) => Decimal::nearest(x, count + 1),
        None => Decimal::shortest(x),
    };
    with_sign(x < 0.0, &decimal.exponential())
}

fn to_precision(x: f64, precision: usize) -> String {
    let decimal = Decimal::nearest(x, precision);
    if (-5..=precision as i32).contains(&decimal.point) {
        let (whole, fraction) = decimal.split();
        with_sign(x < 0.0, &with_point(&whole, &fraction))
    } else {
        with_sign(x < 0.0, &decimal.exponential())
    }
}

/// `(number or BigInt text, least fraction digits, most fraction digits, grouped)`, for en-US.
fn format_decimal(call: &dyn Arguments) -> Reply {
    let (negative, mut decimal) = match call.value(0).as_number() {
        Some(x) if x.is_nan() => return Reply::string("NaN"),
        Some(x) if x.is_infinite() => return Reply::string(&with_sign(x < 0.0, "∞")),
        // Locales round the digits that a number prints as, and not its exact value.
        Some(x) => (x.is_sign_negative(), Decimal::shortest(x)),
        None => {
            let text = call.string(0);
            let magnitude = Decimal::parse(text.trim_start_matches('-'));
            (text.starts_with('-'), magnitude)
        }
    };
    match usize::try_from(decimal.point + call.number(2) as i32) {
        Ok(count) => decimal.round(count),
        Err(_) => decimal.digits.clear(),
    }
    let (mut whole, fraction) = decimal.split();
    if call.value(3) == Value::boolean(true) {
        let groups = whole.as_bytes().rchunks(3).rev();
        let groups: Vec<_> = groups.map(String::from_utf8_lossy).collect();
        whole = groups.join(",");
    }
    let least = call.number(1) as usize;
    let fraction = format!("{:0<least$}", fraction.trim_end_matches('0'));
    Reply::string(&with_sign(negative, &with_point(&whole, &fraction)))
}

/// A finite number in a radix other than 10. The specification leaves the last digits open, and
/// these are node's: they stop once they identify the double.
fn to_radix(x: f64, radix: u32) -> String {
    let base = f64::from(radix);
    let character = |digit: f64| char::from_digit(digit as u32, radix).unwrap_or('0');
    let size = x.abs();
    let (mut whole, mut rest) = (size.trunc(), size.fract());
    let mut tolerance = ((size.next_up() - size) / 2.0).max(0f64.next_up());

    let mut fraction = String::new();
    while rest >= tolerance {
        let digit = (rest * base).trunc();
        rest = (rest * base).fract();
        tolerance *= base;
        fraction.push(character(digit));
        let is_nearer_above = rest > 0.5 || (rest == 0.5 && digit % 2.0 == 1.0);
        if is_nearer_above && rest + tolerance > 1.0 {
            if increment(&mut fraction, radix) {
                whole += 1.0;
            }
            break;
        }
    }

    let mut reversed = Vec::new();
    while whole / base >= TWO_TO_THE_53 {
        whole /= base;
        reversed.push('0');
    }
    while whole > 0.0 || reversed.is_empty() {
        let digit = whole % base;
        reversed.push(character(digit));
        whole = (whole - digit) / base;
    }
    let whole: String = reversed.iter().rev().collect();
    with_sign(x < 0.0, &with_point(&whole, &fraction))
}

/// A run of digits. Radix 10 and the powers of two must round correctly. For the others node
/// rounds once for each group of digits that fits in 32 bits, and so does this.
fn parse_digits(digits: &str, radix: u32) -> Option<f64> {
    if radix == 10 {
        return digits.parse().ok();
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_ties_round_up_and_near_ties_follow_the_binary_value() {
        assert_eq!(to_precision(2.5, 1), "3");
        assert_eq!(to_precision(-0.125, 2), "-0.13");
        assert_eq!(to_precision(1.005, 3), "1.00");
        assert_eq!(to_exponential(9.5, Some(0)), "1e+1");
    }

    #[test]
    fn precision_switches_to_an_exponent_at_both_ends() {
        assert_eq!(to_precision(1e-6, 2), "0.0000010");
        assert_eq!(to_precision(1e-7, 2), "1.0e-7");
        assert_eq!(to_precision(99.0, 2), "99");
        assert_eq!(to_precision(99.5, 2), "1.0e+2");
        assert_eq!(to_precision(-0.0, 3), "0.00");
    }

    #[test]
    fn other_radixes_stop_once_the_double_is_identified() {
        assert_eq!(to_radix(-255.5, 16), "-ff.8");
        assert_eq!(to_radix(1.0 / 3.0, 3), "0.1");
        assert_eq!(to_radix(5e-324, 2).len(), 1076);
    }
}
