//! The parts of file access that depend on Windows, where a file's only mode is to be read-only.

use super::{kind_bits, nanoseconds_of};
use std::fs::{self, FileType, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

const W_OK: u32 = 2;
const S_IWUSR: u32 = 0o200;
const FILE_ATTRIBUTE_READONLY: u32 = 1;
const ERROR_INVALID_HANDLE: i32 = 6;

pub fn path_of_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// It applies only to a file that is made.
pub fn with_mode(options: &mut OpenOptions, mode: u32) -> &mut OpenOptions {
    match mode & S_IWUSR {
        0 => options.attributes(FILE_ATTRIBUTE_READONLY),
        _ => options,
    }
}

pub fn refuse_links(_options: &mut OpenOptions) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn make_folder(path: &Path, _mode: u32) -> io::Result<()> {
    fs::create_dir(path)
}

pub fn check_access(path: &Path, mode: u32) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    match mode & W_OK != 0 && metadata.is_file() && metadata.permissions().readonly() {
        true => Err(ErrorKind::PermissionDenied.into()),
        false => Ok(()),
    }
}

pub fn make_symbolic_link(target: &Path, path: &Path) -> io::Result<()> {
    match path.with_file_name(target).is_dir() {
        true => std::os::windows::fs::symlink_dir(target, path),
        false => std::os::windows::fs::symlink_file(target, path),
    }
}

pub fn permissions(metadata: &Metadata, mode: u32) -> Permissions {
    let mut permissions = metadata.permissions();
    permissions.set_readonly(mode & S_IWUSR == 0);
    permissions
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).ok() == fs::canonicalize(b).ok()
}

pub fn bad_descriptor() -> io::Error {
    io::Error::from_raw_os_error(ERROR_INVALID_HANDLE)
}

pub fn is_a_folder() -> io::Error {
    ErrorKind::IsADirectory.into()
}

pub fn special_kind_bits(_kind: FileType) -> u32 {
    0
}

pub fn status_numbers(metadata: &Metadata) -> ([f64; 10], u64, [i128; 4]) {
    let is_read_only = metadata.permissions().readonly();
    let mode = kind_bits(metadata.file_type()) | if is_read_only { 0o444 } else { 0o666 };
    let numbers = [
        0.0,
        mode.into(),
        1.0,
        0.0,
        0.0,
        0.0,
        4096.0,
        0.0,
        metadata.len() as f64,
        metadata.len().div_ceil(512) as f64,
    ];
    let [accessed, modified, made] =
        [metadata.accessed(), metadata.modified(), metadata.created()].map(nanoseconds_of);
    (numbers, 0, [accessed, modified, modified, made])
}
