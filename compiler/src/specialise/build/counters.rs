//! Moves the checks of overflow and of bounds out of a loop that counts in even steps.
//!
//! A linear function of the counter has its extremes in the first turn and in the last. So a check
//! that passes at both of those ends passes in every turn. This is loop predication.

use super::arithmetic::whole_operation;
use super::loops::LoopScope;
use super::state::Spot;
use super::{ALWAYS, Builder};
use crate::specialise::graph::{End, Val};
use crate::specialise::profile::Site;
use crate::specialise::types::{Span, Type};
use lateral_vm_shader::opcodes::Op;

/// How many operations may lie between the counter and a check.
const MAX_DEPTH: u32 = 6;

/// What passes have found out about a loop's counter.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Counting {
    #[default]
    Unknown,
    InSlot(usize),
    Uneven,
}

/// An int that is the exact sum, difference or product of two others.
#[derive(Clone, Copy)]
pub struct Exact(Op, Val, Val);

/// A test of two ints that must hold for another turn.
#[derive(Clone, Copy)]
pub struct LoopTest {
    pub lesser: Val,
    pub greater: Val,
    pub or_equal: bool,
    pub condition: Val,
}

/// How the counter moves, and the invariant that it never passes.
#[derive(Clone, Copy, PartialEq)]
struct Course {
    step: i64,
    bound: Val,
    or_equal: bool,
}

#[derive(Clone, Copy)]
enum Check {
    Fits(Val),
    Below {
        index: Val,
        length: Val,
    },
    /// The product of these is never -0.
    PlainProduct {
        linear: Val,
        factor: Val,
    },
}

/// What one pass gathers in a loop.
#[derive(Default)]
pub struct Counter {
    phi: Option<Val>,
    course: Option<Course>,
    pub test: Option<LoopTest>,
    /// The body has taken these for granted. They become guards once the course is known.
    checks: Vec<(Check, Site)>,
}

impl Builder<'_> {
    /// For a loop whose phis have just been made.
    pub(super) fn begin_counter(&self, counting: Counting) -> Counter {
        let phi = match counting {
            Counting::InSlot(slot) => self.state.get(Spot::Slot(slot)),
            _ => None,
        };
        let phis = &self.graph[self.state.block].phis;
        Counter {
            phi: phi.filter(|it| phis.contains(it) && matches!(self.ty(*it), Type::Int(_))),
            ..Counter::default()
        }
    }

    pub(super) fn note_exact(&mut self, result: Val, op: Op, a: Val, b: Val) {
        if self.are_ints(a, b) && self.are_ints(result, a) {
            self.exact.insert(result, Exact(op, a, b));
        }
    }

    fn is_linear(&self, value: Val, counter: Val, depth: u32) -> bool {
        let exact = self.exact.get(&value).filter(|_| depth > 0);
        value == counter || exact.is_some_and(|&it| self.gives_linear(it, counter, depth - 1))
    }

    fn gives_linear(&self, Exact(op, a, b): Exact, counter: Val, depth: u32) -> bool {
        let is_linear = |it| self.is_linear(it, counter, depth);
        match (self.is_invariant(a), self.is_invariant(b)) {
            (true, true) => false,
            (true, false) => is_linear(b),
            (false, true) => is_linear(a),
            (false, false) => op != Op::Multiply && is_linear(a) && is_linear(b),
        }
    }

    /// The innermost loop's counter, if the instruction may have its checks made before that loop.
    /// One behind a branch may not, since the branch is often what keeps it in range.
    fn counter_to_check_by(&self) -> Option<Val> {
        let (scope, mut block) = (self.loops.last()?, self.state.block);
        let counter = scope.counter.phi?;
        while block != scope.header {
            let dominator = self.graph[block].dominator?;
            if matches!(self.graph[dominator].end, End::Branch(_, yes, no) if [yes, no].contains(&block))
            {
                return None;
            }
            block = dominator;
        }
        (self.may_move_guards() && self.slow_context().is_none()).then_some(counter)
    }

    fn check_ahead(&mut self, check: Check) {
        let site = self.site();
        if let Some(scope) = self.loops.last_mut() {
            scope.counter.checks.push((check, site));
        }
    }

    /// An operation on ints with no guards of its own, if they can be made before the loop.
    pub(super) fn checked_ahead(
        &mut self,
        (op, a, b): (Op, Val, Val),
        span: Span,
        may_be_negative_zero: bool,
    ) -> Option<Val> {
        let counter = self.counter_to_check_by()?;
        if !self.gives_linear(Exact(op, a, b), counter, MAX_DEPTH) {
            return None;
        }
        let ty = Type::Int(span.clamped(Span::INT));
        if ty.span().is_some_and(|it| it.low == it.high) {
            return None;
        }
        let inputs = [a, b, self.here()];
        let result = self.compute(whole_operation(op).0, ty, &inputs);
        self.note_exact(result, op, a, b);
        if !span.is_within(Span::INT) {
            self.check_ahead(Check::Fits(result));
        }
        if may_be_negative_zero {
            let (linear, factor) = if self.is_invariant(a) { (b, a) } else { (a, b) };
            self.check_ahead(Check::PlainProduct { linear, factor });
        }
        Some(result)
    }

    /// As [`Self::is_below`], for an index that has always been. The result may be known to hold.
    pub(super) fn is_surely_below(&mut self, index: Val, length: Val) -> Val {
        let condition = self.is_below(index, length);
        let is_linear = |counter| self.is_linear(index, counter, MAX_DEPTH);
        if !self.seen().is_odd
            && self.outcome(condition).is_none()
            && self.is_invariant(length)
            && self.counter_to_check_by().is_some_and(is_linear)
        {
            self.check_ahead(Check::Below { index, length });
            let proof = self.here();
            self.establish(condition, true, proof, self.state.block);
        }
        condition
    }

    /// The slot of a phi that this turn has stepped and then tested against an invariant.
    fn find_course(&self, header_slots: &[(usize, Val)]) -> Option<(usize, Course)> {
        let test = self.loops.last()?.counter.test?;
        self.outcome(test.condition).filter(|it| it.0)?;
        let is_rising = self.is_invariant(test.greater);
        let (next, bound) = match is_rising {
            true => (test.lesser, test.greater),
            false => (test.greater, test.lesser),
        };
        let &Exact(op, phi, amount) = self.exact.get(&next)?;
        let amount = i64::from(self.int_of(amount)? as i32);
        let step = if op == Op::Subtract { -amount } else { amount };
        let &(slot, _) = header_slots.iter().find(|it| it.1 == phi)?;
        let is_even = op != Op::Multiply
            && step != 0
            && (step > 0) == is_rising
            && self.are_ints(next, bound)
            && self.is_invariant(bound)
            && self.state.get(Spot::Slot(slot)) == Some(next);
        let or_equal = test.or_equal;
        is_even.then_some((
            slot,
            Course {
                step,
                bound,
                or_equal,
            },
        ))
    }

    /// Comes before each jump back to the header. If the counter is not as assumed, another pass follows.
    pub(super) fn note_turn(&mut self, header_slots: &[(usize, Val)]) {
        let found = self.find_course(header_slots);
        let Some(scope) = self.loops.last_mut().filter(|it| !it.is_launched) else {
            return;
        };
        let earlier = std::mem::replace(&mut scope.counter.course, found.map(|it| it.1));
        let found = found.filter(|it| earlier.is_none_or(|earlier| earlier == it.1));
        let key = scope.key;
        let counting = &mut self.assumption(key).counting;
        let (before, after) = match (*counting, found) {
            (Counting::Unknown, Some((slot, _))) => (*counting, Counting::InSlot(slot)),
            (Counting::InSlot(assumed), Some((slot, _))) if assumed == slot => return,
            (before, _) => (before, Counting::Uneven),
        };
        *counting = after;
        self.assumptions.have_changed |= [before, after]
            .iter()
            .any(|it| matches!(it, Counting::InSlot(_)));
    }

    /// The counter's value in the last turn that the test allows.
    fn last_value(&mut self, first: Val, course: Course) -> Val {
        if let Some(ends) = self.int_of(first).zip(self.int_of(course.bound)) {
            let [first, bound] = <[u32; 2]>::from(ends).map(|it| i64::from(it as i32));
            let room = (bound - first) * course.step.signum() - i64::from(!course.or_equal);
            return self.whole(first + room.max(0) / course.step.abs() * course.step);
        }
        let is_rising = course.step > 0;
        let (low, high) = match is_rising {
            true => (first, course.bound),
            false => (course.bound, first),
        };
        let has_room = self.is_less(low, high, course.or_equal);
        // The distance is unsigned, and so cannot overflow.
        let slack = self.bits((!course.or_equal).into());
        let mut distance = self.compute("$0 - $1 - $2", Type::INT, &[high, low, slack]);
        if course.step.abs() > 1 {
            let stride = self.bits(course.step.unsigned_abs() as u32);
            distance = self.compute("$0 - $0 % $1", Type::INT, &[distance, stride]);
        }
        let text = ["select($0, $0 - $1, $2)", "select($0, $0 + $1, $2)"][usize::from(is_rising)];
        self.compute(text, Type::INT, &[first, distance, has_room])
    }

    /// A linear value in the turn in which the counter is `end`. It adds what must hold for that to be an int.
    fn at_end(&mut self, value: Val, (counter, end): (Val, Val), needs: &mut Vec<Val>) -> Val {
        let is_inside = self.graph[value].block >= self.graph[counter].block;
        let Some(&Exact(op, a, b)) = self
            .exact
            .get(&value)
            .filter(|_| is_inside && value != counter)
        else {
            return if value == counter { end } else { value };
        };
        let [a, b] = [a, b].map(|it| self.at_end(it, (counter, end), needs));
        let (text, operation) = whole_operation(op);
        let [left, right] = [a, b].map(|it| self.ty(it).span().unwrap_or(Span::INT));
        let span = left.combine(right, operation);
        if span.is_within(Span::INT) {
            return self.compute(text, Type::Int(span), &[a, b]);
        }
        let wide = self.on_wides(text, [a, b], span, ALWAYS);
        needs.push(self.test("fits_int($0)", &[wide]));
        self.narrowed(wide, span)
    }

    fn conditions_at_end(&mut self, check: Check, ends: (Val, Val)) -> Vec<Val> {
        let mut needs = Vec::new();
        match check {
            Check::Fits(value) => drop(self.at_end(value, ends, &mut needs)),
            Check::Below { index, length } => {
                let index = self.at_end(index, ends, &mut needs);
                needs.push(self.is_below(index, length));
            }
            Check::PlainProduct { linear, factor } => {
                let (linear, zero) = (self.at_end(linear, ends, &mut needs), self.bits(0));
                let is_positive = self.is_less(zero, factor, false);
                let inputs = [linear, factor, is_positive];
                needs.push(self.test("(($0 | $1) < INT_SIGN) | $2", &inputs));
            }
        }
        needs
    }

    /// Adds to the preheader of a loop that has just been closed the guards that its body has done without.
    pub(super) fn guard_counter(&mut self, scope: &LoopScope) {
        let Counter {
            phi,
            course,
            checks,
            ..
        } = &scope.counter;
        let (Some(counter), End::Jump(_, entries)) = (*phi, &self.graph[scope.preheader].end)
        else {
            return;
        };
        let mut phis = self.graph[scope.header].phis.iter().zip(entries);
        let first = *phis
            .find(|it| *it.0 == counter)
            .expect("a counter is a phi")
            .1;
        let block = std::mem::replace(&mut self.state.block, scope.preheader);
        // With no way back to the header, the first turn is the last.
        let last = course.map_or(first, |it| self.last_value(first, it));
        for &(check, site) in checks {
            for end in [first, last] {
                for condition in self.conditions_at_end(check, (counter, end)) {
                    self.guard_before(scope, site, condition);
                }
            }
        }
        self.state.block = block;
    }
}
