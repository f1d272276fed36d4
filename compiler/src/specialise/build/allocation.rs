//! New cells start out virtual, and are allocated only where something needs their address.

use super::memory::{Class, Place};
use super::{ALWAYS, Builder, Entry};
use crate::specialise::exits::ExitKind;
use crate::specialise::graph::{Operation, Val};
use crate::specialise::profile::Case;
use crate::specialise::types::Type;
use lateral_vm_shader::layout::*;
use lateral_vm_shader::opcodes::Op;
use lateral_vm_shader::runtime::Runtime;
use lateral_vm_shader::value::{Value, word};
use std::rc::Rc;

const MAX_VIRTUAL_WORDS: u32 = 160;
/// A block whose length is only known by chance is kept virtual up to this length.
pub const SHORT_BLOCK: u32 = 8;

fn object_header(class: u32, flags: u32, words: u32, shape: u32) -> u64 {
    word(
        KIND_OBJECT | class << OBJECT_CLASS_SHIFT | flags | words << OBJECT_SIZE_SHIFT,
        shape,
    )
}

impl Builder<'_> {
    /// The address of a virtual object that this instruction has allocated, or else the value.
    pub(super) fn resolve(&self, value: Val) -> Val {
        let allocated = self
            .state
            .allocated
            .iter()
            .find(|&&(object, _)| object == value);
        allocated.map_or(value, |&(_, address)| address)
    }

    pub(super) fn reserve_room(&mut self, words: u32) {
        let words = self.bits(words);
        self.attempt(ExitKind::NoRoom, "has_room($0)", &[words]);
        self.note_allocation();
    }

    pub(super) fn note_allocation(&mut self) {
        self.graph.allocates = true;
        let outermost = self.inner_loops().next().map(|scope| scope.key);
        if let Some(key) = outermost.filter(|_| self.launch().collects_in_loops) {
            let was_resumable = std::mem::replace(&mut self.assumption(key).is_resumable, true);
            self.assumptions.have_changed |= !was_resumable;
        }
    }

    /// Allocates the value if it is virtual, with all the virtual objects that it leads to.
    pub(super) fn real(&mut self, value: Val) -> Val {
        let value = self.resolve(value);
        if !self.state.objects.contains_key(&value) {
            return value;
        }
        let group = self.state.reachable([value].into_iter());
        let total = group.values().map(|words| words.len() as u32).sum();
        self.reserve_room(total);
        for (&object, words) in &group {
            let count = self.bits(words.len() as u32);
            let address = self.effect("take_room($0)", self.ty(object), &[count]);
            self.own_cells.insert(address);
            self.state.objects.remove(&object);
            self.state.replace(object, address);
            self.state.allocated.push((object, address));
        }
        for (&object, words) in &group {
            let address = self.resolve(object);
            let class = self
                .value_of(words[0])
                .filter(|header| header.tag() & KIND_MASK == KIND_OBJECT);
            let class = class.map(|header| header.tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK);
            for (index, &content) in (0..).zip(words.iter()) {
                let inputs = [address, self.bits(index), self.boxed(content)];
                self.statement("poke_new($0 + $1, $2)", &inputs);
                let kind = match (class, index) {
                    (Some(_), 0) => Class::HEADER,
                    (Some(_), OBJECT_PROTOTYPE) => Class::LINKS,
                    (Some(CLASS_ARRAY), ARRAY_ELEMENTS) => Class::ELEMENTS,
                    (Some(CLASS_ARRAY), ARRAY_LENGTH) => Class::LENGTH,
                    (Some(CLASS_OBJECT), OBJECT_FIELDS..)
                        if self.ty(content) != Type::Pointer(TAG_TOKEN) =>
                    {
                        Class::property(index)
                    }
                    _ => continue,
                };
                self.note_contents(Place::new(address, inputs[1], kind), self.resolve(content));
            }
        }
        self.resolve(value)
    }

    pub(super) fn allocate_all(&mut self) {
        self.state.drop_garbage();
        while let Some((&object, _)) = self.state.objects.last_key_value() {
            self.real(object);
        }
    }

    fn new_virtual(&mut self, tag: u32, header: u64, contents: &[Val]) -> Val {
        let contents: Vec<Val> = contents.iter().map(|&value| self.resolve(value)).collect();
        let words = [self.word(header)].into_iter().chain(contents).collect();
        let operation = Operation::Virtual(self.site(), tag);
        let object = self
            .graph
            .add(operation, Type::Pointer(tag), &[], Some(self.state.block));
        self.state.objects.insert(object, Rc::new(words));
        object
    }

    /// Holes follow the values.
    pub(super) fn new_block(&mut self, values: &[Val], length: u32) -> Val {
        let mut contents = values.to_vec();
        contents.resize(length as usize, self.literal(Value::HOLE));
        self.new_virtual(TAG_BLOCK, word(KIND_BLOCK, length), &contents)
    }

    /// `undefined` follows the fields.
    pub(super) fn new_object(
        &mut self,
        class: u32,
        shape: u32,
        prototype: Val,
        words: u32,
        fields: &[Val],
    ) -> Val {
        let undefined = self.undefined();
        let mut contents = [&[prototype, undefined], fields].concat();
        contents.resize(words as usize - 1, undefined);
        self.new_virtual(TAG_OBJECT, object_header(class, 0, words, shape), &contents)
    }

    fn new_array(&mut self, values: &[Val]) -> Val {
        let length = values.len() as u32;
        let block = match length {
            0 => self.literal(Value::tagged(TAG_BLOCK, EMPTY_BLOCK)),
            _ => self.new_block(values, length),
        };
        let (prototype, length) = (self.builtin(Runtime::ArrayPrototype), self.bits(length));
        self.new_object(
            CLASS_ARRAY,
            ARRAY_SHAPE,
            prototype,
            ARRAY_WORDS,
            &[block, length],
        )
    }

    fn new_closure(&mut self, record: u32, scope: Val) -> Val {
        let field = |field| self.machine.program(record + field);
        let (code, facts, length, name) = (
            field(RECORD_CODE),
            Value(field(RECORD_FLAGS)),
            field(RECORD_LENGTH),
            field(RECORD_NAME),
        );
        let (flags, shape) = match facts.payload() & FUNCTION_IS_PLAIN {
            0 => (OBJECT_CALLABLE, METHOD_SHAPE),
            _ => (
                OBJECT_CALLABLE | OBJECT_CONSTRUCTOR | OBJECT_PROTOTYPE_IN_SLOT,
                CONSTRUCTOR_SHAPE,
            ),
        };
        let contents = [
            self.builtin(Runtime::FunctionPrototype),
            self.undefined(),
            self.word(code),
            scope,
            self.bits(facts.tag()),
            self.literal(Value(length)),
            self.literal(Value(name)),
            self.literal(Value::HOLE),
        ];
        self.new_virtual(
            TAG_OBJECT,
            object_header(CLASS_FUNCTION, flags, FUNCTION_WORDS, shape),
            &contents,
        )
    }

    fn new_cell(&mut self, kind: Val, length: Val) -> Option<Val> {
        let length = self.wrapped(length);
        let Some(known_kind) = self.int_of(kind) else {
            return self
                .unsupported("it makes a cell of an unknown kind")
                .and(None);
        };
        if let Some(length @ ..=SHORT_BLOCK) =
            self.int_of(length).filter(|_| known_kind == KIND_BLOCK)
        {
            return Some(self.new_block(&[], length));
        }
        let tag = if known_kind <= KIND_BYTES {
            TAG_BLOCK
        } else {
            TAG_STRING
        };
        let header = self.compute("join($0, $1)", Type::ANY, &[kind, length]);
        let is_small = self.test("is_small_cell($0)", &[header]);
        self.guard_as(ExitKind::Routine, is_small)?;
        self.attempt(ExitKind::NoRoom, "has_room(cell_words($0))", &[header]);
        self.note_allocation();
        let cell = self.effect("new_cell($0)", Type::Pointer(tag), &[header]);
        self.own_cells.insert(cell);
        Some(cell)
    }

    pub(super) fn allocate(&mut self, op: Op) -> Option<()> {
        let (b, c, extra) = (self.operand(0), self.operand(1), self.instruction().extra);
        if extra >> if op == Op::NewScope { 0 } else { 16 } > MAX_VIRTUAL_WORDS {
            return self.unsupported("it makes a very large literal or scope");
        }
        let made = match op {
            Op::NewScope => self.new_block(&[b], extra),
            Op::NewClosure => self.new_closure(self.int_of(b)?, c),
            Op::Allocate => self.new_cell(b, c)?,
            Op::NewArray => {
                let values = self.listed(0);
                self.new_array(&values)
            }
            Op::NewObject => {
                let (values, prototype) = (self.listed(0), self.builtin(Runtime::ObjectPrototype));
                let slots = if values.is_empty() {
                    SPARE_SLOTS
                } else {
                    values.len() as u32
                };
                self.new_object(
                    CLASS_OBJECT,
                    self.int_of(b)?,
                    prototype,
                    OBJECT_FIELDS + slots,
                    &values,
                )
            }
            Op::PackArguments => {
                let (Entry::Inlined(count), Some(first)) = (self.frame().entry, self.int_of(b))
                else {
                    return self.unsupported("it takes any number of arguments");
                };
                let values: Vec<Val> = (first..count)
                    .map(|index| self.register(FRAME_ARGUMENTS + index))
                    .collect();
                self.new_array(&values)
            }
            _ => {
                return self.allocate_object();
            }
        };
        self.give(made)
    }

    fn allocate_object(&mut self) -> Option<()> {
        let listed = self.listed(0);
        let (class, spare) = (self.wrapped(listed[0]), self.wrapped(listed[2]));
        let seen = self.seen().cases.iter().filter_map(|case| match *case {
            Case::Made { class, spare } => Some((class, spare)),
            _ => None,
        });
        let known = self.int_of(class).zip(self.int_of(spare));
        let mut forms = known.map_or_else(|| seen.collect(), |form| vec![form]);
        forms.retain(|&(_, spare)| spare <= MAX_VIRTUAL_WORDS);
        self.dispatch_on(
            &forms,
            |builder, form| {
                let (seen_class, seen_spare) = (builder.bits(form.0), builder.bits(form.1));
                let alike = (
                    builder.is_equal(class, seen_class),
                    builder.is_equal(spare, seen_spare),
                );
                Some(builder.and(alike.0, alike.1))
            },
            |builder, &(class, spare), _| {
                let (shape, words) = (
                    ROOT_SHAPES + class * SHAPE_WORDS,
                    OBJECT_FIELDS + class_fields(class) + spare,
                );
                let object = builder.new_object(class, shape, listed[1], words, &[]);
                builder.give(object)
            },
        )
    }

    /// The length in the header of a block, bytes or a string.
    pub(super) fn cell_length(&mut self, cell: Val, proof: Val) -> Val {
        let header = self.fixed_word(cell, 0, proof);
        match self.value_of(header) {
            Some(header) => self.bits(header.payload()),
            None => self.unboxed(header, Type::NATURAL, ALWAYS),
        }
    }
}
