//! Copies Rust values into the engine and out of it.

use super::decode::{Problem, decode};
use super::encode::encode;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::machine::handles::Handle;
use lateral_vm_shader::value::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

impl Engine {
    /// Makes a JavaScript value of a Rust one. It has the form that `serde_json` would give it, but
    /// every float is kept exactly, and an integer that no double can hold becomes a BigInt.
    ///
    /// ```
    /// #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    /// struct City { name: String, people: u32 }
    ///
    /// let mut engine = lateral::Engine::new()?;
    /// let grow = engine.eval("city => ({ ...city, people: city.people + 1 })")?;
    /// let city = engine.put(&City { name: "Bath".into(), people: 94_000 })?;
    /// let grown = engine.call(&grow, &[&city])?;
    /// assert_eq!(engine.get::<City>(&grown)?, City { name: "Bath".into(), people: 94_001 });
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Handle> {
        self.despite_loss(|engine| engine.put_once(value))
    }

    fn put_once<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Handle> {
        let (value, late_properties) = encode(&mut self.machine, value)?;
        let handle = self.machine.handles.hold(value);
        if !late_properties.is_empty() {
            let list = self.machine.new_array(&late_properties)?;
            self.call_builtin("definePropertiesForHost", &[list])?;
        }
        self.machine.collect_between_calls(&mut self.spine)?;
        Ok(handle)
    }

    /// Makes a Rust value of a JavaScript one. A `Map` reads as a map, a `Set` or a typed array as a
    /// sequence, a `Date` as its ISO text, and `undefined` as `null` does.
    pub fn get<T: DeserializeOwned>(&mut self, handle: &Handle) -> Result<T> {
        let plain = self.despite_loss(|engine| {
            let value = engine.value(handle)?;
            match decode(&mut engine.machine, value, false) {
                Err(Problem::NeedsJavaScript) => Ok(None),
                outcome => Ok(Some(outcome?)),
            }
        })?;
        if let Some(value) = plain {
            return Ok(value);
        }
        self.save_arrays()?;
        let wrapped = self.call_builtin("simplifyForHost", &[self.value(handle)?])?;
        let wrapped = self.value(&wrapped)?;
        let heap = &self.machine.heap;
        let elements = heap.element_range(wrapped);
        let simple = elements.map_or(Value::UNDEFINED, |words| heap.value(words.start));
        Ok(decode(&mut self.machine, simple, true)?)
    }

    /// Makes a string, which may have lone surrogates.
    pub fn put_utf16(&mut self, units: &[u16]) -> Result<Handle> {
        self.despite_loss(|engine| {
            let string = super::encode::new_string(&mut engine.machine, units)?;
            let handle = engine.machine.handles.hold(string);
            engine.machine.collect_between_calls(&mut engine.spine)?;
            Ok(handle)
        })
    }

    /// Reads a string, which may have lone surrogates.
    pub fn get_utf16(&self, string: &Handle) -> Result<Vec<u16>> {
        let units = self.machine.heap.text(self.value(string)?);
        let wrong = || Error::Argument("the value is not a string".to_owned());
        Ok(units.ok_or_else(wrong)?.into_owned())
    }
}
