//! The device's buffers, which grow on demand, and the commands that are waiting to use them.

mod in_place;
mod readback;

pub use readback::TRANSFER_BYTES;

use super::faults::Fault;
use super::layouts::Layouts;
use super::receipts::Receipts;
use super::staging::Staging;
use super::{Context, GpuError, addresses, raw};
use crate::native::log;
use crate::platform::clock::Instant;
use crate::warning::warn;
use in_place::is_mappable;
use lateral_vm_shader::banks::{BANKED, Banks};
use lateral_vm_shader::kernel::{BINDING_COUNT, Binding};
use lateral_vm_shader::lane::Parameters;
use std::ops::Range;
use wgpu::{BufferUsages, BufferUses};

const MIN_BYTES: u64 = 1 << 16;
/// A buffer that is made for an earlier run's needs gets one part in this many more.
const SPARE_DIVISOR: u64 = 8;
const SLOT_COUNT: usize = BINDING_COUNT + 5;

/// One of the kernel's bindings, or one of the host's own buffers after them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(usize);

impl Slot {
    pub const UNDO: Self = Self(BINDING_COUNT);
    /// Full of holes, to copy into new blocks.
    pub const HOLES: Self = Self(BINDING_COUNT + 1);
    /// The counters that each step of a series has ended with.
    pub const VERDICTS: Self = Self(BINDING_COUNT + 2);
    /// The GPU fills one of these while the host empties the other.
    const READBACKS: [Self; 2] = [Self(BINDING_COUNT + 3), Self(BINDING_COUNT + 4)];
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
    /// Whether they are those of a GPU beside the first.
    pub is_spare: bool,
    /// For each slot, the most that has been asked of it.
    pub needed: Vec<u64>,
    slots: Vec<wgpu::Buffer>,
    pub layouts: Layouts,
    /// Set once they are in use.
    pub banks: Option<Banks>,
    /// Whether a buffer could not grow for want of them.
    pub wants_banks: bool,
    bind_groups: Option<Vec<wgpu::BindGroup>>,
    pending: Option<wgpu::CommandEncoder>,
    staging: Staging,
    receipts: Receipts,
    /// The next read reports it.
    failed_write: Option<GpuError>,
    /// What has been read ahead since the last command, with its buffer and offset.
    ahead: Vec<(Slot, u64, Vec<u8>)>,
}

fn create(context: &Context, slot: Slot, size: u64) -> Result<wgpu::Buffer, GpuError> {
    let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let usage = match slot {
        _ if Slot::READBACKS.contains(&slot) => BufferUsages::MAP_READ,
        _ if slot == Binding::Parameters.into() => BufferUsages::UNIFORM,
        _ if is_mappable(context, slot) => {
            storage | BufferUsages::MAP_READ | BufferUsages::MAP_WRITE
        }
        _ => storage,
    } | BufferUsages::COPY_DST;
    let descriptor = wgpu::BufferDescriptor {
        label: None,
        size: if Fault::Memory.strikes() {
            u64::MAX
        } else {
            size
        },
        usage,
        mapped_at_creation: false,
    };
    context.catch_errors(|| match raw_use(context, slot) {
        Some(extra) => raw::create_buffer(&context.device, &descriptor, extra),
        None => Ok(context.device.create_buffer(&descriptor)),
    })
}

/// A buffer that has one does not start as zeros by itself.
fn raw_use(context: &Context, slot: Slot) -> Option<BufferUses> {
    // This memory can be written too. What Metal gives for `MAP_WRITE` is uncached, and slow to read.
    let mapped = is_mappable(context, slot).then_some(BufferUses::MAP_READ);
    has_address(context, slot)
        .then_some(addresses::USE)
        .or(mapped)
}

fn has_address(context: &Context, slot: Slot) -> bool {
    let addressed = [
        Binding::Heap,
        Binding::Arena,
        Binding::Stack,
        Binding::Pages,
    ];
    context.has_addresses && addressed.map(Slot::from).contains(&slot)
}

impl Buffers {
    pub fn new(context: Context, layouts: Layouts) -> Result<Self, GpuError> {
        let size = |slot| {
            if Slot(slot) == Binding::Parameters.into() {
                Parameters::default().to_bytes().len() as u64
            } else {
                MIN_BYTES
            }
        };
        let slots = (0..SLOT_COUNT)
            .map(|slot| create(&context, Slot(slot), size(slot)))
            .collect::<Result<_, _>>()?;
        let mut buffers = Self {
            staging: Staging::new(&context)?,
            receipts: Receipts::new(&context)?,
            failed_write: None,
            ahead: Vec::new(),
            context,
            peak_bytes: 0,
            is_spare: false,
            needed: vec![0; SLOT_COUNT],
            slots,
            layouts,
            banks: None,
            wants_banks: false,
            bind_groups: None,
            pending: None,
        };
        (0..BINDING_COUNT).for_each(|slot| buffers.initialise(Slot(slot)));
        Ok(buffers)
    }

    fn initialise(&mut self, slot: Slot) {
        if raw_use(&self.context, slot).is_some() {
            self.clear(slot, 0..self.size(slot));
        }
    }

    /// Where the buffer is in the GPU's memory, or 0 if shaders cannot use that.
    pub fn address(&self, slot: Slot) -> u64 {
        let buffer = Some(&self.slots[slot.0]).filter(|_| has_address(&self.context, slot));
        (buffer.and_then(|it| addresses::address(&self.context.device, it))).unwrap_or(0)
    }

    pub fn use_banks(&mut self, banks: Banks) {
        (self.banks, self.bind_groups) = (Some(banks), None);
    }

    /// The most that one binding holds.
    pub fn max_bytes(&self) -> u64 {
        let limits = &self.context.limits;
        limits
            .max_storage_buffer_binding_size
            .min(limits.max_buffer_size)
            / MIN_BYTES
            * MIN_BYTES
    }

    pub fn buffer(&self, slot: Slot) -> &wgpu::Buffer {
        &self.slots[slot.0]
    }

    pub fn size(&self, slot: Slot) -> u64 {
        self.buffer(slot).size()
    }

    /// Makes the buffer at least this large, keeping its first `kept` bytes. Returns false if the
    /// device cannot.
    pub fn reserve(&mut self, slot: Slot, bytes: u64, kept: u64) -> bool {
        self.try_reserve(slot, bytes, kept).unwrap_or_else(|error| {
            // A device that is lost is reported as such, at the next read.
            if self.context.check().is_ok() {
                warn(format_args!(
                    "the GPU has no memory for a launch, so the CPU takes over: {error}"
                ));
            }
            false
        })
    }

    /// Takes the memory that an earlier run needed, while nothing is waiting for it.
    pub fn expect(&mut self, needed: &[u64]) {
        // The holes are filled only as their buffer grows.
        for (slot, &bytes) in (0..).map(Slot).zip(needed).filter(|it| it.0 != Slot::HOLES) {
            // A launch may yet do with less.
            let _ = self.try_reserve(
                slot,
                (bytes + bytes / SPARE_DIVISOR).min(self.max_bytes()),
                0,
            );
        }
        self.needed.fill(0);
    }

    /// Tells a failed allocation from a size that is past the device's limits.
    pub fn try_reserve(&mut self, slot: Slot, bytes: u64, kept: u64) -> Result<bool, GpuError> {
        self.needed[slot.0] = self.needed[slot.0].max(bytes);
        if bytes <= self.size(slot) {
            return Ok(true);
        }
        let is_bankable = BANKED.iter().any(|it| slot == it.0.into());
        let buffer_bytes = self.context.limits.max_buffer_size / MIN_BYTES * MIN_BYTES;
        let most = match self.banks {
            _ if slot == Slot::UNDO => buffer_bytes,
            Some(banks) if is_bankable => buffer_bytes.min(banks.bytes * u64::from(banks.count)),
            _ => self.max_bytes(),
        };
        if bytes > most {
            self.wants_banks |= is_bankable;
            return Ok(false);
        }
        // What keeps its contents grows in larger steps, since each step is a copy.
        let wanted = match (self.size(slot), kept) {
            (MIN_BYTES, _) => bytes,
            (_, 0) => bytes + bytes / 4,
            _ => bytes + bytes / 2,
        };
        let make = |bytes: u64| {
            create(
                &self.context,
                slot,
                bytes.next_multiple_of(MIN_BYTES).min(most),
            )
        };
        let started = Instant::now();
        let grown = make(wanted).or_else(|_| make(bytes))?;
        log::event(format_args!(
            "buffer {} grew to {} bytes in {:.1?}",
            slot.0,
            grown.size(),
            started.elapsed()
        ));
        let old = std::mem::replace(&mut self.slots[slot.0], grown.clone());
        self.peak_bytes = self
            .peak_bytes
            .max(old.size() + self.slots.iter().map(wgpu::Buffer::size).sum::<u64>());
        self.initialise(slot);
        if kept > 0 {
            self.encoder()
                .copy_buffer_to_buffer(&old, 0, &grown, 0, kept.min(old.size()));
        }
        self.bind_groups = None;
        Ok(true)
    }

    pub fn touch_transfer_memory(&mut self) {
        self.staging.touch();
    }

    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.ahead.clear();
        self.pending.get_or_insert_with(|| {
            self.context
                .device
                .create_command_encoder(&Default::default())
        })
    }

    /// Only a submission that fills a `readback` brings the receipts back.
    fn submit(&mut self, readback: Option<Slot>) {
        let begin = || {
            self.context
                .device
                .create_command_encoder(&Default::default())
        };
        let mut commands = self.pending.take().unwrap_or_else(begin);
        self.receipts.sign(&mut commands);
        if let Some(readback) = readback {
            self.receipts
                .send_back(&mut commands, &self.slots[readback.0]);
        }
        self.staging.submit(&self.context, commands.finish());
    }

    pub fn write(&mut self, slot: Slot, mut offset: u64, mut bytes: &[u8]) {
        if self.moves_in_place(&[(slot, offset..offset + bytes.len() as u64)]) {
            if let Err(error) = self.write_in_place(offset, bytes) {
                self.failed_write = Some(error);
            }
            return;
        }
        let target = self.slots[slot.0].clone();
        while !bytes.is_empty() {
            if self.staging.room() == 0 {
                self.flush();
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
        let binding_bytes = self.max_bytes();
        let groups = self.bind_groups.get_or_insert_with(|| {
            let mut buffers: Vec<_> = self.slots[..BINDING_COUNT].iter().collect();
            buffers[Binding::HeapHalves as usize] = buffers[Binding::Heap as usize];
            self.layouts.bind(
                &self.context.device,
                &buffers,
                binding_bytes,
                self.banks.is_some(),
            )
        });
        let groups = groups.clone();
        let mut pass = self.encoder().begin_compute_pass(&Default::default());
        for (number, group) in (0..).zip(&groups) {
            pass.set_bind_group(number, group, &[]);
        }
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(workgroups, 1, 1);
        }
    }

    /// Has the GPU start on what has been asked for so far, and does not wait for it.
    pub fn flush(&mut self) {
        self.submit(None);
    }
}
