//! The program between `lower` and `generate`: a small tree whose names are resolved.

use crate::bindings::{Binding, BindingId, Period, Reference, Scope, ScopeId};
use crate::environment::Site;
use crate::source::Place;
use indexmap::IndexMap;
use lateral_vm_shader::bytecode::Unit;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;
use std::ops::Range;
use std::rc::Rc;

pub type Text = Rc<[u16]>;

pub fn text(string: &str) -> Text {
    string.encode_utf16().collect()
}

pub fn spells(units: &[u16], string: &str) -> bool {
    string.encode_utf16().eq(units.iter().copied())
}

/// Whether a key may name an element, which rules out shapes and inline caches: `KEY_NUMERIC`.
pub fn is_numeric_key(key: &[u16]) -> bool {
    let first = key.first().and_then(|&unit| u8::try_from(unit).ok());
    matches!(first, Some(b'0'..=b'9' | b'-')) || spells(key, "NaN") || spells(key, "Infinity")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub usize);

/// A statement that `break` or `continue` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JumpId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Value(Value),
    Text(Text),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub place: Place,
    /// Covers the writes inside it.
    pub period: Period,
}

impl Expr {
    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
    Coalesce,
}

/// An operator with two operands that are both evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Opcode(Op),
    Power,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Variable(Reference),
    /// A name that no scope declares.
    Global(Text),
    /// The operand of `typeof`, when it is such a name.
    GlobalOrUndefined(Text),
    /// A name that may be a property of a `with` object, or a `var` added by `eval`. The first
    /// expression gives the object that has it, or `undefined`, and the second is what it means then.
    Dynamic(Text, Box<[Expr; 2]>),
    /// The description that `eval` code needs of a place.
    Environment(Box<Site>),
    /// The innermost block from this scope outwards, or `undefined`.
    Block(ScopeId),
    /// An object and a key, which may be a private name.
    Member(Box<Expr>, Box<Expr>),
    /// The home object, the key and the receiver.
    SuperMember(Box<[Expr; 3]>),
    Array(Vec<Expr>),
    /// Only among elements and arguments.
    Spread(Box<Expr>),
    /// An object whose keys are distinct and not numeric.
    Object(Vec<Text>, Vec<Expr>),
    Closure(FunctionId),
    /// A closure of one of [`Program::matchers`].
    Matcher(usize),

    Binary(Operator, Box<Expr>, Box<Expr>),
    /// An opcode and its inputs, in the order that intrinsics take them. A jump gives a boolean.
    Opcode(Op, Vec<Expr>),
    Not(Box<Expr>),
    Logical(Logic, Box<Expr>, Box<Expr>),
    /// The test and the two outcomes.
    Conditional(Box<[Expr; 3]>),
    /// Gives the value of its last step.
    Sequence(Option<ScopeId>, Vec<Expr>),

    Call(Box<Call>),
    Runtime(Runtime, Vec<Expr>),
    HostCall(Text, Vec<Expr>),
    /// A call of `Math[name]` that has an opcode.
    Math(Op, Text, Vec<Expr>),
    /// An optional chain, and the value that it has when it is cut short.
    Chain(Box<Expr>, Value),
    /// Cuts the chain around it short if its value is nullish.
    Optional(Box<Expr>),

    Assign(Box<Pattern>, Box<Expr>),
    /// `target op= value`
    Compound(Operator, Box<Expr>, Box<Expr>),
    LogicalAssign(Logic, Box<Expr>, Box<Expr>),
    Update {
        target: Box<Expr>,
        step: i32,
        is_prefix: bool,
    },
    /// Gives a derived constructor its `this`.
    BindThis(Reference, Box<Expr>),

    /// Suspends a module until its loader resumes it, and gives what the loader sends.
    Pause,
    Await(Box<Expr>),
    Yield(Box<Expr>),
    YieldEach(Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// `Call` or `Construct`.
    pub op: Op,
    pub callee: Expr,
    /// The receiver or `new.target`, if it does not follow from the callee.
    pub receiver: Option<Expr>,
    pub arguments: Vec<Expr>,
}

/// Something that takes a value.
#[derive(Clone, Debug)]
pub enum Pattern {
    Initialize(BindingId),
    /// A variable, a global or a member.
    Target(Expr),
    Array(Box<Destructuring<Option<Element>>>),
    Object(Box<Destructuring<(Expr, Element)>>),
}

#[derive(Clone, Debug)]
pub struct Destructuring<Item> {
    pub items: Vec<Item>,
    pub rest: Option<Pattern>,
    pub place: Place,
    pub period: Period,
}

#[derive(Clone, Debug)]
pub struct Element {
    pub target: Pattern,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub enum Stmt {
    Expr(Expr),
    Block(Option<ScopeId>, Vec<Stmt>),
    If(Expr, Box<Stmt>, Option<Box<Stmt>>),
    Loop(Box<Loop>),
    ForEach(Box<ForEach>),
    Switch(Box<Switch>),
    Breakable(JumpId, Box<Stmt>),
    Break(JumpId),
    Continue(JumpId),
    Return(Option<Expr>),
    Throw(Expr, Place),
    /// Throws a caught exception on, as from the place where it was first thrown.
    Rethrow(Expr),
    /// The body, and what happens to an exception.
    Catch(Box<Stmt>, Box<Catch>),
    /// The body, and what always follows it.
    Finally(Box<Stmt>, Box<Stmt>),
}

/// What all loops have.
#[derive(Debug)]
pub struct LoopHead {
    pub id: JumpId,
    pub place: Place,
    /// Holds the variables that each iteration has its own copy of.
    pub scope: ScopeId,
    /// False for the loops of the built-ins that lack the label.
    pub may_split: bool,
    pub suspends: bool,
    /// For a script's outermost loop in a function: its mentions of outer functions' variables, each
    /// with the number of loops around it.
    pub outer_reads: Vec<(Reference, u32)>,
}

/// A `for`, `while` or `do` loop.
#[derive(Debug)]
pub struct Loop {
    pub head: LoopHead,
    pub start: Option<Stmt>,
    pub test: Option<Expr>,
    pub update: Option<Expr>,
    pub body: Stmt,
    pub tests_first: bool,
    pub header_has_closures: bool,
    /// Covers the test, the update and the body.
    pub period: Period,
    pub body_period: Period,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iteration {
    Keys,
    Values,
    AwaitedValues,
}

#[derive(Debug)]
pub struct ForEach {
    pub head: LoopHead,
    pub iteration: Iteration,
    pub subject: Expr,
    pub target: Pattern,
    pub target_place: Place,
    pub body: Stmt,
}

#[derive(Debug)]
pub struct Switch {
    pub subject: Expr,
    pub scope: ScopeId,
    pub hoisted: Vec<Stmt>,
    pub cases: Vec<(Option<Expr>, Vec<Stmt>)>,
    /// Covers the cases' tests.
    pub period: Period,
}

#[derive(Debug)]
pub struct Catch {
    pub scope: ScopeId,
    pub target: Option<Pattern>,
    pub body: Stmt,
}

/// How much of `arguments` a function needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ArgumentsUse {
    #[default]
    None,
    /// Only `arguments.length`, so the variable holds the count.
    Length,
    /// Also `arguments[i]`, so the variable holds an array.
    Elements,
    Object,
}

#[derive(Debug)]
pub struct Function {
    pub name: Text,
    pub place: Place,
    pub source: Range<u32>,
    /// `FUNCTION_IS_*`
    pub flags: u32,
    pub length: u32,
    pub instance_slots: u32,
    /// Holds the parameters. Its parent is the scope that the closure is made in.
    pub scope: ScopeId,
    /// Runs before the parameters get their defaults: a base class defines its fields here.
    pub prologue: Option<Expr>,
    pub parameters: Vec<Element>,
    pub rest: Option<Pattern>,
    /// Holds the body's variables, if they must be apart from the parameters.
    pub body_scope: Option<ScopeId>,
    pub body: Vec<Stmt>,
    pub arguments_use: ArgumentsUse,
    /// Whether the elements of `arguments` alias the parameters.
    pub maps_arguments: bool,
    /// For a declaration, the variable that holds it.
    pub declared_as: Option<BindingId>,
    /// For a derived constructor, its `this` when it returns.
    pub final_this: Option<Reference>,
    /// No call of it starts before this time. `storage` finds it.
    pub first_call: u32,
}

impl Function {
    pub fn is(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub scopes: Vec<Scope>,
    pub bindings: Vec<Binding>,
    /// The code of each pattern that a literal has, with the flags that change it.
    pub matchers: IndexMap<(Text, u32), Unit>,
    pub is_builtins: bool,
    pub is_eval: bool,
    pub streams: crate::Streams,
    pub cell_count: u32,
}

impl Program {
    pub fn binding(&self, id: BindingId) -> &Binding {
        &self.bindings[id.0]
    }

    /// Whether the variable surely holds its first value, or a later one, at this mention.
    pub fn is_ready(&self, reference: Reference) -> bool {
        let ready = self.binding(reference.binding).ready;
        match reference.hoisted_in {
            None => ready.contains(reference.time),
            Some(function) => {
                ready.end == u32::MAX && self.functions[function.0].first_call >= ready.start
            }
        }
    }
}
