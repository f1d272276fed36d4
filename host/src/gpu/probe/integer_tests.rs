//! Looks for faults in a driver's optimiser, with short random functions of the integer operations
//! that compiled code uses. Each must give what it gives on the CPU.

use super::*;
use crate::gpu::context::{is_set, test_context};
use fastrand::Rng;
use lateral_vm_shader::value::Value;
use rayon::prelude::*;

const FUNCTIONS_A_MODULE: usize = 64;
const ROUTINES: &str = include_str!("../../../../vm-shader/kernel/compiled/integers.wgsl");
/// Ints come out of boxed values, as they do in compiled code.
const START: &str = "if u32(a >> 32u) != 0xfffffff0u { return 0lu; } let v0 = u32(a); \
    let v1 = u32(b); let v2 = float_from_u32(v1); var sum = 0u;";
const MAX_DEPTH: u32 = 2;

/// The letters `I`, `W`, `R` and `B` stand for an int, a wide number, a double and a Boolean that are
/// in scope, `K` for a constant, and `D` for one that is a divisor. Semicolons part the forms.
const INTS: &str = "I + I; I + K; I - I; K - I; int_product(I, I); \
    int_product(I, K); u32(W) & 1u; (I & 1u) * 8u; I >> 31u; 0u - I; wrapped(R); \
    I % D; I % 2u; I % (I | 1u); \
    int_quotient(I, D); I & I; I & K; I & 1u; I | I; I | K; I ^ I; I ^ K; I << (I & 31u); \
    I << (K & 31u); I >> (I & 31u); I >> (K & 31u); shift_right(I, I & 31u); \
    shift_right(I, K & 31u); int_min(I, I); int_max(I, I); int_max(I, K); magnitude(I); \
    countLeadingZeros(I); select(I, I, B); select(K, I, B); select(I, 0u, B); select(K, K, B); \
    u32(B); u32(W); u32(W >> 32u)";
const WIDES: &str = "widen(I); u64(I); W + W; W - W; wide_product(W, W); \
    exact_product(I, I); exact_product(I, K); seen(R); W % u64(D); W | W; \
    select(W, W, B); (u64(I) << 32u) | u64(I)";
const REALS: &str = "float_from_i32(bitcast<i32>(I)); float_from_u32(I); float_add(R, R); \
    float_sub(R, R); float_mul(R, R); float_mul(R, 0x3fd0000000000000lu); float_floor(R); \
    float_div(R, 0x4024000000000000lu); R ^ (1lu << 63u); R & ~(1lu << 63u); select(R, R, B)";
const READERS: &str = "var<private> zero: u32;
fn hidden_zero() -> u32 { return zero; }
fn wrapped(a: u64) -> u32 { return bitcast<u32>(float_wrap_to_i32(a)); }
fn seen(a: u64) -> u64 { return select(a, FLOAT_NAN, float_is_nan(a)); }
";
const BOOLEANS: &str = "I == I; I == K; I == 0u; I != 0u; (I < I); (I < I); (I <= I); (I < K); \
    int_less(I, I); int_less(I, I); int_less(I, K); int_less_equal(I, I); int_less_equal(K, I); \
    int_less_equal(0u, I); (I < 0x80000000u); W == W; (W < W); wide_less(W, W); \
    float_less(R, R); float_less_equal(R, R); float_equal(R, R); \
    widen(u32(W)) == W; !B; B & B; B | B; B != B";
const CONSTANTS: [u32; 16] = [
    0,
    1,
    2,
    3,
    4,
    8,
    10,
    16,
    31,
    255,
    0x8000,
    0xFFFF,
    0x7FFF_FFFF,
    0x8000_0000,
    !1,
    !0,
];
const DIVISORS: [u32; 8] = [1, 2, 3, 4, 7, 10, 256, 1_000_003];

/// Writes the body of a function of `a` and `b`. Its guards tell the optimiser about its values.
struct Body {
    random: Rng,
    text: String,
    /// The letter and the number of each value in scope.
    scope: Vec<(char, u32)>,
    values: u32,
    /// Each function has only some of the forms, so that those meet often.
    forms: Vec<(char, &'static str)>,
}

impl Body {
    fn random(mut random: Rng) -> String {
        let mut forms = Vec::new();
        for (kind, list, most) in [
            ('I', INTS, 6),
            ('W', WIDES, 3),
            ('R', REALS, 3),
            ('B', BOOLEANS, 4),
        ] {
            let (all, count) = (Vec::from_iter(list.split("; ")), random.usize(1..=most));
            forms.extend((0..count).map(|_| (kind, all[random.usize(..all.len())])));
        }
        let mut body = Self {
            random,
            text: START.to_owned(),
            scope: vec![('I', 0), ('I', 1), ('R', 2)],
            values: 3,
            forms,
        };
        body.block(0);
        body.write(" return (u64(sum) << 32u) | u64(I);");
        body.text
    }

    /// Writes nothing if the scope lacks an operand.
    fn write(&mut self, form: &str) -> bool {
        let random = &mut self.random;
        let operand = |letter| match letter {
            'K' => Some(format!("{}u", random.choice(CONSTANTS)?)),
            'D' => Some(format!("{}u", random.choice(DIVISORS)?)),
            'I' | 'W' | 'R' | 'B' => {
                let names = Vec::from_iter(self.scope.iter().filter(|it| it.0 == letter));
                // The later of two choices makes longer chains.
                let name = random.choice(&names).max(random.choice(&names))?;
                Some(format!("v{}", name.1))
            }
            other => Some(other.to_string()),
        };
        let text: Option<String> = form.chars().map(operand).collect();
        text.map(|text| self.text += &text).is_some()
    }

    fn define(&mut self, kind: char, form: &str) -> Option<u32> {
        let name = self.values;
        self.values += 1;
        let is_written = self.write(&format!(" let v{name} = {form};"));
        is_written.then(|| self.scope.push((kind, name)))?;
        Some(name)
    }

    fn inner_block(&mut self, depth: u32, first: Option<&str>) {
        let outer = self.scope.len();
        first.and_then(|form| self.define('I', form));
        self.block(depth + 1);
        self.write(" sum = int_product(sum, 31u) + I; }");
        self.scope.truncate(outer);
    }

    fn block(&mut self, depth: u32) {
        for _ in 0..self.random.u32(2..12 - 4 * depth) {
            let (kind, form) = self.forms[self.random.usize(..self.forms.len())];
            let Some(name) = self.define(kind, form) else {
                continue;
            };
            match (kind, self.random.u8(..12)) {
                ('B', 0..5) => drop(self.write(&format!(" if !v{name} {{ return {name}lu; }}"))),
                ('B', 5) => drop(self.write(&format!(" if v{name} {{ return u64(I); }}"))),
                ('B', 6..9) if depth < MAX_DEPTH => {
                    self.write(&format!(" if v{name} {{"));
                    self.inner_block(depth, None);
                    self.define('I', "sum");
                }
                ('I', 0) if depth < MAX_DEPTH => {
                    let turns = ["3u", "200u", "(I & 7u)"][self.random.usize(..3)];
                    let turn = format!("turn{name}");
                    self.write(&format!(
                        " for (var {turn} = 0u; {turn} < {turns}; {turn}++) {{"
                    ));
                    self.inner_block(MAX_DEPTH - 1, Some(&turn));
                    self.define('I', "sum");
                }
                ('I' | 'W', 1..4) | ('B', 9) => {
                    self.write(&format!(" sum = int_product(sum, 31u) + u32(v{name});"));
                }
                _ => {}
            }
        }
    }
}

/// Pairs of ints that are small, at an edge, or of any size.
fn operands() -> Vec<Operands> {
    let mut random = Rng::with_seed(0);
    let mut int = || match random.u8(..4) {
        0 => random.u32(..16),
        1 => random.choice(CONSTANTS).unwrap(),
        2 => (random.i32(..) >> random.u32(..32)) as u32,
        _ => random.u32(..),
    };
    let boxed = |bits: u32| Value::int(bits as i32).0;
    (0..8 * WORKGROUP_SIZE)
        .map(|_| [boxed(int()), boxed(int()), 0])
        .collect()
}

/// A line for each function that the GPU gets wrong.
fn faults(context: &Context, bodies: &[String]) -> Vec<String> {
    let mut evaluator = numbers::source(context.numbers) + ROUTINES;
    evaluator += READERS;
    if is_set("LATERAL_INTEGER_UNHIDDEN") {
        evaluator = evaluator.replace("return zero;", "return 0u;");
    }
    let mut cases = String::new();
    for (index, body) in bodies.iter().enumerate() {
        let _ = writeln!(
            evaluator,
            "fn case_{index}(a: u64, b: u64) -> u64 {{ {body} }}"
        );
        let _ = writeln!(cases, "case {index}u: {{ result = case_{index}(a, b); }}");
    }
    evaluator += &format!(
        "fn evaluate(check: u32, a: u64, b: u64, c: u64) -> u64 {{
            zero = u32(c);
            var result = 1lu;
            switch check {{ {cases} default: {{}} }}
            return result;
        }}"
    );
    let inputs = operands();
    let results = run(
        context,
        &with_entry_point(&evaluator),
        &inputs,
        bodies.len() + 1,
    )
    .unwrap();
    let on_cpu = super::tests::compile_for_cpu(&evaluator);
    let rows = bodies.iter().zip(results.chunks(inputs.len())).enumerate();
    let fault = |(index, (body, row)): (usize, (&String, &[u64]))| {
        let mut cases = inputs
            .iter()
            .zip(row)
            .map(|(it, &got)| (it, got, on_cpu(index, *it)));
        let ([a, b, _], got, wanted) = cases.find(|it| it.1 != it.2)?;
        Some(format!(
            "{body} gives {got:#x} for {wanted:#x}, with a = {a:#x}, b = {b:#x}"
        ))
    };
    rows.filter_map(fault).collect()
}

#[test]
fn the_driver_keeps_the_meaning_of_integer_code() {
    let Some(context) = test_context() else {
        return;
    };
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let first = number("LATERAL_INTEGER_SEED", 0);
    let seeds = first..first + number("LATERAL_INTEGER_MODULES", 4u64);
    let module = |seed| {
        let mut random = Rng::with_seed(seed);
        let bodies: Vec<_> = (0..FUNCTIONS_A_MODULE)
            .map(|_| Body::random(random.fork()))
            .collect();
        let found = faults(&context, &bodies);
        println!("seed {seed}: {found:#?}");
        found
    };
    let mut found: Vec<String> = seeds.into_par_iter().flat_map(module).collect();
    found.sort_by_key(String::len);
    assert!(found.is_empty(), "{found:#?}");
}
