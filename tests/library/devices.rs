//! Choosing a device, and sharing one.

use crate::{loop_of, on_gpu};
use lateral::{Engine, SharedGpu};
use pretty_assertions::assert_eq;

#[test]
fn engines_take_turns_with_one_gpu() {
    let gpu = SharedGpu::default();
    let mut compile_times = Vec::new();
    for (count, step) in [(40_000, 3), (500, 5), (9000, 7)] {
        let Some(mut engine) = on_gpu(Engine::builder().shared_gpu(&gpu)) else {
            return;
        };
        let text = format!("const table = [{step}]; x => x * table[0]");
        let f = engine.eval_named("f", &text).unwrap();
        let expected: Vec<u64> = (0..count).map(|x| x * step).collect();
        assert!(engine.map(&f, 0..count) == Ok(expected));
        assert_eq!(loop_of(&mut engine, "f").iterations.gpu, count);
        compile_times.push(engine.report().gpu_compile_ms);
    }
    // The kernel was loaded once.
    assert_eq!(compile_times, [compile_times[0]; 3]);
}
