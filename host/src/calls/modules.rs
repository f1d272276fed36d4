//! Finds and compiles the files of modules, as node does.

use super::{Arguments, HostCall, Reply};
use crate::source::Source;
use lateral_compiler::{CompileError, Goal, compile_script};
use lateral_vm_shader::bytecode::Unit;
use oxc_resolver::{ModuleType, ResolveError, ResolveOptions, Resolver};
use std::path::Path;

pub const CALLS: &[HostCall] = &[HostCall::effectful("resolveModule", resolve)];

/// `condition` is `import` or `require`.
fn resolver(condition: &str) -> Resolver {
    Resolver::new(ResolveOptions {
        condition_names: ["node", "module-sync", condition].map(str::to_owned).into(),
        module_type: true,
        ..ResolveOptions::default()
    })
}

/// `(specifier, referrerPath, condition)`: the real path, `undefined` if there is no such file, or
/// a list of node's code and message for another error.
fn resolve(arguments: &dyn Arguments) -> Reply {
    let referrer = arguments.string(1);
    let referrer = std::fs::canonicalize(&referrer).or_else(|_| std::path::absolute(&referrer));
    let Some(folder) = referrer.as_deref().ok().and_then(Path::parent) else {
        return Reply::UNDEFINED;
    };
    match resolver(&arguments.string(2)).resolve(folder, &arguments.string(0)) {
        Ok(found) => Reply::string(&found.path().to_string_lossy()),
        Err(error) => describe(&error).map_or(Reply::UNDEFINED, |(code, message)| {
            Reply::List(vec![Reply::string(code), Reply::string(&message)])
        }),
    }
}

fn describe(error: &ResolveError) -> Option<(&'static str, String)> {
    Some(match error {
        ResolveError::PackagePathNotExported {
            subpath,
            package_json_path,
            ..
        } => {
            let what = match subpath.as_str() {
                "." => "No \"exports\" main defined".to_owned(),
                _ => format!("Package subpath '{subpath}' is not defined by \"exports\""),
            };
            let message = format!("{what} in {}", package_json_path.display());
            ("ERR_PACKAGE_PATH_NOT_EXPORTED", message)
        }
        ResolveError::PackageImportNotDefined(..) => {
            ("ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string())
        }
        ResolveError::InvalidPackageTarget(..) => ("ERR_INVALID_PACKAGE_TARGET", error.to_string()),
        ResolveError::InvalidPackageConfig(_) => ("ERR_INVALID_PACKAGE_CONFIG", error.to_string()),
        ResolveError::Json(json) => {
            let message = format!("Error parsing {}: {}", json.path.display(), json.message);
            ("ERR_INVALID_PACKAGE_CONFIG", message)
        }
        _ => return None,
    })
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
        if first.is_past_limit {
            return Err(first);
        }
        compile_script(&source.units, Goal::Module).map_err(|second| {
            let got_further = (second.line, second.column) > (first.line, first.column);
            if got_further { second } else { first }
        })
    })
}
