//! Finds and reads the files of modules, as node does.

use super::{Arguments, HostCall, Reply};
use crate::source::Source;
use lateral_compiler::{CompileError, Goal, compile_script};
use lateral_vm_shader::bytecode::Unit;
use lateral_vm_shader::value::Value;
use oxc_resolver::{ModuleType, ResolveOptions, Resolver};
use std::io::ErrorKind;
use std::path::Path;

pub const CALLS: &[HostCall] = &[
    HostCall::effectful("resolveModule", resolve),
    HostCall::effectful("readFile", read_file),
];

/// `condition` is `import` or `require`.
fn resolver(condition: &str) -> Resolver {
    Resolver::new(ResolveOptions {
        condition_names: vec!["node".to_owned(), condition.to_owned()],
        module_type: true,
        ..ResolveOptions::default()
    })
}

/// `(specifier, referrerPath, condition)`: the real path, or `undefined`.
fn resolve(arguments: &dyn Arguments) -> Reply {
    let referrer = arguments.string(1);
    let referrer = std::fs::canonicalize(&referrer).or_else(|_| std::path::absolute(&referrer));
    let folder = referrer.as_deref().ok().and_then(Path::parent);
    let resolver = resolver(&arguments.string(2));
    match folder.map(|folder| resolver.resolve(folder, &arguments.string(0))) {
        Some(Ok(found)) => Reply::string(&found.path().to_string_lossy()),
        _ => Reply::UNDEFINED,
    }
}

/// `(path)`: its text, or a list of whether it is missing and what went wrong.
fn read_file(arguments: &dyn Arguments) -> Reply {
    match std::fs::read(arguments.string(0)) {
        Ok(bytes) => Reply::string(&String::from_utf8_lossy(&bytes)),
        Err(error) => Reply::List(vec![
            Reply::Value(Value::boolean(error.kind() == ErrorKind::NotFound)),
            Reply::string(&error.to_string()),
        ]),
    }
}

/// What the file's extension or its package says that it is.
fn declared_goal(path: &Path) -> Option<Goal> {
    let declared = match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs") => ModuleType::Module,
        Some("cjs") => ModuleType::CommonJs,
        _ => {
            let found = resolver("import").resolve(path.parent()?, path.to_str()?);
            found.ok()?.module_type()?
        }
    };
    Some(match declared {
        ModuleType::Module => Goal::Module,
        _ => Goal::CommonJs,
    })
}

/// A file that nothing declares is CommonJS, unless only an ES module could have its syntax.
pub fn compile(source: &Source) -> Result<Unit, CompileError> {
    if let Some(goal) = declared_goal(Path::new(&source.path)) {
        return compile_script(&source.units, goal);
    }
    compile_script(&source.units, Goal::CommonJs).or_else(|first| {
        compile_script(&source.units, Goal::Module).map_err(|second| {
            let got_further = (second.line, second.column) > (first.line, first.column);
            if got_further { second } else { first }
        })
    })
}
