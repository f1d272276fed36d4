//! Builds JavaScript values in the heap from anything that serde can serialise.

use super::decode::Problem;
use crate::error::Error;
use crate::machine::Machine;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use num_bigint::BigInt;
use serde::ser::{self, Serialize};

type Outcome<T = Value> = Result<T, Problem>;

/// Also gives an object, a key and a value for each property that JavaScript must still define.
pub fn encode<T: Serialize + ?Sized>(
    machine: &mut Machine,
    value: &T,
) -> Outcome<(Value, Vec<Value>)> {
    let mut encoder = Encoder {
        machine,
        parts: Vec::new(),
        late_properties: Vec::new(),
        units: Vec::new(),
    };
    Ok((value.serialize(&mut encoder)?, encoder.late_properties))
}

pub fn new_string(machine: &mut Machine, units: &[u16]) -> Result<Value, Error> {
    if units.len() > MAX_STRING_LENGTH as usize {
        return Err(Error::Limit("Invalid string length".to_owned()));
    }
    machine.heap.new_string(units)
}

struct Encoder<'a> {
    machine: &'a mut Machine,
    /// The elements, or the keys and values, of every array and object that is still open.
    parts: Vec<Value>,
    late_properties: Vec<Value>,
    /// Spares each string an allocation.
    units: Vec<u16>,
}

impl<'a> Encoder<'a> {
    fn take_text(&mut self, text: &str) {
        self.units.clear();
        self.units.extend(text.encode_utf16());
    }

    fn push_key(&mut self, name: &str) -> Outcome<()> {
        self.take_text(name);
        self.parts.push(self.machine.new_key(&self.units)?);
        Ok(())
    }

    fn integer<T: Into<BigInt> + TryInto<i64> + Copy>(&mut self, integer: T) -> Outcome {
        match integer.try_into() {
            Ok(small) if small.unsigned_abs() < 1 << 53 => Ok(Value::number(small as f64)),
            _ => {
                let bytes = crate::calls::bigint::encode(&integer.into());
                let mut address = self
                    .machine
                    .heap
                    .allocate(1 + bytes.len().div_ceil(8) as u32)?;
                let reply = crate::calls::Reply::BigInt(bytes);
                Ok(self.machine.heap.write_reply(&reply, &mut address))
            }
        }
    }

    /// A variant is an object with one property, whose value is what gets opened.
    fn open<'b>(&'b mut self, variant: Option<&str>) -> Outcome<Compound<'b, 'a>> {
        variant.map(|name| self.push_key(name)).transpose()?;
        Ok(Compound {
            start: self.parts.len(),
            is_variant: variant.is_some(),
            encoder: self,
        })
    }

    fn close_object(&mut self, start: usize) -> Outcome {
        let (properties, _) = self.parts[start..].as_chunks();
        let (object, taken) = self.machine.new_record(properties)?;
        let late = properties[taken..].iter();
        self.late_properties
            .extend(late.flat_map(|&[key, value]| [object, key, value]));
        self.parts.truncate(start);
        Ok(object)
    }

    /// For a variant whose name is the last part.
    fn close_variant(&mut self, content: Value) -> Outcome {
        self.parts.push(content);
        self.close_object(self.parts.len() - 2)
    }
}

struct Compound<'b, 'a> {
    encoder: &'b mut Encoder<'a>,
    start: usize,
    is_variant: bool,
}

impl Compound<'_, '_> {
    fn push<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let value = value.serialize(&mut *self.encoder)?;
        self.encoder.parts.push(value);
        Ok(())
    }

    fn push_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let index = self.encoder.parts.len() - self.start;
        self.push(value).map_err(|problem| problem.at(index))
    }

    fn push_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Outcome<()> {
        self.encoder.push_key(name)?;
        self.push(value).map_err(|problem| problem.under(name))
    }

    fn end_array(self) -> Outcome {
        let Encoder { machine, parts, .. } = self.encoder;
        let array = machine.new_array(&parts[self.start..])?;
        parts.truncate(self.start);
        self.finish(array)
    }

    fn end_object(self) -> Outcome {
        let object = self.encoder.close_object(self.start)?;
        self.finish(object)
    }

    fn finish(self, content: Value) -> Outcome {
        match self.is_variant {
            true => self.encoder.close_variant(content),
            false => Ok(content),
        }
    }
}

macro_rules! scalars {
    (|$encoder:ident, $value:ident| $body:expr; $($method:ident $type:ty),*) => {
        $(fn $method($encoder, $value: $type) -> Outcome { $body })*
    };
}

macro_rules! compounds {
    ($($method:ident($($type:ty),*) $($variant:ident)?;)*) => {
        $(fn $method(self, $(_: $type,)* $($variant: &'static str, _: usize)?) -> Outcome<Self::SerializeSeq> {
            self.open(None$(.or(Some($variant)))?)
        })*
    };
}

impl<'b, 'a> ser::Serializer for &'b mut Encoder<'a> {
    type Ok = Value;
    type Error = Problem;
    type SerializeSeq = Compound<'b, 'a>;
    type SerializeTuple = Compound<'b, 'a>;
    type SerializeTupleStruct = Compound<'b, 'a>;
    type SerializeTupleVariant = Compound<'b, 'a>;
    type SerializeMap = Compound<'b, 'a>;
    type SerializeStruct = Compound<'b, 'a>;
    type SerializeStructVariant = Compound<'b, 'a>;

    scalars!(|self, value| Ok(Value::number(value.into()));
        serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_f32 f32,
        serialize_u8 u8, serialize_u16 u16, serialize_u32 u32);
    scalars!(|self, value| Ok(Value::number(value)); serialize_f64 f64);
    scalars!(|self, value| self.integer(value);
        serialize_i64 i64, serialize_u64 u64, serialize_i128 i128, serialize_u128 u128);
    scalars!(|self, value| Ok(Value::boolean(value)); serialize_bool bool);
    scalars!(|self, value| self.serialize_str(value.encode_utf8(&mut [0; 4])); serialize_char char);
    scalars!(|self, value| self.collect_seq(value); serialize_bytes &[u8]);
    scalars!(|self, _name| Ok(Value::NULL); serialize_unit_struct &'static str);

    compounds! {
        serialize_seq(Option<usize>);
        serialize_tuple(usize);
        serialize_tuple_struct(&'static str, usize);
        serialize_tuple_variant(&'static str, u32) variant;
        serialize_map(Option<usize>);
        serialize_struct(&'static str, usize);
        serialize_struct_variant(&'static str, u32) variant;
    }

    fn serialize_str(self, text: &str) -> Outcome {
        self.take_text(text);
        Ok(new_string(self.machine, &self.units)?)
    }

    fn serialize_none(self) -> Outcome {
        Ok(Value::NULL)
    }

    fn serialize_unit(self) -> Outcome {
        Ok(Value::NULL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Outcome {
        self.serialize_str(variant)
    }

    fn serialize_newtype_variant<T>(self, _: &str, _: u32, variant: &str, value: &T) -> Outcome
    where
        T: Serialize + ?Sized,
    {
        let mut object = self.open(None)?;
        object.push_field(variant, value)?;
        object.end_object()
    }
}

macro_rules! implement {
    ($($trait:ident $method:ident($($name:ident)?) $push:ident $end:ident;)*) => {$(
        impl ser::$trait for Compound<'_, '_> {
            type Ok = Value;
            type Error = Problem;

            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &str,)? value: &T) -> Outcome<()> {
                self.$push($($name,)? value)
            }

            fn end(self) -> Outcome {
                self.$end()
            }
        }
    )*};
}

implement! {
    SerializeSeq serialize_element() push_element end_array;
    SerializeTuple serialize_element() push_element end_array;
    SerializeTupleStruct serialize_field() push_element end_array;
    SerializeTupleVariant serialize_field() push_element end_array;
    SerializeStruct serialize_field(name) push_field end_object;
    SerializeStructVariant serialize_field(name) push_field end_object;
}

impl ser::SerializeMap for Compound<'_, '_> {
    type Ok = Value;
    type Error = Problem;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<()> {
        use serde_json::Value::{Bool, Number, String};
        match serde_json::to_value(key) {
            Ok(String(name)) => self.encoder.push_key(&name),
            Ok(scalar @ (Number(_) | Bool(_))) => self.encoder.push_key(&scalar.to_string()),
            _ => Err(ser::Error::custom("a key must be a string or a number")),
        }
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        self.push(value)
    }

    fn end(self) -> Outcome {
        self.end_object()
    }
}
