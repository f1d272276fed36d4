//! A browser cannot know that a word never changes, and would load it again at each use.

use cranelift_codegen::ir::{Function, Inst, InstructionData};
use std::collections::HashMap;

/// Makes each movable, read-only load through a parameter once, at the start.
pub fn unchanging_loads(function: &mut Function) {
    let layout = &function.layout;
    let entry = layout.entry_block().expect("a function has a block");
    let insts: Vec<Inst> = (layout.blocks().flat_map(|it| layout.block_insts(it))).collect();
    let mut first_loads = HashMap::new();
    for inst in insts {
        let dfg = &function.dfg;
        let InstructionData::Load {
            opcode,
            arg,
            flags,
            offset,
        } = dfg.insts[inst]
        else {
            continue;
        };
        let flags = dfg.mem_flags[flags];
        if !(flags.readonly() && flags.can_move() && dfg.block_params(entry).contains(&arg)) {
            continue;
        }
        let load = (opcode, dfg.ctrl_typevar(inst), arg, offset);
        let first = *first_loads.entry(load).or_insert(inst);
        if first != inst {
            function.dfg.replace_with_aliases(inst, first);
            function.layout.remove_inst(inst);
        } else if let Some(start) = function.layout.first_inst(entry).filter(|&it| it != inst) {
            function.layout.remove_inst(inst);
            function.layout.insert_inst(inst, start);
        }
    }
    function.dfg.resolve_all_aliases();
}
