//! Loads and stores, with the checks that a lane needs around them, and variables.

use super::nodes::key;
use super::state::Spot;
use super::{ALWAYS, Builder};
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::{Operation, Val};
use crate::specialise::types::{Tags, Type};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;

/// Places of different classes are never the same, so a store leaves the others known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Class(pub usize);

/// Variables and properties are spread over this many classes each, by their word.
const SPREAD: usize = 8;
pub const CLASS_COUNT: usize = Class::PROPERTIES.0 + SPREAD;

impl Class {
    pub const HEADER: Self = Self(0);
    /// The prototype and the spill.
    pub const LINKS: Self = Self(1);
    /// An array's block.
    pub const ELEMENTS: Self = Self(2);
    pub const LENGTH: Self = Self(3);
    pub const ELEMENT: Self = Self(4);
    pub const TYPED: Self = Self(5);
    pub const TEXT: Self = Self(6);
    /// What an intrinsic reads, which may be anything.
    pub const RAW: Self = Self(7);
    pub const PROTECTORS: Self = Self(8);
    pub const VARIABLES: Self = Self(9);
    pub const PROPERTIES: Self = Self(9 + SPREAD);
    pub const ALL_VARIABLES: u32 = ((1 << SPREAD) - 1) << Self::VARIABLES.0;
    pub const ALL_PROPERTIES: u32 = ((1 << SPREAD) - 1) << Self::PROPERTIES.0;

    pub fn variable(word: u32) -> Self {
        Self(Self::VARIABLES.0 + word as usize % SPREAD)
    }

    pub fn property(slot: u32) -> Self {
        Self(Self::PROPERTIES.0 + slot as usize % SPREAD)
    }

    pub const fn bit(self) -> u32 {
        1 << self.0
    }

    /// The `WRITES_*` kinds of store that can change it.
    fn writers(self) -> u32 {
        WRITES_ANYTHING
            | match self {
                Self::RAW => u32::MAX,
                Self::ELEMENTS | Self::LENGTH => WRITES_LENGTHS,
                Self::ELEMENT => WRITES_ELEMENTS,
                Self::TYPED => WRITES_TYPED,
                _ if self.bit() & Self::ALL_VARIABLES != 0 => WRITES_VARIABLES,
                _ if self.bit() & Self::ALL_PROPERTIES != 0 => WRITES_PROPERTIES,
                _ => 0,
            }
    }

    /// Whether it can be in a large cell, whose pages may not be on the CPU.
    fn may_be_large(self) -> bool {
        matches!(self, Self::ELEMENT | Self::TYPED | Self::RAW)
    }
}

#[derive(Clone, Copy)]
pub struct Place {
    pub cell: Val,
    pub offset: Val,
    pub class: Class,
    /// Which of the site's [`Homes`](crate::specialise::profile::Homes) tells where the cell is.
    pub side: usize,
    /// What makes it safe to use.
    pub proof: Val,
    /// For a narrow element, its first byte in the word and its size.
    pub part: Option<(Val, u32)>,
}

impl Place {
    pub fn new(cell: Val, offset: Val, class: Class) -> Self {
        Self {
            cell,
            offset,
            class,
            side: 0,
            proof: ALWAYS,
            part: None,
        }
    }

    pub fn word(builder: &mut Builder, cell: Val, offset: u32, class: Class) -> Self {
        Self::new(cell, builder.bits(offset), class)
    }

    /// For a cell that the receiver leads to.
    pub fn beyond(self) -> Self {
        Self { side: 1, ..self }
    }

    pub fn after(self, proof: Val) -> Self {
        Self { proof, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Heap,
    Arena,
    Either,
}

/// A place that has been checked.
pub struct Checked {
    pub address: Val,
    pub home: Home,
    pub is_claimed: bool,
    pub proof: Val,
}

const LOAD: &str = "load";

impl Builder<'_> {
    /// Notes that places of these classes may have changed.
    pub(super) fn clobber(&mut self, classes: u32) {
        if classes == 0 {
            return;
        }
        let marker = self.marker();
        for (class, version) in self.state.memory.iter_mut().enumerate() {
            if (classes | Class::RAW.bit()) >> class & 1 != 0 {
                *version = marker;
            }
        }
        for scope in &self.loops {
            let writes = &mut self.assumptions.loops.entry(scope.key).or_default().writes;
            self.assumptions.have_changed |= classes & !*writes != 0;
            *writes |= classes;
        }
    }

    /// Notes a write that the interpreter must not make again.
    pub(super) fn commit(&mut self, classes: u32) {
        self.clobber(classes);
        self.state.checkpoint = None;
    }

    fn virtual_spot(&self, cell: Val, offset: Val) -> Option<Spot> {
        let spot = Spot::Word(self.resolve(cell), self.int_of(offset)? as usize);
        self.state.get(spot).map(|_| spot)
    }

    /// Where the cell is, if that is known without a test.
    fn known_home(&self, cell: Val) -> Home {
        match self.graph[cell].block {
            None => Home::Heap,
            _ if self.own_cells.contains(&cell) => Home::Arena,
            _ => Home::Either,
        }
    }

    /// Guards that the cell is where those at this site have been.
    fn find_home(&mut self, cell: Val, side: usize) -> Option<(Home, Val)> {
        let (known, seen) = (self.known_home(cell), self.seen().homes[side]);
        if known != Home::Either
            || seen.in_arena == seen.in_heap
            || self.is_distrusted()
            || (seen.in_heap && !self.on_gpu())
        {
            return Some((known, ALWAYS));
        }
        let in_arena = self.test("$0 >= ARENA_BASE", &[cell]);
        let expected = if seen.in_arena {
            in_arena
        } else {
            self.not(in_arena)
        };
        Some((
            if seen.in_arena {
                Home::Arena
            } else {
                Home::Heap
            },
            self.guard(expected)?,
        ))
    }

    pub(super) fn is_shared(&mut self, cell: Val) -> Val {
        let cell = self.resolve(cell);
        if self.state.objects.contains_key(&cell) || self.own_cells.contains(&cell) {
            return self.boolean(false);
        }
        let (cell, here) = (self.address_of(cell), self.here());
        self.test("is_shared($0)", &[cell, here])
    }

    /// The address in a pointer.
    pub(super) fn address_of(&mut self, value: Val) -> Val {
        match self.ty(value) {
            Type::Pointer(_) => self.real(value),
            _ => self.low_half(value),
        }
    }

    fn may_be_written(&self, class: Class) -> bool {
        self.launch().writes & class.writers() != 0
    }

    fn bytes_of(&mut self, place: &Place) -> [Val; 2] {
        let (byte, count) = place.part.unwrap_or_else(|| (self.bits(0), 1));
        [byte, self.bits(count)]
    }

    /// Whether one test, outside the loops, should do for all the pages of an array.
    fn checks_whole_cell(&self, class: Class) -> bool {
        matches!(class, Class::ELEMENT | Class::TYPED) && !self.is_distrusted()
    }

    /// Guards that no other iteration has used the place in a way that conflicts.
    fn claim(&mut self, place: &Place, address: Val, proof: Val, writes: bool) -> Option<Val> {
        let [byte, bytes] = self.bytes_of(place);
        let homes = self.seen().homes[place.side];
        let is_owned = homes.has_windows
            && !(homes.has_marks || homes.is_untracked || homes.in_arena)
            && self.seen().failures == 0;
        let is_element = matches!(place.class, Class::ELEMENT | Class::TYPED);
        if !(is_owned && is_element && self.launch().has_windows) {
            // To claim a cell's structure early is unlikely to cause a conflict that would not have come.
            let is_structure = [Class::HEADER, Class::LINKS, Class::ELEMENTS, Class::LENGTH]
                .contains(&place.class);
            if !writes && is_structure && self.seen().failures == 0 {
                let turn = self.this_iteration();
                let is_claimed = self.test("may_use($0, 0u, 1u, false)", &[address, proof, turn]);
                return self.guard(is_claimed);
            }
            let inputs = [address, byte, bytes, self.boolean(writes), proof];
            return Some(self.attempt(ExitKind::Guess, "may_use($0, $1, $2, $3)", &inputs));
        }
        let (cell, turn) = (self.real(place.cell), self.this_iteration());
        let entry = self.compute("windows_of($0)", Type::INT, &[cell]);
        let first = self.compute("first_window($0)", Type::ANY, &[entry]);
        let size = self.compute("window_bytes($0)", Type::INT, &[entry]);
        let start = self.compute(
            "$0 + u64(iteration) * u64($1)",
            Type::ANY,
            &[first, size, turn],
        );
        let limit = self.compute("u64($0 - min($0, $1 - 1u))", Type::ANY, &[size, bytes]);
        let is_own = self.test(
            "(u64($0) << 3u) + u64($1) - $2 < $3",
            &[address, byte, start, limit],
        );
        let passed = self.guard(is_own)?;
        self.statement(
            if writes {
                "note_effects(HAS_WRITTEN)"
            } else {
                "note_effects(HAS_READ)"
            },
            &[],
        );
        Some(self.later(proof, passed))
    }

    pub(super) fn check_read(&mut self, place: Place) -> Option<Checked> {
        let cell = self.real(place.cell);
        let may_conflict = self.may_be_written(place.class);
        let (home, mut proof) = match self.on_gpu() || may_conflict {
            true => self.find_home(cell, place.side)?,
            false => (self.known_home(cell), ALWAYS),
        };
        proof = self.later(proof, place.proof);
        let address = self.plus(cell, place.offset);
        let is_own = home == Home::Arena || self.own_cells.contains(&cell);
        if !self.on_gpu() && !is_own && place.class.may_be_large() {
            let is_here = match self.checks_whole_cell(place.class) {
                true => self.test("is_all_here($0)", &[cell]),
                false => self.test("!is_stale($0)", &[address, proof]),
            };
            let passed = self.guard_as(ExitKind::Stale, is_here)?;
            proof = self.later(proof, passed);
        }
        let homes = self.seen().homes[place.side];
        let has_marks = homes.has_marks || homes.has_windows || self.seen().failures > 0;
        let is_claimed = may_conflict && !is_own && has_marks;
        if is_claimed {
            proof = self.claim(&place, address, proof, false)?;
        } else if may_conflict && !is_own {
            let has_none = match place.class {
                Class::ELEMENT | Class::TYPED => self.test("is_untracked_cell($0)", &[cell]),
                _ => self.test("!is_tracked($0)", &[address, proof]),
            };
            self.guard(has_none)?;
        }
        Some(Checked {
            address,
            home,
            is_claimed,
            proof,
        })
    }

    pub(super) fn check_write(&mut self, place: Place) -> Option<Checked> {
        let cell = self.real(place.cell);
        let (home, proof) = self.find_home(cell, place.side)?;
        let proof = self.later(proof, place.proof);
        let address = self.plus(cell, place.offset);
        let is_own = home == Home::Arena || self.own_cells.contains(&cell);
        let kind = place.class.writers() & !WRITES_ANYTHING;
        let kind = if kind.is_power_of_two() && kind != WRITES_LENGTHS {
            kind
        } else {
            0
        };
        let is_claimed = !is_own && self.launch().writes & (kind | WRITES_ANYTHING) != 0;
        // Tracked pages are never stale.
        if is_claimed {
            self.claim(&place, address, proof, true)?;
        } else if !is_own {
            self.attempt(ExitKind::Guess, "!is_shared($0)", &[address, proof]);
        }
        Some(Checked {
            address,
            home,
            is_claimed,
            proof,
        })
    }

    fn read(&mut self, address: Val, home: Home, order: [Val; 2]) -> Val {
        let text = match home {
            Home::Arena if self.on_gpu() => "arena[arena_index($0)]",
            Home::Either if self.on_gpu() => "peek($0)",
            _ => "heap[$0]",
        };
        self.compute(text, Type::ANY, &[address, order[0], order[1]])
    }

    pub(super) fn load(&mut self, place: Place) -> Option<Val> {
        if let Some(spot) = self.virtual_spot(place.cell, place.offset) {
            return self.state.get(spot);
        }
        let (cell, version) = (self.real(place.cell), self.state.memory[place.class.0]);
        let key = key(LOAD, &[cell, place.offset, version]);
        if let Some(known) = self.recall(&key) {
            return Some(known);
        }
        let Checked {
            address,
            home,
            proof,
            ..
        } = self.check_read(place)?;
        let value = self.read(address, home, [version, proof]);
        self.remember(key, value, self.state.block);
        Some(value)
    }

    /// Lets later loads of the place use the value that is in it now.
    pub(super) fn note_contents(&mut self, place: Place, value: Val) {
        let key = key(
            LOAD,
            &[
                self.resolve(place.cell),
                place.offset,
                self.state.memory[place.class.0],
            ],
        );
        self.remember(key, value, self.state.block);
    }

    /// A word that never changes, of a cell that is known to have it.
    pub(super) fn fixed_word(&mut self, cell: Val, offset: u32, proof: Val) -> Val {
        let index = self.bits(offset);
        if let Some(value) = self
            .virtual_spot(cell, index)
            .and_then(|spot| self.state.get(spot))
        {
            return value;
        }
        let cell = self.real(cell);
        // Lengths and addresses are left out, so that the same code serves other inputs.
        let known = match (&self.graph[cell].operation, self.ty(cell)) {
            (&Operation::Settled(variable), Type::Pointer(TAG_OBJECT)) => {
                let object = self.machine.heap(variable) as u32;
                let is_code = offset == FUNCTION_CODE
                    && Value(self.machine.heap(object)).tag() & OBJECT_CALLABLE != 0;
                (offset == 0 || is_code).then_some(object)
            }
            (&Operation::Constant(address), _) if offset == 0 => Some(address as u32),
            _ => None,
        };
        if let Some(address) = known {
            return self.word(self.machine.heap(address + offset));
        }
        let address = self.plus(cell, index);
        self.read(address, self.known_home(cell), [ALWAYS, proof])
    }

    /// A word of a small cell that no other lane writes.
    pub(super) fn own_word(&mut self, cell: Val, offset: u32, class: Class) -> Val {
        let place = Place::word(self, cell, offset, class);
        if let Some(value) = self
            .virtual_spot(cell, place.offset)
            .and_then(|spot| self.state.get(spot))
        {
            return value;
        }
        let (cell, version) = (self.real(cell), self.state.memory[class.0]);
        self.recall(&key(LOAD, &[cell, place.offset, version]))
            .unwrap_or_else(|| {
                let (address, here) = (self.plus(cell, place.offset), self.here());
                self.read(address, self.known_home(cell), [version, here])
            })
    }

    /// Stores each value, once all the places have passed their checks.
    pub(super) fn store_all(&mut self, stores: &[(Place, Val)]) -> Option<()> {
        for &(_, value) in stores {
            self.refuse_token(value)?;
        }
        let spots: Vec<_> = stores
            .iter()
            .map(|(place, _)| self.virtual_spot(place.cell, place.offset))
            .collect();
        if spots.iter().all(Option::is_some) {
            for (spot, &(_, value)) in spots.into_iter().flatten().zip(stores) {
                self.state.set(spot, self.resolve(value));
            }
            return Some(());
        }
        let mut ready = Vec::new();
        for &(place, value) in stores {
            let checked = self.check_write(place)?;
            let boxed = self.boxed(value);
            let may_escape =
                checked.home != Home::Arena && self.ty(boxed).tags().meets(Tags::POINTER);
            if may_escape {
                self.reserve_room(1);
            }
            ready.push((checked, boxed, may_escape));
        }
        for (&(place, value), (checked, boxed, may_escape)) in stores.iter().zip(ready) {
            self.write(&checked, boxed, may_escape);
            self.commit(place.class.bit());
            if place.class != Class::RAW {
                self.note_contents(place, self.resolve(value));
            }
        }
        Some(())
    }

    pub(super) fn write(&mut self, place: &Checked, word: Val, may_escape: bool) {
        let text = match place.home {
            _ if may_escape => "put_word($0, $1)",
            Home::Arena => "poke_new($0, $1)",
            Home::Either => "poke($0, $1)",
            Home::Heap => "heap[$0] = $1",
        };
        self.statement(text, &[place.address, word]);
    }

    pub(super) fn store(&mut self, place: Place, value: Val) -> Option<()> {
        self.store_all(&[(place, value)])
    }

    pub(super) fn is_protected(&mut self, promise: u32) -> Val {
        let inputs = [self.bits(promise), self.state.memory[Class::PROTECTORS.0]];
        self.test("is_protected($0)", &inputs)
    }

    /// Completes a read of a place in which a hole needs the slow path.
    pub(super) fn give_loaded(&mut self, value: Val) -> Option<()> {
        let mut value = value;
        if self.slow_context().is_none() {
            value = self.guess(value, self.seen().result - Tags::HOLE)?;
        }
        let is_set = self.has_tags(value, Tags::ALL - Tags::HOLE);
        let proof = self.require(is_set)?;
        value = self.unboxed(
            value,
            Type::Boxed(self.ty(value).tags() - Tags::HOLE),
            proof,
        );
        value = self.guess(value, self.seen().result - Tags::HOLE)?;
        self.give(value)
    }

    /// Reads the place or writes the instruction's source to it, unless it is being folded.
    pub(super) fn access(&mut self, place: Place, writes: bool) -> Option<()> {
        if self.is_folded_here() {
            return self.access_folded(place, 0, writes);
        }
        if writes {
            let value = self.source();
            return self.store(place, value);
        }
        let value = self.load(place)?;
        self.give_loaded(value)
    }

    fn settled_variable(&mut self, cell: u32) -> Option<Val> {
        let value = Value(self.machine.heap(cell));
        let ty = match value.tag() {
            _ if !self.machine.is_assigned_once(cell) => return None,
            TAG_HOLE | TAG_TOKEN => return None,
            TAG_UNDEFINED | TAG_NULL | TAG_BOOLEAN => return Some(self.literal(value)),
            TAG_INT if value.payload() as i32 >= 0 => Type::NATURAL,
            TAG_INT => Type::INT,
            tag @ TAG_STRING.. => Type::Pointer(tag),
            _ => Type::Double,
        };
        Some(self.settled(cell, ty))
    }

    pub(super) fn variable(&mut self, op: Op) -> Option<()> {
        let (b, c) = (self.operand(0), self.operand(1));
        let place = match op {
            Op::GetCell | Op::SetCell => {
                let cell = self.int_of(b)?;
                if let Some(value) = self.settled_variable(cell).filter(|_| op == Op::GetCell) {
                    return self.give(value);
                }
                Place::word(self, b, 0, Class::variable(cell))
            }
            Op::GetCaptured => {
                let closure = self.register(FRAME_CALLEE);
                let closure = self.unboxed(closure, Type::Pointer(TAG_OBJECT), ALWAYS);
                let scope = self.fixed_word(closure, FUNCTION_SCOPE, self.frame().proof);
                let scope = self.unboxed(scope, Type::Pointer(TAG_BLOCK), ALWAYS);
                Place::new(scope, b, Class::variable(self.int_of(b)?))
            }
            _ => {
                let scope = self.unboxed(b, Type::Pointer(TAG_BLOCK), ALWAYS);
                let Some(word) = self.int_of(c) else {
                    return self.unsupported("it uses `eval`");
                };
                Place::new(scope, c, Class::variable(word))
            }
        };
        self.access(place, matches!(op, Op::SetCell | Op::SetScoped))
    }
}
