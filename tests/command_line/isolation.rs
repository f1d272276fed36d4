//! A script cannot reach what the built-ins are made of, and a collection can come at any time.

use super::{Script, assert_prints, finish, run};
use std::fs;

/// The names that start with two underscores, and the functions that they declare.
fn names_in_built_ins() -> Vec<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../vm-shader/builtins");
    let read = |file: &str| fs::read_to_string(format!("{folder}/{file}"));
    let order = read("order.txt").unwrap();
    let text: String = order.lines().filter_map(|file| read(file).ok()).collect();
    let words: Vec<_> = text
        .split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
        .collect();
    let is_internal = |before, name: &str| {
        let is_intrinsic = name.starts_with("__") && !name.ends_with("__");
        is_intrinsic || (before == "function" && name.starts_with("slow"))
    };
    let pairs = words.windows(2).filter(|it| is_internal(it[0], it[1]));
    let mut names: Vec<_> = pairs.map(|it| it[1].to_owned()).collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn no_intrinsic_or_slow_path_has_a_name_in_a_script() {
    let names = names_in_built_ins();
    assert!(names.len() > 50 && names.contains(&"__host".to_owned()));
    let written: String = names.iter().map(|it| format!("() => {it}(0),")).collect();
    let source = format!(
        "const attempts = [{written}];
         for (const name of {names:?})
           attempts.push(() => eval(name), () => (0, eval)(name), Function(`${{name}}(0)`));
         const reaches = (attempt) => {{
           try {{ attempt(); }} catch (error) {{ return !(error instanceof ReferenceError); }}
           return true;
         }};
         console.log(attempts.filter(reaches).length);"
    );
    assert_prints(&run(&source, &["--script"]), "0\n");
}

#[test]
fn call_sites_show_no_built_in_frame() {
    let source =
        "Error.prepareStackTrace = (error, sites) => sites.map((site) => site.getFunction());
        function spy() { return new Error().stack; }
        let seen;
        const probe = { valueOf: function look() { seen = spy(); return 1; } };
        [probe, probe].sort(function compare(a) { return a * 2; });
        console.log(seen.map((it) => it?.name).filter(Boolean).join());";
    assert_prints(&run(source, &["--script"]), "spy,look,compare\n");
}

#[test]
fn a_collection_at_every_allocation_changes_nothing() {
    let script = Script::new(
        "function* pairs(n) { for (let i = 0; i < n; i++) yield [`k${i}`, { i, list: [i, i + 0.5] }]; }
const table = new Map(pairs(20));
const rows = Array.from({ length: 200 }, (_, i) => ({ ...table.get(`k${i % 20}`), next: () => i }));
console.log(JSON.stringify(rows[199]), rows[57].next(), /(\\d+)$/.exec([...table.keys()].join())[1]);",
    );
    let on_lanes = |tier| ["--parallel", "--device", "cpu", "--tier", tier];
    for flags in [&[][..], &on_lanes("interpreter"), &on_lanes("compiled")] {
        let mut command = script.command("run", flags);
        let outcome = finish(command.env("LATERAL_COLLECT_EVERY", "1"));
        assert_prints(&outcome, "{\"i\":19,\"list\":[19,19.5]} 57 19\n");
    }
}
