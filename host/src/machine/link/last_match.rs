//! Decides who must note their matches, for `RegExp.$1` and its kin.
//!
//! A note costs the spine a few stores, and in a lane it is a write to shared state. So each takes
//! notes only once there is code that may want them. A read that is missed here fails by name.

use crate::machine::Machine;
use lateral_vm_shader::bytecode::{Constant, Function, Instruction, Operand, Register, Unit};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// Other objects seldom have these keys, so a read of one counts whatever its object is.
const TELLING_KEYS: &str = "$1 $2 $3 $4 $5 $6 $7 $8 $9 lastParen leftContext rightContext";
const COMMON_KEYS: &str = "input lastMatch $_ $& $+ $` $'";
const COMPILERS: &str = "eval Function";

/// How near some code comes to reading the last match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    None,
    /// It passes `RegExp` on, or can compile more code.
    MayRead,
    Reads,
}

fn is_among(words: &[&str], text: &[u16]) -> bool {
    let spells =
        |word: &&str| word.len() == text.len() && word.encode_utf16().eq(text.iter().copied());
    words.iter().any(spells)
}

/// Whether each of a unit's texts is one of some words.
struct Words(Vec<bool>);

impl Words {
    fn new(words: &str, unit: &Unit) -> Self {
        let words: Vec<&str> = words.split(' ').collect();
        Self(unit.texts.iter().map(|it| is_among(&words, it)).collect())
    }

    fn has(&self, operand: Operand) -> bool {
        matches!(operand, Operand::Constant(Constant::Text(id)) if self.0[id.0 as usize])
    }
}

/// Goes through a unit's code in order and ignores jumps, which will do for a guess.
struct Scan {
    regexp: Words,
    telling_keys: Words,
    common_keys: Words,
    compilers: Words,
    /// Without `RegExp` in the unit, a telling key is likely to be some other object's.
    telling_interest: Interest,
}

impl Scan {
    fn interest_of(unit: &Unit) -> Interest {
        let regexp = Words::new("RegExp", unit);
        let scan = Self {
            telling_interest: match regexp.0.contains(&true) {
                true => Interest::Reads,
                false => Interest::MayRead,
            },
            regexp,
            telling_keys: Words::new(TELLING_KEYS, unit),
            common_keys: Words::new(COMMON_KEYS, unit),
            compilers: Words::new(COMPILERS, unit),
        };
        let interests = unit.functions.iter().map(|it| scan.function(it));
        interests.max().unwrap_or(Interest::None)
    }

    fn function(&self, function: &Function) -> Interest {
        let mut interest = Interest::None;
        // The registers that hold `RegExp`, and the one that holds the built-in for `instanceof`.
        let (mut holders, mut instance_test) = (Vec::new(), None);
        for instruction @ &Instruction { op, a, b, c, .. } in &function.code {
            if op != Op::Call || instance_test != Some(b) {
                interest = interest.max(self.instruction(instruction, &holders));
            }
            if op.info().a != FieldA::Result {
                continue;
            }
            let result = Operand::Register(Register(a as u16));
            let gives_regexp = match op {
                Op::GetGlobal => self.regexp.has(b),
                Op::GetProperty => self.regexp.has(c),
                _ => op == Op::Move && holders.contains(&b),
            };
            // An argument's register is free again after its call.
            holders.retain(|&holder| {
                holder != result && !(op == Op::Call && passes_on(instruction, holder))
            });
            holders.extend(gives_regexp.then_some(result));
            let gives_test = b == Operand::Constant(Constant::Runtime(Runtime::InstanceOf));
            instance_test =
                (gives_test.then_some(result)).or(instance_test.filter(|&it| it != result));
        }
        interest
    }

    fn instruction(&self, instruction: &Instruction, holders: &[Operand]) -> Interest {
        let &Instruction { op, b, c, .. } = instruction;
        match op {
            Op::GetProperty | Op::GetElement => {
                let may_be_key = self.common_keys.has(c) || matches!(c, Operand::Register(_));
                if self.telling_keys.has(c) {
                    self.telling_interest
                } else if may_be_key && holders.contains(&b) {
                    Interest::Reads
                } else {
                    Interest::None
                }
            }
            Op::GetGlobal if self.compilers.has(b) => Interest::MayRead,
            _ if holders.iter().any(|&it| passes_on(instruction, it)) => Interest::MayRead,
            _ => Interest::None,
        }
    }
}

/// Whether it stores the register's value, returns it, or makes it an argument or an element.
fn passes_on(instruction: &Instruction, holder: Operand) -> bool {
    let Operand::Register(Register(register)) = holder else {
        return false;
    };
    let (info, register) = (instruction.op.info(), u32::from(register));
    let (first, count) = (instruction.extra & 0xFFFF, instruction.extra >> 16);
    let is_among_those_from = |first: u32| (first..first + count).contains(&register);
    match info.extra {
        Extra::Window => is_among_those_from(first + FRAME_ARGUMENTS),
        Extra::Registers => is_among_those_from(first),
        _ if info.a == FieldA::Source => instruction.a as u32 == register,
        _ => instruction.op == Op::Return && instruction.b == holder,
    }
}

impl Machine {
    fn protectors(&self) -> u32 {
        self.heap.value(PROTECTORS).payload()
    }

    /// For a script's unit, before any of it runs.
    pub(super) fn prepare_for_last_match(&mut self, unit: &Unit) {
        let protectors = self.protectors();
        if protectors & PROTECT_LAST_MATCH_UNREAD == 0 {
            return;
        }
        let broken = match Scan::interest_of(unit) {
            Interest::None => return,
            Interest::MayRead => PROTECT_LAST_MATCH_UNREACHED,
            Interest::Reads => PROTECT_LAST_MATCH_UNREACHED | PROTECT_LAST_MATCH_UNREAD,
        };
        let starts_notes = protectors & PROTECT_LAST_MATCH_UNREACHED != 0;
        if starts_notes && self.units.iter().any(|linked| linked.source.is_some()) {
            self.outdate_last_match();
        }
        let left = Value::int((protectors & !broken) as i32);
        self.heap.set(PROTECTORS, left);
    }

    /// For when code has run that may have matched, and has taken no notes unless lanes do.
    pub fn outdate_last_match(&mut self) {
        if self.protectors() & PROTECT_LAST_MATCH_UNREAD != 0 {
            let count = self.heap.value(UNNOTED_SPANS).payload().wrapping_add(1);
            self.heap.set(UNNOTED_SPANS, Value::int(count as i32));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Interest, Scan};
    use lateral_compiler::{Goal, Streams, compile_script};

    #[test]
    fn each_use_of_the_names_shows_as_much_interest_as_it_should() {
        for (source, interest) in [
            ("f(RegExp.$1)", Interest::Reads),
            ("f(RegExp['$&'])", Interest::Reads),
            ("f(RegExp['$' + g(n)])", Interest::Reads),
            ("const { input } = RegExp; f(input)", Interest::Reads),
            ("const R = RegExp; f(() => R.$2)", Interest::Reads),
            ("f(globalThis.RegExp.lastMatch)", Interest::Reads),
            ("f(RegExp, key)", Interest::MayRead),
            ("const R = RegExp; f(() => R[key])", Interest::MayRead),
            ("f(row.$1)", Interest::MayRead),
            ("f(eval(text))", Interest::MayRead),
            ("f(s.replace(new RegExp(p), '$1 $&'))", Interest::None),
            ("f(RegExp(p).exec(s).input, RegExp(p)[key])", Interest::None),
            ("f(x instanceof RegExp ? x[key] : x.input)", Interest::None),
            ("f(RegExp.prototype[key], x === RegExp)", Interest::None),
        ] {
            let units: Vec<u16> = source.encode_utf16().collect();
            let unit = compile_script(&units, Goal::CommonJs, Streams::ByLaunch).unwrap();
            assert_eq!(Scan::interest_of(&unit), interest, "{source}");
        }
    }
}
