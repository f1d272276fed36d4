//! A lost GPU loses nothing.

use super::failing_driver::plan_fault;
use super::on_gpu;
use lateral::{DeviceArray, Engine};
use std::process::Command;

const LENGTH: u32 = 30_000;

fn assert_holds(engine: &mut Engine, array: &DeviceArray<f64>, item: impl Fn(f64) -> f64) {
    let expected: Vec<f64> = (0..LENGTH).map(f64::from).map(item).collect();
    assert!(engine.download(array).unwrap() == expected);
}

/// A fault is planned for a whole process, so the test starts itself again for each. Gives how
/// many of them struck while the GPU had the only copy of an array.
fn lose_the_gpu_everywhere(test: &str, body: fn(&mut Engine)) -> Option<usize> {
    let mut engine = on_gpu(Engine::builder())?;
    body(&mut engine);
    if std::env::var_os("FAILING_DRIVER").is_some() {
        return None;
    }
    assert!(engine.report().loops.iter().any(|it| it.iterations.gpu > 0));
    let warning = |spared| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "--nocapture", &format!("faults::{test}")]);
        plan_fault(&mut child, "lost", spared);
        let output = child.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stderr).into_owned()
    };
    let warnings = (0..).map(warning).take_while(|it| it.contains("was lost"));
    Some(warnings.filter(|it| it.contains("computes again")).count())
}

#[test]
fn a_chain_of_arrays_is_made_again() {
    let remade = lose_the_gpu_everywhere("a_chain_of_arrays_is_made_again", |engine| {
        let step = engine.eval("x => x + 1").unwrap();
        let add = engine.eval("(sum, x) => sum + x").unwrap();
        let first: DeviceArray<f64> = engine.map(&step, 0..LENGTH).unwrap();
        let mut last = first.clone();
        for _ in 0..2 {
            last = engine.map(&step, &last).unwrap();
        }
        assert_eq!(engine.reduce(&add, &last, 0.0), Ok(450_075_000.0));
        assert_holds(engine, &last, |x| x + 3.0);
        assert_holds(engine, &first, |x| x + 1.0);
    });
    assert!(remade.is_none_or(|count| count > 2), "{remade:?}");
}

#[test]
fn arrays_outlive_changes_to_what_made_them() {
    let remade = lose_the_gpu_everywhere("arrays_outlive_changes_to_what_made_them", |engine| {
        let scale = engine.eval("globalThis.k = 2; x => x * k").unwrap();
        let bump = engine.eval("x => ++k").unwrap();
        let draw = engine.eval("() => Math.random()").unwrap();
        let double = engine.eval("xs => { for (let i = 0; i < xs.length; i++) xs[i] *= 2; }");
        let doubled: DeviceArray<f64> = engine.map(&scale, 0..LENGTH).unwrap();
        assert_eq!(engine.map(&bump, 0..1), Ok(vec![3]));
        let tripled: DeviceArray<f64> = engine.map(&scale, 0..LENGTH).unwrap();
        engine.call(&double.unwrap(), &[&tripled]).unwrap();
        let drawn: DeviceArray<f64> = engine.map(&draw, 0..LENGTH).unwrap();
        let scaled: Vec<f64> = engine.map(&scale, &drawn).unwrap();
        assert_holds(engine, &doubled, |x| x * 2.0);
        assert_holds(engine, &tripled, |x| x * 6.0);
        let drawn = engine.download(&drawn).unwrap();
        assert!(drawn.iter().map(|x| x * 3.0).eq(scaled));
    });
    assert!(remade.is_none_or(|count| count > 0), "{remade:?}");
}
