//! Delayed joins, which give jump threading.
//!
//! After an `if`, a `switch` or an inlined call, the ways out are not joined at once. Each stays a
//! [`Path`] that knows its own value of every variable. Copies, comparisons of constants and
//! branches are applied to each path separately, so a path on which a condition is constant goes
//! straight to the side it takes. Paths are joined when an instruction has to be emitted.

use std::mem::take;

use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, InstructionData, Opcode, Value};

use super::Translator;
use super::operand::{Num, Source, Term, machine_type};

/// Up to this many paths test their own condition, which lets a comparison fuse with its branch.
const MAX_SEPARATE_TESTS: usize = 4;

#[derive(Clone)]
pub(super) struct Path {
    /// The block that the path has reached. It has no terminator yet.
    pub block: Block,
    /// A stack of variables and per-path temporaries, laid out alike on all current paths.
    pub slots: Vec<Num>,
    pub cold: bool,
}

impl Path {
    pub fn get(&self, term: Term) -> Num {
        match term {
            Term::Shared(num) => num,
            Term::PerPath(slot) => self.slots[slot],
        }
    }
}

impl Translator<'_> {
    pub(super) fn new_block(&mut self, cold: bool) -> Block {
        let block = self.function.dfg.make_block();
        self.function.layout.append_block(block);
        if cold {
            self.function.layout.set_cold(block);
        }
        block
    }

    /// A copy of `path` in a new block, which the caller must branch to.
    pub(super) fn fork(&mut self, path: &Path) -> Path {
        Path {
            block: self.new_block(path.cold),
            ..path.clone()
        }
    }

    /// Joins the current paths into at most one, and directs new instructions there.
    pub(super) fn join(&mut self) {
        let paths = take(&mut self.paths);
        if let Some(path) = self.merge(paths) {
            self.block = path.block;
            self.paths.push(path);
        }
    }

    pub(super) fn merge(&mut self, mut paths: Vec<Path>) -> Option<Path> {
        if paths.len() <= 1 {
            return paths.pop();
        }
        let differing: Vec<usize> = (0..paths[0].slots.len())
            .filter(|&slot| {
                paths
                    .iter()
                    .any(|path| path.slots[slot] != paths[0].slots[slot])
            })
            .collect();
        Some(self.merge_slots(paths, &differing))
    }

    /// Sends `paths` to a new block that takes the `carried` slots as parameters.
    pub(super) fn merge_slots(&mut self, mut paths: Vec<Path>, carried: &[usize]) -> Path {
        let cold = paths.iter().all(|path| path.cold);
        let block = self.new_block(cold);
        for path in &paths {
            self.jump(path, block, carried);
        }
        let mut slots = paths.swap_remove(0).slots;
        for &slot in carried {
            let ty = slots[slot].ty;
            let param = self
                .function
                .dfg
                .append_block_param(block, machine_type(ty));
            slots[slot] = Num::computed(ty, param);
        }
        Path { block, slots, cold }
    }

    pub(super) fn jump(&mut self, path: &Path, target: Block, carried: &[usize]) {
        self.block = path.block;
        let arguments: Vec<BlockArg> = carried
            .iter()
            .map(|&slot| self.value(path.slots[slot]).into())
            .collect();
        self.cursor().ins().jump(target, &arguments);
    }

    /// Joins the current paths on which any of `terms` is unknown, unless there are `spared` or fewer.
    pub(super) fn join_unknown(&mut self, terms: &[Term], spared: usize) {
        let (known, mut unknown): (Vec<Path>, Vec<Path>) = take(&mut self.paths)
            .into_iter()
            .partition(|path| terms.iter().all(|&term| path.get(term).bits().is_some()));
        let alike = |path: &Path| {
            terms
                .iter()
                .all(|&term| path.get(term) == unknown[0].get(term))
        };
        if unknown.len() > spared || unknown.iter().all(alike) {
            unknown = self.merge(unknown).into_iter().collect();
        }
        self.paths = known;
        self.paths.append(&mut unknown);
    }

    /// Prepares the current paths for each to test the bool `condition`.
    pub(super) fn join_for_test(&mut self, condition: Term) {
        self.join_unknown(&[condition], MAX_SEPARATE_TESTS);
    }

    /// Takes the current paths and returns those where `condition` holds and those where it fails.
    pub(super) fn split(&mut self, condition: Term) -> (Vec<Path>, Vec<Path>) {
        self.join_for_test(condition);
        let (mut accepted, mut rejected) = (Vec::new(), Vec::new());
        for path in take(&mut self.paths) {
            match path.get(condition).source {
                Source::Constant(0) => rejected.push(path),
                Source::Constant(_) => accepted.push(path),
                Source::Computed(value) => {
                    let (yes, no) = self.branch(path, value);
                    accepted.push(yes);
                    rejected.push(no);
                }
            }
        }
        (accepted, rejected)
    }

    pub(super) fn branch(&mut self, path: Path, condition: Value) -> (Path, Path) {
        // The only `bxor` of bools is negation.
        if let Some(inst) = self.function.dfg.value_def(condition).inst()
            && let InstructionData::Binary {
                opcode: Opcode::Bxor,
                args,
            } = self.function.dfg.insts[inst]
        {
            let (no, yes) = self.branch(path, args[0]);
            return (yes, no);
        }
        self.block = path.block;
        let yes = self.fork(&path);
        let no = Path {
            block: self.new_block(path.cold),
            ..path
        };
        self.cursor()
            .ins()
            .brif(condition, yes.block, &[], no.block, &[]);
        (yes, no)
    }

    /// Records one scalar for each current path, in the order of the paths.
    pub(super) fn remember(&mut self, nums: &[Num]) -> Term {
        if nums.iter().all(|&num| num == nums[0]) {
            return Term::Shared(nums[0]);
        }
        let slot = self.height();
        for (path, &num) in self.paths.iter_mut().zip(nums) {
            path.slots.push(num);
        }
        Term::PerPath(slot)
    }

    /// The present contents of `slot`, unaffected by later assignments.
    pub(super) fn snapshot(&mut self, slot: usize) -> Term {
        let nums: Vec<Num> = self.paths.iter().map(|path| path.slots[slot]).collect();
        self.remember(&nums)
    }

    /// How many slots are in use.
    pub(super) fn height(&self) -> usize {
        self.paths.first().map_or(0, |path| path.slots.len())
    }

    /// Takes the current paths, without the slots above `height`.
    pub(super) fn leave(&mut self, height: usize) -> Vec<Path> {
        let mut paths = take(&mut self.paths);
        truncate(&mut paths, height);
        paths
    }

    pub(super) fn mark_cold(&mut self) {
        for path in &mut self.paths {
            path.cold = true;
            if Some(path.block) != self.function.layout.entry_block() {
                self.function.layout.set_cold(path.block);
            }
        }
    }
}

pub(super) fn truncate(paths: &mut [Path], height: usize) {
    for path in paths {
        path.slots.truncate(height);
    }
}
