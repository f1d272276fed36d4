//! Lets a page's own WebGPU passes read bytes that a launch has left on the GPU.

use crate::engine::Engine;
use crate::error::Result;
use crate::machine::handles::Handle;
use crate::machine::heap::{pages_of, words_of};
use crate::machine::residency::{is_blank, is_remote};
use lateral_vm_shader::kernel::Binding;
use lateral_vm_shader::lane::PAGE_CLEAN;
use std::ops::Range;
use wasm_bindgen::JsValue;

/// A `GPUDevice`, one of its buffers, and some bytes of that.
pub struct GpuPlace(pub JsValue, pub JsValue, pub Range<usize>);

impl Engine {
    /// `None` unless the GPU alone has some of the bytes. The place is good until the next call.
    #[doc(hidden)]
    pub fn locate(&mut self, array: &Handle) -> Result<Option<GpuPlace>> {
        self.machine.check_data()?;
        let bytes = self.byte_range(array)?;
        let pages = pages_of(&((bytes.start / 8) as u32..bytes.end.div_ceil(8) as u32));
        let machine = &mut self.machine;
        for blank in machine.heap.runs_where(pages.clone(), is_blank) {
            machine.bring_here(words_of(&blank))?;
        }
        let heap = &machine.heap;
        let has_remote = !heap.runs_where(pages.clone(), is_remote).is_empty();
        let Some(gpu) = machine.gpu.as_mut().filter(|_| has_remote) else {
            return Ok(None);
        };
        for changed in heap.runs_where(pages, |flags| flags & PAGE_CLEAN == 0) {
            gpu.send_pages(heap, &changed);
        }
        gpu.buffers.flush();
        let buffer = gpu.buffers.buffer(Binding::Heap.into()).as_webgpu();
        let device = super::raw(&gpu.buffers.context.device);
        Ok(buffer.map(|buffer| GpuPlace(device.clone(), buffer.into(), bytes)))
    }
}
