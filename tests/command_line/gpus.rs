//! What depends on the kind of GPU: the size of a binding, the shader language, and `--fast`.

use super::{Script, assert_prints, finish, run};
use lateral_vm_shader::kernel::{Processor, Variant};
use lateral_vm_shader::numbers::NumberForms;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::sync::LazyLock;

pub const ON_GPU: [&str; 3] = ["--parallel", "--device", "gpu"];

/// False if there is no GPU, unless the environment requires one.
pub fn has_gpu() -> bool {
    static OPENS: LazyLock<bool> = LazyLock::new(|| run("", &ON_GPU).status == Some(0));
    *OPENS || std::env::var_os("LATERAL_REQUIRE_GPU").is_some_and(|value| value == "1")
}

/// The software driver's bindings hold 128 MiB.
#[test]
fn a_launch_can_span_several_bindings() {
    let source = "const xs = new Float64Array(20e6), bytes = new Uint8Array(4000);
for (let i = 0; i < 4000; i++) { xs[i * 5000] = i / 4; bytes[i] = i; }
const pairs = Array.from(bytes, (byte, i) => [byte, xs[(3999 - i) * 5000]]);
console.log(pairs[1], pairs[3998]);";
    for tier in ["interpreter", "compiled"]
        .into_iter()
        .filter(|_| has_gpu())
    {
        let outcome = run(
            source,
            &[&ON_GPU[..], &["--tier", tier, "--explain"]].concat(),
        );
        assert_prints(&outcome, "[ 1, 999.5 ] [ 158, 0.25 ]\n");
        assert_eq!(
            outcome
                .stderr
                .matches("iterations: 4000 on the GPU")
                .count(),
            2,
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_small_launch_takes_little_of_the_gpus_memory() {
    let script = Script::new("console.log(Array.from({ length: 5000 }, (_, i) => [i * i])[70]);");
    if !has_gpu() {
        return;
    }
    let mut command = script.command("run", &ON_GPU);
    assert_prints(
        &finish(command.args(["--report", "report.json"])),
        "[ 4900 ]\n",
    );
    let text = std::fs::read_to_string(script.0.path().join("report.json")).unwrap();
    let report: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(report["loops"][0]["iterations"]["gpu"], 5000, "{report}");
    assert!(report["gpu_bytes"].as_u64().unwrap() < 64 << 20, "{report}");
}

#[test]
fn fast_arithmetic_is_close_and_reported_and_spares_whole_numbers() {
    let source = "let sum = 0, hash = 0;
for (let i = 0; i < 20000; i++) {
  let x = i * 0.001;
  for (let k = 0; k < 9; k++) x = Math.sqrt(x * 1.1 + 0.3);
  sum += x * i;
  hash ^= (i * 1103515245 + 12345) % 2147483648 + Math.floor(i * 40001 / 7);
}
console.log(sum, hash);";
    if !has_gpu() {
        return;
    }
    let numbers = |text: &str| -> Vec<f64> {
        text.split_whitespace()
            .map(|it| it.parse().unwrap())
            .collect()
    };
    let exact = numbers(&run(source, &[]).stdout);
    let outcome = run(
        source,
        &[&ON_GPU[..], &["--tier", "compiled", "--fast", "--explain"]].concat(),
    );
    assert!(outcome.stderr.contains("fast and inexact"), "{outcome:?}");
    let fast = numbers(&outcome.stdout);
    assert!(
        fast[0] != exact[0] && (fast[0] / exact[0] - 1.0).abs() < 1e-6,
        "{fast:?} {exact:?}"
    );
    assert_eq!(fast[1], exact[1]);
}

#[test]
fn a_fast_sum_that_is_also_scaled_keeps_its_order() {
    let source = "let x = 0.5;
for (let i = 0; i < 5000; i++) { x += i * 0.25; if (i % 100 === 0) x *= 0.5; }
console.log(x);";
    if has_gpu() {
        let outcome = run(
            source,
            &[&ON_GPU[..], &["--tier", "compiled", "--fast", "--explain"]].concat(),
        );
        assert_prints(&outcome, &run(source, &[]).stdout);
        assert!(outcome.stderr.contains("fast and inexact"), "{outcome:?}");
    }
}

/// Metal and DirectX 12 have 64-bit integers, and need not have doubles or subgroups.
fn assert_translates(wgsl: &str, capabilities: Capabilities) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let mut validator = Validator::new(
        ValidationFlags::all(),
        capabilities | Capabilities::SHADER_INT64,
    );
    let info = validator.validate(&module).unwrap();

    let options = msl::Options {
        lang_version: (2, 3),
        ..Default::default()
    };
    let (text, translation) =
        msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(
        text.contains("kernel void") && translation.entry_point_names.iter().all(Result::is_ok)
    );

    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_0,
        ..Default::default()
    };
    let mut text = String::new();
    let translation = hlsl::Writer::new(&mut text, &options, &Default::default())
        .write(&module, &info, None)
        .unwrap();
    assert!(
        text.contains("[numthreads") && translation.entry_point_names.iter().all(Result::is_ok)
    );
}

#[test]
fn the_interpreter_translates_to_msl_and_hlsl() {
    for (has_subgroups, in_lane) in [(false, false), (false, true), (true, true)] {
        let processor = Processor::Gpu {
            has_wide_integers: true,
            has_subgroups,
            banks: None,
        };
        let variant = Variant {
            processor,
            in_lane,
            numbers: NumberForms::SOFT,
        };
        let mut capabilities = Capabilities::empty();
        capabilities.set(Capabilities::SUBGROUP, has_subgroups);
        assert_translates(&variant.source(), capabilities);
    }
}

#[test]
fn compiled_code_translates_to_msl_and_hlsl() {
    let script = Script::new(
        "const depth = (n) => (n < 2 ? n : 1 + depth(n >> 1)), bytes = new Uint8Array(3000), kept = [];
let sum = 0;
for (let i = 0; i < 3000; i++) { bytes[i] = depth(i); sum += Math.sqrt(i); if (i & 1) kept.push({ i }); }",
    );
    if !has_gpu() {
        return;
    }
    let mut command = script.command("inspect", &ON_GPU);
    let listing = finish(command.arg("--compiled").env("LATERAL_PORTABLE", "1")).stdout;
    let sections = listing.split("\ntyped form of ");
    let modules: Vec<_> = sections
        .filter_map(|it| it.split_once("WGSL of line 3, for lanes:\n"))
        .collect();
    assert!(!modules.is_empty(), "{listing}");
    for (_, wgsl) in modules {
        assert_translates(wgsl, Capabilities::empty());
    }
}
