//! Paths with no links in them, written as node writes them.

use std::io;
use std::path::{Path, PathBuf};

pub fn real_path(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = std::fs::canonicalize(path)?;
    let plain = real.to_str().and_then(without_namespace);
    Ok(plain.filter(|_| cfg!(windows)).map_or(real, PathBuf::from))
}

/// Windows answers in the form `\\?\C:\`. Rust puts that back wherever a path is too long without it.
fn without_namespace(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..3) == Some(r":\")).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_drives_and_shares_lose_their_namespace() {
        for (path, plain) in [
            (r"\\?\C:\a\b.js", Some(r"C:\a\b.js")),
            (r"\\?\UNC\server\share\a", Some(r"\\server\share\a")),
            (r"\\?\Volume{1}\a", None),
            (r"C:\a", None),
        ] {
            assert_eq!(without_namespace(path).as_deref(), plain);
        }
    }
}
