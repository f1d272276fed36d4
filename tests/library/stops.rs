//! Timeouts and interruptions end any endless call, and leave the engine usable.

use super::{loop_of, on_cpu, on_gpu, value_of};
use lateral::{Engine, Error, Interrupter, Tier};
use std::time::Duration;

const LIMIT: Duration = Duration::from_millis(300);

/// One iteration never ends, and the probe does not try that one.
const STUCK_LANE: &str = "globalThis.marks = new Int32Array(20000);
for (let i = 0; i < 20000; i++) { marks[i] = 1; let k = 0; while (k >= 0 && k < 9) k += i === 7777 ? 0 : 1; }";

fn assert_still_works(engine: &mut Engine) {
    let double = engine.eval_named("double.js", "x => x * 2").unwrap();
    let doubled: Vec<u32> = engine.map(&double, 0..5000).unwrap();
    assert_eq!(doubled[4999], 9998);
    assert_eq!(loop_of(engine, "double.js").iterations.serial, 0);
}

#[test]
fn a_timeout_ends_every_kind_of_endless_call() {
    for tier in [Tier::Interpreter, Tier::Compiled] {
        let mut engine = on_cpu().tier(tier).timeout(LIMIT).build().unwrap();
        for text in [
            "for (;;);",
            "let x = 0; for (;;) try { x = { x: 1 }; } finally { continue; }",
            "const f = (n) => (n < 2 ? n : f(n - 1) + f(n - 2)); f(200)",
            "for (;;) Date.now();",
            "(function again() { Promise.resolve().then(again); })()",
            STUCK_LANE,
        ] {
            assert_eq!(
                engine.eval(text).err(),
                Some(Error::TimedOut(LIMIT)),
                "{text}"
            );
        }
    }
}

#[test]
fn an_interruption_ends_one_call() {
    let interrupter = Interrupter::default();
    interrupter.interrupt();
    let mut engine = on_cpu().interrupter(&interrupter).build().unwrap();
    assert_eq!(engine.eval("for (;;);").err(), Some(Error::Interrupted));
    assert_still_works(&mut engine);
    interrupter.interrupt();
    interrupter.withdraw();
    assert_still_works(&mut engine);
}

#[test]
fn an_interrupted_launch_is_undone() {
    let interrupter = Interrupter::default();
    let builder = || {
        Engine::builder()
            .tier(Tier::Interpreter)
            .interrupter(&interrupter)
    };
    let on_lanes = builder().device(lateral::DeviceChoice::Cpu).build().ok();
    for mut engine in [on_lanes, on_gpu(builder())].into_iter().flatten() {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(4 * LIMIT);
                interrupter.interrupt();
            });
            assert_eq!(engine.eval(STUCK_LANE).err(), Some(Error::Interrupted));
        });
        assert_eq!(value_of(&mut engine, "marks.indexOf(1, 7778)"), Ok(-1));
        assert_still_works(&mut engine);
    }
}
