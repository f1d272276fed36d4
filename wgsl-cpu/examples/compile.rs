//! Writes an entry point's machine code to a file, to read with
//! `objdump -D -b binary -m i386:x86-64 FILE`.

use std::{env, error::Error, fs, process::ExitCode};

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [source, entry_point, output] = &arguments[..] else {
        return Err("usage: compile SOURCE.wgsl ENTRY_POINT OUTPUT".into());
    };
    let wgsl = fs::read_to_string(source)?;
    let code = wgsl_cpu::compile(&wgsl, entry_point, wgsl_cpu::Target::Native)?;
    Ok(fs::write(output, code)?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
