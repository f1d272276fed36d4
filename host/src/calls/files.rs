//! With `descriptors`, every way in which a script can reach files and stdin, other than by loading code.
//!
//! Each call replies with a list of its result alone, or of an error's code, number and description,
//! and then the step that failed if that came after opening. A path is a text, or a cell of bytes.

pub mod descriptors;
#[cfg_attr(unix, path = "files/unix.rs")]
#[cfg_attr(not(unix), path = "files/windows.rs")]
mod platform;

use super::{Arguments, HostCall, Reply, describe_system_error};
use std::fs::{self, File, FileType, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

/// The most bytes that are read at once.
const LONGEST_READ: u64 = 1 << 30;

/// In nanoseconds.
const SECOND: i128 = 1_000_000_000;

/// The flags for opening a file and the kinds of file, with the values of `fs.constants` on Linux.
const O_WRONLY: u32 = 0o1;
const O_RDWR: u32 = 0o2;
const O_CREAT: u32 = 0o100;
const O_EXCL: u32 = 0o200;
const O_TRUNC: u32 = 0o1000;
const O_APPEND: u32 = 0o2000;
const O_DSYNC: u32 = 0o10000;
const O_NOFOLLOW: u32 = 0o400000;
const S_IFDIR: u32 = 0o40000;
const S_IFREG: u32 = 0o100000;
const S_IFLNK: u32 = 0o120000;

struct Failure {
    error: io::Error,
    step: Option<&'static str>,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self { error, step: None }
    }
}

fn during(step: &'static str) -> impl Fn(io::Error) -> Failure {
    move |error| Failure {
        error,
        step: Some(step),
    }
}

macro_rules! calls {
    ($($name:literal $run:expr;)*) => { &[$(HostCall::effectful($name, |call| outcome(call, $run))),*] };
}

pub const CALLS: &[HostCall] = calls! {
    // `(path, flags)`
    "readFile" |path, call| read_all(open(path, call.number(1) as u32, 0o666)?);
    "writeFile" write_file;
    // `(path, mode)`
    "checkAccess" |path, call| platform::check_access(path, call.number(1) as u32).map(nothing);
    "fileStatus" |path, _| fs::metadata(path).map(status);
    "linkStatus" |path, _| fs::symlink_metadata(path).map(status);
    "listFolder" list_folder;
    // `(path, mode)`
    "makeFolder" |path, call| platform::make_folder(path, call.number(1) as u32).map(nothing);
    "makeTemporaryFolder" make_temporary_folder;
    "removeFile" |path, _| fs::remove_file(path).map(nothing);
    "removeFolder" |path, _| fs::remove_dir(path).map(nothing);
    "renameFile" |path, call| fs::rename(path, path_at(call, 1)).map(nothing);
    "copyFile" copy_file;
    "makeLink" |path, call| fs::hard_link(path, path_at(call, 1)).map(nothing);
    "makeSymbolicLink" |target, call| platform::make_symbolic_link(target, &path_at(call, 1)).map(nothing);
    "readLink" |path, _| fs::read_link(path).map(path_reply);
    // `(path, mode)`
    "changeMode" |path, call| {
        let permissions = platform::permissions(&fs::metadata(path)?, call.number(1) as u32);
        fs::set_permissions(path, permissions).map(nothing)
    };
    "realPath" |path, _| crate::real_path(path).map(path_reply);
    "workingFolder" |_, _| std::env::current_dir().map(path_reply);
};

pub fn read_source(path: &str) -> io::Result<Vec<u8>> {
    fs::read(path)
}

fn path_at(call: &dyn Arguments, index: usize) -> PathBuf {
    match call.bytes(index) {
        [] => call.string(index).into(),
        bytes => platform::path_of_bytes(bytes),
    }
}

/// A call's first argument is its path.
fn outcome<E: Into<Failure>>(
    call: &dyn Arguments,
    run: fn(&Path, &dyn Arguments) -> Result<Reply, E>,
) -> Reply {
    reply_of(run(&path_at(call, 0), call).map_err(E::into))
}

fn reply_of(outcome: Result<Reply, Failure>) -> Reply {
    Reply::List(match outcome {
        Ok(result) => vec![result],
        Err(Failure { error, step }) => {
            let mut parts = describe_system_error(&error);
            parts.extend(step.map(Reply::string));
            parts
        }
    })
}

fn nothing((): ()) -> Reply {
    Reply::UNDEFINED
}

fn path_reply(path: PathBuf) -> Reply {
    Reply::string(&path.to_string_lossy())
}

fn open(path: &Path, flags: u32, mode: u32) -> io::Result<File> {
    let has = |flag| flags & flag != 0;
    let mut options = OpenOptions::new();
    options
        .read(!has(O_WRONLY))
        .write(has(O_WRONLY | O_RDWR))
        .append(has(O_APPEND))
        .truncate(has(O_TRUNC))
        .create(has(O_CREAT))
        .create_new(has(O_CREAT) && has(O_EXCL));
    if has(O_NOFOLLOW) {
        platform::refuse_links(&mut options)?;
    }
    let opened = platform::with_mode(&mut options, mode).open(path);
    // Windows only says that access is denied.
    opened.map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied if cfg!(windows) && path.is_dir() => platform::is_a_folder(),
        _ => error,
    })
}

fn read_all(source: impl Read) -> Result<Reply, Failure> {
    let mut bytes = Vec::new();
    let count = source.take(LONGEST_READ + 1).read_to_end(&mut bytes);
    if count.map_err(during("read"))? as u64 > LONGEST_READ {
        return Err(io::Error::from(ErrorKind::FileTooLarge).into());
    }
    Ok(Reply::Bytes(bytes))
}

/// `(path, bytes, offset, length, flags, mode)`
fn write_file(path: &Path, call: &dyn Arguments) -> Result<Reply, Failure> {
    let flags = call.number(4) as u32;
    let mut file = open(path, flags, call.number(5) as u32)?;
    file.write_all(call.byte_range(1))
        .map_err(during("write"))?;
    if flags & O_DSYNC != 0 {
        file.sync_all().map_err(during("fsync"))?;
    }
    Ok(Reply::UNDEFINED)
}

/// `(path, target, isExclusive)`
fn copy_file(path: &Path, call: &dyn Arguments) -> io::Result<Reply> {
    let (source, target) = (fs::metadata(path)?, path_at(call, 1));
    if call.number(2) == 1.0 {
        open(&target, O_WRONLY | O_CREAT | O_EXCL, 0o600)?;
    }
    // Copying a file onto itself would empty it.
    if !platform::is_same_file(path, &target) {
        match source.is_dir() {
            true => return Err(platform::is_a_folder()),
            false => fs::copy(path, target)?,
        };
    }
    Ok(Reply::UNDEFINED)
}

/// The numbers of `fs.Stats`, in its order. Then comes a text of those that a double cannot hold
/// exactly: the inode, and the four times in nanoseconds.
fn status(metadata: fs::Metadata) -> Reply {
    let (numbers, inode, times) = platform::status_numbers(&metadata);
    let milliseconds = times.map(|time| {
        let (seconds, rest) = (time.div_euclid(SECOND), time.rem_euclid(SECOND));
        seconds as f64 * 1e3 + rest as f64 / 1e6
    });
    let [accessed, modified, changed, made] = times;
    let exact = Reply::string(&format!("{inode} {accessed} {modified} {changed} {made}"));
    let numbers = numbers.into_iter().chain(milliseconds).map(Reply::number);
    Reply::List(numbers.chain([exact]).collect())
}

fn nanoseconds_of(time: io::Result<std::time::SystemTime>) -> i128 {
    let age = time
        .ok()
        .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    age.map_or(0, |age| age.as_nanos() as i128)
}

fn kind_bits(kind: FileType) -> u32 {
    match kind {
        _ if kind.is_file() => S_IFREG,
        _ if kind.is_dir() => S_IFDIR,
        _ if kind.is_symlink() => S_IFLNK,
        _ => platform::special_kind_bits(kind),
    }
}

/// `(path, asBytes)`: the name and kind of each entry.
fn list_folder(path: &Path, call: &dyn Arguments) -> io::Result<Reply> {
    let entries = fs::read_dir(path)?.map(|entry| {
        let entry = entry?;
        Ok((entry.file_name(), entry.file_type().map_or(0, kind_bits)))
    });
    let mut entries: Vec<_> = entries.collect::<io::Result<_>>()?;
    entries.sort();
    let as_bytes = call.number(1) == 1.0;
    let replies = entries.into_iter().map(|(name, kind)| {
        let name = match as_bytes {
            true => Reply::Bytes(name.into_encoded_bytes()),
            false => path_reply(name.into()),
        };
        Reply::List(vec![name, Reply::number(kind.into())])
    });
    Ok(Reply::List(replies.collect()))
}

/// Adds six random letters to the path, and replies with those.
fn make_temporary_folder(prefix: &Path, _: &dyn Arguments) -> io::Result<Reply> {
    let mut random = fastrand::Rng::new();
    let letters: String = (0..6).map(|_| random.alphanumeric()).collect();
    let mut path = prefix.as_os_str().to_owned();
    path.push(&letters);
    platform::make_folder(path.as_ref(), 0o700)?;
    Ok(Reply::string(&letters))
}
