//! What the engine asks of the JavaScript around it in a browser. `node/browser/surroundings.js` answers.

use js_sys::Promise;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../surroundings.js")]
extern "C" {
    pub fn write(descriptor: u32, bytes: &[u8]);
    #[wasm_bindgen(js_name = readFile)]
    pub fn read_file(path: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = writeFile)]
    pub fn write_file(path: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = resolveModule)]
    pub fn resolve_module(specifier: &str, referrer: &str) -> Option<String>;
    pub fn locale() -> String;
    /// A launch is over once `done` is `iterations`.
    #[wasm_bindgen(js_name = showLaunch)]
    pub fn show_launch(device: &str, done: u32, iterations: u32);
    /// One more pipeline is being compiled, or with -1 one fewer.
    #[wasm_bindgen(js_name = showCompiling)]
    pub fn show_compiling(change: i32);
    /// Gives nothing once they are loaded.
    #[wasm_bindgen(js_name = loadExtras)]
    pub fn load_extras() -> Option<Promise>;
    #[wasm_bindgen(js_name = askExtras)]
    pub fn ask_extras(name: &str, request: &[u8]) -> Vec<u8>;
}
