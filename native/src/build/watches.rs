//! The tests of splittable loops, which count turns and offer runs to the host.

use super::*;

/// A loop that the host wants with fewer turns than this would hardly ever stay quiet.
const LEAST_QUIET_RUN: u32 = 4;
/// The host asks for this many only of a loop that it has retired, and drops the code if it gets them.
const LEAST_RETIRED_RUN: u32 = 64;

impl Builder<'_> {
    pub fn loop_test(&mut self, relation: Relation) -> Flow {
        let frames = self.frames.iter().rev();
        self.loop_tests.push(frames.map(Frame::pc).collect());
        let register = self.frame().code.watch(self.frame().at)?;
        if self.conditions.in_lane {
            self.leave_launched_loop(register)?;
        }
        let numbers = self.numeric_operands()?;
        let goes_on = self.compare_numbers(relation, numbers);
        if !self.conditions.watches_loops {
            return self.jump_if(goes_on);
        }
        let seen = self.seen();
        let [turn, end] = self.fork(goes_on, true, seen.has(SEEN_NO_JUMP));
        self.follow(end, Self::advance);
        self.enter(turn)?;
        if let Some(least) = self.least_run_of_quiet_loop() {
            // The watch register keeps saying that the loop is being entered, so an exit offers it.
            let body = self.frame().at.wrapping_add_signed(self.instruction().a);
            if least != u32::MAX && !self.has_seen_start(body) {
                let least = self.wide(least.into());
                let is_short = self.is_run_shorter(numbers, least);
                self.guard(is_short)?;
            }
            return self.goto(body);
        }
        let watch = self.register(register);
        let watch = self.low(watch);
        let is_entering = self.equals_int(watch, WATCH_ENTERING);
        let [entering, counting] = self.fork(is_entering, false, true);
        self.follow(counting, |this| this.count_turn(register, watch));
        self.enter(entering)?;
        self.offer_loop(register, numbers)
    }

    /// Whether a copy of the test before the loop has guarded the whole run. Code that is entered at
    /// the body has none, and its run may be one whose turns the host is counting.
    fn has_seen_start(&self, body: u32) -> bool {
        let site = Site {
            pc: self.frame().code.pc(body),
            ..self.site()
        };
        site.pc != self.entry && self.loops.last().is_some_and(|open| open.site == site)
    }

    /// The interpreter ends a lane's iteration.
    pub fn leave_launched_loop(&mut self, register: u32) -> Flow<BlockId> {
        let watch = self.register(register);
        let watch = self.low(watch);
        let is_launched = self.equals_int(watch, WATCH_LAUNCHED);
        let is_inner = self.not(is_launched);
        self.guard_for(is_inner, Reason::Routine)
    }

    /// A quiet loop's turns are not counted, and its runs have been too short for the host to want them.
    /// Gives the least that it does want.
    fn least_run_of_quiet_loop(&self) -> Option<u32> {
        let record = self.machine.program(self.frame().pc() + 2) as u32;
        let entry = Value(self.machine.program(record));
        let (watch, least) = (entry.tag(), entry.payload());
        let is_trusted = self.strikes() == 0 || least >= LEAST_RETIRED_RUN;
        (watch == WATCH_IDLE && least >= LEAST_QUIET_RUN && is_trusted).then_some(least)
    }

    fn is_run_shorter(&mut self, [counter, bound]: [Val; 2], least: Val) -> Val {
        let ty = self.ty(counter).join(self.ty(bound)).join(Type::WIDE);
        let ends = [bound, counter].map(|it| self.converted(it, ty));
        let [high, low] = [bound, counter].map(|it| self.ty(it));
        // The range lets a loop with a small bound go untested.
        let (min, max) = match ty.rep {
            Rep::Wide => (
                high.min.saturating_sub(low.max),
                high.max.saturating_sub(low.min),
            ),
            _ => (i64::MIN, i64::MAX),
        };
        let gap = self.compute(Op::Subtract, &ends, Type { min, max, ..ty });
        self.compare_numbers(Relation::Less, [gap, least])
    }

    fn halves_in_program(&mut self, address: Val) -> [Val; 2] {
        let (place, address) = (
            Place::in_space(Space::Program, 0, Alias::RAW),
            self.absolute(address),
        );
        let word = self.peek(place, address, Type::BITS, self.block);
        [Op::Low, Op::High].map(|half| self.compute(half, &[word], Type::INT))
    }

    /// The runs of a built-in's loop belong to many sites, and each may have a record of its own.
    fn record_for_call_site(&mut self, shared: u32) -> Val {
        let script = self.frames.iter().rev().find(|it| !it.code.is_builtin());
        let call = match script.map(Frame::pc) {
            Some(pc) => self.int(pc as i32),
            None => {
                let link =
                    self.state.registers[self.frames[0].first_register + FRAME_LINK as usize];
                let link = self.compute(Op::Low, &[link], Type::INT);
                let mask = self.int(LINK_PC_MASK as i32);
                self.compute(Op::And, &[link, mask], Type::NATURAL)
            }
        };
        let table = self.machine.program(shared + 1) as u32;
        let [shared, table, mask, one] =
            [shared, table, CALL_SITE_ENTRIES - 1, 1].map(|it| self.int(it as i32));
        let number = self.compute(Op::And, &[call, mask], Type::NATURAL);
        let offset = self.compute(Op::ShiftLeft, &[number, one], Type::NATURAL);
        let entry = self.compute(Op::Add, &[table, offset], Type::NATURAL);
        let [owner, _] = self.halves_in_program(entry);
        let is_own = self.compare(Relation::Equal, owner, call);
        let own = self.compute(Op::Add, &[entry, one], Type::NATURAL);
        self.compute(Op::Select, &[is_own, own, shared], Type::NATURAL)
    }

    /// Exits if the host wants to see a loop with this many turns.
    fn offer_loop(&mut self, register: u32, numbers: [Val; 2]) -> Flow {
        let record = self.machine.program(self.frame().pc() + 2) as u32;
        let first_script_pc = self.machine.program(FIRST_SCRIPT_PC) as u32;
        let record = match self.frame().pc() < first_script_pc {
            true => self.record_for_call_site(record),
            false => self.int(record as i32),
        };
        let [least, watch] = self.halves_in_program(record);
        let least = self.compute(Op::ToUnsigned, &[least], Type::UNSIGNED);
        let is_short = self.is_run_shorter(numbers, least);
        self.guard_for(is_short, Reason::Routine)?;
        self.count_turn(register, watch)
    }

    /// A counter is the turns so far, then the turn at which the host wants another look.
    fn count_turn(&mut self, register: u32, counter: Val) -> Flow {
        let target = self.frame().at.wrapping_add_signed(self.instruction().a);
        let is_idle = self.equals_int(counter, WATCH_IDLE);
        let [idle, counted] = self.fork(is_idle, true, true);
        self.follow(counted, |this| {
            let address = this.absolute(counter);
            let places = [0, 1].map(|word| Place::in_space(Space::Program, word, Alias::RAW));
            let unbounded = Type::wide(i64::MIN, i64::MAX);
            let [turns, due] = places.map(|it| this.peek(it, address, unbounded, this.block));
            let is_early = this.compare(Relation::Below, turns, due);
            this.guard_for(is_early, Reason::Routine)?;
            let one = this.wide(1);
            let turns = this.compute(Op::Add, &[turns, one], unbounded);
            let inputs = [address[0], address[1], address[2], turns];
            this.effect(Op::Store(places[0]), &inputs, Type::NOTHING);
            this.clobber(0);
            this.set_register(register, counter);
            this.goto(target)
        });
        self.enter(idle)?;
        self.set_register(register, counter);
        self.goto(target)
    }
}
