//! With one seed, `Math.random` gives the same numbers wherever a script's loops run.

use super::gpus::has_gpu;
use super::{Report, Script, assert_prints, finish, run};

/// Each of the first five lines has a loop that must split.
const DRAWS: &str = "const xs = Array.from({ length: 3000 }, Math.random); let hits = 0, luck = 0;
for (let i = 0; i < 5000; i++) if (Math.random() ** 2 + Math.random() ** 2 < 1) hits++;
const walks = xs.map((x) => { for (let n = 3; n--; ) x += Math.random(); return x + Math.random(); });
for (const x of walks) if (Math.random() < x / 5000) break; else luck++;
const cells = new Float64Array(8000); for (let y = 0; y < 8; y++) { for (let x = 999; x >= 0; x--) cells[y * 1000 + x] = Math.random(); cells[y * 1000] += Math.random(); }
const seen = [];
for (let i = 0, turns = 0; i < 200 && turns < 900; turns++) { seen.push(Math.random()); i += [1, 1, 0, -1][turns % 4]; }
for (let i = 0; i < 1; i += 0.125) seen.push(Math.random());
for (let s = 'a'; s < 'aaaa'; s += 'a') seen.push(Math.random());
const all = [...xs, ...cells, ...seen, Math.random()], sum = (list) => list.reduce((a, b) => a + b);
console.log(new Set(all).size === all.length, Math.abs(hits / 1250 - Math.PI) < 0.15, Math.abs(sum(all) / all.length - 0.5) < 0.02);
console.log(hits, luck, sum(walks), sum(all));";

#[test]
fn a_seed_gives_the_same_numbers_on_every_device() {
    let serial = run(DRAWS, &["--seed", "7"]).stdout;
    assert!(serial.starts_with("true true true\n"), "{serial}");
    assert_prints(&run(DRAWS, &["--seed", "7", "--tier", "compiled"]), &serial);
    for device in ["cpu", "gpu"] {
        for tier in ["interpreter", "compiled"] {
            if device == "gpu" && !has_gpu() {
                continue;
            }
            let script = Script::new(DRAWS);
            let flags = ["--parallel", "--device", device, "--tier", tier];
            let mut command = script.command("run", &flags);
            command.args(["--seed", "7", "--report", "report.json"]);
            assert_prints(&finish(&mut command), &serial);
            let report = Report::read(&script.path().with_file_name("report.json"));
            for line in 1..=5 {
                let mut loops = report.loops.iter().filter(|it| it.line == line);
                let is_split = loops.any(|it| match device {
                    "gpu" => it.iterations.gpu > 0,
                    _ => it.iterations.cpu > 0,
                });
                assert!(is_split, "line {line}, {device}, {tier}: {report:?}");
            }
        }
    }
}

#[test]
fn other_seeds_give_other_numbers() {
    let print = |flags: &[&str]| run("console.log(Math.random());", flags).stdout;
    assert_ne!(print(&["--seed", "7"]), print(&["--seed", "8"]));
    assert_ne!(print(&[]), print(&[]));
}

#[test]
fn a_script_that_draws_can_be_verified() {
    let flags = ["--device", "cpu", "--verify", "--require-parallel", "2"];
    let outcome = run(DRAWS, &flags);
    assert_eq!(outcome.status, Some(0), "{outcome:?}");
    assert!(outcome.stdout.starts_with("true true true\n"));
}
