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
