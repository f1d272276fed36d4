//! Loads compiled units into program memory, and maps addresses back to the source.

mod last_match;

use super::Machine;
use super::host_calls;
use crate::error::{Error, Result};
use crate::source::Source;
use lateral_vm_shader::bytecode::{Constant, Function, Instruction, Loop, Operand, Unit};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, Op};
use lateral_vm_shader::value::{Value, word};
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

/// A word for the kernel, then a turn counter for the runs that are too short to offer to the host.
const LOOP_RECORD_WORDS: u32 = 3;

/// Which runs of loops the spine stops for.
#[derive(Clone, Copy)]
pub struct Watching {
    /// A loop that may hold a nest is offered with fewer.
    pub least_trips: u32,
    /// Whether it counts the turns of the other runs.
    pub counts_short_runs: bool,
    /// Whether it may stop counting the turns of any loop.
    pub is_unreported: bool,
}

/// A unit that has been loaded.
pub struct Linked {
    pub unit: Unit,
    /// The built-ins have none.
    pub source: Option<Source>,
    /// The record of each function.
    pub records: Vec<u32>,
    first_loop_record: u32,
    first_cell: u32,
    /// For each of its cells, whether only one instruction assigns it, and that runs at most once.
    single_assignments: OnceLock<Vec<bool>>,
    digest: OnceLock<u64>,
}

impl Linked {
    pub fn pc_of(&self, function: u32, instruction: u32) -> u32 {
        self.records[function as usize] + RECORD_WORDS + instruction * INSTRUCTION_WORDS
    }

    /// Of its source, or 0 for the built-ins.
    pub fn digest(&self) -> u64 {
        *(self.digest).get_or_init(|| self.source.as_ref().map_or(0, Source::digest))
    }

    /// Whether the heap word is one of its cells, and keeps the first value that it gets.
    pub fn assigns_once(&self, cell: u32) -> bool {
        let index = cell.wrapping_sub(self.first_cell);
        let find = || lateral_compiler::flow::single_assignments(&self.unit);
        index < self.unit.cell_count && self.single_assignments.get_or_init(find)[index as usize]
    }

    /// Each splittable loop, and the address of its record.
    pub fn loops(&self) -> impl Iterator<Item = (&Loop, u32)> {
        self.unit
            .loops
            .iter()
            .zip((self.first_loop_record..).step_by(LOOP_RECORD_WORDS as usize))
    }
}

/// An instruction, by what it was compiled from.
#[derive(Clone)]
pub struct Place {
    pub linked: Arc<Linked>,
    pub function: u32,
    pub instruction: u32,
}

impl Place {
    pub fn function(&self) -> &Function {
        &self.linked.unit.functions[self.function as usize]
    }

    /// See [`Function::labels`].
    pub fn label(&self) -> Option<&[u16]> {
        let labels = &self.function().labels;
        let found = labels
            .binary_search_by_key(&self.instruction, |&(at, _)| at)
            .ok()?;
        Some(&self.linked.unit.texts[labels[found].1.0 as usize])
    }

    /// Its source, line and column, unless it is in a built-in.
    pub fn position(&self) -> Option<(&Source, u32, u32)> {
        let positions = &self.function().positions;
        let after = positions.partition_point(|position| position.at <= self.instruction);
        let (line, column) = positions
            .get(after.saturating_sub(1))
            .map_or((1, 1), |at| (at.line, at.column));
        Some((self.linked.source.as_ref()?, line, column))
    }
}

/// What the constants of the unit being linked stand for.
struct Constants {
    atoms: Vec<Value>,
    shapes: Vec<u32>,
    first_cell: u32,
}

impl Machine {
    /// Returns the record of the unit's top level. `first_cell` is where its cells are.
    pub(super) fn link(
        &mut self,
        unit: Unit,
        source: Option<Source>,
        first_cell: u32,
    ) -> Result<u32> {
        if source.is_some() {
            self.prepare_for_last_match(&unit);
        }
        let atoms: Vec<Value> = unit
            .texts
            .iter()
            .map(|text| self.intern(text))
            .collect::<Result<_>>()?;
        let mut shapes = Vec::new();
        for keys in &unit.shapes {
            let mut keys = keys.iter().map(|key| atoms[key.0 as usize]);
            shapes.push(keys.try_fold(ROOT_SHAPES, |shape, key| {
                self.next_shape(shape, key, PROPERTY_DEFAULT)
            })?);
        }
        let constants = Constants {
            atoms,
            shapes,
            first_cell,
        };

        // GPU lanes with the lowest pc go first. Putting a function before those around it, and
        // those after it, usually lets lanes in a callee catch up with those in the caller.
        let mut order: Vec<usize> = (0..unit.functions.len()).collect();
        order.sort_by_key(|&index| (index == 0, unit.functions[index].source.end, Reverse(index)));
        let mut records = vec![0; order.len()];
        for &index in &order {
            let function = &unit.functions[index];
            let code_words = function.code.len() * INSTRUCTION_WORDS as usize;
            records[index] = self
                .program
                .allocate(RECORD_WORDS as usize + code_words + function.handlers.len() * 2)?;
        }
        let first_loop_record = self
            .program
            .allocate(unit.loops.len() * LOOP_RECORD_WORDS as usize)?;
        let linked = Arc::new(Linked {
            unit,
            source,
            records,
            first_loop_record,
            first_cell,
            single_assignments: OnceLock::new(),
            digest: OnceLock::new(),
        });
        for index in order {
            self.write_function(&linked, index as u32, &constants)?;
        }
        self.directory.add(&linked);
        for (found, record) in linked.loops() {
            let test = linked.pc_of(found.function, found.test);
            self.program.words[test + 2] = word(found.watch.0.into(), record);
            self.program.words[record] = word(WATCH_IDLE, u32::MAX);
            self.program.words[record + 2] = u64::MAX;
        }
        if self.watching.is_some() {
            let start = linked
                .records
                .iter()
                .copied()
                .min()
                .unwrap_or(first_loop_record);
            let code = FxBuildHasher.hash_one(&self.program.words[start..first_loop_record]);
            (start, code).hash(&mut self.layout);
        }
        let top_level = linked.records[0];
        self.units.push(linked);
        Ok(top_level)
    }

    fn write_function(&mut self, linked: &Linked, index: u32, constants: &Constants) -> Result<()> {
        let function = &linked.unit.functions[index as usize];
        let record = linked.records[index as usize];
        let pc_of = |instruction| linked.pc_of(index, instruction);
        let handlers = pc_of(function.code.len() as u32);
        // The other units with no source are the built-ins, which come first, and single matchers.
        let is_nodes_own = linked.source.is_none() && index > 0 && !self.units.is_empty();
        let code_bits = function.code_bits() | (u32::from(is_nodes_own) * CODE_IS_NODES_OWN);
        let words = &mut self.program.words;
        words[record + RECORD_CODE] = word(code_bits, record);
        words[record + RECORD_FLAGS] = word(function.instance_slots, function.flags);
        words[record + RECORD_LENGTH] = Value::int(function.length as i32).0;
        words[record + RECORD_NAME] = constants.atoms[function.name.0 as usize].0;
        words[record + RECORD_HANDLERS] = word(function.handlers.len() as u32, handlers);
        for (number, instruction) in (0..).zip(&function.code) {
            let encoded = encode(instruction, linked, constants)?;
            words[pc_of(number)..pc_of(number + 1)].copy_from_slice(&encoded);
        }
        for (at, handler) in (handlers..).step_by(2).zip(&function.handlers) {
            words[at] = word(pc_of(handler.covers.end), pc_of(handler.covers.start));
            words[at + 1] = word(handler.exception.0.into(), pc_of(handler.target));
        }
        Ok(())
    }

    /// Makes the spine stop at the loops of the unit that was linked last, if it stops at any.
    pub fn watch_last_unit(&mut self) -> Result<()> {
        let Some(linked) = self
            .units
            .last()
            .filter(|_| self.watching.is_some())
            .cloned()
        else {
            return Ok(());
        };
        for (_, record) in linked.loops().filter(|_| linked.source.is_none()) {
            let call_sites = self.program.allocate(2 * CALL_SITE_ENTRIES as usize)?;
            self.program.words[record + 1] = call_sites.into();
        }
        self.watch_unit(&linked);
        Ok(())
    }

    /// It also forgets which runs of them were found too short to stop for.
    pub fn watch_unit(&mut self, linked: &Linked) {
        let Some(watching) = self.watching else {
            return;
        };
        for (found, record) in linked.loops() {
            let counts = watching.counts_short_runs && linked.source.is_some();
            let watch = if counts { record + 1 } else { WATCH_IDLE };
            // The kernel measures the gap, which for `<=` is one short of the trip count.
            let least_gap = if found.may_nest {
                2
            } else {
                watching.least_trips - 1
            };
            self.program.words[record] = word(watch, least_gap);
        }
    }

    /// The function that has this pc or record.
    pub fn place(&self, address: u32) -> Option<Place> {
        self.directory.place(address)
    }
}

fn encode(instruction: &Instruction, linked: &Linked, constants: &Constants) -> Result<[u64; 3]> {
    let address = |address: u32| Value::int(address as i32);
    let mut host_call = 0;
    if let Operand::Constant(Constant::HostCall(name)) = instruction.b {
        let name = String::from_utf16_lossy(&linked.unit.texts[name.0 as usize]);
        host_call = host_calls::number_of(&name)
            .ok_or_else(|| Error::Internal(format!("no host call is named {name}")))?;
    }
    let mut words = instruction.encode(|constant| match constant {
        Constant::Value(value) => value,
        Constant::Text(text) => constants.atoms[text.0 as usize],
        Constant::Cell(cell) => address(constants.first_cell + cell),
        Constant::CellAt(cell) => address(cell),
        Constant::Runtime(binding) => address(BUILTIN_CELLS + binding as u32),
        Constant::Function(function) => address(linked.records[function as usize]),
        Constant::Shape(shape) => address(constants.shapes[shape as usize]),
        Constant::HostCall(_) => address(host_call),
    });
    let has_cache = matches!(
        instruction.op,
        Op::GetGlobal | Op::GetProperty | Op::GetLength | Op::SetProperty | Op::DefineProperty
    );
    if has_cache && instruction.op.info().extra == Extra::Unused {
        words[2] = EMPTY_CACHE.into();
    }
    Ok(words)
}
