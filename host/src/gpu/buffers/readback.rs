//! Waits for the GPU, and brings parts of its buffers to the host.

use super::{Buffers, Slot};
use crate::gpu::GpuError;
use crate::gpu::faults::Fault;
use crate::gpu::receipts::RECEIPT_BYTES;
use crate::native::log;
use crate::platform::clock::Instant;
use std::ops::Range;
use std::time::Duration;

const SPIN_TIME: Duration = Duration::from_millis(5);
const TESTED_DELAY: Duration = Duration::from_millis(200);
/// Downloads go in loads of at most this size, so that their buffers stay small.
pub const TRANSFER_BYTES: u64 = 32 << 20;

/// What one round trip brings.
#[derive(Default)]
struct Load {
    pieces: Vec<(Slot, Range<u64>)>,
    bytes: u64,
}

/// Cuts the range up, and adds it to the last load and to new ones.
fn add_to_loads(loads: &mut Vec<Load>, slot: Slot, mut range: Range<u64>) {
    while !range.is_empty() {
        if loads.last().is_none_or(|it| it.bytes == TRANSFER_BYTES) {
            loads.push(Load::default());
        }
        let load = loads.last_mut().expect("there is one now");
        let end = range.end.min(range.start + TRANSFER_BYTES - load.bytes);
        load.pieces.push((slot, range.start..end));
        load.bytes += end - range.start;
        range.start = end;
    }
}

impl Buffers {
    /// Fetches the ranges in one round trip, for reads that come before the next command.
    pub fn read_ahead(&mut self, ranges: &[(Slot, Range<u64>)]) -> Result<(), GpuError> {
        let mut ahead = Vec::new();
        self.read(ranges, |slot, offset, bytes| {
            ahead.push((slot, offset, bytes.to_vec()))
        })?;
        self.ahead = ahead;
        Ok(())
    }

    /// Waits for everything asked for so far. Then passes each part of each range to `take`, with
    /// its buffer and offset. Up to [`TRANSFER_BYTES`], it passes all of them or none.
    pub fn read(
        &mut self,
        ranges: &[(Slot, Range<u64>)],
        mut take: impl FnMut(Slot, u64, &[u8]),
    ) -> Result<(), GpuError> {
        if self.moves_in_place(ranges) {
            return self.read_in_place(ranges, take);
        }
        let ahead = std::mem::take(&mut self.ahead);
        let (mut early, mut loads) = (Vec::new(), Vec::new());
        for (slot, range) in ranges {
            let mut of_slot = ahead.iter().filter(|(it, ..)| it == slot);
            let known = of_slot.find_map(|(_, start, bytes)| {
                let [first, end] = [range.start, range.end].map(|it| it.checked_sub(*start));
                bytes.get(first? as usize..end? as usize)
            });
            match known {
                Some(bytes) => early.push((*slot, range.start, bytes)),
                None => add_to_loads(&mut loads, *slot, range.clone()),
            }
        }
        self.bring(&loads, &mut take)?;
        for (slot, offset, bytes) in early {
            take(slot, offset, bytes);
        }
        self.ahead = ahead;
        Ok(())
    }

    /// Waits for everything asked for so far, and fails unless all of it has run.
    pub(super) fn check_receipts(&mut self) -> Result<(), GpuError> {
        self.bring(&[Load::default()], &mut |_, _, _| {})
    }

    /// Each load crosses the bus while the host copies out the one before.
    fn bring(
        &mut self,
        loads: &[Load],
        take: &mut impl FnMut(Slot, u64, &[u8]),
    ) -> Result<(), GpuError> {
        let readback_for = |number: usize| Slot::READBACKS[number % Slot::READBACKS.len()];
        if let Some(first) = loads.first() {
            self.ask_for(first, readback_for(0))?;
        }
        for (number, load) in loads.iter().enumerate() {
            let started = Instant::now();
            self.wait_for_queue()?;
            let (waited, readback) = (
                started.elapsed(),
                self.slots[readback_for(number).0].clone(),
            );
            let mapped = readback
                .get_mapped_range(..RECEIPT_BYTES + load.bytes)
                .map_err(GpuError::no_answer)?;
            let (receipts, mut rest) = mapped.split_at(RECEIPT_BYTES as usize);
            let is_whole = self.receipts.check(receipts);
            is_whole.inspect_err(|error| self.context.fail(error.clone()))?;
            if let Some(next) = loads.get(number + 1) {
                self.ask_for(next, readback_for(number + 1))?;
            }
            for (slot, piece) in &load.pieces {
                let (part, after) = rest.split_at((piece.end - piece.start) as usize);
                take(*slot, piece.start, part);
                rest = after;
            }
            drop(mapped);
            readback.unmap();
            let (bytes, took) = (load.bytes, started.elapsed());
            log::event(format_args!(
                "a round trip for {bytes} bytes took {took:.1?}, with a wait of {waited:.1?}"
            ));
        }
        Ok(())
    }

    fn ask_for(&mut self, load: &Load, readback: Slot) -> Result<(), GpuError> {
        let room = RECEIPT_BYTES + load.bytes.next_power_of_two();
        if self.try_reserve(readback, room, 0) != Ok(true) {
            self.context.check()?;
            return Err(GpuError::new(
                "there is no memory to read the GPU's results into",
            ));
        }
        let mut offset = RECEIPT_BYTES;
        for (slot, piece) in &load.pieces {
            self.copy(*slot, piece.clone(), readback, offset);
            offset += piece.end - piece.start;
        }
        if self.is_spare && Fault::Slow.strikes() {
            std::thread::sleep(TESTED_DELAY);
        } else if self.is_spare && Fault::Lost.strikes() {
            self.context.device.destroy();
        }
        self.submit(Some(readback));
        self.slots[readback.0].map_async(wgpu::MapMode::Read, ..offset, |_| {});
        Ok(())
    }

    pub(super) fn wait_for_queue(&self) -> Result<(), GpuError> {
        // Waking from a sleep takes as long as a short launch. A software GPU needs the core.
        let started = Instant::now();
        let poll = |how| self.context.poll(how);
        while !poll(wgpu::PollType::Poll)?.is_queue_empty() {
            if self.context.is_software() || started.elapsed() > SPIN_TIME {
                poll(wgpu::PollType::wait_indefinitely())?;
            }
        }
        self.failed_write.clone().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loads_are_full_and_cover_the_ranges_in_order() {
        let mut loads = Vec::new();
        for range in [8..24, 100..100, 64..64 + 2 * TRANSFER_BYTES] {
            add_to_loads(&mut loads, Slot::UNDO, range);
        }
        let sizes = Vec::from_iter(loads.iter().map(|it| it.bytes));
        assert_eq!(sizes, [TRANSFER_BYTES, TRANSFER_BYTES, 16]);
        let pieces = loads.iter().flat_map(|it| &it.pieces);
        let starts = Vec::from_iter(pieces.map(|(_, piece)| piece.start));
        assert_eq!(
            starts,
            [8, 64, 48 + TRANSFER_BYTES, 48 + 2 * TRANSFER_BYTES]
        );
    }
}
