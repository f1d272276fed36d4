//! Makes every loop of a matcher start at its top, which is what the optimising compilers want.
//!
//! Backtracking jumps into the middle of loops. Each such jump becomes one that names its target in
//! a register and goes to the top of the loop, which passes it on.

use super::assembler::{Assembler, Is, Label, remove_hops, target_of};
use lateral_vm_shader::bytecode::{Instruction, Register};
use lateral_vm_shader::opcodes::Op;
use std::collections::BTreeMap;

/// For each instruction, the top of the innermost loop that has it below its top. Loops that
/// overlap are widened until they nest.
fn enclosing_loops(code: &[Instruction]) -> Vec<Option<usize>> {
    let mut ends = vec![0; code.len()];
    for (at, instruction) in code.iter().enumerate() {
        if let Some(top) = target_of(instruction).filter(|&target| target <= at) {
            ends[top] = at;
        }
    }
    let (mut open, mut enclosing) = (Vec::<usize>::new(), Vec::with_capacity(code.len()));
    for at in 0..code.len() {
        while open.pop_if(|top| ends[*top] < at).is_some() {}
        enclosing.push(open.last().copied());
        open.extend((ends[at] > at).then_some(at));
    }
    enclosing
}

/// The code without side entries to its loops, or `None` if it has none. `detour` must start as 0,
/// and is 0 again whenever a jump has arrived.
pub fn without_side_entries(code: &[Instruction], detour: Register) -> Option<Vec<Instruction>> {
    let enclosing = enclosing_loops(code);
    // For the top of each loop, where it sends each target that is inside.
    let mut routes: BTreeMap<usize, BTreeMap<usize, usize>> = BTreeMap::new();
    let mut first_stops = Vec::with_capacity(code.len());
    for (at, instruction) in code.iter().enumerate() {
        first_stops.push(target_of(instruction).and_then(|target| {
            let mut stop = target;
            while let Some(top) = enclosing[stop].filter(|&top| top > at) {
                routes.entry(top).or_default().insert(target, stop);
                stop = top;
            }
            (stop != target).then_some(stop)
        }));
    }
    if routes.is_empty() {
        return None;
    }
    let mut nested = Assembler::with_labels(code.len());
    for (at, &instruction) in code.iter().enumerate() {
        nested.bind(Label(at));
        if let Some(routes) = routes.get(&at) {
            pass_on(&mut nested, routes, detour);
        }
        let Some(stop) = first_stops[at] else {
            nested.push(instruction);
            continue;
        };
        if instruction.op != Op::Jump {
            let (a, flag) = (at as i32 + 1, !instruction.flag);
            nested.push(Instruction {
                a,
                flag,
                ..instruction
            });
        }
        nested.set(detour, instruction.a);
        nested.jump(Label(stop));
    }
    let mut code = nested.resolve();
    remove_hops(&mut code);
    Some(code)
}

fn pass_on(code: &mut Assembler, routes: &BTreeMap<usize, usize>, detour: Register) {
    let body = code.label();
    code.jump_if(detour, Is::Equal, 0, body);
    for (index, (&target, &stop)) in routes.iter().enumerate() {
        let other = code.label();
        if index + 1 < routes.len() {
            code.jump_if(detour, Is::Unequal, target as i32, other);
        }
        if stop == target {
            code.set(detour, 0);
        }
        code.jump(Label(stop));
        code.bind(other);
    }
    code.bind(body);
}
