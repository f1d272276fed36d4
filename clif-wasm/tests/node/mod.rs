//! Runs modules in node, which has one process for each test.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

/// Where the data goes. It is negative as an `i32`, and so is the stack's address.
pub const START: u64 = 0x9000_0000;
const STACK: u64 = 0x8000_0000;

struct Node(Child);

impl Drop for Node {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn start() -> Node {
    let script = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../clif-wasm/tests/node/run.mjs"
    );
    let mut node = Command::new("node");
    node.args([script, &START.to_string(), &STACK.to_string()]);
    let child = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    Node(child.expect("these tests need node"))
}

fn ask(line: String) -> String {
    thread_local!(static NODE: RefCell<Node> = RefCell::new(start()));
    NODE.with_borrow_mut(|Node(child)| {
        let (input, mut answer) = (child.stdin.as_mut().unwrap(), String::new());
        input.write_all((line + "\n").as_bytes()).unwrap();
        let mut output = BufReader::new(child.stdout.as_mut().unwrap());
        assert_ne!(output.read_line(&mut answer).unwrap(), 0, "node has failed");
        answer.trim_end_matches('\n').to_owned()
    })
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|it| format!("{it:02x}")).collect()
}

/// Gives the function's slot in the table.
pub fn load(module: &[u8]) -> u64 {
    ask(format!("load {}", hex(module))).parse().unwrap()
}

/// The arguments are JavaScript literals, between spaces.
pub fn run(slot: u64, data: &mut [u8], arguments: &str) -> i64 {
    let answer = ask(format!("run {slot} {} {arguments}", hex(data)));
    let (result, digits) = answer.split_once(' ').unwrap();
    for (index, byte) in data.iter_mut().enumerate() {
        *byte = u8::from_str_radix(&digits[2 * index..][..2], 16).unwrap();
    }
    result.parse().unwrap()
}
