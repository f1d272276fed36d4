//! Guards, branches and exits.

use super::loops::LoopScope;
use super::nodes::key;
use super::state::State;
use super::{ALWAYS, Builder};
use crate::specialise::exits::{Checkpoint, ExitKind};
use crate::specialise::graph::{BlockId, Departure, End, Operation, Val};
use crate::specialise::profile::Site;
use crate::specialise::types::Type;
use std::rc::Rc;

/// What is known of a condition: that it is false, or true.
const OUTCOMES: [&str; 2] = ["fails", "holds"];

impl Builder<'_> {
    /// The outcome of a condition that is constant or has been tested, and what established it.
    pub(super) fn outcome(&self, condition: Val) -> Option<(bool, Val)> {
        if let Some(bits) = self.graph.constant(condition) {
            return Some((bits != 0, ALWAYS));
        }
        let (plain, is_negated) = self.plain(condition);
        [false, true].into_iter().find_map(|holds| {
            let proof = self.recall(&key(OUTCOMES[usize::from(holds)], &[plain]))?;
            Some((holds != is_negated, proof))
        })
    }

    pub(super) fn establish(&mut self, condition: Val, holds: bool, proof: Val, block: BlockId) {
        let (plain, is_negated) = self.plain(condition);
        self.remember(
            key(OUTCOMES[usize::from(holds != is_negated)], &[plain]),
            proof,
            block,
        );
    }

    fn departure(&self, kind: ExitKind, checkpoint: Option<Rc<Checkpoint>>) -> Departure {
        let sites = match kind {
            ExitKind::NoRoom | ExitKind::NoFuel => {
                self.inner_loops().map(|scope| scope.key.0).collect()
            }
            _ => vec![self.site()],
        };
        let checkpoint = checkpoint.or_else(|| self.state.checkpoint.clone());
        Departure {
            kind,
            checkpoint: checkpoint.expect("an instruction guards before it writes"),
            sites,
        }
    }

    /// Ends the path with an exit.
    pub(super) fn leave<T>(&mut self, kind: ExitKind) -> Option<T> {
        self.graph[self.state.block].end = End::Leave(self.departure(kind, None));
        None
    }

    /// Leaves unless the condition holds. What relies on it must take the result as an input.
    pub(super) fn guard(&mut self, condition: Val) -> Option<Val> {
        self.guard_as(ExitKind::Guess, condition)
    }

    pub(super) fn guard_as(&mut self, kind: ExitKind, condition: Val) -> Option<Val> {
        match self.outcome(condition) {
            Some((true, proof)) => Some(proof),
            Some((false, _)) => self.leave(kind),
            None => Some(self.add_guard(kind, condition)),
        }
    }

    /// Whether the instruction has run, and no guard of its own has ever failed.
    pub(super) fn may_move_guards(&self) -> bool {
        self.seen().failures == 0 && self.profile.seen(self.site()).is_some()
    }

    pub(super) fn add_guard(&mut self, kind: ExitKind, condition: Val) -> Val {
        let may_move = matches!(kind, ExitKind::Guess | ExitKind::Stale) && self.may_move_guards();
        let floor = if may_move {
            self.graph[self.state.block].floor
        } else {
            self.loops.len()
        };
        let level = self.level_of(&[condition]).max(floor);
        let block = self.block_at(level);
        let entry = self
            .loops
            .get(level)
            .map(|scope| Rc::clone(&scope.checkpoint));
        let operation = Operation::Guard(Box::new(self.departure(kind, entry)));
        let proof = self
            .graph
            .add(operation, Type::Void, &[condition], Some(block));
        self.establish(condition, true, proof, block);
        proof
    }

    /// A guard at the end of the loop's preheader, for an instruction inside the loop.
    pub(super) fn guard_before(&mut self, scope: &LoopScope, site: Site, condition: Val) {
        if self.outcome(condition).is_some_and(|it| it.0) {
            return;
        }
        let operation = Operation::Guard(Box::new(Departure {
            kind: ExitKind::Guess,
            checkpoint: Rc::clone(&scope.checkpoint),
            sites: vec![site],
        }));
        let proof = (self.graph).add(operation, Type::Void, &[condition], Some(scope.preheader));
        self.establish(condition, true, proof, scope.preheader);
    }

    /// Guards on a call of the kernel that may have an effect, but only when it succeeds.
    pub(super) fn attempt(&mut self, kind: ExitKind, text: &'static str, inputs: &[Val]) -> Val {
        let has_worked = self.effect(text, Type::Bool, inputs);
        self.add_guard(kind, has_worked)
    }

    /// A condition of the kernel's fast path. If the slow path has been seen, failing leads there.
    pub(super) fn require(&mut self, condition: Val) -> Option<Val> {
        if self.slow_context().is_none() {
            return self.guard(condition);
        }
        let (yes, no) = self.split(condition, true);
        self.frame_mut().detours.extend(no);
        self.state = yes?;
        self.outcome(condition).map(|(_, proof)| proof)
    }

    /// For when the fast path cannot apply.
    pub(super) fn detour<T>(&mut self) -> Option<T> {
        let never = self.boolean(false);
        self.require(never);
        None
    }

    /// Takes the current state, and gives those in which the condition holds and fails. With
    /// `pins`, a branch that the loop cannot change keeps the guards behind it in that loop.
    pub(super) fn split(&mut self, condition: Val, pins: bool) -> (Option<State>, Option<State>) {
        if let Some((holds, _)) = self.outcome(condition) {
            let state = Some(std::mem::take(&mut self.state));
            return if holds { (state, None) } else { (None, state) };
        }
        let is_invariant = pins && self.is_invariant(condition);
        let parent = self.state.block;
        let [yes, no] = [true, false].map(|holds| {
            let block = self.graph.add_block(parent);
            if is_invariant {
                self.graph[block].floor = self.loops.len();
            }
            let proof = self
                .graph
                .add(Operation::Marker, Type::Void, &[], Some(block));
            self.establish(condition, holds, proof, block);
            block
        });
        self.graph[parent].end = End::Branch(condition, yes, no);
        let other = State {
            block: no,
            ..self.state.clone()
        };
        (
            Some(State {
                block: yes,
                ..std::mem::take(&mut self.state)
            }),
            Some(other),
        )
    }

    /// Runs the instruction in a way of its own for each case that has been seen.
    pub(super) fn dispatch_on<T>(
        &mut self,
        cases: &[T],
        test: impl Fn(&mut Self, &T) -> Option<Val>,
        body: impl Fn(&mut Self, &T, Val) -> Option<()>,
    ) -> Option<()> {
        let Some((last, others)) = cases.split_last() else {
            return self.detour();
        };
        for case in others {
            let condition = test(self, case)?;
            let (yes, no) = self.split(condition, true);
            if let Some(state) = yes {
                self.state = state;
                let proof = self.outcome(condition).map_or(ALWAYS, |(_, proof)| proof);
                if body(self, case, proof).is_some() {
                    self.go_on();
                }
            }
            self.state = no?;
        }
        let condition = test(self, last)?;
        let proof = self.require(condition)?;
        body(self, last, proof)
    }
}
