//! Turns boa's syntax tree into [`crate::tree`]. It resolves names, reports the early errors that
//! the parser leaves, and spells out classes and object literals in simpler terms.

mod calls;
mod classes;
mod declarations;
mod dialect;
mod disposal;
mod eval;
mod expressions;
mod functions;
mod loops;
mod modules;
mod objects;
mod patterns;
mod places;
mod scopes;
mod statements;

pub use dialect::builtins;
pub use eval::eval;

use crate::Goal;
use crate::bindings::{BindingId, BindingKind, Period};
use crate::environment::VarPolicy;
use crate::error::CompileError;
use crate::parse::{DISGUISED_USING, Grammar, parse};
use crate::source::{Outline, Place};
use crate::tree::*;
use boa_ast::Spanned;
use boa_interner::{Interner, JSInternedStrRef, Sym};
use functions::{FunctionState, Signature};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use scopes::{Name, OpenScope};

const COMMON_JS_PARAMETERS: [&str; 5] = ["exports", "require", "module", "__filename", "__dirname"];

struct Lowerer<'a> {
    interner: Interner,
    outline: &'a Outline,
    file: Option<&'a str>,
    /// Present when lowering the built-ins.
    dialect: Option<dialect::Dialect>,
    /// Whether the top level's `var`s and functions belong to the global object.
    is_classic: bool,
    /// Present in a module.
    import_meta: Option<BindingId>,
    program: Program,
    scopes: Vec<OpenScope>,
    functions: Vec<FunctionState>,
    /// Where the text's outermost scope is among the open ones. Those before it surround `eval`.
    top_depth: usize,
    /// See [`crate::bindings`].
    clock: u32,
    jump_count: usize,
    /// The furthest place seen so far.
    cursor: Place,
    /// Makes the values that exist once for each place in the source.
    prelude: Vec<Stmt>,
    error: Option<CompileError>,
}

pub fn script(source: &[u16], goal: Goal) -> Result<Program, CompileError> {
    let grammar = match goal {
        Goal::CommonJs => Grammar::FunctionBody,
        Goal::Classic => Grammar::Script,
        Goal::Module => return modules::module(source),
    };
    let mut interner = Interner::new();
    let parsed = parse(source, grammar, &mut interner)?;
    let mut lowerer = Lowerer::new(interner, &parsed.outline);
    lowerer.is_classic = goal == Goal::Classic;
    let flags = if parsed.body.strict() {
        FUNCTION_IS_STRICT
    } else {
        0
    };
    lowerer.begin_function(Signature::new(text(""), flags, Place::START));
    if goal == Goal::Classic {
        lowerer.innermost().vars = VarPolicy::PassOn;
    } else {
        for name in COMMON_JS_PARAMETERS {
            let name = Name::Plain(lowerer.interner.get_or_intern(name));
            let binding = lowerer.declare(name, BindingKind::Parameter);
            lowerer.add_parameter(binding);
        }
    }
    if goal == Goal::Classic {
        lowerer.refuse_usings(parsed.body.statements());
    }
    let statements = lowerer.function_body(&parsed.body, goal == Goal::CommonJs);
    lowerer.finish(statements)
}

fn start_of(node: &impl Spanned) -> Place {
    node.span().start().into()
}

impl<'a> Lowerer<'a> {
    fn new(interner: Interner, outline: &'a Outline) -> Self {
        Self {
            interner,
            outline,
            file: None,
            dialect: None,
            is_classic: false,
            import_meta: None,
            program: Program::default(),
            scopes: Vec::new(),
            functions: Vec::new(),
            top_depth: 0,
            clock: 0,
            jump_count: 0,
            cursor: Place::START,
            prelude: Vec::new(),
            error: None,
        }
    }

    fn finish(mut self, statements: Vec<Stmt>) -> Result<Program, CompileError> {
        let mut body = std::mem::take(&mut self.prelude);
        body.extend(statements);
        self.end_function(body);
        self.error.map_or(Ok(self.program), Err)
    }

    fn add_parameter(&mut self, binding: BindingId) {
        let (target, default) = (self.initialization(binding), None);
        self.function().parameters.push(Element { target, default });
    }

    /// Keeps the first error. Lowering goes on, but its result is dropped.
    fn fail(&mut self, message: impl Into<String>, place: Place) {
        let error = CompileError::new(message, place).in_file(self.file);
        self.error.get_or_insert(error);
    }

    fn text_of(&self, symbol: Sym) -> Text {
        self.spelling_of(symbol).utf16().into()
    }

    fn string_of(&self, symbol: Sym) -> String {
        self.spelling_of(symbol).to_string()
    }

    fn spelling_of(&self, symbol: Sym) -> JSInternedStrRef<'_, '_> {
        let spelling = self.interner.resolve_expect(symbol);
        match spelling.utf8() {
            Some(DISGUISED_USING) => self.interner.resolve_expect(Sym::USING),
            _ => spelling,
        }
    }

    fn since(&self, start: u32) -> Period {
        let end = self.clock;
        Period { start, end }
    }

    /// Makes an expression from parts that were lowered inside `build`.
    fn node(&mut self, place: Place, build: impl FnOnce(&mut Self) -> ExprKind) -> Expr {
        let start = self.clock;
        self.cursor = self.cursor.max(place);
        let kind = build(self);
        let period = self.since(start);
        Expr {
            kind,
            place,
            period,
        }
    }

    /// Makes an expression that has no parts.
    fn leaf(&self, kind: ExprKind) -> Expr {
        Expr {
            kind,
            place: self.cursor,
            period: self.since(self.clock),
        }
    }

    /// Makes an expression from parts that were just lowered.
    fn over(&self, parts: Vec<Expr>, build: impl FnOnce(Vec<Expr>) -> ExprKind) -> Expr {
        let start = parts.iter().map(|part| part.period.start).min();
        Expr {
            place: parts.first().map_or(self.cursor, |part| part.place),
            period: self.since(start.unwrap_or(self.clock)),
            kind: build(parts),
        }
    }

    fn value(&self, value: Value) -> Expr {
        self.leaf(ExprKind::Literal(Literal::Value(value)))
    }

    fn int(&self, value: u32) -> Expr {
        self.value(Value::int(value as i32))
    }

    fn string(&self, text: Text) -> Expr {
        self.leaf(ExprKind::Literal(Literal::Text(text)))
    }

    fn runtime(&self, function: Runtime, arguments: Vec<Expr>) -> Expr {
        self.over(arguments, |parts| ExprKind::Runtime(function, parts))
    }

    fn opcode(&self, op: Op, inputs: Vec<Expr>) -> Expr {
        self.over(inputs, |parts| ExprKind::Opcode(op, parts))
    }

    fn assign(&self, target: Pattern, value: Expr) -> Expr {
        Expr {
            place: value.place,
            period: self.since(value.period.start),
            kind: ExprKind::Assign(Box::new(target), Box::new(value)),
        }
    }

    fn initialize(&mut self, binding: BindingId, value: Expr) -> Expr {
        let target = self.initialization(binding);
        self.assign(target, value)
    }

    /// Stands for `value`, which is made once, when the script starts.
    fn made_at_start(&mut self, value: Expr) -> ExprKind {
        if self.dialect.is_some() {
            return value.kind;
        }
        let binding = self.add_binding(self.top_depth, text(""), BindingKind::Hidden);
        self.program.bindings[binding.0].ready = Period::ALWAYS;
        let statement = Stmt::Expr(self.assign(Pattern::Initialize(binding), value));
        self.prelude.push(statement);
        ExprKind::Variable(self.refer(binding))
    }
}
