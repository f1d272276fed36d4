mod common;

use common::with_main;
use wgsl_cpu::{Error, Kernel, Target, compile};

const IDENTITY: &str = "fn f(x: u32) -> u32 { return x; }";

fn error(wgsl: &str) -> Error {
    compile(&with_main(wgsl), "main", Target::Native).unwrap_err()
}

#[test]
fn invalid_source_is_reported_with_its_place() {
    for wgsl in [
        "\nfn f(x: u32) -> u32 { return y; }",
        "\nfn f(x: u32) -> u32 { break; }",
    ] {
        let error = error(wgsl);
        assert!(
            matches!(&error, Error::Wgsl(message) if message.contains("wgsl:2:")),
            "{error}"
        );
    }
}

#[test]
fn unsupported_features_are_named() {
    let cases = [
        ("", "return u32(sin(f32(x)));", "the function Sin, in `f`"),
        (
            "",
            "var m: mat2x2<f32>; return u32(m[x].x);",
            "Matrix types",
        ),
        (
            "",
            "var v: vec4<u32>; return v[x];",
            "a computed index into a vector variable",
        ),
        ("", "workgroupBarrier(); return x;", "ControlBarrier"),
        (
            "var<workgroup> w: u32;",
            "return w;",
            "the WorkGroup address space of `w`",
        ),
        ("override n = 1u;", "return n;", "Override"),
        (
            "@group(1) @binding(0) var<uniform> u: u32;",
            "return u;",
            "outside @group(0)",
        ),
        (
            "@group(0) @binding(1) var<storage> a: array<u32>;",
            "return arrayLength(&a);",
            "ArrayLength",
        ),
    ];
    for (declarations, body, name) in cases {
        let error = error(&format!("{declarations} fn f(x: u32) -> u32 {{ {body} }}"));
        assert!(
            matches!(&error, Error::Unsupported(feature) if feature.contains(name)),
            "{error}"
        );
    }
}

#[test]
fn the_entry_point_must_exist() {
    let error = compile(&with_main(IDENTITY), "other", Target::Native).unwrap_err();
    assert_eq!(error.to_string(), "no compute entry point is named `other`");
}

#[test]
fn the_target_must_be_known() {
    let error = compile(&with_main(IDENTITY), "main", Target::Portable("abacus")).unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("cannot generate code for `abacus`"),
        "{error}"
    );
}

#[test]
fn empty_code_does_not_load() {
    // SAFETY: nothing is invoked.
    assert!(matches!(unsafe { Kernel::load(&[]) }, Err(Error::Load(_))));
}
