//! Open files. A script reaches only the standard streams and what it has opened, by numbers that
//! are not the system's. The replies are those of the calls that take paths.

use super::{Failure, during, nothing, open, path_at, platform, read_all, reply_of, status};
use crate::calls::environment::resources::{ResourceCall, Work};
use crate::calls::{Arguments, Reply};
use crate::standard_streams::{Waiting, duplicate, have_input};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, FileTimes};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::time::{Duration, SystemTime};

/// The numbers below this are those of the standard streams.
const FIRST_OPENED: i32 = 3;
/// A read may give less than it is asked for, so a large request needs no large buffer for a pipe.
const LONGEST_PIPED_READ: u64 = 1 << 16;

macro_rules! calls {
    ($($name:literal $run:expr;)*) => {
        &[$(($name, Work::Descriptors(|files, call| outcome(files, call, $run)))),*]
    };
}

/// But for `openFile`, a call's first argument is its descriptor.
pub const CALLS: &[ResourceCall] = calls! {
    "openFile" Descriptors::open;
    "closeDescriptor" Descriptors::close;
    "readDescriptor" Descriptors::read;
    "readRest" |files, call| read_all(Waiting(files.find(call).map_err(during("read"))?));
    "writeDescriptor" Descriptors::write;
    "descriptorStatus" |files, call| files.find(call)?.metadata().map(status);
    "flushDescriptor" |files, call| files.find(call)?.sync_all().map(nothing);
    // `(descriptor, length)`
    "setLength" |files, call| files.find(call)?.set_len(call.number(1) as u64).map(nothing);
    // `(descriptor, mode)`
    "setMode" |files, call| {
        let file = files.find(call)?;
        let permissions = platform::permissions(&file.metadata()?, call.number(1) as u32);
        file.set_permissions(permissions).map(nothing)
    };
    "setTimes" Descriptors::set_times;
};

fn outcome<E: Into<Failure>>(
    files: &mut Descriptors,
    call: &dyn Arguments,
    run: fn(&mut Descriptors, &dyn Arguments) -> Result<Reply, E>,
) -> Reply {
    reply_of(run(files, call).map_err(E::into))
}

#[derive(Default)]
pub struct Descriptors {
    open: BTreeMap<i32, File>,
    /// Those that had no input when they were last read.
    awaited: BTreeSet<i32>,
}

/// Does the work at a position, and leaves the file's own as it was. A negative one means its own.
fn at_position<T>(
    mut file: &File,
    position: f64,
    work: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    if position < 0.0 {
        return work();
    }
    let own = file.stream_position()?;
    file.seek(SeekFrom::Start(position as u64))?;
    let outcome = work();
    file.seek(SeekFrom::Start(own))?;
    outcome
}

impl Descriptors {
    fn find(&mut self, call: &dyn Arguments) -> io::Result<&File> {
        let number = call.number(0) as i32;
        if (0..FIRST_OPENED).contains(&number) && !self.open.contains_key(&number) {
            self.open.insert(number, duplicate(number)?);
        }
        self.open.get(&number).ok_or_else(platform::bad_descriptor)
    }

    /// `(path, flags, mode)`
    fn open(&mut self, call: &dyn Arguments) -> io::Result<Reply> {
        let [flags, mode] = [1, 2].map(|index| call.number(index) as u32);
        let file = open(&path_at(call, 0), flags, mode)?;
        let mut number = FIRST_OPENED;
        while self.open.contains_key(&number) {
            number += 1;
        }
        self.open.insert(number, file);
        Ok(Reply::number(number.into()))
    }

    fn close(&mut self, call: &dyn Arguments) -> io::Result<Reply> {
        self.find(call)?;
        self.open.remove(&(call.number(0) as i32));
        Ok(Reply::UNDEFINED)
    }

    /// `(descriptor, length, position, mayWait)`: the bytes, or `undefined` if it would have to wait.
    fn read(&mut self, call: &dyn Arguments) -> io::Result<Reply> {
        let (length, may_wait) = (call.number(1) as u64, call.number(3) == 1.0);
        let mut file = self.find(call)?;
        if !may_wait && !have_input(&[file], Duration::ZERO)[0] {
            self.awaited.insert(call.number(0) as i32);
            return Ok(Reply::UNDEFINED);
        }
        let is_pipe = length > LONGEST_PIPED_READ && file.stream_position().is_err();
        let most = if is_pipe {
            LONGEST_PIPED_READ
        } else {
            super::LONGEST_READ
        };
        let mut bytes = vec![0; length.min(most) as usize];
        let count = at_position(file, call.number(2), || Waiting(file).read(&mut bytes))?;
        bytes.truncate(count);
        Ok(Reply::Bytes(bytes))
    }

    /// `(descriptor, bytes, position)`
    fn write(&mut self, call: &dyn Arguments) -> io::Result<Reply> {
        let file = self.find(call)?;
        let write = || Waiting(file).write_all(call.bytes(1));
        at_position(file, call.number(2), write).map(nothing)
    }

    /// `(descriptor, accessed, modified)`, in seconds since 1970.
    fn set_times(&mut self, call: &dyn Arguments) -> io::Result<Reply> {
        let time_at = |index| {
            let seconds = call.number(index);
            let span = Duration::try_from_secs_f64(seconds.abs()).ok();
            let time = span.and_then(|span| match seconds < 0.0 {
                true => SystemTime::UNIX_EPOCH.checked_sub(span),
                false => SystemTime::UNIX_EPOCH.checked_add(span),
            });
            time.ok_or(io::ErrorKind::InvalidInput)
        };
        let times = FileTimes::new()
            .set_accessed(time_at(1)?)
            .set_modified(time_at(2)?);
        self.find(call)?.set_times(times).map(nothing)
    }

    pub fn are_awaited(&self) -> bool {
        !self.awaited.is_empty()
    }

    /// Waits at most this long, and gives the awaited descriptors whose next read will not wait.
    pub fn wait_for_input(&mut self, longest: Duration) -> Vec<Reply> {
        let (mut ready, open): (Vec<i32>, Vec<i32>) =
            (self.awaited.iter()).partition(|number| !self.open.contains_key(number));
        if ready.is_empty() {
            let files: Vec<&File> = open.iter().map(|number| &self.open[number]).collect();
            let answers = open.iter().zip(have_input(&files, longest));
            ready.extend(answers.filter_map(|(&number, has_input)| has_input.then_some(number)));
        }
        self.awaited.retain(|number| !ready.contains(number));
        (ready.into_iter().map(f64::from).map(Reply::number)).collect()
    }
}
