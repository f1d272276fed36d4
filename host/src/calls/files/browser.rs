//! In a browser, a script can read the files that the page has given, and write whole ones for the
//! page to take. The replies are those of `files.rs`.

use super::{Arguments, HostCall, Reply, describe_system_error};
use crate::platform::worker;
use std::io::{self, ErrorKind};

const O_APPEND: u32 = 0o2000;

pub const CALLS: &[HostCall] = &[
    HostCall::effectful("readFile", |call| {
        reply_of(read_source(&call.string(0)).map(Reply::Bytes))
    }),
    HostCall::effectful("writeFile", write_file),
    HostCall::effectful("realPath", |call| {
        reply_of(read_source(&call.string(0)).map(|_| Reply::Text(call.text(0).into())))
    }),
    HostCall::effectful("workingFolder", |_| reply_of(Ok(Reply::string("/")))),
    // It stands for every call that a browser lacks.
    HostCall::effectful("unavailable", |_| {
        let [code, description] = ["ENOSYS", "not available in a browser"].map(Reply::string);
        Reply::List(vec![code, Reply::UNDEFINED, description])
    }),
];

pub fn read_source(path: &str) -> io::Result<Vec<u8>> {
    worker::read_file(path).ok_or(ErrorKind::NotFound.into())
}

/// `(path, bytes, offset, length, flags)`
fn write_file(call: &dyn Arguments) -> Reply {
    let (path, bytes) = (call.string(0), call.byte_range(1));
    let appends = call.number(4) as u32 & O_APPEND != 0;
    match appends.then(|| worker::read_file(&path)).flatten() {
        Some(earlier) => worker::write_file(&path, &[&earlier, bytes].concat()),
        None => worker::write_file(&path, bytes),
    }
    reply_of(Ok(Reply::UNDEFINED))
}

fn reply_of(outcome: io::Result<Reply>) -> Reply {
    Reply::List(outcome.map_or_else(|error| describe_system_error(&error), |it| vec![it]))
}

/// No file is ever open, so a wait for input is only a wait.
pub mod descriptors {
    use crate::calls::Reply;
    use crate::calls::environment::resources::ResourceCall;
    use std::time::Duration;

    pub const CALLS: &[ResourceCall] = &[];

    #[derive(Default)]
    pub struct Descriptors;

    impl Descriptors {
        pub fn are_awaited(&self) -> bool {
            false
        }

        pub fn wait_for_input(&mut self, longest: Duration) -> Vec<Reply> {
            if !longest.is_zero() {
                crate::platform::threads::sleep(longest);
            }
            Vec::new()
        }
    }
}
