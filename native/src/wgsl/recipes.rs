//! The table of exits, and the recipes by which `leave_by` rebuilds the interpreter's frames.

use super::Function;
use super::storage::Kept;
use crate::exits::{Cause, Reason};
use crate::graph::{Checkpoint, CheckpointId, ExitId, Val};
use crate::ops::Op;
use crate::types::{Rep, Tags};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::FRAME_LINK;
use lateral_vm_shader::value::{Value, word};
use rustc_hash::FxHashMap;

pub struct Exits {
    /// By the number of the exit. The first ones belong to the segments with the same numbers.
    pub causes: Vec<Option<Cause>>,
    /// Where each exit's recipe starts among the words.
    starts: Vec<u32>,
    words: Vec<u64>,
    written: FxHashMap<(u32, CheckpointId), u32>,
    /// The most that a recipe allocates.
    pub most_words: u32,
}

/// The `MOVE_*` bits and the word that lead to a value.
fn source(function: &Function, checkpoint: &Checkpoint, value: Val) -> (u32, u64) {
    let value = function.graph.root(value);
    let ty = function.graph[value].ty;
    let boxing = match ty.rep {
        Rep::Wide => MOVE_BOXES_WIDE,
        Rep::Float if ty.tags.meets(Tags::INT) => MOVE_BOXES_FLOAT | MOVE_NARROWS,
        Rep::Float => MOVE_BOXES_FLOAT,
        _ => 0,
    };
    match (
        function.graph[value].op,
        function.storage.kept[value.0 as usize],
    ) {
        (Op::Constant(bits), _) => (0, ty.boxed(bits).0),
        (Op::Settled(cell), _) => (MOVE_FROM_VARIABLE, cell.into()),
        (Op::Virtual, _) => {
            let offset = checkpoint.offset_of(value);
            let tag = ty.tags.only().unwrap_or_default();
            (MOVE_FROM_CELLS, Value::tagged(tag, offset).0)
        }
        (Op::ArgumentCount, _) => (MOVE_FROM_SLOT | MOVE_COUNTS, FRAME_LINK.into()),
        (Op::Register(slot), _) | (_, Kept::Home(slot)) => (MOVE_FROM_SLOT | boxing, slot.into()),
        (_, Kept::Halves(slot)) => (MOVE_FROM_SLOT | MOVE_JOINS | boxing, slot.into()),
        (_, Kept::Spill(number)) => (MOVE_FROM_SPILL | boxing, number.into()),
        (op, Kept::Nowhere) => unreachable!("an exit uses a {op:?} that is not kept"),
    }
}

fn recipe(function: &Function, checkpoint: &Checkpoint) -> Vec<u64> {
    let source = |value| source(function, checkpoint, value);
    let catcher = |slot| {
        let frame = (checkpoint.frames.iter()).find(|it| it.exception_slot == Some(slot));
        frame.map_or(0, |it| it.base + 1) << MOVE_CATCHER_SHIFT
    };
    let cell_words = checkpoint
        .virtuals
        .iter()
        .flat_map(|(_, words)| words.iter());
    let cells: Vec<_> = (0..)
        .zip(cell_words)
        .map(|(target, &value)| (target, MOVE_TO_CELLS, source(value)))
        .collect();
    let (mut saves, mut slots) = (Vec::new(), Vec::new());
    for &(target, value) in &checkpoint.slots {
        let (how, mut from) = source(value);
        let is_overwritten = |it: &(u32, Val)| u64::from(it.0) == from;
        // A register that another move writes first waits in the outgoing frame.
        if how & MOVE_FROM_SLOT != 0 && checkpoint.slots.iter().any(is_overwritten) {
            let saved = (MOVE_FROM_SLOT, from);
            let known = saves.iter().position(|&(_, _, it)| it == saved);
            let scratch = function.storage.outgoing + known.unwrap_or(saves.len()) as u32;
            saves.extend(known.is_none().then_some((scratch, 0, saved)));
            from = scratch.into();
        }
        slots.push((target, catcher(target), (how, from)));
    }
    let innermost = checkpoint.frames.last().filter(|_| !checkpoint.is_waiting);
    let moves = (cells.len() + saves.len() + slots.len()) as u32;
    let mut words = vec![
        word(cells.len() as u32, moves),
        innermost.map_or(0, |frame| word(frame.base, frame.pc)),
    ];
    for (target, bits, (how, from)) in cells.into_iter().chain(saves).chain(slots) {
        words.extend([word(bits | how, target), from]);
    }
    words
}

impl Exits {
    pub fn new(segment_end: u32) -> Self {
        Self {
            causes: vec![None; segment_end as usize],
            starts: vec![0; segment_end as usize],
            words: Vec::new(),
            written: FxHashMap::default(),
            most_words: 0,
        }
    }

    /// Gives the exit's number. That of a call or a step is its `continuation`.
    pub fn add(&mut self, function: &Function, exit: ExitId, continuation: Option<u32>) -> u32 {
        let (checkpoint, cause) = function.graph.exits[exit.0 as usize];
        let start = *(self.written.entry((function.key, checkpoint))).or_insert_with(|| {
            let words = recipe(function, function.graph.checkpoint(exit));
            self.most_words = self.most_words.max(Value(words[0]).tag());
            self.words.extend(&words);
            (self.words.len() - words.len()) as u32
        });
        let number = continuation.map_or(self.causes.len(), |it| it as usize);
        if continuation.is_none() {
            self.causes.push(None);
            self.starts.push(0);
        }
        (self.causes[number], self.starts[number]) = (Some(cause), start);
        number as u32
    }

    pub fn table(&self) -> impl Iterator<Item = u64> {
        let entry = |(cause, start): (&Option<Cause>, &u32)| {
            let is_miss = cause.is_some_and(|it| it.reason != Reason::Routine);
            word(
                u32::from(is_miss) * EXIT_IS_MISS,
                self.starts.len() as u32 + start,
            )
        };
        let entries = self.causes.iter().zip(&self.starts).map(entry);
        entries.chain(self.words.iter().copied())
    }
}
