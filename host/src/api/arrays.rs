//! Typed arrays and buffers, whose contents move with a plain copy.

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::machine::handles::Handle;
use crate::machine::residency::{copy_words, join_words};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

/// A number type that JavaScript has a typed array for: `i8`, `u8`, `i16`, `u16`, `i32`, `u32`,
/// `f32` or `f64`.
pub trait Element: sealed::Element {}

pub(super) mod sealed {
    pub trait Element: bytemuck::Pod {
        const CLASS: u32;
    }
}

/// Invokes the macro with each [`Element`] and the class of its typed array.
macro_rules! for_each_element {
    ($each:ident) => {
        $each!(f64, CLASS_FLOAT64);
        $each!(f32, CLASS_FLOAT32);
        $each!(i32, CLASS_INT32);
        $each!(u32, CLASS_UINT32);
        $each!(i16, CLASS_INT16);
        $each!(u16, CLASS_UINT16);
        $each!(i8, CLASS_INT8);
        $each!(u8, CLASS_UINT8);
    };
}
pub(super) use for_each_element;

macro_rules! implement {
    ($type:ty, $class:expr) => {
        impl Element for $type {}
        impl sealed::Element for $type {
            const CLASS: u32 = $class;
        }
    };
}
for_each_element!(implement);

/// A typed array that stays in the engine, on whichever device used it last. A clone is the same
/// array. Where a [`Handle`] is wanted, it serves as one.
///
/// ```
/// use lateral::{DeviceArray, Engine};
///
/// let mut engine = Engine::new()?;
/// let blur = engine.eval("(x, i, xs) => ((xs[i - 1] ?? x) + (xs[i + 1] ?? x)) / 2")?;
/// let mut heat: DeviceArray<f64> = engine.upload(&[0.0, 0.0, 8.0, 0.0, 0.0])?;
/// for _ in 0..2 {
///     heat = engine.map(&blur, &heat)?;
/// }
/// assert_eq!(engine.download(&heat)?, [2.0, 0.0, 4.0, 0.0, 2.0]);
/// # Ok::<(), lateral::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DeviceArray<T> {
    handle: Handle,
    length: usize,
    element: PhantomData<T>,
}

impl<T> DeviceArray<T> {
    pub(super) fn new(engine: &Engine, handle: Handle) -> Result<Self> {
        Ok(Self {
            length: engine.byte_range(&handle)?.len() / size_of::<T>(),
            handle,
            element: PhantomData,
        })
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }
}

impl<T> Deref for DeviceArray<T> {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl Engine {
    /// Copies numbers into the engine. They go on to the GPU when a loop there first needs them.
    pub fn upload<T: Element>(&mut self, numbers: &[T]) -> Result<DeviceArray<T>> {
        let shape = [T::CLASS.into(), numbers.len() as f64].map(Value::number);
        let array = self.filled("newTypedArray", &shape, &[bytemuck::cast_slice(numbers)])?;
        DeviceArray::new(self, array)
    }

    pub fn download<T: Element>(&mut self, array: &DeviceArray<T>) -> Result<Vec<T>> {
        let mut numbers = bytemuck::zeroed_vec(array.len());
        let bytes = self.bytes(array)?;
        if bytes.is_empty() && !array.is_empty() {
            let message = "a script has detached the array's buffer";
            return Err(Error::Argument(message.to_owned()));
        }
        copy_words(bytemuck::cast_slice_mut(&mut numbers), bytes);
        Ok(numbers)
    }

    /// Makes an `ArrayBuffer` with these bytes.
    pub fn buffer(&mut self, bytes: &[u8]) -> Result<Handle> {
        self.joined_buffer(&[bytes])
    }

    /// Makes an `ArrayBuffer` with the bytes of each part in turn, such as the rows of a matrix.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let buffer = engine.joined_buffer(&[&[1, 2], &[], &[3]])?;
    /// assert_eq!(engine.bytes(&buffer)?, [1, 2, 3]);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn joined_buffer(&mut self, parts: &[&[u8]]) -> Result<Handle> {
        let length: usize = parts.iter().map(|part| part.len()).sum();
        self.filled("newBufferForHost", &[Value::number(length as f64)], parts)
    }

    /// A new array or buffer, which the built-in makes from these numbers.
    fn filled(&mut self, maker: &'static str, shape: &[Value], parts: &[&[u8]]) -> Result<Handle> {
        self.despite_loss(|engine| {
            let made = engine.call_builtin(maker, shape)?;
            let range = engine.byte_range(&made)?;
            join_words(engine.machine.bytes_to_fill(range)?, parts);
            Ok(made)
        })
    }

    /// The bytes of a typed array, a `DataView` or an `ArrayBuffer`.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let array = engine.eval("Uint8Array.of(1, 2, 3, 4).subarray(1)")?;
    /// engine.write_bytes(&array, 1, &[30])?;
    /// assert_eq!(engine.bytes(&array)?, [2, 30, 4]);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn bytes(&mut self, array: &Handle) -> Result<&[u8]> {
        self.despite_loss(|engine| {
            engine
                .machine
                .read_bytes(engine.byte_range(array)?)
                .map(drop)
        })?;
        self.machine.read_bytes(self.byte_range(array)?)
    }

    /// Overwrites those of [`Engine::bytes`] from `offset` on.
    pub fn write_bytes(&mut self, array: &Handle, offset: usize, bytes: &[u8]) -> Result<()> {
        self.save_arrays()?;
        let range = self.byte_range(array)?;
        let (count, length) = (bytes.len(), range.len());
        if offset.saturating_add(count) > length {
            return Err(Error::Argument(format!(
                "{count} bytes at offset {offset} do not fit in an array of {length} bytes"
            )));
        }
        self.machine.write_bytes(range.start + offset, bytes)
    }

    pub(crate) fn byte_range(&self, array: &Handle) -> Result<Range<usize>> {
        let wrong = || Error::Argument("the value is not a typed array or a buffer".to_owned());
        let array = self.value(array)?;
        self.machine.heap.byte_range(array).ok_or_else(wrong)
    }
}

#[cfg(test)]
mod tests {
    use crate::{DeviceArray, DeviceChoice, Engine};
    use lateral_vm_shader::lane::{PAGE_CLEAN, PAGE_STALE};
    use lateral_vm_shader::layout::PAGE_WORDS;

    #[test]
    fn a_chain_of_calls_leaves_its_arrays_on_the_gpu() {
        let mut engine = match Engine::builder().device(DeviceChoice::Gpu).build() {
            Err(_) if std::env::var_os("LATERAL_REQUIRE_GPU").is_none() => return,
            engine => engine.unwrap(),
        };
        // A software GPU on a busy machine can take any time.
        engine.embedding.lineage.least_time = std::time::Duration::MAX;
        let f = engine.eval("x => x + 1").unwrap();
        let middle: DeviceArray<f64> = engine.map(&f, 0..400 * PAGE_WORDS).unwrap();
        let end: DeviceArray<f64> = engine.map(&f, &middle).unwrap();
        for array in [&middle, &end] {
            let first = (engine.byte_range(array).unwrap().start / 8) as u32 / PAGE_WORDS;
            let only_there = PAGE_STALE | PAGE_CLEAN;
            let pages = engine.machine.heap.pages[first..first + 400].iter();
            let here = pages.filter(|&flags| flags & only_there != only_there);
            let count = here.count();
            assert!(count <= 40, "{count} of 400 pages came back");
        }
        assert_eq!(engine.download(&end).unwrap()[200_000], 200_002.0);
    }
}
