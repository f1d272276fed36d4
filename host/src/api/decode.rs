//! Reads JavaScript values from the heap into anything that serde can deserialise.

use super::arrays::for_each_element;
use crate::error::Error;
use crate::machine::Machine;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use num_bigint::BigInt;
use num_traits::FromPrimitive;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Unexpected, Visitor};
use std::fmt::{self, Display};

/// Reading recurses, and a cycle would never end.
const MAX_DEPTH: u32 = 128;

type Outcome<T> = Result<T, Problem>;

/// Why a value cannot be converted, in either direction.
#[derive(Debug)]
pub enum Problem {
    /// `place` is such as `[3].name`.
    Mismatch {
        place: String,
        message: String,
    },
    /// It has getters, say, or is a `Map`. `simplifyForHost` makes a copy that can be read.
    NeedsJavaScript,
    Engine(Error),
}

impl Problem {
    pub fn at(self, index: usize) -> Self {
        self.inside(format_args!("[{index}]"))
    }

    pub fn under(self, name: &str) -> Self {
        self.inside(format_args!(".{name}"))
    }

    fn inside(mut self, step: fmt::Arguments) -> Self {
        if let Self::Mismatch { place, .. } = &mut self {
            *place = format!("{step}{place}");
        }
        self
    }
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mismatch { place, message } => write!(f, "value{place}: {message}"),
            Self::NeedsJavaScript => f.write_str("the value cannot be read"),
            Self::Engine(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Problem {}

impl de::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        let (place, message) = (String::new(), message.to_string());
        Self::Mismatch { place, message }
    }
}

impl serde::ser::Error for Problem {
    fn custom<T: Display>(message: T) -> Self {
        de::Error::custom(message)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::Engine(error) => error,
            other => Self::Argument(other.to_string()),
        }
    }
}

pub fn decode<T: DeserializeOwned>(
    machine: &mut Machine,
    value: Value,
    is_simplified: bool,
) -> Outcome<T> {
    T::deserialize(Decoder {
        machine,
        value,
        depth: 0,
        is_simplified,
        is_key: false,
    })
}

struct Decoder<'a> {
    machine: &'a mut Machine,
    value: Value,
    depth: u32,
    is_simplified: bool,
    /// A property's name may stand for an integer.
    is_key: bool,
}

impl Decoder<'_> {
    fn part(&mut self, value: Value, is_key: bool) -> Decoder<'_> {
        Decoder {
            machine: self.machine,
            value,
            depth: self.depth + 1,
            is_simplified: self.is_simplified,
            is_key,
        }
    }

    fn string(&self, value: Value) -> Option<String> {
        let units = self.machine.heap.text(value)?;
        Some(String::from_utf16_lossy(&units))
    }

    /// What counts as an integer only where one is asked for: a name, -0, or a double past `i64`.
    fn unusual_integer(&self) -> Option<BigInt> {
        match self.value.as_number() {
            Some(number) if self.value.tag() != TAG_INT && number.fract() == 0.0 => {
                BigInt::from_f64(number)
            }
            _ if self.is_key => self.string(self.value)?.parse().ok(),
            _ => None,
        }
    }

    fn words(&mut self, words: std::ops::Range<u32>) -> Outcome<Vec<Value>> {
        self.machine.bring_here(words.clone())?;
        Ok(bytemuck::cast_slice(&self.machine.heap.words[words]).to_vec())
    }

    fn elements(&mut self) -> Outcome<Option<Vec<Value>>> {
        let heap = &self.machine.heap;
        if let Some(words) = heap.element_range(self.value) {
            return self.words(words).map(Some);
        }
        let (class, bytes) = (heap.class_of(self.value), heap.byte_range(self.value));
        macro_rules! read {
            ($type:ty, $class:expr) => {
                // A clamped array reads like any other of bytes.
                let is_clamped = $class == CLASS_UINT8 && class == Some(CLASS_UINT8_CLAMPED);
                if let Some(bytes) = bytes
                    .clone()
                    .filter(|_| class == Some($class) || is_clamped)
                {
                    let numbers: &[$type] = bytemuck::cast_slice(self.machine.read_bytes(bytes)?);
                    return Ok(Some(
                        numbers.iter().map(|&it| Value::number(it.into())).collect(),
                    ));
                }
            };
        }
        for_each_element!(read);
        Ok(None)
    }

    /// Keys and values alternate.
    fn entries(&mut self) -> Outcome<Option<Vec<Value>>> {
        if self.value.tag() != TAG_BLOCK {
            return Ok(self.machine.properties(self.value).map(Vec::into_flattened));
        }
        let start = self.value.payload() + 1;
        let end = start + self.machine.heap.length(self.value);
        self.words(start..end).map(Some)
    }

    fn visit_object<'de, V: Visitor<'de>>(mut self, visitor: V) -> Outcome<V::Value> {
        if self.depth >= MAX_DEPTH {
            let message = format!("the value has a cycle, or over {MAX_DEPTH} levels");
            return Err(Error::Argument(message).into());
        }
        if let Some(elements) = self.elements()? {
            let mut parts = Parts::new(self, elements);
            let result = visitor.visit_seq(&mut parts)?;
            return match parts.values.len() {
                count if count == parts.next => Ok(result),
                count => Err(de::Error::invalid_length(count, &"fewer elements")),
            };
        }
        if let Some(entries) = self.entries()? {
            return visitor.visit_map(Parts::new(self, entries));
        }
        let kind = match self.machine.heap.class_of(self.value) {
            Some(CLASS_FUNCTION) => "function",
            Some(CLASS_PROMISE) => "promise",
            _ if self.is_simplified => "object",
            _ => return Err(Problem::NeedsJavaScript),
        };
        Err(de::Error::invalid_type(Unexpected::Other(kind), &visitor))
    }
}

/// With the narrowest of serde's types, since a visitor takes those most widely.
fn visit_integer<'de, V: Visitor<'de>>(integer: &BigInt, visitor: V) -> Outcome<V::Value> {
    if let Ok(integer) = integer.try_into() {
        visitor.visit_i64(integer)
    } else if let Ok(integer) = integer.try_into() {
        visitor.visit_u64(integer)
    } else if let Ok(integer) = integer.try_into() {
        visitor.visit_i128(integer)
    } else if let Ok(integer) = integer.try_into() {
        visitor.visit_u128(integer)
    } else {
        let unexpected = Unexpected::Other("a BigInt of over 128 bits");
        Err(de::Error::invalid_value(unexpected, &visitor))
    }
}

macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            match self.unusual_integer() {
                Some(integer) => visit_integer(&integer, visitor),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Decoder<'_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let value = self.value;
        if let Some(number) = value.as_number() {
            let whole = number as i64;
            return match (whole as f64).to_bits() == number.to_bits() && whole != i64::MAX {
                true => visitor.visit_i64(whole),
                false => visitor.visit_f64(number),
            };
        }
        match value.tag() {
            TAG_UNDEFINED | TAG_NULL | TAG_HOLE => visitor.visit_unit(),
            TAG_BOOLEAN => visitor.visit_bool(value.payload() != 0),
            TAG_STRING => visitor.visit_string(self.string(value).unwrap_or_default()),
            TAG_BIGINT => {
                let bytes = self.machine.heap.bytes(value).unwrap_or_default();
                visit_integer(&crate::calls::bigint::decode(bytes), visitor)
            }
            TAG_OBJECT | TAG_BLOCK => self.visit_object(visitor),
            _ => Err(de::Error::invalid_type(
                Unexpected::Other("symbol"),
                &visitor,
            )),
        }
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value.tag() {
            TAG_UNDEFINED | TAG_NULL | TAG_HOLE => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Outcome<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V>(mut self, _: &str, _: &[&str], visitor: V) -> Outcome<V::Value>
    where
        V: Visitor<'de>,
    {
        if let Some(name) = self.string(self.value) {
            return visitor.visit_enum(name.into_deserializer());
        }
        match self.entries()?.filter(|_| self.depth < MAX_DEPTH) {
            Some(entry) if entry.len() == 2 => {
                visitor.visit_enum(MapAccessDeserializer::new(Parts::new(self, entry)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    /// So a property that is not wanted may hold anything.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        struct identifier
    }
}

/// The elements of an array, or the keys and values of an object.
struct Parts<'a> {
    whole: Decoder<'a>,
    values: Vec<Value>,
    next: usize,
}

impl<'a> Parts<'a> {
    fn new(whole: Decoder<'a>, values: Vec<Value>) -> Self {
        Self {
            whole,
            values,
            next: 0,
        }
    }

    fn read<'de, S>(&mut self, seed: S, is_key: bool) -> Outcome<Option<S::Value>>
    where
        S: DeserializeSeed<'de>,
    {
        let Some(&value) = self.values.get(self.next) else {
            return Ok(None);
        };
        self.next += 1;
        seed.deserialize(self.whole.part(value, is_key)).map(Some)
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = Problem;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let index = self.next;
        self.read(seed, false).map_err(|problem| problem.at(index))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.values.len() - self.next)
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_> {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        self.read(seed, true)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let key = self.values[self.next.saturating_sub(1)];
        let value = self.read(seed, false);
        let name = || self.whole.string(key).unwrap_or_default();
        let value = value.map_err(|problem| problem.under(&name()))?;
        value.ok_or_else(|| de::Error::custom("a key has no value"))
    }
}
