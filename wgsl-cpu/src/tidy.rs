//! Clean-ups of the translated function that Cranelift does not do itself.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::{EntitySet, SecondaryMap};
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockCall, Function, Inst, InstBuilder, InstructionData, Value, ValueDef,
};
use cranelift_codegen::loop_analysis::LoopAnalysis;

pub(crate) fn run(function: &mut Function) {
    remove_dead_code(function);
    spread_coldness(function);
    keep_loops_together(function);
}

/// Cranelift lays out a branch's second target first. If that left a loop, the rest of the loop
/// would come after all that follows it, and its registers would be spilled on the way.
fn keep_loops_together(function: &mut Function) {
    let graph = ControlFlowGraph::with_function(function);
    let mut loops = LoopAnalysis::new();
    loops.compute(
        function,
        &graph,
        &DominatorTree::with_function(function, &graph),
    );
    let last_insts = function
        .layout
        .blocks()
        .filter_map(|block| function.layout.last_inst(block));
    for inst in last_insts.collect::<Vec<_>>() {
        let InstructionData::Brif {
            opcode,
            arg,
            blocks: [first, second],
        } = function.dfg.insts[inst]
        else {
            continue;
        };
        let [stays, leaves] = [first, second].map(|call| call.block(&function.dfg.value_lists));
        if loops.loop_level(stays) > loops.loop_level(leaves) && !function.layout.is_cold(leaves) {
            let mut cursor = FuncCursor::new(function).at_inst(inst);
            let arg = cursor.ins().icmp_imm_u(IntCC::Equal, arg, 0);
            function.dfg.insts[inst] = InstructionData::Brif {
                opcode,
                arg,
                blocks: [second, first],
            };
        }
    }
}

fn destinations(function: &Function, inst: Inst) -> &[BlockCall] {
    let dfg = &function.dfg;
    dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables)
}

fn has_effect(function: &Function, inst: Inst) -> bool {
    let opcode = function.dfg.insts[inst].opcode();
    opcode.is_terminator() || opcode.can_store() || opcode.other_side_effects()
}

/// Removes the instructions and block parameters that no effect depends on. The translator gives a
/// join a parameter for every variable that differs, and Cranelift would keep each in a register.
fn remove_dead_code(function: &mut Function) {
    let blocks: Vec<Block> = function.layout.blocks().collect();
    let insts: Vec<Inst> = blocks
        .iter()
        .flat_map(|&b| function.layout.block_insts(b))
        .collect();
    let live = live_values(function, &insts);

    for inst in insts {
        let used = function
            .dfg
            .inst_results(inst)
            .iter()
            .any(|&v| live.contains(v));
        if !used && !has_effect(function, inst) {
            function.layout.remove_inst(inst);
            continue;
        }
        // Only jumps carry arguments: the translator gives each side of a branch its own block.
        if let &[call] = destinations(function, inst) {
            let dfg = &mut function.dfg;
            let target = call.block(&dfg.value_lists);
            let kept: Vec<_> = (call.args(&dfg.value_lists).zip(dfg.block_params(target)))
                .filter_map(|(arg, &param)| live.contains(param).then_some(arg))
                .collect();
            let call = dfg.block_call(target, &kept);
            let calls = dfg.insts[inst]
                .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
            calls[0] = call;
        }
    }
    for &block in &blocks[1..] {
        for param in function.dfg.block_params(block).to_vec().into_iter().rev() {
            if !live.contains(param) {
                function.dfg.remove_block_param(param);
            }
        }
    }
}

fn live_values(function: &Function, insts: &[Inst]) -> EntitySet<Value> {
    let dfg = &function.dfg;
    let mut incoming: SecondaryMap<Block, Vec<BlockCall>> = SecondaryMap::new();
    let mut pending: Vec<Value> = Vec::new();
    for &inst in insts.iter().filter(|&&inst| has_effect(function, inst)) {
        pending.extend(dfg.inst_args(inst));
        for &call in destinations(function, inst) {
            incoming[call.block(&dfg.value_lists)].push(call);
        }
    }
    let mut live = EntitySet::new();
    while let Some(value) = pending.pop() {
        if !live.insert(value) {
            continue;
        }
        match dfg.value_def(value) {
            ValueDef::Result(inst, _) => pending.extend(dfg.inst_args(inst)),
            ValueDef::Param(block, index) => pending.extend(
                (incoming[block].iter())
                    .filter_map(|call| call.args(&dfg.value_lists).nth(index)?.as_value()),
            ),
            ValueDef::Union(..) => unreachable!("unions exist only while Cranelift optimises"),
        }
    }
    live
}

/// A block that leads only to cold blocks is cold.
fn spread_coldness(function: &mut Function) {
    let blocks: Vec<Block> = function.layout.blocks().collect();
    for &block in blocks[1..].iter().rev() {
        let last = function
            .layout
            .last_inst(block)
            .expect("every block has a terminator");
        let successors = destinations(function, last);
        let is_cold = |call: &BlockCall| {
            function
                .layout
                .is_cold(call.block(&function.dfg.value_lists))
        };
        if !successors.is_empty() && successors.iter().all(is_cold) {
            function.layout.set_cold(block);
        }
    }
}
