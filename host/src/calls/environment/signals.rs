//! The signals that a script listens for. They belong to the whole process, so only the command
//! lets a script have them.

#[cfg(windows)]
mod windows;

use super::resources::{ResourceCall, Work};
use crate::calls::{Arguments, Reply};
use crate::stop::Interrupter;
use lateral_vm_shader::value::Value;
#[cfg(unix)]
use signal_hook::consts::{FORBIDDEN, SIGINT};
#[cfg(unix)]
use signal_hook::low_level::{emulate_default_handler, raise, register, signal_name};
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
#[cfg(windows)]
use windows::*;

/// The signals above this have no names.
const LAST_NAMED: i32 = 31;

/// Each replies whether it could be done.
pub const CALLS: &[ResourceCall] = &[
    ("listenForSignal", Work::Signals(listen)),
    ("raiseSignal", Work::Signals(raise_here)),
];

#[derive(Default)]
pub struct Signals {
    are_granted: bool,
    caught: BTreeMap<i32, Arc<Caught>>,
}

#[derive(Default)]
struct Caught {
    has_listener: AtomicBool,
    arrivals: AtomicU32,
}

/// The name and number of each signal.
pub fn list() -> Reply {
    let entry = |number: i32| {
        let name = Reply::string(signal_name(number)?);
        Some(Reply::List(vec![name, Reply::number(number.into())]))
    };
    Reply::List((1..=LAST_NAMED).filter_map(entry).collect())
}

impl Signals {
    /// A Ctrl-C that the script does not listen for goes to the interrupter, if there is one.
    pub fn grant(&mut self, interrupter: Option<Interrupter>) -> io::Result<()> {
        self.are_granted = true;
        match interrupter {
            Some(_) => self.catch(SIGINT, interrupter),
            None => Ok(()),
        }
    }

    /// A handler cannot be taken away again, so it does the signal's usual work while nothing listens.
    fn catch(&mut self, signal: i32, interrupter: Option<Interrupter>) -> io::Result<()> {
        let caught = Arc::new(Caught::default());
        let shared = Arc::clone(&caught);
        let handler = move || {
            if shared.has_listener.load(SeqCst) {
                shared.arrivals.fetch_add(1, SeqCst);
            } else if let Some(interrupter) = &interrupter {
                interrupter.interrupt();
            } else {
                let _ = emulate_default_handler(signal);
            }
        };
        // SAFETY: the handler only uses atomics, and a function that is made for handlers.
        unsafe { register(signal, handler) }?;
        self.caught.insert(signal, caught);
        Ok(())
    }

    pub fn have_listeners(&self) -> bool {
        (self.caught.values()).any(|it| it.has_listener.load(SeqCst))
    }

    /// The number of each signal, as often as it has come since the last call.
    pub fn take_arrivals(&self) -> Vec<Reply> {
        let take = |(&signal, caught): (&i32, &Arc<Caught>)| {
            let count = caught.arrivals.swap(0, SeqCst) as usize;
            std::iter::repeat_n(Reply::number(signal.into()), count)
        };
        self.caught.iter().flat_map(take).collect()
    }
}

fn reply(is_done: bool) -> Reply {
    Reply::Value(Value::boolean(is_done))
}

/// `(signal, hasListener)`
fn listen(signals: &mut Signals, call: &dyn Arguments) -> Reply {
    let signal = call.number(0) as i32;
    let is_caught = signals.are_granted
        && !FORBIDDEN.contains(&signal)
        && (signals.caught.contains_key(&signal) || signals.catch(signal, None).is_ok());
    if is_caught {
        let has_listener = call.number(1) == 1.0;
        signals.caught[&signal]
            .has_listener
            .store(has_listener, SeqCst);
    }
    reply(is_caught)
}

/// `(signal)`
fn raise_here(signals: &mut Signals, call: &dyn Arguments) -> Reply {
    reply(signals.are_granted && raise(call.number(0) as i32).is_ok())
}
