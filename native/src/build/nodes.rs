//! Makes nodes: each is made once, and as far out of loops as its inputs allow.

use super::*;
use crate::ops::Effects;

/// An operation, the roots of its inputs, the tags of its result, and the version of what it reads.
type Key = (Op, [Val; 3], Tags, u32);

/// Things that hold in the blocks that some block dominates.
type Scoped = SmallVec<[(BlockId, Val); 2]>;

#[derive(Default)]
pub struct Numbering {
    floating: FxHashMap<(Op, Rep), Val>,
    computed: FxHashMap<Key, Scoped>,
    /// For a value, others that equal it and say more about it.
    facts: FxHashMap<Val, Scoped>,
}

fn alias_read_by(op: Op) -> Alias {
    match op {
        Op::Load(place) | Op::LoadShared(place) | Op::LoadUntracked(place) => place.alias,
        Op::Fetch(_) => Alias::PAGES,
        _ if op.effects().has(Effects::READS) => Alias::RAW,
        _ => Alias::FIXED,
    }
}

impl Builder<'_> {
    pub fn ty(&self, value: Val) -> Type {
        self.graph[value].ty
    }

    pub fn tags(&self, value: Val) -> Tags {
        self.ty(value).tags
    }

    pub fn floating(&mut self, op: Op, ty: Type) -> Val {
        let key = (op, ty.rep);
        if let Some(&known) = self.numbering.floating.get(&key) {
            return known;
        }
        let value = self.add_to(ENTRY, op, &[], ty);
        self.numbering.floating.insert(key, value);
        value
    }

    pub fn add_to(&mut self, block: BlockId, op: Op, inputs: &[Val], ty: Type) -> Val {
        self.graph.add(Node {
            op,
            inputs: inputs.into(),
            ty,
            block,
            exit: None,
        })
    }

    /// A node that stays where it is.
    pub fn effect(&mut self, op: Op, inputs: &[Val], ty: Type) -> Val {
        self.add_to(self.block, op, inputs, ty)
    }

    fn key(&self, op: Op, inputs: &[Val], ty: Type) -> Key {
        let mut roots = [DEAD; 3];
        for (root, &input) in roots.iter_mut().zip(inputs) {
            *root = self.graph.root(input);
        }
        // A load is the same whatever is known of its result.
        let tags = match op {
            Op::Load(_) | Op::LoadShared(_) | Op::LoadUntracked(_) => Tags::NONE,
            _ => ty.tags,
        };
        let version = self.state.versions[usize::from(alias_read_by(op).0)];
        (op, roots, tags, version)
    }

    fn in_scope(&self, entries: Option<&Scoped>) -> Option<(BlockId, Val)> {
        // Older entries are mostly of blocks that have ended, and a long search would be quadratic.
        let mut recent = entries?.iter().rev().take(12);
        recent
            .find(|&&(block, _)| self.graph.dominates(block, self.block))
            .copied()
    }

    /// Makes later operations like this one give `value`.
    pub fn remember(&mut self, op: Op, inputs: &[Val], value: Val) {
        let key = self.key(op, inputs, self.ty(value));
        let entries = self.numbering.computed.entry(key).or_default();
        entries.push((self.block, value));
    }

    /// The outermost open loop that all of this is settled before.
    pub fn loop_after(&self, inputs: &[Val], after: BlockId, version: u32) -> Option<usize> {
        let blocks = inputs.iter().map(|&input| self.graph[input].block);
        let latest = blocks.fold(after, BlockId::max);
        (self.loops.iter()).position(|it| latest < it.header && version < it.first_version)
    }

    /// An operation with no effect but perhaps an exit. It is not moved above the block `after`.
    pub fn compute_after(&mut self, op: Op, inputs: &[Val], ty: Type, after: BlockId) -> Val {
        if let Some(folded) = self.fold(op, inputs, ty) {
            return folded;
        }
        let key = self.key(op, inputs, ty);
        if let Some((_, known)) = self.in_scope(self.numbering.computed.get(&key)) {
            return known;
        }
        let outside = self.loop_after(inputs, after, key.3);
        let value = if op.effects().has(Effects::EXITS) {
            let is_guess = !matches!(op, Op::Fetch(_) | Op::LoadShared(_));
            let reason = [Reason::Routine, Reason::Guess][usize::from(is_guess)];
            self.exiting(op, inputs, ty, outside, reason)
        } else {
            let block = outside.map_or(self.block, |index| self.loops[index].preheader);
            self.add_to(block, op, inputs, ty)
        };
        let entries = self.numbering.computed.entry(key).or_default();
        entries.push((self.graph[value].block, value));
        value
    }

    pub fn compute(&mut self, op: Op, inputs: &[Val], ty: Type) -> Val {
        self.compute_after(op, inputs, ty, ENTRY)
    }

    /// For an operation that is safe only because of the branches that led here.
    pub fn compute_here(&mut self, op: Op, inputs: &[Val], ty: Type) -> Val {
        self.compute_after(op, inputs, ty, self.block)
    }

    /// Notes that `better` can stand for `value` in what `block` dominates.
    pub fn learn(&mut self, value: Val, better: Val, block: BlockId) {
        let root = self.graph.root(value);
        if self.graph.constant(root).is_none() {
            let entries = self.numbering.facts.entry(root).or_default();
            entries.push((block, better));
        }
    }

    /// The last thing that was learnt of the value, and where.
    pub fn fact(&self, value: Val) -> Option<(BlockId, Val)> {
        self.in_scope(self.numbering.facts.get(&self.graph.root(value)))
    }

    /// The value with all that has been learnt of it, in the same representation.
    pub fn known(&self, value: Val) -> Val {
        let value = self.resolved(value);
        self.fact(value).map_or(value, |(_, better)| better)
    }

    /// Gives the value a type, and keeps its later uses below `block`.
    pub fn refine(&mut self, value: Val, ty: Type, block: BlockId) -> Val {
        if matches!(self.graph[value].op, Op::Constant(_) | Op::Virtual) {
            return value;
        }
        let outside = self.loop_after(&[value], block, 0);
        let block = outside.map_or(self.block, |index| self.loops[index].preheader);
        let refined = self.add_to(block, Op::Refine, &[value], ty);
        self.learn(value, refined, block);
        refined
    }

    /// Keeps what is later read from a cell below the test of it that has just passed.
    pub fn tie(&mut self, cell: Val, test: Val) -> Val {
        let cell = self.known(cell);
        match self.fact(test) {
            Some((block, _)) if block != self.graph[cell].block => {
                self.refine(cell, self.ty(cell), block)
            }
            _ => cell,
        }
    }

    /// Starts a new version of each of these alias classes.
    pub fn forget(&mut self, aliases: u64) {
        self.last_version += 1;
        let aliases = aliases | Alias::RAW.bit();
        for (number, version) in self.state.versions.iter_mut().enumerate() {
            if aliases >> number & 1 != 0 {
                *version = self.last_version;
            }
        }
    }
}
