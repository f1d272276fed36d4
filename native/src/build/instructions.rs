//! Gives each instruction to its handler, and holds the handlers of variables.

use super::*;

impl Builder<'_> {
    pub fn run_instruction(&mut self) -> Flow {
        use Bytecode::*;
        let Instruction { op, a, b, .. } = self.instruction();
        // These cost nothing, and need no feedback.
        if !self.seen().has_run() && !matches!(op, Move | Jump | Return) {
            return self.exit(Reason::Unreached);
        }
        if self.conditions.stops.contains(&self.frame().pc()) {
            return self.exit(Reason::Routine);
        }
        if matches!(
            op,
            Add | Increment
                | Subtract
                | Multiply
                | Remainder
                | Min
                | Max
                | BitAnd
                | BitOr
                | BitXor
                | ShiftRightUnsigned
                | ToNumber
                | ToNumeric
        ) || self.is_at_relation()
        {
            self.divert_tokens()?;
        }
        match op {
            Move => {
                let value = self.b();
                self.give(value)
            }
            Add | Increment | Subtract | Multiply => {
                let operands = self.numeric_operands()?;
                let op = match op {
                    Subtract => Op::Subtract,
                    Multiply => Op::Multiply,
                    _ => Op::Add,
                };
                self.combine(op, operands)
            }
            Divide => self.divide(),
            Remainder => self.remainder(),
            Negate => self.negate(),
            BitAnd => self.bitwise(Op::And),
            BitOr => self.bitwise(Op::Or),
            BitXor | BitNot => self.bitwise(Op::Xor),
            ShiftLeft => self.bitwise(Op::ShiftLeft),
            ShiftRight => self.bitwise(Op::ShiftRight),
            ShiftRightUnsigned => self.bitwise(Op::ShiftRightUnsigned),
            ToNumber | ToNumeric => {
                let [number, _] = self.numeric_operands()?;
                self.give(number)
            }
            ToText => self.pass_if(Tags::STRING),
            TypeOf => self.type_of(),
            MathGuard if self.is_protected(PROTECT_MATH) => self.give_literal(Value::UNDEFINED),
            MathGuard | Throw => self.give_up(true),
            Sqrt | Floor | Abs | Imul | Min | Max => self.math(),

            Jump => self.goto(self.frame().at.wrapping_add_signed(a)),
            JumpIfTruthy => self.jump_if_truthy(),
            JumpIfLess => self.relation(Relation::Less, false),
            JumpIfLessEqual => self.relation(Relation::LessEqual, false),
            JumpIfGreater => self.relation(Relation::Less, true),
            JumpIfGreaterEqual => self.relation(Relation::LessEqual, true),
            JumpIfSame => self.jump_if_same(),
            JumpIfEqual => self.jump_if_equal(),
            JumpIfNullish => self.jump_if_tag(Tags::NULLISH),
            JumpIfNumber => self.jump_if_tag(Tags::NUMBER),
            JumpIfTag => {
                let tag = self.c();
                match self.constant_int(tag) {
                    Some(tag) => self.jump_if_tag(Tags::of(tag as u32)),
                    None => self.exit(Reason::Routine),
                }
            }
            JumpIfPlainArray => self.jump_if_plain_array(),
            JumpIfInLane => self.branch_on(self.conditions.in_lane),
            JumpIfHostIsNear => self.branch_on(!self.conditions.on_gpu),
            JumpIfShared => self.jump_if_shared(),
            LoopIfLess => self.loop_test(Relation::Less),
            LoopIfLessEqual => self.loop_test(Relation::LessEqual),
            LeaveLoop => {
                if let (Operand::Register(watch), true) = (b, self.conditions.in_lane) {
                    self.leave_launched_loop(watch.0.into())?;
                }
                self.advance()
            }

            CheckInitialized => {
                let value = self.b();
                self.initialised(value)?;
                self.advance()
            }
            GetCell | GetScoped | GetCaptured => self.get_variable(),
            SetCell | SetScoped => {
                let ((cell, place), value) = (self.variable_place(), self.source());
                self.store(place, cell, value, WRITES_VARIABLES)?;
                self.advance()
            }
            GetGlobal => self.get_global(),
            GetProperty | SetProperty | DefineProperty => self.named_access(),
            GetLength => self.get_length(),
            GetElement | GetPresent | IteratorValue | IteratorTake => self.get_element(),
            SetElement | DefineElement => self.set_element(),
            Append => self.append(),
            GetUnit => self.get_unit(),
            OpenIterator => self.open_iterator(),
            IteratorBound => self.iterator_bound(),
            CloseIterator => {
                let source = self.b();
                let is_array = self.has_tag(source, Tags::OBJECT);
                self.require(is_array, self.seen().has(SEEN_SLOW_PATH))?;
                self.advance()
            }

            NewScope | NewObject | NewArray | NewClosure | Allocate | AllocateObject => {
                self.make_cell()
            }
            Call | Construct | CallList | ConstructList => self.call(),
            Return => {
                let result = self.b();
                self.return_value(result)
            }
            CoerceThis => self.coerce_this(),
            NewTarget => self.new_target(),
            ArgumentCount => {
                let count = self.argument_count();
                self.give(count)
            }
            PackArguments => self.pack_arguments(),
            Suspend => self.suspend(),
            Resume => self.resume(),
            Load | Peek => self.load_word(),
            Store | Poke => self.store_word(),
            Unwind | NextIteration => self.exit(Reason::Routine),
            _ => self.intrinsic(),
        }
    }

    /// Gives `B` if it has one of the tags, and leaves any other value to the slow path.
    fn pass_if(&mut self, tags: Tags) -> Flow {
        let value = self.b();
        let value = self.narrowed(value, self.seen().b)?;
        let passes = self.has_tag(value, tags);
        self.require(passes, true)?;
        self.give(value)
    }

    fn coerce_this(&mut self) -> Flow {
        let receiver = self.b();
        let receiver = self.narrowed(receiver, self.seen().b)?;
        let is_missing = self.has_tag(receiver, Tags::NULLISH);
        let [missing, present] = self.fork(is_missing, true, true);
        self.follow(missing, |this| {
            let global = this.runtime(Runtime::GlobalObject);
            this.give(global)
        });
        self.enter(present)?;
        self.pass_if(Tags::OBJECT)
    }

    fn initialised(&mut self, value: Val) -> Flow<BlockId> {
        let is_initialised = self.has_tag(value, Tags::ANY - Tags::HOLE);
        self.require(is_initialised, false)
    }

    fn variable_place(&mut self) -> (Val, Place) {
        let number = self.linked_constant().payload();
        let (cell, word) = match self.instruction().op {
            Bytecode::GetCell | Bytecode::SetCell => (self.fixed_cell(number), 0),
            Bytecode::GetCaptured => (self.own_scope(), number),
            _ => (self.b(), number),
        };
        let alias = match word {
            SCOPE_PARENT => Alias::FIXED,
            _ => Alias::variable(number),
        };
        (cell, Place::word(word, alias))
    }

    fn get_variable(&mut self) -> Flow {
        if self.instruction().op == Bytecode::GetCell
            && let Some(value) = self.settled_variable(self.linked_constant().payload())
        {
            return self.give(value);
        }
        let (cell, place) = self.variable_place();
        if self.instruction().flag {
            let address = self.start_of(cell);
            let value = self.peek(place, address, Type::tagged(self.any_tags()), ENTRY);
            self.initialised(value)?;
            return self.give_literal(Value::UNDEFINED);
        }
        let value = self.load(place, cell, Type::tagged(self.any_tags()));
        // The compiler names a variable where it may still be in its dead zone.
        let (frame, at) = (self.frame(), self.frame().at);
        let labels = &frame.code.function.labels;
        if frame.code.is_builtin() || labels.binary_search_by_key(&at, |it| it.0).is_ok() {
            self.narrowed_result(value)?;
            self.initialised(value)?;
        }
        self.give(value)
    }
}
