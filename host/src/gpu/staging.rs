//! The mapped buffers that uploads pass through. They are reused in turn, since making one
//! costs far more than filling it.

use super::{Context, GpuError};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use wgpu::BufferUsages;

const BUFFER_COUNT: usize = 3;
const BUFFER_BYTES: u64 = 8 << 20;
/// What one core copies.
const PART_BYTES: usize = 512 << 10;

struct Stage {
    buffer: wgpu::Buffer,
    is_mapped: Arc<AtomicBool>,
    /// The last one that reads it.
    submission: Option<wgpu::SubmissionIndex>,
}

pub struct Staging {
    stages: Vec<Stage>,
    /// The bytes of the first that wait to be submitted.
    used: u64,
}

/// Copies the bytes, with all cores if there are many.
pub fn fill(view: &mut wgpu::BufferViewMut, bytes: &[u8]) {
    let mut rest = view.slice(..);
    if bytes.len() < 2 * PART_BYTES {
        return rest.copy_from_slice(bytes);
    }
    let parts = bytes
        .chunks(PART_BYTES)
        .filter_map(|part| Some((rest.split_off(..part.len())?, part)));
    parts
        .collect::<Vec<_>>()
        .into_par_iter()
        .for_each(|(mut to, from)| to.copy_from_slice(from));
}

impl Staging {
    pub fn new(context: &Context) -> Result<Self, GpuError> {
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: BUFFER_BYTES,
            usage: BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            mapped_at_creation: true,
        };
        let stage = |_| Stage {
            buffer: context.device.create_buffer(&descriptor),
            is_mapped: Arc::new(AtomicBool::new(true)),
            submission: None,
        };
        let stages = context.catch_errors(|| Ok((0..BUFFER_COUNT).map(stage).collect()))?;
        Ok(Self { stages, used: 0 })
    }

    /// Has the system give the buffers their memory now, while no launch is waiting for that.
    pub fn touch(&mut self) {
        for stage in self.stages.iter().filter(|it| it.submission.is_none()) {
            if let Ok(mut view) = stage.buffer.get_mapped_range_mut(self.used..) {
                view.slice(..).fill(0);
            }
        }
    }

    /// How many more bytes it takes before they must be submitted.
    pub fn room(&self) -> usize {
        (BUFFER_BYTES - self.used) as usize
    }

    /// Returns where the bytes now are.
    pub fn put(
        &mut self,
        context: &Context,
        bytes: &[u8],
    ) -> Result<(wgpu::Buffer, Range<u64>), GpuError> {
        let stage = &mut self.stages[0];
        if !stage.is_mapped.load(Ordering::Acquire) {
            let wait = wgpu::PollType::Wait {
                submission_index: stage.submission.take(),
                timeout: None,
            };
            context.poll(wait)?;
        }
        let place = self.used..self.used + bytes.len() as u64;
        let mut view = stage
            .buffer
            .get_mapped_range_mut(place.clone())
            .map_err(GpuError::no_answer)?;
        fill(&mut view, bytes);
        self.used = place.end.next_multiple_of(wgpu::MAP_ALIGNMENT);
        Ok((stage.buffer.clone(), place))
    }

    /// Submits commands that may read what has been put here.
    pub fn submit(&mut self, context: &Context, commands: wgpu::CommandBuffer) {
        if std::mem::take(&mut self.used) == 0 {
            context.queue.submit([commands]);
            return;
        }
        let stage = &mut self.stages[0];
        stage.is_mapped.store(false, Ordering::Release);
        stage.buffer.unmap();
        stage.submission = context.queue.submit([commands]);
        let is_mapped = Arc::clone(&stage.is_mapped);
        let note = move |result: Result<_, _>| is_mapped.store(result.is_ok(), Ordering::Release);
        stage.buffer.map_async(wgpu::MapMode::Write, .., note);
        self.stages.rotate_left(1);
    }
}
