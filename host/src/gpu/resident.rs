//! Runs the spine on one GPU lane. Whenever it stops for the host, the CPU gets what it has changed.

use super::dispatch::FUEL;
use super::{Device, GpuError};
use crate::machine::heap::{Heap, pages_of};
use crate::machine::program::Program;
use crate::machine::thread::{STACK_MAPPING, STACK_SLOTS, Thread};
use crate::stop::Stop;
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::*;

impl Device {
    /// Returns the spine's status. With `counts_turns`, the host reads and writes turn counters in
    /// program memory, so that moves both ways too.
    pub fn run_spine(
        &mut self,
        heap: &mut Heap,
        program: &mut Program,
        spine: &mut Thread,
        counts_turns: bool,
        stop: &Stop,
    ) -> Result<u32, GpuError> {
        self.add_banks(heap)?;
        let pipeline = (self.kernel.interpreter()?.spine)
            .ok_or_else(|| GpuError::new("the GPU was not opened for the spine"))?;
        program.version += u64::from(counts_turns);
        // The kernel clears this flag on each page that it writes.
        let fits = self.upload_with(heap, program, |_| PAGE_CLEAN)?
            && self
                .buffers
                .reserve(Binding::Stack.into(), u64::from(STACK_MAPPING) * 8, 0);
        if !fits {
            return Err(GpuError::new("the heap does not fit in the GPU's buffers"));
        }
        let parameters = Parameters {
            lane_count: 1,
            fuel: FUEL,
            stack_slots: STACK_SLOTS,
            ..spine.parameters
        };
        self.buffers
            .write(Binding::Parameters.into(), 0, &parameters.to_bytes());
        self.write(Binding::Rows, 0, &spine.context.rows);
        self.write(
            Binding::Stack,
            0,
            bytemuck::cast_slice(&spine.stack[0..spine.row(ROW_HIGH_WATER)]),
        );

        let old_top = spine.row(ROW_TOP);
        let counter_bytes = 0..u64::from(CONTROL_EXIT_SAMPLES) * 4;
        self.buffers
            .clear(Binding::Control.into(), counter_bytes.clone());
        for dispatches in 1.. {
            self.buffers.dispatch(&[&pipeline], 1);
            self.buffers.read_ahead(&[
                (Binding::Control.into(), counter_bytes.clone()),
                (Binding::Rows.into(), 0..u64::from(ROW_COUNT) * 4),
            ])?;
            let counters = self.read(Binding::Control, CONTROL_EXIT_SAMPLES)?;
            self.require_signatures(&counters, 0, dispatches)?;
            spine
                .context
                .rows
                .copy_from_slice(&self.read(Binding::Rows, ROW_COUNT)?);
            if spine.row(ROW_STATUS) != STATUS_RUNNING || stop.check().is_err() {
                break;
            }
        }

        let program_words = if counts_turns { program.end } else { 0 };
        let ranges = [
            (
                Binding::Stack.into(),
                0..u64::from(spine.row(ROW_HIGH_WATER)) * 8,
            ),
            (Binding::Pages.into(), 0..u64::from(heap.end_page) * 4),
            (Binding::Program.into(), 0..u64::from(program_words) * 8),
        ];
        let table = &mut self.mirror.pages;
        self.buffers.read(&ranges, |slot, offset, bytes| {
            let target: &mut [u8] = match slot {
                _ if slot == Binding::Stack.into() => {
                    bytemuck::cast_slice_mut(&mut spine.stack[0..STACK_MAPPING])
                }
                _ if slot == Binding::Pages.into() => bytemuck::cast_slice_mut(table),
                _ => bytemuck::cast_slice_mut(&mut program.words[0..program_words]),
            };
            target[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        })?;
        let written = (0..heap.end_page)
            .filter(|&page| table[page as usize] & PAGE_CLEAN == 0)
            .map(|page| page..page + 1);
        let allocated = Some(old_top..spine.row(ROW_TOP)).filter(|words| !words.is_empty());
        let changed: Vec<_> = written.chain(allocated.as_ref().map(pages_of)).collect();
        self.download(heap, &changed)?;
        for pages in changed {
            heap.update_flags(pages, PAGE_STALE, PAGE_CLEAN);
        }
        Ok(spine.row(ROW_STATUS))
    }
}
