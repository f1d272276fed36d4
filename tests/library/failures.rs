//! Each way in which a call can fail gives a clear error, and leaves the engine usable.

use crate::{engine, on_cpu, thrown, value_of};
use lateral::{Engine, Error, Handle, Options, Source};
use pretty_assertions::assert_eq;

#[track_caller]
fn assert_works(engine: &mut Engine) {
    let f = engine.eval("x => [x, x].join('').length").unwrap();
    assert_eq!(engine.map(&f, 100..300), Ok(vec![6_u8; 200]));
}

#[test]
fn a_syntax_error_shows_its_place() {
    let mut engine = engine();
    let expected = "f.js:2\n  x +* 2\n     ^\n\nSyntaxError: Unexpected token '*'";
    let error = engine.eval_named("f.js", "x =>\n  x +* 2").unwrap_err();
    assert_eq!(error, Error::Syntax(expected.to_owned()));
    assert_works(&mut engine);
}

#[test]
fn an_array_that_a_script_has_detached_cannot_be_downloaded() {
    let mut engine = engine();
    let array = engine.upload(&[1.0, 2.0]).unwrap();
    let detach = engine.eval("array => array.buffer.transfer()").unwrap();
    engine.call(&detach, &[&array]).unwrap();
    assert!(matches!(engine.download(&array), Err(Error::Argument(_))));
    assert_works(&mut engine);
}

#[test]
fn anything_may_be_thrown() {
    let mut engine = engine();
    let plain = thrown(engine.eval_named("a.js", "\nthrow { code: 5 }"));
    assert_eq!(
        (&*plain.name, &*plain.stack),
        ("", "{ code: 5 }\n    at a.js:2:1")
    );
    let hostile =
        "throw Object.defineProperty(new TypeError('m'), 'stack', { get() { throw 1; } })";
    assert_eq!(thrown(engine.eval(hostile)).stack, "TypeError: m");
    for _ in 0..2 {
        let overflow = thrown(engine.eval("const f = n => f(n + 1) + 1; f(0)"));
        assert_eq!(overflow.message, "Maximum call stack size exceeded");
    }
    assert_works(&mut engine);
}

#[test]
fn jobs_belong_to_their_call() {
    let mut engine = engine();
    let late = "const log = []; (async () => log.push(await 1))(); log";
    assert_eq!(value_of(&mut engine, late), Ok([1]));
    let rejected = thrown(engine.eval("(async () => { await 1; null.x; })()"));
    assert_eq!(rejected.name, "TypeError");
    let both = "queueMicrotask(() => { throw new Error('second'); }); throw new Error('first')";
    assert_eq!(thrown(engine.eval(both)).message, "first");
    assert_works(&mut engine);
}

#[test]
fn exit_ends_only_the_call() {
    let mut engine = engine();
    let f = engine.eval("x => [{ toString: () => x < 500 ? x : process.exit(3) }].join()");
    assert_eq!(
        engine.map::<Handle>(&f.unwrap(), 0..1000).unwrap_err(),
        Error::Exited(3)
    );
    assert_works(&mut engine);
}

#[test]
fn wrong_arguments_are_named() {
    let (mut engine, mut other) = (engine(), engine());
    let (f, five) = (engine.eval("x => x").unwrap(), engine.put(&5).unwrap());
    assert_eq!(
        thrown(engine.call(&five, &[])).message,
        "5 is not a function"
    );
    assert_eq!(
        thrown(engine.map::<Handle>(&five, 0..0)).message,
        "5 is not a function"
    );
    assert_eq!(
        thrown(engine.map_reduce(&f, &five, 0..0, 0)).message,
        "5 is not a function"
    );
    assert_eq!(
        thrown(engine.map::<Handle>(&f, &five)).message,
        "5 is not an array"
    );
    assert!(matches!(
        other.map::<Handle>(&f, 0..1),
        Err(Error::Argument(_))
    ));
    assert!(matches!(
        engine.call(&f, &vec![&five; 70_000]),
        Err(Error::Limit(_))
    ));
    assert!(matches!(
        engine.map::<Handle>(&f, 0..1_u64 << 40),
        Err(Error::Limit(_))
    ));
    assert!(matches!(
        engine.map::<Handle>(&f, (0..1 << 16, 0..1 << 16)),
        Err(Error::Limit(_))
    ));
    assert_eq!(
        thrown(engine.map::<Vec<f64>>(&f, 0..i32::MAX)).name,
        "RangeError"
    );
    assert_eq!(
        thrown(engine.map::<Handle>(&f, 0..1 << 30)).name,
        "RangeError"
    );
    let sparse = value_of::<Vec<u8>>(&mut engine, "new Array(4e9)");
    assert_eq!(thrown(sparse).name, "RangeError");
    assert_works(&mut engine);
}

#[test]
fn the_memory_limit_holds() {
    let mut engine = on_cpu().max_memory(16 << 20).build().unwrap();
    assert_eq!(
        thrown(engine.upload(&vec![0.0; 3 << 20])).name,
        "RangeError"
    );
    let hoard = engine.eval("for (let list = null; ; ) list = { list };");
    assert!(matches!(hoard, Err(Error::Limit(_))));
    assert_works(&mut engine);
    assert!(matches!(
        engine.put(&vec!["some text"; 1 << 20]),
        Err(Error::Limit(_))
    ));
    assert_works(&mut engine);
    let f = engine.eval("x => [x, x, x]").unwrap();
    let too_many = engine.map::<Handle>(&f, 0..1 << 20).unwrap_err();
    assert!(too_many.to_string().starts_with("RangeError"));
    assert_works(&mut engine);
}

#[test]
fn files_need_a_grant() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| serde_json::to_string(&folder.path().join(name)).unwrap();
    std::fs::write(folder.path().join("seven.js"), "module.exports = 7;").unwrap();
    let (module, new) = (path("seven.js"), path("new.txt"));
    let uses = [
        format!("require('fs').readFileSync({module}).length"),
        format!("require('fs').writeFileSync({new}, 'x')"),
        format!("require({module})"),
        format!("import({module})"),
    ];
    let mut engine = engine();
    for text in &uses {
        let message = thrown(engine.eval(text)).message;
        assert!(message.contains("has not granted file access"), "{message}");
    }
    assert!(!folder.path().join("new.txt").exists());
    assert_eq!(
        value_of(&mut engine, "require('path').extname('a.b')"),
        Ok(".b".to_owned())
    );
    assert_eq!(
        engine.run(Source::new("main.js", "process.exitCode = 4;")),
        Ok(4)
    );

    let granted = [
        on_cpu().file_access(true).build(),
        Engine::with_options(Options::default()),
    ];
    for mut engine in granted.map(Result::unwrap) {
        assert_eq!(value_of(&mut engine, &uses[0]), Ok(19));
        assert_eq!(value_of(&mut engine, &uses[2]), Ok(7));
    }
}
