//! The back end: turns a graph and its plan into Cranelift's form, and that into machine code or
//! WebAssembly.

mod calls;
mod claims;
#[cfg(not(target_arch = "wasm32"))]
mod machine;
mod memory;
mod numbers;
mod quick_claims;
mod target;
mod values;

#[cfg(not(target_arch = "wasm32"))]
pub use machine::{describe_target, machine_code, trampoline};
pub use target::Target;
#[cfg(target_arch = "wasm32")]
pub use target::describe_target;

use crate::context::{Context, Helper};
use crate::graph::{BlockId, End, ExitId, Graph, Node, Val};
use crate::ops::{Effects, Op};
use crate::plan::Plan;
use crate::types::{Rep, Type};
use crate::{Conditions, Prepared};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I8, I32, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, MemFlagsData, Value};
use lateral_vm_shader::lane::*;
use lateral_vm_shader::layout::*;
use smallvec::SmallVec;
use std::mem::offset_of;

const MUTABLE: MemFlagsData = MemFlagsData::trusted();

/// The values with homes that have been loaded since cells last moved.
type Loaded = Vec<(Val, Value)>;

struct Emitter<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    conditions: Conditions,
    digest: u64,
    cursor: FuncCursor<'a>,
    target: Target,
    signatures: target::Signatures,
    /// What [`Context::stack_budget`] was, if the function has taken from it.
    budget: Option<Value>,
    context: Value,
    frame: Value,
    count: Value,
    heap: Value,
    values: Vec<Option<Value>>,
    loaded: Loaded,
    /// For each block: Cranelift's, and what all the jumps to it so far have loaded.
    blocks: Vec<(Block, Option<Loaded>)>,
    /// The cold block of each exit that has been used.
    exits: Vec<(ExitId, Block)>,
    is_cold: bool,
}

fn machine_type(rep: Rep) -> ir::Type {
    match rep {
        Rep::Int => I32,
        Rep::Float => F64,
        Rep::Bool => I8,
        _ => I64,
    }
}

fn arguments(values: &[Value]) -> SmallVec<[BlockArg; 4]> {
    values.iter().map(|&it| it.into()).collect()
}

pub fn function(prepared: &Prepared, digest: u64, target: Target) -> Result<ir::Function, String> {
    let (graph, plan, conditions) = (&prepared.graph, &prepared.plan, prepared.conditions);
    crate::verify::verify(graph)?;
    let (mut function, signatures) = target::new_function(target);
    let mut cursor = FuncCursor::new(&mut function);
    let entry = cursor.func.dfg.make_block();
    cursor.insert_block(entry);
    let [context, frame, count] = [(); 3].map(|()| cursor.func.dfg.append_block_param(entry, I64));
    let heap_offset = offset_of!(Context, heap) as i32;
    let heap = cursor.ins().load(I64, MUTABLE, context, heap_offset);
    let blocks = (graph
        .blocks
        .iter()
        .map(|_| (cursor.func.dfg.make_block(), None)))
    .collect();
    let mut emitter = Emitter {
        graph,
        plan,
        conditions,
        digest,
        cursor,
        target,
        signatures,
        budget: None,
        context,
        frame,
        count,
        heap,
        values: vec![None; graph.nodes.len()],
        loaded: Vec::new(),
        blocks,
        exits: Vec::new(),
        is_cold: false,
    };
    emitter.prologue();
    emitter.jump(emitter.blocks[0].0, &[]);
    graph.block_ids().for_each(|id| emitter.block(id));
    emitter.exit_blocks();
    Ok(function)
}

impl<'a> Emitter<'a> {
    fn ins(&mut self) -> ir::InsertBuilder<'_, &mut FuncCursor<'a>> {
        self.cursor.ins()
    }

    fn ty(&self, value: Val) -> Type {
        self.graph[value].ty
    }

    fn i32(&mut self, bits: u32) -> Value {
        self.ins().iconst(I32, i64::from(bits))
    }

    fn i64(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    /// Compares an int of 32 bits with a constant.
    fn test(&mut self, condition: IntCC, value: Value, constant: u32) -> Value {
        let constant = self.i32(constant);
        self.ins().icmp(condition, value, constant)
    }

    fn new_block(&mut self, is_cold: bool) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if is_cold || self.is_cold {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    /// A block at which the paths of one operation meet, and the result that they bring.
    fn meeting(&mut self, ty: ir::Type) -> (Block, Value) {
        let block = self.new_block(false);
        (block, self.cursor.func.dfg.append_block_param(block, ty))
    }

    fn switch_to(&mut self, block: Block) {
        self.cursor.goto_bottom(block);
    }

    fn jump(&mut self, target: Block, values: &[Value]) {
        self.ins().jump(target, &arguments(values));
    }

    /// Jumps with these values, and goes on at the target.
    fn arrive(&mut self, target: Block, values: &[Value]) {
        self.jump(target, values);
        self.switch_to(target);
    }

    /// Goes to the target if the test's outcome is `truth`, and otherwise goes on in a new block.
    fn divert(
        &mut self,
        test: Value,
        truth: bool,
        target: Block,
        values: &[Value],
        rest_is_cold: bool,
    ) {
        let (rest, values) = (self.new_block(rest_is_cold), arguments(values));
        match truth {
            true => self.ins().brif(test, target, &values, rest, &[]),
            false => self.ins().brif(test, rest, &[], target, &values),
        };
        self.switch_to(rest);
    }

    fn exit_block(&mut self, exit: Option<ExitId>) -> Block {
        let block = self.new_block(true);
        self.exits.extend(exit.map(|exit| (exit, block)));
        block
    }

    fn exit_if(&mut self, test: Value, truth: bool, exit: Option<ExitId>) {
        let block = self.exit_block(exit);
        self.divert(test, truth, block, &[], false);
    }

    fn value(&mut self, value: Val) -> Value {
        let value = self.graph.root(value);
        if let Some(known) = self.values[value.0 as usize] {
            return known;
        }
        if let Some(&(_, loaded)) = self.loaded.iter().find(|it| it.0 == value) {
            return loaded;
        }
        let rep = self.ty(value).rep;
        let (start, word) = match (self.graph[value].op, self.plan.homes[value.0 as usize]) {
            (Op::Constant(bits), _) if rep == Rep::Float => {
                return self.ins().f64const(f64::from_bits(bits));
            }
            (Op::Constant(bits), _) if rep == Rep::Int => return self.i32(bits as u32),
            (Op::Constant(bits), _) => return self.ins().iconst(machine_type(rep), bits as i64),
            (Op::ArgumentCount, _) => return self.cursor.ins().ireduce(I32, self.count),
            (Op::Register(slot), _) | (_, Some(slot)) => (self.frame, slot),
            (Op::Settled(cell), _) => (self.heap, cell),
            (op, _) => unreachable!("the verifier lets no {op:?} be used before it is made"),
        };
        let address = self.ins().iadd_imm_s(start, i64::from(word) * 8);
        let loaded = self.ins().load(I64, MUTABLE, address, 0);
        self.loaded.push((value, loaded));
        loaded
    }

    fn define(&mut self, value: Val, result: Value) {
        match self.plan.homes[value.0 as usize] {
            Some(slot) => {
                (self.cursor.ins()).store(MUTABLE, result, self.frame, slot as i32 * 8);
                self.loaded.push((value, result));
            }
            None => self.values[value.0 as usize] = Some(result),
        }
    }

    fn needed<'v>(&self, values: &'v [Val]) -> impl Iterator<Item = Val> + use<'a, 'v> {
        let plan = self.plan;
        values
            .iter()
            .copied()
            .filter(|it| plan.is_needed[it.0 as usize])
    }

    fn block(&mut self, id: BlockId) {
        let (block, (own, loaded)) = (&self.graph[id], &mut self.blocks[id.0 as usize]);
        let own = *own;
        self.loaded = loaded.take().unwrap_or_default();
        if self.plan.starts_collecting_loop[id.0 as usize] {
            self.loaded.clear();
        }
        self.is_cold =
            block.is_cold || (block.nodes.is_empty() && matches!(block.end, End::Exit(_)));
        self.cursor.func.layout.append_block(own);
        if self.is_cold {
            self.cursor.func.layout.set_cold(own);
        }
        self.switch_to(own);
        for phi in self.needed(&block.phis) {
            let ty = machine_type(self.ty(phi).rep);
            let parameter = self.cursor.func.dfg.append_block_param(own, ty);
            self.define(phi, parameter);
        }
        for value in self.needed(&block.nodes) {
            let node = &self.graph[value];
            let result = self.operation(node);
            if node.op.effects().has(Effects::COLLECTS) {
                self.loaded.clear();
            }
            result.inspect(|&result| self.define(value, result));
        }
        self.end(&block.end);
    }

    fn successor(&mut self, id: BlockId) -> Block {
        let (block, loaded) = &mut self.blocks[id.0 as usize];
        let loaded = loaded.get_or_insert_with(|| self.loaded.clone());
        loaded.retain(|it| self.loaded.contains(it));
        *block
    }

    fn end(&mut self, end: &End) {
        match end {
            End::Jump(target, values) => {
                let mut passed = Vec::new();
                for (phi, &value) in self.graph[*target].phis.iter().zip(values) {
                    if self.plan.is_needed[phi.0 as usize] {
                        passed.push(self.value(value));
                    }
                }
                let target = self.successor(*target);
                self.jump(target, &passed);
            }
            End::Branch(test, yes, no) => {
                // Cranelift puts the second target next, so that is the one that stays in a loop.
                let depth = |id: &BlockId| self.plan.loop_depths[id.0 as usize];
                let stays = depth(yes) > depth(no) || self.graph[*no].is_cold;
                let (test, truth) = self.without_nots(*test, !stays);
                let mut test = self.value(test);
                if !truth {
                    test = self.ins().icmp_imm_u(IntCC::Equal, test, 0);
                }
                let mut targets = [*yes, *no].map(|it| self.successor(it));
                targets.rotate_left(usize::from(stays));
                self.ins().brif(test, targets[0], &[], targets[1], &[]);
            }
            End::Return(result) => {
                let result = self.value(*result);
                self.give_back(result);
            }
            End::Exit(exit) => {
                let block = self.exit_block(Some(*exit));
                self.jump(block, &[]);
            }
            End::Open => unreachable!("the verifier lets no block stay open"),
        }
    }

    fn without_nots(&self, mut test: Val, mut truth: bool) -> (Val, bool) {
        while self.graph[test].op == Op::Not {
            (test, truth) = (self.graph[test].inputs[0], !truth);
        }
        (test, truth)
    }

    /// Each part of a conjunction gets a branch of its own, which is quicker than joining them.
    fn guard(&mut self, test: Val, truth: bool, exit: Block) {
        let (test, truth) = self.without_nots(test, truth);
        let node = &self.graph[test];
        match (node.op, truth) {
            (Op::And, true) | (Op::Or, false) => {
                (node.inputs.iter()).for_each(|&part| self.guard(part, truth, exit));
            }
            (Op::And, false) => {
                let (passed, first) = (self.new_block(false), self.value(node.inputs[0]));
                self.divert(first, false, passed, &[], true);
                self.guard(node.inputs[1], false, exit);
                self.arrive(passed, &[]);
            }
            _ => {
                let test = self.value(test);
                self.divert(test, !truth, exit, &[], false);
            }
        }
    }

    fn operation(&mut self, node: &Node) -> Option<Value> {
        if node.op == Op::Guard {
            let exit = self.exit_block(node.exit);
            self.guard(node.inputs[0], true, exit);
            return None;
        }
        let inputs: SmallVec<[Value; 5]> = node.inputs.iter().map(|&it| self.value(it)).collect();
        use Op::*;
        match node.op {
            IsOwn | IsUntracked(_) => Some(self.test_home(node.op, inputs[0])),
            LoadShared(_) | Fetch(_) | ClaimWrite(..) => self.claimed_access(node, &inputs),
            Load(_) | Store(_) | Reload(_) | Barrier(_) => self.access(node, &inputs),
            Allocate(_) | AllocateQuietly(_) | AllocateFilled | Inner(_) => {
                Some(self.allocation(node, &inputs))
            }
            ShapeFind | ShapeNext | FindProperty | CopyWords | CopyUnits | Link(..) | Call(_)
            | Spread | Pack(_) | Step(..) | FrameBase | Tick => self.service(node, &inputs),
            Likeness | LoadUntracked(_) => unreachable!("only the GPU has {:?}", node.op),
            HasTag(_) | IsTruthy | Same | IsText(..) | TypeOf | Box | Low | Address | High
            | Join => Some(self.on_words(node, &inputs)),
            _ => Some(self.on_numbers(node, &inputs)),
        }
    }
}
