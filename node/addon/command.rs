//! Lets node become the native command, which then has its streams, its signals and its exit status.

use crate::to_napi;
use lateral::standard_streams::duplicate;
use napi::Result;
use napi_derive::napi;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// It returns only if it fails.
#[napi]
pub fn replace_process(program: String, arguments: Vec<String>) -> Result<()> {
    // Node has marked its own streams to be closed by this call, and copies lose that mark.
    let [stdin, stdout, stderr] = [0, 1, 2].map(duplicate);
    let mut command = Command::new(program);
    command.args(arguments);
    command.stdin(stdin?).stdout(stdout?).stderr(stderr?);
    Err(to_napi(command.exec()))
}
