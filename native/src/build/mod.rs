//! Runs a function's bytecode on what is known of its values, and makes the graph.
//!
//! One walk does all the optimising: it folds, shares and hoists each node as it is made, inlines
//! calls, and keeps new cells virtual until something needs their address. It is optimistic about
//! loops. If it assumed too much it notes that, and another pass follows.
//!
//! A handler ends each of its paths by going on to an instruction, by leaving it to the slow path,
//! or by an exit. A step that gives `None` has ended the path that it was on.

mod arithmetic;
mod branches;
mod calls;
mod cells;
mod elements;
mod fold;
mod guards;
mod inlining;
mod instructions;
mod intrinsics;
mod loops;
mod memory;
mod merges;
mod nodes;
mod properties;
mod tokens;
mod values;
mod walk;
mod watches;

use crate::exits::{Reason, Strikes};
use crate::feedback::Seen;
use crate::graph::{BlockId, CheckpointId, ENTRY, Graph, Node, Val};
use crate::ops::{Op, Relation};
use crate::places::{ALL_ALIASES, Alias, Place, Space, Width};
use crate::types::{Rep, Tags, Type};
use crate::{Conditions, Machine, Request};
use lateral_compiler::flow::Code;
use lateral_vm_shader::bytecode::{Instruction, Operand};
use lateral_vm_shader::feedback::*;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op as Bytecode;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::sync::Arc;

/// After this many passes, nothing more is assumed of any loop.
const HOPEFUL_PASSES: usize = 10;
/// The most instructions that one pass walks, counting each copy.
const MAX_INSTRUCTIONS: usize = 30_000;
/// A function that reads surplus arguments is left to the interpreter if it gets more than this.
const MAX_PACKED_ARGUMENTS: u32 = 24;

/// What a register holds when nothing will read it.
const DEAD: Val = Val(0);

/// Marks the end of a path. See the module's comment.
type Flow<T = ()> = Option<T>;

/// An instruction in one chain of inlined calls. It is the same in every pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Site {
    chain: u32,
    pc: u32,
}

/// All that is known at one point of the code.
#[derive(Clone)]
struct State {
    /// Those of every frame, outermost first.
    registers: Vec<Val>,
    /// The words of each virtual cell.
    virtuals: Vec<(Val, Arc<Vec<Val>>)>,
    /// The cells that this instruction has allocated, since its handler may still name them.
    allocated: Vec<(Val, Val)>,
    /// For each alias class, a number that changes with each store to it.
    versions: [u32; Alias::COUNT],
    /// How many frames have their link, callee and receiver in the stack.
    published: usize,
    /// One that no effect has followed, and how many instructions had been walked when it was made.
    checkpoint: Option<(CheckpointId, usize)>,
    /// The last allocation, if no collection can have followed it.
    youngest: Option<Val>,
}

/// A block that has not been ended, and the state at its end.
struct Edge {
    block: BlockId,
    state: State,
}

/// The function that is being compiled, or one that is inlined in it.
struct Frame {
    code: Arc<Code>,
    /// Where it starts in the stack, from the outermost frame, and how many slots it takes.
    base: u32,
    slots: u32,
    /// Where its registers start in the state's.
    first_register: usize,
    /// The number of arguments and the `RETURN_*`, which only an inlined frame knows.
    call: Option<(u32, u32)>,
    chain: u32,
    /// How often it runs for each time that the code is entered.
    frequency: f32,
    /// The alias classes that it can change.
    writes: u64,
    /// The `FUNCTION_CODE` that its receiver has had, or 0.
    receiver_code: u64,
    /// The instruction in hand, and its feedback.
    at: u32,
    seen: Seen,
    /// The last comparison of two constants, and how far apart they were.
    turns_left: Option<(u32, u32)>,
    /// The paths that lead to later instructions, back to loops, to the slow path, and out.
    ahead: BTreeMap<u32, Vec<Edge>>,
    behind: BTreeMap<u32, Vec<Edge>>,
    slow: Vec<Edge>,
    returns: Vec<(Edge, Val)>,
}

/// What one pass leaves for the next.
#[derive(Default)]
struct Lessons {
    loops: FxHashMap<Site, loops::Assumptions>,
    chains: FxHashMap<(Site, u32), u32>,
    /// How many instructions of each function have run, if it can be inlined.
    sizes: FxHashMap<u32, Option<usize>>,
}

struct Builder<'a> {
    machine: &'a dyn Machine,
    strikes: &'a Strikes,
    conditions: Conditions,
    entry: u32,
    lessons: &'a mut Lessons,
    is_hopeful: bool,
    /// Whether an assumption has failed, so that this pass's graph is no good.
    is_outdated: bool,
    refusal: Option<&'static str>,
    graph: Graph,
    block: BlockId,
    state: State,
    frames: Vec<Frame>,
    loops: Vec<loops::Open>,
    numbering: nodes::Numbering,
    /// The instruction that made each virtual cell, and the cell's size.
    origins: FxHashMap<Val, (Site, u32)>,
    /// What some values are just now. Only what is fixed in their cells may be relied on.
    samples: FxHashMap<Val, Value>,
    last_version: u32,
    walked: usize,
    inlined: usize,
    loop_tests: Vec<Vec<u32>>,
}

/// Gives the graph, and [`Description::loops`](crate::Description::loops).
pub fn graph(
    machine: &dyn Machine,
    request: &Request,
) -> Result<(Graph, Vec<Vec<u32>>), &'static str> {
    let code = machine.code(request.entry);
    if code.is_too_large() {
        return Err("its function is too large");
    }
    let mut lessons = Lessons::default();
    for pass in 0.. {
        let mut builder = Builder::new(machine, request, &mut lessons, pass < HOPEFUL_PASSES);
        builder.build(Arc::clone(&code), request);
        match builder.refusal {
            Some(why) => return Err(why),
            None if builder.is_outdated => {}
            None => return Ok((builder.graph, builder.loop_tests)),
        }
    }
    unreachable!("a pass that assumes nothing is never outdated")
}

impl Default for State {
    fn default() -> Self {
        Self {
            registers: Vec::new(),
            virtuals: Vec::new(),
            allocated: Vec::new(),
            versions: [0; Alias::COUNT],
            published: 1,
            checkpoint: None,
            youngest: None,
        }
    }
}

impl Frame {
    fn new(machine: &dyn Machine, code: Arc<Code>, at: u32) -> Self {
        Self {
            base: 0,
            slots: code.frame_size(),
            first_register: 0,
            call: None,
            chain: 0,
            frequency: 1.0,
            writes: ALL_ALIASES,
            receiver_code: 0,
            at,
            seen: Seen::at(machine, code.pc(at)),
            turns_left: None,
            ahead: BTreeMap::new(),
            behind: BTreeMap::new(),
            slow: Vec::new(),
            returns: Vec::new(),
            code,
        }
    }

    fn pc(&self) -> u32 {
        self.code.pc(self.at)
    }

    /// Whether the register is needed before the instruction in hand.
    fn needs(&self, register: u32) -> bool {
        let may_be_packed = self.code.packs_at.is_some_and(|at| self.at <= at);
        register < FRAME_ARGUMENTS || may_be_packed || self.code.is_live(self.at, register)
    }

    fn needs_after_call(&self, register: u32) -> bool {
        register < FRAME_ARGUMENTS || self.code.is_live_across(self.at, register)
    }
}

impl<'a> Builder<'a> {
    fn new(
        machine: &'a dyn Machine,
        request: &Request<'a>,
        lessons: &'a mut Lessons,
        is_hopeful: bool,
    ) -> Self {
        let mut graph = Graph::new();
        graph.add(Node {
            op: Op::Constant(Value::UNDEFINED.0),
            inputs: SmallVec::new(),
            ty: Type::tagged(Tags::UNDEFINED),
            block: ENTRY,
            exit: None,
        });
        Self {
            machine,
            strikes: request.strikes,
            conditions: request.conditions,
            entry: request.entry,
            lessons,
            is_hopeful,
            is_outdated: false,
            refusal: None,
            graph,
            block: ENTRY,
            state: State::default(),
            frames: Vec::new(),
            loops: Vec::new(),
            numbering: nodes::Numbering::default(),
            origins: FxHashMap::default(),
            samples: FxHashMap::default(),
            last_version: 0,
            walked: 0,
            inlined: 0,
            loop_tests: Vec::new(),
        }
    }

    fn build(&mut self, code: Arc<Code>, request: &Request) {
        let entry = request.entry;
        let parameters = u32::from(code.function.parameter_count);
        let is_call = entry == code.record;
        let at = match is_call {
            true => parameters,
            false => code.index_of(entry),
        };
        let mut frame = Frame::new(self.machine, Arc::clone(&code), at);
        let packs = is_call && code.packs_at.is_some();
        if packs {
            frame.slots = frame.slots.max(FRAME_ARGUMENTS + MAX_PACKED_ARGUMENTS);
        }
        self.graph.parameters = if is_call { parameters } else { 0 };
        self.graph.frame_slots = frame.slots;
        for register in 0..frame.slots {
            let tags = match register {
                FRAME_LINK => Tags::DOUBLE,
                FRAME_CALLEE => Tags::OBJECT,
                _ => self.any_tags(),
            };
            let value = match frame.needs(register) {
                true => self.floating(Op::Register(register), Type::tagged(tags)),
                false => DEAD,
            };
            self.state.registers.push(value);
        }
        self.frames.push(frame);
        if let Some(watch) = request.launched {
            self.state.registers[watch as usize] = self.int(WATCH_LAUNCHED as i32);
        }
        if packs {
            let (count, most) = (self.argument_count(), self.int(MAX_PACKED_ARGUMENTS as i32));
            let fits = self.compare(Relation::LessEqual, count, most);
            self.guard_for(fits, Reason::Routine);
        }
        self.copy_changing_registers();
        self.tick();
        self.goto_ahead(at);
        self.walk_frame();
    }

    /// A register's own slot can stand for its first value only if nothing writes that slot.
    fn copy_changing_registers(&mut self) {
        let code = Arc::clone(&self.frame().code);
        let caught = code.function.handlers.iter();
        let sets_this = (0..code.len()).any(|at| code.written(at) == Some(FRAME_THIS));
        let changing = caught.map(|it| u32::from(it.exception.0));
        for register in changing.chain(sets_this.then_some(FRAME_THIS)) {
            let value = self.state.registers[register as usize];
            if let Op::Register(_) = self.graph[value].op {
                let place = Place::in_space(Space::Frame, register, Alias::RAW);
                self.state.registers[register as usize] = self.reload(place);
            }
        }
        self.state.checkpoint = None;
    }

    fn frame(&self) -> &Frame {
        self.frames.last().expect("a function is being walked")
    }

    fn frame_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is being walked")
    }

    fn instruction(&self) -> Instruction {
        *self.frame().code.instruction(self.frame().at)
    }

    fn seen(&self) -> Seen {
        self.frame().seen
    }

    fn site(&self) -> Site {
        Site {
            chain: self.frame().chain,
            pc: self.frame().pc(),
        }
    }

    fn in_builtin(&self) -> bool {
        self.frame().code.is_builtin()
    }

    fn is_protected(&self, promise: u32) -> bool {
        self.conditions.protectors & promise != 0
    }

    /// What a register can hold.
    fn any_tags(&self) -> Tags {
        match self.conditions.in_lane {
            true => Tags::ANY,
            false => Tags::ANY - Tags::TOKEN,
        }
    }

    fn register(&mut self, number: u32) -> Val {
        let value = self.state.registers[self.frame().first_register + number as usize];
        match value {
            DEAD => self.literal(Value::UNDEFINED),
            _ => self.best(value),
        }
    }

    /// The instruction's constant, as the linker wrote it.
    fn linked_constant(&self) -> Value {
        Value(self.machine.program(self.frame().pc() + 1))
    }

    fn operand(&mut self, operand: Operand) -> Val {
        match operand {
            Operand::Register(register) => self.register(register.0.into()),
            Operand::Constant(_) => self.literal(self.linked_constant()),
            Operand::Unused => self.literal(Value::UNDEFINED),
        }
    }

    fn b(&mut self) -> Val {
        self.operand(self.instruction().b)
    }

    fn c(&mut self) -> Val {
        self.operand(self.instruction().c)
    }

    /// The value that a storing instruction stores.
    fn source(&mut self) -> Val {
        self.register(self.instruction().a as u32)
    }

    /// The consecutive registers that `extra` names, from this many after the first.
    fn listed(&mut self, skipped: u32) -> Vec<Val> {
        let extra = self.instruction().extra;
        let first = (extra & 0xFFFF) + skipped;
        let registers = first..first + (extra >> 16);
        registers.map(|number| self.register(number)).collect()
    }

    fn tick(&mut self) {
        if self.conditions.may_be_stopped {
            // A GPU lane that runs out of fuel in a loop needs that loop compiled in another way.
            let reason = [Reason::Routine, Reason::Guess][usize::from(self.conditions.on_gpu)];
            self.effect_or_exit(Op::Tick, &[], Type::NOTHING, reason);
        }
    }
}
