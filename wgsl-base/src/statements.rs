//! Writes a function's statements. Every name in it is unique, so scopes can be left out, which keeps
//! the text within WGSL's limit on nesting. Code that cannot be reached is left out too.

use crate::declarations::name_of;
use crate::expressions::{Body, Operand};
use crate::{Error, Result};
use naga::{
    AtomicFunction, Barrier, Block, Expression, Function, Handle, Statement, SwitchCase,
    SwitchValue,
};

#[derive(Default)]
pub struct Code {
    pub text: String,
    /// Whether control is known never to reach its end.
    jumps_away: bool,
}

impl Code {
    fn jump(text: String) -> Self {
        Self {
            text,
            jumps_away: true,
        }
    }
}

impl Body<'_> {
    pub fn block(&mut self, block: &Block) -> Result<Code> {
        let mut code = Code::default();
        for statement in block {
            let Code { text, jumps_away } = self.statement(statement)?;
            code.text += &text;
            if jumps_away {
                return Ok(Code::jump(code.text));
            }
        }
        Ok(code)
    }

    fn statement(&mut self, statement: &Statement) -> Result<Code> {
        let text = match *statement {
            Statement::Block(ref block) => return self.block(block),
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => return self.branch(condition, accept, reject),
            Statement::Break => {
                self.has_break = true;
                return Ok(Code::jump("break;\n".to_owned()));
            }
            Statement::Continue => return Ok(Code::jump("continue;\n".to_owned())),
            Statement::Return { value: None } => return Ok(Code::jump("return;\n".to_owned())),
            Statement::Return { value: Some(value) } => {
                return Ok(Code::jump(format!("return {};\n", self.value(value)?)));
            }
            Statement::Emit(ref range) => {
                let lines = range.clone().map(|it| self.evaluate(it));
                lines.collect::<Result<_>>()?
            }
            Statement::Switch {
                selector,
                ref cases,
            } => self.switch(selector, cases)?,
            Statement::Loop {
                ref body,
                ref continuing,
                break_if,
            } => self.repeat(body, continuing, break_if)?,
            Statement::Store { pointer, value } => self.store(pointer, value)?,
            Statement::Atomic {
                pointer,
                fun,
                value,
                result,
            } => self.update(pointer, fun, value, result)?,
            Statement::Call {
                function,
                ref arguments,
                result,
            } => self.call(function, arguments, result)?,
            Statement::ControlBarrier(Barrier::WORK_GROUP) => "workgroupBarrier();\n".to_owned(),
            Statement::ControlBarrier(Barrier::STORAGE) => "storageBarrier();\n".to_owned(),
            ref other => return Err(Error::unsupported(other)),
        };
        Ok(Code {
            text,
            jumps_away: false,
        })
    }

    /// A load must happen here. Any other expression with one use and no name is written at that use.
    fn evaluate(&mut self, handle: Operand) -> Result<String> {
        let is_kept = match self.info[handle].ref_count {
            0 => false,
            1 => {
                matches!(self.function.expressions[handle], Expression::Load { .. })
                    || self.function.named_expressions.contains_key(&handle)
            }
            _ => true,
        };
        if !is_kept || self.is_pointer(handle) {
            return Ok(String::new());
        }
        let value = self.value(handle)?;
        // A variable's first value may be written before this place.
        if value.is_constant {
            return Ok(String::new());
        }
        Ok(self.name(handle, value))
    }

    fn branch(&mut self, condition: Operand, accept: &Block, reject: &Block) -> Result<Code> {
        let test = self.value(condition)?;
        let (accept, reject) = (self.block(accept)?, self.block(reject)?);
        let jumps_away = accept.jumps_away && reject.jumps_away;
        // What follows a branch that jumps away needs no `else`. The longer branch nests more deeply.
        let is_guard = |branch: &Code, other: &Code| {
            branch.jumps_away && !(other.jumps_away && other.text.len() < branch.text.len())
        };
        let text = if reject.text.is_empty() || is_guard(&accept, &reject) {
            format!("if {test} {{\n{}}}\n{}", accept.text, reject.text)
        } else if accept.text.is_empty() || is_guard(&reject, &accept) {
            format!("if !{test} {{\n{}}}\n{}", reject.text, accept.text)
        } else {
            format!(
                "if {test} {{\n{}}} else {{\n{}}}\n",
                accept.text, reject.text
            )
        };
        Ok(Code { text, jumps_away })
    }

    fn switch(&mut self, selector: Operand, cases: &[SwitchCase]) -> Result<String> {
        let mut text = format!("switch {} {{\n", self.value(selector)?);
        let outer = self.has_break;
        // In WGSL only the earlier selectors of one clause fall through.
        for clause in cases.split_inclusive(|it| !it.fall_through) {
            let spell = |case: &SwitchCase| match case.value {
                SwitchValue::I32(number) => format!("i32({number})"),
                SwitchValue::U32(number) => format!("{number}u"),
                SwitchValue::Default => "default".to_owned(),
            };
            let selectors: Vec<_> = clause.iter().map(spell).collect();
            let body = self.block(&clause[clause.len() - 1].body)?.text;
            text += &format!("case {}: {{\n{body}}}\n", selectors.join(", "));
        }
        self.has_break = outer;
        Ok(text + "}\n")
    }

    fn repeat(&mut self, body: &Block, continuing: &Block, end: Option<Operand>) -> Result<String> {
        let outer = std::mem::replace(&mut self.has_break, end.is_some());
        let (mut body, mut tail) = (self.block(body)?.text, self.block(continuing)?.text);
        // naga wants a `return` after any loop, and Dawn warns of one that cannot be reached.
        if !std::mem::replace(&mut self.has_break, outer) {
            body.insert_str(0, "if false {\nbreak;\n}\n");
        }
        if let Some(end) = end {
            tail += &format!("break if {};\n", self.value(end)?);
        }
        Ok(match tail.is_empty() {
            true => format!("loop {{\n{body}}}\n"),
            false => format!("loop {{\n{body}continuing {{\n{tail}}}\n}}\n"),
        })
    }

    fn store(&self, pointer: Operand, value: Operand) -> Result<String> {
        let value = self.value(value)?;
        Ok(match self.merged_word(pointer)? {
            Some(index) => format!("_store_word({index}, {value});\n"),
            None if self.is_atomic(pointer) => {
                format!("atomicStore(&{}, {value});\n", self.value(pointer)?)
            }
            None => format!("{} = {value};\n", self.value(pointer)?),
        })
    }

    fn update(
        &mut self,
        pointer: Operand,
        function: AtomicFunction,
        value: Operand,
        result: Option<Operand>,
    ) -> Result<String> {
        let mut arguments = format!("&{}", self.value(pointer)?);
        let name = match function {
            AtomicFunction::Add => "Add",
            AtomicFunction::Subtract => "Sub",
            AtomicFunction::And => "And",
            AtomicFunction::ExclusiveOr => "Xor",
            AtomicFunction::InclusiveOr => "Or",
            AtomicFunction::Min => "Min",
            AtomicFunction::Max => "Max",
            AtomicFunction::Exchange { compare: None } => "Exchange",
            AtomicFunction::Exchange {
                compare: Some(expected),
            } => {
                arguments += &format!(", {}", self.value(expected)?);
                "CompareExchangeWeak"
            }
        };
        let call = format!("atomic{name}({arguments}, {})", self.value(value)?);
        Ok(self.finish_call(call, result))
    }

    fn call(
        &mut self,
        callee: Handle<Function>,
        arguments: &[Operand],
        result: Option<Operand>,
    ) -> Result<String> {
        let mut texts = Vec::new();
        for &argument in arguments {
            let sign = if self.is_pointer(argument) { "&" } else { "" };
            texts.push(format!("{sign}{}", self.value(argument)?));
        }
        let name = name_of(&self.globals.module.functions[callee].name);
        Ok(self.finish_call(format!("{name}({})", texts.join(", ")), result))
    }

    fn finish_call(&mut self, call: String, result: Option<Operand>) -> String {
        match result {
            Some(result) => self.name(result, call),
            None => call + ";\n",
        }
    }
}
