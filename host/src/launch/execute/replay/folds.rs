//! Applies the log's operations to one variable, as the script would have.

use super::Record;
use crate::error::Result;
use crate::machine::heap::Heap;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Register(u32),
    /// `element` is 0 for a value, or a typed array's class times 8 plus the byte in the word.
    Place {
        address: u32,
        element: u32,
    },
}

impl Target {
    pub fn of(record: &Record) -> Self {
        match record.target as i32 {
            negated @ ..0 => Self::Register(negated.unsigned_abs()),
            _ => Self::Place {
                address: record.target,
                element: record.operation >> FOLD_ELEMENT_SHIFT & 0xFF,
            },
        }
    }

    /// 0 for a heap place.
    pub fn register(self) -> u32 {
        if let Self::Register(register) = self {
            register
        } else {
            0
        }
    }

    pub fn class(self) -> u32 {
        if let Self::Place { element, .. } = self {
            element >> 3
        } else {
            0
        }
    }

    pub fn read(self, heap: &Heap, frame: &[Value]) -> Value {
        match self {
            Self::Register(register) => frame[register as usize],
            Self::Place {
                address,
                element: 0,
            } => heap.value(address),
            Self::Place { address, element } => Value::number(decode(
                element >> 3,
                heap.words[address] >> (element % 8 * 8),
            )),
        }
    }
}

/// ToInt32.
pub fn wrap(number: f64) -> i32 {
    (number % 4_294_967_296.0) as i64 as i32
}

/// `Math.max` or `Math.min`.
pub fn extreme(a: f64, b: f64, wants_greater: bool) -> f64 {
    if a.is_nan() || b.is_nan() {
        return f64::NAN;
    }
    if a.total_cmp(&b).is_gt() == wants_greater {
        a
    } else {
        b
    }
}

fn decode(class: u32, bits: u64) -> f64 {
    match class {
        CLASS_INT8 => (bits as i8).into(),
        CLASS_UINT8 | CLASS_UINT8_CLAMPED => (bits as u8).into(),
        CLASS_INT16 => (bits as i16).into(),
        CLASS_UINT16 => (bits as u16).into(),
        CLASS_INT32 => (bits as i32).into(),
        CLASS_UINT32 => (bits as u32).into(),
        CLASS_FLOAT32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

fn encode(class: u32, number: f64) -> u64 {
    match class {
        CLASS_UINT8_CLAMPED => (number.round_ties_even() as u8).into(),
        CLASS_FLOAT32 => (number as f32).to_bits().into(),
        CLASS_FLOAT64 => number.to_bits(),
        _ => (wrap(number) as u32).into(),
    }
}

/// The word after the value has been stored in it.
pub fn stored(old: u64, element: u32, value: Value) -> Value {
    let Some(number) = value.as_number().filter(|_| element != 0) else {
        return value;
    };
    let (class, position) = (element >> 3, element % 8 * 8);
    let mask = u64::MAX >> (64 - (8 << element_shift(class))) << position;
    Value(old & !mask | encode(class, number) << position & mask)
}

/// A variable's value so far.
pub struct Running {
    value: Value,
    /// What has been added to it, if it is a string.
    suffix: Vec<u16>,
}

impl Running {
    pub fn new(value: Value) -> Self {
        Self {
            value,
            suffix: Vec::new(),
        }
    }

    /// Returns false for anything that could run the script's code or throw. `decisions` has the
    /// iteration's selections so far, and whether each took its operand.
    pub fn fold(
        &mut self,
        heap: &Heap,
        target: Target,
        record: &Record,
        decisions: &mut Vec<(u32, bool)>,
    ) -> bool {
        let operand = record.operand;
        // Writing a hole in the heap may have to throw, or call a setter.
        if self.value == Value::HOLE && target.register() == 0 {
            return false;
        }
        let takes = match record.fold() {
            FOLD_SET => Some(true),
            FOLD_FOLLOW => decisions
                .iter()
                .find(|(number, _)| *number == record.number())
                .map(|&(_, taken)| taken),
            FOLD_ADD if self.value.tag() == TAG_STRING => return self.append(heap, operand),
            fold @ FOLD_SELECT..FOLD_FOLLOW => {
                let numbers = operand
                    .as_number()
                    .zip(self.value.as_number().filter(|old| !old.is_nan()));
                let taken = numbers.map(|(new, old)| {
                    [new < old, new <= old, new > old, new >= old][(fold - FOLD_SELECT) as usize]
                });
                decisions.extend(taken.map(|taken| (record.number(), taken)));
                taken
            }
            fold => {
                let numbers = self.value.as_number().zip(operand.as_number());
                let result = numbers
                    .and_then(|(old, operand)| calculate(fold, old, operand, target.class()));
                self.value = result.map_or(self.value, Value::number);
                return result.is_some();
            }
        };
        if takes == Some(true) {
            *self = Self::new(operand);
        }
        takes.is_some()
    }

    fn append(&mut self, heap: &Heap, operand: Value) -> bool {
        match operand.as_number() {
            Some(number) => self
                .suffix
                .extend(ryu_js::Buffer::new().format(number).encode_utf16()),
            None => self
                .suffix
                .extend_from_slice(heap.flat_text(operand).unwrap_or_default()),
        }
        heap.length(self.value) as usize + self.suffix.len() <= MAX_STRING_LENGTH as usize
    }

    pub fn finish(self, heap: &mut Heap) -> Result<Value> {
        if self.suffix.is_empty() {
            Ok(self.value)
        } else {
            heap.concatenate(self.value, &self.suffix)
        }
    }
}

fn calculate(fold: u32, old: f64, operand: f64, class: u32) -> Option<f64> {
    Some(match fold {
        FOLD_ADD | FOLD_ADD_NUMBER => old + operand,
        FOLD_MULTIPLY => old * operand,
        FOLD_REMAINDER => old % operand,
        FOLD_XOR => (wrap(old) ^ wrap(operand)).into(),
        FOLD_OR => (wrap(old) | wrap(operand)).into(),
        FOLD_AND => (wrap(old) & wrap(operand)).into(),
        FOLD_TO_UINT32 => (wrap(old) as u32).into(),
        FOLD_MIN | FOLD_MAX => extreme(old, operand, fold == FOLD_MAX),
        FOLD_CONVERT if operand == 0.0 => old,
        FOLD_CONVERT => decode(class, encode(class, old)),
        _ => return None,
    })
}
