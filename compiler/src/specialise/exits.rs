//! How the interpreter's frames are rebuilt when compiled code leaves.

use super::graph::{Graph, Operation, Val};
use super::profile::Site;
use super::types::Type;
use lateral_vm_shader::layout::TAG_TOKEN;
use lateral_vm_shader::value::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitKind {
    /// A guess was wrong, or the code had never run.
    Guess,
    /// The instruction has no compiled form.
    Unsupported,
    /// The iteration leaves the loop, or the log is full.
    Routine,
    /// The data is not on the CPU yet.
    Stale,
    NoRoom,
    /// A loop that cannot be resumed has run for too long.
    NoFuel,
}

/// The interpreter's state before an instruction. It stays good until the next write to the heap,
/// since the instructions after it can simply run again.
pub struct Checkpoint {
    /// The live slots that the stack does not hold yet.
    pub slots: Vec<(u32, Val)>,
    /// The words of the objects that those lead to, which do not exist yet.
    pub objects: BTreeMap<Val, Rc<Vec<Val>>>,
    /// The first slot of the innermost frame.
    pub frame: u32,
    pub pc: u32,
}

/// Where a word comes from.
#[derive(Clone, Copy, Debug)]
enum Source {
    Constant(Value),
    Variable(u32),
    Spill(u32, Type),
    /// The tag, and the distance from the first word that the exit allocates.
    Made(u32, u32),
    /// The token that this register of the launched loop starts with.
    Token(u32),
}

#[derive(Debug)]
pub struct Exit {
    pub kind: ExitKind,
    pub pc: u32,
    /// The first slot of the innermost frame, from the frame at which compiled code stopped.
    pub frame: u32,
    pub sites: Vec<Site>,
    slots: Vec<(u32, Source)>,
    words: Vec<Source>,
}

/// What an exit reads.
pub struct Remains<'a> {
    pub spills: &'a [u64],
    pub variable: &'a dyn Fn(u32) -> u64,
    /// The address of the heap copy of a launched loop's frame.
    pub root_frame: u32,
}

impl Checkpoint {
    /// The values that compiled code must spill, in order.
    pub fn spills(&self, graph: &Graph) -> Vec<Val> {
        let words = self
            .objects
            .values()
            .flat_map(|words| words.iter().copied());
        let mut values: Vec<Val> = self
            .slots
            .iter()
            .map(|&(_, value)| value)
            .chain(words)
            .collect();
        values.retain(|&value| graph[value].block.is_some() && !self.objects.contains_key(&value));
        values.sort_unstable();
        values.dedup();
        values
    }
}

impl Exit {
    pub(super) fn new(
        graph: &Graph,
        kind: ExitKind,
        checkpoint: &Checkpoint,
        sites: Vec<Site>,
    ) -> Self {
        let spills = checkpoint.spills(graph);
        let mut starts = BTreeMap::new();
        let mut next = 0;
        for (&object, words) in &checkpoint.objects {
            starts.insert(object, next);
            next += words.len() as u32;
        }
        let source = |value: Val| match (&graph[value].operation, graph[value].ty) {
            (&Operation::Constant(register @ 1..), Type::Pointer(TAG_TOKEN)) => {
                Source::Token(register as u32)
            }
            (&Operation::Constant(bits), ty) => Source::Constant(ty.boxed(bits)),
            (&Operation::Settled(address), _) => Source::Variable(address),
            (Operation::Virtual(..), Type::Pointer(tag)) => Source::Made(tag, starts[&value]),
            (_, ty) => Source::Spill(spills.partition_point(|&it| it < value) as u32, ty),
        };
        let words = checkpoint.objects.values().flat_map(|words| words.iter());
        Self {
            kind,
            pc: checkpoint.pc,
            frame: checkpoint.frame,
            sites,
            slots: checkpoint
                .slots
                .iter()
                .map(|&(slot, value)| (slot, source(value)))
                .collect(),
            words: words.map(|&value| source(value)).collect(),
        }
    }

    pub fn is_for_want_of_room_or_fuel(&self) -> bool {
        matches!(self.kind, ExitKind::NoRoom | ExitKind::NoFuel)
    }

    /// How many words it allocates.
    pub fn words(&self) -> u32 {
        self.words.len() as u32
    }

    /// Fills in the stack from the frame at which compiled code stopped. Returns the words of the
    /// objects that it needs, which must be put at `address`.
    pub fn rebuild(&self, remains: &Remains, stack: &mut [u64], address: u32) -> Vec<u64> {
        let read = |source: Source| match source {
            Source::Constant(value) => value.0,
            Source::Variable(cell) => (remains.variable)(cell),
            Source::Spill(index, ty) => ty.boxed(remains.spills[index as usize]).0,
            Source::Made(tag, distance) => Value::tagged(tag, address + distance).0,
            Source::Token(register) => (remains.variable)(remains.root_frame + register),
        };
        for &(slot, source) in &self.slots {
            stack[slot as usize] = read(source);
        }
        self.words.iter().map(|&source| read(source)).collect()
    }
}
