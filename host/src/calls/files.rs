//! Every way in which a script can reach files and stdin, other than by loading code.
//!
//! Each call replies with a list of its result alone, or of an error's code, number and description.

use super::{Arguments, HostCall, Reply};
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

/// The most bytes that are read at once.
const LONGEST_READ: u64 = 1 << 30;

macro_rules! calls {
    ($($name:literal $run:expr;)*) => { &[$(HostCall::effectful($name, |call| outcome(call, $run))),*] };
}

pub const CALLS: &[HostCall] = calls! {
    "readFile" |path, _| read_all(fs::File::open(path)?);
    "readStandardInput" |_, _| read_all(io::stdin());
    "writeFile" write_file;
    "fileStatus" |path, _| fs::metadata(path).map(status);
    "linkStatus" |path, _| fs::symlink_metadata(path).map(status);
    "listFolder" list_folder;
    "makeFolder" |path, _| fs::create_dir(path).map(nothing);
    "makeTemporaryFolder" make_temporary_folder;
    "removeFile" |path, _| fs::remove_file(path).map(nothing);
    "removeFolder" |path, _| fs::remove_dir(path).map(nothing);
    "renameFile" |path, call| fs::rename(path, call.string(1)).map(nothing);
    "realPath" |path, _| fs::canonicalize(path).map(path_reply);
    "workingFolder" |_, _| std::env::current_dir().map(path_reply);
};

/// A call's first argument is its path.
fn outcome(call: &dyn Arguments, run: fn(&Path, &dyn Arguments) -> io::Result<Reply>) -> Reply {
    Reply::List(match run(Path::new(&call.string(0)), call) {
        Ok(result) => vec![result],
        Err(error) => {
            let whole = error.to_string();
            let (code, description) = name_of(&error).unwrap_or(("UNKNOWN", &whole));
            let number = error.raw_os_error().map(|number| -f64::from(number));
            vec![
                Reply::string(code),
                number.map_or(Reply::UNDEFINED, Reply::number),
                Reply::string(description),
            ]
        }
    })
}

/// Node's code and words for the error.
fn name_of(error: &io::Error) -> Option<(&'static str, &'static str)> {
    Some(match error.kind() {
        ErrorKind::AlreadyExists => ("EEXIST", "file already exists"),
        ErrorKind::CrossesDevices => ("EXDEV", "cross-device link not permitted"),
        ErrorKind::DirectoryNotEmpty => ("ENOTEMPTY", "directory not empty"),
        ErrorKind::FileTooLarge => ("EFBIG", "file too large"),
        ErrorKind::InvalidFilename => ("ENAMETOOLONG", "name too long"),
        ErrorKind::InvalidInput => ("EINVAL", "invalid argument"),
        ErrorKind::IsADirectory => ("EISDIR", "illegal operation on a directory"),
        ErrorKind::NotADirectory => ("ENOTDIR", "not a directory"),
        ErrorKind::NotFound => ("ENOENT", "no such file or directory"),
        ErrorKind::PermissionDenied if error.raw_os_error() == Some(libc::EPERM) => {
            ("EPERM", "operation not permitted")
        }
        ErrorKind::PermissionDenied => ("EACCES", "permission denied"),
        ErrorKind::ReadOnlyFilesystem => ("EROFS", "read-only file system"),
        ErrorKind::ResourceBusy => ("EBUSY", "resource busy or locked"),
        ErrorKind::StorageFull => ("ENOSPC", "no space left on device"),
        _ => return None,
    })
}

fn nothing((): ()) -> Reply {
    Reply::UNDEFINED
}

fn path_reply(path: PathBuf) -> Reply {
    Reply::string(&path.to_string_lossy())
}

fn read_all(source: impl Read) -> io::Result<Reply> {
    let mut bytes = Vec::new();
    if source.take(LONGEST_READ + 1).read_to_end(&mut bytes)? as u64 > LONGEST_READ {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(Reply::Bytes(bytes))
}

/// `(path, bytes, offset, length, flag)`, where the flag is `w`, `wx`, `a` or `ax`.
fn write_file(path: &Path, call: &dyn Arguments) -> io::Result<Reply> {
    let flag = call.string(4);
    let mut file = OpenOptions::new()
        .write(true)
        .create(true)
        .append(flag.starts_with('a'))
        .truncate(flag.starts_with('w'))
        .create_new(flag.contains('x'))
        .open(path)?;
    file.write_all(call.byte_range(1)).map(nothing)
}

/// Its kind and size, then when it was read, changed and made.
fn status(metadata: Metadata) -> Reply {
    let kind = match metadata.file_type() {
        kind if kind.is_file() => "file",
        kind if kind.is_dir() => "folder",
        kind if kind.is_symlink() => "link",
        _ => "other",
    };
    let milliseconds = |time: io::Result<SystemTime>| {
        let age = time.unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH);
        Reply::number(age.unwrap_or_default().as_secs_f64() * 1e3)
    };
    Reply::List(vec![
        Reply::string(kind),
        Reply::number(metadata.len() as f64),
        milliseconds(metadata.accessed()),
        milliseconds(metadata.modified()),
        milliseconds(metadata.created()),
    ])
}

fn list_folder(path: &Path, _: &dyn Arguments) -> io::Result<Reply> {
    let names = fs::read_dir(path)?.map(|entry| Ok(PathBuf::from(entry?.file_name())));
    let mut names: Vec<PathBuf> = names.collect::<io::Result<_>>()?;
    names.sort();
    Ok(Reply::List(names.into_iter().map(path_reply).collect()))
}

/// Adds six random letters to the path, and replies with those.
fn make_temporary_folder(_: &Path, call: &dyn Arguments) -> io::Result<Reply> {
    let mut random = fastrand::Rng::new();
    let letters: String = (0..6).map(|_| random.alphanumeric()).collect();
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.create(call.string(0) + &letters)?;
    Ok(Reply::string(&letters))
}
