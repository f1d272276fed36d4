//! The WGSL of each operation. An int is its bits in a `u32`, and a wide whole number in a `u64`.

use super::statements::Writer;
use crate::graph::{Node, Val};
use crate::ops::{Callee, Op, Relation};
use crate::places::{Alias, Place, Space, Width};
use crate::types::{Rep, Tags, Type};
use lateral_vm_shader::feedback::TAG_DOUBLE;
use lateral_vm_shader::lane::WHOLE_VALUE;
use lateral_vm_shader::layout::*;

pub fn type_name(rep: Rep) -> &'static str {
    match rep {
        Rep::Int => "u32",
        Rep::Float => "Real",
        Rep::Bool => "bool",
        _ => "u64",
    }
}

/// Whether a word that has one of the tags `known` has one of those `wanted`.
fn has_tag(word: &str, known: Tags, wanted: Tags) -> String {
    let (yes, no) = (known & wanted, known - wanted);
    if yes == Tags::NONE || no == Tags::NONE {
        return (no == Tags::NONE).to_string();
    }
    let first = |tags: Tags| TAG_DOUBLE + tags.0.trailing_zeros();
    let last = |tags: Tags| TAG_DOUBLE + tags.0.ilog2();
    match (yes.only(), no.only()) {
        (Some(tag), _) => format!("high({word}) == {tag:#x}u"),
        (_, Some(tag)) => format!("high({word}) != {tag:#x}u"),
        _ if last(yes) < first(no) => format!("high({word}) <= {:#x}u", last(yes)),
        _ if first(yes) > last(no) => format!("high({word}) >= {:#x}u", first(yes)),
        _ => format!("has_tags({word}, {}u)", yes.0),
    }
}

fn compare(relation: Relation, rep: Rep, a: &str, b: &str) -> String {
    match (relation, rep) {
        (Relation::Equal, Rep::Float) => format!("real_equal({a}, {b})"),
        (Relation::Less, Rep::Float) => format!("real_less({a}, {b})"),
        (_, Rep::Float) => format!("real_less_equal({a}, {b})"),
        (Relation::Equal, _) => format!("{a} == {b}"),
        (Relation::Below, _) => format!("({a} < {b})"),
        (Relation::Less, Rep::Int) => format!("int_less({a}, {b})"),
        (Relation::LessEqual, Rep::Int) => format!("int_less_equal({a}, {b})"),
        (Relation::Less, _) => format!("wide_less({a}, {b})"),
        (Relation::LessEqual, _) => format!("!wide_less({b}, {a})"),
    }
}

/// An operation that only computes. `ty` is that of its first operand, and `b` is its last.
fn expression(op: Op, ty: Type, a: &str, b: &str) -> String {
    use Op::*;
    let call = |name: &str| format!("{name}({a})");
    let binary = |name: &str| format!("{name}({a}, {b})");
    let infix = |operator: &str| format!("{a} {operator} {b}");
    match (op, ty.rep) {
        (Add, Rep::Float) => binary("real_add"),
        (Subtract, Rep::Float) => binary("real_sub"),
        (Multiply, Rep::Float) => binary("real_mul"),
        (Divide, _) => binary("real_div"),
        (Remainder, Rep::Float) => binary("real_remainder"),
        (Min | Max, Rep::Float) => format!("real_extreme({a}, {b}, {})", op == Max),
        (Negate, _) => call("real_negate"),
        (Abs, Rep::Float) => call("real_abs"),
        (Sqrt, _) => call("real_sqrt"),
        (Floor, _) => call("real_floor"),
        (Add | CheckedAdd, _) => infix("+"),
        (Subtract | CheckedSubtract, _) => infix("-"),
        (Multiply | CheckedMultiply, Rep::Int) => binary("int_product"),
        (Multiply | CheckedMultiply, _) => binary("wide_product"),
        (Remainder, _) => infix("%"),
        (Quotient, _) => binary("int_quotient"),
        (Min, Rep::Int) => binary("int_min"),
        (Max, Rep::Int) => binary("int_max"),
        (Min, _) => format!("select({b}, {a}, wide_less({a}, {b}))"),
        (Max, _) => format!("select({a}, {b}, wide_less({a}, {b}))"),
        (Abs, Rep::Int) => call("magnitude"),
        (Abs, _) => call("wide_magnitude"),
        (And, _) => infix("&"),
        (Or, _) => infix("|"),
        (Xor, Rep::Bool) => infix("!="),
        (Xor, _) => infix("^"),
        (ShiftLeft, _) => format!("{a} << ({b} & 31u)"),
        (ShiftRight, _) => format!("shift_right({a}, {b} & 31u)"),
        (ShiftRightUnsigned, _) => format!("{a} >> ({b} & 31u)"),
        (LeadingZeros, _) => call("countLeadingZeros"),
        (Compare(relation), rep) => compare(relation, rep, a, b),
        (Not, _) => format!("!{a}"),
        (HasTag(wanted), _) => has_tag(a, ty.tags, wanted),
        (IsTruthy, _) => match ty.tags - (Tags::INT | Tags::NULLISH | Tags::BOOLEAN | Tags::HOLE) {
            Tags::NONE | Tags::OBJECT => format!("low({a}) != 0u"),
            _ => call("is_truthy"),
        },
        (IsOwn, _) => format!("low({a}) >= ARENA_BASE"),
        (Same, _) => binary("is_same_value"),
        (Likeness, _) => binary("compare_values"),
        (IsText(length, units), _) => format!("is_text({a}, {length}u, {units:#x}lu)"),
        (TypeOf, _) => format!("join(TAG_STRING, type_name({a}))"),
        (Box, Rep::Int) => call("box_bits"),
        (Box, Rep::Bool) => call("box_boolean"),
        (Box, _) => call("box_wide"),
        (Low | Address, _) | (ToInt, Rep::Wide) => call("low"),
        (High, _) => call("high"),
        (Join, _) => binary("join"),
        (AsFloat, _) => call("real"),
        (AsBits, _) => call("bits_of"),
        (ToFloat, Rep::Float) | (ToInt, Rep::Int) | (ToWide, Rep::Wide) => a.to_owned(),
        (ToFloat, Rep::Int) => call("real_of_int"),
        (ToFloat, Rep::Bool) => format!("real_of_int(u32({a}))"),
        (ToFloat, Rep::Wide) => call("real_of_wide"),
        (ToFloat, _) if !ty.tags.is_within(Tags::NUMBER) => call("real_of_primitive"),
        (ToFloat | CheckedFloat, _) => call("real_of"),
        (ToInt, Rep::Bool) => call("u32"),
        (ToInt, Rep::Float) => call("wrap_real"),
        (ToInt, _) => format!("select(low({a}), wrap_real(real({a})), is_double({a}))"),
        (ToWide, Rep::Float) => call("wide_of_real"),
        (ToWide, _) => call("widen"),
        (ToUnsigned, _) => call("u64"),
        (Clamp, _) => format!("float_clamp_to_u8(bits_of({a}))"),
        (ToSingleBits, _) => format!("float_to_f32(bits_of({a}))"),
        (FromSingleBits, _) => call("real_of_single"),
        (ShapeFind, _) => format!("search_shape({a}, {b}, 0u, true)"),
        (FindProperty, _) => binary("find_plain_property"),
        _ => unreachable!("the GPU's code has no {op:?} of a {:?}", ty.rep),
    }
}

/// Where an access goes: a word that varies, a fixed number of words more, and a byte of that word.
struct Access {
    start: String,
    words: u32,
    byte: String,
}

impl Access {
    fn word(&self) -> String {
        format!("{} + {}u", self.start, self.words)
    }
}

impl Writer<'_> {
    /// Lanes that race can change where shapes lie from run to run. So headers go in a table, and the
    /// cache still knows the text.
    pub fn constant(&mut self, bits: u64, ty: Type) -> String {
        match ty.rep {
            Rep::Int => format!("{}u", bits as u32),
            Rep::Bool => (bits != 0).to_string(),
            Rep::Float => format!("real({bits:#x}lu)"),
            _ if ty == Type::BITS && (bits >> 32) as u32 & KIND_MASK == KIND_OBJECT => {
                let known = self.headers.iter().position(|&it| it == bits);
                self.headers.extend(known.is_none().then_some(bits));
                format!(
                    "peek_at(launch.headers, {}u)",
                    known.unwrap_or(self.headers.len() - 1)
                )
            }
            _ => format!("{bits:#x}lu"),
        }
    }

    pub fn double_bits(&self, double: &str) -> String {
        match self.graph.has_odd_nans {
            true => format!("without_odd_nan(bits_of({double}))"),
            false => format!("bits_of({double})"),
        }
    }

    fn exit_unless(&mut self, test: impl std::fmt::Display, node: &Node) {
        let exit = self.exit(node.exit);
        self.line(format_args!("if !({test}) {{ {exit} }}"));
    }

    /// An operand of an address, unless it is zero.
    fn part_of_address(&mut self, node: &Node, number: usize) -> Option<String> {
        let input = *node.inputs.get(number)?;
        match self.graph[input].op {
            Op::Constant(0) => None,
            Op::ClaimWrite(..) => Some(format!("low({})", self.value(input))),
            _ => Some(self.value(input)),
        }
    }

    fn access(&mut self, place: Place, node: &Node) -> Access {
        let cell =
            (place.space == Space::Heap).then(|| format!("low({})", self.value(node.inputs[0])));
        let [offset, index] = [1, 2].map(|number| self.part_of_address(node, number));
        let (size, words, byte) = (place.width.bytes(), place.bytes / 8, place.bytes % 8);
        let mut terms = Vec::from_iter(cell);
        let mut byte = format!("{byte}u");
        if size == 8 {
            terms.extend(
                offset
                    .map(|it| format!("({it} >> 3u)"))
                    .into_iter()
                    .chain(index),
            );
        } else if offset.is_some() || index.is_some() {
            let scaled = index.map(|it| format!("{it} * {size}u"));
            let parts: Vec<_> = offset.into_iter().chain(scaled).chain([byte]).collect();
            let bytes = self.bind(parts.join(" + "));
            terms.push(format!("({bytes} >> 3u)"));
            byte = format!("({bytes} & 7u)");
        }
        let start = match &terms[..] {
            [] => "0u".to_owned(),
            [only] => only.clone(),
            _ => self.bind(terms.join(" + ")),
        };
        Access { start, words, byte }
    }

    /// The slot of a place in a frame.
    fn slot_of(&self, place: Place) -> u32 {
        let is_outgoing = place.space == Space::Outgoing;
        place.bytes / 8 + u32::from(is_outgoing) * self.function.storage.outgoing
    }

    fn claim(&mut self, place: Place, access: &Access, kind: u32, node: &Node) {
        let (byte, bytes) = match place.alias {
            Alias::TYPED => (&*access.byte, place.width.bytes()),
            _ => ("0u", WHOLE_VALUE),
        };
        let word = access.word();
        self.exit_unless(
            format_args!("may_use({word}, {byte}, {bytes}u, {kind}u)"),
            node,
        );
    }

    fn load(&mut self, place: Place, node: &Node) -> String {
        if place.space == Space::Pages {
            return format!("page_flags({})", self.value(node.inputs[2]));
        }
        let access = self.access(place, node);
        match node.op {
            Op::LoadShared(_) => self.claim(place, &access, 0, node),
            Op::LoadUntracked(_) => {
                self.exit_unless(format_args!("!has_marks_on({})", access.word()), node);
            }
            _ => {}
        }
        let Access { start, words, byte } = &access;
        let word = match place.space {
            Space::Heap if matches!(node.op, Op::LoadShared(_)) => "peek(claimed_at)".to_owned(),
            Space::Heap => format!("peek_at({start}, {words}u)"),
            Space::Program => format!("program[{}]", access.word()),
            Space::Stack => format!("slot({})", access.word()),
            _ => format!("local(f, {}u)", self.slot_of(place)),
        };
        let size = place.width.bytes();
        let part = match (node.op, place.alias) {
            (Op::LoadShared(_), Alias::TYPED) => {
                format!(
                    "claimed_part({}, claimed_at, {byte}, {size}u)",
                    access.word()
                )
            }
            _ => format!("part_of({word}, {byte}, {size}u)"),
        };
        let unused_bits = 32 - 8 * size.min(4);
        match place.width {
            Width::Word => word,
            Width::F64 => format!("real_of_element({word})"),
            Width::F32 => format!("real_of_single({part})"),
            Width::I8 | Width::I16 => {
                format!("shift_right({part} << {unused_bits}u, {unused_bits}u)")
            }
            _ => part,
        }
    }

    /// Where a store goes, if it follows a claim.
    fn claimed_word(&mut self, node: &Node) -> Option<String> {
        let claim = node.inputs[1];
        matches!(self.graph[claim].op, Op::ClaimWrite(..))
            .then(|| format!("high({})", self.value(claim)))
    }

    fn store(&mut self, place: Place, node: &Node) -> String {
        let (access, mut value) = (self.access(place, node), self.value(node.inputs[3]));
        match place.width {
            Width::F64 => value = format!("bits_of({value})"),
            Width::F32 => value = format!("float_to_f32(bits_of({value}))"),
            _ => {}
        }
        let (Access { start, words, byte }, word) = (&access, access.word());
        match (self.claimed_word(node), place.width.bytes()) {
            (Some(kept_at), 8) => return format!("poke({kept_at}, {value});"),
            (Some(kept_at), 4) => {
                return format!("store_claimed_half({word}, {kept_at}, {byte}, {value});");
            }
            (Some(kept_at), size) => {
                return format!("store_claimed_part({word}, {kept_at}, {byte}, {size}u, {value});");
            }
            (None, _) => {}
        }
        // What a collection has moved out of the arena has come through a home.
        let is_new = matches!(
            self.graph[node.inputs[0]].op,
            Op::Allocate(_) | Op::AllocateQuietly(_) | Op::Inner(_)
        ) && self.is_made_here(node.inputs[0]);
        match (place.space, place.width.bytes()) {
            (Space::Heap, 8) if is_new => format!("poke_new_at({start}, {words}u, {value});"),
            (Space::Heap, 8) => format!("poke_at({start}, {words}u, {value});"),
            (Space::Heap, size) => format!("store_own_part({word}, {byte}, {size}u, {value});"),
            (Space::Stack, _) => format!("set_slot({word}, {value});"),
            _ => format!("set_local(f, {}u, {value});", self.slot_of(place)),
        }
    }

    fn call(&mut self, callee: Callee, node: &Node, continuation: u32) {
        let record = self.graph.constant(self.graph.root(node.inputs[0]));
        let next = match (callee, record.and_then(|it| self.entries.get(&(it as u32)))) {
            (Callee::Suspended, _) => "RESUMES".to_owned(),
            (_, Some(segment)) => format!("{segment}u"),
            (_, None) => {
                let record = self.value(node.inputs[0]);
                self.line(format_args!("called = {record};"));
                "CALLS".to_owned()
            }
        };
        let outgoing = self.function.storage.outgoing;
        self.line(format_args!(
            "push_frame(f, {outgoing}u, {continuation}u);\nreturn {next};"
        ));
    }

    /// The operations on memory and frames. Gives false for any other.
    fn effect(&mut self, part: usize, value: Val) -> bool {
        let (node, outgoing) = (&self.graph[value], self.function.storage.outgoing);
        match node.op {
            Op::Load(place)
            | Op::LoadShared(place)
            | Op::LoadUntracked(place)
            | Op::Reload(place) => {
                let loaded = self.load(place, node);
                self.define(value, loaded);
            }
            Op::Store(place) => {
                let store = self.store(place, node);
                self.line(store);
            }
            Op::ClaimWrite(place, kind) => {
                let access = self.access(place, node);
                self.claim(place, &access, kind, node);
                let offset = self.value(node.inputs[1]);
                self.define(value, format_args!("join(claimed_at, {offset})"));
            }
            Op::Barrier(place) => {
                let word =
                    (self.claimed_word(node)).unwrap_or_else(|| self.access(place, node).word());
                let stored = self.value(node.inputs[3]);
                self.line(format_args!("remember({word}, {stored});"));
            }
            Op::Call(_) | Op::Step(..) => {
                let continuation = self.function.segment_of(part + 1);
                if let Some(exit) = node.exit {
                    self.exits.add(self.function, exit, Some(continuation));
                }
                match node.op {
                    Op::Call(callee) => self.call(callee, node, continuation),
                    Op::Step(pc, _) => {
                        self.line(format_args!(
                            "return step_at({pc}u, {outgoing}u, {continuation}u);"
                        ));
                    }
                    _ => {}
                }
            }
            Op::Tick if self.function.layout.may_exit(self.graph, part, value) => {
                self.exit_unless("spend_fuel()", node);
            }
            Op::Tick => {}
            _ => return false,
        }
        true
    }

    pub fn operation(&mut self, part: usize, value: Val) {
        if self.effect(part, value) {
            return;
        }
        let (node, outgoing) = (&self.graph[value], self.function.storage.outgoing);
        let inputs: Vec<String> = node.inputs.iter().map(|&it| self.value(it)).collect();
        let (a, b) = (
            inputs.first().map_or("", |it| it),
            inputs.last().map_or("", |it| it),
        );
        let ty = node
            .inputs
            .first()
            .map_or(Type::NOTHING, |&it| self.graph[it].ty);
        let tagged = |address: String| {
            format!(
                "join({:#x}u, {address})",
                node.ty.tags.only().unwrap_or_default()
            )
        };
        let result = match node.op {
            Op::Guard => return self.exit_unless(a, node),
            Op::Select => format!("select({b}, {}, {a})", inputs[1]),
            Op::Box if ty.rep == Rep::Float && ty.tags.meets(Tags::INT) => {
                format!("narrow({})", self.double_bits(a))
            }
            Op::Box if ty.rep == Rep::Float => self.double_bits(a),
            Op::ShapeNext => format!("search_shape({a}, {}, {b}, false)", inputs[1]),
            Op::CopyWords => {
                let [target, source] =
                    [0, 2].map(|it| format!("low({}) + {}", inputs[it], inputs[it + 1]));
                return self.exit_unless(
                    format_args!("copy_own_words({target}, {source}, {b})"),
                    node,
                );
            }
            Op::CopyUnits => {
                let [target, source] =
                    [0, 2].map(|it| format!("low({}), {}", inputs[it], inputs[it + 1]));
                return self.line(format_args!("copy_units({target}, {source}, {b});"));
            }
            Op::Allocate(words) => tagged(format!("take_room({words}u)")),
            Op::AllocateQuietly(words) => {
                self.exit_unless(format_args!("has_room({words}u)"), node);
                tagged(format!("take_room({words}u)"))
            }
            Op::AllocateFilled => tagged(format!("new_filled_cell({})", inputs.join(", "))),
            Op::Inner(words) => tagged(format!("low({a}) + {words}u")),
            Op::Link(bits, base) => {
                let bits = bits
                    | u64::from(outgoing - base) << LINK_WINDOW_SHIFT
                    | 1 << LINK_COMPILED_SHIFT;
                format!("{bits:#x}lu | (u64({a}) << LINK_COUNT_SHIFT)")
            }
            Op::Spread => {
                let first = outgoing + FRAME_ARGUMENTS;
                return self.exit_unless(
                    format_args!("spread_arguments(low({a}), {b}, {first}u)"),
                    node,
                );
            }
            Op::Pack(first) => {
                return self.line(format_args!("pack_arguments(low({a}), {first}u);"));
            }
            Op::FrameBase => "base".to_owned(),
            op => expression(op, ty, a, b),
        };
        let check = match (node.op, ty.rep) {
            (Op::CheckedAdd, _) => format!("is_exact_sum({a}, {b})"),
            (Op::CheckedSubtract, _) => format!("is_exact_difference({a}, {b})"),
            (Op::CheckedMultiply, Rep::Int) => format!("fits_int(exact_product({a}, {b}))"),
            (Op::CheckedMultiply, _) => format!("is_small_product({a}, {b})"),
            (Op::CheckedFloat, _) => format!("is_number({a})"),
            _ => return self.define(value, result),
        };
        self.exit_unless(check, node);
        self.define(value, result);
    }
}
