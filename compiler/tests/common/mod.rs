use lateral_compiler::{Goal, Streams, compile_script, verify};
use lateral_vm_shader::bytecode::Unit;

pub fn compile(source: &str) -> Unit {
    let units: Vec<u16> = source.encode_utf16().collect();
    let unit =
        compile_script(&units, Goal::CommonJs, Streams::ByLaunch).expect("the script compiles");
    assert_eq!(verify(&unit), Ok(()));
    unit
}
