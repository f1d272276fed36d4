//! The instructions that common code costs. `tests/scripts/language` checks what they do.

mod common;

use common::compile;
use lateral_compiler::{disassemble, verify};
use lateral_vm_shader::opcodes::Op::{self, *};

/// The opcodes of the script's first function, without those that clear its parameters.
fn opcodes(source: &str) -> Vec<Op> {
    let unit = compile(source);
    let function = &unit.functions[1];
    let code = &function.code[function.parameter_count.into()..];
    code.iter().map(|instruction| instruction.op).collect()
}

#[test]
fn common_code_has_no_spare_instructions() {
    let cases: [(&str, &[Op]); 9] = [
        (
            "(a, b) => a < 1 && !b",
            &[JumpIfLess, JumpIfTruthy, Return, Return],
        ),
        ("(a, b) => a * 2 + b", &[Multiply, Add, Return]),
        ("(a) => { a++; return a; }", &[Increment, Return]),
        (
            "(a) => a.b.c(a.length)",
            &[GetProperty, GetProperty, GetLength, Call, Return],
        ),
        ("(a) => Math.sqrt(a)", &[MathGuard, Sqrt, Return]),
        (
            "(a) => ({ x: -a, y: ~a })",
            &[Negate, BitNot, NewObject, Return],
        ),
        (
            "(a) => { if (a != null) return 1; }",
            &[JumpIfNullish, Return, Return],
        ),
        (
            "(function () { return arguments.length; })",
            &[ArgumentCount, Return],
        ),
        (
            "(a) => { var unused, b; b = a + 1; return b; }",
            &[Add, Return],
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(opcodes(source), expected, "{source}");
    }
}

#[test]
fn constants_reach_functions_that_cannot_run_early() {
    let function = "function f() { return N + 1; } function g() { f(); }";
    assert_eq!(
        opcodes(&format!("{function} const N = 1 << 4; g();")),
        [Return]
    );
    let early = format!("{function} g(); const N = 1 << 4;");
    assert_eq!(opcodes(&early), [GetCell, Add, Return]);
}

#[test]
fn loops_load_fixed_outer_variables_once() {
    let source = "const a = f(); () => { for (let i = 0; i < 9; i++) a[i] = i; }";
    let expected = [
        GetCell, Move, Move, Jump, SetElement, Increment, LoopIfLess, Return,
    ];
    assert_eq!(opcodes(source), expected);
}

#[test]
fn large_functions_and_literals_compile() {
    let names: Vec<_> = (0..5000).map(|index| format!("v{index}")).collect();
    let declarations: String = names
        .iter()
        .map(|name| format!("let {name} = f();"))
        .collect();
    let unit = compile(&format!("{declarations} f({});", names.join(" + ")));
    assert!((5000..5050).contains(&unit.functions[0].frame_size));

    let unit = compile(&format!("f([{}]);", "1.5,".repeat(100_000)));
    assert!(unit.functions[0].frame_size < 64);
}

#[test]
fn the_verifier_finds_broken_code() {
    let sound = compile("for (let i = 0; i < 9; i++) f(i);");
    let mut unit = sound.clone();
    unit.functions[0].frame_size -= 1;
    assert!(verify(&unit).unwrap_err().contains("the frame"));

    let mut unit = sound.clone();
    unit.functions[0].code.pop();
    assert!(verify(&unit).unwrap_err().contains("runs off"));

    let mut unit = sound;
    unit.functions[0].code[unit.loops[0].test as usize].a = 99;
    assert!(verify(&unit).unwrap_err().contains("jumps outside"));
}

#[test]
fn the_listing_shows_code_and_loops() {
    let listing = disassemble(&compile(
        "let s = 0;\nfor (let i = 0; i < 9; i++) s += i;\nf(s);",
    ));
    assert!(listing.contains("LoopIfLess"), "{listing}");
    assert!(listing.contains("loop at line 2: splittable"), "{listing}");
    assert!(listing.contains("carries s (r9)"), "{listing}");
}
