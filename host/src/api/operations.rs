//! `map` and its kin. Each is a plain loop in `builtins/embedding/operations.js`.

use super::ends::{Input, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::machine::handles::Handle;
use lateral_vm_shader::layout::{CLASS_ARRAY, TAG_BLOCK};
use lateral_vm_shader::value::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What one copy of an operation's code is used for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Use {
    operation: &'static str,
    /// The code of its functions.
    records: [Option<u32>; 2],
    /// The class of the array that it reads, or else the words of its grid.
    input: (Option<u32>, u32),
    /// The class of the array that it makes.
    output: Option<u32>,
}

/// An operation's second argument.
enum Goal {
    Array { class: u32, stays: bool },
    Total { initial: Handle },
}

impl Goal {
    fn array<O: Output>() -> Self {
        Self::Array {
            class: O::class(),
            stays: O::STAYS_IN_ENGINE,
        }
    }
}

/// A call of an operation, but for its input.
pub(super) struct Operation {
    name: &'static str,
    functions: Vec<Handle>,
    goal: Goal,
}

impl Operation {
    /// Whether it makes a typed array that the caller leaves in the engine.
    pub fn stays(&self) -> bool {
        matches!(self.goal, Goal::Array { class, stays: true } if class != CLASS_ARRAY)
    }
}

impl Engine {
    /// Calls the function for each item of an [`Input`], and gives the results as an [`Output`].
    ///
    /// The outcome is that of a serial loop, also when the function throws or writes to variables.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let length = engine.eval("word => word.length")?;
    /// let lengths: Vec<usize> = engine.map(&length, &["one", "three"])?;
    /// assert_eq!(lengths, [3, 5]);
    ///
    /// let cell = engine.eval("(x, y) => 10 * y + x")?;
    /// let table: Vec<u8> = engine.map(&cell, (0..3, 1..3))?;
    /// assert_eq!(table, [10, 11, 12, 20, 21, 22]);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn map<O: Output>(&mut self, function: &Handle, input: impl Input) -> Result<O> {
        let goal = Goal::array::<O>();
        let results = self.operate("mapForHost", &[function], input, goal)?;
        O::unload(self, results)
    }

    /// The items for which the function gives a truthy value, in order. An item of two or three
    /// ranges is the array of its indexes.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let is_right = engine.eval("(a, b) => a < b && a * a + b * b === 625")?;
    /// let legs: Vec<(u32, u32)> = engine.filter(&is_right, (1..25, 1..25))?;
    /// assert_eq!(legs, [(15, 20), (7, 24)]);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn filter<O: Output>(&mut self, predicate: &Handle, input: impl Input) -> Result<O> {
        let goal = Goal::array::<O>();
        let kept = self.operate("filterForHost", &[predicate], input, goal)?;
        O::unload(self, kept)
    }

    /// Folds the items in order. The function gets the total so far, and then what it would get from
    /// [`Engine::map`]. Sums, products, extremes and bitwise folds are split, and stay exact.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let add = engine.eval("(sum, x) => sum + x")?;
    /// assert_eq!(engine.reduce(&add, &[0.5, 1.5, 2.0], 0.0)?, 4.0);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn reduce<T>(&mut self, reducer: &Handle, input: impl Input, initial: T) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
    {
        let initial = self.put(&initial)?;
        let total = self.operate("reduceForHost", &[reducer], input, Goal::Total { initial })?;
        self.get(&total)
    }

    /// Like [`Engine::map`] and then [`Engine::reduce`], with no array between them. The reducer gets
    /// the total so far and one result.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let (square, add) = (engine.eval("n => n * n")?, engine.eval("(a, b) => a + b")?);
    /// assert_eq!(engine.map_reduce(&square, &add, 1..1001, 0_u64)?, 333_833_500);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn map_reduce<T: Serialize + DeserializeOwned>(
        &mut self,
        function: &Handle,
        reducer: &Handle,
        input: impl Input,
        initial: T,
    ) -> Result<T> {
        let initial = self.put(&initial)?;
        let goal = Goal::Total { initial };
        let total = self.operate("mapReduceForHost", &[function, reducer], input, goal)?;
        self.get(&total)
    }

    fn operate(
        &mut self,
        name: &'static str,
        functions: &[&Handle],
        input: impl Input,
        goal: Goal,
    ) -> Result<Handle> {
        let input = input.load(self)?;
        let operation = Operation {
            name,
            functions: functions.iter().copied().cloned().collect(),
            goal,
        };
        self.operate_safely(operation, input)
    }

    /// Whether it is a typed array or a grid.
    pub(super) fn is_numeric_input(&self, input: &Handle) -> Result<bool> {
        let input = self.value(input)?;
        Ok(input.tag() == TAG_BLOCK || self.machine.heap.byte_range(input).is_some())
    }

    pub(super) fn run_operation(
        &mut self,
        operation: &Operation,
        input: &Handle,
    ) -> Result<Handle> {
        let input = self.value(input)?;
        let (second, output) = match &operation.goal {
            &Goal::Array { class, .. } => (Value::int(class as i32), Some(class)),
            Goal::Total { initial } => (self.value(initial)?, None),
        };
        let mut values = vec![input, second];
        let mut records = [None; 2];
        for (record, function) in records.iter_mut().zip(&operation.functions) {
            let function = self.value(function)?;
            *record = self.machine.record_of(function);
            values.push(function);
        }
        let heap = &self.machine.heap;
        let grid_words = match input.tag() {
            TAG_BLOCK => heap.length(input),
            _ => 0,
        };
        let code = self.code_for(Use {
            operation: operation.name,
            records,
            input: (heap.class_of(input), grid_words),
            output,
        })?;
        self.call_value(code, &values)
    }

    fn code_for(&mut self, purpose: Use) -> Result<Value> {
        if let Some(known) = self.embedding.operations.get(&purpose) {
            return self.value(known);
        }
        let owner = purpose.records[0].unwrap_or(0);
        let copy = self.machine.copy_of_builtin(purpose.operation, owner)?;
        let handle = self.machine.handles.hold(copy);
        self.embedding.operations.insert(purpose, handle);
        Ok(copy)
    }
}
