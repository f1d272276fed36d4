//! A profile as bytes, for another run whose functions and shapes have the same addresses.

use super::{Case, Codes, Context, Profile, Seen, Site};
use crate::specialise::Machine;
use lateral_vm_shader::layout::KEY_WORD;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct SavedContext {
    record: u32,
    caller: Option<Site>,
    is_recursive: bool,
    seen: Vec<(u32, Seen)>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    contexts: Vec<SavedContext>,
    entry: u32,
    size: u64,
    asks_for_host: Option<Site>,
    /// Each atom that it names, with the word that has its hash and flags. Atoms lie in the heap.
    keys: Vec<(u32, u64)>,
}

impl Profile {
    pub fn save(&self, machine: &dyn Machine) -> Vec<u8> {
        let save = |context: &Context| SavedContext {
            record: context.code.record,
            caller: context.caller,
            is_recursive: context.is_recursive,
            seen: context.seen.clone().into_iter().collect(),
        };
        let key = |case: &Case| match case {
            Case::Property(it) => Some((it.key, machine.heap(it.key + KEY_WORD))),
            _ => None,
        };
        let seen = self.contexts.iter().flat_map(|it| it.seen.values());
        let saved = Saved {
            contexts: self.contexts.iter().map(save).collect(),
            entry: self.entry,
            size: self.size,
            asks_for_host: self.asks_for_host,
            keys: seen.flat_map(|it| &it.cases).filter_map(key).collect(),
        };
        postcard::to_stdvec(&saved).unwrap_or_default()
    }

    /// The caller must know that functions and shapes are where they were. `None` if an atom is not.
    pub fn restore(machine: &dyn Machine, codes: &mut Codes, bytes: &[u8]) -> Option<Self> {
        let saved: Saved = postcard::from_bytes(bytes).ok()?;
        let restore = |context: SavedContext| Context {
            code: codes.get(machine, context.record),
            caller: context.caller,
            is_recursive: context.is_recursive,
            seen: context.seen.into_iter().collect(),
        };
        let is_in_place = |&(atom, word): &(u32, u64)| machine.heap(atom + KEY_WORD) == word;
        saved.keys.iter().all(is_in_place).then(|| Self {
            contexts: saved.contexts.into_iter().map(restore).collect(),
            entry: saved.entry,
            version: 0,
            size: saved.size,
            asks_for_host: saved.asks_for_host,
        })
    }
}
