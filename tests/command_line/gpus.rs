//! What depends on the kind of GPU: the size of a binding, the shader language, and `--fast`.

use super::{Script, assert_prints, finish, lateral, run};
use lateral_vm_shader::kernel::{Processor, Variant};
use lateral_vm_shader::numbers::NumberForms;
use naga::ScalarKind;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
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

/// The host writes between launches, so both directions must see the other's latest bytes.
#[test]
fn large_transfers_map_the_heap_where_memory_is_unified() {
    let script = Script::new(
        "const xs = new Float64Array(400000).fill(0.5);
for (let round = 0; round < 3; round++) {
  for (let i = 0; i < 4000; i++) xs[i * 100] += xs[i * 100 + 1] + i;
  xs.reverse();
  xs[7] = round;
}
console.log(xs.join('').length, xs[0], xs[7], xs[99], xs[100], xs[399899], xs[399999]);",
    );
    if !has_gpu() {
        return;
    }
    let expected = finish(&mut script.command("run", &[])).stdout;
    let mut command = script.command(
        "run",
        &[&ON_GPU[..], &["--tier", "interpreter", "--explain"]].concat(),
    );
    let outcome = finish(command.envs([("LATERAL_PORTABLE", "1"), ("LATERAL_NATIVE_LOG", "1")]));
    assert_eq!(outcome.stdout, expected, "{}", outcome.stderr);
    // Other GPUs have memory of their own.
    if !(outcome.stderr.contains("llvmpipe") || outcome.stderr.contains("Apple M")) {
        return;
    }
    for verb in ["wrote", "read"] {
        let is_in_place = |line: &&str| line.contains(verb) && line.ends_with("in place");
        let count = outcome.stderr.lines().filter(is_in_place).count();
        assert!(count >= 3, "{}", outcome.stderr);
    }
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

/// Metal's fast-math default may rewrite any operation on floats, so exact code must have none.
fn assert_has_no_floats(module: &naga::Module, info: &ModuleInfo) {
    let functions = module.functions.iter().map(|(at, it)| (it, &info[at]));
    let entry_points = module.entry_points.iter().enumerate();
    let entry_points = entry_points.map(|(at, it)| (&it.function, info.get_entry_point(at)));
    for (function, types) in functions.chain(entry_points) {
        for (expression, _) in function.expressions.iter() {
            let kind = types[expression].ty.inner_with(&module.types).scalar_kind();
            assert_ne!(kind, Some(ScalarKind::Float), "in {:?}", function.name);
        }
    }
}

/// For Metal and DirectX 12, which have no doubles. Without 64-bit integers, it is for FXC.
fn assert_translates(wgsl: &str, capabilities: Capabilities) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    let info = validator.validate(&module).unwrap();
    assert_has_no_floats(&module, &info);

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
        shader_model: match capabilities.is_empty() {
            true => hlsl::ShaderModel::V5_1,
            false => hlsl::ShaderModel::V6_0,
        },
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
        let mut capabilities = Capabilities::SHADER_INT64;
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
        assert_translates(wgsl, Capabilities::SHADER_INT64);
    }
}

#[test]
fn the_base_form_needs_no_capability_and_no_floats() {
    let script = Script::new(
        "const singles = new Float32Array(1 << 16);
for (let i = 0; i < 3000; i++) singles[i] = Math.fround(i + 0.3) * 1.5;
console.log(singles[2999]);",
    );
    if !has_gpu() {
        return;
    }
    for as_functions in ["0", "1"] {
        let mut command = script.command("run", &[&ON_GPU[..], &["--tier", "compiled"]].concat());
        command
            .env("LATERAL_BASE", "1")
            .env("LATERAL_GPU_FUNCTIONS", as_functions)
            .env("LATERAL_KEEP_SHADERS", script.0.path());
        assert_prints(&finish(&mut command), "4498.9501953125\n");
    }
    let files = std::fs::read_dir(script.0.path()).unwrap();
    let modules: Vec<_> = (files.map(|it| it.unwrap().path()))
        .filter(|path| path.extension().is_some_and(|it| it == "wgsl"))
        .collect();
    // The kernel has three entry points, and each compiler has made a module.
    assert!(modules.len() >= 5, "{modules:?}");
    for path in modules {
        let wgsl = std::fs::read_to_string(path).unwrap();
        assert!(wgsl.matches("var<storage").count() <= 8);
        assert_translates(&wgsl, Capabilities::empty());
    }
}

#[test]
fn devices_tests_each_adapter_in_the_form_that_it_would_get() {
    if !has_gpu() {
        return;
    }
    for (switch, is_base) in [("0", false), ("1", true)] {
        let outcome = finish(lateral().arg("devices").env("LATERAL_BASE", switch));
        let count = |text| outcome.stdout.matches(text).count();
        assert!(
            outcome.stdout.contains(env!("CARGO_PKG_VERSION")),
            "{outcome:?}"
        );
        assert!(count("test:    passed") > 0, "{outcome:?}");
        assert_eq!(count("test:    passed"), count("limits:"), "{outcome:?}");
        if is_base {
            let defaults = count("128 MiB a binding, 8 storage bindings");
            assert_eq!(defaults, count("kernel:  base"), "{outcome:?}");
            assert_eq!(defaults, count("limits:"), "{outcome:?}");
        }
    }
}
