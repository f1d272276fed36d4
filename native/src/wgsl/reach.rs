//! Finds the functions that need code of their own, from the loop's body outwards.

use super::{Function, Launch};
use crate::Machine;
use crate::feedback::Seen;
use crate::graph::Val;
use crate::ops::{Callee, Op};
use lateral_vm_shader::feedback::{FEEDBACK_CASES, SEEN_MANY};
use lateral_vm_shader::lane::{FIRST_FUNCTION_PIPELINE, MAX_PIPELINES, NEXT_ITERATION_PC};
use lateral_vm_shader::opcodes::Op as Bytecode;
use std::collections::{BTreeSet, BinaryHeap};

/// A segment of one function that leads to the start of another.
pub struct Call {
    pub function: usize,
    pub segment: usize,
    pub callee: u32,
    /// About how often it has happened.
    pub weight: u64,
}

struct Search<'a> {
    machine: &'a dyn Machine,
    /// The functions that have been called from places with too many callees to list.
    unlisted: Vec<u32>,
    /// The pcs after a `Suspend`, and of handlers, that have run.
    resumptions: Vec<u32>,
    handlers: Vec<u32>,
}

impl Search<'_> {
    fn calls_of(&self, place: u32) -> u64 {
        let record = self.machine.code(place).record;
        self.machine.feedback(record + FEEDBACK_CASES)
    }

    /// The likely callees of a call, with their weights.
    fn callees(&self, function: &Function, call: Val) -> Vec<(u32, u64)> {
        let (machine, graph) = (self.machine, &function.graph);
        let weighed = |&place: &u32| (place, self.calls_of(place));
        if graph[call].op == Op::Call(Callee::Suspended) {
            return self.resumptions.iter().map(weighed).collect();
        }
        let frame = graph[call]
            .exit
            .and_then(|it| graph.checkpoint(it).frames.last());
        let pc = frame.expect("a call waits in a frame").pc;
        let (code, seen) = (machine.code(pc), Seen::at(machine, pc));
        let lists_callees = matches!(
            code.instruction(code.index_of(pc)).op,
            Bytecode::Call | Bytecode::CallList | Bytecode::Construct | Bytecode::ConstructList
        );
        let cases = if lists_callees {
            seen.cases(machine)
        } else {
            Vec::new()
        };
        let mut callees: Vec<_> =
            (cases.iter().map(|it| (it.subject as u32, it.count.into()))).collect();
        if let Some(record) = graph.constant(graph.root(graph[call].inputs[0])) {
            callees.retain(|it| it.0 == record as u32);
            // A slow path's calls are shared among many instructions.
            let guess = (record as u32, self.calls_of(record as u32).div_ceil(4));
            callees.extend(callees.is_empty().then_some(guess));
        } else if lists_callees && seen.has(SEEN_MANY) {
            callees.extend(self.unlisted.iter().map(weighed));
        }
        callees
    }
}

/// The first is the loop's body. Past the most that the pipelines hold, the least used are left out.
pub fn functions(
    machine: &dyn Machine,
    launch: &Launch,
) -> Result<(Vec<Function>, Vec<Call>), String> {
    let mut search = Search {
        machine,
        unlisted: launch.called.to_vec(),
        resumptions: Vec::new(),
        handlers: Vec::new(),
    };
    (search.unlisted).retain(|&record| Seen::at(machine, record).has(SEEN_MANY));
    for code in launch.called.iter().map(|&record| machine.code(record)) {
        let has_run = |pc: &u32| Seen::at(machine, *pc).has_run();
        let suspends = (0..code.len()).filter(|&at| code.instruction(at).op == Bytecode::Suspend);
        search
            .resumptions
            .extend(suspends.map(|at| code.pc(at + 1)).filter(has_run));
        let handlers = code.function.handlers.iter().map(|it| code.pc(it.target));
        search.handlers.extend(handlers.filter(has_run));
    }

    let (mut all, mut calls) = (Vec::<Function>::new(), Vec::new());
    let mut wanted = BinaryHeap::from([(u64::MAX, NEXT_ITERATION_PC)]);
    wanted.extend(search.handlers.iter().map(|&pc| (1, pc)));
    let (mut tried, mut inlined) = (BTreeSet::new(), BTreeSet::<u32>::new());
    // Packing leaves no pipeline but the last less than half full.
    let mut room = launch.target.capacity * ((MAX_PIPELINES - FIRST_FUNCTION_PIPELINE - 1) / 2);
    loop {
        // What is left was reached in a way that feedback does not list, as a getter is.
        let is_left = |it: &&u32| !tried.contains(*it) && !inlined.contains(*it);
        let left = || {
            launch
                .called
                .iter()
                .filter(is_left)
                .min_by_key(|&&it| search.calls_of(it))
        };
        let Some(key) = wanted.pop().map(|it| it.1).or_else(|| left().copied()) else {
            return Ok((all, calls));
        };
        if !tried.insert(key) {
            continue;
        }
        let fitted = Function::new(machine, launch, key).and_then(|function| {
            let cost = function.layout.segments.iter().map(|it| it.cost).sum();
            room = room.checked_sub(cost).ok_or("its function is too large")?;
            Ok(function)
        });
        let function = match fitted {
            Err(why) if all.is_empty() => return Err(why),
            Err(_) => continue,
            Ok(function) => function,
        };
        inlined.extend(&function.graph.inlined);
        for segment in 0..function.layout.segments.len() {
            let nodes = function.layout.nodes_in(segment);
            for node in nodes.filter(|&it| matches!(function.graph[it].op, Op::Call(_))) {
                for (callee, weight) in search.callees(&function, node) {
                    wanted.extend((weight > 0).then_some((weight, callee)));
                    calls.push(Call {
                        function: all.len(),
                        segment,
                        callee,
                        weight,
                    });
                }
            }
        }
        all.push(function);
    }
}

/// The stack slots below the innermost frame of the longest chain of calls that has no cycle, and
/// whether there are cycles.
pub fn longest_chain(all: &[Function], calls: &[Call]) -> (u32, bool) {
    struct Walk<'a> {
        all: &'a [Function],
        calls: &'a [Call],
        /// `Some(None)` while the function's callees are being walked.
        lengths: Vec<Option<Option<u32>>>,
        has_cycle: bool,
    }

    fn length(walk: &mut Walk, function: usize) -> u32 {
        if let Some(known) = walk.lengths[function] {
            walk.has_cycle |= known.is_none();
            return known.unwrap_or(0);
        }
        walk.lengths[function] = Some(None);
        let Walk { all, calls, .. } = *walk;
        let own = calls.iter().filter(|it| it.function == function);
        let callees = own.filter_map(|call| all.iter().position(|it| it.key == call.callee));
        let longest = callees
            .map(|it| all[function].storage.outgoing + length(walk, it))
            .max();
        walk.lengths[function] = Some(longest.or(Some(0)));
        longest.unwrap_or(0)
    }

    let mut walk = Walk {
        all,
        calls,
        lengths: vec![None; all.len()],
        has_cycle: false,
    };
    let longest = (0..all.len()).map(|it| length(&mut walk, it)).max();
    (longest.unwrap_or(0), walk.has_cycle)
}
