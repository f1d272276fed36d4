use super::*;
use crate::gpu::context::test_context;
use lateral_vm_shader::numbers::Operation;
use rayon::prelude::*;

fn assert_exact(inputs: &[Operands], results: &[u64]) {
    assert_eq!(results.len(), inputs.len() * CHECKS.len());
    let wrong: Vec<_> = failures(inputs, results)
        .map(|(check, input)| check.describe(&input))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The module's `evaluate`, as a function of a check's number and its operands.
pub fn compile_for_cpu(evaluator: &str) -> impl Fn(usize, Operands) -> u64 + use<> {
    let wgsl = evaluator.to_owned()
        + "@group(0) @binding(0) var<storage, read> input: array<u64>;
                @group(0) @binding(1) var<storage, read_write> result: array<u64>;
                @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
                    result[0] = evaluate(id.x, input[0], input[1], input[2]);
                }";
    let code = wgsl_cpu::compile(&wgsl, "main", wgsl_cpu::Target::Native).unwrap();
    // SAFETY: the code was just compiled for this CPU.
    let kernel = unsafe { wgsl_cpu::Kernel::load(&code) }.unwrap();
    move |check: usize, mut input: Operands| {
        let mut result = 0u64;
        let bindings = [input.as_mut_ptr().cast(), (&raw mut result).cast()];
        // SAFETY: the shader reads three words of the first binding and writes one of the second.
        unsafe { kernel.invoke(&bindings, check as u32) };
        result
    }
}

/// The verdict on a driver that fails the checks which `is_wrong` picks.
fn verdict(is_wrong: impl Fn(&Check, NumberForms) -> bool) -> Result<NumberForms, GpuError> {
    narrow(|forms| Ok(CHECKS.iter().filter(|c| is_wrong(c, forms)).collect()))
}

#[test]
fn every_operation_is_checked_alone() {
    for &operation in Operation::ALL {
        assert!(CHECKS.iter().any(|check| check.uses == [operation]));
    }
}

#[test]
fn only_the_inexact_operation_turns_soft() {
    for &bad in Operation::ALL {
        let forms = verdict(|check, forms| check.uses.contains(&bad) && forms.is_native(bad));
        assert_eq!(forms, Ok(NumberForms::NATIVE.with_soft(bad)));
    }
}

#[test]
fn a_driver_that_fails_in_integers_is_refused() {
    let error = verdict(|check, _| check.uses == [Operation::Div]).unwrap_err();
    assert!(error.to_string().contains("float_div(a, b)"));
}

#[test]
fn the_checks_notice_fusion_flushing_and_nan_payloads() {
    let inputs = inputs::generate(INPUT_COUNT);
    let catches = |wgsl: &str, wrong: fn([f64; 3]) -> f64| {
        let check = CHECKS.iter().find(|check| check.wgsl == wgsl).unwrap();
        let result = |input: &Operands| wrong(input.map(f64::from_bits)).to_bits();
        inputs.iter().any(|i| !check.accepts(i, result(i)))
    };
    let fused = "float_add(float_mul(a, b), c)";
    assert!(!catches(fused, |[a, b, c]| a * b + c));
    assert!(catches(fused, |[a, b, c]| a.mul_add(b, c)));
    assert!(catches("float_mul(a, b)", |[a, b, _]| match a * b {
        product if product.is_subnormal() => 0f64.copysign(product),
        product => product,
    }));
    assert!(catches("float_sqrt(a)", |[a, ..]| match a.sqrt() {
        // The optimiser would otherwise take one NaN for as good as another.
        root if root.is_nan() => std::hint::black_box(f64::from_bits(u64::MAX)),
        root => root,
    }));
}

#[test]
fn the_gpu_is_exact_with_its_probed_forms_and_with_soft_float() {
    let Some(context) = test_context() else {
        return;
    };
    let inputs = inputs::generate(8 * INPUT_COUNT);
    std::thread::scope(|scope| {
        for forms in [context.numbers, NumberForms::SOFT] {
            let (context, inputs) = (&context, &inputs);
            scope.spawn(move || {
                assert_exact(
                    inputs,
                    &run(context, &shader(forms), inputs, CHECKS.len()).unwrap(),
                )
            });
        }
    });
}

#[test]
fn both_forms_are_exact_on_the_cpu() {
    let count = std::env::var("LATERAL_FLOAT_INPUTS").map(|text| text.parse().unwrap());
    let inputs = inputs::generate(count.unwrap_or(32 * INPUT_COUNT));
    for forms in [NumberForms::NATIVE, NumberForms::SOFT] {
        let evaluate = &compile_for_cpu(&evaluator(forms));
        inputs.par_chunks(INPUT_COUNT).for_each(|inputs| {
            let results: Vec<_> = (0..CHECKS.len())
                .flat_map(|check| inputs.iter().map(move |&input| evaluate(check, input)))
                .collect();
            assert_exact(inputs, &results);
        });
    }
}
