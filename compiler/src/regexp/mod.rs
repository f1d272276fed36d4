//! Compiles a regular expression to a **matcher**: a function of ordinary bytecode.
//!
//! `matcher(text, start, wantsGroups)` finds the first match from the int `start` on. It returns
//! `null` if there is none. Otherwise it returns the block that `MATCH_GROUP_COUNT` describes, or
//! without `wantsGroups` only where the match ends. `docs/regexp.md` explains the design.

mod analysis;
mod assembler;
mod case;
mod factor;
mod generate;
mod nesting;
mod parse;
mod properties;
mod set;
mod tree;

use lateral_vm_shader::bytecode::{Constant, Function, Operand, TextId, Unit};

/// Why a pattern is refused, in V8's words.
pub type Problem = &'static str;

const TOO_LARGE: Problem = "Regular expression too large";

/// A unit whose only function is the pattern's matcher. `flags` are `REGEXP_*` bits.
pub fn compile(source: &[u16], flags: u32) -> Result<Unit, Problem> {
    let unit = generate::unit(&parse::pattern(source, flags)?, flags)?;
    debug_assert_eq!(crate::verify(&unit), Ok(()));
    Ok(unit)
}

/// The bits of a literal's flags, which the parser has checked.
pub(crate) fn flag_bits(letters: &str) -> u32 {
    let places = letters.chars().filter_map(|it| "dgimsuvy".find(it));
    places.map(|place| 1 << place).sum()
}

/// A copy of a matcher for another unit, in which `place` finds room for each of its texts.
pub(crate) fn adopt(matcher: &Unit, place: impl FnMut(&Vec<u16>) -> TextId) -> Function {
    let ids: Vec<TextId> = matcher.texts.iter().map(place).collect();
    let mut function = matcher.functions[0].clone();
    function.name = ids[function.name.0 as usize];
    for instruction in &mut function.code {
        for operand in [&mut instruction.b, &mut instruction.c] {
            if let Operand::Constant(Constant::Text(id)) = operand {
                *id = ids[id.0 as usize];
            }
        }
    }
    function
}
