//! Writes each segment as a WGSL function, which returns what the lane does next.
//!
//! A jump to a part that follows sets `at`, and falls out of the statements in between.

use super::Function;
use super::nesting::Nesting;
use super::operations::type_name;
use super::recipes::Exits;
use super::segments::Start;
use super::storage::Kept;
use crate::graph::{BlockId, End, ExitId, Graph, Val};
use crate::ops::Op;
use crate::types::Rep;
use lateral_vm_shader::lane::FIRST_EXIT;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// The parts that control may be on its way to, as it falls out of some statements.
type Pending = BTreeSet<usize>;

pub struct Writer<'a> {
    pub function: &'a Function,
    pub graph: &'a Graph,
    /// The segment of each record that has code.
    pub entries: &'a BTreeMap<u32, u32>,
    pub exits: &'a mut Exits,
    /// The table of objects' headers.
    pub headers: &'a mut Vec<u64>,
    nesting: Nesting,
    /// The phis, and the values that are used after the loop that makes them.
    is_variable: Vec<bool>,
    segment: usize,
    text: String,
    /// What has been loaded in the scopes that are open, and the number in its name.
    loaded: Vec<(Val, u32)>,
    names: u32,
    /// The open loops, each with where its breaks lead.
    loops: Vec<(usize, Pending)>,
}

/// The text of each segment.
pub fn segments(
    function: &Function,
    entries: &BTreeMap<u32, u32>,
    exits: &mut Exits,
    headers: &mut Vec<u64>,
) -> Vec<String> {
    let graph = &function.graph;
    let mut writer = Writer {
        function,
        graph,
        entries,
        exits,
        headers,
        nesting: Nesting::new(graph, &function.layout),
        is_variable: graph.nodes.iter().map(|it| it.op == Op::Phi).collect(),
        segment: 0,
        text: String::new(),
        loaded: Vec::new(),
        names: 0,
        loops: Vec::new(),
    };
    writer.find_variables();
    let all = 0..function.layout.segments.len();
    all.map(|segment| writer.segment(segment)).collect()
}

impl<'a> Writer<'a> {
    pub fn line(&mut self, text: impl std::fmt::Display) {
        let _ = writeln!(self.text, "{text}");
    }

    fn is_needed(&self, value: Val) -> bool {
        self.function.is_needed[value.0 as usize]
    }

    /// The values that a part computes with.
    fn inputs(&self, index: usize) -> Vec<Val> {
        let (graph, layout) = (self.graph, &self.function.layout);
        let (part, block) = (&layout.parts[index], &graph[layout.parts[index].block]);
        let is_passed = |&(number, _): &(usize, &Val)| match block.end {
            _ if !layout.ends_block(index) => false,
            End::Jump(target, _) => self.is_needed(graph[target].phis[number]),
            _ => true,
        };
        let at_end = block.end_inputs().iter().enumerate().filter(is_passed);
        let operands = part.nodes.iter().flat_map(|&it| &graph[it].inputs);
        (operands.chain(at_end.map(|it| it.1)))
            .map(|&it| graph.root(it))
            .collect()
    }

    fn is_made_in(&self, value: Val, segment: usize) -> bool {
        let part = self.function.storage.made_in[value.0 as usize];
        !self.graph[value].op.floats() && self.function.layout.parts[part].segment == segment
    }

    pub fn is_made_here(&self, value: Val) -> bool {
        self.is_made_in(value, self.segment)
    }

    fn find_variables(&mut self) {
        for (index, part) in self.function.layout.parts.iter().enumerate() {
            for value in self.inputs(index) {
                let maker = self.function.storage.made_in[value.0 as usize];
                let is_after = |header| !self.nesting.contains(header, index);
                self.is_variable[value.0 as usize] |= self.is_made_in(value, part.segment)
                    && self.nesting.loop_of[maker].is_some_and(is_after);
            }
        }
    }

    /// Gives an expression a name.
    pub fn bind(&mut self, expression: impl std::fmt::Display) -> String {
        self.names += 1;
        let name = format!("t{}", self.names);
        self.line(format_args!("let {name} = {expression};"));
        name
    }

    fn reloaded(&self, value: Val) -> String {
        let rep = self.graph[value].ty.rep;
        let word = match (
            self.graph[value].op,
            self.function.storage.kept[value.0 as usize],
        ) {
            (Op::ArgumentCount, _) => return "passed_count()".to_owned(),
            (Op::Settled(cell), _) => format!("peek({cell}u)"),
            (Op::Register(slot), _) | (_, Kept::Home(slot)) => format!("local(f, {slot}u)"),
            (_, Kept::Halves(slot)) => {
                format!("join(low(local(f, {}u)), low(local(f, {slot}u)))", slot + 1)
            }
            (op, _) => unreachable!("a {op:?} from another segment has no home"),
        };
        match rep {
            Rep::Int => format!("low({word})"),
            Rep::Bool => format!("low({word}) != 0u"),
            Rep::Float => format!("real({word})"),
            _ => word,
        }
    }

    /// An expression for the value, which may first have to be loaded.
    pub fn value(&mut self, value: Val) -> String {
        let value = self.graph.root(value);
        if let Some(bits) = self.graph.constant(value) {
            return self.constant(bits, self.graph[value].ty);
        }
        if self.is_made_in(value, self.segment) {
            return format!("v{}", value.0);
        }
        if let Some((_, number)) = self.loaded.iter().find(|it| it.0 == value) {
            return format!("t{number}");
        }
        let name = self.bind(self.reloaded(value));
        self.loaded.push((value, self.names));
        name
    }

    /// Writes `name` to where the value is kept.
    fn keep(&mut self, value: Val, name: &str) {
        let word = match self.graph[value].ty.rep {
            Rep::Int => format!("box_bits({name})"),
            Rep::Bool => format!("box_boolean({name})"),
            Rep::Float => self.double_bits(name),
            _ => name.to_owned(),
        };
        match self.function.storage.kept[value.0 as usize] {
            Kept::Nowhere => {}
            Kept::Home(slot) => self.line(format_args!("set_local(f, {slot}u, {word});")),
            Kept::Halves(slot) => self.line(format_args!(
                "set_local(f, {slot}u, box_bits(low({word})));\nset_local(f, {}u, box_bits(high({word})));",
                slot + 1
            )),
            Kept::Spill(number) => self.line(format_args!("set_spill_{number}(spills, {word});")),
        }
    }

    pub fn define(&mut self, value: Val, expression: impl std::fmt::Display) {
        let (name, is_variable) = (format!("v{}", value.0), self.is_variable[value.0 as usize]);
        let keyword = if is_variable { "" } else { "let " };
        self.line(format_args!("{keyword}{name} = {expression};"));
        self.keep(value, &name);
    }

    /// The statement that leaves by the exit.
    pub fn exit(&mut self, exit: Option<ExitId>) -> String {
        let exit = exit.expect("the verifier gives an exit to whatever may leave");
        let number = self.exits.add(self.function, exit, None);
        format!("return {:#x}u;", FIRST_EXIT + number)
    }

    fn phis(&self, part: usize) -> Vec<Val> {
        let part = &self.function.layout.parts[part];
        let phis = self.graph[part.block].phis.iter().copied();
        phis.filter(|&it| part.start == Start::Block && self.is_needed(it))
            .collect()
    }

    fn segment(&mut self, index: usize) -> String {
        let Function {
            graph,
            layout,
            storage,
            first_segment,
            ..
        } = self.function;
        let (segment, root) = (&layout.segments[index], layout.segments[index].parts[0]);
        (self.segment, self.names) = (index, 0);
        self.loaded.clear();
        self.line(format_args!(
            "fn segment_{}(spills: ptr<function, Spills>) -> u32 {{\nlet f = running_frame();\nvar at: u32;",
            first_segment + index as u32
        ));
        let phis = segment.parts.iter().flat_map(|&it| self.phis(it));
        for value in phis.chain(layout.nodes_in(index)).collect::<Vec<_>>() {
            if self.is_variable[value.0 as usize] {
                let ty = type_name(graph[value].ty.rep);
                self.line(format_args!("var v{}: {ty};", value.0));
            }
        }
        let first = layout.parts[root].nodes.first().map(|&it| &graph[it]);
        let mut words = (segment.words > 0).then(|| format!("{}u", segment.words));
        if let Some(node) = first.filter(|it| it.op == Op::AllocateFilled) {
            words = Some(format!(
                "{} + {}u",
                self.value(node.inputs[0]),
                segment.words
            ));
        }
        if let Some(words) = words {
            let slots = storage.outgoing + graph.outgoing_slots;
            self.line(format_args!(
                "if !has_room({words}) {{ return collect_first({words}, {slots}u); }}"
            ));
        }
        if root == 0 && graph.parameters > 0 {
            self.line(format_args!("fill_parameters({}u);", graph.parameters));
        }
        for phi in self.phis(root) {
            let value = self.reloaded(phi);
            self.line(format_args!("v{} = {value};", phi.0));
        }
        // A lane that falls out of this has met a driver that cuts loops short.
        self.line("loop {");
        self.part(root);
        self.line("break;\n}\noutcome = STATUS_UNSUITED;\nreturn STAYS;\n}");
        std::mem::take(&mut self.text)
    }

    /// Gives the statements that `write` makes in a scope of their own.
    fn scope(&mut self, write: impl FnOnce(&mut Self) -> Pending) -> (String, Pending) {
        let (outer, known) = (std::mem::take(&mut self.text), self.loaded.len());
        let pending = write(self);
        self.loaded.truncate(known);
        (std::mem::replace(&mut self.text, outer), pending)
    }

    /// Writes the part, and all that it dominates in its segment.
    fn part(&mut self, index: usize) -> Pending {
        if self.nesting.loop_of[index] != Some(index) {
            return self.body(index);
        }
        let layout = &self.function.layout;
        for &inside in &layout.segments[self.segment].parts {
            if self.nesting.contains(index, inside)
                && !self.graph[layout.parts[inside].block].is_cold
            {
                for value in self.inputs(inside) {
                    self.value(value);
                }
            }
        }
        self.loops.push((index, Pending::new()));
        let (body, mut pending) = self.scope(|this| this.body(index));
        let mut leaving = self.loops.pop().map_or(Pending::new(), |it| it.1);
        // What falls out of an inner loop is on its way to the next turn, or further out.
        pending.remove(&index);
        let end = match pending.is_empty() {
            true => String::new(),
            false => format!("if at != {index}u {{ break; }}\n"),
        };
        leaving.append(&mut pending);
        self.line(format_args!("loop {{\n{body}{end}}}"));
        self.follow(self.nesting.after_loop[index].clone(), leaving)
    }

    fn follow(&mut self, followers: Vec<usize>, mut pending: Pending) -> Pending {
        for follower in followers {
            pending.remove(&follower);
            if pending.is_empty() {
                pending = self.part(follower);
                continue;
            }
            let (text, mut further) = self.scope(|this| this.part(follower));
            self.line(format_args!("if at == {follower}u {{\n{text}}}"));
            pending.append(&mut further);
        }
        pending
    }

    fn body(&mut self, index: usize) -> Pending {
        let layout = &self.function.layout;
        let part = &layout.parts[index];
        match part.start {
            Start::After(call) if matches!(self.graph[call].op, Op::Call(_)) => {
                self.define(call, "returned");
            }
            Start::Block if !layout.is_root(index) => {
                for phi in self.phis(index) {
                    self.keep(phi, &format!("v{}", phi.0));
                }
            }
            _ => {}
        }
        for &node in &part.nodes {
            self.operation(index, node);
        }
        let pending = match layout.parts.get(index + 1).map(|it| it.start) {
            Some(Start::After(_)) => Pending::new(),
            Some(Start::Middle) => self.go_to(index + 1),
            _ => self.end(part.block),
        };
        self.follow(self.nesting.followers[index].clone(), pending)
    }

    fn end(&mut self, block: BlockId) -> Pending {
        let layout = &self.function.layout;
        match &self.graph[block].end {
            End::Jump(target, values) => {
                self.pass(*target, values);
                return self.go_to(layout.first_part(*target));
            }
            End::Branch(test, yes, no) => {
                let test = self.value(*test);
                let [(yes, mut first), (no, mut second)] =
                    [yes, no].map(|&it| self.scope(|this| this.go_to(layout.first_part(it))));
                // An arm that never falls out needs no `else`, which keeps the nesting shallow.
                self.line(match (first.is_empty(), second.is_empty()) {
                    (false, false) => format!("if {test} {{\n{yes}}} else {{\n{no}}}"),
                    (true, ends) if !ends || yes.len() < no.len() => {
                        format!("if {test} {{\n{yes}}}\n{no}")
                    }
                    _ => format!("if !{test} {{\n{no}}}\n{yes}"),
                });
                first.append(&mut second);
                return first;
            }
            End::Return(result) => {
                let result = self.value(*result);
                self.line(format_args!("returned = {result};\nreturn RETURNS;"));
            }
            End::Exit(exit) => {
                let exit = self.exit(Some(*exit));
                self.line(exit);
            }
            End::Open => unreachable!("the verifier lets no block stay open"),
        }
        Pending::new()
    }

    /// Gives the target's phis their values, all at once.
    fn pass(&mut self, target: BlockId, values: &[Val]) {
        let layout = &self.function.layout;
        let (part, mut moves) = (layout.first_part(target), Vec::new());
        for (&phi, &value) in self.graph[target].phis.iter().zip(values) {
            if self.is_needed(phi) && self.graph.root(value) != phi {
                let value = self.value(value);
                moves.push((phi, self.bind(value)));
            }
        }
        for (phi, name) in moves {
            if layout.is_root(part) {
                self.keep(phi, &name);
            }
            if layout.parts[part].segment == self.segment {
                self.line(format_args!("v{} = {name};", phi.0));
            }
        }
    }

    fn go_to(&mut self, target: usize) -> Pending {
        let layout = &self.function.layout;
        let segment = self.function.segment_of(target);
        if layout.parts[target].segment != self.segment {
            self.line(format_args!("return {segment}u;"));
            return Pending::new();
        }
        let is_turn = self.loops.iter().any(|it| it.0 == target);
        if !is_turn && !self.nesting.is_follower[target] {
            return self.part(target);
        }
        if layout.is_root(target) {
            self.line(format_args!(
                "if !may_turn_again() {{ return {segment}u; }}"
            ));
        }
        let statement = match self.loops.last_mut() {
            Some((header, _)) if *header == target => "continue;".to_owned(),
            Some((header, leaving)) if !self.nesting.contains(*header, target) => {
                leaving.insert(target);
                format!("at = {target}u;\nbreak;")
            }
            _ => {
                self.line(format_args!("at = {target}u;"));
                return Pending::from([target]);
            }
        };
        self.line(statement);
        Pending::new()
    }
}
