//! Node's codes and words for the errors of the operating system.

#[cfg(windows)]
mod windows;

use super::Reply;
use std::io::{self, ErrorKind};
#[cfg(windows)]
use windows::name_of_number;

/// Its code, its number as node gives it, and its description.
pub fn describe_system_error(error: &io::Error) -> Vec<Reply> {
    let whole = error.to_string();
    let known = error.raw_os_error().and_then(name_of_number);
    let (code, description) = known
        .or_else(|| name_of_kind(error.kind()))
        .unwrap_or(("UNKNOWN", &whole));
    #[cfg(not(windows))]
    let number = error.raw_os_error().map(|number| -f64::from(number));
    #[cfg(windows)]
    let number = Some(-f64::from(windows::number_of_name(code)));
    vec![
        Reply::string(code),
        number.map_or(Reply::UNDEFINED, Reply::number),
        Reply::string(description),
    ]
}

/// For the errors that Rust has no kind for, or counts as one with another.
#[cfg(unix)]
fn name_of_number(number: i32) -> Option<(&'static str, &'static str)> {
    Some(match number {
        libc::EAGAIN => ("EAGAIN", "resource temporarily unavailable"),
        libc::EBADF => ("EBADF", "bad file descriptor"),
        libc::EILSEQ => ("EILSEQ", "illegal byte sequence"),
        libc::EIO => ("EIO", "i/o error"),
        libc::ELOOP => ("ELOOP", "too many symbolic links encountered"),
        libc::EMFILE => ("EMFILE", "too many open files"),
        libc::ENFILE => ("ENFILE", "file table overflow"),
        libc::ENODEV => ("ENODEV", "no such device"),
        libc::ENOSYS => ("ENOSYS", "function not implemented"),
        libc::ENOTSUP => ("ENOTSUP", "operation not supported on socket"),
        libc::ENOTTY => ("ENOTTY", "inappropriate ioctl for device"),
        libc::ENXIO => ("ENXIO", "no such device or address"),
        libc::EOVERFLOW => ("EOVERFLOW", "value too large for defined data type"),
        libc::EPERM => ("EPERM", "operation not permitted"),
        _ => return None,
    })
}

#[cfg(target_family = "wasm")]
fn name_of_number(_number: i32) -> Option<(&'static str, &'static str)> {
    None
}

fn name_of_kind(kind: ErrorKind) -> Option<(&'static str, &'static str)> {
    Some(match kind {
        ErrorKind::AlreadyExists => ("EEXIST", "file already exists"),
        ErrorKind::BrokenPipe => ("EPIPE", "broken pipe"),
        ErrorKind::ConnectionReset => ("ECONNRESET", "connection reset by peer"),
        ErrorKind::CrossesDevices => ("EXDEV", "cross-device link not permitted"),
        ErrorKind::DirectoryNotEmpty => ("ENOTEMPTY", "directory not empty"),
        ErrorKind::ExecutableFileBusy => ("ETXTBSY", "text file is busy"),
        ErrorKind::FileTooLarge => ("EFBIG", "file too large"),
        ErrorKind::InvalidFilename => ("ENAMETOOLONG", "name too long"),
        ErrorKind::InvalidInput => ("EINVAL", "invalid argument"),
        ErrorKind::IsADirectory => ("EISDIR", "illegal operation on a directory"),
        ErrorKind::NotADirectory => ("ENOTDIR", "not a directory"),
        ErrorKind::NotFound => ("ENOENT", "no such file or directory"),
        ErrorKind::NotSeekable => ("ESPIPE", "invalid seek"),
        ErrorKind::OutOfMemory => ("ENOMEM", "not enough memory"),
        ErrorKind::PermissionDenied => ("EACCES", "permission denied"),
        ErrorKind::ReadOnlyFilesystem => ("EROFS", "read-only file system"),
        ErrorKind::ResourceBusy => ("EBUSY", "resource busy or locked"),
        ErrorKind::StorageFull => ("ENOSPC", "no space left on device"),
        ErrorKind::TimedOut => ("ETIMEDOUT", "connection timed out"),
        ErrorKind::TooManyLinks => ("EMLINK", "too many links"),
        _ => return None,
    })
}
