//! The work that needs large tables or libraries: locales, time zones, URLs and TypeScript. In a
//! browser it is a second module, which is fetched when a script first needs it. Both modules link
//! this crate, and the linker leaves out of each what only the other calls.

use crate::calls::{Arguments, ON_DEMAND, Reply};
use crate::platform::threads::suspend_until;
use crate::platform::worker;
use crate::source::typescript::{Translation, strip};
use lateral_compiler::CompileError;
use lateral_vm_shader::value::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const STRIP_TYPES: &str = "stripTypes";
/// No call takes more.
const MAX_ARGUMENTS: usize = 12;
const SAME_BUILD: &str = "the two modules come from one build";

#[derive(Serialize, Deserialize)]
struct Copies(Vec<(Value, Vec<u16>, Vec<u8>)>);

impl Arguments for Copies {
    fn value(&self, index: usize) -> Value {
        self.0[index].0
    }

    fn text(&self, index: usize) -> &[u16] {
        &self.0[index].1
    }

    fn bytes(&self, index: usize) -> &[u8] {
        &self.0[index].2
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("it is plain data")
}

fn ask<T: DeserializeOwned>(name: &str, request: &impl Serialize) -> T {
    worker::load_extras().inspect(suspend_until);
    postcard::from_bytes(&worker::ask_extras(name, &encode(request))).expect(SAME_BUILD)
}

pub(crate) fn call(name: &str, call: &dyn Arguments) -> Reply {
    let copy = |at| (call.value(at), call.text(at).into(), call.bytes(at).into());
    ask(name, &Copies((0..MAX_ARGUMENTS).map(copy).collect()))
}

pub(crate) fn strip_types(path: &str, text: &str) -> Result<Translation, CompileError> {
    ask(STRIP_TYPES, &(path, text))
}

/// The second module's end of it.
pub fn answer(name: &str, request: &[u8]) -> Vec<u8> {
    if name == STRIP_TYPES {
        let (path, text) = postcard::from_bytes(request).expect(SAME_BUILD);
        return encode(&strip::types(path, text));
    }
    let mut calls = ON_DEMAND.iter().copied().flatten();
    let call = calls.find(|it| it.name == name).expect(SAME_BUILD);
    let arguments: Copies = postcard::from_bytes(request).expect(SAME_BUILD);
    encode(&call.run.expect("this list has the code")(&arguments))
}
