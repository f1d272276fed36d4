//! How the kernel finds an opcode's handler: the opcodes' numbers, and the WGSL that tests them.

use crate::opcodes::Op;
use std::fmt::Write;
use std::sync::LazyLock;

/// Handlers that hand over to the same routines. A driver must carry those routines' inputs through
/// every handler that might have set them, so each family has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    /// Frequent and short, and cannot raise a trap.
    Quick,
    /// Needs nothing but its operands.
    Simple,
    /// Reads or writes a place that other lanes may reach.
    Access,
    /// Fills or copies many words.
    Bulk,
}

fn family(op: Op) -> Family {
    use Op::*;
    match op {
        Move | Add | Subtract | Multiply | Increment | BitAnd | BitOr | BitXor | ShiftLeft
        | ShiftRight | ShiftRightUnsigned | MathGuard | Min | Max | Jump | JumpIfTruthy
        | JumpIfLess | JumpIfLessEqual | JumpIfGreater | JumpIfGreaterEqual | JumpIfSame
        | JumpIfTag | LoopIfLess => Family::Quick,
        GetCell | SetCell | GetScoped | SetScoped | GetCaptured | GetGlobal | GetProperty
        | GetLength | SetProperty | GetElement | SetElement | DefineElement | DefineProperty
        | GetPresent | Append | OpenIterator | IteratorBound | IteratorValue | IteratorTake
        | JumpIfPlainArray | Construct | ConstructList | Load | Store => Family::Access,
        NewScope | NewObject | NewArray | NewClosure | CallList | PackArguments | Suspend
        | Resume | Allocate | AllocateObject | CopyWords | FillWords | ParkStack => Family::Bulk,
        _ => Family::Simple,
    }
}

/// The kernel tries these among the quick opcodes first.
const PLAIN_READS: [Op; 7] = [
    Op::GetCell,
    Op::GetCaptured,
    Op::GetProperty,
    Op::GetLength,
    Op::GetElement,
    Op::IteratorBound,
    Op::IteratorValue,
];

/// Roughly how often it runs. Frequent opcodes get few tests.
fn weight(op: Op) -> u32 {
    use Op::*;
    match op {
        Move | Add | Multiply | GetProperty | GetElement => 64,
        Subtract | Increment | Jump | JumpIfTruthy | JumpIfLess | JumpIfLessEqual
        | JumpIfGreater | JumpIfGreaterEqual | JumpIfSame | LoopIfLess | Call | Return
        | GetCell | GetCaptured | SetProperty | SetElement => 20,
        Divide | Remainder | BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight
        | ShiftRightUnsigned | JumpIfTag | LoopIfLessEqual | MathGuard | NextIteration => 6,
        _ => 1,
    }
}

/// The opcodes, by number. Equals keep the order of the table.
pub(crate) static NUMBERED: LazyLock<Vec<Op>> = LazyLock::new(|| {
    let mut ops = Op::ALL.to_vec();
    ops.sort_by_key(|&op| {
        (
            family(op),
            !PLAIN_READS.contains(&op),
            std::cmp::Reverse(weight(op)),
        )
    });
    ops
});

impl Op {
    /// What an encoded instruction holds.
    pub fn number(self) -> u32 {
        static NUMBERS: LazyLock<[u8; 128]> = LazyLock::new(|| {
            let mut numbers = [0; 128];
            for (number, &op) in (0..).zip(NUMBERED.iter()) {
                numbers[op as usize] = number;
            }
            numbers
        });
        NUMBERS[self as usize].into()
    }
}

/// For each family, its first number and a function that calls the right handler.
pub(crate) fn source(has_jump_tables: bool) -> String {
    let mut text = format!("const PLAIN_READ_COUNT = {}u;\n", PLAIN_READS.len());
    for ops in NUMBERED.chunk_by(|&a, &b| family(a) == family(b)) {
        let name = format!("{:?}", family(ops[0]));
        let body = if has_jump_tables {
            switch_over(ops)
        } else {
            search_among(ops)
        };
        let _ = writeln!(
            text,
            "const FIRST_{}_OP = {}u;",
            name.to_uppercase(),
            ops[0].number()
        );
        let _ = writeln!(text, "fn dispatch_{}() -> u32 {{", name.to_lowercase());
        let _ = writeln!(text, "var next: u32;\n{body}\nreturn next;\n}}");
    }
    text
}

fn handler_call(op: Op) -> String {
    format!("next = op_{}();", snake_case(op.info().name))
}

fn switch_over(ops: &[Op]) -> String {
    let mut text = "switch opcode() {\n".to_owned();
    for &op in ops {
        let default = if ops.last() == Some(&op) {
            ", default"
        } else {
            ""
        };
        let _ = writeln!(
            text,
            "case {}u{default}: {{ {} }}",
            op.number(),
            handler_call(op)
        );
    }
    text + "}"
}

/// GPU drivers turn a switch into tests anyway, and Mesa's chain of them is deeper than its
/// software driver can nest.
fn search_among(ops: &[Op]) -> String {
    if let [op] = ops {
        return handler_call(*op);
    }
    let total = |ops: &[Op]| ops.iter().map(|&op| weight(op)).sum::<u32>();
    let imbalance = |&at: &usize| total(&ops[..at]).abs_diff(total(&ops[at..]));
    let (lower, upper) = ops.split_at((1..ops.len()).min_by_key(imbalance).unwrap_or(1));
    let (bound, lower, upper) = (upper[0].number(), search_among(lower), search_among(upper));
    format!("if opcode() < {bound}u {{\n{lower}\n}} else {{\n{upper}\n}}")
}

pub(crate) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
