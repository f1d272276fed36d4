//! Values keep their meaning on the way in and on the way out.

use crate::{engine, value_of};
use lateral::Error;
use pretty_assertions::assert_eq;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f64),
    Pair(u8, char),
    Box { width: u32, label: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Drawing {
    title: String,
    shapes: Vec<Shape>,
    layers: BTreeMap<u32, bool>,
    author: std::net::Ipv4Addr,
    nothing: (),
}

#[test]
fn a_struct_has_the_form_of_its_json() {
    let mut engine = engine();
    let drawing = Drawing {
        title: "naïve 𝄞".to_owned(),
        shapes: vec![
            Shape::Dot,
            Shape::Circle(0.1),
            Shape::Pair(7, 'é'),
            Shape::Box {
                width: 3,
                label: None,
            },
        ],
        layers: [(2, true), (4_000_000_000, false)].into(),
        author: [1, 2, 3, 4].into(),
        nothing: (),
    };
    let (handle, to_json) = (
        engine.put(&drawing).unwrap(),
        engine.eval("JSON.stringify").unwrap(),
    );
    let text = engine.call(&to_json, &[&handle]).unwrap();
    assert_eq!(
        engine.get(&text),
        Ok(serde_json::to_string(&drawing).unwrap())
    );
    assert_eq!(engine.get(&handle), Ok(drawing));
}

#[test]
fn a_large_map_keeps_every_key() {
    let mut engine = engine();
    let names = (0..500)
        .map(|k| format!("key {k}"))
        .chain(["__proto__".to_owned()]);
    let table: BTreeMap<String, u32> = names.zip(0..).collect();
    let handle = engine.put(&table).unwrap();
    let look_up = engine.eval("table => table['key ' + 499]").unwrap();
    let found = engine.call(&look_up, &[&handle]).unwrap();
    assert_eq!(engine.get(&found), Ok(499));
    assert_eq!(engine.get(&handle), Ok(table));
}

#[test]
fn numbers_are_exact() {
    let mut engine = engine();
    let odd = [
        f64::NAN,
        -0.0,
        f64::INFINITY,
        5e-324,
        2f64.powi(63),
        -2f64.powi(63),
        1e300,
    ];
    let handle = engine.put(&odd[..]).unwrap();
    let back: [f64; 7] = engine.get(&handle).unwrap();
    assert_eq!(back.map(f64::to_bits), odd.map(f64::to_bits));

    let type_of = engine.eval("x => typeof x").unwrap();
    let types: Vec<String> = engine.map(&type_of, &[(1_i64 << 53) - 1, 1 << 53]).unwrap();
    assert_eq!(types, ["number", "bigint"]);
    assert_eq!(
        value_of(&mut engine, "[-0, 5n, 2 ** 60, 2 ** 63]"),
        Ok([0_u64, 5, 1 << 60, 1 << 63])
    );
}

#[test]
fn any_kind_of_object_can_be_read() {
    let text = "class Pet { name = 'Rex'; #secret = 1; get ignored() { return 1; } }
        const grown = {}; for (const key of 'abcdefgh') grown[key] = key;
        const sparse = []; sparse[2] = 1;
        ({ pet: new Pet(), grown, sparse, get computed() { return 5; }, [Symbol()]: 1,
           map: new Map([['k', new Set([1, 2])]]), when: new Date(0), proxy: new Proxy([3], {}),
           bytes: Uint8ClampedArray.of(9).buffer, big: BigInt64Array.of(-1n), boxed: Object('s') })";
    let grown =
        json!({"a": "a", "b": "b", "c": "c", "d": "d", "e": "e", "f": "f", "g": "g", "h": "h"});
    let expected = json!({
        "pet": {"name": "Rex"}, "grown": grown, "sparse": [null, null, 1], "computed": 5,
        "map": {"k": [1, 2]}, "when": "1970-01-01T00:00:00.000Z", "proxy": [3],
        "bytes": [9], "big": [-1], "boxed": "s",
    });
    let mut engine = engine();
    assert_eq!(value_of(&mut engine, text), Ok(expected));
    let spilled = "const grown = {}; for (const key of 'abcdefgh') grown[key] = key; grown";
    assert_eq!(value_of(&mut engine, spilled), Ok(grown));
}

#[test]
fn strings_keep_their_units() {
    let mut engine = engine();
    let lone = engine.put_utf16(&[0xD800, 65]).unwrap();
    let grow =
        engine.eval("s => { let all = ''; for (let k = 0; k < 900; k++) all += s; return all; }");
    let rope = engine.call(&grow.unwrap(), &[&lone]).unwrap();
    assert_eq!(engine.get_utf16(&rope), Ok([0xD800, 65].repeat(900)));
    assert_eq!(engine.get(&rope), Ok("\u{FFFD}A".repeat(900)));
}

#[test]
fn a_mismatch_names_its_place() {
    let mut engine = engine();
    let mut message = |text| {
        value_of::<Vec<Shape>>(&mut engine, text)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        message("['Dot', { Box: { width: 1.5 } }]"),
        "TypeError: value[1].Box.width: invalid type: floating point `1.5`, expected u32"
    );
    assert_eq!(
        message("[{ Pair: [1, 'a', 2] }]"),
        "TypeError: value[0].Pair: invalid length 3, expected fewer elements"
    );
    assert_eq!(
        message("x => x"),
        "TypeError: value: invalid type: function, expected a sequence"
    );
}

#[test]
fn a_cycle_is_an_error_only_if_it_is_read() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Node {
        id: u8,
    }
    let mut engine = engine();
    for text in [
        "const a = { id: 1 }; a.next = a",
        "const a = { get id() { return 1; } }; a.next = a",
    ] {
        assert_eq!(value_of(&mut engine, text), Ok(Node { id: 1 }));
        let endless = value_of::<serde_json::Value>(&mut engine, text);
        assert!(matches!(endless, Err(Error::Argument(text)) if text.contains("cycle")));
    }
}

#[test]
fn bytes_are_shared_with_views() {
    let mut engine = engine();
    let buffer = engine.buffer(&[1, 0, 0, 0, 2, 0, 0, 0, 3]).unwrap();
    let view_of = engine.eval("buffer => new DataView(buffer, 3, 5)").unwrap();
    let view = engine.call(&view_of, &[&buffer]).unwrap();
    engine.write_bytes(&view, 2, &[7, 8, 9]).unwrap();
    assert_eq!(engine.bytes(&buffer).unwrap(), [1, 0, 0, 0, 2, 7, 8, 9, 3]);
    for offset in [3, usize::MAX] {
        assert!(matches!(
            engine.write_bytes(&view, offset, &[0; 3]),
            Err(Error::Argument(_))
        ));
    }
    assert!(matches!(engine.bytes(&view_of), Err(Error::Argument(_))));
    let untouched = engine.eval("new Float64Array(100000)").unwrap();
    assert!(engine.bytes(&untouched).unwrap() == [0; 800_000]);
}

#[test]
fn each_text_has_its_own_declarations() {
    let mut engine = engine();
    let first = engine
        .eval("var n = 1; function g() { return n; } () => g()")
        .unwrap();
    engine
        .eval("var n = 2; function g() { return -n; } shared = g")
        .unwrap();
    assert_eq!(engine.map(&first, 0..1), Ok(vec![1]));
    assert_eq!(
        value_of(&mut engine, "`${typeof g} ${shared()}`"),
        Ok("undefined -2".to_owned())
    );
    for _ in 0..2 {
        let counter = engine.eval("let count = 0; () => ++count").unwrap();
        assert_eq!(engine.map(&counter, 0..2), Ok(vec![1, 2]));
    }
}

#[test]
fn an_engine_can_move_to_another_thread() {
    let mut engine = engine();
    let f = engine.eval("x => x + 1").unwrap();
    let worker = std::thread::spawn(move || engine.map(&f, 0..1000));
    assert_eq!(worker.join().unwrap(), Ok((1..=1000).collect::<Vec<u32>>()));
}
