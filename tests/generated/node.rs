//! What node prints for a program. Each thread keeps one `node-server.mjs` running.

use serde_json::json;
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

thread_local! {
    /// It ends when this process does, which closes its stdin.
    static SERVER: RefCell<Child> = RefCell::new(start());
}

fn start() -> Child {
    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval"]);
    node.arg(include_str!("node-server.mjs"));
    node.stdin(Stdio::piped()).stdout(Stdio::piped());
    node.spawn().expect("node is on the PATH")
}

pub fn stdout_of(program: &str, time_limit: Duration) -> Result<String, String> {
    let request = json!({ "program": program, "timeout": time_limit.as_millis() });
    let mut reply = String::new();
    SERVER.with_borrow_mut(|server| {
        let pipes = server.stdin.as_mut().zip(server.stdout.as_mut());
        let (input, output) = pipes.expect("both are piped");
        let sent = input.write_all(format!("{request}\n").as_bytes());
        sent.and_then(|()| BufReader::new(output).read_line(&mut reply))
            .expect("node is still running");
    });
    serde_json::from_str(&reply).expect("node replies with a result")
}
