//! `switch`: a jump table where the cases are dense, and a binary search elsewhere.

use std::mem::take;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, Value};
use naga::{Expression, Handle, SwitchCase, SwitchValue};

use super::Translator;
use super::call::{Exit, Frame};
use super::operand::Source;
use super::paths::Path;
use crate::error::Result;

/// Fewer cases than this are compared one by one.
const MIN_TABLE_CASES: usize = 5;
const MAX_ENTRIES_PER_CASE: usize = 8;

impl<'a> Translator<'a> {
    pub(super) fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [SwitchCase],
    ) -> Result<()> {
        // naga writes `case 1, 2:` as an empty case that falls through to the next.
        let arms: Vec<&[SwitchCase]> = cases
            .split_inclusive(|case| !(case.fall_through && case.body.is_empty()))
            .collect();
        let mut labels = Vec::new();
        let mut default = 0;
        for (arm, cases) in arms.iter().enumerate() {
            for case in *cases {
                match case.value {
                    SwitchValue::I32(label) => labels.push((label as u32, arm)),
                    SwitchValue::U32(label) => labels.push((label, arm)),
                    SwitchValue::Default => default = arm,
                }
            }
        }
        labels.sort_unstable();

        let selector = self.terms(frame, selector)?[0];
        self.join_unknown(&[selector], 1);
        frame.breaks.push(Exit::at(self.height()));
        let mut entering = vec![Vec::<Path>::new(); arms.len()];
        for path in take(&mut self.paths) {
            match path.get(selector).source {
                Source::Constant(bits) => {
                    let found = labels.iter().find(|&&(label, _)| u64::from(label) == bits);
                    entering[found.map_or(default, |&(_, arm)| arm)].push(path);
                }
                Source::Computed(value) => {
                    let forks: Vec<Path> = arms.iter().map(|_| self.fork(&path)).collect();
                    let targets: Vec<_> = labels
                        .iter()
                        .map(|&(label, arm)| (label, forks[arm].block))
                        .collect();
                    self.block = path.block;
                    self.dispatch(value, &targets, forks[default].block, path.cold);
                    for (paths, fork) in entering.iter_mut().zip(forks) {
                        paths.push(fork);
                    }
                }
            }
        }

        let mut after = Vec::new();
        for (arm, mut paths) in arms.iter().zip(entering) {
            let case = &arm[arm.len() - 1];
            self.paths.append(&mut paths);
            self.statements(frame, &case.body)?;
            if !case.fall_through {
                after.append(&mut self.paths);
            }
        }
        self.paths.append(&mut after);
        self.paths
            .extend(frame.breaks.pop().expect("pushed above").paths);
        Ok(())
    }

    /// Ends the current block with a jump to the target whose label is `selector`.
    fn dispatch(&mut self, selector: Value, targets: &[(u32, Block)], default: Block, cold: bool) {
        if targets.len() < MIN_TABLE_CASES {
            for &(label, target) in targets {
                let next = self.new_block(cold);
                let equal =
                    self.cursor()
                        .ins()
                        .icmp_imm_u(IntCC::Equal, selector, i64::from(label));
                self.cursor().ins().brif(equal, target, &[], next, &[]);
                self.block = next;
            }
            self.cursor().ins().jump(default, &[]);
            return;
        }

        let (lowest, highest) = (targets[0].0, targets[targets.len() - 1].0);
        let max_entries = targets.len() * MAX_ENTRIES_PER_CASE;
        // Starting the table at zero saves a subtraction.
        let start = if (highest as usize) < max_entries {
            0
        } else {
            lowest
        };
        if ((highest - start) as usize) < max_entries {
            let dfg = &mut self.function.dfg;
            let default = dfg.block_call(default, &[]);
            let mut entries: Vec<_> = (start..=highest)
                .map(|_| default.deep_clone(&mut dfg.value_lists))
                .collect();
            for &(label, target) in targets {
                entries[(label - start) as usize] = dfg.block_call(target, &[]);
            }
            let table = self
                .function
                .create_jump_table(JumpTableData::new(default, &entries));
            let index = self
                .cursor()
                .ins()
                .iadd_imm_u(selector, i64::from(start.wrapping_neg()));
            self.cursor().ins().br_table(index, table);
            return;
        }

        let (low, high) = targets.split_at(targets.len() / 2);
        let (below, above) = (self.new_block(cold), self.new_block(cold));
        let is_low =
            self.cursor()
                .ins()
                .icmp_imm_u(IntCC::UnsignedLessThan, selector, i64::from(high[0].0));
        self.cursor().ins().brif(is_low, below, &[], above, &[]);
        for (block, targets) in [(below, low), (above, high)] {
            self.block = block;
            self.dispatch(selector, targets, default, cold);
        }
    }
}
