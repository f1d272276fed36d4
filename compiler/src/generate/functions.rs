//! How a function starts and ends.

use super::exits::Route;
use super::liveness::Liveness;
use super::patterns::Source;
use super::variables::CALLEE;
use super::*;
use crate::bindings::{BindingKind, Period, Shared};
use crate::tree::{ArgumentsUse, Element, Expr, Pattern};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::runtime::Runtime;

const THIS: Register = Register(FRAME_THIS as u16);

fn parameter_register(index: usize) -> Register {
    Register((FRAME_ARGUMENTS as usize + index) as u16)
}

impl Generator<'_> {
    pub(super) fn generate(mut self) -> Result<Function, CompileError> {
        let function = self.function;
        self.check_limit(
            "parameters",
            function.parameters.len(),
            CODE_PARAMETERS_MASK as usize,
        )?;
        if self.program.is_eval && self.id.0 == 0 {
            self.emit_eval_entry();
        } else {
            self.emit_function();
        }
        self.check_limit(
            "variables and arguments at once",
            self.frame_size,
            CODE_FRAME_MASK as usize,
        )?;
        self.fill_in_frame_size();
        let first_local = parameter_register(function.parameters.len());
        self.code.tidy(first_local);
        let needed = Liveness::new(&self.code, self.frame_size).needed_lines(first_local);
        self.code.retain(&needed);
        self.check_limit(
            "instructions",
            self.code.lines.len(),
            Instruction::MAX_PER_FUNCTION,
        )?;
        if !self.loops.is_empty() {
            self.record_loops();
        }
        self.record_serial_loops();
        let mut finished = Function {
            name: self.text_id(&function.name),
            length: function.length,
            parameter_count: function.parameters.len() as u16,
            frame_size: self.frame_size as u16,
            flags: function.flags,
            instance_slots: function.instance_slots,
            code: Vec::new(),
            handlers: Vec::new(),
            positions: Vec::new(),
            labels: Vec::new(),
            source: function.source.clone(),
        };
        self.code.write(&mut finished, !self.program.is_builtins);
        Ok(finished)
    }

    fn check_limit(&self, things: &str, count: usize, limit: usize) -> Result<(), CompileError> {
        if count <= limit {
            return Ok(());
        }
        let message = format!("A function can have at most {limit} {things}");
        Err(CompileError::past_limit(message, self.function.place))
    }

    /// Closes the code of `eval` over the block that is passed.
    fn emit_eval_entry(&mut self) {
        let [.., block] = [(); FRAME_ARGUMENTS as usize + 1].map(|()| self.temporary());
        self.emit(
            Op::NewClosure,
            block,
            Operand::Constant(Constant::Function(1)),
            held(block),
        );
        self.perform(Op::Return, held(block), NONE);
    }

    fn emit_function(&mut self) {
        let function = self.function;
        for _ in 0..FRAME_ARGUMENTS {
            self.temporary();
        }
        self.push_all(&vec![UNDEFINED; function.parameters.len()]);
        let (arguments, rest) = self.pack_arguments();
        self.adopt_registers(arguments, rest);
        self.enter(function.scope);
        self.initialize_implicit(arguments);
        let emit_rest = |this: &mut Self| {
            function
                .prologue
                .as_ref()
                .inspect(|prologue| this.effect(prologue));
            this.parameters(rest);
            if function.is(FUNCTION_IS_GENERATOR) {
                this.start_generator();
            }
            function.body_scope.inspect(|&scope| this.enter(scope));
            this.statements(&function.body);
            this.leave(Route::Return, UNDEFINED);
        };
        if function.is(FUNCTION_IS_ASYNC) && !function.is(FUNCTION_IS_GENERATOR) {
            self.async_function(emit_rest);
        } else {
            emit_rest(self);
        }
    }

    /// Collects what `arguments` and the rest parameter need, before anything overwrites it.
    fn pack_arguments(&mut self) -> (Option<Register>, Option<Register>) {
        let usage = self.function.arguments_use;
        let first_surplus = int(self.function.parameters.len() as u32);
        let all = (usage >= ArgumentsUse::Elements).then(|| self.temporary());
        all.inspect(|&all| _ = self.emit(Op::PackArguments, all, int(0), NONE));
        let rest = self.function.rest.is_some().then(|| self.temporary());
        rest.inspect(|&rest| match all {
            Some(all) => {
                self.call_runtime(Runtime::IteratorRest, &[held(all), first_surplus], rest)
            }
            None => _ = self.emit(Op::PackArguments, rest, first_surplus, NONE),
        });
        let count = (usage == ArgumentsUse::Length).then(|| self.temporary());
        count.inspect(|&count| _ = self.emit(Op::ArgumentCount, count, NONE, NONE));
        (all.or(count), rest)
    }

    /// Lets variables stay in the registers that their values arrive in.
    fn adopt_registers(&mut self, arguments: Option<Register>, rest: Option<Register>) {
        let parameters = self.function.parameters.iter().enumerate();
        let parameters =
            parameters.map(|(index, element)| (&element.target, parameter_register(index)));
        for (target, register) in parameters.chain(self.function.rest.as_ref().zip(rest)) {
            if let Pattern::Initialize(id) = *target
                && self.program.binding(id).has_register
                && !self.program.binding(id).is_read_early
            {
                self.own(id, register);
            }
        }
        for &id in &self.program.scopes[self.function.scope.0].bindings {
            let binding = self.program.binding(id);
            let register = match binding.kind {
                BindingKind::This => Some(THIS),
                BindingKind::Callee | BindingKind::OwnName => Some(CALLEE),
                BindingKind::Arguments => arguments,
                _ => None,
            };
            register
                .filter(|_| binding.has_register)
                .inspect(|&register| self.own(id, register));
        }
    }

    fn initialize_implicit(&mut self, arguments: Option<Register>) {
        for &id in &self.program.scopes[self.function.scope.0].bindings {
            let binding = self.program.binding(id);
            let source = match (binding.kind, arguments) {
                (BindingKind::This, _) if self.function.is(FUNCTION_IS_DERIVED) => {
                    self.copy(THIS, HOLE);
                    continue;
                }
                (BindingKind::This, _) => {
                    if !self.is_strict() {
                        self.emit(Op::CoerceThis, THIS, held(THIS), NONE);
                    }
                    Source::Operand(held(THIS))
                }
                (BindingKind::Callee | BindingKind::OwnName, _) => Source::Operand(held(CALLEE)),
                (BindingKind::NewTarget, _) => Source::Step(Op::NewTarget, NONE, NONE),
                (BindingKind::Arguments, Some(arguments)) => {
                    if self.function.arguments_use == ArgumentsUse::Object {
                        self.scoped(|this| this.arguments_object(arguments));
                    }
                    Source::Operand(held(arguments))
                }
                _ => continue,
            };
            self.scoped(|this| this.assign(&Pattern::Initialize(id), source, None, Period::NEVER));
        }
    }

    fn parameters(&mut self, rest: Option<Register>) {
        for (index, element) in self.function.parameters.iter().enumerate() {
            if !self.is_repeated_later(index) {
                let source = Source::Operand(held(parameter_register(index)));
                self.assign_element(element, source, Period::ALWAYS);
            }
        }
        if let Some((pattern, rest)) = self.function.rest.as_ref().zip(rest) {
            self.scoped(|this| {
                this.assign(pattern, Source::Operand(held(rest)), None, Period::ALWAYS)
            });
        }
    }

    /// Sloppy code may repeat a parameter's name, and the last one counts.
    fn is_repeated_later(&self, index: usize) -> bool {
        let variable = |element: &Element| match element.target {
            Pattern::Initialize(id) => Some(id),
            _ => None,
        };
        let mut variables = self.function.parameters[index..].iter().map(variable);
        let own = variables.next().flatten();
        own.is_some() && variables.any(|later| later == own)
    }

    /// Replaces the array in a register by an arguments object.
    fn arguments_object(&mut self, array: Register) {
        let is_mapped = self.function.maps_arguments;
        let is_live = is_mapped && self.function.arguments_use == ArgumentsUse::Object;
        let parameters = self
            .function
            .parameters
            .iter()
            .enumerate()
            .filter(|_| is_live);
        let words = parameters.map(|(index, element)| match element.target {
            Pattern::Initialize(id) if !self.is_repeated_later(index) => {
                match self.program.binding(id).shared {
                    Some(Shared::Word(word)) => int(word),
                    _ => unreachable!("a mapped parameter is in its function's block"),
                }
            }
            _ => value(Value::int(-1)),
        });
        let (words, list) = (words.collect::<Vec<_>>(), self.temporary());
        self.list_of(&words, list);
        let callee = if is_mapped { held(CALLEE) } else { UNDEFINED };
        let block = self.tables.blocks[self.function.scope.0].map_or(UNDEFINED, held);
        self.call_runtime(
            Runtime::CreateArguments,
            &[held(array), callee, block, held(list)],
            array,
        );
    }

    /// Reads `arguments[key]` when the variable holds an array. Only a number finds the same there.
    pub(super) fn argument(&mut self, arguments: &Expr, key: &Expr, result: Register) {
        let (array, key) = (self.immediate(arguments), self.immediate(key));
        let (element, end) = (self.code.label(), self.code.label());
        let is_length = key == self.text(&tree::text("length"));
        if !is_length && !matches!(key, Operand::Constant(Constant::Value(_))) {
            self.jump_if(Op::JumpIfNumber, key, NONE, true, element);
            let object = self.temporary();
            self.call_runtime(Runtime::IteratorRest, &[array, int(0)], object);
            self.arguments_object(object);
            self.get_member(result, held(object), key);
            self.jump(end);
        }
        self.code.bind(element);
        self.get_member(result, array, key);
        self.code.bind(end);
    }

    /// Returns from the function, once every `finally` has run.
    pub(super) fn finish_call(&mut self, result: Operand) {
        self.scoped(|this| {
            let result = match this.function.final_this {
                Some(instance) => {
                    if result != UNDEFINED {
                        let is_undefined = (Op::JumpIfSame, result, UNDEFINED);
                        this.only_if(is_undefined, false, |this| this.return_object(result));
                    }
                    let register = this.temporary();
                    this.load_variable(instance, register);
                    held(register)
                }
                None if this.coroutine.is_some() => this.finish_coroutine(result),
                None => result,
            };
            this.perform(Op::Return, result, NONE);
        });
    }

    fn return_object(&mut self, result: Operand) {
        self.only_if((Op::JumpIfTag, result, int(TAG_OBJECT)), false, |this| {
            let message = "Derived constructors may only return object or undefined";
            this.throw_error(Runtime::ThrowTypeError, message);
        });
        self.perform(Op::Return, result, NONE);
    }
}
