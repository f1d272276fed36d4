//! Arithmetic on long BigInts. A result that is out of range comes back as the message of its
//! RangeError.
//!
//! A BigInt is the fewest 32-bit limbs that hold its two's complement, lowest first, and zero has
//! none. Each limb takes a word, as an int, so that the built-ins can read it as a value.

use super::{Arguments, HostCall, Reply};
use lateral_vm_shader::value::Value;
use num_bigint::{BigInt, BigUint};
use num_traits::{One, Pow, Signed, ToPrimitive, Zero};

pub const CALLS: &[HostCall] = &[
    HostCall::pure("bigIntParse", |call| {
        let parsed = BigInt::parse_bytes(call.string(0).as_bytes(), call.number(1) as u32);
        parsed.map_or(Reply::UNDEFINED, reply)
    }),
    HostCall::pure("bigIntToString", |call| {
        Reply::string(&operand(call, 0).to_str_radix(call.number(1) as u32))
    }),
    HostCall::pure("bigIntArithmetic", |call| {
        let result = arithmetic(&call.string(0), operand(call, 1), operand(call, 2));
        result.map_or_else(Reply::string, reply)
    }),
    HostCall::pure("bigIntWrap", |call| {
        let signed = call.value(2) == Value::boolean(true);
        wrap(operand(call, 0), call.number(1) as u64, signed).map_or_else(Reply::string, reply)
    }),
];

/// node's limit.
const MOST_BITS: u64 = 1 << 30;
const TOO_BIG: &str = "Maximum BigInt size exceeded";

type Outcome = Result<BigInt, &'static str>;

/// The BigInt that a cell's bytes stand for.
pub fn decode(bytes: &[u8]) -> BigInt {
    let (words, _) = bytes.as_chunks();
    let limbs = words.iter().map(|&word| u64::from_le_bytes(word) as u32);
    if limbs.clone().next_back() >= Some(1 << 31) {
        !BigInt::from(BigUint::new(limbs.map(|limb| !limb).collect()))
    } else {
        BigUint::new(limbs.collect()).into()
    }
}

/// The bytes of a BigInt's cell.
pub fn encode(value: &BigInt) -> Vec<u8> {
    let complement = value.is_negative().then(|| !value);
    let natural = complement.as_ref().unwrap_or(value);
    let flipped = if value.is_negative() { u32::MAX } else { 0 };
    let count = natural.bits() as usize / 32 + usize::from(!value.is_zero());
    let mut limbs = natural.iter_u32_digits();
    let mut bytes = vec![0; count * 8];
    for word in bytes.as_chunks_mut().0 {
        let limb = limbs.next().unwrap_or(0) ^ flipped;
        *word = Value::int(limb as i32).0.to_le_bytes();
    }
    bytes
}

fn operand(call: &dyn Arguments, index: usize) -> BigInt {
    decode(call.bytes(index))
}

fn reply(value: BigInt) -> Reply {
    Reply::BigInt(encode(&value))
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
    fn the_encoding_has_the_fewest_limbs() {
        let top = 1i64 << 31;
        for (value, limbs) in [
            (0, 0),
            (-1, 1),
            (top - 1, 1),
            (top, 2),
            (-top, 1),
            (!top, 2),
        ] {
            let bytes = encode(&value.into());
            assert_eq!((decode(&bytes), bytes.len()), (value.into(), limbs * 8));
        }
    }
}
