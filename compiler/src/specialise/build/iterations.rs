//! A launched loop: how an iteration starts from its parent's frame, and how the next one follows.

use super::nodes::key;
use super::state::Slot;
use super::{ALWAYS, Builder, Entry};
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::{Operation, Val};
use crate::specialise::types::{Tags, Type};
use lateral_vm_shader::bytecode::Operand;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::TAG_TOKEN;
use lateral_vm_shader::opcodes::Op;

impl Builder<'_> {
    /// A register of the frame that the iteration started from, or of the launch's root frame.
    pub(super) fn frame_word(&mut self, register: u32, is_root: bool) -> Val {
        let register = self.bits(register);
        self.compute(
            if is_root {
                "heap[launch.root_frame + $0]"
            } else {
                "heap[origin + $0]"
            },
            Type::ANY,
            &[register],
        )
    }

    /// What the register is guessed to hold this many turns after the running one starts.
    fn stepped(&mut self, register: u32, step: i32, turns: u32) -> Val {
        let start = self.frame_word(register, false);
        if step == 0 {
            return start;
        }
        let inputs = [
            self.unboxed(start, Type::INT, ALWAYS),
            self.bits(step as u32),
            self.bits(turns),
        ];
        self.sample(
            "$0 + (iteration - first_iteration + $2) * $1",
            Type::INT,
            &inputs,
        )
    }

    fn start_turn(&mut self) {
        for &(register, step) in &self.launch().stepped {
            self.state.slots[register as usize] = Slot::new(self.stepped(register, step, 0));
        }
        for &(register, _) in &self.launch().folded {
            self.state.slots[register as usize] =
                Slot::new(self.constant(register.into(), Type::Pointer(TAG_TOKEN)));
        }
    }

    pub(super) fn enter_iteration(&mut self) {
        for register in 0..self.frame().code.frame_size() {
            // A CPU lane copies the frame, so that its exits need not.
            let slot = Slot {
                value: self.frame_word(register, false),
                is_saved: !self.on_gpu(),
            };
            self.state.slots.push(Some(slot));
        }
        self.start_turn();
    }

    pub(super) fn finish_iteration(&mut self) -> Option<()> {
        for &(register, step) in &self.launch().stepped {
            let (actual, expected) = (self.register(register), self.stepped(register, step, 1));
            let is_right = match self.ty(actual) {
                _ if step == 0 => self.same_bits(actual, expected),
                Type::Boxed(_) => self.same_bits(actual, expected),
                ty if ty.is_numeric() => self.is_equal(actual, expected),
                _ => self.boolean(false),
            };
            self.guard(is_right)?;
        }
        self.finish_folds(self.launch())?;
        let segment = self.graph[self.state.block].segment;
        let is_far = self
            .loops
            .first()
            .is_none_or(|scope| self.graph[scope.header].segment != segment);
        if is_far && self.offers_collections {
            // That loop's last turn has left its garbage too.
            self.statement("offer_collection()", &[]);
            self.clear_dead_slots(&[]);
        }
        let goes_on = self.effect("step_iteration()", Type::Bool, &[]);
        let (yes, no) = self.split(goes_on, false);
        let first = self.graph.segments[0];
        self.state = no?;
        self.dispatch_to(first);
        self.state = yes?;
        if is_far {
            self.dispatch_to(first);
            return None;
        }
        self.start_turn();
        (self.state.checkpoint, self.state.is_next_iteration) = (None, true);
        self.go_to(self.profile.entry);
        None
    }

    /// The interpreter fails an iteration that leaves the launched loop.
    pub(super) fn leave_loop(&mut self) -> Option<()> {
        let is_in_launched_frame = self.frame().entry == Entry::Root;
        let code = self.frame().code;
        // Any other loop that this can name has its test inside the region.
        let is_inner = |register: u32| {
            let mut tests = self
                .profile
                .extent()
                .filter(|&at| code.watch(at) == Some(register));
            tests.any(|at| at > self.frame().at && code.jump_target(at) != Some(self.profile.entry))
        };
        match self.instruction().b {
            Operand::Register(register) if is_in_launched_frame && !is_inner(register.0.into()) => {
                self.leave(ExitKind::Routine)
            }
            _ => Some(()),
        }
    }

    /// An input that keeps a node inside the launched loop, where `iteration` does not change.
    pub(super) fn this_iteration(&mut self) -> Val {
        let launched = self
            .loops
            .first()
            .filter(|scope| scope.is_launched)
            .map(|scope| scope.header);
        let Some(header) =
            launched.filter(|&header| self.graph.dominates(header, self.state.block))
        else {
            return ALWAYS;
        };
        let key = key("iteration", &[]);
        self.recall(&key).unwrap_or_else(|| {
            let marker = self
                .graph
                .add(Operation::Marker, Type::Void, &[], Some(header));
            self.remember(key, marker, header);
            marker
        })
    }

    /// Whether an iteration runs the current instruction at most once.
    pub(super) fn runs_once(&self) -> bool {
        self.frames[0].entry == Entry::Root && self.inner_loops().next().is_none()
    }

    /// Adds records to the log, next to each other. Each is an operation, a target and an operand.
    pub(super) fn record(&mut self, records: &[[Val; 3]]) {
        let count = records.len() as u32;
        if records
            .iter()
            .any(|&[.., operand]| self.ty(operand).tags().meets(Tags::POINTER))
        {
            self.reserve_room(count);
        }
        self.graph.logs = true;
        let count = self.bits(count);
        self.attempt(ExitKind::Routine, "reserve_records($0)", &[count]);
        for record in records {
            self.statement("add_record($0, $1, $2)", record);
        }
        self.commit(0);
    }

    /// What the launch driver's own code asks for.
    pub(super) fn lane_service(&mut self, op: Op) -> Option<()> {
        let request = self.operand(0);
        let result = match (op, self.int_of(request)) {
            (Op::LaneRequest, Some(REQUEST_RANDOM)) => {
                let number = self.effect("draw()", Type::Double, &[]);
                self.commit(0);
                number
            }
            (Op::LaneRequest, Some(REQUEST_EPOCH)) => self.sample(
                "~(launch.first_epoch + row(ROW_COLLECTIONS))",
                Type::INT,
                &[],
            ),
            (Op::Record, _) => {
                let listed = self.listed(0);
                self.refuse_token(listed[2])?;
                let record = [
                    self.wrapped(listed[0]),
                    self.boxed(listed[1]),
                    self.boxed(listed[2]),
                ];
                self.record(&[record]);
                return Some(());
            }
            _ => return self.unsupported("it has a fold that only the interpreter knows"),
        };
        self.give(result)
    }
}
