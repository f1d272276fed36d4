//! Runs the `HostCall` instruction, and holds the calls that need the machine itself.

use super::Machine;
use super::heap::cell_words;
use super::journal::Journal;
use super::link::Place;
use super::output;
use super::passed::{Passed, may_be_stale};
use super::process;
use super::thread::Thread;
use crate::calls::environment::resources::{ResourceCall, resource_calls};
use crate::calls::{self, HostCall, NO_FILE_ACCESS, Reply, library_calls, modules};
use crate::error::Result;
use crate::source::Source;
use lateral_compiler::{EvalGoal, Streams, compile_eval};
use lateral_vm_shader::value::Value;
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};

struct MachineCall {
    name: &'static str,
    /// Whether lanes may call it, in any order and more than once.
    pure: bool,
    run: fn(&mut Machine, &[Value]) -> Result<Reply>,
}

macro_rules! calls {
    ($($name:literal $pure:literal $run:expr;)*) => { &[$(MachineCall { name: $name, pure: $pure, run: $run }),*] };
}

const CALLS: &[MachineCall] = calls! {
    "addShape" true add_shape;
    "intern" true intern;
    "guardKey" true guard_key;
    "guardAllKeys" true |machine, _| {
        machine.guard_all_keys();
        Ok(Reply::UNDEFINED)
    };
    "newSymbol" true new_symbol;
    "framePlace" true |machine, values| Ok(place(machine, values).and_then(frame_place).unwrap_or(Reply::NULL));
    "frameLabel" true |machine, values| Ok(text_or_undefined(place(machine, values), Place::label));
    "sourceLine" true |machine, values| Ok(text_or_undefined(place(machine, values), source_line));
    "functionSource" true |machine, values| Ok(text_or_undefined(place(machine, values), function_source));
    "compilePattern" true Machine::compile_pattern;
    "compileText" false compile_text;
    "compileFile" false compile_file;
    "write" false output::write_text;
    "writeBytes" false output::write_bytes;
    "takeWriteFailure" false output::take_write_failure;
    "loadNodeModule" false |machine, values| {
        let name = String::from_utf16_lossy(machine.heap.flat_text(values[0]).unwrap_or_default());
        machine.load_node_module(&name).map(Reply::Value)
    };
    "keepHere" false |machine, values| machine.keep_here(values[0]).map(|()| Reply::UNDEFINED);
    "detachBuffer" false |machine, values| {
        machine.heap.detach(values[0]);
        Ok(Reply::UNDEFINED)
    };
    "heapBytes" false |machine, _| Ok(machine.reading("heapBytes", machine.heap.bytes_in_use() as f64));
    "exit" false |machine, values| {
        machine.process.exit_status = Some(values[0].as_int().unwrap_or(1));
        Ok(Reply::UNDEFINED)
    };
    "now" false |machine, _| Ok(machine.reading("now", machine.process_clock()));
    "expectEffects" false |machine, _| machine.expect_effects().map(|()| Reply::UNDEFINED);
    "isSeeded" true |machine, _| Ok(Reply::Value(Value::boolean(machine.streams == Streams::ByLoop)));
    "waitForEvents" false process::wait_for_events;
    "arguments" true |machine, _| Ok(Reply::List(machine.process.arguments.iter().map(|text| Reply::string(text)).collect()));
};

/// These only look at the world, so a second run may make them afresh.
const REPEATABLE_CALLS: [&str; 4] = ["wallClock", "localZone", "resolveModule", "terminalSize"];

pub(super) fn library_call(number: usize) -> Option<&'static HostCall> {
    library_calls().nth(number.checked_sub(CALLS.len())?)
}

fn resource_call(number: usize) -> Option<&'static ResourceCall> {
    resource_calls().nth(number.checked_sub(CALLS.len() + library_calls().count())?)
}

/// The number by which code names the call.
pub fn number_of(name: &str) -> Option<u32> {
    let mut names = CALLS
        .iter()
        .map(|call| call.name)
        .chain(library_calls().map(|call| call.name))
        .chain(resource_calls().map(|call| call.0));
    names
        .position(|known| known == name)
        .map(|number| number as u32)
        // A browser lacks most calls on files, and all on signals.
        .or_else(|| cfg!(target_family = "wasm").then(|| number_of("unavailable"))?)
}

impl Machine {
    /// Makes the call at which the thread has stopped. A lane gets `None` for a call with effects.
    pub fn host_call(&mut self, thread: &Thread, in_lane: bool) -> Result<Option<Reply>> {
        let (number, values) = self.program.call_at(thread);
        if let Some(call) = CALLS.get(number) {
            let is_allowed = call.pure || !in_lane;
            return is_allowed.then(|| (call.run)(self, &values)).transpose();
        }
        if !in_lane && let Some(call) = resource_call(number) {
            return self.use_resource(call, values).map(Some);
        }
        let Some(call) = library_call(number).filter(|call| call.pure || !in_lane) else {
            return Ok(None);
        };
        if !self.process.reaches_files
            && let Some(denial) = calls::reply_without_files(call)
        {
            return Ok(Some(denial));
        }
        if !call.pure && !REPEATABLE_CALLS.contains(&call.name) {
            self.expect_lasting_effect()?;
        }
        self.bring_blocks(&values)?;
        let passed = Passed::new(&self.heap, values);
        Ok(Some(match call.pure {
            true => call.answer(&passed),
            false => exchange(&mut self.recovery.journal, call.name, &passed, || {
                call.answer(&passed)
            }),
        }))
    }

    /// In milliseconds since the process started.
    pub fn process_clock(&self) -> f64 {
        self.process.started.elapsed().as_secs_f64() * 1e3
    }

    /// The present reading, if the thread has stopped to read a clock.
    pub fn wanted_clock(&self, thread: &Thread) -> Option<f64> {
        let number = Some(self.program.call_at(thread).0 as u32);
        if number == number_of("wallClock") {
            return Some(crate::platform::clock::wall_clock().floor());
        }
        (number == number_of("now")).then(|| self.process_clock())
    }

    pub(super) fn bring_blocks(&mut self, values: &[Value]) -> Result<()> {
        for block in values.iter().filter(|&&value| may_be_stale(value)) {
            let start = block.payload();
            self.bring_here(start..start + cell_words(self.heap.words[start]))?;
        }
        Ok(())
    }

    /// A measurement, which a second run must find as the first did.
    fn reading(&mut self, name: &'static str, number: f64) -> Reply {
        exchange(&mut self.recovery.journal, name, (), || {
            Reply::number(number)
        })
    }
}

/// Makes a call that the journal must know of.
pub(super) fn exchange(
    journal: &mut Option<Journal>,
    name: &'static str,
    arguments: impl Hash,
    call: impl FnOnce() -> Reply,
) -> Reply {
    modules::note_effect(name);
    match journal {
        Some(journal) => journal.exchange(name, FxBuildHasher.hash_one(arguments), call),
        None => call(),
    }
}

fn owned_text(machine: &Machine, value: Value) -> Option<Vec<u16>> {
    machine.heap.flat_text(value).map(<[u16]>::to_vec)
}

fn add_shape(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let shape =
        machine.next_shape_within_budget(values[0].payload(), values[1], values[2].payload())?;
    Ok(Reply::Value(Value::int(
        shape.map_or(-1, |shape| shape as i32),
    )))
}

fn intern(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let units = owned_text(machine, values[0]).unwrap_or_default();
    machine.intern_within_budget(&units).map(Reply::Value)
}

fn guard_key(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let atom =
        owned_text(machine, values[0]).map_or(Ok(values[0]), |units| machine.intern(&units))?;
    machine.guard_key(atom.payload());
    Ok(Reply::UNDEFINED)
}

fn new_symbol(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let description = owned_text(machine, values[0]);
    let is_private = values.get(1) == Some(&Value::boolean(true));
    machine
        .new_symbol(description.as_deref(), is_private)
        .map(Reply::Value)
}

/// Replies with a closure of the unit's function 0, or with the message of a syntax error.
fn compile_text(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let [units, environment] =
        [values[0], values[1]].map(|text| owned_text(machine, text).unwrap_or_default());
    let head_length = values[2]
        .as_int()
        .and_then(|length| usize::try_from(length).ok());
    let goal = head_length.map_or(EvalGoal::Code, |head_length| EvalGoal::Function {
        head_length,
    });
    match compile_eval(&units, &environment, goal, machine.streams) {
        Ok(unit) => {
            let path = "<anonymous>".to_owned();
            machine
                .load(unit, Source::of_javascript(&path, units))
                .map(Reply::Value)
        }
        Err(error) => Ok(Reply::string(&error.message)),
    }
}

/// Replies with a closure of the file's top level, or with why it cannot be read, or with a list of
/// a syntax error's message and its full report.
fn compile_file(machine: &mut Machine, values: &[Value]) -> Result<Reply> {
    let path = String::from_utf16_lossy(&owned_text(machine, values[0]).unwrap_or_default());
    if !machine.process.reaches_files {
        return Ok(Reply::string(&format!(
            "Cannot read {path}: {NO_FILE_ACCESS}"
        )));
    }
    let unreadable = |error| Reply::string(&format!("Cannot read {path}: {error}"));
    let read = || calls::read_source(&path).map_or_else(unreadable, Reply::Bytes);
    let source = match exchange(&mut machine.recovery.journal, "compileFile", &path, read) {
        Reply::Bytes(bytes) => Source::new(&path, &String::from_utf8_lossy(&bytes)),
        failure => return Ok(failure),
    };
    match crate::source::goal::compile(&source, machine.streams) {
        Ok(unit) => machine.load(unit, source).map(Reply::Value),
        Err(error) => {
            let report = source.syntax_error(&error).to_string();
            Ok(Reply::List(vec![
                Reply::string(&error.message),
                Reply::string(&report),
            ]))
        }
    }
}

fn place(machine: &Machine, values: &[Value]) -> Option<Place> {
    machine.place(values[0].as_int()? as u32)
}

fn text_or_undefined(place: Option<Place>, text: fn(&Place) -> Option<&[u16]>) -> Reply {
    place
        .as_ref()
        .and_then(text)
        .map_or(Reply::UNDEFINED, |units| Reply::Text(units.to_vec()))
}

fn frame_place(place: Place) -> Option<Reply> {
    let (source, line, column) = place.position()?;
    let name = place.linked.unit.texts[place.function().name.0 as usize].clone();
    Some(Reply::List(vec![
        Reply::string(&source.path),
        Reply::number(line.into()),
        Reply::number(column.into()),
        Reply::Text(name),
    ]))
}

fn source_line(place: &Place) -> Option<&[u16]> {
    place.position().map(|(source, line, _)| source.line(line))
}

fn function_source(place: &Place) -> Option<&[u16]> {
    let range = &place.function().source;
    place
        .linked
        .source
        .as_ref()?
        .units
        .get(range.start as usize..range.end as usize)
}
