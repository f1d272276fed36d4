//! Choosing a device, and sharing one.

use crate::{engine, loop_of, on_gpu};
use lateral::{DeviceChoice, Engine, Error, SharedGpu};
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

#[test]
fn the_device_can_change_between_calls() {
    use DeviceChoice::{Auto, Cpu, Gpu};
    let mut engine = Engine::new().unwrap();
    let f = engine.eval("x => x + 1").unwrap();
    let mut array = engine.upload(&[0; 300]).unwrap();
    for device in [Auto, Cpu, Auto, Gpu, Cpu, Gpu, Auto] {
        // Enough turns for the spine to be compiled, and to stop looking at so short a loop.
        let calls = if device == Auto { 200 } else { 2 };
        let device = match engine.set_device(device) {
            Err(_) if on_gpu(Engine::builder()).is_none() => engine.set_device(Cpu).map(|()| Cpu),
            outcome => outcome.map(|()| device),
        };
        for _ in 0..calls {
            array = engine.map(&f, &array).unwrap();
        }
        let ran = engine.take_report().loops[0].iterations;
        let count = match device.unwrap() {
            Auto => ran.serial,
            Cpu => ran.cpu,
            Gpu => ran.gpu,
        };
        assert_eq!((count, ran.total()), (calls * 300, calls * 300));
    }
    assert_eq!(engine.download(&array), Ok(vec![608; 300]));
}

#[test]
fn a_nest_that_was_too_short_is_split_once_a_device_is_named() {
    let mut engine = Engine::new().unwrap();
    let text = "() => { const cells = new Uint8Array(400);
        for (let y = 0; y < 20; y++) for (let x = 0; x < 20; x++) cells[y * 20 + x] = x + y; }";
    let fill = engine.eval(text).unwrap();
    for (device, launches) in [(DeviceChoice::Auto, 0), (DeviceChoice::Cpu, 500)] {
        engine.set_device(device).unwrap();
        for _ in 0..500 {
            engine.call(&fill, &[]).unwrap();
        }
        let report = engine.take_report();
        assert_eq!(
            report.loops.iter().map(|it| it.launches).sum::<u64>(),
            launches,
            "{report}"
        );
    }
}

#[test]
fn an_engine_for_the_cpu_stays_there() {
    let refusal = engine().set_device(DeviceChoice::Gpu);
    assert!(matches!(refusal, Err(Error::Gpu(_))));
}

#[test]
fn the_report_says_which_loops_can_never_split() {
    let mut engine = engine();
    for name in ["first", "second"] {
        engine
            .eval_named(name, "o => { while (o.next) o = o.next; }")
            .unwrap();
        assert!(loop_of(&mut engine, name).reason.is_some());
    }
}
