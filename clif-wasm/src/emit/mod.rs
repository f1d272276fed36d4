//! Writes the function's body.

mod control;
mod floats;
mod integers;
mod memory;

use crate::demand::{Demand, Demands, constant};
use crate::graph::Graph;
use crate::locals::Locals;
use crate::nesting::Nesting;
use crate::statements::Statements;
use crate::{Result, Unsupported};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, StackSlot, Type, Value};
use wasm_encoder::Instruction::{self, *};
use wasm_encoder::{BranchHint, ValType};

/// How many locals of each integer type hold operands that one instruction reads twice.
const SCRATCH: usize = 3;

pub struct Body {
    pub code: wasm_encoder::Function,
    pub hints: Vec<BranchHint>,
    pub locals: usize,
}

struct Emitter<'a> {
    function: &'a Function,
    graph: &'a Graph,
    nesting: &'a Nesting,
    demands: &'a Demands<'a>,
    statements: &'a Statements,
    locals: &'a Locals,
    slot_offsets: SecondaryMap<StackSlot, u32>,
    labels: control::Labels,
    body: Body,
}

pub fn body(
    function: &Function,
    graph: &Graph,
    nesting: &Nesting,
    demands: &Demands,
    statements: &Statements,
    locals: &Locals,
) -> Result<Body> {
    let scratch = [[ValType::I32; SCRATCH], [ValType::I64; SCRATCH]];
    let types = [scratch.as_flattened(), &locals.types].concat();
    let mut emitter = Emitter {
        function,
        graph,
        nesting,
        demands,
        statements,
        locals,
        slot_offsets: memory::slot_offsets(function)?,
        labels: control::Labels::default(),
        body: Body {
            locals: function.signature.params.len() + types.len(),
            code: wasm_encoder::Function::new_with_locals_types(types),
            hints: Vec::new(),
        },
    };
    for (index, &parameter) in (0..).zip(function.dfg.block_params(graph.nodes[0].block)) {
        emitter.put([LocalGet(index)]);
        emitter.narrow(parameter);
        emitter.set(parameter);
    }
    emitter.nodes()?;
    emitter.put([Unreachable, End]);
    Ok(emitter.body)
}

impl Emitter<'_> {
    fn put<const N: usize>(&mut self, instructions: [Instruction; N]) {
        for instruction in &instructions {
            self.body.code.instruction(instruction);
        }
    }

    /// Writes the second if the type is of 64 bits.
    fn put_for(&mut self, ty: Type, narrow: Instruction, wide: Instruction) {
        self.put([if ty.bits() == 64 { wide } else { narrow }]);
    }

    fn integer(&mut self, ty: Type, bits: u64) {
        self.put_for(ty, I32Const(bits as i32), I64Const(bits as i64));
    }

    fn unsupported<T>(&self, inst: Inst) -> Result<T> {
        Err(Unsupported(format!(
            "`{}`",
            self.function.dfg.display_inst(inst)
        )))
    }

    fn ty(&self, value: Value) -> Type {
        self.function.dfg.value_type(value)
    }

    fn scratch(&self, ty: Type) -> [u32; SCRATCH] {
        let first = self.function.signature.params.len() + SCRATCH * usize::from(ty == I64);
        std::array::from_fn(|it| (first + it) as u32)
    }

    fn local(&self, value: Value) -> Option<u32> {
        let first = self.function.signature.params.len() + 2 * SCRATCH;
        self.locals.homes[value].map(|it| (first + it) as u32)
    }

    fn set(&mut self, value: Value) {
        self.put([self.local(value).map_or(Drop, LocalSet)]);
    }

    /// Turns the whole value, which is on the stack, into the type in which it is held.
    fn narrow(&mut self, value: Value) {
        if self.ty(value) == I64 && self.demands.on(value) == Demand::Low {
            self.put([I32WrapI64]);
        }
    }

    fn push(&mut self, value: Value, demand: Demand) -> Result<()> {
        if let Some(bits) = constant(&self.function.dfg, value) {
            self.integer(
                if demand == Demand::Low {
                    I32
                } else {
                    self.ty(value)
                },
                bits,
            );
            return Ok(());
        }
        match self.local(value) {
            Some(local) => self.put([LocalGet(local)]),
            None => self.compute(self.function.dfg.value_def(value).unwrap_inst())?,
        }
        if demand == Demand::Low && self.demands.held(value) == ValType::I64 {
            self.put([I32WrapI64]);
        }
        Ok(())
    }

    fn push_operands(&mut self, inst: Inst) -> Result<()> {
        (self.demands.operands(inst)).try_for_each(|(value, demand)| self.push(value, demand))
    }

    /// Pushes an `i32` that is zero unless the value has this truth.
    fn push_condition(&mut self, value: Value, truth: bool) -> Result<()> {
        self.push(value, Demand::All)?;
        match (self.ty(value), truth) {
            (I64, true) => self.put([I64Eqz, I32Eqz]),
            (_, true) => {}
            (ty, false) => self.put_for(ty, I32Eqz, I64Eqz),
        }
        Ok(())
    }

    fn statement(&mut self, inst: Inst) -> Result<()> {
        self.compute(inst)?;
        let results = self.function.dfg.inst_results(inst);
        for &result in results.iter().rev() {
            if results.len() > 1 {
                self.narrow(result);
            }
            self.set(result);
        }
        Ok(())
    }

    /// Pushes the instruction's results. An only result has the type in which it is held.
    fn compute(&mut self, inst: Inst) -> Result<()> {
        let dfg = &self.function.dfg;
        let (operands, results) = (dfg.inst_args(inst), dfg.inst_results(inst));
        let is_narrowed = self.demands.is_narrowed(inst);
        // It is the type in which the result is computed, or else that of the first operand.
        let ty = match results.iter().chain(operands).next() {
            Some(&value) if !is_narrowed => self.ty(value),
            _ => I32,
        };
        let has_float = (operands.iter().chain(results)).any(|&it| self.ty(it).is_float());
        match dfg.insts[inst] {
            InstructionData::CallIndirect { sig_ref, .. } => {
                if !self.function.sized_stack_slots.is_empty() {
                    return Err(Unsupported(
                        "a call in a function with stack slots".to_owned(),
                    ));
                }
                (operands[1..].iter()).try_for_each(|&it| self.push(it, Demand::All))?;
                self.push(operands[0], Demand::Low)?;
                self.put([CallIndirect {
                    type_index: sig_ref.as_u32(),
                    table_index: 0,
                }]);
            }
            InstructionData::StackAddr {
                stack_slot, offset, ..
            } => {
                let offset = self.slot_offsets[stack_slot] as i32 + i32::from(offset);
                self.put([GlobalGet(0), I32Const(offset), I32Add]);
                self.put_for(ty, Nop, I64ExtendI32U);
            }
            data => match data.opcode() {
                Opcode::Fence | Opcode::Nop => {}
                Opcode::Select => {
                    let mut choices = self.demands.operands(inst).skip(1);
                    choices.try_for_each(|(value, demand)| self.push(value, demand))?;
                    self.push_condition(operands[0], true)?;
                    self.put([Select]);
                }
                opcode if opcode.can_load() || opcode.can_store() => self.access(inst, ty)?,
                _ if has_float => self.on_floats(inst, ty)?,
                _ => self.on_integers(inst, ty)?,
            },
        }
        if let (&[result], false) = (results, is_narrowed) {
            self.narrow(result);
        }
        Ok(())
    }
}
