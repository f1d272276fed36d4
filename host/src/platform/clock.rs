//! The steady clock and the time of day.

#[cfg(target_family = "wasm")]
mod browser;

#[cfg(target_family = "wasm")]
pub use browser::{Instant, wall_clock};
#[cfg(not(target_family = "wasm"))]
pub use std::time::Instant;

/// In milliseconds since 1970.
#[cfg(not(target_family = "wasm"))]
pub fn wall_clock() -> f64 {
    let age = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
    age.as_secs_f64() * 1e3
}
