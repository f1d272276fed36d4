//! What is known of a value: how it is held, which tags it may have, and its range.

use lateral_vm_shader::feedback::TAG_DOUBLE;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::ops::{BitAnd, BitOr, Sub};

/// Whole numbers up to this size are exact as doubles.
pub const MAX_EXACT: i64 = 1 << 53;

/// How a value is held in a machine register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    /// A word as memory holds it.
    Tagged,
    Int,
    /// A whole number of at most [`MAX_EXACT`] that is not -0, in 64 bits.
    Wide,
    Float,
    Bool,
    /// The operation gives no value.
    Nothing,
}

/// A set of tags, with the bits that feedback uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tags(pub u16);

impl Tags {
    pub const NONE: Self = Self(0);
    pub const DOUBLE: Self = Self::of(TAG_DOUBLE);
    pub const INT: Self = Self::of(TAG_INT);
    pub const UNDEFINED: Self = Self::of(TAG_UNDEFINED);
    pub const NULL: Self = Self::of(TAG_NULL);
    pub const BOOLEAN: Self = Self::of(TAG_BOOLEAN);
    pub const HOLE: Self = Self::of(TAG_HOLE);
    pub const STRING: Self = Self::of(TAG_STRING);
    pub const SYMBOL: Self = Self::of(TAG_SYMBOL);
    pub const BIGINT: Self = Self::of(TAG_BIGINT);
    pub const OBJECT: Self = Self::of(TAG_OBJECT);
    pub const BLOCK: Self = Self::of(TAG_BLOCK);
    pub const TOKEN: Self = Self::of(TAG_TOKEN);
    pub const ANY: Self = Self(2 * Self::TOKEN.0 - 1);
    pub const NUMBER: Self = Self(Self::DOUBLE.0 | Self::INT.0);
    pub const NULLISH: Self = Self(Self::UNDEFINED.0 | Self::NULL.0);
    pub const POINTER: Self = Self(Self::ANY.0 & !(Self::STRING.0 - 1));
    /// Those that become numbers without any call.
    pub const NUMBER_LIKE: Self = Self(Self::HOLE.0 - 1);
    /// Those that can be equal to a value with other bits.
    pub const BY_VALUE: Self = Self(Self::NUMBER.0 | Self::STRING.0 | Self::BIGINT.0);

    /// The set of one high half. A word that is no value counts as a double.
    pub const fn of(high: u32) -> Self {
        match high {
            TAG_INT..=TAG_TOKEN => Self(1 << (high - TAG_DOUBLE)),
            _ => Self(1),
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    /// The high half that all its values have.
    pub fn only(self) -> Option<u32> {
        (self.0.is_power_of_two() && self != Self::DOUBLE)
            .then(|| TAG_DOUBLE + self.0.trailing_zeros())
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Tags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Tags {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub rep: Rep,
    /// The tags that it may have once it is boxed. A float with `INT` takes that form if it can.
    pub tags: Tags,
    /// The range of an int or a wide.
    pub min: i64,
    pub max: i64,
}

impl Type {
    pub const NOTHING: Self = Self::unranged(Rep::Nothing, Tags::NONE);
    pub const BOOL: Self = Self::unranged(Rep::Bool, Tags::BOOLEAN);
    pub const DOUBLE: Self = Self::unranged(Rep::Float, Tags::DOUBLE);
    pub const NUMBER: Self = Self::unranged(Rep::Float, Tags::NUMBER);
    pub const INT: Self = Self::int(i32::MIN as i64, i32::MAX as i64);
    pub const NATURAL: Self = Self::int(0, i32::MAX as i64);
    pub const UNSIGNED: Self = Self::wide(0, u32::MAX as i64);
    pub const WIDE: Self = Self::wide(-MAX_EXACT, MAX_EXACT);
    /// A header, or another word that is not a value and holds no address.
    pub const BITS: Self = Self::tagged(Tags::DOUBLE);

    const fn unranged(rep: Rep, tags: Tags) -> Self {
        Self {
            rep,
            tags,
            min: 0,
            max: 0,
        }
    }

    pub const fn tagged(tags: Tags) -> Self {
        Self::unranged(Rep::Tagged, tags)
    }

    pub const fn int(min: i64, max: i64) -> Self {
        Self {
            rep: Rep::Int,
            tags: Tags::INT,
            min,
            max,
        }
    }

    pub const fn wide(min: i64, max: i64) -> Self {
        Self {
            rep: Rep::Wide,
            tags: Tags::NUMBER,
            min,
            max,
        }
    }

    pub fn is_whole(self) -> bool {
        matches!(self.rep, Rep::Int | Rep::Wide)
    }

    pub fn is_unboxed_number(self) -> bool {
        self.is_whole() || self.rep == Rep::Float
    }

    pub fn may_move(self) -> bool {
        self.rep == Rep::Tagged && self.tags.meets(Tags::POINTER)
    }

    pub fn lies_in(self, other: Self) -> bool {
        self.min >= other.min && self.max <= other.max
    }

    /// A type that holds the values of both.
    pub fn join(self, other: Self) -> Self {
        let (tags, min, max) = (
            self.tags | other.tags,
            self.min.min(other.min),
            self.max.max(other.max),
        );
        match (self.rep, other.rep) {
            (Rep::Int, Rep::Int) => Self::int(min, max),
            (Rep::Bool, Rep::Bool) => Self::BOOL,
            _ if self.is_whole() && other.is_whole() => Self::wide(min, max),
            _ if self.is_unboxed_number() && other.is_unboxed_number() => {
                Self::unranged(Rep::Float, tags)
            }
            _ => Self::tagged(tags),
        }
    }

    /// The next of a few coarse ranges, so that a loop's types soon stop growing.
    pub fn widened(self) -> Self {
        let coarse = [Self::NATURAL, Self::INT, Self::UNSIGNED, Self::WIDE];
        let fits = |it: &Self| it.rep == self.rep && self.lies_in(*it);
        coarse.into_iter().find(fits).unwrap_or(self)
    }

    /// The word for a value of this type that has these bits.
    pub fn boxed(self, bits: u64) -> Value {
        let double = f64::from_bits(bits);
        match self.rep {
            Rep::Int => Value::int(bits as i32),
            Rep::Wide => Value::number(bits as i64 as f64),
            Rep::Bool => Value::boolean(bits as u8 != 0),
            Rep::Float if double.is_nan() || self.tags.meets(Tags::INT) => Value::number(double),
            _ => Value(bits),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_stay_unboxed_while_they_can() {
        let small = Type::int(0, 9);
        assert_eq!(small.join(Type::int(-1, 0)), Type::int(-1, 9));
        assert_eq!(small.join(Type::UNSIGNED), Type::UNSIGNED);
        assert_eq!(small.join(Type::DOUBLE), Type::NUMBER);
        let mixed = Type::tagged(Tags::INT | Tags::BOOLEAN);
        assert_eq!(small.join(Type::BOOL), mixed);
    }

    #[test]
    fn boxing_keeps_the_form_and_hides_odd_nans() {
        assert_eq!(Type::NUMBER.boxed(2f64.to_bits()), Value::int(2));
        assert_eq!(Type::DOUBLE.boxed(2f64.to_bits()), Value(2f64.to_bits()));
        assert_eq!(Type::DOUBLE.boxed(u64::MAX), Value::NAN);
    }
}
