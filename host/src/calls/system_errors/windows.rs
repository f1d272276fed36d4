//! Node has numbers of its own for errors on Windows, and reads some of the system's in its own way.

use windows_sys::Win32::Foundation::*;

/// For the errors that Rust has no kind for, or counts as another.
pub fn name_of_number(number: i32) -> Option<(&'static str, &'static str)> {
    Some(match number as u32 {
        ERROR_ACCESS_DENIED | ERROR_PRIVILEGE_NOT_HELD => ("EPERM", "operation not permitted"),
        ERROR_CANT_RESOLVE_FILENAME => ("ELOOP", "too many symbolic links encountered"),
        ERROR_INVALID_HANDLE => ("EBADF", "bad file descriptor"),
        ERROR_INVALID_NAME | ERROR_BAD_PATHNAME => ("ENOENT", "no such file or directory"),
        ERROR_LOCK_VIOLATION | ERROR_SHARING_VIOLATION => ("EBUSY", "resource busy or locked"),
        ERROR_NOT_A_REPARSE_POINT => ("EINVAL", "invalid argument"),
        ERROR_NOT_SUPPORTED => ("ENOTSUP", "operation not supported on socket"),
        ERROR_TOO_MANY_OPEN_FILES => ("EMFILE", "too many open files"),
        _ => return None,
    })
}

pub fn number_of_name(code: &str) -> i32 {
    match code {
        "EACCES" => 4092,
        "EBADF" => 4083,
        "EBUSY" => 4082,
        "ECONNRESET" => 4077,
        "EEXIST" => 4075,
        "EINVAL" => 4071,
        "EISDIR" => 4068,
        "ELOOP" => 4067,
        "EMFILE" => 4066,
        "ENAMETOOLONG" => 4064,
        "ENOENT" => 4058,
        "ENOMEM" => 4057,
        "ENOSPC" => 4055,
        "ENOTDIR" => 4052,
        "ENOTEMPTY" => 4051,
        "ENOTSUP" => 4049,
        "EPERM" => 4048,
        "EPIPE" => 4047,
        "EROFS" => 4043,
        "ESPIPE" => 4041,
        "ETIMEDOUT" => 4039,
        "ETXTBSY" => 4038,
        "EXDEV" => 4037,
        "EFBIG" => 4036,
        "EMLINK" => 4032,
        _ => 4094,
    }
}
