//! Decides when a function or a running loop is compiled, and compiled again.

use super::queue::Job;
use super::{Native, helpers, lock, log};
use crate::error::{Error, Result};
use crate::options::Tier;
use crate::warning::warn;
use code_memory::Code;
use lateral_native::{Conditions, Description, Machine as _, Request, Strikes, prepare};
use lateral_vm_shader::feedback::FEEDBACK_CASES;
use lateral_vm_shader::lane::FIRST_SCRIPT_PC;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering::*};
use std::sync::{Arc, OnceLock};

/// A loop whose function is called often waits this many times longer for code of its own.
const LOOP_PATIENCE: u32 = 12;
/// It waits this many times more while wrong guesses may be what keeps it in the interpreter.
const LOOP_DOUBTS: u32 = 6;
/// Code is compiled again after a few wrong guesses, and one more for each so many operations.
const LEAST_EXITS: u32 = 4;
const OPERATIONS_AN_EXIT: u32 = 40;
const MAX_BACKOFF: u32 = 16;

/// One compilation. It is never dropped, since a thread may be running it.
pub struct Compiled {
    pub description: Description,
    pub entry: u32,
    pub conditions: Conditions,
    /// For the log.
    pub name: String,
    pub code: OnceLock<Code>,
    /// How often each exit has been a wrong guess, and how many more there may be in all.
    pub misses: Vec<AtomicU32>,
    pub patience: AtomicU32,
}

/// A place at which code can be entered.
#[derive(Default)]
struct Entry {
    is_being_prepared: bool,
    pending: Option<Arc<Compiled>>,
    compilations: u32,
    refusal: Option<String>,
    /// For a loop: how often its function had been called when it was last found hot.
    calls: Option<u64>,
    /// How many wrong guesses there had been by then, and how often it has waited for that reason.
    misses: u64,
    doubts: u32,
}

/// The code of the spine, or that of the lanes.
#[derive(Default)]
pub struct Functions {
    conditions: Conditions,
    entries: FxHashMap<u32, Entry>,
    by_digest: FxHashMap<u64, Arc<Compiled>>,
    strikes: Strikes,
}

impl Native {
    /// Gives the place back to the interpreter, which will soon find it hot again.
    fn withdraw(&self, place: u32, in_lane: bool) {
        self.role(in_lane).entries.atomic(place).store(0, Release);
        self.wait_at(place, in_lane, self.heat_limit() / 4);
    }

    /// Stops using any code that was compiled for other conditions.
    pub fn adopt(&self, conditions: Conditions) {
        let role = self.role(conditions.in_lane);
        let mut functions = lock(&role.functions);
        if std::mem::replace(&mut functions.conditions, conditions) != conditions {
            for (place, _) in functions.entries.drain() {
                self.withdraw(place, conditions.in_lane);
            }
        }
    }

    /// Stops using the spine's code that holds this loop's test, since it is now watched otherwise.
    pub fn forget_loop(&self, test_pc: u32) {
        let role = self.role(false);
        let functions = lock(&role.functions);
        for compiled in functions.by_digest.values() {
            let entry = role.entries.atomic(compiled.entry);
            let has_loop = || {
                compiled
                    .description
                    .loops
                    .iter()
                    .any(|pcs| pcs[0] == test_pc)
            };
            if entry.load(Relaxed) == compiled.distance() && has_loop() {
                self.withdraw(compiled.entry, false);
            }
        }
    }

    pub(super) fn compiled(&self, in_lane: bool, digest: u64) -> Option<Arc<Compiled>> {
        let functions = lock(&self.role(in_lane).functions);
        functions.by_digest.get(&digest).cloned()
    }

    /// The interpreter has stopped at a hot pc or record that has no code.
    pub(super) fn at_hot(self: &Arc<Self>, place: u32, in_lane: bool) -> Result<()> {
        let (limit, record) = (self.heat_limit(), self.code(place).record);
        self.wait_at(place, in_lane, limit);
        let calls = self.feedback(record + FEEDBACK_CASES);
        let is_loop = place != record && self.code(place).starts_loop(place);
        let mut functions = lock(&self.role(in_lane).functions);
        // Another lane may have had it compiled meanwhile.
        if self.role(in_lane).entries.atomic(place).load(Relaxed) != 0 {
            self.wait_at(place, in_lane, 0);
            return Ok(());
        }
        let function = functions.entries.get(&record);
        let is_function_due = function
            .is_none_or(|it| it.compilations == 0 || it.is_being_prepared || it.pending.is_some());
        let entry = functions.entries.entry(place).or_default();
        // The function's own code serves a loop that ends soon. One call that goes on needs more.
        let is_called_again = entry
            .calls
            .replace(calls)
            .map_or(calls > 1, |then| then != calls);
        let misses = self.misses.load(Relaxed);
        let is_in_doubt = std::mem::replace(&mut entry.misses, misses) != misses && calls > 1;
        if is_loop
            && is_in_doubt
            && !is_function_due
            && entry.compilations == 0
            && entry.doubts < LOOP_DOUBTS
        {
            entry.doubts += 1;
            self.wait_at(place, in_lane, limit * LOOP_PATIENCE);
            return Ok(());
        }
        let target = match is_loop && is_called_again && is_function_due && entry.compilations == 0
        {
            true => record,
            false => place,
        };
        if target != place {
            self.wait_at(place, in_lane, limit * LOOP_PATIENCE);
        }
        let entry = functions.entries.entry(target).or_default();
        let (pending, is_refused) = (entry.pending.clone(), entry.refusal.is_some());
        drop(functions);
        match pending {
            Some(pending) => self.hurry(&pending),
            None if is_refused => self.wait_at(place, in_lane, i32::MAX as u32),
            None => self.compile(target, in_lane)?,
        }
        Ok(())
    }

    /// Compiles again what has guessed wrong too often. Until that is done, it stays in use.
    pub(super) fn replace(self: &Arc<Self>, old: &Compiled) -> Result<()> {
        let in_lane = old.conditions.in_lane;
        let mut functions = lock(&self.role(in_lane).functions);
        let entry = functions.entries.get(&old.entry);
        let is_current =
            self.role(in_lane).entries.atomic(old.entry).load(Relaxed) == old.distance();
        if !is_current || entry.is_none_or(|it| it.pending.is_some() || it.refusal.is_some()) {
            return Ok(());
        }
        for (misses, &(cause, _)) in old.misses.iter().zip(&old.description.exits) {
            let misses = misses.swap(0, Relaxed);
            if misses > 0 && log::is_on() {
                let [at, from] =
                    <[u32; 2]>::from(cause.culprit).map(|pc| log::describe(&self.directory, pc));
                log::event(format_args!(
                    "  {misses} exits, {:?}, in {at} from {from}",
                    cause.reason
                ));
            }
            if misses > 1 {
                functions.strikes.learn(&**self, cause);
            }
        }
        drop(functions);
        self.compile(old.entry, in_lane)
    }

    fn compile(self: &Arc<Self>, place: u32, in_lane: bool) -> Result<()> {
        let mut guard = lock(&self.role(in_lane).functions);
        let entry = guard.entries.entry(place).or_default();
        if entry.is_being_prepared || entry.pending.is_some() {
            return Ok(());
        }
        entry.is_being_prepared = true;
        entry.compilations += 1;
        self.compilations.fetch_add(1, Relaxed);
        let (conditions, strikes) = (guard.conditions, guard.strikes.clone());
        drop(guard);
        let request = Request {
            entry: place,
            launched: None,
            conditions,
            strikes: &strikes,
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| prepare(&**self, &request)));
        let mut guard = lock(&self.role(in_lane).functions);
        let functions = &mut *guard;
        let entry = functions.entries.entry(place).or_default();
        entry.is_being_prepared = false;
        let (prepared, description) = match outcome {
            Ok(Ok(prepared)) => prepared,
            Ok(Err(why)) => {
                log::event(format_args!(
                    "refused {}: {why}",
                    log::describe(&self.directory, place)
                ));
                entry.refusal = Some(why.to_owned());
                return Ok(());
            }
            Err(_) => {
                self.fail(entry, "the compiler crashed");
                return self.check(entry);
            }
        };
        if let Some(listing) = &mut *lock(&self.listing) {
            let (name, role) = (
                log::describe(&self.directory, place),
                ["the spine", "lanes"][usize::from(in_lane)],
            );
            let _ = write!(
                listing,
                "\nnative form of {name}, for {role}:\n{}",
                prepared.listing()
            );
        }
        self.operations.fetch_add(description.size as u64, Relaxed);
        let exits = LEAST_EXITS + description.size as u32 / OPERATIONS_AN_EXIT;
        let patience = match self.choice() {
            Tier::Compiled => 2 << (entry.compilations / 3).min(MAX_BACKOFF),
            _ => exits << entry.compilations.saturating_sub(1).min(MAX_BACKOFF),
        };
        let compiled = functions
            .by_digest
            .entry(description.digest)
            .or_insert_with(|| {
                Arc::new(Compiled {
                    misses: description
                        .exits
                        .iter()
                        .map(|_| AtomicU32::new(0))
                        .collect(),
                    description,
                    entry: place,
                    conditions,
                    name: if log::is_on() {
                        log::describe(&self.directory, place)
                    } else {
                        String::new()
                    },
                    code: OnceLock::new(),
                    patience: AtomicU32::new(0),
                })
            });
        let compiled = Arc::clone(compiled);
        compiled.patience.store(patience, Relaxed);
        entry.pending = Some(Arc::clone(&compiled));
        let (name, size, number) = (
            &compiled.name,
            compiled.description.size,
            entry.compilations,
        );
        log::event(format_args!(
            "prepared {name}: {size} operations, compilation {number}"
        ));
        drop(guard);
        let job = Job {
            prepared,
            compiled: Arc::clone(&compiled),
            requests: 0,
        };
        if compiled.code.get().is_some() {
            self.install(&compiled);
        } else if let Some(code) = self.cached(&compiled) {
            self.finish(&compiled, Ok(code));
        } else if self.choice() == Tier::Compiled {
            self.run_job(job);
        } else {
            self.enqueue(job);
        }
        let functions = lock(&self.role(in_lane).functions);
        functions
            .entries
            .get(&place)
            .map_or(Ok(()), |it| self.check(it))
    }

    /// The interpreter is still right, so a fault in the compiler only costs time.
    fn fail(&self, entry: &mut Entry, why: &str) {
        warn(format_args!("a function stays in the interpreter: {why}"));
        (entry.pending, entry.refusal) = (None, Some(format!("{FAULT}: {why}")));
    }

    /// With `--tier compiled`, such a fault ends the run.
    fn check(&self, entry: &Entry) -> Result<()> {
        match &entry.refusal {
            Some(why) if why.starts_with(FAULT) && self.choice() == Tier::Compiled => {
                Err(Error::Internal(why.clone()))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn finish(&self, compiled: &Arc<Compiled>, code: std::result::Result<Code, String>) {
        match code {
            Ok(code) => {
                log::name_code(compiled.code.get_or_init(|| code), &compiled.name);
                self.install(compiled);
            }
            Err(why) => {
                let mut functions = lock(&self.role(compiled.conditions.in_lane).functions);
                self.fail(functions.entries.entry(compiled.entry).or_default(), &why);
            }
        }
    }

    fn install(&self, compiled: &Arc<Compiled>) {
        let (role, in_lane) = (
            self.role(compiled.conditions.in_lane),
            compiled.conditions.in_lane,
        );
        let mut functions = lock(&role.functions);
        let entry = functions.entries.get_mut(&compiled.entry);
        // The conditions may have changed while it was being compiled.
        if entry.is_some_and(|it| it.pending.take_if(|it| Arc::ptr_eq(it, compiled)).is_some()) {
            role.entries
                .atomic(compiled.entry)
                .store(compiled.distance(), Release);
            self.wait_at(compiled.entry, in_lane, 0);
        }
    }

    /// For each splittable loop that has been compiled or refused: its test's pc, the script's call
    /// that led to it or 0, and the reason if it stays in the interpreter.
    /// `entered` is a thread's `entered_loops`.
    pub fn loops(
        &self,
        in_lane: bool,
        entered: &FxHashSet<(u32, u32)>,
    ) -> Vec<((u32, u32), Option<String>)> {
        let first_script_pc = self.program(FIRST_SCRIPT_PC) as u32;
        let functions = lock(&self.role(in_lane).functions);
        let mut loops = Vec::new();
        for (&place, entry) in functions
            .entries
            .iter()
            .filter(|(_, it)| it.refusal.is_some())
        {
            let code = self.code(place);
            let tests = (0..code.len()).filter(|&at| code.watch(at).is_some());
            loops.extend(tests.map(|at| ((code.pc(at), 0), entry.refusal.clone())));
        }
        let loaded = functions
            .by_digest
            .values()
            .filter(|it| it.code.get().is_some());
        for compiled in loaded {
            for pcs in &compiled.description.loops {
                match pcs.iter().position(|&pc| pc >= first_script_pc) {
                    Some(0) => loops.push(((pcs[0], 0), None)),
                    Some(depth) => loops.push(((pcs[0], pcs[depth]), None)),
                    None => {
                        let calls = entered.iter().filter(|it| it.0 == compiled.entry);
                        let calls = calls.map(|it| it.1).chain([0]);
                        loops.extend(calls.map(|call| ((pcs[0], call), None)));
                    }
                }
            }
        }
        loops
    }
}

const FAULT: &str = "the native compiler has a fault";

impl Compiled {
    /// What `Context::entries` holds for it.
    fn distance(&self) -> u64 {
        let interpreter = helpers::INTERPRET as usize;
        let distance = |code: &Code| code.address().expose_provenance().wrapping_sub(interpreter);
        self.code.get().map_or(0, distance) as u64
    }
}
