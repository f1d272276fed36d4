//! In a browser, output goes to the page, and there is no input.

use crate::platform::worker;
use std::io;

pub fn terminal_size(_number: i32) -> Option<[u16; 2]> {
    None
}

pub fn write_stdout(bytes: &[u8]) -> io::Result<()> {
    worker::write(1, bytes);
    Ok(())
}

pub fn write_stderr(bytes: &[u8]) -> io::Result<()> {
    worker::write(2, bytes);
    Ok(())
}
