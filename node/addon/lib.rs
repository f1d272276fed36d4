//! The native half of `lateral-js`: an engine, numbered handles to its values, and copies of bytes.
//! Everything else is JavaScript, in `lib/`. None of this is the package's public interface.

#[cfg(unix)]
pub mod command;
mod rival;
mod run;
mod staging;

use lateral::{DeviceChoice, Handle, Interrupter};
use napi::bindgen_prelude::{BufferSlice, TypedArray, retain_current_module_for_unload_safety};
use napi::{Env, Error, Result};
use napi_derive::napi;
use run::{Outcome, Progress, Run};
use staging::{Staged, Staging};
use std::collections::HashMap;
use std::iter::once;
use std::sync::{Arc, Mutex, MutexGuard};

const ITEMS_PER_CALL: usize = 1000;

fn to_napi(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}

/// Node unloads an addon with the last worker that used it, but threads of the engine and of GPU
/// drivers live on.
fn stay_loaded() {
    retain_current_module_for_unload_safety();
}

#[napi(object)]
pub struct Script {
    pub name: String,
    pub text: String,
}

/// The value of `function` is called with `argument`, `numbers`, and the value of each script.
#[napi(object)]
pub struct Call {
    pub device: String,
    pub function: Script,
    pub argument: i64,
    pub numbers: Vec<f64>,
    pub scripts: Vec<Script>,
}

#[derive(Default)]
struct State {
    /// It starts when it is first used, which may be away from node's thread.
    engine: Option<lateral::Engine>,
    interrupter: Interrupter,
    max_memory: Option<u64>,
    handles: HashMap<i64, Handle>,
    staging: Arc<Staging>,
}

impl State {
    fn engine(&mut self) -> Result<&mut lateral::Engine> {
        let engine = match self.engine.take() {
            Some(engine) => engine,
            None => {
                let mut builder = lateral::Engine::builder().interrupter(&self.interrupter);
                if let Some(bytes) = self.max_memory {
                    builder = builder.max_memory(bytes);
                }
                // The package keeps its own recipes for what only the GPU has.
                builder.copy_results(false).build().map_err(to_napi)?
            }
        };
        Ok(self.engine.insert(engine))
    }

    fn hold(&mut self, handle: Handle) -> i64 {
        let id = self.staging.new_id();
        self.handles.insert(id, handle);
        id
    }

    fn make_staged(&mut self) -> Result<()> {
        for (id, staged) in self.staging.take() {
            let value = match staged {
                Staged::Buffer(bytes) => self.engine()?.buffer(&bytes).map_err(to_napi)?,
                Staged::List(ids) => self.list(&ids)?,
            };
            self.handles.insert(id, value);
        }
        Ok(())
    }

    fn list(&mut self, ids: &[i64]) -> Result<Handle> {
        let mut evaluate = |text| {
            self.engine()?
                .eval_named("lateral-js", text)
                .map_err(to_napi)
        };
        let list = evaluate("[]")?;
        let append = evaluate("(list, ...items) => list.push(...items)")?;
        for ids in ids.chunks(ITEMS_PER_CALL) {
            let items = ids.iter().map(|&id| self.handle(id));
            let arguments: Vec<_> = once(Ok(list.clone())).chain(items).collect::<Result<_>>()?;
            self.call(&append, &arguments)?;
        }
        Ok(list)
    }

    fn handle(&self, id: i64) -> Result<Handle> {
        let handle = self.handles.get(&id).cloned();
        handle.ok_or_else(|| to_napi("the value has been released"))
    }

    fn evaluate(&mut self, script: &Script) -> Result<Handle> {
        let value = self.engine()?.eval_named(&script.name, &script.text);
        value.map_err(to_napi)
    }

    fn call(&mut self, function: &Handle, arguments: &[Handle]) -> Result<Handle> {
        let arguments: Vec<&Handle> = arguments.iter().collect();
        self.engine()?.call(function, &arguments).map_err(to_napi)
    }

    /// Makes a call whose loops go to one device, and are reported.
    fn run(&mut self, call: &Call, progress: &Progress) -> Result<Outcome> {
        let function = self.evaluate(&call.function)?;
        let numbers = self.engine()?.put(&call.numbers).map_err(to_napi)?;
        let mut arguments = vec![self.handle(call.argument)?, numbers];
        for script in &call.scripts {
            if progress.is_stopped() {
                return Err(to_napi("the call was stopped"));
            }
            arguments.push(self.evaluate(script)?);
        }
        let device = match call.device.as_str() {
            "gpu" => DeviceChoice::Gpu,
            "cpu" => DeviceChoice::Cpu,
            _ => DeviceChoice::Auto,
        };
        self.engine()?.set_device(device).map_err(to_napi)?;
        progress.allow_interruption();
        let result = self.call(&function, &arguments);
        let engine = self.engine()?;
        let report = serde_json::to_string(&engine.take_report()).map_err(to_napi)?;
        let status = engine.get(&result?).map_err(to_napi)?;
        Ok(Outcome { status, report })
    }
}

fn lock(state: &Mutex<State>) -> Result<MutexGuard<'_, State>> {
    let mut state = state.lock().map_err(to_napi)?;
    state.make_staged()?;
    Ok(state)
}

#[napi]
pub struct Engine {
    interrupter: Interrupter,
    staging: Arc<Staging>,
    state: Arc<Mutex<State>>,
    last_run: Option<Arc<Progress>>,
}

#[napi]
impl Engine {
    #[napi(constructor)]
    pub fn new(max_mebibytes: Option<u32>) -> Self {
        stay_loaded();
        let state = State {
            max_memory: max_mebibytes.map(|it| u64::from(it) << 20),
            ..State::default()
        };
        Self {
            interrupter: state.interrupter.clone(),
            staging: Arc::clone(&state.staging),
            state: Arc::new(Mutex::new(state)),
            last_run: None,
        }
    }

    #[napi(catch_unwind)]
    pub fn evaluate(&self, script: Script) -> Result<i64> {
        let mut state = lock(&self.state)?;
        let value = state.evaluate(&script)?;
        Ok(state.hold(value))
    }

    /// Copies the bytes of the typed arrays into one new `ArrayBuffer`.
    #[napi(catch_unwind)]
    pub fn upload(&self, parts: Vec<TypedArray>) -> Result<i64> {
        let parts: Vec<&[u8]> = parts.iter().map(|part| &*part.arraybuffer).collect();
        let mut state = lock(&self.state)?;
        let buffer = state.engine()?.joined_buffer(&parts).map_err(to_napi)?;
        Ok(state.hold(buffer))
    }

    /// Like `upload`, with one more copy and no wait.
    #[napi]
    pub fn stage_buffer(&self, parts: Vec<TypedArray>) -> i64 {
        let parts: Vec<&[u8]> = parts.iter().map(|part| &*part.arraybuffer).collect();
        self.staging.add(Staged::Buffer(parts.concat()))
    }

    #[napi]
    pub fn stage_list(&self, ids: Vec<i64>) -> i64 {
        self.staging.add(Staged::List(ids))
    }

    /// V8 owns the copy. It could not free memory of ours until the event loop next turned.
    #[napi(catch_unwind)]
    pub fn download<'env>(&self, env: &'env Env, id: i64) -> Result<BufferSlice<'env>> {
        let mut state = lock(&self.state)?;
        let handle = state.handle(id)?;
        BufferSlice::copy_from(env, state.engine()?.bytes(&handle).map_err(to_napi)?)
    }

    #[napi(catch_unwind)]
    pub fn call(&self, function: i64, arguments: Vec<i64>) -> Result<i64> {
        let mut state = lock(&self.state)?;
        let function = state.handle(function)?;
        let arguments = arguments.into_iter().map(|id| state.handle(id));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let result = state.call(&function, &arguments)?;
        Ok(state.hold(result))
    }

    /// Evaluates the scripts that set the engine up, which nothing interrupts, and then makes the
    /// call, if there is one. It follows the run before, and methods that need the engine wait for it.
    #[napi]
    pub fn start(&mut self, set_up: Vec<Script>, call: Option<Call>) -> Result<Run> {
        let state = Arc::clone(&self.state);
        let earlier = self.last_run.take();
        let run = Run::start(&self.interrupter, move |progress| {
            while earlier.as_ref().is_some_and(|it| !it.wait()) {}
            let mut state = lock(&state)?;
            for script in &set_up {
                state.evaluate(script)?;
            }
            call.map_or(Ok(Outcome::default()), |call| state.run(&call, progress))
        })?;
        self.last_run = Some(run.progress());
        Ok(run)
    }

    /// Whether the GPU has been lost with data that only it had. The engine then makes no more calls.
    #[napi(catch_unwind)]
    pub fn has_lost_data(&self) -> Result<bool> {
        let outcome = self.state.lock().map_err(to_napi)?.engine()?.buffer(&[]);
        Ok(matches!(outcome, Err(lateral::Error::Gpu(_))))
    }

    #[napi]
    pub fn release(&self, ids: Vec<i64>) -> Result<()> {
        let mut state = self.state.lock().map_err(to_napi)?;
        // An engine that has lost its data makes nothing more, and must still let go of the rest.
        drop(state.make_staged());
        for id in ids {
            state.handles.remove(&id);
        }
        Ok(())
    }
}

#[napi(catch_unwind)]
pub fn devices() -> Vec<String> {
    stay_loaded();
    lateral::devices()
}

/// Names the node that compiles the GPU's kernel, with arguments that make it call `finishCompiling`.
#[napi]
pub fn delegate_compiling(program: String, arguments: Vec<String>) {
    lateral::delegate_compiling(move || {
        let mut command = std::process::Command::new(&program);
        // They may load the application's own hooks, or open its debugging port.
        command.args(&arguments).env_remove("NODE_OPTIONS");
        command
    });
}

#[napi(catch_unwind)]
pub fn finish_compiling() {
    lateral::finish_compiling(None);
}
