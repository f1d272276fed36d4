//! Prints a unit for people to read.

use lateral_vm_shader::bytecode::*;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA};
use lateral_vm_shader::value::Value;

/// Lists each function's instructions, and then what the compiler found out about each loop.
pub fn disassemble(unit: &Unit) -> String {
    let mut lines = Vec::new();
    for (index, function) in unit.functions.iter().enumerate() {
        lines.push(format!(
            "function {index} {:?}: {} parameters, {} registers",
            text(unit, function.name),
            function.parameter_count,
            function.frame_size
        ));
        list_code(unit, function, &mut lines);
        lines.push(String::new());
    }
    let splittable = unit
        .loops
        .iter()
        .map(|found| (found.line, describe_loop(unit, found)));
    let serial = unit.serial_loops.iter();
    let serial = serial.map(|found| (found.line, format!("serial, because {}", found.reason)));
    let mut loops: Vec<_> = splittable.chain(serial).collect();
    loops.sort_by_key(|&(line, _)| line);
    lines.extend(
        loops
            .iter()
            .map(|(line, finding)| format!("loop at line {line}: {finding}")),
    );
    lines.join("\n").trim_end().to_owned() + "\n"
}

fn list_code(unit: &Unit, function: &Function, lines: &mut Vec<String>) {
    let (mut positions, mut shown_line) = (function.positions.iter().peekable(), 0);
    for (at, instruction) in (0..).zip(&function.code) {
        let mut row = format!("{at:6}  {}", spell(unit, instruction, at));
        if let Some(position) = positions.next_if(|position| position.at == at)
            && position.line != std::mem::replace(&mut shown_line, position.line)
        {
            row = format!("{row:55} ; line {}", position.line);
        }
        lines.push(row);
    }
    for Handler {
        covers,
        target,
        exception,
    } in &function.handlers
    {
        lines.push(format!(
            "  exceptions in {covers:?} go to {target} in r{}",
            exception.0
        ));
    }
}

fn describe_loop(unit: &Unit, found: &Loop) -> String {
    let names = found.carried.iter().map(|carried| match carried.name {
        Some(name) => format!("{} (r{})", text(unit, name), carried.register.0),
        None => format!("r{}", carried.register.0),
    });
    let names = names.reduce(|list, name| list + ", " + &name);
    format!(
        "splittable, instructions {} to {} of function {}, counts in r{}, carries {}{}",
        found.body,
        found.test,
        found.function,
        found.counter.0,
        names.as_deref().unwrap_or("nothing"),
        if found.may_nest { ", may nest" } else { "" }
    )
}

fn text(unit: &Unit, id: TextId) -> String {
    String::from_utf16_lossy(&unit.texts[id.0 as usize])
}

fn spell(unit: &Unit, instruction: &Instruction, at: u32) -> String {
    let Instruction {
        op,
        flag,
        a,
        b,
        c,
        extra,
    } = *instruction;
    let info = op.info();
    let mut parts = Vec::new();
    match info.a {
        FieldA::Result | FieldA::Source => parts.push(format!("r{a}")),
        FieldA::Offset => parts.push(format!("@{}", at as i32 + a)),
        FieldA::Unused => {}
    }
    parts.extend(
        [b, c]
            .into_iter()
            .filter_map(|operand| spell_operand(unit, operand)),
    );
    let (first, count) = (extra & 0xFFFF, extra >> 16);
    let list = |first: u32| {
        (first..first + count)
            .map(|r| format!("r{r}"))
            .collect::<Vec<_>>()
    };
    parts.extend(match info.extra {
        Extra::Registers => Some(format!("[{}]", list(first).join(" "))),
        Extra::Window => Some(format!(
            "r{first}({})",
            list(first + FRAME_ARGUMENTS).join(" ")
        )),
        Extra::Register => Some(format!("r{extra}")),
        Extra::Guard if extra != 0 => Some(format!("guard r{extra}")),
        Extra::Count => Some(extra.to_string()),
        Extra::FoldOffset if extra != 0 => Some(format!("fold @{}", at.wrapping_add(extra))),
        Extra::Loop => Some(format!("loop {extra}")),
        _ => None,
    });
    let name = format!("{}{}", info.name, if flag { "!" } else { "" });
    format!("{name:19} {}", parts.join(", "))
}

fn spell_operand(unit: &Unit, operand: Operand) -> Option<String> {
    let constant = match operand {
        Operand::Unused => return None,
        Operand::Register(register) => return Some(format!("r{}", register.0)),
        Operand::Constant(constant) => constant,
    };
    Some(match constant {
        Constant::Value(value) => spell_value(value),
        // Long texts are mostly the tables of matchers.
        Constant::Text(id) => match unit.texts[id.0 as usize].len() {
            length @ 41.. => format!("text {} of {length} units", id.0),
            _ => format!("{:?}", text(unit, id)),
        },
        Constant::Cell(cell) => format!("cell {cell}"),
        Constant::CellAt(address) => format!("cell at {address}"),
        Constant::Runtime(entry) => entry.binding(),
        Constant::Function(function) => format!("function {function}"),
        Constant::Shape(shape) => {
            let keys = unit.shapes[shape as usize]
                .iter()
                .map(|&key| text(unit, key));
            format!("{{{}}}", keys.collect::<Vec<_>>().join(" "))
        }
        Constant::HostCall(name) => format!("host {}", text(unit, name)),
    })
}

pub(crate) fn spell_value(value: Value) -> String {
    match (value.as_number(), value.tag()) {
        (Some(number), _) => number.to_string().replace("inf", "Infinity"),
        (_, TAG_NULL) => "null".to_owned(),
        (_, TAG_BOOLEAN) => (value.payload() != 0).to_string(),
        (_, TAG_HOLE) => "hole".to_owned(),
        _ => "undefined".to_owned(),
    }
}
