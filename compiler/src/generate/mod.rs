//! Emits bytecode for the tree.
//!
//! Registers are handed out like a stack: a scope's variables, then temporaries, then a call's
//! window. Code that computes into a variable's register writes it last, and once on each path.
//! Any other register may be used for intermediate values too.

mod assembler;
mod assignments;
mod calls;
mod conditions;
mod coroutines;
mod counters;
mod describe;
mod exits;
mod expressions;
mod functions;
mod iteration;
mod liveness;
mod loops;
mod patterns;
mod selections;
mod statements;
mod streams;
mod switches;
mod variables;

use crate::bindings::BindingId;
use crate::error::CompileError;
use crate::source::Place;
use crate::tree::{self, FunctionId, Literal, Program, Text};
use assembler::{Assembler, Catcher, Label, Line};
use indexmap::IndexSet;
use lateral_vm_shader::bytecode::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::value::Value;

const NONE: Operand = Operand::Unused;
const UNDEFINED: Operand = value(Value::UNDEFINED);
const HOLE: Operand = value(Value::HOLE);

const fn value(value: Value) -> Operand {
    Operand::Constant(Constant::Value(value))
}

const fn int(number: u32) -> Operand {
    value(Value::int(number as i32))
}

const fn boolean(truth: bool) -> Operand {
    value(Value::boolean(truth))
}

const fn held(register: Register) -> Operand {
    Operand::Register(register)
}

/// What the functions of a unit share.
#[derive(Default)]
struct Tables {
    texts: IndexSet<Text>,
    shapes: IndexSet<Vec<TextId>>,
    loops: Vec<Loop>,
    serial_loops: Vec<SerialLoop>,
    /// The register of each variable, in its own function.
    variables: Vec<Option<Register>>,
    /// The register that holds each scope's block, in its own function.
    blocks: Vec<Option<Register>>,
}

/// Emits one function.
struct Generator<'a> {
    program: &'a Program,
    tables: &'a mut Tables,
    id: FunctionId,
    function: &'a tree::Function,
    code: Assembler,
    /// The variable in each register that is in use.
    owners: Vec<Option<BindingId>>,
    frame_size: usize,
    place: Place,
    catcher: Option<Catcher>,
    exits: Vec<exits::Exit>,
    /// Where each open optional chain goes when it is cut short.
    chain_ends: Vec<Label>,
    /// Loop variables that are kept in a register, and only copied to each iteration's scope.
    detached: Vec<BindingId>,
    /// Copies of outer variables, for the length of a loop.
    invariants: Vec<(BindingId, Register)>,
    coroutine: Option<coroutines::Coroutine>,
    loops: Vec<loops::OpenLoop>,
    serial_loops: Vec<loops::OpenSerialLoop>,
}

pub fn unit(program: &Program) -> Result<Unit, CompileError> {
    let mut tables = Tables {
        variables: vec![None; program.bindings.len()],
        blocks: vec![None; program.scopes.len()],
        ..Tables::default()
    };
    let ids = (0..program.functions.len()).map(FunctionId);
    let functions = ids.map(|id| Generator::new(program, &mut tables, id).generate());
    let mut functions = functions.collect::<Result<Vec<_>, _>>()?;
    let mut place = |text: &Vec<u16>| TextId(tables.texts.insert_full(text[..].into()).0 as u32);
    let matchers = program.matchers.values();
    functions.extend(matchers.map(|matcher| crate::regexp::adopt(matcher, &mut place)));
    tables.serial_loops.sort_by_key(|serial| serial.line);
    Ok(Unit {
        texts: tables.texts.iter().map(|text| text.to_vec()).collect(),
        functions,
        shapes: tables.shapes.into_iter().collect(),
        loops: tables.loops,
        serial_loops: tables.serial_loops,
        cell_count: program.cell_count,
    })
}

impl<'a> Generator<'a> {
    fn new(program: &'a Program, tables: &'a mut Tables, id: FunctionId) -> Self {
        let function = &program.functions[id.0];
        Self {
            program,
            tables,
            id,
            function,
            code: Assembler::default(),
            owners: Vec::new(),
            frame_size: 0,
            place: function.place,
            catcher: None,
            exits: Vec::new(),
            chain_ends: Vec::new(),
            detached: Vec::new(),
            invariants: Vec::new(),
            coroutine: None,
            loops: Vec::new(),
            serial_loops: Vec::new(),
        }
    }

    fn text_id(&mut self, text: &Text) -> TextId {
        TextId(self.tables.texts.insert_full(text.clone()).0 as u32)
    }

    fn text(&mut self, text: &Text) -> Operand {
        Operand::Constant(Constant::Text(self.text_id(text)))
    }

    fn literal(&mut self, literal: &Literal) -> Operand {
        match literal {
            Literal::Value(constant) => value(*constant),
            Literal::Text(text) => self.text(text),
        }
    }

    /// Numbers past the limit wrap, and the function is then refused for its frame size.
    fn temporary(&mut self) -> Register {
        self.owners.push(None);
        self.frame_size = self.frame_size.max(self.owners.len());
        Register((self.owners.len() - 1) as u16)
    }

    fn next_register(&self) -> Register {
        Register(self.owners.len() as u16)
    }

    /// Runs `emit`, and then frees the registers that it took.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.owners.len();
        let result = emit(self);
        self.owners.resize(count, None);
        result
    }

    fn at<T>(&mut self, place: Place, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = emit(self);
        self.place = outer;
        result
    }

    fn catching<T>(&mut self, catcher: Option<Catcher>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.catcher, catcher);
        let result = emit(self);
        self.catcher = outer;
        result
    }

    fn is_scratch(&self, register: Register) -> bool {
        self.owners.get(usize::from(register.0)) == Some(&None)
    }

    /// A register for intermediate values on the way to `result`.
    fn scratch(&mut self, result: Register) -> Register {
        if self.is_scratch(result) {
            result
        } else {
            self.temporary()
        }
    }

    fn in_register(&mut self, operand: Operand) -> Register {
        if let Operand::Register(register) = operand {
            return register;
        }
        let register = self.temporary();
        self.copy(register, operand);
        register
    }

    /// Emits an instruction whose field `a` is a register.
    fn emit(&mut self, op: Op, a: Register, mut b: Operand, c: Operand) -> &mut Line {
        if matches!((b, c), (Operand::Constant(_), Operand::Constant(_))) {
            b = held(self.scoped(|this| this.in_register(b)));
        }
        let instruction = Instruction {
            op,
            flag: false,
            a: a.0.into(),
            b,
            c,
            extra: 0,
        };
        self.code.lines.push(Line {
            instruction,
            jump: None,
            fold: None,
            catcher: self.catcher,
            place: self.place,
            subject: None,
            watch: None,
        });
        self.last_line()
    }

    fn last_line(&mut self) -> &mut Line {
        self.code.lines.last_mut().expect("a line was just emitted")
    }

    /// Emits an instruction that has no field `a`.
    fn perform(&mut self, op: Op, b: Operand, c: Operand) -> &mut Line {
        self.emit(op, Register(0), b, c)
    }

    fn copy(&mut self, result: Register, source: Operand) {
        if source != held(result) {
            self.emit(Op::Move, result, source, NONE);
        }
    }

    fn jump(&mut self, target: Label) {
        self.jump_if(Op::Jump, NONE, NONE, true, target);
    }

    /// Jumps if the outcome of the test `op` is `when`.
    fn jump_if(&mut self, op: Op, b: Operand, c: Operand, when: bool, target: Label) -> &mut Line {
        let line = self.perform(op, b, c);
        line.instruction.flag = !when;
        line.jump = Some(target);
        line
    }

    /// Emits code that runs only if the outcome of the test `op` is `when`.
    fn only_if(&mut self, test: (Op, Operand, Operand), when: bool, emit: impl FnOnce(&mut Self)) {
        let end = self.code.label();
        self.jump_if(test.0, test.1, test.2, !when, end);
        self.scoped(emit);
        self.code.bind(end);
    }

    /// Emits code for each outcome of a test.
    fn either(
        &mut self,
        test: (Op, Operand, Operand),
        if_true: impl FnOnce(&mut Self),
        if_false: impl FnOnce(&mut Self),
    ) {
        let end = self.code.label();
        self.only_if(test, true, |this| {
            if_true(this);
            this.jump(end);
        });
        self.scoped(if_false);
        self.code.bind(end);
    }

    /// Notes what an error at the last instruction should name.
    fn name_subject(&mut self, subject: Option<Text>) {
        self.last_line().subject = subject.map(|subject| self.text_id(&subject));
    }

    fn is_strict(&self) -> bool {
        self.function
            .is(lateral_vm_shader::layout::FUNCTION_IS_STRICT)
    }
}
