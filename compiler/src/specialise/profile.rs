//! Feedback: what each instruction of a region has been seen to do. It is kept for each chain of
//! calls, so that `map` or a helper is specialised for each caller.

mod observe;
mod properties;
mod saved;

pub use observe::{Observer, Step};
pub use properties::{Access, Property};

use super::Machine;
use super::exits::{Exit, ExitKind};
use super::types::Tags;
use crate::flow::Code;
use lateral_vm_shader::layout::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A site with more kinds of receiver, or more callees, leaves the others to the interpreter.
const MAX_CASES: usize = 12;
const MAX_CONTEXTS: usize = 4096;

pub type ContextId = u32;

/// An instruction in a context.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Site {
    pub context: ContextId,
    pub at: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Case {
    Property(Property),
    /// An element or the length of an object of this class.
    Indexed(u32),
    Text,
    /// The length of a list of arguments.
    Count(u32),
    /// What a built-in has asked `AllocateObject` for.
    Made {
        class: u32,
        spare: u32,
    },
}

/// Where the cells that an instruction used were.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Homes {
    pub in_arena: bool,
    pub in_heap: bool,
    /// How launches have checked those in the heap.
    pub is_untracked: bool,
    pub has_marks: bool,
    pub has_windows: bool,
    /// The last one in the heap, since the last call of [`Profile::note_marks`].
    #[serde(skip)]
    latest: Option<u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Seen {
    pub operands: [Tags; 2],
    /// Only from the kernel's fast path.
    pub result: Tags,
    /// It gave -0, took a remainder of something negative, or missed an element.
    pub is_odd: bool,
    /// It wrote past the end of an array.
    pub grows: bool,
    /// The receiver, and the cells that it leads to.
    pub homes: [Homes; 2],
    pub cases: Vec<Case>,
    /// The code word and the context of each function that it led to.
    pub callees: Vec<(u64, ContextId)>,
    /// For a construction, the most slots of an instance.
    pub instance_slots: u32,
    /// How often compiled code has failed here although the feedback covered the case.
    pub failures: u32,
    /// The loop that starts here must be able to stop and resume.
    pub is_long: bool,
}

pub struct Context {
    pub code: Arc<Code>,
    caller: Option<Site>,
    /// Calls of it are not inlined.
    pub is_recursive: bool,
    pub seen: FxHashMap<u32, Seen>,
}

/// The feedback for one loop, and all that it calls. Context 0 is its own.
pub struct Profile {
    pub contexts: Vec<Context>,
    /// The instruction at which it is entered.
    pub entry: u32,
    /// Grows whenever compiling it again would give other code.
    pub version: u64,
    /// How many instructions have been seen, counting each context's.
    pub size: u64,
    /// The first that asked whether the host is near. What follows it is not what a GPU would run.
    pub asks_for_host: Option<Site>,
}

/// The functions that have been analysed, by record.
#[derive(Default)]
pub struct Codes(FxHashMap<u32, Arc<Code>>);

impl Codes {
    fn get(&mut self, machine: &dyn Machine, record: u32) -> Arc<Code> {
        let analyse = || {
            Arc::new(Code::new(record, machine.function(record), |at| {
                machine.program(at)
            }))
        };
        Arc::clone(self.0.entry(record).or_insert_with(analyse))
    }
}

impl Profile {
    /// For the loop that starts at `pc`.
    pub fn new(machine: &dyn Machine, codes: &mut Codes, record: u32, pc: u32) -> Self {
        let code = codes.get(machine, record);
        Self {
            entry: code.index_of(pc),
            contexts: vec![Context {
                code,
                caller: None,
                is_recursive: false,
                seen: FxHashMap::default(),
            }],
            version: 0,
            size: 0,
            asks_for_host: None,
        }
    }

    pub(super) fn code(&self, context: ContextId) -> &Arc<Code> {
        &self.contexts[context as usize].code
    }

    pub fn entry_pc(&self) -> u32 {
        self.code(0).pc(self.entry)
    }

    fn pc(&self, site: Site) -> u32 {
        self.code(site.context).pc(site.at)
    }

    /// The pc of the site, and of each call that led to it.
    pub fn callers(&self, site: Site) -> impl Iterator<Item = u32> {
        let caller = |site: &Site| self.contexts[site.context as usize].caller;
        std::iter::successors(Some(site), caller).map(|site| self.pc(site))
    }

    /// The instructions of context 0 that belong to the region.
    pub(super) fn extent(&self) -> std::ops::RangeInclusive<u32> {
        let code = self.code(0);
        self.entry
            ..=code
                .loops
                .get(&self.entry)
                .copied()
                .unwrap_or(code.len() - 1)
    }

    pub(super) fn seen(&self, site: Site) -> Option<&Seen> {
        self.contexts[site.context as usize].seen.get(&site.at)
    }

    fn seen_mut(&mut self, site: Site) -> &mut Seen {
        let (version, size) = (&mut self.version, &mut self.size);
        let seen = &mut self.contexts[site.context as usize].seen;
        seen.entry(site.at).or_insert_with(|| {
            *version += 1;
            *size += 1;
            Seen::default()
        })
    }

    /// The context of a call. `None` once there are too many.
    fn descend(
        &mut self,
        site: Site,
        code_word: u64,
        code: impl FnOnce() -> Arc<Code>,
    ) -> Option<ContextId> {
        let callees = &self.seen_mut(site).callees;
        if let Some(&(_, known)) = callees.iter().find(|(word, _)| *word == code_word) {
            return Some(known);
        }
        if callees.len() == MAX_CASES || self.contexts.len() == MAX_CONTEXTS {
            return None;
        }
        let code = code();
        let caller = |&id: &ContextId| Some(self.contexts[id as usize].caller?.context);
        // One built-in is often called inside another call of itself, with no recursion behind it.
        let repeats = |&id: &ContextId| {
            let context = &self.contexts[id as usize];
            let is_same_call = context
                .caller
                .is_some_and(|it| self.pc(it) == self.pc(site));
            context.code.record == code.record && (!code.is_builtin() || is_same_call)
        };
        let repeated = std::iter::successors(Some(site.context), caller).find(repeats);
        let id = repeated.unwrap_or(self.contexts.len() as ContextId);
        match repeated {
            Some(id) => self.contexts[id as usize].is_recursive = true,
            None => self.contexts.push(Context {
                code,
                caller: Some(site),
                is_recursive: false,
                seen: FxHashMap::default(),
            }),
        }
        self.seen_mut(site).callees.push((code_word, id));
        self.version += 1;
        Some(id)
    }

    /// Takes in which of the cells that were seen lately a launch is about to track. `tracking`
    /// gives `None` for a cell that it will not, and else whether that will be with windows.
    pub fn note_marks(&mut self, tracking: impl Fn(u32) -> Option<bool>) {
        let sites = self
            .contexts
            .iter_mut()
            .flat_map(|context| context.seen.values_mut());
        for homes in sites.flat_map(|seen| &mut seen.homes) {
            let flag = match homes.latest.take().map(&tracking) {
                None => continue,
                Some(None) => &mut homes.is_untracked,
                Some(Some(false)) => &mut homes.has_marks,
                Some(Some(true)) => &mut homes.has_windows,
            };
            self.version += u64::from(!std::mem::replace(flag, true));
        }
    }

    /// For an exit that keeps being taken although watching the interpreter taught nothing new.
    pub fn distrust(&mut self, exit: &Exit) {
        for &site in &exit.sites {
            let seen = self.seen_mut(site);
            let changes = match exit.kind {
                ExitKind::Guess | ExitKind::Stale if seen.failures < 2 => {
                    seen.failures += 1;
                    true
                }
                ExitKind::NoFuel | ExitKind::NoRoom => !std::mem::replace(&mut seen.is_long, true),
                _ => false,
            };
            self.version += u64::from(changes);
            // Stopping at the outermost loop may be enough.
            if changes && exit.kind == ExitKind::NoRoom {
                break;
            }
        }
    }
}

fn code_word_at(machine: &dyn Machine, stack: &[u64], base: u32) -> u64 {
    machine.heap(stack[(base + FRAME_CALLEE) as usize] as u32 + FUNCTION_CODE)
}
