//! What a script knows of the process that runs it.

use crate::calls::environment::resources::Resources;
use std::time::Instant;

pub struct Process {
    /// `process.argv`
    pub arguments: Vec<String>,
    /// Whether scripts can use files and stdin, and load modules from disk.
    pub reaches_files: bool,
    pub started: Instant,
    /// Set by `process.exit`, until the spine has stopped.
    pub exit_status: Option<i32>,
    pub resources: Resources,
}

impl Default for Process {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            reaches_files: false,
            started: Instant::now(),
            exit_status: None,
            resources: Resources::default(),
        }
    }
}
