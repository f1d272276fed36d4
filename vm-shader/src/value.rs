//! NaN-boxed values as Rust sees them.

use crate::layout::*;
use serde::{Deserialize, Serialize};

/// One word of the machine, read as a JavaScript value.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct Value(pub u64);

/// Joins the halves of a word.
#[inline]
pub const fn word(high: u32, low: u32) -> u64 {
    (high as u64) << 32 | low as u64
}

impl Value {
    pub const UNDEFINED: Self = Self::tagged(TAG_UNDEFINED, 0);
    pub const NULL: Self = Self::tagged(TAG_NULL, 0);
    pub const HOLE: Self = Self::tagged(TAG_HOLE, 0);
    pub const NAN: Self = Self(0x7FF8 << 48);

    #[inline]
    pub const fn tagged(tag: u32, payload: u32) -> Self {
        Self(word(tag, payload))
    }

    #[inline]
    pub const fn int(value: i32) -> Self {
        Self::tagged(TAG_INT, value as u32)
    }

    #[inline]
    pub const fn boolean(value: bool) -> Self {
        Self::tagged(TAG_BOOLEAN, value as u32)
    }

    /// An int where that is exact, and a double otherwise.
    #[inline]
    pub fn number(value: f64) -> Self {
        let whole = value as i32;
        if f64::from(whole).to_bits() == value.to_bits() {
            Self::int(whole)
        } else if value.is_nan() {
            Self::NAN
        } else {
            Self(value.to_bits())
        }
    }

    #[inline]
    pub const fn tag(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The low half: an address, an int or a boolean.
    #[inline]
    pub const fn payload(self) -> u32 {
        self.0 as u32
    }

    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.tag() >= TAG_STRING
    }

    #[inline]
    pub fn as_number(self) -> Option<f64> {
        match self.tag() {
            TAG_INT => Some(f64::from(self.payload() as i32)),
            tag if tag < TAG_INT => Some(f64::from_bits(self.0)),
            _ => None,
        }
    }

    /// The number, if it is exactly an `i32` in either representation.
    #[inline]
    pub fn as_int(self) -> Option<i32> {
        let normal = Self::number(self.as_number()?);
        (normal.tag() == TAG_INT).then_some(normal.payload() as i32)
    }
}
