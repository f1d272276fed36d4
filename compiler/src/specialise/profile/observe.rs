//! Fills a profile from the states in which a watched interpreter stops. The kernel's
//! `sightings.wgsl` decides where it stops, so it must look at all that this file does.

use super::{Case, Codes, ContextId, MAX_CASES, Profile, Seen, Site, code_word_at, properties};
use crate::specialise::Machine;
use crate::specialise::types::Tags;
use lateral_vm_shader::bytecode::{Instruction, Operand};
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::{Extra, FieldA, Op};
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::Value;

/// A longer list of arguments is left to the interpreter.
const MAX_LISTED_ARGUMENTS: u32 = 64;

const MAX_FOLLOWED_FRAMES: usize = 2048;

/// A stopped interpreter.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub machine: &'a dyn Machine,
    pub stack: &'a [u64],
    pub base: u32,
    pub pc: u32,
    /// Whether it has just run the instruction before this one.
    pub follows_on: bool,
}

impl Step<'_> {
    fn register(&self, number: u32) -> Value {
        Value(self.stack[(self.base + number) as usize])
    }

    fn operand(&self, operand: Operand) -> Value {
        match operand {
            Operand::Register(register) => self.register(register.0.into()),
            Operand::Constant(_) => Value(self.machine.program(self.pc + 1)),
            Operand::Unused => Value::UNDEFINED,
        }
    }

    fn word(&self, address: u32) -> Value {
        Value(self.machine.heap(address))
    }
}

/// Follows one run of a region.
pub struct Observer {
    base: u32,
}

impl Observer {
    /// For a region whose own frame is at `base`.
    pub fn new(base: u32) -> Self {
        Self { base }
    }

    /// Notes what the last instruction gave, and what the next one is about to work on. Returns
    /// false if that is outside the region.
    pub fn observe(&self, profile: &mut Profile, codes: &mut Codes, step: Step) -> bool {
        let Some(context) = self.find_context(profile, codes, step) else {
            return false;
        };
        let code = profile.code(context);
        if !(code.pc(0)..code.pc(code.len())).contains(&step.pc) {
            return false;
        }
        let site = Site {
            context,
            at: code.index_of(step.pc),
        };
        let instruction = *code.instruction(site.at);
        if let Some(at) = site.at.checked_sub(1).filter(|_| step.follows_on) {
            note_result(profile, Site { context, at }, step);
        }
        let is_own_frame = context == 0 && step.base == self.base;
        if is_own_frame && !profile.extent().contains(&site.at) && !profile.contexts[0].is_recursive
        {
            return false;
        }
        if instruction.op == Op::JumpIfHostIsNear {
            profile.asks_for_host.get_or_insert(site);
        }
        let seen = profile.seen_mut(site);
        let before = summary(seen);
        note_operands(seen, &instruction, step);
        profile.version += u64::from(summary(seen) != before);
        true
    }

    fn find_context(
        &self,
        profile: &mut Profile,
        codes: &mut Codes,
        step: Step,
    ) -> Option<ContextId> {
        let mut calls = Vec::new();
        let mut base = step.base;
        while base != self.base {
            let link = step.stack[(base + FRAME_LINK) as usize];
            calls.push((base, link as u32 & LINK_PC_MASK));
            base -= u32::from((link >> LINK_WINDOW_SHIFT) as u16).clamp(1, base);
            if base < self.base || calls.len() > MAX_FOLLOWED_FRAMES {
                return None;
            }
        }
        calls.iter().rev().try_fold(0, |context, &(base, pc)| {
            let caller = profile.code(context);
            let is_in_caller = (caller.pc(0)..caller.pc(caller.len())).contains(&pc);
            let at = is_in_caller.then(|| caller.index_of(pc))?;
            let word = code_word_at(step.machine, step.stack, base);
            profile.descend(Site { context, at }, word, || {
                codes.get(step.machine, word as u32)
            })
        })
    }
}

/// Changes whenever the feedback does.
fn summary(seen: &Seen) -> impl PartialEq + use<> {
    let homes = seen.homes.map(|it| (it.in_arena, it.in_heap));
    (
        seen.operands,
        seen.result,
        seen.is_odd,
        seen.grows,
        homes,
        seen.cases.len(),
        seen.instance_slots,
    )
}

fn note_result(profile: &mut Profile, site: Site, step: Step) {
    let code = profile.code(site.context);
    let Some(register) = code
        .written(site.at)
        .filter(|_| profile.seen(site).is_some())
    else {
        return;
    };
    let result = step.register(register);
    let is_odd = match code.instruction(site.at).op {
        Op::Multiply | Op::Negate | Op::Remainder => result == Value::number(-0.0),
        Op::GetElement | Op::IteratorValue | Op::IteratorTake => result == Value::UNDEFINED,
        Op::GetPresent => result == Value::HOLE,
        _ => false,
    };
    let seen = profile.seen_mut(site);
    let before = summary(seen);
    seen.result |= Tags::of(result);
    seen.is_odd |= is_odd;
    profile.version += u64::from(summary(seen) != before);
}

impl Seen {
    fn note_home(&mut self, which: usize, cell: u32) {
        let homes = &mut self.homes[which];
        if cell >= ARENA_BASE {
            homes.in_arena = true;
        } else {
            (homes.in_heap, homes.latest) = (true, Some(cell));
        }
    }

    fn note_case(&mut self, case: Case) {
        if !self.cases.contains(&case) && self.cases.len() < MAX_CASES {
            self.cases.push(case);
        }
    }

    fn note_property(&mut self, step: Step, op: Op, receiver: u32, key: u32) {
        self.note_home(0, receiver);
        let visit = |prototype| self.note_home(1, prototype);
        if let Some(property) = properties::resolve(step.machine, op, receiver, key, visit) {
            self.note_case(Case::Property(property));
        }
    }

    /// Returns the class of an array or a typed array of numbers.
    fn note_indexed(&mut self, step: Step, value: Value) -> Option<u32> {
        let object = (value.tag() == TAG_OBJECT).then_some(value.payload())?;
        let class = step.word(object).tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK;
        if class != CLASS_ARRAY && !(CLASS_INT8..=CLASS_FLOAT64).contains(&class) {
            return None;
        }
        self.note_case(Case::Indexed(class));
        self.note_home(1, step.word(object + ARRAY_ELEMENTS).payload());
        Some(class)
    }

    fn note_element(&mut self, step: Step, op: Op, receiver: Value, key: Value) {
        let Some(index) = key.as_int() else {
            let has_name =
                matches!(key.tag(), TAG_STRING | TAG_SYMBOL) && receiver.tag() == TAG_OBJECT;
            let atom = if has_name {
                step.word(key.payload() + KEY_WORD).payload()
            } else {
                0
            };
            if atom != 0 && step.word(atom + KEY_WORD).tag() & KEY_NUMERIC == 0 {
                self.note_property(step, op, receiver.payload(), atom);
            }
            return;
        };
        if receiver.tag() == TAG_STRING && op == Op::GetElement {
            return self.note_case(Case::Text);
        }
        let Some(class) = self.note_indexed(step, receiver) else {
            return;
        };
        let is_outside = index as u32 >= step.word(receiver.payload() + ARRAY_LENGTH).payload();
        if class != CLASS_ARRAY {
            self.is_odd |= is_outside;
        } else if op.info().a == FieldA::Source {
            self.grows |= is_outside;
        } else {
            let block = step.word(receiver.payload() + ARRAY_ELEMENTS).payload();
            let element = (block + 1).wrapping_add(index as u32);
            self.is_odd |= index as u32 >= step.word(block).payload()
                || (step.machine.is_here(element) && step.word(element) == Value::HOLE);
        }
    }
}

fn note_operands(seen: &mut Seen, instruction: &Instruction, step: Step) {
    let (op, b, c) = (
        instruction.op,
        step.operand(instruction.b),
        step.operand(instruction.c),
    );
    seen.operands[0] |= Tags::of(b);
    seen.operands[1] |= Tags::of(c);
    if b.is_pointer() && b.tag() != TAG_TOKEN && op != Op::GetGlobal {
        seen.note_home(0, b.payload());
    }
    let builtin = |binding: Runtime| step.word(BUILTIN_CELLS + binding as u32).payload();
    match op {
        Op::Remainder => {
            seen.is_odd |=
                !(b.as_number().is_some_and(f64::is_sign_positive) && c.as_number() > Some(0.0))
        }
        Op::GetCell | Op::SetCell => seen.note_home(0, b.payload()),
        Op::GetCaptured => {
            let closure = step.register(FRAME_CALLEE).payload();
            seen.note_home(1, closure);
            seen.note_home(0, step.word(closure + FUNCTION_SCOPE).payload());
        }
        Op::GetGlobal => seen.note_property(step, op, builtin(Runtime::GlobalObject), b.payload()),
        Op::GetLength if b.tag() == TAG_STRING => seen.note_case(Case::Text),
        Op::GetLength if seen.note_indexed(step, b).is_some() => {}
        Op::GetProperty if b.tag() == TAG_STRING => {
            seen.note_property(step, op, builtin(Runtime::StringPrototype), c.payload());
        }
        Op::GetLength | Op::GetProperty | Op::SetProperty | Op::DefineProperty
            if b.tag() == TAG_OBJECT =>
        {
            seen.note_property(step, op, b.payload(), c.payload());
        }
        Op::GetElement
        | Op::GetPresent
        | Op::IteratorValue
        | Op::IteratorTake
        | Op::SetElement
        | Op::DefineElement => {
            seen.note_element(step, op, b, c);
        }
        Op::AllocateObject => {
            let [class, spare] = [0, 2].map(|index| {
                step.register((instruction.extra & 0xFFFF) + index)
                    .payload()
            });
            seen.note_case(Case::Made { class, spare });
        }
        Op::OpenIterator | Op::Append => drop(seen.note_indexed(step, b)),
        _ => {}
    }
    if matches!(op, Op::Construct | Op::ConstructList) && c.tag() == TAG_OBJECT {
        let slots = step.word(c.payload() + FUNCTION_INSTANCE_SLOTS);
        seen.note_home(1, c.payload());
        seen.instance_slots = seen.instance_slots.max(slots.as_int().unwrap_or(0) as u32);
    }
    if matches!(op, Op::CallList | Op::ConstructList) && op.info().extra == Extra::Register {
        let count = step
            .word(step.register(instruction.extra).payload() + ARRAY_LENGTH)
            .payload();
        if count <= MAX_LISTED_ARGUMENTS {
            seen.note_case(Case::Count(count));
        }
    }
}
