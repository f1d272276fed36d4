//! The pipelines of compiled code. The cache lists those that each script has used, so that they
//! can be loaded, or finished, before its loops ask for them.

use super::Context;
use super::layouts::Layouts;
use crate::background::Background;
use lateral_vm_shader::compiled::ENTRY_POINT;
use std::collections::HashMap;

const MAX_LISTED: usize = 32;

type Pipeline = Background<wgpu::ComputePipeline>;

pub struct Modules {
    context: Context,
    layouts: Layouts,
    /// The digest of the running script, and the WGSL that is listed for it.
    script: Option<u64>,
    listed: Vec<String>,
    /// What it has asked for in this run.
    used: Vec<String>,
    expected: HashMap<String, Pipeline>,
}

impl Modules {
    pub fn new(context: Context, layouts: Layouts) -> Self {
        Self {
            context,
            layouts,
            script: None,
            listed: Vec::new(),
            used: Vec::new(),
            expected: HashMap::new(),
        }
    }

    fn start(&self, wgsl: &str) -> Pipeline {
        let (context, layouts, wgsl) =
            (self.context.clone(), self.layouts.clone(), wgsl.to_owned());
        let is_cached = context.has_cached(&wgsl, ENTRY_POINT);
        Background::start(is_cached, move || {
            layouts
                .compile(&context, &wgsl, ENTRY_POINT)
                .map_err(|error| error.to_string())
        })
    }

    /// Starts on what the script with this digest needed last time.
    pub fn expect(&mut self, script: u64) {
        if self.script == Some(script) {
            return;
        }
        let list = self
            .context
            .cache
            .load("modules", (env!("LATERAL_BUILD"), script));
        self.listed = list
            .and_then(|bytes| postcard::from_bytes(&bytes).ok())
            .unwrap_or_default();
        self.expected = self
            .listed
            .iter()
            .map(|wgsl| (wgsl.clone(), self.start(wgsl)))
            .collect();
        self.script = Some(script);
        self.used.clear();
    }

    pub fn wait_for_expected(&self) {
        for pipeline in self.expected.values() {
            pipeline.get(true);
        }
    }

    pub fn compile(&mut self, wgsl: &str) -> Pipeline {
        if let Some(script) = self.script.filter(|_| self.used.len() < MAX_LISTED) {
            self.used.push(wgsl.to_owned());
            if !self.listed.iter().any(|it| it == wgsl)
                && let Ok(list) = postcard::to_stdvec(&self.used)
            {
                self.context
                    .cache
                    .store("modules", (env!("LATERAL_BUILD"), script), &list);
                self.listed.clone_from(&self.used);
            }
        }
        self.expected
            .get(wgsl)
            .cloned()
            .unwrap_or_else(|| self.start(wgsl))
    }
}
