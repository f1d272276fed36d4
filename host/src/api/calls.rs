//! Evaluates text, and calls functions.

use crate::engine::{Ending, Engine};
use crate::error::{Error, Exception, Result};
use crate::machine::Machine;
use crate::machine::handles::Handle;
use crate::source::Source;
use lateral_compiler::{EvalGoal, compile_eval};
use lateral_vm_shader::layout::TAG_BLOCK;
use lateral_vm_shader::value::Value;
use rustc_hash::FxHashMap;
use std::collections::HashMap;

const MAX_ARGUMENTS: usize = 65_535;

/// What the library keeps from call to call. Code is never freed, so each piece is made once.
#[derive(Default)]
pub struct Embedding {
    builtins: FxHashMap<&'static str, Handle>,
    /// By the name that it was given, and its text.
    texts: HashMap<(Option<String>, String), Handle>,
    pub(super) operations: FxHashMap<super::operations::Use, Handle>,
    pub(super) lineage: super::lineage::Lineage,
    pub(super) taken: super::reports::Taken,
}

impl Engine {
    /// Runs JavaScript, and gives the value of its last statement.
    ///
    /// What the text declares is its own, so texts share only what they put on `globalThis`. The
    /// same text is compiled only once. Promise jobs run before it returns, and timers do not.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let answer = engine.eval("const half = 21; half * 2")?;
    /// assert_eq!(engine.get::<u32>(&answer)?, 42);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn eval(&mut self, text: &str) -> Result<Handle> {
        self.evaluate(None, text)
    }

    /// Like [`Engine::eval`], with the name that stacks and the report give the text.
    pub fn eval_named(&mut self, name: &str, text: &str) -> Result<Handle> {
        self.evaluate(Some(name), text)
    }

    /// Calls a function. Its loops are split and compiled like those of a script.
    ///
    /// ```
    /// let mut engine = lateral::Engine::new()?;
    /// let scale_by = engine.eval("k => x => x * k")?;
    /// let ten = engine.put(&10)?;
    /// let f = engine.call(&scale_by, &[&ten])?;
    /// let ys: Vec<i32> = engine.map(&f, &[1, 2])?;
    /// assert_eq!(ys, [10, 20]);
    /// # Ok::<(), lateral::Error>(())
    /// ```
    pub fn call(&mut self, function: &Handle, arguments: &[&Handle]) -> Result<Handle> {
        if arguments.len() > MAX_ARGUMENTS {
            let limit = format!("a call can have at most {MAX_ARGUMENTS} arguments");
            return Err(Error::Limit(limit));
        }
        self.save_arrays()?;
        let values = arguments.iter().map(|handle| self.value(handle));
        let values: Vec<Value> = values.collect::<Result<_>>()?;
        self.call_value(self.value(function)?, &values)
    }

    fn evaluate(&mut self, name: Option<&str>, text: &str) -> Result<Handle> {
        self.save_arrays()?;
        let key = (name.map(str::to_owned), text.to_owned());
        if !self.embedding.texts.contains_key(&key) {
            let numbered = format!("[eval {}]", self.embedding.texts.len() + 1);
            let source =
                Source::of_javascript(name.unwrap_or(&numbered), text.encode_utf16().collect());
            let unit = compile_eval(&source.units, &[], EvalGoal::Enclosed, self.machine.streams)
                .map_err(|error| source.syntax_error(&error))?;
            let compiled = self.machine.load_main(unit, source)?;
            let compiled = self.machine.handles.hold(compiled);
            self.embedding.texts.insert(key.clone(), compiled);
        }
        let compiled = self.value(&self.embedding.texts[&key])?;
        self.call_builtin("evaluateForHost", &[compiled])
    }

    /// It is good until JavaScript next runs.
    pub(super) fn value(&self, handle: &Handle) -> Result<Value> {
        let foreign = || Error::Argument("the handle belongs to another engine".to_owned());
        self.machine.handles.value(handle).ok_or_else(foreign)
    }

    fn builtin(&mut self, name: &'static str) -> Result<Value> {
        if let Some(known) = self.embedding.builtins.get(name) {
            return self.value(known);
        }
        let closure = self.machine.builtin(name)?;
        let handle = self.machine.handles.hold(closure);
        self.embedding.builtins.insert(name, handle);
        Ok(closure)
    }

    pub(super) fn call_builtin(&mut self, name: &'static str, values: &[Value]) -> Result<Handle> {
        let callee = self.builtin(name)?;
        self.call_value(callee, values)
    }

    pub(super) fn call_value(&mut self, callee: Value, values: &[Value]) -> Result<Handle> {
        let bottom = self.builtin("callForHost")?;
        match self.run_call(bottom, &[&[callee], values].concat())? {
            Ending::Exited(status) => Err(Error::Exited(status)),
            Ending::Returned(failure) if failure.tag() == TAG_BLOCK => {
                Err(error_of(&self.machine, failure))
            }
            Ending::Returned(result) => Ok(self.machine.handles.hold(result)),
        }
    }
}

/// Reads what `failureOf` or `misfitOf` made.
fn error_of(machine: &Machine, failure: Value) -> Error {
    let part = |word| machine.heap.value(failure.payload() + word);
    let text = |word| machine.heap.flat_text(part(word)).unwrap_or_default();
    let [name, message, stack] = [1, 2, 3].map(text).map(String::from_utf16_lossy);
    if part(1) == Value::UNDEFINED {
        return Error::Argument(message);
    }
    Error::Thrown(Box::new(Exception {
        name,
        message,
        stack,
        index: part(4).as_number().map(|index| index as usize),
    }))
}
