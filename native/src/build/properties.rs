//! Named properties. The headers that a site has met become a tree of tests, a prototype at a time.

use super::calls::Invocation;
use super::memory::{CLASS_BITS, FIXED_LENGTH, HEADER, PROTOTYPE};
use super::*;
use crate::feedback::Case;

/// A site that has met more computed keys than this guesses none of them.
const MAX_KEYS: usize = 2;
const FIRST_SPILL_SLOTS: usize = 4;
const SPILL: Place = Place::word(OBJECT_SPILL, Alias::STRUCTURE);

/// One access to a property of a known name.
#[derive(Clone, Copy)]
struct Search {
    receiver: Val,
    atom: u32,
    /// The receiver's header, once it has been tested.
    header: Value,
    /// Whether an object that has not been met goes to the slow path.
    is_tolerant: bool,
}

/// Whether `reserveSpill`, which makes room for twice what is needed and two more, would be called.
fn grows_spill(place: Place) -> bool {
    let lengths = std::iter::successors(Some(FIRST_SPILL_SLOTS as u32), |it| Some(2 * it + 4));
    lengths.take(10).any(|length| place.bytes / 8 == length + 1)
}

impl Builder<'_> {
    /// The high half of the entry for an atom in one of a shape's tables.
    fn probe(&self, table: u32, atom: u32, fits: impl Fn(u32) -> bool) -> Option<u32> {
        let mask = self.machine.program(table) as u32;
        let indexes = atom.wrapping_mul(TABLE_FACTOR) >> 12..;
        let entries = indexes.map(|index| Value(self.machine.program(table + 1 + (index & mask))));
        let mut entries = entries.take_while(|entry| entry.payload() != 0);
        let found = entries.find(|entry| entry.payload() == atom && fits(entry.tag()));
        found.map(Value::tag)
    }

    /// What `ShapeFind` gives.
    pub fn find_in_shape(&self, shape: u32, atom: u32) -> Option<u32> {
        let layout = Value(self.machine.program(shape));
        let end = layout.payload() & SHAPE_END_MASK;
        let found = self.probe(layout.tag(), atom, |_| true);
        found.filter(|entry| entry & FOUND_SLOT_MASK < end)
    }

    /// What `ShapeNext` gives.
    pub fn next_shape(&self, shape: u32, atom: u32, attributes: u32) -> Option<u32> {
        let table = self.machine.program(shape + 1) as u32;
        let found = self.probe(table, atom, |it| it >> FOUND_ATTRIBUTES_SHIFT == attributes);
        found.map(|entry| entry & FOUND_SLOT_MASK)
    }

    fn is_opaque(&self, header: u64) -> bool {
        header != 0 && self.machine.program(header as u32) as u32 & SHAPE_OPAQUE != 0
    }

    fn key_flags(&self, atom: u32) -> u32 {
        Value(self.machine.heap(atom + KEY_WORD)).tag()
    }

    fn is_named(&self, atom: u32, name: &str) -> bool {
        let unit = |index: u32| {
            (self.machine.heap(atom + STRING_UNITS + index / 4) >> (index % 4 * 16)) as u16
        };
        let units = (0..self.machine.heap(atom) as u32).map(unit);
        units.eq(name.encode_utf16())
    }

    fn is_defining(&self) -> bool {
        let op = self.instruction().op;
        matches!(op, Bytecode::DefineProperty | Bytecode::DefineElement)
    }

    fn is_writing(&self) -> bool {
        let op = self.instruction().op;
        self.is_defining() || matches!(op, Bytecode::SetProperty | Bytecode::SetElement)
    }

    /// The receivers that have been met. A getter that was called is a case with no header.
    fn receiver_cases(&self) -> Vec<Case> {
        let mut cases = self.seen().cases(self.machine);
        cases.retain(|case| case.details[0] != 0);
        cases
    }

    pub fn get_global(&mut self) -> Flow {
        let global = self.runtime(Runtime::GlobalObject);
        self.access(global, global, self.linked_constant().payload(), &[])
    }

    /// An access whose key is the instruction's constant.
    pub fn named_access(&mut self) -> Flow {
        self.access_by_atom(self.linked_constant().payload(), &self.receiver_cases())
    }

    /// An access whose key is not a number.
    pub fn keyed_access(&mut self) -> Flow {
        let (key, cases) = (self.c(), self.receiver_cases());
        let mut atoms: Vec<u32> = Vec::new();
        for atom in cases.iter().map(|case| case.subject as u32) {
            atoms.extend((!atoms.contains(&atom)).then_some(atom));
        }
        let is_key = self.has_tag(key, Tags::STRING | Tags::SYMBOL);
        if let (Some(bits), Some(true)) = (self.graph.constant(key), self.truth(is_key)) {
            return self.access_by_atom(bits as u32, &cases);
        }
        let is_varied = self.seen().has(SEEN_MANY) || atoms.len() > MAX_KEYS;
        if is_varied || atoms.is_empty() || self.strikes() > 0 {
            return self.search_at_run_time(key);
        }
        self.require(
            is_key,
            !self.seen().c.is_within(Tags::STRING | Tags::SYMBOL),
        )?;
        let place = Place::word(KEY_WORD, Alias::FIXED).low_half();
        let key = self.boxed(key);
        let found = self.read(place, key, Type::INT);
        for (index, &atom) in atoms.iter().enumerate() {
            let is_atom = self.equals_int(found, atom);
            let [yes, no] = self.fork(is_atom, true, index + 1 < atoms.len());
            let mut cases = cases.clone();
            cases.retain(|case| case.subject == atom.into());
            self.follow(yes, |this| this.access_by_atom(atom, &cases));
            self.enter(no)?;
        }
        self.give_up(false)
    }

    fn access_by_atom(&mut self, atom: u32, cases: &[Case]) -> Flow {
        if self.key_flags(atom) & KEY_NUMERIC != 0 {
            return self.give_up(true);
        }
        let receiver = self.b();
        let likely = self.expected(receiver, self.seen().b);
        let reads_name = self.instruction().op == Bytecode::GetProperty;
        if likely.meets(Tags::STRING) && reads_name {
            let is_string = self.has_tag(receiver, Tags::STRING);
            let [string, other] = self.fork(is_string, true, likely != Tags::STRING);
            self.follow(string, |this| {
                let prototype = this.runtime(Runtime::StringPrototype);
                this.access(receiver, prototype, atom, &[])
            });
            self.enter(other)?;
        }
        let is_object = self.has_tag(receiver, Tags::OBJECT);
        let others = likely - Tags::OBJECT - if reads_name { Tags::STRING } else { Tags::NONE };
        self.require(is_object, others != Tags::NONE)?;
        self.access(receiver, receiver, atom, cases)
    }

    fn access(&mut self, receiver: Val, holder: Val, atom: u32, cases: &[Case]) -> Flow {
        let is_varied = self.seen().has(SEEN_MANY) && self.sample(holder).is_none();
        let search = Search {
            receiver,
            atom,
            header: Value(0),
            is_tolerant: is_varied || self.strikes() > 0,
        };
        let header = self.read(HEADER, holder, Type::BITS);
        if is_varied && self.graph.constant(header).is_none() {
            let key = self.c();
            return self.search_at_run_time(key);
        }
        self.search(search, holder, 0, cases)
    }

    /// A search by the host is no call as far as the code around it goes.
    fn search_at_run_time(&mut self, key: Val) -> Flow {
        let (seen, receiver) = (self.seen(), self.b());
        let cases = seen.cases(self.machine);
        let is_dictionary = |case: &Case| self.is_opaque(case.details[0]);
        if self.is_writing() || cases.iter().any(is_dictionary) {
            return self.give_up(true);
        }
        // Only a getter that was called before there were many cases is known of.
        let may_call = seen.has(SEEN_SLOW_PATH) || cases.iter().any(|it| it.details[0] == 0);
        // The search gives up at a tracked page.
        let is_tolerant = may_call || self.conditions.in_lane;
        let is_object = self.has_tag(receiver, Tags::OBJECT);
        self.require(is_object, seen.b != Tags::OBJECT)?;
        let inputs = [receiver, key].map(|it| self.boxed(it));
        let ty = Type::tagged(self.stored_tags() | Tags::HOLE);
        let value = self.compute_here(Op::FindProperty, &inputs, ty);
        let is_found = self.has_tag(value, Tags::ANY - Tags::HOLE);
        self.require(is_found, is_tolerant)?;
        self.give(value)
    }

    /// Tests the header of the receiver, or of its prototype at this depth.
    fn search(&mut self, search: Search, holder: Val, depth: usize, cases: &[Case]) -> Flow {
        let header = self.read(HEADER, holder, Type::BITS);
        let sampled = self
            .sample(holder)
            .map(|it| self.machine.heap(it.payload()));
        let mut headers: Vec<u64> = self
            .graph
            .constant(header)
            .or(sampled)
            .into_iter()
            .collect();
        if self.tags(self.known(holder)) == Tags::NULL {
            headers = vec![0];
        } else if headers.is_empty() {
            for &seen in cases.iter().filter_map(|case| case.details.get(depth)) {
                headers.extend((!headers.contains(&seen)).then_some(seen));
            }
        }
        let count = headers.len();
        headers.retain(|&it| !self.is_opaque(it));
        let is_tolerant = search.is_tolerant || headers.len() < count || count == 0;
        for (index, &wanted) in headers.iter().enumerate() {
            let constant = self.word(Value(wanted));
            let is_wanted = self.compare(Relation::Equal, header, constant);
            let [yes, no] = self.fork(is_wanted, true, is_tolerant || index + 1 < headers.len());
            self.follow(yes, |this| {
                let holder = this.tie(holder, is_wanted);
                if this.graph[holder].op != Op::Virtual && wanted != 0 {
                    let bits = this.load(CLASS_BITS, holder, Type::INT);
                    let known = this.int(Value(wanted).tag() as i32);
                    this.learn(bits, known, this.proof(is_wanted));
                }
                let mut cases = cases.to_vec();
                cases.retain(|case| case.details.get(depth) == Some(&wanted));
                this.search_in(search, holder, Value(wanted), depth, &cases)
            });
            self.enter(no)?;
        }
        self.give_up(is_tolerant)
    }

    /// The holder is known to have this header, which is 0 if it is `null`.
    fn search_in(
        &mut self,
        mut search: Search,
        holder: Val,
        header: Value,
        depth: usize,
        cases: &[Case],
    ) -> Flow {
        if depth == 0 {
            search.header = header;
        }
        let is_end = header == Value(0);
        let shape = Some(header.payload()).filter(|_| !is_end);
        let found = shape.and_then(|shape| self.find_in_shape(shape, search.atom));
        let flags = self.key_flags(search.atom);
        let is_private = flags & KEY_PRIVATE != 0;
        match (found, self.is_writing()) {
            (Some(entry), false) => return self.read_found(search, holder, header, entry),
            (Some(entry), true) => return self.write_found(search, holder, header, entry, depth),
            (None, true) if self.is_defining() => return self.add_property(search),
            (None, _) if is_private => return self.give_up(true),
            (None, true) if is_end => return self.add_property(search),
            (None, true) if flags & KEY_GUARDED == 0 && depth == 0 => {
                let place = Place::word(KEY_WORD, Alias::STRUCTURE).high_half();
                let atom = self.fixed_cell(search.atom);
                let address = self.start_of(atom);
                let flags = self.peek(place, address, Type::INT, ENTRY);
                let is_unguarded = self.has_bits(flags, KEY_GUARDED, 0);
                self.guard(is_unguarded)?;
                return self.add_property(search);
            }
            (None, false) if is_end && self.instruction().op == Bytecode::GetGlobal => {
                return self.give_up(true);
            }
            (None, false) if is_end => return self.give_literal(Value::UNDEFINED),
            (None, _) => {}
        }
        let prototype = self.read(PROTOTYPE, holder, Type::tagged(Tags::OBJECT | Tags::NULL));
        self.search(search, prototype, depth + 1, cases)
    }

    /// The cell that has a slot, and the slot's place in it.
    fn slot_place(&mut self, holder: Val, header: Value, slot: u32, atom: u32) -> (Val, Place) {
        let (size, alias) = (header.tag() >> OBJECT_SIZE_SHIFT, Alias::property(atom));
        if slot < size {
            return (holder, Place::word(slot, alias));
        }
        let spill = self.load(SPILL, holder, Type::tagged(Tags::BLOCK | Tags::UNDEFINED));
        // An earlier load of it may have been made for another header.
        let after = self.graph[self.known(holder)].block;
        let spill = self.known(spill);
        let spill = match self.graph[spill].block < after {
            true => self.refine(spill, self.ty(spill), after),
            false => spill,
        };
        (spill, Place::word(slot - size + 1, alias))
    }

    /// What a property or an element can hold.
    pub fn stored_tags(&self) -> Tags {
        match self.in_builtin() {
            true => self.any_tags(),
            false => self.any_tags() - Tags::HOLE - Tags::BLOCK,
        }
    }

    fn call_accessor(&mut self, search: Search, pair: Val, part: u32) -> Flow {
        let ty = Type::tagged(Tags::OBJECT | Tags::UNDEFINED);
        let callee = self.read(Place::word(part, Alias::STRUCTURE), pair, ty);
        let mut call = Invocation::new(callee, search.receiver, Vec::new());
        let mut cases = self.seen().cases(self.machine);
        cases.retain(|case| case.details[0] == 0);
        if part == ACCESSOR_SETTER {
            call = Invocation::new(callee, search.receiver, vec![self.source()]);
            call.mode = RETURN_NOTHING;
        }
        self.call_any_of(call, &cases)
    }

    fn read_found(&mut self, search: Search, holder: Val, header: Value, entry: u32) -> Flow {
        let (cell, place) = self.slot_place(holder, header, entry & FOUND_SLOT_MASK, search.atom);
        if entry >> FOUND_ATTRIBUTES_SHIFT & PROPERTY_ACCESSOR != 0 {
            if self.instruction().op == Bytecode::GetGlobal {
                return self.give_up(true);
            }
            let pair = self.read(place, cell, Type::tagged(Tags::BLOCK));
            return self.call_accessor(search, pair, ACCESSOR_GETTER);
        }
        if header.tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK == CLASS_ARRAY
            && entry & FOUND_SLOT_MASK == ARRAY_LENGTH
        {
            return self.give_array_length(holder);
        }
        let is_lazy = ["prototype", "stack"].map(|name| self.is_named(search.atom, name));
        if is_lazy == [false; 2] {
            let value = self.load(place, cell, Type::tagged(self.stored_tags()));
            return self.give(value);
        }
        let value = self.load(place, cell, Type::tagged(self.any_tags()));
        let is_filled = self.has_tag(value, Tags::ANY - Tags::HOLE);
        self.require(is_filled, false)?;
        self.give(value)
    }

    fn write_found(
        &mut self,
        search: Search,
        holder: Val,
        header: Value,
        entry: u32,
        depth: usize,
    ) -> Flow {
        let attributes = entry >> FOUND_ATTRIBUTES_SHIFT;
        let is_plain = attributes & (PROPERTY_WRITABLE | PROPERTY_WATCHED) == PROPERTY_WRITABLE;
        if self.is_defining() || !(is_plain || attributes & PROPERTY_ACCESSOR != 0) {
            return self.give_up(true);
        }
        if is_plain && depth > 0 {
            return self.add_property(search);
        }
        let (cell, place) = self.slot_place(holder, header, entry & FOUND_SLOT_MASK, search.atom);
        if !is_plain {
            let pair = self.read(place, cell, Type::tagged(Tags::BLOCK));
            return self.call_accessor(search, pair, ACCESSOR_SETTER);
        }
        let value = self.source();
        self.store(place, cell, value, WRITES_PROPERTIES)?;
        self.advance()
    }

    fn add_property(&mut self, search: Search) -> Flow {
        let Search { atom, header, .. } = search;
        let is_open = header.tag() & (OBJECT_NOT_EXTENSIBLE | OBJECT_WATCHED) == 0;
        let next = self.next_shape(header.payload(), atom, PROPERTY_DEFAULT);
        let Some(next) = next.filter(|_| is_open) else {
            return self.give_up(true);
        };
        let object = self.known(search.receiver);
        let slot = self.machine.program(header.payload()) as u32 & SHAPE_END_MASK;
        let (cell, place) = self.slot_place(object, header, slot, atom);
        let new_header = self.word(Value::tagged(header.tag(), next));
        if cell != object && place.bytes == 8 {
            let has_none = self.has_tag(cell, Tags::UNDEFINED);
            self.require(has_none, false)?;
            let mut words = vec![self.word(Value::HOLE); FIRST_SPILL_SLOTS];
            words[0] = self.source();
            let (spill, start) = (self.new_block(&words), self.start_of(object));
            self.store_all(
                &[(SPILL, start, spill), (HEADER, start, new_header)],
                WRITES_ANYTHING,
            )?;
            self.clobber(place.alias.bit());
            return self.advance();
        }
        if cell != object {
            // `undefined` has the address of the empty block.
            let room = match self.tags(cell) {
                Tags::UNDEFINED => self.int(0),
                _ => self.read(FIXED_LENGTH, cell, Type::NATURAL),
            };
            let needed = self.int(place.bytes as i32 / 8);
            let fits = self.compare(Relation::LessEqual, needed, room);
            self.require(fits, self.seen().has(SEEN_SLOW_PATH) && grows_spill(place))?;
        }
        let stores = [
            (place, self.start_of(cell), self.source()),
            (HEADER, self.start_of(object), new_header),
        ];
        self.store_all(&stores, WRITES_ANYTHING)?;
        self.advance()
    }
}
