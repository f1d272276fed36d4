//! With `copy_results`, a lost GPU loses nothing.

use super::on_gpu;
use lateral::{DeviceArray, Engine};
use std::process::Command;

const THIS_TEST: &str = "faults::device_arrays_outlive_the_gpu_if_results_are_copied";

/// Returns false if there is no GPU.
fn run_chain() -> bool {
    let Some(mut engine) = on_gpu(Engine::builder().copy_results(true)) else {
        return false;
    };
    let step = engine.eval("x => x + 1").unwrap();
    let mut array: DeviceArray<f64> = engine.map(&step, 0..30_000).unwrap();
    array = engine.map(&step, &array).unwrap();
    let expected: Vec<f64> = (2..30_002).map(f64::from).collect();
    assert!(engine.download(&array).unwrap() == expected);
    let report = engine.report();
    assert!(report.no_gpu.is_some() || report.loops.iter().all(|it| it.iterations.gpu > 0));
    true
}

/// A fault is planned for a whole process, so the test starts itself again for each.
#[test]
fn device_arrays_outlive_the_gpu_if_results_are_copied() {
    if !run_chain() || std::env::var_os("LATERAL_FAULT").is_some() {
        return;
    }
    let is_struck = |spared: &u32| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "--nocapture", THIS_TEST]);
        child.env("LATERAL_FAULT", format!("lost:{spared}"));
        let output = child.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stderr).contains("the CPU takes over")
    };
    assert!((0..).take_while(is_struck).count() > 2);
}
