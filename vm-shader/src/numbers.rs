//! Exact doubles for the kernel: one WGSL interface, with a native and an integer form of each
//! operation. A double travels as its `u64` bits. `docs/numbers.md` lists the interface.

use std::fmt;

const BITS: &str = include_str!("../kernel/numbers/bits.wgsl");
const NATIVE: &str = include_str!("../kernel/numbers/native.wgsl");
const SOFT: &str = include_str!("../kernel/numbers/soft.wgsl");

macro_rules! operations {
    ($($variant:ident $name:literal,)*) => {
        /// An operation that has both forms.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operation {
            $($variant,)*
        }

        impl Operation {
            pub const ALL: &[Operation] = &[$(Operation::$variant,)*];

            /// What follows `float_` in the name of the WGSL function.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Operation::$variant => $name,)*
                }
            }
        }
    };
}

operations! {
    Add "add",
    Sub "sub",
    Mul "mul",
    Div "div",
    Sqrt "sqrt",
    Floor "floor",
    Less "less",
    LessEqual "less_equal",
    Equal "equal",
    FromI32 "from_i32",
    FromU32 "from_u32",
    Truncate "truncate",
    ToF32 "to_f32",
    FromF32 "from_f32",
}

/// Which operations use the device's own doubles. The others use integer arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NumberForms {
    native: u32,
}

impl NumberForms {
    pub const NATIVE: Self = Self::from_bits(u32::MAX);
    pub const SOFT: Self = Self::from_bits(0);

    pub const fn is_native(self, operation: Operation) -> bool {
        self.native & (1 << operation as u32) != 0
    }

    /// These forms, with `operation` done in integers.
    #[must_use]
    pub const fn with_soft(self, operation: Operation) -> Self {
        Self::from_bits(self.native & !(1 << operation as u32))
    }

    /// A compact form for caches.
    pub const fn to_bits(self) -> u32 {
        self.native
    }

    pub const fn from_bits(bits: u32) -> Self {
        Self {
            native: bits & ((1 << Operation::ALL.len()) - 1),
        }
    }
}

impl fmt::Display for NumberForms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NATIVE => f.write_str("native f64"),
            Self::SOFT => f.write_str("integer soft-float"),
            _ => {
                let soft = Operation::ALL.iter().filter(|&&op| !self.is_native(op));
                let names: Vec<_> = soft.map(|op| op.name()).collect();
                write!(f, "native f64, with soft-float for {}", names.join(", "))
            }
        }
    }
}

/// The WGSL that defines the `float_*` functions. It has no `f64` when nothing is native.
/// It opens with `enable` directives, so it goes first in a module.
pub fn source(forms: NumberForms) -> String {
    let mut text = String::new();
    if forms != NumberForms::SOFT {
        text += "enable wgpu_f64;\n";
    }
    text += BITS;
    if forms != NumberForms::SOFT {
        text += NATIVE;
    }
    if forms != NumberForms::NATIVE {
        text += SOFT;
    }
    // The chosen form takes the public name, which spares the compilers a layer of calls.
    for &operation in Operation::ALL {
        let name = operation.name();
        let form = if forms.is_native(operation) {
            "native"
        } else {
            "soft"
        };
        text = text.replace(&format!("fn {form}_{name}("), &format!("fn float_{name}("));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mix_defines_each_operation_once() {
        let mixed = NumberForms::NATIVE.with_soft(Operation::Less);
        for forms in [NumberForms::NATIVE, NumberForms::SOFT, mixed] {
            let text = source(forms);
            for operation in Operation::ALL {
                let header = format!("fn float_{}(", operation.name());
                assert_eq!(text.matches(&header).count(), 1, "{header} with {forms}");
            }
        }
    }

    #[test]
    fn soft_source_needs_no_doubles() {
        assert!(!source(NumberForms::SOFT).contains("f64"));
    }

    #[test]
    fn a_mix_names_its_soft_operations() {
        let forms = NumberForms::NATIVE.with_soft(Operation::ToF32);
        assert_eq!(forms.to_string(), "native f64, with soft-float for to_f32");
    }
}
