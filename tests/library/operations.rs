//! `map` and its kin give what a serial loop gives, and run where they should.

use crate::{engine, loop_of, on_cpu, on_gpu, thrown, value_of};
use lateral::{DeviceArray, Engine, Handle, Tier};
use pretty_assertions::assert_eq;
use serde::{Deserialize, Serialize};

const COUNT: u32 = 6000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

/// Runs each operation on each kind of input. Gives the names of the functions.
fn run_every_operation(engine: &mut Engine) -> Vec<&'static str> {
    let mut names = Vec::new();
    let mut define = |engine: &mut Engine, name, text| {
        names.push(name);
        engine.eval_named(name, text).unwrap()
    };
    let xs: Vec<f64> = (0..COUNT).map(|k| f64::from(k) / 7.0).collect();

    let f = define(engine, "map", "const k = 3; (x, i) => x * k + i");
    let expected = xs.iter().zip(0..).map(|(x, i)| x * 3.0 + f64::from(i));
    assert_eq!(engine.map(&f, &xs), Ok(expected.collect::<Vec<f64>>()));

    let f = define(engine, "structs", "p => ({ x: p.y, y: p.x * 2 })");
    let points: Vec<Point> = xs.iter().map(|&x| Point { x, y: -x }).collect();
    let expected = xs.iter().map(|&x| Point { x: -x, y: x * 2.0 });
    assert_eq!(engine.map(&f, &points), Ok(expected.collect::<Vec<_>>()));

    let f = define(engine, "line", "x => x * x");
    let expected = (-3000..3000).map(|x| x * x);
    assert_eq!(
        engine.map(&f, -3000..3000),
        Ok(expected.collect::<Vec<i32>>())
    );

    let f = define(engine, "plane", "(x, y) => x * 1000 + y");
    let expected = (5..65).flat_map(|y| (2..102).map(move |x| x * 1000 + y));
    let cells = engine.map(&f, (2..102, 5..65));
    assert_eq!(cells, Ok(expected.collect::<Vec<u32>>()));

    let f = define(engine, "space", "(x, y, z) => x * 10000 + y * 100 + z");
    let plane = |z: u32| (2..22).flat_map(move |y| (1..31).map(move |x| x * 10000 + y * 100 + z));
    let cells = engine.map(&f, (1..31, 2..22, 3..13));
    assert_eq!(cells, Ok((3..13).flat_map(plane).collect::<Vec<u32>>()));

    let f = define(engine, "filter", "(x, i) => i % 3 === 1");
    let expected = xs.iter().copied().skip(1).step_by(3);
    assert_eq!(engine.filter(&f, &xs), Ok(expected.collect::<Vec<f64>>()));

    let f = define(engine, "reduce", "(sum, x) => sum + x");
    let in_order = xs.iter().fold(0.5, |sum, x| sum + x);
    assert_eq!(engine.reduce(&f, &xs, 0.5), Ok(in_order));

    let f = define(engine, "volume", "(sum, x, y, z) => sum + x * y * z");
    assert_eq!(
        engine.reduce(&f, (0..30, 0..20, 0..10), 0),
        Ok(435 * 190 * 45)
    );

    let f = define(engine, "map_reduce", "x => (x * 7919) % 10007");
    let larger = engine.eval("(a, b) => Math.max(a, b)").unwrap();
    let expected = (0..COUNT).map(|x| x * 7919 % 10007).max().unwrap();
    assert_eq!(engine.map_reduce(&f, &larger, 0..COUNT, 0), Ok(expected));
    names
}

#[test]
fn operations_are_split_and_compiled() {
    for (tier, word) in [
        (Tier::Interpreter, "interpreter"),
        (Tier::Compiled, "compiled"),
    ] {
        let mut engine = on_cpu().tier(tier).build().unwrap();
        for name in run_every_operation(&mut engine) {
            let entry = loop_of(&mut engine, name);
            assert_eq!(entry.iterations.cpu, u64::from(COUNT), "{entry}");
            assert_eq!(entry.tier, word, "{entry}");
        }
    }
}

#[test]
fn operations_run_on_the_gpu() {
    let Some(mut engine) = on_gpu(Engine::builder()) else {
        return;
    };
    for name in run_every_operation(&mut engine) {
        let entry = loop_of(&mut engine, name);
        assert_eq!(entry.iterations.gpu, u64::from(COUNT), "{entry}");
    }
}

#[test]
fn operations_are_compiled_when_nothing_is_split() {
    let mut engine = on_cpu()
        .parallel(false)
        .tier(Tier::Compiled)
        .build()
        .unwrap();
    for name in run_every_operation(&mut engine) {
        let entry = loop_of(&mut engine, name);
        assert_eq!((entry.tier, entry.launches), ("compiled", 0), "{entry}");
    }
}

#[test]
fn a_device_array_goes_from_launch_to_launch() {
    let Some(mut engine) = on_gpu(Engine::builder()) else {
        return;
    };
    let f = engine.eval_named("step", "x => x * 2 + 1").unwrap();
    let start: Vec<u32> = (0..50_000).collect();
    let mut array = engine.upload(&start).unwrap();
    for _ in 0..3 {
        array = engine.map(&f, &array).unwrap();
    }
    assert_eq!(loop_of(&mut engine, "step").iterations.gpu, 150_000);

    // The write covers some pages that only the GPU has, and parts of two more.
    let mut expected: Vec<u32> = start.iter().map(|x| x * 8 + 7).collect();
    expected[3001..20_002].fill(0);
    engine
        .write_bytes(&array, 3001 * 4, &[0; 17_001 * 4])
        .unwrap();
    let next: DeviceArray<u32> = engine.map(&f, &array).unwrap();
    assert!(engine.download(&array).unwrap() == expected);
    let expected: Vec<u32> = expected.iter().map(|x| x * 2 + 1).collect();
    assert!(engine.download(&next).unwrap() == expected);
}

#[test]
fn each_function_has_a_history_of_its_own() {
    let mut engine = engine();
    let chained = "let last = 1; x => last = (last * last + x) % 1009";
    let chained = engine.eval_named("chained", chained).unwrap();
    let scale_by = engine.eval_named("scale", "k =>\n  x => x * k").unwrap();
    for k in 1..=5 {
        engine.map::<Handle>(&chained, 0..COUNT).unwrap();
        let factor = engine.put(&k).unwrap();
        let scale = engine.call(&scale_by, &[&factor]).unwrap();
        let scaled = engine.map(&scale, 0..COUNT).unwrap();
        let expected: Vec<u32> = (0..COUNT).map(|x| x * k).collect();
        assert_eq!(engine.get(&scaled), Ok(expected));
    }
    let (chained, scale) = (
        loop_of(&mut engine, "chained"),
        loop_of(&mut engine, "scale"),
    );
    assert!(
        chained.launches == 0 && chained.reason.is_some(),
        "{chained}"
    );
    assert_eq!(
        (scale.line, scale.launches, scale.iterations.serial),
        (2, 5, 0)
    );
}

#[test]
fn the_lowest_index_that_throws_is_reported() {
    let text = "globalThis.seen = new Uint8Array(6000);
        function check(x) { if (x === 4000 || x === 5000) throw new RangeError(`bad ${x}`); }
        x => { check(x); seen[x] = 1; }";
    let compiled = on_cpu().tier(Tier::Compiled).build().ok();
    for mut engine in [Some(engine()), compiled, on_gpu(Engine::builder())]
        .into_iter()
        .flatten()
    {
        let f = engine.eval_named("check.js", text).unwrap();
        let error = engine.map::<Handle>(&f, 0..COUNT).unwrap_err();
        assert_eq!(
            error.to_string(),
            "RangeError: bad 4000\n    at check (check.js:2:65)\n    at check.js:3:16\n    at index 4000"
        );
        assert_eq!(thrown::<()>(Err(error)).index, Some(4000));
        let written = value_of(&mut engine, "[seen.indexOf(0), seen.lastIndexOf(1)]");
        assert_eq!(written, Ok((4000, 3999)));
        let ran = loop_of(&mut engine, "check.js").iterations;
        assert_eq!(ran.cpu + ran.gpu, 4000);
    }
}

#[test]
fn every_numeric_slice_goes_both_ways() {
    let mut engine = engine();
    let same = engine.eval("x => x").unwrap();
    let class = engine.eval("(x, i, xs) => xs.constructor.name").unwrap();
    macro_rules! check {
        ($($type:ident $class:literal),*) => {$(
            let ends = [$type::MIN, $type::MAX, 1 as $type];
            assert_eq!(engine.map(&same, &ends), Ok(ends.to_vec()));
            assert_eq!(engine.map(&class, &ends[..1]), Ok(vec![$class.to_owned()]));
        )*};
    }
    check!(i8 "Int8Array", u8 "Uint8Array", i16 "Int16Array", u16 "Uint16Array");
    check!(i32 "Int32Array", u32 "Uint32Array", f32 "Float32Array", f64 "Float64Array");
    check!(i64 "Array", u64 "Array", isize "Array", usize "Array", i128 "Array", u128 "Array");
}

#[test]
fn a_result_that_does_not_fit_gives_its_index_and_value() {
    fn refusal<T>(message: &str) -> Result<T, lateral::Error> {
        Err(lateral::Error::Argument(message.to_owned()))
    }
    let mut engine = engine();
    macro_rules! check {
        ($($type:ident $value:literal),*) => {$(
            let f = engine.eval(concat!("x => x < 4000 ? 1 : ", $value)).unwrap();
            let message = concat!("value[4000]: ", $value, " does not fit in ", stringify!($type));
            assert_eq!(engine.map::<Vec<$type>>(&f, 0..5000), refusal(message));
            let kept = engine.map::<lateral::DeviceArray<$type>>(&f, 0..5000);
            assert_eq!(kept.map(drop), refusal(message));
        )*};
    }
    check!(u8 "300", i8 "-129", u16 "-1", i16 "0.5", i32 "2147483648", u32 "NaN", f32 "1e+39");
    check!(f64 "undefined", f64 "null", u8 "\"7\"");
    assert!(engine.report().loops.iter().any(|it| it.iterations.cpu > 0));

    let same = engine.eval("x => x").unwrap();
    let kept = engine.filter::<Vec<u8>>(&same, &[0, 1, 300]);
    assert_eq!(kept, refusal("value[1]: 300 does not fit in u8"));
    assert_eq!(engine.map(&same, &[true, false]), Ok(vec![1_u8, 0]));
    assert_eq!(engine.map(&same, &[-0.0]), Ok(vec![0_i32]));
    let ends = [0.1, f64::INFINITY];
    assert_eq!(engine.map(&same, &ends), Ok(vec![0.1, f32::INFINITY]));
}

#[test]
fn strings_may_be_borrowed() {
    let mut engine = engine();
    let text = String::from("één two 𝄞");
    let words: Vec<&str> = text.split(' ').collect();
    let is_long = engine.eval("word => word.length > 2").unwrap();
    let kept: Vec<String> = engine.filter(&is_long, &words).unwrap();
    assert_eq!(kept, ["één", "two"]);
    let join = engine.eval("(all, word) => all + word").unwrap();
    assert_eq!(
        engine.reduce(&join, &words, String::new()).unwrap(),
        "ééntwo𝄞"
    );
}

#[test]
#[expect(clippy::reversed_empty_ranges)]
fn empty_inputs_call_nothing() {
    let mut engine = engine();
    let f = engine.eval("() => { throw 1; }").unwrap();
    assert_eq!(engine.map(&f, &[0.0; 0]), Ok(Vec::<f64>::new()));
    assert_eq!(engine.map(&f, &[""; 0]), Ok(Vec::<String>::new()));
    assert_eq!(engine.filter(&f, (0..9, 5..2)), Ok(Vec::<u8>::new()));
    assert_eq!(
        engine.reduce(&f, (0..i32::MAX, 0..i32::MAX, 0..0), 7),
        Ok(7)
    );
}

#[test]
fn patched_prototypes_change_nothing() {
    let mut engine = engine();
    let patch = "Array.prototype.push = null; Array.prototype[Symbol.iterator] = null;
        Object.defineProperty(Object.prototype, 1, { set() { throw 1; } });
        Object.defineProperty(Float64Array.prototype, 'length', { value: 1 });
        x => x";
    let f = engine.eval(patch).unwrap();
    assert_eq!(engine.map(&f, &[1.0, 2.0]), Ok(vec![1_u64, 2]));
    assert_eq!(engine.filter(&f, &[1.0, 2.0]), Ok(vec![1.0, 2.0]));
}

#[test]
fn a_function_that_was_compiled_for_short_calls_is_still_split() {
    let mut engine = engine();
    let f = engine
        .eval_named("f", "x => x < 0 ? null.x : x + 1")
        .unwrap();
    for k in 0..20_000 {
        assert_eq!(engine.map(&f, &[k; 10]), Ok(vec![k + 1; 10]));
    }
    assert_eq!(
        thrown(engine.map::<Vec<i32>>(&f, &[1, 2, 3, -4, -5])).index,
        Some(3)
    );
    assert_eq!(engine.map(&f, &[1; 5000]), Ok(vec![2; 5000]));
    let entry = loop_of(&mut engine, "f");
    assert!(entry.iterations.cpu > 4900, "{entry}");
}
