//! The GPU's back end: compiles the functions that a launch runs to a few WGSL modules.
//! `docs/gpu-functions.md` describes it.
//!
//! `reach` finds the functions. WGSL has no recursion and no `goto`, so `segments` cuts each into
//! pieces with one way in, `nesting` gives those a structure, and `storage` says where values wait
//! between them. `statements` and `operations` write the text, and `recipes` the tables for exits.
//! A driver's time grows faster than a module, so `packing` shares the segments among several.

mod cost;
mod nesting;
mod operations;
mod packing;
mod reach;
mod recipes;
mod segments;
mod statements;
mod storage;

use crate::graph::Graph;
use crate::ops::{Callee, Op};
use crate::{Cause, Conditions, Machine, Request, Strikes, build, plan, verify};
use lateral_vm_shader::functions::{self, Facts};
use lateral_vm_shader::kernel::Variant;
use lateral_vm_shader::lane::*;
use lateral_vm_shader::value::word;
use std::collections::BTreeMap;
use std::fmt::Write;

pub use cost::Target;

/// How many exits in a row may allocate before the lane has collected.
const SPARE_EXITS: u32 = 4;
const LEAST_SPARE_WORDS: u32 = 64;

/// The launch to compile for. The machine's feedback must be that of its iterations alone.
pub struct Launch<'a> {
    /// The pc at which an iteration starts, and its loop's watch register.
    pub body: u32,
    pub watch: u32,
    /// The records of the functions that have been called.
    pub called: &'a [u32],
    pub conditions: Conditions,
    pub strikes: &'a Strikes,
    pub variant: Variant,
    pub target: Target,
}

pub struct Program {
    /// The WGSL of each pipeline.
    pub modules: Vec<String>,
    /// The entries, the headers that the code names, and the exits with their recipes.
    pub tables: Vec<u64>,
    pub first_header: u32,
    pub first_exit: u32,
    /// By the number of the exit.
    pub causes: Vec<Option<Cause>>,
    /// The most stack slots that a function takes.
    pub extent: u32,
    /// The most that a chain of calls takes, if it enters no function twice, and whether any can.
    pub chain_slots: u32,
    pub may_recurse: bool,
    pub spare_words: u32,
    pub functions: usize,
    /// How many operations it has.
    pub size: usize,
    /// The typed form, if it was asked for.
    pub listing: String,
}

/// One compiled function, or one way into a running frame.
struct Function {
    /// What the table of entries knows it by.
    key: u32,
    graph: Graph,
    is_needed: Vec<bool>,
    layout: segments::Layout,
    storage: storage::Storage,
    /// The number of its first segment, among those of all functions.
    first_segment: u32,
}

impl Function {
    fn new(machine: &dyn Machine, launch: &Launch, key: u32) -> Result<Self, String> {
        let is_body = key == NEXT_ITERATION_PC;
        let request = Request {
            entry: if is_body { launch.body } else { key },
            launched: is_body.then_some(launch.watch),
            conditions: launch.conditions,
            strikes: launch.strikes,
        };
        let (graph, _) = build::graph(machine, &request)?;
        verify::verify(&graph)?;
        let (plan, _) = plan::make(&graph)?;
        let first_script_pc = machine.program(FIRST_SCRIPT_PC) as u32;
        let layout = segments::Layout::new(&graph, &plan, launch.target, first_script_pc);
        let storage = storage::Storage::new(&graph, &plan, &layout)?;
        Ok(Self {
            key,
            graph,
            is_needed: plan.is_needed,
            layout,
            storage,
            first_segment: 0,
        })
    }

    /// The number of the segment that the part is in.
    fn segment_of(&self, part: usize) -> u32 {
        self.first_segment + self.layout.parts[part].segment as u32
    }
}

/// The form of `find_entry`: a mask, and then open addressing.
fn entry_table(entries: &BTreeMap<u32, u32>) -> Vec<u64> {
    let size = (entries.len() * 4).next_power_of_two();
    let mut table = vec![0; 1 + size];
    table[0] = size as u64 - 1;
    for (&key, &segment) in entries {
        let first = (key.wrapping_mul(TABLE_FACTOR) >> 12) as usize;
        let mut places = (first..).map(|it| 1 + it % size);
        let free = places.find(|&it| table[it] == 0);
        table[free.expect("the search has no end")] = word(segment, key);
    }
    table
}

/// Fails if the loop's own function cannot be compiled. Any other then stays in the interpreter.
pub fn compile(machine: &dyn Machine, launch: &Launch, lists: bool) -> Result<Program, String> {
    let (mut all, calls) = reach::functions(machine, launch)?;
    // Callees get the lower numbers, so that lanes that wait for the lowest meet after a call.
    let mut segment_end = FIRST_FUNCTION_SEGMENT;
    for function in all.iter_mut().rev() {
        function.first_segment = segment_end;
        segment_end += function.layout.segments.len() as u32;
    }
    let entries = all.iter().map(|it| (it.key, it.first_segment)).collect();
    let (mut exits, mut headers) = (recipes::Exits::new(segment_end), Vec::new());
    let texts: Vec<Vec<String>> = (all.iter())
        .map(|function| statements::segments(function, &entries, &mut exits, &mut headers))
        .collect();

    let mut modules = Vec::new();
    for (pipeline, mut members) in
        (FIRST_FUNCTION_PIPELINE..).zip(packing::pipelines(&all, &calls, launch.target))
    {
        let number =
            |&(function, segment): &(usize, usize)| all[function].first_segment + segment as u32;
        members.sort_by_key(number);
        let mut facts = Facts {
            pipeline,
            segments: members.iter().map(number).collect(),
            spills: 0,
            resumes_frames: false,
            has_copies: launch.conditions.has_copies,
            steps: Vec::new(),
        };
        let mut text = String::new();
        for &(index, segment) in &members {
            let Function { graph, layout, .. } = &all[index];
            text += &texts[index][segment];
            facts.spills = facts.spills.max(all[index].storage.spill_counts[segment]);
            for node in layout.nodes_in(segment) {
                facts.resumes_frames |= graph[node].op == Op::Call(Callee::Suspended);
                if let Op::Step(pc, _) = graph[node].op {
                    let code = machine.code(pc);
                    facts.steps.push(code.instruction(code.index_of(pc)).op);
                }
            }
        }
        facts.steps.sort_by_key(|op| op.number());
        facts.steps.dedup();
        let by_address = launch.target.by_address;
        modules.push(functions::source(launch.variant, by_address, &facts, &text));
    }

    let mut listing = String::new();
    for function in all.iter().filter(|_| lists) {
        let _ = write!(
            listing,
            "from segment {}:\n{}",
            function.first_segment, function.graph
        );
    }
    let segments = all.iter().flat_map(|it| &it.layout.segments);
    let most_words = segments.map(|it| it.words).max().unwrap_or(0);
    let mut tables = entry_table(&entries);
    let first_header = tables.len() as u32;
    tables.extend(headers);
    let first_exit = tables.len() as u32;
    tables.extend(exits.table());
    let (chain_slots, may_recurse) = reach::longest_chain(&all, &calls);
    Ok(Program {
        modules,
        chain_slots,
        may_recurse,
        tables,
        first_header,
        first_exit,
        spare_words: LEAST_SPARE_WORDS + 2 * (most_words + SPARE_EXITS * exits.most_words),
        causes: exits.causes,
        extent: all.iter().map(|it| it.storage.extent).max().unwrap_or(0),
        functions: all.len(),
        size: (all.iter().flat_map(|it| &it.layout.parts))
            .map(|it| it.nodes.len())
            .sum(),
        listing,
    })
}
