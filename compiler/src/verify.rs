//! Checks what the kernel takes on trust.

use lateral_vm_shader::bytecode::*;
use lateral_vm_shader::layout::FRAME_ARGUMENTS;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use lateral_vm_shader::value::Value;

/// The registers that an instruction reads, apart from a loop's watch register.
pub fn reads(instruction: &Instruction) -> impl Iterator<Item = Register> + use<> {
    let Instruction {
        op, a, b, c, extra, ..
    } = *instruction;
    let (first, count) = (extra & 0xFFFF, extra >> 16);
    let listed = match op.info().extra {
        Extra::Registers => first..first + count,
        Extra::Window => first + FRAME_ARGUMENTS..first + FRAME_ARGUMENTS + count,
        Extra::Register => extra..extra + 1,
        Extra::Guard if extra != 0 => extra..extra + 1,
        _ => 0..0,
    };
    let source = (op.info().a == FieldA::Source).then_some(a as u32);
    let operands = [b, c].into_iter().filter_map(|operand| match operand {
        Operand::Register(register) => Some(register),
        _ => None,
    });
    operands.chain(listed.chain(source).map(|number| Register(number as u16)))
}

fn require(condition: bool, complaint: &str) -> Result<(), String> {
    condition.then_some(()).ok_or_else(|| complaint.to_owned())
}

/// Checks that registers are within their frames, that jumps and constants lead somewhere, and
/// that no code runs off its end.
pub fn verify(unit: &Unit) -> Result<(), String> {
    for (index, function) in unit.functions.iter().enumerate() {
        verify_function(unit, index, function)
            .map_err(|fault| format!("function {index}: {fault}"))?;
    }
    Ok(())
}

fn verify_function(unit: &Unit, index: usize, function: &Function) -> Result<(), String> {
    let code = &function.code;
    require(
        code.last().is_some_and(|last| !last.op.falls_through()),
        "runs off its end",
    )?;
    for parameter in 0..usize::from(function.parameter_count) {
        let undefined = Operand::Constant(Constant::Value(Value::UNDEFINED));
        let expected = (
            Op::Move,
            FRAME_ARGUMENTS as i32 + parameter as i32,
            undefined,
        );
        let found = code
            .get(parameter)
            .map(|first| (first.op, first.a, first.b));
        require(
            found == Some(expected),
            "does not start by clearing its parameters",
        )?;
    }
    for Handler {
        covers,
        target,
        exception,
    } in &function.handlers
    {
        let is_inside = covers.end as usize <= code.len() && (*target as usize) < code.len();
        require(
            is_inside && exception.0 < function.frame_size,
            "has a stray handler",
        )?;
    }
    for (at, instruction) in code.iter().enumerate() {
        verify_instruction(unit, index, at)
            .map_err(|fault| format!("{} at {at} {fault}", instruction.op.info().name))?;
    }
    Ok(())
}

fn verify_instruction(unit: &Unit, index: usize, at: usize) -> Result<(), String> {
    let function = &unit.functions[index];
    let instruction = &function.code[at];
    let Instruction {
        op, a, b, c, extra, ..
    } = *instruction;
    let (info, frame_size) = (op.info(), u32::from(function.frame_size));
    let lands = |distance: i32| (0..function.code.len() as i32).contains(&(at as i32 + distance));

    let given = [b, c].map(|operand| operand != Operand::Unused);
    require(
        given == [info.operands > 0, info.operands > 1],
        "has the wrong operands",
    )?;
    require(
        reads(instruction).all(|read| read.0 < function.frame_size),
        "reads past the frame",
    )?;
    match info.a {
        FieldA::Result => require(
            (1..frame_size as i32).contains(&a),
            "writes outside the frame",
        )?,
        FieldA::Offset => require(lands(a), "jumps outside the function")?,
        FieldA::Source | FieldA::Unused => {}
    }
    match (b, c) {
        (Operand::Constant(_), Operand::Constant(_)) => require(false, "has two constants")?,
        (Operand::Constant(constant), _) | (_, Operand::Constant(constant)) => {
            require(exists(unit, constant), "names a missing constant")?;
        }
        _ => {}
    }
    match info.extra {
        Extra::Window => require(
            (extra & 0xFFFF) + FRAME_ARGUMENTS <= frame_size,
            "has no window",
        ),
        Extra::FoldOffset => require(lands(extra as i32), "folds outside the function"),
        Extra::Loop => {
            let describes_it = |found: &Loop| {
                (found.function, found.test) == (index as u32, at as u32)
                    && found.body as i32 == at as i32 + a
                    && [b, c].contains(&Operand::Register(found.counter))
            };
            require(
                unit.loops.get(extra as usize).is_some_and(describes_it),
                "has no loop",
            )
        }
        _ => Ok(()),
    }
}

fn exists(unit: &Unit, constant: Constant) -> bool {
    match constant {
        Constant::Value(value) => !value.is_pointer(),
        Constant::Text(id) | Constant::HostCall(id) => (id.0 as usize) < unit.texts.len(),
        Constant::Cell(cell) => cell < unit.cell_count,
        Constant::Function(function) => (function as usize) < unit.functions.len(),
        Constant::Shape(shape) => (shape as usize) < unit.shapes.len(),
        Constant::CellAt(_) | Constant::Runtime(_) => true,
    }
}
