//! Where loads and stores go, and which of them can meet.

use crate::types::Type;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;

/// The memory that an address counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Heap,
    Program,
    Pages,
    Stack,
    /// The stack from the start of the compiled function's frame.
    Frame,
    /// The stack from where the frame of its next call starts.
    Outgoing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    I8,
    U8,
    I16,
    U16,
    I32,
    F32,
    F64,
    Word,
}

impl Width {
    pub fn of_class(class: u32) -> Self {
        match class {
            CLASS_INT8 => Self::I8,
            CLASS_UINT8 | CLASS_UINT8_CLAMPED => Self::U8,
            CLASS_INT16 => Self::I16,
            CLASS_UINT16 => Self::U16,
            CLASS_INT32 | CLASS_UINT32 => Self::I32,
            CLASS_FLOAT32 => Self::F32,
            _ => Self::F64,
        }
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::F64 | Self::Word => 8,
        }
    }

    /// The type of any element of this width.
    pub fn loaded(self) -> Type {
        match self {
            Self::I8 => Type::int(-128, 127),
            Self::U8 => Type::int(0, 255),
            Self::I16 => Type::int(-32768, 32767),
            Self::U16 => Type::int(0, 65535),
            Self::I32 => Type::INT,
            Self::F32 | Self::F64 => Type::DOUBLE,
            Self::Word => Type::BITS,
        }
    }
}

/// An alias class. A store can change only the loads of its own class, and `RAW` ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias(pub u8);

impl Alias {
    /// What never changes once its cell is made.
    pub const FIXED: Self = Self(0);
    /// What a built-in reads with an intrinsic, which may be anything, and the addresses of cells.
    pub const RAW: Self = Self(1);
    pub const HEADER: Self = Self(2);
    /// What only built-ins change: prototypes, accessors, and blocks of slots and elements.
    pub const STRUCTURE: Self = Self(3);
    pub const LENGTH: Self = Self(4);
    pub const ELEMENT: Self = Self(5);
    pub const TYPED: Self = Self(6);
    pub const UNITS: Self = Self(7);
    /// Which pages have been checked.
    pub const PAGES: Self = Self(8);
    const FIRST_VARIABLE: u32 = 9;
    const FIRST_PROPERTY: u32 = 20;
    pub const COUNT: usize = 43;

    /// For a cell's address, or a word's number in its scope.
    pub fn variable(number: u32) -> Self {
        Self((Self::FIRST_VARIABLE + number % (Self::FIRST_PROPERTY - Self::FIRST_VARIABLE)) as u8)
    }

    pub fn property(atom: u32) -> Self {
        Self((Self::FIRST_PROPERTY + atom % (Self::COUNT as u32 - Self::FIRST_PROPERTY)) as u8)
    }

    /// The `WRITES_*` kinds of store that can change it.
    pub fn writers(self) -> u32 {
        WRITES_ANYTHING
            | match self {
                Self::FIXED => return 0,
                Self::RAW => u32::MAX,
                Self::STRUCTURE | Self::LENGTH => WRITES_LENGTHS,
                Self::ELEMENT => WRITES_ELEMENTS,
                Self::TYPED => WRITES_TYPED,
                Self(number) if u32::from(number) >= Self::FIRST_PROPERTY => WRITES_PROPERTIES,
                Self(number) if u32::from(number) >= Self::FIRST_VARIABLE => WRITES_VARIABLES,
                _ => 0,
            }
    }

    pub const fn bit(self) -> u64 {
        1 << self.0
    }
}

/// Every alias class that can change.
pub const ALL_ALIASES: u64 = ((1 << Alias::COUNT) - 1) & !Alias::FIXED.bit();

/// The constant part of an address. An access adds three inputs to it: a cell, an offset in bytes,
/// and an index of elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub space: Space,
    pub bytes: u32,
    pub width: Width,
    pub alias: Alias,
}

impl Place {
    pub const fn word(number: u32, alias: Alias) -> Self {
        Self::in_space(Space::Heap, number, alias)
    }

    pub const fn in_space(space: Space, number: u32, alias: Alias) -> Self {
        Self {
            space,
            bytes: number * 8,
            width: Width::Word,
            alias,
        }
    }

    pub const fn with_width(self, width: Width) -> Self {
        Self { width, ..self }
    }

    pub const fn low_half(self) -> Self {
        self.with_width(Width::I32)
    }

    pub const fn high_half(self) -> Self {
        Self {
            bytes: self.bytes + 4,
            ..self.low_half()
        }
    }
}
