//! Compiles a file as CommonJS or as an ES module.

use super::Source;
use crate::calls::modules::declared_goal;
use crate::unit_cache;
use lateral_compiler::{CompileError, Goal, Streams, compile_script};
use lateral_vm_shader::bytecode::Unit;
use std::path::Path;

pub fn compile(source: &Source, streams: Streams) -> Result<Unit, CompileError> {
    let goal = declared_goal(Path::new(&source.path));
    source.compile(|text| {
        unit_cache::compiled(text, (goal, streams), || match goal {
            Some(goal) => compile_script(text, goal, streams),
            None => compile_undeclared(text, streams),
        })
    })
}

/// A file that nothing declares is CommonJS, unless only an ES module could have its syntax.
fn compile_undeclared(text: &[u16], streams: Streams) -> Result<Unit, CompileError> {
    compile_script(text, Goal::CommonJs, streams).or_else(|first| {
        if first.is_past_limit {
            return Err(first);
        }
        compile_script(text, Goal::Module, streams).map_err(|second| {
            let got_further = (second.line, second.column) > (first.line, first.column);
            if got_further { second } else { first }
        })
    })
}
