//! Visits a function's instructions in order, each with the paths that lead to it merged.

use super::*;

/// Walking recurses for each loop inside another.
const MAX_LOOP_DEPTH: usize = 200;
const MAX_UNROLLED_TURNS: u32 = 4;
const MAX_UNROLLED_INSTRUCTIONS: u32 = 48;

impl Builder<'_> {
    pub fn walk_frame(&mut self) {
        self.walk(0, self.frame().code.len(), None, 0);
    }

    /// Walks from `first` to `last`, which are those of the loop `inside` if there is one.
    fn walk(&mut self, first: u32, last: u32, inside: Option<u32>, depth: usize) {
        if depth > MAX_LOOP_DEPTH {
            self.refusal = Some("its loops are nested too deeply");
        }
        let mut from = first;
        while let Some((&at, _)) = self.frame().ahead.range(from..=last).next() {
            if self.walked > MAX_INSTRUCTIONS {
                self.refusal = Some("its function is too large");
            }
            if self.refusal.is_some() {
                return;
            }
            let mut loops = self.frame().code.loops.range(from..=at);
            match loops.find(|&(&header, &end)| Some(header) != inside && at <= end) {
                Some((&header, &end)) => {
                    self.walk_loop(header, end, depth + 1);
                    from = end.min(last);
                }
                None => {
                    self.visit(at);
                    from = at;
                }
            }
            if from == last {
                return;
            }
            from += 1;
        }
    }

    /// A path that enters in the middle gets its own copy of the rest of that turn. That is how a
    /// loop's first test comes to stand before it, and how running code enters an inner loop.
    fn walk_loop(&mut self, header: u32, end: u32, depth: usize) {
        let take = |edges: &mut BTreeMap<u32, Vec<Edge>>| edges.remove(&header).unwrap_or_default();
        let mut entries = take(&mut self.frame_mut().ahead);
        self.frame_mut().turns_left = None;
        self.walk(header, end, Some(header), depth);
        entries.extend(take(&mut self.frame_mut().behind));
        while entries.len() == 1 && self.is_worth_unrolling(header, end) {
            self.frame_mut().ahead.insert(header, entries);
            self.walk(header, end, Some(header), depth);
            entries = take(&mut self.frame_mut().behind);
        }
        self.turn_to(header);
        if self.refusal.is_some() || self.merge(entries).is_none() {
            return;
        }
        if !self.seen().has_run() {
            self.exit::<()>(Reason::Unreached);
            return;
        }
        if self.open_loop(end).is_some() {
            self.goto_ahead(header);
            self.walk(header, end, Some(header), depth);
            let turns = take(&mut self.frame_mut().behind);
            self.turn_to(header);
            self.close_loop(turns);
        }
    }

    /// Whether the loop's test has just shown that it has few turns left. Walking each of them lets
    /// a short list stay virtual.
    fn is_worth_unrolling(&mut self, header: u32, end: u32) -> bool {
        let frame = self.frame_mut();
        let has_inner_loop = frame.code.loops.range(header..=end).count() > 1;
        let turns = frame
            .turns_left
            .take()
            .filter(|&(test, _)| test == end && !has_inner_loop);
        let is_small = |(_, turns): (u32, u32)| {
            turns <= MAX_UNROLLED_TURNS && turns * (end - header) <= MAX_UNROLLED_INSTRUCTIONS
        };
        turns.is_some_and(is_small) && self.walked < MAX_INSTRUCTIONS / 10
    }

    fn turn_to(&mut self, at: u32) {
        let seen = Seen::at(self.machine, self.frame().code.pc(at));
        let frame = self.frame_mut();
        (frame.at, frame.seen) = (at, seen);
    }

    fn visit(&mut self, at: u32) {
        self.turn_to(at);
        self.walked += 1;
        let mut edges = self.frame_mut().ahead.remove(&at).unwrap_or_default();
        // What only chooses the way is cheap to copy, and a merge would lose what each path knows.
        let is_copied = |this: &Self, edge: &mut Edge| match this.instruction() {
            Instruction {
                op: Bytecode::JumpIfTruthy,
                b: Operand::Register(tested),
                ..
            } => {
                let index = this.frame().first_register + usize::from(tested.0);
                let value = &this.graph[edge.state.registers[index]];
                value.ty == Type::BOOL || matches!(value.op, Op::Constant(_))
            }
            Instruction { op, a, .. } => {
                (op == Bytecode::Jump && a > 0) || (op == Bytecode::Return && this.frames.len() > 1)
            }
        };
        let copied: Vec<Edge> = edges.extract_if(.., |it| is_copied(self, it)).collect();
        for edge in copied {
            self.follow(Some(edge), Self::run_instruction);
        }
        self.merge(edges).and_then(|()| self.run_instruction());
        let slow = std::mem::take(&mut self.frame_mut().slow);
        self.merge(slow).and_then(|()| self.slow_path());
    }

    pub fn goto_ahead(&mut self, target: u32) {
        self.state.allocated.clear();
        let edge = self.leave();
        self.frame_mut().ahead.entry(target).or_default().push(edge);
    }

    pub fn goto(&mut self, target: u32) -> Flow {
        if target > self.frame().at {
            self.goto_ahead(target);
        } else {
            let edge = self.leave();
            let behind = &mut self.frame_mut().behind;
            behind.entry(target).or_default().push(edge);
        }
        None
    }

    /// Goes on to the next instruction.
    pub fn advance(&mut self) -> Flow {
        self.goto(self.frame().at + 1)
    }

    pub fn set_register(&mut self, number: u32, value: Val) {
        let mut value = self.resolved(value);
        // Whoever walks the stack, or finishes a `new`, reads the receiver from there.
        if number == FRAME_THIS && self.frames.len() == 1 {
            value = self.boxed(value);
            self.store_slot(Space::Frame, FRAME_THIS, value);
        } else if number == FRAME_THIS {
            self.state.published = self.state.published.min(self.frames.len() - 1);
        }
        let index = self.frame().first_register + number as usize;
        self.state.registers[index] = value;
    }

    /// Gives the instruction its result.
    pub fn give(&mut self, value: Val) -> Flow {
        self.set_register(self.instruction().a as u32, value);
        self.advance()
    }

    pub fn give_literal(&mut self, value: Value) -> Flow {
        let value = self.literal(value);
        self.give(value)
    }

    /// Whether the branch in hand is worth compiling for that outcome. A wrong guess is dear on the
    /// GPU, so there it is enough that the way leads to code that has run.
    pub fn expects_to_jump(&self, jumps: bool) -> bool {
        let (flag, distance) = match jumps {
            true => (SEEN_JUMP, self.instruction().a),
            false => (SEEN_NO_JUMP, 1),
        };
        let (code, next) = (
            &self.frame().code,
            self.frame().at.wrapping_add_signed(distance),
        );
        let leads_on = || {
            let has_run = Seen::at(self.machine, code.pc(next)).has_run();
            has_run || code.instruction(next).op == Bytecode::Return
        };
        self.seen().has(flag) || self.strikes() > 0 || (self.conditions.on_gpu && leads_on())
    }

    /// Jumps if the test passes.
    pub fn jump_if(&mut self, test: Val) -> Flow {
        let [jumps, stays] = [true, false].map(|jumps| self.expects_to_jump(jumps));
        let [taken, passed] = self.fork(test, jumps, stays);
        let target = self.frame().at.wrapping_add_signed(self.instruction().a);
        self.follow(taken, |this| this.goto(target));
        self.enter(passed)?;
        self.advance()
    }

    /// Jumps if the test passes, or with the instruction's flag if it fails.
    pub fn branch(&mut self, test: Val) -> Flow {
        let Instruction { op, flag, .. } = self.instruction();
        let is_loop_test = matches!(op, Bytecode::LoopIfLess | Bytecode::LoopIfLessEqual);
        let test = match flag && !is_loop_test {
            true => self.not(test),
            false => test,
        };
        self.jump_if(test)
    }

    pub fn branch_on(&mut self, truth: bool) -> Flow {
        let test = self.boolean(truth);
        self.branch(test)
    }
}
