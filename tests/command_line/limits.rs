//! Large programs work, and those past a limit end with an error and never with a signal.

use super::{assert_fails, assert_prints, run};

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// A function of `a` that declares this many variables, and adds them up.
fn function_with_variables(count: usize) -> String {
    let declarations = joined(count, "", |k| format!("let v{k} = a + {k};"));
    let sum = joined(count, "", |k| format!("sum += v{k};"));
    format!("function f(a) {{ {declarations} let sum = 0; {sum} return sum; }}")
}

#[test]
fn a_function_can_have_5000_variables() {
    let calls = "let all = 0; for (let i = 0; i < 200; i++) all += f(i); console.log(all);";
    let source = function_with_variables(5000) + calls;
    let split = ["--parallel", "--device", "cpu", "--tier", "compiled"];
    for flags in [&[][..], &split] {
        assert_prints(&run(&source, flags), "2599000000\n");
    }
}

#[test]
fn a_literal_can_have_100000_elements() {
    let array = joined(100_000, ",", |k| format!("{k}.5"));
    let object = joined(100_000, ",", |k| format!("k{k}:{k}"));
    let source = format!(
        "const a = [{array}], o = {{{object}}};
         console.log(a.length, a[99999], Object.keys(o).length, o.k99999);"
    );
    assert_prints(&run(&source, &[]), "100000 99999.5 100000 99999\n");
}

#[test]
fn a_bundle_can_be_5_megabytes_on_one_line() {
    let helpers = joined(20, ",", |k| {
        format!("h{k}=function(e){{return null==e?void 0:e.t{k}||\"no t{k} in \"+typeof e}}")
    });
    let modules = joined(4000, ",", |k| {
        format!("{k}:(m,r)=>{{var {helpers};m.e=({k}?r({k}-1):0)+h7({{t7:2}})}}")
    });
    let loader = "r=n=>{var m={};return M[n](m,r),m.e}";
    let source = format!("(()=>{{var M={{{modules}}},{loader};console.log(r(3999))}})();");
    assert!(source.len() > 5_000_000);
    assert_prints(&run(&source, &[]), "8000\n");
}

#[test]
fn a_pattern_can_have_50000_choices() {
    let source = "const words = Array.from({ length: 50000 }, (_, k) => 'w' + k);
        const pattern = new RegExp(`^(?:${words.join('|')})$`);
        console.log(pattern.test('w49999'), pattern.test('w50000'));";
    assert_prints(&run(source, &[]), "true false\n");
}

#[test]
fn patterns_that_a_script_has_dropped_are_freed() {
    // Each matcher has a table of 26 kB, so the heap could not hold them all.
    let source = r"let found = 0;
        for (let i = 0; i < 4000; i++) {
            const lone = (0xd800 + (i >> 6)).toString(16), other = (0xe000 + (i & 63)).toString(16);
            found += new RegExp(`[\\p{L}\\u{${lone}}\\u{${other}}]${i}`, 'u').test(`é${i}`);
        }
        console.log(found);";
    assert_prints(&run(source, &["--max-memory", "48"]), "4000\n");
}

#[test]
fn source_past_a_limit_is_a_syntax_error() {
    for (source, message) in [
        (" ".repeat((1 << 26) + 1), "The source has more than"),
        ("(".repeat(100_000), "Brackets are nested more than"),
        ("1+".repeat(100_000), "A statement chains more than"),
        (
            format!("/{}/", "(?:".repeat(100_000)),
            "A regular expression has more than",
        ),
        (
            function_with_variables(70_000),
            "A function can have at most 65535 variables",
        ),
        (
            "new RegExp('a|'.repeat(600000))".to_owned(),
            "Invalid regular expression",
        ),
        (
            "new RegExp('('.repeat(3000) + ')'.repeat(3000))".to_owned(),
            "Invalid regular expression",
        ),
    ] {
        assert_fails(&run(&source, &[]), 1, &[&format!("SyntaxError: {message}")]);
    }
    let comment = format!("/*{}*/ console.log(1);", " ".repeat(200_000));
    assert_prints(&run(&comment, &[]), "1\n");
}

#[test]
fn data_past_a_limit_is_a_range_error() {
    for (source, message) in [
        ("for (let s = 'a'; ; ) s += s;", "Invalid string length"),
        ("'ab'.repeat(2 ** 29);", "Invalid string length"),
        ("new Array(2 ** 32);", "Invalid array length"),
        (
            "new Float64Array(2 ** 28);",
            "Array buffer allocation failed",
        ),
        ("1n << 2n ** 35n;", "Maximum BigInt size exceeded"),
        (
            "const f = () => f() + 1; f();",
            "Maximum call stack size exceeded",
        ),
        (
            "Math.max(...new Array(1e6));",
            "Maximum call stack size exceeded",
        ),
    ] {
        assert_fails(&run(source, &[]), 1, &[&format!("RangeError: {message}")]);
    }
}

#[test]
fn max_memory_limits_live_data() {
    let limit = ["--max-memory", "16"];
    let garbage = "let n = 0; for (let i = 0; i < 100; i++) n += new Float64Array(1e6).length;";
    assert_prints(
        &run(&format!("{garbage} console.log(n);"), &limit),
        "100000000\n",
    );
    let caught = "try { new Float64Array(4e6); } catch (error) { console.log(error.name); }";
    assert_prints(&run(caught, &limit), "RangeError\n");
    assert_prints(&run(caught, &[]), "");
    let hoard = "for (let list = null; ; ) list = { list };";
    assert_fails(&run(hoard, &limit), 1, &["RangeError: the heap is full"]);
    let rows = "const rows = Array.from({ length: 500000 }, (_, k) => [k, k]);";
    let split = [&limit[..], &["--parallel", "--device", "cpu"]].concat();
    assert_fails(&run(rows, &split), 1, &["RangeError"]);
    for wrong in ["0", "5000", "1G"] {
        assert_fails(&run("", &["--max-memory", wrong]), 2, &["--max-memory"]);
    }
}

#[test]
fn weak_collections_keep_neither_dead_keys_nor_their_values() {
    // Each value holds its own key, and keys live long enough to become old.
    let source = "const map = new WeakMap(), set = new WeakSet(), recent = [];
for (let i = 0; i < 20000; i++) {
  const key = (recent[i % 500] = { ballast: new Array(500) });
  map.set(key, { key, ballast: new Array(500) });
  set.add(key);
}
console.log(recent.every((key) => set.has(key) && map.get(key).key === key));";
    assert_prints(&run(source, &["--max-memory", "32"]), "true\n");
}
