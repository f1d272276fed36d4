//! Completes the segments of compiled functions to a module, which is one pipeline on the GPU.

use crate::kernel::Variant;
use crate::library::{Client, Library};
use crate::opcodes::Op;
use std::fmt::Write;

/// What the library needs to know about a module's segments.
pub struct Facts {
    /// Its number among the pipelines of a launch.
    pub pipeline: u32,
    /// Their numbers, in order.
    pub segments: Vec<u32>,
    /// The most values that one of them spills.
    pub spills: u32,
    pub resumes_frames: bool,
    pub has_copies: bool,
    /// The instructions that they leave to the kernel's handlers.
    pub steps: Vec<Op>,
}

/// GPU drivers turn a switch into tests anyway, and Mesa's chain of them nests too deeply.
/// The segment is known to lie in `least..=most`.
fn search_among(segments: &[u32], least: u32, most: u32) -> String {
    if let [only] = segments {
        let call = format!("next = segment_{only}(spills);");
        return match least == most {
            true => call,
            false => format!("if segment == {only}u {{ {call} }}"),
        };
    }
    let (lower, upper) = segments.split_at(segments.len() / 2);
    let (bound, lower, upper) = (
        upper[0],
        search_among(lower, least, upper[0] - 1),
        search_among(upper, upper[0], most),
    );
    format!("if segment < {bound}u {{\n{lower}\n}} else {{\n{upper}\n}}")
}

fn membership(segments: &[u32]) -> String {
    let runs = segments.chunk_by(|a, b| a + 1 == *b);
    let tests: Vec<_> = runs
        .map(|run| format!("(segment - {}u < {}u)", run[0], run.len()))
        .collect();
    tests.join(" | ")
}

/// Any other instruction stops, and so is left to the interpreter.
fn handlers(steps: &[Op]) -> String {
    let (mut text, mut has_bulk) = (String::new(), false);
    for &op in steps {
        let handler = match op {
            Op::FillWords => "fill_own_words",
            Op::LaneRequest => "op_lane_request",
            Op::Record => "op_record",
            Op::Accumulate => "op_accumulate",
            Op::NewObject | Op::NewArray | Op::Allocate | Op::AllocateObject | Op::CopyWords => {
                has_bulk = true;
                continue;
            }
            _ => continue,
        };
        let number = op.number();
        let _ = write!(
            text,
            "if opcode() == {number}u {{ next = {handler}(); }} else "
        );
    }
    text + match has_bulk {
        true => "if opcode() >= FIRST_BULK_OP { next = step_in_bulk(); }",
        false => "{ }",
    }
}

/// naga's SPIR-V for an array or a structure outside a buffer is invalid, and the host cannot mend it
/// in the base form. There each spill is a variable, and `Spills` holds nothing.
fn spills(variant: Variant, count: u32) -> String {
    let is_array = variant.has_wide_integers();
    let [mut variables, mut choices, mut setters] = [const { String::new() }; 3];
    for n in 0..count {
        let place = match is_array {
            true => format!("(*spills)[{n}]"),
            false => format!("spill_{n}"),
        };
        let _ = writeln!(variables, "var<private> spill_{n}: u64;");
        let _ = writeln!(choices, "word = select(word, {place}, at == {n}u);");
        let _ = writeln!(
            setters,
            "fn set_spill_{n}(spills: ptr<function, Spills>, word: u64) {{ {place} = word; }}"
        );
    }
    let (declaration, choices) = match is_array {
        true => (
            format!("alias Spills = array<u64, {count}>;"),
            "word = (*spills)[at];",
        ),
        false => (variables + "alias Spills = u32;", &*choices),
    };
    format!(
        "{declaration}\n{setters}fn spill_at(spills: ptr<function, Spills>, at: u32) -> u64 {{\n\
         var word: u64;\n{choices}\nreturn word;\n}}\n"
    )
}

/// `segments` defines `segment_N` for each of them. With `by_address`, the host must patch the
/// accesses to the bindings `ADDRESSED_WORDS` and `ADDRESSED_HALVES`.
pub fn source(variant: Variant, by_address: bool, facts: &Facts, segments: &str) -> String {
    let code = format!(
        "const PIPELINE = {}u;\nconst RESUMES_FRAMES = {};\nconst TAKES_STEPS = {};\n\
         const HAS_COPIES = {};\n{}\
         fn has_segment(segment: u32) -> bool {{\nreturn {};\n}}\n\
         fn run_handler() -> u32 {{\nvar next = STOP;\n{}\nreturn next;\n}}\n\
         fn run_segment(segment: u32, spills: ptr<function, Spills>) -> u32 {{\n\
         var next = STAYS;\n{}\nreturn next;\n}}\n{segments}",
        facts.pipeline,
        facts.resumes_frames,
        !facts.steps.is_empty(),
        facts.has_copies,
        spills(variant, facts.spills.max(1)),
        membership(&facts.segments),
        handlers(&facts.steps),
        search_among(&facts.segments, 0, u32::MAX),
    );
    let library = Library::of(variant, Client::Functions { by_address });
    variant.bound(library.needed_by(&code) + &code)
}
