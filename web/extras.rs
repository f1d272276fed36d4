//! The module that the engine fetches for locales, time zones, URLs and TypeScript.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn answer(name: &str, request: &[u8]) -> Vec<u8> {
    lateral::extras::answer(name, request)
}

fn main() {}
