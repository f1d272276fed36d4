//! What the compiler finds out about loops.

mod common;

use common::compile;
use lateral_vm_shader::bytecode::Unit;
use lateral_vm_shader::opcodes::Op;

fn carried(unit: &Unit, line: u32) -> Vec<String> {
    let found = unit.loops.iter().find(|found| found.line == line);
    let carried = &found.expect("the loop is splittable").carried;
    let name = |id: usize| String::from_utf16_lossy(&unit.texts[id]);
    let names = carried
        .iter()
        .map(|it| it.name.map(|id| name(id.0 as usize)));
    names.map(Option::unwrap_or_default).collect()
}

#[test]
fn only_live_variables_are_carried() {
    let unit = compile(
        "var sum = 0, last, scratch, seen, a = [];
         try {
           for (let i = 0; i < a.length; i++) {
             scratch = a[i];
             try { sum += scratch; } finally { last = scratch; }
             seen = i;
           }
           f(sum, last);
         } catch { f(seen); }",
    );
    assert_eq!(carried(&unit, 3), ["sum", "last", "seen"]);
}

#[test]
fn counted_loops_are_splittable() {
    for source in [
        "for (let i = 0; i <= f(); i += 2);",
        "for (var i = 9; i >= 0; i--);",
        "for (var i = 0; 9 > i && f(i); i++);",
        "let i = 0; while (i < 9) i++;",
        "let i = 0; while (++i < 9) f(i);",
        "let i = 0; do f(i); while (++i < 9);",
        "for (const x of f()) f(() => x);",
        "for (const key in f()) f(key);",
        "for (let i = 0; i < 9; i++) f(() => i);",
        "for (var i = 0; i < 9; i++); f(() => i);",
    ] {
        let unit = compile(source);
        assert_eq!(carried(&unit, 1), [""; 0], "{source}");
        assert_eq!(unit.serial_loops, [], "{source}");
    }
}

#[test]
fn a_test_may_compare_a_value_that_steps_with_a_variable() {
    for test in ["i + 2 <= n", "n > i - 1", "i-- > 0", "i--"] {
        let unit = compile(&format!("for (let i = f(), n = f(); {test}; ) f(i++);"));
        assert_eq!(carried(&unit, 1), ["i"], "{test}");
    }
}

#[test]
fn other_loops_say_why_they_are_serial() {
    for (source, reason) in [
        ("for (;;) f();", "no test"),
        ("do f(); while (f());", "does not compare"),
        ("for (var i = 0; i !== 9; i++);", "does not compare"),
        ("var a, b; while (a < b) a++, b--;", "both sides"),
        (
            "for (var i = 0; i < 9; i++) f(() => i++);",
            "other functions",
        ),
        (
            "for (let i = 0; i < 9; ) f(() => i, i++);",
            "closures share",
        ),
        ("function* g() { for (const x of f) yield x; }", "yield"),
    ] {
        let unit = compile(&format!("// for while do\n{source}"));
        let [serial] = &unit.serial_loops[..] else {
            panic!("{source} has {:?}", unit.serial_loops);
        };
        assert!(serial.reason.contains(reason), "{source}: {serial:?}");
        assert_eq!(serial.line, 2, "{source}");
    }
}

#[test]
fn each_way_out_of_a_body_is_marked() {
    let unit = compile(
        "outer: for (let i = 0; i < 9; i++)
           for (const x of f) {
             if (x === 1) continue;
             if (x === 2) break;
             if (x === 3) continue outer;
             if (x === 4) return;
           }",
    );
    let code = &unit.functions[0].code;
    assert_eq!(code.iter().filter(|it| it.op == Op::LeaveLoop).count(), 4);
    let nesting: Vec<_> = unit.loops.iter().map(|it| (it.line, it.may_nest)).collect();
    assert_eq!(nesting, [(2, false), (1, true)]);
}

#[test]
fn selections_have_a_fold_path() {
    for (statement, has_fold) in [
        ("if (x > best) { at = i; best = x; }", true),
        ("if (best >= a[i]) best = a[i];", true),
        ("best = x < best ? x : best;", true),
        ("if (x > best) { at = best; best = x; }", false),
        ("if (x > best) { best = x; f(); }", false),
        ("if (x > best) best = x; else at = i;", false),
        ("if (x > best) at = i;", false),
    ] {
        let unit = compile(&format!(
            "(a, x, i, best, at) => {{ {statement} f(best, at); }}"
        ));
        let mut code = unit.functions[1].code.iter();
        let found = code.any(|it| it.op.info().name.starts_with("JumpIf") && it.extra != 0);
        assert_eq!(found, has_fold, "{statement}");
    }
}
