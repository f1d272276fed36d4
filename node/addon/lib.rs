//! The native half of `lateral-js`: an engine, numbered handles to its values, and copies of bytes.
//! Everything else is JavaScript, in `lib/`. None of this is the package's public interface.

mod run;

use lateral::{DeviceChoice, Handle, Interrupter};
use napi::bindgen_prelude::{BufferSlice, TypedArray};
use napi::{Env, Error, Result};
use napi_derive::napi;
use run::{Outcome, Run};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

fn to_napi(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}

struct State {
    engine: lateral::Engine,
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

    /// Makes a call whose loops go to one device, and are reported.
    fn run(&mut self, device: DeviceChoice, function: i64, argument: i64) -> Result<Outcome> {
        self.engine.set_device(device).map_err(to_napi)?;
        let result = self.call(function, &[argument]);
        let report = serde_json::to_string(&self.engine.take_report()).map_err(to_napi)?;
        Ok(Outcome {
            result: result?,
            report,
        })
    }
}

fn lock(state: &Mutex<State>) -> Result<MutexGuard<'_, State>> {
    state.lock().map_err(to_napi)
}

#[napi]
pub struct Engine {
    interrupter: Interrupter,
    state: Arc<Mutex<State>>,
}

#[napi]
impl Engine {
    #[napi(constructor, catch_unwind)]
    pub fn new() -> Result<Self> {
        let interrupter = Interrupter::default();
        let builder = lateral::Engine::builder().interrupter(&interrupter);
        let state = State {
            // The package keeps its own recipes for what only the GPU has.
            engine: builder.copy_results(false).build().map_err(to_napi)?,
            handles: HashMap::new(),
            last_id: 0,
        };
        Ok(Self {
            interrupter,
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

    /// Until the call ends, any other method waits for it.
    #[napi]
    pub fn start(&self, device: String, function: i64, argument: i64) -> Result<Run> {
        let device = match device.as_str() {
            "gpu" => DeviceChoice::Gpu,
            "cpu" => DeviceChoice::Cpu,
            _ => DeviceChoice::Auto,
        };
        let state = Arc::clone(&self.state);
        Run::start(&self.interrupter, move || {
            lock(&state)?.run(device, function, argument)
        })
    }

    /// Whether the GPU has been lost with data that only it had. The engine then makes no more calls.
    #[napi(catch_unwind)]
    pub fn has_lost_data(&self) -> Result<bool> {
        let outcome = lock(&self.state)?.engine.buffer(&[]);
        Ok(matches!(outcome, Err(lateral::Error::Gpu(_))))
    }

    #[napi]
    pub fn release(&self, ids: Vec<i64>) -> Result<()> {
        let mut state = lock(&self.state)?;
        for id in ids {
            state.handles.remove(&id);
        }
        Ok(())
    }
}

#[napi(catch_unwind)]
pub fn devices() -> Vec<String> {
    lateral::devices()
}
