//! A disk cache for what is slow to make: SPIR-V, pipelines, native code, hints and the probe's verdict.
//! It is only ever a shortcut, so a damaged entry is a miss and a failed write is dropped.
//! Entries are run as code, so it trusts only a folder and files that nobody else can change.

use crate::warning::warn;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// Every specialised loop adds entries, so the oldest go once they pass this size together.
const BUDGET_BYTES: u64 = 256 << 20;
const PRUNED_EVERY_BYTES: usize = 8 << 20;
/// What even the smallest file takes on a disk.
const BLOCK_BYTES: usize = 4096;
const EXTENSION: &str = "lateral-gpu";

#[derive(Clone)]
pub struct DiskCache {
    folder: Option<PathBuf>,
    /// Mixed into every key: the driver and the build that the entries are good for.
    scope: u64,
}

impl DiskCache {
    /// The user's cache: `LATERAL_CACHE_DIR`, or `lateral` in the platform's cache folder.
    pub fn for_user(scope: impl Hash) -> Self {
        let chosen = std::env::var_os("LATERAL_CACHE_DIR").filter(|path| !path.is_empty());
        Self::new(chosen.map(PathBuf::from).or_else(default_folder), scope)
    }

    fn new(folder: Option<PathBuf>, scope: impl Hash) -> Self {
        let folder = folder.filter(|folder| is_usable(folder));
        let scope = digest((env!("CARGO_PKG_VERSION"), scope));
        Self { folder, scope }
    }

    pub fn load(&self, kind: &str, key: impl Hash) -> Option<Vec<u8>> {
        let path = self.path(kind, key)?;
        let file = read_if_private(&path)?;
        match file.split_first_chunk() {
            Some((sum, data)) if u64::from_le_bytes(*sum) == digest(data) => Some(data.to_vec()),
            _ => {
                warn(format_args!(
                    "the cache file {} is damaged, and is made again",
                    path.display()
                ));
                let _ = fs::remove_file(path);
                None
            }
        }
    }

    pub fn has(&self, kind: &str, key: impl Hash) -> bool {
        self.path(kind, key).is_some_and(|path| path.exists())
    }

    pub fn store(&self, kind: &str, key: impl Hash, data: &[u8]) {
        if let (Some(folder), Some(path)) = (&self.folder, self.path(kind, key)) {
            let _ = write_entry(folder, &path, data);
            // Listing the folder is slow, so it is done about once for each so many bytes.
            if fastrand::usize(..PRUNED_EVERY_BYTES) < data.len().max(BLOCK_BYTES) {
                let _ = prune(folder, BUDGET_BYTES);
            }
        }
    }

    fn lock_file(&self) -> Option<fs::File> {
        // Windows may refuse to empty a file that another process has locked.
        let mut options = fs::File::options();
        options.write(true).create(true).truncate(false);
        options.open(self.folder.as_ref()?.join("lock")).ok()
    }

    /// `None` while another process holds the folder, or if nothing can be stored in it.
    pub fn try_lock(&self) -> Option<fs::File> {
        self.lock_file().filter(|file| file.try_lock().is_ok())
    }

    /// Whether another process holds the folder.
    pub fn is_locked(&self) -> bool {
        let attempt = self.lock_file().map(|file| file.try_lock());
        matches!(attempt, Some(Err(fs::TryLockError::WouldBlock)))
    }

    fn path(&self, kind: &str, key: impl Hash) -> Option<PathBuf> {
        let name = format!("{kind}-{:016x}.{EXTENSION}", digest((self.scope, key)));
        Some(self.folder.as_ref()?.join(name))
    }
}

/// It is Lateral's own, so one that a loose umask left open is closed, and not refused.
fn default_folder() -> Option<PathBuf> {
    let folder = dirs::cache_dir()?.join("lateral");
    #[cfg(unix)]
    if fs::symlink_metadata(&folder).is_ok_and(|it| it.is_dir() && is_own(&it) && !is_private(&it))
    {
        let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(0o700));
    }
    Some(folder)
}

fn create_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(folder)
}

fn is_usable(folder: &Path) -> bool {
    let Ok(metadata) = create_folder(folder).and_then(|()| fs::metadata(folder)) else {
        return false;
    };
    let problem = match is_private(&metadata) {
        false => "another user can write to",
        true if cfg!(windows) && !is_in_profile(folder) => "your user profile does not hold",
        true => return true,
    };
    let folder = folder.display();
    warn(format_args!(
        "the cache is not used, since {problem} {folder}"
    ));
    false
}

/// Elsewhere on a drive, Windows usually lets every user write.
fn is_in_profile(folder: &Path) -> bool {
    let roots = [dirs::home_dir(), dirs::cache_dir()].into_iter().flatten();
    let mut roots = roots.filter_map(|root| fs::canonicalize(root).ok());
    fs::canonicalize(folder).is_ok_and(|real| roots.any(|root| real.starts_with(root)))
}

/// The check is of the open file, so nothing can be swapped in after it.
fn read_if_private(path: &Path) -> Option<Vec<u8>> {
    let mut file = fs::File::open(path).ok()?;
    file.metadata().ok().filter(is_private)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok().map(|_| bytes)
}

#[cfg(unix)]
fn is_own(metadata: &fs::Metadata) -> bool {
    // SAFETY: the call has no arguments and cannot fail.
    metadata.uid() == unsafe { libc::geteuid() }
}

#[cfg(unix)]
fn is_private(metadata: &fs::Metadata) -> bool {
    const WRITABLE_BY_OTHERS: u32 = 0o022;
    is_own(metadata) && metadata.mode() & WRITABLE_BY_OTHERS == 0
}

/// Windows has no modes, and keeps other users out of a profile by inherited rules.
#[cfg(not(unix))]
fn is_private(_: &fs::Metadata) -> bool {
    true
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Writes beside the entry and renames, so that another process never sees half of it.
fn write_entry(folder: &Path, path: &Path, data: &[u8]) -> io::Result<()> {
    create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&digest(data).to_le_bytes())?;
    file.write_all(data)?;
    file.persist(path)?;
    Ok(())
}

/// Keeps the newest entries that fit in `budget` bytes, and every file that is not an entry.
fn prune(folder: &Path, budget: u64) -> io::Result<()> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == EXTENSION) {
            let metadata = path.metadata()?;
            entries.push((
                metadata.modified()?,
                metadata.len().max(BLOCK_BYTES as u64),
                path,
            ));
        }
    }
    entries.sort();
    let mut total = 0;
    for (_, size, path) in entries.iter().rev() {
        total += size;
        if total > budget {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::SystemTime;

    fn cache_in(folder: &Path, driver: &str) -> DiskCache {
        DiskCache::new(Some(folder.join("cache")), driver)
    }

    #[test]
    fn an_entry_belongs_to_its_kind_key_and_driver() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path(), "one");
        cache.store("spirv", "source", b"words");
        assert_eq!(cache.load("spirv", "source").unwrap(), b"words");
        assert_eq!(cache.load("spirv", "other"), None);
        assert_eq!(cache.load("pipeline", "source"), None);
        assert_eq!(cache_in(folder.path(), "two").load("spirv", "source"), None);
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path(), "one");
        cache.store("spirv", 1, b"words");
        let path = cache.path("spirv", 1).unwrap();
        let whole = fs::read(&path).unwrap();
        for length in 0..whole.len() {
            fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(cache.load("spirv", 1), None);
        }
    }

    #[cfg(unix)]
    #[test]
    fn what_others_can_write_is_not_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let set_mode =
            |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode));
        let cache = cache_in(folder.path(), "one");
        cache.store("native", 1, b"code");
        cache.store("native", 2, b"code");
        set_mode(&cache.path("native", 1).unwrap(), 0o666).unwrap();
        assert_eq!(cache.load("native", 1), None);
        assert!(cache.load("native", 2).is_some());
        set_mode(&folder.path().join("cache"), 0o775).unwrap();
        assert_eq!(cache_in(folder.path(), "one").load("native", 2), None);
    }

    #[test]
    fn an_unwritable_folder_is_ignored() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = cache_in(&file.path().join("below-a-file"), "one");
        cache.store("spirv", 1, b"words");
        assert_eq!(cache.load("spirv", 1), None);
    }

    #[test]
    fn pruning_drops_the_oldest_entries_only() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path(), "one");
        let foreign = folder.path().join("cache/notes.txt");
        fs::write(&foreign, [0; 500]).unwrap();
        cache.store("spirv", "old", &[0; 100]);
        cache.store("spirv", "new", &[0; 100]);
        let old = cache.path("spirv", "old").unwrap();
        let old = fs::File::options().write(true).open(old).unwrap();
        old.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        prune(&folder.path().join("cache"), BLOCK_BYTES as u64 + 50).unwrap();
        assert_eq!(cache.load("spirv", "old"), None);
        assert!(cache.load("spirv", "new").is_some());
        assert!(foreign.exists());
    }
}
