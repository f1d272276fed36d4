//! A worker's one engine. `node/browser/engine.js` wraps these functions, and calls one at a time.
//! A number stands for a value in the engine. None of this is the package's public interface.

#![expect(deprecated, reason = "wasm-bindgen marks its new `jspi` in this way")]

use lateral::{Builder, DeviceChoice, Engine, Error, Handle, Options, SharedGpu, Source, Tier};
use serde::Deserialize;
use std::cell::RefCell;
use std::collections::HashMap;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../surroundings.js")]
extern "C" {
    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(message: &str);
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    parallel: bool,
    device: String,
    tier: String,
    arguments: Vec<String>,
    seed: Option<u64>,
    max_memory: Option<u64>,
    explains: bool,
    lists_code: bool,
    /// Whether it runs one whole script, and so has files and keeps no results for later calls.
    runs_script: bool,
    leaves_results_on_gpu: bool,
    /// Its path and its text.
    expected_script: Option<(String, String)>,
}

#[derive(Default)]
struct State {
    engine: Option<Engine>,
    gpu: SharedGpu,
    handles: HashMap<u32, Handle>,
    last_id: u32,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

type Outcome<T> = Result<T, Error>;

impl State {
    fn engine(&mut self) -> Outcome<&mut Engine> {
        let missing = || Error::Argument("the engine has not been started".to_owned());
        self.engine.as_mut().ok_or_else(missing)
    }

    fn hold(&mut self, make: impl FnOnce(&mut Engine) -> Outcome<Handle>) -> Outcome<u32> {
        let handle = make(self.engine()?)?;
        self.last_id += 1;
        self.handles.insert(self.last_id, handle);
        Ok(self.last_id)
    }

    fn handle(&self, id: u32) -> Outcome<Handle> {
        let released = || Error::Argument("the value has been released".to_owned());
        self.handles.get(&id).cloned().ok_or_else(released)
    }
}

fn with_state<T>(work: impl FnOnce(&mut State) -> Outcome<T>) -> Result<T, JsError> {
    Ok(STATE.with_borrow_mut(work)?)
}

fn device_named(name: &str) -> DeviceChoice {
    match name {
        "gpu" => DeviceChoice::Gpu,
        "cpu" => DeviceChoice::Cpu,
        _ => DeviceChoice::Auto,
    }
}

/// Replaces the engine with a new one, which takes over its GPU.
#[wasm_bindgen(jspi)]
pub fn start(settings: &str) -> Result<(), JsError> {
    let settings: Settings = serde_json::from_str(settings)?;
    let mut options = Options::default();
    (options.parallel, options.device) = (settings.parallel, device_named(&settings.device));
    options.tier = match &*settings.tier {
        "interpreter" => Tier::Interpreter,
        "compiled" => Tier::Compiled,
        _ => Tier::Auto,
    };
    (options.arguments, options.seed) = (settings.arguments, settings.seed);
    (options.counts_iterations, options.times_loops) = (settings.explains, settings.explains);
    options.is_unreported = settings.runs_script && !settings.explains;
    (options.lists_code, options.shows_progress) = (settings.lists_code, true);
    if let Some((path, text)) = &settings.expected_script {
        options.expect_script(&Source::new(path, text));
    }
    let builder = Builder::from(options).file_access(settings.runs_script);
    let builder = builder.max_memory(settings.max_memory.unwrap_or(u64::MAX));
    with_state(|state| {
        state.handles.clear();
        state.engine = None;
        let builder =
            builder.copy_results(!settings.runs_script && !settings.leaves_results_on_gpu);
        state.engine = Some(builder.shared_gpu(&state.gpu).build()?);
        Ok(())
    })
}

/// Gives the exit status.
#[wasm_bindgen(jspi)]
pub fn run(path: &str, text: &str) -> Result<i32, JsError> {
    with_state(|state| state.engine()?.run(Source::new(path, text)))
}

/// The script's bytecode and loop analysis.
#[wasm_bindgen(jspi)]
pub fn inspect(path: &str, text: &str) -> Result<String, JsError> {
    Ok(lateral::inspect(&Source::new(path, text), false)?)
}

/// As JSON, for all that has run since the last time.
#[wasm_bindgen(jspi, js_name = takeReport)]
pub fn take_report() -> Result<String, JsError> {
    let report = with_state(|state| Ok(state.engine()?.take_report()))?;
    Ok(serde_json::to_string(&report)?)
}

#[wasm_bindgen(jspi, js_name = takeListing)]
pub fn take_listing() -> Result<String, JsError> {
    with_state(|state| Ok(state.engine()?.take_listing()))
}

#[wasm_bindgen(jspi, js_name = setDevice)]
pub fn set_device(name: &str) -> Result<(), JsError> {
    with_state(|state| state.engine()?.set_device(device_named(name)))
}

#[wasm_bindgen(jspi)]
pub fn evaluate(name: &str, text: &str) -> Result<u32, JsError> {
    with_state(|state| state.hold(|engine| engine.eval_named(name, text)))
}

/// Makes an `ArrayBuffer`.
#[wasm_bindgen(jspi)]
pub fn upload(bytes: &[u8]) -> Result<u32, JsError> {
    with_state(|state| state.hold(|engine| engine.buffer(bytes)))
}

#[wasm_bindgen(jspi)]
pub fn download(id: u32) -> Result<Vec<u8>, JsError> {
    with_state(|state| {
        let handle = state.handle(id)?;
        Ok(state.engine()?.bytes(&handle)?.to_vec())
    })
}

#[wasm_bindgen(getter_with_clone)]
pub struct Place {
    pub device: JsValue,
    pub buffer: JsValue,
    pub offset: usize,
    pub length: usize,
}

/// Where a GPU has the bytes of an `ArrayBuffer`, unless they are all on the CPU anyway.
#[wasm_bindgen(jspi)]
pub fn locate(id: u32) -> Result<Option<Place>, JsError> {
    let place = with_state(|state| {
        let handle = state.handle(id)?;
        state.engine()?.locate(&handle)
    })?;
    Ok(place.map(|it| Place {
        device: it.0,
        buffer: it.1,
        offset: it.2.start,
        length: it.2.len(),
    }))
}

/// Makes an array.
#[wasm_bindgen(jspi, js_name = putNumbers)]
pub fn put_numbers(numbers: &[f64]) -> Result<u32, JsError> {
    with_state(|state| state.hold(|engine| engine.put(numbers)))
}

#[wasm_bindgen(jspi, js_name = getNumber)]
pub fn get_number(id: u32) -> Result<f64, JsError> {
    with_state(|state| {
        let handle = state.handle(id)?;
        state.engine()?.get(&handle)
    })
}

#[wasm_bindgen(jspi)]
pub fn call(function: u32, values: &[u32]) -> Result<u32, JsError> {
    with_state(|state| {
        let function = state.handle(function)?;
        let values = values.iter().map(|&id| state.handle(id));
        let values = values.collect::<Outcome<Vec<_>>>()?;
        state.hold(|engine| engine.call(&function, &Vec::from_iter(&values)))
    })
}

#[wasm_bindgen]
pub fn release(ids: &[u32]) {
    STATE.with_borrow_mut(|state| ids.iter().for_each(|id| _ = state.handles.remove(id)));
}

/// A panic traps, and the trap would not say why.
fn main() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
}
