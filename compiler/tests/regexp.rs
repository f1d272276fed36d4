//! The shape of matchers. `tests/scripts/regexp` checks what they match.

use lateral_compiler::{regexp, verify};
use lateral_vm_shader::bytecode::Instruction;
use lateral_vm_shader::opcodes::{FieldA, Op};

fn code_of(source: &str) -> Vec<Instruction> {
    let units: Vec<u16> = source.encode_utf16().collect();
    let mut unit = regexp::compile(&units, 0).expect("the pattern compiles");
    assert_eq!(verify(&unit), Ok(()));
    unit.functions.remove(0).code
}

#[test]
fn only_repeats_that_can_be_reentered_use_the_stack() {
    for (source, uses_stack) in [
        (r#""(?:[^"\\]|\\.)*""#, false),
        (r"^(\w+)\s*=\s*(.*?);?$", false),
        (r"(\d+,)*;", false),
        (r"(ab|a)*", false),
        (r"(ab|a)*b", true),
    ] {
        let has_stack = code_of(source).iter().any(|it| it.op == Op::CopyWords);
        assert_eq!(has_stack, uses_stack, "{source}");
    }
}

#[test]
fn no_jump_enters_a_loop_below_its_top() {
    for source in [r"(a*a|b*?b)+?(?:a.*b|.){2,}c", r"(?<=(a|ab)*c)(?:x*x)?x"] {
        let jumps: Vec<(i32, i32)> = (0..)
            .zip(code_of(source))
            .filter(|(_, it)| it.op.info().a == FieldA::Offset)
            .map(|(at, it)| (at, at + it.a))
            .collect();
        for &(end, top) in jumps.iter().filter(|(from, to)| to <= from) {
            let enters = |&&(from, to): &&(i32, i32)| from < top && top < to && to <= end;
            assert_eq!(jumps.iter().find(enters), None, "{source}");
        }
    }
}

#[test]
fn a_list_of_words_shares_its_prefixes() {
    let words: Vec<String> = (0..1000).map(|k| format!("prefix{k:03}")).collect();
    assert!(code_of(&words.join("|")).len() < 2 * words.len());
}
