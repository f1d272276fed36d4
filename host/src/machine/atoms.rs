//! Atoms: the one copy of each property name, which never moves.

use super::Machine;
use super::cells::string_words;
use crate::error::Result;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::value::{Value, word};

const FIRST_TABLE_SIZE: u32 = 8192;
/// Atoms never die, so a running script gets only this many words of them.
const RUN_TIME_WORDS: u32 = 1 << 20;

#[derive(Default)]
pub struct Atoms {
    /// Every atom, for growing the table and for guarding them all.
    all: Vec<u32>,
    run_time_words: u32,
    guards_all: bool,
}

fn hash(units: &[u16]) -> u32 {
    let step = |hash: u32, &unit: &u16| (hash ^ u32::from(unit)).wrapping_mul(HASH_FACTOR);
    let mixed = units.iter().fold(HASH_SEED, step);
    ((mixed ^ mixed >> 15) & KEY_HASH_MASK).max(1)
}

fn may_name_an_element(units: &[u16]) -> bool {
    let is = |name: &str| name.encode_utf16().eq(units.iter().copied());
    let first = units.first().and_then(|&unit| u8::try_from(unit).ok());
    matches!(first, Some(b'0'..=b'9' | b'-')) || is("NaN") || is("Infinity")
}

impl Machine {
    /// Makes the table, and the atoms whose addresses the kernel knows.
    pub(super) fn create_fixed_atoms(&mut self) -> Result<()> {
        self.build_atom_table(FIRST_TABLE_SIZE)?;
        for unit in 0..256 {
            self.add_atom(UNIT_STRINGS + unit * UNIT_STRING_WORDS, &[unit as u16])?;
        }
        let names =
            "number undefined object boolean undefined string symbol bigint object function";
        for (address, name) in (TYPE_NAMES..).zip(names.split(' ')) {
            let atom = self.atom_named(name)?;
            self.heap.set(address, atom);
        }
        Ok(())
    }

    pub fn atom_named(&mut self, name: &str) -> Result<Value> {
        self.intern(&name.encode_utf16().collect::<Vec<_>>())
    }

    pub fn intern(&mut self, units: &[u16]) -> Result<Value> {
        match self.find_atom(units) {
            Some(atom) => Ok(atom),
            None => {
                let address = self.heap.allocate_atom(string_words(units.len()))?;
                self.add_atom(address, units)
            }
        }
    }

    /// Like [`Self::intern`], but `undefined` once the script has had its share.
    pub(super) fn intern_within_budget(&mut self, units: &[u16]) -> Result<Value> {
        match self.find_atom(units) {
            Some(atom) => Ok(atom),
            None if self.spend_on_atom(string_words(units.len())) => self.intern(units),
            None => Ok(Value::UNDEFINED),
        }
    }

    pub(super) fn new_symbol(
        &mut self,
        description: Option<&[u16]>,
        is_private: bool,
    ) -> Result<Value> {
        let words = SYMBOL_IS_REGISTERED + 1;
        if !self.spend_on_atom(words + description.map_or(0, |units| string_words(units.len()))) {
            return Ok(Value::UNDEFINED);
        }
        let description = description.map_or(Ok(Value::UNDEFINED), |units| self.intern(units))?;
        let address = self.heap.allocate_atom(words)?;
        let flags = if is_private {
            KEY_PRIVATE
        } else {
            self.default_key_flags()
        };
        let key = word(
            address.wrapping_mul(HASH_FACTOR) & KEY_HASH_MASK | 1 | flags,
            address,
        );
        let cell = [
            word(KIND_PAIR, 0),
            key,
            description.0,
            Value::boolean(false).0,
        ];
        self.heap
            .change(address..address + words)
            .copy_from_slice(&cell);
        self.atoms.all.push(address);
        Ok(Value::tagged(TAG_SYMBOL, address))
    }

    pub(super) fn guard_key(&mut self, atom: u32) {
        let key = self.heap.words[atom + KEY_WORD];
        self.heap
            .set(atom + KEY_WORD, Value(key | word(KEY_GUARDED, 0)));
    }

    pub(super) fn guard_all_keys(&mut self) {
        if !std::mem::replace(&mut self.atoms.guards_all, true) {
            for index in 0..self.atoms.all.len() {
                self.guard_key(self.atoms.all[index]);
            }
        }
    }

    fn default_key_flags(&self) -> u32 {
        if self.atoms.guards_all {
            KEY_GUARDED
        } else {
            0
        }
    }

    fn spend_on_atom(&mut self, words: u32) -> bool {
        let fits = self.atoms.run_time_words + words <= RUN_TIME_WORDS;
        self.atoms.run_time_words += if fits { words } else { 0 };
        fits
    }

    /// The addresses of the table's entries, in the order in which a search for the hash sees them.
    fn atom_entries(&self, table: u32, hash: u32) -> impl Iterator<Item = u32> + use<> {
        let mask = self.program.low(table);
        (hash..).map(move |index| table + 1 + (index & mask))
    }

    fn find_atom(&self, units: &[u16]) -> Option<Value> {
        let hash = hash(units);
        self.atom_entries(self.program.low(ATOM_TABLE_POINTER), hash)
            .take_while(|&entry| self.program.low(entry) != 0)
            .filter(|&entry| self.program.high(entry) == hash)
            .map(|entry| Value::tagged(TAG_STRING, self.program.low(entry)))
            .find(|&atom| self.heap.flat_text(atom) == Some(units))
    }

    fn add_atom(&mut self, address: u32, units: &[u16]) -> Result<Value> {
        let atom = self.heap.write_string(address, units);
        let numeric = if may_name_an_element(units) {
            KEY_NUMERIC
        } else {
            0
        };
        self.heap.words[address + KEY_WORD] =
            word(hash(units) | numeric | self.default_key_flags(), address);
        self.atoms.all.push(address);
        let table = self.program.low(ATOM_TABLE_POINTER);
        let size = self.program.low(table) + 1;
        if self.atoms.all.len() * 2 > size as usize {
            self.build_atom_table(size * 4)?;
        } else {
            self.enter_atom(table, address);
        }
        Ok(atom)
    }

    /// The old table stays as it is, since lanes may be searching it.
    fn build_atom_table(&mut self, size: u32) -> Result<()> {
        let table = self.program.allocate(1 + size as usize)?;
        self.program.words[table] = u64::from(size - 1);
        for index in 0..self.atoms.all.len() {
            let atom = self.atoms.all[index];
            if super::heap::kind_of(self.heap.words[atom]) == KIND_STRING {
                self.enter_atom(table, atom);
            }
        }
        self.program.publish(ATOM_TABLE_POINTER, table.into());
        Ok(())
    }

    fn enter_atom(&mut self, table: u32, atom: u32) {
        let hash = self.heap.value(atom + KEY_WORD).tag() & KEY_HASH_MASK;
        let free = self
            .atom_entries(table, hash)
            .find(|&entry| self.program.low(entry) == 0);
        let free = free.expect("the table is at most half full");
        self.program.publish(free, word(hash, atom));
        self.program.version += 1;
    }
}
