//! What an operation can take its items from, and what it can give its results as.

use super::arrays::{DeviceArray, Element, for_each_element};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::machine::handles::Handle;
use castaway::cast;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::ops::Range;

/// The items of [`Engine::map`] and its kin.
///
/// | Input | The function gets |
/// |---|---|
/// | `&[T]`, `&[T; N]` or `&Vec<T>`, for any `T: Serialize` | `(item, index, array)` |
/// | [`&DeviceArray<T>`](DeviceArray), or the [`&Handle`](Handle) of an array or a typed array | `(item, index, array)` |
/// | `0..n` | `(x)` |
/// | `(0..width, 0..height)` | `(x, y)`, with `x` changing fastest |
/// | `(0..width, 0..height, 0..depth)` | `(x, y, z)` |
///
/// A slice of [`Element`]s is copied whole into a typed array. Other items go through [`Engine::put`].
pub trait Input: sealed::Input {}

/// The results of [`Engine::map`] or [`Engine::filter`]: a `Vec<T>` for any `T: DeserializeOwned`,
/// a [`DeviceArray`], or the [`Handle`] of an array.
///
/// Each result must fit its type, or [`Error::Argument`] gives its index and value. An [`Element`]
/// takes a number that it can hold, which for `f32` may be rounded, or a boolean as 0 or 1. Other
/// types go through [`Engine::get`].
pub trait Output: sealed::Output {}

impl<T: sealed::Input> Input for T {}
impl<T: sealed::Output> Output for T {}

pub(super) mod sealed {
    use super::{Engine, Handle, Result};

    pub trait Input {
        /// An array, a typed array, or what `builtins/embedding/operations.js` calls a grid.
        fn load(self, engine: &mut Engine) -> Result<Handle>;
    }

    pub trait Output: Sized {
        const STAYS_IN_ENGINE: bool = true;

        /// The class of the array that the operation should make.
        fn class() -> u32;
        fn unload(engine: &mut Engine, results: Handle) -> Result<Self>;
    }
}

impl<T: Serialize> sealed::Input for &[T] {
    fn load(self, engine: &mut Engine) -> Result<Handle> {
        macro_rules! upload {
            ($type:ty, $class:expr) => {
                if let Ok(numbers) = cast!(self, &[$type]) {
                    return Ok(Handle::clone(&*engine.upload(numbers)?));
                }
            };
        }
        for_each_element!(upload);
        engine.put(self)
    }
}

impl<T: Serialize, const N: usize> sealed::Input for &[T; N] {
    fn load(self, engine: &mut Engine) -> Result<Handle> {
        self.as_slice().load(engine)
    }
}

impl<T: Serialize> sealed::Input for &Vec<T> {
    fn load(self, engine: &mut Engine) -> Result<Handle> {
        self.as_slice().load(engine)
    }
}

impl<T: Element> sealed::Input for &DeviceArray<T> {
    fn load(self, _: &mut Engine) -> Result<Handle> {
        Ok(Handle::clone(self))
    }
}

impl sealed::Input for &Handle {
    fn load(self, _: &mut Engine) -> Result<Handle> {
        Ok(self.clone())
    }
}

impl<X: TryInto<i32>> sealed::Input for Range<X> {
    fn load(self, engine: &mut Engine) -> Result<Handle> {
        grid(engine, &[axis(self)?])
    }
}

impl<X: TryInto<i32>, Y: TryInto<i32>> sealed::Input for (Range<X>, Range<Y>) {
    fn load(self, engine: &mut Engine) -> Result<Handle> {
        grid(engine, &[axis(self.0)?, axis(self.1)?])
    }
}

impl<X, Y, Z> sealed::Input for (Range<X>, Range<Y>, Range<Z>)
where
    X: TryInto<i32>,
    Y: TryInto<i32>,
    Z: TryInto<i32>,
{
    fn load(self, engine: &mut Engine) -> Result<Handle> {
        grid(engine, &[axis(self.0)?, axis(self.1)?, axis(self.2)?])
    }
}

fn too_many_indexes() -> Error {
    Error::Limit("the ends of ranges, and the number of their items, must fit in an i32".to_owned())
}

/// Its start and its length.
fn axis<T: TryInto<i32>>(range: Range<T>) -> Result<[i32; 2]> {
    let [start, end] = [range.start, range.end].map(|end| end.try_into().ok());
    let (start, end) = start.zip(end).ok_or_else(too_many_indexes)?;
    let length = end.max(start).checked_sub(start);
    Ok([start, length.ok_or_else(too_many_indexes)?])
}

fn grid(engine: &mut Engine, axes: &[[i32; 2]]) -> Result<Handle> {
    let count: i128 = axes.iter().map(|&[_, length]| i128::from(length)).product();
    i32::try_from(count).map_err(|_| too_many_indexes())?;
    let words: Vec<Value> = axes.iter().flatten().copied().map(Value::int).collect();
    let block = engine.machine.new_block(&words)?;
    Ok(engine.machine.handles.hold(block))
}

impl<T: DeserializeOwned> sealed::Output for Vec<T> {
    const STAYS_IN_ENGINE: bool = false;

    fn class() -> u32 {
        macro_rules! class {
            ($type:ty, $class:expr) => {
                if cast!(Self::new(), Vec<$type>).is_ok() {
                    return $class;
                }
            };
        }
        for_each_element!(class);
        CLASS_ARRAY
    }

    fn unload(engine: &mut Engine, results: Handle) -> Result<Self> {
        let mut items = Self::new();
        macro_rules! download {
            ($type:ty, $class:expr) => {
                if let Ok(numbers) = cast!(&mut items, &mut Vec<$type>) {
                    *numbers = engine.download(&DeviceArray::new(engine, results)?)?;
                    return Ok(items);
                }
            };
        }
        for_each_element!(download);
        engine.get(&results)
    }
}

impl<T: Element> sealed::Output for DeviceArray<T> {
    fn class() -> u32 {
        T::CLASS
    }

    fn unload(engine: &mut Engine, results: Handle) -> Result<Self> {
        Self::new(engine, results)
    }
}

impl sealed::Output for Handle {
    fn class() -> u32 {
        CLASS_ARRAY
    }

    fn unload(_: &mut Engine, results: Handle) -> Result<Self> {
        Ok(results)
    }
}
