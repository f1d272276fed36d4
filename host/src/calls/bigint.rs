//! BigInt arithmetic. A BigInt's bytes are its shortest two's complement, lowest first, and zero
//! has none. A result that is out of range comes back as the message of its RangeError.

use super::{Arguments, HostCall, Reply};
use lateral_vm_shader::value::{Value, word};
use num_bigint::BigInt;
use num_traits::{FromPrimitive, One, Pow, Signed, ToPrimitive, Zero};
use std::cmp::Ordering;

pub const CALLS: &[HostCall] = &[
    HostCall::pure("bigIntParse", |call| {
        let parsed = BigInt::parse_bytes(call.string(0).as_bytes(), call.number(1) as u32);
        parsed.map_or(Reply::UNDEFINED, reply)
    }),
    HostCall::pure("bigIntToString", |call| {
        Reply::string(&operand(call, 0).to_str_radix(call.number(1) as u32))
    }),
    HostCall::pure("bigIntFromNumber", |call| {
        BigInt::from_f64(call.number(0)).map_or(Reply::UNDEFINED, reply)
    }),
    HostCall::pure("bigIntToNumber", |call| {
        Reply::number(operand(call, 0).to_f64().unwrap_or(f64::NAN))
    }),
    HostCall::pure("bigIntArithmetic", |call| {
        let result = arithmetic(&call.string(0), operand(call, 1), operand(call, 2));
        result.map_or_else(Reply::string, reply)
    }),
    HostCall::pure("bigIntWrap", |call| {
        let signed = call.value(2) == Value::boolean(true);
        wrap(operand(call, 0), call.number(1) as u64, signed).map_or_else(Reply::string, reply)
    }),
    HostCall::pure("bigIntCompare", |call| {
        let order = match call.value(1).as_number() {
            Some(number) => compare_with_number(&operand(call, 0), number),
            None => Some(operand(call, 0).cmp(&operand(call, 1))),
        };
        Reply::number(order.map_or(f64::NAN, |order| (order as i8).into()))
    }),
    HostCall::pure("bigIntFromWords", |call| {
        let bits = word(call.value(0).payload(), call.value(1).payload());
        let signed = call.value(2) == Value::boolean(true);
        reply(if signed {
            (bits as i64).into()
        } else {
            bits.into()
        })
    }),
    HostCall::pure("bigIntWord", |call| {
        let (bytes, start) = (call.bytes(0), 4 * call.number(1) as usize);
        let extension = bytes.last().map_or(0, |&top| (top as i8 >> 7) as u8);
        let word = std::array::from_fn(|i| *bytes.get(start + i).unwrap_or(&extension));
        Reply::Value(Value::int(i32::from_le_bytes(word)))
    }),
];

/// node's limit.
const MOST_BITS: u64 = 1 << 30;
const TOO_BIG: &str = "Maximum BigInt size exceeded";

type Outcome = Result<BigInt, &'static str>;

fn operand(call: &dyn Arguments, index: usize) -> BigInt {
    BigInt::from_signed_bytes_le(call.bytes(index))
}

fn reply(value: BigInt) -> Reply {
    if value.is_zero() {
        return Reply::BigInt(Vec::new());
    }
    Reply::BigInt(value.to_signed_bytes_le())
}

/// Refuses a result before the work of computing it starts.
fn require_room(bits: u64) -> Result<(), &'static str> {
    if bits > MOST_BITS {
        Err(TOO_BIG)
    } else {
        Ok(())
    }
}

fn arithmetic(operator: &str, a: BigInt, b: BigInt) -> Outcome {
    match operator {
        "+" => Ok(a + b),
        "-" => Ok(a - b),
        "*" => require_room(a.bits() + b.bits()).map(|()| a * b),
        "/" | "%" if b.is_zero() => Err("Division by zero"),
        "/" => Ok(a / b),
        "%" => Ok(a % b),
        "&" => Ok(a & b),
        "|" => Ok(a | b),
        "^" => Ok(a ^ b),
        "<<" => shift_left(a, b),
        ">>" => shift_left(a, -b),
        "**" => power(a, b),
        _ => Err("BigInts do not have this operator"),
    }
}

fn shift_left(value: BigInt, count: BigInt) -> Outcome {
    let distance = count.magnitude().to_u64().unwrap_or(u64::MAX);
    if count.is_negative() || value.is_zero() {
        let distance = distance.min(value.bits());
        return Ok(value >> distance);
    }
    require_room(distance.saturating_add(value.bits()))?;
    Ok(value << distance)
}

fn power(base: BigInt, exponent: BigInt) -> Outcome {
    if exponent.is_negative() {
        // These are node 20's words.
        return Err("undefined must be positive");
    }
    let times = exponent.to_u64().unwrap_or(u64::MAX);
    require_room(base.bits().saturating_sub(1).saturating_mul(times))?;
    Ok(Pow::pow(base, exponent.magnitude()))
}

/// `BigInt.asIntN` and `BigInt.asUintN`.
fn wrap(value: BigInt, bits: u64, signed: bool) -> Outcome {
    if bits > value.bits() && (signed || !value.is_negative()) {
        return Ok(value);
    }
    require_room(bits)?;
    let modulus = BigInt::one() << bits;
    let low = value & (&modulus - 1u8);
    let is_negative = signed && bits > 0 && low.bit(bits - 1);
    Ok(if is_negative { low - modulus } else { low })
}

fn compare_with_number(value: &BigInt, number: f64) -> Option<Ordering> {
    match BigInt::from_f64(number.trunc()) {
        Some(whole) => Some(value.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
        None => 0.0.partial_cmp(&number),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn huge_results_are_refused_and_trivial_ones_are_not() {
        let huge = || BigInt::one() << 100u8;
        assert_eq!(arithmetic("**", 2.into(), huge()), Err(TOO_BIG));
        assert_eq!(arithmetic("<<", 1.into(), huge()), Err(TOO_BIG));
        assert_eq!(wrap((-1).into(), 1 << 40, false), Err(TOO_BIG));
        assert_eq!(arithmetic("**", (-1).into(), huge()), Ok(1.into()));
        assert_eq!(arithmetic("<<", 0.into(), huge()), Ok(0.into()));
        assert_eq!(arithmetic(">>", (-5).into(), huge()), Ok((-1).into()));
        assert_eq!(wrap((-1).into(), 1 << 40, true), Ok((-1).into()));
    }

    #[test]
    fn comparison_with_a_number_is_exact() {
        let above = BigInt::from((1u64 << 53) + 1);
        let order = compare_with_number;
        assert_eq!(order(&above, 2f64.powi(53)), Some(Ordering::Greater));
        assert_eq!(order(&0.into(), -0.5), Some(Ordering::Greater));
        assert_eq!(order(&0.into(), -0.0), Some(Ordering::Equal));
        assert_eq!(order(&above, f64::INFINITY), Some(Ordering::Less));
        assert_eq!(order(&above, f64::NAN), None);
    }
}
