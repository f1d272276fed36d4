//! Finds the source of the built-ins.

use std::path::Path;
use std::{fs, io};

/// Where this crate keeps them. Only a build script can rely on it.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/builtins");

/// The path and text of each file that the folder's `order.txt` names.
pub fn read(folder: &Path) -> io::Result<Vec<(String, String)>> {
    let order = fs::read_to_string(folder.join("order.txt"))?;
    order
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(|name| Ok((name.to_owned(), fs::read_to_string(folder.join(name))?)))
        .collect()
}

/// The name and text of each of node's modules, which are loaded only when a script needs them.
pub fn read_node_modules(folder: &Path) -> io::Result<Vec<(String, String)>> {
    let mut modules = Vec::new();
    for entry in fs::read_dir(folder.join("node"))? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file.strip_suffix(".js") {
            modules.push((name.to_owned(), fs::read_to_string(&path)?));
        }
    }
    modules.sort();
    Ok(modules)
}
