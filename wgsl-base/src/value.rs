//! The text of a lowered expression, with what is known of it.

use std::fmt;

/// It has no effects and reads no memory, so its text may be moved, repeated or dropped.
#[derive(Clone)]
pub struct Value {
    text: String,
    /// Whether WGSL would evaluate it while it checks the module.
    pub is_constant: bool,
    /// Its bits, if it is a literal `u32`.
    pub literal: Option<u32>,
    /// For a 64-bit integer that is made of a low and a high half.
    halves: Option<Box<[Value; 2]>>,
}

impl Value {
    pub fn varying(text: String) -> Self {
        Self {
            text,
            is_constant: false,
            literal: None,
            halves: None,
        }
    }

    /// An operator or a built-in function of these operands.
    pub fn of<'a>(text: String, operands: impl IntoIterator<Item = &'a Self>) -> Self {
        Self {
            is_constant: operands.into_iter().all(|it| it.is_constant),
            ..Self::varying(text)
        }
    }

    pub fn constant(text: String) -> Self {
        Self::of(text, [])
    }

    pub fn unsigned(bits: u32) -> Self {
        Self {
            literal: Some(bits),
            ..Self::constant(format!("{bits}u"))
        }
    }

    pub fn wide(bits: u64) -> Self {
        Self::joined(
            Self::unsigned(bits as u32),
            Self::unsigned((bits >> 32) as u32),
        )
    }

    pub fn joined(low: Self, high: Self) -> Self {
        let whole = Self::of(format!("vec2u({low}, {high})"), [&low, &high]);
        Self {
            halves: Some(Box::new([low, high])),
            ..whole
        }
    }

    pub fn known_halves(&self) -> Option<&[Self; 2]> {
        self.halves.as_deref()
    }

    pub fn low(&self) -> Self {
        self.half(0, 'x')
    }

    pub fn high(&self) -> Self {
        self.half(1, 'y')
    }

    fn half(&self, index: usize, member: char) -> Self {
        match self.known_halves() {
            Some(halves) => halves[index].clone(),
            None => Self::of(format!("{self}.{member}"), [self]),
        }
    }

    /// The same value of this 32-bit type, but no longer a constant.
    pub fn hidden(&self, scalar: &str) -> Self {
        Self::varying(match (self.is_constant, scalar) {
            (false, _) => self.text.clone(),
            (true, "u32") => format!("_varying({self})"),
            (true, _) => format!("bitcast<{scalar}>(_varying(bitcast<u32>({self})))"),
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
