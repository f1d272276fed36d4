//! Loops: what changes in them, where they can stop, and the tests of splittable ones.

use super::counters::{Counter, Counting, LoopTest};
use super::segments::Known;
use super::state::{Slot, Spot, State};
use super::{Builder, Entry};
use crate::specialise::exits::{Checkpoint, ExitKind};
use crate::specialise::graph::{BlockId, Operation, Val};
use crate::specialise::profile::Site;
use crate::specialise::types::{Tags, Type};
use lateral_vm_shader::opcodes::Op;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The loop's first instruction, and the first slot of its frame.
pub type LoopKey = (Site, u32);

/// Where a virtual object is made.
type Birthplace = (Site, u32);

/// A [`Spot`], named in a way that lasts from one pass to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Variable {
    Slot(usize),
    Word(Birthplace, usize),
}

#[derive(Clone, Default)]
pub struct LoopAssumption {
    /// What changes in it, with a type for the values so far.
    phis: BTreeMap<Variable, Option<Type>>,
    /// The objects that must be allocated before it.
    escaping: BTreeSet<Birthplace>,
    /// The classes of places that it writes.
    pub writes: u32,
    /// Whether it starts a segment, so that a call can return into it or a lane can stop at it.
    pub is_resumable: bool,
    pub counting: Counting,
}

pub struct LoopScope {
    pub key: LoopKey,
    pub preheader: BlockId,
    pub header: BlockId,
    /// Where the guards that have been moved out of it lead.
    pub checkpoint: Rc<Checkpoint>,
    /// Whether its turns are a lane's iterations.
    pub is_launched: bool,
    pub counter: Counter,
}

/// What the ends of a loop's turns must agree with.
struct Header {
    key: LoopKey,
    state: State,
    phis: Vec<(Spot, Type)>,
    /// The root of its segment and what that expects in the stack, if it is resumable.
    resumption: Option<(BlockId, Vec<Option<Known>>)>,
}

impl Header {
    fn slot_phis(&self) -> Vec<(usize, Val)> {
        let in_slot = |&(spot, _): &(Spot, Type)| match spot {
            Spot::Slot(index) => Some((index, self.state.get(spot)?)),
            Spot::Word(..) => None,
        };
        self.phis.iter().filter_map(in_slot).collect()
    }
}

impl Builder<'_> {
    /// The open loops inside a lane's iteration.
    pub(super) fn inner_loops(&self) -> impl Iterator<Item = &LoopScope> {
        self.loops.iter().filter(|scope| !scope.is_launched)
    }

    pub(super) fn assumption(&mut self, key: LoopKey) -> &mut LoopAssumption {
        self.assumptions.loops.entry(key).or_default()
    }

    fn birthplace(&self, object: Val) -> Option<Birthplace> {
        match self.graph[object].operation {
            Operation::Virtual(site, part) => Some((site, part)),
            _ => None,
        }
    }

    fn variable_at(&self, spot: Spot) -> Option<Variable> {
        Some(match spot {
            Spot::Slot(index) => Variable::Slot(index),
            Spot::Word(object, index) => Variable::Word(self.birthplace(object)?, index),
        })
    }

    /// Makes the spot a phi that can take the value. Returns whether it was one already.
    fn admit(&mut self, key: LoopKey, spot: Spot, value: Val) -> bool {
        let (Some(variable), mixed) = (self.variable_at(spot), self.mixed_type(spot)) else {
            return true;
        };
        let ty = self.variable_type(value);
        let phi = self.assumption(key).phis.entry(variable).or_default();
        let joined = phi.map_or(ty, |old| old.join(ty, mixed)).widened(mixed);
        phi.replace(joined) == Some(joined)
    }

    fn phi_type(&self, key: LoopKey, spot: Spot) -> Option<Option<Type>> {
        self.assumptions
            .loops
            .get(&key)?
            .phis
            .get(&self.variable_at(spot)?)
            .copied()
    }

    pub(super) fn build_loop(&mut self, first: u32, last: u32) -> Option<()> {
        self.arrive(first)?;
        let key = (self.site(), self.frame().offset);
        let is_launched = self.frame().entry == Entry::Root && first == self.profile.entry;
        self.expect_writes(key, first..=last, is_launched);
        self.take_checkpoint(first);
        let phis = self.prepare_phis(key);
        let resumption = self
            .assumption(key)
            .is_resumable
            .then(|| self.start_resumable(key));
        let phis = if resumption.is_some() {
            self.prepare_phis(key)
        } else {
            phis
        };

        let checkpoint = self.take_checkpoint(first);
        let preheader = self.state.block;
        let block = self.graph.add_block(preheader);
        self.graph[block].floor = self.graph[block].floor.min(self.loops.len());
        self.jump(block, &phis);
        (self.state.block, self.state.checkpoint) = (block, None);
        self.add_phis(&phis);
        let writes = self.assumption(key).writes;
        self.clobber(writes);
        let counting = self.assumption(key).counting;
        self.loops.push(LoopScope {
            key,
            preheader,
            header: block,
            checkpoint,
            is_launched,
            counter: self.begin_counter(counting),
        });

        let header = Header {
            key,
            state: self.state.clone(),
            phis,
            resumption,
        };
        self.walk(first, last, true);
        for state in self.frame_mut().pending.remove(&first).unwrap_or_default() {
            self.move_to(first);
            self.state = state;
            self.close_turn(&header);
        }
        let scope = self.loops.pop()?;
        self.guard_counter(&scope);
        None
    }

    /// Starts from what the bytecode shows, which spares a pass for each loop.
    fn expect_writes(
        &mut self,
        key: LoopKey,
        instructions: std::ops::RangeInclusive<u32>,
        is_launched: bool,
    ) {
        if self.assumptions.loops.contains_key(&key) {
            return;
        }
        let code = self.frame().code;
        let stepped = &self.launch().stepped;
        let registers: Vec<u32> = match is_launched {
            true => stepped
                .iter()
                .filter(|(_, step)| *step != 0)
                .map(|&(register, _)| register)
                .collect(),
            false => instructions.filter_map(|at| code.written(at)).collect(),
        };
        let slots = registers
            .into_iter()
            .map(|register| (key.1 + register) as usize);
        // A token must stay a constant, to be followed.
        let is_token = |slot: usize| {
            self.state
                .get(Spot::Slot(slot))
                .is_some_and(|it| self.fold_of(it).is_some())
        };
        let phis = slots
            .filter(|&slot| !is_token(slot))
            .map(|slot| (Variable::Slot(slot), None))
            .collect();
        let is_resumable = !is_launched && self.seen().is_long;
        self.assumptions.loops.insert(
            key,
            LoopAssumption {
                phis,
                is_resumable,
                ..Default::default()
            },
        );
    }

    /// Allocates the objects that cannot stay virtual in the loop, and returns its phis.
    fn prepare_phis(&mut self, key: LoopKey) -> Vec<(Spot, Type)> {
        let escaping = self.assumption(key).escaping.clone();
        let must_exist = |builder: &Self, spot| {
            let value = builder.state.get(spot)?;
            let escapes = escaping.contains(&builder.birthplace(value)?);
            (escapes || builder.phi_type(key, spot).is_some()).then_some(value)
        };
        while let Some(object) = self
            .state
            .spots()
            .into_iter()
            .find_map(|spot| must_exist(self, spot))
        {
            self.real(object);
        }
        let mut spots = self.state.spots();
        spots.retain(|&spot| self.phi_type(key, spot).is_some());
        for &spot in &spots {
            if let Some(value) = self.state.get(spot) {
                self.admit(key, spot, value);
            }
        }
        // Two objects from one place share their types, so these are read only now.
        spots
            .into_iter()
            .filter_map(|spot| Some((spot, self.phi_type(key, spot)??)))
            .collect()
    }

    fn start_resumable(&mut self, key: LoopKey) -> (BlockId, Vec<Option<Known>>) {
        self.allocate_all();
        let mut layout = self.layout();
        for (spot, ty) in self.prepare_phis(key) {
            if let Spot::Slot(index) = spot {
                layout[index] = Some(Known::varying(ty));
            }
        }
        let root = self.graph.add_segment();
        self.save_as(&layout);
        self.dispatch_to(root);
        self.start_segment(root);
        self.restore(&layout);
        (root, layout)
    }

    fn close_turn(&mut self, header: &Header) -> Option<()> {
        let is_near =
            self.graph[self.state.block].segment == self.graph[header.state.block].segment;
        if !is_near && header.resumption.is_none() {
            self.assumption(header.key).is_resumable = true;
            self.assumptions.have_changed = true;
            return None;
        }
        if !self.fits(header, is_near) {
            self.assumptions.have_changed = true;
            return None;
        }
        let must_pay = !std::mem::take(&mut self.state.is_next_iteration);
        let is_outermost = self.frames[0].entry == Entry::Root && self.inner_loops().count() == 1;
        let may_collect = must_pay
            && is_outermost
            && header.resumption.is_some()
            && self.launch().collects_in_loops;
        if may_collect {
            self.statement("offer_collection()", &[]);
            self.offers_collections = true;
        }
        match &header.resumption {
            Some((root, layout)) if !is_near || must_pay => {
                let goes_on = if is_near {
                    self.effect("may_turn_again()", Type::Bool, &[])
                } else {
                    self.boolean(false)
                };
                let (yes, no) = self.split(goes_on, false);
                self.state = no?;
                self.save_as(layout);
                if may_collect {
                    self.clear_dead_slots(layout);
                }
                self.dispatch_to(*root);
                self.state = yes?;
            }
            _ if must_pay => {
                self.take_checkpoint(header.key.0.at);
                self.attempt(ExitKind::NoFuel, "spend_fuel()", &[]);
            }
            _ => {}
        }
        self.note_turn(&header.slot_phis());
        self.jump(header.state.block, &header.phis);
        None
    }

    /// Whether the current state is one that the header allows for. If not, the next pass will.
    fn fits(&mut self, header: &Header, is_near: bool) -> bool {
        let key = header.key;
        let is_phi = |spot| header.phis.iter().any(|&(it, _)| it == spot);
        if header.resumption.is_some() {
            self.allocate_all();
        }
        for &(spot, _) in &header.phis {
            match (self.state.get(spot), spot) {
                (Some(value), _) => drop(self.real(value)),
                // A call has run over a register that only seems to be live.
                (None, Spot::Slot(index)) => self.state.slots[index] = Slot::new(self.undefined()),
                (None, Spot::Word(..)) => {}
            }
        }
        let form = |state: &State, object: &Val| {
            state
                .objects
                .get(object)
                .map(|words| (words.len(), words[0]))
        };
        let lost = header
            .state
            .objects
            .keys()
            .filter(|it| form(&self.state, it) != form(&header.state, it));
        let lost: Vec<Birthplace> = lost.filter_map(|&object| self.birthplace(object)).collect();
        if !lost.is_empty() {
            self.assumption(key).escaping.extend(lost);
            return false;
        }
        let mut fits = true;
        for spot in header.state.spots() {
            let (Some(old), Some(new)) = (header.state.get(spot), self.state.get(spot)) else {
                continue;
            };
            let stays = match (spot, &header.resumption) {
                (Spot::Slot(index), Some((_, layout))) if !is_near => layout[index]
                    .is_some_and(|it| it.join(self.describe(new), self.mixed_type(spot)) == it),
                (Spot::Slot(index), _) => {
                    let is_saved =
                        |state: &State| state.slots[index].is_some_and(|slot| slot.is_saved);
                    old == new && (is_saved(&self.state) || !is_saved(&header.state))
                }
                _ => old == new,
            };
            if is_phi(spot) {
                let assumed = header
                    .phis
                    .iter()
                    .find(|&&(it, _)| it == spot)
                    .map(|&(_, ty)| ty);
                self.admit(key, spot, new);
                fits &= self.phi_type(key, spot) == Some(assumed);
            } else if !stays {
                self.admit(key, spot, new);
                fits = false;
            }
        }
        fits
    }

    pub(super) fn loop_test(&mut self, op: Op) -> Option<()> {
        let (code, at) = (self.frame().code, self.frame().at);
        let body = code.jump_target(at)?;
        if self.frame().entry == Entry::Root && body == self.profile.entry {
            return self.finish_iteration();
        }
        if self.slow_context().is_some() {
            return self.unsupported("a loop's test compares things that are not numbers");
        }
        let (left, right) = (
            self.operand_with(0, Tags::NUMBER)?,
            self.operand_with(1, Tags::NUMBER)?,
        );
        let or_equal = op == Op::LoopIfLessEqual;
        let goes_on = self.is_less(left, right, or_equal);
        if let Some(scope) = self.loops.last_mut() {
            scope.counter.test = Some(LoopTest {
                lesser: left,
                greater: right,
                or_equal,
                condition: goes_on,
            });
        }
        let (yes, no) = self.split(goes_on, false);
        if let Some(state) = yes {
            self.state = state;
            self.go_to(body);
        }
        self.state = no?;
        Some(())
    }
}
