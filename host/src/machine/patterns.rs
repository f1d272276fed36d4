//! Gives matchers to the regular expressions that a running script makes from text.
//!
//! Linked code never dies, so these patterns have a budget. Past it a matcher goes to the heap as a
//! listing, which `builtins/regexp/listing.js` runs.

use super::Machine;
use super::boot::object_header;
use crate::calls::Reply;
use crate::error::Result;
use lateral_compiler::regexp;
use lateral_vm_shader::bytecode::{Constant, Operand, Unit};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{FieldA, Op};
use lateral_vm_shader::value::Value;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// Every pattern is linked until they have taken this many bytes.
const BUDGET: usize = 16 << 20;
/// Those that prove to be hot may go on to this many.
const HOT_BUDGET: usize = 64 << 20;
/// What the program and the host's tables keep, roughly.
const BYTES_A_MATCHER: usize = 1024;
const BYTES_AN_INSTRUCTION: usize = 80;
const BYTES_A_UNIT: usize = 4;

/// A pattern that is made this often is hot.
const HOT_LISTINGS: u32 = 16;
const MAX_COUNTED_PATTERNS: usize = 4096;

/// `LISTING_INVERTED` in the built-ins.
const INVERTED: u32 = 256;
const WORDS_A_LISTED_INSTRUCTION: i32 = 4;

#[derive(Default)]
pub struct Patterns {
    /// For each source, the closure of its matcher for each set of flags.
    linked: FxHashMap<Box<[u16]>, Vec<(u32, Value)>>,
    bytes: usize,
    /// How many listings have lately been made of each source, by its hash.
    listings: FxHashMap<u64, u32>,
}

impl Patterns {
    /// Counts one more listing of the source.
    fn is_made_often(&mut self, source: &[u16]) -> bool {
        if self.listings.len() == MAX_COUNTED_PATTERNS {
            self.listings.clear();
        }
        let count = self.listings.entry(FxBuildHasher.hash_one(source));
        *count
            .and_modify(|it| *it = it.saturating_add(1))
            .or_insert(1)
            >= HOT_LISTINGS
    }
}

impl Machine {
    /// `(source, flagBits, isHot)`: a matcher, a listing, or the text of a syntax error.
    pub(super) fn compile_pattern(&mut self, values: &[Value]) -> Result<Reply> {
        let source = self.heap.flat_text(values[0]).unwrap_or_default();
        let flags = values[1].payload() & REGEXP_MATCHER_FLAGS;
        let patterns = &mut self.patterns;
        let mut variants = patterns.linked.get(source).into_iter().flatten();
        if let Some(&(_, matcher)) = variants.find(|variant| variant.0 == flags) {
            return Ok(Reply::Value(matcher));
        }
        let mut unit = match regexp::compile(source, flags) {
            Ok(unit) => unit,
            Err(problem) => return Ok(Reply::string(problem)),
        };
        let units = source.len() + unit.texts.iter().map(Vec::len).sum::<usize>();
        let code_bytes = unit.functions[0].code.len() * BYTES_AN_INSTRUCTION;
        let bytes = patterns.bytes + BYTES_A_MATCHER + code_bytes + units * BYTES_A_UNIT;
        let mut is_hot = || values[2] == Value::boolean(true) || patterns.is_made_often(source);
        if bytes > HOT_BUDGET || bytes > BUDGET && !is_hot() {
            return Ok(listing(unit));
        }
        patterns.bytes = bytes;
        unit.functions[0].code.shrink_to_fit();
        let source = source.into();
        let record = self.link(unit, None, 0)?;
        let matcher = self.lasting_closure(record)?;
        let variants = self.patterns.linked.entry(source).or_default();
        variants.push((flags, matcher));
        Ok(Reply::Value(matcher))
    }

    /// A closure that never moves, so that a lane can be given it. It can point at nothing that
    /// moves, so it has no prototype. Scripts never see it.
    fn lasting_closure(&mut self, record: u32) -> Result<Value> {
        let address = self.heap.allocate_atom(FUNCTION_WORDS)?;
        let words = self.heap.change(address..address + FUNCTION_WORDS);
        words.fill(Value::UNDEFINED.0);
        words[0] = object_header(
            CLASS_FUNCTION,
            OBJECT_CALLABLE,
            FUNCTION_WORDS,
            METHOD_SHAPE,
        );
        words[OBJECT_PROTOTYPE as usize] = Value::NULL.0;
        words[FUNCTION_CODE as usize] = self.program.words[record + RECORD_CODE];
        Ok(Value::tagged(TAG_OBJECT, address))
    }
}

/// The block that `listing.js` describes.
fn listing(unit: Unit) -> Reply {
    let function = &unit.functions[0];
    let int = |number: i32| Reply::Value(Value::int(number));
    let mut frame = vec![Reply::UNDEFINED; function.frame_size.into()];
    let first_text = frame.len() as i32 + 1;
    frame.extend(unit.texts.into_iter().map(Reply::Text));
    let mut constants = FxHashMap::default();
    let mut word_of = |operand| match operand {
        Operand::Register(register) => i32::from(register.0) + 1,
        Operand::Constant(Constant::Text(id)) => first_text + id.0 as i32,
        Operand::Constant(Constant::Value(value)) => {
            *constants.entry(value.0).or_insert_with(|| {
                frame.push(Reply::Value(value));
                frame.len() as i32
            })
        }
        _ => 1,
    };
    // A call with all its arguments skips the instructions that clear the parameters.
    let instructions = &function.code[function.parameter_count.into()..];
    let code = (0..).zip(instructions).flat_map(|(at, instruction)| {
        let a = match instruction.op {
            Op::CopyWords => i32::from(instruction.extra as u16),
            op if op.info().a == FieldA::Offset => {
                (at + instruction.a) * WORDS_A_LISTED_INSTRUCTION
            }
            _ => instruction.a,
        };
        let op = instruction.op.number() + if instruction.flag { INVERTED } else { 0 };
        [
            op as i32,
            a + 1,
            word_of(instruction.b),
            word_of(instruction.c),
        ]
        .map(int)
    });
    let code = Reply::List(code.collect());
    Reply::List(vec![Reply::List(frame), code])
}
