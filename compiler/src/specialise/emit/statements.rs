//! Writes a segment's statements. WGSL has no `goto`, so a jump to a block that is written further
//! on sets `go`, and that block stands under a test of `go`.

use super::nesting::Nesting;
use super::text::{expression, wgsl_type};
use crate::specialise::exits::Exit;
use crate::specialise::graph::{BlockId, Departure, End, Graph, Operation, Val};
use crate::specialise::types::Type;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::rc::Rc;

/// WGSL allows a function 255 parameters.
const MAX_PASSED_SPILLS: usize = 200;

/// Where the paths that come out of some statements are going.
type Targets = BTreeSet<BlockId>;

pub struct Writer<'a> {
    graph: &'a Graph,
    is_live: &'a [bool],
    on_gpu: bool,
    reads_anywhere: bool,
    nesting: Nesting,
    /// What the segment declares at its top.
    declared: BTreeSet<Val>,
    text: String,
    /// The number of the function that spills values of these types.
    exit_forms: BTreeMap<Vec<&'static str>, usize>,
    pub exits: Vec<Exit>,
}

impl<'a> Writer<'a> {
    pub fn new(graph: &'a Graph, is_live: &'a [bool], on_gpu: bool, reads_anywhere: bool) -> Self {
        let nesting = Nesting::new(graph, is_live);
        Self {
            graph,
            is_live,
            on_gpu,
            reads_anywhere,
            nesting,
            declared: BTreeSet::new(),
            text: String::new(),
            exit_forms: BTreeMap::new(),
            exits: Vec::new(),
        }
    }

    /// The body of the segment's function.
    pub fn segment(&mut self, segment: usize) -> String {
        let stray = self.block(self.graph.segments[segment]);
        assert!(stray.is_empty(), "a block is written before a jump to it");
        let mut text = "var go = 0u;\n".to_owned();
        for value in std::mem::take(&mut self.declared) {
            let (node, number) = (&self.graph[value], value.0);
            let ty = wgsl_type(node.ty);
            if matches!(node.operation, Operation::Phi) {
                let _ = writeln!(text, "var p{number}: {ty};");
            }
            if node.block.is_none() {
                let _ = writeln!(
                    text,
                    "let v{number} = {};",
                    expression(self.graph, value, |_| String::new())
                );
            } else if self.nesting.variables.contains(&value) {
                let _ = writeln!(text, "var v{number}: {ty};");
            }
        }
        text + &std::mem::take(&mut self.text) + "return give_up();\n"
    }

    /// Exits call these, since the parser's time grows with the square of a function's length.
    pub fn exit_functions(&self) -> String {
        let mut text = String::new();
        for (types, form) in &self.exit_forms {
            let (mut parameters, mut body) = (String::new(), String::new());
            for (index, ty) in types.iter().enumerate() {
                let _ = write!(parameters, ", v{index}: {ty}");
                body += &spill(index, ty, &format!("v{index}"));
            }
            let _ = writeln!(
                text,
                "fn exit_{form}(exit: u32{parameters}) -> u32 {{{body} return leave(exit); }}"
            );
        }
        text
    }

    fn name(&mut self, value: Val) -> String {
        if self.graph[value].block.is_none() {
            self.declared.insert(value);
        }
        format!("v{}", value.0)
    }

    fn define(&mut self, value: Val, expression: &str) {
        let is_variable = self.nesting.variables.contains(&value);
        if is_variable {
            self.declared.insert(value);
        }
        let keyword = if is_variable { "" } else { "let " };
        let _ = writeln!(self.text, "{keyword}v{} = {expression};", value.0);
    }

    fn live(&self, values: &[Val]) -> Vec<Val> {
        values
            .iter()
            .copied()
            .filter(|it| self.is_live[it.0 as usize])
            .collect()
    }

    /// Writes the block and all that is nested in it or follows it.
    fn block(&mut self, block: BlockId) -> Targets {
        if !self.nesting.is_header(block) {
            return self.statements(block);
        }
        self.text += "loop {\n";
        let mut targets = self.statements(block);
        targets.remove(&block);
        let _ = writeln!(self.text, "if go != {}u {{ break; }}\n}}", block.0);
        if self.on_gpu {
            // Some drivers end long loops without a word.
            let _ = writeln!(self.text, "if go == {}u {{ return give_up(); }}", block.0);
        }
        self.followers((block, true), targets)
    }

    fn followers(&mut self, anchor: (BlockId, bool), mut targets: Targets) -> Targets {
        for block in self.nesting.followers.remove(&anchor).unwrap_or_default() {
            targets.remove(&block);
            if targets.is_empty() {
                targets = self.block(block);
            } else {
                let _ = writeln!(self.text, "if go == {}u {{", block.0);
                targets.append(&mut self.block(block));
                self.text += "}\n";
            }
        }
        targets
    }

    fn statements(&mut self, block: BlockId) -> Targets {
        let graph = self.graph;
        for phi in self.live(&graph[block].phis) {
            self.declared.insert(phi);
            self.define(phi, &format!("p{}", phi.0));
        }
        let mut waiting: Vec<(Val, &Departure)> = Vec::new();
        for node in self.live(&graph[block].nodes) {
            if let Operation::Guard(departure) = &graph[node].operation {
                let is_alike = |it: &Departure| {
                    it.kind == departure.kind
                        && (self.on_gpu || Rc::ptr_eq(&it.checkpoint, &departure.checkpoint))
                };
                if !waiting.iter().all(|(_, it)| is_alike(it)) {
                    self.guards(&std::mem::take(&mut waiting));
                }
                waiting.push((graph[node].inputs[0], departure));
                continue;
            }
            // Guards share an exit for as long as nothing needs them to have passed.
            if !matches!(graph[node].operation, Operation::Compute(text) if is_harmless(text, self.reads_anywhere))
            {
                self.guards(&std::mem::take(&mut waiting));
            }
            let text = expression(graph, node, |input| self.name(input));
            match graph[node].ty {
                Type::Void => self.text += &format!("{text};\n"),
                _ => self.define(node, &text),
            }
            // Cranelift computes a value where it is first used, and leaves it in a loop that has exits.
            let is_worth_keeping = graph[node].ty != Type::Bool && !text.starts_with("heap[");
            if !self.on_gpu && is_worth_keeping && self.nesting.invariants.contains(&node) {
                self.text += &spill(
                    node.0 as usize % MAX_PASSED_SPILLS,
                    wgsl_type(graph[node].ty),
                    &format!("v{}", node.0),
                );
            }
        }
        self.guards(&waiting);
        let targets = self.end(block);
        self.followers((block, false), targets)
    }

    fn guards(&mut self, guards: &[(Val, &Departure)]) {
        let Some(&(_, first)) = guards.first() else {
            return;
        };
        let conditions: Vec<String> = guards
            .iter()
            .map(|&(condition, _)| self.name(condition))
            .collect();
        let _ = writeln!(
            self.text,
            "if !({}) {{",
            conditions.join(if self.on_gpu { " & " } else { " && " })
        );
        let sites = guards
            .iter()
            .flat_map(|(_, it)| it.sites.iter().copied())
            .collect();
        self.leave(&Departure {
            sites,
            ..first.clone()
        });
        self.text += "}\n";
    }

    fn leave(&mut self, departure: &Departure) {
        let spills = departure.checkpoint.spills(self.graph);
        let (mut call, mut types) = (format!("{}u", self.exits.len()), Vec::new());
        self.text += "unlikely();";
        for (index, &value) in spills.iter().enumerate() {
            let ty = wgsl_type(self.graph[value].ty);
            if index < MAX_PASSED_SPILLS {
                let _ = write!(call, ", v{}", value.0);
                types.push(ty);
            } else {
                self.text += &spill(index, ty, &format!("v{}", value.0));
            }
        }
        let next = self.exit_forms.len();
        let form = self.exit_forms.entry(types).or_insert(next);
        let _ = writeln!(self.text, " return exit_{form}({call});");
        let mut sites = departure.sites.clone();
        sites.dedup();
        self.exits.push(Exit::new(
            self.graph,
            departure.kind,
            &departure.checkpoint,
            sites,
        ));
    }

    fn edge(&mut self, from: BlockId, to: BlockId) -> Targets {
        if to > from && !self.nesting.is_follower.contains(&to) {
            return self.block(to);
        }
        let _ = writeln!(self.text, "go = {}u;", to.0);
        Targets::from([to])
    }

    fn end(&mut self, block: BlockId) -> Targets {
        let graph = self.graph;
        match &graph[block].end {
            End::Jump(target, values) => {
                for (phi, &value) in graph[*target].phis.iter().zip(values) {
                    if self.is_live[phi.0 as usize] {
                        let value = self.name(value);
                        let _ = writeln!(self.text, "p{} = {value};", phi.0);
                    }
                }
                return self.edge(block, *target);
            }
            &End::Branch(condition, yes, no) => {
                let condition = self.name(condition);
                let _ = writeln!(self.text, "if {condition} {{");
                let mut targets = self.edge(block, yes);
                self.text += "} else {\n";
                targets.append(&mut self.edge(block, no));
                self.text += "}\n";
                return targets;
            }
            &End::Dispatch(segment) => {
                let segment = self.name(segment);
                let _ = writeln!(self.text, "return {segment};");
            }
            End::Leave(departure) => self.leave(departure),
            End::Open => self.text += "return give_up();\n",
        }
        Targets::new()
    }
}

fn spill(index: usize, ty: &str, name: &str) -> String {
    let convert = if ty == "Real" { "bits_of" } else { "u64" };
    format!(" spills[{index}] = {convert}({name});")
}

/// Whether the expression can be given any inputs: it does not loop or divide ints, and reads
/// memory only if it `may_read`.
fn is_harmless(text: &str, may_read: bool) -> bool {
    const PURE: &str = "low high u64 widen fits_int has_tags is_number is_double int_less int_less_equal int_product exact_product wide_product is_plain_product real real_of real_of_int real_add real_sub real_mul join box_bits object_or_empty real_less real_less_equal real_equal";
    const READING: &str = "heap peek arena arena_index part_of is_tracked is_protected real_of_element real_of_single real_div real_sqrt";
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let mut names = words.filter(|it| it.starts_with(|first: char| first.is_ascii_lowercase()));
    !text.contains('%')
        && names.all(|name| {
            PURE.split(' ')
                .chain(READING.split(' ').filter(|_| may_read))
                .any(|it| it == name)
        })
}
