//! The parts of file access that depend on Unix.

use super::{SECOND, nanoseconds_of};
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, FileType, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

const S_IFIFO: u32 = 0o10000;
const S_IFCHR: u32 = 0o20000;
const S_IFBLK: u32 = 0o60000;
const S_IFSOCK: u32 = 0o140000;

pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn with_mode(options: &mut OpenOptions, mode: u32) -> &mut OpenOptions {
    options.mode(mode)
}

pub fn refuse_links(options: &mut OpenOptions) -> io::Result<()> {
    options.custom_flags(libc::O_NOFOLLOW);
    Ok(())
}

pub fn make_folder(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().mode(mode).create(path)
}

pub fn check_access(path: &Path, mode: u32) -> io::Result<()> {
    let access = rustix::fs::Access::from_bits_truncate(mode as _);
    Ok(rustix::fs::access(path, access)?)
}

pub fn make_symbolic_link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

pub fn permissions(_metadata: &Metadata, mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
    identity(a) == identity(b)
}

pub fn bad_descriptor() -> io::Error {
    rustix::io::Errno::BADF.into()
}

pub fn is_a_folder() -> io::Error {
    rustix::io::Errno::ISDIR.into()
}

pub fn special_kind_bits(kind: FileType) -> u32 {
    match kind {
        _ if kind.is_fifo() => S_IFIFO,
        _ if kind.is_char_device() => S_IFCHR,
        _ if kind.is_block_device() => S_IFBLK,
        _ => S_IFSOCK,
    }
}

/// The numbers of `fs.Stats` before its times, the inode again, and the times in nanoseconds.
pub fn status_numbers(metadata: &Metadata) -> ([f64; 10], u64, [i128; 4]) {
    let time = |seconds: i64, rest: i64| i128::from(seconds) * SECOND + i128::from(rest);
    let numbers = [
        metadata.dev() as f64,
        metadata.mode().into(),
        metadata.nlink() as f64,
        metadata.uid().into(),
        metadata.gid().into(),
        metadata.rdev() as f64,
        metadata.blksize() as f64,
        metadata.ino() as f64,
        metadata.size() as f64,
        metadata.blocks() as f64,
    ];
    let times = [
        time(metadata.atime(), metadata.atime_nsec()),
        time(metadata.mtime(), metadata.mtime_nsec()),
        time(metadata.ctime(), metadata.ctime_nsec()),
        nanoseconds_of(metadata.created()),
    ];
    (numbers, metadata.ino(), times)
}
