//! Decides which variables are constants, and where each of the others lives.

use crate::bindings::{BindingKind, Period, Shared};
use crate::fold;
use crate::tree::Program;
use lateral_vm_shader::layout::SCOPE_PARENT;

pub fn assign(program: &mut Program) {
    find_first_calls(program);
    find_constants(program);
    for index in 0..program.bindings.len() {
        place(program, index);
    }
}

/// A declared function can run only after a mention of its name has been evaluated.
fn find_first_calls(program: &mut Program) {
    let mut mentioned_by = vec![Vec::new(); program.functions.len()];
    let mut seeds = Vec::new();
    for (index, function) in program.functions.iter().enumerate() {
        let Some(binding) = function.declared_as.map(|id| program.binding(id)) else {
            seeds.push((0, index));
            continue;
        };
        if binding.is_exposed {
            seeds.push((0, index));
        }
        for reference in &binding.references {
            match reference.hoisted_in {
                Some(caller) => mentioned_by[caller.0].push(index),
                None => seeds.push((reference.time, index)),
            }
        }
    }
    seeds.sort_unstable();
    for (time, seed) in seeds {
        let mut pending = vec![seed];
        while let Some(index) = pending.pop() {
            if time < program.functions[index].first_call {
                program.functions[index].first_call = time;
                pending.extend(&mentioned_by[index]);
            }
        }
    }
}

fn find_constants(program: &mut Program) {
    let mut pending: Vec<_> = (program.bindings.iter_mut().enumerate())
        .filter(|(_, binding)| binding.is_fixed())
        .filter_map(|(index, binding)| Some((index, binding.initializer.take()?)))
        .collect();
    loop {
        let count = pending.len();
        pending.retain(|(index, initializer)| {
            let constant = fold::constant(program, initializer);
            let binding = &mut program.bindings[*index];
            // The built-ins may use a top-level constant anywhere.
            if constant.is_some() && program.is_builtins && binding.scope.0 == 0 {
                binding.ready = Period::ALWAYS;
            }
            binding.constant = constant;
            binding.constant.is_none()
        });
        if pending.len() == count {
            return;
        }
    }
}

fn place(program: &mut Program, index: usize) {
    let binding = &program.bindings[index];
    let (mut is_captured, mut is_used_here, mut is_read_early) = (binding.is_exposed, false, false);
    for &reference in &binding.references {
        let is_ready = program.is_ready(reference);
        if is_ready && binding.constant.is_some() {
            continue;
        }
        is_captured |= reference.is_inner;
        is_used_here |= !reference.is_inner;
        is_read_early |= !reference.is_inner && !is_ready;
    }
    let arrives_in_register = matches!(binding.kind, BindingKind::Parameter | BindingKind::This);
    let merits_copy = binding.is_fixed() && (binding.is_used_in_loop || arrives_in_register);

    let binding = &mut program.bindings[index];
    binding.has_register = is_used_here && (!is_captured || merits_copy && !is_read_early);
    binding.is_read_early = is_read_early;
    if !is_captured || binding.shared.is_some() {
        return;
    }
    let scope = &mut program.scopes[binding.scope.0];
    binding.shared = Some(if scope.runs_once {
        program.cell_count += 1;
        Shared::Cell(program.cell_count - 1)
    } else {
        scope.block_length = scope.block_length.max(SCOPE_PARENT) + 1;
        Shared::Word(scope.block_length)
    });
}
