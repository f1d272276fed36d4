//! A browser has no signals.

use super::resources::{ResourceCall, Work};
use crate::calls::Reply;
use crate::stop::Interrupter;
use lateral_vm_shader::value::Value;

const REFUSAL: Work = Work::Signals(|_, _| Reply::Value(Value::boolean(false)));

pub const CALLS: &[ResourceCall] = &[("listenForSignal", REFUSAL), ("raiseSignal", REFUSAL)];

#[derive(Default)]
pub struct Signals;

pub fn list() -> Reply {
    Reply::List(Vec::new())
}

impl Signals {
    pub fn grant(&mut self, _interrupter: Option<Interrupter>) -> std::io::Result<()> {
        Ok(())
    }

    pub fn have_listeners(&self) -> bool {
        false
    }

    pub fn take_arrivals(&self) -> Vec<Reply> {
        Vec::new()
    }
}
