//! Proof that each submission ran to its end. Metal reports one that its watchdog has killed as a
//! success, and what it should have written then looks like an older result.
//!
//! The last command of each submission copies a serial number into a slot, and each read brings
//! the slots back with its data.

use super::{Context, GpuError};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

/// More submissions than it takes to upload the whole heap between two reads.
const SLOTS: u64 = 2048;
/// Serial numbers wrap around. With a prime count, a slot seldom gets the same one twice.
const NUMBERS: u64 = 16381;
const NUMBER_BYTES: u64 = size_of::<u64>() as u64;
/// The room that receipts take at the start of the buffer that is read.
pub const RECEIPT_BYTES: u64 = SLOTS * NUMBER_BYTES;

pub struct Receipts {
    numbers: wgpu::Buffer,
    slots: wgpu::Buffer,
    submitted: u64,
    checked: u64,
}

/// Zero is what an untouched buffer holds.
fn serial_number(submission: u64) -> u64 {
    submission % NUMBERS + 1
}

impl Receipts {
    pub fn new(context: &Context) -> Result<Self, GpuError> {
        let buffer = |contents: &[u64]| {
            context
                .device
                .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: Some("receipts"),
                    contents: bytemuck::cast_slice(contents),
                    usage: BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                })
        };
        context.catch_errors(|| {
            Ok(Self {
                numbers: buffer(&Vec::from_iter((0..NUMBERS).map(serial_number))),
                slots: buffer(&[0; SLOTS as usize]),
                submitted: 0,
                checked: 0,
            })
        })
    }

    /// Ends a submission's commands.
    pub fn sign(&mut self, commands: &mut wgpu::CommandEncoder) {
        let slot = (self.submitted - self.checked) % SLOTS;
        commands.copy_buffer_to_buffer(
            &self.numbers,
            self.submitted % NUMBERS * NUMBER_BYTES,
            &self.slots,
            slot * NUMBER_BYTES,
            NUMBER_BYTES,
        );
        self.submitted += 1;
    }

    pub fn send_back(&self, commands: &mut wgpu::CommandEncoder, readback: &wgpu::Buffer) {
        let count = (self.submitted - self.checked).min(SLOTS);
        commands.copy_buffer_to_buffer(&self.slots, 0, readback, 0, count * NUMBER_BYTES);
    }

    /// `returned` is what [`Self::send_back`] has brought.
    pub fn check(&mut self, returned: &[u8]) -> Result<(), GpuError> {
        let (slots, _) = returned.as_chunks();
        let oldest = self.checked.max(self.submitted.saturating_sub(SLOTS));
        for submission in oldest..self.submitted {
            let slot = slots[((submission - self.checked) % SLOTS) as usize];
            if u64::from_le_bytes(slot) != serial_number(submission) {
                return Err(GpuError::unfinished());
            }
        }
        self.checked = self.submitted;
        Ok(())
    }
}
