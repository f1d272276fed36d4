use lateral_compiler::{Goal, compile_script, verify};
use lateral_vm_shader::bytecode::Unit;

pub fn compile(source: &str) -> Unit {
    let units: Vec<u16> = source.encode_utf16().collect();
    let unit = compile_script(&units, Goal::CommonJs).expect("the script compiles");
    assert_eq!(verify(&unit), Ok(()));
    unit
}
