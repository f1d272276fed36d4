//! Goes from one segment to another, with the live values in the stack where the collector and the
//! interpreter expect them.

use super::memory::CLASS_COUNT;
use super::state::{Slot, Spot, State};
use super::{ALWAYS, Builder};
use crate::specialise::graph::{BlockId, End, Operation, Val};
use crate::specialise::types::Type;
use lateral_vm_shader::lane::FIRST_SEGMENT;

/// What a segment knows of a slot at its start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Known {
    ty: Type,
    /// The bits of a constant, or with `true` the address of a settled variable.
    fixed: Option<(u64, bool)>,
}

impl Known {
    pub fn varying(ty: Type) -> Self {
        Self { ty, fixed: None }
    }

    pub fn join(self, other: Self, mixed: Type) -> Self {
        let plain = |it: Self| match it.ty {
            Type::Pointer(lateral_vm_shader::layout::TAG_TOKEN) => Type::Boxed(it.ty.tags()),
            ty => ty,
        };
        if self == other {
            self
        } else {
            Self::varying(plain(self).join(plain(other), mixed))
        }
    }

    pub fn widened(self, mixed: Type) -> Self {
        if self.fixed.is_some() {
            self
        } else {
            Self::varying(self.ty.widened(mixed))
        }
    }
}

impl Builder<'_> {
    pub(super) fn describe(&self, value: Val) -> Known {
        let fixed = match self.graph[value].operation {
            Operation::Constant(bits) => Some((bits, false)),
            Operation::Settled(cell) => Some((cell.into(), true)),
            _ => return Known::varying(self.variable_type(value)),
        };
        Known {
            ty: self.ty(value),
            fixed,
        }
    }

    pub(super) fn layout(&self) -> Vec<Option<Known>> {
        self.state
            .slots
            .iter()
            .map(|slot| slot.map(|it| self.describe(it.value)))
            .collect()
    }

    pub(super) fn start_segment(&mut self, root: BlockId) {
        self.state = State {
            block: root,
            ..State::default()
        };
        self.state.memory = [self.marker(); CLASS_COUNT];
    }

    pub(super) fn segment_number(&mut self, root: BlockId) -> Val {
        self.bits(FIRST_SEGMENT + self.graph[root].segment as u32)
    }

    pub(super) fn dispatch_to(&mut self, root: BlockId) {
        let number = self.segment_number(root);
        self.graph[self.state.block].end = End::Dispatch(number);
    }

    pub(super) fn read_slot(&mut self, index: u32, ty: Type) -> Val {
        let index = self.bits(index);
        let boxed = self.sample("slot(base + $0)", Type::Boxed(ty.tags()), &[index]);
        self.unboxed(boxed, ty, ALWAYS)
    }

    pub(super) fn write_slot(&mut self, index: u32, value: Val) {
        let value = match self.fold_of(value) {
            Some(register) => self.frame_word(register, true),
            None => self.boxed(value),
        };
        let index = self.bits(index);
        self.statement("set_slot(base + $0, $1)", &[index, value]);
    }

    /// No guard may follow, since the checkpoint counts on what the stack held.
    pub(super) fn save_slots(&mut self) {
        for index in 0..self.state.slots.len() {
            if let Some(slot) = self.state.slots[index].filter(|slot| !slot.is_saved) {
                self.write_slot(index as u32, slot.value);
            }
        }
        self.state.checkpoint = None;
    }

    /// Saves the slots for a segment that knows this much of them.
    pub(super) fn save_as(&mut self, layout: &[Option<Known>]) {
        for (index, known) in layout.iter().enumerate() {
            // A token that stops being a constant must not stay usable.
            if let Some(value) = self.state.get(Spot::Slot(index))
                && self.fold_of(value).is_some()
                && *known != Some(self.describe(value))
            {
                let unusable = self.boxed(value);
                self.state.set(Spot::Slot(index), unusable);
            }
        }
        self.save_slots();
    }

    /// Keeps collections from copying what the last turn of a loop left in the stack.
    pub(super) fn clear_dead_slots(&mut self, layout: &[Option<Known>]) {
        // A CPU lane's own frame lasts from one iteration to the next.
        let kept = match self.on_gpu() {
            true => 0,
            false => self.frames[0].code.frame_size() as usize,
        };
        let is_live = |index: usize| index < kept || layout.get(index).is_some_and(Option::is_some);
        let end = layout.len().max(kept).max(1);
        for first in (0..end).step_by(32) {
            let live = (0..32)
                .filter(|bit| is_live(first + bit))
                .map(|bit| 1 << bit);
            let inputs = [self.bits(first as u32), self.bits(live.sum())];
            let text = match first + 32 < end {
                true => "clear_dead_slots($0, $0 + 32u, $1)",
                false => "clear_dead_slots($0, row(ROW_HIGH_WATER) - base, $1)",
            };
            self.statement(text, &inputs);
        }
    }

    pub(super) fn restore(&mut self, layout: &[Option<Known>]) {
        for (index, known) in (0..).zip(layout) {
            let slot = known.map(|Known { ty, fixed }| {
                let value = match fixed {
                    Some((cell, true)) => self.settled(cell as u32, ty),
                    Some((bits, false)) => self.constant(bits, ty),
                    None => self.read_slot(index, ty),
                };
                Slot {
                    value,
                    is_saved: true,
                }
            });
            self.state.slots.push(slot);
        }
    }

    pub(super) fn merge_across_segments(&mut self, mut states: Vec<State>) {
        let layouts = states.iter_mut().map(|state| {
            self.within(state, |builder| {
                builder.allocate_all();
                builder.layout()
            })
        });
        let layouts: Vec<_> = layouts.collect();
        let joined = |index: usize| {
            let mixed = self.mixed_type(Spot::Slot(index));
            layouts
                .iter()
                .filter_map(|layout| layout[index])
                .reduce(|a, b| a.join(b, mixed))
        };
        let layout: Vec<_> = (0..layouts[0].len()).map(joined).collect();
        let root = self.graph.add_segment();
        for state in states {
            self.state = state;
            self.save_as(&layout);
            self.dispatch_to(root);
        }
        self.start_segment(root);
        self.restore(&layout);
    }
}
