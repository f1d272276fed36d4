//! Makes the device fail on purpose, to test what follows. `LATERAL_FAULT=KIND:N` lets the first `N`
//! operations of that kind succeed, and no more.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// A buffer cannot be allocated.
    Memory,
    /// The driver refuses a shader.
    Compile,
    /// A GPU beside the first is slow to answer.
    Slow,
    /// Such a GPU is lost.
    Lost,
}

fn plan() -> Option<(Fault, u32)> {
    let text = std::env::var("LATERAL_FAULT").ok()?;
    let (kind, spared) = text.split_once(':')?;
    let fault = match kind {
        "memory" => Fault::Memory,
        "compile" => Fault::Compile,
        "slow" => Fault::Slow,
        "lost" => Fault::Lost,
        _ => return None,
    };
    Some((fault, spared.parse().ok()?))
}

impl Fault {
    /// Counts an operation that could fail in this way, and says whether it should.
    pub fn strikes(self) -> bool {
        static PLAN: LazyLock<Option<(Fault, u32)>> = LazyLock::new(plan);
        static COUNT: AtomicU32 = AtomicU32::new(0);
        PLAN.is_some_and(|(kind, spared)| kind == self && COUNT.fetch_add(1, Relaxed) >= spared)
    }
}
