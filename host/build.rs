//! Compiles the kernel for the CPU, and the built-ins to bytecode, so that start-up does neither.

use lateral_compiler::Streams;
use lateral_vm_shader::builtins;
use lateral_vm_shader::kernel::{CLAIM, COLLECT, Processor, RUN, Variant};
use lateral_vm_shader::numbers::NumberForms;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

const MAIN_STACK_BYTES: usize = 8 << 20;

fn main() {
    if let Err(error) = build() {
        eprintln!("{error}");
        process::exit(1);
    }
}

fn build() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // Cached code is good only for the build that made it.
    println!(
        "cargo::rustc-env=LATERAL_BUILD={:?}",
        std::time::SystemTime::now()
    );
    // This script depends on the other compilers, and so runs again when they change.
    // A packaged crate has no such neighbour, and a missing path would make it run every time.
    if Path::new("../native/src").exists() {
        println!("cargo::rerun-if-changed=../native/src");
    }
    let triple = env::var("TARGET")?;
    // Windows gives the main thread 1 MiB of stack, where other systems give 8.
    if triple.ends_with("-windows-msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:{MAIN_STACK_BYTES}");
    } else if triple.contains("-windows-") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,{MAIN_STACK_BYTES}");
    }
    for (role, in_lane) in [("spine", false), ("lane", true)] {
        let variant = Variant {
            processor: Processor::Cpu,
            in_lane,
            numbers: NumberForms::NATIVE,
        };
        let source = variant.source();
        let for_lanes = [COLLECT, CLAIM].into_iter().filter(|_| in_lane);
        for entry_point in std::iter::once(RUN).chain(for_lanes) {
            let code =
                wgsl_cpu::compile(&source, entry_point, wgsl_cpu::Target::Portable(&triple))?;
            fs::write(out.join(format!("{role}-{entry_point}.bin")), code)?;
        }
    }

    println!("cargo::rerun-if-changed={}", builtins::FOLDER);
    let files = builtins::read(Path::new(builtins::FOLDER))?;
    let files: Vec<(&str, &str)> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    for (name, streams) in [
        ("builtins.bin", Streams::ByLaunch),
        ("seeded-builtins.bin", Streams::ByLoop),
    ] {
        let unit = lateral_compiler::compile_builtins(&files, streams)
            .map_err(|error| error.to_string())?;
        fs::write(out.join(name), postcard::to_stdvec(&unit)?)?;
    }

    // Each is encoded by itself, so that loading one does not decode the others.
    let mut modules = Vec::new();
    for (name, text) in builtins::read_node_modules(Path::new(builtins::FOLDER))? {
        let unit = lateral_compiler::compile_node_module(&text)
            .map_err(|error| format!("node/{name}.js: {error}"))?;
        modules.push((name, postcard::to_stdvec(&unit)?));
    }
    fs::write(out.join("node.bin"), postcard::to_stdvec(&modules)?)?;
    Ok(())
}
