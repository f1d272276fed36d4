//! What the specialiser knows about a value, and so how compiled code holds it.

use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of tags. Bit 0 is for doubles, and the tags follow from `TAG_INT`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Tags(pub u16);

impl Tags {
    pub const NONE: Self = Self(0);
    pub const DOUBLE: Self = Self(1);
    pub const INT: Self = Self::tag(TAG_INT);
    pub const NUMBER: Self = Self(3);
    pub const NULLISH: Self = Self(Self::tag(TAG_UNDEFINED).0 | Self::tag(TAG_NULL).0);
    pub const BOOLEAN: Self = Self::tag(TAG_BOOLEAN);
    pub const HOLE: Self = Self::tag(TAG_HOLE);
    pub const STRING: Self = Self::tag(TAG_STRING);
    pub const OBJECT: Self = Self::tag(TAG_OBJECT);
    pub const TOKEN: Self = Self::tag(TAG_TOKEN);
    pub const ALL: Self = Self(Self::TOKEN.0 * 2 - 1);
    pub const POINTER: Self = Self(Self::ALL.0 & !(Self::STRING.0 - 1));

    pub const fn tag(tag: u32) -> Self {
        match tag {
            TAG_INT..=TAG_TOKEN => Self(2 << (tag - TAG_INT)),
            _ => Self::DOUBLE,
        }
    }

    pub const fn of(value: Value) -> Self {
        Self::tag(value.tag())
    }

    pub fn is_within(self, other: Self) -> bool {
        self - other == Self::NONE
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// Its one member, unless that is the double.
    pub fn only_tag(self) -> Option<u32> {
        (self.0.is_power_of_two() && self != Self::DOUBLE).then(|| TAG_INT + self.0.ilog2() - 1)
    }
}

impl BitOr for Tags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Tags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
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

/// The whole numbers from `low` to `high`. None of them is -0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub low: i64,
    pub high: i64,
}

impl Span {
    pub const INT: Self = Self::new(i32::MIN as i64, i32::MAX as i64);
    pub const NATURAL: Self = Self::new(0, i32::MAX as i64);
    pub const UNSIGNED: Self = Self::new(0, u32::MAX as i64);
    /// Those that doubles hold exactly.
    pub const EXACT: Self = Self::new(-(1 << 53), 1 << 53);

    pub const fn new(low: i64, high: i64) -> Self {
        Self { low, high }
    }

    pub fn is_within(self, other: Self) -> bool {
        self.low >= other.low && self.high <= other.high
    }

    pub fn contains(self, number: i64) -> bool {
        (self.low..=self.high).contains(&number)
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn clamped(self, other: Self) -> Self {
        let clamp = |end: i64| end.clamp(other.low, other.high);
        Self::new(clamp(self.low), clamp(self.high))
    }

    /// All results of an operation whose extremes come from the operands' own.
    pub fn combine(self, other: Self, operation: impl Fn(i64, i64) -> i64) -> Self {
        let corners = [self.low, self.high]
            .into_iter()
            .flat_map(|a| [other.low, other.high].map(|b| operation(a, b)));
        corners.fold(Self::new(i64::MAX, i64::MIN), |span, corner| {
            span.hull(Self::new(corner, corner))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    /// In 32 bits.
    Int(Span),
    /// A whole number in 64 bits.
    Wide(Span),
    Double,
    /// A double that gets its int form back when it is boxed, since a built-in may count on that.
    Number,
    /// Only for phis and saved slots: a double that `--fast` carries as an f32.
    Single,
    /// An address, with this tag.
    Pointer(u32),
    Boxed(Tags),
    /// It only orders other nodes: a passed guard, a state of memory, or a statement.
    Void,
}

impl Type {
    pub const INT: Self = Self::Int(Span::INT);
    pub const NATURAL: Self = Self::Int(Span::NATURAL);
    pub const ANY: Self = Self::Boxed(Tags::ALL);

    pub fn whole(span: Span) -> Self {
        if span.is_within(Span::INT) {
            Self::Int(span)
        } else {
            Self::Wide(span)
        }
    }

    pub fn span(self) -> Option<Span> {
        match self {
            Self::Int(span) | Self::Wide(span) => Some(span),
            _ => None,
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(
            self,
            Self::Int(_) | Self::Wide(_) | Self::Double | Self::Number | Self::Single
        )
    }

    /// What its boxed form may be.
    pub fn tags(self) -> Tags {
        match self {
            Self::Bool => Tags::BOOLEAN,
            Self::Int(_) => Tags::INT,
            Self::Wide(_) | Self::Double | Self::Number | Self::Single => Tags::NUMBER,
            Self::Pointer(tag) => Tags::tag(tag),
            Self::Boxed(tags) => tags,
            Self::Void => Tags::NONE,
        }
    }

    /// A type for the values of both. `mixed` is the one for ints together with doubles.
    pub fn join(self, other: Self, mixed: Self) -> Self {
        match (self, other, self.span().zip(other.span())) {
            _ if self == other => self,
            (Self::Int(a), Self::Int(b), _) => Self::Int(a.hull(b)),
            (.., Some((a, b))) => Self::Wide(a.hull(b)),
            (Self::Number, it, _) | (it, Self::Number, _) if it.is_numeric() => Self::Number,
            (Self::Single, it, _) | (it, Self::Single, _)
                if it.is_numeric() && mixed == Self::Double =>
            {
                Self::Single
            }
            _ if self.is_numeric() && other.is_numeric() => mixed,
            _ => Self::Boxed(self.tags() | other.tags()),
        }
    }

    /// One of a few types, so that the types of a loop soon stop changing.
    pub fn widened(self, mixed: Self) -> Self {
        let steps = [
            Span::NATURAL,
            Span::INT,
            Span::UNSIGNED,
            Span::INT.hull(Span::UNSIGNED),
        ];
        let Some(span) = self.span() else {
            return self;
        };
        let is_wide = matches!(self, Self::Wide(_));
        let fitting = steps.into_iter().skip(if is_wide { 2 } else { 0 });
        { fitting }
            .find(|&step| span.is_within(step))
            .map_or(mixed, Self::whole)
    }

    /// The value that the low bits of `bits` stand for.
    pub fn boxed(self, bits: u64) -> Value {
        let double = f64::from_bits(bits);
        match self {
            Self::Bool => Value::boolean(bits != 0),
            Self::Int(_) => Value::int(bits as i32),
            Self::Wide(_) => Value::number(bits as i64 as f64),
            Self::Double if !double.is_nan() => Value(bits),
            Self::Double | Self::Number | Self::Single => Value::number(double),
            Self::Pointer(tag) => Value::tagged(tag, bits as u32),
            Self::Boxed(_) | Self::Void => Value(bits),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMES: [&str; 12] = [
            "double",
            "int",
            "undefined",
            "null",
            "boolean",
            "hole",
            "string",
            "symbol",
            "bigint",
            "object",
            "block",
            "token",
        ];
        let names = |tags: Tags| {
            let members = (0..).zip(NAMES).filter(|(bit, _)| tags.0 >> bit & 1 != 0);
            members.map(|(_, name)| name).collect::<Vec<_>>().join("|")
        };
        match *self {
            Self::Int(Span::INT) => f.write_str("int"),
            Self::Int(span) => write!(f, "int[{}, {}]", span.low, span.high),
            Self::Wide(span) => write!(f, "wide[{}, {}]", span.low, span.high),
            Self::Double => f.write_str("double"),
            Self::Number => f.write_str("number"),
            Self::Single => f.write_str("single"),
            Self::Bool | Self::Pointer(_) => f.write_str(&names(self.tags())),
            Self::Boxed(tags) if tags.0.count_ones() > 6 => f.write_str("boxed"),
            Self::Boxed(tags) => write!(f, "boxed<{}>", names(tags)),
            Self::Void => f.write_str("void"),
        }
    }
}
