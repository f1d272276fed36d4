//! Finds how much of each value matters. Dead code is left out, and an `i64` whose high half nothing
//! reads, such as an address, is computed and held as an `i32`.

use crate::graph::Graph;
use crate::{Result, Unsupported};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{
    DataFlowGraph, Function, Inst, InstructionData, Opcode, Type, Value, ValueDef,
};
use wasm_encoder::ValType;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    #[default]
    Nothing,
    /// Only the low 32 bits of an `i64`, or all of any other type.
    Low,
    All,
}

pub struct Demands<'a> {
    dfg: &'a DataFlowGraph,
    demands: SecondaryMap<Value, Demand>,
}

/// An `i8` or `i16` is held with zeros above it.
pub fn value_type(ty: Type) -> Result<ValType> {
    match ty {
        I8 | I16 | I32 => Ok(ValType::I32),
        I64 => Ok(ValType::I64),
        F32 => Ok(ValType::F32),
        F64 => Ok(ValType::F64),
        _ => Err(Unsupported(format!("the type {ty}"))),
    }
}

pub fn has_effect(data: &InstructionData) -> bool {
    let opcode = data.opcode();
    let is_seen = opcode.can_store() || opcode.is_call() || opcode.other_side_effects();
    is_seen || opcode.is_terminator() || data.trap_code().is_some()
}

/// The bits of an integer constant, with zeros above them.
pub fn constant(dfg: &DataFlowGraph, value: Value) -> Option<u64> {
    let InstructionData::UnaryImm { imm, .. } = dfg.insts[dfg.value_def(value).inst()?] else {
        return None;
    };
    Some(imm.bits() as u64 & u64::MAX >> (64 - dfg.value_type(value).bits()))
}

impl<'a> Demands<'a> {
    pub fn of(function: &'a Function, graph: &Graph) -> Result<Self> {
        let dfg = &function.dfg;
        let mut this = Self {
            dfg,
            demands: SecondaryMap::new(),
        };
        let mut arguments = SecondaryMap::<Value, Vec<Value>>::new();
        let mut waiting = Vec::new();
        for node in &graph.nodes {
            for &(parameter, argument) in node.edges.iter().flat_map(|it| &it.moves) {
                arguments[parameter].push(argument);
            }
            let insts = function.layout.block_insts(node.block);
            for inst in insts.filter(|&it| has_effect(&dfg.insts[it])) {
                waiting.extend(this.operands(inst));
            }
        }
        while let Some((value, demand)) = waiting.pop() {
            if demand <= this.demands[value] {
                continue;
            }
            value_type(dfg.value_type(value))?;
            this.demands[value] = demand;
            match dfg.value_def(value) {
                ValueDef::Result(inst, _) => waiting.extend(this.operands(inst)),
                _ => waiting.extend(arguments[value].iter().map(|&it| (it, demand))),
            }
        }
        Ok(this)
    }

    pub fn on(&self, value: Value) -> Demand {
        self.demands[value]
    }

    pub fn is_live(&self, value: Value) -> bool {
        self.on(value) != Demand::Nothing
    }

    /// The type in which a live value is held.
    pub fn held(&self, value: Value) -> ValType {
        match value_type(self.dfg.value_type(value)).expect("live values have been checked") {
            ValType::I64 if self.on(value) == Demand::Low => ValType::I32,
            other => other,
        }
    }

    /// Whether it gives an `i64`, but is done in 32 bits.
    pub fn is_narrowed(&self, inst: Inst) -> bool {
        use Opcode::*;
        let dfg = self.dfg;
        let &[result] = dfg.inst_results(inst) else {
            return false;
        };
        let can_be = match dfg.insts[inst].opcode() {
            Iadd | Isub | Imul | Band | Bor | Bxor | Uextend | Sextend | Select | StackAddr => true,
            Load | Uload8 | Sload8 | Uload16 | Sload16 | Uload32 | Sload32 => true,
            Ishl => constant(dfg, dfg.inst_args(inst)[1]).is_some_and(|it| it < 32),
            _ => false,
        };
        can_be && dfg.value_type(result) == I64 && self.on(result) == Demand::Low
    }

    /// What the instruction needs of each operand.
    pub fn operands(&self, inst: Inst) -> impl Iterator<Item = (Value, Demand)> + use<'a> {
        use Opcode::*;
        let (opcode, is_narrowed) = (self.dfg.insts[inst].opcode(), self.is_narrowed(inst));
        let demand = move |(index, &operand)| {
            let is_low = match (opcode, index) {
                (Select, 0) => false,
                (Ireduce | Istore8 | Istore16 | Istore32, _) => true,
                (Store | AtomicStore, index) => index == 1,
                (Ishl | Ushr | Sshr, 1) | (CallIndirect, 0) => true,
                (_, 0) if opcode.can_load() => true,
                _ => is_narrowed,
            };
            (operand, if is_low { Demand::Low } else { Demand::All })
        };
        self.dfg.inst_args(inst).iter().enumerate().map(demand)
    }
}
