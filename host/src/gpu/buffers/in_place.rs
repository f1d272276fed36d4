//! Large transfers on a GPU that shares the host's memory. They map the heap's own buffer, which
//! saves the copy to or from a staging buffer.

use super::{Buffers, Slot};
use crate::gpu::staging::fill;
use crate::gpu::{Context, GpuError};
use crate::native::log;
use lateral_vm_shader::kernel::Binding;
use std::ops::Range;
use wgpu::MapMode;

/// A mapping waits for the GPU, which costs more than a second copy of less than this.
const MIN_BYTES: u64 = 1 << 20;

pub(super) fn is_mappable(context: &Context, slot: Slot) -> bool {
    context.shares_memory && slot == Binding::Heap.into()
}

impl Buffers {
    pub(super) fn moves_in_place(&self, ranges: &[(Slot, Range<u64>)]) -> bool {
        let bytes = ranges.iter().map(|(_, it)| it.end - it.start);
        ranges.iter().all(|it| is_mappable(&self.context, it.0)) && bytes.sum::<u64>() >= MIN_BYTES
    }

    pub(super) fn write_in_place(&mut self, offset: u64, bytes: &[u8]) -> Result<(), GpuError> {
        self.ahead.clear();
        self.flush();
        let place = offset..offset + bytes.len() as u64;
        self.while_mapped(MapMode::Write, place.clone(), |heap| {
            fill(&mut heap.get_mapped_range_mut(place)?, bytes);
            Ok(())
        })?;
        log::event(format_args!("wrote {} bytes in place", bytes.len()));
        Ok(())
    }

    pub(super) fn read_in_place(
        &mut self,
        ranges: &[(Slot, Range<u64>)],
        mut take: impl FnMut(Slot, u64, &[u8]),
    ) -> Result<(), GpuError> {
        self.check_receipts()?;
        let span = 0..ranges.iter().map(|it| it.1.end).max().unwrap_or(0);
        self.while_mapped(MapMode::Read, span.clone(), |heap| {
            let mapped = heap.get_mapped_range(span)?;
            for (slot, range) in ranges.iter().filter(|it| !it.1.is_empty()) {
                let bytes = &mapped[range.start as usize..range.end as usize];
                take(*slot, range.start, bytes);
                log::event(format_args!("read {} bytes in place", bytes.len()));
            }
            Ok(())
        })
    }

    /// No command may be waiting to be submitted.
    fn while_mapped(
        &self,
        mode: MapMode,
        bytes: Range<u64>,
        work: impl FnOnce(&wgpu::Buffer) -> Result<(), wgpu::MapRangeError>,
    ) -> Result<(), GpuError> {
        let heap = self.buffer(Binding::Heap.into());
        heap.map_async(mode, bytes, |_| {});
        let result = self.wait_for_queue();
        let result = result.and_then(|()| work(heap).map_err(GpuError::no_answer));
        heap.unmap();
        result
    }
}
