//! Finds the files of modules, as node does.

use super::{Arguments, HostCall, Reply};
use crate::source::is_typescript;
use lateral_compiler::Goal;
use oxc_resolver::{ModuleType, Resolution, ResolveError, ResolveOptions, Resolver};
use rustc_hash::FxHashMap;
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

pub const CALLS: &[HostCall] = &[HostCall::effectful("resolveModule", resolve)];

/// The effects after which [`Lookups`] still hold. Loading a package makes no others.
const KEEP_LOOKUPS: [&str; 5] = [
    "resolveModule",
    "compileFile",
    "realPath",
    "now",
    "takeWriteFailure",
];

/// Resolvers that share what they have read of folders and of `package.json` files.
struct Lookups {
    import: Resolver,
    require: Resolver,
    /// The same two for TypeScript, in which `./a` and `./a.js` may mean `a.ts`.
    for_typescript: OnceCell<[Resolver; 2]>,
    /// The real folder of each file that has asked for a module.
    folders: FxHashMap<String, Option<PathBuf>>,
}

thread_local! {
    static LOOKUPS: RefCell<Option<Lookups>> = const { RefCell::new(None) };
}

/// To be called whenever files may have changed.
pub fn forget_lookups() {
    LOOKUPS.take();
}

/// To be called before each host call that has an effect.
pub fn note_effect(call: &str) {
    if !KEEP_LOOKUPS.contains(&call) {
        forget_lookups();
    }
}

impl Default for Lookups {
    fn default() -> Self {
        let options = |condition| ResolveOptions {
            condition_names: ["node", "module-sync", condition].map(str::to_owned).into(),
            module_type: true,
            ..ResolveOptions::default()
        };
        let import = Resolver::new(options("import"));
        Self {
            require: import.clone_with_options(options("require")),
            import,
            for_typescript: OnceCell::new(),
            folders: FxHashMap::default(),
        }
    }
}

impl Lookups {
    fn resolver(&self, is_import: bool, is_from_typescript: bool) -> &Resolver {
        let plain = [&self.require, &self.import];
        if !is_from_typescript {
            return plain[usize::from(is_import)];
        }
        &self
            .for_typescript
            .get_or_init(|| plain.map(with_typescript))[usize::from(is_import)]
    }
}

/// What node would find comes first.
fn with_typescript(resolver: &Resolver) -> Resolver {
    let mut options = resolver.options().clone();
    options.extensions.push(".ts".to_owned());
    let aliases = [[".js", ".ts"], [".mjs", ".mts"], [".cjs", ".cts"]];
    let alias = |both: [&str; 2]| (both[0].to_owned(), both.map(str::to_owned).into());
    options.extension_alias = aliases.map(alias).into();
    resolver.clone_with_options(options)
}

fn look_up(
    folder: &Path,
    specifier: &str,
    is_import: bool,
    is_from_typescript: bool,
) -> Result<Resolution, ResolveError> {
    let found = LOOKUPS.with_borrow_mut(|lookups| {
        let resolver = lookups
            .get_or_insert_default()
            .resolver(is_import, is_from_typescript);
        resolver.resolve(folder, specifier)
    });
    // The script may be waiting for another process to write the file.
    found.inspect_err(|_| forget_lookups())
}

fn real_folder_of(referrer: String) -> Option<PathBuf> {
    let find = |file: &String| {
        let real = crate::real_path(file).or_else(|_| std::path::absolute(file));
        Some(real.ok()?.parent()?.to_owned())
    };
    LOOKUPS.with_borrow_mut(|lookups| {
        let folders = &mut lookups.get_or_insert_default().folders;
        folders.entry(referrer).or_insert_with_key(find).clone()
    })
}

/// `(specifier, referrerPath, condition)`: the real path, `undefined` if there is no such file, or
/// a list of node's code and message for another error. `condition` is `import` or `require`.
fn resolve(arguments: &dyn Arguments) -> Reply {
    let Some(folder) = real_folder_of(arguments.string(1)) else {
        return Reply::UNDEFINED;
    };
    let (specifier, is_import) = (arguments.string(0), arguments.string(2) == "import");
    let is_own_typescript =
        is_typescript(&arguments.string(1)) && specifier.starts_with(['.', '/', '#']);
    match look_up(&folder, &specifier, is_import, is_own_typescript) {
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
pub fn declared_goal(path: &Path) -> Option<Goal> {
    let declared = match path.extension().and_then(|extension| extension.to_str()) {
        Some("mjs" | "mts") => ModuleType::Module,
        Some("cjs" | "cts") => ModuleType::CommonJs,
        _ => {
            let found = look_up(path.parent()?, path.to_str()?, true, false);
            found.ok()?.module_type()?
        }
    };
    Some(match declared {
        ModuleType::Module => Goal::Module,
        _ => Goal::CommonJs,
    })
}
