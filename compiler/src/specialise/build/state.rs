//! What is known at a point of the code, and how the states of paths that meet are merged.

use super::memory::CLASS_COUNT;
use super::{ALWAYS, Builder, Entry};
use crate::specialise::exits::Checkpoint;
use crate::specialise::graph::{BlockId, End, Operation, Val};
use crate::specialise::types::Type;
use lateral_vm_shader::bytecode::Operand;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::Value;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Every exit names them all, so the code would grow with their square.
const MAX_SPILLS: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub value: Val,
    /// Whether the stack holds it.
    pub is_saved: bool,
}

impl Slot {
    pub fn new(value: Val) -> Option<Self> {
        Some(Self {
            value,
            is_saved: false,
        })
    }
}

/// A slot, or a word of a virtual object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spot {
    Slot(usize),
    Word(Val, usize),
}

#[derive(Clone)]
pub struct State {
    pub block: BlockId,
    /// The interpreter's stack from the segment's base, with the frames of inlined calls.
    pub slots: Vec<Option<Slot>>,
    /// The words of the virtual objects.
    pub objects: BTreeMap<Val, Rc<Vec<Val>>>,
    /// Those that the current instruction has allocated, and their addresses.
    pub allocated: Vec<(Val, Val)>,
    /// For each class of places, a marker that changes whenever one of them may have.
    pub memory: [Val; CLASS_COUNT],
    /// `None` after a write.
    pub checkpoint: Option<Rc<Checkpoint>>,
    /// Instructions since the checkpoint.
    pub age: u32,
    /// Whether it is starting a lane's next iteration.
    pub is_next_iteration: bool,
}

impl Default for State {
    fn default() -> Self {
        Self {
            block: BlockId::default(),
            slots: Vec::new(),
            objects: BTreeMap::new(),
            allocated: Vec::new(),
            memory: [ALWAYS; CLASS_COUNT],
            checkpoint: None,
            age: 0,
            is_next_iteration: false,
        }
    }
}

impl State {
    pub fn get(&self, spot: Spot) -> Option<Val> {
        match spot {
            Spot::Slot(index) => Some((*self.slots.get(index)?)?.value),
            Spot::Word(object, index) => self.objects.get(&object)?.get(index).copied(),
        }
    }

    pub fn set(&mut self, spot: Spot, value: Val) {
        match spot {
            Spot::Slot(index) => self.slots[index] = Slot::new(value),
            Spot::Word(object, index) => {
                if let Some(words) = self.objects.get_mut(&object) {
                    Rc::make_mut(words)[index] = value;
                }
            }
        }
    }

    pub fn spots(&self) -> Vec<Spot> {
        let slots = (0..self.slots.len()).filter(|&index| self.slots[index].is_some());
        let words = self.objects.iter().flat_map(|(&object, words)| {
            (0..words.len()).map(move |index| Spot::Word(object, index))
        });
        slots.map(Spot::Slot).chain(words).collect()
    }

    /// The virtual objects that these values lead to.
    pub fn reachable(&self, roots: impl Iterator<Item = Val>) -> BTreeMap<Val, Rc<Vec<Val>>> {
        let mut found = BTreeMap::new();
        let mut work: Vec<Val> = roots
            .filter(|root| self.objects.contains_key(root))
            .collect();
        while let Some(value) = work.pop() {
            if let Some(words) = self.objects.get(&value)
                && found.insert(value, Rc::clone(words)).is_none()
            {
                work.extend(words.iter());
            }
        }
        found
    }

    pub fn drop_garbage(&mut self) {
        self.objects = self.reachable(self.slots.iter().flatten().map(|slot| slot.value));
    }

    pub fn replace(&mut self, old: Val, new: Val) {
        for slot in self
            .slots
            .iter_mut()
            .filter(|slot| slot.is_some_and(|it| it.value == old))
        {
            *slot = Slot::new(new);
        }
        for words in self
            .objects
            .values_mut()
            .filter(|words| words.contains(&old))
        {
            for word in Rc::make_mut(words).iter_mut().filter(|word| **word == old) {
                *word = new;
            }
        }
    }
}

impl Builder<'_> {
    pub(super) fn register(&mut self, number: u32) -> Val {
        let spot = Spot::Slot((self.frame().offset + number) as usize);
        // Code may read a register that it has not written, as long as it ignores the value.
        self.state.get(spot).unwrap_or_else(|| self.undefined())
    }

    pub(super) fn set_register(&mut self, number: u32, value: Val) {
        let (index, value) = ((self.frame().offset + number) as usize, self.resolve(value));
        self.state.slots[index] = Slot::new(value);
    }

    /// `B` for 0 and `C` for 1.
    pub(super) fn operand(&mut self, which: usize) -> Val {
        match [self.instruction().b, self.instruction().c][which] {
            Operand::Register(register) => self.register(register.0.into()),
            Operand::Constant(_) => self.literal(Value(self.machine.program(self.pc() + 1))),
            Operand::Unused => self.undefined(),
        }
    }

    /// The value that a storing instruction stores.
    pub(super) fn source(&mut self) -> Val {
        self.register(self.instruction().a as u32)
    }

    /// The consecutive registers that `extra` names, `skipped` further on.
    pub(super) fn listed(&mut self, skipped: u32) -> Vec<Val> {
        let extra = self.instruction().extra;
        let first = (extra & 0xFFFF) + skipped;
        (first..first + (extra >> 16))
            .map(|register| self.register(register))
            .collect()
    }

    /// Completes the instruction with its result.
    pub(super) fn give(&mut self, value: Val) -> Option<()> {
        self.set_register(self.instruction().a as u32, value);
        Some(())
    }

    /// Forgets the running frame's registers but for those that pass the test.
    pub(super) fn keep_registers(&mut self, at: u32, is_live: impl Fn(u32) -> bool) {
        let frame = self.frames.last().expect("code is built inside a frame");
        let always = if frame.is_construction {
            FRAME_ARGUMENTS
        } else {
            // A stack trace names the receiver.
            FRAME_NEW_TARGET
        };
        let packed_end = match frame.entry {
            Entry::Inlined(count) if frame.code.packs_at >= Some(at) => FRAME_ARGUMENTS + count,
            _ => 0,
        };
        for (register, slot) in (0..).zip(&mut self.state.slots[frame.offset as usize..]) {
            let is_packed = (FRAME_ARGUMENTS..packed_end).contains(&register);
            if slot.is_some() && register >= always && !is_packed && !is_live(register) {
                *slot = None;
            }
        }
    }

    pub(super) fn forget_dead(&mut self, at: u32) {
        let code = self.frame().code;
        self.keep_registers(at, |register| code.is_live(at, register));
        self.state.drop_garbage();
    }

    /// Makes exits go to the running frame's instruction `at`.
    pub(super) fn take_checkpoint(&mut self, at: u32) -> Rc<Checkpoint> {
        self.forget_dead(at);
        // A GPU lane starts its iteration again, so it needs none of this.
        let unsaved = (0..).zip(&self.state.slots).filter(|_| !self.on_gpu());
        let mut slots: Vec<(u32, Val)> = unsaved
            .filter_map(|(index, slot)| slot.filter(|it| !it.is_saved).map(|it| (index, it.value)))
            .collect();
        for slot in slots
            .iter_mut()
            .filter(|(_, value)| self.ty(*value) == Type::Double)
        {
            slot.1 = self.graph[slot.1].origin.unwrap_or(slot.1);
        }
        let checkpoint = Rc::new(Checkpoint {
            objects: self.state.reachable(slots.iter().map(|&(_, value)| value)),
            slots,
            frame: self.frame().offset,
            pc: self.frame().code.pc(at),
        });
        if checkpoint.slots.len() > MAX_SPILLS && checkpoint.spills(&self.graph).len() > MAX_SPILLS
        {
            self.refuse::<()>("it has too many variables to compile");
        }
        (self.state.checkpoint, self.state.age) = (Some(Rc::clone(&checkpoint)), 0);
        checkpoint
    }

    /// Does some work in another state than the current one.
    pub(super) fn within<T>(&mut self, state: &mut State, work: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.state, state);
        let result = work(self);
        std::mem::swap(&mut self.state, state);
        result
    }

    /// Makes the current state the one in which these paths go on together.
    pub(super) fn merge(&mut self, mut states: Vec<State>) {
        if let [_] = states[..] {
            self.state = states.remove(0);
            return;
        }
        // A register that one path has not written holds nothing that matters.
        let shortest = states
            .iter()
            .map(|state| state.slots.len())
            .min()
            .unwrap_or(0);
        let is_set = |index: usize| states.iter().all(|state| state.slots[index].is_some());
        let unset: Vec<usize> = (0..shortest).filter(|&index| !is_set(index)).collect();
        for state in &mut states {
            state.slots.truncate(shortest);
            unset.iter().for_each(|&index| state.slots[index] = None);
            state.drop_garbage();
        }
        let segment = |state: &State| self.graph[state.block].segment;
        if states
            .iter()
            .any(|state| segment(state) != segment(&states[0]))
        {
            return self.merge_across_segments(states);
        }
        while self.allocate_differing(&mut states) {}

        let spots = states[0].spots();
        let differs = |spot: &Spot| {
            states
                .iter()
                .any(|state| state.get(*spot) != states[0].get(*spot))
        };
        let differing: Vec<(Spot, Type)> = (spots.into_iter().filter(differs))
            .map(|spot| {
                let types = states
                    .iter()
                    .filter_map(|state| Some(self.variable_type(state.get(spot)?)));
                (
                    spot,
                    types
                        .reduce(|a, b| a.join(b, self.mixed_type(spot)))
                        .unwrap_or(Type::ANY),
                )
            })
            .collect();
        let blocks = states.iter().map(|state| state.block);
        let dominator = blocks
            .reduce(|a, b| self.graph.common_dominator(a, b))
            .unwrap_or_default();
        let block = self.graph.add_block(dominator);
        for state in &mut states {
            self.within(state, |builder| builder.jump(block, &differing));
        }

        self.state = State {
            block,
            ..states.remove(0)
        };
        for other in &states {
            for (slot, theirs) in self
                .state
                .slots
                .iter_mut()
                .flatten()
                .zip(other.slots.iter().flatten())
            {
                slot.is_saved &= theirs.is_saved;
            }
            for class in 0..CLASS_COUNT {
                if self.state.memory[class] != other.memory[class] {
                    self.state.memory[class] = self.here();
                }
            }
            let pair = self
                .state
                .checkpoint
                .as_ref()
                .zip(other.checkpoint.as_ref());
            if !pair.is_some_and(|(mine, theirs)| Rc::ptr_eq(mine, theirs)) {
                self.state.checkpoint = None;
            }
        }
        self.add_phis(&differing);
    }

    /// The type that the value gives a phi.
    pub(super) fn variable_type(&self, value: Val) -> Type {
        match self.ty(value) {
            Type::Pointer(TAG_TOKEN) => Type::Boxed(self.ty(value).tags()),
            _ if self.as_single(value).is_some() => Type::Single,
            ty => ty,
        }
    }

    /// The type for a place that holds ints and doubles.
    pub(super) fn mixed_type(&self, spot: Spot) -> Type {
        let is_in_script = matches!(spot, Spot::Slot(_)) && !self.frame().code.is_builtin();
        if is_in_script {
            Type::Double
        } else {
            Type::Number
        }
    }

    /// Ends the current block, passing the values in the spots as these types.
    pub(super) fn jump(&mut self, target: BlockId, phis: &[(Spot, Type)]) {
        let pass = |&(spot, ty): &(Spot, Type)| {
            let value = self.state.get(spot).unwrap_or_else(|| self.undefined());
            self.convert(value, ty)
        };
        let values = phis.iter().map(pass).collect();
        self.graph[self.state.block].end = End::Jump(target, values);
    }

    pub(super) fn add_phis(&mut self, phis: &[(Spot, Type)]) {
        for &(spot, ty) in phis {
            let phi = self
                .graph
                .add(Operation::Phi, ty, &[], Some(self.state.block));
            let value = if ty == Type::Single {
                self.widened(phi)
            } else {
                phi
            };
            self.state.set(spot, value);
        }
    }

    /// An object stays virtual only where all paths have it, in the same form. Returns whether it
    /// found one that must be allocated.
    fn allocate_differing(&mut self, states: &mut [State]) -> bool {
        let form = |state: &State, value| {
            state
                .objects
                .get(&value)
                .map(|words| (words.len(), words[0]))
        };
        let odd_one = states.iter().enumerate().find_map(|(index, state)| {
            let is_alike = |spot, value| {
                states.iter().all(|other| {
                    other.get(spot) == Some(value) && form(other, value) == form(state, value)
                })
            };
            let virtuals = state
                .spots()
                .into_iter()
                .filter_map(|spot| Some((spot, state.get(spot)?)));
            let mut virtuals = virtuals.filter(|(_, value)| state.objects.contains_key(value));
            virtuals
                .find(|&(spot, value)| !is_alike(spot, value))
                .map(|(_, value)| (index, value))
        });
        odd_one.is_some_and(|(index, value)| {
            self.within(&mut states[index], |builder| builder.real(value));
            true
        })
    }
}
