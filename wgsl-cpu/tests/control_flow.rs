mod common;

use common::{check, with_main};
use wgsl_cpu::{Target, compile};

fn code(wgsl: &str) -> Vec<u8> {
    compile(&with_main(wgsl), "main", Target::Native).unwrap()
}

#[test]
fn short_circuit_operators_skip_side_effects() {
    check(
        "var<private> calls: u32;
        fn divides(d: u32, x: u32) -> bool { calls += d; return x % d == 0u; }
        fn f(x: u32) -> u32 {
            let hit = divides(2u, x) && !divides(3u, x) || !(x < 50u || divides(7u, x));
            if hit { calls += 100u; }
            return calls * 2u + u32(hit);
        }",
        |x| {
            let mut calls = 0;
            let mut divides = |d| {
                calls += d;
                x.is_multiple_of(d)
            };
            let hit = divides(2) && !divides(3) || !(x < 50 || divides(7));
            (calls + if hit { 100 } else { 0 }) * 2 + u32::from(hit)
        },
    );
}

#[test]
fn loops_continue_break_and_return() {
    check(
        "fn f(x: u32) -> u32 {
            var sum = 0u;
            for (var i = 0u; i < x; i++) {
                if i % 3u == 0u { continue; }
                var j: u32;
                while true { j++; if j * j > i { break; } }
                sum += j;
                if sum > 1000u { return i; }
            }
            return sum;
        }",
        |x| {
            let mut sum = 0;
            for i in (0..x).filter(|i| i % 3 != 0) {
                sum += i.isqrt() + 1;
                if sum > 1000 {
                    return i;
                }
            }
            sum
        },
    );
}

#[test]
fn continuing_sees_the_body_s_values() {
    check(
        "fn stride(i: u32) -> u32 { if i % 2u == 0u { return 3u; } return 1u; }
        fn f(x: u32) -> u32 {
            var i = 0u;
            var sum = 0u;
            loop {
                let step = stride(i);
                if step == 1u { let big = i > 9u && x > 20u; if big { continue; } }
                sum += stride(sum);
                continuing { i += step; break if i > x || sum > 90u; }
            }
            return sum * 1000u + i;
        }",
        |x| {
            let stride = |i: u32| if i.is_multiple_of(2) { 3 } else { 1 };
            let (mut i, mut sum) = (0, 0);
            loop {
                if !(stride(i) == 1 && i > 9 && x > 20) {
                    sum += stride(sum);
                }
                i += stride(i);
                if i > x || sum > 90 {
                    return sum * 1000 + i;
                }
            }
        },
    );
}

#[test]
fn switches_of_every_density() {
    let label_sets: [&[i32]; 5] = [
        &[],
        &[3, 7],
        &[0, 1, 2, 3, 5, 6, 9],
        &[100, 101, 102, 104, 105, 107],
        &[i32::MIN, -20, -2, -1, 0, 1, 2, 3, 4, 90, 200, i32::MAX],
    ];
    for labels in label_sets {
        let cases: String = labels
            .iter()
            .enumerate()
            .map(|(i, label)| format!("case {label}: {{ return {i}u; }}"))
            .collect();
        check(
            &format!(
                "fn f(x: u32) -> u32 {{ switch i32(x) - 30 {{ {cases} default: {{}} }} return 99u; }}"
            ),
            |x| {
                labels
                    .iter()
                    .position(|&label| label == x as i32 - 30)
                    .unwrap_or(99) as u32
            },
        );
    }
}

#[test]
fn an_interpreter_with_action_codes() {
    check(
        "const DONE = 0u; const SLOW = 1u; const STOP = 2u;
        var<private> acc: u32;
        fn unlikely() {}
        fn halve() -> u32 { if acc % 2u == 1u { unlikely(); return SLOW; } acc /= 2u; return DONE; }
        fn f(x: u32) -> u32 {
            acc = x;
            var pc = 0u;
            loop {
                var action = DONE;
                pc++;
                switch pc % 8u {
                    case 0u, 1u: { action = halve(); }
                    case 2u: { acc += 5u; }
                    case 3u: { if acc > 99u { break; } acc *= 2u; }
                    case 4u: { action = acc % 2u; }
                    case 5u: { continue; }
                    case 6u, default: { if pc > 40u { action = STOP; } }
                }
                if action == DONE { continue; }
                switch action { case SLOW: { acc = acc * 3u + 1u; } default: { return acc; } }
            }
            return 0u;
        }",
        |mut acc| {
            for pc in 1..46 {
                match pc % 8 {
                    0 | 1 | 4 if acc % 2 == 1 => acc = acc * 3 + 1,
                    0 | 1 => acc /= 2,
                    2 => acc += 5,
                    3 if acc <= 99 => acc *= 2,
                    _ => {}
                }
            }
            acc
        },
    );
}

#[test]
fn constant_conditions_leave_no_code() {
    let flagged = "const FLAG = false;
        fn off() -> bool { return FLAG; }
        fn pick(slow: bool, x: u32) -> u32 {
            // `sin` is unsupported, so translating this side would fail.
            if slow && x > 3u || off() { return u32(sin(f32(x))); }
            return x * 7u;
        }
        fn f(x: u32) -> u32 { return pick(FLAG, x); }";
    assert_eq!(
        code(flagged),
        code("fn f(x: u32) -> u32 { return x * 7u; }")
    );
}

#[test]
fn returned_constants_are_threaded_through_branches() {
    let threaded = "fn classify(x: u32) -> u32 { if x > 9u { return 1u; } return 2u; }
        fn f(x: u32) -> u32 {
            let kind = classify(x);
            if kind == 1u { return x * 7u; }
            if kind == 2u { return x + 3u; }
            return u32(sin(f32(x)));
        }";
    let direct = "fn f(x: u32) -> u32 { if x > 9u { return x * 7u; } return x + 3u; }";
    assert_eq!(code(threaded), code(direct));
}

#[test]
fn unlikely_code_comes_last() {
    let [first, second] = [0x1234_5678u32, 0x2345_6789];
    for (cold, hints) in [(first, ["unlikely();", ""]), (second, ["", "unlikely();"])] {
        let code = code(&format!(
            "fn unlikely() {{}}
            fn f(x: u32) -> u32 {{
                if x > 9u {{ {} return x ^ {first}u; }} else {{ {} return x ^ {second}u; }}
            }}",
            hints[0], hints[1]
        ));
        let position = |n: u32| code.windows(4).position(|bytes| bytes == n.to_le_bytes());
        // Other architectures split the constants across instructions.
        if cfg!(target_arch = "x86_64") {
            assert!(position(cold).unwrap() > position(first + second - cold).unwrap());
        }
    }
}

#[test]
fn an_acquiring_load_is_ordered_where_the_processor_needs_that() {
    let code = |name: &str, triple| {
        let wgsl = common::with_main(&format!(
            "@group(0) @binding(1) var<storage, read_write> flags: array<u32>;
            fn {name}(at: u32) -> u32 {{ return flags[at]; }}
            fn f(x: u32) -> u32 {{ return {name}(x) + flags[0]; }}"
        ));
        wgsl_cpu::compile(&wgsl, "main", wgsl_cpu::Target::Portable(triple)).unwrap()
    };
    for triple in ["aarch64-unknown-linux-gnu", "aarch64-apple-darwin"] {
        let is_ldar = |bytes: &&[u8; 4]| u32::from_le_bytes(**bytes) & !0x3ff == 0x88df_fc00;
        let count = |name| {
            code(name, triple)
                .as_chunks()
                .0
                .iter()
                .filter(is_ldar)
                .count()
        };
        assert_eq!([count("acquire_flag"), count("read_flag")], [1, 0]);
    }
    let windows = "x86_64-pc-windows-msvc";
    assert_eq!(code("acquire_flag", windows), code("read_flag", windows));
}
