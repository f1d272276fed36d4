//! The device's buffers, which grow on demand, and the commands that are waiting to use them.

use super::staging::Staging;
use super::{Context, GpuError};
use lateral_vm_shader::kernel::{BINDING_COUNT, Binding};
use std::ops::Range;
use std::time::{Duration, Instant};
use wgpu::BufferUsages;

const MIN_BYTES: u64 = 1 << 16;
const SPIN_TIME: Duration = Duration::from_millis(1);
/// Downloads go in pieces of at most this size, so that their buffer stays small.
pub const TRANSFER_BYTES: u64 = 32 << 20;

/// One of the kernel's bindings, or one of the host's own buffers after them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    pub const UNDO: Self = Self(BINDING_COUNT);
    /// Full of holes, to copy into new blocks.
    pub const HOLES: Self = Self(BINDING_COUNT + 1);
    pub const READBACK: Self = Self(BINDING_COUNT + 2);
}

impl From<Binding> for Slot {
    fn from(binding: Binding) -> Self {
        Self(if binding == Binding::HeapHalves {
            Binding::Heap
        } else {
            binding
        } as usize)
    }
}

pub struct Buffers {
    pub context: Context,
    pub peak_bytes: u64,
    slots: Vec<wgpu::Buffer>,
    layout: wgpu::BindGroupLayout,
    bind_group: Option<wgpu::BindGroup>,
    pending: Option<wgpu::CommandEncoder>,
    staging: Staging,
    /// The next read reports it.
    failed_write: Option<GpuError>,
    /// What has been read ahead since the last command, with its buffer and offset.
    ahead: Vec<(Slot, u64, Vec<u8>)>,
}

fn create(context: &Context, slot: Slot, size: u64) -> Result<wgpu::Buffer, GpuError> {
    let usage = match slot {
        Slot::READBACK => BufferUsages::MAP_READ,
        _ if slot == Binding::Parameters.into() => BufferUsages::UNIFORM,
        _ => BufferUsages::STORAGE | BufferUsages::COPY_SRC,
    } | BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    };
    context.catch_errors(|| Ok(context.device.create_buffer(&descriptor)))
}

impl Buffers {
    pub fn new(context: Context, layout: wgpu::BindGroupLayout) -> Result<Self, GpuError> {
        let size = |slot| {
            if Slot(slot) == Binding::Parameters.into() {
                256
            } else {
                MIN_BYTES
            }
        };
        let slots = (0..=Slot::READBACK.0)
            .map(|slot| create(&context, Slot(slot), size(slot)))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            staging: Staging::new(&context)?,
            failed_write: None,
            ahead: Vec::new(),
            context,
            peak_bytes: 0,
            slots,
            layout,
            bind_group: None,
            pending: None,
        })
    }

    pub fn max_bytes(&self) -> u64 {
        let limits = &self.context.limits;
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            / MIN_BYTES
            * MIN_BYTES
    }

    pub fn size(&self, slot: Slot) -> u64 {
        self.slots[slot.0].size()
    }

    /// Makes the buffer at least this large, keeping its first `kept` bytes. Returns false if the
    /// device cannot.
    pub fn reserve(&mut self, slot: Slot, bytes: u64, kept: u64) -> bool {
        if bytes <= self.size(slot) {
            return true;
        }
        if bytes > self.max_bytes() {
            return false;
        }
        // What keeps its contents grows in larger steps, since each step is a copy.
        let wanted = match (self.size(slot), kept) {
            (MIN_BYTES, _) => bytes,
            (_, 0) => bytes + bytes / 4,
            _ => bytes + bytes / 2,
        };
        let Ok(grown) = create(
            &self.context,
            slot,
            wanted.next_multiple_of(MIN_BYTES).min(self.max_bytes()),
        ) else {
            return false;
        };
        let old = std::mem::replace(&mut self.slots[slot.0], grown.clone());
        self.peak_bytes = self
            .peak_bytes
            .max(old.size() + self.slots.iter().map(wgpu::Buffer::size).sum::<u64>());
        if kept > 0 {
            self.encoder()
                .copy_buffer_to_buffer(&old, 0, &grown, 0, kept.min(old.size()));
        }
        self.bind_group = None;
        true
    }

    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.ahead.clear();
        self.pending.get_or_insert_with(|| {
            self.context
                .device
                .create_command_encoder(&Default::default())
        })
    }

    fn submit(&mut self) {
        let commands = self.pending.take().map(wgpu::CommandEncoder::finish);
        self.staging.submit(&self.context, commands);
    }

    pub fn write(&mut self, slot: Slot, mut offset: u64, mut bytes: &[u8]) {
        let target = self.slots[slot.0].clone();
        while !bytes.is_empty() {
            if self.staging.room() == 0 {
                self.submit();
            }
            let piece;
            (piece, bytes) = bytes.split_at(bytes.len().min(self.staging.room()));
            match self.staging.put(&self.context, piece) {
                Ok((stage, place)) => {
                    self.encoder().copy_buffer_to_buffer(
                        &stage,
                        place.start,
                        &target,
                        offset,
                        place.end - place.start,
                    );
                }
                Err(error) => return self.failed_write = Some(error),
            }
            offset += piece.len() as u64;
        }
    }

    pub fn clear(&mut self, slot: Slot, bytes: Range<u64>) {
        let buffer = self.slots[slot.0].clone();
        self.encoder()
            .clear_buffer(&buffer, bytes.start, Some(bytes.end - bytes.start));
    }

    pub fn copy(&mut self, from: Slot, bytes: Range<u64>, to: Slot, offset: u64) {
        let (from, to) = (self.slots[from.0].clone(), self.slots[to.0].clone());
        self.encoder().copy_buffer_to_buffer(
            &from,
            bytes.start,
            &to,
            offset,
            bytes.end - bytes.start,
        );
    }

    /// Runs the pipelines one after the other.
    pub fn dispatch(&mut self, pipelines: &[&wgpu::ComputePipeline], workgroups: u32) {
        let bind_group = self.bind_group.get_or_insert_with(|| {
            let entry = |binding: usize| {
                let slot = if binding == Binding::HeapHalves as usize {
                    Binding::Heap as usize
                } else {
                    binding
                };
                wgpu::BindGroupEntry {
                    binding: binding as u32,
                    resource: self.slots[slot].as_entire_binding(),
                }
            };
            let entries: Vec<_> = (0..BINDING_COUNT).map(entry).collect();
            self.context
                .device
                .create_bind_group(&wgpu::BindGroupDescriptor {
                    label: None,
                    layout: &self.layout,
                    entries: &entries,
                })
        });
        let bind_group = bind_group.clone();
        let mut pass = self.encoder().begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &bind_group, &[]);
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
    }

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
    /// its buffer and offset.
    pub fn read(
        &mut self,
        ranges: &[(Slot, Range<u64>)],
        mut take: impl FnMut(Slot, u64, &[u8]),
    ) -> Result<(), GpuError> {
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        for (slot, range) in ranges {
            let known =
                self.ahead
                    .iter()
                    .filter(|(it, ..)| it == slot)
                    .find_map(|(_, start, bytes)| {
                        bytes.get(
                            range.start.checked_sub(*start)? as usize
                                ..range.end.checked_sub(*start)? as usize,
                        )
                    });
            if let Some(bytes) = known {
                take(*slot, range.start, bytes);
                continue;
            }
            for start in range.clone().step_by(TRANSFER_BYTES as usize) {
                let piece = start..range.end.min(start + TRANSFER_BYTES);
                if batch_bytes + (piece.end - start) > TRANSFER_BYTES {
                    self.read_batch(
                        &std::mem::take(&mut batch),
                        std::mem::take(&mut batch_bytes),
                        &mut take,
                    )?;
                }
                batch_bytes += piece.end - start;
                batch.push((*slot, piece));
            }
        }
        if batch.is_empty() {
            Ok(())
        } else {
            self.read_batch(&batch, batch_bytes, &mut take)
        }
    }

    fn read_batch(
        &mut self,
        batch: &[(Slot, Range<u64>)],
        bytes: u64,
        take: &mut impl FnMut(Slot, u64, &[u8]),
    ) -> Result<(), GpuError> {
        if !self.reserve(Slot::READBACK, bytes.next_power_of_two(), 0) {
            return Err(GpuError::new(
                "there is no memory to read the GPU's results into",
            ));
        }
        let mut offset = 0;
        for (slot, piece) in batch {
            self.copy(*slot, piece.clone(), Slot::READBACK, offset);
            offset += piece.end - piece.start;
        }
        self.submit();
        let readback = &self.slots[Slot::READBACK.0];
        readback.map_async(wgpu::MapMode::Read, ..bytes, |_| {});
        // Waking from a sleep takes as long as a short launch.
        let started = Instant::now();
        let poll = |how| self.context.device.poll(how).map_err(GpuError::no_answer);
        while !poll(wgpu::PollType::Poll)?.is_queue_empty() {
            if started.elapsed() > SPIN_TIME {
                poll(wgpu::PollType::wait_indefinitely())?;
            }
        }
        self.context.check()?;
        self.failed_write.clone().map_or(Ok(()), Err)?;
        let mapped = readback
            .get_mapped_range(..bytes)
            .map_err(GpuError::no_answer)?;
        let mut rest = &mapped[..];
        for (slot, piece) in batch {
            let (part, after) = rest.split_at((piece.end - piece.start) as usize);
            take(*slot, piece.start, part);
            rest = after;
        }
        drop(mapped);
        readback.unmap();
        Ok(())
    }
}
