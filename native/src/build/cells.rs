//! New cells. Each stays virtual until something needs its address.

use super::memory::{CLASS_BITS, CODE, HEADER, PROTOTYPE, SCOPE};
use super::*;

/// A longer block is allocated at once.
const MAX_VIRTUAL_WORDS: u32 = 24;
/// A longer literal is left to the interpreter's routine.
const MAX_LITERAL_VALUES: usize = 256;

pub fn object_header(class: u32, flags: u32, words: u32, shape: u32) -> Value {
    let bits = KIND_OBJECT | class << OBJECT_CLASS_SHIFT | flags | words << OBJECT_SIZE_SHIFT;
    Value(word(bits, shape))
}

impl Builder<'_> {
    /// The allocated cell in place of one that was virtual when this instruction began.
    pub fn resolved(&self, value: Val) -> Val {
        let allocated = self.state.allocated.iter().find(|&&(it, _)| it == value);
        allocated.map_or(value, |&(_, cell)| cell)
    }

    /// The virtual cells that these values lead to.
    pub fn reachable(&self, values: impl Iterator<Item = Val>) -> Vec<(Val, Arc<Vec<Val>>)> {
        let is_virtual = |value: &Val| self.graph[*value].op == Op::Virtual;
        let mut work: Vec<Val> = values.filter(is_virtual).collect();
        let mut found: Vec<(Val, Arc<Vec<Val>>)> = Vec::new();
        while let Some(cell) = work.pop() {
            let is_new = found.iter().all(|&(it, _)| it != cell);
            if let Some(words) = self.state.words(cell).filter(|_| is_new) {
                work.extend(words.iter().copied().filter(is_virtual));
                found.push((cell, Arc::clone(words)));
            }
        }
        found.sort_by_key(|&(cell, _)| cell);
        found
    }

    fn new_cell(&mut self, tags: Tags, words: Vec<Val>) -> Val {
        let cell = self.add_to(ENTRY, Op::Virtual, &[], Type::tagged(tags));
        let kind = u32::from(tags.0) << 16 | words.len() as u32;
        self.origins.insert(cell, (self.site(), kind));
        let words = words.iter().map(|&it| self.resolved(it)).collect();
        self.state.virtuals.push((cell, Arc::new(words)));
        cell
    }

    /// Built-ins keep addresses across whatever would not allocate in the interpreter.
    fn may_collect(&self) -> bool {
        use Bytecode::*;
        let allocates = matches!(
            self.instruction().op,
            Append | SetElement | SetProperty | DefineElement | DefineProperty | Construct
        );
        let returns = self.instruction().op == Return && self.frames.len() == 1;
        !self.in_builtin() || allocates || returns
    }

    fn allocation(&mut self, op: Op, inputs: &[Val], tags: Tags) -> Val {
        // An earlier checkpoint may hold a raw word, which the collector must not see.
        self.state.checkpoint = None;
        let cell = self.effect_or_exit(op, inputs, Type::tagged(tags), Reason::Routine);
        self.forget(0);
        self.state.youngest = None;
        cell
    }

    /// Allocates the value if it is virtual, together with all that it leads to.
    pub fn escape(&mut self, value: Val) -> Val {
        let value = self.resolved(value);
        if self.graph[value].op != Op::Virtual {
            return value;
        }
        let mut cells = self.reachable([value].into_iter());
        cells.sort_by_key(|&(cell, _)| cell != value);
        let total = cells.iter().map(|(_, words)| words.len() as u32).sum();
        let op = match self.may_collect() {
            true => Op::Allocate(total),
            false => Op::AllocateQuietly(total),
        };
        let first = self.allocation(op, &[], self.tags(value));
        let mut offset = 0;
        for (cell, words) in &cells {
            let allocated = match offset {
                0 => first,
                _ => self.effect(Op::Inner(offset), &[first], self.ty(*cell)),
            };
            self.state.allocated.push((*cell, allocated));
            offset += words.len() as u32;
        }
        (self.state.virtuals).retain(|(cell, _)| cells.iter().all(|(it, _)| it != cell));
        for holder in self.state.holders().collect::<Vec<_>>() {
            let held = self.state.held(holder).unwrap_or(DEAD);
            if self.graph[held].op == Op::Virtual && self.resolved(held) != held {
                self.state.hold(holder, self.resolved(held));
            }
        }
        for (cell, words) in &cells {
            self.initialise(self.resolved(*cell), words);
        }
        self.state.youngest = Some(first);
        first
    }

    fn initialise(&mut self, cell: Val, words: &[Val]) {
        let address = self.start_of(cell);
        let words: Vec<Val> = words.iter().map(|&it| self.boxed(it)).collect();
        for (number, &word) in (0..).zip(&words) {
            let store = Op::Store(Place::word(number, Alias::RAW));
            self.effect(store, &[cell, address[1], address[2], word], Type::NOTHING);
        }
        if self.conditions.in_lane {
            let yes = self.boolean(true);
            for op in [Op::IsOwn, Op::IsUntracked(false), Op::IsUntracked(true)] {
                self.remember(op, &[cell], yes);
            }
        }
        let header = self.graph.constant(words[0]).map(Value);
        let Some(header) = header.filter(|_| self.tags(cell) == Tags::OBJECT) else {
            return;
        };
        let class_bits = self.int(header.tag() as i32);
        let mut known = vec![(HEADER, words[0]), (CLASS_BITS, class_bits)];
        known.push((PROTOTYPE, words[OBJECT_PROTOTYPE as usize]));
        if header.tag() >> OBJECT_CLASS_SHIFT & OBJECT_CLASS_MASK == CLASS_FUNCTION {
            known.extend([CODE, SCOPE].map(|place| (place, words[place.bytes as usize / 8])));
        }
        for (place, value) in known {
            self.remember_word(place, address, value);
        }
    }

    /// An object whose words after its spill are `fields`, and then `undefined`.
    pub fn new_object(&mut self, header: Value, prototype: Val, fields: &[Val]) -> Val {
        let undefined = self.literal(Value::UNDEFINED);
        let mut words = vec![self.word(header), prototype, undefined];
        words.extend(fields);
        words.resize((header.tag() >> OBJECT_SIZE_SHIFT) as usize, undefined);
        self.new_cell(Tags::OBJECT, words)
    }

    pub fn new_block(&mut self, values: &[Val]) -> Val {
        let mut words = vec![self.word(Value::tagged(KIND_BLOCK, values.len() as u32))];
        words.extend(values);
        self.new_cell(Tags::BLOCK, words)
    }

    pub fn array_over(&mut self, block: Val, length: Val) -> Val {
        let header = object_header(CLASS_ARRAY, 0, ARRAY_WORDS, ARRAY_SHAPE);
        let prototype = self.runtime(Runtime::ArrayPrototype);
        self.new_object(header, prototype, &[block, length])
    }

    pub fn new_array(&mut self, values: &[Val]) -> Val {
        let block = match values {
            [] => self.word(Value::tagged(TAG_BLOCK, EMPTY_BLOCK)),
            _ => self.new_block(values),
        };
        let length = self.int(values.len() as i32);
        self.array_over(block, length)
    }

    /// A cell of a size that is not known, with this header and all its other words the same.
    pub fn filled_cell(&mut self, words: Val, header: Val, filler: Value, tags: Tags) -> Val {
        let filler = self.word(filler);
        self.allocation(Op::AllocateFilled, &[words, header, filler], tags)
    }

    /// What the intrinsic `__allocate` makes.
    pub fn allocate(&mut self, kind: u32, length: Val) -> Val {
        let kind_bits = self.int(kind as i32);
        let header = self.compute(Op::Join, &[kind_bits, length], Type::BITS);
        let hole = self.word(Value::HOLE);
        let known = self.constant_int(length).map(|it| it as u32);
        let (first, shift, filler, tags) = match (kind, known) {
            (KIND_PAIR, _) => {
                let no_key = self.word(Value(0));
                return self.new_cell(Tags::STRING, vec![header, no_key, hole, hole]);
            }
            (KIND_BLOCK, Some(few @ ..MAX_VIRTUAL_WORDS)) => {
                return self.new_block(&vec![hole; few as usize]);
            }
            (KIND_BLOCK, _) => (1, 0, Value::HOLE, Tags::BLOCK),
            (KIND_BYTES, _) => (1, 3, Value(0), Tags::BLOCK),
            _ => (STRING_UNITS as i32, 2, Value(0), Tags::STRING),
        };
        let [rounding, shift] = [((first + 1) << shift) - 1, shift].map(|it| self.int(it));
        let rounded = self.compute(Op::Add, &[length, rounding], Type::INT);
        let words = self.compute(Op::ShiftRightUnsigned, &[rounded, shift], Type::NATURAL);
        self.filled_cell(words, header, filler, tags)
    }

    pub fn make_cell(&mut self) -> Flow {
        let Instruction { op, extra, .. } = self.instruction();
        let is_literal = matches!(op, Bytecode::NewObject | Bytecode::NewArray);
        if (if is_literal { extra >> 16 } else { extra }) as u16 as usize > MAX_LITERAL_VALUES
            && op != Bytecode::AllocateObject
        {
            return self.step();
        }
        let cell = match op {
            Bytecode::NewArray => {
                let values = self.listed(0);
                self.new_array(&values)
            }
            Bytecode::NewObject => {
                let values = self.listed(0);
                let slots = Some(values.len() as u32).filter(|&count| count > 0);
                let words = OBJECT_FIELDS + slots.unwrap_or(SPARE_SLOTS);
                let shape = self.linked_constant().payload();
                let prototype = self.runtime(Runtime::ObjectPrototype);
                let header = object_header(CLASS_OBJECT, 0, words, shape);
                self.new_object(header, prototype, &values)
            }
            Bytecode::NewScope => {
                let mut values = vec![self.word(Value::HOLE); extra as usize];
                values[0] = self.b();
                self.new_block(&values)
            }
            Bytecode::NewClosure => self.new_closure(),
            Bytecode::AllocateObject => {
                let operands = self.listed(0);
                let known = [0, 2].map(|it| self.constant_int(operands[it]).map(|it| it as u32));
                let [Some(class), Some(spare @ ..MAX_VIRTUAL_WORDS)] = known else {
                    return self.step();
                };
                let words = OBJECT_FIELDS + class_fields(class) + spare;
                let header = object_header(class, 0, words, ROOT_SHAPES + class * SHAPE_WORDS);
                self.new_object(header, operands[1], &[])
            }
            _ => {
                let (kind, length) = (self.b(), self.c());
                let Some(kind) = self.constant_int(kind) else {
                    return self.step();
                };
                let length = self.low(length);
                self.allocate(kind as u32, length)
            }
        };
        self.give(cell)
    }

    fn new_closure(&mut self) -> Val {
        let record = self.linked_constant().payload();
        let machine = self.machine;
        let field = |word| Value(machine.program(record + word));
        let (flags, shape) = match field(RECORD_FLAGS).payload() & FUNCTION_IS_PLAIN {
            0 => (0, METHOD_SHAPE),
            _ => (
                OBJECT_CONSTRUCTOR | OBJECT_PROTOTYPE_IN_SLOT,
                CONSTRUCTOR_SHAPE,
            ),
        };
        let header = object_header(
            CLASS_FUNCTION,
            OBJECT_CALLABLE | flags,
            FUNCTION_WORDS,
            shape,
        );
        // A closure that captures nothing is given its maker, which need not be kept for that.
        let scope = match self.instruction().c {
            Operand::Register(it) if u32::from(it.0) == FRAME_CALLEE => self.word(Value::UNDEFINED),
            _ => self.c(),
        };
        let fields = [
            self.word(field(RECORD_CODE)),
            scope,
            self.int(field(RECORD_FLAGS).tag() as i32),
            self.literal(field(RECORD_LENGTH)),
            self.word(field(RECORD_NAME)),
            self.word(Value::HOLE),
        ];
        let prototype = self.runtime(Runtime::FunctionPrototype);
        self.new_object(header, prototype, &fields)
    }
}
