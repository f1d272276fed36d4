//! A browser's WebGPU, on which nothing may block. Each wait suspends the fiber that makes it.

mod sharing;

use super::{Context, GpuError};
use crate::platform::threads::block_on;
use crate::platform::worker::show_compiling;
use js_sys::futures::JsFuture;
use js_sys::{Function, Object, Promise, Reflect};
use std::cell::Cell;
use std::rc::Rc;
use wasm_bindgen::prelude::*;

fn get(object: &JsValue, key: &str) -> JsValue {
    Reflect::get(object, &key.into()).unwrap_or_default()
}

fn raw(device: &wgpu::Device) -> &JsValue {
    device.as_webgpu().expect("a browser has no other back end")
}

fn call(object: &JsValue, method: &str, argument: &JsValue) -> Result<JsValue, GpuError> {
    let method: Function = get(object, method).unchecked_into();
    let promise = method.call1(object, argument).map(Promise::from);
    let outcome = promise.and_then(|it| block_on(JsFuture::from(it)));
    outcome.map_err(|error| GpuError::new(get(&error, "message").as_string().unwrap_or_default()))
}

/// Browsers leave the description empty, and say only this much.
pub fn name_of(device: &wgpu::Device) -> String {
    let info = get(raw(device), "adapterInfo");
    let parts = ["vendor", "architecture", "description"].map(|key| get(&info, key).as_string());
    let name = parts.map(Option::unwrap_or_default).join(" ");
    name.trim().to_owned()
}

impl Context {
    /// It always waits for all that has been submitted, and so for each mapping that was asked for.
    pub(super) fn poll(&self, _how: wgpu::PollType) -> Result<wgpu::PollStatus, GpuError> {
        let queue = get(raw(&self.device), "queue");
        let done = call(&queue, "onSubmittedWorkDone", &JsValue::UNDEFINED);
        self.check()?;
        done.map_err(GpuError::no_answer)?;
        Ok(wgpu::PollStatus::QueueEmpty)
    }

    /// The same as the one in `pipelines.rs`. The browser keeps a cache of its own.
    pub fn pipeline(
        &self,
        wgsl: &str,
        entry_point: &str,
        layout: &wgpu::PipelineLayout,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        self.check()?;
        let _compiling = self.begin_compiling();
        let lowered = self.lowered(wgsl, entry_point)?;
        let module = self.catch_errors(|| Ok(self.wgsl_module(&lowered)))?;
        self.create_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(layout),
            module: &module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// wgpu has only the blocking form, which would hold up the browser's one GPU thread, and so the
    /// page, until its watchdog struck. So wgpu's call is caught twice: first for its descriptor,
    /// and then to hand it the pipeline that the asynchronous form has made of that.
    fn create_pipeline(
        &self,
        descriptor: &wgpu::ComputePipelineDescriptor,
    ) -> Result<wgpu::ComputePipeline, GpuError> {
        let (device, key) = (raw(&self.device), &"createComputePipeline".into());
        let create = |answer: JsValue| {
            let asked = Rc::new(Cell::new(JsValue::UNDEFINED));
            let seen = Rc::clone(&asked);
            let stand_in = Closure::once_into_js(move |descriptor: JsValue| {
                seen.set(descriptor);
                answer
            });
            let _ = Reflect::set(device, key, &stand_in);
            let pipeline = self.device.create_compute_pipeline(descriptor);
            let _ = Reflect::delete_property(device.unchecked_ref::<Object>(), key);
            (pipeline, asked.take())
        };
        let (_, asked) = create(Object::new().into());
        show_compiling(1);
        let made = call(device, "createComputePipelineAsync", &asked);
        show_compiling(-1);
        Ok(create(made?).0)
    }
}
