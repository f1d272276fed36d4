//! Loads and stores, with the checks that lanes, the GPU's mirror and the collector need.

use super::merges::Holder;
use super::*;

/// A cell, an offset in bytes and an index, as `Op::Load` takes them.
pub type Address = [Val; 3];

/// The half of an object's header that has its class and `OBJECT_CALLABLE`. Its other bits change.
pub const CLASS_BITS: Place = Place::word(0, Alias::FIXED).high_half();
pub const HEADER: Place = Place::word(0, Alias::HEADER);
pub const PROTOTYPE: Place = Place::word(OBJECT_PROTOTYPE, Alias::STRUCTURE);
pub const CODE: Place = Place::word(FUNCTION_CODE, Alias::FIXED);
pub const SCOPE: Place = Place::word(FUNCTION_SCOPE, Alias::FIXED);
/// The length of a string, or of any other cell that keeps its size.
pub const FIXED_LENGTH: Place = Place::word(0, Alias::FIXED).low_half();

impl Builder<'_> {
    pub fn start_of(&mut self, cell: Val) -> Address {
        let zero = self.int(0);
        [cell, zero, zero]
    }

    /// For a place that does not count from a cell.
    pub fn absolute(&mut self, index: Val) -> Address {
        [self.word(Value::UNDEFINED), self.int(0), index]
    }

    /// The cell that an int is the address of. It must never move.
    pub fn fixed_cell(&mut self, address: u32) -> Val {
        self.word(Value::int(address as i32))
    }

    /// Moves a constant index into the place, so that the same word always has the same name.
    fn normalised(&mut self, mut place: Place, [cell, offset, index]: Address) -> (Place, Address) {
        let zero = self.int(0);
        let mut parts = [offset, index];
        for (part, scale) in parts.iter_mut().zip([1, place.width.bytes()]) {
            if let Some(small @ 0..0x0800_0000) = self.constant_int(*part) {
                place.bytes += small as u32 * scale;
                *part = zero;
            }
        }
        (place, [self.resolved(cell), parts[0], parts[1]])
    }

    /// The word of a virtual cell that an access names, if that is known.
    fn virtual_word(&self, place: Place, [cell, offset, index]: Address) -> Option<Holder> {
        let number = place.bytes as usize / 8;
        let is_constant = [offset, index].map(|it| self.constant_int(it)) == [Some(0); 2];
        let fits = is_constant && number < self.state.words(cell)?.len();
        (fits && matches!(place.width, Width::Word | Width::I32))
            .then_some(Holder::Word(cell, number))
    }

    /// What the value is just now, if the compiler can look.
    pub fn sample(&self, value: Val) -> Option<Value> {
        let root = self.graph.root(value);
        let constant = || self.graph.constant(root).map(Value);
        let sample = self.samples.get(&root).copied().or_else(constant);
        sample.filter(|it| it.is_pointer() && self.ty(root).rep == Rep::Tagged)
    }

    /// The value of a word that will not change. A cell that may move is still `loaded`.
    fn settled(&mut self, value: Value, loaded: impl FnOnce(&mut Self, Type) -> Val) -> Val {
        let is_key = matches!(value.tag(), TAG_STRING | TAG_SYMBOL);
        let is_atom =
            is_key && self.machine.heap(value.payload() + KEY_WORD) as u32 == value.payload();
        if !value.is_pointer() || is_atom {
            return self.literal(value);
        }
        let node = loaded(self, Type::tagged(Tags::of(value.tag())));
        self.samples.insert(self.graph.root(node), value);
        node
    }

    /// The value of a top-level variable, if it has its only one.
    pub fn settled_variable(&mut self, cell: u32) -> Option<Val> {
        let value = Value(self.machine.heap(cell));
        (value != Value::HOLE && self.machine.is_assigned_once(cell))
            .then(|| self.settled(value, |this, ty| this.floating(Op::Settled(cell), ty)))
    }

    pub fn runtime(&mut self, binding: Runtime) -> Val {
        let cell = BUILTIN_CELLS + binding as u32;
        let value = Value(self.machine.heap(cell));
        self.settled(value, |this, ty| this.floating(Op::Settled(cell), ty))
    }

    fn half(&mut self, word: Val, place: Place, ty: Type) -> Val {
        let word = self.boxed(word);
        let op = [Op::Low, Op::High][place.bytes as usize % 8 / 4];
        self.compute(op, &[word], ty)
    }

    /// A load with no claim, which is not moved above `after`.
    pub fn peek(&mut self, place: Place, address: Address, ty: Type, after: BlockId) -> Val {
        let (place, mut address) = self.normalised(place, address);
        if let Some(word) = (self.virtual_word(place, address)).and_then(|it| self.state.held(it)) {
            return match place.width {
                Width::Word => word,
                _ => self.half(word, place, ty),
            };
        }
        address[0] = self.boxed(address[0]);
        address[0] = self.known(address[0]);
        let load = |this: &mut Self, ty| this.compute_after(Op::Load(place), &address, ty, after);
        let is_fixed = place.alias == Alias::FIXED && address == self.start_of(address[0]);
        let Some(cell) = self.sample(address[0]).filter(|_| is_fixed) else {
            return load(self, ty);
        };
        let word = self.machine.heap(cell.payload() + place.bytes / 8);
        match place.width {
            Width::Word if ty == Type::BITS => self.word(Value(word)),
            Width::Word => self.settled(Value(word), load),
            _ => self.int((word >> (place.bytes % 8 * 8)) as i32),
        }
    }

    /// Whether the place may be in a large cell, whose pages can be stale.
    fn may_be_stale(&self, place: Place) -> bool {
        let is_content = [Alias::ELEMENT, Alias::TYPED, Alias::RAW].contains(&place.alias);
        self.conditions.has_mirror && is_content
    }

    pub fn fetch(&mut self, place: Place, address: Address) {
        let (place, mut address) = self.normalised(place, address);
        if self.may_be_stale(place) && self.virtual_word(place, address).is_none() {
            address[0] = self.boxed(address[0]);
            self.compute_here(Op::Fetch(place), &address, Type::NOTHING);
        }
    }

    /// A load that a launch must know of.
    pub fn load_at(&mut self, place: Place, address: Address, ty: Type, after: BlockId) -> Val {
        let (place, mut address) = self.normalised(place, address);
        let mut after = match self.may_be_stale(place) {
            true => self.block,
            false => after,
        };
        let is_shared =
            self.conditions.in_lane && place.alias.writers() & self.conditions.writes != 0;
        if is_shared && self.virtual_word(place, address).is_none() {
            address[0] = self.boxed(address[0]);
            address[0] = self.known(address[0]);
            let is_near =
                address == self.start_of(address[0]) && place.bytes / 8 < LARGE_CELL_WORDS;
            let proof = match self.may_claim(SEEN_TRACKED) {
                true => None,
                false if self.conditions.on_gpu => {
                    let is_own = self.compute_after(Op::IsOwn, &address[..1], Type::BOOL, after);
                    if self.truth(is_own) != Some(true) {
                        return self.compute_after(Op::LoadUntracked(place), &address, ty, after);
                    }
                    Some(self.proof(is_own))
                }
                false => self.guess_home(Op::IsUntracked(!is_near), address[0], after),
            };
            match proof {
                Some(proof) => after = after.max(proof),
                None => return self.compute_after(Op::LoadShared(place), &address, ty, after),
            }
        }
        self.fetch(place, address);
        self.peek(place, address, ty, after)
    }

    /// Whether the instruction in hand is likely to need a claim, which this `SEEN_*` flag would show.
    pub fn may_claim(&self, flag: u32) -> bool {
        self.conditions.in_lane && (self.seen().has(flag) || self.strikes() > 0)
    }

    /// Guards a test of where a cell is, unless it is known to fail. Gives the block from which it holds.
    fn guess_home(&mut self, op: Op, cell: Val, after: BlockId) -> Option<BlockId> {
        let test = self.compute_after(op, &[cell], Type::BOOL, after);
        (self.truth(test) != Some(false)).then(|| self.guard(test))?
    }

    /// Makes later loads of the word give this value.
    pub fn remember_word(&mut self, place: Place, address: Address, value: Val) {
        self.remember(Op::Load(place), &address, value);
        if self.conditions.in_lane {
            self.remember(Op::LoadShared(place), &address, value);
        }
        if self.conditions.on_gpu {
            self.remember(Op::LoadUntracked(place), &address, value);
        }
    }

    /// The tests that the cell has passed must make the load safe.
    pub fn load(&mut self, place: Place, cell: Val, ty: Type) -> Val {
        let address = self.start_of(cell);
        self.load_at(place, address, ty, ENTRY)
    }

    /// Like [`Self::load`], with all that has been learnt of the result.
    pub fn read(&mut self, place: Place, cell: Val, ty: Type) -> Val {
        let loaded = self.load(place, cell, ty);
        self.known(loaded)
    }

    pub fn reload(&mut self, place: Place) -> Val {
        self.effect(Op::Reload(place), &[], Type::tagged(self.any_tags()))
    }

    /// Writes a boxed value to a slot of a frame. The interpreter's state does not depend on it.
    pub fn store_slot(&mut self, space: Space, slot: u32, value: Val) {
        let place = Place::in_space(space, slot, Alias::RAW);
        let zero = self.int(0);
        let [cell, offset, index] = self.absolute(zero);
        let inputs = [cell, offset, index, value];
        self.effect(Op::Store(place), &inputs, Type::NOTHING);
    }

    /// Notes a change that the interpreter could see.
    pub fn clobber(&mut self, aliases: u64) {
        let aliases = aliases & self.frame().writes;
        self.forget(aliases);
        self.state.checkpoint = None;
        if let Some(open) = self.loops.last_mut() {
            open.writes |= aliases;
        }
    }

    /// Makes several stores as one effect: no exit comes after the first. `kind` is the `WRITES_*`
    /// that a launch must know of, or 0.
    pub fn store_all(&mut self, stores: &[(Place, Address, Val)], kind: u32) -> Flow {
        let normalise = |&(place, address, value): &(Place, Address, Val)| {
            let (place, address) = self.normalised(place, address);
            (place, address, value)
        };
        let mut stores: SmallVec<[_; 2]> = stores.iter().map(normalise).collect();
        let words: Option<SmallVec<[_; 2]>> = (stores.iter())
            .map(|&(place, address, value)| {
                let holder = self.virtual_word(place, address)?;
                (place.width == Width::Word).then_some((holder, self.resolved(value)))
            })
            .collect();
        if let Some(words) = words {
            for (holder, value) in words {
                self.state.hold(holder, value);
            }
            return Some(());
        }
        for (place, address, value) in &mut stores {
            address[0] = self.boxed(address[0]);
            if place.width == Width::Word {
                let checked = self.tokenless(*value)?;
                *value = self.boxed(checked);
            }
        }
        let Conditions {
            in_lane,
            has_mirror,
            ..
        } = self.conditions;
        let is_claimed = match in_lane {
            true if kind == 0 => false,
            true => {
                self.may_claim(SEEN_SHARED_WRITE)
                    || !stores
                        .iter()
                        .all(|it| self.guess_home(Op::IsOwn, it.1[0], ENTRY).is_some())
            }
            false => has_mirror,
        };
        let claim = |&(place, address, _): &(Place, Address, Val)| match is_claimed {
            true => {
                let claim = Op::ClaimWrite(place, kind.max(1));
                self.effect_or_exit(claim, &address, Type::WIDE, Reason::Routine)
            }
            false => address[1],
        };
        let offsets: SmallVec<[Val; 2]> = stores.iter().map(claim).collect();
        for ((place, address, value), offset) in stores.into_iter().zip(offsets) {
            let offset = if in_lane { offset } else { address[1] };
            self.put(
                place,
                [address[0], offset, address[2], value],
                kind != 0 || !in_lane,
            );
            if place.width == Width::Word {
                self.remember_word(place, address, value);
            }
        }
        Some(())
    }

    fn put(&mut self, place: Place, inputs: [Val; 4], is_told: bool) {
        let [cell, .., value] = inputs;
        self.effect(Op::Store(place), &inputs, Type::NOTHING);
        let [cell_root, root] = [cell, value].map(|it| self.graph.root(it));
        let is_fixed = self.graph.constant(root).is_some();
        // Every collection of the main heap reads all top-level variables.
        let is_root = !self.conditions.in_lane && self.tags(cell) == Tags::INT;
        let is_young = self.state.youngest == Some(cell_root);
        if is_told && self.ty(value).may_move() && !is_fixed && !is_root && !is_young {
            self.effect(Op::Barrier(place), &inputs, Type::NOTHING);
        }
        self.clobber(match place.alias {
            Alias::RAW => ALL_ALIASES & !Alias::PAGES.bit(),
            alias => alias.bit(),
        });
    }

    pub fn store(&mut self, place: Place, cell: Val, value: Val, kind: u32) -> Flow {
        let address = self.start_of(cell);
        self.store_all(&[(place, address, value)], kind)
    }
}
