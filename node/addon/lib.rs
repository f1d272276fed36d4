//! The native half of `lateral-js`: an engine, numbered handles to its values, and copies of bytes.
//! Everything else is JavaScript, in `lib/`. None of this is the package's public interface.

mod watchdog;

use lateral::{DeviceChoice, Handle, Interrupter};
use napi::bindgen_prelude::{AsyncTask, BufferSlice, TypedArray};
use napi::{Env, Error, Result, Task};
use napi_derive::napi;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use watchdog::{Limit, Watchdog};

fn to_napi(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}

struct State {
    engine: lateral::Engine,
    interrupter: Interrupter,
    handles: HashMap<i64, Handle>,
    last_id: i64,
}

impl State {
    fn hold(&mut self, made: std::result::Result<Handle, lateral::Error>) -> Result<i64> {
        self.last_id += 1;
        self.handles.insert(self.last_id, made.map_err(to_napi)?);
        Ok(self.last_id)
    }

    fn handle(&self, id: i64) -> Result<Handle> {
        let handle = self.handles.get(&id).cloned();
        handle.ok_or_else(|| to_napi("the value has been released"))
    }

    fn call(&mut self, function: i64, arguments: &[i64]) -> Result<i64> {
        let function = self.handle(function)?;
        let arguments = arguments.iter().map(|&id| self.handle(id));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let arguments: Vec<&Handle> = arguments.iter().collect();
        let result = self.engine.call(&function, &arguments);
        self.hold(result)
    }
}

fn lock(state: &Mutex<State>) -> Result<MutexGuard<'_, State>> {
    state.lock().map_err(to_napi)
}

#[napi(object)]
pub struct Outcome {
    pub result: i64,
    /// The engine's report on this call alone, as JSON.
    pub report: String,
}

/// A call whose loops go to one device, and are reported.
pub struct Run {
    state: Arc<Mutex<State>>,
    device: DeviceChoice,
    function: i64,
    argument: i64,
    watchdog: Option<Watchdog>,
}

impl Task for Run {
    type Output = Outcome;
    type JsValue = Outcome;

    fn compute(&mut self) -> Result<Outcome> {
        let mut state = lock(&self.state)?;
        state.engine.set_device(self.device).map_err(to_napi)?;
        let interrupter = state.interrupter.clone();
        let mut call = || state.call(self.function, &[self.argument]);
        let result = match &self.watchdog {
            Some(watchdog) => watchdog.guard(&interrupter, call),
            None => call(),
        };
        let report = serde_json::to_string(&state.engine.take_report()).map_err(to_napi)?;
        Ok(Outcome {
            result: result?,
            report,
        })
    }

    fn resolve(&mut self, _: Env, outcome: Outcome) -> Result<Outcome> {
        Ok(outcome)
    }
}

#[napi]
pub struct Engine {
    state: Arc<Mutex<State>>,
}

#[napi]
impl Engine {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Result<Self> {
        let interrupter = Interrupter::default();
        let builder = lateral::Engine::builder().interrupter(&interrupter);
        let state = State {
            engine: builder.build().map_err(to_napi)?,
            interrupter,
            handles: HashMap::new(),
            last_id: 0,
        };
        Ok(Self {
            state: Arc::new(Mutex::new(state)),
        })
    }

    #[napi(catch_unwind)]
    pub fn evaluate(&self, name: String, text: String) -> Result<i64> {
        let mut state = lock(&self.state)?;
        let value = state.engine.eval_named(&name, &text);
        state.hold(value)
    }

    /// Copies the bytes of the typed arrays into one new `ArrayBuffer`.
    #[napi(catch_unwind)]
    pub fn upload(&self, parts: Vec<TypedArray>) -> Result<i64> {
        let parts: Vec<&[u8]> = parts.iter().map(|part| &*part.arraybuffer).collect();
        let mut state = lock(&self.state)?;
        let buffer = state.engine.joined_buffer(&parts);
        state.hold(buffer)
    }

    /// V8 owns the copy. It could not free memory of ours until the event loop next turned.
    #[napi(catch_unwind)]
    pub fn download<'env>(&self, env: &'env Env, id: i64) -> Result<BufferSlice<'env>> {
        let mut state = lock(&self.state)?;
        let handle = state.handle(id)?;
        BufferSlice::copy_from(env, state.engine.bytes(&handle).map_err(to_napi)?)
    }

    #[napi(catch_unwind)]
    pub fn call(&self, function: i64, arguments: Vec<i64>) -> Result<i64> {
        lock(&self.state)?.call(function, &arguments)
    }

    #[napi(catch_unwind)]
    pub fn run(
        &self,
        device: String,
        function: i64,
        argument: i64,
        limit: Option<&Limit>,
    ) -> Result<Outcome> {
        self.plan(&device, function, argument, limit).compute()
    }

    #[napi]
    pub fn run_async(
        &self,
        device: String,
        function: i64,
        argument: i64,
        limit: Option<&Limit>,
    ) -> AsyncTask<Run> {
        AsyncTask::new(self.plan(&device, function, argument, limit))
    }

    #[napi]
    pub fn release(&self, ids: Vec<i64>) -> Result<()> {
        let mut state = lock(&self.state)?;
        for id in ids {
            state.handles.remove(&id);
        }
        Ok(())
    }

    fn plan(&self, device: &str, function: i64, argument: i64, limit: Option<&Limit>) -> Run {
        Run {
            state: Arc::clone(&self.state),
            device: match device {
                "gpu" => DeviceChoice::Gpu,
                "cpu" => DeviceChoice::Cpu,
                _ => DeviceChoice::Auto,
            },
            function,
            argument,
            watchdog: limit.map(Limit::watchdog),
        }
    }
}

#[napi(catch_unwind)]
pub fn devices() -> Vec<String> {
    lateral::devices()
}
